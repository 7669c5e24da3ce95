//! Checks: those that a plan will run, and what became of them.

use super::{BOLD, DIM, GREEN, RED, listed, put};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::base::words::count;
use crate::engine::checks::{Checked, Verdict};
use crate::live::{CheckResult, CheckStatus};
use crate::plan::Plan;

/// The line of a plan that names its checks.
pub(super) fn planned(plan: &Plan) -> Option<String> {
    if plan.checks.is_empty() || !plan.has_changes() || plan.would_fail() {
        return None;
    }
    let names: Vec<String> = plan.checks.iter().map(ToString::to_string).collect();
    let names = listed(names.iter().map(String::as_str), 5);
    Some(format!(
        "Checks: {names}. If one fails, the apply is undone."
    ))
}

fn word(status: CheckStatus) -> &'static str {
    match status {
        CheckStatus::Passed => "passed",
        CheckStatus::Failed => "FAILED",
        CheckStatus::Skipped => "skipped",
    }
}

fn listing(out: &mut String, router_id: &str, results: &[CheckResult]) {
    put!(out, "{BOLD}Checks on {}{BOLD:#}", Printable(router_id));
    for result in results {
        let style = match result.status {
            CheckStatus::Passed => GREEN,
            CheckStatus::Failed => RED,
            CheckStatus::Skipped => DIM,
        };
        let mut line = format!(
            "  {style}{:7}{style:#}  {}",
            word(result.status),
            result.name
        );
        if !result.seen.is_empty() {
            line += &format!("  {DIM}({}){DIM:#}", result.seen);
        }
        match (result.failed_before, result.status) {
            (Some(true), CheckStatus::Failed) => line += "  [failed before too]",
            (Some(true), CheckStatus::Passed) => line += "  [failed before]",
            _ => {}
        }
        put!(out, "{line}");
    }
    put!(out);
}

/// The checks of applies. Of a fleet, only the routers on which one failed are listed, unless `verbose`.
pub(super) fn after_apply(reports: &[Report], verbose: bool) -> String {
    let mut out = String::new();
    for report in reports {
        let has = |status| report.checks.iter().any(|result| result.status == status);
        let is_wanted = verbose || reports.len() == 1;
        if has(CheckStatus::Failed) || (is_wanted && has(CheckStatus::Passed)) {
            listing(&mut out, &report.router_id, &report.checks);
        }
    }
    out
}

/// The checks of `mikromcp check`, listed as in [`after_apply`].
pub fn text(routers: &[Checked], verbose: bool) -> String {
    let mut out = String::new();
    for router in routers.iter().filter(|router| !router.checks.is_empty()) {
        if verbose || routers.len() == 1 || router.status == Verdict::Failed {
            listing(&mut out, &router.router_id, &router.checks);
        }
    }
    out
}

/// A heading, and a row for each check of each router, with those that failed first.
pub fn rows(routers: &[Checked]) -> Vec<Vec<String>> {
    let mut results = Vec::new();
    for router in routers {
        results.extend(
            router
                .checks
                .iter()
                .map(|result| (&router.router_id, result)),
        );
    }
    results.sort_by_cached_key(|(_, result)| result.status == CheckStatus::Passed);
    let mut rows = vec![
        ["ROUTER", "CHECK", "STATUS", "SEEN"]
            .map(String::from)
            .to_vec(),
    ];
    for (id, result) in results {
        let status = word(result.status).to_lowercase();
        rows.push(vec![
            id.clone(),
            result.name.clone(),
            status,
            result.seen.clone(),
        ]);
    }
    rows
}

/// `3 routers: 1 failed, 2 passed.`
pub fn headline(routers: &[Checked]) -> String {
    let kinds = [
        (Verdict::Failed, "failed"),
        (Verdict::Error, "not checked"),
        (Verdict::Passed, "passed"),
        (Verdict::NoChecks, "without checks"),
    ];
    let mut parts = Vec::new();
    for (verdict, words) in kinds {
        match routers
            .iter()
            .filter(|router| router.status == verdict)
            .count()
        {
            0 => {}
            number => parts.push(format!("{number} {words}")),
        }
    }
    if parts.is_empty() {
        return "No router falls to this run.".into();
    }
    format!("{}: {}.", count(routers.len(), "router"), parts.join(", "))
}
