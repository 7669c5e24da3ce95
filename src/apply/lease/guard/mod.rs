//! The guard on the router: a timer, and the program that it runs unless we disarm it first.
//!
//! The timer is a [`scheduler`] entry, or failing that a background [`job`]. Either has one row. Its comment starts
//! with our *token*, the apply's journal id, until it fires, and the row is gone once it has run.

mod check;
mod job;
mod parts;
mod program;
mod scheduler;

use std::time::{Duration, Instant};

pub(crate) use parts::remove_leftovers;
pub(crate) use scheduler::fire_now;

use super::rows::{self, FIRED};
use crate::error::{Code, Error, Result, RouterFault};
use crate::model::{Fields, Id, Row};
use crate::plan::{GUARD_NAME, GuardScript};
use crate::router::{Client, Query, Write};
use crate::rsc::{Expression, Script, Statement};
use check::{check_syntax, failed};
use program::Program;

pub(crate) struct Guard {
    program: Program,
    timer: Timer,
    timeout: Duration,
    /// Without it, the guard is removed by plain requests.
    has_script_output: bool,
    /// The guard's row, once we know its id.
    row: Option<Id>,
    /// It fires no earlier than this.
    pub fires: Instant,
}

enum Timer {
    Scheduler(scheduler::Entry),
    Job(job::Jobs),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Armed,
    Running,
    Gone,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Disarmed {
    Surely,
    /// The removal got no proper reply. The guard's row is gone, but so is that of a guard which has run.
    Presumably,
}

impl Guard {
    /// `afterwards` is a script line to run once the steps are reverted.
    pub fn new(
        script: &GuardScript,
        token: &str,
        timeout: Duration,
        afterwards: &Statement,
    ) -> Self {
        let (timer, home) = if script.has_scheduler {
            (Timer::Scheduler(scheduler::Entry::new()), scheduler::HOME)
        } else {
            (Timer::Job(job::Jobs::default()), job::HOME)
        };
        Self {
            program: Program::new(script, home, token, afterwards),
            timer,
            timeout,
            has_script_output: script.has_script_output,
            row: None,
            fires: Instant::now(),
        }
    }

    /// Arms it, and checks that the router has it whole, compiles it, and will run it on time.
    pub async fn arm(&mut self, client: &Client) -> Result<()> {
        let may_meet_leftovers =
            !self.program.parts.is_empty() || matches!(self.timer, Timer::Job(_));
        let clearing = async {
            if may_meet_leftovers {
                remove_leftovers(client).await?;
            }
            Ok(())
        };
        let (started, cleared) = tokio::join!(biased; self.start_timer(client), clearing);
        started.and(cleared)?;
        for first in (0..self.program.parts.len()).step_by(parts::AT_A_TIME) {
            if self.fires.saturating_duration_since(Instant::now()) < self.timeout / 2 {
                self.renew(client).await?;
            }
            let Program {
                parts,
                token,
                policy,
                ..
            } = &self.program;
            parts::store_from(first, parts, token, policy.as_deref(), client).await?;
        }
        Ok(())
    }

    async fn start_timer(&mut self, client: &Client) -> Result<()> {
        let source = self.program.script().to_string();
        self.start_counting(Instant::now());
        let addition = match &mut self.timer {
            Timer::Scheduler(entry) => entry.addition(&self.program, &source, self.timeout),
            Timer::Job(jobs) => {
                jobs.start(client, &self.program, self.timeout).await?;
                jobs.marker(&self.program)
            }
        };
        let clock = Query::all("/system/clock");
        let checks = async {
            client.let_write_lead().await;
            tokio::join!(biased; self.read(client), client.read(&clock), check_syntax(client, &source, 1))
        };
        let (added, (beside, clock, compiled)) =
            tokio::join!(biased; client.write(addition), checks);
        self.row = added.as_ref().ok().and_then(|written| written.id);
        // The read may have overtaken the write. And if that has failed, its row may be there all the same.
        let row = match beside? {
            Some(row) if Some(row.id) == self.row && row.fields.has("next-run") => Some(row),
            _ => self.read(client).await?,
        };
        let clock = clock?.unwrap_or_default();
        let Some(row) = row else {
            added?;
            return Err(failed("the router took the guard, but does not show it"));
        };
        self.row = Some(row.id);
        compiled?;
        match &self.timer {
            Timer::Scheduler(entry) => entry.check(&row, clock.first(), &source, self.timeout),
            Timer::Job(_) => Ok(()),
        }
    }

    /// The router counts in whole seconds, so it may start up to one before it was `asked`.
    fn start_counting(&mut self, asked: Instant) {
        self.fires = asked + self.timeout.saturating_sub(Duration::from_secs(1));
    }

    async fn read(&self, client: &Client) -> Result<Option<Row>> {
        match self.timer {
            Timer::Scheduler(_) => rows::scheduler_entry(client).await,
            Timer::Job(_) => Ok(rows::list_entries(client, GUARD_NAME).await?.pop()),
        }
    }

