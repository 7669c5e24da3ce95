//! Writes the journal of a running apply.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::format::{Header, HeldBefore, Record, line, unwritable};
use super::seal::Seal;
use crate::apply::{Device, Status};
use crate::base::text::Name;
use crate::catalog;
use crate::error::Result;
use crate::files::private;
use crate::model::{Fields, Id};
use crate::plan::UndoRecord;

/// The journal of a running apply.
pub struct Journal {
    id: String,
    path: PathBuf,
    file: File,
    seal: Arc<Seal>,
    /// Notes that only make a rollback surer, and so are not synced.
    pending: Vec<u8>,
    has_steps: bool,
}

impl Journal {
    /// Makes the file, and holds its lock for as long as the apply runs.
    pub(super) fn create(path: PathBuf, header: &Header, seal: Arc<Seal>) -> io::Result<Self> {
        // Windows cannot lock a file that is open only to append.
        let file = private::open(
            &path,
            File::options().read(true).append(true).create_new(true),
        )?;
        file.lock()?;
        let mut journal = Self {
            id: header.journal_id.clone(),
            path,
            file,
            seal,
            pending: Vec::new(),
            has_steps: false,
        };
        line(&mut journal.pending, header);
        journal.flush()?;
        Ok(journal)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&std::mem::take(&mut self.pending))
    }

    /// Returns once the records are on disk.
    pub fn record<'a>(
        &mut self,
        changes: impl Iterator<Item = (usize, &'a UndoRecord)>,
    ) -> Result<()> {
        self.sync_steps(changes)
            .map_err(|cause| unwritable(&self.path, &cause))?;
        self.has_steps = true;
        Ok(())
    }

    fn sync_steps<'a>(
        &mut self,
        changes: impl Iterator<Item = (usize, &'a UndoRecord)>,
    ) -> io::Result<()> {
        for (step, change) in changes {
            let names = sealed_fields(change);
            let mut change = Box::new(change.clone());
            let mut sealed = None;
            if !names.is_empty() {
                let secrets = [
                    take_fields(change.before.as_mut(), &names),
                    take_fields(change.after.as_mut(), &names),
                ];
                sealed = Some(self.seal.seal(&serde_json::to_vec(&secrets)?)?);
            }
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
    }

    /// Call before the first step is recorded.
    pub fn made_on(&mut self, device: Device) {
        line(&mut self.pending, &Record::Device(device));
    }

    /// Call before the first step is recorded.
    pub fn held_before(&mut self, held: HeldBefore) {
        line(&mut self.pending, &Record::HeldBefore(held));
    }

    pub fn created(&mut self, step: usize, id: Id) {
        line(&mut self.pending, &Record::Created { step, id });
    }

    /// Lets the notes outlast a kill. A new row that the router has respelled can be found only by its id.
    pub fn write_notes(&mut self) {
        if let Err(cause) = self.flush() {
            tracing::warn!(
                "cannot write to the journal {}: {cause}",
                self.path.display()
            );
        }
    }

    pub fn not_written(&mut self, steps: &[usize]) {
        if !steps.is_empty() {
            line(&mut self.pending, &Record::NotWritten(steps.to_vec()));
        }
    }

    /// Returns the id if any step was recorded. Otherwise the file goes, unless rows on the router still name it.
    pub fn finish(mut self, status: Status, is_named_on_router: bool) -> Option<String> {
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

/// The fields of a record that are sealed: its secrets, and its scripts, which often hold passwords.
fn sealed_fields(change: &UndoRecord) -> Vec<Name> {
    let mut names = Vec::new();
    if let Some(menu) = catalog::menu(&change.menu) {
        for (name, text) in change.rows().flat_map(Fields::iter) {
            if !text.is_empty() && menu.is_script(name) {
                names.push(name.clone());
            }
        }
    }
    names.extend(change.secrets.iter().cloned());
    names
}

/// Moves the named fields out of `row`.
fn take_fields(row: Option<&mut Fields>, names: &[Name]) -> Fields {
    let Some(row) = row else {
        return Fields::default();
    };
    names
        .iter()
        .filter_map(|name| Some((name.clone(), row.remove(name)?)))
        .collect()
}
