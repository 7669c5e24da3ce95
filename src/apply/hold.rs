//! Our hold on a router during an apply: the connection, the lock and the guard.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::guard::{self, Guard, Standing};
use super::journal::Journals;
use super::lock::{self, Lock};
use super::{Event, Options, Planned};
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Caveat, Code, Error, Result, Warning};
use crate::model::access::{Concern, USERS};
use crate::plan::{GUARD_NAME, GuardMode, Revert, SCHEDULER, Snapshot, Step};
use crate::router::{Client, Query, Write};
use crate::text::Text;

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

    fn password_in<'a>(&self, step: &'a Step) -> Option<&'a Text> {
        let is_ours = step.menu.path == USERS && step.old.as_ref()?.fields.str("name") == self.client.user();
        step.written().find(|(name, _)| is_ours && *name == "password").map(|(_, text)| text)
    }

    pub fn changes_our_password(&self, step: &Step) -> bool {
        self.password_in(step).is_some()
    }

    /// Call before `step` is sent.
    pub fn expect(&mut self, step: &Step) -> Result<()> {
        if let Some(password) = self.password_in(step) {
            self.next_client = Some(self.first_client.with_password(password.lossy().into())?);
        }
        Ok(())
    }

    pub fn has_new_password(&self) -> bool {
        self.has_new_password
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

    pub fn access_lost(&self) -> Error {
        let message = format!("{} stopped taking new logins after the change", self.client.id());
        let remedy = if self.has_fired || self.guard.is_some() {
            "The guard takes the change back. Keep a way in, and apply again."
        } else {
            "No guard was armed. Reach the router another way, such as WinBox by MAC address."
        };
        Error::new(Code::AccessLost, message, remedy).with("routerId", self.client.id())
    }

    /// Logs in over a new connection, with our new password if the router takes it.
    async fn log_in_afresh(&mut self, replaces_connection: bool) -> Result<()> {
        if let Some(next) = self.next_client.clone() {
            match self.log_in_as(&next, true).await {
                Err(error) if error.category() == Category::RouterAuthFailed => {}
                Err(error) => return Err(error),
                Ok(()) => {
                    self.note(format!("logged in with the new password of `{}`; later runs need it too", next.user()));
                    (self.first_client, self.next_client, self.has_new_password) = (next, None, true);
                    return Ok(());
                }
            }
        }
        self.log_in_as(&self.first_client.clone(), replaces_connection).await
    }

    /// At the address that we expect to move to, if the router is there.
    async fn log_in_as(&mut self, login: &Client, replaces_connection: bool) -> Result<()> {
        let timeout = self.write_timeout(true);
        let token = &self.token;
        let attempt = async |at: Option<(&str, u16)>| {
            // The first connections stay open, and RouterOS takes 20 in all.
            let fresh = login.fresh(at)?.with_connections(4).past_breaker();
            let probe = fresh.single_attempt().with_timeout(timeout);
            if at.is_none() {
                return probe.read(&Query::all("/system/identity")).await.map(|_| (fresh, false));
            }
            // Another router may answer there. Ours has our lock.
            let is_ours = lock::rows_of(&probe, lock::LIST).await?.iter().any(|row| row.fields.str("comment") == token);
            if is_ours {
                Ok((fresh, true))
            } else {
                Err(Error::new(
                    Code::AccessLost,
                    "another router answers at the `--reconnect` address",
                    "Check that address.",
                ))
            }
        };
        let places = self.reconnect.iter().map(|(host, port)| Some((host.as_str(), *port))).chain([None]);
        let attempts: Vec<_> = places.map(|at| Box::pin(attempt(at))).collect();
        let ((client, has_moved), rest) = futures_util::future::select_ok(attempts).await?;
        drop(rest);
        if replaces_connection || has_moved != self.has_moved {
            (self.client, self.has_moved) = (client, has_moved);
        }
        Ok(())
    }

    /// Only a new connection proves that the way in is still open.
    pub async fn check_access(&mut self) -> Result<()> {
        // A rule may not be in force yet when its write is answered.
        sleep(Duration::from_millis(150)).await;
        if self.log_in_afresh(false).await.is_ok() {
            return Ok(());
        }
        sleep(POLL).await;
        self.log_in_afresh(false).await.map_err(|cause| self.access_lost().with("cause", &cause.message))?;
        // It may be the guard that let us back in.
        self.await_guard().await?;
        if self.has_fired { Err(self.access_lost()) } else { Ok(()) }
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

    /// After a request that got no proper reply: waits until the router takes a login again.
    pub async fn regain_after(&mut self, error: &Error) -> Result<()> {
        // RouterOS's web server has been seen to mix up replies just after an abandoned request.
        if error.category() == Category::RouterTimeout && self.reconnect.is_none() {
            sleep(self.client.timeout().min(Duration::from_secs(3))).await;
        }
        self.regain(false).await
    }

    async fn regain(&mut self, expects_guard: bool) -> Result<()> {
        let patience = Instant::now() + self.client.timeout().max(Duration::from_secs(5));
        let deadline = self.guard.as_ref().map_or(patience, |guard| patience.max(guard.fires + GUARD_GRACE));
        let mut has_said = false;
        while self.given_up.is_none() {
            let outcome = match self.log_in_afresh(true).await {
                Ok(()) => self.await_guard().await,
                Err(error) => Err(error),
            };
            match outcome {
                Ok(()) if !expects_guard || self.guard.is_none() || Instant::now() >= deadline => return Ok(()),
                Err(error)
                    if Instant::now() >= deadline
                        || self.guard.is_none() && error.category() == Category::RouterAuthFailed =>
                {
                    self.given_up = Some(error)
                }
                _ => sleep(POLL).await,
            }
            if let Some(guard) = self.guard.as_ref().filter(|_| !std::mem::replace(&mut has_said, true)) {
                let left = Duration::from_secs(guard.fires.saturating_duration_since(Instant::now()).as_secs() + 1);
                self.note(format!("waiting for the guard to revert the change, in {} at most", show_duration(left)));
            }
        }
        self.given_up.clone().map_or(Ok(()), Err)
    }

    /// After a failure: gets to where we can read the router, with the guard either finished or far off.
    pub async fn steady(&mut self, is_cut_off: bool, will_undo: bool) -> Result<()> {
        self.client = self.client.past_breaker();
        // From the new address, only the guard can take the old one back.
        let needs_guard = is_cut_off || will_undo && self.has_moved;
        if let Some(guard) = self.guard.as_ref().filter(|_| needs_guard) {
            guard.hasten(&self.writer(true)).await;
        }
        if needs_guard || self.given_up.is_some() || self.guard.is_some() {
            self.regain(needs_guard).await?;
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
