//! Plans and their outcomes, for a terminal.

use std::collections::HashMap;

use super::{
    BOLD, DIM, GREEN, RED, YELLOW, counts, fields, grouped, ids, listed, most_named, outcome, put,
    same_changes, same_outcomes, sign, words,
};
use crate::apply::{Report, State, Status};
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::Code;
use crate::plan::{Plan, Step, Summary, Verb};

/// More alike steps than this in one menu are folded, down to the first `KEPT`.
const FOLDED_PAST: usize = 40;
const KEPT: usize = 10;

/// How many of `total` alike things to show.
fn kept(total: usize, verbose: bool) -> usize {
    if verbose || total <= FOLDED_PAST {
        total
    } else {
        KEPT
    }
}

/// The steps of every router. Routers with the same steps share one listing.
pub fn steps(reports: &[Report], verbose: bool) -> String {
    let out = &mut String::new();
    for group in same_changes(reports) {
        let size = if group.len() > 1 {
            format!(" ({} routers, the same changes)", Number(group.len()))
        } else {
            String::new()
        };
        put!(
            out,
            "{BOLD}Plan for {}{BOLD:#}{size}\n",
            ids(&group, most_named(verbose))
        );
        listing(out, &group[0].plan, verbose);
        let traffic = super::traffic::section(&group[0].plan, verbose);
        if !traffic.is_empty() {
            put!(out, "{traffic}");
        }
    }
    std::mem::take(out)
}

/// Steps are folded only with their like, so that no removal hides behind creations, nor a failure behind successes.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    verb: Verb,
    irreversible: bool,
    is_cut_over: bool,
    is_change: bool,
    fails: bool,
    fails_by_another: bool,
}

fn likeness(step: &Step) -> Likeness {
    let failure = step.error.as_ref().map(|error| &error.code);
    Likeness {
        verb: step.verb,
        irreversible: step.irreversible,
        is_cut_over: step.is_cut_over(),
        is_change: step.is_change(),
        fails: failure.is_some(),
        fails_by_another: failure == Some(&Code::DependencyFailed),
    }
}

/// The steps of one plan, menu by menu.
pub(super) fn listing(out: &mut String, plan: &Plan, verbose: bool) {
    for (menu, steps) in grouped(&plan.steps, |&step| &step.menu.path) {
        put!(out, "{BOLD}{}{BOLD:#}", Printable(menu));
        let alike = grouped(steps.iter().copied(), |step| likeness(step));
        let mut seen: HashMap<Likeness, usize> = HashMap::new();
        for step in steps {
            let total = alike.get(&likeness(step)).map_or(0, Vec::len);
            let earlier = seen.entry(likeness(step)).or_default();
            if *earlier < kept(total, verbose) {
                title(out, step);
                fields::write(out, step, verbose);
            } else if *earlier == KEPT {
                let (sign, style) = sign(step.verb);
                put!(
                    out,
                    "  {style}{sign}{style:#} {DIM}... and {} more (--verbose shows them){DIM:#}",
                    Number(total - KEPT)
                );
            }
            *earlier += 1;
        }
        put!(out);
    }
    if let Some(line) = cut_over(plan) {
        put!(out, "{line}\n");
    }
    if let Some(line) = guard(plan) {
        put!(out, "{line}\n");
    }
    if let Some(line) = super::checks::planned(plan) {
        put!(out, "{line}\n");
    }
}

fn title(out: &mut String, step: &Step) {
    let name = if step.view.label.is_empty() {
        "settings"
    } else {
        &step.view.label
    };
    if !step.is_change() {
        return put!(out, "  {DIM}= {}{DIM:#}", Printable(name));
    }
    let (sign, style) = sign(step.verb);
    let note = step.view.note.as_ref().map_or_else(String::new, |note| {
        format!("  {DIM}({}){DIM:#}", Printable(note))
    });
    let mark = match &step.error {
        Some(error) => format!("  {RED}[would fail: {}]{RED:#}", error.code),
        None if step.irreversible => format!("  {YELLOW}[irreversible]{YELLOW:#}"),
        None if step.is_cut_over() => format!("  {YELLOW}[cut-over]{YELLOW:#}"),
        None => String::new(),
    };
    put!(
        out,
        "  {style}{sign}{style:#} {}{note}{mark}",
        Printable(name)
    );
}

/// That the connection will pause, in one line.
pub fn cut_over(plan: &Plan) -> Option<String> {
    let steps: Vec<&Step> = plan.steps.iter().filter(|it| it.is_cut_over()).collect();
    let scripts = steps.chunk_by(|a, b| a.shares_cut_over_with(b)).count();
    let scripts = match scripts {
        0 => return None,
        1 => "one script".to_owned(),
        several => count(several, "script"),
    };
    Some(format!(
        "Cut-over: {} run as {scripts} on the router, and the connection will pause.",
        count(steps.len(), "step")
    ))
}

