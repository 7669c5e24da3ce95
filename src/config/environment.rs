//! The variables of the process, over those of `~/.mikromcp/.env`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;
use std::time::Duration;

use tracing::Level;

use super::dotenv::DotEnv;
use crate::base::text::Printable;
use crate::error::{Code, Error, Result};

/// A copy of the variables, so that nothing has to change the process's own.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
}

impl Environment {
    /// The variables of this process, over those of `~/.mikromcp/.env`.
    pub fn load() -> Result<Self> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let process: Self = std::env::vars_os().filter_map(text).collect();
        let mut variables = DotEnv::read(&process.dotenv_path())?.into_values();
        for (name, value) in process.variables {
            // Clients pass an empty variable for a setting that was left blank. It must not lift a restriction.
            if !value.is_empty() || !variables.contains_key(&name) {
                variables.insert(name, value);
            }
        }
        Ok(Self { variables })
    }

    /// The same, with one variable set.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// A variable as it is set, even if empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// A variable, where an empty one counts as unset.
    pub(crate) fn nonempty(&self, name: &str) -> Option<&str> {
        self.var(name).filter(|value| !value.is_empty())
    }

    /// A program that gets these variables, so that one in `~/.mikromcp/.env` can unlock a secret store.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(&self.variables);
        command
    }

    fn path(&self, name: &str, in_home: &str) -> PathBuf {
        self.nonempty(name)
            .map_or_else(|| self.home().join(in_home), |path| self.expand(path))
    }

    /// A path from a file, where no shell has replaced a leading `~/`.
    pub(super) fn expand(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| path.into(), |rest| self.user_folder().join(rest))
    }

    fn integer<T: FromStr>(&self, name: &str, default: T) -> Result<T> {
        let Some(value) = self.nonempty(name) else {
            return Ok(default);
        };
        value.trim().parse().map_err(|_| {
            let message = format!(
                "`{name}` is `{}`, which is not a whole number in its range",
                Printable(value)
            );
            Error::new(
                Code::InvalidEnvInt,
                message,
                "Set it to a whole number, or unset it for the default.",
            )
            .with("variable", name)
            .with("value", value)
        })
    }

    /// The user's own folder. Never the working one, where a pull request could redirect credentials.
    fn user_folder(&self) -> PathBuf {
        let named = self
            .nonempty(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
            .map(PathBuf::from);
        named
            .or_else(std::env::home_dir)
            .unwrap_or_else(|| std::path::MAIN_SEPARATOR_STR.into())
    }

    /// `~/.mikromcp`.
    pub fn home(&self) -> PathBuf {
        self.user_folder().join(".mikromcp")
    }

    pub(crate) fn dotenv_path(&self) -> PathBuf {
        self.home().join(".env")
    }

    /// Where routers.yaml is, unless a command names another.
    pub fn config_path(&self) -> PathBuf {
        self.path("MIKROMCP_CONFIG_PATH", "routers.yaml")
    }

    pub(crate) fn identities_path(&self) -> PathBuf {
        self.path("MIKROMCP_IDENTITIES_PATH", "identities.yaml")
    }

    /// Where journals are kept.
    pub fn data_dir(&self) -> PathBuf {
        self.path("MIKROMCP_DATA_DIR", "data")
    }

    pub(crate) fn default_router(&self) -> Option<&str> {
        self.nonempty("MIKROMCP_DEFAULT_ROUTER")
    }

    pub(crate) fn stdio_identity(&self) -> Option<&str> {
        self.nonempty("MIKROMCP_STDIO_IDENTITY")
    }

    pub(crate) fn confirmation_secret(&self) -> Option<&str> {
        self.nonempty("MIKROMCP_CONFIRMATION_SECRET")
    }

    pub(crate) fn journal_key(&self) -> Option<&str> {
        self.nonempty("MIKROMCP_JOURNAL_KEY")
    }

    pub(crate) fn audit_log_path(&self) -> Option<PathBuf> {
        self.nonempty("MIKROMCP_AUDIT_LOG_PATH")
            .map(|path| self.expand(path))
    }

    pub(crate) fn serves_http(&self) -> bool {
        self.var("MIKROMCP_TRANSPORT") == Some("http")
    }

    pub(crate) fn bind_host(&self) -> &str {
        self.nonempty("MIKROMCP_BIND_HOST").unwrap_or("127.0.0.1")
    }

    pub(crate) fn port(&self) -> Result<u16> {
        self.integer("MIKROMCP_PORT", 3000)
    }

    pub(crate) fn http_max_body_bytes(&self) -> Result<usize> {
        self.integer("MIKROMCP_HTTP_MAX_BODY_BYTES", 1 << 20)
    }

    /// Zero turns the limit off.
    pub(crate) fn http_rate_limit_rpm(&self) -> Result<u32> {
        self.integer("MIKROMCP_HTTP_RATE_LIMIT_RPM", 60)
    }

    pub(crate) fn log_level(&self) -> Result<Level> {
        let Some(value) = self.nonempty("MIKROMCP_LOG_LEVEL") else {
            return Ok(Level::INFO);
        };
        value.parse().map_err(|_| {
            let message = format!(
                "`MIKROMCP_LOG_LEVEL` is `{}`, which is not a log level",
                Printable(value)
            );
            Error::new(
                Code::InvalidConfig,
                message,
                "Set it to `trace`, `debug`, `info`, `warn` or `error`.",
            )
        })
    }

    pub(crate) fn snapshot_retention(&self) -> Result<Duration> {
        let days: u32 = self.integer("MIKROMCP_SNAPSHOT_RETENTION_DAYS", 30)?;
        Ok(Duration::from_hours(u64::from(days) * 24))
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self {
            variables: pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }
}

/// Names only: any value may be a secret.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.variables.keys()).finish()
    }
}
