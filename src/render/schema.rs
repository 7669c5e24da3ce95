//! The JSON Schema of a state file, for completion and checking in editors.

use serde_json::{Map, Value, json};

use super::reference;
use crate::catalog::{self, Field, Kind, Menu, Trait, Type};

fn defined(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn one_or_many(item: &Value) -> Value {
    json!({"anyOf": [item, {"type": "array", "items": item}]})
}

/// YAML's own typing makes `10` a number and `no` a boolean, so only words that are text can be told wrong.
fn field(field: &Field) -> Value {
    let words: Vec<&str> = match field.kind {
        Type::Bool => ["yes", "no"].into_iter().chain(field.words.iter().map(|word| word.as_str())).collect(),
        _ => field.words.iter().map(|word| word.as_str()).collect(),
    };
    let is_open = [Trait::Guessed, Trait::Varies, Trait::Negatable, Trait::Pair].into_iter().any(|it| field.is(it));
    let is_closed =
        field.kind == Type::Enum && field.or.is_empty() && field.refers.is_empty() && !field.is_multiple() && !is_open;
    let choices = match words.is_empty() {
        true => vec![defined("value")],
        false => vec![json!({"enum": words}), defined(if is_closed { "computed" } else { "value" })],
    };
    json!({"description": reference::summary(field), "anyOf": choices})
}

fn row(menu: &Menu) -> Value {
    let mut fields: Map<_, _> = menu.fields.values().map(|known| (known.name.to_string(), field(known))).collect();
    let naming = menu.state.iter().filter(|name| menu.is_identity(name) || menu.key.contains(name) || *name == "name");
    fields.extend(naming.map(|name| (name.to_string(), defined("value"))));
    let mut directives = vec![("<<", "anything"), ("$if", "condition"), ("$override", "override")];
    if menu.kind != Kind::Settings {
        directives.extend([("$each", "each"), ("$absent", "absent"), ("$was", "was")]);
    }
    if menu.kind == Kind::Ordered {
        directives.extend([("$before", "anchor"), ("$after", "anchor")]);
    }
    fields.extend(directives.into_iter().map(|(key, definition)| (key.to_owned(), defined(definition))));
    json!({"type": "object", "properties": fields, "additionalProperties": false})
}

fn list(menu: &Menu, rows: &Value) -> Value {
    let block = json!({
        "type": "object",
        "required": ["rows"],
        "properties": {
            "rows": rows, "prune": defined("prune"), "scope": defined("scope"), "ignore": defined("ignore"),
            "max-remove": defined("max-remove"), "<<": defined("anything"),
        },
        "additionalProperties": false,
    });
    json!({"description": reference::kind(menu), "anyOf": [rows, block]})
}

fn definitions() -> Value {
    let source = |key: &str, description: &str| {
        json!({
            "description": description, "type": "object", "required": [key], "additionalProperties": false,
            "properties": {key: {"type": ["string", "number"]}, "optional": defined("truth")},
        })
    };
    let described = |description: &str, schema: Value| json!({"description": description, "allOf": [schema]});
    let selector = json!({"type": "object", "minProperties": 1, "additionalProperties": defined("value")});
    json!({
        "anything": {},
        "truth": {"anyOf": [{"type": "boolean"}, {"type": "string", "pattern": "^([Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff]{2}|[Tt]rue|[Ff]alse)$"}]},
        "value": {"anyOf": [{"type": "string"}, defined("computed")]},
        "computed": {"anyOf": [
            {"type": ["number", "boolean", "null"]},
            {"type": "string", "pattern": "^$|\\$\\{\\{"},
            {"type": "array", "items": defined("value")},
            source("env", "A secret from an environment variable."),
            source("file", "A secret from a file."),
            source("hex", "Bytes that are not UTF-8."),
        ]},
        "selector": selector,
        "prune": described("Whether rows that no file declares are removed.", defined("truth")),
        "scope": described("The rows that this block owns.", defined("selector")),
        "ignore": described("Rows that are always left alone.", one_or_many(&defined("selector"))),
        "max-remove": {"description": "The most rows, or percent, that one apply may remove.", "type": ["integer", "string"], "pattern": "^[0-9.]+ ?%?$"},
        "condition": {"description": "An expression. The row is kept if it is true.", "type": ["string", "boolean"]},
        "each": {"description": "A list, or an expression that yields one. The row is repeated for each `item`.", "type": ["string", "array"]},
        "absent": {"description": "Remove the row that these fields pick out.", "type": ["string", "boolean"]},
        "override": described("Win over an earlier declaration of this row.", defined("truth")),
        "was": described("Change the row that these fields pick out, in place.", defined("selector")),
        "anchor": described("Put this rule next to the one that these fields pick out.", defined("selector")),
    })
}

pub fn schema() -> Value {
    let names = one_or_many(&json!({"type": ["string", "number"]}));
    let mut definitions = definitions();
    let mut properties = json!({
        "routers": {"description": "Ids or globs of the routers that this file is for.", "allOf": [names]},
        "tags": {"description": "Tags of the routers that this file is for.", "allOf": [names]},
        "vars": {"description": "Values for `${{ }}` expressions.", "type": "object"},
        "prune": defined("prune"),
        "$schema": {"type": "string"},
        "<<": defined("anything"),
    });
    for menu in catalog::menus() {
        let name = menu.path.replace('/', ".");
        definitions[&name] = row(menu);
        properties[menu.path.as_str()] = match menu.kind {
            Kind::Settings => defined(&name),
            _ => list(menu, &json!({"type": "array", "items": defined(&name)})),
        };
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "mikromcp desired state",
        "type": ["object", "null"],
        "properties": properties,
        // Other spellings of a path, and menus that only the router knows, are not checked.
        "patternProperties": {"^/": {"type": ["array", "object"]}, "^x-": {}},
        "additionalProperties": false,
        "definitions": definitions,
    })
}
