//! The file that keeps a lab router between runs.
//!
//! It holds the router's secrets, so it is sealed. The key is in a second file, which is also the lock.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::device::Saved;
use crate::base::cipher::{Cipher, random};
use crate::error::{Code, Error, Result};
use crate::files::private;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    format_version: u32,
    #[serde(default)]
    sealed: String,
}

pub(super) struct StateFile {
    path: PathBuf,
    cipher: Cipher,
    _lock: File,
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    let message = format!("cannot use the lab's state in {}: {cause}", path.display());
    Error::new(
        Code::InvalidConfig,
        message,
        "Check its permissions, or remove it to start with a fresh router.",
    )
}

impl StateFile {
    /// Blocks while another process has the file.
    pub fn open(path: &Path) -> Result<(Self, Option<Saved>)> {
        let opened = Self::lock(path).and_then(|file| file.read().map(|saved| (file, saved)));
        opened.map_err(|cause| unusable(path, &cause))
    }

    fn lock(path: &Path) -> io::Result<Self> {
        let mut lock = private::open(
            &path.with_added_extension("key"),
            File::options().read(true).write(true).create(true),
        )?;
        lock.lock()?;
        let mut key = [0; 32];
        if lock.metadata()?.len() == 0 {
            key = random()?;
            lock.write_all(&key)?;
            lock.sync_all()?;
        } else {
            lock.read_exact(&mut key)?;
        }
        Ok(Self {
            path: path.into(),
            cipher: Cipher::new(key),
            _lock: lock,
        })
    }

    fn read(&self) -> io::Result<Option<Saved>> {
        let damaged =
            || io::Error::other("it is damaged, or its `.key` file is not the one that sealed it");
        let Envelope {
            format_version,
            sealed,
        } = match private::open_stored(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            file => serde_json::from_reader(BufReader::new(file?)).map_err(|_| damaged())?,
        };
        if format_version != FORMAT_VERSION {
            return Err(io::Error::other(format!(
                "it has format {format_version}, and this release reads {FORMAT_VERSION}"
            )));
        }
        let saved = self
            .cipher
            .open(&sealed)
            .and_then(|plain| serde_json::from_slice(&plain).ok());
        saved.map(Some).ok_or_else(damaged)
    }

    pub fn write(&self, saved: &Saved) -> Result<()> {
        let write = || {
            let sealed = self.cipher.seal(&serde_json::to_vec(saved)?)?;
            private::write(
                &self.path,
                &serde_json::to_vec(&Envelope {
                    format_version: FORMAT_VERSION,
                    sealed,
                })?,
                true,
            )
        };
        write().map_err(|cause| unusable(&self.path, &cause))
    }
}
