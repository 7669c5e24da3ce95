//! From MiniJinja's syntax tree to closures that each router can evaluate.
//!
//! That tree is exempt from MiniJinja's promise of stability, so no other file sees it.

use minijinja::Value;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::machinery::parse_expr;
use minijinja::value::{Kwargs, ValueKind};

use super::cache::Memo;
use super::delimiters::CLOSE;
use super::fault::{fault, undefined};
use super::operators::{self, Op};
use super::scope::Scope;
use super::value::{List, Record, holds_secret, is_true, kind, render};
use super::{access, index, library, opaque, secret, selecting, version};
use crate::base::text::{Name, Printable, Text};
use crate::desired::load::data::Format;
use crate::error::{Code, Error, Result, Span, suggest};

const MAX_LENGTH: usize = 4096;
const MAX_DEPTH: usize = 64;

type Compiled = Box<dyn Fn(&Scope) -> Result<Value> + Send + Sync>;

fn compiled(evaluate: impl Fn(&Scope) -> Result<Value> + Send + Sync + 'static) -> Compiled {
    Box::new(evaluate)
}

pub struct Expression {
    compiled: Compiled,
    place: Span,
    /// It is `item` or a part of it, unchanged.
    pub is_item: bool,
    /// `none` is written in it as one of its outcomes, as in `item.port or none`.
    pub offers_none: bool,
    /// How many operators, names and constants it has.
    size: usize,
    lookup: Option<Lookup>,
}

/// The start of a condition such as `item.router == router.id and ...`, which an index can answer for all items at once.
struct Lookup {
    attribute: String,
    /// Does not depend on the item.
    wanted: Compiled,
    /// `in`, not `==`.
    is_any_of: bool,
}

