//! The `.env` file.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Code, Error, Result, Source};

/// Reads `NAME=value` lines. Unlike in a shell nothing is expanded, so a password with `$` or `\` stays as typed.
pub(super) fn parse(path: &Path, text: String) -> Result<BTreeMap<String, String>> {
    let source = Source::new(path.display().to_string(), text);
    let mut variables = BTreeMap::new();
    let mut rest = source.text().trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        let start = source.text().len() - rest.len();
        if !rest.starts_with('#') {
            let (name, value) = assignment(&mut rest).ok_or_else(|| {
                let remedy = "Write `NAME=value`, with the whole value in one pair of quotes if it holds a `#`.";
                Error::new(Code::InvalidConfig, "this line of the `.env` file is not an assignment", remedy)
                    .at(&source.place(start..start))
            })?;
            variables.insert(name.to_owned(), value);
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    Ok(variables)
}

/// Takes one assignment off `rest`, up to the end of its line or the comment there.
fn assignment<'a>(rest: &mut &'a str) -> Option<(&'a str, String)> {
    let (name, after) = rest.strip_prefix("export ").unwrap_or(rest).split_once('=')?;
    let (name, after) = (name.trim_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    let value = if let Some(quote) = after.chars().next().filter(|c| matches!(c, '"' | '\'' | '`')) {
        let (value, after) = after.strip_prefix(quote)?.split_once(quote)?;
        *rest = after;
        if quote == '"' { value.replace("\\n", "\n").replace("\\r", "\r") } else { value.to_owned() }
    } else {
        let line = after.lines().next().unwrap_or_default();
        let value = line.split_once(" #").map_or(line, |(value, _)| value);
        *rest = after.strip_prefix(value)?;
        value.trim_end().to_owned()
    };
    let tail = rest.lines().next().unwrap_or_default().trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    (is_name && (tail.is_empty() || tail.starts_with('#'))).then_some((name, value))
}
