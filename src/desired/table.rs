//! CSV as spreadsheets save it. No message repeats a cell.

use std::sync::Arc;

use minijinja::Value;

use super::expr::Record;
use crate::error::{Code, Error, Result, Source};
use crate::text::{Name, count};

/// The separator, and the length of Excel's `sep=;` line if there is one.
fn separator(text: &str) -> (u8, usize) {
    if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = text.as_bytes() {
        return (*named, "sep=;".len());
    }
    let commonest = |line: &str| {
        let unquoted = || line.split('"').step_by(2).flat_map(str::bytes);
        let counts = [b'\t', b';', b','].map(|mark| (unquoted().filter(|byte| *byte == mark).count(), mark));
        counts.into_iter().max_by_key(|(count, _)| *count).filter(|(count, _)| *count > 0)
    };
    // The second line is asked too, so that a title above the header is seen for what it is.
    let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(2);
    (lines.find_map(commonest).map_or(b',', |(_, mark)| mark), 0)
}

/// A record for each row, with the names of the first.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Value>> {
    let (separator, skipped) = separator(source.text());
    let body = source.text().get(skipped..).unwrap_or_default();
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(body.as_bytes());
    let (mut header, mut rows) = (None::<Vec<Name>>, Vec::new());
    let (mut record, mut from) = (csv::StringRecord::new(), 0);
    while reader.read_record(&mut record).map_err(|cause| Error::internal(cause.to_string()))? {
        let to = usize::try_from(reader.position().byte()).unwrap_or(body.len());
        let raw = body.get(from..to).unwrap_or_default().trim_start_matches(['\r', '\n']);
        let place = source.place(skipped + to - raw.len()..skipped + to);
        from = to;
        let fault = |message: String, remedy| Err(Error::new(Code::InvalidSyntax, message, remedy).at(&place));
        let cells: Vec<&str> = record.iter().map(str::trim).collect();
        if record.iter().any(|cell| cell.contains('\n')) && raw.matches('"').count() % 2 == 1 {
            return fault("a quote in this row is never closed".into(), "Close it. Inside a cell, a quote is doubled.");
        }
        if cells.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        let Some(names) = &header else {
            let mut seen = foldhash::HashSet::default();
            if let Some(at) = cells.iter().position(|name| !name.is_empty() && !seen.insert(name)) {
                return fault(format!("column {} has the name of an earlier one", at + 1), "Name each column once.");
            }
            header = Some(cells.into_iter().map(Name::from).collect());
            continue;
        };
        let is_named = |at: usize| names.get(at).is_some_and(|name| !name.is_empty());
        if let Some(at) = (0..cells.len()).find(|at| !cells[*at].is_empty() && !is_named(*at)) {
            let remedy = "The first row must name every column, so remove any title above it. Quote a cell that \
                          holds the separator.";
            return fault(format!("column {} has a value here, but no name in the first row", at + 1), remedy);
        }
        if (cells.len()..names.len()).any(is_named) {
            let message = format!("the row has {}, but the first row has {}", count(cells.len(), "cell"), names.len());
            return fault(message, "Add the missing separators, or remove the row if it is a note.");
        }
        let fields = names.iter().zip(cells).filter(|(name, _)| !name.is_empty());
        rows.push(Record::value(Some(place), fields.map(|(name, cell)| (name.clone(), cell.into()))));
    }
    if header.is_none() {
        let remedy = "Keep at least the row that names the columns.";
        return Err(Error::new(Code::InvalidSyntax, format!("{} is empty", source.name()), remedy));
    }
    Ok(rows)
}
