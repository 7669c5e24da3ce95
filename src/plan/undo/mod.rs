//! The steps that take back an apply, worked out from the router as it is now.
//!
//! Nothing is assumed to have landed: a row that is already as it was needs no step. So the same
//! code serves a rollback, a failed apply, a killed one, and what a guard has left to do.

mod history;
mod order;
mod record;

use std::sync::Arc;

use foldhash::HashMap;

use super::diff::relink;
use super::diff::renames::Renames;
use super::edit::{Edit, holds};
use super::report::messages::listed;
use super::{Plan, Snapshot, Step, Verb};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Kind, Menu, Trait};
use crate::error::{Code, Error, Warning, WarningCode};
use crate::model::{Fields, Id, MASK, Op, label, title};
use history::{Histories, History, histories, locate};
use order::restore_order;
pub use record::UndoRecord;

pub(super) fn steps(changes: &[UndoRecord], snapshot: &Snapshot) -> Plan {
    let mut all = histories(changes, snapshot);
    let mut plan = Plan::default();
    let mut renames = Renames::default();
    for (table, rows) in all
        .iter_mut()
        .filter_map(|(path, rows)| Some((snapshot.model.table(path)?, rows)))
        .filter(|(table, _)| table.menu().field("name").is_some())
    {
        locate(table, rows, &Renames::default());
        for history in rows.values().filter(|history| {
            history.versions().any(|version| {
                version.get("name") != history.original.as_ref().and_then(|row| row.get("name"))
            })
        }) {
            if let Some((now, original)) = history
                .live
                .as_ref()
                .and_then(|row| row.fields.get("name"))
                .zip(history.original.as_ref().and_then(|row| row.get("name")))
            {
                renames.insert(table.menu(), now, original);
            }
        }
    }
    for (path, rows) in &mut all {
        let Some(table) = snapshot.model.table(path) else {
            plan.problems.push(Error::new(
                Code::RollbackConflict,
                format!("the router no longer has the menu {path}"),
                "Install its package again.",
            ));
            continue;
        };
        locate(table, rows, &renames);
        let first = plan.steps.len();
        let mut restored = HashMap::default();
        for (id, history) in rows.iter() {
            let new_id = Id::planned(plan.steps.len());
            let mut steps = undo_row(table.menu(), history, new_id, &mut plan.warnings);
            steps.iter_mut().for_each(|step| step.row.undoes = *id);
            if let Some(Op::Add { .. }) = steps.first().and_then(Step::op) {
                restored.insert(*id, new_id);
            }
            plan.unchanged += usize::from(steps.is_empty());
            plan.steps.extend(steps);
        }
        if table.menu().kind == Kind::Ordered {
            let steps = plan.steps.split_off(first);
            plan.steps
                .extend(restore_order(table, rows, &restored, steps));
        }
        for step in &mut plan.steps[first..] {
            step.declaration.secrets.extend(
                rows.get(&step.row.undoes)
                    .into_iter()
                    .flat_map(|history| &history.changes)
                    .flat_map(|change| change.secrets.clone()),
            );
        }
    }
    relink::restored(&mut plan.steps, &snapshot.model, &returning(&all, snapshot));
    relink::successors(&mut plan.steps, &snapshot.model, &renames, |menu, _| {
        all.contains_key(&menu.path)
    });
    plan
}

