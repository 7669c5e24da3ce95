//! The binary API: tagged commands, pipelined on one connection that logs in when it is first needed.

mod codec;
mod session;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::{Instant, timeout};

use super::peer::{MAX_IDLE, Peer};
use crate::base::mutex::lock;
use crate::error::Error;
use crate::router::failure::Failure;
use crate::router::request::{Command, Reply};
use session::ApiSession;

pub use codec::Codec;

pub(crate) const TAGS: usize = 64;

/// Everyone who comes during a login shares it, and its failure.
type Opening = Shared<BoxFuture<'static, Result<ApiSession, Failure>>>;

pub(crate) struct Api {
    peer: Arc<Peer>,
    current: Mutex<Option<Current>>,
}

struct Current {
    opening: Opening,
    last_use: Instant,
}

impl Current {
    fn is_usable(&self) -> bool {
        let is_alive = match self.opening.peek() {
            None => true,
            Some(Ok(session)) => session.is_open(),
            Some(Err(_)) => false,
        };
        is_alive && self.last_use.elapsed() < MAX_IDLE
    }
}

impl Api {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self {
            peer,
            current: Mutex::default(),
        }
    }

    /// Begins the first login, and does not wait for it. An [`Opening`] shows its outcome only once it has been awaited, so
    /// the first command hears of a refusal, and no second login is tried.
    pub fn open_ahead(&self, limit: Duration) {
        lock(&self.current).get_or_insert_with(|| Current {
            opening: self.open(limit),
            last_use: Instant::now(),
        });
    }

    pub async fn log_in(&self, limit: Duration) -> Result<(), Failure> {
        self.session(&self.opening(limit), limit).await.map(drop)
    }

    pub async fn send(&self, command: &Command, limit: Duration) -> Result<Reply, Failure> {
        let started = Instant::now();
        let opening = self.opening(limit);
        let session = self.session(&opening, limit).await?;
        let left = limit.saturating_sub(started.elapsed());
        let Ok(outcome) = timeout(left, session.run(command)).await else {
            self.retire(&opening);
            return Err(self.peer.timed_out(Some(limit)));
        };
        outcome
    }

    async fn session(&self, opening: &Opening, limit: Duration) -> Result<ApiSession, Failure> {
        let opened = timeout(limit, opening.clone()).await;
        match opened.unwrap_or_else(|_| Err(self.peer.timed_out(Some(limit)))) {
            Ok(session) => Ok(session),
            Err(failure) => {
                self.retire(opening);
                Err(failure.before_sending())
            }
        }
    }

    fn opening(&self, limit: Duration) -> Opening {
        let mut current = lock(&self.current);
        let usable = current.take().filter(Current::is_usable);
        let opening = usable.map_or_else(|| self.open(limit), |current| current.opening);
        *current = Some(Current {
            opening: opening.clone(),
            last_use: Instant::now(),
        });
        opening
    }

    /// A task of its own, so that a caller who gives up does not leave a login half done.
    fn open(&self, limit: Duration) -> Opening {
        let lost = |cause| Failure {
            error: Error::internal(format!("the login failed: {cause}")),
            may_have_run: false,
        };
        let task = tokio::spawn(ApiSession::open(Arc::clone(&self.peer), limit));
        task.map(move |opened| opened.map_err(lost)?)
            .boxed()
            .shared()
    }

    /// Later commands get a new connection. This one closes when those on it have ended.
    fn retire(&self, opening: &Opening) {
        lock(&self.current).take_if(|current| current.opening.ptr_eq(opening));
    }
}
