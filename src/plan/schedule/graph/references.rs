//! Edges between a row that has a name, the *referent*, and the rows that use that name.
//!
//! A referent is made before its users and removed after them: `add vlan -> add address`, but
//! `remove address -> remove vlan`. And a switch waits for the rows that name its row:
//! `add bridge port -> set bridge vlan-filtering=yes`.

use foldhash::HashMap;

use super::edges::{Edge, Graph};
use crate::base::text::Text;
use crate::catalog::{Field, Target, Trait};
use crate::plan::schedule::Phase;
use crate::plan::{Step, StepId, Verb};

/// Steps by the menu and the name of their row.
#[derive(Default)]
struct ByName<'a>(HashMap<(&'a str, &'a [u8]), StepId>);

impl<'a> ByName<'a> {
    /// An interface is found under its own menu and under `/interface`.
    fn insert(&mut self, id: StepId, step: &'a Step, name: &'a Text) {
        for path in step.menu.answers_to() {
            self.0.insert((path, name.as_bytes()), id);
        }
    }

    /// The step for the row that `name` stands for as a value of `field`.
    fn find(&self, field: &Field, name: &[u8]) -> Option<StepId> {
        let mut paths = field.refers.iter().flat_map(Target::paths);
        paths.find_map(|path| self.0.get(&(path, name)).copied())
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What the steps do to names. A rename takes one name away and makes another.
#[derive(Default)]
struct Referents<'a> {
    made: ByName<'a>,
    taken_away: ByName<'a>,
    switched_on: ByName<'a>,
}

pub(super) fn link(graph: &mut Graph, steps: &[Step]) {
    super::labels::link(graph, steps);
    let referents = Referents::among(steps);
    if referents.made.is_empty()
        && referents.taken_away.is_empty()
        && referents.switched_on.is_empty()
    {
        return;
    }
    for (id, step) in StepId::each(steps) {
        referents.link_to_makers(graph, id, step);
        referents.link_to_switches(graph, id, step);
        referents.link_to_removals(graph, id, steps);
    }
}

/// The field `name` of the step's menu, unless what it refers to is only a label that many rows can bear,
/// as an address list is.
fn referring_field<'a>(step: &'a Step, name: &str) -> Option<&'a Field> {
    step.menu.field(name).filter(|field| {
        !field.is(Trait::Soft) || field.refers.iter().all(|target| target.field == "name")
    })
}

impl<'a> Referents<'a> {
    fn among(steps: &'a [Step]) -> Self {
        let mut referents = Self::default();
        for (id, step) in StepId::each(steps) {
            let (old, new) = step.names();
            if let Some(name) = new {
                referents.made.insert(id, step, name);
            }
            if let Some(name) = old {
                referents.taken_away.insert(id, step, name);
            }
            if let Some(name) = step.row.new.as_ref().and_then(|row| row.fields.get("name"))
                && Phase::of_step(step) == Phase::SwitchOn
            {
                referents.switched_on.insert(id, step, name);
            }
            // Some fields make a row in another menu, as the `pool-name` of a DHCPv6 client makes a pool.
            for (name, text) in step.written() {
                if let Some(field) = step.menu.field(name)
                    && let Some(target) = &field.defines
                    && target.field == "name"
                {
                    referents
                        .made
                        .0
                        .insert((target.menu.as_str(), text.as_bytes()), id);
                }
            }
        }
        referents
    }

    /// A step waits for the names that it writes. It also waits for one that is going away: then it fails in
    /// rehearsal, rather than slip through first and be left with a dead link.
    fn link_to_makers(&self, graph: &mut Graph, id: StepId, step: &Step) {
        for (name, text) in step.written() {
            let Some(field) = referring_field(step, name) else {
                continue;
            };
            for used in field.names(text) {
                let maker = self.made.find(field, used);
                if let Some(first) = maker.or_else(|| self.taken_away.find(field, used)) {
                    graph.link(first, id, Edge::Needs);
                }
            }
        }
    }

    /// A step goes before the switch of each row that its own row names.
    fn link_to_switches(&self, graph: &mut Graph, id: StepId, step: &Step) {
        if self.switched_on.is_empty() || !step.writes() {
            return;
        }
        // A switch does not need a new password or script, and would pull it ahead of the confirmation.
        if step.verb == Verb::Update && step.changed().all(|name| step.is_kept_from_guard(name)) {
            return;
        }
        let Some(new) = &step.row.new else {
            return;
        };
        for (name, text) in new.fields.iter() {
            let Some(field) = referring_field(step, name) else {
                continue;
            };
            for used in field.names(text) {
                if let Some(switch) = self.switched_on.find(field, used) {
                    graph.link(id, switch, Edge::Needs);
                }
            }
        }
    }

    /// A step that stops using a name goes before the removal of that name's row.
    fn link_to_removals(&self, graph: &mut Graph, id: StepId, steps: &[Step]) {
        if self.taken_away.is_empty() {
            return;
        }
        let step = &steps[id];
        for (name, text) in step.old_fields() {
            if !step.lets_go_of(name) {
                continue;
            }
            let Some(field) = referring_field(step, name) else {
                continue;
            };
            for used in field.names(text) {
                if let Some(removal) = self.taken_away.find(field, used)
                    && steps[removal].verb == Verb::Remove
                {
                    graph.link(id, removal, Edge::Needs);
                }
            }
        }
    }
}
