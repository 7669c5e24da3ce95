//! What happens as time passes: the scheduler, sleeping jobs and expiring rows.
//!
//! Nothing runs on a timer. Whoever looks at the router first lets it catch up, event by event.

use std::time::{Duration, Instant};

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::tz::{Offset, TimeZone};

use super::Device;
use super::clock::Sleeper;
use super::paths::{JOBS, SCHEDULER};
use crate::base::text::{Name, Text};
use crate::catalog::{Version, scalar};
use crate::lab::caller::Caller;
use crate::lab::command::Trap;
use crate::lab::script::Job;
use crate::model::{Fields, Id, Row};

const SCRIPTS: &str = "/system/script";
const CLOCK: &str = "/system/clock";

/// Earlier releases write `sep/29/2022`.
const ISO_DATES: Version = Version::new(7, 10);

enum Event {
    Expiry(Name, Id),
    Wake(usize),
    Run(Id),
}

impl Device {
    /// Lets the real time since the last call pass, and `more` on top.
    pub fn catch_up(&mut self, more: Duration) {
        let now = Instant::now();
        let elapsed = now - self.clock.read_at;
        self.clock.read_at = now;
        let until = self
            .clock
            .uptime
            .saturating_add(elapsed)
            .saturating_add(more);
        while let Some((due, event)) = self.next_event()
            && due <= until
        {
            self.clock.uptime = self.clock.uptime.max(due);
            match event {
                Event::Expiry(path, id) => {
                    self.clock.expire(&path, id, None);
                    if let Some(row) = self.get(&path, id).cloned() {
                        self.forget_verdicts(&path, &row.fields);
                    }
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
        if self.live.awaits_lease {
            self.settle();
        }
    }

    /// The earliest event, and the uptime at which it is due.
    fn next_event(&self) -> Option<(Duration, Event)> {
        let mut events = Vec::new();
        if let Some((due, path, id)) = self.clock.expiring.first() {
            events.push((*due, Event::Expiry(path.clone(), *id)));
        }
        for (index, sleeper) in self.jobs.iter().enumerate() {
            events.push((sleeper.wakes, Event::Wake(index)));
        }
        for row in self.rows(SCHEDULER) {
            if self.may_schedule()
                && let Some(next_run) = scalar::datetime(row.fields.str("next-run"))
            {
                let wait = next_run
                    .duration_since(self.local_time())
                    .try_into()
                    .unwrap_or_default();
                events.push((self.clock.uptime.saturating_add(wait), Event::Run(row.id)));
            }
        }
        events.into_iter().min_by_key(|(due, _)| *due)
    }

    pub(super) fn may_schedule(&self) -> bool {
        self.setting("/system/device-mode", "scheduler") == "true"
    }

    fn offset(&self) -> Offset {
        match self.setting(CLOCK, "time-zone-name") {
            "" | "manual" => Offset::UTC,
            name => {
                TimeZone::get(name).map_or(Offset::UTC, |zone| zone.to_offset(self.clock.now()))
            }
        }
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
                let now = self.spell(self.local_time());
                let minutes = self.offset().seconds() / 60;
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
    pub(super) fn start_timeout(&mut self, path: &str, id: Id, written: &Fields, is_new: bool) {
        let now = self.clock_text();
        let timeout = scalar::duration(written.str("timeout"));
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
        let rounded_up = left.as_secs() + u64::from(left.subsec_nanos() > 0);
        Some(scalar::show_duration(Duration::from_secs(rounded_up)).into())
    }

    pub(super) fn reschedule(&mut self, id: Id) {
        let Some(row) = self.get(SCHEDULER, id) else {
            return;
        };
        let next = if row.fields.is_enabled() {
            self.next_run(&row.fields).map(|moment| self.spell(moment))
        } else {
            None
        };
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
        let caller =
            Caller::with_policy("", entry.fields.get("policy").cloned().unwrap_or_default());
        let event = entry.fields.get("on-event").cloned().unwrap_or_default();
        let job = match self
            .model
            .table(SCRIPTS)
            .and_then(|table| table.named(event.as_bytes()))
            .cloned()
        {
            Some(script) => self.stored_script(&script, &caller),
            None => Ok(Job::compile(event.as_bytes(), caller, self)),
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
    pub(super) fn stored_script(&mut self, script: &Row, caller: &Caller) -> Result<Job, Trap> {
        let policy = script.fields.get("policy").cloned().unwrap_or_default();
        if !script.fields.is_true("dont-require-permissions") {
            for word in policy.items() {
                caller.need(&String::from_utf8_lossy(word))?;
            }
        }
        self.count_run(SCRIPTS, script.id);
        let source = script.fields.get("source").cloned().unwrap_or_default();
        Ok(Job::compile(
            source.as_bytes(),
            Caller::with_policy(caller.user.clone(), policy),
            self,
        ))
    }

    /// Runs `job` in the background, up to its first `:delay` at once.
    pub(super) fn start(&mut self, job: Job) -> Id {
        let row = [
            ("owner", job.caller.user.clone()),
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
        if !is_killed && let Some(delay) = delay {
            let wakes = self.clock.uptime.saturating_add(delay);
            self.jobs.push(Sleeper { id, wakes, job });
            return;
        }
        self.delete(JOBS, id);
        if let Some(failure) = job.failure {
            self.log("error", failure.into());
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
