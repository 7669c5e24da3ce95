//! A tool's answer: text for people, the same as data, and perhaps an error.

use std::fmt::Write;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::wording::{advice, error_json};
use crate::error::Error;

/// How many further errors or warnings a result lists.
pub const MOST_FINDINGS: usize = 30;

/// A page ends once its rows fill this much, whatever its `limit`.
pub const PAGE_BYTES: usize = 48_000;

pub struct Reply {
    pub text: String,
    pub data: Value,
    pub failure: Option<Error>,
}

/// The keys of two objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// Text for a terminal without its colours, and without what only a flag could show.
pub fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    text.replace(" (--verbose shows them)", "")
}

/// With only the first of the errors that were found along with it.
pub fn abridged(mut error: Error) -> Error {
    let omitted = error.others.len().saturating_sub(MOST_FINDINGS);
    error.others.truncate(MOST_FINDINGS);
    if omitted > 0 {
        error.with("omittedErrors", omitted)
    } else {
        error
    }
}

/// An error's place and message. It quotes no source line, which could be part of a script.
pub fn located(error: &Error) -> String {
    match &error.place {
        Some(place) => format!("{} ({}:{})", error.message, place.file(), place.line()),
        None => error.message.clone(),
    }
}

/// The errors that were found along with this one, a line each.
pub fn others(error: &Error) -> String {
    let lines = error.others.iter().map(|other| {
        format!(
            "\nAlso {}: {}. {}",
            other.code,
            located(other),
            advice(other)
        )
    });
    let omitted = error
        .details
        .get("omittedErrors")
        .map(|omitted| format!("\n{omitted} more errors are not shown."));
    lines.chain(omitted).collect()
}

impl Reply {
    pub fn new(text: impl Into<String>, data: Value) -> Self {
        Self {
            text: text.into(),
            data,
            failure: None,
        }
    }

    #[must_use]
    pub fn failed(self, error: Error) -> Self {
        Self {
            failure: Some(error),
            ..self
        }
    }

    #[must_use]
    pub fn with(self, more: Value) -> Self {
        Self {
            data: merged(self.data, more),
            ..self
        }
    }

    /// Says that this is `returned` things of `total`, and where the next page starts.
    #[must_use]
    pub fn paged(mut self, offset: usize, returned: usize, total: usize) -> Self {
        self = self.with(json!({"total": total, "returned": returned}));
        let next = offset.saturating_add(returned);
        if next < total {
            self.data["nextOffset"] = next.into();
            let _ = write!(
                self.text,
                "\n# {} more of {total}: call again with offset={next}",
                total - next
            );
        }
        self
    }

    pub fn into_result(self) -> CallToolResult {
        let Some(error) = self.failure.map(abridged) else {
            let mut result =
                CallToolResult::success(vec![ContentBlock::text(self.text.trim_end())]);
            result.structured_content = Some(self.data);
            return result;
        };
        let category = error.category();
        let message = located(&error);
        let others = others(&error);
        let text = format!(
            "Error [{category}]: {message}\nSuggested action: {}\nCode: {}{others}\n\n{}",
            advice(&error),
            error.code,
            self.text
        );
        let mut result = CallToolResult::error(vec![ContentBlock::text(text.trim_end())]);
        result.structured_content = Some(merged(self.data, error_json(&error)));
        result
    }
}

impl Default for Reply {
    fn default() -> Self {
        Self::new("", json!({}))
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::default().failed(error)
    }
}
