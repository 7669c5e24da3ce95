//! Diagnoses, for a terminal.

use super::{BOLD, DIM, GREEN, RED, YELLOW, put};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::engine::doctor::{Check, Diagnosis, Health};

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
        for check in &diagnosis.checks {
            if check.finding.status >= least {
                write_check(out, check);
            }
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

fn write_check(out: &mut String, Check { check, finding }: &Check) {
    let (word, style) = match finding.status {
        Health::Skipped => ("-", DIM),
        Health::Ok => ("ok", GREEN),
        Health::Warning => ("warning", YELLOW),
        Health::Failed => ("FAILED", RED),
    };
    put!(
        out,
        "  {style}{word:8}{style:#} {:12} {}",
        check.to_string(),
        Printable(&finding.message)
    );
    if let Some(error) = &finding.error {
        put!(
            out,
            "{:24}{BOLD}hint:{BOLD:#} {}",
            "",
            Printable(&error.advice())
        );
    }
    for command in &finding.commands {
        put!(out, "{:24}{DIM}>{DIM:#} {}", "", Printable(command));
    }
}
