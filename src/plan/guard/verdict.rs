//! What follows from a step's risk to the way in: a refusal, or a warning where the guard covers it.

use crate::catalog::{MenuTrait, USERS};
use crate::error::{Code, Error, Hint, LockoutKind, Warning, WarningCode};
use crate::lockout::{self, Impact, Reachability};
use crate::plan::{GuardMode, Options, Plan, Step, Verb};

/// Fails each step that would lock us out, or that may and is not guarded. Any other risk is a warning.
pub(crate) fn judge(plan: &mut Plan, options: &Options) {
    let does = |verb| {
        plan.steps
            .iter()
            .any(|step| step.verb == verb && step.writes() && step.menu.is(MenuTrait::Interface))
    };
    let may_be_rename = does(Verb::Create) && does(Verb::Remove);
    let mut warnings = Vec::new();
    // After a step on the way in that the guard leaves, taking back the later ones may not let us in again.
    let mut is_past_return = false;
    for (index, step) in plan.steps.iter_mut().enumerate() {
        let unguarded = match &plan.guard_script {
            _ if options.guard == GuardMode::Off => Some("the guard is off"),
            Some(guard) if !guard.has_scheduler => {
                Some("the router's device-mode has no scheduler for the guard")
            }
            Some(_) if is_past_return => Some("the guard cannot take an earlier step back"),
            Some(guard) if guard.steps.binary_search(&index).is_ok() => None,
            _ => Some("the guard cannot take this step back"),
        };
        is_past_return |=
            step.access.impact == Impact::Direct && (step.irreversible || step.is_beyond_guard());
        let (is_certain, cause) = match &step.access.risk {
            Some(Reachability::Lost(cause)) => (true, cause),
            Some(Reachability::Maybe(cause)) => (false, cause),
            Some(Reachability::Safe) | None => continue,
        };
        let message = format!(
            "{} {} cut off this connection: {cause}",
            step.title(),
            if is_certain { "would" } else { "may" }
        );
        let rescue = unguarded.map_or(
            "the router reverts by itself unless a new login works".to_owned(),
            |why| format!("nothing is sure to revert it, since {why}"),
        );
        if options.allow_lockout || (!is_certain && unguarded.is_none()) {
            let hint = format!("If it does, {rescue}.");
            let warning = if is_certain {
                Error::new(Code::Lockout, message, hint).into()
            } else {
                Warning::new(WarningCode::LockoutPossible, message, hint)
            };
            warnings.push(warning.at(step.source()));
        } else {
            let kind = lockout_kind(step, options, rescue);
            let lockout = Error::hinted(
                Code::Lockout,
                message,
                Hint::AllowLockout {
                    may_be_rename,
                    kind,
                },
            );
            step.error = Some(lockout.at(step.source()).and(step.error.take()));
        }
    }
    plan.warnings.splice(0..0, warnings);
}

fn lockout_kind(step: &Step, options: &Options, rescue: String) -> LockoutKind {
    if step.menu.path == USERS && step.changed().eq(["password"].iter().copied()) {
        return LockoutKind::OwnPassword;
    }
    let may_reconnect = options.reconnect.is_none() && lockout::can_readdress(&step.menu);
    LockoutKind::Path {
        may_reconnect,
        rescue,
    }
}
