//! JSON as RouterOS speaks it: strings are bytes, in no declared encoding.
//!
//! A strict parser refuses the raw control bytes and code-page text that routers send, and a strict writer cannot
//! send them back.

use crate::base::text::{Name, Text};
use crate::model::Fields;

/// Replies nest two deep. The bound keeps a wrong server from overflowing the stack.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Json {
    Null,
    /// A string, or a number or boolean as it was spelled.
    Text(Text),
    List(Vec<Json>),
    Object(Vec<(Name, Json)>),
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Json> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// The value of a field: `null` is empty, and a list is a comma list. An object is no value.
    pub fn into_text(self) -> Option<Text> {
        match self {
            Self::Null => Some(Text::default()),
            Self::Text(text) => Some(text),
            Self::List(items) => {
                let items: Vec<Text> = items
                    .into_iter()
                    .map(Self::into_text)
                    .collect::<Option<_>>()?;
                Some(bstr::join(",", items.iter().map(Text::as_bytes)).into())
            }
            Self::Object(_) => None,
        }
    }

    /// An object whose members are all values.
    pub fn into_fields(self) -> Option<Fields> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .into_iter()
            .map(|(name, value)| Some((name, value.into_text()?)))
            .collect()
    }
}

/// Says where, never what: the text around may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} at byte {at}")]
pub struct Malformed {
    expected: &'static str,
    at: usize,
}

/// Reads one document. `\u00XX` is the single byte XX, as it is to RouterOS.
pub fn parse(bytes: &[u8]) -> Result<Json, Malformed> {
    let mut reader = Reader {
        rest: bytes,
        length: bytes.len(),
        unescaped: Vec::new(),
    };
    let value = reader.value(0)?;
    if reader.rest.trim_ascii_start().is_empty() {
        Ok(value)
    } else {
        Err(reader.expected("the end"))
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
    unescaped: Vec<u8>,
}

impl Reader<'_> {
    fn expected(&self, expected: &'static str) -> Malformed {
        Malformed {
            expected,
            at: self.length - self.rest.len(),
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let Some(rest) = self.rest.strip_prefix(&[byte]) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn require(&mut self, byte: u8, expected: &'static str) -> Result<(), Malformed> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.expected(expected))
        }
    }

    fn value(&mut self, depth: usize) -> Result<Json, Malformed> {
        if self.eat(b'"') {
            Ok(Json::Text(self.string()?.into()))
        } else if depth == MAX_DEPTH {
            Err(self.expected("less nesting"))
        } else if self.eat(b'[') {
            self.items(b']', |reader| reader.value(depth + 1))
                .map(Json::List)
        } else if self.eat(b'{') {
            self.items(b'}', |reader| reader.member(depth + 1))
                .map(Json::Object)
        } else {
            self.bare()
        }
    }

    fn items<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.require(b',', "a comma or a closing bracket")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(Name, Json), Malformed> {
        self.require(b'"', "a key")?;
        let name = Name::new(String::from_utf8_lossy(self.string()?));
        self.require(b':', "a colon")?;
        Ok((name, self.value(depth)?))
    }

    fn bare(&mut self) -> Result<Json, Malformed> {
        let length = self
            .rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
            .count();
        let (word, rest) = self.rest.split_at(length);
        let value = match word {
            b"null" => Json::Null,
            b"true" | b"false" | [b'-' | b'0'..=b'9', ..] => Json::Text(word.into()),
            _ => return Err(self.expected("a value")),
        };
        self.rest = rest;
        Ok(value)
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Result<&[u8], Malformed> {
        self.unescaped.clear();
        loop {
            let length = self
                .rest
                .iter()
                .take_while(|byte| !matches!(byte, b'"' | b'\\'))
                .count();
            let (plain, [stop, rest @ ..]) = self.rest.split_at(length) else {
                return Err(self.expected("a closing quote"));
            };
            self.rest = rest;
            if *stop == b'"' && self.unescaped.is_empty() {
                return Ok(plain);
            }
            self.unescaped.extend_from_slice(plain);
            if *stop == b'"' {
                return Ok(&self.unescaped);
            }
            self.escape().ok_or_else(|| self.expected("an escape"))?;
        }
    }

    fn escape(&mut self) -> Option<()> {
        let byte = match *self.rest.split_off_first()? {
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            byte @ (b'"' | b'\\' | b'/') => byte,
            b'u' => match self.unit()?.to_be_bytes() {
                [0, byte] => byte,
                wide => return self.character(u16::from_be_bytes(wide)),
            },
            _ => return None,
        };
        self.unescaped.push(byte);
        Some(())
    }

    fn unit(&mut self) -> Option<u16> {
        let mut unit = [0; 2];
        hex::decode_to_slice(self.rest.split_off(..4)?, &mut unit).ok()?;
        Some(u16::from_be_bytes(unit))
    }

    fn character(&mut self, first: u16) -> Option<()> {
        let character = match char::from_u32(first.into()) {
            Some(character) => character,
            None => {
                self.rest = self.rest.strip_prefix(b"\\u")?;
                char::decode_utf16([first, self.unit()?]).next()?.ok()?
            }
        };
        self.unescaped
            .extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        Some(())
    }
}

/// Appends a string. High bytes go raw, since RouterOS would store an escape as one code-page byte.
fn write_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b'\t' => out.extend(b"\\t"),
            ..0x20 => out.extend(format!("\\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

/// Appends any value. Every scalar is written as a string.
pub fn write(out: &mut Vec<u8>, value: &Json) {
    match value {
        Json::Null => out.extend(b"null"),
        Json::Text(text) => write_string(out, text.as_bytes()),
        Json::List(items) => write_each(out, *b"[]", items, write),
        Json::Object(members) => write_each(out, *b"{}", members, |out, (name, value)| {
            write_string(out, name.as_bytes());
            out.push(b':');
            write(out, value);
        }),
    }
}

fn write_each<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: &[T],
    write_item: impl Fn(&mut Vec<u8>, &T),
) {
    out.push(open);
    for (at, item) in items.iter().enumerate() {
        if at > 0 {
            out.push(b',');
        }
        write_item(out, item);
    }
    out.push(close);
}

impl From<Fields> for Json {
    fn from(fields: Fields) -> Self {
        Self::Object(
            fields
                .into_iter()
                .map(|(name, text)| (name, Self::Text(text)))
                .collect(),
        )
    }
}
