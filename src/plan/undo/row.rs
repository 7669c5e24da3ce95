//! Takes back what an apply did to one row, unless someone has changed the row since.

use std::sync::Arc;

use indexmap::IndexSet;

use super::certificate;
use super::history::History;
use super::inverse::Inverse;
use super::record::Knowledge;
use crate::base::text::Name;
use crate::catalog::{Field, Menu, Trait, Type};
use crate::error::{Code, Error, Warning, WarningCode};
use crate::model::{Fields, Id, MASK, Row, label, title};
use crate::plan::edit::holds;
use crate::plan::readback::resembles;
use crate::plan::report::messages::listed;
use crate::plan::{Step, Verb};

pub(super) struct RowUndo<'a> {
    menu: &'a Arc<Menu>,
    history: &'a History<'a>,
}

impl<'a> RowUndo<'a> {
    pub fn new(menu: &'a Arc<Menu>, history: &'a History<'a>) -> Self {
        Self { menu, history }
    }

    /// None if the row is as it was. A row that is added again gets `new_id`.
    pub fn steps(&self, new_id: Id, warnings: &mut Vec<Warning>) -> Vec<Step> {
        if let Some(live) = &self.history.live
            && certificate::is_another(self.history, &live.fields)
        {
            let message = format!(
                "{} has been replaced by another certificate since",
                self.title(&live.fields)
            );
            let conflict = self.conflict(message, "Take back that later change first.");
            return vec![Step::idle(self.menu, Verb::Update, Some(live)).failing(conflict)];
        }
        match (&self.history.original, &self.history.live) {
            (None, None) => Vec::new(),
            (None, Some(live)) => vec![self.remove(live)],
            (Some(original), None) => self.add_again(original, new_id, warnings),
            (Some(original), Some(live)) => self.restore(original, live, warnings),
        }
    }

    /// Removes a row that the apply added.
    fn remove(&self, live: &Arc<Row>) -> Step {
        let mut names: IndexSet<&Name> = live.fields.iter().map(|(name, _)| name).collect();
        names.extend(self.history.field_names());
        let mut foreign = Vec::new();
        for name in names {
            let is_sealed =
                self.history.is_locked() && self.history.secrets().any(|secret| secret == name);
            if self.shows_an_edit(name)
                && !is_sealed
                && self.is_readable(&live.fields, name)
                && !self.is_ours(&live.fields, name)
            {
                foreign.push(name.to_string());
            }
        }
        // Removing our own row loses nothing that was there before.
        let step = Step {
            irreversible: false,
            ..Step::remove(self.menu, live)
        };
        if foreign.is_empty() {
            step
        } else {
            step.failing(self.edited(&live.fields, &foreign))
        }
    }

    /// Whether an unexpected value in this field of a new row is someone's doing. Others may be the router's defaults.
    fn shows_an_edit(&self, name: &str) -> bool {
        let was_written = self
            .history
            .versions()
            .any(|version| version.get(name).is_some());
        let is_part_of_rule =
            self.menu.holds_chains() && self.menu.field(name).is_some_and(Field::identifies_rule);
        was_written || is_part_of_rule || matches!(name, "comment" | "disabled")
    }

    /// Brings back a row that is gone.
    fn add_again(&self, original: &Fields, new_id: Id, warnings: &mut Vec<Warning>) -> Vec<Step> {
        let edit = Inverse::new(self.menu, original).add_again(|_, _| true);
        let step = Step::create(self.menu, new_id, edit.fields);
        if !self.history.was_removed() {
            let message = format!("{} has been removed since", self.title(original));
            return vec![
                step.failing(self.conflict(message, "Take back that later change first.")),
            ];
        }
        if let Some(why) = self.history.why_irreversible() {
            warnings.push(self.beyond_undo(original, "not restored", why));
            return Vec::new();
        }
        if self.history.is_locked() {
            return vec![step.failing(self.locked(original))];
        }
        if certificate::is_signed(self.menu, original) {
            let import = certificate::import_again(self.menu, self.history, original, new_id);
            if import.is_none() {
                warnings.push(self.beyond_undo(
                    original,
                    "not restored",
                    "the journal has no export of it",
                ));
            }
            return Vec::from_iter(import);
        }
        let unset = step.without_presets(|name| edit.unset.iter().any(|unwanted| unwanted == name));
        std::iter::once(step).chain(unset).collect()
    }

    /// Gives a row that is still there its old values.
    fn restore(
        &self,
        original: &Fields,
        live: &Arc<Row>,
        warnings: &mut Vec<Warning>,
    ) -> Vec<Step> {
        if let Some(why) = self.history.why_irreversible()
            && !self.history.was_removed()
        {
            warnings.push(self.beyond_undo(original, "not fully restored", why));
        }
        let inverse = Inverse::new(self.menu, original);
        let names: IndexSet<&Name> = self.history.field_names().collect();
        let mut changed = names.clone();
        changed.retain(|name| self.was_changed(original, live, name));
        let drops_fields = inverse.drops_fields(changed.iter().copied());

        let mut due = Vec::new();
        let mut foreign = Vec::new();
        for name in names {
            let was_dropped = drops_fields && !live.fields.has(name);
            let was_touched =
                changed.contains(name) || was_dropped || self.was_relinked(&live.fields, name);
            let is_as_it_was = holds(self.menu, &live.fields, name, original.get(name))
                && !(changed.contains(name) && self.will_be_uncovered(original, live, name));
            if !was_touched || !self.is_known(original, name) || is_as_it_was {
                continue;
            }
            if was_dropped
                || !self.is_readable(&live.fields, name)
                || self.is_ours(&live.fields, name)
            {
                due.push(name);
            } else {
                foreign.push(name.to_string());
            }
        }

        for name in self.history.unseen() {
            if live.fields.get(name).is_none() && !due.contains(&name) {
                due.push(name);
                warnings.push(self.reset_blindly(original, name));
            }
        }

        let refused = |error| vec![Step::idle(self.menu, Verb::Update, Some(live)).failing(error)];
        if !foreign.is_empty() {
            refused(self.edited(&live.fields, &foreign))
        } else if self.history.is_locked() {
            refused(self.locked(original))
        } else if due.is_empty() {
            Vec::new()
        } else {
            inverse.restore(due).into_steps(self.menu, live)
        }
    }

