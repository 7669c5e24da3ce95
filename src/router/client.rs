//! The one way to a router: a bounded window of requests, retries for reads, and the breaker.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, watch};

use super::barrier::Barrier;
use super::breaker::Breaker;
use super::failure::Failure;
use super::probe::{Probe, Probed};
use super::request::{Command, Query, Reply, Write, Written};
use super::transport::api::{self, Api};
use super::transport::jump::{Bastions, Tunnel};
use super::transport::peer::Peer;
use super::transport::rest::{self, Rest};
use super::transport::tls;
use crate::base::mutex::lock;
use crate::base::text::{Name, Printable};
use crate::config::{
    Environment, Fingerprint, Login, RouterConfig, Service, Tls, Transport, host_of,
};
use crate::error::{Code, Error, Result, RouterFault};
use crate::model::{Fields, Row};

/// Past RouterOS's own limit of 60 s, so that its answer comes first.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(65);
/// For each attempt at a request that costs a router nothing.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

const READ_ATTEMPTS: u32 = 3;
const MAX_BACKOFF: Duration = Duration::from_secs(5);

/// Clones share their connections and the breaker.
#[derive(Clone)]
pub struct Client {
    peer: Arc<Peer>,
    wire: Arc<Wire>,
    window: Arc<Window>,
    trust: Option<Arc<Trust>>,
    breaker: Arc<Breaker>,
    quickest_read: Arc<Mutex<Option<Duration>>>,
    side: Option<Side>,
    heeds_breaker: bool,
    read_attempts: u32,
    timeout: Duration,
}

/// What the TLS settings of a peer were made from.
#[derive(Clone)]
struct Trust {
    settings: Tls,
    host: String,
    /// The certificates that this apply has bound to our service.
    successors: Vec<Fingerprint>,
}

/// On which side of a barrier a client's requests are.
#[derive(Clone)]
enum Side {
    Ahead(Arc<Barrier>),
    Behind(Arc<Barrier>),
}

enum Wire {
    Rest(Rest),
    Api(Api),
}

/// The requests in flight, and the queue behind them.
struct Window {
    size: usize,
    slots: Semaphore,
    /// A failure that everything queued would meet too, and the timeout under which it was met.
    outage: watch::Sender<Option<(Error, Duration)>>,
}

impl Window {
    fn new(size: usize) -> Arc<Self> {
        Arc::new(Self {
            size,
            slots: Semaphore::new(size),
            outage: watch::Sender::default(),
        })
    }
}

/// A submenu, a command or an argument, as `/console/inspect` lists it.
pub(crate) struct Child {
    pub name: Name,
    pub is_menu: bool,
}

impl Wire {
    fn new(peer: &Arc<Peer>) -> Arc<Self> {
        Arc::new(match peer.transport {
            Transport::Rest => Self::Rest(Rest::new(Arc::clone(peer))),
            Transport::Api => Self::Api(Api::new(Arc::clone(peer))),
        })
    }
}

impl Client {
    /// Opens no connection: the first request does.
    pub fn new(config: &RouterConfig, login: Login, timeout: Duration) -> Result<Self> {
        let tunnel = Bastions::default().tunnel_to(config, &Environment::default())?;
        Self::through(tunnel, config, login, timeout)
    }

    /// As [`Client::new`], where routers share their jump host.
    pub(crate) fn through(
        tunnel: Option<Tunnel>,
        config: &RouterConfig,
        login: Login,
        timeout: Duration,
    ) -> Result<Self> {
        config.check_platform()?;
        if config
            .tls
            .as_ref()
            .is_some_and(|tls| !tls.reject_unauthorized && tls.fingerprint.is_none())
        {
            tracing::warn!(
                router = config.id,
                "any certificate is accepted; pin one with `tls.fingerprint`"
            );
        }
        if login.password.is_empty() {
            tracing::warn!(
                router = config.id,
                "the password is empty; if the router has none, set one with `/password`"
            );
        }
        let peer = Arc::new(Peer {
            id: config.id.clone(),
            host: checked_host(&config.host)?,
            port: config.port,
            tunnel,
            transport: config.transport,
            tls: config
                .tls
                .as_ref()
                .map(|tls| tls::config(tls, &config.host))
                .transpose()?,
            login,
        });
        Ok(Self {
            wire: Wire::new(&peer),
            window: Window::new(if config.transport == Transport::Rest {
                rest::CONNECTIONS
            } else {
                api::TAGS
            }),
            peer,
            trust: config.tls.clone().map(|settings| {
                Arc::new(Trust {
                    settings,
                    host: config.host.clone(),
                    successors: Vec::new(),
                })
            }),
            breaker: Arc::default(),
            quickest_read: Arc::default(),
            side: None,
            heeds_breaker: true,
            read_attempts: READ_ATTEMPTS,
            timeout,
        })
    }

