//! An audit for a terminal: the matrix of who reaches what, and the lines that spell it out.

use serde::Serialize;

use super::traffic::write_lines;
use super::{BOLD, DIM, grouped, listed, most_named, put};
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::{Error, Result, Warning};
use crate::traffic::{Audit, Line, folded};

/// A matrix with more interfaces than this is wider than a terminal.
const MOST_COLUMNS: usize = 10;
const MOST_LINES: usize = 60;

const LEGEND: &str = "(-: nothing arrives. some, ?: see below. An uplink's column is its neighbours, without the internet.)";

/// One router's audit, or why it has none.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audited {
    pub router_id: String,
    /// `clean`, `findings` or `error`.
    pub status: &'static str,
    #[serde(flatten)]
    pub audit: Option<Audit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The findings again, in the form in which errors and warnings are shown.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

impl Audited {
    pub fn new(router_id: String, outcome: Result<Audit>) -> Self {
        let findings = outcome.iter().flat_map(|audit| folded(&audit.findings));
        let warnings: Vec<Warning> = findings.map(|it| it.warning()).collect();
        Self {
            router_id,
            status: match (&outcome, warnings.is_empty()) {
                (Err(_), _) => "error",
                (Ok(_), true) => "clean",
                (Ok(_), false) => "findings",
            },
            warnings,
            error: outcome.as_ref().err().cloned(),
            audit: outcome.ok(),
        }
    }
}

/// The heading and the rows of the matrix. `None` if it would be too wide.
pub fn matrix(audit: &Audit) -> Option<Vec<Vec<String>>> {
    if audit.interfaces.is_empty() || audit.interfaces.len() > MOST_COLUMNS {
        return None;
    }
    let names = || audit.interfaces.iter().map(|it| Printable(it).to_string());
    let fixed = ["FROM", "router", "internet"].map(String::from);
    let mut rows = vec![fixed.into_iter().chain(names()).collect::<Vec<_>>()];
    for (name, cells) in names().zip(&audit.matrix) {
        let cells = cells.iter().map(|cell| (*cell).to_owned());
        rows.push(std::iter::once(name).chain(cells).collect());
    }
    Some(rows)
}

/// The lines that say more than the matrix does.
pub fn details(audit: &Audit) -> Vec<&Line> {
    let mut lines: Vec<&Line> = audit.reach.iter().collect();
    if matrix(audit).is_some() {
        lines.retain(|line| !line.certain || line.services != ["all"] || !line.detail.is_empty());
    }
    lines
}

/// Who reaches what through one router.
pub fn reach(audit: &Audit, verbose: bool) -> String {
    let out = &mut String::new();
    if let Some(rows) = matrix(audit) {
        put!(out, "{}", super::table(&rows).trim_end());
        put!(out, "{DIM}{LEGEND}{DIM:#}\n");
    }
    let mut lines = details(audit);
    let more = if verbose {
        0
    } else {
        lines.len().saturating_sub(MOST_LINES)
    };
    lines.truncate(lines.len() - more);
    write_lines(out, &lines);
    if more > 0 {
        let more = Number(more);
        put!(
            out,
            "  {DIM}... and {more} more (--verbose shows them){DIM:#}"
        );
    }
    if audit.reach.is_empty() {
        put!(out, "No new connection arrives anywhere.");
    }
    out.trim_end().to_owned() + "\n"
}

/// The audits that read alike, with the ids of their routers.
pub fn alike(routers: &[Audited], verbose: bool) -> Vec<(String, &Audit)> {
    let audited = routers
        .iter()
        .filter_map(|it| Some((it.router_id.as_str(), it.audit.as_ref()?)));
    let groups = grouped(audited, |(_, audit)| reach(audit, true));
    let named = groups.into_values().map(|group| {
        let ids = listed(group.iter().map(|(id, _)| *id), most_named(verbose));
        (ids, group[0].1)
    });
    named.collect()
}

pub fn text(routers: &[Audited], verbose: bool) -> String {
    let out = &mut String::new();
    for (ids, audit) in alike(routers, verbose) {
        put!(out, "{BOLD}New connections through {ids}{BOLD:#}\n");
        put!(out, "{}", reach(audit, verbose));
    }
    std::mem::take(out)
}

/// `2 findings.`, and how many routers could not be audited.
pub fn headline(routers: &[Audited]) -> String {
    let findings: usize = routers.iter().map(|router| router.warnings.len()).sum();
    let failed = routers.iter().filter(|it| it.error.is_some()).count();
    match (findings, failed) {
        (0, 0) => "No findings.".into(),
        (_, 0) => format!("{}.", count(findings, "finding")),
        _ if failed == routers.len() => "Nothing could be audited.".into(),
        _ => format!(
            "{}, and {} not audited.",
            count(findings, "finding"),
            count(failed, "router")
        ),
    }
}
