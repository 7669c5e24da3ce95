//! A scratch home for the binary, the routers that it reaches, and the stopwatch.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use mikromcp::config::{Environment, Login, RouterConfig, Routers, Transport};
use mikromcp::lab::{Lab, Latency, Options};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::{Args, Result};

/// The mikromcp to time, where it is not the one that Cargo has built.
pub static GIVEN_BINARY: OnceLock<PathBuf> = OnceLock::new();

fn binary() -> &'static Path {
    let built = Path::new(env!("CARGO_BIN_EXE_mikromcp"));
    GIVEN_BINARY.get().map_or(built, PathBuf::as_path)
}

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime"));

pub const WAN: Latency = Latency {
    round_trip: Duration::from_millis(20),
    per_request: Duration::from_micros(200),
    per_row_written: Duration::from_millis(1),
    per_row_read: Duration::from_micros(100),
};

/// The same router at the end of a geostationary link.
pub const SATELLITE: Latency = Latency {
    round_trip: Duration::from_millis(600),
    ..WAN
};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Seconds(pub f64);

impl Seconds {
    pub fn since(start: Instant) -> Self {
        Self(start.elapsed().as_secs_f64())
    }

    pub fn median(mut times: Vec<Self>) -> Self {
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        times[times.len() / 2]
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..0.1 => write!(f, "{:.1} ms", self.0 * 1e3),
            ..10.0 => write!(f, "{:.2} s", self.0),
            _ => write!(f, "{:.1} s", self.0),
        }
    }
}

/// The median of five runs, or of as many as start within three seconds.
pub fn typical(mut run: impl FnMut() -> Result<Seconds>) -> Result<Seconds> {
    let mut times = Vec::new();
    while times.len() < 5 && times.iter().map(|time: &Seconds| time.0).sum::<f64>() < 3.0 {
        times.push(run()?);
    }
    Ok(Seconds::median(times))
}

