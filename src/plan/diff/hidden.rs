//! Declared fields that the live row does not show, such as `pvid` on a bridge with `vlan-filtering=no`.
//!
//! Such a field has no effect and cannot be compared, so it is left alone. It is written together
//! with the change that brings it to light, whatever it may hold by then.

use super::undeclared::Pair;
use crate::catalog::{Field, Trait, Version};
use crate::desired::Wanted;
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, label, title};
use crate::plan::edit::Edit;

impl<'a> Pair<'a> {
    /// The live row with the values of `edit`.
    fn after(self, edit: &Edit) -> Fields {
        let mut after = self.live.clone();
        after.retain(|name, _| !edit.changes(name));
        for (name, text) in edit.fields.iter() {
            after.set(name.clone(), text.clone());
        }
        after
    }

    /// The hidden fields that a switch in `edit` brings into force, and that are neither declared nor written. A bridge
    /// may still hold `pvid=20` from long ago, and `vlan-filtering=yes` would move the router into that VLAN.
    fn uncovered(self, edit: &Edit) -> Vec<&'a Field> {
        let Self { menu, live, .. } = self;
        let Some(switch) = edit.touches(menu, Trait::Switch) else {
            return Vec::new();
        };
        let after = self.after(edit);
        let mut fields = Vec::new();
        for field in menu.fields.values() {
            let is_uncovered = live.hides(menu, &field.name)
                && live.hider_of(menu, field) == Some(switch)
                && after.hider_of(menu, field).is_none();
            // To write a delicate field is a risk of its own, which the files have not asked for.
            let can_be_reset = field.is(Trait::Confirmed) && !field.is(Trait::Delicate);
            let is_decided = self.declares(&field.name) || edit.changes(&field.name);
            if is_uncovered && can_be_reset && !is_decided {
                fields.push(field);
            }
        }
        fields
    }

    /// For a pruned row: resets the undeclared fields that a switch brings into force.
    pub fn reset_uncovered(self, version: Version, edit: &mut Edit) {
        for field in self.uncovered(edit) {
            if field.exists_in(version) {
                edit.want(self.menu, &field.name, None);
            }
        }
    }

    /// Without pruning such a field is not ours to reset, and no read can tell what it holds.
    fn announce_uncovered(self, edit: &Edit) -> Option<Warning> {
        let fields = self.uncovered(edit);
        let example = fields.last()?;
        let names: Vec<String> = fields.iter().map(|it| format!("`{}`", it.name)).collect();
        let message = format!(
            "this brings {} of {} into force, with whatever the router holds there and does not show",
            names.join(" and "),
            title(self.menu, &label(self.menu, self.live))
        );
        let hint = format!(
            "The plan counts on the default. To be sure of it, declare it, as in `{}: {}`.",
            example.name,
            example.default.as_deref().unwrap_or("null")
        );
        Some(Warning::new(WarningCode::UndeclaredField, message, hint).at(&self.row.place))
    }

    /// Adds to `edit` the declared fields that its other changes uncover or complete in another way.
    pub fn settle_hidden(self, edit: &mut Edit, warnings: &mut Vec<Warning>) {
        let Self { menu, row, live } = self;
        warnings.extend(self.announce_uncovered(edit));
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
