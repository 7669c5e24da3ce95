//! The revert timer on the router: a scheduler entry, or failing that a background job.
//!
//! Either has one row. Its comment is our token until it fires, and the row is gone once it has run.

use std::time::{Duration, Instant};

use super::lock;
use crate::catalog::scalar::{datetime, show_duration};
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id, Row};
use crate::plan::{DEVICE_MODE, GUARD_NAME, Revert, SCHEDULER, allows_scheduler};
use crate::router::{Client, Query, Write};
use crate::script::quote;

const JOBS: &str = "/system/script/job";

pub(super) struct Guard {
    token: String,
    script: String,
    policy: Option<String>,
    timeout: Duration,
    /// `None` for a scheduler entry. Of a job's renewals, only the one that the row names acts.
    jobs: Option<Vec<Id>>,
    row: Option<Id>,
    armed: Instant,
    pub fires: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Armed,
    Running,
    Gone,
}

fn failed(message: impl Into<String>) -> Error {
    Error::new(
        Code::GuardFailed,
        message,
        "`mikromcp doctor` checks what the guard needs. `--guard off` applies without it.",
    )
}

pub(super) async fn scheduler_row(client: &Client) -> Result<Option<Row>> {
    let rows =
        client.read(&Query { filter: vec![format!("name={GUARD_NAME}").into()], ..Query::all(SCHEDULER) }).await?;
    Ok(rows.into_iter().flatten().find(|row| row.fields.str("name") == GUARD_NAME))
}

/// Whether some apply has a guard on the router. An address list can be slow to search, so that comes last.
pub async fn is_any_armed(client: &Client) -> Result<bool> {
    let mode = Query::all(DEVICE_MODE);
    let (entry, mode) = tokio::try_join!(scheduler_row(client), client.read(&mode))?;
    let uses_jobs = mode.iter().flatten().any(|mode| !allows_scheduler(&mode.fields));
    Ok(entry.is_some() || uses_jobs && !lock::rows_of(client, GUARD_NAME).await?.is_empty())
}

/// Makes a scheduler entry fire within a second.
pub(super) fn fire_now(id: Id) -> Write {
    Write::set(SCHEDULER, &[id], Fields::from([("interval", "1s")]), &[])
}

impl Guard {
    /// `afterwards` is a script line to run once the steps are reverted.
    pub fn new(revert: &Revert, token: &str, timeout: Duration, afterwards: &str) -> Self {
        let script = format!(
            "{}:do {{ {afterwards} }} on-error={{}}\n:log warning {}\n",
            revert.script,
            quote(format!("mikromcp: apply {token} was not confirmed and has been reverted").as_bytes())
        );
        let now = Instant::now();
        Self {
            token: token.to_owned(),
            script,
            policy: revert.policy.clone(),
            timeout,
            jobs: (!revert.has_scheduler).then(Vec::new),
            row: None,
            armed: now,
            fires: now,
        }
    }

