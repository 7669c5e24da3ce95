//! What follows from a step's risk to the way in: a refusal, or a warning where the guard covers it.

use crate::catalog::{MenuTrait, USERS};
use crate::error::{Code, Error, Hint, LockoutKind, Warning, WarningCode};
use crate::lockout::{self, Impact, Reachability};
use crate::plan::{GuardMode, Options, Plan, Step, Verb};

/// What may go wrong at one step, or in the cut-over that it starts.
struct Danger {
    message: String,
    cause: String,
    is_certain: bool,
    /// Why nothing is sure to take it back; `None` if the guard does.
    unguarded: Option<&'static str>,
}

/// Fails each step that would lock us out, or that may and is not guarded. Any other risk is a warning.
pub(crate) fn judge(plan: &mut Plan, options: &Options) {
    let does = |verb| {
        plan.steps
            .iter()
            .any(|step| step.verb == verb && step.writes() && step.menu.is(MenuTrait::Interface))
    };
    let may_be_rename = does(Verb::Create) && does(Verb::Remove);
    let unguarded = why_unguarded(plan, options);
    // A cause quotes rules and addresses, as the lines about traffic do, so it is kept from the same readers.
    let tells_cause = !(options.readable.is_limited() && options.no_traffic);
    let mut warnings = Vec::new();
    for index in 0..plan.steps.len() {
        let Some(mut danger) = danger_at(index, &plan.steps, &unguarded) else {
            continue;
        };
        if tells_cause {
            danger.message += &format!(": {}", danger.cause);
        }
        let step = &mut plan.steps[index];
        let rescue = danger.unguarded.map_or(
            "the router reverts by itself unless a new login works".to_owned(),
            |why| format!("nothing is sure to revert it, since {why}"),
        );
        if options.allow_lockout || (!danger.is_certain && danger.unguarded.is_none()) {
            let hint = format!("If it does, {rescue}.");
            let warning = if danger.is_certain {
                Error::new(Code::Lockout, danger.message, hint).into()
            } else {
                Warning::new(WarningCode::LockoutPossible, danger.message, hint)
            };
            warnings.push(warning.at(step.source()));
        } else {
            let kind = lockout_kind(step, options, rescue);
            let lockout = Error::hinted(
                Code::Lockout,
                danger.message,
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

/// For each step, why the guard cannot be counted on to take it back.
fn why_unguarded(plan: &Plan, options: &Options) -> Vec<Option<&'static str>> {
    let mut reasons = Vec::with_capacity(plan.steps.len());
    // After a step on the way in that the guard leaves, taking back the later ones may not let us in again.
    let mut is_past_return = false;
    for (index, step) in plan.steps.iter().enumerate() {
        reasons.push(match &plan.guard_script {
            _ if options.guard == GuardMode::Off => Some("the guard is off"),
            Some(guard) if !guard.has_scheduler => {
                Some("the router's device-mode has no scheduler for the guard")
            }
            Some(_) if is_past_return => Some("the guard cannot take an earlier step back"),
            Some(guard) if guard.steps.binary_search(&index).is_ok() => None,
            _ => Some("the guard cannot take this step back"),
        });
        is_past_return |=
            step.access.impact == Impact::Direct && (step.irreversible || step.is_beyond_guard());
    }
    reasons
}

fn danger_at(index: usize, steps: &[Step], unguarded: &[Option<&'static str>]) -> Option<Danger> {
    let step = &steps[index];
    let risk = step.access.risk.as_ref();
    let cut_over = match &step.access.cut_over {
        Some(cut_over) if !matches!(risk, Some(Reachability::Lost(_))) => cut_over,
        _ => return danger(&step.title(), risk?, "", unguarded[index]),
    };
    // A cut-over is judged once, at its first step.
    if index > 0 && step.shares_cut_over_with(&steps[index - 1]) {
        return None;
    }
    let gap = (index..steps.len())
        .take_while(|member| steps[*member].shares_cut_over_with(step))
        .filter(|member| steps[*member].writes())
        .find_map(|member| unguarded[member]);
    if gap.is_some() {
        let until = " until the rest of its cut-over has run";
        danger(&step.title(), &cut_over.cut, until, gap)
    } else {
        let subject = format!("the cut-over that starts with {}", step.title());
        danger(&subject, &cut_over.outcome, "", None)
    }
}

fn danger(
    subject: &str,
    verdict: &Reachability,
    until: &str,
    unguarded: Option<&'static str>,
) -> Option<Danger> {
    let (is_certain, cause) = match verdict {
        Reachability::Lost(cause) => (true, cause),
        Reachability::Maybe(cause) => (false, cause),
        Reachability::Safe => return None,
    };
    let modal = if is_certain { "would" } else { "may" };
    Some(Danger {
        message: format!("{subject} {modal} cut off this connection{until}"),
        cause: cause.to_string(),
        is_certain,
        unguarded,
    })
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
