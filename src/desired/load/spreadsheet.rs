//! CSV as people and spreadsheets save it. No message repeats a cell.
//!
//! The *header* is the row that names the columns. *Titles* are the lines that some programs put above it.

use std::sync::Arc;

use csv::StringRecord;
use minijinja::Value;

use crate::base::text::Name;
use crate::base::words::count;
use crate::desired::expr::Record;
use crate::error::{Code, Error, Result, Source, Span};

/// How many rows are looked at to find the separator and the header.
const SAMPLE_ROWS: usize = 20;

/// A row that has something in it.
struct Line {
    cells: Vec<Name>,
    place: Span,
    follows_blank: bool,
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn starts_with(&self, prefix: &str) -> bool {
        self.cells
            .first()
            .is_some_and(|cell| cell.starts_with(prefix))
    }

    /// Excel's `sep=;`, or the `#TYPE System.Object` of PowerShell's `Export-Csv`.
    fn is_marker(&self) -> bool {
        let is_separator = self.starts_with("sep=") && self.cells[0].len() <= "sep=;".len();
        self.filled() == 1 && (is_separator || self.starts_with("#TYPE "))
    }

    /// Whether it has the names of `header` and nothing else, in any order and any case.
    fn repeats(&self, header: &Line) -> bool {
        let is_among = |cell: &Name, line: &Line| {
            cell.is_empty()
                || line
                    .cells
                    .iter()
                    .any(|other| other.eq_ignore_ascii_case(cell))
        };
        self.cells.iter().all(|cell| is_among(cell, header))
            && header.cells.iter().all(|name| is_among(name, self))
    }

    /// Whether it starts with a word that spreadsheets put before their sums.
    fn names_a_total(&self) -> bool {
        let first = self
            .cells
            .iter()
            .find(|cell| !cell.is_empty())
            .map_or("", |cell| cell.trim_end_matches(':'));
        ["total", "totals", "grand total", "sum"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word))
    }

    fn fault(&self, message: impl Into<String>, remedy: &str) -> Error {
        Error::new(Code::InvalidSyntax, message, remedy).at(&self.place)
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// The true separator is in the header and in every row below it, while a title or a cell may hold any other.
fn separator(text: &str) -> u8 {
    if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = text.as_bytes() {
        return *named;
    }
    let (mut best, mut best_score) = (b',', (0, 0));
    for mark in [b',', b';', b'\t'] {
        let sample = reader(text, mark)
            .into_records()
            .take(SAMPLE_ROWS)
            .flatten();
        let widths: Vec<usize> = sample.map(|record| record.len()).collect();
        // The longest run of rows that it splits. Between equals, the run whose first row it splits most.
        for run in widths.split(|width| *width < 2) {
            let score = (run.len(), run.first().copied().unwrap_or_default());
            if score > best_score {
                (best, best_score) = (mark, score);
            }
        }
    }
    best
}

fn lines(source: &Arc<Source>) -> Result<Vec<Line>> {
    let text = source.text();
    let mut reader = reader(text, separator(text));
    let (mut lines, mut record) = (Vec::new(), StringRecord::new());
    let (mut start, mut follows_blank) = (0, false);
    while reader
        .read_record(&mut record)
        .map_err(|cause| Error::internal(cause.to_string()))?
    {
        let end = usize::try_from(reader.position().byte()).unwrap_or(text.len());
        let raw = text
            .get(start..end)
            .unwrap_or_default()
            .trim_start_matches(['\r', '\n']);
        start = end;
        // The reader passes over empty lines.
        let before = &text[..end - raw.len()];
        follows_blank |=
            before.ends_with("\n\n") || before.ends_with("\n\r\n") || before.ends_with("\r\r");
        let line = Line {
            cells: record.iter().map(cell).collect(),
            place: source.place(before.len()..end),
            follows_blank,
        };
        if record.iter().any(|cell| cell.contains(['\n', '\r']))
            && raw.matches('"').count() % 2 == 1
        {
            return Err(line.fault(
                "a quote in this row is never closed",
                "Close it. Inside a cell, a quote is doubled.",
            ));
        }
        follows_blank = line.filled() == 0;
        if line.filled() > 0 && !line.is_marker() {
            lines.push(line);
        }
    }
    Ok(lines)
}

fn cell(typed: &str) -> Name {
    // Files that were joined with `cat` have their byte order marks inside.
    let text = typed.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    // The reader sees quotes only at the very start of a cell, so it leaves those of `a, "b"` in the text.
    if !typed.starts_with('"')
        && let Some(inside) = text
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
    {
        return inside.replace("\"\"", "\"").into();
    }
    text.into()
}

/// How many of the first lines are titles. Each is narrower than the header, and is a single cell, or starts with
/// `#`, or has a blank line between it and the header.
fn count_titles(lines: &[Line]) -> usize {
    // A header needs a row below it. Otherwise the last row of `name`, `ann`, `Doe, J` would pass for one.
    let candidates = lines.len().saturating_sub(1).min(SAMPLE_ROWS);
    for (at, header) in lines[..candidates].iter().enumerate().skip(1) {
        let is_title = |line: &Line| {
            line.filled() < header.filled()
                && (line.filled() == 1 || line.starts_with("#") || header.follows_blank)
        };
        let has_numbers = header
            .cells
            .iter()
            .any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        let covers_next_row = lines[at + 1].filled() <= header.filled();
        if !has_numbers && covers_next_row && lines[..at].iter().all(is_title) {
            return at;
        }
    }
    0
}

fn check_header(header: &Line) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    for (at, name) in header.cells.iter().enumerate() {
        if !name.is_empty() && !seen.insert(name) {
            return Err(header.fault(
                format!("column {} has the name of an earlier one", at + 1),
                "Name each column once.",
            ));
        }
    }
    Ok(())
}

