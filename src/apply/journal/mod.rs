//! The journal: one file for each apply, one JSON record to a line.
//!
//! A header comes first, then the device. Each step's undo record is synced before its write is sent. The last line
//! has the status; a file without one belongs to a run that was killed, or that holds the file's lock.
//!
//! Format 1 has neither the device nor the number of steps.

pub mod seal;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Device, Planned, Status};
use crate::base::cipher::random;
use crate::base::text::{Name, Printable};
use crate::base::words::count;
use crate::catalog;
use crate::config::Environment;
use crate::error::{Code, Error, Hint, Result};
use crate::files::private;
use crate::model::{Fields, Id};
use crate::plan::{Counts, Summary, UndoRecord};
use seal::Seal;

const FORMAT_VERSION: u32 = 2;
const EXTENSION: &str = "ndjson";
/// A record holds one row and a few of its neighbours, or a list of step numbers.
const LONGEST_RECORD: u64 = 16 << 20;

/// Stands for the journal of an apply that had nothing to write.
pub(super) const NOTHING_WRITTEN: &str = "unchanged";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format_version: u32,
    pub journal_id: String,
    pub router_id: String,
    pub started_at: Timestamp,
    pub identity: String,
    /// The apply that this one rolled back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// It was made on a router of `--lab`, which may bear a real one's id.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    pub summary: Summary,
    /// How many steps the plan had, with those that had nothing to write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    pub menus: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Record {
    Device(Device),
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

/// One line of `history`.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub header: Header,
    pub status: Status,
}

/// What a rollback works from.
#[derive(Debug)]
pub struct Recorded {
    /// `None` for a step of an apply that wrote nothing.
    pub entry: Option<Entry>,
    /// `None` in format 1, and if nothing was written.
    pub device: Option<Device>,
    /// Empty if nothing was written.
    pub changes: Vec<UndoRecord>,
}

/// The folder of journals.
pub struct Journals {
    /// The routers are those of `--lab`.
    pub simulated: bool,
    folder: PathBuf,
    seal: Arc<Seal>,
}

/// The journal of a running apply.
pub struct Journal {
    id: String,
    path: PathBuf,
    file: File,
    seal: Arc<Seal>,
    /// Notes that only make a rollback surer, and so wait for the next write.
    pending: Vec<u8>,
    has_steps: bool,
}

