//! Holds the router's rows against the steps: whether one landed, and whether all read back. Pure.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::base::text::{HIDDEN, Name};
use crate::catalog::{Field, Kind, Trait};
use crate::error::{Code, Error, Warning, WarningCode};
use crate::model::identity::chain;
use crate::model::{Fields, Id, MASK, Model, Op, Table};
use crate::plan::{Plan, Step, Verb, mismatches};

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
    let is_as_written = |live: &Fields| {
        !mismatches(step, live)
            .iter()
            .any(|mismatch| mismatch.is_certain)
    };
    let live = real_id(step.row.id).and_then(|id| now.get(id));
    match (step.op(), live) {
        _ if step.action.is_command() => Landing::Unknown,
        (Some(Op::Add { fields, .. }), _) => {
            let is_ours = |live: &Fields| {
                is_as_written(live)
                    && !live.is_temporary()
                    && (!live.is_true("dynamic") || fields.expires(&step.menu))
            };
            let candidates = now
                .rows()
                .filter(|row| is_new(row.id) && is_ours(&row.fields));
            // A rule with more matchers has all that we wrote too.
            candidates
                .min_by_key(|row| {
                    (
                        mismatches(step, &row.fields).len(),
                        row.fields.settings(&step.menu).count(),
                    )
                })
                .map_or(Landing::Absent, |row| Landing::Landed(Some(row.id)))
        }
        (Some(Op::Remove { .. }), None) => Landing::Landed(None),
        (Some(Op::Set { .. }), Some(live)) => {
            let is_readable = |name: &&Name| {
                // A secret that reads as empty may be hidden.
                let is_hidden = step.menu.field_is(name, Trait::Secret)
                    && matches!(live.fields.str(name), "" | MASK);
                let was_cleared = !live.fields.has(name)
                    && step
                        .row
                        .old
                        .as_ref()
                        .is_some_and(|old| old.fields.has(name));
                (!is_hidden || was_cleared) && step.menu.field(name).is_none_or(Field::reads_back)
            };
            let is_as_before = |name: &Name| {
                step.row.old.as_ref().is_some_and(|old| {
                    old.fields.canonical(&step.menu, name)
                        == live.fields.canonical(&step.menu, name)
                })
            };
            match () {
                () if !step.changed().any(|name| is_readable(&name)) => Landing::Unknown,
                () if step.changed().filter(is_readable).all(is_as_before) => Landing::Absent,
                () if is_as_written(&live.fields) => Landing::Landed(None),
                () => Landing::Partly,
            }
        }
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

/// The steps that do not read back, and doubts that may only be spellings.
pub(super) fn read_back(
    plan: &Plan,
    now: &Model,
    real_id: impl Fn(Id) -> Option<Id>,
) -> (Vec<(usize, Error)>, Vec<Warning>) {
    let (mut failures, mut warnings) = (Vec::new(), Vec::new());
    let mut fail = |at: usize, what: String| {
        let step = &plan.steps[at];
        let remedy =
            "RouterOS takes some values and then drops or changes them. Declare what it keeps.";
        failures.push((
            at,
            Error::new(
                Code::VerifyFailed,
                format!("{} {what}", step.title()),
                remedy,
            )
            .at(step.source())
            .with("step", at),
        ));
    };
    // Only the last word on a row or a field counts.
    let mut later: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for (at, step) in plan
        .steps
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, step)| step.writes() && !step.action.is_command())
    {
        let later = later.entry((&step.menu.path, step.row.id)).or_default();
        match (
            step.verb,
            real_id(step.row.id).and_then(|id| now.table(&step.menu.path)?.get(id)),
        ) {
            (Verb::Remove, Some(_)) => fail(at, "is still there".into()),
            (Verb::Remove, None) => {}
            (_, None)
                if later.iter().any(|step| step.verb == Verb::Remove)
                    || step
                        .row
                        .new
                        .as_ref()
                        .is_some_and(|new| new.fields.expires(&step.menu)) => {}
            (_, None) => fail(at, "is not there".into()),
            (_, Some(live)) => {
                for mismatch in mismatches(step, &live.fields)
                    .into_iter()
                    .filter(|mismatch| {
                        !later
                            .iter()
                            .any(|step| step.changed().any(|name| *name == mismatch.field))
                    })
                {
                    let shown = if step.is_secret(&mismatch.field)
                        || step.menu.is_script(&mismatch.field)
                    {
                        Some(HIDDEN.into())
                    } else {
                        live.fields.get(&mismatch.field).cloned()
                    };
                    let what = shown
                        .map_or(format!("reads back without `{}`", mismatch.field), |text| {
                            format!("reads back with `{}={text}`", mismatch.field)
                        });
                    if mismatch.is_certain {
                        fail(at, what);
                    } else if warnings.len() < 20 {
                        warnings.push(
                            Warning::new(
                                WarningCode::ReadsBackDifferently,
                                format!("{} {what}", step.title()),
                                "If that means the same, declare it so; otherwise every plan will show it.",
                            )
                            .at(step.source()),
                        );
                    }
                }
            }
        }
        later.push(step);
    }
    let placed: HashMap<&Name, usize> = plan
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.anchor().is_some())
        .map(|(at, step)| (&step.menu.path, at))
        .collect();
    for expected in plan
        .after
        .iter()
        .flat_map(Model::tables)
        .filter(|table| table.menu().kind == Kind::Ordered)
    {
        let path = &expected.menu().path;
        if let (Some(at), Some(live)) = (placed.get(path), now.table(path))
            && !is_in_order(expected, live, &real_id)
        {
            fail(*at, "or a rule near it is not where the plan put it".into());
        }
    }
    failures.sort_by_key(|(at, _)| *at);
    (failures, warnings)
}

fn is_in_order(expected: &Table, live: &Table, real_id: impl Fn(Id) -> Option<Id>) -> bool {
    let positions: HashMap<Id, usize> = live
        .rows()
        .enumerate()
        .map(|(at, row)| (row.id, at))
        .collect();
    let mut last: HashMap<&[u8], usize> = HashMap::default();
    let rows = expected.rows().filter(|row| !row.fields.is_routers_own());
    rows.filter_map(|row| {
        Some((
            chain(expected.menu(), &row.fields),
            *positions.get(&real_id(row.id)?)?,
        ))
    })
    .all(|(chain, at)| last.insert(chain, at).is_none_or(|previous| previous < at))
}
