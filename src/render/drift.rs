//! Drift: which routers differ from the files, and in which menus.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{grouped, ids};
use crate::apply::{Report, Status};
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::Code;
use crate::plan::Counts;

pub const LEGEND: &str =
    "+ missing on the router, ~ different, > out of order, - not declared, ! would fail";

/// A wider table gets a line for each menu instead of a column.
const WIDEST: usize = 120;

/// A plan, with its steps counted by menu.
#[derive(Serialize)]
pub struct Drift<'a> {
    #[serde(flatten)]
    report: &'a Report,
    pub menus: IndexMap<&'a str, Counts>,
    /// How many of the catalog's menus the files neither declare nor own.
    #[serde(rename = "menusNotChecked")]
    not_checked: usize,
}

/// `+2 ~1`, in the signs of [`LEGEND`].
pub fn cell(counts: Counts) -> String {
    let Counts {
        create,
        update,
        moves,
        remove,
        would_fail,
    } = counts;
    let all = [
        ('+', create),
        ('~', update),
        ('>', moves),
        ('-', remove),
        ('!', would_fail),
    ];
    let some = all.into_iter().filter(|(_, number)| *number > 0);
    some.map(|(sign, number)| format!("{sign}{}", Number(number)))
        .collect::<Vec<_>>()
        .join(" ")
}

impl<'a> Drift<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut menus: IndexMap<&str, Counts> = IndexMap::new();
        for step in report.plan.steps.iter().filter(|step| step.is_change()) {
            menus.entry(&step.menu.path).or_default().count(step);
        }
        for menu in report
            .plan
            .problems
            .iter()
            .filter_map(|problem| problem.details.get("menu")?.as_str())
        {
            menus.entry(menu).or_default().would_fail += 1;
        }
        Self {
            report,
            menus,
            not_checked: report.plan.menus_not_checked,
        }
    }

    pub fn status(&self) -> String {
        match (self.report.status, self.report.failure()) {
            (Status::NoChange, _) => "clean".into(),
            (Status::WouldFail, Some(error)) if error.code == Code::UndeclaredRows => {
                "undeclared rows".into()
            }
            (Status::WouldFail, Some(error)) => format!("would fail ({})", error.code),
            (_, Some(error)) => format!("unknown ({})", error.code),
            (_, None) if self.report.plan.has_pending_guard => "guard pending".into(),
            (_, None) => "drifted".into(),
        }
    }
}

/// A heading, then routers by menus. Routers that differ alike share a row; the clean ones come last.
pub fn rows(reports: &[Report], verbose: bool) -> Vec<Vec<String>> {
    let alike = grouped(reports.iter().map(Drift::new), |drift| {
        (
            drift.status(),
            drift.menus.clone().into_iter().collect::<Vec<_>>(),
        )
    });
    let mut groups: Vec<_> = alike.into_iter().collect();
    groups.sort_by_key(|(_, group)| {
        (
            group[0].report.is_success(),
            group[0].report.status == Status::NoChange,
        )
    });
    let routers = |group: &[Drift<'_>]| {
        ids(
            &group.iter().map(|drift| drift.report).collect::<Vec<_>>(),
            if verbose { usize::MAX } else { 3 },
        )
    };
    let menus: IndexSet<&str> = groups
        .iter()
        .flat_map(|((_, cells), _)| cells)
        .map(|(menu, _)| *menu)
        .collect();
    let is_narrow = 50 + menus.iter().map(|menu| menu.len() + 2).sum::<usize>() <= WIDEST;

    let mut heading = vec!["ROUTERS".to_owned(), "STATUS".to_owned()];
    if is_narrow {
        heading.extend(menus.iter().map(|menu| Printable(menu).to_string()));
    } else {
        heading.extend(["MENU".to_owned(), "ROWS".to_owned()]);
    }
    let mut rows = vec![heading];
    for ((status, cells), group) in groups {
        let mut lead = vec![routers(&group), status];
        let first = &group[0];
        if is_narrow {
            let blank = if first.report.is_success() { "." } else { "?" };
            lead.extend(menus.iter().map(|menu| {
                first
                    .menus
                    .get(menu)
                    .map_or(blank.into(), |counts| cell(*counts))
            }));
        }
        if is_narrow || cells.is_empty() {
            rows.push(lead);
            continue;
        }
        for (menu, counts) in cells {
            let lead = std::mem::replace(&mut lead, vec![String::new(); 2]);
            rows.push([lead, vec![Printable(menu).to_string(), cell(counts)]].concat());
        }
    }
    rows
}

/// Says how many menus a hand edit could hide in. `None` if the files own them all.
pub fn not_checked(command: &str, reports: &[Report]) -> Option<String> {
    let counts = reports.iter().map(|report| report.plan.menus_not_checked);
    let most = counts.clone().max().filter(|most| *most > 0)?;
    let bound = if counts.min() == Some(most) {
        "did not look at"
    } else {
        "did not look at up to"
    };
    Some(format!(
        "{command} {bound} {} that the files neither declare nor own; `own: all` takes in every menu",
        count(most, "menu")
    ))
}

pub fn headline(reports: &[Report]) -> String {
    let kinds = [
        (Status::Changes, "drifted"),
        (Status::WouldFail, "would fail"),
        (Status::Error, "not checked"),
        (Status::NoChange, "clean"),
    ];
    if reports
        .iter()
        .all(|report| report.status == Status::NoChange)
    {
        return format!("No drift. {}", super::as_declared(reports)) + &super::left_out(reports);
    }
    super::tally(reports, &kinds) + &super::left_out(reports)
}
