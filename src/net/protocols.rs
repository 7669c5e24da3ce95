//! The routing protocols, and what a plan may do to the routes that they have brought.

use std::sync::Arc;

use super::rows::enabled;
use crate::model::{Fields, Model, Table};

/// The flag of a protocol's routes, what its menus begin with, and the menu without whose rows it has no neighbour.
pub const PROTOCOLS: [(&str, &str, &str); 4] = [
    ("bgp", "/routing/bgp/", "/routing/bgp/connection"),
    ("ospf", "/routing/ospf/", "/routing/ospf/interface-template"),
    ("rip", "/routing/rip/", "/routing/rip/interface-template"),
    (
        "is-is",
        "/routing/isis/",
        "/routing/isis/interface-template",
    ),
];

const FILTERS: &str = "/routing/filter/";

/// The protocols whose routes, as they were read, a plan has put out of date. Each is named by its flag.
#[derive(Default)]
pub struct Outdated {
    /// Their routes are gone.
    pub stopped: Vec<&'static str>,
    /// Their routes may stay, go or lead elsewhere.
    pub changed: Vec<&'static str>,
}

impl Outdated {
    pub fn between(as_read: &Model, model: &Model) -> Self {
        let mut written = Vec::new();
        for table in model.tables() {
            let path = table.menu().path.as_str();
            if path.starts_with("/routing/")
                && as_read.table(path).is_some_and(|old| differs(old, table))
            {
                written.push(path);
            }
        }
        let mut outdated = Self::default();
        for (flag, menus, neighbours) in PROTOCOLS {
            if written.contains(&neighbours) && enabled(model, neighbours).next().is_none() {
                outdated.stopped.push(flag);
            } else if written
                .iter()
                .any(|path| path.starts_with(menus) || path.starts_with(FILTERS))
            {
                outdated.changed.push(flag);
            }
        }
        outdated
    }
}

/// Whether the rows differ in more than their comments.
fn differs(old: &Table, new: &Table) -> bool {
    let settings = |fields: &Fields| {
        let mut fields = fields.clone();
        fields.remove("comment");
        fields
    };
    let mut pairs = old.rows().zip(new.rows());
    old.len() != new.len()
        || pairs.any(|(old, new)| {
            !Arc::ptr_eq(old, new) && settings(&old.fields) != settings(&new.fields)
        })
}
