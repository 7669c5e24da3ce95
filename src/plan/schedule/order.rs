//! Gives rehearsed steps their final numbers, their dependencies by those numbers, and their stages.

use foldhash::HashMap;

use super::graph::Graph;
use super::phase::Phase;
use super::tasks::Stage;
use crate::base::text::{Name, Text};
use crate::catalog::MenuTrait;
use crate::lockout::Impact;
use crate::model::Id;
use crate::plan::{Sequencing, Step, StepId};

/// Returns the steps in the order `rehearsed`, and their stages. `rehearsed` and `graph` know a step by its
/// position in `steps`. Unless the caller chose the order, steps that change nothing go to the end.
pub fn arrange(
    steps: Vec<Step>,
    rehearsed: &[StepId],
    graph: &Graph,
    sequencing: Sequencing,
) -> (Vec<Step>, Vec<Stage>) {
    let (mut order, idle): (Vec<StepId>, Vec<StepId>) = rehearsed
        .iter()
        .partition(|id| sequencing == Sequencing::Chained || steps[**id].is_change());
    order.extend(idle);
    let mut new_number = vec![0; steps.len()];
    for (number, id) in order.iter().enumerate() {
        new_number[*id] = number;
    }

    let mut unplaced: Vec<Option<Step>> = steps.into_iter().map(Some).collect();
    let mut placed = Vec::with_capacity(order.len());
    let mut phases = Vec::with_capacity(order.len());
    for id in order {
        let Some(mut step) = unplaced[id].take() else {
            continue;
        };
        step.depends_on = graph
            .earlier(id)
            .map(|(first, _)| new_number[first])
            .collect();
        placed.push(step);
        phases.push(graph.phases[id]);
    }
    follow_at_anchors(&mut placed);
    follow_renames(&mut placed);
    for step in &mut placed {
        step.depends_on.sort_unstable();
        step.depends_on.dedup();
    }
    let stages = divide(&placed, &phases, sequencing);
    (placed, stages)
}

/// Rules of different chains too arrive at a shared anchor in turn, so that the table reads like the file.
fn follow_at_anchors(steps: &mut [Step]) {
    let mut last_arrival: HashMap<(Name, Option<Id>), usize> = HashMap::default();
    for (number, step) in steps.iter_mut().enumerate() {
        if let Some(anchor) = step.anchor()
            && let Some(previous) = last_arrival.insert((step.menu.path.clone(), anchor), number)
        {
            step.depends_on.push(previous);
        }
    }
}

/// A step's undo record has the old values under the names of that moment in rehearsal, so those must be real
/// by then. After `lan -> office`, the removal of an address is recorded with `interface=office`, and so waits
/// for the rename.
fn follow_renames(steps: &mut [Step]) {
    let mut renamed_by: HashMap<Text, usize> = HashMap::default();
    for (number, step) in steps.iter_mut().enumerate() {
        if !renamed_by.is_empty() {
            let renames = renames_awaited(step, &renamed_by);
            step.depends_on.extend(renames);
        }
        if let (Some(_), Some(new)) = step.names() {
            renamed_by.insert(new.clone(), number);
        }
    }
}

/// The steps that brought the names which `step` lets go of.
fn renames_awaited(step: &Step, renamed_by: &HashMap<Text, usize>) -> Vec<usize> {
    let mut renames = Vec::new();
    for (name, text) in step.old_fields() {
        if step.lets_go_of(name)
            && let Some(field) = step.menu.field(name)
        {
            renames.extend(field.names(text).filter_map(|name| renamed_by.get(name)));
        }
    }
    renames
}

/// A new stage starts with each phase, and on both sides of a step that must run alone. A cut-over is one stage.
fn divide(steps: &[Step], phases: &[Phase], sequencing: Sequencing) -> Vec<Stage> {
    let joins_previous = |number: usize| {
        let (previous, step) = (&steps[number - 1], &steps[number]);
        step.shares_cut_over_with(previous)
            || (phases[number - 1] == phases[number]
                && !runs_alone(previous, sequencing)
                && !runs_alone(step, sequencing))
    };
    let mut stages: Vec<Stage> = Vec::new();
    for number in 0..steps.len() {
        if let Some(Stage(current)) = stages.last_mut()
            && joins_previous(number)
        {
            current.end += 1;
        } else {
            stages.push(Stage(number..number + 1));
        }
    }
    stages
}

/// The management path was judged with nothing beside a step that touches it. And a chained plan has no
/// late phase that would keep a change of the clock apart.
fn runs_alone(step: &Step, sequencing: Sequencing) -> bool {
    step.access.impact == Impact::Direct
        || step.access.cut_over.is_some()
        || (sequencing == Sequencing::Chained && step.menu.is(MenuTrait::SetsClock))
}
