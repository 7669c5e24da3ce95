//! The order that certificates and containers need, and that no field of theirs shows.
//!
//! | First | Then | Since |
//! |---|---|---|
//! | make an authority | sign with it | `ca` is an argument of `sign`, and no field |
//! | import a certificate without a key | import one with its key | the first may be its chain, without which a client would refuse it |
//! | import a key | bind a service to its certificate | the certificate's row and name are there already |
//! | remove what an authority has issued | remove the authority | RouterOS would take those along |
//! | remove a container | add its successor | both would unpack into one folder |

use foldhash::HashMap;

use super::edges::{Edge, Graph};
use crate::base::text::Text;
use crate::catalog::{CERTIFICATES, CONTAINERS};
use crate::plan::procedure::Procedure;
use crate::plan::replacing::{is_removal_in, succeeds};
use crate::plan::{Step, StepId};

pub(super) fn link(graph: &mut Graph, steps: &[Step]) {
    link_certificates(graph, steps);
    link_chains(graph, steps);
    for (removal, removed) in
        StepId::each(steps).filter(|(_, step)| is_removal_in(step, CONTAINERS))
    {
        for (create, _) in StepId::each(steps).filter(|(_, step)| succeeds(step, removed)) {
            graph.link(removal, create, Edge::Needs);
        }
    }
}

fn link_chains(graph: &mut Graph, steps: &[Step]) {
    let (mut with_key, mut without_key) = (Vec::new(), Vec::new());
    for (id, step) in StepId::each(steps) {
        match step.procedure() {
            Some(Procedure::Import(upload)) if upload.key.is_some() => with_key.push(id),
            Some(Procedure::Import(_)) => without_key.push(id),
            _ => {}
        }
    }
    for &first in &without_key {
        for &then in &with_key {
            graph.link(first, then, Edge::Needs);
        }
    }
}

fn link_certificates(graph: &mut Graph, steps: &[Step]) {
    let mut made: HashMap<&[u8], StepId> = HashMap::default();
    let mut removed: HashMap<&Text, StepId> = HashMap::default();
    for (id, step) in StepId::each(steps).filter(|(_, step)| step.menu.path == CERTIFICATES) {
        let gets_key = matches!(step.procedure(), Some(Procedure::ImportKey(_)));
        if let Some(name) = step.row.new.as_ref().and_then(|new| new.fields.get("name"))
            && (gets_key || step.names().1.is_some())
        {
            made.insert(name.as_bytes(), id);
        }
        if is_removal_in(step, CERTIFICATES) {
            removed.extend(step.names().0.map(|name| (name, id)));
        }
    }
    if made.is_empty() && removed.is_empty() {
        return;
    }
    for (id, step) in StepId::each(steps) {
        for name in certificates_used(step) {
            if let Some(&maker) = made.get(name).filter(|maker| **maker != id) {
                graph.link(maker, id, Edge::Needs);
            }
        }
        if is_removal_in(step, CERTIFICATES)
            && let Some(authority) = step.row.old.as_ref().and_then(|old| old.fields.get("ca"))
            && let Some(&last) = removed.get(authority).filter(|last| **last != id)
        {
            graph.link(id, last, Edge::Needs);
        }
    }
}

/// The names of the certificates that a step writes into its row, or signs with.
fn certificates_used(step: &Step) -> Vec<&[u8]> {
    let mut names = Vec::new();
    if let Some(Procedure::Sign {
        authority: Some(name),
    }) = step.procedure()
    {
        names.push(name.as_bytes());
    }
    for (name, text) in step.written() {
        if let Some(field) = step.menu.field(name)
            && field.refers_to(CERTIFICATES)
        {
            names.extend(field.names(text));
        }
    }
    names
}
