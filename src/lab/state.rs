//! The file that keeps a lab router between runs.
//!
//! It holds the router's secrets, so it is sealed. The key is in a second file, which is also the lock.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use serde::{Deserialize, Serialize};

use super::device::Saved;
use crate::error::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    format_version: u32,
    /// The nonce, then the ciphertext.
    #[serde(default)]
    sealed: String,
}

pub(super) struct StateFile {
    path: PathBuf,
    cipher: XChaCha20Poly1305,
    _lock: File,
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    let message = format!("cannot use the lab's state in {}: {cause}", path.display());
    Error::new(Code::InvalidConfig, message, "Check its permissions, or remove it to start with a fresh router.")
}

impl StateFile {
    /// Blocks while another process has the file.
    pub fn open(path: &Path) -> Result<(Self, Option<Saved>)> {
        let opened = Self::lock(path).and_then(|file| file.read().map(|saved| (file, saved)));
        opened.map_err(|cause| unusable(path, &cause))
    }

    fn lock(path: &Path) -> io::Result<Self> {
        let (mut folders, mut options) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        folders.recursive(true).create(folder(path))?;
        let mut lock = options.read(true).write(true).create(true).open(path.with_added_extension("key"))?;
        lock.lock()?;
        let mut key = [0; 32];
        if lock.metadata()?.len() == 0 {
            getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
            lock.write_all(&key)?;
            lock.sync_all()?;
        } else {
            lock.read_exact(&mut key)?;
        }
        Ok(Self { path: path.into(), cipher: XChaCha20Poly1305::new(&key.into()), _lock: lock })
    }

    fn read(&self) -> io::Result<Option<Saved>> {
        let damaged = || io::Error::other("it is damaged, or its `.key` file is not the one that sealed it");
        let Envelope { format_version, sealed } = match std::fs::read(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => serde_json::from_slice(&bytes?).map_err(|_| damaged())?,
        };
        if format_version != FORMAT_VERSION {
            return Err(io::Error::other(format!(
                "it has format {format_version}, and this release reads {FORMAT_VERSION}"
            )));
        }
        let unseal = || {
            let sealed = BASE64_STANDARD.decode(sealed).ok()?;
            let (nonce, ciphertext) = sealed.split_first_chunk::<24>()?;
            serde_json::from_slice(&self.cipher.decrypt(&(*nonce).into(), ciphertext).ok()?).ok()
        };
        unseal().map(Some).ok_or_else(damaged)
    }

    pub fn write(&self, saved: &Saved) -> Result<()> {
        let write = || {
            let mut nonce = [0; 24];
            getrandom::fill(&mut nonce).map_err(|cause| io::Error::other(cause.to_string()))?;
            let ciphertext = self.cipher.encrypt(&nonce.into(), serde_json::to_vec(saved)?.as_slice());
            let ciphertext = ciphertext.map_err(|_| io::Error::other("it is too large to seal"))?;
            let sealed = BASE64_STANDARD.encode([&nonce[..], &ciphertext].concat());
            let mut file = tempfile::NamedTempFile::new_in(folder(&self.path))?;
            file.write_all(&serde_json::to_vec(&Envelope { format_version: FORMAT_VERSION, sealed })?)?;
            file.as_file().sync_data()?;
            file.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|cause| unusable(&self.path, &cause))
    }
}
