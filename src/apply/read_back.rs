//! Holds the rows that an apply has written against its steps. Pure.
//!
//! A row that reads back differently is kept, with a warning, if the difference may be a mere habit of the
//! router's and the next plan will still know the row. Otherwise its step fails, and the apply is undone.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::Planned;
use crate::base::text::{HIDDEN, Name, Text};
use crate::catalog::Trait;
use crate::error::{Code, Error, Warning, WarningCode};
use crate::model::identity::chain;
use crate::model::{Fields, Id, Model, Row, Table};
use crate::plan::{Plan, Snapshot, Step, StepId, Unrecognised, Verb, mismatches};

/// What reading the rows back has found.
#[derive(Default)]
pub(super) struct ReadBack {
    /// The steps whose rows are not as planned, in order.
    pub failures: Vec<(StepId, Error)>,
    /// Differences that may only be spellings.
    pub warnings: Vec<Warning>,
    /// The fields that read back otherwise than their step wrote them, whether it fails or not.
    pub differences: Vec<(StepId, Vec<Name>)>,
    /// The failed steps whose rows the next apply would not know, and would add again.
    pub strays: Vec<StepId>,
}

/// Holds every step that wrote against the router as it is `now`. `plan` is the one that was walked.
pub(super) fn read_back(
    plan: &Plan,
    planned: &Planned,
    now: &Snapshot,
    real_id: impl Fn(Id) -> Option<Id>,
) -> ReadBack {
    let mut found = ReadBack::default();
    // Most applies read back as written, and need no second plan.
    let unrecognised = OnceCell::new();
    let is_unrecognised = |step: &Step| {
        unrecognised
            .get_or_init(|| Unrecognised::find(&planned.goal, now, &planned.options))
            .contains(step)
    };
    let may_see_secrets = now.sees_secrets() != Some(false);
    // Only the last word on a row or a field counts, so the steps are taken from the end.
    let mut later: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for (id, step) in StepId::each(&plan.steps).rev() {
        if !step.writes() || step.action.is_command() {
            continue;
        }
        let later = later.entry((&step.menu.path, step.row.id)).or_default();
        let live = real_id(step.row.id).and_then(|row| now.model.table(&step.menu.path)?.get(row));
        match (step.verb, live) {
            (Verb::Remove, Some(_)) => {
                found.fail(id, step, "is still there", DECLARE_WHAT_IT_KEEPS)
            }
            (Verb::Remove, None) => {}
            (_, None) if may_be_gone(step, later) => {}
            (_, None) => found.fail(id, step, "is not there", DECLARE_WHAT_IT_KEEPS),
            (_, Some(live)) => {
                found.compare_fields(id, step, live, later, is_unrecognised);
                if later.is_empty() && may_see_secrets {
                    found.note_empty_secrets(step, &live.fields);
                }
            }
        }
        later.push(step);
    }
    found.compare_order(plan, &now.model, real_id);
    found.failures.sort_by_cached_key(|(id, _)| id.0);
    found
}

const DECLARE_WHAT_IT_KEEPS: &str =
    "RouterOS takes some values and then drops or changes them. Declare what it keeps.";

/// `later` are the steps on the same row that came after this one.
fn may_be_gone(step: &Step, later: &[&Step]) -> bool {
    later.iter().any(|step| step.verb == Verb::Remove) || step.row_expires()
}

/// The fields that a new rule has although nobody wrote them, and that make it another rule for a later plan.
fn filled_in(step: &Step, live: &Fields) -> Vec<Name> {
    let mut names = Vec::new();
    if let Some(new) = &step.row.new
        && step.verb == Verb::Create
        && step.menu.key.is_empty()
    {
        for (name, text) in live.iter() {
            if let Some(field) = step.menu.field(name)
                && field.identifies_rule()
                && new.fields.get(name).is_none()
                && !field.is_as_absent(text)
            {
                names.push(name.clone());
            }
        }
    }
    names
}

