//! Runs. The applies of one command, one for each router, share a *run id*, by which all of them are undone together.

use jiff::Timestamp;

use super::{Entry, Journals};
use crate::apply::Status;
use crate::base::cipher::random;
use crate::base::text::Printable;
use crate::error::{Code, Error, Hint, Result};

const PREFIX: &str = "run-";

/// Stands for the newest run.
const LAST: &str = "last";

/// The applies that a run id, or `last`, stands for.
#[derive(Debug)]
pub struct Run {
    /// The run id. An apply of an earlier release has none, and goes by its journal id.
    pub id: String,
    /// Oldest first. Those that failed and were undone at once are left out, so it may be empty.
    pub applies: Vec<Entry>,
}

/// A new run id.
pub(crate) fn new_run_id() -> Result<String> {
    let tail =
        random::<4>().map_err(|cause| Error::internal(format!("cannot make a run id: {cause}")))?;
    let time = Timestamp::now().strftime("%Y%m%d-%H%M%S");
    Ok(format!("{PREFIX}{time}-{}", hex::encode(tail)))
}

fn run_of(entry: &Entry) -> &str {
    let header = &entry.header;
    header.run_id.as_ref().unwrap_or(&header.journal_id)
}

impl Journals {
    /// The run that `reference` names; `None` if it is neither a run id nor `last`.
    ///
    /// Only the applies that `is_wanted` accepts count, also in finding the last run.
    pub fn run(&self, reference: &str, is_wanted: impl Fn(&Entry) -> bool) -> Result<Option<Run>> {
        if reference != LAST && !reference.starts_with(PREFIX) {
            return Ok(None);
        }
        let mut entries = self.history();
        entries.retain(is_wanted);
        let newest = if reference == LAST {
            // What was tried on the lab is not what someone means to undo on real routers.
            let is_ours = |entry: &&Entry| entry.header.simulated == self.simulated;
            entries.iter().find(is_ours)
        } else {
            entries.iter().find(|entry| run_of(entry) == reference)
        };
        let Some(id) = newest.map(|entry| run_of(entry).to_owned()) else {
            let message = format!("the journal has no such run as `{}`", Printable(reference));
            let error = Error::hinted(Code::JournalEntryNotFound, message, Hint::ListApplies);
            return Err(error.with("journalId", reference));
        };
        entries.retain(|entry| {
            run_of(entry) == id && !matches!(entry.status, Status::RolledBack | Status::Error)
        });
        entries.reverse();
        Ok(Some(Run {
            id,
            applies: entries,
        }))
    }
}