fn undo_row(
    menu: &Arc<Menu>,
    history: &History,
    new_id: Id,
    warnings: &mut Vec<Warning>,
) -> Vec<Step> {
    let secrets = || history.changes.iter().flat_map(|change| &change.secrets);
    let title = |row: &Fields| title(menu, &label(menu, row));
    let conflict = |message: String, remedy: &str| {
        Error::new(Code::RollbackConflict, message, remedy).with("menu", &menu.path)
    };
    let edited = |row: &Fields, names: Vec<String>| {
        conflict(
            format!(
                "{} has been changed since, in {}",
                title(row),
                listed(&names, names.len())
            ),
            "Take back that later change first, or make the change that you want as desired state.",
        )
    };
    let locked = |row: &Fields| {
        conflict(
            format!(
                "{} needs a secret that is sealed with another key",
                title(row)
            ),
            "Set `MIKROMCP_JOURNAL_KEY` to the key of the machine that made the apply.",
        )
    };
    let is_locked = history.changes.iter().any(|change| change.is_locked);
    let irreversible = history
        .changes
        .iter()
        .find_map(|change| change.irreversible.as_ref());
    let mut beyond_undo = |row: &Fields, how: &str, why: &String| {
        warnings.push(Warning::new(
            WarningCode::Irreversible,
            format!("{} is {how}: {why}", title(row)),
            "Put it back by hand.",
        ))
    };
    let is_readable = |live: &Fields, name: &str| {
        menu.field(name).is_some_and(Field::reads_back) && live.str(name) != MASK
    };
    // A value is ours if some step wrote it. An odd spelling gets the benefit of the doubt.
    let is_ours = |live: &Fields, name: &str| {
        let is_odd = menu.field(name).is_some_and(|field| {
            field.has_unknown_spellings() && field.kind != crate::catalog::Type::Enum
                || field.is(Trait::Secret) && (is_locked || !live.has(name))
                // Nobody chooses a dead link. The guard leaves one where it cannot take a referrer back.
                || live.get(name).is_some_and(|text| field.has_dead_link(text))
        });
        is_odd
            || history.versions().any(|version| {
                holds(menu, live, name, version.get(name))
                    || menu.is_secret(name) && version.str(name) == "auto"
            })
    };

    match (&history.original, &history.live) {
        (None, None) => Vec::new(),
        (None, Some(live)) => {
            let was_written = |name: &str| {
                history
                    .versions()
                    .any(|version| version.get(name).is_some())
            };
            let is_telling = |name: &str| {
                was_written(name)
                    || matches!(name, "comment" | "disabled")
                    || menu.holds_chains() && menu.field(name).is_some_and(Field::is_matcher)
            };
            let names: indexmap::IndexSet<&Name> = live
                .fields
                .iter()
                .chain(history.versions().flat_map(Fields::iter))
                .map(|(name, _)| name)
                .collect();
            let is_sealed = |name: &Name| is_locked && secrets().any(|secret| secret == name);
            let foreign: Vec<String> = names
                .into_iter()
                .filter(|name| {
                    is_telling(name)
                        && !is_sealed(name)
                        && is_readable(&live.fields, name)
                        && !is_ours(&live.fields, name)
                })
                .map(Name::to_string)
                .collect();
            // Removing our own row loses nothing that was there before.
            let step = Step {
                irreversible: false,
                ..Step::remove(menu, live)
            };
            vec![if foreign.is_empty() {
                step
            } else {
                step.failing(edited(&live.fields, foreign))
            }]
        }
        (Some(original), None) => {
            let step = Step::create(
                menu,
                new_id,
                Edit::for_new_row(
                    menu,
                    original
                        .iter()
                        .filter(|(name, _)| menu.field(name).is_some()),
                ),
            );
            match irreversible {
                _ if !history.was_removed() => vec![step.failing(conflict(
                    format!("{} has been removed since", title(original)),
                    "Take back that later change first.",
                ))],
                Some(why) => {
                    beyond_undo(original, "not restored", why);
                    Vec::new()
                }
                None if is_locked => vec![step.failing(locked(original))],
                None => {
                    let unset = step.without_presets(|name| original.get(name).is_none());
                    std::iter::once(step).chain(unset).collect()
                }
            }
        }
        (Some(original), Some(live)) => {
            irreversible
                .filter(|_| !history.was_removed())
                .inspect(|why| beyond_undo(original, "not fully restored", why));
            let names: indexmap::IndexSet<&Name> = history
                .versions()
                .flat_map(Fields::iter)
                .map(|(name, _)| name)
                .collect();
            // A row that has come back under another id is someone else's, unless it is just as it was.
            let is_back =
                history.was_removed() && history.changes.iter().all(|it| it.id != live.id);
            let was_changed = |name: &Name| {
                is_back && is_readable(&live.fields, name)
                    || history
                        .later
                        .iter()
                        .flatten()
                        .any(|version| !holds(menu, version, name, original.get(name)))
            };
            let changed_kind = names
                .iter()
                .any(|name| menu.field_is(name, Trait::Decisive) && was_changed(name));
            let was_dropped = |name: &Name| changed_kind && !live.fields.has(name);
            // The name is the same, but it was another row's, and the guard has removed that.
            let was_relinked = |name: &Name| {
                let is_dead = menu
                    .field(name)
                    .zip(live.fields.get(name))
                    .is_some_and(|(field, text)| field.has_dead_link(text));
                let was_written = |change: &&UndoRecord| {
                    let [before, after] = [&change.before, &change.after]
                        .map(|row| row.as_ref().and_then(|row| row.get(name)));
                    before != after
                };
                is_dead && history.changes.iter().any(was_written)
            };
            let is_due = |name: &&Name| {
                (was_changed(name) || was_dropped(name) || was_relinked(name))
                    && original.str(name) != MASK
                    && menu
                        .field(name)
                        .is_some_and(|field| !field.is(Trait::WriteOnly))
                    && !holds(menu, &live.fields, name, original.get(name))
            };
            let (due, foreign): (Vec<&Name>, Vec<&Name>) =
                names.iter().copied().filter(is_due).partition(|name| {
                    was_dropped(name)
                        || !is_readable(&live.fields, name)
                        || is_ours(&live.fields, name)
                });
            let mut edit = Edit::default();
            due.into_iter()
                .for_each(|name| edit.want(menu, name, original.get(name)));
            let idle = Step::idle(menu, Verb::Update, Some(live));
            match () {
                () if !foreign.is_empty() => {
                    vec![idle.failing(edited(
                        &live.fields,
                        foreign.into_iter().map(Name::to_string).collect(),
                    ))]
                }
                () if is_locked => vec![idle.failing(locked(original))],
                () if edit.is_empty() => Vec::new(),
                () => edit.into_steps(menu, live),
            }
        }
    }
}

/// The names of the rows that come back, by the ids that they had.
fn returning(all: &Histories, snapshot: &Snapshot) -> Renames {
    let mut links = Renames::default();
    for (menu, rows) in all
        .iter()
        .filter_map(|(path, rows)| Some((snapshot.menu(path)?, rows)))
    {
        for (id, history) in rows.iter().filter(|(_, history)| {
            history.live.is_none()
                && history
                    .changes
                    .iter()
                    .all(|change| change.irreversible.is_none())
        }) {
            history
                .original
                .as_ref()
                .and_then(|row| row.get("name"))
                .inspect(|name| links.insert(menu, &Text::from(*id), name));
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
