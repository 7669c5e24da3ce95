//! What the schemas alone can refuse, as protocol errors that list every violation.

use rmcp::ErrorData;
use serde_json::{Map, Value, json};

use super::reply::MOST_FINDINGS;
use super::schema::{breach, type_name};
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
    pub fn check(&mut self, schema: &Value, value: &Value, path: &str) {
        self.check_value(schema, value, "", path);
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
    pub fn check_choice(&mut self, names: &[String], schema: &Value, arguments: &Value) {
        let given: Vec<&String> = names
            .iter()
            .filter(|name| arguments.get(name).is_some())
            .collect();
        let message = format!("give exactly one of `{}`", names.join("`, `"));
        if let (Some(first), []) = (names.first(), &given[..]) {
            let expected = &schema["properties"][first]["type"];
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

    /// `name` is that of the parameter which `value` is, or is an item of.
    fn check_value(&mut self, schema: &Value, value: &Value, name: &str, path: &str) {
        for (keyword, limit) in schema.as_object().into_iter().flatten() {
            let Some(message) = breach(keyword, limit, value) else {
                continue;
            };
            let mut more = json!({"expected_type": type_name(&schema["type"])});
            // Where a list or a mapping belongs, even a string may be one in disguise, with secrets in it.
            let is_plain = matches!(
                schema["type"].as_str(),
                Some("string" | "integer" | "boolean")
            );
            if is_plain && !value.is_object() && !value.is_array() && !is_secret_parameter(name) {
                more["actual_value"] = without_secrets(value);
            }
            if let Some(constraint) = constraint(keyword, limit) {
                more["constraints"] = json!([constraint]);
            }
            self.constraint(name, path, &message, more);
        }
        match (value, schema.get("items")) {
            (Value::Object(members), _) => self.check_members(schema, members, path),
            (Value::Array(items), Some(of_items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.check_value(of_items, item, name, &format!("{path}[{index}]"));
                }
            }
            _ => {}
        }
    }

    fn check_members(&mut self, schema: &Value, members: &Map<String, Value>, path: &str) {
        let (properties, of_others) = (&schema["properties"], &schema["additionalProperties"]);
        let mut unknown = Vec::new();
        for (key, member) in members {
            match properties.get(key) {
                Some(property) => self.check_value(property, member, key, &joined(path, key)),
                None if of_others == false => unknown.push(key),
                None if of_others.is_object() => {
                    self.check_value(of_others, member, key, &joined(path, key))
                }
                None => {}
            }
        }
        for key in unknown {
            let valid = properties.as_object().into_iter().flat_map(Map::keys);
            let valid: Vec<&str> = valid.map(String::as_str).collect();
            self.0.push(json!({
                "type": "invalid-parameter", "parameter": key, "field_path": joined(path, key),
                "suggestions": Vec::from_iter(closest(key, valid.iter().copied())), "valid_parameters": valid,
            }));
        }
        let required = schema["required"].as_array().into_iter().flatten();
        for key in required.filter_map(Value::as_str) {
            if !members.contains_key(key) {
                self.missing(key, &joined(path, key), &properties[key]);
            }
        }
    }

    fn missing(&mut self, name: &str, path: &str, schema: &Value) {
        let mut violation = json!({
            "type": "missing-required-parameter", "parameter": name, "field_path": path, "expected_type": type_name(&schema["type"]),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::{Options, tools};

    /// Values on both sides of each limit of `schema`, one of each type, and the same for each of its parts.
    fn samples(schema: &Value) -> Vec<Value> {
        let any = json!([null, true, -1, 0, 1.0, 1.5, 1e30, "", "a-1_B", "a b", "é", [], [1], ["a"], {}, {"a": {}}]);
        let mut all = any.as_array().unwrap().clone();
        for (keyword, limit) in schema.as_object().into_iter().flatten() {
            let around = limit.as_i64().into_iter().flat_map(|it| it - 1..=it + 1);
            let sizes = around.clone().map(|it| it.max(0) as usize);
            match keyword.as_str() {
                "minimum" | "maximum" => all.extend(around.map(Value::from)),
                "minLength" | "maxLength" => all.extend(sizes.map(|it| "é".repeat(it).into())),
                "minItems" | "maxItems" => all.extend(sizes.map(|it| vec!["a"; it].into())),
                "enum" => all.extend(limit.as_array().unwrap().clone()),
                "items" => all.extend(samples(limit).into_iter().map(|it| json!([it]))),
                "additionalProperties" => {
                    all.extend(samples(limit).into_iter().map(|it| json!({"other": it})))
                }
                "properties" => {
                    for (name, property) in limit.as_object().unwrap() {
                        all.extend(samples(property).into_iter().map(|it| json!({name: it})));
                    }
                }
                "type" | "pattern" | "required" | "default" | "description" => {}
                other => panic!("`schema::breach` does not know `{other}`"),
            }
        }
        all
    }

    #[test]
    fn a_library_for_json_schema_finds_as_many_violations() {
        let options = Options {
            step_tools: true,
            ..Options::default()
        };
        for tool in tools::offered(&options) {
            let library = jsonschema::draft202012::new(tool.input()).unwrap();
            for sample in samples(tool.input()) {
                let mut violations = Violations::default();
                violations.check(tool.input(), &sample, "");
                let expected = library.iter_errors(&sample).count();
                assert_eq!(violations.0.len(), expected, "{}: {sample}", tool.name());
            }
        }
    }
}
