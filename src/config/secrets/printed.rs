//! What a source's command has printed, as secrets. No message here repeats any of it.

use foldhash::HashMap;
use serde_json::Value;

use crate::base::text::Text;
use crate::files::input;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Format {
    /// The whole output is one secret.
    #[default]
    Text,
    /// Its first line is, and notes may follow, as in `pass`.
    FirstLine,
    /// An object of secrets, which may be nested.
    Json,
}

/// Why a source gives no secret.
#[derive(Clone)]
pub(super) struct Fault {
    pub what: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            remedy: remedy.into(),
        }
    }
}

pub(super) enum Printed {
    One(Text),
    /// By their paths, such as `edge-01.pppoe`.
    Many(HashMap<String, Member>),
}

pub(super) enum Member {
    Secret(Text),
    /// A mapping or a list.
    Group,
    /// A number such as `1.10`, whose spelling JSON does not keep.
    Inexact,
    /// Both `{"a.b": ..}` and `{"a": {"b": ..}}`.
    Ambiguous,
}

impl Printed {
    pub fn parse(output: &[u8], format: Format) -> Result<Self, Fault> {
        let decoded = input::decode(output);
        let Some(bytes) = decoded.router_bytes() else {
            let remedy = "Have it print the secret as text.";
            return Err(Fault::new("its output is not text", remedy));
        };
        let line = match format {
            Format::Json => return Self::from_json(bytes),
            Format::FirstLine => bytes.split(|byte| *byte == b'\n').next().unwrap_or(bytes),
            Format::Text => bytes,
        };
        if line.trim_ascii().is_empty() {
            return Ok(Self::One(Text::default()));
        }
        let Some(secret) = input::trim_secret(line) else {
            let remedy = "Remove it. If it is part of the value, use a source with `format: json`.";
            return Err(Fault::new("its line ends in a space or a tab", remedy));
        };
        Ok(Self::One(Text::from(secret).as_secret()))
    }

    fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        let remedy = "With `format: json` it must print one object, such as `{\"edge-01\": {\"pppoe\": \"...\"}}`.";
        if bytes.trim_ascii().is_empty() {
            return Err(Fault::new("its command printed nothing", remedy));
        }
        let Ok(Value::Object(object)) = serde_json::from_slice(bytes) else {
            return Err(Fault::new("its output is not a JSON object", remedy));
        };
        let mut members = HashMap::default();
        for (name, value) in object {
            collect(name, value, &mut members);
        }
        Ok(Self::Many(members))
    }

    /// `path` matters only for JSON. An empty secret counts as none.
    pub fn get(&self, path: &str) -> Result<Option<Text>, Fault> {
        let secret = match self {
            Self::One(secret) => secret,
            Self::Many(members) => match members.get(path) {
                None => return Ok(None),
                Some(Member::Secret(secret)) => secret,
                Some(Member::Group) => {
                    let remedy = "Name one of them, with a dot before each level.";
                    return Err(Fault::new("that key holds several values", remedy));
                }
                Some(Member::Inexact) => {
                    let what = "it is a number whose digits JSON may have changed";
                    return Err(Fault::new(what, "Store it as text, in quotes."));
                }
                Some(Member::Ambiguous) => {
                    let what = "two values have that path, since a name holds a dot";
                    return Err(Fault::new(what, "Rename one of them."));
                }
            },
        };
        if secret.as_bytes().contains(&0) {
            let remedy = "RouterOS cannot hold one. Remove it.";
            return Err(Fault::new("the secret holds a NUL byte", remedy));
        }
        Ok((!secret.is_empty()).then(|| secret.clone()))
    }
}

fn collect(path: String, value: Value, members: &mut HashMap<String, Member>) {
    let member = match value {
        Value::Object(object) => {
            for (name, value) in object {
                collect(format!("{path}.{name}"), value, members);
            }
            Member::Group
        }
        Value::Array(items) => {
            for (position, value) in items.into_iter().enumerate() {
                collect(format!("{path}.{position}"), value, members);
            }
            Member::Group
        }
        Value::Null => Member::Secret(Text::default()),
        Value::String(text) => Member::Secret(Text::from(text).as_secret()),
        Value::Number(number) if number.is_f64() => Member::Inexact,
        other => Member::Secret(Text::from(other.to_string()).as_secret()),
    };
    members
        .entry(path)
        .and_modify(|known| *known = Member::Ambiguous)
        .or_insert(member);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str, format: Format, path: &str) -> String {
        match Printed::parse(output.as_bytes(), format).and_then(|printed| printed.get(path)) {
            Ok(Some(secret)) => {
                assert!(secret.is_all_secret());
                secret.lossy().into_owned()
            }
            Ok(None) => "none".into(),
            Err(fault) => fault.what,
        }
    }

    #[test]
    fn text_loses_only_its_line_end() {
        for (output, format, expected) in [
            (" a b\n", Format::Text, " a b"),
            ("a\n\n", Format::Text, "a"),
            ("a \r\n", Format::Text, "its line ends in a space or a tab"),
            (
                "a\t\nb",
                Format::FirstLine,
                "its line ends in a space or a tab",
            ),
            ("a\r\n", Format::Text, "a"),
            ("a\nb\n", Format::Text, "a\nb"),
            ("a\r\nurl: b\r\n", Format::FirstLine, "a"),
            ("\n\n", Format::Text, "none"),
            ("\nnotes", Format::FirstLine, "none"),
            ("a\0b", Format::Text, "its output is not text"),
        ] {
            assert_eq!(read(output, format, ""), expected, "{output:?}");
        }
    }

    #[test]
    fn json_is_searched_by_path() {
        let output = r#"{"a": {"b": "1", "c.d": 2, "e": ["3"], "f": 1.10, "g": null, "h": "4"},
                         "a.h": "5", "ann@isp.example": "6", "nul": "\u0000x\u0000"}"#;
        for (path, expected) in [
            ("a.b", "1"),
            ("a.c.d", "2"),
            ("a.e.0", "3"),
            ("ann@isp.example", "6"),
            ("a.g", "none"),
            ("a.z", "none"),
            ("a", "that key holds several values"),
            ("a.f", "it is a number whose digits JSON may have changed"),
            ("a.h", "two values have that path, since a name holds a dot"),
            ("nul", "the secret holds a NUL byte"),
        ] {
            assert_eq!(read(output, Format::Json, path), expected, "{path}");
        }
        assert_eq!(read("", Format::Json, "a"), "its command printed nothing");
        assert_eq!(
            read("a: hunter2", Format::Json, "a"),
            "its output is not a JSON object"
        );
    }
}