    /// The router's id in routers.yaml.
    pub fn id(&self) -> &str {
        &self.peer.id
    }

    /// The user that we log in as.
    pub fn user(&self) -> &str {
        &self.peer.login.user
    }

    /// Whether we log in with an empty password, as on a router from the factory.
    pub(crate) fn has_empty_password(&self) -> bool {
        self.peer.login.password.is_empty()
    }

    /// The row of `/ip/service` that we come in through.
    pub(crate) fn service(&self) -> Service {
        self.peer.service()
    }

    /// How many requests are in flight at most. Others wait, and the wait is no part of their timeout.
    pub(crate) fn window(&self) -> usize {
        self.window.size
    }

    /// How long each attempt at a request may take.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Whether the breaker is closed. If not, only one request at a time can get past it.
    pub(crate) fn is_healthy(&self) -> bool {
        self.breaker.is_closed()
    }

    /// The time of one round trip: that of the quickest read so far, or zero before the first.
    pub(crate) fn round_trip(&self) -> Duration {
        lock(&self.quickest_read).unwrap_or_default()
    }

    /// Waits a moment, before a request that goes out with a write and had better run after it. Over REST each has a
    /// connection of its own, and the shorter one would win.
    pub(crate) async fn let_write_lead(&self) {
        let lead = self.round_trip() / 10;
        // A timer takes a millisecond at least, and over a short link that is more than a second read would.
        if !self.has_sessions() && lead >= Duration::from_millis(1) {
            tokio::time::sleep(lead).await;
        }
    }

    /// For the requests that reads behind `barrier` must follow.
    #[must_use]
    pub(crate) fn ahead_of(&self, barrier: &Arc<Barrier>) -> Self {
        Self {
            side: Some(Side::Ahead(Arc::clone(barrier))),
            ..self.clone()
        }
    }

    /// For reads that return only once `barrier` is open, with what the router had by then.
    #[must_use]
    pub(crate) fn behind(&self, barrier: &Arc<Barrier>) -> Self {
        Self {
            side: Some(Side::Behind(Arc::clone(barrier))),
            ..self.clone()
        }
    }

