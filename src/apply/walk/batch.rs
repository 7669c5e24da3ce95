//! Neighbouring steps that can go out as one request, and the request for each.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::model::{Id, Op};
use crate::plan::Action;
use crate::plan::{Plan, Step, Verb, accompany_unsets, arguments};
use crate::router::Write;
use crate::rsc::{Command, Expression, LONGEST_SCRIPT, Script, Statement};

/// Fewer steps than this go one by one, where each gets the router's own answer.
const SMALLEST: usize = 8;
/// Adds that may overlap go as scripts only in bulk: REST takes one request at a time.
const BULK: usize = 500;
const LARGEST: usize = 100;

/// Steps of one stage, in order.
pub(super) struct Batch(pub Vec<usize>);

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

fn can_join(a: &Step, b: &Step) -> bool {
    a.menu.path == b.menu.path
        && !a.action.is_command()
        && !b.action.is_command()
        && match (a.op(), b.op()) {
            (Some(Op::Add { .. }), Some(Op::Add { .. })) => true,
            (Some(Op::Remove { id: x }), Some(Op::Remove { id: y })) => {
                !x.is_planned() && !y.is_planned()
            }
            (Some(Op::Move { before: x, .. }), Some(Op::Move { before: y, .. })) => x == y,
            (
                Some(Op::Set {
                    fields: x,
                    unset: p,
                    ..
                }),
                Some(Op::Set {
                    fields: y,
                    unset: q,
                    ..
                }),
            ) => x == y && p == q && !x.is_empty() && a.row.id != b.row.id,
            _ => false,
        }
}

/// Divides the runnable steps of one stage.
pub(super) fn divide(plan: &Plan, stage: Range<usize>) -> Vec<Batch> {
    let steps = &plan.steps;
    let runnable: Vec<usize> = stage
        .filter(|at| steps[*at].writes() && steps[*at].error.is_none())
        .collect();
    let mut batches = Vec::new();
    for run in runnable.chunk_by(|a, b| can_join(&steps[*a], &steps[*b])) {
        let first = &steps[run[0]];
        let is_sequence = plan.is_chained() || first.anchor().is_some();
        // The order in which a router takes a list of ids is not known, so those must be independent.
        let is_independent = || {
            plan.is_chained()
                || run
                    .iter()
                    .all(|at| steps[*at].depends_on.iter().all(|first| *first < run[0]))
        };
        let is_worth_it = match first.verb {
            Verb::Create => run.len() >= if is_sequence { SMALLEST } else { BULK },
            Verb::Move => true,
            Verb::Update | Verb::Remove => run.len() >= SMALLEST && is_independent(),
        };
        let (mut length, mut is_open) = (0, false);
        for &at in run {
            let size = if first.verb == Verb::Create && is_worth_it {
                script_line(&steps[at]).map(|line| line.to_string().len() + 1)
            } else {
                is_worth_it.then_some(0)
            };
            match (batches.last_mut(), size) {
                (Some(Batch(members)), Some(size))
                    if is_open && members.len() < LARGEST && length + size <= LONGEST_SCRIPT =>
                {
                    members.push(at);
                    length += size;
                }
                _ => {
                    batches.push(Batch(vec![at]));
                    (length, is_open) = (size.unwrap_or(0), size.is_some());
                }
            }
        }
    }
    batches
}

impl Batch {
    /// A script adds its rows in order, prints each id, and stops at the first refusal.
    pub fn is_script(&self, steps: &[Step]) -> bool {
        self.0.len() > 1 && self.0.iter().all(|at| steps[*at].verb == Verb::Create)
    }

    /// The script that adds all the rows, or else the action of the first step, which the others share.
    fn action<'a>(&self, steps: &'a [Step]) -> Cow<'a, Action> {
        if self.is_script(steps) {
            let lines = self.0.iter().filter_map(|at| script_line(&steps[*at]));
            return Cow::Owned(Action::Script(Script(lines.collect())));
        }
        self.0.first().map_or(Cow::Owned(Action::Nothing), |first| {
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
            self.0
                .iter()
                .map(|at| real(steps[*at].row.id))
                .collect::<Result<Vec<Id>>>()
        };
        let Some(step) = self.0.first().map(|first| &steps[*first]) else {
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
