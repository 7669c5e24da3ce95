//! The journal: one file for each apply, one JSON record to a line.
//!
//! A header comes first, then the device, and the checks that held if the apply has any.
//! Each step's undo record is synced before its write is sent. The last line
//! has the status; a file without one belongs to a run that was killed, or that holds the file's lock.
//!
//! A step whose row read back differently is recorded a second time, and the later record counts.
//!
//! Format 1 has neither the device nor the number of steps.

mod format;
mod runs;
pub mod seal;
mod writer;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;

pub use format::{Entry, Header};
pub(crate) use format::{HeldBefore, unreadable};
pub use runs::Run;
pub(crate) use runs::new_run_id;
pub(super) use writer::Journal;

use super::report::NOTHING_WRITTEN;
use super::{Device, Options, Planned, Status};
use crate::base::cipher::random;
use crate::base::text::Printable;
use crate::config::Environment;
use crate::error::{Code, Error, Hint, Result};
use crate::files::private;
use crate::model::Fields;
use crate::plan::{Knowledge, UndoRecord};
use format::{FORMAT_VERSION, Record, damaged, entry, line, read_record, unwritable};
use seal::Seal;

const EXTENSION: &str = "ndjson";

/// What a rollback works from.
#[derive(Debug)]
pub struct Recorded {
    /// `None` for a step of an apply that wrote nothing.
    pub(crate) entry: Option<Entry>,
    /// `None` in format 1, and if nothing was written.
    pub(crate) device: Option<Device>,
    /// Empty if nothing was written.
    pub(crate) changes: Vec<UndoRecord>,
    /// Empty if the apply had no checks.
    pub(crate) held_before: HeldBefore,
}

/// The folder of journals.
pub struct Journals {
    /// The routers are those of `--lab`.
    pub(crate) simulated: bool,
    folder: PathBuf,
    seal: Arc<Seal>,
}

fn pruned(header: &Header) -> Error {
    Error::new(
        Code::SnapshotNotFound,
        format!(
            "the undo records of `{}` have been pruned",
            header.journal_id
        ),
        "`MIKROMCP_SNAPSHOT_RETENTION_DAYS` sets how long they are kept.",
    )
}

