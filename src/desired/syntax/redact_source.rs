//! Which parts of a state file an error or a diff may not quote.

use std::ops::Range;
use std::path::Path;

use super::document::{BLOCK_KEYS, FILE_KEYS};
use super::form::is_phrase;
use super::menu::{menu_or_unknown, menu_path};
use super::readable::readable_code;
use crate::base::words::closest;
use crate::catalog::{Menu, Trait};
use crate::desired::expr::{CLOSE, OPEN};
use crate::error::{Error, Result, Source};
use crate::rsc::scanner;
use crate::yaml::{self, Entry, Node, Parsed, Value};

/// Where the secrets of a file may be, for the review of an edit.
#[derive(Default)]
pub struct Redaction {
    outside_scripts: Vec<Range<usize>>,
    /// Each as it reads, and where it is written.
    scripts: Vec<(String, Range<usize>)>,
}

/// Lets errors quote `source`, without its secrets and its scripts.
pub fn allow(source: &Source, parsed: &Parsed) -> Redaction {
    let mut hidden = Hidden {
        text: source.text(),
        ranges: Vec::new(),
        is_in_vars: false,
        in_scripts: Vec::new(),
        scripts: Vec::new(),
    };
    if parsed.broken {
        for place in parsed
            .problems
            .iter()
            .filter_map(|problem| problem.place.as_ref())
        {
            hidden.line(place.bytes().start);
        }
    }
    for document in &parsed.documents {
        let Some(entries) = document.as_map() else {
            hidden.all(document);
            continue;
        };
        for Entry { key, node, .. } in entries {
            if key.starts_with('/') {
                hidden.rows(&menu_or_unknown(&menu_path(key)), node);
            } else if key == "vars" || key == "params" {
                hidden.vars(node);
            } else if key == "use" {
                hidden.uses(node);
            } else if !FILE_KEYS.contains(&key.as_str()) {
                hidden.all(node);
            }
        }
    }
    source.allow_quoting([&hidden.ranges[..], &hidden.in_scripts].concat());
    Redaction {
        outside_scripts: hidden.ranges,
        scripts: hidden.scripts,
    }
}

/// A whole state file, as it may be shown to someone who may not see secrets.
pub fn quotable_text(path: &Path) -> Result<String> {
    let source = yaml::read(path)?;
    let parsed = yaml::parse(&source);
    // Past a mistake, nothing is known of where the secrets are.
    Error::all(parsed.problems.iter().cloned())?;
    allow(&source, &parsed);
    let mut text = String::new();
    for line in source.quotable_text().unwrap_or_default().lines() {
        let comment = line.find(" #").or(line.starts_with('#').then_some(0));
        match comment {
            Some(start) if may_be_an_old_row(&line[start..]) => {
                text += &line[..start];
                text += " # (hidden)";
            }
            _ => text += line,
        }
        text.push('\n');
    }
    Ok(text)
}

/// A row or a command that was commented out still has its password.
fn may_be_an_old_row(comment: &str) -> bool {
    comment.contains([':', '='])
}

impl Redaction {
    /// The file line for line. A script shows all but its likely secrets.
    pub fn for_review(&self, outline: &yaml::Outline) -> String {
        let text = &outline.text;
        let mut hidden = self.outside_scripts.clone();
        for (script, written) in &self.scripts {
            hidden.extend(places(
                scanner::find(script.as_bytes()),
                script,
                text,
                written.clone(),
            ));
        }
        // Only true comments count. A `#` in a script must not hide the commands behind it from the reviewer.
        for comment in &outline.comments {
            if may_be_an_old_row(&text[comment.clone()]) {
                hidden.push(comment.start + 1..comment.end);
            }
        }
        let mut by_line = Vec::new();
        for range in hidden {
            let mut start = range.start;
            for line in text.get(range).unwrap_or_default().split(['\n', '\r']) {
                let indentation = line.len() - line.trim_start().len();
                by_line.push(start + indentation..start + line.trim_end().len());
                start += line.len() + 1;
            }
        }
        let source = Source::new("", text);
        source.allow_quoting(by_line);
        source.quotable_text().unwrap_or_default()
    }
}

