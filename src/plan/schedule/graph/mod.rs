//! The step graph. An edge from A to B means that A must be done before B starts.
//!
//! Edges say what must hold. What is only wise, such as making before breaking, is a [`Phase`].

mod cycles;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use petgraph::Direction;
use petgraph::algo::toposort;
use petgraph::graph::NodeIndex;
use petgraph::stable_graph::StableDiGraph;
use petgraph::visit::EdgeRef;

use crate::base::text::{Name, Text};
use crate::catalog::{MenuTrait, Target, Trait};
use crate::model::{Id, Model, Row, UniqueKey, UniqueKeys, identity};
use crate::plan::{Step, Verb};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Edge {
    /// The later step cannot work without the earlier one.
    Needs,
    /// The earlier step frees a unique value that the later one takes.
    Frees(UniqueKey),
    /// Both put a row before the same anchor, where the last to arrive ends up last.
    Order,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    SwitchOff,
    Make,
    /// After the address lists and marks that rules name as plain text.
    MakeRules,
    Move,
    BreakRules,
    Break,
    SwitchOn,
    /// What the guard cannot take back, and what would upset its timer.
    Last,
    /// After everything that could still fail and be undone.
    Irreversible,
}

/// Node `n` is step `n`.
pub(crate) struct Graph {
    edges: StableDiGraph<(), Edge>,
    pub phases: Vec<Phase>,
}

impl Graph {
    /// May add steps that park a row on a spare value. A cycle that remains fails its steps.
    pub fn build(steps: &mut Vec<Step>, model: &Model) -> Self {
        let mut graph = Self {
            edges: StableDiGraph::with_capacity(steps.len(), 0),
            phases: Vec::new(),
        };
        steps.iter().for_each(|_| _ = graph.edges.add_node(()));
        let mut serial = steps.len();
        graph.same_row(steps);
        graph.references(steps);
        graph.unique_values(steps);
        graph.park_postponed(steps, model, &mut serial);
        graph.shared_anchors(steps);
        let order = toposort(&graph.edges, None)
            .unwrap_or_else(|_| graph.untangle(steps, model, &mut serial));
        // What a step waits for is pulled forward with it: a port leaves its bridge before the bond is made.
        graph.phases = steps.iter().map(phase).collect();
        for at in order.into_iter().rev().map(NodeIndex::index) {
            graph.phases[at] = graph
                .later(at)
                .map(|later| graph.phases[later])
                .fold(graph.phases[at], Phase::min);
        }
        graph
    }

    /// Each step behind the one before it, in one phase.
    pub fn chained(steps: &[Step]) -> Self {
        let mut graph = Self {
            edges: StableDiGraph::default(),
            phases: vec![Phase::Make; steps.len()],
        };
        steps.iter().for_each(|_| _ = graph.edges.add_node(()));
        (1..steps.len()).for_each(|at| graph.link(at - 1, at, Edge::Order));
        graph
    }

    pub fn later(&self, at: usize) -> impl Iterator<Item = usize> {
        self.edges
            .neighbors(NodeIndex::new(at))
            .map(NodeIndex::index)
    }

