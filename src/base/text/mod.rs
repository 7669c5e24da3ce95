//! Router text: bytes with no declared encoding.

mod secret;
pub mod url;

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A menu path or a field name.
pub type Name = smol_str::SmolStr;

/// Shown wherever a secret would be.
pub const HIDDEN: &str = "(secret)";

/// For names that the catalog lacks, where hiding too much is the smaller harm.
pub fn sounds_secret(name: &str) -> bool {
    !name.contains("public")
        && ["pass", "secret", "key", "token", "psk"]
            .iter()
            .any(|word| name.contains(word))
}

/// A value on a router. Cheap to clone.
///
/// `Display` is safe for a terminal. In JSON it is a string, or `{"hex": ..}` when not UTF-8.
/// Both leave out the bytes that are marked as secret. `as_bytes`, `as_str`, `lossy` and `items` give the bytes
/// themselves, for comparing, parsing and sending: a message is made from the `Text`, never from those.
#[derive(Clone)]
pub struct Text(Repr);

/// Nearly all text is plain, and pays nothing for the marks.
#[derive(Clone)]
enum Repr {
    Plain(Arc<[u8]>),
    Marked(Arc<Marked>),
}

/// Text with secret parts. `secret.rs` has the methods that make and read the marks.
struct Marked {
    bytes: Arc<[u8]>,
    /// In order, none empty, none touching the next, and at least one.
    ranges: Vec<Range<usize>>,
}

impl Text {
    fn shared_bytes(&self) -> &Arc<[u8]> {
        match &self.0 {
            Repr::Plain(bytes) => bytes,
            Repr::Marked(marked) => &marked.bytes,
        }
    }

    /// The bytes, secret ones included.
    pub fn as_bytes(&self) -> &[u8] {
        self.shared_bytes()
    }

    /// The text, secret parts included, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        std::str::from_utf8(self.as_bytes()).ok()
    }

    /// For parsing and matching only: writing this back would lose bytes.
    pub fn lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }

    /// The items of a comma list.
    pub fn items(&self) -> impl Iterator<Item = &[u8]> {
        self.as_bytes()
            .split(|byte| *byte == b',')
            .filter(|item| !item.is_empty())
    }
}

/// Text with everything that could steer a terminal, reorder what it shows or hide in it, spelled out.
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.chars() {
            let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            // A person sees none of these, while an assistant reads a run of tags as text. The joiners are left,
            // since Persian and emoji need them.
            let hides = matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}');
            if c.is_control() || reorders || hides {
                write!(f, "{}", c.escape_default())?;
            } else {
                f.write_char(c)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.shown().as_bytes().utf8_chunks() {
            Printable(chunk.valid()).fmt(f)?;
            for byte in chunk.invalid() {
                write!(f, "\\x{byte:02X}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl Default for Text {
    fn default() -> Self {
        Self(Repr::Plain(Arc::default()))
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_bytes().hash(hasher);
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        Self(Repr::Plain(bytes.into()))
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Repr::Plain(bytes.into()))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_bytes().into()
    }
}

impl Borrow<[u8]> for Text {
    fn borrow(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

#[derive(Serialize, Deserialize)]
struct Hex {
    hex: String,
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = self.shown();
        match shown.as_str() {
            Some(text) => serializer.serialize_str(text),
            None => Hex {
                hex: hex::encode_upper(shown.as_bytes()),
            }
            .serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Plain(String),
            Bytes(Hex),
        }
        match Stored::deserialize(deserializer)? {
            Stored::Plain(text) => Ok(text.into()),
            Stored::Bytes(Hex { hex }) => hex::decode(hex)
                .map(Self::from)
                .map_err(serde::de::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_spells_out_controls_and_stray_bytes() {
        assert_eq!(
            Text::from(&b"a\x1b[2J\n\xC4"[..]).to_string(),
            "a\\u{1b}[2J\\n\\xC4"
        );
    }

    #[test]
    fn display_spells_out_what_cannot_be_seen() {
        let shown = Printable("n\u{200b}as\u{e0041}é").to_string();
        assert_eq!(shown, "n\\u{200b}as\\u{e0041}é");
    }

    #[test]
    fn bytes_survive_json() {
        let text = Text::from(&b"\xC4\xEE\xEC"[..]);
        let json = serde_json::to_string(&text).unwrap();
        assert_eq!(json, r#"{"hex":"C4EEEC"}"#);
        assert_eq!(serde_json::from_str::<Text>(&json).unwrap(), text);
    }
}
