//! What the planner is asked for.

use std::sync::Arc;
use std::time::Duration;

use super::requests::Request;
use super::undo::UndoRecord;
use crate::base::text::Name;
use crate::catalog;
use crate::config::ReadableMenus;
use crate::desired::{Check, Desired};

/// What a plan is to achieve.
#[derive(Debug, Clone)]
pub enum Goal {
    /// The rows that state files declare.
    State(Arc<Desired>),
    /// Chained in the order given; the plan has one step for each.
    Requests(Vec<Request>),
    /// What an apply wrote, oldest first.
    Undo(Vec<UndoRecord>),
}

/// When an apply runs under the guard, which takes the change back unless a login still works.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardMode {
    /// When a step touches the management path, or there are checks.
    #[default]
    Auto,
    /// Whatever the steps touch.
    Always,
    /// Never.
    Off,
}

/// Which way a plan is printed as a RouterOS script.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// The script carries the plan out.
    Forward,
    /// It takes the plan back, once that has been carried out.
    Undo,
}

/// What the user allows, and how the plan is shown.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Go ahead with steps that would cut off our connection.
    pub allow_lockout: bool,
    /// Go ahead with a plan that removes most of a menu.
    pub allow_mass_removal: bool,
    /// When to arm the guard.
    pub guard: GuardMode,
    /// Secrets to rewrite although they cannot be compared: `MENU`, `MENU:ROW-GLOB`, or empty for all.
    pub rotate_secrets: Vec<String>,
    /// Where the router will answer after an intended readdress: a host, and a port if that changes.
    pub reconnect: Option<(String, Option<u16>)>,
    /// Plan only these menus or areas, and what they need. Empty for all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Name>,
    /// Do not judge the expectations.
    pub no_expect: bool,
    /// Do not work out what the plan does to traffic.
    pub no_traffic: bool,
    /// How long the router waits for the confirmation, if not for the usual time. No check may take longer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard_timeout: Option<Duration>,
    /// Run no checks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_checks: bool,
    /// The checks of a plan whose goal brings none, as in a rollback.
    #[serde(skip)]
    pub checks: Checks,
    /// List unchanged rows as steps too.
    #[serde(skip)]
    pub list_unchanged: bool,
    /// Find no example packets for the traffic lines. They are a quarter of the work, and only JSON shows them.
    #[serde(skip)]
    pub no_examples: bool,
    /// Hide script bodies as if they were secrets.
    #[serde(skip)]
    pub hide_private: bool,
    /// What errors, warnings and checks may quote.
    #[serde(skip)]
    pub readable: ReadableMenus,
    /// Show scripts, files and comments whole, apart from the secrets that the files declare.
    #[serde(skip)]
    pub show_scripts: bool,
    /// Also write the plan as a script, into [`Plan::script`](super::Plan::script).
    #[serde(skip)]
    pub script: Option<Direction>,
    /// The plan will never be applied, so the management path is not looked at.
    #[serde(skip)]
    pub differences_only: bool,
}

/// Checks, as only a state file or a journal can supply them.
#[derive(Debug, Clone, Default)]
pub struct Checks(pub(crate) Vec<Check>);

impl Checks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Options {
    /// How long the router waits for the confirmation.
    pub fn guard_timeout(&self) -> Duration {
        self.guard_timeout.unwrap_or(Duration::from_secs(120))
    }

    /// Whether the guard is wanted for steps that have nothing to do with the way in.
    pub(super) fn guards_every_step(&self) -> bool {
        self.guard == GuardMode::Always
            || (self.guard == GuardMode::Auto && !self.checks.is_empty())
    }

    /// Whether the menu at `path` is among the chosen ones.
    pub fn includes_menu(&self, path: &str) -> bool {
        let holds = |area: &Name| area == path || catalog::is_below(path, area);
        self.menus.is_empty() || self.menus.iter().any(holds)
    }

    /// For finding drift. Nothing is removed then, and many extra rows are drift like any other.
    pub(crate) fn for_drift() -> Self {
        Self {
            differences_only: true,
            allow_mass_removal: true,
            ..Self::default()
        }
    }
}