    pub async fn standing(&self, client: &Client) -> Result<Standing> {
        let found = self.read(client).await?;
        Ok(match found {
            Some(row) if self.is_armed_by(&row) => Standing::Armed,
            Some(row) if self.row.is_none_or(|id| id == row.id) => Standing::Running,
            _ => Standing::Gone,
        })
    }

    /// Whether `row` is this guard's, and has not fired.
    pub fn is_armed_by(&self, row: &Row) -> bool {
        self.row.is_none_or(|id| id == row.id)
            && row.fields.str("comment").starts_with(&self.program.token)
            && matches!(row.fields.str("run-count"), "" | "0")
    }

    /// Gives it its whole time again.
    pub async fn renew(&mut self, client: &Client) -> Result<()> {
        let asked = Instant::now();
        let fields = match &mut self.timer {
            Timer::Scheduler(entry) => entry.renewal(self.timeout),
            Timer::Job(jobs) => {
                jobs.start(client, &self.program, self.timeout).await?;
                Fields::from([("comment", jobs.comment(&self.program))])
            }
        };
        client
            .write(Write::set(
                self.program.home.menu,
                self.row.as_slice(),
                fields,
                &[],
            ))
            .await?;
        self.start_counting(asked);
        Ok(())
    }

    /// Has it run now rather than when its time is up. Only worth trying, since we may be cut off.
    pub async fn hasten(&self, client: &Client) {
        let write = match (&self.timer, self.row) {
            (Timer::Scheduler(_), Some(id)) => fire_now(id),
            _ => Write::background(self.program.script().to_string().into()),
        };
        let _ = client.write(write).await;
    }

    /// The condition that it is there and has not fired.
    pub fn is_armed(&self) -> Expression {
        match &self.timer {
            Timer::Scheduler(_) => self.program.is_armed_as(&self.program.token),
            Timer::Job(jobs) => self.program.is_armed_as(&jobs.comment(&self.program)),
        }
    }

    /// [`Guard::hasten`] as a line of a script. A background job cannot be hurried.
    pub fn hastening(&self) -> Option<Statement> {
        match self.timer {
            Timer::Scheduler(_) => Some(scheduler::hastening(&self.program.token)),
            Timer::Job(_) => None,
        }
    }

    /// Call only while it is armed and has time left.
    pub async fn disarm(&self, client: &Client) -> Result<Disarmed> {
        let Err(error) = self.remove(client).await else {
            self.clear_up_after_row(client, true).await;
            return Ok(Disarmed::Surely);
        };
        let has_fired = || failed("the guard fired just as it was being disarmed");
        if error.fault() == Some(RouterFault::NoSuchItem) || error.code == Code::GuardFailed {
            return Err(has_fired());
        }
        match self.standing(client).await? {
            Standing::Running => return Err(has_fired()),
            // A removal by name does no harm if the first one lands after all.
            Standing::Armed => {
                let removal = if self.has_script_output {
                    Write::script(Script(self.program.removal()).to_string().into())
                } else {
                    Write::remove(self.program.home.menu, self.row.as_slice())
                };
                client.write(removal).await?;
                if self.standing(client).await? != Standing::Gone {
                    return Err(error);
                }
            }
            Standing::Gone => {}
        }
        self.clear_up(client).await;
        Ok(Disarmed::Presumably)
    }

    /// The row and the parts go in one request, so that no kill can leave the one without the other.
    /// A release that cannot do that has its parts removed afterwards, by [`Guard::clear_up`].
    async fn remove(&self, client: &Client) -> Result<()> {
        const DISARMED: &str = "disarmed";
        if self.program.parts.is_empty() || !self.has_script_output {
            client
                .write(Write::remove(self.program.home.menu, self.row.as_slice()))
                .await?;
            return Ok(());
        }
        // The row goes first here: a guard that fired without some of its parts would revert by halves.
        let mut if_armed = self.program.removal();
        if_armed.reverse();
        if_armed.push(Statement::put(Expression::quoted(DISARMED)));
        let otherwise = vec![Statement::put(Expression::quoted(FIRED))];
        let script = Statement::either(self.is_armed(), if_armed, otherwise);
        let output = client
            .write(Write::script(script.to_string().into()))
            .await?
            .output;
        match output.lossy().trim() {
            DISARMED => Ok(()),
            FIRED => Err(failed("the guard has fired")),
            _ => Err(Error::new(
                Code::VerifyFailed,
                format!("the guard could not be removed: {output}"),
                "It reverts the apply when its time is up. Plan again after that.",
            )),
        }
    }

    /// Call once the guard's row is gone. Jobs and parts do nothing without it, so a failure is harmless.
    pub async fn clear_up(&self, client: &Client) {
        // A part that was on its way when the guard fired has outlived it.
        let is_gone = !self.program.parts.is_empty() && matches!(self.read(client).await, Ok(None));
        self.clear_up_after_row(client, is_gone).await;
    }

    async fn clear_up_after_row(&self, client: &Client, is_surely_gone: bool) {
        if is_surely_gone && !self.program.parts.is_empty() {
            let _ = remove_leftovers(client).await;
        }
        if let Timer::Job(jobs) = &self.timer {
            jobs.end(client).await;
        }
    }
}
