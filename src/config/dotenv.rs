//! The `.env` file.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::reader;
use crate::base::words::single_quoted;
use crate::error::{Code, Error, Result, Source};
use crate::yaml;

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 2] = [' ', '\t'];

/// A file of `NAME=value` lines. Setting a variable leaves all else in it as it was typed.
///
/// The dotenv crates expand `$` and `\` in a password, and quote a bad line in their errors.
#[derive(Default)]
pub(crate) struct DotEnv {
    text: String,
    /// The last assignment of each, which is the one that counts.
    variables: BTreeMap<String, Variable>,
    comments: HashSet<String>,
}

struct Variable {
    value: String,
    /// Where the value stands in the text, with its quotes.
    typed: Range<usize>,
}

impl DotEnv {
    /// A file that is not there is empty.
    pub fn read(path: &Path) -> Result<Self> {
        if reader::is_absent(path) {
            return Ok(Self::default());
        }
        Self::parse(&yaml::read(path)?)
    }

    fn parse(source: &Arc<Source>) -> Result<Self> {
        let text = source.text();
        let mut variables = BTreeMap::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let start = text.len() - rest.len();
            if !rest.starts_with('#') {
                let (name, variable) = assignment(text, start).ok_or_else(|| {
                    let message = "this line of the `.env` file is not an assignment";
                    let remedy = "Write `NAME=value`, with the whole value in one pair of quotes if it holds a `#`.";
                    Error::new(Code::InvalidConfig, message, remedy).at(&source.place(start..start))
                })?;
                rest = &text[variable.typed.end..];
                variables.insert(name.to_owned(), variable);
            }
            rest = rest
                .split_once(LINE_ENDS)
                .map_or("", |(_, next)| next.trim_start());
        }
        let comments = text.lines().filter(|line| line.starts_with('#'));
        Ok(Self {
            text: text.to_owned(),
            variables,
            comments: comments.map(String::from).collect(),
        })
    }

    /// With the secrets in the clear.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    pub fn into_values(self) -> BTreeMap<String, String> {
        let variables = self.variables.into_iter();
        variables.map(|(name, it)| (name, it.value)).collect()
    }

    /// Gives `name` exactly this value, both here and in a shell that sources the file.
    pub fn set(&mut self, name: &str, value: &str) {
        let quoted = single_quoted(value);
        let start = match self.variables.get(name) {
            Some(old) if old.value == value => return,
            Some(old) => self.replace(old.typed.clone(), &quoted),
            None => self.add_line(&format!("{name}={quoted}")) + name.len() + 1,
        };
        let variable = Variable {
            value: value.to_owned(),
            typed: start..start + quoted.len(),
        };
        self.variables.insert(name.to_owned(), variable);
    }

    /// Adds a comment of one line, unless the file has it.
    pub fn add_comment(&mut self, comment: &str) {
        let line = format!("# {comment}");
        if self.comments.insert(line.clone()) {
            self.add_line(&line);
        }
    }

    /// Returns where the line starts.
    fn add_line(&mut self, line: &str) -> usize {
        if !self.text.is_empty() && !self.text.ends_with(LINE_ENDS) {
            self.text.push('\n');
        }
        let start = self.text.len();
        self.text.extend([line, "\n"]);
        start
    }

    /// Returns where `new` starts.
    fn replace(&mut self, old: Range<usize>, new: &str) -> usize {
        self.text.replace_range(old.clone(), new);
        for Variable { typed, .. } in self.variables.values_mut() {
            if typed.start > old.end {
                let start = typed.start - old.len() + new.len();
                *typed = start..start + typed.len();
            }
        }
        old.start
    }
}

/// Up to the end of the line, or to the comment there.
fn uncommented(text: &str) -> &str {
    let line = text.split(LINE_ENDS).next().unwrap_or_default();
    let mut before_hashes = line.match_indices('#').map(|(at, _)| &line[..at]);
    before_hashes
        .find(|before| before.ends_with(char::is_whitespace))
        .unwrap_or(line)
}

/// The assignment that begins at the offset `start` of `text`.
fn assignment(text: &str, start: usize) -> Option<(&str, Variable)> {
    let line = &text[start..];
    let (name, after) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')?;
    let name = name.trim_matches(BLANKS);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    if name.is_empty() || !name.chars().all(is_plain) {
        return None;
    }
    let start = text.len() - after.len();
    let (value, length) = match after.trim_start_matches(BLANKS).chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => quoted_value(after, quote)?,
        _ => {
            let typed = uncommented(after).trim_end();
            (typed.trim_start().to_owned(), typed.len())
        }
    };
    let typed = start..start + length;
    Some((name, Variable { value, typed }))
}

/// The value between the first `quote` of `typed` and the one that closes it, and the length up to there.
fn quoted_value(typed: &str, quote: char) -> Option<(String, usize)> {
    let (_, inside) = typed.split_once(quote)?;
    let (first_part, mut rest) = inside.split_once(quote)?;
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
        rest = after_quote;
    }
    let tail = uncommented(rest).trim();
    (tail.is_empty() || tail.starts_with('#')).then_some((value, typed.len() - rest.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<DotEnv> {
        DotEnv::parse(&Source::new(".env", text))
    }

    #[test]
    fn setting_a_variable_changes_nothing_else() {
        let mut file =
            parse("# ISP\nA=1\nexport A = \"x\ny\" # old\r\nB= # ask Ann\n\nC=a$b\nD=4").unwrap();
        for (name, value) in [
            ("A", "2"),
            ("E", "5"),
            ("C", "a$b"),
            ("B", "it's"),
            ("D", ""),
            ("E", "6"),
        ] {
            file.set(name, value);
        }
        file.add_comment("ISP");
        assert_eq!(
            file.text(),
            "# ISP\nA=1\nexport A ='2' # old\r\nB='it'\\''s' # ask Ann\n\nC=a$b\nD=''\nE='6'\n"
        );
    }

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
                let variables = parse(&text).unwrap().into_values();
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
            let mut file = DotEnv::default();
            file.set("A", value);
            assert_eq!(parse(file.text()).unwrap().into_values()["A"], value);
        }
    }

    #[test]
    fn a_bad_line_is_named_and_not_quoted() {
        for bad in ["A=1\nhunter2\nB=2", "A=1\nB='hunter2", "A=1\nB='hunter2'x"] {
            let error = parse(bad).err().unwrap();
            assert_eq!(error.place.as_ref().unwrap().line(), 2);
            assert!(
                error.place.as_ref().unwrap().snippet().is_none()
                    && !format!("{error:?}").contains("hunter2")
            );
        }
    }
}
