//! The step graph. An edge from A to B means that A must be done before B starts.
//!
//! Edges say what must hold. What is only wise, such as making before breaking, is a [`Phase`]. [`build`] adds
//! the edges in passes, each of which is a function of the steps.

mod anchors;
mod cycles;
mod edges;
mod labels;
mod parking;
mod procedures;
mod references;
#[cfg(test)]
mod tests;
mod unique;

use foldhash::HashMap;

pub(crate) use edges::{Edge, Graph};

use super::phase::Phase;
use crate::base::text::Name;
use crate::model::{Id, Model};
use crate::plan::{Step, StepId};
use parking::Spares;

/// May add steps that park a row on a spare value. A cycle that remains fails its steps.
pub fn build(steps: &mut Vec<Step>, model: &Model) -> Graph {
    let mut graph = needs(steps);
    // A plan that also lists unchanged rows must use the same spares, or it would be stale once saved.
    let changes = steps.iter().filter(|step| step.is_change()).count();
    let mut spares = Spares::new(model, changes);
    parking::park_postponed(&mut graph, steps, &mut spares);
    anchors::link(&mut graph, steps);
    let order = match graph.sorted() {
        Some(order) => order,
        None => cycles::untangle(&mut graph, steps, &mut spares),
    };
    let order = link_waits(&mut graph, steps).unwrap_or(order);
    graph.phases = phases(&graph, steps, &order);
    graph
}

/// Only the edges that say which steps cannot work without which. It may have cycles.
pub fn needs(steps: &[Step]) -> Graph {
    let mut graph = Graph::unlinked(steps.len());
    same_row(&mut graph, steps);
    references::link(&mut graph, steps);
    unique::link(&mut graph, steps);
    procedures::link(&mut graph, steps);
    graph
}

/// Each step behind the one before it, in one phase.
pub fn chained(steps: &[Step]) -> Graph {
    let mut graph = Graph::unlinked(steps.len());
    graph.phases = vec![Phase::Make; steps.len()];
    for number in 1..steps.len() {
        graph.link(StepId(number - 1), StepId(number), Edge::Order);
    }
    graph
}

/// Steps on one row keep their order.
fn same_row(graph: &mut Graph, steps: &[Step]) {
    let mut last: HashMap<(&Name, Id), StepId> = HashMap::default();
    for (id, step) in StepId::each(steps) {
        if step.writes()
            && let Some(previous) = last.insert((&step.menu.path, step.row.id), id)
        {
            graph.link(previous, id, Edge::Needs);
        }
    }
}

/// Adds the waits that keep a `deny` true between steps, and returns the new order. `None` if there are none, or if
/// they cannot all be kept: they are only wise, so then none is.
fn link_waits(graph: &mut Graph, steps: &[Step]) -> Option<Vec<StepId>> {
    if steps.iter().all(|step| step.waits_for.is_empty()) {
        return None;
    }
    let by_key: HashMap<_, StepId> = StepId::each(steps).map(|(id, it)| (it.key(), id)).collect();
    let mut ordered = graph.clone();
    for (id, step) in StepId::each(steps) {
        for first in step.waits_for.iter().filter_map(|key| by_key.get(key)) {
            ordered.link(*first, id, Edge::Order);
        }
    }
    let order = ordered.sorted()?;
    *graph = ordered;
    Some(order)
}

/// What a step waits for is pulled forward into its phase. A port leaves its bridge before the bond is made,
/// although removals come after additions.
fn phases(graph: &Graph, steps: &[Step], order: &[StepId]) -> Vec<Phase> {
    let mut phases: Vec<Phase> = steps.iter().map(Phase::of_step).collect();
    for &id in order.iter().rev() {
        for later in graph.later(id) {
            phases[id] = phases[id].min(phases[later]);
        }
    }
    phases
}
