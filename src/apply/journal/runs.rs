//! Runs. The applies of one command, one for each router, share a *run id*, by which all of them are undone together.

use foldhash::HashSet;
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
    /// For `last`: the rollback of this run that did not get through. `applies` are then those that it left.
    pub unfinished_rollback: Option<String>,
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

/// The applies of the run `id` that have left something on their routers, oldest first.
fn run_among(history: &[Entry], id: &str) -> Run {
    let mut applies = Vec::new();
    for entry in history.iter().rev() {
        if run_of(entry) == id && entry.status.leaves_something() {
            applies.push(entry.clone());
        }
    }
    Run {
        id: id.to_owned(),
        applies,
        unfinished_rollback: None,
    }
}

/// The applies that stand undone. A rollback counts unless it was itself undone, which is known by then, since
/// `history` has the newest first.
fn undone(history: &[Entry]) -> HashSet<&String> {
    let mut undone = HashSet::default();
    for Entry { header, status } in history {
        if *status == Status::Applied && !undone.contains(&header.journal_id) {
            undone.extend(&header.undoes);
        }
    }
    undone
}

/// What `last` means, where `newest` is the newest apply. Whoever repeats a rollback that did not get through wants
/// the rest undone, and not the change back on the routers that are rid of it.
fn last_run(history: &[Entry], newest: &Entry) -> Result<Run> {
    let id = run_of(newest);
    let is_undone_by_it =
        |entry: &&Entry| Some(&entry.header.journal_id) == newest.header.undoes.as_ref();
    let Some(original) = history.iter().find(is_undone_by_it) else {
        return Ok(run_among(history, id));
    };
    let mut rest = run_among(history, run_of(original));
    let undone = undone(history);
    rest.applies
        .retain(|entry| !undone.contains(&entry.header.journal_id));
    if rest.applies.is_empty() {
        return Ok(run_among(history, id));
    }
    // A router that was never reached has no journal, so this may as well have been meant for one router alone.
    let attempts = history.iter().filter(|entry| run_of(entry) == id).count();
    if attempts == 1 && newest.status == Status::Applied {
        let (id, original) = (Printable(id), Printable(&rest.id));
        let message = format!(
            "`last` is ambiguous: the newest run took `{original}` back on only one of its routers"
        );
        let remedy = format!(
            "Roll back `{original}` to undo it on the others too, or `{id}` to put it back on that one."
        );
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    rest.unfinished_rollback = Some(id.to_owned());
    Ok(rest)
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
        let Some(newest) = newest else {
            let message = format!("the journal has no such run as `{}`", Printable(reference));
            let error = Error::hinted(Code::JournalEntryNotFound, message, Hint::ListApplies);
            return Err(error.with("journalId", reference));
        };
        if reference == LAST {
            return last_run(&entries, newest).map(Some);
        }
        Ok(Some(run_among(&entries, reference)))
    }
}
