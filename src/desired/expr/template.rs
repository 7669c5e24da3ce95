//! Values of a state file that may hold expressions: one scalar, or nested data.

use minijinja::Value;

use super::compile::{Compiler, Expression};
use super::delimiters::OPEN;
use super::fault::fault;
use super::scope::{Evaluate, Scope};
use super::value::{self, List, Record};
use super::{opaque, secret};
use crate::base::text::{Name, Text};
use crate::error::{Result, Span};
use crate::yaml::{self, Node};

/// A scalar, which may hold expressions.
pub enum Template {
    Fixed(Text),
    /// Nothing but one expression, so it can be a list or `none` too.
    Whole(Expression),
    Joined(Vec<Template>),
}

impl Template {
    pub fn parse(text: &str, place: &Span, compiler: &mut Compiler) -> Result<Self> {
        let mut parts = Vec::new();
        let mut literal = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once(OPEN) {
            // `$${{` is the literal text `${{`.
            if let Some(before) = before.strip_suffix('$') {
                literal.extend([before, OPEN]);
                rest = after;
                continue;
            }
            literal.push_str(before);
            if !literal.is_empty() {
                parts.push(Self::Fixed(std::mem::take(&mut literal).into()));
            }
            let (expression, tail) = compiler.until_close(after, place)?;
            parts.push(Self::Whole(expression));
            rest = tail;
        }
        if parts.is_empty() && literal.is_empty() {
            return Ok(Self::Fixed(rest.into()));
        }
        literal.push_str(rest);
        if !literal.is_empty() {
            parts.push(Self::Fixed(literal.into()));
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Self::Joined(parts)
        })
    }

    pub fn value(&self, scope: &Scope) -> Result<Value> {
        match self {
            Self::Whole(expression) => expression.evaluate(scope),
            _ => Ok(opaque::from_text(self.text(scope)?)),
        }
    }

    pub fn text(&self, scope: &Scope) -> Result<Text> {
        match self {
            Self::Fixed(text) => Ok(text.clone()),
            Self::Whole(expression) => expression.text_of(&expression.evaluate(scope)?, scope),
            Self::Joined(parts) => {
                let mut joined = Vec::new();
                for part in parts {
                    let text = part.text(scope)?;
                    // An expression has paid for its own text.
                    if let Self::Fixed(_) = part {
                        scope.budget().yield_text(text.as_bytes().len())?;
                    }
                    joined.push(text);
                }
                Ok(Text::join(&joined, ""))
            }
        }
    }
}

/// Nested data whose scalars may hold expressions: a var, or the items of an `$each`.
pub enum Tree {
    Fixed(Value),
    Scalar(Template),
    List(Vec<Tree>),
    Map(Span, Vec<(Name, Tree)>),
}

impl Tree {
    pub fn parse(node: &Node, compiler: &mut Compiler) -> Result<Self> {
        node.check_filled()?;
        Ok(match &node.value {
            _ if !has_expression(node) => Self::Fixed(value::from_node(node)),
            yaml::Value::List(items) => Self::List(
                items
                    .iter()
                    .map(|item| Self::parse(item, compiler))
                    .collect::<Result<_>>()?,
            ),
            yaml::Value::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|entry| Ok((entry.key.clone(), Self::parse(&entry.node, compiler)?)));
                Self::Map(node.place.clone(), entries.collect::<Result<_>>()?)
            }
            _ => Self::Scalar(Template::parse(
                node.as_str().unwrap_or_default(),
                &node.place,
                compiler,
            )?),
        })
    }

    /// For `$if` and `$each`, where a scalar is an expression with or without `${{ }}`.
    pub fn parse_expression(node: &Node, compiler: &mut Compiler) -> Result<Self> {
        match node.as_str().map(str::trim) {
            Some(text) if text.contains(OPEN) => {
                match Template::parse(text, &node.place, compiler)? {
                    whole @ Template::Whole(_) => Ok(Self::Scalar(whole)),
                    // As text, `${{ a }} == b` would always be true.
                    _ => Err(fault(
                        "only a part of this is inside `${{ }}`",
                        "Write it as one expression.",
                    )
                    .at(&node.place)),
                }
            }
            Some(text) if yaml::truth(text).is_none() => Ok(Self::Scalar(Template::Whole(
                compiler.expression(text, &node.place)?,
            ))),
            _ => Self::parse(node, compiler),
        }
    }

    /// As the `$if` of an `$each` over `list`: the positions of the items that are worth trying.
    pub fn candidates(&self, list: &List, scope: &Scope) -> Option<Vec<usize>> {
        match self {
            Self::Scalar(Template::Whole(expression)) => expression.candidates(list, scope),
            _ => None,
        }
    }

    /// As the value of `$if` or `$absent`.
    pub fn holds(&self, scope: &Scope) -> Result<bool> {
        match self {
            Self::Scalar(Template::Whole(expression)) => expression.holds(scope),
            _ => Ok(value::is_true(&secret::revealed(&self.value(scope)?)?)),
        }
    }

    pub fn value(&self, scope: &Scope) -> Result<Value> {
        match self {
            Self::Fixed(value) => Ok(value.clone()),
            Self::Scalar(template) => template.value(scope),
            Self::List(items) => items
                .iter()
                .map(|item| item.value(scope))
                .collect::<Result<_>>()
                .map(List::value),
            Self::Map(place, entries) => {
                let fields = entries
                    .iter()
                    .map(|(name, tree)| Ok((name.clone(), tree.value(scope)?)));
                Ok(Record::value(
                    Some(place.clone()),
                    fields.collect::<Result<Vec<_>>>()?,
                ))
            }
        }
    }
}

impl Evaluate for Tree {
    fn evaluate(&self, scope: &Scope) -> Result<Value> {
        self.value(scope)
    }
}

pub fn has_expression(node: &Node) -> bool {
    match &node.value {
        yaml::Value::Scalar(text) => text.contains(OPEN),
        yaml::Value::List(items) => items.iter().any(has_expression),
        yaml::Value::Map(entries) => entries.iter().any(|entry| has_expression(&entry.node)),
        yaml::Value::Bare | yaml::Value::Null => false,
    }
}