impl Expression {
    pub fn evaluate(&self, scope: &Scope) -> Result<Value> {
        let run = || {
            scope
                .budget()
                .take_steps(self.size)
                .and_then(|()| (self.compiled)(scope))
        };
        scope
            .context
            .secrets
            .watch(run)
            .map_err(|error| self.locate(error))
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool> {
        let value = secret::revealed(&self.evaluate(scope)?).map_err(|error| self.locate(error))?;
        Ok(is_true(&value))
    }

    /// The positions of the items for which this can be true, if they can be found without trying each. A mistake gives
    /// `None` too, since trying the items reports it.
    pub fn candidates(&self, list: &List, scope: &Scope) -> Option<Vec<usize>> {
        let lookup = self.lookup.as_ref()?;
        if list.items.is_empty() || list.holds_secret {
            return None;
        }
        let wanted = (lookup.wanted)(scope).ok()?;
        let wanted = if lookup.is_any_of {
            &List::inside(&wanted)?.items
        } else {
            std::slice::from_ref(&wanted)
        };
        index::positions(list, &lookup.attribute, wanted, scope.budget()).ok()?
    }

    /// `value`, which this expression yielded, as a field's text.
    pub fn text_of(&self, value: &Value, scope: &Scope) -> Result<Text> {
        let spell = || {
            scope.budget().read(value)?;
            let text = match (value.as_str(), opaque::secret_text(value)) {
                (Some(text), _) => Text::from(text),
                (_, Some(text)) => text.clone(),
                _ if holds_secret(value) => {
                    Text::from(render(&secret::revealed(value)?)?).as_secret()
                }
                _ => Text::from(render(value)?),
            };
            scope.budget().yield_text(text.as_bytes().len())?;
            Ok(text)
        };
        spell().map_err(|error| self.locate(error))
    }

    /// A fault inside a var or a data file keeps its own place.
    fn locate(&self, error: Error) -> Error {
        if error.place.is_some() {
            error
        } else {
            error.at(&self.place)
        }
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
    pub(super) fn until_close<'a>(
        &mut self,
        text: &'a str,
        place: &Span,
    ) -> Result<(Expression, &'a str)> {
        let remedy = "Close it with `}}`, or write `$${{` for the literal text.";
        let first = text
            .find(CLOSE)
            .ok_or_else(|| fault("the expression is never closed", remedy).at(place))?;
        // Strings and mappings can hold `}}` too.
        let is_end = |at: &usize| text.get(*at..).is_some_and(|rest| rest.starts_with(CLOSE));
        let end = (first..text.len().min(MAX_LENGTH))
            .filter(is_end)
            .find(|end| parse_expr(&text[..*end]).is_ok());
        let end = end.unwrap_or(first);
        Ok((
            self.expression(&text[..end], place)?,
            &text[end + CLOSE.len()..],
        ))
    }

    pub(super) fn expression(&mut self, text: &str, place: &Span) -> Result<Expression> {
        if text.len() > MAX_LENGTH {
            return Err(too_complex().at(place));
        }
        let tree = parse_expr(text).map_err(|error| {
            let message = format!(
                "the expression cannot be parsed: {}",
                error.detail().unwrap_or("syntax error")
            );
            fault(
                message,
                "Check its quotes and brackets. The syntax is MiniJinja's.",
            )
            .at(place)
        })?;
        let mut lowering = Lowering {
            compiler: self,
            text,
            depth: 0,
            size: 0,
            uses_item: false,
        };
        let compiled = lowering
            .compile(&tree, false)
            .map_err(|error| error.at(place))?;
        let size = lowering.size;
        Ok(Expression {
            compiled,
            place: place.clone(),
            is_item: is_item(&tree),
            offers_none: offers_none(&tree),
            size,
            lookup: lowering.lookup(&tree),
        })
    }

    pub fn allow_outside(&self, what: &str) -> Result<()> {
        if !self.is_inline {
            return Ok(());
        }
        let message = format!("an inline state cannot use `{what}`");
        Err(Error::new(
            Code::ValidationError,
            message,
            "Give the value itself, or keep the state in a file.",
        ))
    }
}

fn fixed(value: Value) -> Compiled {
    compiled(move |_| Ok(value.clone()))
}

/// `None` for `and` and `or`.
fn operator(kind: BinOpKind) -> Option<Op> {
    Some(match kind {
        BinOpKind::Eq => Op::Eq,
        BinOpKind::Ne => Op::Ne,
        BinOpKind::Lt => Op::Lt,
        BinOpKind::Lte => Op::Lte,
        BinOpKind::Gt => Op::Gt,
        BinOpKind::Gte => Op::Gte,
        BinOpKind::In => Op::In,
        BinOpKind::Concat => Op::Concat,
        BinOpKind::Add => Op::Add,
        BinOpKind::Sub => Op::Sub,
        BinOpKind::Mul => Op::Mul,
        BinOpKind::Div => Op::Div,
        BinOpKind::FloorDiv => Op::FloorDiv,
        BinOpKind::Rem => Op::Rem,
        BinOpKind::Pow => Op::Pow,
        BinOpKind::ScAnd | BinOpKind::ScOr => return None,
    })
}

fn too_complex() -> Error {
    Error::new(
        Code::LimitExceeded,
        "the expression is too long or too deeply nested",
        "Move parts of it into `vars`.",
    )
}

fn unsupported(what: &str) -> Error {
    fault(
        format!("expressions have no {what}"),
        "Use a filter, as in `name | upper`.",
    )
}

fn is_item(tree: &Expr) -> bool {
    match tree {
        Expr::Var(var) => var.id == "item",
        Expr::GetAttr(part) => is_item(&part.expr),
        Expr::GetItem(part) => is_item(&part.expr),
        _ => false,
    }
}

fn offers_none(tree: &Expr) -> bool {
    match tree {
        Expr::Const(constant) => constant.value.is_none(),
        Expr::BinOp(both) => matches!(both.op, BinOpKind::ScOr) && offers_none(&both.right),
        Expr::IfExpr(choice) => {
            offers_none(&choice.true_expr) || choice.false_expr.as_ref().is_some_and(offers_none)
        }
        Expr::Filter(filter) => {
            filter.name == "default"
                && matches!(filter.args.first(), Some(CallArg::Pos(fallback)) if offers_none(fallback))
        }
        _ => false,
    }
}

/// `a` for `item.a` and `item["a"]`.
fn attribute_of_item(tree: &Expr) -> Option<String> {
    let (whole, name) = match tree {
        Expr::GetAttr(part) => (&part.expr, part.name.to_owned()),
        Expr::GetItem(part) => (
            &part.expr,
            part.subscript_expr.as_const()?.as_str()?.to_owned(),
        ),
        _ => return None,
    };
    let is_plain = !name.is_empty() && !name.contains('.');
    (is_plain && matches!(whole, Expr::Var(var) if var.id == "item")).then_some(name)
}

/// A column or key called `version` is text, but `item.version < 7.15` can only mean one thing.
fn is_called_version(tree: &Expr) -> bool {
    match tree {
        Expr::GetAttr(part) => part.name == "version",
        Expr::GetItem(part) => part
            .subscript_expr
            .as_const()
            .is_some_and(|key| key.as_str() == Some("version")),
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

/// The text of a key or a file name.
fn as_key(key: &Compiled, scope: &Scope) -> Result<String> {
    let key = key(scope)?;
    scope.budget().read(&key)?;
    render(&key)
}

/// Compiles one expression, node by node.
struct Lowering<'a> {
    compiler: &'a mut Compiler,
    text: &'a str,
    depth: usize,
    size: usize,
    uses_item: bool,
}

impl Lowering<'_> {
    fn lookup(&mut self, tree: &Expr) -> Option<Lookup> {
        let Expr::BinOp(both) = tree else { return None };
        let (attribute, wanted) = match (both.op, attribute_of_item(&both.left)) {
            (BinOpKind::ScAnd, _) => return self.lookup(&both.left),
            (BinOpKind::Eq | BinOpKind::In, Some(attribute)) => (attribute, &both.right),
            (BinOpKind::Eq, None) => (attribute_of_item(&both.right)?, &both.left),
            _ => return None,
        };
        self.uses_item = false;
        let wanted = self.strict(wanted).ok()?;
        if self.uses_item {
            return None;
        }
        Some(Lookup {
            attribute,
            wanted,
            is_any_of: matches!(both.op, BinOpKind::In),
        })
    }

    /// An operand to compute with: it is defined, and its secrets are revealed.
    fn strict(&mut self, tree: &Expr) -> Result<Compiled> {
        let operand = self.compile(tree, false)?;
        Ok(compiled(move |scope| {
            scope.context.secrets.reveal(operand(scope)?)
        }))
    }

    fn all<'t>(&mut self, trees: impl IntoIterator<Item = &'t Expr<'t>>) -> Result<Vec<Compiled>> {
        trees.into_iter().map(|tree| self.strict(tree)).collect()
    }

