//! Markdown for a pull request: the summary, then risks and errors, then the details, folded.
//!
//! Text from a file or a router appears only in code spans and fenced blocks, where it cannot become
//! markup, a link or a mention.

use super::diagnostics::Findings;
use super::{drift, grouped, ids, put, same_changes, same_outcomes, text};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::{Code, Error, WarningCode};
use crate::plan::{Step, Verb};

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
    let (ticks, pad) = (ticks(&text, 1), if text.contains('`') { " " } else { "" });
    if text.is_empty() {
        text
    } else {
        format!("{ticks}{pad}{text}{pad}{ticks}")
    }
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
        let (mut body, mut lines) = (String::new(), plain.trim_end().lines());
        while let Some(line) = lines.next() {
            // In a diff, a sign is coloured only in the first column.
            let line = shortened(
                line.strip_prefix("  ")
                    .filter(|_| language == "diff")
                    .unwrap_or(line),
            );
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
        // A bar ends a cell even inside a code span.
        let cell = |text: &String| match text
            .chars()
            .all(|c| c.is_ascii_uppercase() || " ()".contains(c))
        {
            true => text.clone(),
            false => code(&text.replace('|', "\\x7C")),
        };
        let line = |row: &[String]| {
            format!(
                "| {} |\n",
                row.iter().map(cell).collect::<Vec<_>>().join(" | ")
            )
        };
        let mut table = line(heading) + &"|---".repeat(heading.len()) + "|\n";
        let mut shown = 0;
        while let Some(row) = rows
            .get(shown)
            .filter(|_| shown < most && table.len() < self.room() / 2)
        {
            table += &line(row);
            shown += 1;
        }
        self.push(&table);
        if shown < rows.len() {
            self.push(&format!("And {}.", count(rows.len() - shown, "more row")));
        }
    }

    fn list(&mut self, items: impl ExactSizeIterator<Item = String>) {
        let (left_out, mut list) = (items.len().saturating_sub(MOST_ROWS), String::new());
        items
            .take(MOST_ROWS)
            .for_each(|item| put!(&mut list, "- {item}"));
        if left_out > 0 {
            put!(&mut list, "- and {} more", Number(left_out));
        }
        self.push(&list);
    }

    fn risks(&mut self, reports: &[Report]) {
        let on = |routers: Vec<&Report>| {
            if reports.len() > 1 {
                format!(" on {}", code(&ids(&routers, 3)))
            } else {
                String::new()
            }
        };
        let cuts = reports.iter().flat_map(|report| {
            let certain = report
                .plan
                .errors()
                .filter(|error| error.code == Code::Lockout)
                .map(|error| &error.message);
            let doubts = report.plan.warnings.iter().filter(|it| {
                matches!(
                    it.code,
                    WarningCode::Tolerated(Code::Lockout)
                        | WarningCode::LockoutPossible
                        | WarningCode::Unguarded
                )
            });
            certain
                .chain(doubts.map(|warning| &warning.message))
                .map(move |message| (message, report))
        });
        let cuts = grouped(cuts, |(message, _)| *message);
        if !cuts.is_empty() {
            self.push("#### :warning: Lock-out");
            self.list(
                cuts.into_iter()
                    .map(|(message, all)| code(message) + &on(all.iter().map(|it| it.1).collect())),
            );
        }
        let is_removal: fn(&Step) -> bool = |step| step.verb == Verb::Remove && step.is_change();
        for (title, is_meant) in [
            (
                "Irreversible",
                (|step| step.irreversible) as fn(&Step) -> bool,
            ),
            ("Removals", is_removal),
        ] {
            let by_menu = reports.iter().flat_map(|report| {
                let menus = grouped(
                    report.plan.steps.iter().filter(|step| is_meant(step)),
                    |&step| step.menu.path.as_str(),
                );
                menus.into_iter().map(move |(menu, steps)| {
                    let rows = super::listed(steps.iter().map(|step| step.view.label.as_str()), 5);
                    (
                        format!(
                            "{} in {}: {}",
                            count(steps.len(), "row"),
                            code(menu),
                            code(&rows)
                        ),
                        report,
                    )
                })
            });
            let alike = grouped(by_menu, |(line, _)| line.clone());
            if !alike.is_empty() {
                self.push(&format!("#### :warning: {title}"));
                self.list(
                    alike
                        .into_iter()
                        .map(|(line, all)| line + &on(all.iter().map(|it| it.1).collect())),
                );
            }
        }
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
        reports.iter().for_each(|it| {
            warnings.add_warnings((reports.len() > 1).then_some(&*it.router_id), &it.warnings)
        });
        self.block(
            Some(&count(warnings.iter().count(), "warning")),
            "text",
            &warnings.text(false),
            LONGEST_PAGE / 6,
        );
        let groups = same_changes(reports);
        for (at, group) in groups.iter().enumerate() {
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
                self.room() / (groups.len() - at).min(4),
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
    page.push(&format!("**{}**", text::headline(reports)));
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

pub fn drift(mut page: Page, reports: &[Report], verbose: bool) -> String {
    page.push(&format!("**{}**", drift::headline(reports)));
    page.table(&drift::rows(reports, verbose), 8 * MOST_ROWS);
    if reports.iter().any(|report| !report.plan.steps.is_empty()) {
        page.push(&code(drift::LEGEND));
    }
    page.errors(reports, None);
    page.details(reports, verbose);
    page.finish()
}
