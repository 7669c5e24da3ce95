//! A JSON Schema of state files, for completion and checking in editors.

use serde_json::{Map, Value, json};

use crate::catalog::{self, Field, Kind, Menu, Trait, Type};

pub use super::syntax::document::BEYOND_CATALOG;

fn link(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

pub fn json() -> Value {
    let mut fixed: Value = serde_yaml::from_str(include_str!("schema.yaml"))
        .expect("the file is built in, and tests use the schema");
    let (mut properties, mut definitions) =
        (fixed["properties"].take(), fixed["definitions"].take());
    for menu in catalog::menus() {
        let name = menu.path.replace('/', "_");
        definitions[&name] = row(menu);
        properties[menu.path.as_str()] = if menu.kind == Kind::Settings {
            link(&name)
        } else if menu.as_settings().is_some() {
            json!({"anyOf": [list(link(&name)), link(&name)]})
        } else {
            list(link(&name))
        };
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "mikromcp desired state",
        "type": ["object", "null"],
        "if": {"type": "object", "required": [BEYOND_CATALOG]},
        "else": {
            "properties": properties,
            // Anchors, and the other spellings of a menu.
            "patternProperties": {"^x-|^<<$": {}, "^/.*([ A-Z]|/$)": {"type": ["object", "array"]}},
            "additionalProperties": false,
        },
        "definitions": definitions,
    })
}

fn list(row: Value) -> Value {
    let mut long_form: Map<_, _> = super::syntax::document::BLOCK_KEYS
        .iter()
        .map(|key| (key.to_string(), link(key.trim_start_matches('$'))))
        .collect();
    long_form.insert("rows".into(), json!({"type": "array", "items": row}));
    long_form.insert("<<".into(), json!({}));
    json!({"type": ["array", "object"], "items": row, "properties": long_form, "required": ["rows"], "additionalProperties": false})
}

fn row(menu: &Menu) -> Value {
    let mut directives = super::syntax::form::row_keys(menu.kind == Kind::Settings).to_vec();
    if menu.path == catalog::CERTIFICATES {
        directives.extend(super::syntax::issuance::CERTIFICATE_KEYS);
    }
    let identities =
        menu.key
            .iter()
            .map(|name| name.as_str())
            .chain(["default-name", "default", "name"]);
    let properties: Map<_, _> = (menu
        .fields
        .values()
        .map(|field| (field.name.to_string(), value(field))))
    .chain(
        identities
            .filter(|name| menu.is_identity(name))
            .map(|name| (name.to_owned(), link("value"))),
    )
    .chain(
        directives
            .iter()
            .map(|key| (key.to_string(), link(key.trim_start_matches('$')))),
    )
    .collect();
    json!({"type": "object", "properties": properties, "patternProperties": {"^<<$": {}}, "additionalProperties": false})
}

fn value(field: &Field) -> Value {
    let default = field.default.as_ref().filter(|default| !default.is_empty());
    let description = format!(
        "Takes {}.{}",
        field.describe(),
        default
            .map(|text| format!(" Default: {text}."))
            .unwrap_or_default()
    );
    let is_open = [Trait::Guessed, Trait::Varies, Trait::Negatable, Trait::Pair]
        .iter()
        .any(|of| field.is(*of));
    let is_closed = field.or.is_empty()
        && field.formerly.is_empty()
        && field.refers.is_empty()
        && !field.is_multiple()
        && !is_open;
    let words: indexmap::IndexSet<_> = field
        .words
        .iter()
        .map(|word| word.as_str())
        .chain(default.map(String::as_str))
        .collect();
    let choices = match field.kind {
        Type::Bool | Type::Flag if is_closed && field.words.is_empty() => {
            json!([link("yes-or-no")])
        }
        _ if field.words.is_empty() => json!([link("value")]),
        // Other YAML readers take `off` and `2` for what they look like.
        Type::Enum if is_closed => {
            json!([{"enum": words}, {"type": ["boolean", "number"]}, link("indirect")])
        }
        _ => json!([{"enum": words}, link("value")]),
    };
    json!({"description": description, "anyOf": choices})
}