/// What the guard covers, in one line.
pub(super) fn guard(plan: &Plan) -> Option<String> {
    let revert = plan.guard_script.as_ref()?;
    if plan.would_fail() {
        return None;
    }
    let menus = grouped(
        revert.steps.iter().filter_map(|at| plan.steps.get(*at)),
        |&step| step.menu.path.as_str(),
    );
    let who = if revert.has_scheduler {
        "the router reverts"
    } else {
        "a background job tries to revert"
    };
    let steps = count(revert.steps.len(), "step");
    let menus = listed(menus.keys().copied(), 3);
    let and_checks = if plan.checks.is_empty() {
        ""
    } else {
        " and the checks pass"
    };
    Some(format!(
        "Guard: unless a new login works afterwards{and_checks}, {who} {steps} in {menus}."
    ))
}

/// ` 41 unchanged, 2 unmanaged.`
fn left_alone(summary: Summary) -> String {
    match (summary.unchanged, summary.unmanaged) {
        (0, 0) => String::new(),
        (0, unmanaged) => format!(" {} unmanaged.", Number(unmanaged)),
        (unchanged, 0) => format!(" {} unchanged.", Number(unchanged)),
        (unchanged, unmanaged) => format!(
            " {} unchanged, {} unmanaged.",
            Number(unchanged),
            Number(unmanaged)
        ),
    }
}

/// How the routers that have been planned fared, while others are still awaited.
pub fn so_far(finished: &[Report], awaited: &[&str]) -> String {
    let out = &mut String::new();
    for (outcome, group) in same_outcomes(finished) {
        put!(out, "{}: {outcome}", ids(&group, most_named(false)));
    }
    put!(
        out,
        "{BOLD}note:{BOLD:#} still waiting for {}",
        listed(awaited.iter().copied(), most_named(false))
    );
    std::mem::take(out)
}

/// The last lines of a plan, or of an apply.
pub fn summary(reports: &[Report], verbose: bool) -> String {
    let out = &mut String::new();
    match reports {
        [] => put!(out, "No changes. No router falls to this run."),
        [report] => one_summary(out, report),
        _ => {
            put!(out, "{BOLD}{}{BOLD:#}", headline(reports));
            let groups = same_outcomes(reports);
            let width = groups
                .iter()
                .map(|(outcome, _)| outcome.len())
                .max()
                .unwrap_or(0);
            for (outcome, group) in groups {
                let style = match group[0].status {
                    Status::NoChange | Status::Applied => GREEN,
                    Status::Changes | Status::Skipped => YELLOW,
                    _ => RED,
                };
                put!(
                    out,
                    "  {:>5}  {style}{outcome:width$}{style:#}  {}",
                    group.len(),
                    ids(&group, most_named(verbose))
                );
            }
        }
    }
    std::mem::take(out)
}

pub(super) fn headline(reports: &[Report]) -> String {
    let is_rollback = reports.iter().any(|report| report.is_rollback);
    let kinds = [
        (Status::Failed, "failed"),
        (Status::RolledBack, &words(Status::RolledBack, is_rollback)),
        (Status::Error, "in error"),
        (Status::WouldFail, "would fail"),
        (Status::Skipped, "skipped"),
        (Status::Applied, &words(Status::Applied, is_rollback)),
        (Status::Changes, "with changes"),
        (Status::NoChange, "unchanged"),
    ];
    if reports
        .iter()
        .all(|report| report.status == Status::NoChange)
    {
        return format!("No changes. {}", super::as_declared(reports)) + &super::left_out(reports);
    }
    super::tally(reports, &kinds) + &super::left_out(reports)
}

fn one_summary(out: &mut String, report: &Report) {
    let id = Printable(&report.router_id);
    let summary = report.plan.summary();
    let left_out = super::left_out(std::slice::from_ref(report));
    let rest = left_alone(summary) + &left_out + &super::traffic::proved(report.plan.proved);
    match report.status {
        Status::NoChange if super::has_unseen_values(report) => {
            put!(
                out,
                "No changes.{rest} Some values could not be compared, and may differ."
            );
        }
        Status::NoChange => put!(out, "{GREEN}No changes.{GREEN:#}{rest}"),
        Status::Changes => put!(out, "{BOLD}Plan:{BOLD:#} {}.{rest}", counts(summary, false)),
        Status::Applied if report.is_rollback => put!(
            out,
            "{GREEN}Rolled back on {id}:{GREEN:#} {}.",
            outcome(report)
        ),
        Status::RolledBack if report.is_rollback => {
            put!(
                out,
                "{RED}The rollback failed.{RED:#} {id} still has the change."
            );
        }
        Status::Failed if report.is_rollback => put!(
            out,
            "{RED}The rollback failed.{RED:#} {id} may still have the change, or some of it."
        ),
        Status::Applied => put!(
            out,
            "{GREEN}Applied to {id}:{GREEN:#} {}.{left_out}",
            outcome(report)
        ),
        Status::WouldFail => put!(
            out,
            "{RED}The plan for {id} would fail.{RED:#} Nothing was written."
        ),
        Status::RolledBack => put!(
            out,
            "{RED}The apply failed and was undone.{RED:#} {id} is as it was."
        ),
        Status::Failed => put!(
            out,
            "{RED}The apply failed.{RED:#} Some of it remains on {id}, or may."
        ),
        _ => put!(out, "{RED}Nothing was written to {id}.{RED:#}"),
    }
}

