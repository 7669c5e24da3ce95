//! What follows from a step's risk to the way in: a refusal, or a warning where the guard covers it.

use crate::catalog::MenuTrait;
use crate::error::{Code, Error, Warning, WarningCode};
use crate::lockout::{self, Impact, Reachability, USERS};
use crate::plan::{GuardMode, Options, Plan, Step, Verb};

pub(crate) fn judge(plan: &mut Plan, options: &Options) {
    let does = |verb| {
        plan.steps
            .iter()
            .any(|step| step.verb == verb && step.writes() && step.menu.is(MenuTrait::Interface))
    };
    let rename = if does(Verb::Create) && does(Verb::Remove) {
        "If this is a rename, say so: add `$was: {name: OLD}` to the new row. "
    } else {
        ""
    };
    let mut warnings = Vec::new();
    // After a step on the way in that the guard leaves, taking back the later ones may not let us in again.
    let mut is_past_return = false;
    for (at, step) in plan.steps.iter_mut().enumerate() {
        let unguarded = match &plan.revert {
            _ if options.guard == GuardMode::Off => Some("the guard is off"),
            Some(revert) if !revert.has_scheduler => {
                Some("the router's device-mode has no scheduler for the guard")
            }
            Some(_) if is_past_return => Some("the guard cannot take an earlier step back"),
            Some(revert) if revert.steps.binary_search(&at).is_ok() => None,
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
        if options.allow_lockout || !is_certain && unguarded.is_none() {
            let hint = format!("If it does, {rescue}.");
            let warning = match is_certain {
                true => Error::new(Code::Lockout, message, hint).into(),
                false => Warning::new(WarningCode::LockoutPossible, message, hint),
            };
            warnings.push(warning.at(step.source()));
        } else {
            let lockout = Error::new(
                Code::Lockout,
                message,
                format!("{rename}{}", remedy(step, options, &rescue)),
            );
            step.error = Some(lockout.at(step.source()).and(step.error.take()));
        }
    }
    plan.warnings.splice(0..0, warnings);
}

fn remedy(step: &Step, options: &Options, rescue: &str) -> String {
    if step.menu.path == USERS && step.changed().eq(["password"].iter().copied()) {
        return "To change it, pass `--allow-lockout`. The apply goes on with the new password, and later runs need it too.".into();
    }
    let is_move = options.reconnect.is_none() && lockout::can_readdress(&step.menu);
    let reconnect = if is_move {
        ", or pass `--reconnect` if the router gets a new address or port"
    } else {
        ""
    };
    format!("Keep a way in{reconnect}. With `--allow-lockout` it is applied anyway, and {rescue}.")
}
