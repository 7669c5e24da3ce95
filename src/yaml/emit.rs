//! YAML out, laid out as a person would: short rows on one line, scripts as blocks.

use std::fmt::Write;

use serde::{Serialize, Serializer};

use crate::base::text::Name;

const WIDTH: usize = 120;

#[derive(Clone, PartialEq)]
pub enum Item {
    Null,
    Text(String),
    List(Vec<Item>),
    Map(Vec<(Name, Item)>),
}

impl From<&str> for Item {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, item)| (key, item)))
            }
        }
    }
}

impl Item {
    /// A list, unless it would have just one item.
    pub fn one_or_many(items: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) => Self::List(items),
        }
    }

    /// Appends `key: item` at the top level. A mapping there always gets a line for each key.
    pub fn write_entry(&self, key: &str, out: &mut String) {
        self.write(key, 0, out);
    }

    /// Appends `- item`.
    pub fn write_row(&self, indent: usize, out: &mut String) {
        let start = out.len();
        match (self, self.line(indent + 2)) {
            (Self::Map(entries), None) if !entries.is_empty() => {
                for (key, item) in entries {
                    item.write(key, indent + 2, out);
                }
                out.replace_range(start + indent..=start + indent, "-");
            }
            (_, line) => {
                _ = writeln!(
                    out,
                    "{:indent$}- {}",
                    "",
                    line.unwrap_or_else(|| self.flow())
                )
            }
        }
    }

    fn write(&self, key: &str, indent: usize, out: &mut String) {
        let key = scalar(key);
        let _ = write!(out, "{:indent$}{key}:", "");
        let line = self.line(indent + key.len() + 2);
        match self {
            Self::Text(text) if suits_block(text) => write_block(text, indent + 2, out),
            Self::Map(entries) if !entries.is_empty() && (indent == 0 || line.is_none()) => {
                out.push('\n');
                for (key, item) in entries {
                    item.write(key, indent + 2, out);
                }
            }
            Self::List(items)
                if line.is_none() || items.iter().any(|item| matches!(item, Self::Map(_))) =>
            {
                out.push_str(if items.is_empty() { " []\n" } else { "\n" });
                for item in items {
                    item.write_row(indent + 2, out);
                }
            }
            _ => _ = writeln!(out, " {}", line.unwrap_or_else(|| self.flow())),
        }
    }

    /// On one line, if that fits behind `column`.
    fn line(&self, column: usize) -> Option<String> {
        let is_block =
            |(_, item): &(Name, Self)| matches!(item, Self::Text(text) if suits_block(text));
        match self {
            Self::Map(entries) if entries.iter().any(is_block) => None,
            Self::List(items) if items.len() > WIDTH => None,
            _ => Some(self.flow()).filter(|line| column + line.chars().count() <= WIDTH),
        }
    }

    /// What follows the colon of a key at this column, with its line end, in the middle of someone's file.
    pub(super) fn after_key(&self, column: usize) -> String {
        let mut entry = String::new();
        match self {
            Self::List(rows) if rows.iter().any(Self::keeps_blank_lines) => {
                entry += "k:\n";
                for row in rows {
                    row.write_row_in_place(column + 2, &mut entry);
                }
            }
            _ if self.keeps_blank_lines() => entry = format!("k: {}\n", self.flow()),
            _ => self.write("k", column, &mut entry),
        }
        entry.trim_start()["k:".len()..].to_owned()
    }

    /// As [`Item::write_row`], in the middle of someone's file.
    pub(super) fn write_row_in_place(&self, indent: usize, out: &mut String) {
        if self.keeps_blank_lines() {
            let _ = writeln!(out, "{:indent$}- {}", "", self.flow());
        } else {
            self.write_row(indent, out);
        }
    }

    /// Whether it has text that ends in a blank line. As a block, that would take in the blank lines that follow it.
    fn keeps_blank_lines(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Text(text) => text.ends_with("\n\n"),
            Self::List(items) => items.iter().any(Self::keeps_blank_lines),
            Self::Map(entries) => entries.iter().any(|(_, item)| item.keeps_blank_lines()),
        }
    }

    /// As JSON on one line. Every scalar is a string, which reads the same.
    pub(super) fn json(&self) -> String {
        match self {
            Self::Null | Self::Text(_) => serde_json::to_string(self).unwrap_or_default(),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::json).collect();
                format!("[{}]", items.join(", "))
            }
            Self::Map(entries) => {
                let mut members = Vec::new();
                for (key, item) in entries {
                    members.push(format!(
                        "{}: {}",
                        Self::from(key.as_str()).json(),
                        item.json()
                    ));
                }
                format!("{{{}}}", members.join(", "))
            }
        }
    }

    pub(super) fn flow(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Text(text) => scalar(text),
            Self::List(items) => format!(
                "[{}]",
                items.iter().map(Self::flow).collect::<Vec<_>>().join(", ")
            ),
            Self::Map(entries) => {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(key, item)| format!("{}: {}", scalar(key), item.flow()))
                    .collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }
}

/// What YAML forbids or folds, and what would not be seen.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.trim().is_empty()
        && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

fn write_block(text: &str, indent: usize, out: &mut String) {
    let margin = if text.starts_with(char::is_whitespace) {
        "2"
    } else {
        ""
    };
    let (body, ending) = match text.strip_suffix('\n') {
        Some(body) => (body, if body.ends_with('\n') { "+" } else { "" }),
        None => (text, "-"),
    };
    let _ = writeln!(out, " |{margin}{ending}");
    for line in body.split('\n') {
        let _ = writeln!(
            out,
            "{:1$}{line}",
            "",
            if line.is_empty() { 0 } else { indent }
        );
    }
}

/// Plain only where formatters and other YAML readers would leave it as it is.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_alphanumeric() || "/$(_".contains(c))
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./@+=()$%".contains(c))
        && !text.ends_with(' ')
        && !text.eq_ignore_ascii_case("null");
    let is_integer = text
        .parse::<u32>()
        .is_ok_and(|number| number.to_string() == text);
    let is_date = text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok();
    let is_number = text.starts_with(|c: char| c.is_ascii_digit())
        && (text.replace('_', "").parse::<f64>().is_ok()
            || ["0x", "0o", "0b"].iter().any(|base| text.starts_with(base)));
    if is_word && (is_integer || (!is_number && !is_date)) {
        return text.into();
    }
    if text.contains(['"', '\\']) && !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => _ = write!(quoted, "\\u{:04X}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Leaves one empty line at the end of `out`. A second would become part of a block that keeps its line ends.
pub fn separate(out: &mut String) {
    if !out.is_empty() && !out.ends_with("\n\n") {
        out.push('\n');
    }
}
