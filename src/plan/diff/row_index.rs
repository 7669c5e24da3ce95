//! The rows that a selector could fit, so that many selectors over a large menu stay linear.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::base::text::{Name, Text};
use crate::catalog::Menu;
use crate::desired::Selector;
use crate::model::Fields;

type RowsByMeaning = HashMap<Text, Vec<usize>>;

/// For one list of rows, an index of each field that selectors have named.
#[derive(Default)]
pub(crate) struct RowIndex(RefCell<HashMap<Name, RowsByMeaning>>);

impl RowIndex {
    /// Rising positions in `rows`, which must be the same at every call.
    pub fn of<'a>(
        &self,
        menu: &Menu,
        selector: &Selector,
        rows: impl ExactSizeIterator<Item = &'a Fields> + Clone,
    ) -> Vec<usize> {
        let literals: Vec<(&Name, Text)> = selector
            .terms
            .iter()
            .filter_map(|term| match term.literals()?[..] {
                [text] => Some((&term.name, menu.canonical(&term.name, text))),
                _ => None,
            })
            .collect();
        let mut indexes = self.0.borrow_mut();
        for &(name, _) in &literals {
            indexes.entry(name.clone()).or_insert_with(|| {
                let mut index = RowsByMeaning::default();
                rows.clone().enumerate().for_each(|(at, row)| {
                    index.entry(row.canonical(menu, name)).or_default().push(at)
                });
                index
            });
        }
        let having = literals
            .iter()
            .map(|(name, meaning)| indexes[*name].get(meaning).map_or(&[][..], Vec::as_slice));
        having
            .min_by_key(|rows| rows.len())
            .map_or_else(|| (0..rows.len()).collect(), <[usize]>::to_vec)
    }
}
