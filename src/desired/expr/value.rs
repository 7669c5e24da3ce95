//! The values of expressions, and what text means when it is used as something else.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};

use super::cache::{Indexes, Memo};
use super::fault::fault;
use super::opaque;
use crate::base::text::Name;
use crate::catalog::scalar;
use crate::error::{Code, Error, Result, Span};
use crate::yaml::{self, Node};

const MAX_TEXT: usize = 1 << 20;
pub const MAX_ITEMS: usize = 1_000_000;

/// Comparing, printing and freeing a value all recurse, and vars can wrap each other without end.
const MAX_DEPTH: usize = 128;
/// Reading this much text takes about as long as looking at one value.
const BYTES_PER_WEIGHT: usize = 32;

/// A mapping that keeps its order, and knows where it was written.
#[derive(Debug)]
pub struct Record {
    pub place: Option<Span>,
    fields: IndexMap<Name, Value, foldhash::fast::RandomState>,
    ignores_case: bool,
    pub(super) holds_secret: bool,
    weight: usize,
    depth: usize,
    memo: OnceLock<Box<Memo>>,
}

impl Record {
    fn new(place: Option<Span>, fields: impl IntoIterator<Item = (Name, Value)>) -> Self {
        let fields: IndexMap<_, _, _> = fields.into_iter().collect();
        let (weight, depth) = measure(fields.values());
        let name_bytes: usize = fields.keys().map(|name: &Name| name.len()).sum();
        let weight = weight.saturating_add(name_bytes / BYTES_PER_WEIGHT);
        let has_secret = fields.values().any(holds_secret);
        Self {
            place,
            fields,
            ignores_case: false,
            holds_secret: has_secret,
            weight,
            depth,
            memo: OnceLock::new(),
        }
    }

    pub fn value(place: Option<Span>, fields: impl IntoIterator<Item = (Name, Value)>) -> Value {
        Value::from_object(Self::new(place, fields))
    }

    /// A row of a spreadsheet, whose column `Name` is also found as `name`.
    pub fn row(place: Option<Span>, fields: impl IntoIterator<Item = (Name, Value)>) -> Value {
        Value::from_object(Self {
            ignores_case: true,
            ..Self::new(place, fields)
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.fields.iter()
    }

    /// One like this, with other values.
    pub(super) fn with_fields(&self, fields: Vec<(Name, Value)>) -> Value {
        Value::from_object(Self {
            ignores_case: self.ignores_case,
            ..Self::new(self.place.clone(), fields)
        })
    }

    pub(super) fn memo(&self) -> &Memo {
        self.memo.get_or_init(Box::default)
    }

    /// The field that differs from `name` only in case, unless there are several.
    fn in_other_case(&self, name: &str) -> Option<&Value> {
        let lower = |text: &str| text.to_lowercase();
        let name = lower(name);
        let mut alike = self.fields.iter().filter(|(known, _)| lower(known) == name);
        match (alike.next(), alike.next()) {
            (Some((_, value)), None) => Some(value),
            _ => None,
        }
    }
}

impl Object for Record {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        match self.fields.get(name) {
            None if self.ignores_case => self.in_other_case(name).cloned(),
            exact => exact.cloned(),
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(
            self.fields
                .keys()
                .map(|name| name.as_str().into())
                .collect(),
        )
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.fields.len())
    }
}

/// Every list of an expression is one of these, so that it can be weighed, indexed and remembered.
#[derive(Debug)]
pub struct List {
    pub items: Vec<Value>,
    pub(super) weight: usize,
    depth: usize,
    /// One group of `groupby`, whose two items are also called `grouper` and `list`.
    is_group: bool,
    pub(super) holds_secret: bool,
    memo: OnceLock<Box<Memo>>,
    indexes: OnceLock<Box<Indexes>>,
}

impl List {
    fn new(items: Vec<Value>) -> Self {
        let (weight, depth) = measure(items.iter());
        let has_secret = items.iter().any(holds_secret);
        Self {
            items,
            weight,
            depth,
            is_group: false,
            holds_secret: has_secret,
            memo: OnceLock::new(),
            indexes: OnceLock::new(),
        }
    }

    pub fn value(items: Vec<Value>) -> Value {
        Value::from_object(Self::new(items))
    }

    /// One group of `groupby`.
    pub(super) fn group(items: Vec<Value>) -> Value {
        Value::from_object(Self {
            is_group: true,
            ..Self::new(items)
        })
    }

    /// One like this, with other items.
    pub(super) fn with_items(&self, items: Vec<Value>) -> Value {
        Value::from_object(Self {
            is_group: self.is_group,
            ..Self::new(items)
        })
    }

    pub fn inside(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }

    pub(super) fn memo(&self) -> &Memo {
        self.memo.get_or_init(Box::default)
    }

    pub(super) fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(Box::default)
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let position = match key.as_str() {
            Some("grouper") if self.is_group => 0,
            Some("list") if self.is_group => 1,
            _ => key.as_usize()?,
        };
        self.items.get(position).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }
}

/// The steps that it takes to go through `value`: one for it and for each value inside it, and more for long text.
pub fn weight(value: &Value) -> usize {
    weight_and_depth(value).0
}

fn weight_and_depth(value: &Value) -> (usize, usize) {
    if let Some(text) = value.as_str() {
        (1 + text.len() / BYTES_PER_WEIGHT, 0)
    } else if let Some(text) = opaque::secret_text(value) {
        (1 + text.as_bytes().len() / BYTES_PER_WEIGHT, 0)
    } else if let Some(list) = List::inside(value) {
        (list.weight, list.depth)
    } else if let Some(record) = value.downcast_object_ref::<Record>() {
        (record.weight, record.depth)
    } else {
        (1, 0)
    }
}

