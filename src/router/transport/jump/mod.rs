//! Routers behind a jump host, reached through the system's `ssh`, so that its configuration, agent and known hosts apply.
//!
//! A *bastion* is one jump host. It has one `ssh`, the *master*, however many routers lie behind it. A *tunnel* is a
//! Unix socket that the master forwards to one port of one router. The sockets lie in a folder that only our user can
//! enter, so nobody else on this machine gets a way in. A master that has died is started again by the next request.

mod log;
mod master;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::base::mutex::lock;
use crate::config::{Environment, Jump, RouterConfig};
use crate::error::{Code, Error, Result};
use log::Log;
use master::Master;

/// A failed login is not repeated for each router of a fleet, which would get this machine banned.
const FAILURE_STANDS: Duration = Duration::from_secs(5);

/// The bastions of one run. Dropping it ends their masters.
#[derive(Default)]
pub(crate) struct Bastions(Mutex<HashMap<Jump, Arc<Bastion>>>);

impl Bastions {
    /// `None` for a router that has no jump host.
    pub fn tunnel_to(
        &self,
        router: &RouterConfig,
        environment: &Environment,
    ) -> Result<Option<Tunnel>> {
        let Some(jump) = &router.jump else {
            return Ok(None);
        };
        let mut all = lock(&self.0);
        let bastion = match all.entry(jump.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Bastion::new(jump, environment)?),
        };
        Ok(Some(bastion.tunnel(&router.host, router.port)))
    }
}

impl Drop for Bastions {
    fn drop(&mut self) {
        // Idle connections may hold on to a bastion for longer than the process lasts.
        for bastion in lock(&self.0).values() {
            if let Ok(mut state) = bastion.state.try_lock() {
                *state = State::Idle;
            }
        }
    }
}

pub(crate) struct Bastion {
    jump: Jump,
    environment: Environment,
    state: Mutex<State>,
    folder: TempDir,
    /// By the `host:port` that they lead to.
    tunnels: Mutex<HashMap<String, Arc<Forward>>>,
}

enum State {
    Idle,
    Up(Master),
    Failed(String, Instant),
}

/// One forwarded socket.
struct Forward {
    socket: PathBuf,
    /// The log of the master that serves it.
    served_by: Mutex<Option<Arc<Log>>>,
}

impl Forward {
    fn is_open(&self) -> bool {
        let log = lock(&self.served_by);
        log.as_ref().is_some_and(|log| !log.has_ended())
    }
}

/// The way to one port of one router.
#[derive(Clone)]
pub(crate) struct Tunnel {
    pub bastion: Arc<Bastion>,
    forward: Arc<Forward>,
    host: String,
    port: u16,
}

/// The most that `TMPDIR` may have. A socket's path holds 103 bytes on macOS, of which our folder, `control` and the
/// ending that ssh gives that while it sets it up take 41.
const LONGEST_TMPDIR: usize = 60;

/// Whether ssh can keep its sockets there. It expands `%`, `$` and `~` in their paths, and splits a forwarding at `:`.
fn suits_ssh(folder: &Path) -> bool {
    let path = folder.as_os_str().as_encoded_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+".contains(byte);
    folder.is_absolute() && path.len() <= LONGEST_TMPDIR && path.iter().all(is_plain)
}

/// A new folder that only our user can enter: in `TMPDIR`, or in `/tmp` if that does not suit ssh.
fn socket_folder() -> Result<TempDir> {
    let mut parent = std::env::temp_dir();
    if !suits_ssh(&parent) {
        parent = "/tmp".into();
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("mikromcp-").tempdir_in(parent).map_err(|cause| {
        let message = format!("cannot make a folder for the sockets of `ssh`: {cause}");
        let remedy = format!(
            "Set TMPDIR to a folder that you can write to, whose full path is up to {LONGEST_TMPDIR} letters, digits and `/._-+`."
        );
        Error::new(Code::FileNotWritten, message, remedy)
    })
}

impl Bastion {
    /// Starts nothing: the first request does.
    fn new(jump: &Jump, environment: &Environment) -> Result<Arc<Self>> {
        if !cfg!(unix) {
            return Err(Error::new(
                Code::InvalidConfig,
                "`jump` needs an `ssh` that can share its connection, and that of Windows cannot",
                "Run mikromcp under WSL, or forward a port with `ssh -L` and give that as the router's `host` and `port`.",
            ));
        }
        Ok(Arc::new(Self {
            jump: jump.clone(),
            environment: environment.clone(),
            state: Mutex::new(State::Idle),
            folder: socket_folder()?,
            tunnels: Mutex::default(),
        }))
    }

    pub fn tunnel(self: &Arc<Self>, host: &str, port: u16) -> Tunnel {
        let mut tunnels = lock(&self.tunnels);
        let number = tunnels.len();
        let forward = tunnels.entry(format!("{host}:{port}")).or_insert_with(|| {
            Arc::new(Forward {
                socket: self.folder.path().join(format!("{number}.sock")),
                served_by: Mutex::default(),
            })
        });
        Tunnel {
            bastion: Arc::clone(self),
            forward: Arc::clone(forward),
            host: host.to_owned(),
            port,
        }
    }

    /// Makes the master serve `tunnel`, and starts one first if need be. It blocks. The error is ssh's own reason.
    fn serve(&self, tunnel: &Tunnel) -> Result<(), String> {
        let mut state = lock(&self.state);
        if tunnel.forward.is_open() {
            return Ok(());
        }
        let master = match std::mem::replace(&mut *state, State::Idle) {
            State::Up(master) if !master.log.has_ended() => master,
            State::Failed(reason, when) if when.elapsed() < FAILURE_STANDS => {
                *state = State::Failed(reason.clone(), when);
                return Err(reason);
            }
            former => {
                if let State::Up(dead) = former {
                    dead.release();
                }
                Master::start(&self.jump, &self.environment, self.folder.path())
                    .inspect_err(|reason| *state = State::Failed(reason.clone(), Instant::now()))?
            }
        };
        let outcome = master.forward(tunnel.socket(), &tunnel.host, tunnel.port);
        if outcome.is_ok() {
            *lock(&tunnel.forward.served_by) = Some(Arc::clone(&master.log));
        }
        *state = State::Up(master);
        outcome
    }
}

impl Tunnel {
    pub fn socket(&self) -> &Path {
        &self.forward.socket
    }

    pub fn jump(&self) -> &Jump {
        &self.bastion.jump
    }

    /// Returns once the socket takes connections. The error is ssh's own reason.
    pub async fn open(&self) -> Result<(), String> {
        if self.forward.is_open() {
            return Ok(());
        }
        let tunnel = self.clone();
        tokio::task::spawn_blocking(move || tunnel.bastion.serve(&tunnel))
            .await
            .map_err(|cause| cause.to_string())?
    }

    /// Why the bastion has failed to reach the router after the moment `since`, if it has.
    ///
    /// To us that looks like a connection that was closed. Only the master's log tells more, and it may lag a little.
    pub async fn refusal(&self, since: Instant) -> Option<String> {
        const LAG: Duration = Duration::from_millis(200);
        let log = lock(&self.forward.served_by).clone()?;
        let asked = Instant::now();
        loop {
            let reason = log.refusal(&self.host, self.port, since);
            if reason.is_some() || asked.elapsed() > LAG {
                return reason;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