    /// The same connections, with another timeout.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self {
            timeout,
            ..self.clone()
        }
    }

    /// For a small read that tells whether the router is there at all. A silent one is given up after three times
    /// 10 s. Whoever has asked for more than the default timeout knows of a slow router, and gets all of it.
    #[must_use]
    pub(crate) fn probing(&self) -> Self {
        if self.timeout > DEFAULT_TIMEOUT {
            return self.clone();
        }
        self.with_timeout(self.timeout.min(PROBE_TIMEOUT))
    }

    /// Fewer REST connections, for a fleet that would run out of sockets. The API has one anyway.
    #[must_use]
    pub(crate) fn with_connections(&self, connections: usize) -> Self {
        match *self.wire {
            Wire::Rest(_) => Self {
                window: Window::new(connections.clamp(1, rest::CONNECTIONS)),
                ..self.clone()
            },
            Wire::Api(_) => self.clone(),
        }
    }

    /// Neither asks the breaker nor feeds it.
    #[must_use]
    pub(crate) fn past_breaker(&self) -> Self {
        Self {
            heeds_breaker: false,
            ..self.clone()
        }
    }

    /// Does not retry reads.
    #[must_use]
    pub(crate) fn single_attempt(&self) -> Self {
        Self {
            read_attempts: 1,
            ..self.clone()
        }
    }

    /// The same router over connections of its own, perhaps at another host and port.
    pub(crate) fn fresh(&self, elsewhere: Option<(&str, u16)>) -> Result<Self> {
        let (host, port) = elsewhere.unwrap_or((&self.peer.host, self.peer.port));
        let peer = Arc::new(Peer {
            host: checked_host(host)?,
            port,
            tunnel: self
                .peer
                .tunnel
                .as_ref()
                .map(|tunnel| tunnel.bastion.tunnel(host, port)),
            ..Peer::clone(&self.peer)
        });
        Ok(Self {
            wire: Wire::new(&peer),
            window: Window::new(self.window.size),
            peer,
            ..self.clone()
        })
    }

    /// Whether routers.yaml pins the router's certificate.
    pub(crate) fn is_pinned(&self) -> bool {
        self.trust
            .as_ref()
            .is_some_and(|trust| trust.settings.fingerprint.is_some())
    }

    /// The same router over connections of its own, on which the certificate `successor` passes for the pinned one.
    pub(crate) fn expecting_certificate(&self, successor: Fingerprint) -> Result<Self> {
        let Some(mut trust) = self.trust.as_deref().cloned() else {
            return Ok(self.clone());
        };
        trust.successors.push(successor);
        let peer = Peer {
            tls: Some(tls::config_in_transition(
                &trust.settings,
                &trust.host,
                trust.successors.clone(),
            )?),
            ..Peer::clone(&self.peer)
        };
        Self {
            peer: Arc::new(peer),
            trust: Some(Arc::new(trust)),
            ..self.clone()
        }
        .fresh(None)
    }

    /// The same router and user over connections of its own, with another password.
    pub(crate) fn with_password(&self, password: String) -> Result<Self> {
        let peer = Peer {
            login: Login {
                password,
                ..self.peer.login.clone()
            },
            ..Peer::clone(&self.peer)
        };
        Self {
            peer: Arc::new(peer),
            ..self.clone()
        }
        .fresh(None)
    }

    /// Whether a login is a request of its own, as over the API. Over REST it is a part of every request.
    pub(crate) fn has_sessions(&self) -> bool {
        matches!(*self.wire, Wire::Api(_))
    }

    /// Begins to log in, for a caller that has work to do before its first request.
    pub(crate) fn log_in_ahead(&self) {
        if let Wire::Api(api) = &*self.wire
            && self.peer.tunnel.is_none()
            && self.is_healthy()
        {
            api.open_ahead(self.probing().timeout);
        }
    }

    /// Logs in, and asks for nothing. That takes a client which [`Client::has_sessions`].
    pub(crate) async fn log_in(&self) -> Result<()> {
        let Wire::Api(api) = &*self.wire else {
            return Err(Error::internal("REST has no login of its own"));
        };
        let opened = self.peer.open_tunnel().await;
        opened.map_err(|failure| failure.error)?;
        let logged_in = api.log_in(self.timeout).await;
        logged_in.map_err(|failure| failure.error)
    }

    /// `None` if the router has no such menu. A settings menu is one row, whose id is `Id::NONE`.
    pub async fn read(&self, query: &Query) -> Result<Option<Vec<Row>>> {
        match self.call(&query.command()?, self.read_attempts).await {
            Ok(reply) => Ok(Some(reply.rows)),
            Err(failure) if is_missing_menu(&failure.error) => Ok(None),
            Err(failure) => Err(failure.error),
        }
    }

    /// The record of a settings menu. Empty if the router has no such menu, as a CHR has no `/system/routerboard`.
    pub(crate) async fn settings(&self, menu: &str) -> Result<Fields> {
        let rows = self.read(&Query::all(menu)).await?;
        let record = rows.into_iter().flatten().next();
        Ok(record.map(|row| row.fields).unwrap_or_default())
    }

    /// How many rows a menu has, without reading them. A menu that the router lacks has none.
    pub(crate) async fn count(&self, menu: &str) -> Result<usize> {
        Ok(self.count_rows(&Query::all(menu)).await?.unwrap_or(0))
    }

    /// How many rows pass the filter of `query`, without reading them. `None` if the router has no such menu.
    pub(crate) async fn count_rows(&self, query: &Query) -> Result<Option<usize>> {
        let mut command = Command::new(query.menu.clone(), "print", [("count-only", "")].into())?;
        command.filter.clone_from(&query.filter);
        let reply = match self.call(&command, self.read_attempts).await {
            Ok(reply) => reply,
            Err(failure) if is_missing_menu(&failure.error) => return Ok(None),
            Err(failure) => return Err(failure.error),
        };
        let counted = reply.value.and_then(|text| text.as_str()?.parse().ok());
        Ok(Some(counted.unwrap_or(reply.rows.len())))
    }

    /// Sends a probe, once, and waits at least until the router must have ended it.
    pub(crate) async fn probe(&self, probe: Probe) -> Result<Probed> {
        const SLACK: Duration = Duration::from_secs(2);
        let patient = self.with_timeout(self.timeout.max(probe.lasts + SLACK));
        match patient.call(&probe.command?, 1).await {
            Ok(Reply { rows, value, .. }) => Ok(Probed {
                rows: rows.into_iter().map(|row| row.fields).collect(),
                value,
            }),
            Err(failure) => Err(failure.error),
        }
    }

    /// The commands and submenus of a menu, or the arguments of one of its commands. Empty if the router has neither.
    pub async fn inspect(&self, menu: &str, command: Option<&str>) -> Result<Vec<Name>> {
        let children = self.children(menu, command).await?;
        Ok(children.into_iter().map(|child| child.name).collect())
    }

    /// As [`Client::inspect`], and says which of them are menus.
    pub(crate) async fn children(&self, menu: &str, command: Option<&str>) -> Result<Vec<Child>> {
        let path: Vec<_> = menu
            .split('/')
            .filter(|word| !word.is_empty())
            .chain(command)
            .collect();
        let arguments = [
            ("request", "child"),
            ("path", &path.join(",")),
            (".proplist", "name,node-type,type"),
        ]
        .into();
        let command = Command::new("/console", "inspect", arguments)?;
        let reply = self
            .call(&command, self.read_attempts)
            .await
            .map_err(|failure| failure.error)?;
        let children = reply
            .rows
            .iter()
            .filter(|row| row.fields.str("type") == "child");
        let child = |row: &Row| Child {
            name: row.fields.str("name").into(),
            is_menu: matches!(row.fields.str("node-type"), "dir" | "path"),
        };
        Ok(children.map(child).collect())
    }

    /// Sends a write, once. An error that leaves open whether it landed says so: [`Error::is_outcome_unknown`].
    pub async fn write(&self, write: Write) -> Result<Written> {
        let command = write.0?;
        match self.call(&command, 1).await {
            Ok(reply) => Ok(command.written(reply)),
            Err(failure) if failure.may_have_run => Err(failure.error.outcome_unknown()),
            Err(failure) => Err(failure.error),
        }
    }

    async fn call(&self, command: &Command, attempts: u32) -> Result<Reply, Failure> {
        if let Some(Side::Behind(barrier)) = &self.side {
            // Only a read can be sent again, and only on one connection does the order of replies tell anything.
            if self.has_sessions() && command.verb == "print" {
                let reply = Box::pin(self.call_now(command, attempts)).await?;
                if reply.began > Some(barrier.opening().await) {
                    return Ok(reply);
                }
            }
            barrier.opening().await;
        }
        let outcome = Box::pin(self.call_now(command, attempts)).await;
        if let Some(Side::Ahead(barrier)) = &self.side {
            let began = outcome.as_ref().ok().and_then(|reply| reply.began);
            barrier.note_reply(began.unwrap_or_else(Instant::now));
        }
        outcome
    }

    async fn call_now(&self, command: &Command, attempts: u32) -> Result<Reply, Failure> {
        let unsent = |error| Failure {
            error,
            may_have_run: false,
        };
        // Asked before queueing, so that all of a burst learn the real cause and not that the breaker has opened.
        let pass = if self.heeds_breaker {
            Some(self.breaker.admit(self.id()).map_err(unsent)?)
        } else {
            None
        };
        // Held through the retries: the queue behind waits for the verdict instead of trying for itself.
        let _slot = tokio::select! {
            biased;
            error = self.outage() => return Err(unsent(error)),
            slot = self.window.slots.acquire() => slot,
        };
        let outcome = self.attempt(command, attempts).await;
        let trouble = match &outcome {
            Err(failure) if !is_missing_menu(&failure.error) => Some(&failure.error),
            _ => None,
        };
        let has_opened = pass.is_some_and(|pass| pass.record(trouble));
        if let Some(error) = trouble
            && (has_opened || is_outage(error))
        {
            self.window
                .outage
                .send_replace(Some((error.clone(), self.timeout)));
        }
        outcome.map_err(|failure| Failure {
            error: failure.error.with("path", &command.menu),
            ..failure
        })
    }

    /// The next outage. One met with less patience than ours proves nothing.
    async fn outage(&self) -> Error {
        let mut outages = self.window.outage.subscribe();
        while outages.changed().await.is_ok() {
            if let Some((error, timeout)) = &*outages.borrow_and_update()
                && *timeout >= self.timeout
            {
                return error.clone();
            }
        }
        std::future::pending().await
    }

    async fn send(&self, command: &Command) -> Result<Reply, Failure> {
        self.peer.open_tunnel().await?;
        let started = Instant::now();
        let outcome = match &*self.wire {
            Wire::Rest(rest) => rest.send(command, self.timeout).await,
            Wire::Api(api) => api.send(command, self.timeout).await,
        };
        match outcome {
            Err(failure) => Err(self.peer.explain(failure, started).await),
            Ok(reply) => {
                if command.verb == "print" {
                    let took = started.elapsed();
                    let mut quickest = lock(&self.quickest_read);
                    *quickest = Some(quickest.map_or(took, |before| before.min(took)));
                }
                Ok(reply)
            }
        }
    }

    async fn attempt(&self, command: &Command, attempts: u32) -> Result<Reply, Failure> {
        let mut attempt = 0;
        loop {
            let outcome = self.send(command).await;
            let error = outcome.as_ref().err().map(|failure| &failure.error);
            let said = error.map_or("ok", |error| error.code.as_str());
            tracing::debug!(
                router = self.id(),
                verb = &*command.verb,
                menu = &*command.menu,
                outcome = said,
                "request"
            );
            match error.and_then(|error| backoff(error, attempt)) {
                Some(wait) if attempt + 1 < attempts => tokio::time::sleep(wait).await,
                _ => return outcome,
            }
            attempt += 1;
        }
    }
}

