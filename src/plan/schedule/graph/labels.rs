//! Edges for a reference that RouterOS checks, and that goes by another field than `name`.
//!
//! Such a *label* can be on many rows. A container's `envlists: web` names all the rows of `/container/envs` with
//! `list: web`. They are added before the container, and removed after it.

use foldhash::HashMap;

use super::edges::{Edge, Graph};
use crate::base::text::{Name, Text};
use crate::catalog::{Target, Trait};
use crate::plan::{Step, StepId, Verb};

/// The steps that start or stop using each label.
type Users<'a> = HashMap<&'a Target, HashMap<&'a [u8], Vec<StepId>>>;

pub(super) fn link(graph: &mut Graph, steps: &[Step]) {
    let (mut starting, mut stopping) = (Users::default(), Users::default());
    for (id, step) in StepId::each(steps) {
        for (name, text) in step.written() {
            note_user(&mut starting, id, step, name, text);
        }
        for (name, text) in step.old_fields() {
            if step.lets_go_of(name) {
                note_user(&mut stopping, id, step, name, text);
            }
        }
    }
    for (id, step) in StepId::each(steps) {
        for user in users_of(&starting, step, || step.written()) {
            graph.link(id, user, Edge::Needs);
        }
        if step.verb == Verb::Remove {
            for user in users_of(&stopping, step, || step.old_fields()) {
                graph.link(user, id, Edge::Needs);
            }
        }
    }
}

fn note_user<'a>(users: &mut Users<'a>, id: StepId, step: &'a Step, name: &str, text: &'a Text) {
    let Some(field) = step.menu.field(name) else {
        return;
    };
    for target in &field.refers {
        if target.field != "name" && !field.is(Trait::Soft) {
            for label in field.names(text) {
                users
                    .entry(target)
                    .or_default()
                    .entry(label)
                    .or_default()
                    .push(id);
            }
        }
    }
}

/// The users of the labels among these `values` of the step's row.
fn users_of<'a, Values: Iterator<Item = (&'a Name, &'a Text)>>(
    users: &Users,
    step: &Step,
    values: impl Fn() -> Values,
) -> Vec<StepId> {
    let mut found = Vec::new();
    for (target, by_label) in users {
        if target.menu != step.menu.path {
            continue;
        }
        let spellings = step.menu.names_of(&target.field);
        for (name, text) in values() {
            if spellings.contains(&name.as_str()) {
                found.extend(by_label.get(text.as_bytes()).into_iter().flatten());
            }
        }
    }
    found
}
