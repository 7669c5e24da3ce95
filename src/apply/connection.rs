//! Our connection to a router during an apply.
//!
//! An apply can change how the router is reached: it can give our user a new password, or move the router to the
//! address of `--reconnect`. A [`Connection`] follows both, and logs in afresh to prove that the management path is open.

use std::sync::Arc;
use std::time::Duration;

use super::lease::rows;
use super::{Event, Options, Planned};
use crate::base::text::Text;
use crate::base::words::with_port;
use crate::catalog::USERS;
use crate::config::{RouterConfig, fingerprint_of};
use crate::error::{Category, Code, Error, PlanOption, Result, Warning, WarningCode};
use crate::lockout::{Impact, Session};
use crate::model::Row;
use crate::plan::Step;
use crate::router::{Client, Query};

/// What the steps before a new login are expected to have done to the connection that sent them.
#[derive(Clone, Copy)]
pub(super) enum OldConnection {
    Works,
    MayBeCut,
}

pub(super) struct Connection {
    /// The client that reaches the router now.
    pub client: Client,
    /// The client for the address in routers.yaml, with the password that last worked.
    configured: Client,
    /// Logs in with the password that a step gives our user, from the moment that it is sent.
    with_next_password: Option<Client>,
    has_new_password: bool,
    /// A step has written to a user or a group, so a login alone does not show that we can still read.
    has_changed_accounts: bool,
    /// The host and port of `--reconnect`.
    reconnect: Option<(String, u16)>,
    has_moved: bool,
    /// The guard's scheduler entry, if the last login has seen one.
    pub guard_entry: Option<Row>,
    /// The comment of our lock and our guard, by which we know our router at another address.
    token: String,
    progress: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Connection {
    pub fn new(client: &Client, planned: &Planned, token: &str, options: &Options) -> Self {
        let port = planned
            .snapshot
            .session
            .as_ref()
            .map_or(0, |session| session.port);
        Self {
            client: client.clone(),
            configured: client.clone(),
            with_next_password: None,
            has_new_password: false,
            has_changed_accounts: false,
            reconnect: planned
                .options
                .reconnect
                .clone()
                .map(|(host, other)| (host, other.unwrap_or(port))),
            has_moved: false,
            guard_entry: None,
            token: token.to_owned(),
            progress: Arc::clone(&options.progress),
        }
    }

    pub fn note(&self, text: impl Into<String>) {
        (self.progress)(Event::Note(text.into()));
    }

    pub fn expects_to_move(&self) -> bool {
        self.reconnect.is_some()
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// For the end of an apply: an undo may still move the router back before that.
    pub fn new_address(&self, router: &RouterConfig) -> Option<Warning> {
        let (host, port) = self.reconnect.as_ref().filter(|_| self.has_moved)?;
        let message = format!("{} last answered at {host}, port {port}", self.client.id());
        let old = with_port(&router.host, router.port);
        let hint = format!(
            "Put that into routers.yaml for later runs. A rollback then needs `{} {old}`.",
            PlanOption::Reconnect
        );
        Some(Warning::new(WarningCode::NewAddress, message, hint))
    }

    pub fn has_new_password(&self) -> bool {
        self.has_new_password
    }

    /// How we are logged in now, given the session that the plan was made in.
    pub fn session_now(&self, planned: &Session) -> Session {
        let mut session = Session {
            reconnect: None,
            ..planned.clone()
        };
        if self.has_moved
            && let Some((host, port)) = &self.reconnect
        {
            session.host = host.parse().ok();
            session.port = *port;
            // An undo may move the router back, and each login tries both addresses.
            session.reconnect = Some((planned.host, Some(planned.port)));
        }
        session
    }

    /// Whether the router may not answer this step, nor at this address afterwards.
    pub fn may_be_cut_by(&self, step: &Step) -> bool {
        step.access.risk.is_some()
            || (step.access.impact == Impact::Direct && self.expects_to_move())
    }

    fn password_in<'a>(&self, step: &'a Step) -> Option<&'a Text> {
        if step.menu.path != USERS
            || step.row.old.as_ref()?.fields.str("name") != self.client.user()
        {
            return None;
        }
        step.written()
            .find(|(name, _)| *name == "password")
            .map(|(_, text)| text)
    }

    pub fn changes_our_password(&self, step: &Step) -> bool {
        self.password_in(step).is_some()
    }

    /// Call before `step` is sent.
    pub fn expect(&mut self, step: &Step) -> Result<()> {
        self.has_changed_accounts |= step.menu.path.starts_with(USERS);
        if let Some(password) = self.password_in(step) {
            self.with_next_password = Some(self.configured.with_password(password.lossy().into())?);
        }
        Ok(())
    }