/// What became of the checks, and of every step of each apply that failed after writing.
pub fn aftermath(reports: &[Report], verbose: bool) -> String {
    let out = &mut super::checks::after_apply(reports, verbose);
    let states = [
        (State::Failed, "Failed"),
        (State::Unknown, "Sent, but not known to have landed"),
        (State::Done, "Done, and still in place"),
        (State::Undone, "Done, then undone"),
        (State::Skipped, "Not run"),
    ];
    for report in reports
        .iter()
        .filter(|report| matches!(report.status, Status::Failed | Status::RolledBack))
    {
        for (state, words) in states {
            let steps = report.plan.steps.iter().zip(&report.outcomes);
            let steps: Vec<_> = steps
                .filter(|(step, outcome)| step.is_change() && outcome.state == state)
                .collect();
            if steps.is_empty() {
                continue;
            }
            put!(
                out,
                "{BOLD}{words} on {}{BOLD:#} ({})",
                Printable(&report.router_id),
                count(steps.len(), "step")
            );
            let shown = kept(steps.len(), verbose);
            for (step, _) in &steps[..shown] {
                let (sign, style) = sign(step.verb);
                let mark = if step.irreversible && state == State::Done {
                    "  [irreversible]"
                } else {
                    ""
                };
                put!(
                    out,
                    "  {style}{sign}{style:#} {}{mark}",
                    Printable(&step.title())
                );
            }
            if shown < steps.len() {
                put!(
                    out,
                    "  {DIM}... and {} more (--verbose shows them){DIM:#}",
                    Number(steps.len() - shown)
                );
            }
            put!(out);
        }
    }
    std::mem::take(out)
}

/// The journal ids, and how to use them. `flags` are those that a rollback must repeat.
pub fn journals(reports: &[Report], flags: &str) -> String {
    let out = &mut String::new();
    let written: Vec<_> = reports
        .iter()
        .filter_map(|report| Some((report, report.journal_id.as_ref()?)))
        .collect();
    let can_be_undone = reports.iter().any(Report::can_be_undone);
    match written[..] {
        [] => {}
        [(_, id)] if !can_be_undone => put!(out, "Journal: {id}"),
        [(_, id)] => put!(out, "Journal: {id}. To undo: mikromcp rollback {id}{flags}"),
        _ if written.len() > KEPT => put!(
            out,
            "Journals: `mikromcp history` lists all {}.",
            Number(written.len())
        ),
        _ => {
            if can_be_undone {
                put!(out, "Journals (to undo one: mikromcp rollback ID{flags})");
            } else {
                put!(out, "Journals");
            }
            for (report, id) in &written {
                put!(out, "  {id}  {}", Printable(&report.router_id));
            }
        }
    }
    if written.len() > 1
        && can_be_undone
        && let Some(run) = super::run_id(reports)
    {
        // After a rollback that got only so far, "undo all" would read as the way to finish it.
        let purpose = if reports.iter().any(|report| report.is_rollback) {
            "put the change back"
        } else {
            "undo all"
        };
        put!(
            out,
            "Run: {run}. To {purpose}: mikromcp rollback {run}{flags}"
        );
    }
    std::mem::take(out)
}

/// The question before an apply of `reports`.
pub fn question(reports: &[&Report]) -> String {
    let steps = || {
        reports
            .iter()
            .flat_map(|report| &report.plan.steps)
            .filter(|step| step.is_change())
    };
    if steps().next().is_none() {
        return format!(
            "Run the guard that an unfinished apply left on {}?",
            ids(reports, 3)
        );
    }
    let removals = steps().filter(|step| step.verb == Verb::Remove).count();
    let removals = if removals > 0 {
        format!(" ({})", count(removals, "removal"))
    } else {
        String::new()
    };
    format!(
        "Apply {}{removals} to {}?",
        count(steps().count(), "change"),
        ids(reports, 3)
    )
}
