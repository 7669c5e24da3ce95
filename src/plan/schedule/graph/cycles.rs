//! Steps that wait for each other: a way around, or else the error that names them.

use std::collections::BTreeSet;

use foldhash::HashSet;
use indexmap::IndexMap;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::{Edge, Graph, run_of};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Type};
use crate::error::{Code, Error};
use crate::model::{Fields, Model, Op, Reason, UniqueKey, label};
use crate::plan::Step;
use crate::plan::report::messages::listed;
use crate::plan::{Action, Role};

impl Graph {
    /// Ends every cycle, and returns the steps in an order that the edges allow.
    pub(super) fn untangle(
        &mut self,
        steps: &mut Vec<Step>,
        model: &Model,
        serial: &mut usize,
    ) -> Vec<NodeIndex> {
        self.edges
            .retain_edges(|edges, edge| edges[edge] != Edge::Order);
        while toposort(&self.edges, None).is_err() {
            self.break_cycles(steps, model, serial);
        }
        self.shared_anchors(steps);
        loop {
            match toposort(&self.edges, None) {
                Ok(order) => return order,
                Err(_) => self.place_as_needs_allow(steps),
            }
        }
    }

    /// A row that is listed above one that it needs, such as a queue above its parent, cannot arrive first.
    /// So rows arrive as their needs allow, each before the nearest of its followers that is in place by then.
    fn place_as_needs_allow(&mut self, steps: &mut [Step]) {
        self.edges
            .retain_edges(|edges, edge| edges[edge] != Edge::Order);
        let mut waiting: Vec<usize> = (0..steps.len())
            .map(|at| self.earlier(at).count())
            .collect();
        let mut ready: BTreeSet<usize> = (0..steps.len()).filter(|at| waiting[*at] == 0).collect();
        let mut runs: IndexMap<_, Vec<usize>> = IndexMap::new();
        while let Some(at) = ready.pop_first() {
            run_of(&steps[at])
                .into_iter()
                .for_each(|run| runs.entry(run).or_default().push(at));
            for later in self.later(at) {
                waiting[later] -= 1;
                ready.extend((waiting[later] == 0).then_some(later));
            }
        }
        for arrivals in runs.into_values().collect::<Vec<_>>() {
            arrivals
                .windows(2)
                .for_each(|pair| self.link(pair[0], pair[1], Edge::Order));
            let mut placed = BTreeSet::new();
            for at in arrivals {
                if let Some((follower, id)) = placed
                    .range(at..)
                    .next()
                    .map(|next: &usize| (*next, steps[*next].row.id))
                    && let Action::Row(Op::Add { before, .. } | Op::Move { before, .. }) =
                        &mut steps[at].action
                {
                    *before = Some(id);
                    self.link(follower, at, Edge::Needs);
                }
                placed.insert(at);
            }
        }
    }

    /// A swap goes through a temporary value: `a -> spare`, `b -> a`, `spare -> b`.
    fn break_cycles(&mut self, steps: &mut Vec<Step>, model: &Model, serial: &mut usize) {
        for mut cycle in kosaraju_scc(&self.edges)
            .into_iter()
            .filter(|nodes| nodes.len() > 1)
        {
            cycle.sort_unstable();
            let members: HashSet<NodeIndex> = cycle.iter().copied().collect();
            let inner: Vec<_> = cycle
                .iter()
                .flat_map(|node| self.edges.edges(*node))
                .filter(|edge| members.contains(&edge.target()))
                .map(|edge| {
                    (
                        edge.id(),
                        edge.source().index(),
                        edge.target().index(),
                        edge.weight().clone(),
                    )
                })
                .collect();
            let spare = inner.iter().find_map(|(_, holder, _, edge)| {
                let Edge::Frees(claim) = edge else {
                    return None;
                };
                Some((
                    *holder,
                    claim.clone(),
                    free_spare(&steps[*holder], claim, model, serial)?,
                ))
            });
            let Some((holder, claim, spare)) = spare else {
                fail_cycle(steps, &cycle);
                inner
                    .iter()
                    .for_each(|(edge, ..)| _ = self.edges.remove_edge(*edge));
                continue;
            };
            self.park(steps, holder, &claim, spare);
        }
    }

    /// A row whose removal waits for the confirmation gives up its name early, and is disabled meanwhile:
    /// `wg -> spare, disabled`, `add wg`, confirm, `remove spare`. Until then the guard can bring it back whole.
    pub(super) fn park_postponed(
        &mut self,
        steps: &mut Vec<Step>,
        model: &Model,
        serial: &mut usize,
    ) {
        for holder in 0..steps.len() {
            if steps[holder].role != Role::Postponed {
                continue;
            }
            for (_, _, claim) in self.awaited_claims(holder) {
                let is_awaited = self
                    .awaited_claims(holder)
                    .iter()
                    .any(|(_, _, awaited)| *awaited == claim);
                if is_awaited
                    && let Some(spare) = free_spare(&steps[holder], &claim, model, serial)
                    && !steps[holder].is_kept_from_guard(&spare.0)
                {
                    self.park(steps, holder, &claim, spare);
                }
            }
        }
    }

    /// The unique values that other steps wait for `holder` to free, each with its edge and the step that waits.
    fn awaited_claims(&self, holder: usize) -> Vec<(EdgeIndex, usize, UniqueKey)> {
        let mut claims = Vec::new();
        for edge in self.edges.edges(NodeIndex::new(holder)) {
            if let Edge::Frees(claim) = edge.weight() {
                claims.push((edge.id(), edge.target().index(), claim.clone()));
            }
        }
        claims
    }

