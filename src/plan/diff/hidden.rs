//! Declared fields that the live row does not show, such as `pvid` on a bridge with `vlan-filtering=no`.
//!
//! Such a field has no effect and cannot be compared, so it is left alone. It is written together
//! with the change that brings it to light, whatever it may hold by then.

use super::undeclared::Pair;
use crate::catalog::{Trait, Version};
use crate::desired::Wanted;
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, label, title};
use crate::plan::edit::Edit;

impl Pair<'_> {
    /// The live row with the values of `edit`.
    fn after(self, edit: &Edit) -> Fields {
        let mut after = self.live.clone();
        after.retain(|name, _| !edit.changes(name));
        for (name, text) in edit.fields.iter() {
            after.set(name.clone(), text.clone());
        }
        after
    }

    /// For a pruned row: resets the undeclared fields that a switch brings into force. A bridge may still hold
    /// `pvid=20` from long ago, and `vlan-filtering=yes` would move the router into that VLAN.
    pub fn reset_uncovered(self, version: Version, edit: &mut Edit) {
        let Self { menu, live, .. } = self;
        let Some(switch) = edit.touches(menu, Trait::Switch).cloned() else {
            return;
        };
        let after = self.after(edit);
        for field in menu.fields.values() {
            let is_uncovered = live.hides(menu, &field.name)
                && live.hider_of(menu, field) == Some(&switch)
                && after.hider_of(menu, field).is_none();
            // To write a delicate field is a risk of its own, which the files have not asked for.
            let can_be_reset = field.is(Trait::Confirmed)
                && !field.is(Trait::Delicate)
                && field.exists_in(version);
            if is_uncovered && can_be_reset && !self.declares(&field.name) {
                edit.want(menu, &field.name, None);
            }
        }
    }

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
            let Some(hider) = self.after(edit).hider_of(menu, field) else {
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
