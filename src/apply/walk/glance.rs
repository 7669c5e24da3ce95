//! Cheap ways to read written rows back. A *glance* is one of three:
//!
//! - It is sent right behind the last writes, which it may overtake.
//! - Of a long table of rules, it reads those that were written, and their neighbours.
//! - It counts a large list, where looking for the removed rows would have the router search it all.
//!
//! So a glance can show that all is as planned, and nothing else. If it finds anything amiss, the menus are read properly.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::text::Name;
use crate::error::Result;
use crate::model::identity::chain;
use crate::model::{Id, Row, Table};
use crate::plan::Snapshot;
use crate::router::{Client, Query, fetch};

/// Some menus as they were before the walk had ended. No later step writes to them.
pub(super) struct EarlyRead {
    pub router: Snapshot,
    pub menus: Vec<Name>,
    pub is_glance: bool,
}

/// A glance at a large menu.
pub(super) enum Glance {
    Rules {
        written: Vec<Id>,
        neighbours: Vec<Id>,
    },
    /// If the menu has this many `rows`, the `removed` ones are gone.
    Count { removed: Vec<Id>, rows: usize },
}

pub(super) enum Seen {
    /// These rows, in the router's order, stand for the table.
    Rules(Vec<Row>),
    Gone(Vec<Id>),
}

impl Glance {
    pub(super) async fn take(&self, client: &Client, path: &Name) -> Result<Seen> {
        Ok(match self {
            Self::Rules {
                written,
                neighbours,
            } => {
                let ids = [&written[..], neighbours].concat();
                let mut rows = fetch::read_ids(client, path, &ids).await?;
                // A neighbour that someone has removed pins nothing, and a move before it goes to the end of the table.
                if neighbours
                    .iter()
                    .any(|id| rows.iter().all(|row| row.id != *id))
                {
                    rows = client
                        .read(&Query::all(path.clone()))
                        .await?
                        .unwrap_or_default();
                }
                Seen::Rules(rows)
            }
            Self::Count { removed, rows } if client.count(path).await? == *rows => {
                Seen::Gone(removed.clone())
            }
            Self::Count { .. } => Seen::Gone(Vec::new()),
        })
    }
}

impl Seen {
    pub(super) fn put_into(self, now: &mut Snapshot, path: &Name) {
        match self {
            Self::Rules(rows) => {
                if let Some(table) = now.model.table(path) {
                    let menu = Arc::clone(table.menu());
                    now.store(
                        &menu,
                        table.scope().cloned().unwrap_or_default(),
                        Some(rows),
                    );
                }
            }
            Self::Gone(ids) => {
                if let Some(table) = now.model.table_mut(path) {
                    for id in ids {
                        table.delete(id);
                    }
                }
            }
        }
    }
}

/// The `written` rules, and in each chain of `planned` the rules just before and after them. If those are in order, and
/// the others have not been moved, the whole chain is.
pub(super) fn with_neighbours(planned: &Table, is_written: impl Fn(Id) -> bool) -> HashSet<Id> {
    let mut ids = HashSet::default();
    let mut last_in_chain: HashMap<&[u8], Id> = HashMap::default();
    for row in planned.rows().filter(|row| !row.fields.is_routers_own()) {
        let previous = last_in_chain.insert(chain(planned.menu(), &row.fields), row.id);
        if is_written(row.id) || previous.is_some_and(&is_written) {
            ids.insert(row.id);
            ids.extend(previous);
        }
    }
    ids
}
