//! RouterOS release numbers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A release of RouterOS, such as 7.20.1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    /// The 7 of 7.20.1.
    pub major: u16,
    /// The 20 of 7.20.1.
    pub minor: u16,
    /// The 1 of 7.20.1, or 0.
    pub patch: u16,
}

impl Version {
    /// The release that the catalog describes.
    pub const CATALOG: Self = Self::new(7, 24);
    /// The catalog's history of fields starts here.
    pub(crate) const OLDEST_COMPARED: Self = Self::new(7, 9);

    /// From here on, `/execute` takes `as-string`: it waits for a script, and returns what that printed.
    pub const SCRIPT_OUTPUT: Self = Self::new(7, 8);

    /// The first release of a series, such as 7.20.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self {
            major,
            minor,
            patch: 0,
        }
    }

    /// The `rosVersion` of routers.yaml, unless it names no release, as a bare `7` does not.
    pub(crate) fn listed(text: &str) -> Option<Self> {
        text.parse().ok().filter(|version: &Self| version.minor > 0)
    }

    /// 7.20.4 is in the series 7.20.
    pub(crate) fn series(self) -> Self {
        Self::new(self.major, self.minor)
    }
}

/// Takes `7.20`, `7.23.7 (long-term)` and `7.1beta4`.
impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .next()
            .unwrap_or_default();
        let mut parts = digits.split('.').map(|part| part.parse().ok());
        let major = parts
            .next()
            .flatten()
            .ok_or_else(|| format!("`{text}` is not a RouterOS version such as 7.20"))?;
        let mut next = || parts.next().flatten().unwrap_or(0);
        Ok(Self {
            major,
            minor: next(),
            patch: next(),
        })
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        if self.patch > 0 {
            write!(f, ".{}", self.patch)
        } else {
            Ok(())
        }
    }
}
