//! A plan for a part of the router: the steps in the chosen menus, and the steps that those need.
//!
//! The whole state is compared first, since a new address may need a VLAN that another menu declares. What is not
//! needed is then left out, and counted.

use foldhash::{HashMap, HashSet};

use super::schedule::graph;
use super::{Options, Plan, Step, StepId, Verb};
use crate::base::text::{Name, Printable};
use crate::catalog::{self, Trait};
use crate::desired::Desired;
use crate::error::{Code, Error, Warning, suggest};
use crate::model::Id;

/// Takes the steps out of `plan` that the menus of `options` can do without.
pub(super) fn narrow(plan: &mut Plan, desired: &Desired, options: &Options) {
    if options.menus.is_empty() {
        return;
    }
    check_choice(plan, desired, options);
    let is_kept = kept(&plan.steps, options);
    let mut losing_rows = HashSet::default();
    for (step, is_kept) in std::mem::take(&mut plan.steps).into_iter().zip(is_kept) {
        if is_kept {
            if step.verb == Verb::Remove {
                losing_rows.insert(step.menu.path.clone());
            }
            plan.steps.push(step);
        } else if step.is_change() {
            plan.left_out += 1;
        }
    }
    // A mistake in the files stops any plan. Extra rows in another menu do not, unless some of them are removed.
    plan.problems.retain(|problem| {
        let Some(menu) = problem.details.get("menu").and_then(|menu| menu.as_str()) else {
            return true;
        };
        match problem.code {
            Code::UndeclaredRows => options.includes_menu(menu),
            Code::MassRemoval => options.includes_menu(menu) || losing_rows.contains(menu),
            _ => true,
        }
    });
}

/// A mistyped menu would otherwise give a plan with no changes.
fn check_choice(plan: &mut Plan, desired: &Desired, options: &Options) {
    for area in &options.menus {
        let is_within = |path: &str| path == area || catalog::is_below(path, area);
        let mut looked_at = desired.menus.keys().chain(desired.owned.keys());
        if looked_at.any(|path| is_within(path)) {
            continue;
        }
        let shown = Printable(area);
        if catalog::paths().any(is_within) {
            let message = format!("the files declare nothing in {shown}, so it was not looked at");
            let unused = Error::new(Code::UnknownMenu, message, "");
            plan.warnings.push(Warning::from(unused));
        } else {
            let declared = desired.menus.keys().map(Name::as_str);
            let remedy = suggest(
                area,
                declared.flat_map(with_areas),
                "Choose a menu that the files declare, or an area such as `/ip/firewall`.",
            );
            let message = format!("there is no menu or area {shown} to plan");
            plan.problems
                .push(Error::new(Code::UnknownMenu, message, remedy));
        }
    }
}

/// `/ip/firewall/nat`, `/ip/firewall` and `/ip`.
fn with_areas(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

/// For each step, whether it is in a chosen menu, or such a step needs it.
fn kept(steps: &[Step], options: &Options) -> Vec<bool> {
    let graph = graph::needs(steps);
    let mut by_row: HashMap<(&Name, Id), Vec<StepId>> = HashMap::default();
    let mut waiting = Vec::new();
    for (id, step) in StepId::each(steps) {
        if step.writes() {
            by_row
                .entry((&step.menu.path, step.row.id))
                .or_default()
                .push(id);
        }
        if options.includes_menu(&step.menu.path) {
            waiting.push(id);
        }
    }
    let mut is_kept = vec![false; steps.len()];
    let mut labels_seen = HashSet::default();
    while let Some(id) = waiting.pop() {
        if std::mem::replace(&mut is_kept[id], true) {
            continue;
        }
        let step = &steps[id];
        waiting.extend(graph.earlier(id).map(|(earlier, _)| earlier));
        // Half of the writes to a row would leave it neither as it was nor as declared.
        waiting.extend(
            by_row
                .remove(&(&step.menu.path, step.row.id))
                .into_iter()
                .flatten(),
        );
        for label in labels_used(step) {
            if labels_seen.insert(label) {
                waiting.extend(bearers(steps, label));
            }
        }
    }
    is_kept
}

/// A name that many rows can bear and that RouterOS does not check, such as that of an address list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Label<'a> {
    target: &'a catalog::Target,
    name: &'a [u8],
}

/// A router takes `drop src-address-list=!admins` before that list has entries, and then drops everything.
fn labels_used(step: &Step) -> Vec<Label<'_>> {
    let mut labels = Vec::new();
    for (name, text) in step.written() {
        if let Some(field) = step.menu.field(name)
            && field.is(Trait::Soft)
        {
            for target in &field.refers {
                labels.extend(field.names(text).map(|name| Label { target, name }));
            }
        }
    }
    labels
}

/// The steps that add or change a row with this label.
fn bearers(steps: &[Step], label: Label) -> Vec<StepId> {
    let mut found = Vec::new();
    for (id, step) in StepId::each(steps) {
        if step.menu.path == label.target.menu
            && let Some(new) = &step.row.new
            && let Some(text) = new.fields.get(&label.target.field)
            && text.as_bytes() == label.name
        {
            found.push(id);
        }
    }
    found
}