    pub fn earlier(&self, at: usize) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges
            .edges_directed(NodeIndex::new(at), Direction::Incoming)
            .map(|edge| (edge.source().index(), edge.weight()))
    }

    fn link(&mut self, first: usize, then: usize, edge: Edge) {
        if first != then {
            self.edges
                .add_edge(NodeIndex::new(first), NodeIndex::new(then), edge);
        }
    }

    fn same_row(&mut self, steps: &[Step]) {
        let mut last: HashMap<(&Name, Id), usize> = HashMap::default();
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.writes()) {
            if let Some(previous) = last.insert((&step.menu.path, step.row.id), at) {
                self.link(previous, at, Edge::Needs);
            }
        }
    }

    /// A referent is made before its referrers and removed after them:
    /// `add vlan -> add address`, but `remove address -> remove vlan`.
    fn references(&mut self, steps: &[Step]) {
        type ByName<'a> = HashMap<(&'a str, &'a [u8]), usize>;
        let (mut made, mut taken_away, mut switched) =
            (ByName::default(), ByName::default(), ByName::default());
        for (at, step) in steps.iter().enumerate() {
            let (old, new) = step.names();
            let name = step
                .row
                .new
                .as_ref()
                .and_then(|row| row.fields.get("name"))
                .filter(|_| phase(step) == Phase::SwitchOn);
            for (map, name) in [
                (&mut made, new),
                (&mut taken_away, old),
                (&mut switched, name),
            ] {
                map.extend(name.into_iter().flat_map(|name| {
                    step.menu
                        .answers_to()
                        .map(move |path| ((path, name.as_bytes()), at))
                }));
            }
            for (name, text) in step.written() {
                let defined = step
                    .menu
                    .field(name)
                    .and_then(|field| field.defines.as_ref())
                    .filter(|target| target.field == "name");
                made.extend(defined.map(|target| ((target.menu.as_str(), text.as_bytes()), at)));
            }
        }
        if made.is_empty() && taken_away.is_empty() && switched.is_empty() {
            return;
        }
        for (at, step) in steps.iter().enumerate() {
            let find = |map: &ByName, name: &Name, text: &Text| -> Vec<Option<usize>> {
                let Some(field) = step.menu.field(name).filter(|field| {
                    !field.is(Trait::Soft)
                        || field.refers.iter().all(|target| target.field == "name")
                }) else {
                    return Vec::new();
                };
                field
                    .names(text)
                    .map(|item| {
                        field
                            .refers
                            .iter()
                            .flat_map(Target::paths)
                            .find_map(|path| map.get(&(path, item)).copied())
                    })
                    .collect()
            };
            for (name, text) in step.written() {
                // A name that is going away fails its new user in rehearsal, rather than slip through first.
                let providers = find(&made, name, text)
                    .into_iter()
                    .zip(find(&taken_away, name, text))
                    .filter_map(|(made, gone)| made.or(gone));
                providers.for_each(|first| self.link(first, at, Edge::Needs));
            }
            // A switch does not need a new password or script, and would pull it ahead of the confirmation.
            let only_waits = || {
                step.verb == Verb::Update
                    && step.changed().all(|name| step.is_kept_from_guard(name))
            };
            if !switched.is_empty() && step.writes() && !only_waits() {
                for (name, text) in step.row.new.iter().flat_map(|new| new.fields.iter()) {
                    for then in find(&switched, name, text).into_iter().flatten() {
                        self.link(at, then, Edge::Needs);
                    }
                }
            }
            for (name, text) in step
                .row
                .old
                .iter()
                .flat_map(|old| old.fields.iter())
                .filter(|(name, _)| !taken_away.is_empty() && step.lets_go_of(name))
            {
                find(&taken_away, name, text)
                    .into_iter()
                    .flatten()
                    .filter(|then| steps[*then].verb == Verb::Remove)
                    .for_each(|then| self.link(at, then, Edge::Needs));
            }
        }
    }

    fn unique_values(&mut self, steps: &[Step]) {
        let claims = |step: &Step, row: &Option<Arc<Row>>| {
            row.as_ref()
                .filter(|_| step.writes())
                .map(|row| UniqueKeys::of(&step.menu, &row.fields))
                .unwrap_or_default()
        };
        let mut freed: HashMap<UniqueKey, Vec<usize>> = HashMap::default();
        for (at, step) in steps
            .iter()
            .enumerate()
            .filter(|(_, step)| matches!(step.verb, Verb::Update | Verb::Remove))
        {
            let kept: HashSet<UniqueKey> = claims(step, &step.row.new).holds.into_iter().collect();
            claims(step, &step.row.old)
                .holds
                .into_iter()
                .filter(|claim| !kept.contains(claim))
                .for_each(|claim| freed.entry(claim).or_default().push(at));
        }
        for (at, step) in steps
            .iter()
            .enumerate()
            .filter(|(_, step)| !freed.is_empty() && step.verb != Verb::Move)
        {
            let mut linked = HashSet::default();
            // A row does not wait for a value that it has already, which its own removal may free.
            let had: HashSet<UniqueKey> = claims(step, &step.row.old).needs.into_iter().collect();
            for claim in claims(step, &step.row.new)
                .needs
                .into_iter()
                .filter(|claim| !had.contains(claim))
            {
                for first in freed
                    .get(&claim)
                    .into_iter()
                    .flatten()
                    .filter(|first| linked.insert((**first, claim.scope.clone(), claim.rule)))
                {
                    self.link(*first, at, Edge::Frees(claim.clone()));
                }
            }
        }
    }

    fn shared_anchors(&mut self, steps: &[Step]) {
        let mut last = HashMap::default();
        for (at, step) in steps.iter().enumerate() {
            if let Some(previous) = run_of(step).and_then(|run| last.insert(run, at)) {
                self.link(previous, at, Edge::Order);
            }
        }
    }
}

/// What the steps that put rows at one place have in common: menu, chain and anchor.
fn run_of(step: &Step) -> Option<(&Name, &[u8], Option<Id>)> {
    let anchor = step.anchor()?;
    Some((
        &step.menu.path,
        identity::chain(&step.menu, &step.row.new.as_ref()?.fields),
        anchor,
    ))
}

fn phase(step: &Step) -> Phase {
    let switch = step
        .written()
        .find(|(name, _)| step.verb == Verb::Update && step.menu.field_is(name, Trait::Switch));
    let breaks = step.verb == Verb::Remove
        || step.verb == Verb::Update
            && step
                .written()
                .any(|(name, text)| name == "disabled" && text == "yes");
    match (switch, step.menu.holds_rules()) {
        _ if step.irreversible => Phase::Irreversible,
        _ if step.is_beyond_guard() || step.menu.is(MenuTrait::SetsClock) => Phase::Last,
        (Some((_, text)), _) if text == "no" => Phase::SwitchOff,
        (Some(_), _) => Phase::SwitchOn,
        _ if step.verb == Verb::Move => Phase::Move,
        (None, true) if breaks => Phase::BreakRules,
        (None, false) if breaks => Phase::Break,
        (None, true) => Phase::MakeRules,
        (None, false) => Phase::Make,
    }
}
