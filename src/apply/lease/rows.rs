//! The rows that an apply keeps on a router for itself: those of the lock and of the guard.

use std::time::Duration;

use crate::catalog::scalar::show_duration;
use crate::error::Result;
pub(crate) use crate::model::LOCK_LIST;
use crate::model::{Fields, Row};
use crate::plan::{DEVICE_MODE, GUARD_NAME, SCHEDULER, allows_scheduler};
use crate::router::{Client, Query, Write};

pub(crate) const ADDRESS_LISTS: &str = "/ip/firewall/address-list";
/// The scripts that run in the background.
pub(crate) const JOBS: &str = "/system/script/job";

/// What a guard's row has for a comment from the moment that it fires.
pub(crate) const FIRED: &str = "fired";

/// The rows of `menu` that have one of `values` in `field`.
async fn rows_with(client: &Client, menu: &str, field: &str, values: &[&str]) -> Result<Vec<Row>> {
    let query = Query::all(menu).with_any(field, values);
    let mut rows = client.read(&query).await?.unwrap_or_default();
    rows.retain(|row| values.contains(&row.fields.str(field)));
    Ok(rows)
}

/// The entries of one of our own address lists.
pub(crate) async fn list_entries(client: &Client, list: &str) -> Result<Vec<Row>> {
    rows_with(client, ADDRESS_LISTS, "list", &[list]).await
}

/// The entries of both our address lists.
pub(crate) struct OwnEntries {
    pub locks: Vec<Row>,
    /// Those of guards that are background jobs.
    pub markers: Vec<Row>,
}

/// A router goes through all its lists for each search, so one finds both. Only one without a scheduler `may_have_markers`.
pub(crate) async fn own_entries(client: &Client, may_have_markers: bool) -> Result<OwnEntries> {
    let lists: &[&str] = if may_have_markers {
        &[LOCK_LIST, GUARD_NAME]
    } else {
        &[LOCK_LIST]
    };
    let rows = rows_with(client, ADDRESS_LISTS, "list", lists).await?;
    let is_lock = |row: &Row| row.fields.str("list") == LOCK_LIST;
    let (locks, markers) = rows.into_iter().partition(is_lock);
    Ok(OwnEntries { locks, markers })
}

/// The guard's scheduler entry, whichever apply made it.
pub(crate) async fn scheduler_entry(client: &Client) -> Result<Option<Row>> {
    let entries = rows_with(client, SCHEDULER, "name", &[GUARD_NAME]).await?;
    Ok(entries.into_iter().next())
}

/// Whether some apply has a guard on the router. An address list can be slow to search, so that comes last.
pub async fn has_pending_guard(client: &Client) -> Result<bool> {
    let mode = Query::all(DEVICE_MODE);
    let (entry, mode) = tokio::try_join!(scheduler_entry(client), client.read(&mode))?;
    if entry.is_some() {
        return Ok(true);
    }
    let uses_jobs = mode
        .iter()
        .flatten()
        .any(|mode| !allows_scheduler(&mode.fields));
    Ok(uses_jobs && !list_entries(client, GUARD_NAME).await?.is_empty())
}

/// A row in the documentation range that expires by itself.
pub(crate) fn expiring_row(list: &str, number: usize, token: &str, lifetime: Duration) -> Write {
    let address = format!("192.0.2.{}", number % 250 + 1);
    Write::add(
        ADDRESS_LISTS,
        Fields::from([
            ("list", list),
            ("address", &address),
            ("comment", token),
            ("timeout", &show_duration(lifetime)),
        ]),
        None,
    )
}
