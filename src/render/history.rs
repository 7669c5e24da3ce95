//! Past applies as rows of a table.

use std::collections::HashSet;

use super::{counts, words};
use crate::apply::Status;
use crate::apply::journal::Entry;
use crate::base::text::Printable;

/// A run id says something new only where several applies share it.
fn has_shared_run(entries: &[Entry]) -> bool {
    let mut seen = HashSet::new();
    let mut runs = entries.iter().flat_map(|entry| &entry.header.run_id);
    runs.any(|run| !seen.insert(run))
}

pub fn rows(entries: &[Entry]) -> Vec<Vec<String>> {
    const RUN_COLUMN: usize = 1;
    let heading = [
        "ID",
        "RUN",
        "WHEN (UTC)",
        "ROUTER",
        "STATUS",
        "BY",
        "CHANGES",
    ];
    let mut rows = vec![heading.map(String::from).to_vec()];
    for Entry { header, status } in entries {
        let mut router = header.router_id.clone();
        if header.simulated {
            router += " (simulated)";
        }
        let mut changes = counts(header.summary, *status == Status::Applied);
        if let Some(id) = &header.undoes {
            changes += &format!("; undoes {id}");
        }
        let cells = [
            header.journal_id.clone(),
            header.run_id.clone().unwrap_or_default(),
            header.started_at.strftime("%F %T").to_string(),
            router,
            words(*status, header.undoes.is_some()),
            header.identity.clone(),
            changes,
        ];
        rows.push(cells.map(|cell| Printable(&cell).to_string()).to_vec());
    }
    if !has_shared_run(entries) {
        for row in &mut rows {
            row.remove(RUN_COLUMN);
        }
    }
    rows
}
