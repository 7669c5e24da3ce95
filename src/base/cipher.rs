//! Random bytes, and the form in which secrets are stored: base64 of the nonce, then the ciphertext.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};

const NONCE: usize = 24;

pub fn random<const COUNT: usize>() -> io::Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}

pub struct Cipher(XChaCha20Poly1305);

impl Cipher {
    pub fn new(key: [u8; 32]) -> Self {
        Self(XChaCha20Poly1305::new(&key.into()))
    }

    pub fn seal(&self, plain: &[u8]) -> io::Result<String> {
        let nonce = random::<NONCE>()?;
        let sealed = self
            .0
            .encrypt(&nonce.into(), plain)
            .map_err(|_| io::Error::other("it is too large to seal"))?;
        Ok(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    /// `None` if it is damaged, or another key sealed it.
    pub fn open(&self, sealed: &str) -> Option<Vec<u8>> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE>()?;
        self.0.decrypt(&(*nonce).into(), sealed).ok()
    }
}
