//! Steps that wait for each other: a way around, or else the error that names them.

use super::anchors;
use super::edges::Graph;
use super::parking::{self, Spares};
use crate::error::{Code, Error};
use crate::model::label;
use crate::plan::report::messages::listed;
use crate::plan::{Step, StepId};

/// Ends every cycle, and returns the steps in an order that the edges allow.
pub(super) fn untangle(
    graph: &mut Graph,
    steps: &mut Vec<Step>,
    spares: &mut Spares,
) -> Vec<StepId> {
    // The order of arrival at an anchor can give way, so the cycles without it come first.
    graph.unlink_order();
    while graph.sorted().is_none() {
        for cycle in graph.cycles() {
            if !park_one(graph, steps, &cycle, spares) {
                fail(steps, &cycle);
                graph.unlink_within(&cycle);
            }
        }
    }
    anchors::link(graph, steps);
    loop {
        if let Some(order) = graph.sorted() {
            return order;
        }
        anchors::link_as_needs_allow(graph, steps);
    }
}

/// Parks the first row of the cycle that can give up the value which another of them waits for.
fn park_one(
    graph: &mut Graph,
    steps: &mut Vec<Step>,
    cycle: &[StepId],
    spares: &mut Spares,
) -> bool {
    for &holder in cycle {
        for handover in graph.handovers(holder) {
            if cycle.binary_search(&handover.taker).is_ok()
                && let Some(spare) = spares.take(&steps[holder], &handover.key)
            {
                parking::park(graph, steps, holder, &handover.key, spare);
                return true;
            }
        }
    }
    false
}

fn fail(steps: &mut [Step], cycle: &[StepId]) {
    let titles: Vec<String> = cycle.iter().map(|id| title(&steps[*id])).collect();
    let error = Error::new(
        Code::DependencyCycle,
        format!(
            "these steps wait for each other: {}",
            listed(&titles, titles.len())
        ),
        "Make the change in two applies. If one row takes another's place, `$was` may do it in one.",
    );
    // At one place, so that it is reported once.
    let error = error.at(cycle.iter().find_map(|id| steps[*id].source()));
    for &id in cycle {
        steps[id].error = Some(error.clone());
    }
}

/// A step has no title of its own until it is rehearsed.
fn title(step: &Step) -> String {
    let row = step.row.new.as_ref().or(step.row.old.as_ref());
    let label = row.map(|row| label(&step.menu, &row.fields));
    format!("{} {}", step.menu.path, label.unwrap_or_default())
}
