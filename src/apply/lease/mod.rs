//! What an apply holds on a router while it works: the lock, and the guard.
//!
//! Both run out by themselves, so a [`Lease`] renews them between writes. An apply arms at most one guard at a time:
//! first that of its plan, and after a failure that of its undo.

pub mod abandoned;
mod access;
mod guard;
mod lock;
pub mod rows;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::Options;
use super::connection::{Connection, OldConnection};
use super::journal::Journals;
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Code, Error, Hint, Result, Warning, WarningCode};
use crate::model::Row;
use crate::plan::GuardScript;
use crate::router::{Barrier, Client};
use crate::rsc::{Expression, Statement};
use guard::{Disarmed, Guard, Standing};
use lock::Lock;

/// How long a login, or a write that may cut us off, gets before we look elsewhere.
const PROBE: Duration = Duration::from_secs(8);
/// How long a guard that is due gets to fire and finish.
pub(super) const GUARD_GRACE: Duration = Duration::from_secs(20);
/// A rule may not be in force yet when its write is answered, so a login waits for this long after one.
pub(super) const SETTLING: Duration = Duration::from_millis(150);
pub(super) const POLL: Duration = Duration::from_millis(250);

pub(super) struct Lease {
    pub connection: Connection,
    pub warnings: Vec<Warning>,
    token: String,
    lock: Lock,
    guard: Option<Guard>,
    guard_timeout: Duration,
    /// The guard that was armed last has run.
    has_fired: bool,
    /// See [`Disarmed::Presumably`].
    may_have_fired: bool,
    /// No login has worked for as long as we were willing to wait.
    given_up: Option<Error>,
    /// When the router last answered a write near the management path.
    last_change: Option<Instant>,
}

impl Lease {
    pub fn new(connection: Connection, token: &str, options: &Options) -> Self {
        Self {
            connection,
            warnings: Vec::new(),
            token: token.to_owned(),
            lock: Lock::new(token),
            guard: None,
            // The scheduler counts whole seconds, and we need a few of them to work in.
            guard_timeout: Duration::from_secs(options.guard_timeout.as_secs().max(3)),
            has_fired: false,
            may_have_fired: false,
            given_up: None,
            last_change: None,
        }
    }

    pub fn client(&self) -> &Client {
        &self.connection.client
    }

    pub fn is_guarded(&self) -> bool {
        self.guard.is_some()
    }

    /// The apply's journal id, by which its rows on the router are known.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// For a script: the condition that our guard is there and has not fired. `None` without a guard.
    pub fn guard_is_armed(&self) -> Option<Expression> {
        Some(self.guard.as_ref()?.is_armed())
    }

    /// For a script: the line that has our guard fire within a second, if one can.
    pub fn guard_hastening(&self) -> Option<Statement> {
        self.guard.as_ref()?.hastening()
    }

    pub fn guard_has_fired(&self) -> bool {
        self.has_fired
    }

    /// Whether a guard has gone in a way that leaves open if it ran. Only the rows that it covers can tell.
    pub fn guard_may_have_fired(&self) -> bool {
        self.may_have_fired
    }

    fn guard_fires_within(&self, time: Duration) -> bool {
        self.guard
            .as_ref()
            .is_some_and(|guard| guard.fires < Instant::now() + time)
    }

    /// A write must end while the guard still has time, and one that may cut us off may never be answered.
    fn write_timeout(&self, is_risky: bool) -> Duration {
        let mut timeout = self.client().timeout();
        if self.is_guarded() {
            timeout = timeout.min(self.guard_timeout.mul_f64(0.55));
        }
        if is_risky {
            timeout = timeout.min(PROBE);
        }
        timeout
    }

    pub fn writer(&self, is_risky: bool) -> Client {
        self.client().with_timeout(self.write_timeout(is_risky))
    }

    /// Waits long enough to outlast the lock of a dead apply, and then opens `barrier`. Returns whether it had to wait.
    pub async fn lock(
        &mut self,
        journals: &Journals,
        cancel: &CancellationToken,
        barrier: &Arc<Barrier>,
        may_have_markers: bool,
    ) -> Result<bool> {
        let mut has_waited = false;
        let client = &self.connection.client;
        let deadline =
            Instant::now() + (lock::LIFETIME + Duration::from_secs(5)).min(client.timeout());
        while let Some(holder) = self
            .lock
            .try_take(client, barrier, may_have_markers)
            .await?
        {
            if Instant::now() >= deadline {
                return Err(Lock::held_by(client, &holder));
            }
            has_waited = true;
            self.connection.note("waiting for another apply to finish");
            Lock::wait(client, journals, deadline, || cancel.is_cancelled()).await?;
        }
        barrier.open();
        Ok(has_waited)
    }

