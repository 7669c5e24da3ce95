//! Our hold on a router during an apply: the connection, the lock and the guard.

mod login;

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::guard::{self, Guard, Standing};
use super::journal::Journals;
use super::lock::{self, Lock};
use super::{Event, Options, Planned};
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Caveat, Code, Error, Result, Warning};
use crate::model::access::Concern;
use crate::plan::{GUARD_NAME, GuardMode, Revert, SCHEDULER, Snapshot, Step};
use crate::router::{Client, Write};

/// How long a login, or a write that may cut us off, gets before we look elsewhere.
const PROBE: Duration = Duration::from_secs(8);
/// How long a guard that is due gets to fire and finish.
const GUARD_GRACE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(250);

pub(super) struct Hold {
    pub client: Client,
    /// The router before the first write, and how the guard would bring that back.
    pub before: Snapshot,
    pub revert: Option<Revert>,
    pub warnings: Vec<Warning>,
    first_client: Client,
    /// Logs in with the password that a step gives our user, from the moment that it is sent.
    next_client: Option<Client>,
    has_new_password: bool,
    reconnect: Option<(String, u16)>,
    has_moved: bool,
    /// No login has worked for as long as we were willing to wait.
    given_up: Option<Error>,
    token: String,
    lock: Lock,
    guard: Option<Guard>,
    has_fired: bool,
    insists_on_guard: bool,
    allows_lockout: bool,
    options: Options,
}

impl Hold {
    pub fn new(client: &Client, planned: &Planned, token: &str, options: &Options) -> Self {
        let port = planned.snapshot.session.as_ref().map_or(0, |session| session.port);
        Self {
            client: client.clone(),
            before: planned.snapshot.clone(),
            revert: planned.plan.revert.clone(),
            warnings: Vec::new(),
            first_client: client.clone(),
            next_client: None,
            has_new_password: false,
            reconnect: planned.options.reconnect.clone().map(|(host, other)| (host, other.unwrap_or(port))),
            has_moved: false,
            given_up: None,
            token: token.to_owned(),
            lock: Lock::new(token),
            guard: None,
            has_fired: false,
            insists_on_guard: planned.options.guard == GuardMode::Always,
            allows_lockout: planned.options.allow_lockout,
            // The scheduler counts whole seconds, and we need a few of them to work in.
            options: Options {
                guard_timeout: Duration::from_secs(options.guard_timeout.as_secs().max(3)),
                ..options.clone()
            },
        }
    }

    fn note(&self, text: impl Into<String>) {
        (self.options.progress)(Event::Note(text.into()));
    }

    /// Whether the router may not answer this step, nor at this address afterwards.
    pub fn may_be_cut_by(&self, step: &Step) -> bool {
        step.risk.is_some() || step.concern == Concern::Touches && self.reconnect.is_some()
    }

    pub fn guard_has_fired(&self) -> bool {
        self.has_fired
    }

    /// A write must end while the guard still has time, and one that may cut us off may never be answered.
    fn write_timeout(&self, is_risky: bool) -> Duration {
        let limits = [self.guard.as_ref().map(|_| self.options.guard_timeout.mul_f64(0.55)), is_risky.then_some(PROBE)];
        limits.into_iter().flatten().fold(self.client.timeout(), Duration::min)
    }

    pub fn writer(&self, is_risky: bool) -> Client {
        self.client.with_timeout(self.write_timeout(is_risky))
    }

    /// Waits long enough to outlast the lock of a dead apply.
    pub async fn lock(&mut self, journals: &Journals) -> Result<()> {
        let deadline = Instant::now() + (lock::LIFETIME + Duration::from_secs(5)).min(self.client.timeout());
        while let Some(holder) = self.lock.try_take(&self.client).await? {
            if Instant::now() >= deadline {
                return Err(Lock::held_by(&self.client, &holder));
            }
            self.note("waiting for another apply to finish");
            Lock::wait(&self.client, journals, deadline, || self.options.cancel.is_cancelled()).await?;
        }
        Ok(())
    }

    /// A guard that outlived its apply would fire in the middle of ours. Its owner never confirmed, so it runs now.
    pub async fn run_abandoned_guard(&mut self) -> Result<bool> {
        let (entry, markers) =
            tokio::try_join!(guard::scheduler_row(&self.client), lock::rows_of(&self.client, GUARD_NAME))?;
        // A job cannot be hurried, and may have died with a reboot. Without its row it does nothing.
        for marker in markers {
            self.client.write(Write::remove(lock::MENU, &[marker.id])).await?;
        }
        let Some(entry) = entry else { return Ok(false) };
        self.note("an unfinished apply left its guard armed; letting it revert");
        if entry.fields.is_enabled() {
            self.client.write(guard::fire_now(entry.id)).await?;
        }
        let deadline = Instant::now() + GUARD_GRACE;
        while guard::scheduler_row(&self.client).await?.is_some() {
            if Instant::now() >= deadline {
                self.client.write(Write::remove(SCHEDULER, &[entry.id])).await?;
                break;
            }
            sleep(POLL).await;
        }
        Ok(true)
    }

