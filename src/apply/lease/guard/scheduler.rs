//! The usual timer: an entry of `/system/scheduler`, which outlasts a reboot.

use std::time::{Duration, Instant};

use super::check::failed;
use super::program::{Home, Program};
use crate::catalog::scalar::{datetime, show_duration};
use crate::error::Result;
use crate::model::{Fields, Id, Row};
use crate::plan::{GUARD_NAME, SCHEDULER};
use crate::router::Write;
use crate::rsc::{Command, Expression, Statement};

pub(super) const HOME: Home = Home {
    menu: SCHEDULER,
    name_field: "name",
    repeats: true,
};

/// By how many seconds the time of the first run may differ from what we expect.
const TOLERANCE: f64 = 5.0;

/// Makes a scheduler entry fire within a second.
pub(crate) fn fire_now(id: Id) -> Write {
    Write::set(SCHEDULER, &[id], Fields::from([("interval", "1s")]), &[])
}

/// [`fire_now`] as a line of a script, for the guard of the apply `token`.
pub(super) fn hastening(token: &str) -> Statement {
    let entry = Command::find_by(SCHEDULER, &[("name", GUARD_NAME), ("comment", token)]);
    let set = Command::new(SCHEDULER, "set").on(entry);
    set.with("interval", Expression::word("1s")).into()
}

pub(super) struct Entry {
    added: Instant,
}

impl Entry {
    pub fn new() -> Self {
        Self {
            added: Instant::now(),
        }
    }

    /// The write that adds the entry, to be sent at once. `source` is the program's script.
    pub fn addition(&mut self, program: &Program, source: &str, timeout: Duration) -> Write {
        self.added = Instant::now();
        let mut fields = Fields::from([
            ("name", GUARD_NAME),
            ("comment", &program.token),
            ("interval", &show_duration(timeout)),
            ("on-event", source),
        ]);
        if let Some(policy) = &program.policy {
            fields.set("policy", policy.as_str());
        }
        Write::add(SCHEDULER, fields, None)
    }

    /// What to set for it to fire `timeout` from now. Runs fall at multiples of the interval from the start, so
    /// 50 s after it was added, an interval of 170 s leaves 120 s.
    pub fn renewal(&self, timeout: Duration) -> Fields {
        let elapsed = Duration::from_secs(self.added.elapsed().as_secs() + 1);
        Fields::from([("interval", show_duration(elapsed + timeout))])
    }

    /// Checks that the router has the script whole, and will run it on time by its own `clock`.
    pub fn check(
        &self,
        row: &Row,
        clock: Option<&Row>,
        source: &str,
        timeout: Duration,
    ) -> Result<()> {
        if row.fields.str("on-event") != source {
            return Err(failed(
                "the guard's script does not read back as it was written",
            ));
        }
        if !row.fields.is_enabled() || !row.fields.has("next-run") {
            return Err(failed(
                "the router took the guard, but has not scheduled it",
            ));
        }
        let Some(left) = clock.and_then(|clock| seconds_left(row, clock)) else {
            return Ok(());
        };
        let expected = timeout.as_secs_f64();
        let least = expected - self.added.elapsed().as_secs_f64();
        if left > expected + TOLERANCE || left < least - TOLERANCE {
            return Err(failed(format!(
                "the guard would fire in {left} s instead of {expected} s"
            )));
        }
        Ok(())
    }
}

fn seconds_left(entry: &Row, clock: &Row) -> Option<f64> {
    let now = datetime(&format!(
        "{} {}",
        clock.fields.str("date"),
        clock.fields.str("time")
    ))?;
    let next_run = datetime(entry.fields.str("next-run"))?;
    Some(next_run.duration_since(now).as_secs_f64())
}
