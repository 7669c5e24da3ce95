//! The two ends of a pull: a router as it was read, and the writing of the files that `crate::pull` has edited in memory.

use std::io::Write;
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::Engine;
use crate::apply::Planned;
use crate::base::text::Printable;
use crate::desired::Files;
use crate::error::{Code, Error, Result};
use crate::files::input;
use crate::files::private::{self, folder_of};
use crate::pull::{Pull, Revision, Router};
use crate::yaml;

impl Engine {
    /// Compares `files` with the router that `planned` has read, and lets `decide` choose what to take.
    pub(crate) async fn pull<T>(
        &self,
        planned: &Planned,
        files: &Files,
        decide: impl AsyncFnOnce(Pull<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut subject = self.subject(Some(self.routers.get(&planned.router_id)?));
        subject.ros_version = planned.snapshot.model.version.to_string();
        let router = Router {
            subject: &subject,
            snapshot: &planned.snapshot,
            plan: &planned.plan,
            options: &planned.options,
            resolve: &|files| self.resolve_for(files, &subject),
        };
        decide(Pull::new(router, files)?).await
    }
}

/// Writes every file or none, as far as a file system allows: each is written beside its place first, and they are
/// put in place together. It fails if one has changed since it was read.
pub(crate) fn save(revisions: &[Revision]) -> Result<()> {
    let mut staged = Vec::new();
    for revision in revisions {
        staged.push(stage(revision)?);
    }
    // Staging takes time, in which an editor may have saved.
    for revision in revisions {
        original_bytes(revision)?;
    }
    for ((file, target), revision) in staged.into_iter().zip(revisions) {
        let outcome = match revision.old {
            Some(_) => file.persist(&target),
            None => file.persist_noclobber(&target),
        };
        outcome.map_err(|cause| Error::unwritable(&revision.new.path, &cause.error))?;
        private::sync_folder(folder_of(&target))
            .map_err(|cause| Error::unwritable(&revision.new.path, &cause))?;
    }
    Ok(())
}

/// What is on the disk, if it is still what the pull started from. `None` for a new file.
fn original_bytes(revision: &Revision) -> Result<Option<Vec<u8>>> {
    let path = &revision.new.path;
    match &revision.old {
        None if !path.exists() => return Ok(None),
        Some(old) if path.is_file() => {
            let bytes = input::read_bytes(path)?;
            if yaml::source("", input::decode(&bytes).text).text() == old.source.text() {
                return Ok(Some(bytes));
            }
        }
        _ => {}
    }
    let message = format!(
        "{} has changed since it was read, so no file was written",
        Printable(&path.display().to_string())
    );
    Err(Error::new(Code::PlanStale, message, "Pull again."))
}

/// The new content in a hidden file, and where that belongs. A symbolic link stays one, and a file keeps its permissions.
fn stage(revision: &Revision) -> Result<(NamedTempFile, PathBuf)> {
    let original = original_bytes(revision)?;
    let mut text = revision.new.source.text().to_owned();
    if let (Some(bytes), Some(old)) = (&original, &revision.old)
        && input::decode(bytes).text.trim_start_matches('\u{feff}') != old.source.text()
    {
        // Reading a JSON file has respelled its emoji.
        text = yaml::split_surrogates(&text);
    }
    let content = input::encode_like(original.as_deref().unwrap_or_default(), &text);
    let write = || -> std::io::Result<_> {
        let target = match original {
            Some(_) => revision.new.path.canonicalize()?,
            None => revision.new.path.clone(),
        };
        std::fs::create_dir_all(folder_of(&target))?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder_of(&target))?;
        if original.is_some() {
            let metadata = target.metadata()?;
            #[cfg(unix)]
            keep_owner(file.as_file(), &metadata);
            let permissions = metadata.permissions();
            if permissions.readonly() {
                return Err(std::io::ErrorKind::PermissionDenied.into());
            }
            file.as_file().set_permissions(permissions)?;
        }
        file.write_all(&content)?;
        file.as_file().sync_all()?;
        Ok((file, target))
    };
    write().map_err(|cause| Error::unwritable(&revision.new.path, &cause))
}

/// Only root can give a file away, and others only to a group of theirs. Anyone else's edit goes ahead, as Git's would.
#[cfg(unix)]
fn keep_owner(file: &std::fs::File, original: &std::fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(original.gid()));
    let _ = fchown(file, Some(original.uid()), None);
}
