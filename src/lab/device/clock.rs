//! Time on the router: the clock, the scheduler, sleeping jobs and expiring rows.
//!
//! Nothing runs on a timer. Whoever looks at the router first lets it catch up, event by event.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use jiff::civil::{DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::{Device, Session};
use crate::base::text::{Name, Text};
use crate::catalog::{Version, scalar};
use crate::lab::command::Trap;
use crate::lab::script::Job;
use crate::model::{Fields, Id, Row};

pub(super) const SCHEDULER: &str = "/system/scheduler";
pub(super) const JOBS: &str = "/system/script/job";
const SCRIPTS: &str = "/system/script";
const CLOCK: &str = "/system/clock";

/// Earlier releases write `sep/29/2022`.
const ISO_DATES: Version = Version::new(7, 10);

#[derive(Clone)]
pub(super) struct Clock {
    /// When `uptime` was last brought up to date.
    read_at: Instant,
    uptime: Duration,
    /// The time of boot, by the router's own clock. Setting the clock moves it.
    pub booted: Timestamp,
    expiries: BTreeMap<(Name, Id), Duration>,
    expiring: BTreeSet<(Duration, Name, Id)>,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            read_at: Instant::now(),
            uptime: Duration::ZERO,
            booted: Timestamp::now(),
            expiries: BTreeMap::new(),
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
        if let Some(at) = self.expiries.remove(&(path.into(), id)) {
            self.expiring.remove(&(at, path.into(), id));
        }
        if let Some(at) = timeout.map(|timeout| self.uptime.saturating_add(timeout)) {
            self.expiries.insert((path.into(), id), at);
            self.expiring.insert((at, path.into(), id));
        }
    }

    pub fn timeouts(&self) -> impl Iterator<Item = (Name, Id, Duration)> {
        self.expiring
            .iter()
            .map(|(at, path, id)| (path.clone(), *id, at.saturating_sub(self.uptime)))
    }
}

/// A background job in a `:delay`.
#[derive(Clone)]
pub(super) struct Sleeper {
    id: Id,
    wakes: Duration,
    job: Job,
}

enum Event {
    Expiry(Name, Id),
    Wake(usize),
    Run(Id),
}

impl Device {
    /// Lets the real time since the last call pass, and `more` on top.
    pub fn catch_up(&mut self, more: Duration) {
        let elapsed = std::mem::replace(&mut self.clock.read_at, Instant::now());
        let until = self
            .clock
            .uptime
            .saturating_add(self.clock.read_at - elapsed)
            .saturating_add(more);
        while let Some((at, event)) = self.next_event().filter(|(at, _)| *at <= until) {
            self.clock.uptime = self.clock.uptime.max(at);
            match event {
                Event::Expiry(path, id) => {
                    self.clock.expire(&path, id, None);
                    self.get(&path, id)
                        .cloned()
                        .inspect(|row| self.reconsider(&path, &row.fields));
                    self.delete(&path, id);
                }
                Event::Wake(index) => {
                    let Sleeper { id, job, .. } = self.jobs.remove(index);
                    self.proceed(id, job);
                }
                Event::Run(id) => self.fire(id),
            }
        }
        self.clock.uptime = until;
    }

    fn next_event(&self) -> Option<(Duration, Event)> {
        let expiry = self
            .clock
            .expiring
            .first()
            .map(|(at, path, id)| (*at, Event::Expiry(path.clone(), *id)));
        let wakes = self
            .jobs
            .iter()
            .enumerate()
            .map(|(index, sleeper)| (sleeper.wakes, Event::Wake(index)));
        let runs = self
            .rows(SCHEDULER)
            .filter(|_| self.may_schedule())
            .filter_map(|row| {
                let wait =
                    scalar::datetime(row.fields.str("next-run"))?.duration_since(self.local_time());
                Some((
                    self.clock
                        .uptime
                        .saturating_add(wait.try_into().unwrap_or_default()),
                    Event::Run(row.id),
                ))
            });
        expiry
            .into_iter()
            .chain(wakes)
            .chain(runs)
            .min_by_key(|(at, _)| *at)
    }

