//! The journal: one file for each apply, one JSON record to a line.
//!
//! A header comes first. Each step's undo record is synced before its write is sent. The last line
//! has the status; a file without one belongs to a run that was killed, or that holds the file's lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::seal::Seal;
use super::{Planned, Status};
use crate::catalog;
use crate::cipher::random;
use crate::config::Environment;
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id};
use crate::plan::{Change, Summary};
use crate::private;
use crate::text::{Name, Printable};

const FORMAT_VERSION: u32 = 1;
const EXTENSION: &str = "ndjson";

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
    pub menus: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Record {
    Step {
        step: usize,
        change: Box<Change>,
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
    /// Empty if nothing was written.
    pub changes: Vec<Change>,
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
    Error::new(Code::JournalWriteFailed, format!("cannot write the journal {}: {cause}", path.display()), remedy)
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::SnapshotFailed,
        format!("cannot read the journal {}: {cause}", path.display()),
        "Use an undamaged copy, or a release of mikromcp as new as the one that wrote it.",
    )
}

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Journals {
    pub fn new(environment: &Environment) -> Self {
        Self {
            simulated: false,
            folder: environment.data_dir().join("journal"),
            seal: Arc::new(Seal::new(environment.journal_key(), environment.home().join("journal.key"))),
        }
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.{EXTENSION}"))
    }

    pub(super) fn begin(&self, planned: &Planned, identity: &str) -> Result<Journal> {
        let create = || {
            let started_at = Timestamp::now();
            let id = format!("{}-{}", started_at.strftime("%Y%m%d-%H%M%S"), hex::encode(random::<4>()?));
            let path = self.path(&id);
            // Windows cannot lock a file that is open only to append.
            let file = private::open(&path, File::options().read(true).append(true).create_new(true))?;
            file.lock()?;
            let menus: indexmap::IndexSet<&str> =
                planned.plan.steps.iter().filter(|step| step.is_change()).map(|step| step.menu.path.as_str()).collect();
            let header = Header {
                format_version: FORMAT_VERSION,
                journal_id: id.clone(),
                router_id: planned.router_id.clone(),
                started_at,
                identity: identity.to_owned(),
                undoes: planned.undoes.clone(),
                simulated: self.simulated,
                summary: planned.plan.summary(),
                menus: menus.into_iter().map(str::to_owned).collect(),
            };
            let mut journal =
                Journal { id, path, file, seal: Arc::clone(&self.seal), pending: Vec::new(), has_steps: false };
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
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION)).collect()
    }

    /// Every apply, newest first. A file with no readable header describes no write, and is passed over.
    pub fn history(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = self.files().iter().filter_map(|path| entry(path).ok()).collect();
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
            return Ok(Recorded { entry: None, changes: Vec::new() });
        }
        if !is_id(id) || !self.path(id).is_file() {
            let message = format!("the journal has no apply `{}`", Printable(reference));
            return Err(Error::new(
                Code::JournalEntryNotFound,
                message,
                "`mikromcp history`, or the tool `list_changes`, shows the ids.",
            )
            .with("journalId", reference));
        }
        self.read(&self.path(id), step)
    }

    /// A journal file from anywhere, such as one that a CI job kept.
    pub fn read(&self, path: &Path, only_step: Option<usize>) -> Result<Recorded> {
        let entry = entry(path)?;
        let bytes = fs::read(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let (mut changes, mut created) = (BTreeMap::new(), HashMap::default());
        for (number, text) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate().skip(1) {
            match serde_json::from_slice(text) {
                Ok(Record::Step { step, change, sealed }) => {
                    drop(changes.insert(step, self.unsealed(*change, sealed.as_deref())))
                }
                Ok(Record::Created { step, id }) => {
                    created.extend(changes.get(&step).map(|change: &Change| (change.id, id)))
                }
                Ok(Record::NotWritten(steps)) => steps.iter().for_each(|step| drop(changes.remove(step))),
                Ok(Record::Pruned) => {
                    let message = format!("the undo records of `{}` have been pruned", entry.header.journal_id);
                    return Err(Error::new(
                        Code::SnapshotNotFound,
                        message,
                        "`MIKROMCP_SNAPSHOT_RETENTION_DAYS` sets how long they are kept.",
                    ));
                }
                Ok(Record::End(_)) => {}
                // A record that was torn by a crash was never synced, so its write was never sent.
                Err(_) if text.as_ptr_range().end == bytes.as_ptr_range().end => {}
                Err(_) => return Err(damaged(path, format!("line {} is not a record", number + 1))),
            }
        }
        let wanted = changes.into_iter().filter(|(step, _)| only_step.is_none_or(|only| only == *step));
        let changes = wanted
            .map(|(_, change)| Change { id: created.get(&change.id).copied().unwrap_or(change.id), ..change })
            .collect();
        Ok(Recorded { entry: Some(entry), changes })
    }

    fn unsealed(&self, mut change: Change, sealed: Option<&str>) -> Change {
        let Some(sealed) = sealed else { return change };
        match self.seal.open(sealed).and_then(|plain| serde_json::from_slice::<[Fields; 2]>(&plain).ok()) {
            Some(secrets) => {
                for (row, secrets) in [&mut change.before, &mut change.after]
                    .into_iter()
                    .zip(secrets)
                    .filter_map(|(row, secrets)| Some((row.as_mut()?, secrets)))
                {
                    secrets.into_iter().for_each(|(name, text)| row.set(name, text));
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
            if let Some(entry) =
                is_old.then(|| entry(&path).ok()).flatten().filter(|entry| entry.status != Status::Running)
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
        let mut file = File::open(path)?;
        let is_running = file.try_lock_shared().is_err();
        BufReader::new(&file).take(1 << 20).read_until(b'\n', &mut first)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(64)))?;
        file.read_to_end(&mut tail).map(|_| is_running)
    };
    let is_running = read().map_err(|cause| Error::unreadable(path, &cause))?;
    let header: Header = serde_json::from_slice(&first).map_err(|_| damaged(path, "it does not start like one"))?;
    if header.format_version > FORMAT_VERSION {
        return Err(damaged(path, format!("it has format version {}", header.format_version)));
    }
    let status = match tail.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().map(serde_json::from_slice) {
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
    pub(super) fn record<'a>(&mut self, mut changes: impl Iterator<Item = (usize, &'a Change)>) -> Result<()> {
        let mut write = || {
            for (step, change) in changes.by_ref() {
                let mut change = Box::new(change.clone());
                // Scripts often hold passwords.
                let menu = catalog::menu(&change.menu);
                let scripts = change
                    .rows()
                    .flat_map(Fields::iter)
                    .filter(|(name, text)| !text.is_empty() && menu.is_some_and(|menu| menu.is_script(name)));
                let names: Vec<Name> = scripts.map(|(name, _)| name).chain(&change.secrets).cloned().collect();
                let secrets = [&mut change.before, &mut change.after].map(|row| {
                    names
                        .iter()
                        .filter_map(|name| Some((name.clone(), row.as_mut()?.remove(name)?)))
                        .collect::<Fields>()
                });
                let sealed = (!names.is_empty()).then(|| self.seal.seal(&serde_json::to_vec(&secrets)?)).transpose()?;
                line(&mut self.pending, &Record::Step { step, change, sealed });
            }
            self.flush()?;
            self.file.sync_data()
        };
        write().map_err(|cause| unwritable(&self.path, &cause))?;
        self.has_steps = true;
        Ok(())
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
        let ended = if self.has_steps || is_named_on_router { self.flush() } else { fs::remove_file(&self.path) };
        if let Err(cause) = ended {
            tracing::warn!("cannot finish the journal {}: {cause}", self.path.display());
        }
        self.has_steps.then_some(self.id)
    }
}
