//! The keywords of JSON Schema that limit one value of a tool's arguments. `arguments` walks the objects and lists.
//!
//! The schemas are built in and use a dozen keywords, where a library for all of them would be a twentieth of the first
//! build. A test holds each schema against such a library, so one that takes up a further keyword is noticed.

use serde_json::Value;

/// The only `pattern` in use.
const NAME_PATTERN: &str = "^[a-zA-Z0-9_-]+$";

/// How `value` breaks a keyword that has this `limit`, if it does. The words never repeat it, since it may be a secret.
pub fn breach(keyword: &str, limit: &Value, value: &Value) -> Option<String> {
    let bound = limit.as_f64().unwrap_or_default();
    let length = || Some(value.as_str()?.chars().count() as f64);
    let items = || Some(value.as_array()?.len() as f64);
    let words = match keyword {
        "type" if !type_names(limit).any(|name| is_of_type(value, name)) => {
            format!("is not of type \"{}\"", type_name(limit))
        }
        "enum" if !limit.as_array()?.contains(value) => "is none of the choices".to_owned(),
        "minimum" if value.as_f64()? < bound => format!("is less than the minimum of {limit}"),
        "maximum" if value.as_f64()? > bound => format!("is greater than the maximum of {limit}"),
        "minLength" if length()? < bound => format!("is shorter than {limit} characters"),
        "maxLength" if length()? > bound => format!("is longer than {limit} characters"),
        "minItems" if items()? < bound => {
            format!("has too few items, since it takes {limit} or more")
        }
        "maxItems" if items()? > bound => format!("has more than {limit} items"),
        "pattern" if limit == NAME_PATTERN && !is_name(value.as_str()?) => {
            format!("does not match {limit}")
        }
        _ => return None,
    };
    Some(format!("the value {words}"))
}

/// The value of the keyword `type` in words, as in `string or object`.
pub fn type_name(types: &Value) -> String {
    if types.is_null() {
        return "any".to_owned();
    }
    Vec::from_iter(type_names(types)).join(" or ")
}

fn type_names(types: &Value) -> impl Iterator<Item = &str> {
    let all = types
        .as_array()
        .map_or(std::slice::from_ref(types), Vec::as_slice);
    all.iter().filter_map(Value::as_str)
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            let is_whole = number.as_f64().is_some_and(|it| it.fract() == 0.0);
            name == "number" || (name == "integer" && is_whole)
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn is_name(text: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    !text.is_empty() && text.bytes().all(fits)
}
