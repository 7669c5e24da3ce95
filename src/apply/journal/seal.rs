//! Seals the secrets in undo records, with a key that is kept outside the data folder.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::base::cipher::{Cipher, random};
use crate::files::private;

pub(crate) struct Seal {
    given: Option<String>,
    file: PathBuf,
    cipher: OnceLock<Cipher>,
}

impl Seal {
    /// The key is `given`, or else the text of `file`, which is made when first needed.
    pub fn new(given: Option<&str>, file: PathBuf) -> Self {
        Self {
            given: given.map(str::to_owned),
            file,
            cipher: OnceLock::new(),
        }
    }

    fn cipher(&self, may_create: bool) -> io::Result<&Cipher> {
        if let Some(cipher) = self.cipher.get() {
            return Ok(cipher);
        }
        if self.given.is_none() && may_create && !self.file.exists() {
            let key = hex::encode(random::<32>()?);
            // If another process makes it first, theirs is the key.
            if let Err(error) = private::write(&self.file, key.as_bytes(), false)
                && !self.file.exists()
            {
                return Err(error);
            }
        }
        let key = match &self.given {
            Some(key) => key.clone(),
            None => io::read_to_string(private::open_stored(&self.file)?)?,
        };
        Ok(self
            .cipher
            .get_or_init(|| Cipher::new(Sha256::digest(key.trim()).into())))
    }

    pub fn seal(&self, plain: &[u8]) -> io::Result<String> {
        self.cipher(true)?.seal(plain)
    }

    /// `None` without the key that sealed it.
    pub fn open(&self, sealed: &str) -> Option<Vec<u8>> {
        self.cipher(false).ok()?.open(sealed)
    }
}
