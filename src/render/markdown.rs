//! Markdown for a pull request: the summary, then risks and errors, then the details, folded.
//!
//! Text from a file or a router appears only in code spans and fenced blocks, where it cannot become
//! markup, a link or a mention.

use indexmap::IndexMap;

use super::audit::{self, Audited};
use super::diagnostics::Findings;
use super::{drift, grouped, ids, pull, put, same_changes, same_outcomes, text, traffic};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::{Code, Error, WarningCode};
use crate::plan::{Plan, Step, Verb};
use crate::traffic::Change;

/// GitHub takes 65,536 characters. The rest is left for whatever a workflow adds.
const LONGEST_PAGE: usize = 60_000;
const LONGEST_LINE: usize = 400;
/// Of a table, and of each kind of risk.
const MOST_ROWS: usize = 25;

#[derive(Default)]
pub struct Page {
    text: String,
    is_cut: bool,
}

fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_LINE);
    format!(
        "{}{}",
        &text[..end],
        if end < text.len() { "..." } else { "" }
    )
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(least, usize::max),
    )
}

fn code(text: &str) -> String {
    let text = shortened(&Printable(text).to_string());
    let ticks = ticks(&text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    if text.is_empty() {
        text
    } else {
        format!("{ticks}{pad}{text}{pad}{ticks}")
    }
}

fn table_line(row: &[String]) -> String {
    let mut line = String::from("|");
    for cell in row {
        let is_heading = cell
            .chars()
            .all(|c| c.is_ascii_uppercase() || " ()".contains(c));
        if is_heading {
            line += &format!(" {cell} |");
        } else {
            // A bar ends a cell even inside a code span.
            line += &format!(" {} |", code(&cell.replace('|', "\\x7C")));
        }
    }
    line + "\n"
}

/// An item under one of the page's risks.
#[derive(PartialEq, Eq, Hash)]
enum RiskLine {
    /// Of an error or a warning. It is compared whole, and shortened only to be shown.
    Message(String),
    Markdown(String),
}

fn lockout_lines(plan: &Plan) -> Vec<RiskLine> {
    let mut lines = Vec::new();
    for error in plan.errors().filter(|error| error.code == Code::Lockout) {
        lines.push(RiskLine::Message(error.message.clone()));
    }
    for warning in &plan.warnings {
        if matches!(
            warning.code,
            WarningCode::Tolerated(Code::Lockout)
                | WarningCode::LockoutPossible
                | WarningCode::Unguarded
        ) {
            lines.push(RiskLine::Message(warning.message.clone()));
        }
    }
    lines
}

/// A line such as "2 rows in `/ip/pool`: `a, b`" for each menu with steps that are meant.
fn rows_by_menu(plan: &Plan, is_meant: fn(&Step) -> bool) -> Vec<RiskLine> {
    let meant = plan.steps.iter().filter(|step| is_meant(step));
    let mut lines = Vec::new();
    for (menu, steps) in grouped(meant, |&step| step.menu.path.as_str()) {
        let labels = super::listed(steps.iter().map(|step| step.view.label.as_str()), 5);
        let rows = count(steps.len(), "row");
        lines.push(RiskLine::Markdown(format!(
            "{rows} in {}: {}",
            code(menu),
            code(&labels)
        )));
    }
    lines
}

impl Page {
    pub fn new(title: &str, simulated: bool) -> Self {
        let mut page = Self::default();
        page.push(&format!(
            "### mikromcp {title}{}",
            if simulated {
                " (simulated routers)"
            } else {
                ""
            }
        ));
        page
    }

    fn room(&self) -> usize {
        LONGEST_PAGE.saturating_sub(self.text.len())
    }

    /// A paragraph of our own words, if it fits.
    pub fn push(&mut self, block: &str) {
        if block.len() > self.room() {
            self.is_cut = true;
        } else {
            put!(&mut self.text, "{}\n", block.trim_end());
        }
    }

    /// Terminal text in a fenced block of at most `most` bytes, folded if it has a `summary`.
    fn block(&mut self, summary: Option<&str>, language: &str, text: &str, most: usize) {
        /// Fences and tags at their longest.
        const FRAME: usize = 2 * LONGEST_LINE + 200;
        if text.is_empty() {
            return;
        }
        let plain = anstream::adapter::strip_str(text).to_string();
        let mut room = most
            .min(self.room())
            .saturating_sub(FRAME + summary.map_or(0, str::len));
        let mut body = String::new();
        let mut lines = plain.trim_end().lines();
        while let Some(line) = lines.next() {
            // In a diff, a sign is coloured only in the first column.
            let line = match line.strip_prefix("  ") {
                Some(unindented) if language == "diff" => shortened(unindented),
                _ => shortened(line),
            };
            let Some(left) = room.checked_sub(line.len() + 1) else {
                self.is_cut = true;
                if body.is_empty() {
                    return;
                }
                put!(
                    &mut body,
                    "... and {} more lines",
                    Number(lines.count() + 1)
                );
                break;
            };
            room = left;
            put!(&mut body, "{line}");
        }
        let ticks = ticks(&body, 3);
        let block = format!("{ticks}{language}\n{body}{ticks}");
        self.push(&summary.map_or_else(
            || block.clone(),
            |it| format!("<details><summary>{it}</summary>\n\n{block}\n\n</details>"),
        ));
    }

    pub fn findings(&mut self, findings: &Findings<'_>) {
        self.block(None, "text", &findings.text(false), LONGEST_PAGE / 3);
    }

    /// The first row is the heading. At most `most` others are shown.
    pub fn table(&mut self, rows: &[Vec<String>], most: usize) {
        let Some((heading, rows)) = rows.split_first().filter(|(_, rows)| !rows.is_empty()) else {
            return;
        };
        let mut table = table_line(heading) + &"|---".repeat(heading.len()) + "|\n";
        let mut shown = 0;
        for row in rows.iter().take(most) {
            if table.len() >= self.room() / 2 {
                break;
            }
            table += &table_line(row);
            shown += 1;
        }
        self.push(&table);
        if shown < rows.len() {
            self.push(&format!("And {}.", count(rows.len() - shown, "more row")));
        }
    }

    fn list(&mut self, items: impl ExactSizeIterator<Item = String>) {
        let left_out = items.len().saturating_sub(MOST_ROWS);
        let mut list = String::new();
        for item in items.take(MOST_ROWS) {
            put!(&mut list, "- {item}");
        }
        if left_out > 0 {
            put!(&mut list, "- and {} more", Number(left_out));
        }
        self.push(&list);
    }

    /// One table for all routers. A line that several share is listed once.
    fn traffic(&mut self, reports: &[Report], verbose: bool) {
        let mut routers_of: IndexMap<Vec<String>, Vec<&Report>> = IndexMap::new();
        let mut left_out = 0;
        for report in reports {
            let lines = report.plan.traffic.as_deref().unwrap_or_default();
            let (shown, more) = traffic::shown(lines, verbose);
            left_out += more;
            for line in shown {
                let change = match line.change {
                    Some(Change::Opened) => "OPENED",
                    Some(Change::Closed) => "CLOSED",
                    _ => "REDIRECTED",
                };
                let cells = [
                    change,
                    &line.from,
                    &line.to,
                    &line.services_in_words(),
                    &line.detail,
                ];
                let routers = routers_of.entry(cells.map(String::from).into());
                routers.or_default().push(report);
            }
        }
        if !reports.iter().any(|report| report.plan.affects_traffic) {
            return;
        }
        self.push("#### Traffic");
        if routers_of.is_empty() {
            return self.push(&traffic::nothing_shown(left_out));
        }
        let heading = ["CHANGE", "FROM", "TO", "SERVICES", "WHY"].map(String::from);
        let mut rows = vec![heading.to_vec()];
        let is_fleet = reports.len() > 1;
        rows[0].extend(is_fleet.then(|| "ROUTERS".to_owned()));
        for (mut row, routers) in routers_of {
            row.extend(is_fleet.then(|| ids(&routers, 3)));
            rows.push(row);
        }
        self.table(&rows, 2 * MOST_ROWS);
        if left_out > 0 {
            let lines = count(left_out, "lesser line");
            self.push(&format!("The JSON format has {lines} more."));
        }
    }

    fn risks(&mut self, reports: &[Report]) {
        self.risk("Lock-out", reports, lockout_lines);
        self.risk("Cut-over", reports, |plan| {
            let pause = text::cut_over(plan).map(RiskLine::Markdown);
            let rows = rows_by_menu(plan, Step::is_cut_over);
            pause.into_iter().chain(rows).collect()
        });
        self.risk("Irreversible", reports, |plan| {
            rows_by_menu(plan, |step| step.irreversible)
        });
        self.risk("Removals", reports, |plan| {
            rows_by_menu(plan, |step| step.verb == Verb::Remove && step.is_change())
        });
    }

    /// A section with the `lines` of every plan. One that several routers share is listed once.
    fn risk(&mut self, title: &str, reports: &[Report], lines: fn(&Plan) -> Vec<RiskLine>) {
        let mut routers_of: IndexMap<RiskLine, Vec<&Report>> = IndexMap::new();
        for report in reports {
            for line in lines(&report.plan) {
                routers_of.entry(line).or_default().push(report);
            }
        }
        if routers_of.is_empty() {
            return;
        }
        self.push(&format!("#### :warning: {title}"));
        self.list(routers_of.into_iter().map(|(line, routers)| {
            let mut item = match line {
                RiskLine::Message(message) => code(&message),
                RiskLine::Markdown(markdown) => markdown,
            };
            if reports.len() > 1 {
                item += &format!(" on {}", code(&ids(&routers, 3)));
            }
            item
        }));
    }

    fn errors(&mut self, reports: &[Report], of_run: Option<&Error>) {
        let mut errors = Findings::errors(reports);
        errors.add_errors(None, of_run);
        if errors.error_count() > 0 {
            self.push("#### :x: Errors");
            self.findings(&errors);
        }
    }

    fn details(&mut self, reports: &[Report], verbose: bool) {
        let mut warnings = Findings::warnings(reports, |report| &report.plan.warnings);
        for report in reports {
            let router = (reports.len() > 1).then_some(report.router_id.as_str());
            warnings.add_warnings(router, &report.warnings);
        }
        self.block(
            Some(&count(warnings.iter().count(), "warning")),
            "text",
            &warnings.text(false),
            LONGEST_PAGE / 6,
        );
        let groups = same_changes(reports);
        for (index, group) in groups.iter().enumerate() {
            let escape = |c: char| {
                if c.is_alphanumeric() || " ,-.".contains(c) {
                    c.into()
                } else {
                    format!("&#{};", u32::from(c))
                }
            };
            let routers: String = shortened(&ids(group, 4)).chars().map(escape).collect();
            let summary = format!(
                "<code>{routers}</code>: {}",
                super::counts(group[0].plan.summary(), false)
            );
            let mut listing = String::new();
            text::listing(&mut listing, &group[0].plan, verbose);
            // One long plan must leave room for those after it.
            self.block(
                Some(&summary),
                "diff",
                &listing,
                self.room() / (groups.len() - index).min(4),
            );
        }
    }

    pub fn finish(mut self) -> String {
        if self.is_cut {
            self.text +=
                "This was cut to fit a comment. The text and JSON formats have all of it.\n";
        }
        self.text.trim_end().to_owned() + "\n"
    }
}

/// Plans, or the outcomes of an apply.
pub fn reports(mut page: Page, reports: &[Report], error: Option<&Error>, verbose: bool) -> String {
    let proved = traffic::proved(reports.iter().map(|report| report.plan.proved).sum());
    page.push(&format!("**{}**{proved}", text::headline(reports)));
    page.traffic(reports, verbose);
    let outcomes = same_outcomes(reports)
        .into_iter()
        .map(|(outcome, group)| vec![ids(&group, 4), outcome]);
    page.table(
        &[
            vec![vec!["ROUTERS".into(), "OUTCOME".into()]],
            outcomes.collect(),
        ]
        .concat(),
        MOST_ROWS,
    );
    page.risks(reports);
    page.errors(reports, error);
    page.block(
        None,
        "text",
        &(text::aftermath(reports, false) + &text::journals(reports, "")),
        LONGEST_PAGE / 4,
    );
    page.details(reports, verbose);
    page.finish()
}

pub fn audits(
    mut page: Page,
    routers: &[Audited],
    findings: &Findings,
    errors: &Findings,
) -> String {
    page.push(&format!("**{}**", audit::headline(routers)));
    page.findings(errors);
    page.findings(findings);
    for (ids, audited) in audit::alike(routers, false) {
        page.push(&format!("#### New connections through {}", code(&ids)));
        page.table(&audit::matrix(audited).unwrap_or_default(), MOST_ROWS);
        let mut rows = vec![
            ["FROM", "TO", "SERVICES", "DETAIL"]
                .map(String::from)
                .to_vec(),
        ];
        for line in audit::details(audited) {
            let cells = [
                &line.from,
                &line.to,
                &line.services_in_words(),
                &line.detail,
            ];
            rows.push(cells.map(String::from).into());
        }
        page.table(&rows, 4 * MOST_ROWS);
    }
    page.finish()
}

pub fn drift(mut page: Page, reports: &[Report], verbose: bool) -> String {
    page.push(&format!("**{}**", drift::headline(reports)));
    if let Some(caveat) = drift::not_checked("drift", reports) {
        page.push(&format!("Note: {caveat}."));
    }
    page.table(&drift::rows(reports, verbose), 8 * MOST_ROWS);
    if reports.iter().any(|report| !report.plan.steps.is_empty()) {
        page.push(&code(drift::LEGEND));
    }
    page.errors(reports, None);
    page.details(reports, verbose);
    page.finish()
}

pub fn pull(
    mut page: Page,
    outcomes: &[pull::Outcome],
    headline: &str,
    findings: &Findings,
) -> String {
    page.push(&format!("**{headline}**"));
    let mut rows = vec![["ROUTER", "ON THE ROUTER"].map(String::from).to_vec()];
    for outcome in outcomes {
        for change in &outcome.changes {
            rows.push(vec![outcome.router_id.clone(), change.sentence()]);
        }
    }
    page.table(&rows, 8 * MOST_ROWS);
    page.findings(findings);
    for file in outcomes.iter().flat_map(|outcome| &outcome.files) {
        // A block takes its text as a plan has it, which is indented.
        let indented: String = file
            .diff
            .lines()
            .map(|line| format!("  {line}\n"))
            .collect();
        page.block(None, "diff", &indented, LONGEST_PAGE / 4);
    }
    page.finish()
}
