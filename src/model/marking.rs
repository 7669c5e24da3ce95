//! Marks the secrets in rows that were read from a router or an export.

use std::sync::Arc;

use super::{Fields, Model, Row};
use crate::base::text::{Name, Text};
use crate::catalog::Menu;

/// Marks what the catalog knows to be secret.
pub fn conceal_rows<'a>(menu: &Menu, rows: impl IntoIterator<Item = &'a mut Row>) {
    let guarded: Vec<_> = menu
        .fields
        .values()
        .filter(|field| field.may_hold_secret())
        .collect();
    for row in rows {
        for field in &guarded {
            if let Some(marked) = row.fields.get(&field.name).map(|text| field.conceal(text)) {
                row.fields.set(field.name.clone(), marked);
            }
        }
    }
}

impl Model {
    /// Offers every value to `mark`, which returns the same bytes with marks, or `None` to leave it.
    pub fn mark_values(
        &mut self,
        mut mark: impl FnMut(&Menu, &Fields, &Name, &Text) -> Option<Text>,
    ) {
        let mut changed: Vec<(Name, Row)> = Vec::new();
        for table in self.tables() {
            for row in table.rows() {
                let mut marked = Arc::clone(row);
                for (name, text) in row.fields.iter() {
                    if let Some(text) =
                        mark(table.menu(), &row.fields, name, text).filter(Text::has_secret)
                    {
                        Arc::make_mut(&mut marked).fields.set(name.clone(), text);
                    }
                }
                if !Arc::ptr_eq(row, &marked) {
                    changed.push((table.menu().path.clone(), Arc::unwrap_or_clone(marked)));
                }
            }
        }
        for (path, row) in changed {
            if let Some(table) = self.table_mut(&path) {
                table.put(row);
            }
        }
    }
}