/// How the row shows a field, and what to write so that the files agree with it.
fn describe(step: &Step, live: &Fields, field: &Name) -> (String, String) {
    match live.get(field) {
        _ if step.is_secret(field) || step.menu.is_script(field) => (
            format!("reads back with `{field}={HIDDEN}`"),
            format!("write `{field}` as the router shows it"),
        ),
        Some(text) => (
            format!("reads back with `{field}={text}`"),
            format!("write `{field}: \"{text}\"`"),
        ),
        None => (
            format!("reads back without `{field}`"),
            format!("leave `{field}` out"),
        ),
    }
}

impl ReadBack {
    /// Whether there is nothing at all to say.
    pub fn is_as_planned(&self) -> bool {
        self.failures.is_empty() && self.warnings.is_empty() && self.differences.is_empty()
    }

    fn fail(&mut self, id: StepId, step: &Step, what: &str, remedy: &str) {
        let message = format!("{} {what}", step.title());
        let error = Error::new(Code::VerifyFailed, message, remedy);
        self.failures
            .push((id, error.at(step.source()).with("step", id.0)));
    }

    fn warn(&mut self, step: &Step, what: &str, hint: String) {
        const MOST_WARNINGS: usize = 20;
        if self.warnings.len() < MOST_WARNINGS {
            let message = format!("{} {what}", step.title());
            self.warnings.push(
                Warning::new(WarningCode::ReadsBackDifferently, message, hint).at(step.source()),
            );
        }
    }

    fn compare_fields(
        &mut self,
        id: StepId,
        step: &Step,
        live: &Row,
        later: &[&Step],
        is_unrecognised: impl Fn(&Step) -> bool,
    ) {
        let is_rewritten = |field: &Name| {
            later
                .iter()
                .any(|step| step.changed().any(|name| name == field))
        };
        let mut mismatches = mismatches(step, &live.fields);
        mismatches.retain(|mismatch| !is_rewritten(&mismatch.field));
        let mut names = filled_in(step, &live.fields);
        names.retain(|name| !is_rewritten(name));
        names.extend(mismatches.iter().map(|mismatch| mismatch.field.clone()));
        if names.is_empty() {
            return;
        }
        let would_be_copied = is_unrecognised(step);
        if would_be_copied {
            self.strays.push(id);
        }
        for name in &names {
            let (what, advice) = describe(step, &live.fields, name);
            let mismatch = mismatches.iter().find(|mismatch| mismatch.field == *name);
            let means_something_else = match mismatch {
                Some(mismatch) => mismatch.is_certain || mismatch.is_alarming,
                // The router has filled it in, and a matcher that nobody wrote makes another rule.
                None => step.menu.field_is(name, Trait::Restricts),
            };
            if would_be_copied {
                let remedy = format!(
                    "The next apply would not know this row, and might add another. If the router's value is what you mean, {advice}."
                );
                self.fail(id, step, &what, &remedy);
            } else if means_something_else {
                let remedy = format!(
                    "RouterOS takes some values and then drops or changes them. If that is what you mean, {advice}."
                );
                self.fail(id, step, &what, &remedy);
            } else if mismatch.is_some() {
                let hint =
                    format!("If that means the same, {advice}; otherwise every plan will show it.");
                self.warn(step, &what, hint);
            }
        }
        self.differences.push((id, names));
    }

    /// A secret that reads back empty may only be hidden, so its step stands. But nothing has confirmed it.
    fn note_empty_secrets(&mut self, step: &Step, live: &Fields) {
        for (name, written) in step.written() {
            let is_readable_secret = step.menu.field(name).is_some_and(|field| {
                field.is(Trait::Secret) && field.reads_back() && !field.is_as_absent(written)
            });
            let is_empty = live.get(name).is_none_or(Text::is_empty);
            if is_readable_secret
                && !written.is_empty()
                && is_empty
                && !live.hides(&step.menu, name)
            {
                let hint = "If the user has the `sensitive` policy, the router has dropped it. Otherwise it may only be hidden.";
                self.warn(
                    step,
                    &format!("reads back with `{name}` empty"),
                    hint.into(),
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
                    DECLARE_WHAT_IT_KEEPS,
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
