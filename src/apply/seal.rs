//! Seals the secrets in undo records, with a key that is kept outside the data folder.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use sha2::{Digest, Sha256};

use crate::private;

const NONCE: usize = 24;

pub(super) struct Seal {
    given: Option<String>,
    file: PathBuf,
    cipher: OnceLock<XChaCha20Poly1305>,
}

pub(super) fn random<const COUNT: usize>() -> io::Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}

impl Seal {
    /// The key is `given`, or else the text of `file`, which is made when first needed.
    pub fn new(given: Option<&str>, file: PathBuf) -> Self {
        Self { given: given.map(str::to_owned), file, cipher: OnceLock::new() }
    }

    fn cipher(&self, may_create: bool) -> io::Result<&XChaCha20Poly1305> {
        if let Some(cipher) = self.cipher.get() {
            return Ok(cipher);
        }
        if self.given.is_none() && may_create && !self.file.exists() {
            // If another process makes it first, theirs is the key.
            private::write(&self.file, hex::encode(random::<32>()?).as_bytes(), false)
                .or_else(|error| if self.file.exists() { Ok(()) } else { Err(error) })?;
        }
        let key = self.given.clone().map_or_else(|| std::fs::read_to_string(&self.file), Ok)?;
        Ok(self.cipher.get_or_init(|| XChaCha20Poly1305::new(&Sha256::digest(key.trim()))))
    }

    pub fn seal(&self, plain: &[u8]) -> io::Result<String> {
        let nonce = random::<NONCE>()?;
        let sealed = self.cipher(true)?.encrypt(&nonce.into(), plain).map_err(io::Error::other)?;
        Ok(STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    /// `None` without the key that sealed it.
    pub fn open(&self, sealed: &str) -> Option<Vec<u8>> {
        let bytes = STANDARD.decode(sealed).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE>()?;
        self.cipher(false).ok()?.decrypt(&(*nonce).into(), sealed).ok()
    }
}
