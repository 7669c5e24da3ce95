//! Diagnoses, for a terminal.

use super::{BOLD, DIM, GREEN, RED, YELLOW, put};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::engine::doctor::{Diagnosis, Health};

/// In a fleet, only what needs attention is listed, unless verbose.
pub fn text(diagnoses: &[Diagnosis], verbose: bool) -> String {
    let out = &mut String::new();
    let least = if verbose || diagnoses.len() == 1 {
        Health::Skipped
    } else {
        Health::Warning
    };
    for diagnosis in diagnoses
        .iter()
        .filter(|diagnosis| diagnosis.status >= least)
    {
        put!(out, "{BOLD}{}{BOLD:#}", Printable(&diagnosis.router_id));
        for check in diagnosis
            .checks
            .iter()
            .filter(|check| check.status >= least)
        {
            let (word, style) = match check.status {
                Health::Skipped => ("-", DIM),
                Health::Ok => ("ok", GREEN),
                Health::Warning => ("warning", YELLOW),
                Health::Failed => ("FAILED", RED),
            };
            put!(
                out,
                "  {style}{word:8}{style:#} {:12} {}",
                check.check,
                Printable(&check.message)
            );
            check.error.iter().for_each(|error| {
                put!(
                    out,
                    "{:24}{BOLD}hint:{BOLD:#} {}",
                    "",
                    Printable(&error.advice())
                )
            });
            check
                .commands
                .iter()
                .for_each(|command| put!(out, "{:24}{DIM}>{DIM:#} {}", "", Printable(command)));
        }
        put!(out);
    }
    let [failed, warned, fine] = [Health::Failed, Health::Warning, Health::Ok].map(|status| {
        diagnoses
            .iter()
            .filter(|diagnosis| diagnosis.status == status)
            .count()
    });
    put!(
        out,
        "{}: {fine} healthy, {warned} with warnings, {failed} failed.",
        count(diagnoses.len(), "router")
    );
    std::mem::take(out)
}
