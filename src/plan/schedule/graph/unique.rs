//! A unique value is freed before it is taken: `remove ether2 from bridge a -> add ether2 to bridge b`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::edges::{Edge, Graph};
use crate::model::{Row, UniqueKey, UniqueKeys};
use crate::plan::{Step, StepId, Verb};

pub(super) fn link(graph: &mut Graph, steps: &[Step]) {
    let freed = freed_values(steps);
    if freed.is_empty() {
        return;
    }
    for (id, step) in StepId::each(steps) {
        if step.verb == Verb::Move || !step.writes() {
            continue;
        }
        // A row does not wait for a value that it has already, which its own removal may free.
        let had: HashSet<UniqueKey> = keys(step, step.row.old.as_ref())
            .needs
            .into_iter()
            .collect();
        // One edge to each holder for each rule of uniqueness, however many values of a range change hands.
        let mut linked = HashSet::default();
        for key in keys(step, step.row.new.as_ref()).needs {
            if had.contains(&key) {
                continue;
            }
            for &holder in freed.get(&key).into_iter().flatten() {
                if linked.insert((holder, key.scope.clone(), key.rule)) {
                    graph.link(holder, id, Edge::Frees(key.clone()));
                }
            }
        }
    }
}

/// Each value that a row holds before its step and not after it, with those steps.
fn freed_values(steps: &[Step]) -> HashMap<UniqueKey, Vec<StepId>> {
    let mut freed: HashMap<UniqueKey, Vec<StepId>> = HashMap::default();
    for (id, step) in StepId::each(steps) {
        if !matches!(step.verb, Verb::Update | Verb::Remove) || !step.writes() {
            continue;
        }
        let kept: HashSet<UniqueKey> = keys(step, step.row.new.as_ref())
            .holds
            .into_iter()
            .collect();
        for key in keys(step, step.row.old.as_ref()).holds {
            if !kept.contains(&key) {
                freed.entry(key).or_default().push(id);
            }
        }
    }
    freed
}

fn keys(step: &Step, row: Option<&Arc<Row>>) -> UniqueKeys {
    row.map(|row| UniqueKeys::for_row(&step.menu, &row.fields))
        .unwrap_or_default()
}
