//! What it takes to remove a certificate or a container, whichever kind of goal has asked for that.
//!
//! A row is *replaced* if the plan removes it and makes a *successor*: a certificate of the same name, or a container
//! with the same name, folder or interface.

use foldhash::HashSet;

use super::procedure::{Procedure, is_running};
use super::{Role, Snapshot, Step, Verb};
use crate::base::text::Text;
use crate::catalog::{CERTIFICATES, CONTAINERS};
use crate::model::Fields;

pub(super) fn prepare(steps: &mut [Step], snapshot: &Snapshot) {
    retire_certificates(steps, snapshot);
    hand_over_containers(steps);
}

pub(super) fn is_removal_in(step: &Step, path: &str) -> bool {
    step.verb == Verb::Remove && step.writes() && step.menu.path == path
}

/// A renewal can be rolled back, since the old certificate goes into the journal before it is removed.
fn retire_certificates(steps: &mut [Step], snapshot: &Snapshot) {
    let in_menu = steps.iter().filter(|step| step.menu.path == CERTIFICATES);
    let taken: HashSet<Text> = in_menu.filter_map(|step| step.names().1.cloned()).collect();
    for step in steps
        .iter_mut()
        .filter(|step| is_removal_in(step, CERTIFICATES))
    {
        let Some(old) = step.row.old.clone() else {
            continue;
        };
        if step.names().0.is_some_and(|name| taken.contains(name)) {
            step.irreversible = false;
        }
        // A template has nothing but its fields.
        if step.irreversible || !old.fields.has("fingerprint") {
            continue;
        }
        if can_export(&old.fields, snapshot) {
            step.carry_out_by(Procedure::Retire);
        } else {
            step.irreversible = true;
        }
    }
}

fn can_export(certificate: &Fields, snapshot: &Snapshot) -> bool {
    let has_policies = snapshot
        .policies()
        .is_none_or(|held| held.contains(&"sensitive") && held.contains(&"ftp"));
    has_policies && !certificate.is_true("smart-card-key")
}

/// Whether `create` adds a container that needs something which the one of `removal` still has.
pub(super) fn succeeds(create: &Step, removal: &Step) -> bool {
    let (Verb::Create, Some(new), Some(old)) = (create.verb, &create.row.new, &removal.row.old)
    else {
        return false;
    };
    let menu = &create.menu;
    let is_shared = |name: &&str| {
        new.fields.has(name) && new.fields.canonical(menu, name) == old.fields.canonical(menu, name)
    };
    menu.path == CONTAINERS
        && create.writes()
        && ["name", "root-dir", "interface"].iter().any(is_shared)
}

/// RouterOS removes no container that runs, and starts none that is added.
fn hand_over_containers(steps: &mut [Step]) {
    for removal in 0..steps.len() {
        if !is_removal_in(&steps[removal], CONTAINERS) {
            continue;
        }
        let was_running = steps[removal]
            .row
            .old
            .iter()
            .any(|old| is_running(&old.fields));
        let successor = steps
            .iter()
            .position(|step| succeeds(step, &steps[removal]));
        if let Some(successor) = successor {
            steps[successor].role = Role::Successor;
            if was_running {
                steps[successor].carry_out_by(Procedure::AddRunningContainer);
                steps[successor].view.note =
                    Some("and start it, as the one that it replaces runs".into());
            }
        }
        if was_running || successor.is_some() {
            let has_successor = successor.is_some();
            steps[removal].carry_out_by(Procedure::RemoveContainer { has_successor });
        }
    }
}
