//! The plans and confirmations that belong to a caller.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::authz::AccessRequest;
use crate::apply::Report;
use crate::base::mutex::lock;
use crate::config::Identity;
use crate::error::{Code, Error, Result};
use crate::plan::PlanDigest;

/// Things that are kept for a caller under an id that cannot be guessed. They expire, and die with the process.
pub struct Tickets<T> {
    lifetime: SignedDuration,
    by_owner: Mutex<HashMap<String, IndexMap<String, Ticket<T>>>>,
}

struct Ticket<T> {
    expires_at: Timestamp,
    rows: usize,
    item: Arc<T>,
}

impl<T> Tickets<T> {
    /// Past either, an owner's oldest go. Nobody can push out another's.
    const MOST: usize = 256;
    const MOST_ROWS: usize = 200_000;

    pub fn new(lifetime: SignedDuration) -> Self {
        Self {
            lifetime,
            by_owner: Mutex::default(),
        }
    }

    fn unexpired(&self) -> MutexGuard<'_, HashMap<String, IndexMap<String, Ticket<T>>>> {
        let mut by_owner = lock(&self.by_owner);
        let now = Timestamp::now();
        for tickets in by_owner.values_mut() {
            tickets.retain(|_, ticket| ticket.expires_at > now);
        }
        by_owner
    }

    /// Returns the id and when it expires. `rows` stands for the memory that `item` holds.
    pub fn issue(&self, owner: &Identity, item: T, rows: usize) -> Result<(String, Timestamp)> {
        let random = crate::base::cipher::random::<16>()
            .map_err(|cause| Error::internal(format!("no random numbers: {cause}")))?;
        let id = hex::encode(random);
        let expires_at = Timestamp::now() + self.lifetime;
        let mut by_owner = self.unexpired();
        let tickets = by_owner.entry(owner.id.clone()).or_default();
        let mut total = rows + tickets.values().map(|ticket| ticket.rows).sum::<usize>();
        while (tickets.len() >= Self::MOST || total > Self::MOST_ROWS)
            && let Some((_, oldest)) = tickets.shift_remove_index(0)
        {
            total -= oldest.rows;
        }
        tickets.insert(
            id.clone(),
            Ticket {
                expires_at,
                rows,
                item: Arc::new(item),
            },
        );
        Ok((id, expires_at))
    }

    pub fn get(&self, owner: &Identity, id: &str) -> Option<Arc<T>> {
        self.unexpired()
            .get(&owner.id)?
            .get(id)
            .map(|ticket| Arc::clone(&ticket.item))
    }

    pub fn take(&self, owner: &Identity, id: &str) -> Option<Arc<T>> {
        self.unexpired()
            .get_mut(&owner.id)?
            .shift_remove(id)
            .map(|ticket| ticket.item)
    }

    fn exists(&self, id: &str) -> bool {
        self.unexpired()
            .values()
            .any(|tickets| tickets.contains_key(id))
    }
}

/// The changes that somebody was shown, by router.
pub struct Reviewed(HashMap<String, PlanDigest>);

impl Reviewed {
    pub fn of(plans: &[Report]) -> Self {
        let digest = |report: &Report| (report.router_id.clone(), report.plan.digest());
        Self(plans.iter().map(digest).collect())
    }

    /// Refuses plans whose changes are others. A state that someone else has brought about meanwhile passes.
    pub fn check(&self, plans: &[Report]) -> Result<()> {
        for Report {
            router_id, plan, ..
        } in plans
        {
            let has_converged = !plan.is_chained() && !plan.has_changes();
            if !has_converged && self.0.get(router_id) != Some(&plan.digest()) {
                let message = format!(
                    "{router_id} has changed, so the changes are no longer those that were shown"
                );
                let remedy = "Nothing was written. Plan again, and review the new changes.";
                return Err(Error::new(Code::PlanStale, message, remedy));
            }
        }
        Ok(())
    }
}

/// What a confirmation token stands for.
pub struct Confirmed {
    call: Value,
    pub changes: Reviewed,
}

/// Single-use tokens, each bound to a caller, a call and the changes that the call would make.
pub struct Confirmations(Tickets<Confirmed>);

impl Default for Confirmations {
    fn default() -> Self {
        Self(Tickets::new(SignedDuration::from_mins(5)))
    }
}

impl Confirmations {
    /// The answer to a call that has no token.
    pub fn require(&self, request: &AccessRequest, call: Value, plans: &[Report]) -> Error {
        let router_id = call["routerId"].as_str().unwrap_or_default().to_owned();
        let confirmed = Confirmed {
            call,
            changes: Reviewed::of(plans),
        };
        let rows = plans.iter().map(|report| report.plan.steps.len()).sum();
        let (token, expires_at) = match self.0.issue(request.identity, confirmed, rows) {
            Ok(ticket) => ticket,
            Err(error) => return error,
        };
        let message = format!(
            "`{}` on {router_id} must be confirmed; nothing was written",
            request.tool
        );
        let remedy = format!(
            "Review the changes, then repeat the call within 5 minutes with `confirmationToken` `{token}`."
        );
        Error::new(Code::ConfirmationRequired, message, remedy)
            .with("confirmationToken", token)
            .with("expiresAt", expires_at)
            .with("tool", request.tool)
            .with("routerId", router_id)
    }

    /// Makes a token worthless, and returns the routers that it was for.
    pub fn withdraw(&self, identity: &Identity, token: &str) -> Option<String> {
        let confirmed = self.0.take(identity, token)?;
        confirmed.call["routerId"].as_str().map(str::to_owned)
    }

    /// Spends the token, and returns the changes that it confirms. Another call leaves it unspent.
    pub fn redeem(&self, identity: &Identity, token: &str, call: &Value) -> Result<Arc<Confirmed>> {
        let remedy = "Repeat the call without `confirmationToken` to get a new one.";
        let is_ours = self
            .0
            .get(identity, token)
            .is_some_and(|confirmed| confirmed.call == *call);
        if !is_ours && self.0.exists(token) {
            return Err(Error::new(
                Code::ConfirmationMismatch,
                "the token is for another call or identity",
                remedy,
            ));
        }
        let spent = || {
            Error::new(
                Code::ConfirmationExpired,
                "the token is unknown, expired or spent",
                remedy,
            )
        };
        self.0.take(identity, token).ok_or_else(spent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_expire_and_only_their_owner_can_push_them_out() {
        let (one, other) = (
            Identity::builtin(),
            Identity {
                id: "other".into(),
                ..Identity::builtin()
            },
        );
        let lapsing = Tickets::new(SignedDuration::ZERO);
        assert!(
            lapsing
                .get(&one, &lapsing.issue(&one, (), 1).unwrap().0)
                .is_none()
        );

        let tickets = Tickets::new(SignedDuration::from_mins(1));
        let kept = tickets.issue(&other, (), 1).unwrap().0;
        let ids: Vec<String> = (0..300)
            .map(|_| tickets.issue(&one, (), 1).unwrap().0)
            .collect();
        let alive = || {
            ids.iter()
                .filter(|id| tickets.get(&one, id).is_some())
                .count()
        };
        assert_eq!(alive(), 256);
        let huge = tickets.issue(&one, (), 300_000).unwrap().0;
        assert_eq!(alive(), 0);
        assert!(tickets.get(&one, &huge).is_some() && tickets.get(&other, &huge).is_none());
        assert!(tickets.get(&other, &kept).is_some());
    }
}