    /// `may_lack` is for the operand of `default` and `defined`; everywhere else, undefined is an error.
    fn compile(&mut self, tree: &Expr, may_lack: bool) -> Result<Compiled> {
        if self.depth == MAX_DEPTH {
            return Err(too_complex());
        }
        self.depth += 1;
        self.size += 1;
        let node = match tree {
            Expr::Const(constant) => self.constant(constant),
            Expr::Var(var) => {
                let name = Name::from(var.id);
                self.uses_item |= name == "item";
                compiled(move |scope| scope.lookup(&name, may_lack))
            }
            Expr::GetAttr(part) => self.part(
                &part.expr,
                fixed(part.name.into()),
                Some(part.name),
                may_lack,
            )?,
            Expr::GetItem(part) => {
                let key = self.strict(&part.subscript_expr)?;
                let name = part.subscript_expr.as_const().map(|name| name.to_string());
                self.part(&part.expr, key, name.as_deref(), may_lack)?
            }
            Expr::Slice(slice) => self.slice(slice)?,
            Expr::UnaryOp(unary) => self.unary(unary)?,
            Expr::BinOp(both) => self.binary(both.op, &both.left, &both.right)?,
            Expr::Compare(chain) => self.chain(chain)?,
            Expr::IfExpr(choice) => self.choice(choice)?,
            Expr::Filter(filter) => self.filter(filter)?,
            Expr::Test(test) => self.test(test)?,
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => self.list(&list.items)?,
            Expr::Tuple(tuple) => self.list(&tuple.items)?,
            Expr::Map(map) => self.mapping(map)?,
        };
        self.depth -= 1;
        Ok(node)
    }

    /// A number with a point stays as typed: 7.10 is not 7.1.
    fn constant(&self, constant: &ast::Spanned<ast::Const>) -> Compiled {
        let span = constant.span();
        match self
            .text
            .get(span.start_offset as usize..span.end_offset as usize)
        {
            Some(typed) if constant.value.is_number() && typed.contains('.') => fixed(typed.into()),
            _ => fixed(constant.value.clone()),
        }
    }

