//! The steps that take back an apply, worked out from the router as it is now.
//!
//! Nothing is assumed to have landed: a row that is already as it was needs no step. So the same
//! code serves a rollback, a failed apply, a killed one, and what a guard has left to do.
//!
//! - A *record* is what the journal keeps of one step: its row before and after (`record`, `recording`).
//! - A *history* is all the records of one row, with the live row that it has become (`history`).
//! - A *conflict* is a change that someone has made since. It fails the undo, and is never overwritten (`row`).
//! - A *follower* is a rule that stood behind one that was moved or removed (`order`).

mod certificate;
mod history;
pub(super) mod inverse;
mod order;
mod record;
mod recording;
mod row;
#[cfg(test)]
mod tests;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::diff::relink;
use super::diff::renames::Renames;
use super::{Plan, Snapshot, Step};
use crate::base::text::Text;
use crate::catalog::Kind;
use crate::error::{Code, Error};
use crate::model::{Id, Op, Table};
use history::{Histories, History, histories, locate};
use order::restore_order;
pub(crate) use record::Knowledge;
pub use record::UndoRecord;
use row::RowUndo;

/// The plan that takes back `records`, which are oldest first.
pub(super) fn steps(records: &[UndoRecord], snapshot: &Snapshot) -> Plan {
    let mut by_menu = histories(records, snapshot);
    let renames = original_names(&mut by_menu, snapshot);
    let mut plan = Plan::default();
    for (path, rows) in &mut by_menu {
        let Some(table) = snapshot.model.table(path) else {
            plan.problems.push(Error::new(
                Code::RollbackConflict,
                format!("the router no longer has the menu {path}"),
                "Install its package again.",
            ));
            continue;
        };
        locate(table, rows, &renames);
        undo_menu(table, rows, &mut plan);
    }
    // RouterOS links rows by id, and a row that comes back has a new one. So the rows that named it,
    // such as the address of a removed VLAN, are pointed at it again.
    relink::restored(
        &mut plan.steps,
        &snapshot.model,
        &returning(&by_menu, snapshot),
    );
    relink::successors(&mut plan.steps, &snapshot.model, &renames, |menu, _| {
        by_menu.contains_key(&menu.path)
    });
    plan
}

/// For each row that the apply renamed, its name before that. Rows that refer to it show the new
/// name now, and must be read with the old one to be recognised.
fn original_names(by_menu: &mut Histories, snapshot: &Snapshot) -> Renames {
    let mut renames = Renames::default();
    for (path, rows) in by_menu {
        let Some(table) = snapshot.model.table(path) else {
            continue;
        };
        if table.menu().field("name").is_none() {
            continue;
        }
        locate(table, rows, &Renames::default());
        for history in rows.values() {
            if let Some(original) = history.original_name()
                && history
                    .versions()
                    .any(|version| version.get("name") != Some(original))
                && let Some(now) = history.live.as_ref().and_then(|row| row.fields.get("name"))
            {
                renames.insert(table.menu(), now, original);
            }
        }
    }
    renames
}

/// Adds the steps for the rows of one menu.
fn undo_menu(table: &Table, rows: &IndexMap<Id, History>, plan: &mut Plan) {
    let mut steps = Vec::new();
    let mut added_again = HashMap::default();
    for (id, history) in rows {
        let new_id = Id::planned(plan.steps.len() + steps.len());
        let row_steps = RowUndo::new(table.menu(), history).steps(new_id, &mut plan.warnings);
        match row_steps.first().map(Step::op) {
            None => plan.unchanged += 1,
            Some(Some(Op::Add { .. })) => {
                added_again.insert(*id, new_id);
            }
            Some(_) => {}
        }
        for mut step in row_steps {
            step.row.undoes = *id;
            steps.push(step);
        }
    }
    if table.menu().kind == Kind::Ordered {
        steps = restore_order(table, rows, &added_again, steps);
    }
    for step in &mut steps {
        if let Some(history) = rows.get(&step.row.undoes) {
            step.declaration.secrets.extend(history.secrets().cloned());
        }
    }
    plan.steps.append(&mut steps);
}

/// The names of the rows that come back, by the ids that they had. A dead link shows such an id.
fn returning(by_menu: &Histories, snapshot: &Snapshot) -> Renames {
    let mut links = Renames::default();
    for (path, rows) in by_menu {
        let Some(menu) = snapshot.menu(path) else {
            continue;
        };
        for (id, history) in rows {
            if history.live.is_none()
                && history.why_irreversible().is_none()
                && let Some(name) = history.original_name()
            {
                links.insert(menu, &Text::from(*id), name);
            }
        }
    }
    links
}

/// The usual remedies speak of files, and an undo has none.
pub(super) fn reword(plan: &mut Plan) {
    for error in plan.steps.iter_mut().filter_map(|step| step.error.as_mut()) {
        if matches!(
            error.code,
            Code::MissingReference | Code::RowInUse | Code::DuplicateRow
        ) {
            error.remedy =
                "The router has changed since the apply. Take back that later change first.".into();
        }
    }
}
