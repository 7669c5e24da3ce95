//! Neighbouring steps that can go out as one request, and the request for each.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::error::{Error, Result};
use crate::model::{Id, Op};
use crate::plan::{
    Action, Plan, ReadyQueue, Stage, Step, StepId, Verb, accompany_unsets, arguments,
};
use crate::router::Write;
use crate::rsc::{Command, Expression, LONGEST_SCRIPT, Script, Statement};

/// Fewer steps than this go one by one, where each gets the router's own answer.
const SMALLEST: usize = 8;
/// Adds that may overlap go as scripts only in bulk: REST takes one request at a time.
const BULK: usize = 500;
const LARGEST: usize = 100;

/// Steps of one stage, in order.
pub(super) struct Batch {
    pub steps: Vec<StepId>,
}

/// The line that adds the step's row and prints its id. A row with a secret is never in a script.
fn script_line(step: &Step) -> Option<Statement> {
    let Some(Op::Add { fields, before }) = step.op() else {
        return None;
    };
    if fields.iter().any(|(name, _)| step.is_secret(name)) || before.is_some_and(Id::is_planned) {
        return None;
    }
    let mut add = Command::new(&step.menu.path, "add").with_all(arguments(&step.menu, fields)?);
    if let Some(before) = before {
        add = add.with("place-before", Expression::word(before));
    }
    Some(Statement::put(add))
}

/// Whether one request could do both steps.
fn can_join(a: &Step, b: &Step) -> bool {
    let (Action::Row(first), Action::Row(second)) = (&a.action, &b.action) else {
        return false;
    };
    if a.menu.path != b.menu.path {
        return false;
    }
    match (first, second) {
        (Op::Add { .. }, Op::Add { .. }) => true,
        (Op::Remove { id }, Op::Remove { id: other }) => !id.is_planned() && !other.is_planned(),
        (Op::Move { before, .. }, Op::Move { before: other, .. }) => before == other,
        (
            Op::Set { fields, unset, .. },
            Op::Set {
                fields: other_fields,
                unset: other_unset,
                ..
            },
        ) => {
            fields == other_fields
                && unset == other_unset
                && !fields.is_empty()
                && a.row.id != b.row.id
        }
        _ => false,
    }
}

/// Divides the runnable steps of one stage.
pub(super) fn divide(plan: &Plan, stage: &Stage) -> Vec<Batch> {
    let steps = &plan.steps;
    let runnable: Vec<StepId> = stage
        .steps()
        .filter(|id| steps[*id].writes() && steps[*id].error.is_none())
        .collect();
    let mut batches = Vec::new();
    for alike in runnable.chunk_by(|a, b| can_join(&steps[*a], &steps[*b])) {
        if !is_worth_joining(plan, alike) {
            batches.extend(alike.iter().map(|id| Batch { steps: vec![*id] }));
        } else if steps[alike[0]].verb == Verb::Create {
            batches.extend(into_scripts(steps, alike));
        } else {
            batches.extend(alike.chunks(LARGEST).map(|ids| Batch {
                steps: ids.to_vec(),
            }));
        }
    }
    batches
}

/// `alike` are neighbours that could all be joined, and there is at least one.
fn is_worth_joining(plan: &Plan, alike: &[StepId]) -> bool {
    let first = &plan.steps[alike[0]];
    match first.verb {
        // The ids of the new rows come back as the script's output.
        Verb::Create if !plan.can_read_script_output() => false,
        Verb::Create if plan.is_chained() || first.anchor().is_some() => alike.len() >= SMALLEST,
        Verb::Create => alike.len() >= BULK,
        Verb::Move => true,
        // The order in which a router takes a list of ids is not known, so none may wait for another.
        Verb::Update | Verb::Remove => {
            let mut awaited = alike.iter().flat_map(|id| &plan.steps[*id].depends_on);
            alike.len() >= SMALLEST
                && (plan.is_chained() || awaited.all(|number| StepId(*number) < alike[0]))
        }
    }
}