/// Where the `secrets` of a `value` are, which is `written` there in `text`. If quoting has respelled one, all of it counts.
fn places(
    secrets: Vec<Range<usize>>,
    value: &str,
    text: &str,
    written: Range<usize>,
) -> Vec<Range<usize>> {
    let source = text.get(written.clone()).unwrap_or_default();
    let mut ranges = Vec::new();
    for secret in secrets {
        match value.get(secret) {
            Some(secret) if secret.starts_with(OPEN) => {}
            Some(secret) if source.contains(secret) => {
                for (at, _) in source.match_indices(secret) {
                    ranges.push(written.start + at..written.start + at + secret.len());
                }
            }
            _ => return vec![written],
        }
    }
    ranges
}

/// A field that is secret, often holds secrets, or is a slip of the pen away from one that is.
fn is_guarded(menu: &Menu, name: &str) -> bool {
    if let Some(field) = menu.field(name) {
        return field.may_hold_secret() || field.is(Trait::Private);
    }
    let guarded = menu
        .fields
        .keys()
        .map(|name| name.as_str())
        .filter(|name| is_guarded(menu, name));
    let usual = ["password", "passphrase", "secret", "pwd", "pin"];
    !name.starts_with('$')
        && (menu.is_secret(&name.to_lowercase()) || closest(name, guarded.chain(usual)).is_some())
}

struct Hidden<'a> {
    text: &'a str,
    ranges: Vec<Range<usize>>,
    /// The values at hand are vars, which are only suspected of being secret.
    is_in_vars: bool,
    /// What is hidden of scripts, which `ranges` leaves out.
    in_scripts: Vec<Range<usize>>,
    scripts: Vec<(String, Range<usize>)>,
}