    /// Call before our service is given the certificate with this fingerprint.
    pub fn expect_certificate(&mut self, fingerprint: &str) -> Result<()> {
        let Some(successor) = fingerprint_of(fingerprint) else {
            return Ok(());
        };
        for client in [&mut self.client, &mut self.configured]
            .into_iter()
            .chain(&mut self.with_next_password)
        {
            *client = client.expecting_certificate(successor)?;
        }
        Ok(())
    }

    /// As [`Connection::log_in_afresh`], where the old connection is expected to work. It is asked for the guard's entry
    /// meanwhile, which saves the new one a round trip.
    pub async fn log_in_beside(&mut self, timeout: Duration) -> Result<()> {
        if !self.client.has_sessions() || self.has_changed_accounts {
            return self.log_in_afresh(timeout, false).await;
        }
        let fresh = self.configured.fresh(None)?.with_timeout(timeout);
        let old = self
            .client
            .past_breaker()
            .single_attempt()
            .with_timeout(timeout);
        let look = async { Ok(rows::scheduler_entry(&old).await.unwrap_or_default()) };
        ((), self.guard_entry) = tokio::try_join!(fresh.log_in(), look)?;
        Ok(())
    }

    /// Logs in over a new connection, with our new password if the router takes it.
    ///
    /// With `replaces_client`, later requests use the new connection, since the old one may be dead.
    pub async fn log_in_afresh(&mut self, timeout: Duration, replaces_client: bool) -> Result<()> {
        if let Some(next) = self.with_next_password.clone() {
            match self.log_in_as(&next, timeout, true).await {
                Err(error) if error.category() == Category::RouterAuthFailed => {}
                Err(error) => return Err(error),
                Ok(()) => {
                    self.note(format!(
                        "logged in with the new password of `{}`; later runs need it too",
                        next.user()
                    ));
                    self.configured = next;
                    self.with_next_password = None;
                    self.has_new_password = true;
                    return Ok(());
                }
            }
        }
        self.log_in_as(&self.configured.clone(), timeout, replaces_client)
            .await
    }

    /// Tries the address of `--reconnect` and the configured one together, and takes the first that answers.
    async fn log_in_as(
        &mut self,
        login: &Client,
        timeout: Duration,
        replaces_client: bool,
    ) -> Result<()> {
        let mut attempts = Vec::new();
        if let Some((host, port)) = &self.reconnect {
            attempts.push(Box::pin(log_in_at(
                login,
                Some((host.as_str(), *port)),
                &self.token,
                timeout,
            )));
        }
        attempts.push(Box::pin(log_in_at(login, None, &self.token, timeout)));
        let (login, slower) = futures_util::future::select_ok(attempts).await?;
        drop(slower);
        let Login {
            client,
            has_moved,
            guard_entry,
        } = login;
        self.guard_entry = guard_entry;
        if has_moved != self.has_moved {
            self.note(match self.reconnect.as_ref().filter(|_| has_moved) {
                Some((host, port)) => format!("the router now answers at {host}, port {port}"),
                None => "the router answers at its old address again".to_owned(),
            });
        }
        if replaces_client || has_moved != self.has_moved {
            self.client = client;
            self.has_moved = has_moved;
        }
        Ok(())
    }
}

/// A login that has worked.
struct Login {
    /// On connections of its own.
    client: Client,
    /// It was at the address of `--reconnect`.
    has_moved: bool,
    guard_entry: Option<Row>,
}

async fn log_in_at(
    login: &Client,
    elsewhere: Option<(&str, u16)>,
    token: &str,
    timeout: Duration,
) -> Result<Login> {
    // The first connections stay open, and RouterOS takes 20 in all.
    let fresh = login.fresh(elsewhere)?.with_connections(4).past_breaker();
    let probe = fresh.single_attempt().with_timeout(timeout);
    if elsewhere.is_none() {
        let identity = Query::all("/system/identity");
        let (_, guard_entry) = tokio::try_join!(probe.read(&identity), async {
            Ok(rows::scheduler_entry(&probe).await.unwrap_or_default())
        })?;
        return Ok(Login {
            client: fresh,
            has_moved: false,
            guard_entry,
        });
    }
    // Another router may answer there. Ours has our lock, or our guard if a long outage has outlasted the lock.
    let (locks, guard_entry) = tokio::try_join!(
        rows::list_entries(&probe, rows::LOCK_LIST),
        rows::scheduler_entry(&probe)
    )?;
    if locks
        .iter()
        .chain(&guard_entry)
        .any(|row| row.fields.str("comment") == token)
    {
        return Ok(Login {
            client: fresh,
            has_moved: true,
            guard_entry,
        });
    }
    Err(Error::new(
        Code::AccessLost,
        format!(
            "another router answers at the `{}` address",
            PlanOption::Reconnect
        ),
        "Check that address.",
    ))
}