    fn unary(&mut self, unary: &ast::UnaryOp) -> Result<Compiled> {
        let operand = self.strict(&unary.expr)?;
        Ok(match unary.op {
            UnaryOpKind::Not => compiled(move |scope| Ok((!is_true(&operand(scope)?)).into())),
            UnaryOpKind::Neg => compiled(move |scope| {
                operators::apply(Op::Sub, &0.into(), &operand(scope)?, scope.budget())
            }),
        })
    }

    /// `a if test else b`. Without `else`, it is empty text.
    fn choice(&mut self, choice: &ast::IfExpr) -> Result<Compiled> {
        let test = self.strict(&choice.test_expr)?;
        let then = self.compile(&choice.true_expr, false)?;
        let otherwise = match &choice.false_expr {
            Some(tree) => self.compile(tree, false)?,
            None => fixed("".into()),
        };
        Ok(compiled(move |scope| {
            if is_true(&test(scope)?) {
                then(scope)
            } else {
                otherwise(scope)
            }
        }))
    }

    fn filter(&mut self, filter: &ast::Filter) -> Result<Compiled> {
        let name = library::find_filter(filter.name)?;
        let operand = filter
            .expr
            .as_ref()
            .ok_or_else(|| unsupported("filter without a value"))?;
        if name == "wg_public" && filter.args.is_empty() {
            return self.wg_public(operand);
        }
        let operand = self.compile(operand, name == "default")?;
        let arguments = self.arguments(&filter.args)?;
        Ok(compiled(move |scope| {
            let mut operand = operand(scope)?;
            let arguments = arguments(scope)?;
            if holds_secret(&operand) && !secret::passes_through(name, &operand, &arguments) {
                operand = scope.context.secrets.reveal(operand)?;
            }
            library::filter(name, &operand, &arguments, scope.budget())
        }))
    }

    fn test(&mut self, test: &ast::Test) -> Result<Compiled> {
        let name = selecting::find_test(test.name)?;
        let asks_if_defined = name.ends_with("defined");
        let operand = if asks_if_defined {
            self.compile(&test.expr, true)?
        } else {
            self.strict(&test.expr)?
        };
        let arguments = self.arguments(&test.args)?;
        Ok(compiled(move |scope| {
            Ok(selecting::test(name, &operand(scope)?, &arguments(scope)?, scope.budget())?.into())
        }))
    }

    fn mapping(&mut self, map: &ast::Map) -> Result<Compiled> {
        let keys = map.keys.iter().map(|key| self.apart(key));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let values = self.all(&map.values)?;
        Ok(compiled(move |scope| {
            let mut fields = Vec::with_capacity(keys.len());
            for (key, value) in keys.iter().zip(&values) {
                let key = key(scope)?;
                // A key is plain text, which `list`, `items` and errors hand out as it is.
                if holds_secret(&key) {
                    let remedy = "Make it a value, under a key that may be shown.";
                    return Err(fault("a secret cannot be the key of a mapping", remedy));
                }
                scope.budget().read(&key)?;
                fields.push((render(&key)?.into(), value(scope)?));
            }
            Ok(Record::value(None, fields))
        }))
    }

    fn list<'t>(&mut self, items: &'t [Expr<'t>]) -> Result<Compiled> {
        let items = items
            .iter()
            .map(|item| self.compile(item, false))
            .collect::<Result<Vec<_>>>()?;
        Ok(compiled(move |scope| {
            items
                .iter()
                .map(|item| item(scope))
                .collect::<Result<Vec<_>>>()
                .map(List::value)
        }))
    }

