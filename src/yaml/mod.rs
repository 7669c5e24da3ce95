//! YAML and JSON as a tree whose scalars are the text that was typed, each with its place.
//!
//! Typed deserialization would turn `0x8000` into 32768, `1.10` into 1.1 and `!LAN` into nothing.

mod build;
mod emit;
mod json;
mod limits;
mod shape;
mod swallowed;
mod syntax;

use std::path::Path;
use std::sync::Arc;

use crate::base::text::Name;
use crate::error::{Code, Error, Result, Source, Span};
use crate::files::input;

pub use emit::{Item, separate};

#[derive(Clone)]
pub struct Node {
    /// For a list or a mapping, the place of the first thing in it.
    pub place: Span,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    /// Nothing was written, as in `key:`.
    Bare,
    /// `null` or `~`.
    Null,
    Scalar(Name),
    List(Vec<Node>),
    /// In file order, with `<<` merged in.
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub struct Entry {
    pub key: Name,
    pub place: Span,
    pub node: Node,
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        truth(self.as_str()?)
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| &entry.node)
    }

    /// The items of a list, or else the node itself.
    pub fn one_or_many(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// Refuses a key or an item with nothing after it, at any depth. `{port: 80,443}` has one.
    pub fn check_filled(&self) -> Result<()> {
        let bare = |place, message, remedy| {
            Err(Error::new(Code::ValidationError, message, remedy).at(place))
        };
        match &self.value {
            Value::List(items) => items.iter().try_for_each(|item| match item.value {
                Value::Bare => bare(&self.place, "an item of the list is empty", "Remove its `-`."),
                _ => item.check_filled(),
            }),
            Value::Map(entries) => entries.iter().try_for_each(|entry| match entry.node.value {
                Value::Bare => bare(
                    &entry.place,
                    "YAML reads this as a key with nothing after it",
                    "Give it a value, or `null`. Inside `{ }` a comma ends a value, so write `[80, 443]` or use quotes.",
                ),
                _ => entry.node.check_filled(),
            }),
            _ => Ok(()),
        }
    }

    /// What it is, for messages, which never repeat a value.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Bare => "nothing",
            Value::Null => "`null`",
            Value::Scalar(_) => "a single value",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }
}

/// `true`, `yes`, `on` and their opposites, in any case.
pub fn truth(text: &str) -> Option<bool> {
    let among = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    among(["true", "yes", "on"])
        .then_some(true)
        .or_else(|| among(["false", "no", "off"]).then_some(false))
}

/// As much of a file as could be read, and everything that is wrong with it.
#[derive(Default)]
pub struct Parsed {
    /// Without the empty ones.
    pub documents: Vec<Node>,
    pub problems: Vec<Error>,
    /// Parsing stopped early, so `documents` says nothing about where secrets are.
    pub broken: bool,
}

/// A text file, ready to be parsed.
pub fn read(path: &Path) -> Result<Arc<Source>> {
    Ok(source(path.display().to_string(), input::read_text(path)?))
}

/// `text` as the parser can read it, which is without a byte order mark.
pub fn source(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
    let mut text = text.into();
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Source::new(name, json::join_surrogates(&text).unwrap_or(text))
}

/// Every document of a file. No message repeats a value, since any might be a secret.
pub fn parse(source: &Arc<Source>) -> Parsed {
    load(source).unwrap_or_else(|problem| Parsed {
        problems: vec![problem],
        broken: true,
        ..Parsed::default()
    })
}

fn load(source: &Arc<Source>) -> Result<Parsed> {
    if source.text().len() > input::MAX_BYTES {
        return Err(input::too_large(source.name()));
    }
    limits::check(source)?;
    let mut parsed = build::documents(source, shape::scan(source)?)?;
    parsed
        .problems
        .extend(swallowed::find(source.text(), &parsed.documents));
    Ok(parsed)
}

/// The only document of a file; `None` if it is empty.
pub fn parse_one(source: &Arc<Source>) -> Result<Option<Node>> {
    let Parsed {
        documents,
        mut problems,
        ..
    } = parse(source);
    if let Some(second) = documents.get(1) {
        let (message, remedy) = (
            "the file holds more than one YAML document",
            "Remove the `---` between them.",
        );
        problems.push(Error::new(Code::InvalidSyntax, message, remedy).at(&second.place));
    }
    Error::all(problems).map(|()| documents.into_iter().next())
}

#[cfg(test)]
mod tests;
