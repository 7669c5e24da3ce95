//! What the schemas alone can refuse, as protocol errors that list every violation.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use rmcp::ErrorData;
use serde_json::{Map, Value, json};

use super::reply::MOST_FINDINGS;
use super::schema::Schema;
use super::steps::{self, StepTool};
use crate::base::text::Printable;
use crate::base::words::{closest, count};
use crate::engine::{is_secret_parameter, without_secrets};
use crate::error::{Code, Error, suggest};

/// What is wrong with one call.
#[derive(Default)]
pub struct Violations(Vec<Value>);

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

impl Violations {
    /// Checks `value`, which stands at `path` in the arguments.
    pub fn check(&mut self, schema: &Schema, value: &Value, path: &str) {
        for error in schema.validator().iter_errors(value) {
            self.add(&error, &schema.json, path);
        }
    }

    pub fn check_step(&mut self, tool: &StepTool, on_its_own: bool, params: &Value, path: &str) {
        self.check(tool.schema(on_its_own), params, path);
        for name in tool
            .prefixes()
            .filter(|name| params[name].as_str().is_some_and(|text| !is_prefix(text)))
        {
            let message = "the value is not an IPv4 address or prefix, such as 192.0.2.0/24";
            let more = json!({"actual_value": params[name], "constraints": [{"type": "format", "format": "cidr"}]});
            self.constraint(name, &joined(path, name), message, more);
        }
    }

    /// Asks for exactly one of several parameters.
    pub fn check_choice(&mut self, names: &[String], schema: &Schema, arguments: &Value) {
        let given: Vec<&String> = names
            .iter()
            .filter(|name| arguments.get(name).is_some())
            .collect();
        let message = format!("give exactly one of `{}`", names.join("`, `"));
        if let (Some(first), []) = (names.first(), &given[..]) {
            let expected = &schema.json["properties"][first]["type"];
            self.missing(
                first,
                first,
                &json!({"description": message, "type": expected}),
            );
        }
        for name in given.iter().skip(1) {
            self.constraint(name, name, &message, json!({}));
        }
    }

    fn add(&mut self, error: &ValidationError, root: &Value, base: &str) {
        let mut path = base.to_owned();
        let mut name = "";
        for segment in error.instance_path().as_str().split('/').skip(1) {
            match segment.parse::<usize>() {
                Ok(index) => path = format!("{path}[{index}]"),
                Err(_) => {
                    path = joined(&path, segment);
                    name = segment;
                }
            }
        }
        let (parent, keyword) = error
            .schema_path()
            .as_str()
            .rsplit_once('/')
            .unwrap_or_default();
        let schema = root.pointer(parent).unwrap_or(&Value::Null);
        match error.kind() {
            Kind::AdditionalProperties { unexpected } => {
                let valid: Vec<&str> = schema["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(Map::keys)
                    .map(String::as_str)
                    .collect();
                self.0.extend(unexpected.iter().map(|key| {
                    json!({
                        "type": "invalid-parameter", "parameter": key, "field_path": joined(&path, key),
                        "suggestions": Vec::from_iter(closest(key, valid.iter().copied())), "valid_parameters": valid,
                    })
                }));
            }
            Kind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                self.missing(key, &joined(&path, key), &schema["properties"][key]);
            }
            _ => {
                let mut more = json!({"expected_type": type_name(schema)});
                // Where a list or a mapping belongs, even a string may be one in disguise, with secrets in it.
                let is_plain = matches!(
                    schema["type"].as_str(),
                    Some("string" | "integer" | "boolean")
                );
                let value = &**error.instance();
                if is_plain && !value.is_object() && !value.is_array() && !is_secret_parameter(name)
                {
                    more["actual_value"] = without_secrets(value);
                }
                if let Some(constraint) = constraint(keyword, &schema[keyword]) {
                    more["constraints"] = json!([constraint]);
                }
                self.constraint(
                    name,
                    &path,
                    &error.masked_with("the value").to_string(),
                    more,
                );
            }
        }
    }

    fn missing(&mut self, name: &str, path: &str, schema: &Value) {
        let mut violation = json!({
            "type": "missing-required-parameter", "parameter": name, "field_path": path, "expected_type": type_name(schema),
        });
        if let Some(description) = schema.get("description") {
            violation["description"] = description.clone();
        }
        self.0.push(violation);
    }

    fn constraint(&mut self, name: &str, path: &str, message: &str, more: Value) {
        let violation = json!({"type": "constraint-violation", "parameter": name, "field_path": path, "message": message});
        self.0.push(super::reply::merged(violation, more));
    }

