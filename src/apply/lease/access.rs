//! Waiting for a new login to work: to prove that the management path is open, and to get back in after it was not.
//!
//! How long we wait depends on the guard, since it decides when the router gives up on us.

use std::time::{Duration, Instant};

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{GUARD_GRACE, Lease, POLL, PROBE, SETTLING};
use crate::apply::connection::OldConnection;
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Code, Error, Hint, Result};

/// The longest pause between two logins that fail at once, as when the port is down.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

fn time_until(moment: Instant) -> String {
    show_duration(Duration::from_secs(
        moment.saturating_duration_since(Instant::now()).as_secs() + 1,
    ))
}

impl Lease {
    pub fn access_lost(&self) -> Error {
        let message = format!(
            "{} stopped taking new logins after the change",
            self.client().id()
        );
        let error = if self.has_fired || self.is_guarded() {
            Error::hinted(Code::AccessLost, message, Hint::AwaitGuard)
        } else {
            let remedy =
                "No guard was armed. Reach the router another way, such as WinBox by MAC address.";
            Error::new(Code::AccessLost, message, remedy)
        };
        error.with("routerId", self.client().id())
    }

    /// How long we wait for a router that has no guard to let us back in.
    fn patience(&self) -> Instant {
        Instant::now() + self.client().timeout().max(Duration::from_secs(5))
    }

    /// Only a new connection proves that the management path is still open.
    ///
    /// A good change can close it for a while: turning on `vlan-filtering` restarts the bridge's ports, and their
    /// forward delay alone is 15 s. So we keep trying until there is just time left to renew the guard.
    pub async fn check_access(
        &mut self,
        old: OldConnection,
        cancel: &CancellationToken,
    ) -> Result<()> {
        // The write's reply has been on its way to us, and our login will be on its way to the router.
        let passed = self
            .last_change
            .map(|change| change.elapsed() + self.client().round_trip());
        sleep(SETTLING.saturating_sub(passed.unwrap_or_default())).await;
        let mut timeout = self.write_timeout(true);
        let first_try = match old {
            OldConnection::Works => self.connection.log_in_beside(timeout).await,
            OldConnection::MayBeCut => self.connection.log_in_afresh(timeout, false).await,
        };
        if first_try.is_ok() {
            return Ok(());
        }
        let deadline = match &self.guard {
            Some(guard) => guard.fires - (self.guard_timeout / 10).min(PROBE),
            None => self.patience(),
        };
        self.connection.note(format!(
            "the router takes no new login yet; trying for up to {}",
            time_until(deadline)
        ));
        let mut pause = POLL;
        loop {
            sleep(pause).await;
            let Err(cause) = self.connection.log_in_afresh(timeout, true).await else {
                break;
            };
            let is_refused_for_good =
                !self.is_guarded() && cause.category() == Category::RouterAuthFailed;
            let left = deadline.saturating_duration_since(Instant::now());
            if left < POLL || is_refused_for_good || cancel.is_cancelled() {
                let error = self.access_lost().with("cause", &cause.message);
                if !self.is_guarded() && left < POLL {
                    self.given_up = Some(cause);
                }
                return Err(error);
            }
            pause = (pause * 2).min(LONGEST_PAUSE).min(left / 2);
            // A router that is merely slow needs more time for one login, not more logins.
            if cause.category() == Category::RouterTimeout {
                timeout = (timeout * 2).min(2 * PROBE).min(self.client().timeout());
            }
            timeout = timeout.min(left);
        }
        // It may be the guard that let us back in.
        let had_fired = self.has_fired;
        self.await_guard().await?;
        if self.has_fired && !had_fired {
            Err(self.access_lost())
        } else {
            Ok(())
        }
    }

    /// After a request that got no proper reply: waits until the router takes a login again.
    pub async fn regain_after(&mut self, error: &Error) -> Result<()> {
        // RouterOS's web server has been seen to mix up replies just after an abandoned request.
        if error.category() == Category::RouterTimeout && !self.connection.expects_to_move() {
            sleep(self.client().timeout().min(Duration::from_secs(3))).await;
        }
        self.regain(false).await
    }

    /// With `expects_guard`, a login is not enough: the guard must have run too.
    async fn regain(&mut self, expects_guard: bool) -> Result<()> {
        let mut deadline = self.patience();
        if let Some(guard) = &self.guard {
            deadline = deadline.max(guard.fires + GUARD_GRACE);
        }
        let mut has_said = false;
        while self.given_up.is_none() {
            let mut outcome = self
                .connection
                .log_in_afresh(self.write_timeout(true), true)
                .await;
            if outcome.is_ok() {
                outcome = self.await_guard().await;
            }
            let is_late = Instant::now() >= deadline;
            match outcome {
                Ok(()) if !expects_guard || !self.is_guarded() || is_late => return Ok(()),
                Err(error)
                    if is_late
                        || (!self.is_guarded()
                            && error.category() == Category::RouterAuthFailed) =>
                {
                    self.given_up = Some(error);
                }
                _ => sleep(POLL).await,
            }
            if !has_said && let Some(guard) = &self.guard {
                let left = time_until(guard.fires);
                self.connection.note(format!(
                    "waiting for the router; its guard reverts the change in {left} at most"
                ));
                has_said = true;
            }
        }
        self.given_up.clone().map_or(Ok(()), Err)
    }

    /// After a failure: gets to where we can read the router, with the guard either finished or far off.
    ///
    /// With `needs_guard`, only the guard can bring the management path back, so it is asked to run now.
    pub async fn reconnect_after_failure(&mut self, needs_guard: bool) -> Result<()> {
        self.connection.client = self.client().past_breaker();
        if needs_guard && let Some(guard) = &self.guard {
            guard.hasten(&self.writer(true)).await;
        }
        if needs_guard || self.given_up.is_some() || self.is_guarded() {
            self.regain(needs_guard).await?;
        }
        Ok(())
    }
}
