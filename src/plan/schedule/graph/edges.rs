//! The graph as a data structure. Only this file knows how it is stored.

use petgraph::Direction;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::stable_graph::StableDiGraph;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use crate::model::UniqueKey;
use crate::plan::StepId;
use crate::plan::schedule::Phase;

/// Why one step comes before another.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Edge {
    /// The later step cannot work without the earlier one.
    Needs,
    /// The earlier step frees a unique value that the later one takes.
    Frees(UniqueKey),
    /// Only their order matters, so the later step does not fail with the earlier one.
    Order,
}

/// An [`Edge::Frees`], seen from the step that holds the value.
pub(super) struct Handover {
    pub edge: EdgeIndex,
    pub taker: StepId,
    pub key: UniqueKey,
}

/// Node `n` is step `n`.
#[derive(Clone)]
pub(crate) struct Graph {
    edges: StableDiGraph<(), Edge>,
    /// The phase of each step, once the graph is built.
    pub phases: Vec<Phase>,
}

fn node(step: StepId) -> NodeIndex {
    NodeIndex::new(step.0)
}

fn step(node: NodeIndex) -> StepId {
    StepId(node.index())
}

impl Graph {
    pub(super) fn unlinked(steps: usize) -> Self {
        let mut edges = StableDiGraph::with_capacity(steps, 0);
        for _ in 0..steps {
            edges.add_node(());
        }
        Self {
            edges,
            phases: Vec::new(),
        }
    }

    /// The steps that wait for `id`.
    pub fn later(&self, id: StepId) -> impl Iterator<Item = StepId> {
        self.edges.neighbors(node(id)).map(step)
    }

    /// The steps that `id` waits for, and why.
    pub fn earlier(&self, id: StepId) -> impl Iterator<Item = (StepId, &Edge)> {
        self.edges
            .edges_directed(node(id), Direction::Incoming)
            .map(|edge| (step(edge.source()), edge.weight()))
    }

    /// Every edge, as the earlier step and the later one.
    pub fn pairs(&self) -> impl Iterator<Item = (StepId, StepId)> {
        self.edges
            .edge_references()
            .map(|edge| (step(edge.source()), step(edge.target())))
    }

    /// The unique values that other steps wait for `holder` to free.
    pub(super) fn handovers(&self, holder: StepId) -> Vec<Handover> {
        let mut handovers = Vec::new();
        for edge in self.edges.edges(node(holder)) {
            if let Edge::Frees(key) = edge.weight() {
                handovers.push(Handover {
                    edge: edge.id(),
                    taker: step(edge.target()),
                    key: key.clone(),
                });
            }
        }
        handovers
    }

    /// An order that the edges allow; `None` if there is a cycle.
    pub(super) fn sorted(&self) -> Option<Vec<StepId>> {
        let order = toposort(&self.edges, None).ok()?;
        Some(order.into_iter().map(step).collect())
    }

    /// The groups of steps that all wait for each other, each in ascending order.
    pub(super) fn cycles(&self) -> Vec<Vec<StepId>> {
        let mut cycles = Vec::new();
        for mut group in kosaraju_scc(&self.edges) {
            if group.len() > 1 {
                group.sort_unstable();
                cycles.push(group.into_iter().map(step).collect());
            }
        }
        cycles
    }

    /// Call when a step is appended to the list.
    pub(super) fn add_step(&mut self) -> StepId {
        step(self.edges.add_node(()))
    }

    pub(super) fn link(&mut self, first: StepId, then: StepId, edge: Edge) {
        if first != then {
            self.edges.add_edge(node(first), node(then), edge);
        }
    }

    pub(super) fn unlink(&mut self, edge: EdgeIndex) {
        self.edges.remove_edge(edge);
    }

    /// Removes the edges between the members of `group`, which is in ascending order.
    pub(super) fn unlink_within(&mut self, group: &[StepId]) {
        let inner: Vec<EdgeIndex> = group
            .iter()
            .flat_map(|id| self.edges.edges(node(*id)))
            .filter(|edge| group.binary_search(&step(edge.target())).is_ok())
            .map(|edge| edge.id())
            .collect();
        for edge in inner {
            self.unlink(edge);
        }
    }

    /// Removes every [`Edge::Order`].
    pub(super) fn unlink_order(&mut self) {
        self.edges
            .retain_edges(|edges, edge| edges[edge] != Edge::Order);
    }
}
