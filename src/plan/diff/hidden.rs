//! Declared fields that the live row does not show, such as `pvid` on a bridge with `vlan-filtering=no`.
//!
//! Such a field has no effect and cannot be compared, so it is left alone. It is written together
//! with the change that brings it to light, whatever it may hold by then.

use super::undeclared::Pair;
use crate::desired::Wanted;
use crate::error::{Warning, WarningCode};
use crate::model::{label, title};
use crate::plan::edit::Edit;

impl Pair<'_> {
    /// Adds to `edit` the declared fields that its other changes uncover or complete in another way.
    pub fn settle_hidden(self, edit: &mut Edit, warnings: &mut Vec<Warning>) {
        let Self { menu, row, live } = self;
        for declared in &row.fields {
            let Some(field) = menu.field(&declared.name) else {
                continue;
            };
            if matches!(declared.value, Wanted::Withheld { .. }) {
                continue;
            }
            // An address that no longer comes from a pool must not keep the pool's prefix.
            if field.completed_by.keys().any(|name| edit.changes(name)) {
                edit.want(menu, &field.name, declared.text());
            }
            if field.shown_if.is_empty() || !live.hides(menu, &field.name) {
                continue;
            }
            let mut after = live.clone();
            after.retain(|name, _| !edit.changes(name));
            for (name, text) in edit.fields.iter() {
                after.set(name.clone(), text.clone());
            }
            let Some(hider) = after.hider_of(menu, field) else {
                edit.want(menu, &field.name, declared.text());
                continue;
            };
            if declared
                .text()
                .is_some_and(|text| !field.is_as_absent(text))
            {
                let message = format!(
                    "`{}` of {} is left alone: with this `{hider}` it has no effect, and the router does not show it",
                    field.name,
                    title(menu, &label(menu, live))
                );
                let hint = format!("It is written when the files change `{hider}`.");
                warnings.push(
                    Warning::new(WarningCode::NotComparable, message, hint)
                        .at(&declared.name_place),
                );
            }
        }
    }
}
