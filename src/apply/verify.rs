//! Holds the router's rows against the steps: whether one whose reply was lost has landed. Pure.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::base::text::Name;
use crate::catalog::{Field, Menu, Trait};
use crate::model::{Fields, Id, MASK, Op, Row, Table};
use crate::plan::{Plan, Snapshot, Step, mismatches};

/// The menus that a plan writes, each with the rows that it touches there.
pub(super) fn touched(
    plan: &Plan,
    real_id: impl Fn(Id) -> Option<Id>,
) -> BTreeMap<Name, Option<Vec<Id>>> {
    let mut menus: BTreeMap<Name, Option<Vec<Id>>> = BTreeMap::new();
    for step in plan.steps.iter().filter(|step| step.writes()) {
        menus
            .entry(step.menu.path.clone())
            .or_default()
            .get_or_insert_default()
            .extend(real_id(step.row.id));
    }
    menus
}

/// Whether two reads of a menu hold the same configuration. Counters and dynamic rows always move.
pub(super) fn is_same(path: &str, earlier: &Snapshot, later: &Snapshot) -> bool {
    let Some(old) = earlier.model.table(path) else {
        return true;
    };
    let Some(new) = later.model.table(path) else {
        return false;
    };
    if std::ptr::eq(old, new) {
        return true;
    }
    let menu = old.menu();
    let [old_rows, new_rows] = [old, new].map(|table| {
        let rows = table.rows().filter(|row| is_configuration(menu, row));
        rows.collect::<Vec<_>>()
    });
    old_rows.len() == new_rows.len()
        && old_rows.iter().zip(new_rows).all(|(a, b)| {
            a.id == b.id
                && (a.fields == b.fields || a.fields.settings(menu).eq(b.fields.settings(menu)))
        })
}

/// An entry with a timeout is dynamic, but may be one that the files declare.
fn is_configuration(menu: &Menu, row: &Row) -> bool {
    !row.fields.is_temporary() && (!row.fields.is_true("dynamic") || row.fields.expires(menu))
}

/// What a read shows of one step.
pub(super) enum Landing {
    /// With the id of a new row.
    Landed(Option<Id>),
    Partly,
    Absent,
    /// What it wrote cannot be read.
    Unknown,
}

/// `is_new` tells a row that has appeared and that no other step accounts for. `companions` moved with this step.
pub(super) fn landing(
    step: &Step,
    now: &Table,
    real_id: impl Fn(Id) -> Option<Id>,
    is_new: impl Fn(Id) -> bool,
    companions: &HashSet<Id>,
) -> Landing {
    let live = real_id(step.row.id).and_then(|id| now.get(id));
    match (step.op(), live) {
        _ if step.action.is_command() => Landing::Unknown,
        (Some(Op::Add { fields, .. }), _) if let Some(procedure) = step.procedure() => {
            // A procedure that was cut short leaves its row without a key or a signature, for the undo to remove.
            match landing_of_add(step, fields, now, is_new) {
                Landing::Landed(Some(id))
                    if !now
                        .get(id)
                        .is_some_and(|row| procedure.is_complete_in(&row.fields)) =>
                {
                    Landing::Partly
                }
                landing => landing,
            }
        }
        (Some(Op::Set { .. }), Some(live)) if let Some(procedure) = step.procedure() => {
            if procedure.is_complete_in(&live.fields) {
                Landing::Landed(None)
            } else {
                Landing::Absent
            }
        }
        (Some(Op::Add { fields, .. }), _) => landing_of_add(step, fields, now, is_new),
        (Some(Op::Remove { .. }), None) => Landing::Landed(None),
        (Some(Op::Set { .. }), Some(live)) => landing_of_set(step, &live.fields),
        (Some(Op::Move { before, .. }), Some(live)) => {
            let next = now
                .after(live.id)
                .map(|row| row.id)
                .find(|id| !companions.contains(id));
            if next == before.and_then(real_id) {
                Landing::Landed(None)
            } else {
                Landing::Absent
            }
        }
        _ => Landing::Absent,
    }
}

/// Whether the router could have made this row of what the step wrote.
fn is_as_written(step: &Step, live: &Fields) -> bool {
    mismatches(step, live)
        .iter()
        .all(|mismatch| !mismatch.is_certain || mismatch.may_be_habit)
}

fn landing_of_add(
    step: &Step,
    written: &Fields,
    now: &Table,
    is_new: impl Fn(Id) -> bool,
) -> Landing {
    let candidates = now.rows().filter(|row| {
        is_new(row.id)
            && is_as_written(step, &row.fields)
            && !row.fields.is_temporary()
            && (!row.fields.is_true("dynamic") || written.expires(&step.menu))
    });
    // A rule with more matchers has all that we wrote too, so the closest one is ours.
    let closest = candidates.min_by_key(|row| {
        (
            mismatches(step, &row.fields).len(),
            row.fields.settings(&step.menu).count(),
        )
    });
    closest.map_or(Landing::Absent, |row| Landing::Landed(Some(row.id)))
}

fn landing_of_set(step: &Step, live: &Fields) -> Landing {
    let readable: Vec<&Name> = step
        .changed()
        .filter(|name| is_readable(step, live, name))
        .collect();
    if readable.is_empty() {
        return Landing::Unknown;
    }
    let is_as_before = step.row.old.as_ref().is_some_and(|old| {
        readable
            .iter()
            .all(|name| old.fields.canonical(&step.menu, name) == live.canonical(&step.menu, name))
    });
    if is_as_before {
        Landing::Absent
    } else if is_as_written(step, live) {
        Landing::Landed(None)
    } else {
        Landing::Partly
    }
}

/// Whether the live row shows what the field holds. A secret that reads as empty may only be hidden, unless it
/// was shown before.
fn is_readable(step: &Step, live: &Fields, name: &Name) -> bool {
    let is_hidden = step.menu.field_is(name, Trait::Secret) && matches!(live.str(name), "" | MASK);
    let was_cleared = !live.has(name)
        && step
            .row
            .old
            .as_ref()
            .is_some_and(|old| old.fields.has(name));
    (!is_hidden || was_cleared)
        && step.menu.field(name).is_none_or(Field::reads_back)
        && !live.hides(&step.menu, name)
}