/// Anything else could send the login to a host other than the one that was named.
fn checked_host(host: &str) -> Result<String> {
    host_of(host).ok_or_else(|| {
        let message = format!("`{}` is not a host name or an address", Printable(host));
        Error::new(
            Code::InvalidConfig,
            message,
            "Give the host alone, with no scheme, port or path.",
        )
    })
}

fn is_missing_menu(error: &Error) -> bool {
    error.fault() == Some(RouterFault::NoSuchMenu)
}

/// Whether any other request would fare the same. Repeating a refused login would also get us blocked.
fn is_outage(error: &Error) -> bool {
    matches!(
        error.fault(),
        Some(RouterFault::Unreachable | RouterFault::TimedOut | RouterFault::LoginRefused)
    )
}

/// How long to wait before a failed read is tried again, if it is.
fn backoff(error: &Error, attempt: u32) -> Option<Duration> {
    let is_passing = match error.code {
        Code::RateLimitExceeded => return error.retry_after().filter(|wait| *wait <= MAX_BACKOFF),
        Code::ConnectionRefused | Code::ConnectionReset | Code::TimedOut => true,
        // Which of these a lost connection gives depends on the system and on timing.
        Code::ConnectionAborted | Code::BrokenPipe => true,
        _ => error.fault() == Some(RouterFault::Internal),
    };
    is_passing
        .then(|| Duration::from_millis((200 << attempt) + fastrand::u64(..200)).min(MAX_BACKOFF))
}