    /// The markers of guards that were on the router when we had just taken the lock.
    pub fn take_markers(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.lock.markers)
    }

    /// Call when a write that may bear on the management path has been answered.
    pub fn note_change(&mut self) {
        self.last_change = Some(Instant::now());
    }

    /// Arms the guard. If the router refuses it, that is an error where it `is_required`, and otherwise a warning.
    pub async fn arm(&mut self, script: &GuardScript, is_required: bool) -> Result<()> {
        let client = &self.connection.client;
        self.has_fired = false;
        let guard = self.guard.insert(Guard::new(
            script,
            &self.token,
            self.guard_timeout,
            &self.lock.removal(),
        ));
        let Err(mut error) = guard.arm(client).await else {
            return Ok(());
        };
        // Nothing has been written, so there is nothing that it could revert.
        if guard.standing(&client.past_breaker()).await? == Standing::Armed {
            guard.disarm(&client.past_breaker()).await?;
        }
        guard.clear_up(client).await;
        self.guard = None;
        let is_refusal = matches!(
            error.category(),
            Category::RouterError | Category::RouterAuthFailed
        ) && error.retry_after().is_none();
        error.message = format!("cannot arm the guard: {}", error.message);
        if is_required || !is_refusal {
            return Err(error.outcome_known());
        }
        self.warnings.push(Warning::new(
            WarningCode::Unguarded,
            &error.message,
            "The steps went ahead without it.",
        ));
        Ok(())
    }

    /// Renews the lock and the guard when they are due.
    pub async fn keep(&mut self) -> Result<()> {
        let client = self.writer(false);
        if self.guard_fires_within(self.write_timeout(false) + self.guard_timeout / 10)
            && let Some(guard) = &mut self.guard
        {
            let mut renewed = Ok(());
            if guard.standing(&client).await? == Standing::Armed {
                renewed = guard.renew(&client).await;
            }
            self.await_guard().await?;
            if self.has_fired {
                return Err(fired_early());
            }
            renewed?;
        }
        self.lock.renew_if_due(&client).await
    }

    /// Checks the management path, then disarms the guard.
    pub async fn confirm(&mut self, old: OldConnection, cancel: &CancellationToken) -> Result<()> {
        // This buys time for the check, which finds out for itself if it failed.
        let client = self.writer(true);
        if self.guard_fires_within(self.guard_timeout / 2)
            && let Some(guard) = &mut self.guard
        {
            let _ = guard.renew(&client).await;
        }
        self.check_access(old, cancel).await?;
        let was_guarded = self.is_guarded();
        let seen = self.connection.guard_entry.take();
        self.keep().await?;
        match (&self.guard, seen) {
            // The login has just shown that it is armed, which saves a look of our own.
            (Some(guard), Some(entry)) if guard.is_armed_by(&entry) => self.disarm().await?,
            _ => self.disarm_if_armed().await?,
        }
        if was_guarded && self.has_fired {
            Err(fired_early())
        } else {
            Ok(())
        }
    }

    pub async fn disarm_if_armed(&mut self) -> Result<()> {
        // One bad reply must not leave the guard to revert an apply that went through.
        if self.await_guard().await.is_err() {
            self.await_guard().await?;
        }
        self.disarm().await
    }

    async fn disarm(&mut self) -> Result<()> {
        if let Some(guard) = &self.guard {
            let disarmed = guard.disarm(&self.writer(false).past_breaker()).await?;
            self.may_have_fired |= disarmed == Disarmed::Presumably;
        }
        self.guard = None;
        Ok(())
    }

    /// If the guard has fired, waits until it has finished.
    async fn await_guard(&mut self) -> Result<()> {
        let client = self.writer(false).past_breaker();
        let deadline = Instant::now() + GUARD_GRACE;
        while let Some(guard) = &self.guard {
            match guard.standing(&client).await? {
                Standing::Armed => break,
                Standing::Running if Instant::now() < deadline => sleep(POLL).await,
                Standing::Running => {
                    let message = "the guard fired and has not finished";
                    return Err(Error::new(
                        Code::GuardFailed,
                        message,
                        "Look at the router's log.",
                    ));
                }
                Standing::Gone => {
                    guard.clear_up(&client).await;
                    self.guard = None;
                    self.has_fired = true;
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
        if self.is_guarded() {
            return Some(Warning::new(
                WarningCode::GuardPending,
                "the guard may still be armed, and will then revert the steps that it covers",
                "Plan again once it has had its time.",
            ));
        }
        let error = released.err()?;
        Some(Warning::new(
            WarningCode::LockLeft,
            format!("the lock could not be removed: {error}"),
            format!("It expires within {}.", show_duration(lock::LIFETIME)),
        ))
    }
}

fn fired_early() -> Error {
    Error::hinted(
        Code::GuardFailed,
        "the guard fired before the apply could be confirmed",
        Hint::RaiseGuardTimeout,
    )
}