pub fn table(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

/// From start to exit. Any other exit code than `expected` spoils the benchmark.
pub fn time(command: &mut Command, expected: i32) -> Result<(Seconds, Vec<u8>)> {
    let name = format!(
        "{:?} {:?}",
        command.get_program(),
        command.get_args().collect::<Vec<_>>()
    );
    let start = Instant::now();
    let output = command
        .output()
        .map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let time = Seconds::since(start);
    if output.status.code() != Some(expected) {
        let said = [output.stdout, output.stderr].concat();
        let end = String::from_utf8_lossy(&said[said.len().saturating_sub(2000)..]);
        return Err(format!("{name} ended with {}:\n{end}", output.status).into());
    }
    Ok((time, output.stdout))
}

/// As [`time`] for a peer, which GNU `timeout` stops with its children after `limit` seconds. `None` if it had to.
pub fn time_within(command: &Command, limit: u64) -> Result<Option<Seconds>> {
    let mut capped = Command::new("timeout");
    capped
        .args(["--signal=KILL", &limit.to_string()])
        .arg(command.get_program())
        .args(command.get_args());
    for (name, value) in command.get_envs() {
        capped.env(name, value.unwrap_or_default());
    }
    if let Some(folder) = command.get_current_dir() {
        capped.current_dir(folder);
    }
    let start = Instant::now();
    match time(&mut capped, 0) {
        Ok((time, _)) => Ok(Some(time)),
        Err(_) if start.elapsed().as_secs() >= limit => Ok(None),
        Err(error) => Err(error),
    }
}

pub struct Home {
    folder: tempfile::TempDir,
    pub variables: Vec<(String, String)>,
}

impl Home {
    pub fn new() -> Result<Self> {
        Ok(Self {
            folder: tempfile::tempdir()?,
            variables: Vec::new(),
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        std::fs::write(&path, content)?;
        Ok(path)
    }

    /// As YAML. It prunes unless it says otherwise.
    pub fn state(&self, name: &str, menus: &Value) -> Result<()> {
        let mut state = menus.clone();
        state["prune"] = menus.get("prune").cloned().unwrap_or(true.into());
        self.write(name, serde_yaml::to_string(&state)?).map(drop)
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.variables
            .push((name.into(), value.as_ref().to_string_lossy().into()));
    }

    fn program(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path())
            .env_clear()
            .env("HOME", self.path())
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(binary());
        command.args(arguments.split_whitespace());
        command
    }

    pub fn time(&self, arguments: &str, expected: i32) -> Result<Seconds> {
        Ok(time(&mut self.command(arguments), expected)?.0)
    }

    pub fn json(&self, arguments: &str, expected: i32) -> Result<(Seconds, Value)> {
        let (time, output) = time(self.command(arguments).args(["--format", "json"]), expected)?;
        Ok((time, serde_json::from_slice(&output)?))
    }

    /// With the peak resident memory in MB, from GNU time, and under the usual limit on open files.
    pub fn weigh(&self, arguments: &str, expected: i32) -> Result<(Seconds, u64)> {
        let script = r#"ulimit -n 1024 && exec /usr/bin/time -q -f %M -o peak "$@""#;
        let mut command = self.program(Path::new("/bin/sh"));
        let (time, _) = time(
            command
                .args(["-c", script, "sh"])
                .arg(binary())
                .args(arguments.split_whitespace()),
            expected,
        )?;
        let kibibytes: u64 = std::fs::read_to_string(self.path().join("peak"))?
            .trim()
            .parse()?;
        Ok((time, kibibytes * 1024 / 1_000_000))
    }
}

/// One router, reached in two ways.
pub struct Rig {
    pub home: Home,
    pub api: RouterConfig,
    pub rest: RouterConfig,
    /// That of `api`.
    pub login: Login,
    pub lab: Option<Lab>,
    /// The lab's, while something is being timed.
    latency: Latency,
}

impl Rig {
    pub fn lab(options: Options) -> Result<Self> {
        let latency = options.latency;
        let (lab, mut home) = (RUNTIME.block_on(Lab::start(options))?, Home::new()?);
        let (api, rest, login) = (
            lab.config("api", Transport::Api),
            lab.config("rest", Transport::Rest),
            lab.login(),
        );
        home.set(
            "MIKROMCP_CONFIG_PATH",
            home.write("routers.yaml", Routers::file([&api, &rest]).to_string())?,
        );
        home.set("LAB_USER", &login.user);
        home.set("LAB_PASS", &login.password);
        Ok(Self {
            home,
            api,
            rest,
            login,
            lab: Some(lab),
            latency,
        })
    }

    /// The router that was given, or else a lab at the end of a WAN.
    pub fn chosen(args: &Args) -> Result<Self> {
        let (Some(file), Some(api), Some(rest)) = (&args.config, &args.api, &args.rest) else {
            return Self::lab(Options {
                latency: WAN,
                ..Options::default()
            });
        };
        let (environment, mut home) = (Environment::load()?, Home::new()?);
        let routers = Routers::load(Some(file), &environment)?;
        let (api, rest) = (routers.get(api)?.clone(), routers.get(rest)?.clone());
        if (api.transport, rest.transport) != (Transport::Api, Transport::Rest) {
            return Err("`--api` and `--rest` must name entries with those transports".into());
        }
        home.set("MIKROMCP_CONFIG_PATH", file.canonicalize()?);
        for name in [&api, &rest]
            .into_iter()
            .filter_map(RouterConfig::credential_variables)
            .flatten()
        {
            home.set(&name, environment.var(&name).unwrap_or_default());
        }
        Ok(Self {
            home,
            login: api.login(&environment)?,
            api,
            rest,
            lab: None,
            latency: Latency::default(),
        })
    }

    pub fn set_latency(&mut self, latency: Latency) {
        self.latency = latency;
        if let Some(lab) = &self.lab {
            lab.set_latency(latency);
        }
    }

    /// For what is not being timed: a lab does it at full speed.
    pub fn untimed<T>(&self, work: impl FnOnce() -> T) -> T {
        let Some(lab) = &self.lab else {
            return work();
        };
        lab.set_latency(Latency::default());
        let result = work();
        lab.set_latency(self.latency);
        result
    }

    /// Brings the router to the state in this file, whatever that removes.
    pub fn reset(&self, file: &str) -> Result<()> {
        let apply = format!(
            "apply {file} --yes --allow-mass-removal --router {}",
            self.api.id
        );
        self.untimed(|| self.home.time(&apply, 0).map(drop))
    }
}
