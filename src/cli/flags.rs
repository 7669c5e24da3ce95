//! The flags that several commands share, and the parsers of their values.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use crate::base::text::Name;
use crate::config::host_of;
use crate::desired::menu_path;
use crate::engine::fleet::DEFAULT_PARALLEL;
use crate::engine::selection::{Selection, Shard};
use crate::plan::{Direction, GuardMode, Options};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Dot,
    Mermaid,
    Rsc,
    RscUndo,
    Csv,
}

impl Format {
    /// Which script it prints, if it is one.
    pub fn script(self) -> Option<Direction> {
        match self {
            Self::Rsc => Some(Direction::Forward),
            Self::RscUndo => Some(Direction::Undo),
            _ => None,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Global {
    /// The routers.yaml to use, in place of MIKROMCP_CONFIG_PATH or ~/.mikromcp/routers.yaml
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use a simulated router, which keeps its state between runs. With --config, simulate that file's routers
    #[arg(long, global = true)]
    pub lab: bool,
    /// The form of the output; graphs are for `plan` and `audit`, RouterOS scripts for `plan`, and CSV for `get`
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// How long one request may take
    #[arg(long, global = true, value_name = "DURATION", value_parser = positive_duration, default_value = "65s")]
    pub timeout: Duration,
    /// Fold nothing, and list unchanged rows too
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

#[derive(Args)]
pub(super) struct State {
    /// Files or folders of desired state. Without any, the `state` of routers.yaml
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Let the state read files under this folder too (repeatable)
    #[arg(long, value_name = "FOLDER")]
    pub allow_path: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing routers")]
pub(super) struct Choice {
    /// This router (repeatable)
    #[arg(long, short, value_name = "ID")]
    router: Vec<String>,
    /// The routers with this tag (repeatable)
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,
    /// Every router
    #[arg(long, conflicts_with_all = ["router", "tag"])]
    all: bool,
    /// Only part I of N of the chosen routers, from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The most routers in flight. By default 64, or 24 on macOS
    #[arg(long, value_name = "N")]
    parallel: Option<NonZeroUsize>,
}

impl Choice {
    pub fn selection(&self) -> Selection {
        Selection {
            ids: self.router.clone(),
            tags: self.tag.clone(),
            all: self.all,
            shard: self.shard,
        }
    }

    pub fn parallel(&self) -> usize {
        self.parallel.map_or(DEFAULT_PARALLEL, NonZeroUsize::get)
    }
}

#[derive(Args)]
pub(super) struct Part {
    /// Only this menu, or an area such as /ip/firewall, and the steps elsewhere that it needs (repeatable)
    #[arg(long = "menu", value_name = "MENU", value_parser = menu)]
    pub menus: Vec<Name>,
}

pub(super) fn menu(text: &str) -> Result<Name, &'static str> {
    let path = menu_path(text);
    if path.is_empty() {
        return Err("write a menu, as in `/ip/firewall/filter`");
    }
    Ok(path)
}

/// The flags that change a plan.
#[derive(Args)]
#[command(next_help_heading = "Safety")]
pub(super) struct Planning {
    /// Go ahead with steps that would, or may, cut off this connection. The guard stays armed
    #[arg(long)]
    allow_lockout: bool,
    /// Go ahead with a plan that empties a scope or removes a large part of it
    #[arg(long)]
    allow_mass_removal: bool,
    /// Go ahead without proving the expectations
    #[arg(long)]
    no_expect: bool,
    /// Leave out what the plan does to traffic, and the reads that it takes
    #[arg(long)]
    no_traffic: bool,
    /// When to arm the revert timer on the router; by default, when a step touches the way in or there are checks
    #[arg(long, value_enum, value_name = "WHEN")]
    guard: Option<Guard>,
    /// How long the router waits for us before it reverts; by default, 120s
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    guard_timeout: Option<Duration>,
    /// Skip the checks of the state, or in a rollback those of the apply
    #[arg(long)]
    no_checks: bool,
    /// Where the router will answer after an intended readdress
    #[arg(long, value_name = "HOST[:PORT]", value_parser = host_and_port)]
    reconnect: Option<(String, Option<u16>)>,
    /// Rewrite secrets that the router will not show: all of them, or those of one menu or row (repeatable)
    #[arg(long, value_name = "MENU[:ROW-GLOB]", num_args = 0..=1, default_missing_value = "", value_parser = rotation)]
    rotate_secrets: Vec<String>,
    #[command(flatten)]
    showing: Showing,
}

#[derive(Args)]
pub(super) struct Showing {
    /// Show scripts and files whole. Without it, the literals and URLs that only the router has are hidden
    #[arg(long)]
    pub show_scripts: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Guard {
    Auto,
    Always,
    Off,
}

impl Planning {
    /// These flags, on top of those that a saved plan was made with.
    pub fn over(&self, saved: Options, verbose: bool) -> Options {
        let guard = self.guard.map_or(saved.guard, |guard| match guard {
            Guard::Auto => GuardMode::Auto,
            Guard::Always => GuardMode::Always,
            Guard::Off => GuardMode::Off,
        });
        Options {
            allow_lockout: self.allow_lockout || saved.allow_lockout,
            allow_mass_removal: self.allow_mass_removal || saved.allow_mass_removal,
            no_expect: self.no_expect || saved.no_expect,
            no_traffic: self.no_traffic || saved.no_traffic,
            guard,
            guard_timeout: self.guard_timeout.or(saved.guard_timeout),
            no_checks: self.no_checks || saved.no_checks,
            reconnect: self.reconnect.clone().or(saved.reconnect),
            rotate_secrets: [&saved.rotate_secrets[..], &self.rotate_secrets].concat(),
            list_unchanged: verbose,
            show_scripts: self.showing.show_scripts,
            ..saved
        }
    }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text
        .parse::<jiff::SignedDuration>()
        .ok()
        .and_then(|signed| Duration::try_from(signed).ok());
    parsed
        .filter(|time| *time <= Duration::from_hours(24))
        .ok_or("write up to a day with its unit, as in `90s`, `2m` or `20ms`")
}

pub(super) fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("it must be more than zero")
}

pub(super) fn host_and_port(text: &str) -> Result<(String, Option<u16>), &'static str> {
    if let Some(host) = host_of(text) {
        return Ok((host, None));
    }
    if let Ok(socket) = text.parse::<std::net::SocketAddr>() {
        return Ok((socket.ip().to_string(), Some(socket.port())));
    }
    if let Some((host, port)) = text.split_once(':')
        && host_of(host).is_some()
        && let Ok(port) = port.parse()
    {
        return Ok((host.to_owned(), Some(port)));
    }
    Err("write a name or an address, as in `192.0.2.1`, `edge:8443` or `[2001:db8::1]:443`")
}

/// The value is optional, so a PATH after the flag would be taken for it.
fn rotation(text: &str) -> Result<String, &'static str> {
    let menu = text.split(':').next().unwrap_or_default();
    if text.is_empty()
        || crate::catalog::menu(menu).is_some()
        || (menu.starts_with('/') && !std::path::Path::new(menu).exists())
    {
        return Ok(text.to_owned());
    }
    Err("write a menu, as in `/user` or `/user:ops-*`, and put PATH before this flag")
}
