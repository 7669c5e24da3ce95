//! What follows from a step's risk to the way in: a refusal, or a warning where the guard covers it.

use super::{GuardMode, Options, Plan, Verb};
use crate::catalog::MenuTrait;
use crate::error::{Code, Error, Warning};
use crate::model::access::Verdict;

pub(super) fn judge(plan: &mut Plan, options: &Options) {
    let does = |verb| {
        plan.steps.iter().any(|step| step.verb == verb && step.op.is_some() && step.menu.is(MenuTrait::Interface))
    };
    let rename = if does(Verb::Create) && does(Verb::Remove) {
        "If this is a rename, say so: add `$was: {name: OLD}` to the new row. "
    } else {
        ""
    };
    let mut warnings = Vec::new();
    for (at, step) in plan.steps.iter_mut().enumerate() {
        let unguarded = match &plan.revert {
            _ if options.guard == GuardMode::Off => Some("the guard is off"),
            Some(revert) if !revert.has_scheduler => Some("the router's device-mode has no scheduler for the guard"),
            Some(revert) if revert.steps.binary_search(&at).is_ok() => None,
            _ => Some("the guard cannot take this step back"),
        };
        let (code, message) = match &step.risk {
            Some(Verdict::Lost(cause)) => {
                ("LOCKOUT", format!("{} would cut off this connection: {cause}", step.title()))
            }
            Some(Verdict::Maybe(cause)) => {
                ("LOCKOUT_POSSIBLE", format!("{} may cut off this connection: {cause}", step.title()))
            }
            Some(Verdict::Safe) | None => continue,
        };
        let rescue = unguarded.map_or("the router reverts by itself unless a new login works".to_owned(), |why| {
            format!("nothing is sure to revert it, since {why}")
        });
        if options.allow_lockout || code == "LOCKOUT_POSSIBLE" && unguarded.is_none() {
            warnings.push(Warning::new(code, message, format!("If it does, {rescue}.")).at(&step.source));
        } else {
            let remedy = format!(
                "{rename}Keep a way in, or pass `--reconnect` if the router gets a new address. With `--allow-lockout` it is applied anyway, and {rescue}."
            );
            let lockout = Error::new(Code::Lockout, message, remedy).at(&step.source);
            step.error = Some(lockout.and(step.error.take()));
        }
    }
    plan.warnings.splice(0..0, warnings);
}
