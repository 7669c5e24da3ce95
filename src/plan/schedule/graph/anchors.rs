//! Rules that are put before the same row, their *anchor*, arrive in order: the last to arrive ends up last.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::edges::{Edge, Graph};
use crate::base::text::Name;
use crate::model::{Id, identity};
use crate::plan::schedule::ReadyQueue;
use crate::plan::{Step, StepId};

/// Where a step puts its row.
#[derive(PartialEq, Eq, Hash)]
struct Destination<'a> {
    menu: &'a Name,
    chain: &'a [u8],
    /// `None` for the end of the table.
    anchor: Option<Id>,
}

fn destination(step: &Step) -> Option<Destination<'_>> {
    Some(Destination {
        anchor: step.anchor()?,
        menu: &step.menu.path,
        chain: identity::chain(&step.menu, &step.row.new.as_ref()?.fields),
    })
}

pub(super) fn link(graph: &mut Graph, steps: &[Step]) {
    let mut last_arrival = HashMap::default();
    for (id, step) in StepId::each(steps) {
        if let Some(destination) = destination(step)
            && let Some(previous) = last_arrival.insert(destination, id)
        {
            graph.link(previous, id, Edge::Order);
        }
    }
}

/// For when [`link`] has made a cycle: a row that is listed above one that it needs cannot arrive first.
///
/// So rows arrive as their needs allow, each before the nearest of its followers that is in place by then. The
/// queues `[child, parent]` become `add parent`, then `add child` before `parent`.
pub(super) fn link_as_needs_allow(graph: &mut Graph, steps: &mut [Step]) {
    graph.unlink_order();
    for arrivals in arrivals_by_destination(graph, steps) {
        for pair in arrivals.windows(2) {
            graph.link(pair[0], pair[1], Edge::Order);
        }
        let mut placed: BTreeSet<StepId> = BTreeSet::new();
        for id in arrivals {
            if let Some(&follower) = placed.range(id..).next() {
                let anchor = steps[follower].row.id;
                steps[id].place_before(Some(anchor));
                graph.link(follower, id, Edge::Needs);
            }
            placed.insert(id);
        }
    }
}

/// For each destination, its steps in the first order that the graph allows.
fn arrivals_by_destination(graph: &Graph, steps: &[Step]) -> Vec<Vec<StepId>> {
    let mut arrivals: IndexMap<Destination, Vec<StepId>> = IndexMap::new();
    let mut queue = ReadyQueue::new(vec![(); steps.len()], graph.pairs());
    while let Some(id) = queue.take() {
        if let Some(destination) = destination(&steps[id]) {
            arrivals.entry(destination).or_default().push(id);
        }
        queue.finish(id);
    }
    arrivals.into_values().collect()
}
