//! Makes the undo records of a plan, before it is applied.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::inverse::Inverse;
use super::record::{Knowledge, UndoRecord};
use crate::base::text::{Name, Text};
use crate::catalog::{CERTIFICATES, Kind, MenuTrait, Trait};
use crate::model::{By, Fields, Id, Model, Row, RowIndex, Table, identity};
use crate::plan::{Plan, Procedure, Step, Verb};

/// Enough to find a place again when a few have been removed since.
const MOST_FOLLOWERS: usize = 3;

const MOST_TWINS: usize = 1000;

impl UndoRecord {
    /// For each step its record, if it writes. `model` is the router before the first.
    pub fn of_plan(plan: &Plan, model: &Model) -> Vec<Option<Self>> {
        let mut twins = Twins {
            plan,
            by_menu: HashMap::default(),
        };
        plan.steps
            .iter()
            .map(|step| record(step, model, &mut twins))
            .collect()
    }

    /// Gives the fields `names` the values that the router shows in `live` after `step`.
    /// `twins` are the rows that looked so before the apply.
    pub(crate) fn take_as_shown(
        &mut self,
        step: &Step,
        names: &[Name],
        live: &Fields,
        twins: &[Id],
    ) {
        let others = twins.iter().filter(|id| **id != step.row.id);
        self.twins.extend(others.take(MOST_TWINS));
        let Some(after) = &mut self.after else { return };
        for name in names {
            if let Some(text) = live.get(name) {
                after.set(name.clone(), text.exposed());
                if text.has_secret() && !self.secrets.contains(name) {
                    self.secrets.push(name.clone());
                }
                continue;
            }
            after.remove(name);
            if step
                .row
                .old
                .as_ref()
                .is_some_and(|old| old.fields.get(name).is_none())
            {
                self.unseen.push(name.clone());
            }
        }
    }
}

fn record<'a>(step: &'a Step, model: &Model, twins: &mut Twins<'a>) -> Option<UndoRecord> {
    step.op()?;
    let table = model.table(&step.menu.path)?;
    let before = step.row.old.as_ref().map(|row| recorded_fields(step, row));
    let after = step.row.new.as_ref().map(|row| recorded_fields(step, row));
    let subject = before.as_ref().or(after.as_ref())?;
    Some(UndoRecord {
        menu: step.menu.path.clone(),
        id: step.row.id,
        followers: followers(step, table, subject),
        twins: twins.find(step, table, subject),
        secrets: secret_fields(step, before.iter().chain(&after)),
        nearby_secrets: Arc::clone(&step.declaration.nearby_secrets),
        irreversible: why_irreversible(step).map(str::to_owned),
        unseen: written_while_hidden(step),
        knowledge: Knowledge::default(),
        is_locked: false,
        before: before.map(exposed),
        after: after.map(exposed),
    })
}

/// The fields that an update writes although its row hides them, before and after.
fn written_while_hidden(step: &Step) -> Vec<Name> {
    let mut names = Vec::new();
    if let (Some(old), Some(new)) = (&step.row.old, &step.row.new) {
        for field in step.changed().filter_map(|name| step.menu.field(name)) {
            if old.fields.hides(&step.menu, &field.name)
                && new.fields.hider_of(&step.menu, field).is_some()
            {
                names.push(field.name.clone());
            }
        }
    }
    names
}

fn recorded_fields(step: &Step, row: &Row) -> Fields {
    let kept = row
        .fields
        .iter()
        .filter(|(name, text)| is_worth_recording(step, name, text));
    kept.map(|(name, text)| (name.clone(), text.clone()))
        .collect()
}

fn is_worth_recording(step: &Step, name: &Name, text: &Text) -> bool {
    let Some(field) = step.menu.field(name) else {
        // By its fingerprint, a certificate is told from a later one of the same name.
        return step.menu.is_identity(name)
            || (step.menu.path == CERTIFICATES && name == "fingerprint");
    };
    if field.is(Trait::Ticking) {
        return false;
    }
    if !field.is_known_default(text) {
        return true;
    }
    // A default that an add spelled out is ours too, so a later change to it is a conflict.
    // One that an update replaced is written back, since an unset may leave the field empty instead.
    (step.verb == Verb::Create || !text.is_empty()) && step.changed().any(|sent| sent == name)
}

