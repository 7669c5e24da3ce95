//! Confirmation: an operator's write is first only shown, and goes ahead when the same call comes back with a token.
//!
//! Who gets the token depends on the client. If it can ask a person (`asking`), the assistant never sees one.

use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::reply::{Reply, merged};
use crate::apply::Report;
use crate::engine::Audit;
use crate::engine::tickets::Confirmed;
use crate::error::Result;

/// Where a call stands with confirmation.
pub enum Consent {
    Unneeded,
    /// With the call that a token would be for.
    Missing(Value),
    Given(Arc<Confirmed>),
}

impl Call {
    /// Spends the token and audits the attempt, before any router is contacted.
    pub fn consent(&self, routers: &str, audit: &mut Audit) -> Result<Consent> {
        let environment = &self.server.engine.environment;
        let is_on = self.can_ask_person || environment.confirmation_secret().is_some();
        if !is_on || self.identity.skips_confirmation() || self.is_dry_run() {
            audit.attempt()?;
            return Ok(Consent::Unneeded);
        }
        let mut call = merged(
            self.arguments.clone(),
            json!({"tool": self.tool.name(), "routerId": routers}),
        );
        if let Some(call) = call.as_object_mut() {
            call.shift_remove("confirmationToken");
        }
        let Some(token) = self.given("confirmationToken") else {
            return Ok(Consent::Missing(call));
        };
        let confirmations = &self.server.confirmations;
        let confirmed = confirmations.redeem(&self.identity, token, &call)?;
        audit.attempt()?;
        Ok(Consent::Given(confirmed))
    }

    /// The answer that asks for confirmation of `plans`, or `None` if they may be applied. `show` words them.
    pub fn request_consent(
        &self,
        consent: Consent,
        plans: &[Report],
        audit: &mut Audit,
        show: impl FnOnce() -> Reply,
    ) -> Result<Option<Reply>> {
        match consent {
            Consent::Unneeded => Ok(None),
            Consent::Given(confirmed) => confirmed.changes.check(plans).map(|()| None),
            // The apply refuses it, and says why.
            Consent::Missing(_) if !plans.iter().all(Report::is_success) => Ok(None),
            Consent::Missing(_) if !plans.iter().any(|it| it.plan.needs_apply()) => {
                audit.attempt().map(|()| None)
            }
            Consent::Missing(call) => {
                let shown = show();
                let confirmations = &self.server.confirmations;
                let error = confirmations.require(&self.access_request(), call, plans);
                let reply = Reply::new(shown.text, json!({}));
                Ok(Some(reply.failed(error.with("changes", shown.data))))
            }
        }
    }
}
