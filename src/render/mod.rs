//! Reports as people and other programs read them. Everything here returns text and prints nothing.
//!
//! There is a file for each format (`text`, `markdown`, `graph`) and for each kind of result that is no plan. A *finding*
//! is an error or a warning (`diagnostics`). A *group* is the routers of a run that have the same steps or the same
//! outcome, and so are listed once.
//!
//! Text for terminals carries colour codes, which the output stream drops where they are not wanted.

pub mod audit;
pub mod checks;
pub mod diagnostics;
pub mod doctor;
pub mod drift;
mod fields;
pub mod graph;
pub mod history;
pub mod markdown;
pub mod pull;
pub mod reference;
pub mod status;
pub mod text;
pub mod trace;
pub mod traffic;

use std::hash::Hash;

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use serde::Serialize;

use crate::apply::{Report, Status};
use crate::base::text::Printable;
use crate::base::words::{Number, count, first_of};
use crate::error::{Code, Error};
use crate::plan::{Difference, Step, Summary, Verb};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr) => { $out.push('\n') };
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
        $out.push('\n');
    }};
}
pub(crate) use put;

/// The `formatVersion` of all JSON output.
pub const FORMAT_VERSION: u32 = 1;

/// The JSON document of every command that is about routers.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a, R> {
    format_version: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    simulated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<&'a str>,
    routers: &'a [R],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

impl<'a, R> Document<'a, R> {
    pub fn new(routers: &'a [R], simulated: bool, error: Option<&'a Error>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            simulated,
            run_id: None,
            routers,
            error,
        }
    }
}

impl<'a> Document<'a, Report> {
    /// With the id of the run, if the reports are of applies that wrote something.
    pub fn of_reports(reports: &'a [Report], simulated: bool, error: Option<&'a Error>) -> Self {
        Self {
            run_id: run_id(reports),
            ..Self::new(reports, simulated, error)
        }
    }
}

fn run_id(reports: &[Report]) -> Option<&str> {
    reports.iter().find_map(|report| report.run_id.as_deref())
}

/// `items` by `key`, in the order of first appearance.
pub fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

/// All that a listing shows of a step. Two routers can share a listing although they would write different secrets.
#[derive(PartialEq, Eq, Hash)]
struct Appearance<'a> {
    menu: &'a str,
    verb: Verb,
    label: &'a str,
    note: Option<&'a str>,
    diff: &'a [Difference],
    failure: Option<&'a Code>,
    irreversible: bool,
    is_cut_over: bool,
}

fn appearance(step: &Step) -> Appearance<'_> {
    Appearance {
        menu: &step.menu.path,
        verb: step.verb,
        label: &step.view.label,
        note: step.view.note.as_deref(),
        diff: &step.view.diff,
        failure: step.error.as_ref().map(|error| &error.code),
        irreversible: step.irreversible,
        is_cut_over: step.is_cut_over(),
    }
}

/// The routers that have steps, with those that have the same ones together.
pub fn same_changes(reports: &[Report]) -> Vec<Vec<&Report>> {
    let with_steps = reports
        .iter()
        .filter(|report| !report.plan.steps.is_empty());
    let groups = grouped(with_steps, |&report| {
        let steps: Vec<_> = report.plan.steps.iter().map(appearance).collect();
        let guard = report.plan.guard_script.as_ref();
        (
            steps,
            Vec::from_iter(report.plan.traffic.iter().flatten().map(|line| {
                (
                    &line.from,
                    &line.to,
                    line.change,
                    &line.services,
                    &line.detail,
                )
            })),
            guard.map(|guard| (&guard.steps, guard.has_scheduler)),
            report.checks.iter().map(|it| &it.name).collect::<Vec<_>>(),
        )
    });
    groups.into_values().collect()
}

/// The routers with the same status, the same counts and the same kind of failure.
fn same_outcomes(reports: &[Report]) -> Vec<(String, Vec<&Report>)> {
    let mut groups: Vec<_> = grouped(reports, |report| outcome(report))
        .into_iter()
        .collect();
    groups.sort_by_key(|(_, group)| (group[0].is_success(), group[0].status == Status::NoChange));
    groups
}

