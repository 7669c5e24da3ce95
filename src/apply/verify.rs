//! Holds the router's rows against the steps: whether one landed, and whether all read back. Pure.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::base::text::{HIDDEN, Name};
use crate::catalog::{Field, Trait};
use crate::error::{Code, Error, Warning, WarningCode};
use crate::model::identity::chain;
use crate::model::{Fields, Id, MASK, Model, Op, Row, Table};
use crate::plan::{Plan, Step, StepId, Verb, mismatches};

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

fn is_as_written(step: &Step, live: &Fields) -> bool {
    !mismatches(step, live)
        .iter()
        .any(|mismatch| mismatch.is_certain)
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
    (!is_hidden || was_cleared) && step.menu.field(name).is_none_or(Field::reads_back)
}

/// What reading the rows back has found.
#[derive(Default)]
pub(super) struct ReadBack {
    /// The steps whose rows are not as planned, in order.
    pub failures: Vec<(StepId, Error)>,
    /// Differences that may only be spellings.
    pub warnings: Vec<Warning>,
}

/// Holds every step that wrote against the router as it is `now`.
pub(super) fn read_back(plan: &Plan, now: &Model, real_id: impl Fn(Id) -> Option<Id>) -> ReadBack {
    let mut found = ReadBack::default();
    // Only the last word on a row or a field counts, so the steps are taken from the end.
    let mut later: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for (id, step) in StepId::each(&plan.steps).rev() {
        if !step.writes() || step.action.is_command() {
            continue;
        }
        let later = later.entry((&step.menu.path, step.row.id)).or_default();
        let live = real_id(step.row.id).and_then(|row| now.table(&step.menu.path)?.get(row));
        match (step.verb, live) {
            (Verb::Remove, Some(_)) => found.fail(id, step, "is still there"),
            (Verb::Remove, None) => {}
            (_, None) if may_be_gone(step, later) => {}
            (_, None) => found.fail(id, step, "is not there"),
            (_, Some(live)) => found.compare_fields(id, step, live, later),
        }
        later.push(step);
    }
    found.compare_order(plan, now, real_id);
    found.failures.sort_by_key(|(id, _)| *id);
    found
}

/// `later` are the steps on the same row that came after this one.
fn may_be_gone(step: &Step, later: &[&Step]) -> bool {
    later.iter().any(|step| step.verb == Verb::Remove)
        || step
            .row
            .new
            .as_ref()
            .is_some_and(|new| new.fields.expires(&step.menu))
}

impl ReadBack {
    fn fail(&mut self, id: StepId, step: &Step, what: &str) {
        let remedy =
            "RouterOS takes some values and then drops or changes them. Declare what it keeps.";
        let error = Error::new(
            Code::VerifyFailed,
            format!("{} {what}", step.title()),
            remedy,
        );
        self.failures
            .push((id, error.at(step.source()).with("step", id.0)));
    }

    fn compare_fields(&mut self, id: StepId, step: &Step, live: &Row, later: &[&Step]) {
        const MOST_WARNINGS: usize = 20;
        for mismatch in mismatches(step, &live.fields) {
            let field = &mismatch.field;
            if later
                .iter()
                .any(|step| step.changed().any(|name| name == field))
            {
                continue;
            }
            let what = if step.is_secret(field) || step.menu.is_script(field) {
                format!("reads back with `{field}={HIDDEN}`")
            } else if let Some(text) = live.fields.get(field) {
                format!("reads back with `{field}={text}`")
            } else {
                format!("reads back without `{field}`")
            };
            if mismatch.is_certain {
                self.fail(id, step, &what);
            } else if self.warnings.len() < MOST_WARNINGS {
                let message = format!("{} {what}", step.title());
                let hint =
                    "If that means the same, declare it so; otherwise every plan will show it.";
                self.warnings.push(
                    Warning::new(WarningCode::ReadsBackDifferently, message, hint)
                        .at(step.source()),
                );
            }
        }
    }

    /// A table that is out of order fails the last step that placed a rule in it.
    fn compare_order(&mut self, plan: &Plan, now: &Model, real_id: impl Fn(Id) -> Option<Id>) {
        let mut last_placed: HashMap<&Name, StepId> = HashMap::default();
        for (id, step) in StepId::each(&plan.steps) {
            if step.anchor().is_some() {
                last_placed.insert(&step.menu.path, id);
            }
        }
        for expected in plan.after.iter().flat_map(Model::tables) {
            let path = &expected.menu().path;
            if let Some(&id) = last_placed.get(path)
                && let Some(live) = now.table(path)
                && !is_in_order(expected, live, &real_id)
            {
                self.fail(
                    id,
                    &plan.steps[id],
                    "or a rule near it is not where the plan put it",
                );
            }
        }
    }
}

/// Whether the rules of each chain come in the expected order. Other rows may lie between them.
fn is_in_order(expected: &Table, live: &Table, real_id: impl Fn(Id) -> Option<Id>) -> bool {
    let positions: HashMap<Id, usize> = live
        .rows()
        .enumerate()
        .map(|(position, row)| (row.id, position))
        .collect();
    let mut last_in_chain: HashMap<&[u8], usize> = HashMap::default();
    for row in expected.rows() {
        if !row.fields.is_routers_own()
            && let Some(&position) = real_id(row.id).and_then(|id| positions.get(&id))
            && let Some(previous) =
                last_in_chain.insert(chain(expected.menu(), &row.fields), position)
            && previous >= position
        {
            return false;
        }
    }
    true
}
