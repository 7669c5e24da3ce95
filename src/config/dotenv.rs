//! The `.env` file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::reader;
use crate::error::{Code, Error, Result, Source};
use crate::yaml;

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 2] = [' ', '\t'];

/// The variables of a file. One that is not there has none.
pub(crate) fn read_variables(path: &Path) -> Result<BTreeMap<String, String>> {
    if reader::is_absent(path) {
        return Ok(BTreeMap::new());
    }
    parse(&yaml::read(path)?)
}

/// Reads `NAME=value` lines. The dotenv crates expand `$` and `\` in a password, and quote a bad line in their errors.
fn parse(source: &Arc<Source>) -> Result<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    let mut rest = source.text().trim_start();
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
        rest = rest
            .split_once(LINE_ENDS)
            .map_or("", |(_, next)| next.trim_start());
    }
    Ok(variables)
}

/// The line that gives `name` exactly this value, both here and in a shell that sources it.
pub(crate) fn assignment_line(name: &str, value: &str) -> String {
    format!("{name}='{}'\n", value.replace('\'', "'\\''"))
}

/// Up to the end of the line, or to the comment there.
fn uncommented(text: &str) -> &str {
    let line = text.split(LINE_ENDS).next().unwrap_or_default();
    let mut before_hashes = line.match_indices('#').map(|(at, _)| &line[..at]);
    before_hashes
        .find(|before| before.ends_with(char::is_whitespace))
        .unwrap_or(line)
}

/// Takes one assignment off `rest`, which is left on its last line.
fn assignment<'a>(rest: &mut &'a str) -> Option<(&'a str, String)> {
    let (name, after) = rest
        .strip_prefix("export ")
        .unwrap_or(rest)
        .split_once('=')?;
    let (name, typed) = (name.trim_matches(BLANKS), after.trim_start_matches(BLANKS));
    if name.is_empty()
        || !name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    {
        return None;
    }
    let Some(quote) = typed
        .chars()
        .next()
        .filter(|c| matches!(c, '"' | '\'' | '`'))
    else {
        return Some((name, uncommented(after).trim().to_owned()));
    };
    let (first_part, after_quote) = typed.strip_prefix(quote)?.split_once(quote)?;
    *rest = after_quote;
    let mut value = first_part.to_owned();
    if quote == '"' {
        value = value.replace("\\n", "\n").replace("\\r", "\r");
    }
    // A shell writes a quote inside single quotes as `'it'\''s'`.
    while quote == '\''
        && let Some(reopened) = rest.strip_prefix("\\''")
    {
        let (part, after_quote) = reopened.split_once(quote)?;
        value.extend(["'", part]);
        *rest = after_quote;
    }
    let tail = uncommented(rest).trim();
    (tail.is_empty() || tail.starts_with('#')).then_some((name, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_stay_as_typed_and_comments_stay_out() {
        for (typed, meant) in [
            (" pa$$w\\rd#1 # note", "pa$$w\\rd#1"),
            ("#1\t# note", "#1"),
            (" # note", ""),
            ("", ""),
            ("a b=c", "a b=c"),
            ("'x # \"y\"'# note", "x # \"y\""),
            ("\"1\\n2\n3\"", "1\n2\n3"),
        ] {
            for end in ["\n", "\r\n", "\r"] {
                let text = format!("# note{end}export A ={typed}{end}B=2");
                let variables = parse(&Source::new(".env", &*text)).unwrap();
                assert_eq!(Vec::from_iter(variables.values()), [meant, "2"], "{text:?}");
            }
        }
    }

    #[test]
    fn a_written_line_reads_back_as_its_value() {
        for value in [
            "",
            "it's",
            "''",
            "'\\''",
            " a\r\nb # c ",
            "`id` \"$HOME\" \\n",
        ] {
            let variables = parse(&Source::new(".env", assignment_line("A", value))).unwrap();
            assert_eq!(variables["A"], value);
        }
    }

    #[test]
    fn a_bad_line_is_named_and_not_quoted() {
        for bad in ["A=1\nhunter2\nB=2", "A=1\nB='hunter2", "A=1\nB='hunter2'x"] {
            let error = parse(&Source::new(".env", bad)).unwrap_err();
            assert_eq!(error.place.as_ref().unwrap().line(), 2);
            assert!(
                error.place.as_ref().unwrap().snippet().is_none()
                    && !format!("{error:?}").contains("hunter2")
            );
        }
    }
}
