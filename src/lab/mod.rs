//! Simulated routers on loopback sockets, speaking REST and the binary API. See `docs/lab.md`.
//!
//! A lab is served by the Tokio runtime that started it. Its other methods are synchronous and work from any thread.
//!
//! A request passes from `listener` to its protocol (`rest` or `api`), which makes a [`Command`] of it. `server` adds
//! latency and injected faults, and `device`, the router itself, carries it out.

mod api;
mod caller;
mod command;
mod counters;
mod device;
mod fault;
mod listener;
mod options;
mod rest;
mod script;
mod server;
mod state;
mod tls;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

use crate::base::mutex::lock;
use crate::base::text::Text;
pub use crate::catalog::{Kind, Version};
use crate::config::{Credentials, Login, RouterConfig, Tls, Transport};
use crate::error::{Code, Error, Result};
pub use crate::lockout::Arrival;
use crate::lockout::Reach;
use crate::model::Fields;
use caller::Caller;
pub use command::Command;
pub use counters::Counters;
pub use device::Dump;
use device::{Device, Link};
pub use fault::{Effect, Fault};
pub use options::{DeviceMode, Extra, Latency, Lockout, Options, Preset, Service};
use server::Server;
use state::StateFile;

/// The `envPrefix` of [`Lab::config`].
pub const ENV_PREFIX: &str = "LAB";

/// How long a change may wait before it is in the state file.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

/// One running router. It stops when it is dropped.
pub struct Lab {
    server: Arc<Server>,
    options: Arc<Options>,
    ports: Vec<(Service, u16)>,
}

impl Lab {
    /// With a state file, waits until no other lab has it.
    pub async fn start(options: Options) -> Result<Self> {
        let (file, saved) = match options.state_file.clone() {
            Some(path) => blocking(move || StateFile::open(&path))
                .await
                .map(|(file, saved)| (Some(file), saved))?,
            None => (None, None),
        };
        let options = Arc::new(options);
        let server = Server::new(
            Device::new(Arc::clone(&options), saved)?,
            options.latency,
            options.reorder,
            file,
        );
        if options.state_file.is_some() {
            server.spawn(keep_saved(Arc::clone(&server)));
        }
        let ports = options.listen.clone();
        Self {
            server,
            options,
            ports,
        }
        .listening()
        .await
    }

    /// Another router with the same rows, on ports of its own and with no state file. Rows are shared until written.
    pub async fn copy(&self) -> Result<Self> {
        let device = self.server.device().copy();
        let server = Server::new(
            device,
            *lock(&self.server.latency),
            self.options.reorder,
            None,
        );
        let ports = self
            .ports
            .iter()
            .map(|(service, _)| (*service, 0))
            .collect();
        Self {
            server,
            options: Arc::clone(&self.options),
            ports,
        }
        .listening()
        .await
    }

    async fn listening(mut self) -> Result<Self> {
        for (service, port) in &mut self.ports {
            *port = listen(
                &self.server,
                Link {
                    service: *service,
                    client: 0,
                },
                *port,
            )
            .await?;
        }
        Ok(self)
    }

    /// Stops, with the state file written and free for the next lab. Dropping does the same, but hides a failure.
    pub async fn stop(self) -> Result<()> {
        let server = Arc::clone(&self.server);
        blocking(move || shut_down(&server)).await
    }

    /// The loopback port of a service, if it was asked for.
    pub fn port(&self, service: Service) -> Option<u16> {
        self.ports
            .iter()
            .find(|(known, _)| *known == service)
            .map(|(_, port)| *port)
    }

    /// How to reach the lab: in the clear if it listens so, or else over TLS with its certificate pinned.
    pub fn config(&self, id: &str, transport: Transport) -> RouterConfig {
        let served = self
            .ports
            .iter()
            .filter(|(service, _)| service.is_rest() == (transport == Transport::Rest));
        let (service, port) = served
            .min_by_key(|(service, _)| service.is_tls())
            .copied()
            .unwrap_or((Service::Www, 0));
        let pinned = || Tls {
            reject_unauthorized: false,
            ca: None,
            fingerprint: self
                .server
                .device()
                .served(service)
                .as_ref()
                .and_then(tls::fingerprint),
        };
        RouterConfig {
            id: id.into(),
            host: Ipv4Addr::LOCALHOST.to_string(),
            port,
            transport,
            tls: service.is_tls().then(pinned),
            credentials: Credentials::Env {
                prefix: Some(ENV_PREFIX.into()),
            },
            ros_version: self.options.version.to_string(),
            ..RouterConfig::default()
        }
    }

