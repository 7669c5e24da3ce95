//! The readings of `get` as one table, for a terminal or a spreadsheet.

use indexmap::IndexSet;
use serde::Serialize;

use crate::base::text::{Name, Printable};
use crate::catalog::Menu;
use crate::engine::status::Reading;
use crate::error::{Error, Warning};
use crate::model::Fields;

/// One router in the JSON of `get`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadingJson<'a> {
    router_id: &'a str,
    menu: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    rows: &'a [Fields],
    #[serde(skip_serializing_if = "<[Warning]>::is_empty")]
    warnings: &'a [Warning],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

impl<'a> ReadingJson<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Self {
            router_id: &reading.router_id,
            menu: &reading.menu,
            // A router that was not read must not seem to have no rows.
            total: reading.error.is_none().then_some(reading.total),
            rows: &reading.rows,
            warnings: &reading.warnings,
            error: reading.error.as_ref(),
        }
    }
}

/// Every field that some row has a value for. Those that say which row it is come first, and the comment last.
fn columns<'a>(readings: &'a [Reading], menu: &Menu) -> Vec<&'a Name> {
    let mut names = IndexSet::new();
    for row in readings.iter().flat_map(|reading| &reading.rows) {
        names.extend(
            row.iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(name, _)| name),
        );
    }
    let mut leading = vec![".id", "name"];
    leading.extend(menu.group.iter().chain(&menu.key).map(Name::as_str));
    if menu.fields.is_empty() {
        leading.extend(menu.state.iter().map(Name::as_str));
    }
    let mut names: Vec<&Name> = names.into_iter().collect();
    names.sort_by_key(|name| {
        let place = leading.iter().position(|first| first == name);
        (place.unwrap_or(usize::MAX), *name == "comment", *name)
    });
    names
}

/// A heading, then a line for each row of each router. Every cell is safe to print.
pub fn rows(readings: &[Reading], menu: &Menu, fields: &[Name]) -> Vec<Vec<String>> {
    let columns = match fields {
        [] => columns(readings, menu),
        asked => asked.iter().collect(),
    };
    let mut heading = vec!["router".to_owned()];
    heading.extend(columns.iter().map(|name| Printable(name).to_string()));
    let mut lines = vec![heading];
    for reading in readings {
        for row in &reading.rows {
            let mut line = vec![Printable(&reading.router_id).to_string()];
            for name in &columns {
                line.push(row.get(name).map(ToString::to_string).unwrap_or_default());
            }
            lines.push(line);
        }
    }
    lines
}

/// A heading, then how many rows each router has.
pub fn totals(readings: &[Reading]) -> Vec<Vec<String>> {
    let mut lines = vec![vec!["router".to_owned(), "total".to_owned()]];
    for reading in readings.iter().filter(|reading| reading.error.is_none()) {
        lines.push(vec![
            Printable(&reading.router_id).to_string(),
            reading.total.to_string(),
        ]);
    }
    lines
}

/// A spreadsheet runs a cell that starts like a formula, and any client can choose its host name. An apostrophe
/// keeps such a cell text. Every cell is quoted, so that one with a `;` stays whole where that is the separator.
pub fn csv(lines: &[Vec<String>]) -> String {
    let mut text = String::new();
    for line in lines {
        let mut cells = Vec::new();
        for cell in line {
            let is_formula = cell
                .trim_start()
                .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            let guard = if is_formula { "'" } else { "" };
            cells.push(format!("\"{guard}{}\"", cell.replace('"', "\"\"")));
        }
        text += &cells.join(",");
        text.push('\n');
    }
    text
}