    /// A plan that is safe goes ahead if the router refuses the guard. One with a risk does not.
    pub async fn arm(&mut self, is_risky: bool) -> Result<()> {
        let Some(revert) = &self.revert else { return Ok(()) };
        let guard =
            self.guard.insert(Guard::new(revert, &self.token, self.options.guard_timeout, &self.lock.removal()));
        let Err(mut error) = guard.arm(&self.client).await else { return Ok(()) };
        // Nothing has been written, so there is nothing that it could revert.
        if guard.standing(&self.client.past_breaker()).await? == Standing::Armed {
            guard.disarm(&self.client.past_breaker()).await?;
        }
        guard.end_jobs(&self.client).await;
        self.guard = None;
        let is_refusal = matches!(error.category(), Category::RouterError | Category::RouterAuthFailed)
            && error.retry_after().is_none();
        error.message = format!("cannot arm the guard: {}", error.message);
        if !is_refusal || self.insists_on_guard && revert.has_scheduler || is_risky && !self.allows_lockout {
            return Err(error.outcome_known());
        }
        self.warnings.push(Warning::new(Caveat::Unguarded, &error.message, "The apply went ahead without it."));
        Ok(())
    }

    /// Renews the lock and the guard when they are due.
    pub async fn keep(&mut self) -> Result<()> {
        let (client, needed) = (self.writer(false), self.write_timeout(false) + self.options.guard_timeout / 10);
        if let Some(guard) =
            self.guard.as_mut().filter(|guard| guard.fires.saturating_duration_since(Instant::now()) < needed)
        {
            let renewed =
                if guard.standing(&client).await? == Standing::Armed { guard.renew(&client).await } else { Ok(()) };
            self.await_guard().await?;
            if self.has_fired {
                return Err(self.fired_early());
            }
            renewed?;
        }
        self.lock.renew_if_due(&client).await
    }

    fn fired_early(&self) -> Error {
        Error::new(
            Code::GuardFailed,
            "the guard fired before the apply could be confirmed",
            "If the router is slow, raise `--guard-timeout`.",
        )
    }

    /// Checks the way in, then disarms the guard.
    pub async fn confirm(&mut self) -> Result<()> {
        self.keep_quietly().await;
        self.check_access().await?;
        self.keep().await?;
        self.disarm_if_armed().await?;
        if self.has_fired { Err(self.fired_early()) } else { Ok(()) }
    }

    /// Buys time for the check, which finds out for itself if this failed.
    async fn keep_quietly(&mut self) {
        let client = self.writer(true);
        if let Some(guard) = self
            .guard
            .as_mut()
            .filter(|guard| guard.fires.saturating_duration_since(Instant::now()) < self.options.guard_timeout / 2)
        {
            let _ = guard.renew(&client).await;
        }
    }

    pub async fn disarm_if_armed(&mut self) -> Result<()> {
        // One bad reply must not leave the guard to revert an apply that went through.
        if self.await_guard().await.is_err() {
            self.await_guard().await?;
        }
        if let Some(guard) = &self.guard {
            guard.disarm(&self.writer(false).past_breaker()).await?;
        }
        self.guard = None;
        Ok(())
    }

    /// If the guard has fired, waits until it has finished.
    async fn await_guard(&mut self) -> Result<()> {
        let (client, deadline) = (self.writer(false).past_breaker(), Instant::now() + GUARD_GRACE);
        while let Some(guard) = &self.guard {
            match guard.standing(&client).await? {
                Standing::Armed => break,
                Standing::Running if Instant::now() < deadline => sleep(POLL).await,
                Standing::Running => {
                    return Err(Error::new(
                        Code::GuardFailed,
                        "the guard fired and has not finished",
                        "Look at the router's log.",
                    ));
                }
                Standing::Gone => {
                    guard.end_jobs(&client).await;
                    (self.guard, self.has_fired) = (None, true);
                    self.lock.forget();
                }
            }
        }
        Ok(())
    }

    /// Takes our rows off the router. Returns a warning if some may remain.
    pub async fn release(&mut self) -> Option<Warning> {
        let client = self.writer(true).past_breaker();
        let released = match self.given_up.clone() {
            Some(error) => Err(error),
            None => self.lock.release(&client).await,
        };
        match (&self.guard, released) {
            (Some(_), _) => Some(Warning::new(
                Caveat::GuardPending,
                "the guard may still be armed, and will then revert the steps that it covers",
                "Plan again once it has had its time.",
            )),
            (None, Err(error)) => Some(Warning::new(
                Caveat::LockLeft,
                format!("the lock could not be removed: {error}"),
                format!("It expires within {}.", show_duration(lock::LIFETIME)),
            )),
            (None, Ok(())) => None,
        }
    }
}
