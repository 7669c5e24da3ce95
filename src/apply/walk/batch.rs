//! Neighbouring steps that can go out as one request, and the request for each.

use foldhash::HashMap;

use crate::error::{Error, Result};
use crate::model::{Id, Op};
use crate::plan::{
    Action, Plan, Procedure, ReadyQueue, Step, StepId, Verb, accompany_unsets, sent,
};
use crate::router::Write;
use crate::rsc::{LONGEST_SCRIPT, Script, Statement};

/// Fewer steps than this go one by one, where each gets the router's own answer.
pub(super) const SMALLEST: usize = 8;
/// Adds that may overlap go as scripts only in bulk: REST takes one request at a time.
pub(super) const BULK: usize = 500;
const LARGEST: usize = 100;

/// The steps of one request, in order.
pub(super) struct Batch {
    pub steps: Vec<StepId>,
    /// They go as a script, which runs them in turn. Otherwise they share one command.
    pub is_script: bool,
    /// It waits for this many batches at the start of its round, whatever their steps are.
    pub follows: usize,
    /// It is meant to run after the batches before it, but need not wait for their replies.
    pub is_aside: bool,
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
pub(super) fn divide(plan: &Plan, runnable: &[StepId]) -> Vec<Batch> {
    let steps = &plan.steps;
    let mut batches = Vec::new();
    for alike in runnable.chunk_by(|a, b| can_join(&steps[*a], &steps[*b])) {
        if !is_worth_joining(plan, alike) {
            batches.extend(alike.iter().map(|id| Batch::command(vec![*id])));
        } else if steps[alike[0]].verb == Verb::Create {
            batches.extend(into_scripts(steps, alike));
        } else {
            batches.extend(
                alike
                    .chunks(LARGEST)
                    .map(|ids| Batch::command(ids.to_vec())),
            );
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
        let line_length = sent::length(&steps[id]);
        if let Some(batch) = batches.last_mut()
            && let (Some(script), Some(line)) = (script_length, line_length)
            && batch.steps.len() < LARGEST
            && script + line <= LONGEST_SCRIPT
        {
            batch.steps.push(id);
            batch.is_script = true;
            script_length = Some(script + line);
        } else {
            batches.push(Batch::command(vec![id]));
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
        edges.extend((0..batch.follows).map(|first| (first, number)));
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

fn too_early() -> Error {
    Error::internal("a step ran before the row that it needs was created")
}

impl Batch {
    pub fn command(steps: Vec<StepId>) -> Self {
        Self {
            steps,
            is_script: false,
            follows: 0,
            is_aside: false,
        }
    }

    pub fn script(steps: Vec<StepId>) -> Self {
        Self {
            steps,
            is_script: true,
            follows: 0,
            is_aside: false,
        }
    }

    /// Its one step and that step's procedure, if it has one.
    pub fn procedure<'a>(&self, steps: &'a [Step]) -> Option<(StepId, &'a Procedure)> {
        let id = *self.steps.first()?;
        Some((id, steps[id].procedure()?))
    }

    pub fn members<'a>(&self, steps: &'a [Step]) -> Vec<&'a Step> {
        self.steps.iter().map(|id| &steps[*id]).collect()
    }

    /// The lines of each step, for a script.
    pub fn lines(
        &self,
        steps: &[Step],
        real_id: impl Fn(Id) -> Option<Id>,
    ) -> Result<Vec<Vec<Statement>>> {
        sent::lines(&self.members(steps), real_id).ok_or_else(too_early)
    }

    pub fn request(&self, steps: &[Step], real_id: impl Fn(Id) -> Option<Id>) -> Result<Write> {
        if self.is_script {
            let lines = self.lines(steps, real_id)?.into_iter().flatten();
            return Ok(Write::script(Script(lines.collect()).to_string().into()));
        }
        let real = |id: Id| real_id(id).ok_or_else(too_early);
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
        Ok(match &step.action {
            Action::Nothing => {
                return Err(Error::internal("a step with nothing to write was sent"));
            }
            Action::Procedure { .. } => {
                return Err(Error::internal("a procedure was sent as one request"));
            }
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
