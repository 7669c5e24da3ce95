//! What both protocols share: lock-outs, faults, latency and the request log.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::caller::Caller;
use super::command::{Command, Reply, Trap};
use super::counters::RoundTrips;
use super::device::{Device, Link};
use super::state::StateFile;
use super::{Effect, Latency};
use crate::base::mutex::lock;
use crate::error::Result;
use crate::lockout::Reach;
use crate::model::Id;

/// The log keeps this many requests, so that a lab can run for days.
const LOGGED_REQUESTS: usize = 100_000;

pub(super) struct Server {
    device: Mutex<Device>,
    pub log: Mutex<VecDeque<Command>>,
    pub latency: Mutex<Latency>,
    pub round_trips: Mutex<RoundTrips>,
    pub reorder: Option<u64>,
    pub state_file: Mutex<Option<StateFile>>,
    pub stopped: CancellationToken,
    /// When the router is done with what it has been sent. Holding it keeps later requests waiting.
    free_at: tokio::sync::Mutex<Instant>,
}

pub(super) enum Answer {
    Given(Result<Reply, Trap>),
    Status(u16),
    Garbage,
    Close,
    Silence,
}

/// An accepted connection. It shows on the router until it is dropped.
pub(super) struct Connection {
    pub server: Arc<Server>,
    pub link: Link,
    /// Its row in `/user/active`.
    pub login: Option<Id>,
    /// Its row in `/ip/service`.
    pub row: Option<Id>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.server.device().close(self.row, self.login);
    }
}

impl Server {
    pub fn new(
        device: Device,
        latency: Latency,
        reorder: Option<u64>,
        state_file: Option<StateFile>,
    ) -> Arc<Self> {
        Arc::new(Self {
            device: device.into(),
            log: Mutex::default(),
            latency: latency.into(),
            round_trips: Mutex::default(),
            reorder,
            state_file: state_file.into(),
            stopped: CancellationToken::new(),
            free_at: Instant::now().into(),
        })
    }

    /// The router as it is at this moment.
    pub fn device(&self) -> MutexGuard<'_, Device> {
        let mut device = lock(&self.device);
        device.catch_up(Duration::ZERO);
        device
    }

    pub fn round_trip(&self) -> Duration {
        lock(&self.latency).round_trip
    }

    /// When an exchange that costs the router nothing, such as a handshake or a login, is answered.
    pub fn after_round_trips(&self, trips: u32) -> Instant {
        let now = Instant::now();
        let due = now + self.round_trip() * trips;
        lock(&self.round_trips).count(trips, now, due);
        due
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(task.boxed()));
    }

    /// Writes the state file, if there is one and the router has changed.
    pub fn save(&self) -> Result<()> {
        let file = lock(&self.state_file);
        let Some(file) = file.as_ref() else {
            return Ok(());
        };
        if !std::mem::take(&mut self.device().has_unsaved_changes) {
            return Ok(());
        }
        let saved = self.device().save();
        let written = file.write(&saved);
        if written.is_err() {
            self.device().has_unsaved_changes = true;
        }
        written
    }

    /// What a locked-out client gets instead of an answer.
    pub fn barrier(&self, link: Link) -> Option<Answer> {
        match self.device().admits(link, false) {
            Reach::Pass => None,
            Reach::Dropped => Some(Answer::Silence),
            Reach::Refused => Some(Answer::Close),
        }
    }

    /// Carries out one request with `act`, and says what the client hears and when.
    pub async fn serve(
        &self,
        link: Link,
        command: &Command,
        act: impl FnOnce(&mut Device) -> Result<Reply, Trap>,
    ) -> (Answer, Instant) {
        let (effect, hooks) = self.receive(command);
        for hook in hooks {
            hook(command);
        }
        let mut free_at = self.free_at.lock().await;
        if let Effect::Delay(delay) = effect {
            tokio::time::sleep(delay).await;
        }
        let latency = *lock(&self.latency);
        let started = Instant::now();
        let mut cost = latency.per_request;
        let carry_out = || {
            let mut device = self.device();
            let before = device.counters;
            let outcome = act(&mut device);
            let rows = |after: u64, before: u64| {
                u32::try_from(after.saturating_sub(before)).unwrap_or(u32::MAX)
            };
            cost += latency.per_row_read * rows(device.counters.rows_read, before.rows_read)
                + latency.per_row_written * rows(device.counters.rows_written, before.rows_written)
                + std::mem::take(&mut device.delayed).min(Duration::from_hours(24));
            outcome
        };
        let answer = match effect {
            Effect::Refuse(words) => Answer::Given(Err(Trap::Says(words))),
            Effect::Status(status) => Answer::Status(status),
            Effect::DropBefore => Answer::Close,
            Effect::Stall => Answer::Silence,
            effect => match (carry_out(), effect) {
                (_, Effect::DropAfter) => Answer::Close,
                (_, Effect::StallAfter) => Answer::Silence,
                (_, Effect::Garbage) => Answer::Garbage,
                // A new input rule stops only what comes next. Any other cut takes the reply with it.
                (outcome, _) if command.menu.contains("/firewall/") => Answer::Given(outcome),
                (outcome, _) => self.barrier(link).unwrap_or(Answer::Given(outcome)),
            },
        };
        *free_at = started.max(*free_at) + cost;
        let due = *free_at + latency.round_trip;
        lock(&self.round_trips).count(1, started, due);
        (answer, due)
    }

    fn receive(&self, command: &Command) -> (Effect, Vec<super::fault::Hook>) {
        let mut log = lock(&self.log);
        if log.len() == LOGGED_REQUESTS {
            log.pop_front();
        }
        log.push_back(command.clone());
        let mut device = self.device();
        device.counters.requests += 1;
        if command.is_write() {
            device.counters.writes += 1;
        }
        device.faults.on_request(command)
    }

    pub async fn run(&self, link: Link, command: &Command, caller: &Caller) -> (Answer, Instant) {
        self.serve(link, command, |device| device.run(command, caller))
            .await
    }
}

/// Tokio's timer rounds up to a millisecond, which a lab with no latency must not pay.
pub(super) async fn wait_until(moment: Instant) {
    if moment > Instant::now() {
        tokio::time::sleep_until(moment).await;
    }
}
