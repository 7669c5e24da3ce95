//! The values of the scripting language.

use std::cmp::Ordering;

use crate::base::text::Text;
use crate::catalog::{Field, Type, scalar};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum ScriptValue {
    #[default]
    Nil,
    Bool(bool),
    Number(i64),
    /// Also ids, addresses and durations.
    Text(Text),
    /// An unquoted `address/length`, which equals no field: RouterOS holds those as text.
    Prefix(Text),
    Array(Vec<ScriptValue>),
}

impl ScriptValue {
    /// An unquoted word in an expression.
    pub(super) fn literal(word: &[u8]) -> Self {
        let text = String::from_utf8_lossy(word);
        match &*text {
            "true" | "yes" => Self::Bool(true),
            "false" | "no" => Self::Bool(false),
            _ if text.parse::<ipnet::IpNet>().is_ok() => Self::Prefix(word.into()),
            _ => text
                .parse()
                .map_or_else(|_| Self::Text(word.into()), Self::Number),
        }
    }

    /// A field as it reads back. `field` is `None` for a read-only one.
    ///
    /// A list is an array in a script, so `tagged="bridge,ether2"` finds nothing.
    pub(super) fn of_field(text: Option<Text>, field: Option<&Field>) -> Self {
        let Some(text) = text else { return Self::Nil };
        if field.is_some_and(Field::is_multiple) {
            return Self::Array(text.items().map(|item| Self::Text(item.into())).collect());
        }
        match (
            field.map(|field| field.kind),
            Self::literal(text.as_bytes()),
        ) {
            (None | Some(Type::Bool | Type::Flag), truth @ Self::Bool(_)) => truth,
            (None | Some(Type::Int), number @ Self::Number(_)) => number,
            _ => Self::Text(text),
        }
    }

    /// As `:put` shows it.
    pub(super) fn text(&self) -> Text {
        match self {
            Self::Nil => Text::default(),
            Self::Bool(truth) => truth.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) | Self::Prefix(text) => text.clone(),
            Self::Array(items) => join(items, Self::text, b';'),
        }
    }

    /// As a command takes it.
    pub(super) fn argument(&self) -> Text {
        match self {
            Self::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
            Self::Array(items) => join(items, Self::argument, b','),
            other => other.text(),
        }
    }

    pub(super) fn number(&self) -> Option<i64> {
        self.text().as_str()?.parse().ok()
    }

    pub(super) fn items(self) -> Vec<ScriptValue> {
        match self {
            Self::Nil => Vec::new(),
            Self::Array(items) => items,
            single => vec![single],
        }
    }

    pub(super) fn is_true(&self) -> bool {
        match self {
            Self::Bool(truth) => *truth,
            other => !other.text().is_empty(),
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "bool",
            Self::Number(_) => "num",
            Self::Text(text) if crate::model::Id::parse(text.as_bytes()).is_some() => "id",
            Self::Text(_) => "str",
            Self::Prefix(_) => "ip-prefix",
            Self::Array(_) => "array",
        }
    }

    /// Text must be spelled as the router spells it: `10m` is not `600`.
    pub(super) fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil | Self::Prefix(_), _) | (_, Self::Nil | Self::Prefix(_)) => self == other,
            (Self::Bool(truth), word) | (word, Self::Bool(truth)) => {
                word.text().as_str().and_then(scalar::boolean) == Some(*truth)
            }
            _ => self.text() == other.text(),
        }
    }

    /// Numbers and durations have an order.
    pub(super) fn order(&self, other: &Self) -> Option<Ordering> {
        let time = |value: &Self| scalar::duration(value.text().as_str()?);
        match self.number().zip(other.number()) {
            Some((left, right)) => Some(left.cmp(&right)),
            None => Some(time(self)?.cmp(&time(other)?)),
        }
    }
}

fn join(items: &[ScriptValue], spell: fn(&ScriptValue) -> Text, separator: u8) -> Text {
    let texts: Vec<Text> = items.iter().map(spell).collect();
    texts
        .iter()
        .map(Text::as_bytes)
        .collect::<Vec<_>>()
        .join(&separator)
        .into()
}
