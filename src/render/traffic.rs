//! What a plan does to traffic, for a terminal.

use anstyle::Style;

use super::{BOLD, DIM, GREEN, RED, YELLOW, put};
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::plan::Plan;
use crate::traffic::{Change, Line};

/// More lines than this are a wall, which nobody reads.
const MOST_LINES: usize = 20;
const MOST_MINOR: usize = 3;

/// Longer ends and services push the next column aside, and do not widen it for all.
const WIDEST_COLUMN: usize = 44;

/// What is said in place of all lines, of which `minor` were left out.
pub fn nothing_shown(minor: usize) -> String {
    if minor == 0 {
        return "No connection is opened, closed or redirected.".into();
    }
    format!(
        "Nothing changes but {}, such as forged sources (--verbose shows them).",
        count(minor, "corner case")
    )
}

fn sign(line: &Line) -> (&'static str, Style) {
    match line.change {
        Some(Change::Opened) => ("+", GREEN),
        Some(Change::Closed) => ("-", RED),
        Some(Change::Redirected) => ("~", YELLOW),
        None => ("", Style::new()),
    }
}

/// The lines to show, and how many are left out. Minor ones are shown only if there is nothing else to say.
pub fn shown(lines: &[Line], verbose: bool) -> (Vec<&Line>, usize) {
    let mut shown: Vec<&Line> = lines.iter().collect();
    if !verbose {
        if lines.iter().any(|line| !line.minor) {
            shown.retain(|line| !line.minor);
            shown.truncate(MOST_LINES);
        } else if lines.len() > MOST_MINOR {
            shown.retain(|line| line.rule.is_some());
            shown.truncate(MOST_MINOR);
        }
    }
    let left_out = lines.len() - shown.len();
    (shown, left_out)
}

/// What is said in place of the lines that [`shown`] leaves out.
fn left_out(lines: &[Line], left_out: usize) -> String {
    let minor = lines.iter().filter(|line| line.minor).count();
    if left_out == minor {
        format!(
            "and {}, such as forged sources",
            count(left_out, "corner case")
        )
    } else {
        format!("and {} more", Number(left_out))
    }
}

pub(super) fn write_lines(out: &mut String, lines: &[&Line]) {
    let cells: Vec<[String; 2]> = lines
        .iter()
        .map(|line| {
            let ends = format!("{} -> {}", Printable(&line.from), Printable(&line.to));
            [ends, line.services_in_words()]
        })
        .collect();
    let [ends_width, services_width] = [0, 1].map(|column| {
        let aligned = lines.iter().zip(&cells).filter(|(line, _)| !line.ports);
        let widths = aligned.map(|(_, row)| row[column].chars().count());
        widths.filter(|it| *it <= WIDEST_COLUMN).max().unwrap_or(0)
    });
    for (line, [ends, services]) in lines.iter().zip(cells) {
        let (sign, style) = sign(line);
        let lead = if sign.is_empty() {
            String::new()
        } else {
            format!("{style}{sign}{style:#} ")
        };
        let detail = Printable(&line.detail);
        if line.ports {
            put!(out, "  {lead}{detail}");
            continue;
        }
        let row = format!("  {lead}{ends:ends_width$}   {services:services_width$}   {detail}");
        put!(out, "{}", row.trim_end());
    }
}

/// The end of a plan that can affect traffic; empty for any other.
pub fn section(plan: &Plan, verbose: bool) -> String {
    let out = &mut String::new();
    let Some(lines) = plan.traffic.as_ref().filter(|_| plan.affects_traffic) else {
        return String::new();
    };
    put!(out, "{BOLD}Traffic{BOLD:#}");
    let (shown, more) = shown(lines, verbose);
    write_lines(out, &shown);
    if shown.is_empty() {
        put!(out, "  {}", nothing_shown(more));
    } else if more > 0 {
        put!(
            out,
            "  {DIM}... {} (--verbose shows them){DIM:#}",
            left_out(lines, more)
        );
    }
    std::mem::take(out)
}

/// ` 3 expectations hold.`, or nothing.
pub fn proved(number: usize) -> String {
    match number {
        0 => String::new(),
        1 => " 1 expectation holds.".into(),
        _ => format!(" {} hold.", count(number, "expectation")),
    }
}
