//! Logging in afresh: to prove that the way in is open, and to get back in after it was not.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::{GUARD_GRACE, Hold, POLL};
use crate::apply::lock;
use crate::catalog::scalar::show_duration;
use crate::error::{Category, Code, Error, Result};
use crate::model::access::USERS;
use crate::plan::Step;
use crate::router::{Client, Query};
use crate::text::Text;

impl Hold {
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

    pub fn access_lost(&self) -> Error {
        let message = format!("{} stopped taking new logins after the change", self.client.id());
        let remedy = if self.has_fired || self.guard.is_some() {
            "The guard takes the change back. Keep a way in, and apply again. If the router is only slow, raise `--guard-timeout`."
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
        if let Some((host, port)) = self.reconnect.as_ref().filter(|_| has_moved && !self.has_moved) {
            self.note(format!(
                "the router now answers at {host}, port {port}; routers.yaml must say so for later runs"
            ));
        }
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
        let had_fired = self.has_fired;
        self.await_guard().await?;
        if self.has_fired && !had_fired { Err(self.access_lost()) } else { Ok(()) }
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
}
