//! Two kinds of text that filters and operators must not take for plain text: secrets and versions.

use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use crate::base::text::Text;

/// Text of which some or all is secret.
#[derive(Debug)]
struct Secret(Text);

impl Object for Secret {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

/// Plain text, or a secret if any of it is marked.
pub fn from_text(text: Text) -> Value {
    if text.has_secret() {
        Value::from_object(Secret(text))
    } else {
        text.lossy().into()
    }
}

/// The text of a value that is itself a secret.
pub fn secret_text(value: &Value) -> Option<&Text> {
    value
        .downcast_object_ref::<Secret>()
        .map(|secret| &secret.0)
}

#[derive(Debug)]
struct VersionValue {
    text: String,
}

impl Object for VersionValue {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.text.is_empty()
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A bare `7` stands for some 7.x that is not known.
pub fn version(text: &str) -> Value {
    Value::from_object(VersionValue {
        text: text.to_owned(),
    })
}

pub fn version_text(value: &Value) -> Option<&str> {
    Some(&value.downcast_object_ref::<VersionValue>()?.text)
}

pub fn is_version(value: &Value) -> bool {
    version_text(value).is_some()
}
