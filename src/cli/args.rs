//! The commands. Each has its own flags in its own file, and the shared ones are in `flags`.

use clap::{Parser, Subcommand, ValueEnum};

use super::flags::{Format, Global};
use super::{
    apply, audit, check, doctor, drift, get, history, import, init, lab, plan, pull, rollback,
    serve, trace, validate,
};
use crate::error::{Code, Error, Result};

/// Plan and apply desired state on MikroTik RouterOS
#[derive(Parser)]
#[command(
    name = "mikromcp",
    bin_name = "mikromcp",
    version,
    max_term_width = 120
)]
#[command(after_help = "Try it without a router: mikromcp plan FILE --lab")]
pub struct Cli {
    #[command(flatten)]
    pub(super) global: Global,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show what an apply would change, and what would fail. Never writes
    Plan(plan::Args),
    /// Show the plan, ask, carry it out and read it back
    Apply(apply::Args),
    /// Find every problem that can be found without a router
    Validate(validate::Args),
    /// Show which routers differ from the files, and in which menus. Exits with 2 if any does
    Drift(drift::Args),
    /// Write what was changed on the routers into the files, change by change. Never writes to a router
    Pull(pull::Args),
    /// Follow one packet and its reply through a router, with each rule that matches
    Trace(trace::Args),
    /// Show who reaches what through a router, and what looks wrong. Exits with 2 if anything does
    Audit(audit::Args),
    /// Run the checks of a state by themselves, each until it passes or its time is up. Never writes
    Check(check::Args),
    /// Print any menu as it is now, with its dynamic rows and status, of any number of routers
    Get(get::Args),
    /// Write a router, or its export, as desired state that plans empty
    Import(import::Args),
    /// List past applies, newest first
    History(history::Args),
    /// Undo an apply, as a plan like any other
    Rollback(rollback::Args),
    /// Serve the Model Context Protocol, over stdio or HTTP
    Serve(serve::Args),
    /// Add a router to routers.yaml, with its certificate pinned
    Init(init::Args),
    /// Check reach, TLS, login, version, policies, device-mode and clock. By default, of every router
    Doctor(doctor::Args),
    /// Describe a menu, a field or an error code
    Explain {
        /// Without one, the menus are listed
        #[arg(value_name = "MENU[.FIELD]|ERROR_CODE")]
        topic: Vec<String>,
    },
    /// Print the JSON Schema of a state file, for editors
    Schema,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Run simulated routers until interrupted
    Lab(lab::Args),
}

impl Command {
    /// Of its Markdown page. Empty if it has none.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Plan(_) => "plan",
            Self::Apply(_) => "apply",
            Self::Validate(_) => "validate",
            Self::Drift(_) => "drift",
            Self::Pull(_) => "pull",
            Self::Audit(_) => "audit",
            Self::Check(_) => "check",
            Self::History(_) => "history",
            Self::Rollback(_) => "rollback",
            _ => "",
        }
    }

    pub fn check_format(&self, format: Format) -> Result<()> {
        let richest = match self {
            Self::Plan(_) => Format::RscUndo,
            Self::Audit(_) => Format::Mermaid,
            _ if !self.title().is_empty() => Format::Markdown,
            _ => Format::Json,
        };
        let is_offered = |format: Format| {
            format <= richest || (format == Format::Csv && matches!(self, Self::Get(_)))
        };
        if is_offered(format) {
            return Ok(());
        }
        let known = Format::value_variants()
            .iter()
            .filter(|known| is_offered(**known));
        let names: Vec<_> = known
            .filter_map(ValueEnum::to_possible_value)
            .map(|name| name.get_name().to_owned())
            .collect();
        let remedy = format!("Use one of `{}`.", names.join("`, `"));
        Err(Error::new(
            Code::ValidationError,
            "this command has no such `--format`",
            remedy,
        ))
    }
}
