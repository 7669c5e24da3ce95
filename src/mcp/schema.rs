//! The JSON Schema of a tool's arguments, compiled when it is first used.

use std::sync::OnceLock;

use jsonschema::Validator;
use serde::Deserialize;
use serde_json::Value;

/// The schema of an object with no objects to check inside it but its steps.
#[derive(Deserialize)]
#[serde(from = "Value")]
pub struct Schema {
    pub json: Value,
    validator: OnceLock<Validator>,
}

impl Schema {
    pub fn validator(&self) -> &Validator {
        self.validator.get_or_init(|| {
            jsonschema::draft202012::new(&self.json)
                .expect("the schemas are built in, and tests use each")
        })
    }
}

impl From<Value> for Schema {
    fn from(json: Value) -> Self {
        Self {
            json,
            validator: OnceLock::new(),
        }
    }
}
