//! Past applies as rows of a table.

use super::{counts, words};
use crate::apply::Status;
use crate::apply::journal::Entry;
use crate::base::text::Printable;

pub fn rows(entries: &[Entry]) -> Vec<Vec<String>> {
    let heading = ["ID", "WHEN (UTC)", "ROUTER", "STATUS", "BY", "CHANGES"]
        .map(String::from)
        .to_vec();
    let rows = entries.iter().map(|Entry { header, status }| {
        let undoes = header
            .undoes
            .as_ref()
            .map_or_else(String::new, |id| format!("; undoes {id}"));
        let cells = [
            header.journal_id.clone(),
            header.started_at.strftime("%F %T").to_string(),
            format!(
                "{}{}",
                header.router_id,
                if header.simulated { " (simulated)" } else { "" }
            ),
            words(*status),
            header.identity.clone(),
            counts(header.summary, *status == Status::Applied) + &undoes,
        ];
        cells
            .iter()
            .map(|cell| Printable(cell).to_string())
            .collect()
    });
    std::iter::once(heading).chain(rows).collect()
}
