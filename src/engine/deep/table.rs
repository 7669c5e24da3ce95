//! The result, as Markdown that is safe to publish.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use serde::Serialize;

use super::bench::{Failure, Seen};
use crate::base::text::Printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Fails,
    Skipped,
}

#[derive(Debug, Serialize)]
struct Check {
    assumption: &'static str,
    result: Verdict,
    seen: String,
}

#[derive(Debug, Serialize)]
pub struct Table {
    /// The versions, the board and the service.
    heading: String,
    checks: Vec<Check>,
}

/// The router's words on one line, without addresses.
fn without_addresses(text: &str) -> String {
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
    cell.chars().take(400).collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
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
            heading: without_addresses(&heading),
            checks: Vec::new(),
        }
    }

    pub fn push(&mut self, assumption: &'static str, verdict: Verdict, seen: &str) {
        self.checks.push(Check {
            assumption,
            result: verdict,
            seen: without_addresses(seen),
        });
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
        self.checks
            .iter()
            .filter(|check| check.result == wanted)
            .map(|check| check.assumption)
            .collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\n\n| Assumption | Result | Seen |\n|---|---|---|",
            escaped(&self.heading)
        )?;
        for Check {
            assumption,
            result,
            seen,
        } in &self.checks
        {
            let verdict = match result {
                Verdict::Holds => "holds",
                Verdict::Fails => "**FAILS**",
                Verdict::Skipped => "skipped",
            };
            writeln!(f, "| {assumption} | {verdict} | {} |", escaped(seen))?;
        }
        Ok(())
    }
}