/// Fills one script after another with the adds. One that cannot be in a script goes alone, in its turn.
fn into_scripts(steps: &[Step], adds: &[StepId]) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    // The length of the last batch as a script; `None` if it is none.
    let mut script_length = None;
    for &id in adds {
        let line_length = script_line(&steps[id]).map(|line| line.to_string().len() + 1);
        if let Some(batch) = batches.last_mut()
            && let (Some(script), Some(line)) = (script_length, line_length)
            && batch.steps.len() < LARGEST
            && script + line <= LONGEST_SCRIPT
        {
            batch.steps.push(id);
            script_length = Some(script + line);
        } else {
            batches.push(Batch { steps: vec![id] });
            script_length = line_length;
        }
    }
    batches
}

/// The order in which the batches may go out. An item of the queue is an index into `batches`.
pub(super) fn queue(plan: &Plan, batches: &[Batch]) -> ReadyQueue<usize> {
    let mut batch_of: HashMap<StepId, usize> = HashMap::default();
    for (number, batch) in batches.iter().enumerate() {
        batch_of.extend(batch.steps.iter().map(|id| (*id, number)));
    }
    let mut edges = Vec::new();
    for (number, batch) in batches.iter().enumerate() {
        if plan.is_chained() && number > 0 {
            edges.push((number - 1, number));
        }
        for awaited in batch
            .steps
            .iter()
            .flat_map(|id| &plan.steps[*id].depends_on)
        {
            // A step of an earlier stage has no batch here, and is done already.
            if let Some(&first) = batch_of.get(&StepId(*awaited))
                && first != number
            {
                edges.push((first, number));
            }
        }
    }
    ReadyQueue::new(vec![(); batches.len()], edges)
}

impl Batch {
    /// A script adds its rows in order, prints each id, and stops at the first refusal.
    pub fn is_script(&self, steps: &[Step]) -> bool {
        self.steps.len() > 1 && self.steps.iter().all(|id| steps[*id].verb == Verb::Create)
    }

    /// The script that adds all the rows, or else the action of the first step, which the others share.
    fn action<'a>(&self, steps: &'a [Step]) -> Cow<'a, Action> {
        if self.is_script(steps) {
            let lines = self.steps.iter().filter_map(|id| script_line(&steps[*id]));
            return Cow::Owned(Action::Script(Script(lines.collect())));
        }
        self.steps
            .first()
            .map_or(Cow::Owned(Action::Nothing), |first| {
                Cow::Borrowed(&steps[*first].action)
            })
    }

    pub fn request(&self, steps: &[Step], real_id: impl Fn(Id) -> Option<Id>) -> Result<Write> {
        let real = |id: Id| {
            real_id(id).ok_or_else(|| {
                Error::internal("a step ran before the row that it needs was created")
            })
        };
        let ids = || {
            self.steps
                .iter()
                .map(|id| real(steps[*id].row.id))
                .collect::<Result<Vec<Id>>>()
        };
        let Some(step) = self.steps.first().map(|first| &steps[*first]) else {
            return Err(Error::internal("a batch has no step"));
        };
        let menu = step.menu.path.clone();
        Ok(match &*self.action(steps) {
            Action::Nothing => {
                return Err(Error::internal("a step with nothing to write was sent"));
            }
            Action::Script(script) => Write::script(script.to_string().into()),
            Action::Command { verb, .. } => {
                Write::command(menu, verb.clone(), [(".id", real(step.row.id)?)].into())
            }
            Action::Row(Op::Add { fields, before }) => {
                Write::add(menu, fields.clone(), before.map(real).transpose()?)
            }
            Action::Row(Op::Set { fields, unset, .. }) => {
                let mut fields = fields.clone();
                if let Some(old) = &step.row.old {
                    accompany_unsets(&step.menu, &mut fields, &old.fields);
                }
                Write::set(menu, &ids()?, fields, unset)
            }
            Action::Row(Op::Move { before, .. }) => {
                Write::move_rows(menu, &ids()?, before.map(real).transpose()?)
            }
            Action::Row(Op::Remove { .. }) => Write::remove(menu, &ids()?),
        })
    }
}
