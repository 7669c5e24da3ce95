//! One tool call: its arguments, its caller, and what that caller may touch.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Server;
use super::steps;
use super::tools::Tool;
use crate::config::Identity;
use crate::engine::authz::AccessRequest;
use crate::error::{Code, Error, Result};

#[derive(Clone, Default)]
pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
}

#[derive(Clone)]
pub struct Call {
    pub server: Arc<Server>,
    pub identity: Arc<Identity>,
    pub tool: Tool,
    pub arguments: Value,
    /// The client can put a question to its user.
    pub can_ask_person: bool,
    pub cancel: CancellationToken,
    pub progress: watch::Sender<Progress>,
}

impl Call {
    pub fn access_request(&self) -> AccessRequest<'_> {
        AccessRequest {
            identity: &self.identity,
            tool: self.tool.name(),
            risk: self.tool.risk(),
            is_dry_run: self.is_dry_run(),
        }
    }

    /// Whether the identity's patterns name a step tool. It may then change only what those tools can.
    pub fn is_held_to_step_tools(&self) -> bool {
        steps::all().any(|tool| self.identity.names_tool(&tool.name))
    }

    /// Refuses to change a menu outside `allowedMenus`, or one that none of the identity's step tools writes.
    pub fn check_menus<'a>(&self, menus: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let limited = self.limited_to_step_tools();
        for menu in menus.into_iter().collect::<indexmap::IndexSet<_>>() {
            self.identity.check_menu(menu)?;
            if let Some(limited) = &limited
                && let Err(mut error) = limited.check_menu(menu)
            {
                error.remedy =
                    "Keep to the menus of the step tools in its `allowedToolPatterns`.".into();
                return Err(error);
            }
        }
        Ok(())
    }

    /// The identity with only the menus that its step tools write, if it is held to those.
    fn limited_to_step_tools(&self) -> Option<Identity> {
        if !self.is_held_to_step_tools() {
            return None;
        }
        let tools = steps::all().filter(|tool| self.identity.allows_tool(&tool.name));
        let allowed_menus = tools
            .flat_map(steps::StepTool::menus)
            .map(String::from)
            .collect();
        Some(Identity {
            allowed_menus,
            ..Identity::clone(&self.identity)
        })
    }

    /// For work that may be dropped at any point: anything but writing.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let cancelled = || {
            Err(Error::new(
                Code::Interrupted,
                "the call was cancelled",
                "Nothing was written.",
            ))
        };
        self.cancel
            .run_until_cancelled(work)
            .await
            .unwrap_or_else(cancelled)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.arguments[name].as_str()
    }

    /// As [`Call::text`], but none if empty. Some clients fill in every argument, even those that they have no use for.
    pub fn given(&self, name: &str) -> Option<&str> {
        self.text(name).filter(|text| !text.is_empty())
    }

    /// The items of a list of strings among the arguments.
    pub fn texts(&self, name: &str) -> Vec<&str> {
        let items = self.arguments[name].as_array().into_iter().flatten();
        items.filter_map(Value::as_str).collect()
    }

    pub fn is_dry_run(&self) -> bool {
        self.arguments["dryRun"] == true
    }

    /// A whole number among the arguments, or its default in the schema.
    pub fn number(&self, name: &str) -> usize {
        let default = &self.tool.input()["properties"][name]["default"];
        let given = self.arguments.get(name).unwrap_or(default);
        given.as_f64().unwrap_or_default() as usize
    }

    /// `offset` and `limit`.
    pub fn page(&self) -> (usize, usize) {
        (self.number("offset"), self.number("limit"))
    }
}
