//! The `ssh` that holds the connection to a bastion, and the short-lived ones that tell it what to forward.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::log::Log;
use crate::base::child::{self, Capture, Supervised, Unfinished};
use crate::config::{Environment, Jump};
use crate::files::private;

/// For connecting and logging in, which may take a chain of hosts or the touch of a hardware key.
const LOGIN_LIMIT: Duration = Duration::from_secs(30);

/// These win over the user's configuration. Who we are and whom we trust is left to that.
const OPTIONS: [&str; 9] = [
    // A refused key or an unknown host is an error, never a question.
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ControlMaster=yes",
    // With it the master would detach, and outlive us.
    "ControlPersist=no",
    // The user's own session may hold the ports that the configuration forwards.
    "ClearAllForwardings=yes",
    // A new master takes over the sockets of a dead one.
    "StreamLocalBindUnlink=yes",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    // Only from this level on does ssh say which router a failed connection was for.
    "LogLevel=DEBUG1",
];

/// Set in the user's configuration, it would have the master detach too. OpenSSH knows it from 8.7 on.
const NO_FORK: &str = "ForkAfterAuthentication=no";

pub(super) struct Master {
    pub log: Arc<Log>,
    program: Supervised,
    control: PathBuf,
    environment: Environment,
}

fn ssh(environment: &Environment) -> Command {
    let mut command = environment.command("ssh");
    // The `ssh` of a `ProxyJump` does not inherit `BatchMode`. This answers its questions with a refusal.
    command
        .env("SSH_ASKPASS", "false")
        .env("SSH_ASKPASS_REQUIRE", "force");
    command
}

fn not_started(cause: &std::io::Error) -> String {
    format!("`ssh` cannot be started: {cause}")
}

impl Master {
    /// Returns once ssh has logged in. Its sockets go into `folder`.
    pub fn start(jump: &Jump, environment: &Environment, folder: &Path) -> Result<Self, String> {
        // `IgnoreUnknown` would spare the second try, but it would also replace the user's own.
        match Self::start_with(&[NO_FORK], jump, environment, folder) {
            Err(reason) if reason.contains("option: forkafterauthentication") => {
                Self::start_with(&[], jump, environment, folder)
            }
            outcome => outcome,
        }
    }

    fn start_with(
        newer_options: &[&str],
        jump: &Jump,
        environment: &Environment,
        folder: &Path,
    ) -> Result<Self, String> {
        let control = folder.join("control");
        let _ = std::fs::remove_file(&control);
        private::create_folder(folder).map_err(|cause| not_started(&cause))?;
        let mut command = ssh(environment);
        command.arg("-N").arg("-S").arg(&control);
        for option in OPTIONS.iter().chain(newer_options) {
            command.args(["-o", option]);
        }
        if let Some(user) = &jump.user {
            command.args(["-l", user]);
        }
        if let Some(port) = jump.port {
            command.args(["-p", &port.to_string()]);
        }
        command.args(["--", &jump.host]);
        let mut program = Supervised::start(&mut command, Capture::Stderr, Some(folder))
            .map_err(|cause| not_started(&cause))?;

        let log = Arc::new(Log::default());
        let (lines, kept) = (BufReader::new(program.output()), Arc::clone(&log));
        let reader = std::thread::Builder::new().spawn(move || {
            for line in lines.split(b'\n').map_while(Result::ok) {
                kept.read(&String::from_utf8_lossy(&line));
            }
            kept.end();
        });
        reader.map_err(|cause| not_started(&cause))?;

        // The control socket appears once the login has worked.
        let started = Instant::now();
        while !control.exists() {
            if log.has_ended() {
                return Err(log.last_words());
            }
            if started.elapsed() > LOGIN_LIMIT {
                return Err(format!("`ssh` had not logged in after {LOGIN_LIMIT:?}"));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Self {
            log,
            program,
            control,
            environment: environment.clone(),
        })
    }

    /// Has the master listen on `socket`, and forward each connection to `host`, as the bastion resolves it.
    pub fn forward(&self, socket: &Path, host: &str, port: u16) -> Result<(), String> {
        let mut forwarding = OsString::from(socket);
        forwarding.push(format!(":[{host}]:{port}"));
        let mut command = ssh(&self.environment);
        // This one talks to the master alone, so it needs no configuration, and its host is only a placeholder.
        command
            .args(["-F", "/dev/null", "-O", "forward", "-S"])
            .arg(&self.control)
            .arg("-L")
            .arg(forwarding)
            .args(["--", "bastion"]);
        match child::run(&mut command, Capture::Stderr, LOGIN_LIMIT, 1 << 16) {
            Ok(finished) if finished.status.success() => Ok(()),
            Ok(finished) => Err(String::from_utf8_lossy(&finished.output).trim().to_owned()),
            Err(Unfinished::NotStarted(cause)) => Err(not_started(&cause)),
            Err(_) => Err("`ssh` did not set up the forwarding".into()),
        }
    }

    /// For a master that has ended by itself. Its folder stays for the next one.
    pub fn release(self) {
        self.program.release();
    }
}
