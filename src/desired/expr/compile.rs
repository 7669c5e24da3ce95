//! From MiniJinja's syntax tree to something that each router can evaluate.

use minijinja::Value;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::machinery::parse_expr;
use minijinja::value::Kwargs;

use super::value::{Record, is_true, kind, render};
use super::{CLOSE, Scope, fault, library, operators};
use crate::desired::data::Format;
use crate::error::{Code, Error, Place, Result, suggest};
use crate::text::{Name, Printable, Text};

const MAX_LENGTH: usize = 4096;
const MAX_DEPTH: usize = 64;

type Step = Box<dyn Fn(&Scope) -> Result<Value> + Send + Sync>;

fn step(evaluate: impl Fn(&Scope) -> Result<Value> + Send + Sync + 'static) -> Step {
    Box::new(evaluate)
}

pub struct Expression {
    step: Step,
    place: Place,
    /// It is `item` or a part of it, unchanged.
    pub is_item: bool,
}

impl Expression {
    pub fn evaluate(&self, scope: &Scope) -> Result<Value> {
        (self.step)(scope).map_err(|error| self.locate(error))
    }

    /// `value`, which this expression yielded, as a field's text.
    pub fn text_of(&self, value: &Value, scope: &Scope) -> Result<Text> {
        let text = value.as_str().map_or_else(|| render(value).map(Text::from), |text| Ok(text.into()));
        text.and_then(|text| scope.context.spend(text.as_bytes().len()).map(|()| text))
            .map_err(|error| self.locate(error))
    }

    /// A fault inside a var or a data file keeps its own place.
    fn locate(&self, error: Error) -> Error {
        if error.place.is_some() { error } else { error.at(&self.place) }
    }
}

/// Compiles the expressions of one file.
#[derive(Default)]
pub struct Compiler {
    /// The state came over MCP, so it may not touch the server's files or environment.
    pub is_inline: bool,
    /// The names given to `data()`, with `*` for what is computed.
    pub data_files: Vec<String>,
}

impl Compiler {
    /// The expression at the start of `text`, and what follows its `}}`.
    pub(super) fn until_close<'a>(&mut self, text: &'a str, place: &Place) -> Result<(Expression, &'a str)> {
        let remedy = "Close it with `}}`, or write `$${{` for the literal text.";
        let first = text.find(CLOSE).ok_or_else(|| fault("the expression is never closed", remedy).at(place))?;
        // Strings and mappings can hold `}}` too.
        let is_end = |at: &usize| text.get(*at..).is_some_and(|rest| rest.starts_with(CLOSE));
        let end = (first..text.len().min(MAX_LENGTH)).filter(is_end).find(|end| parse_expr(&text[..*end]).is_ok());
        let end = end.unwrap_or(first);
        Ok((self.expression(&text[..end], place)?, &text[end + CLOSE.len()..]))
    }

    pub(super) fn expression(&mut self, text: &str, place: &Place) -> Result<Expression> {
        if text.len() > MAX_LENGTH {
            return Err(too_complex().at(place));
        }
        let tree = parse_expr(text).map_err(|error| {
            let message = format!("the expression cannot be parsed: {}", error.detail().unwrap_or("syntax error"));
            fault(message, "Check its quotes and brackets. The syntax is MiniJinja's.").at(place)
        })?;
        let step = Walk { compiler: self, text, depth: 0 }.strict(&tree).map_err(|error| error.at(place))?;
        Ok(Expression { step, place: place.clone(), is_item: is_item(&tree) })
    }

    pub fn allow_outside(&self, what: &str) -> Result<()> {
        if !self.is_inline {
            return Ok(());
        }
        let message = format!("an inline state cannot use `{what}`");
        Err(Error::new(Code::ValidationError, message, "Give the value itself, or keep the state in a file."))
    }
}

fn too_complex() -> Error {
    Error::new(Code::LimitExceeded, "the expression is too long or too deeply nested", "Move parts of it into `vars`.")
}

