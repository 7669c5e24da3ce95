//! Lets reads go out together with the requests that they must follow.
//!
//! An apply reads the router again once it holds the lock. To wait for the lock's reply costs a round trip, but a router
//! may run requests that are sent together in any order. So the reads go out at once, *behind* a barrier, and the
//! lock's requests *ahead* of it. A read counts only if its reply began after every reply from ahead. One that came
//! earlier is sent again.
//!
//! That holds for the API. Over REST each request has a connection of its own, so there the reads wait.

use std::sync::Mutex;
use std::time::Instant;

use tokio::sync::watch;

use crate::base::mutex::lock;

pub(crate) struct Barrier {
    last_reply: Mutex<Instant>,
    /// Once it is open: the time of the last reply from ahead.
    opened: watch::Sender<Option<Instant>>,
}

impl Barrier {
    pub fn new() -> Self {
        Self {
            last_reply: Mutex::new(Instant::now()),
            opened: watch::Sender::default(),
        }
    }

    /// Call when everything ahead of it has been answered.
    pub fn open(&self) {
        self.opened.send_replace(Some(*lock(&self.last_reply)));
    }

    pub(super) fn note_reply(&self, arrived: Instant) {
        let mut last = lock(&self.last_reply);
        *last = arrived.max(*last);
    }

    /// Waits until it is open. A reply from behind counts if it began after the time that this returns.
    pub(super) async fn opening(&self) -> Instant {
        let mut opened = self.opened.subscribe();
        let moment = opened.wait_for(Option::is_some).await;
        moment.ok().and_then(|it| *it).unwrap_or_else(Instant::now)
    }
}
