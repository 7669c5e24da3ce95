//! The result, as Markdown that is safe to publish.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use super::bench::{Failure, Seen};
use crate::base::text::Printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
    Skipped,
}

#[derive(Debug)]
pub struct Table {
    heading: String,
    rows: Vec<(&'static str, Verdict, String)>,
}

/// The router's words as one cell, without addresses.
fn cell(text: &str) -> String {
    let mut cell = String::new();
    for piece in Printable(text.trim())
        .to_string()
        .split_inclusive(|c: char| !c.is_ascii_hexdigit() && !".:".contains(c))
    {
        let word = piece.trim_matches(|c: char| !c.is_ascii_hexdigit());
        let is_address = word.parse::<IpAddr>().is_ok() || word.parse::<SocketAddr>().is_ok();
        cell += &if is_address {
            piece.replace(word, "(address)")
        } else {
            piece.to_owned()
        };
    }
    let mut escaped = String::new();
    for c in cell.chars().take(400) {
        if r"\|<>[]*`".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

impl Table {
    pub fn new(heading: String) -> Self {
        Self {
            heading,
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, assumption: &'static str, verdict: Verdict, seen: &str) {
        self.rows.push((assumption, verdict, cell(seen)));
    }

    /// Returns whether the assumption holds.
    pub fn record(&mut self, assumption: &'static str, seen: Seen) -> bool {
        match &seen {
            Ok(seen) => self.push(assumption, Verdict::Holds, seen),
            Err(Failure(seen)) => self.push(assumption, Verdict::Fails, seen),
        }
        seen.is_ok()
    }

    pub fn assumptions(&self, wanted: Verdict) -> Vec<&'static str> {
        self.rows
            .iter()
            .filter(|(_, verdict, _)| *verdict == wanted)
            .map(|(assumption, ..)| *assumption)
            .collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\n\n| Assumption | Result | Seen |\n|---|---|---|",
            cell(&self.heading)
        )?;
        for (assumption, verdict, seen) in &self.rows {
            let verdict = match verdict {
                Verdict::Holds => "holds",
                Verdict::Fails => "**FAILS**",
                Verdict::Skipped => "skipped",
            };
            writeln!(f, "| {assumption} | {verdict} | {seen} |")?;
        }
        Ok(())
    }
}
