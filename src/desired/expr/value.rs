//! The values of expressions, and what text means when it is used as something else.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};

use super::fault;
use crate::catalog::scalar;
use crate::error::{Code, Error, Place, Result};
use crate::text::Name;
use crate::yaml::{self, Node};

const MAX_TEXT: usize = 1 << 20;
pub const MAX_ITEMS: usize = 1_000_000;

/// A mapping that keeps its order, and knows where it was written.
#[derive(Debug)]
pub struct Record {
    pub place: Option<Place>,
    fields: IndexMap<Name, Value, foldhash::fast::RandomState>,
}

impl Record {
    pub fn value(place: Option<Place>, fields: impl IntoIterator<Item = (Name, Value)>) -> Value {
        Value::from_object(Self { place, fields: fields.into_iter().collect() })
    }
}

impl Object for Record {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.fields.get(key.as_str()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields.keys().map(|name| name.as_str().into()).collect())
    }
}

/// A list that `in` does not have to walk, as it would for each line of a feed that is held against another.
#[derive(Debug)]
pub struct List {
    items: Vec<Value>,
    /// `None` unless every item is text.
    texts: OnceLock<Option<HashSet<Name>>>,
}

impl List {
    pub fn value(items: Vec<Value>) -> Value {
        Value::from_object(Self { items, texts: OnceLock::new() })
    }

    /// Whether `list` holds `item`, where all of them are text.
    pub fn holds_text(list: &Value, item: &Value) -> Option<bool> {
        let (Self { items, texts }, item) = (list.downcast_object_ref()?, item.as_str()?);
        let texts = texts.get_or_init(|| items.iter().map(|item| item.as_str().map(Name::from)).collect());
        Some(texts.as_ref()?.contains(item))
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.items.get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }
}

pub fn from_node(node: &Node) -> Value {
    match &node.value {
        yaml::Value::Bare | yaml::Value::Null => ().into(),
        yaml::Value::Scalar(text) => text.as_str().into(),
        yaml::Value::List(items) => List::value(items.iter().map(from_node).collect()),
        yaml::Value::Map(entries) => {
            let fields = entries.iter().map(|entry| (entry.key.clone(), from_node(&entry.node)));
            Record::value(Some(node.place.clone()), fields)
        }
    }
}

pub fn from_json(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Null => ().into(),
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => List::value(items.iter().map(from_json).collect()),
        serde_json::Value::Object(fields) => {
            Record::value(None, fields.iter().map(|(name, json)| (name.into(), from_json(json))))
        }
        other => other.to_string().into(),
    }
}

pub fn kind(value: &Value) -> &'static str {
    match value.kind() {
        ValueKind::Undefined => "something undefined",
        ValueKind::None => "`none`",
        ValueKind::Bool => "a truth value",
        ValueKind::Number => "a number",
        ValueKind::Seq | ValueKind::Iterable => "a list",
        ValueKind::Map => "a mapping",
        _ => "text",
    }
}

pub fn is_true(value: &Value) -> bool {
    value.as_str().map_or_else(|| value.is_true(), |text| yaml::truth(text).unwrap_or(!text.is_empty() && text != "0"))
}

/// The number that `value` is, or spells.
pub fn number(value: &Value) -> Option<Value> {
    let Some(text) = value.as_str() else { return value.is_number().then(|| value.clone()) };
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    match text.split_once('.') {
        Some((whole, fraction)) if digits(whole.trim_start_matches('-')) && digits(fraction) => {
            text.parse::<f64>().ok().map(Value::from)
        }
        _ => scalar::integer(text).map(Value::from),
    }
}

pub fn integer(value: &Value) -> Result<i128> {
    number(value)
        .filter(Value::is_integer)
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| fault(format!("expected a whole number, found {}", kind(value)), "Check the value."))
}

/// The items of a list; `None` for anything else, since text and mappings can be iterated too.
pub fn items(value: &Value) -> Option<Vec<Value>> {
    let is_list = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    Some(is_list.then(|| value.try_iter())?.ok()?.take(MAX_ITEMS + 1).collect())
}

pub fn list(items: Vec<Value>) -> Result<Value> {
    if items.len() > MAX_ITEMS {
        let message = format!("the list has more than {MAX_ITEMS} items");
        return Err(Error::new(Code::LimitExceeded, message, "Use a shorter one."));
    }
    if items.iter().any(Value::is_undefined) {
        return Err(fault("an item of the list lacks the attribute", "Check its spelling, or give a `default`."));
    }
    Ok(List::value(items))
}

pub fn check_length(bytes: usize) -> Result<()> {
    if bytes <= MAX_TEXT {
        return Ok(());
    }
    let message = format!("the expression yields more than {} MiB of text", MAX_TEXT >> 20);
    Err(Error::new(Code::LimitExceeded, message, "RouterOS takes no value of that size. Check the expression."))
}

/// `value` as RouterOS spells it: a list has commas.
pub fn render(value: &Value) -> Result<String> {
    match value.kind() {
        ValueKind::String | ValueKind::Number if value.is_integer() || !value.is_number() => Ok(value.to_string()),
        ValueKind::Number => Ok(f64::try_from(value.clone()).unwrap_or_default().to_string()),
        ValueKind::Bool => Ok(if value.is_true() { "yes" } else { "no" }.into()),
        ValueKind::Seq | ValueKind::Iterable => join(value, ","),
        ValueKind::Map => Err(fault(
            "a mapping cannot be a value",
            "Name one of its keys. `{env:}` and `{file:}` work only where the field is, not in `vars`.",
        )),
        _ => Err(fault(format!("{} cannot be part of a text", kind(value)), "Give it a value, or use `or \"\"`.")),
    }
}

pub fn join(value: &Value, separator: &str) -> Result<String> {
    let items = items(value).ok_or_else(|| fault(format!("cannot join {}", kind(value)), "Give it a list."))?;
    let mut joined = String::new();
    for (at, item) in items.iter().enumerate() {
        joined.extend([if at == 0 { "" } else { separator }, &render(item)?]);
        check_length(joined.len())?;
    }
    Ok(joined)
}
