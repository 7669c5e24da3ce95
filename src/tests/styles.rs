//! An import, written again in the ways that people write their files. Each comment is `# note N`.

use fastrand::Rng;
use serde_json::Value as Json;

use crate::yaml::{self, Node, Value};

const ANCHORS: &str = "x-parts:\n  accept: &accept {action: accept}\n  tcp: &tcp tcp\n";

/// One menu of an import: the line with its key, and those below it.
struct Section<'a> {
    key: &'a str,
    lines: Vec<&'a str>,
}

struct Writer {
    text: String,
    notes: usize,
}

impl Writer {
    /// A line, in one of two cases with a comment beside it.
    fn line(&mut self, line: &str, rng: &mut Rng) {
        self.text += line;
        if rng.bool() {
            self.notes += 1;
            self.text += &format!("  # note {}", self.notes);
        }
        self.text.push('\n');
    }

    fn row(&mut self, line: &str, rng: &mut Rng) {
        if rng.u8(..4) == 0 {
            self.notes += 1;
            self.text += &format!("  # note {}\n", self.notes);
        }
        self.line(line, rng);
    }
}

/// The file's name and its text.
pub fn restyled(import: &str, rng: &mut Rng) -> (&'static str, String) {
    let first_document = import.split("\n---\n").next().unwrap();
    if rng.u8(..8) == 0 && first_document == import {
        let node = yaml::parse_one(&yaml::source("", import)).unwrap().unwrap();
        return ("base.json", format!("{:#}\n", json(&node)));
    }
    let (head, menus) = first_document.split_once("\n\n").unwrap();
    let mut sections: Vec<Section> = Vec::new();
    for line in menus.lines() {
        match sections.last_mut() {
            Some(section) if !line.starts_with('/') => section.lines.push(line),
            _ => sections.push(Section {
                key: line,
                lines: Vec::new(),
            }),
        }
    }
    let has_anchors = rng.bool();
    let head = format!("{head}\n{}", if has_anchors { ANCHORS } else { "" });
    let mut writer = Writer {
        text: head.clone(),
        notes: 0,
    };
    for section in &sections {
        if rng.u8(..10) == 0 {
            writer.text += &format!("---\n{head}");
        }
        write_section(&mut writer, section, has_anchors, rng);
    }
    let mut text = writer.text + &import[first_document.len()..];
    if rng.bool() {
        text = text.replace('\n', "\r\n");
    }
    ("base.yaml", text)
}

fn write_section(writer: &mut Writer, section: &Section, has_anchors: bool, rng: &mut Rng) {
    let mut rows: Vec<String> = Vec::new();
    for line in section.lines.iter().filter(|line| !line.is_empty()) {
        rows.extend(line.strip_prefix("  - ").map(String::from));
    }
    let filled = section.lines.iter().filter(|line| !line.is_empty()).count();
    if rows.len() < filled || !rows.iter().all(|row| row.starts_with('{')) {
        writer.line(section.key, rng);
        let has_script = section.lines.iter().any(|line| line.contains(": |"));
        for line in &section.lines {
            if has_script || line.is_empty() {
                writer.text += &format!("{line}\n");
            } else {
                writer.line(line, rng);
            }
        }
        return;
    }
    if has_anchors {
        for row in &mut rows {
            *row = row
                .replace("action: accept,", "<<: *accept,")
                .replace(" protocol: tcp,", " protocol: *tcp,");
        }
    }
    match rng.u8(..4) {
        0 => writer.line(&format!("{} [{}]", section.key, rows.join(", ")), rng),
        1 => {
            writer.line(&format!("{} [", section.key), rng);
            for (number, row) in rows.iter().enumerate() {
                let comma = if number + 1 < rows.len() { "," } else { "" };
                writer.row(&format!("  {row}{comma}"), rng);
            }
            writer.text += "  ]\n";
        }
        _ => {
            writer.line(section.key, rng);
            for row in &rows {
                writer.row(&format!("  - {row}"), rng);
            }
        }
    }
}

fn json(node: &Node) -> Json {
    match &node.value {
        Value::Bare | Value::Null => Json::Null,
        Value::Scalar(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect(),
        Value::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.to_string(), json(&entry.node)))
            .collect(),
    }
}
