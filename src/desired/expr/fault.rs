//! The errors of expressions. None repeats a value, since any might be a secret.

use crate::base::text::Printable;
use crate::error::{Code, Error, Result, suggest};

pub fn fault(message: impl Into<String>, remedy: impl Into<String>) -> Error {
    Error::new(Code::InvalidExpression, message, remedy)
}

/// `name` is missing from `known`. It is `None` where it was computed.
pub fn undefined(message: String, name: Option<&str>, holder: &str, known: &[String]) -> Error {
    let usual = "Define it, or give a fallback with `| default(...)`.";
    let Some(name) = name else {
        return fault(message, usual);
    };
    // `wan-port` reads as `wan` minus `port`, so it is `wan` that is missing.
    let starts_with_name = |known: &&String| {
        known
            .strip_prefix(name)
            .is_some_and(|rest| rest.starts_with(['-', ' ']))
    };
    let remedy = match known.iter().find(starts_with_name) {
        Some(whole) => format!(
            "A name with `-` or a space is written `{holder}[\"{}\"]`.",
            Printable(whole)
        ),
        None => suggest(name, known.iter().map(String::as_str), usual),
    };
    fault(message, remedy)
}

/// `name` as one of `names`, which are those of the filters or of the tests.
pub fn known(what: &str, name: &str, names: &[&'static str]) -> Result<&'static str> {
    names
        .iter()
        .copied()
        .find(|known| *known == name)
        .ok_or_else(|| {
            let remedy = suggest(
                name,
                names.iter().copied(),
                format!("There are: {}.", names.join(", ")),
            );
            fault(format!("there is no {what} `{}`", Printable(name)), remedy)
        })
}