fn record(header: &Line, line: &Line) -> Result<Value> {
    let is_named = |at: usize| header.cells.get(at).is_some_and(|name| !name.is_empty());
    for (at, cell) in line.cells.iter().enumerate() {
        if !cell.is_empty() && !is_named(at) {
            let message = format!(
                "column {} has a value here, but no name on line {}",
                at + 1,
                header.place.line()
            );
            let remedy = "That line must name every column; remove it if it is a title. Quote a cell that holds the \
                          separator.";
            return Err(line.fault(message, remedy));
        }
    }
    if (line.cells.len()..header.cells.len()).any(is_named) {
        let message = format!(
            "the row has {}, but the header has {}",
            count(line.cells.len(), "cell"),
            header.cells.len()
        );
        return Err(line.fault(
            message,
            "Add the missing separators, or remove the row if it is a note.",
        ));
    }
    let named = header
        .cells
        .iter()
        .zip(&line.cells)
        .filter(|(name, _)| !name.is_empty());
    Ok(Record::row(
        Some(line.place.clone()),
        named.map(|(name, cell)| (name.clone(), cell.as_str().into())),
    ))
}

/// A record for each row, with the names of the header.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Value>> {
    let lines = lines(source)?;
    let (titles, table) = lines.split_at(count_titles(&lines));
    let Some((mut header, body)) = table.split_first() else {
        let remedy = "Keep at least the row that names the columns.";
        return Err(Error::new(
            Code::InvalidSyntax,
            format!("{} is empty", source.name()),
            remedy,
        ));
    };
    check_header(header)?;
    if let [_, .., last] = body
        && last.names_a_total()
    {
        let remedy = "Remove it. If it is an ordinary row, move it above another one.";
        return Err(last.fault("the last row looks like the total of a spreadsheet", remedy));
    }
    let mut rows = Vec::with_capacity(body.len());
    // Joined files and paged reports repeat their titles and their header.
    for line in body {
        if line.repeats(header) {
            check_header(line)?;
            header = line;
        } else if !titles.iter().any(|title| title.cells == line.cells) {
            rows.push(record(header, line)?);
        }
    }
    Ok(rows)
}