impl Hidden<'_> {
    /// Any var or parameter could feed a secret, in this file or in another.
    fn vars(&mut self, node: &Node) {
        self.is_in_vars = true;
        self.all(node);
        self.is_in_vars = false;
    }

    fn uses(&mut self, node: &Node) {
        for item in node.one_or_many() {
            for entry in item.as_map().unwrap_or_default() {
                let is_code = matches!(entry.key.as_str(), "module" | "each" | "$if")
                    && entry.node.as_str().is_some_and(|text| !text.contains('['));
                if !is_code {
                    self.vars(&entry.node);
                }
                if matches!(entry.node.value, Value::Bare) {
                    self.ranges.push(entry.place.bytes());
                }
            }
        }
    }

    /// Anything under a menu's key, whatever its shape.
    fn rows(&mut self, menu: &Menu, node: &Node) {
        match &node.value {
            Value::List(rows) => {
                for row in rows {
                    self.rows(menu, row);
                }
            }
            Value::Map(entries) => self.fields(menu, entries),
            // Perhaps a pasted console command.
            _ => self.all(node),
        }
    }

    fn fields(&mut self, menu: &Menu, entries: &[Entry]) {
        let has_guarded = || entries.iter().any(|entry| is_guarded(menu, &entry.key));
        for entry @ Entry { key, place, node } in entries {
            match &node.value {
                _ if is_phrase(key) => {
                    self.ranges.push(place.bytes());
                    self.all(node);
                }
                // `{password: a,b}` and `{password:a}` both leave a secret in a key.
                Value::Bare if menu.field(key).is_none() && has_guarded() => {
                    self.ranges.push(place.bytes())
                }
                Value::Map(_) if node.get("env").or(node.get("file")).is_some() => {}
                Value::Scalar(script) if menu.is_script(key) && is_guarded(menu, key) => {
                    let known = self.ranges.len();
                    self.value(entry);
                    self.in_scripts.extend(self.ranges.drain(known..));
                    self.scripts.push((script.to_string(), node.place.bytes()));
                }
                _ if is_guarded(menu, key) => self.value(entry),
                Value::Scalar(comment) if key == "comment" => {
                    let likely = scanner::find_in_prose(comment.as_bytes());
                    self.ranges
                        .extend(places(likely, comment, self.text, node.place.bytes()));
                }
                Value::List(_) if key == "$each" && has_guarded() => self.all(node),
                Value::Scalar(text) if key == "$each" && text.contains('[') && has_guarded() => {
                    self.all(node)
                }
                Value::List(items)
                    if key != "rows" && items.iter().all(|item| item.as_map().is_none()) => {}
                Value::List(_) | Value::Map(_) => self.rows(menu, node),
                _ => {}
            }
        }
    }

    /// Of a secret that starts with `&` or `#`, YAML takes the start for an anchor, or all of it for a comment.
    fn value(&mut self, entry: &Entry) {
        let after = self.text.get(entry.place.bytes().end..).unwrap_or_default();
        let written = after
            .trim_start_matches(['"', '\''])
            .trim_start_matches([':', ' ', '\t']);
        let start = self.text.len() - written.len();
        match written.chars().next() {
            Some('&') => self
                .ranges
                .push(start..start + written.find(char::is_whitespace).unwrap_or(written.len())),
            Some('#') => self
                .ranges
                .push(start..start + written.find('\n').unwrap_or(written.len())),
            _ => {}
        }
        self.all(&entry.node);
    }

    fn all(&mut self, node: &Node) {
        match &node.value {
            Value::List(items) => {
                for item in items {
                    self.all(item);
                }
            }
            Value::Map(entries) => {
                for entry in entries {
                    self.value(entry);
                    if matches!(entry.node.value, Value::Bare) {
                        self.ranges.push(entry.place.bytes());
                    }
                }
            }
            Value::Scalar(_) if self.is_in_vars => self.var(node.place.bytes()),
            Value::Scalar(_) => self.scalar(node.place.bytes()),
            Value::Bare | Value::Null => {}
        }
    }

    /// Expressions stay readable, unless they hold a literal or are escaped.
    fn scalar(&mut self, Range { mut start, end }: Range<usize>) {
        let whole = self.text.get(start..end).unwrap_or_default();
        let base = start;
        for (at, _) in whole
            .match_indices(OPEN)
            .filter(|(at, _)| !whole[..*at].ends_with('$'))
        {
            let inside = whole[at + OPEN.len()..]
                .split(['"', '\'', '{'])
                .next()
                .unwrap_or_default();
            if let Some(length) = inside.find(CLOSE) {
                self.ranges.push(start..base + at);
                start = base + at + OPEN.len() + length + CLOSE.len();
            }
        }
        self.ranges.push(start..end);
        self.comment_after(end);
    }

    /// Of a var, everything but the code of its expressions.
    fn var(&mut self, Range { start, end }: Range<usize>) {
        let whole = self.text.get(start..end).unwrap_or_default();
        let mut hidden_from = start;
        for code in readable_code(whole) {
            self.ranges.push(hidden_from..start + code.start);
            hidden_from = start + code.end;
        }
        self.ranges.push(hidden_from..end);
        self.comment_after(end);
    }

    /// ` #` ends a plain value, so the comment may be the rest of it.
    fn comment_after(&mut self, end: usize) {
        let after = self.text.get(end..).unwrap_or_default();
        if after.trim_start_matches(' ').starts_with('#') {
            self.ranges
                .push(end..end + after.find('\n').unwrap_or(after.len()));
        }
    }

    /// With no tree to go by, the line at `at` is shown only as far as its keys are known to be harmless.
    fn line(&mut self, at: usize) {
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let is_heading =
            |line: &&str| line.starts_with(|c: char| !c.is_whitespace() && !"-#".contains(c));
        let heading = self.text[..start + line.len()]
            .lines()
            .rfind(is_heading)
            .unwrap_or_default();
        let menu = menu_or_unknown(&menu_path(heading.split(':').next().unwrap_or_default()));
        let is_harmless = |key: &str| {
            menu.field(key).is_some()
                || menu.is_identity(key)
                || BLOCK_KEYS.contains(&key)
                || key.starts_with('/')
        };
        let (mut shown, mut has_key) = (0, false);
        for piece in line.split_inclusive(|c: char| !c.is_alphanumeric() && !"-./$".contains(c)) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let rest = &line[shown + piece.len()..];
            let is_key =
                piece.ends_with(':') && rest.chars().next().is_none_or(char::is_whitespace);
            if !word.is_empty() && !is_key && !has_key {
                break;
            }
            shown += piece.len();
            has_key |= is_key;
            if is_guarded(&menu, word) || (is_key && !is_harmless(word)) {
                break;
            }
        }
        // Without a key, even the punctuation at its start may belong to a secret.
        let shown = if has_key {
            shown + usize::from(line[shown..].starts_with(' '))
        } else {
            line.len() - line.trim_start().len()
        };
        self.ranges.push(start + shown..start + line.len());
    }
}
