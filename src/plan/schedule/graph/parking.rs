//! *Parking* gives a row a harmless *spare* value for the moment, so that another row can take its unique one.
//!
//! Two rows swap their names `a` and `b` in three steps: `a -> swap-2`, `b -> a`, `swap-2 -> b`.

use super::edges::{Edge, Graph};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Menu, Type};
use crate::model::{Fields, Model, Op, Reason, UniqueKey};
use crate::plan::{Action, Role, Step, StepId};

/// A field, and a value for it that no row holds.
pub(super) struct Spare {
    field: Name,
    value: Text,
}

/// The supply of spare values for one plan.
pub(super) struct Spares<'a> {
    model: &'a Model,
    /// The number in the next value, which keeps several apart.
    next: usize,
}

impl<'a> Spares<'a> {
    pub fn new(model: &'a Model, first: usize) -> Self {
        Self { model, next: first }
    }

    /// A value that makes the step's row give up `key`. One that a row holds is passed over, since an
    /// unfinished apply may have left that row parked.
    pub fn take(&mut self, step: &Step, key: &UniqueKey) -> Option<Spare> {
        const MOST_TRIES: usize = 1000;
        let table = self.model.table(&step.menu.path)?;
        for number in self.next..self.next + MOST_TRIES {
            let spare = numbered_spare(&step.menu, key, number)?;
            let op = Op::Set {
                id: step.row.id,
                fields: [(spare.field.clone(), spare.value.clone())].into(),
                unset: Vec::new(),
            };
            let refusals = self.model.prepare(table, &op, step.row.id).refusals;
            if !refusals
                .iter()
                .any(|refusal| matches!(refusal.reason, Reason::Duplicate { .. }))
            {
                self.next = number + 1;
                return Some(spare);
            }
        }
        None
    }
}

/// `None` if the field has no values that are sure to be harmless.
fn numbered_spare(menu: &Menu, key: &UniqueKey, number: usize) -> Option<Spare> {
    let rule = if key.scope == menu.path {
        menu.unique.get(key.rule)
    } else {
        None
    };
    // Where only enabled rows clash, disabling is enough.
    if rule.is_some_and(|rule| rule.enabled) && menu.field("disabled").is_some() {
        return Some(Spare {
            field: "disabled".into(),
            value: "yes".into(),
        });
    }
    let field = if key.scope == INTERFACES {
        menu.field("name")?
    } else {
        menu.field(rule?.fields.first()?)?
    };
    let high = (number >> 8) & 0xFF;
    let low = number & 0xFF;
    let value = match field.kind {
        Type::String if field.name == "name" => format!("swap-{number}"),
        // The benchmarking range, which no network routes.
        Type::Ip | Type::Prefix | Type::IpRange if field.family == Some(4) => {
            format!("198.19.{high}.{low}")
        }
        Type::Mac => format!("02:00:00:00:{high:02X}:{low:02X}"),
        Type::IntRange => (4094 - number % 1000).to_string(),
        _ => return None,
    };
    Some(Spare {
        field: field.name.clone(),
        value: value.into(),
    })
}

/// A row whose removal waits for the confirmation gives up its name early, and is disabled meanwhile:
/// `wg -> spare, disabled`, `add wg`, confirm, `remove spare`. Until then the guard can bring it back whole.
pub(super) fn park_postponed(graph: &mut Graph, steps: &mut Vec<Step>, spares: &mut Spares) {
    for holder in (0..steps.len()).map(StepId) {
        if steps[holder].role != Role::Postponed {
            continue;
        }
        for handover in graph.handovers(holder) {
            // Parking for an earlier value may have freed this one too.
            let is_still_awaited = graph
                .handovers(holder)
                .iter()
                .any(|left| left.key == handover.key);
            if is_still_awaited
                && let Some(spare) = spares.take(&steps[holder], &handover.key)
                && !steps[holder].is_kept_from_guard(&spare.field)
            {
                park(graph, steps, holder, &handover.key, spare);
            }
        }
    }
}

/// Adds a step that gives the row of `holder` a spare value. Those that want `key` wait for that step instead.
pub(super) fn park(
    graph: &mut Graph,
    steps: &mut Vec<Step>,
    holder: StepId,
    key: &UniqueKey,
    spare: Spare,
) {
    let field = spare.field.clone();
    let Some(parking_step) = parking_step(&steps[holder], spare) else {
        return;
    };
    write_back(&mut steps[holder], &field);
    steps.push(parking_step);
    let parking = graph.add_step();
    if steps[holder].role == Role::Postponed {
        let on_same_row: Vec<StepId> = graph
            .earlier(holder)
            .map(|(first, _)| first)
            .filter(|first| steps[*first].has_same_row_as(&steps[parking]))
            .collect();
        for first in on_same_row {
            graph.link(first, parking, Edge::Needs);
        }
    }
    for handover in graph.handovers(holder) {
        if handover.key.scope == key.scope && handover.key.rule == key.rule {
            graph.unlink(handover.edge);
            graph.link(parking, handover.taker, Edge::Needs);
        }
    }
    graph.link(parking, holder, Edge::Needs);
}

/// The update that gives the row of `holder` a spare value, so that another row can take its own.
/// `None` if the row is not on the router yet.
fn parking_step(holder: &Step, spare: Spare) -> Option<Step> {
    let old = holder.row.old.as_ref()?;
    let mut fields = Fields::from([(spare.field, spare.value)]);
    // Left running, it would keep its port or its session from the row that replaces it.
    if holder.role == Role::Postponed
        && old.fields.is_enabled()
        && holder.menu.field("disabled").is_some()
    {
        fields.set("disabled", "yes");
    }
    let note = Some("for the moment, to free a unique value");
    let mut step = holder.side_update(old, fields, Vec::new(), note);
    step.role = Role::Parking;
    Some(step)
}

/// Makes an update restore the parked field, unless it gives that field a value anyway.
fn write_back(holder: &mut Step, name: &Name) {
    if let Action::Row(Op::Set { fields, .. }) = &mut holder.action
        && fields.get(name).is_none()
        && let Some(field) = holder.menu.field(name)
        && let Some(old) = &holder.row.old
    {
        fields.set(
            name.clone(),
            field.encode(old.fields.get(name)).unwrap_or_default(),
        );
    }
}
