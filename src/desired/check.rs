//! A check: something that must work on a router once an apply has written its steps.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Condition;
use crate::base::text::{Name, Printable};
use crate::error::Span;

/// How long a check may take to pass, unless it says otherwise.
const DEFAULT_WITHIN: Duration = Duration::from_secs(30);

/// One item of `checks`, with its expressions evaluated. It holds no secret, so a journal can store it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    /// What the file calls it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What is looked at.
    pub test: Test,
    /// How long it may take to pass, if the file says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Duration>,
    /// Where it is declared. `None` if it comes from a journal.
    #[serde(skip)]
    pub place: Option<Span>,
}

/// What a check looks at.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Test {
    /// What was up before the apply is up after it.
    Standard,
    /// The router gets an answer to a ping.
    Ping {
        /// An address or a name.
        target: String,
        /// The source address.
        from: Option<IpAddr>,
    },
    /// The router resolves this name.
    Resolve(String),
    /// A menu shows certain rows.
    Rows(RowsTest),
}

/// What the rows of a menu must show.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RowsTest {
    /// Any menu that can be printed.
    pub menu: Name,
    /// The check's `where`, which picks the rows.
    pub pick: Vec<Condition>,
    /// What the picked rows must show.
    pub expect: Vec<Condition>,
    /// How many of them must. Without it, all of them, and at least one.
    pub count: Option<usize>,
}

impl Check {
    /// How long it may take to pass.
    pub fn patience(&self) -> Duration {
        self.within.unwrap_or(DEFAULT_WITHIN)
    }
}

/// Its name, or else what it looks at.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => Printable(name).fmt(f),
            None => self.test.fmt(f),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Ping { target, from: None } => write!(f, "ping {}", Printable(target)),
            Self::Ping {
                target,
                from: Some(from),
            } => write!(f, "ping {} from {from}", Printable(target)),
            Self::Resolve(name) => write!(f, "resolve {}", Printable(name)),
            Self::Rows(rows) => {
                Printable(&rows.menu).fmt(f)?;
                for condition in rows.pick.iter().chain(&rows.expect) {
                    write!(f, " {condition}")?;
                }
                Ok(())
            }
        }
    }
}