/// An id becomes a file's name, so nothing else may pass for one.
fn is_id(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Journals {
    pub(crate) fn new(environment: &Environment) -> Self {
        Self {
            simulated: false,
            folder: environment.data_dir().join("journal"),
            seal: Arc::new(Seal::new(
                environment.journal_key(),
                environment.home().join("journal.key"),
            )),
        }
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.{EXTENSION}"))
    }

    /// Starts the journal of an apply.
    pub(super) fn begin(&self, planned: &Planned, options: &Options) -> Result<Journal> {
        self.create(planned, options)
            .map_err(|cause| unwritable(&self.folder, &cause))
    }

    fn create(&self, planned: &Planned, options: &Options) -> io::Result<Journal> {
        let started_at = Timestamp::now();
        let id = format!(
            "{}-{}",
            started_at.strftime("%Y%m%d-%H%M%S"),
            hex::encode(random::<4>()?)
        );
        let menus: indexmap::IndexSet<&str> = planned
            .plan
            .steps
            .iter()
            .filter(|step| step.is_change())
            .map(|step| step.menu.path.as_str())
            .collect();
        let header = Header {
            format_version: FORMAT_VERSION,
            journal_id: id.clone(),
            run_id: options.run_id.clone(),
            router_id: planned.router_id.clone(),
            started_at,
            identity: options.identity.clone(),
            undoes: planned.undoes.clone(),
            simulated: self.simulated,
            summary: planned.plan.summary(),
            steps: Some(planned.plan.steps.len()),
            menus: menus.into_iter().map(str::to_owned).collect(),
        };
        let journal = Journal::create(self.path(&id), &header, Arc::clone(&self.seal))?;
        private::sync_folder(&self.folder)?;
        Ok(journal)
    }

    /// Whether `id` is an apply of this machine whose process has ended.
    pub(super) fn is_abandoned(&self, id: &str) -> bool {
        is_id(id) && File::open(self.path(id)).is_ok_and(|file| file.try_lock_shared().is_ok())
    }

    fn files(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == EXTENSION)
            })
            .collect()
    }

    /// Every apply, newest first. A file with no readable header describes no write, and is passed over.
    pub fn history(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = self
            .files()
            .iter()
            .filter_map(|path| entry(path).ok())
            .collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.header.started_at));
        entries
    }

    /// The apply `ID`, or one step of it as `ID.N`.
    pub fn find(&self, reference: &str) -> Result<Recorded> {
        match self.locate(reference)? {
            Some((path, step)) => self.read(&path, step),
            None => Ok(Recorded {
                entry: None,
                device: None,
                changes: Vec::new(),
                held_before: HeldBefore::default(),
            }),
        }
    }

    /// The file and the step that `ID` or `ID.N` stands for.
    fn locate(&self, reference: &str) -> Result<Option<(PathBuf, Option<usize>)>> {
        let (id, step) = reference
            .rsplit_once('.')
            .and_then(|(id, step)| Some((id, Some(step.parse().ok()?))))
            .unwrap_or((reference, None));
        if id == NOTHING_WRITTEN {
            return Ok(None);
        }
        if !is_id(id) || !self.path(id).is_file() {
            let message = format!("the journal has no apply `{}`", Printable(reference));
            return Err(
                Error::hinted(Code::JournalEntryNotFound, message, Hint::ListApplies)
                    .with("journalId", reference),
            );
        }
        Ok(Some((self.path(id), step)))
    }

    /// The router of the apply `ID` or `ID.N`. `None` for a step that wrote nothing, and so has no journal.
    pub(crate) fn router_of(&self, reference: &str) -> Result<Option<String>> {
        let Some((path, _)) = self.locate(reference)? else {
            return Ok(None);
        };
        Ok(Some(entry(&path)?.header.router_id))
    }

    /// A journal file from anywhere, such as one that a CI job kept.
    pub fn read(&self, path: &Path, only_step: Option<usize>) -> Result<Recorded> {
        let entry = entry(path)?;
        if let Some(step) = only_step {
            entry.header.check_step(step)?;
        }
        let mut file =
            BufReader::new(private::open_stored(path).map_err(|cause| unreadable(path, &cause))?);
        let mut text = Vec::new();
        let mut device = None;
        let mut held_before = HeldBefore::default();
        let mut changes: BTreeMap<usize, UndoRecord> = BTreeMap::new();
        // The id that the router gave each new row, by its placeholder.
        let mut created = HashMap::default();
        for number in 1.. {
            read_record(&mut file, &mut text).map_err(|cause| unreadable(path, &cause))?;
            if text.is_empty() {
                break;
            }
            match serde_json::from_slice(&text) {
                _ if number == 1 => {}
                Ok(Record::Device(found)) => device = Some(found),
                Ok(Record::HeldBefore(held)) => held_before = held,
                Ok(Record::Step {
                    step,
                    change,
                    sealed,
                }) => {
                    changes.insert(step, self.unsealed(*change, sealed.as_deref()));
                }
                Ok(Record::Created { step, id }) => {
                    if let Some(change) = changes.get(&step) {
                        created.insert(change.id, id);
                    }
                }
                Ok(Record::NotWritten(steps)) => {
                    for step in steps {
                        changes.remove(&step);
                    }
                }
                Ok(Record::Pruned) => return Err(pruned(&entry.header)),
                Ok(Record::End(_)) => {}
                // A record that was torn by a crash was never synced, so its write was never sent.
                Err(_) if file.fill_buf().is_ok_and(<[u8]>::is_empty) => {}
                Err(_) => return Err(damaged(path, format!("line {number} is not a record"))),
            }
        }
        if entry.header.format_version > 1 && device.is_none() && !changes.is_empty() {
            return Err(damaged(path, "it does not say which device it was made on"));
        }
        let wanted = changes
            .into_iter()
            .filter(|(step, _)| only_step.is_none_or(|only| only == *step));
        let knowledge = match entry.status {
            Status::Applied => Knowledge::ReadBack,
            _ => Knowledge::Unread,
        };
        let changes = wanted
            .map(|(_, change)| UndoRecord {
                id: created.get(&change.id).copied().unwrap_or(change.id),
                knowledge,
                ..change
            })
            .collect();
        Ok(Recorded {
            entry: Some(entry),
            device,
            changes,
            held_before,
        })
    }

    fn unsealed(&self, mut change: UndoRecord, sealed: Option<&str>) -> UndoRecord {
        let Some(sealed) = sealed else { return change };
        let plain = self.seal.open(sealed);
        let Some(secrets) =
            plain.and_then(|plain| serde_json::from_slice::<[Fields; 2]>(&plain).ok())
        else {
            change.is_locked = true;
            return change;
        };
        for (row, secrets) in [&mut change.before, &mut change.after]
            .into_iter()
            .zip(secrets)
        {
            let Some(row) = row else { continue };
            for (name, text) in secrets {
                row.set(name, text);
            }
        }
        change
    }

    /// Drops the undo records of finished applies older than `age`. Their lines stay in the history.
    pub(crate) fn prune(&self, age: Duration) {
        for path in self.files() {
            let is_old = fs::metadata(&path)
                .and_then(|file| file.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age));
            if is_old
                && let Ok(entry) = entry(&path)
                && entry.status != Status::Running
            {
                let mut stub = Vec::new();
                line(&mut stub, &entry.header);
                line(&mut stub, &Record::Pruned);
                line(&mut stub, &Record::End(entry.status));
                if let Err(cause) = private::write(&path, &stub, true) {
                    tracing::warn!("cannot prune {}: {cause}", path.display());
                }
            }
        }
    }
}
