//! Text that lacks some of its secrets.
//!
//! While `TOKEN` is not set, `url=https://h/${{ env("TOKEN", optional=true) }}/send` has a *gap* between two *pieces*.
//! The planner fills the gap from what the router has. Until then, expressions carry it as a placeholder.

use crate::base::text::{Name, Printable, Text};
use crate::error::{Code, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gapped {
    /// One more than there are gaps. Any may be empty, or hold other secrets.
    pub pieces: Vec<Text>,
    /// The variable that is missing from each gap.
    pub variables: Vec<Name>,
}

impl Gapped {
    /// A secret with a NUL on each side of the name. No variable holds a NUL, and no router is sent one.
    pub(super) fn placeholder(variable: &str) -> Text {
        Text::from(format!("\0{variable}\0")).as_secret()
    }

    /// `None` if `text` has no placeholder.
    pub fn find(text: &Text) -> Option<Self> {
        let bytes = text.as_bytes();
        let marks: Vec<usize> = text
            .secret_ranges()
            .iter()
            .cloned()
            .flatten()
            .filter(|at| bytes[*at] == 0)
            .collect();
        let (mut pieces, mut variables, mut start) = (Vec::new(), Vec::new(), 0);
        for [open, close] in marks.as_chunks().0 {
            pieces.push(text.slice(start..*open));
            variables.push(Name::from(String::from_utf8_lossy(
                &bytes[open + 1..*close],
            )));
            start = close + 1;
        }
        if variables.is_empty() {
            return None;
        }
        pieces.push(text.slice(start..bytes.len()));
        Some(Self { pieces, variables })
    }

    /// For the places where the router's part cannot stand in: a filter, a condition, a selector, a file's name.
    pub(super) fn refuse_in(text: &Text) -> Result<()> {
        let Some(gapped) = Self::find(text) else {
            return Ok(());
        };
        let variable = &gapped.variables[0];
        let message = format!(
            "the variable `{}` is not set, and its value is needed here",
            Printable(variable)
        );
        let remedy =
            "Set it. `optional=true` works only where the value goes into a field as it is.";
        Err(Error::new(Code::MissingSecret, message, remedy).with("variable", variable))
    }

    /// Whether there is nothing but one gap.
    pub fn is_bare(&self) -> bool {
        self.variables.len() == 1 && self.pieces.iter().all(Text::is_empty)
    }
}
