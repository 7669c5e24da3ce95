//! What the reply to a batch says of its steps.

use super::batch::Batch;
use crate::error::{Code, Error, Result};
use crate::model::Id;
use crate::plan::{Step, StepId, Verb, sent};
use crate::router::{Written, script_refusal};

pub(super) struct Answer {
    /// The steps that are done, each with the id of the row that it added.
    pub landed: Vec<(StepId, Option<Id>)>,
    /// The rest, if there are any.
    pub doubt: Option<Doubt>,
}

/// Steps whose request failed. Any of them may have landed all the same.
pub(super) struct Doubt {
    pub steps: Vec<StepId>,
    pub error: Error,
    /// They were in a script, so each ran only if those before it had.
    pub is_script: bool,
    /// The step at whose line the router could not compile their script, so that none of them ran.
    pub miscompiled: Option<StepId>,
}

pub(super) fn read(batch: &Batch, steps: &[Step], reply: Result<Written>) -> Answer {
    let (receipts, error) = match reply {
        Ok(written) => receipts(batch, steps, &written),
        Err(error) => (Vec::new(), Some(error)),
    };
    let (done, rest) = batch.steps.split_at(receipts.len());
    let doubt = (!rest.is_empty()).then(|| {
        let error = error.unwrap_or_else(no_receipt);
        Doubt {
            steps: rest.to_vec(),
            is_script: batch.is_script,
            miscompiled: miscompiled(batch, steps, &error).filter(|_| done.is_empty()),
            error,
        }
    });
    Answer {
        landed: done.iter().copied().zip(receipts).collect(),
        doubt,
    }
}

/// Up to 7.22, a field that the router does not know is a syntax error, and its only clue is the line.
fn miscompiled(batch: &Batch, steps: &[Step], error: &Error) -> Option<StepId> {
    let members = batch.members(steps);
    // A cut-over's script has further lines around those of its steps.
    if !batch.is_script || members.iter().any(|step| step.is_cut_over()) {
        return None;
    }
    let (_, place) = error.message.rsplit_once("(line ")?;
    let (line, _) = place.split_once(" column ")?;
    let line: usize = line.parse().ok()?;
    let mut last_line = 0;
    for (id, lines) in batch.steps.iter().zip(sent::lines(&members, Some)?) {
        last_line += lines.len();
        if line <= last_line {
            return Some(*id);
        }
    }
    None
}

/// For each step that is done, the id of its new row. And the router's refusal, if that stopped a script.
fn receipts(batch: &Batch, steps: &[Step], written: &Written) -> (Vec<Option<Id>>, Option<Error>) {
    if batch.is_script {
        let output = sent::Output::read(&written.output, &batch.members(steps));
        let refusal = (!output.complaint.is_empty()).then(|| script_refusal(&output.complaint));
        return (output.receipts, refusal);
    }
    if batch.steps.iter().any(|id| steps[*id].verb == Verb::Create) {
        (written.id.into_iter().map(Some).collect(), None)
    } else {
        (vec![None; batch.steps.len()], None)
    }
}

fn no_receipt() -> Error {
    let message = "the router did not say what it did";
    let remedy = "Plan again to see what is there.";
    Error::new(Code::ResponseParseError, message, remedy).outcome_unknown()
}
