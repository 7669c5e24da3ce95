//! What reads a state file, and its errors for things of the wrong shape.

use crate::base::text::Printable;
use crate::desired::expr::Compiler;
use crate::error::{Code, Error, Result, Span, suggest};
use crate::yaml::Entry;

pub fn invalid(place: &Span, message: impl Into<String>, remedy: impl Into<String>) -> Error {
    Error::new(Code::ValidationError, message, remedy).at(place)
}

/// `entry` is not what its key takes.
pub fn misshapen(entry: &Entry, wanted: &str, remedy: &str) -> Error {
    invalid(
        &entry.place,
        format!(
            "`{}` takes {wanted}, not {}",
            Printable(&entry.key),
            entry.node.kind()
        ),
        remedy,
    )
}

pub fn unknown_key(entry: &Entry, known: &[&str]) -> Error {
    let remedy = suggest(
        &entry.key,
        known.iter().copied(),
        format!("The keys here are `{}`.", known.join("`, `")),
    );
    invalid(
        &entry.place,
        format!("unknown key `{}`", Printable(&entry.key)),
        remedy,
    )
}

pub fn flag(entry: &Entry) -> Result<bool> {
    let message = || format!("`{}` must be `true` or `false`", entry.key);
    entry
        .node
        .as_bool()
        .ok_or_else(|| invalid(&entry.place, message(), "Write one of the two."))
}

/// Reads the documents of one file, going on past each problem so that all are found in one run.
#[derive(Default)]
pub struct Reader {
    pub compiler: Compiler,
    pub problems: Vec<Error>,
}

impl Reader {
    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Notes a problem if the state is inline, which may not have this key. Returns whether it is.
    pub fn refuse_inline(&mut self, entry: &Entry) -> bool {
        if self.compiler.is_inline {
            let message = format!("an inline state cannot use `{}`", entry.key);
            let remedy = "Declare the rows themselves, or keep the state in a file.";
            self.problems.push(invalid(&entry.place, message, remedy));
        }
        self.compiler.is_inline
    }
}
