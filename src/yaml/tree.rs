//! The tree that a file is read into: each [`Node`] is a value with its place in the file.

use crate::base::text::Name;
use crate::error::{Code, Error, Result, Span};

#[derive(Clone)]
pub(crate) struct Node {
    /// For a list or a mapping, the place of the first thing in it.
    pub place: Span,
    pub value: Value,
}

#[derive(Clone)]
pub(crate) enum Value {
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
pub(crate) struct Entry {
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
        match &self.value {
            Value::List(items) => {
                for item in items {
                    if matches!(item.value, Value::Bare) {
                        let message = "an item of the list is empty";
                        return Err(
                            Error::new(Code::ValidationError, message, "Remove its `-`.")
                                .at(&self.place),
                        );
                    }
                    item.check_filled()?;
                }
            }
            Value::Map(entries) => {
                for entry in entries {
                    if matches!(entry.node.value, Value::Bare) {
                        let message = "YAML reads this as a key with nothing after it";
                        let remedy = "Give it a value, or `null`. Inside `{ }` a comma ends a value, so write `[80, 443]` or use quotes.";
                        return Err(
                            Error::new(Code::ValidationError, message, remedy).at(&entry.place)
                        );
                    }
                    entry.node.check_filled()?;
                }
            }
            _ => {}
        }
        Ok(())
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
    if among(["true", "yes", "on"]) {
        Some(true)
    } else if among(["false", "no", "off"]) {
        Some(false)
    } else {
        None
    }
}

/// As much of a file as could be read, and everything that is wrong with it.
#[derive(Default)]
pub(crate) struct Parsed {
    /// Without the empty ones.
    pub documents: Vec<Node>,
    pub problems: Vec<Error>,
    /// Parsing stopped early, so `documents` says nothing about where secrets are.
    pub broken: bool,
}
