//! What a router already holds is valid, whatever the catalog thinks of it.
//!
//! A *precedent* is a value that some row of the menu has in the same field. An undo writes nothing but such values,
//! though their rows may be gone.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use crate::base::text::{Name, Text};
use crate::model::{Model, Reason, Refusal};
use crate::plan::{Goal, Step};

type Values<'a> = HashSet<&'a [u8]>;

pub(super) struct Precedents<'a> {
    /// The router before any step.
    router: &'a Model,
    is_undo: bool,
    /// By menu and field, gathered when the catalog first objects to a value there.
    held: RefCell<HashMap<(Name, Name), Values<'a>>>,
}

impl<'a> Precedents<'a> {
    pub fn new(router: &'a Model, goal: &Goal) -> Self {
        Self {
            router,
            is_undo: matches!(goal, Goal::Undo(_)),
            held: RefCell::default(),
        }
    }

    /// Whether the refusal is of a value that the router has shown to be valid.
    pub fn overrule(&self, step: &Step, refusal: &Refusal) -> bool {
        let (Reason::BadValue { .. }, Some(name)) = (&refusal.reason, &refusal.field) else {
            return false;
        };
        if self.is_undo {
            return true;
        }
        let Some((_, text)) = step.written().find(|(written, _)| *written == name) else {
            return false;
        };
        // A router shows an empty value in many fields that do not take one. And whether a guess at a secret
        // has a precedent must not be told.
        if text.is_empty() || text.has_secret() {
            return false;
        }
        let path = &step.menu.path;
        let mut held = self.held.borrow_mut();
        let values = held.entry((path.clone(), name.clone())).or_insert_with(|| {
            let shown = self
                .router
                .table(path)
                .into_iter()
                .flat_map(|table| table.rows());
            let shown = shown.filter_map(|row| row.fields.get(name));
            shown
                .filter(|text| !text.has_secret())
                .map(Text::as_bytes)
                .collect()
        });
        values.contains(text.as_bytes())
    }
}