    fn part(
        &mut self,
        whole: &Expr,
        key: Compiled,
        name: Option<&str>,
        may_lack: bool,
    ) -> Result<Compiled> {
        let holder = match whole {
            Expr::Var(var) if var.id == "vars" => {
                return Ok(compiled(move |scope| {
                    scope.var(&as_key(&key, scope)?, may_lack)
                }));
            }
            Expr::Var(var) => Some(Name::from(var.id)),
            _ => None,
        };
        let (whole, name) = (self.compile(whole, may_lack)?, name.map(Name::from));
        Ok(compiled(move |scope| {
            let (mut whole, key) = (whole(scope)?, key(scope)?);
            if opaque::secret_text(&whole).is_some() {
                whole = scope.context.secrets.reveal(whole)?;
            }
            scope.budget().read(&key)?;
            // A letter of a text is found by counting up to it.
            if whole.as_str().is_some() {
                scope.budget().make(&whole)?;
            }
            let part = access::part(&whole, &key)?;
            if may_lack || !part.is_undefined() {
                return Ok(part);
            }
            let subject = holder
                .as_ref()
                .map_or(kind(&whole).into(), |holder| format!("`{holder}`"));
            let lacks = name
                .as_ref()
                .map_or("such key".into(), |name| format!("`{}`", Printable(name)));
            let keys = if whole.kind() == ValueKind::Map {
                whole.try_iter().ok()
            } else {
                None
            };
            let keys: Vec<_> = keys
                .into_iter()
                .flatten()
                .map(|key| key.to_string())
                .collect();
            Err(undefined(
                format!("{subject} has no {lacks}"),
                name.as_deref(),
                holder.as_deref().unwrap_or("x"),
                &keys,
            ))
        }))
    }

    fn slice(&mut self, slice: &ast::Slice) -> Result<Compiled> {
        if slice.step.is_some() {
            return Err(unsupported("step in a slice"));
        }
        let whole = self.strict(&slice.expr)?;
        let [start, stop] =
            [&slice.start, &slice.stop].map(|tree| tree.as_ref().map(|tree| self.strict(tree)));
        let bounds = [start.transpose()?, stop.transpose()?];
        Ok(compiled(move |scope| {
            let [start, stop] = bounds
                .each_ref()
                .map(|bound| bound.as_ref().map(|bound| bound(scope)).transpose());
            access::slice(
                &whole(scope)?,
                start?.as_ref(),
                stop?.as_ref(),
                scope.budget(),
            )
        }))
    }

    fn binary(&mut self, kind: BinOpKind, left: &Expr, right: &Expr) -> Result<Compiled> {
        let names_a_version = is_called_version(left) || is_called_version(right);
        let left = self.strict(left)?;
        let right = self.strict(right)?;
        let Some(op) = operator(kind) else {
            // `or` stops at a true value, and `and` at a false one.
            let stops_at = matches!(kind, BinOpKind::ScOr);
            return Ok(compiled(move |scope| {
                let left = left(scope)?;
                if is_true(&left) == stops_at {
                    Ok(left)
                } else {
                    right(scope)
                }
            }));
        };
        let as_versions = names_a_version && matches!(op, Op::Lt | Op::Lte | Op::Gt | Op::Gte);
        Ok(compiled(move |scope| {
            let mut left = left(scope)?;
            if as_versions {
                left = version::convert(&left)?;
            }
            operators::apply(op, &left, &right(scope)?, scope.budget())
        }))
    }

    /// `a < b <= c`.
    fn chain(&mut self, chain: &ast::Compare) -> Result<Compiled> {
        let (mut left, mut links) = (&chain.expr, Vec::new());
        for link in &chain.ops {
            let op = match link.op {
                CompareOpKind::Eq => BinOpKind::Eq,
                CompareOpKind::Lt => BinOpKind::Lt,
                CompareOpKind::Lte => BinOpKind::Lte,
                CompareOpKind::Gt => BinOpKind::Gt,
                CompareOpKind::Gte => BinOpKind::Gte,
                _ => {
                    return Err(fault(
                        "`!=` and `in` cannot be chained",
                        "Join the comparisons with `and`.",
                    ));
                }
            };
            if !links.is_empty()
                && !matches!(
                    left,
                    Expr::Var(_) | Expr::Const(_) | Expr::GetAttr(_) | Expr::GetItem(_)
                )
            {
                return Err(fault(
                    "only a name can stand between two comparisons",
                    "Join them with `and`.",
                ));
            }
            links.push(self.binary(op, left, &link.expr)?);
            left = &link.expr;
        }
        Ok(compiled(move |scope| {
            links
                .iter()
                .try_fold(true, |holds, link| Ok(holds && link(scope)?.is_true()))
                .map(Value::from)
        }))
    }

