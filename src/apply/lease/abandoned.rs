//! The guard of a dead apply. Left alone, it would fire in the middle of ours.

use std::time::Instant;

use tokio::time::sleep;

use super::rows::{self, ADDRESS_LISTS, FIRED};
use super::{GUARD_GRACE, POLL, guard};
use crate::apply::connection::Connection;
use crate::base::text::Printable;
use crate::error::{Hint, Result, Warning, WarningCode};
use crate::model::Row;
use crate::plan::{GUARD_NAME, SCHEDULER};
use crate::router::Write;

/// Lets such a guard run, since its owner never confirmed. Returns whether one has run, wholly or in part.
///
/// Its rows are a scheduler `entry`, or the `markers` of background jobs. Only what is read with the lock held counts:
/// before that, a guard may be that of an apply which is alive. What a guard was to do and has not done is added to
/// `warnings`.
pub(crate) async fn settle(
    entry: Option<Row>,
    markers: Vec<Row>,
    connection: &Connection,
    warnings: &mut Vec<Warning>,
) -> Result<bool> {
    let mut has_run = false;
    for marker in markers {
        has_run |= end_job(connection, &marker, warnings).await?;
    }
    if let Some(entry) = entry {
        run_entry(connection, &entry, warnings).await?;
        has_run = true;
    }
    Ok(has_run)
}

async fn run_entry(
    connection: &Connection,
    entry: &Row,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let client = &connection.client;
    connection.note("an unfinished apply left its guard armed; letting it revert");
    if entry.fields.is_enabled() {
        client.write(guard::fire_now(entry.id)).await?;
    }
    let deadline = Instant::now() + GUARD_GRACE;
    while rows::scheduler_entry(client).await?.is_some() {
        if Instant::now() >= deadline {
            warnings.push(not_reverted(entry, "did not finish, and was removed"));
            client.write(Write::remove(SCHEDULER, &[entry.id])).await?;
            guard::remove_leftovers(client).await?;
            break;
        }
        sleep(POLL).await;
    }
    Ok(())
}

/// A background job cannot be hurried, and may have died with a reboot. Without its row it does nothing.
async fn end_job(
    connection: &Connection,
    marker: &Row,
    warnings: &mut Vec<Warning>,
) -> Result<bool> {
    let client = &connection.client;
    let is_running = marker.fields.str("comment") == FIRED;
    let deadline = Instant::now() + GUARD_GRACE;
    while is_running && Instant::now() < deadline {
        sleep(POLL).await;
        if rows::list_entries(client, GUARD_NAME)
            .await?
            .iter()
            .all(|row| row.id != marker.id)
        {
            return Ok(true);
        }
    }
    warnings.push(not_reverted(
        marker,
        "was a background job, and was cancelled",
    ));
    client
        .write(Write::remove(ADDRESS_LISTS, &[marker.id]))
        .await?;
    guard::remove_leftovers(client).await?;
    Ok(is_running)
}

/// Until a guard fires, its row's comment starts with the journal id of its apply.
fn not_reverted(row: &Row, fate: &str) -> Warning {
    let owner = row
        .fields
        .str("comment")
        .split('/')
        .next()
        .unwrap_or_default();
    let (apply, hint) = if owner.is_empty() || owner == FIRED {
        ("an unfinished apply".to_owned(), Hint::FindApplyToRollBack)
    } else {
        let id = Printable(owner);
        (
            format!("the unfinished apply `{id}`"),
            Hint::RollBack {
                journal_id: owner.to_owned(),
            },
        )
    };
    let message = format!(
        "the guard of {apply} {fate}, so the steps that it would have reverted may be in place"
    );
    Warning::hinted(WarningCode::NotUndone, message, &hint)
}