    pub(super) fn may_schedule(&self) -> bool {
        self.setting("/system/device-mode", "scheduler") == "true"
    }

    fn offset(&self) -> Offset {
        let name = Some(self.setting(CLOCK, "time-zone-name"))
            .filter(|name| !matches!(*name, "" | "manual"));
        name.and_then(|name| TimeZone::get(name).ok())
            .map_or(Offset::UTC, |zone| zone.to_offset(self.clock.now()))
    }

    pub(super) fn local_time(&self) -> DateTime {
        self.offset().to_datetime(self.clock.now())
    }

    fn spell(&self, moment: DateTime) -> String {
        let format = if self.model.version >= ISO_DATES {
            "%F %T"
        } else {
            "%b/%d/%Y %T"
        };
        moment.strftime(format).to_string().to_lowercase()
    }

    pub(super) fn clock_text(&self) -> Text {
        self.spell(self.local_time()).into()
    }

    /// The fields of a menu that change from moment to moment.
    pub(super) fn readings(&self, path: &str) -> Fields {
        match path {
            CLOCK => {
                let (now, minutes) = (self.spell(self.local_time()), self.offset().seconds() / 60);
                let (date, time) = now.split_once(' ').unwrap_or_default();
                let sign = if minutes < 0 { '-' } else { '+' };
                let offset = format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60);
                [("date", date), ("time", time), ("gmt-offset", &offset)].into()
            }
            "/system/resource" => [
                (
                    "uptime",
                    scalar::show_duration(Duration::from_secs(self.clock.uptime.as_secs())),
                ),
                ("version", format!("{} (stable)", self.model.version)),
            ]
            .into(),
            _ => Fields::default(),
        }
    }

    pub(super) fn set_clock(&mut self, written: &Fields) {
        let now = self.local_time();
        let date = scalar::date(written.str("date")).unwrap_or(now.date());
        let wanted = date.to_datetime(written.str("time").parse().unwrap_or(now.time()));
        self.clock.booted = self
            .clock
            .booted
            .checked_add(wanted.duration_since(now))
            .unwrap_or(self.clock.booted);
        self.amend(CLOCK, Id::NONE, |row| {
            row.retain(|name, _| name != "date" && name != "time")
        });
    }

    /// An address-list row with a timeout is dynamic, and goes by itself.
    pub(super) fn time_entry(&mut self, path: &str, id: Id, written: &Fields, is_new: bool) {
        let (now, timeout) = (self.clock_text(), scalar::duration(written.str("timeout")));
        if is_new || timeout.is_some() {
            self.amend(path, id, |row| {
                if !row.has("creation-time") {
                    row.set("creation-time", now);
                }
                if timeout.is_some() {
                    row.set("dynamic", "true");
                }
            });
        }
        let keeps_timeout = self
            .get(path, id)
            .is_some_and(|row| row.fields.has("timeout"));
        if timeout.is_some() || !keeps_timeout {
            self.clock
                .expire(path, id, timeout.filter(|timeout| !timeout.is_zero()));
        }
    }

    pub(super) fn time_left(&self, path: &str, id: Id) -> Option<Text> {
        let left = self
            .clock
            .expiries
            .get(&(path.into(), id))?
            .saturating_sub(self.clock.uptime);
        Some(
            scalar::show_duration(Duration::from_secs(
                left.as_secs() + u64::from(left.subsec_nanos() > 0),
            ))
            .into(),
        )
    }

    pub(super) fn reschedule(&mut self, id: Id) {
        let Some(row) = self.get(SCHEDULER, id) else {
            return;
        };
        let next = self
            .next_run(&row.fields)
            .filter(|_| row.fields.is_enabled())
            .map(|moment| self.spell(moment));
        self.amend(SCHEDULER, id, |row| match next {
            Some(next) => row.set("next-run", next),
            None => drop(row.remove("next-run")),
        });
    }

    /// The first of start + k * interval that is still to come.
    fn next_run(&self, entry: &Fields) -> Option<DateTime> {
        let now = self.local_time();
        let start = match entry.str("start-time") {
            "startup" => self
                .offset()
                .to_datetime(self.clock.booted)
                .with()
                .subsec_nanosecond(0)
                .build()
                .ok()?,
            time => scalar::date(entry.str("start-date"))?.to_datetime(time.parse::<Time>().ok()?),
        };
        if start > now {
            return Some(start);
        }
        let interval = i64::try_from(scalar::duration(entry.str("interval"))?.as_secs()).ok()?;
        let runs = now.duration_since(start).as_secs().checked_div(interval)? + 1;
        start
            .checked_add(SignedDuration::from_secs(runs.checked_mul(interval)?))
            .ok()
    }

    fn fire(&mut self, id: Id) {
        self.count_run(SCHEDULER, id);
        self.reschedule(id);
        let Some(entry) = self.get(SCHEDULER, id).cloned() else {
            return;
        };
        let session =
            Session::with_policy("", entry.fields.get("policy").cloned().unwrap_or_default());
        let event = entry.fields.get("on-event").cloned().unwrap_or_default();
        let job = match self
            .model
            .table(SCRIPTS)
            .and_then(|table| table.named(event.as_bytes()))
            .cloned()
        {
            Some(script) => self.stored_script(&script, &session),
            None => Ok(Job::compile(event.as_bytes(), session, self)),
        };
        match job {
            Ok(job) => drop(self.start(job)),
            Err(trap) => self.log("error", trap.message().into()),
        }
    }

    fn count_run(&mut self, path: &str, id: Id) {
        self.has_unsaved_changes = true;
        self.amend(path, id, |row| {
            row.set(
                "run-count",
                (row.str("run-count").parse().unwrap_or(0u64) + 1).to_string(),
            )
        });
    }

    /// A row of `/system/script`, which runs only for a caller that holds all of its policies.
    pub(super) fn stored_script(&mut self, script: &Row, caller: &Session) -> Result<Job, Trap> {
        let policy = script.fields.get("policy").cloned().unwrap_or_default();
        if !script.fields.is_true("dont-require-permissions") {
            policy
                .items()
                .try_for_each(|word| caller.need(&String::from_utf8_lossy(word)))?;
        }
        self.count_run(SCRIPTS, script.id);
        let source = script.fields.get("source").cloned().unwrap_or_default();
        Ok(Job::compile(
            source.as_bytes(),
            Session::with_policy(caller.user.clone(), policy),
            self,
        ))
    }

    /// Runs `job` in the background, up to its first `:delay` at once.
    pub(super) fn start(&mut self, job: Job) -> Id {
        let row = [
            ("owner", job.session.user.clone()),
            ("started", self.clock_text()),
            ("type", "command".into()),
        ];
        let id = self.append(JOBS, row.into());
        self.proceed(id, job);
        id
    }

    fn proceed(&mut self, id: Id, mut job: Job) {
        let delay = job.resume(self);
        let is_killed = self.get(JOBS, id).is_none();
        match delay.filter(|_| !is_killed) {
            Some(delay) => self.jobs.push(Sleeper {
                id,
                wakes: self.clock.uptime.saturating_add(delay),
                job,
            }),
            None => {
                self.delete(JOBS, id);
                job.failure
                    .into_iter()
                    .for_each(|failure| self.log("error", failure.into()));
            }
        }
    }

    pub(super) fn kill(&mut self, id: Id) -> Result<(), Trap> {
        self.jobs.retain(|sleeper| sleeper.id != id);
        self.model
            .table_mut(JOBS)
            .and_then(|table| table.delete(id))
            .map(drop)
            .ok_or(Trap::NoItem)
    }
}
