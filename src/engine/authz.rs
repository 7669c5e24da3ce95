//! Who may do what, and in which order that is checked.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::Engine;
use crate::config::{Identity, RouterConfig};
use crate::error::{Category, Error, Result, suggest};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Read,
    /// Writes nothing, but is audited.
    Plan,
    Write,
    Destructive,
}

/// One call, as the policy sees it.
pub struct AccessRequest<'a> {
    pub identity: &'a Identity,
    pub tool: &'a str,
    pub risk: Risk,
    pub is_dry_run: bool,
}

impl AccessRequest<'_> {
    /// `steps` are the step tools that the identity's patterns must allow too.
    pub fn admit<'e>(
        &self,
        engine: &'e Engine,
        router_id: &str,
        steps: &[&str],
    ) -> Result<&'e RouterConfig> {
        self.identity.check_router(router_id)?;
        self.identity.check_tool(self.tool)?;
        for step in steps {
            self.identity.check_tool(step)?;
        }
        if self.risk >= Risk::Write && !self.is_dry_run {
            self.identity.check_write()?;
        }
        let router = engine.routers.get(router_id)?;
        router.check_platform()?;
        if self.risk == Risk::Destructive {
            router.check_window(Timestamp::now())?;
        }
        Ok(router)
    }

    /// Adds what a denial must say, and takes out the routers that this caller may not know of.
    pub fn redact_for_caller(&self, error: &mut Error) {
        if error.code.is_policy_denial() {
            let reason = error.message.clone();
            let level = match self.risk {
                Risk::Read => "low",
                Risk::Plan | Risk::Write => "medium",
                Risk::Destructive => "high",
            };
            for (key, text) in [
                ("toolName", self.tool),
                ("reason", &reason),
                ("riskLevel", level),
            ] {
                error.details.entry(key).or_insert(text.into());
            }
        } else if error.category() != Category::Validation {
            error.details.entry("tool").or_insert(self.tool.into());
        }
        let asked = error
            .details
            .get("routerId")
            .and_then(Value::as_str)
            .map(str::to_owned);
        if let Some(Value::Array(ids)) = error.details.get_mut("availableRouters") {
            ids.retain(|id| {
                id.as_str()
                    .is_some_and(|id| self.identity.allows_router(id))
            });
            if let Some(asked) = asked {
                error.remedy = suggest(
                    &asked,
                    ids.iter().filter_map(Value::as_str),
                    "`list_routers` has the ids.",
                );
            }
        }
    }
}