/// For a step that moves or removes a rule: the next rules of its chain, without their secrets.
fn followers(step: &Step, table: &Table, rule: &Fields) -> Option<Vec<Row>> {
    if step.menu.kind != Kind::Ordered || !matches!(step.verb, Verb::Move | Verb::Remove) {
        return None;
    }
    let mut followers = Vec::new();
    for row in Inverse::new(&step.menu, rule)
        .followers(table, step.row.id)
        .take(MOST_FOLLOWERS)
    {
        let mut fields = recorded_fields(step, row);
        fields.retain(|name, text| !text.has_secret() && !step.may_be_secret_nearby(name));
        followers.push(Row { id: row.id, fields });
    }
    Some(followers)
}

fn secret_fields<'a>(step: &Step, rows: impl Iterator<Item = &'a Fields>) -> Vec<Name> {
    let mut secrets = Vec::new();
    for (name, _) in rows.flat_map(Fields::iter) {
        if step.is_secret(name) {
            secrets.push(name.clone());
        }
    }
    secrets.sort_unstable();
    secrets.dedup();
    secrets
}

fn why_irreversible(step: &Step) -> Option<&'static str> {
    // A script that our user could not add again is recorded whole, and a user with its policies can.
    let needs_only_policies = step.verb == Verb::Remove && step.menu.is(MenuTrait::HasPolicies);
    // What a replaced container has stored is lost, but the container itself can be made again.
    let is_replaced_container = matches!(
        step.procedure(),
        Some(Procedure::RemoveContainer {
            has_successor: true
        })
    ) && step
        .old_fields()
        .any(|(name, text)| matches!(name.as_str(), "remote-image" | "file") && !text.is_empty());
    if !step.irreversible || needs_only_policies || is_replaced_container {
        None
    } else if step.action.is_command() || matches!(step.procedure(), Some(Procedure::ImportKey(_)))
    {
        Some("no command takes it back")
    } else {
        Some("the router never showed what it held")
    }
}

/// The journal seals the fields in `secrets`, and needs their bytes for that.
fn exposed(row: Fields) -> Fields {
    row.into_iter()
        .map(|(name, text)| (name, text.exposed()))
        .collect()
}

/// The rows that were there before the plan, by what they look like. An undo must not take one for the row of a step.
struct Twins<'a> {
    plan: &'a Plan,
    by_menu: HashMap<&'a Name, RowIndex<Id>>,
}

impl<'a> Twins<'a> {
    fn find(&mut self, step: &'a Step, table: &Table, subject: &Fields) -> Vec<Id> {
        let index = self.by_menu.entry(&step.menu.path).or_default();
        let rows = table.rows().chain(later_looks(self.plan, table));
        let ids = index.find(
            &step.menu,
            &By::Identity,
            subject,
            rows.map(|row| (row.id, &row.fields)),
        );
        ids.iter()
            .copied()
            .filter(|id| *id != step.row.id)
            .take(MOST_TWINS)
            .collect()
    }
}

/// Each other identity that a row of `table` has at some time in the plan, as when a row that it names is renamed.
fn later_looks<'a>(plan: &'a Plan, table: &'a Table) -> impl Iterator<Item = &'a Arc<Row>> {
    let menu = table.menu();
    let steps = plan.steps.iter().filter(|step| step.menu.path == menu.path);
    let on_the_way = steps.flat_map(|step| &step.row.old);
    let at_the_end = plan.after.iter().flat_map(|after| after.rows(&menu.path));
    let mut seen = HashSet::default();
    on_the_way
        .chain(at_the_end)
        .filter(move |row| match table.get(row.id) {
            Some(old) if old.fields != row.fields => {
                let looks = identity::of_row(menu, &row.fields);
                looks != identity::of_row(menu, &old.fields) && seen.insert((row.id, looks))
            }
            _ => false,
        })
}