/// The weight and depth of something that holds `parts`.
fn measure<'a>(parts: impl Iterator<Item = &'a Value>) -> (usize, usize) {
    let (mut total, mut deepest) = (1_usize, 0);
    for part in parts {
        let (weight, depth) = weight_and_depth(part);
        total = total.saturating_add(weight);
        deepest = deepest.max(depth);
    }
    (total, deepest + 1)
}

/// Whether `value` is a secret, or has one inside.
pub fn holds_secret(value: &Value) -> bool {
    opaque::secret_text(value).is_some()
        || List::inside(value).is_some_and(|list| list.holds_secret)
        || value
            .downcast_object_ref::<Record>()
            .is_some_and(|record| record.holds_secret)
}

pub fn check_depth(value: Value) -> Result<Value> {
    if weight_and_depth(&value).1 <= MAX_DEPTH {
        return Ok(value);
    }
    let message = format!("a var holds lists or mappings more than {MAX_DEPTH} levels deep");
    Err(Error::new(Code::LimitExceeded, message, "Make it flatter."))
}

pub fn from_node(node: &Node) -> Value {
    match &node.value {
        yaml::Value::Bare | yaml::Value::Null => ().into(),
        yaml::Value::Scalar(text) => text.as_str().into(),
        yaml::Value::List(items) => List::value(items.iter().map(from_node).collect()),
        yaml::Value::Map(entries) => {
            let fields = entries
                .iter()
                .map(|entry| (entry.key.clone(), from_node(&entry.node)));
            Record::value(Some(node.place.clone()), fields)
        }
    }
}

pub fn from_json(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Null => ().into(),
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => List::value(items.iter().map(from_json).collect()),
        serde_json::Value::Object(fields) => Record::value(
            None,
            fields
                .iter()
                .map(|(name, json)| (name.into(), from_json(json))),
        ),
        other => other.to_string().into(),
    }
}

pub fn kind(value: &Value) -> &'static str {
    match value.kind() {
        _ if opaque::is_version(value) => "a version",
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
    value.as_str().map_or_else(
        || value.is_true(),
        |text| yaml::truth(text).unwrap_or(!text.is_empty() && text != "0"),
    )
}

/// The number that `value` is, or spells.
pub fn number(value: &Value) -> Option<Value> {
    /// Longer than any number, and not worth reading to its end.
    const LONGEST: usize = 400;
    let Some(text) = value.as_str() else {
        return value.is_number().then(|| value.clone());
    };
    if text.len() > LONGEST {
        return None;
    }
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
        .ok_or_else(|| {
            fault(
                format!("expected a whole number, found {}", kind(value)),
                "Check the value.",
            )
        })
}

/// The items of a list; `None` for anything else.
pub fn items(value: &Value) -> Option<&[Value]> {
    Some(&List::inside(value)?.items)
}

pub fn lacks_attribute() -> Error {
    fault(
        "an item of the list lacks the attribute",
        "Check its spelling, or give a `default`.",
    )
}

pub fn check_count(items: usize) -> Result<()> {
    if items <= MAX_ITEMS {
        return Ok(());
    }
    Err(Error::new(
        Code::LimitExceeded,
        format!("the list has more than {MAX_ITEMS} items"),
        "Use a shorter one.",
    ))
}

pub fn check_items(items: &[Value]) -> Result<()> {
    check_count(items.len())?;
    if items.iter().any(Value::is_undefined) {
        Err(lacks_attribute())
    } else {
        Ok(())
    }
}

/// A list that an expression has made.
pub fn list(items: Vec<Value>) -> Result<Value> {
    check_items(&items)?;
    Ok(List::value(items))
}

pub fn check_length(bytes: usize) -> Result<()> {
    if bytes <= MAX_TEXT {
        return Ok(());
    }
    let message = format!(
        "the expression yields more than {} MiB of text",
        MAX_TEXT >> 20
    );
    Err(Error::new(
        Code::LimitExceeded,
        message,
        "RouterOS takes no value of that size. Check the expression.",
    ))
}

/// `value` as RouterOS spells it: a list has commas.
pub fn render(value: &Value) -> Result<String> {
    match value.kind() {
        _ if let Some(text) = opaque::version_text(value) => Ok(text.to_owned()),
        ValueKind::String | ValueKind::Number if value.is_integer() || !value.is_number() => {
            Ok(value.to_string())
        }
        ValueKind::Number => Ok(f64::try_from(value.clone()).unwrap_or_default().to_string()),
        ValueKind::Bool => Ok(if value.is_true() { "yes" } else { "no" }.into()),
        ValueKind::Seq | ValueKind::Iterable => join(value, ","),
        ValueKind::Map => Err(fault(
            "a mapping cannot be a value",
            "Name one of its keys. `{env:}` and `{file:}` work only where the field is, not in `vars`.",
        )),
        _ => Err(fault(
            format!("{} cannot be part of a text", kind(value)),
            "Give it a value, or use `or \"\"`.",
        )),
    }
}

pub fn join(value: &Value, separator: &str) -> Result<String> {
    let items = items(value)
        .ok_or_else(|| fault(format!("cannot join {}", kind(value)), "Give it a list."))?;
    let mut joined = String::new();
    for (at, item) in items.iter().enumerate() {
        joined.extend([if at == 0 { "" } else { separator }, &render(item)?]);
        check_length(joined.len())?;
    }
    Ok(joined)
}
