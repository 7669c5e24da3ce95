//! What a bare number counts.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[serde(rename = "KiB")]
    Kibibytes,
    /// Of a whole number. A duration counts seconds without saying so.
    #[serde(rename = "s")]
    Seconds,
    #[serde(rename = "ms")]
    Milliseconds,
    #[serde(rename = "%")]
    Percent,
    #[serde(rename = "W")]
    Watts,
    #[serde(rename = "C")]
    Celsius,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Kibibytes => "KiB",
            Self::Seconds => "s",
            Self::Milliseconds => "ms",
            Self::Percent => "%",
            Self::Watts => "W",
            Self::Celsius => "C",
        }
    }
}