fn unsupported(what: &str) -> Error {
    fault(format!("expressions have no {what}"), "Use a filter, as in `name | upper`.")
}

fn is_item(tree: &Expr) -> bool {
    match tree {
        Expr::Var(var) => var.id == "item",
        Expr::GetAttr(part) => is_item(&part.expr),
        Expr::GetItem(part) => is_item(&part.expr),
        _ => false,
    }
}

fn name_pattern(tree: &Expr) -> String {
    match tree {
        Expr::Const(constant) => constant.value.to_string(),
        Expr::BinOp(both) if matches!(both.op, BinOpKind::Concat) => {
            name_pattern(&both.left) + &name_pattern(&both.right)
        }
        _ => "*".into(),
    }
}

/// `name` is missing from `known`. It is `None` where it was computed.
pub(super) fn undefined(message: String, name: Option<&str>, holder: &str, known: &[String]) -> Error {
    let usual = "Define it, or give a fallback with `| default(...)`.";
    let known = || known.iter().map(String::as_str);
    let remedy = name.map_or(usual.into(), |name| {
        match known().find(|known| known.strip_prefix(name).is_some_and(|rest| rest.starts_with(['-', ' ']))) {
            Some(whole) => format!("A name with `-` or a space is written `{holder}[\"{}\"]`.", Printable(whole)),
            None => suggest(name, known(), usual),
        }
    });
    fault(message, remedy)
}

struct Walk<'a> {
    compiler: &'a mut Compiler,
    text: &'a str,
    depth: usize,
}

