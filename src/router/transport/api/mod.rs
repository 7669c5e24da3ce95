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
    /// With the time of its last use.
    current: Mutex<Option<(Opening, Instant)>>,
}

impl Api {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self {
            peer,
            current: Mutex::default(),
        }
    }

    pub async fn send(&self, command: &Command, limit: Duration) -> Result<Reply, Failure> {
        let started = Instant::now();
        let opening = self.opening(limit);
        let timed_out = || self.peer.timed_out(Some(limit));
        let opened = timeout(limit, opening.clone()).await;
        let session = match opened.unwrap_or_else(|_| Err(timed_out())) {
            Ok(session) => session,
            Err(failure) => {
                self.retire(&opening);
                return Err(failure.before_sending());
            }
        };
        let left = limit.saturating_sub(started.elapsed());
        let Ok(outcome) = timeout(left, session.run(command)).await else {
            self.retire(&opening);
            return Err(timed_out());
        };
        outcome
    }

    fn opening(&self, limit: Duration) -> Opening {
        let mut current = lock(&self.current);
        let usable = current.take().filter(|(opening, used)| {
            used.elapsed() < MAX_IDLE
                && opening
                    .peek()
                    .is_none_or(|opened| opened.as_ref().is_ok_and(ApiSession::is_open))
        });
        let opening = usable.map_or_else(|| self.open(limit), |(opening, _)| opening);
        *current = Some((opening.clone(), Instant::now()));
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
        lock(&self.current).take_if(|(current, _)| current.ptr_eq(opening));
    }
}