fn line(buffer: &mut Vec<u8>, record: &impl Serialize) {
    if serde_json::to_writer(&mut *buffer, record).is_ok() {
        buffer.push(b'\n');
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let remedy = "Nothing is written to a router without its undo record. Free some space, or point `MIKROMCP_DATA_DIR` at a writable folder.";
    Error::new(
        Code::JournalWriteFailed,
        format!("cannot write the journal {}: {cause}", path.display()),
        remedy,
    )
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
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
fn read_record(file: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<()> {
    text.clear();
    if file.take(LONGEST_RECORD).read_until(b'\n', text)? as u64 == LONGEST_RECORD {
        let message = format!("it has a line of more than {} MiB", LONGEST_RECORD >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

impl Header {
    /// Refuses a router that goes by another id than the one that the apply was made on.
    pub fn check_router(&self, router_id: &str) -> Result<()> {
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
    fn check_step(&self, step: usize) -> Result<()> {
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

fn is_id(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Journals {
    pub fn new(environment: &Environment) -> Self {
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

    pub(super) fn begin(&self, planned: &Planned, identity: &str) -> Result<Journal> {
        let create = || {
            let started_at = Timestamp::now();
            let id = format!(
                "{}-{}",
                started_at.strftime("%Y%m%d-%H%M%S"),
                hex::encode(random::<4>()?)
            );
            let path = self.path(&id);
            // Windows cannot lock a file that is open only to append.
            let file = private::open(
                &path,
                File::options().read(true).append(true).create_new(true),
            )?;
            file.lock()?;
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
                router_id: planned.router_id.clone(),
                started_at,
                identity: identity.to_owned(),
                undoes: planned.undoes.clone(),
                simulated: self.simulated,
                summary: planned.plan.summary(),
                steps: Some(planned.plan.steps.len()),
                menus: menus.into_iter().map(str::to_owned).collect(),
            };
            let mut journal = Journal {
                id,
                path,
                file,
                seal: Arc::clone(&self.seal),
                pending: Vec::new(),
                has_steps: false,
            };
            line(&mut journal.pending, &header);
            journal.flush()?;
            private::sync_folder(&self.folder).map(|()| journal)
        };
        create().map_err(|cause| unwritable(&self.folder, &cause))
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
        let (id, step) = reference
            .rsplit_once('.')
            .and_then(|(id, step)| Some((id, Some(step.parse().ok()?))))
            .unwrap_or((reference, None));
        if id == NOTHING_WRITTEN {
            return Ok(Recorded {
                entry: None,
                device: None,
                changes: Vec::new(),
            });
        }
        if !is_id(id) || !self.path(id).is_file() {
            let message = format!("the journal has no apply `{}`", Printable(reference));
            return Err(
                Error::hinted(Code::JournalEntryNotFound, message, Hint::ListApplies)
                    .with("journalId", reference),
            );
        }
        self.read(&self.path(id), step)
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
        let (mut changes, mut created) = (BTreeMap::new(), HashMap::default());
        for number in 1.. {
            read_record(&mut file, &mut text).map_err(|cause| unreadable(path, &cause))?;
            if text.is_empty() {
                break;
            }
            match serde_json::from_slice(&text) {
                _ if number == 1 => {}
                Ok(Record::Device(found)) => device = Some(found),
                Ok(Record::Step {
                    step,
                    change,
                    sealed,
                }) => drop(changes.insert(step, self.unsealed(*change, sealed.as_deref()))),
                Ok(Record::Created { step, id }) => created.extend(
                    changes
                        .get(&step)
                        .map(|change: &UndoRecord| (change.id, id)),
                ),
                Ok(Record::NotWritten(steps)) => {
                    steps.iter().for_each(|step| drop(changes.remove(step)))
                }
                Ok(Record::Pruned) => {
                    let message = format!(
                        "the undo records of `{}` have been pruned",
                        entry.header.journal_id
                    );
                    return Err(Error::new(
                        Code::SnapshotNotFound,
                        message,
                        "`MIKROMCP_SNAPSHOT_RETENTION_DAYS` sets how long they are kept.",
                    ));
                }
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
        let changes = wanted
            .map(|(_, change)| UndoRecord {
                id: created.get(&change.id).copied().unwrap_or(change.id),
                ..change
            })
            .collect();
        Ok(Recorded {
            entry: Some(entry),
            device,
            changes,
        })
    }

    fn unsealed(&self, mut change: UndoRecord, sealed: Option<&str>) -> UndoRecord {
        let Some(sealed) = sealed else { return change };
        match self
            .seal
            .open(sealed)
            .and_then(|plain| serde_json::from_slice::<[Fields; 2]>(&plain).ok())
        {
            Some(secrets) => {
                for (row, secrets) in [&mut change.before, &mut change.after]
                    .into_iter()
                    .zip(secrets)
                    .filter_map(|(row, secrets)| Some((row.as_mut()?, secrets)))
                {
                    secrets
                        .into_iter()
                        .for_each(|(name, text)| row.set(name, text));
                }
            }
            None => change.is_locked = true,
        }
        change
    }

    /// Drops the undo records of finished applies older than `age`. Their lines stay in the history.
    pub fn prune(&self, age: Duration) {
        for path in self.files() {
            let is_old = fs::metadata(&path)
                .and_then(|file| file.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age));
            if let Some(entry) = is_old
                .then(|| entry(&path).ok())
                .flatten()
                .filter(|entry| entry.status != Status::Running)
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

/// The two ends of a journal, without reading what lies between.
fn entry(path: &Path) -> Result<Entry> {
    let (mut first, mut tail) = (Vec::new(), Vec::new());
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

impl Journal {
    pub(super) fn id(&self) -> &str {
        &self.id
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&std::mem::take(&mut self.pending))
    }

    /// Returns once the records are on disk.
    pub(super) fn record<'a>(
        &mut self,
        mut changes: impl Iterator<Item = (usize, &'a UndoRecord)>,
    ) -> Result<()> {
        let mut write = || {
            for (step, change) in changes.by_ref() {
                let mut change = Box::new(change.clone());
                // Scripts often hold passwords.
                let menu = catalog::menu(&change.menu);
                let scripts = change.rows().flat_map(Fields::iter).filter(|(name, text)| {
                    !text.is_empty() && menu.is_some_and(|menu| menu.is_script(name))
                });
                let names: Vec<Name> = scripts
                    .map(|(name, _)| name)
                    .chain(&change.secrets)
                    .cloned()
                    .collect();
                let secrets = [&mut change.before, &mut change.after].map(|row| {
                    names
                        .iter()
                        .filter_map(|name| Some((name.clone(), row.as_mut()?.remove(name)?)))
                        .collect::<Fields>()
                });
                let sealed = (!names.is_empty())
                    .then(|| self.seal.seal(&serde_json::to_vec(&secrets)?))
                    .transpose()?;
                line(
                    &mut self.pending,
                    &Record::Step {
                        step,
                        change,
                        sealed,
                    },
                );
            }
            self.flush()?;
            self.file.sync_data()
        };
        write().map_err(|cause| unwritable(&self.path, &cause))?;
        self.has_steps = true;
        Ok(())
    }

    /// Call before the first step is recorded.
    pub(super) fn made_on(&mut self, device: Device) {
        line(&mut self.pending, &Record::Device(device));
    }

    pub(super) fn created(&mut self, step: usize, id: Id) {
        line(&mut self.pending, &Record::Created { step, id });
    }

    pub(super) fn not_written(&mut self, steps: &[usize]) {
        if !steps.is_empty() {
            line(&mut self.pending, &Record::NotWritten(steps.to_vec()));
        }
    }

    /// Returns the id if any step was recorded. Otherwise the file goes, unless rows on the router still name it.
    pub(super) fn finish(mut self, status: Status, is_named_on_router: bool) -> Option<String> {
        line(&mut self.pending, &Record::End(status));
        let ended = if self.has_steps || is_named_on_router {
            self.flush()
        } else {
            fs::remove_file(&self.path)
        };
        if let Err(cause) = ended {
            tracing::warn!("cannot finish the journal {}: {cause}", self.path.display());
        }
        self.has_steps.then_some(self.id)
    }
}