    pub fn finish(self) -> Result<(), ErrorData> {
        if self.0.is_empty() {
            return Ok(());
        }
        // Many clients show a model nothing but the message.
        let mut message = format!("Validation failed with {}:", count(self.0.len(), "error"));
        for violation in self.0.iter().take(MOST_FINDINGS) {
            message += &format!("\n- {}", in_words(violation));
        }
        if self.0.len() > MOST_FINDINGS {
            message += &format!("\n- and {} more", self.0.len() - MOST_FINDINGS);
        }
        let remedy = "Correct each of them, and call again.";
        let error = Error::new(Code::ValidationError, message, remedy);
        Err(protocol_error(
            &error,
            json!({"type": "validation-errors", "violations": self.0}),
        ))
    }
}

/// One violation as a sentence.
fn in_words(violation: &Value) -> String {
    let text = |key: &str| violation[key].as_str().unwrap_or_default();
    let listed = |items: &Value| {
        let names = items.as_array().into_iter().flatten();
        let names: Vec<&str> = names.filter_map(Value::as_str).collect();
        names.join("`, `")
    };
    let path = Printable(text("field_path"));
    match text("type") {
        "invalid-parameter" => match violation["suggestions"][0].as_str() {
            Some(similar) => format!("`{path}` is no parameter. Did you mean `{similar}`?"),
            None => {
                let valid = listed(&violation["valid_parameters"]);
                format!("`{path}` is no parameter. There are `{valid}`.")
            }
        },
        "missing-required-parameter" => {
            let expected = text("expected_type");
            match text("description") {
                "" => format!("`{path}` ({expected}) is missing."),
                about => format!("`{path}` ({expected}) is missing: {about}"),
            }
        }
        _ => match listed(&violation["constraints"][0]["values"]) {
            choices if choices.is_empty() => format!("`{path}`: {}.", text("message")),
            choices => format!("`{path}` must be one of `{choices}`."),
        },
    }
}

fn type_name(schema: &Value) -> String {
    match &schema["type"] {
        Value::Array(names) => names
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" or "),
        name => name.as_str().unwrap_or("any").to_owned(),
    }
}

fn constraint(keyword: &str, limit: &Value) -> Option<Value> {
    Some(match keyword {
        "minimum" | "maximum" => json!({"type": keyword, "value": limit, "exclusive": false}),
        "minLength" => json!({"type": "min-length", "value": limit}),
        "maxLength" => json!({"type": "max-length", "value": limit}),
        "minItems" => json!({"type": "min-items", "value": limit}),
        "maxItems" => json!({"type": "max-items", "value": limit}),
        "pattern" => json!({"type": "pattern", "pattern": limit}),
        "enum" => json!({"type": "enum-values", "values": limit}),
        _ => return None,
    })
}

fn is_prefix(text: &str) -> bool {
    let (address, length) = text.split_once('/').unwrap_or((text, "32"));
    address.parse::<std::net::Ipv4Addr>().is_ok()
        && length
            .parse::<u8>()
            .is_ok_and(|bits| bits <= 32 && bits.to_string() == length)
}

fn protocol_error(error: &Error, more: Value) -> ErrorData {
    ErrorData::invalid_params(
        format!("{}\n{}\nCode: {}", error.message, error.remedy, error.code),
        Some(super::reply::merged(error.to_json(), more)),
    )
}

pub fn unknown_tool<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> ErrorData {
    let similar = closest(name, known);
    let remedy = match steps::find(name) {
        Some(_) => "Give it as one of the `steps` of `plan_changes`.".to_owned(),
        None if similar.is_none() && super::tools::is_imperative(name) => {
            "`read_status` prints any menu, `read_log` the log, and `diagnose` sends a probe. No tool runs a command.".to_owned()
        }
        None => suggest(
            name,
            similar,
            "`tools/list` has the tools, and `describe_menu` the step tools of a menu.",
        ),
    };
    let error = Error::new(
        Code::ToolNotFound,
        format!("there is no tool `{}`", Printable(name)),
        remedy,
    );
    protocol_error(
        &error,
        json!({"type": "tool-not-found", "tool_name": name, "suggestions": Vec::from_iter(similar)}),
    )
}

pub fn unbuildable(error: &Error) -> ErrorData {
    protocol_error(
        error,
        json!({"type": "request-construction-error", "reason": error.message}),
    )
}