    /// Adds a step that gives the row of `holder` a spare value. Those that want `claim` wait for that instead.
    fn park(
        &mut self,
        steps: &mut Vec<Step>,
        holder: usize,
        claim: &UniqueKey,
        (name, text): (Name, Text),
    ) {
        let step = &mut steps[holder];
        let Some(old) = step.row.old.clone() else {
            return;
        };
        let mut fields = Fields::from([(name.clone(), text)]);
        // Left running, it would keep its port or its session from the row that replaces it.
        if step.role == Role::Postponed
            && old.fields.is_enabled()
            && step.menu.field("disabled").is_some()
        {
            fields.set("disabled", "yes");
        }
        let note = Some("for the moment, to free a unique value");
        let parking = Step {
            role: Role::Parking,
            ..step.side_update(&old, fields, Vec::new(), note)
        };
        if let (Action::Row(Op::Set { fields, .. }), Some(field)) =
            (&mut step.action, step.menu.field(&name))
            && fields.get(&name).is_none()
        {
            fields.set(
                name.clone(),
                field.encode(old.fields.get(&name)).unwrap_or_default(),
            );
        }
        let is_same_row =
            |other: &Step| other.row.id == parking.row.id && other.menu.path == parking.menu.path;
        let on_same_row: Vec<usize> = self
            .earlier(holder)
            .map(|(first, _)| first)
            .filter(|first| is_same_row(&steps[*first]))
            .collect();
        steps.push(parking);
        let parking = self.edges.add_node(()).index();
        if steps[holder].role == Role::Postponed {
            for first in on_same_row {
                self.link(first, parking, Edge::Needs);
            }
        }
        for (edge, taker, awaited) in self.awaited_claims(holder) {
            if awaited.scope == claim.scope && awaited.rule == claim.rule {
                self.edges.remove_edge(edge);
                self.link(parking, taker, Edge::Needs);
            }
        }
        self.link(parking, holder, Edge::Needs);
    }
}

/// The first spare value that no row holds, as one does that an unfinished apply left parked.
/// `serial` is the next one that this plan has not used.
fn free_spare(
    step: &Step,
    claim: &UniqueKey,
    model: &Model,
    serial: &mut usize,
) -> Option<(Name, Text)> {
    const MOST_TRIES: usize = 1000;
    let table = model.table(&step.menu.path)?;
    let is_free = |spare: &(Name, Text)| {
        let op = Op::Set {
            id: step.row.id,
            fields: [spare.clone()].into(),
            unset: Vec::new(),
        };
        !model
            .prepare(table, &op, step.row.id)
            .refusals
            .iter()
            .any(|it| matches!(it.reason, Reason::Duplicate { .. }))
    };
    let mut spares = (*serial..)
        .take(MOST_TRIES)
        .map_while(|number| Some((number, spare_value(step, claim, number)?)));
    let (number, spare) = spares.find(|(_, spare)| is_free(spare))?;
    *serial = number + 1;
    Some(spare)
}

/// A harmless value that makes the step's row give up `claim`. `serial` keeps several apart.
fn spare_value(step: &Step, claim: &UniqueKey, serial: usize) -> Option<(Name, Text)> {
    let unique = step
        .menu
        .unique
        .get(claim.rule)
        .filter(|_| claim.scope == step.menu.path);
    if unique.is_some_and(|unique| unique.enabled) && step.menu.field("disabled").is_some() {
        return Some(("disabled".into(), "yes".into()));
    }
    let field = step.menu.field(if claim.scope == INTERFACES {
        "name"
    } else {
        unique?.fields.first()?
    })?;
    let (high, low) = (serial >> 8 & 0xFF, serial & 0xFF);
    let text = match field.kind {
        Type::String if field.name == "name" => format!("swap-{serial}"),
        // The benchmarking range, which no network routes.
        Type::Ip | Type::Prefix | Type::IpRange if field.family == Some(4) => {
            format!("198.19.{high}.{low}")
        }
        Type::Mac => format!("02:00:00:00:{high:02X}:{low:02X}"),
        Type::IntRange => (4094 - serial % 1000).to_string(),
        _ => return None,
    };
    Some((field.name.clone(), text.into()))
}

fn fail_cycle(steps: &mut [Step], cycle: &[NodeIndex]) {
    let title = |step: &Step| {
        let row = step
            .row
            .new
            .as_ref()
            .or(step.row.old.as_ref())
            .map(|row| label(&step.menu, &row.fields));
        format!("{} {}", step.menu.path, row.unwrap_or_default())
    };
    let titles: Vec<String> = cycle
        .iter()
        .map(|node| title(&steps[node.index()]))
        .collect();
    let message = format!(
        "these steps wait for each other: {}",
        listed(&titles, titles.len())
    );
    let error = Error::new(
        Code::DependencyCycle,
        message,
        "Make the change in two applies. If one row takes another's place, `$was` may do it in one.",
    );
    // At one place, so that it is reported once.
    let error = error.at(cycle
        .iter()
        .find_map(|node| steps[node.index()].declaration.source.as_ref()));
    cycle
        .iter()
        .for_each(|node| steps[node.index()].error = Some(error.clone()));
}
