//! What the reader of an export has to tell: the lines that it left out, and those that it doubts.

use indexmap::IndexSet;

use crate::base::text::{Name, Printable};
use crate::error::{Span, Warning, WarningCode};

#[derive(Default)]
pub struct Notes {
    pub all: Vec<Warning>,
    /// The menus in which the router may have rows that the model lacks.
    pub partial: IndexSet<Name>,
    /// A script was skipped that may add rows to any menu.
    pub has_script: bool,
}

impl Notes {
    fn not_imported(&mut self, place: &Span, message: String, hint: &str) {
        self.all
            .push(Warning::new(WarningCode::NotImported, message, hint).at(place));
    }

    /// `path` is the line's menu, if that is known. `why` must not repeat a value.
    pub fn skipped(&mut self, place: &Span, path: Option<&Name>, why: &str) {
        let message = match path {
            Some(path) => format!("this line of `{path}` was left out: {why}"),
            None => format!("this line was left out: {why}"),
        };
        let hint = "Declare it by hand if it matters, or import from the router itself.";
        self.not_imported(place, message, hint);
        self.partial.extend(path.cloned());
    }

    /// Without its last matchers, or with `10.0.0.0/2` for `10.0.0.0/24`, a rule would match more.
    pub fn cut_short(&mut self, place: &Span, path: &Name) {
        let message = format!(
            "this line of `{path}` was left out: the file ends within it, so it may be cut short"
        );
        self.not_imported(
            place,
            message,
            "Export again. If the line is whole, add a line break after it.",
        );
        self.partial.insert(path.clone());
    }

    pub fn lost_fields(&mut self, place: &Span, path: &Name, lost: &[Name]) {
        let lost = lost.join("`, `");
        let message = format!("RouterOS 7 does not take `{lost}` as this line of `{path}` has it");
        self.not_imported(place, message, "The rest of the line was taken over.");
    }

    pub fn read_only(&mut self, place: &Span, path: &Name, field: &str) {
        let message = format!("`{field}` of `{path}` is read-only, so it was left out");
        self.not_imported(place, message, "The rest of the line was taken over.");
    }

    pub fn not_exported(&mut self, place: &Span, path: &Name) {
        let message = format!(
            "the router failed to export `{}`, so its rows are unknown",
            Printable(path)
        );
        self.not_imported(place, message, "Export again.");
        self.partial.insert(path.clone());
    }

    pub fn doubt(&mut self, place: &Span, message: String) {
        self.all.push(
            Warning::new(WarningCode::ImportDoubt, message, "Check it in the result.").at(place),
        );
    }
}