/// `3 routers: 2 with changes, 1 in error.`
fn tally(reports: &[Report], kinds: &[(Status, &str)]) -> String {
    let parts = kinds.iter().filter_map(|(status, words)| {
        let number = reports
            .iter()
            .filter(|report| report.status == *status)
            .count();
        (number > 0).then(|| format!("{number} {words}"))
    });
    format!(
        "{}: {}.",
        count(reports.len(), "router"),
        parts.collect::<Vec<_>>().join(", ")
    )
}

/// A router's status in a few words.
fn outcome(report: &Report) -> String {
    let code = || {
        report
            .failure()
            .map_or_else(String::new, |error| format!(" ({})", error.code))
    };
    match report.status {
        Status::NoChange => "no changes".into(),
        Status::Changes => counts(report.plan.summary(), false),
        Status::Applied => counts(report.plan.summary(), true),
        Status::Skipped => "skipped".into(),
        status => format!("{}{}", words(status, report.is_rollback), code()),
    }
}

/// A rollback is an apply of its own, but people ask what became of the change that it was to undo.
pub fn words(status: Status, is_rollback: bool) -> String {
    match status {
        Status::Applied if is_rollback => "rolled back".into(),
        Status::RolledBack if is_rollback => "not rolled back".into(),
        status => status.to_string().replace('_', " "),
    }
}

/// `2 to create, 1 to remove`, or once done `2 created, 1 removed`.
fn counts(Summary { steps, .. }: Summary, is_done: bool) -> String {
    let all = [
        (steps.create, "to create", "created"),
        (steps.update, "to update", "updated"),
        (steps.moves, "to move", "moved"),
        (steps.remove, "to remove", "removed"),
        (steps.would_fail, "would fail", "would fail"),
    ];
    let some = all.iter().filter(|(number, ..)| *number > 0);
    let parts = some.map(|(number, ahead, done)| {
        format!("{} {}", Number(*number), if is_done { done } else { ahead })
    });
    parts.collect::<Vec<_>>().join(", ")
}

fn sign(verb: Verb) -> (char, Style) {
    match verb {
        Verb::Create => ('+', GREEN),
        Verb::Update => ('~', YELLOW),
        Verb::Move => ('>', CYAN),
        Verb::Remove => ('-', RED),
    }
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>, most: usize) -> String {
    let total = names.len();
    first_of(names.map(Printable), total, most)
}

fn most_named(verbose: bool) -> usize {
    if verbose { usize::MAX } else { 8 }
}

pub fn ids(group: &[&Report], most: usize) -> String {
    listed(group.iter().map(|report| report.router_id.as_str()), most)
}

/// Cells in aligned columns, the first row being the heading. They must be safe to print.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        // A row's last cell pushes nothing to its right, however long it is.
        let padded = row.iter().take(row.len().saturating_sub(1));
        for (width, cell) in widths.iter_mut().zip(padded) {
            *width = cell.chars().count().max(*width).min(200);
        }
    }
    let out = &mut String::new();
    for (index, row) in rows.iter().enumerate() {
        let line: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        let style = if index == 0 { BOLD } else { Style::new() };
        put!(out, "{style}{}{style:#}", line.trim_end());
    }
    std::mem::take(out)
}

/// What a green result says of its routers. It claims no more than was seen.
fn as_declared(reports: &[Report]) -> String {
    let routers = crate::base::words::count(reports.len(), "router");
    if reports.iter().any(|report| report.plan.left_out > 0) {
        format!("{routers} as declared in the chosen menus.")
    } else if reports.iter().any(has_unseen_values) {
        format!("{routers} as declared, apart from values that could not be compared.")
    } else {
        format!("{routers} as declared.")
    }
}

/// ` 3 steps in other menus left out.`, or nothing.
fn left_out(reports: &[Report]) -> String {
    match reports.iter().map(|report| report.plan.left_out).sum() {
        0 => String::new(),
        steps => format!(" {} in other menus left out.", count(steps, "step")),
    }
}

/// Whether the files give a value that the router will not show, such as a user's password.
fn has_unseen_values(report: &Report) -> bool {
    report
        .all_warnings()
        .any(|warning| warning.is(crate::error::WarningCode::NotComparable))
}
