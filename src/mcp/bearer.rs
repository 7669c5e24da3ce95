//! Bearer tokens. A token costs bcrypt once, and callers who are known never wait for one who is not.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::base::mutex::lock;
use crate::config::{Identities, Identity};

const MOST_REMEMBERED: usize = 10_000;

/// By the SHA-256 of the token, so that neither memory nor the time of a look-up gives one away.
#[derive(Default)]
struct Verdicts {
    valid: HashMap<[u8; 32], Arc<Identity>>,
    invalid: HashSet<[u8; 32]>,
}

pub struct Bearers {
    identities: Identities,
    verdicts: Mutex<Verdicts>,
    /// One hash at a time, so that guessing can take only one core.
    hashing: Arc<tokio::sync::Mutex<()>>,
}

impl Bearers {
    pub fn new(identities: Identities) -> Arc<Self> {
        Arc::new(Self {
            identities,
            verdicts: Mutex::default(),
            hashing: Arc::default(),
        })
    }

    fn remembered(&self, digest: &[u8; 32]) -> Option<Option<Arc<Identity>>> {
        let verdicts = lock(&self.verdicts);
        verdicts
            .valid
            .get(digest)
            .cloned()
            .map(Some)
            .or_else(|| verdicts.invalid.contains(digest).then_some(None))
    }

    /// Each peer has one `line`, and so one place in the queue for hashing however much it sends.
    pub async fn identify(
        self: &Arc<Self>,
        token: &str,
        line: &tokio::sync::Mutex<()>,
    ) -> Option<Arc<Identity>> {
        let digest = Sha256::digest(token).into();
        if let Some(verdict) = self.remembered(&digest) {
            return verdict;
        }
        let _place = line.lock().await;
        let hashing = Arc::clone(&self.hashing).lock_owned().await;
        if let Some(verdict) = self.remembered(&digest) {
            return verdict;
        }
        let (bearers, token) = (Arc::clone(self), token.to_owned());
        let check = move || {
            // Held here, since the hash runs on when its client hangs up.
            let _hashing = hashing;
            let identity = bearers
                .identities
                .authenticate(&token)
                .cloned()
                .map(Arc::new);
            let mut verdicts = lock(&bearers.verdicts);
            if verdicts.invalid.len() >= MOST_REMEMBERED {
                verdicts.invalid.clear();
            }
            match &identity {
                // bcrypt reads 72 bytes, so a long token has any number of valid spellings.
                Some(_) if verdicts.valid.len() >= MOST_REMEMBERED => {}
                Some(identity) => _ = verdicts.valid.insert(digest, Arc::clone(identity)),
                None => _ = verdicts.invalid.insert(digest),
            }
            identity
        };
        tokio::task::spawn_blocking(check).await.ok().flatten()
    }
}