    /// Whether the apply changed this field. If it removed the row, and one like it is there under
    /// another id, every field counts: that row is someone else's unless it is just as it was.
    fn was_changed(&self, original: &Fields, live: &Row, name: &str) -> bool {
        let history = self.history;
        let has_come_back =
            history.was_removed() && history.records.iter().all(|record| record.id != live.id);
        if has_come_back && self.is_readable(&live.fields, name) {
            return true;
        }
        let mut later = history.later.iter().flatten();
        later.any(|version| !holds(self.menu, version, name, original.get(name)))
    }

    /// Whether the row hides the field now, and shows it once it is restored. It may not hold its default.
    fn will_be_uncovered(&self, original: &Fields, live: &Row, name: &str) -> bool {
        self.menu.field(name).is_some_and(|field| {
            live.fields.hider_of(self.menu, field).is_some()
                && original.hider_of(self.menu, field).is_none()
        })
    }

    /// Whether the apply pointed this field at a new row that took the old one's name, and the guard
    /// has removed that row. The name never changed, but the field is now a dead link such as `*1A`.
    fn was_relinked(&self, live: &Fields, name: &str) -> bool {
        self.is_dead_link(live, name)
            && self
                .history
                .records
                .iter()
                .any(|record| record.changes(name))
    }

    fn is_dead_link(&self, live: &Fields, name: &str) -> bool {
        match (self.menu.field(name), live.get(name)) {
            (Some(field), Some(text)) => field.has_dead_link(text),
            _ => false,
        }
    }

    /// Whether the router showed the old value of the field, so that it can be written back.
    fn is_known(&self, original: &Fields, name: &str) -> bool {
        original.str(name) != MASK
            && self
                .menu
                .field(name)
                .is_some_and(|field| !field.is(Trait::WriteOnly))
    }

    fn is_readable(&self, live: &Fields, name: &str) -> bool {
        self.menu.field(name).is_some_and(Field::reads_back)
            && live.str(name) != MASK
            && !live.hides(self.menu, name)
    }

    /// Whether the live value is one that the row had during the apply, or cannot be told from one.
    fn is_ours(&self, live: &Fields, name: &str) -> bool {
        if let Some(field) = self.menu.field(name) {
            let may_be_respelled = field.has_unknown_spellings() && field.kind != Type::Enum;
            let is_unseen_secret =
                field.is(Trait::Secret) && (self.history.is_locked() || !live.has(name));
            // Nobody can take away what the router works out, such as `network`. It is only not shown.
            if field.is(Trait::Generated) && field.default.is_none() && live.get(name).is_none() {
                return true;
            }
            // No operator sets a field to `*1A`. The guard leaves that where it removes a row
            // and cannot take back the change to one that refers to it.
            if may_be_respelled || is_unseen_secret || self.is_dead_link(live, name) {
                return true;
            }
        }
        if self.is_routers_doing(live, name) {
            return true;
        }
        self.history.versions().any(|version| {
            let is_generated = self.menu.is_secret(name) && version.str(name) == "auto";
            is_generated || holds(self.menu, live, name, version.get(name))
        })
    }

    /// Whether the live value is what the router made of ours, where no record has that.
    fn is_routers_doing(&self, live: &Fields, name: &str) -> bool {
        match self.history.knowledge() {
            Knowledge::ReadBack => false,
            // Someone who has given the row a comment, or switched it, has been at it after all.
            Knowledge::JustWritten => {
                !matches!(name, "comment" | "disabled")
                    || self
                        .history
                        .records
                        .iter()
                        .any(|record| record.changes(name))
            }
            Knowledge::Unread => {
                let later = self.history.later.iter().flatten();
                later
                    .filter_map(|version| version.get(name))
                    .any(|written| resembles(self.menu, live, name, written))
            }
        }
    }

    fn reset_blindly(&self, row: &Fields, name: &str) -> Warning {
        let message = format!(
            "`{name}` of {} goes back to its default, since the router never showed what it held",
            self.title(row)
        );
        let hint = "If it had another value, set that again.";
        Warning::new(WarningCode::ReadsBackDifferently, message, hint)
    }

    fn title(&self, row: &Fields) -> String {
        title(self.menu, &label(self.menu, row))
    }

    fn conflict(&self, message: String, remedy: &str) -> Error {
        Error::new(Code::RollbackConflict, message, remedy).with("menu", &self.menu.path)
    }

    fn edited(&self, row: &Fields, names: &[String]) -> Error {
        self.conflict(
            format!(
                "{} has been changed since, in {}",
                self.title(row),
                listed(names, names.len())
            ),
            "Take back that later change first, or make the change that you want as desired state.",
        )
    }

    fn locked(&self, row: &Fields) -> Error {
        self.conflict(
            format!(
                "{} needs a secret that is sealed with another key",
                self.title(row)
            ),
            "Set `MIKROMCP_JOURNAL_KEY` to the key of the machine that made the apply.",
        )
    }

    fn beyond_undo(&self, row: &Fields, how: &str, why: &str) -> Warning {
        let message = format!("{} is {how}: {why}", self.title(row));
        Warning::new(WarningCode::Irreversible, message, "Put it back by hand.")
    }
}
