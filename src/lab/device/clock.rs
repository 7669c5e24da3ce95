//! The router's clock, and what waits on it. Moments are given as uptimes, so setting the clock moves none of them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use foldhash::HashMap;

use crate::base::text::Name;
use crate::lab::script::Job;
use crate::model::Id;

#[derive(Clone)]
pub(super) struct Clock {
    /// When `uptime` was last brought up to date.
    pub read_at: Instant,
    pub uptime: Duration,
    /// The time of boot, by the router's own clock. Setting the clock moves it.
    pub booted: Timestamp,
    pub expiries: HashMap<(Name, Id), Duration>,
    pub expiring: BTreeSet<(Duration, Name, Id)>,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            read_at: Instant::now(),
            uptime: Duration::ZERO,
            booted: Timestamp::now(),
            expiries: HashMap::default(),
            expiring: BTreeSet::new(),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.booted
            .checked_add(self.uptime)
            .unwrap_or(Timestamp::MAX)
    }

    /// Makes a row expire after `timeout`, or never.
    pub fn expire(&mut self, path: &str, id: Id, timeout: Option<Duration>) {
        if let Some(due) = self.expiries.remove(&(path.into(), id)) {
            self.expiring.remove(&(due, path.into(), id));
        }
        if let Some(due) = timeout.map(|timeout| self.uptime.saturating_add(timeout)) {
            self.expiries.insert((path.into(), id), due);
            self.expiring.insert((due, path.into(), id));
        }
    }

    pub fn timeouts(&self) -> impl Iterator<Item = (Name, Id, Duration)> {
        self.expiring
            .iter()
            .map(|(due, path, id)| (path.clone(), *id, due.saturating_sub(self.uptime)))
    }
}

/// A background job in a `:delay`.
#[derive(Clone)]
pub(super) struct Sleeper {
    pub id: Id,
    pub wakes: Duration,
    pub job: Job,
}