    fn menu(&self) -> &'static str {
        if self.jobs.is_some() { lock::MENU } else { SCHEDULER }
    }

    fn own_row(&self) -> String {
        format!("[{}/find where {}=\"{GUARD_NAME}\"]", self.menu(), if self.jobs.is_some() { "list" } else { "name" })
    }

    /// It marks itself first, so that we never undo beside it, and removes itself last.
    fn whole_script(&self) -> String {
        let (menu, row) = (self.menu(), self.own_row());
        let once = if self.jobs.is_some() { "" } else { " disabled=yes" };
        format!("{menu}/set {row} comment=\"fired\"{once}\n{}{menu}/remove {row}\n", self.script)
    }

    fn mark(&self) -> String {
        self.jobs.as_ref().map_or(self.token.clone(), |jobs| format!("{}/{}", self.token, jobs.len()))
    }

    /// The router starts counting at a whole second, no earlier than this.
    fn start_counting(&mut self, asked: Instant) {
        self.fires = asked + self.timeout.saturating_sub(Duration::from_secs(1));
    }

    async fn start_job(&mut self, client: &Client) -> Result<()> {
        self.jobs.iter_mut().for_each(|jobs| jobs.push(Id::NONE));
        let is_current = format!(
            "[:len [{}/find where list=\"{GUARD_NAME}\" and comment={}]] > 0",
            lock::MENU,
            quote(self.mark().as_bytes())
        );
        let source =
            format!(":delay {}\n:if ({is_current}) do={{\n{}}}\n", show_duration(self.timeout), self.whole_script());
        let written = client.write(Write::background(source.into())).await?;
        if let Some((job, id)) = self.jobs.as_mut().and_then(|jobs| jobs.last_mut()).zip(written.id) {
            *job = id;
        }
        Ok(())
    }

    /// Arms it, reads it back, and checks when it will fire.
    pub async fn arm(&mut self, client: &Client) -> Result<()> {
        self.armed = Instant::now();
        self.start_counting(self.armed);
        let write = if self.jobs.is_some() {
            self.start_job(client).await?;
            lock::expiring_row(GUARD_NAME, 0, &self.mark(), Duration::from_secs(86_400))
        } else {
            let mut fields = Fields::from([
                ("name", GUARD_NAME),
                ("comment", &self.token),
                ("interval", &show_duration(self.timeout)),
                ("on-event", &self.whole_script()),
            ]);
            self.policy.iter().for_each(|policy| fields.set("policy", policy.as_str()));
            Write::add(SCHEDULER, fields, None)
        };
        let added = client.write(write).await;
        self.row = added.as_ref().ok().and_then(|written| written.id);
        let clock = Query::all("/system/clock");
        let (row, clock) = tokio::try_join!(self.read(client), client.read(&clock))?;
        let Some(row) = row else { return added.and(Err(failed("the router took the guard, but does not show it"))) };
        self.row = Some(row.id);
        if self.jobs.is_some() {
            return Ok(());
        }
        let now = clock
            .iter()
            .flatten()
            .next()
            .and_then(|clock| datetime(&format!("{} {}", clock.fields.str("date"), clock.fields.str("time"))));
        let left =
            datetime(row.fields.str("next-run")).zip(now).map(|(next, now)| next.duration_since(now).as_secs_f64());
        let expected = self.timeout.as_secs_f64();
        match left {
            _ if row.fields.str("on-event") != self.whole_script() => {
                Err(failed("the guard's script does not read back as it was written"))
            }
            _ if !row.fields.is_enabled() || !row.fields.has("next-run") => {
                Err(failed("the router took the guard, but has not scheduled it"))
            }
            Some(left) if left > expected + 5.0 || left < expected - self.armed.elapsed().as_secs_f64() - 5.0 => {
                Err(failed(format!("the guard would fire in {left} s instead of {expected} s")))
            }
            _ => Ok(()),
        }
    }

    async fn read(&self, client: &Client) -> Result<Option<Row>> {
        if self.jobs.is_some() {
            Ok(lock::rows_of(client, GUARD_NAME).await?.pop())
        } else {
            scheduler_row(client).await
        }
    }

    pub async fn standing(&self, client: &Client) -> Result<Standing> {
        Ok(match self.read(client).await?.filter(|row| self.row.is_none_or(|id| id == row.id)) {
            Some(row)
                if row.fields.str("comment").starts_with(&self.token)
                    && matches!(row.fields.str("run-count"), "" | "0") =>
            {
                Standing::Armed
            }
            Some(_) => Standing::Running,
            None => Standing::Gone,
        })
    }

    /// Runs fall at multiples of the interval from the start, so a longer interval is a later first run.
    pub async fn renew(&mut self, client: &Client) -> Result<()> {
        let asked = Instant::now();
        let fields = if self.jobs.is_some() {
            self.start_job(client).await?;
            Fields::from([("comment", self.mark())])
        } else {
            Fields::from([(
                "interval",
                show_duration(Duration::from_secs(self.armed.elapsed().as_secs() + 1) + self.timeout),
            )])
        };
        client.write(Write::set(self.menu(), self.row.as_slice(), fields, &[])).await?;
        self.start_counting(asked);
        Ok(())
    }

    /// Has it run now rather than when its time is up. Only worth trying, since we may be cut off.
    pub async fn hasten(&self, client: &Client) {
        let write = match self.row {
            Some(id) if self.jobs.is_none() => fire_now(id),
            _ => Write::background(self.whole_script().into()),
        };
        let _ = client.write(write).await;
    }

    /// Call only while it is armed and has time left.
    pub async fn disarm(&self, client: &Client) -> Result<()> {
        let removed = client.write(Write::remove(self.menu(), self.row.as_slice())).await;
        if removed.as_ref().is_err_and(|error| error.status() == Some(404)) {
            return Err(failed("the guard fired just as it was being disarmed"));
        }
        if removed.is_err() && self.standing(client).await? == Standing::Armed {
            client.write(Write::script(format!("{}/remove {}", self.menu(), self.own_row()).into())).await?;
            if self.standing(client).await? != Standing::Gone {
                return removed.map(drop);
            }
        }
        self.end_jobs(client).await;
        Ok(())
    }

    /// Without their row the jobs would do nothing, so a failure here is harmless.
    pub async fn end_jobs(&self, client: &Client) {
        for id in self.jobs.iter().flatten().filter(|id| **id != Id::NONE) {
            let _ = client.write(Write::remove(JOBS, &[*id])).await;
        }
    }
}