    fn arguments(
        &mut self,
        arguments: &[CallArg],
    ) -> Result<impl Fn(&Scope) -> Result<Vec<Value>> + use<>> {
        let (mut plain, mut named) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                CallArg::Pos(tree) => plain.push(self.strict(tree)?),
                CallArg::Kwarg(name, tree) => named.push((name.to_string(), self.strict(tree)?)),
                CallArg::PosSplat(_) | CallArg::KwargSplat(_) => {
                    return Err(unsupported("`*` arguments"));
                }
            }
        }
        Ok(move |scope: &Scope| {
            let named = named
                .iter()
                .map(|(name, value)| Ok((name.clone(), value(scope)?)));
            let named =
                (named.len() > 0).then(|| named.collect::<Result<Kwargs>>().map(Value::from));
            plain
                .iter()
                .map(|value| value(scope))
                .chain(named)
                .collect()
        })
    }

    /// An operand whose secrets stay its own: what it reveals does not make the rest of the expression secret.
    fn apart(&mut self, tree: &Expr) -> Result<Compiled> {
        let operand = self.compile(tree, false)?;
        Ok(compiled(move |scope| {
            scope.context.secrets.watch(|| operand(scope))
        }))
    }

    fn wg_public(&mut self, private: &Expr) -> Result<Compiled> {
        let private = self.apart(private)?;
        Ok(compiled(move |scope| secret::wg_public(&private(scope)?)))
    }

    /// `env()` or `secret()`.
    fn secret(&mut self, function: &str, arguments: &[CallArg]) -> Result<Compiled> {
        self.compiler.allow_outside(&format!("{function}()"))?;
        let is_env = function == "env";
        let (name, optional) = match arguments {
            [CallArg::Pos(name)] => (name, fixed(false.into())),
            [CallArg::Pos(name), CallArg::Kwarg("optional", optional)] => {
                (name, self.strict(optional)?)
            }
            _ => {
                let (what, example) = if is_env {
                    ("the name of a variable", "NAME")
                } else {
                    ("a source and a key", "source:key")
                };
                let remedy = format!(
                    "Write `{function}(\"{example}\")` or `{function}(\"{example}\", optional=true)`."
                );
                return Err(fault(format!("`{function}` takes {what}"), remedy));
            }
        };
        let name = if is_env {
            self.strict(name)?
        } else {
            self.apart(name)?
        };
        Ok(compiled(move |scope| {
            let (secrets, is_optional) = (&scope.context.secrets, is_true(&optional(scope)?));
            if is_env {
                secrets.env(&as_key(&name, scope)?, is_optional)
            } else {
                secrets.secret(&name(scope)?, is_optional)
            }
        }))
    }

    fn call(&mut self, call: &ast::Call) -> Result<Compiled> {
        let Expr::Var(function) = &call.expr else {
            return Err(unsupported("methods"));
        };
        let format = match function.id {
            "range" => {
                let given = self.arguments(&call.args)?;
                let memo = Memo::default();
                return Ok(compiled(move |scope| {
                    library::range(&given(scope)?, &memo, scope.budget())
                }));
            }
            "env" | "secret" => return self.secret(function.id, &call.args),
            "wg_public" => {
                let [CallArg::Pos(private)] = &call.args[..] else {
                    return Err(fault(
                        "`wg_public` takes one argument",
                        "Give it a private key.",
                    ));
                };
                return self.wg_public(private);
            }
            "lines" => Format::Lines,
            "data" => Format::ByExtension,
            "text" => Format::Text,
            other => {
                let remedy = suggest(
                    other,
                    [
                        "data",
                        "env",
                        "lines",
                        "range",
                        "secret",
                        "text",
                        "wg_public",
                    ],
                    "There are `data`, `env`, `lines`, `range`, `secret`, `text` and `wg_public`.",
                );
                return Err(fault(format!("there is no function `{other}`"), remedy));
            }
        };
        self.compiler.allow_outside(&format!("{}()", function.id))?;
        let [CallArg::Pos(name)] = &call.args[..] else {
            return Err(fault(
                format!("`{}` takes one argument", function.id),
                "Give it the name of a file.",
            ));
        };
        self.compiler.data_files.push(name_pattern(name));
        let name = self.strict(name)?;
        Ok(compiled(move |scope| {
            scope.read(&as_key(&name, scope)?, format)
        }))
    }
}
