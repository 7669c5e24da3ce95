//! How well a habit of RouterOS is known.

use serde::{Deserialize, Serialize};

/// The grade of what the catalog says about a habit of a field or a menu, such as a second spelling of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// A test that ran on a device, or a reply that was copied from one.
    #[serde(rename = "a")]
    Seen,
    /// MikroTik's manual, or another tool's notes.
    #[serde(rename = "b")]
    Reported,
    /// By analogy, or from how another tool compares.
    #[serde(rename = "c")]
    Inferred,
}

impl Evidence {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Seen => "evidence A: seen on a device",
            Self::Reported => "evidence B: from the manual or another tool's notes",
            Self::Inferred => "evidence C: inferred",
        }
    }
}
