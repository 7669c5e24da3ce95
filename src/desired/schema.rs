//! A JSON Schema of state files, for completion and checking in editors.

use serde_json::{Map, Value, json};

use crate::catalog::{self, Field, Kind, Menu, Trait, Type};

pub use super::syntax::document::BEYOND_CATALOG;

fn link(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

pub fn json() -> Value {
    let names =
        json!({"type": ["string", "number", "array"], "items": {"type": ["string", "number"]}});
    let mut properties = json!({
        "routers": {"description": "The ids, or globs, of the routers that this file applies to.", "allOf": [names]},
        "tags": {"description": "The tags of the routers that this file applies to.", "allOf": [names]},
        "vars": {"description": "Values for `${{ }}` expressions.", "type": "object"},
        "$if": {"description": "An expression that keeps or drops the whole file.", "type": ["string", "boolean"]},
        "params": {"description": "Makes the file a module: each parameter with its default, or `null` if it is required.", "type": "object"},
        "use": {"description": "The modules that this file uses.", "type": "array", "items": link("use")},
        "own": {"description": "`all`, or globs of the menus in which whatever no file declares is drift.", "type": ["string", "array"], "items": {"type": "string"}},
        "prune": link("prune"),
        "expect": {"description": "What must be true of traffic, or else the plan fails.", "type": "array", "items": expectation()},
        "checks": {"description": "What must work after an apply, or else it is undone.", "type": "array", "items": check()},
        "$schema": {"type": "string"},
    });
    let mut definitions = definitions();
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

fn definitions() -> Value {
    let reference = |key: &str| {
        let properties = json!({key: {"type": ["string", "number"]}, "optional": link("truth")});
        json!({"type": "object", "properties": properties, "required": [key], "additionalProperties": false})
    };
    let signed_by = json!({"type": "object", "properties": {"ca": {"type": "string"}}, "required": ["ca"], "additionalProperties": false});
    let described =
        |description: &str, schema: Value| json!({"description": description, "allOf": [schema]});
    json!({
        "truth": {"anyOf": [
            {"enum": ["yes", "no"]},
            {"type": "boolean"},
            {"type": "string", "pattern": "^([Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|on|off)$"},
        ]},
        // What any field takes, whatever its type. Globs are for the rows marked `$absent`.
        "indirect": {"anyOf": [
            {"type": ["null", "array"]},
            {"type": "string", "pattern": "\\$\\{\\{|[*?]|^$"},
            reference("env"),
            reference("file"),
            reference("secret"),
            reference("hex"),
        ]},
        "value": {"anyOf": [{"type": ["string", "number", "boolean"]}, link("indirect")]},
        "yes-or-no": {"anyOf": [link("truth"), link("indirect")]},
        "selector": {"type": "object", "minProperties": 1, "additionalProperties": link("value")},
        "prune": described("Whether rows that no file declares are removed.", link("truth")),
        "scope": described("The rows that this block owns.", link("selector")),
        "ignore": {"description": "Rows to leave alone.", "anyOf": [link("selector"), {"type": "array", "items": link("selector")}]},
        "keep": {"description": "Fields that someone else manages: set on create, and otherwise left alone.", "type": ["string", "array"], "items": {"type": "string"}},
        "max-remove": {"description": "How many rows one run may remove: `20` or `50%`.", "type": ["integer", "string"]},
        "use": {
            "type": "object",
            "properties": {
                "module": {"description": "A file with `params`. The path starts from this file's folder.", "type": "string"},
                "each": {"description": "A list, or an expression that yields one: a use for each `item`.", "type": ["string", "array"]},
                "with": {"description": "Values for the module's parameters.", "type": ["object", "string"]},
                "$if": link("if"),
            },
            "required": ["module"],
            "patternProperties": {"^<<$": {}},
            "additionalProperties": false,
        },
        "if": {"description": "An expression that keeps or drops what it stands in.", "type": ["string", "boolean"]},
        "each": {"description": "A list, or an expression that yields one: a row for each `item`.", "type": ["string", "array"]},
        "absent": {"description": "The row that matches these fields must not exist.", "type": ["string", "boolean"]},
        "override": described("This row wins where it disagrees with an earlier one.", link("truth")),
        "was": {"description": "The row to change in place.", "anyOf": [link("selector"), {"type": "null"}]},
        "replace": described("Where the row cannot be edited, remove it and add it again.", link("truth")),
        "import": {
            "description": "The PEM file of a certificate, with its chain, and its private key.",
            "type": "object",
            "properties": {"file": {"type": "string"}, "key": {"anyOf": [reference("env"), reference("file"), reference("secret")]}},
            "required": ["file"],
            "additionalProperties": false,
        },
        "sign": {"description": "Has the router sign the certificate.", "anyOf": [{"const": "self"}, signed_by]},
        "before": described("The row that this one goes before.", link("selector")),
        "after": described("The row that this one goes after.", link("selector")),
    })
}

fn expectation() -> Value {
    let words = |about: &str| json!({"description": about, "type": ["string", "number", "array"]});
    let mapping = json!({
        "type": "object",
        "properties": {
            "interface": words("Interfaces or interface lists. A `!` turns it round."),
            "address": words("Addresses, prefixes or ranges. A `!` turns it round."),
            "address-list": words("Address lists. A `!` turns it round."),
        },
        "additionalProperties": false,
    });
    let one = json!({"anyOf": [{"type": ["string", "number", "null"]}, mapping]});
    let end = json!({
        "description": "An interface, an interface list, an address, `router`, `internet` or `any`, or a list of those.",
        "anyOf": [one, {"type": "array", "items": one}],
    });
    json!({
        "type": "object",
        "properties": {
            "name": {"description": "What errors call it.", "type": ["string", "number"]},
            "from": end,
            "to": end,
            "allow": words("Services that arrive from every source and are answered, such as `tcp/443`."),
            "deny": words("Services that never arrive, or `all`."),
            "only": words("The only services that may arrive."),
            "family": {"description": "By default both.", "anyOf": [{"enum": ["ipv4", "ipv6", "both"]}, link("indirect")]},
            "$if": link("if"),
            "$each": link("each"),
            "<<": {},
        },
        "required": ["from", "to"],
        "anyOf": [{"required": ["allow"]}, {"required": ["deny"]}, {"required": ["only"]}],
        "additionalProperties": false,
    })
}

fn check() -> Value {
    let text =
        |description: &str| json!({"description": description, "type": ["string", "number"]});
    let mut kinds = Vec::new();
    for key in ["standard", "ping", "resolve", "menu"] {
        kinds.push(json!({"required": [key]}));
    }
    let mapping = json!({
        "type": "object",
        "properties": {
            "standard": {"description": "What was up before the apply is up after it.", "allOf": [link("truth")]},
            "ping": text("An address or a name that must answer the router's ping."),
            "from": text("The source address of the ping."),
            "resolve": text("A name that the router must resolve."),
            "menu": text("Any menu that can be printed."),
            "where": {"description": "Picks the rows.", "allOf": [link("selector")]},
            "expect": {"description": "What the rows must show. A value may compare, as in `>1000`.", "allOf": [link("selector")]},
            "count": text("At least so many rows. Without it, all that `where` picks, and at least one."),
            "name": text("What reports call the check."),
            "within": text("How long it may take to pass. Default: 30s."),
            "$if": link("if"),
            "$each": link("each"),
            "<<": {},
        },
        "oneOf": kinds,
        "additionalProperties": false,
    });
    json!({"anyOf": [{"const": "standard"}, mapping]})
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
