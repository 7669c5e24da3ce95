//! What the reply to a batch says of its steps.

use super::batch::Batch;
use crate::base::text::Text;
use crate::error::{Code, Error, Result};
use crate::model::Id;
use crate::plan::{Step, StepId, Verb};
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
}

pub(super) fn read(batch: &Batch, steps: &[Step], reply: Result<Written>) -> Answer {
    let written = match reply {
        Ok(written) => written,
        Err(error) => {
            let doubt = Doubt {
                steps: batch.steps.clone(),
                error,
            };
            return Answer {
                landed: Vec::new(),
                doubt: Some(doubt),
            };
        }
    };
    if batch.steps.iter().any(|id| steps[*id].verb != Verb::Create) {
        let landed = batch.steps.iter().map(|id| (*id, None)).collect();
        return Answer {
            landed,
            doubt: None,
        };
    }
    let (new_rows, complaint) = if batch.is_script(steps) {
        split_output(&written.output)
    } else {
        (written.id.into_iter().collect(), Text::default())
    };
    let (added, rest) = batch.steps.split_at(new_rows.len().min(batch.steps.len()));
    let landed = added
        .iter()
        .zip(new_rows)
        .map(|(step, row)| (*step, Some(row)))
        .collect();
    if rest.is_empty() {
        return Answer {
            landed,
            doubt: None,
        };
    }
    let error = if complaint.is_empty() {
        let message = "the router did not say what it added";
        Error::new(
            Code::ResponseParseError,
            message,
            "Plan again to see what is there.",
        )
        .outcome_unknown()
    } else {
        script_refusal(&complaint)
    };
    Answer {
        landed,
        doubt: Some(Doubt {
            steps: rest.to_vec(),
            error,
        }),
    }
}

/// A script of adds prints the id of each row on a line, and then the router's words if it stopped early.
fn split_output(output: &Text) -> (Vec<Id>, Text) {
    let lines: Vec<&[u8]> = output
        .as_bytes()
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .filter(|line| !line.is_empty())
        .collect();
    let ids: Vec<Id> = lines.iter().map_while(|line| Id::parse(line)).collect();
    let complaint = lines[ids.len()..].join(&b' ');
    (ids, complaint.into())
}
