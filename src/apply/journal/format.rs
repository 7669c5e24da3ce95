//! The lines of a journal file, and the errors of reading and writing them.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::apply::{Device, Status};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::desired::Check;
use crate::error::{Code, Error, Result};
use crate::files::private;
use crate::live::Baseline;
use crate::model::Id;
use crate::plan::{Counts, Summary, UndoRecord};

pub(super) const FORMAT_VERSION: u32 = 2;
/// A record holds one row and a few of its neighbours, or a list of step numbers.
const LONGEST_RECORD: u64 = 16 << 20;

/// The first line of a journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub(crate) format_version: u32,
    /// The id with which the apply can be rolled back.
    pub journal_id: String,
    /// What it shares with the other applies of its command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    /// The router that it was made on.
    pub router_id: String,
    /// When it began.
    pub started_at: Timestamp,
    /// Who made it.
    pub identity: String,
    /// The apply that this one rolled back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// It was made on a router of `--lab`, which may bear a real one's id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) simulated: bool,
    /// Its plan in numbers.
    pub summary: Summary,
    /// How many steps the plan had, with those that had nothing to write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) steps: Option<usize>,
    pub(crate) menus: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Record {
    Device(Device),
    HeldBefore(HeldBefore),
    Step {
        step: usize,
        change: Box<UndoRecord>,
        /// The secret fields and scripts of `before` and `after`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sealed: Option<String>,
    },
    Created {
        step: usize,
        id: Id,
    },
    NotWritten(Vec<usize>),
    Pruned,
    End(Status),
}

/// What held before an apply with checks. Its rollback must bring that back.
///
/// A check that failed then is left out: it may be about the very thing that the apply added.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct HeldBefore {
    pub checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
}

/// One line of `history`.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// What was known when it began.
    #[serde(flatten)]
    pub header: Header,
    /// How it ended.
    pub status: Status,
}

pub(super) fn line(buffer: &mut Vec<u8>, record: &impl Serialize) {
    if serde_json::to_writer(&mut *buffer, record).is_ok() {
        buffer.push(b'\n');
    }
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let remedy = "Nothing is written to a router without its undo record. Free some space, or point `MIKROMCP_DATA_DIR` at a writable folder.";
    Error::new(
        Code::JournalWriteFailed,
        format!("cannot write the journal {}: {cause}", path.display()),
        remedy,
    )
}

pub(super) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::SnapshotFailed,
        format!("cannot read the journal {}: {cause}", path.display()),
        "Use an undamaged copy, or a release of mikromcp as new as the one that wrote it.",
    )
}

/// For any stored file: one that is too large is not merely unreadable.
pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    if cause.kind() != io::ErrorKind::FileTooLarge {
        return Error::unreadable(path, cause);
    }
    let message = format!("cannot read {}: {cause}", path.display());
    Error::new(
        Code::LimitExceeded,
        message,
        "Check that this is the file that mikromcp wrote.",
    )
}

/// Reads the next line into `text`, which is empty at the end of the file.
pub(super) fn read_record(file: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<()> {
    text.clear();
    if file.take(LONGEST_RECORD).read_until(b'\n', text)? as u64 == LONGEST_RECORD {
        let message = format!("it has a line of more than {} MiB", LONGEST_RECORD >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

impl Header {
    /// Refuses a router that goes by another id than the one that the apply was made on.
    pub(crate) fn check_router(&self, router_id: &str) -> Result<()> {
        if self.router_id == router_id {
            return Ok(());
        }
        let message = format!(
            "the apply `{}` was not made on {}",
            Printable(&self.journal_id),
            Printable(router_id)
        );
        let remedy = "Roll it back on the router that its history entry names.";
        Err(Error::new(Code::JournalEntryNotFound, message, remedy))
    }

    /// Refuses the `N` of an `ID.N` that is no step of this apply.
    pub(super) fn check_step(&self, step: usize) -> Result<()> {
        // In format 1, every step is counted in the summary, but not every unchanged row was a step.
        let Counts {
            create,
            update,
            moves,
            remove,
            would_fail,
        } = self.summary.steps;
        let counted = [
            create,
            update,
            moves,
            remove,
            would_fail,
            self.summary.unchanged,
        ];
        let steps = self
            .steps
            .unwrap_or(counted.into_iter().fold(0, usize::saturating_add));
        if step < steps {
            return Ok(());
        }
        let id = Printable(&self.journal_id);
        let message = format!(
            "the apply `{id}` has no step {step}: it has {}, numbered from 0",
            count(steps, "step")
        );
        Err(Error::new(
            Code::JournalEntryNotFound,
            message,
            format!("To undo the whole apply, give `{id}` alone."),
        )
        .with("journalId", format!("{id}.{step}")))
    }
}

/// The two ends of a journal, without reading what lies between.
pub(super) fn entry(path: &Path) -> Result<Entry> {
    let mut first = Vec::new();
    let mut tail = Vec::new();
    let mut read = || {
        let mut file = private::open_stored(path)?;
        let is_running = file.try_lock_shared().is_err();
        BufReader::new(&file)
            .take(1 << 20)
            .read_until(b'\n', &mut first)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(64)))?;
        file.take(1 << 20)
            .read_to_end(&mut tail)
            .map(|_| is_running)
    };
    let is_running = read().map_err(|cause| unreadable(path, &cause))?;
    let header: Header =
        serde_json::from_slice(&first).map_err(|_| damaged(path, "it does not start like one"))?;
    if header.format_version > FORMAT_VERSION {
        return Err(damaged(
            path,
            format!("it has format version {}", header.format_version),
        ));
    }
    let status = match tail
        .trim_ascii_end()
        .rsplit(|byte| *byte == b'\n')
        .next()
        .map(serde_json::from_slice)
    {
        Some(Ok(Record::End(status))) => status,
        _ if is_running => Status::Running,
        _ => Status::Interrupted,
    };
    Ok(Entry { header, status })
}
