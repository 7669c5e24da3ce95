//! Finds the rows that have some values, without going through all of them.
//!
//! A thousand `$absent` rows against a list of 100,000 entries would otherwise take 100 million
//! comparisons. The index for a set of fields is built when it is first asked for.

use std::borrow::Borrow;

use foldhash::HashMap;

use super::identity::{self, Fingerprint};
use super::row::Fields;
use crate::base::text::Name;
use crate::catalog::Menu;

/// What rows are looked up by.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum By {
    /// The meanings of these fields.
    Fields(Vec<Name>),
    /// The menu's key, or a rule's chain and matchers.
    Identity,
}

impl By {
    pub fn field(name: &Name) -> Self {
        Self::Fields(vec![name.clone()])
    }

    pub fn fingerprint(&self, menu: &Menu, row: &Fields) -> Fingerprint {
        match self {
            Self::Fields(names) => identity::of_fields(menu, row, names),
            Self::Identity => identity::of_row(menu, row),
        }
    }
}

/// The rows of one menu. `Handle` is whatever the caller knows a row by: an id, or a position.
///
/// It never forgets. A row that has changed or gone is still found under its old values, so a
/// caller whose rows change must check what it gets.
pub struct RowIndex<Handle> {
    shelves: HashMap<By, HashMap<Fingerprint, Vec<Handle>>>,
}

impl<Handle> Default for RowIndex<Handle> {
    fn default() -> Self {
        Self {
            shelves: HashMap::default(),
        }
    }
}

impl<Handle: Copy + PartialEq> RowIndex<Handle> {
    /// The rows that agree with `wanted`, in the order in which they came.
    /// `all_rows` is gone through only at the first look-up with this `by`.
    pub fn find(
        &mut self,
        menu: &Menu,
        by: &By,
        wanted: &Fields,
        all_rows: impl IntoIterator<Item = (Handle, impl Borrow<Fields>)>,
    ) -> &[Handle] {
        if !self.shelves.contains_key(by) {
            let mut shelf: HashMap<Fingerprint, Vec<Handle>> = HashMap::default();
            for (handle, row) in all_rows {
                shelf
                    .entry(by.fingerprint(menu, row.borrow()))
                    .or_default()
                    .push(handle);
            }
            self.shelves.insert(by.clone(), shelf);
        }
        self.shelves[by]
            .get(&by.fingerprint(menu, wanted))
            .map_or(&[], Vec::as_slice)
    }

    /// Whether anything has been looked up. Until then, [`Self::note`] has nothing to do.
    pub fn is_in_use(&self) -> bool {
        !self.shelves.is_empty()
    }

    /// Takes in a row that was added or changed after the first look-up. A row that is changed
    /// several times, with others noted in between, may then be found more than once.
    pub fn note(&mut self, menu: &Menu, handle: Handle, row: &Fields) {
        for (by, shelf) in &mut self.shelves {
            let handles = shelf.entry(by.fingerprint(menu, row)).or_default();
            if handles.last() != Some(&handle) {
                handles.push(handle);
            }
        }
    }
}
