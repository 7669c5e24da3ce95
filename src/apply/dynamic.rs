//! Dynamic address-list entries that hold the address of an entry that a plan writes.
//!
//! A firewall rule can put an address on a list for a while, and RouterOS then refuses a static entry for it. Such
//! entries come and go, and can number a million, so a plan does not read them. The apply looks them up, and removes
//! each just before the static entry takes its place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::text::{Name, Text};
use crate::catalog::{Menu, MenuTrait};
use crate::error::Result;
use crate::model::{Fields, Id, Model, Row, UniqueKey, UniqueKeys};
use crate::plan::{Plan, Step, StepId, Verb};
use crate::router::{Client, Query};

/// Up to this many addresses are asked for by value. For more, the dynamic entries of their lists are read.
const MOST_NAMED: usize = 256;

/// The dynamic entry that is in the way of each step that has one.
pub(super) type InTheWay = HashMap<StepId, Row>;

/// Sends no request unless the plan writes static entries to an address list, and that may have dynamic ones. `just_read`
/// is the router as it was a moment ago, if that is known.
pub(super) async fn in_the_way(
    client: &Client,
    plan: &Plan,
    just_read: Option<&Model>,
) -> Result<InTheWay> {
    let mut by_menu: BTreeMap<&Name, Vec<(StepId, &Fields)>> = BTreeMap::new();
    for (id, step) in StepId::each(&plan.steps) {
        if let Some(entry) = static_entry(step) {
            by_menu
                .entry(&step.menu.path)
                .or_default()
                .push((id, entry));
        }
    }
    let mut found = InTheWay::default();
    for entries in by_menu.into_values() {
        let menu = Arc::clone(&plan.steps[entries[0].0].menu);
        if just_read.is_some_and(|model| model.has_only_static_rows(&menu.path)) {
            continue;
        }
        let mut holders: HashMap<UniqueKey, Row> = HashMap::default();
        for row in candidates(client, &menu, &entries).await? {
            if row.fields.is_true("dynamic") {
                for key in UniqueKeys::for_row(&menu, &row.fields).holds {
                    holders.insert(key, row.clone());
                }
            }
        }
        if holders.is_empty() {
            continue;
        }
        // A row that the plan itself changes or removes is the plan's business.
        let planned: BTreeSet<Id> = plan
            .steps
            .iter()
            .filter(|step| step.menu.path == menu.path)
            .map(|step| step.row.id)
            .collect();
        for (id, entry) in entries {
            for key in UniqueKeys::for_row(&menu, entry).needs {
                if let Some(row) = holders
                    .remove(&key)
                    .filter(|row| !planned.contains(&row.id))
                {
                    found.insert(id, row);
                }
            }
        }
    }
    Ok(found)
}

/// The dynamic entries that may hold an address of `entries`.
///
/// A router compares each row with each address that is named. Most lists have no dynamic entry, and a count tells that
/// for a fraction of the work.
async fn candidates(
    client: &Client,
    menu: &Menu,
    entries: &[(StepId, &Fields)],
) -> Result<Vec<Row>> {
    let query = |names: &[Name]| Query {
        filter: filter(names, entries),
        ..Query::all(menu.path.clone())
    };
    let (on_lists, with_addresses) = (query(menu.group.as_slice()), query(&menu.key));
    let names_many = with_addresses.filter.len() > on_lists.filter.len() + 1;
    if names_many && client.count_rows(&on_lists).await? == Some(0) {
        return Ok(Vec::new());
    }
    Ok(client.read(&with_addresses).await?.unwrap_or_default())
}

/// The static address-list entry that `step` makes or changes.
fn static_entry(step: &Step) -> Option<&Fields> {
    let is_address_list =
        step.menu.list_field().is_some() && step.menu.is(MenuTrait::DynamicRemovable);
    if !is_address_list || !step.writes() || !matches!(step.verb, Verb::Create | Verb::Update) {
        return None;
    }
    let entry = &step.row.new.as_ref()?.fields;
    if entry.expires(&step.menu) || entry.is_true("dynamic") {
        None
    } else {
        Some(entry)
    }
}

/// The query words for: dynamic, and in each field of `names` one of the values of `entries`, if those are few.
fn filter(names: &[Name], entries: &[(StepId, &Fields)]) -> Vec<Text> {
    let mut words = vec![Text::from("dynamic=true")];
    for name in names {
        let values: BTreeSet<&Text> = entries
            .iter()
            .filter_map(|(_, entry)| entry.get(name))
            .collect();
        if values.len() > MOST_NAMED {
            continue;
        }
        for (number, value) in values.into_iter().enumerate() {
            words.push([name.as_bytes(), b"=", value.as_bytes()].concat().into());
            if number > 0 {
                words.push("#|".into());
            }
        }
    }
    words
}