    /// The user and password that it starts with.
    pub fn login(&self) -> Login {
        Login {
            user: "admin".into(),
            password: self.options.password.clone(),
        }
    }

    /// Lays `{menu: rows | settings}` over what is there. Only values are checked, so any order of menus will do.
    pub fn seed(&self, text: &str) -> Result<()> {
        self.server.device().seed(text)
    }

    /// A hand edit: runs a script at the console, and returns what it printed.
    pub fn edit(&self, script: &str) -> Result<Text> {
        self.server.device().at_console(script).map_err(|failure| {
            Error::new(
                Code::InvalidParameter,
                format!("the lab stopped a script: {}", Text::from(failure)),
                "Correct the script.",
            )
        })
    }

    /// The rows of a menu as they read back, with `.id` and secrets.
    pub fn rows(&self, menu: &str) -> Vec<Fields> {
        self.server.device().shown(menu, &Caller::owner())
    }

    /// The whole configuration. Two routers that are set up alike have equal dumps.
    pub fn dump(&self) -> Dump {
        self.server.device().dump()
    }

    /// Moves the router's clock on, and runs whatever falls due before returning.
    pub fn advance(&self, time: Duration) {
        self.server.device().catch_up(time);
    }

    /// [`Lab::advance`], for a caller that does not hold the lab.
    pub(crate) fn clock(&self) -> Box<dyn Fn(Duration)> {
        let server = Arc::clone(&self.server);
        Box::new(move |time| server.device().catch_up(time))
    }

    /// Where the client is plugged in.
    pub fn arrival(&self) -> Arrival {
        self.server.device().arrival(0)
    }

    /// Moves the client, which from now on dials the ports that the services have at this moment.
    pub fn plug(&self, arrival: Arrival) {
        self.server.device().move_client(arrival);
    }

    /// Opens a further loopback port, which stands for the router's `port` as reached by `arrival`.
    pub async fn open(&self, arrival: Arrival, service: Service, port: u16) -> Result<u16> {
        let link = self.server.device().add_client(arrival, service, port);
        listen(&self.server, link, 0).await
    }

    /// Whether the packets of a new connection would get through.
    pub fn is_reachable(&self, service: Service) -> bool {
        self.server
            .device()
            .reach(Link { service, client: 0 }, true)
            == Reach::Pass
    }

    /// Adds a fault, which waits for its request.
    pub fn inject(&self, fault: Fault) {
        self.server.device().faults.0.push(fault);
    }

    /// Removes every injected fault.
    pub fn clear_faults(&self) {
        self.server.device().faults.0.clear();
    }

    /// Changes what later requests cost.
    pub fn set_latency(&self, latency: Latency) {
        *lock(&self.server.latency) = latency;
    }

    /// The requests in the order in which they were taken up.
    pub fn requests(&self) -> Vec<Command> {
        lock(&self.server.log).iter().cloned().collect()
    }

    /// What it has counted since it started, or since the last reset.
    pub fn counters(&self) -> Counters {
        self.server.device().counters
    }

    /// How many round trips the client has waited for one after another, since the counters were last zeroed.
    /// Without a [`Latency::round_trip`], requests that were sent together may count as following each other.
    pub fn round_trips(&self) -> u64 {
        lock(&self.server.round_trips).longest
    }

    /// Empties the request log and zeroes the counters.
    pub fn reset_counters(&self) {
        lock(&self.server.log).clear();
        *lock(&self.server.round_trips) = counters::RoundTrips::default();
        self.server.device().counters = Counters::default();
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let _ = shut_down(&self.server);
    }
}

fn shut_down(server: &Server) -> Result<()> {
    server.stopped.cancel();
    let saved = server.save();
    lock(&server.state_file).take();
    saved
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|cause| Error::internal(cause.to_string()))?
}

/// A save that fails is tried again, and reported by [`Lab::stop`].
async fn keep_saved(server: Arc<Server>) {
    loop {
        tokio::time::sleep(SAVE_INTERVAL).await;
        let server = Arc::clone(&server);
        let _ = blocking(move || server.save()).await;
    }
}

async fn listen(server: &Arc<Server>, link: Link, port: u16) -> Result<u16> {
    let failed = |cause: std::io::Error| {
        let message = format!("the lab cannot listen on 127.0.0.1:{port}: {cause}");
        Error::new(
            Code::InvalidParameter,
            message,
            "Choose another port, or raise the limit on open files.",
        )
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .map_err(failed)?;
    let port = listener.local_addr().map_err(failed)?.port();
    server.spawn(Arc::clone(server).listen(listener, link));
    Ok(port)
}