impl Walk<'_> {
    fn strict(&mut self, tree: &Expr) -> Result<Step> {
        self.compile(tree, false)
    }

    fn all<'t>(&mut self, trees: impl IntoIterator<Item = &'t Expr<'t>>) -> Result<Vec<Step>> {
        trees.into_iter().map(|tree| self.strict(tree)).collect()
    }

    /// `may_lack` is for the operand of `default` and `defined`; everywhere else, undefined is an error.
    fn compile(&mut self, tree: &Expr, may_lack: bool) -> Result<Step> {
        if self.depth == MAX_DEPTH {
            return Err(too_complex());
        }
        self.depth += 1;
        let compiled = match tree {
            Expr::Const(constant) => {
                // A number with a point stays as typed: 7.10 is not 7.1.
                let span = constant.span();
                let typed = self.text.get(span.start_offset as usize..span.end_offset as usize);
                let typed = typed.filter(|typed| constant.value.is_number() && typed.contains('.'));
                let value = typed.map_or_else(|| constant.value.clone(), Value::from);
                step(move |_| Ok(value.clone()))
            }
            Expr::Var(var) => {
                let name = Name::from(var.id);
                step(move |scope| scope.lookup(&name, may_lack))
            }
            Expr::GetAttr(part) => {
                let key = Value::from(part.name);
                self.part(&part.expr, step(move |_| Ok(key.clone())), Some(part.name), may_lack)?
            }
            Expr::GetItem(part) => {
                let (key, name) = (self.strict(&part.subscript_expr)?, part.subscript_expr.as_const());
                self.part(&part.expr, key, name.map(|name| name.to_string()).as_deref(), may_lack)?
            }
            Expr::Slice(slice) => self.slice(slice)?,
            Expr::UnaryOp(unary) => {
                let operand = self.strict(&unary.expr)?;
                match unary.op {
                    UnaryOpKind::Not => step(move |scope| Ok((!is_true(&operand(scope)?)).into())),
                    UnaryOpKind::Neg => {
                        step(move |scope| operators::apply(&BinOpKind::Sub, &0.into(), &operand(scope)?))
                    }
                }
            }
            Expr::BinOp(both) => self.binary(both.op, &both.left, &both.right)?,
            Expr::Compare(chain) => self.chain(chain)?,
            Expr::IfExpr(choice) => {
                let (test, then) = (self.strict(&choice.test_expr)?, self.strict(&choice.true_expr)?);
                let otherwise =
                    choice.false_expr.as_ref().map_or(Ok(step(|_| Ok("".into()))), |tree| self.strict(tree))?;
                step(move |scope| if is_true(&test(scope)?) { then(scope) } else { otherwise(scope) })
            }
            Expr::Filter(filter) => {
                let name = library::find_filter(filter.name)?;
                let operand = filter.expr.as_ref().map(|tree| self.compile(tree, name == "default")).transpose()?;
                let given = self.arguments(operand, &filter.args)?;
                step(move |scope| library::filter(name, given(scope)?))
            }
            Expr::Test(test) => {
                let name = library::find_test(test.name)?;
                let operand = self.compile(&test.expr, name.ends_with("defined"))?;
                let given = self.arguments(Some(operand), &test.args)?;
                step(move |scope| library::test(name, &given(scope)?))
            }
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => self.list(&list.items)?,
            Expr::Tuple(tuple) => self.list(&tuple.items)?,
            Expr::Map(map) => {
                let (keys, values) = (self.all(&map.keys)?, self.all(&map.values)?);
                step(move |scope| {
                    let entry = |(key, value): (&Step, &Step)| Ok((render(&key(scope)?)?.into(), value(scope)?));
                    Ok(Record::value(None, keys.iter().zip(&values).map(entry).collect::<Result<Vec<_>>>()?))
                })
            }
        };
        self.depth -= 1;
        Ok(compiled)
    }

    fn list<'t>(&mut self, items: &'t [Expr<'t>]) -> Result<Step> {
        let items = self.all(items)?;
        Ok(step(move |scope| items.iter().map(|item| item(scope)).collect::<Result<Vec<_>>>().map(Value::from)))
    }

    fn part(&mut self, whole: &Expr, key: Step, name: Option<&str>, may_lack: bool) -> Result<Step> {
        let holder = match whole {
            Expr::Var(var) if var.id == "vars" => {
                return Ok(step(move |scope| scope.context.var(&render(&key(scope)?)?, may_lack)));
            }
            Expr::Var(var) => Some(Name::from(var.id)),
            _ => None,
        };
        let (whole, name) = (self.compile(whole, may_lack)?, name.map(Name::from));
        Ok(step(move |scope| {
            let whole = whole(scope)?;
            let part = operators::index(&whole, &key(scope)?)?;
            if may_lack || !part.is_undefined() {
                return Ok(part);
            }
            let subject = holder.as_ref().map_or(kind(&whole).into(), |holder| format!("`{holder}`"));
            let lacks = name.as_ref().map_or("such key".into(), |name| format!("`{}`", Printable(name)));
            let keys = whole.downcast_object_ref::<Record>().and_then(|_| whole.try_iter().ok());
            let keys: Vec<_> = keys.into_iter().flatten().map(|key| key.to_string()).collect();
            Err(undefined(
                format!("{subject} has no {lacks}"),
                name.as_deref(),
                holder.as_deref().unwrap_or("x"),
                &keys,
            ))
        }))
    }

    fn slice(&mut self, slice: &ast::Slice) -> Result<Step> {
        if slice.step.is_some() {
            return Err(unsupported("step in a slice"));
        }
        let whole = self.strict(&slice.expr)?;
        let [start, stop] = [&slice.start, &slice.stop].map(|tree| tree.as_ref().map(|tree| self.strict(tree)));
        let bounds = [start.transpose()?, stop.transpose()?];
        Ok(step(move |scope| {
            let [start, stop] = bounds.each_ref().map(|bound| bound.as_ref().map(|bound| bound(scope)).transpose());
            operators::slice(&whole(scope)?, start?.as_ref(), stop?.as_ref())
        }))
    }

    fn binary(&mut self, op: BinOpKind, left: &Expr, right: &Expr) -> Result<Step> {
        use BinOpKind::{Gt, Gte, Lt, Lte, ScAnd, ScOr};
        let is_version = |tree: &Expr| matches!(tree, Expr::GetAttr(part) if part.name == "version");
        let is_stated = [left, right].map(is_version);
        let as_versions = matches!(op, Lt | Lte | Gt | Gte) && is_stated.contains(&true);
        let (left, right) = (self.strict(left)?, self.strict(right)?);
        Ok(step(move |scope| {
            let left = left(scope)?;
            match op {
                ScAnd | ScOr if is_true(&left) == matches!(op, ScOr) => Ok(left),
                ScAnd | ScOr => right(scope),
                _ if as_versions => {
                    let [left, right] = library::as_versions([left, right(scope)?], is_stated)?;
                    operators::apply(&op, &left, &right)
                }
                _ => operators::apply(&op, &left, &right(scope)?),
            }
        }))
    }

    /// `a < b <= c`.
    fn chain(&mut self, chain: &ast::Compare) -> Result<Step> {
        let (mut left, mut links) = (&chain.expr, Vec::new());
        for link in &chain.ops {
            let op = match link.op {
                CompareOpKind::Eq => BinOpKind::Eq,
                CompareOpKind::Lt => BinOpKind::Lt,
                CompareOpKind::Lte => BinOpKind::Lte,
                CompareOpKind::Gt => BinOpKind::Gt,
                CompareOpKind::Gte => BinOpKind::Gte,
                _ => return Err(fault("`!=` and `in` cannot be chained", "Join the comparisons with `and`.")),
            };
            if !links.is_empty() && !matches!(left, Expr::Var(_) | Expr::Const(_) | Expr::GetAttr(_) | Expr::GetItem(_))
            {
                return Err(fault("only a name can stand between two comparisons", "Join them with `and`."));
            }
            links.push(self.binary(op, left, &link.expr)?);
            left = &link.expr;
        }
        Ok(step(move |scope| {
            links.iter().try_fold(true, |holds, link| Ok(holds && link(scope)?.is_true())).map(Value::from)
        }))
    }

    fn arguments(
        &mut self,
        operand: Option<Step>,
        arguments: &[CallArg],
    ) -> Result<impl Fn(&Scope) -> Result<Vec<Value>> + use<>> {
        let (mut plain, mut named) = (Vec::from_iter(operand), Vec::new());
        for argument in arguments {
            match argument {
                CallArg::Pos(tree) => plain.push(self.strict(tree)?),
                CallArg::Kwarg(name, tree) => named.push((name.to_string(), self.strict(tree)?)),
                CallArg::PosSplat(_) | CallArg::KwargSplat(_) => return Err(unsupported("`*` arguments")),
            }
        }
        Ok(move |scope: &Scope| {
            let named = named.iter().map(|(name, value)| Ok((name.clone(), value(scope)?)));
            let named = (named.len() > 0).then(|| named.collect::<Result<Kwargs>>().map(Value::from));
            plain.iter().map(|value| value(scope)).chain(named).collect()
        })
    }

    fn call(&mut self, call: &ast::Call) -> Result<Step> {
        let Expr::Var(function) = &call.expr else { return Err(unsupported("methods")) };
        let format = match function.id {
            "range" => {
                let given = self.arguments(None, &call.args)?;
                return Ok(step(move |scope| library::range(&given(scope)?)));
            }
            "lines" => Format::Lines,
            "data" => Format::ByExtension,
            other => {
                let remedy = suggest(other, ["data", "lines", "range"], "There are `data`, `lines` and `range`.");
                return Err(fault(format!("there is no function `{other}`"), remedy));
            }
        };
        self.compiler.allow_outside(&format!("{}()", function.id))?;
        let [CallArg::Pos(name)] = &call.args[..] else {
            return Err(fault(format!("`{}` takes one argument", function.id), "Give it the name of a file."));
        };
        self.compiler.data_files.push(name_pattern(name));
        let name = self.strict(name)?;
        Ok(step(move |scope| scope.read(&render(&name(scope)?)?, format)))
    }
}
