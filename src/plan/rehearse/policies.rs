//! The steps that our user's policies do not allow.
//!
//! They are refused only for a user that can write at all: one that cannot is there to plan for another.

use crate::catalog::{GROUPS, MenuTrait, USERS};
use crate::error::{Code, Error, Hint, Warning, WarningCode};
use crate::model::{Fields, label};
use crate::plan::report::messages::listed;
use crate::plan::{Plan, Snapshot, Step, Verb};

fn held_by_writer(snapshot: &Snapshot) -> Option<Vec<&str>> {
    snapshot.policies().filter(|held| held.contains(&"write"))
}

/// The policies of a script or a scheduler entry that are not among those `held`.
pub fn policies_lacking(script: &Fields, held: &[&str]) -> Vec<String> {
    let mut lacking = Vec::new();
    for policy in script.str("policy").split(',') {
        if !policy.is_empty() && !policy.starts_with('!') && !held.contains(&policy) {
            lacking.push(policy.to_owned());
        }
    }
    lacking
}

pub(super) fn refusal(step: &Step, snapshot: &Snapshot) -> Option<Error> {
    if step.menu.is(MenuTrait::HasPolicies) {
        return script_refusal(step, &held_by_writer(snapshot)?);
    }
    let is_about_users = [USERS, GROUPS].contains(&step.menu.path.as_str());
    if !is_about_users || held_by_writer(snapshot)?.contains(&"policy") {
        return None;
    }
    let message = format!(
        "{} takes the `policy` policy, which our user lacks",
        step.title()
    );
    Some(Error::hinted(Code::MissingPolicy, message, Hint::GrantPolicy).at(step.source()))
}

/// RouterOS lets nobody edit a script that may do more than they may, nor make one.
fn script_refusal(step: &Step, held: &[&str]) -> Option<Error> {
    if !matches!(step.verb, Verb::Create | Verb::Update) || step.action.is_command() {
        return None;
    }
    let lacking_before = match &step.row.old {
        Some(old) => policies_lacking(&old.fields, held),
        None => Vec::new(),
    };
    let (verb, lacking, otherwise) = if lacking_before.is_empty() {
        let lacking = policies_lacking(&step.row.new.as_ref()?.fields, held);
        ("would have", lacking, "leave them out of its `policy`")
    } else {
        let otherwise = "have a user that holds them narrow its `policy`";
        ("has", lacking_before, otherwise)
    };
    if lacking.is_empty() {
        return None;
    }
    let message = format!(
        "{} {verb} policies that our user lacks, so RouterOS would refuse it: {}",
        step.title(),
        listed(&lacking, lacking.len())
    );
    let remedy = format!("Add them to our user's group, or {otherwise}.");
    let error = Error::new(Code::MissingPolicy, message, remedy);
    Some(error.at(step.source()).with("policies", lacking))
}

/// Anyone who can write may remove such a script, but an undo could not add it again.
/// So its removal is irreversible, and waits until everything else has worked.
pub fn mark_lasting_removals(plan: &mut Plan, snapshot: &Snapshot) {
    for step in &mut plan.steps {
        if step.verb == Verb::Remove
            && step.menu.is(MenuTrait::HasPolicies)
            && let Some(old) = &step.row.old
            && let Some(held) = held_by_writer(snapshot)
            && !policies_lacking(&old.fields, &held).is_empty()
        {
            step.irreversible = true;
            let message = format!(
                "{} `{}` has policies that our user lacks, so it could not be added again",
                step.menu.path,
                label(&step.menu, &old.fields)
            );
            plan.warnings.push(Warning::hinted(
                WarningCode::Irreversible,
                message,
                &Hint::GrantPolicy,
            ));
        }
    }
}
