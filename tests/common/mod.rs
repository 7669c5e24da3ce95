//! Runs the real binary in a folder and a home of its own, against labs in this process.
//!
//! ```ignore
//! let mut world = World::new();
//! let lab = world.router("edge", Transport::Api, factory());
//! world.write("state.yaml", "/system/identity: {name: edge}");
//! world.run("apply state.yaml --yes").expect(0);
//! assert_eq!(lab.rows("/system/identity")[0].str("name"), "edge");
//! ```

#[cfg(unix)]
pub mod page;
#[cfg(unix)]
pub mod tools;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, LazyLock};

use mikromcp::config::{RouterConfig, Transport};
use mikromcp::lab::{Lab, Lockout, Options, Preset};
use serde_json::Value;
use tokio::runtime::Runtime;

/// Serves the labs of every test.
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A fresh CHR. A lock-out closes the connection, so that nothing waits for a timeout.
pub fn blank() -> Options {
    Options {
        lockout: Lockout::Closed,
        ..Options::default()
    }
}

/// A home router as it ships.
pub fn factory() -> Options {
    Options {
        preset: Preset::Factory,
        ..blank()
    }
}

pub fn start(options: Options) -> Arc<Lab> {
    Arc::new(RUNTIME.block_on(Lab::start(options)).unwrap())
}

pub struct World {
    folder: tempfile::TempDir,
    variables: BTreeMap<String, String>,
    /// The routers.yaml in the home folder. It is written again for each command.
    pub config: Value,
    labs: Vec<Arc<Lab>>,
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            folder,
            variables: BTreeMap::new(),
            config: Value::Null,
            labs: Vec::new(),
        }
    }

    /// Starts a lab, which runs as long as the world does, and lists it in routers.yaml.
    pub fn router(&mut self, id: &str, transport: Transport, options: Options) -> Arc<Lab> {
        let lab = start(options);
        self.add(&lab.config(id, transport));
        self.env("LAB_USER", &lab.login().user)
            .env("LAB_PASS", &lab.login().password);
        self.labs.push(Arc::clone(&lab));
        lab
    }

    /// Lists a router in routers.yaml, in place of any with its id.
    pub fn add(&mut self, router: &RouterConfig) {
        self.config["routers"][&router.id] = router.entry();
    }

    pub fn env(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// A path below the working folder. The home folder is `home`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary with these arguments, split at spaces; `.arg()` adds any that hold one. It has no terminal.
    pub fn command(&self, arguments: &str) -> Command {
        if !self.config.is_null() {
            // Replaced in one move, since an earlier command may still be reading it.
            let folder = self.path("home/.mikromcp");
            std::fs::create_dir_all(&folder).unwrap();
            let file = tempfile::NamedTempFile::new_in(&folder).unwrap();
            std::fs::write(&file, format!("{:#}", self.config)).unwrap();
            file.persist(folder.join("routers.yaml")).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_mikromcp"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            .env_clear();
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command
            .envs(["HOME", "USERPROFILE"].map(|name| (name, self.path("home"))))
            .envs(&self.variables);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.wait(self.spawn(arguments))
    }

    pub fn wait(&self, child: Child) -> Ran {
        let Output {
            status,
            stdout,
            stderr,
        } = child.wait_with_output().unwrap();
        let text = |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .replace(self.folder.path().to_str().unwrap(), "[ROOT]")
        };
        Ran {
            code: status.code(),
            stdout: text(stdout),
            stderr: text(stderr),
        }
    }
}

/// A finished command. Its `Display` is for snapshots.
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "exit: {}",
            self.code.map_or("signal".into(), |code| code.to_string())
        )?;
        let streams = [("stdout", &self.stdout), ("stderr", &self.stderr)];
        for (name, text) in streams {
            if !text.is_empty() {
                write!(f, "----- {name}\n{text}")?;
            }
        }
        Ok(())
    }
}

/// Sends `INT`, `TERM` or `KILL` to a child of this test.
#[cfg(unix)]
pub fn signal(process: u32, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Until the guard is dropped, masks what differs from run to run in snapshots, and keeps those of nested modules in
/// `tests/snapshots` too.
#[must_use]
pub fn filters() -> impl Drop {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots"));
    settings.add_filter(r"\d{8}-\d{6}-[0-9a-f]{8}", "[JOURNAL]");
    settings.add_filter(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?", "[TIME]");
    settings.add_filter(r"127\.0\.0\.1:\d+", "127.0.0.1:[PORT]");
    settings.add_filter(r"\b[0-9a-f]{64}\b", "[SHA256]");
    settings.add_filter(r" \(os error \d+\)", "");
    settings.bind_to_scope()
}
