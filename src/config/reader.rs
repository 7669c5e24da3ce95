//! Reads a configuration file to its end, noting each fault under its dotted path.
//!
//! No message repeats a value: people do put passwords in these files by mistake.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::base::text::Printable;
use crate::error::{Code, Error, Result, Source, Span, suggest};
use crate::yaml::{self, Entry, Node, Value};

/// The home of a service account may be no folder at all, such as `/dev/null`.
pub(super) fn is_absent(path: &Path) -> bool {
    path.metadata()
        .is_err_and(|cause| matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

/// A file that need not exist. Its absence is logged, and it reads as empty.
pub(super) fn optional_file(path: &Path) -> Result<Arc<Source>> {
    if is_absent(path) {
        tracing::warn!(path = %path.display(), "the configuration file does not exist");
        return Ok(yaml::source(path.display().to_string(), ""));
    }
    yaml::read(path)
}

/// What `read` makes of the file, or every fault that it met. An empty file gives the default.
pub(super) fn document<T: Default>(
    source: &Arc<Source>,
    read: impl FnOnce(&Item<'_>) -> Option<T>,
) -> Result<T> {
    let Some(node) = yaml::parse_one(source)? else {
        return Ok(T::default());
    };
    let faults = RefCell::default();
    let value = read(&Item {
        node: &node,
        place: &node.place,
        path: String::new(),
        faults: &faults,
    });
    let mut faults = faults.into_inner();
    faults.sort_by_cached_key(|fault| fault.place.as_ref().map(Span::line));
    // What an anchor or `defaults` gives to many routers is wrong for each of them.
    let mut seen = HashSet::new();
    faults.retain(|fault| {
        let place = fault.place.as_ref().map(Span::bytes);
        seen.insert((place, fault.remedy.clone()))
    });
    Error::all(faults)?;
    Ok(value.unwrap_or_default())
}

/// A value in the file. Each reading of it gives `None` only after noting why.
pub(super) struct Item<'a> {
    node: &'a Node,
    /// Of its key.
    place: &'a Span,
    path: String,
    faults: &'a RefCell<Vec<Error>>,
}

/// A mapping whose keys have been checked.
pub(super) struct Record<'a>(&'a Item<'a>);

impl<'a> Item<'a> {
    pub fn fault<T>(&self, what: &str, remedy: impl Into<String>) -> Option<T> {
        self.report(what, remedy.into());
        None
    }

    fn report(&self, what: &str, remedy: String) {
        let subject = if self.path.is_empty() {
            "the file".into()
        } else {
            format!("`{}`", Printable(&self.path))
        };
        let fault = Error::new(Code::InvalidConfig, format!("{subject} {what}"), remedy);
        self.faults
            .borrow_mut()
            .push(fault.at(self.place).with("path", &self.path));
    }

    fn misshapen<T>(&self, wanted: &str, remedy: &str) -> Option<T> {
        self.fault(
            &format!("must be {wanted}, but is {}", self.node.kind()),
            remedy,
        )
    }

    fn child(&self, key: &str, node: &'a Node, place: &'a Span) -> Self {
        let path = if self.path.is_empty() {
            key.into()
        } else {
            format!("{}.{key}", self.path)
        };
        Self {
            node,
            place,
            path,
            faults: self.faults,
        }
    }

    fn member(&self, entry: &'a Entry) -> Self {
        self.child(&entry.key, &entry.node, &entry.place)
    }

    fn mapping(&self) -> Option<&'a [Entry]> {
        self.node
            .as_map()
            .or_else(|| self.misshapen("a mapping", "Write `key: value` lines, indented below it."))
    }

    pub fn node(&self) -> &'a Node {
        self.node
    }

    /// This item with another value, such as its own with defaults filled in.
    pub fn holding<'n>(&'n self, node: &'n Node) -> Item<'n> {
        Item {
            node,
            place: self.place,
            path: self.path.clone(),
            faults: self.faults,
        }
    }

    /// With `x-*` among the `known` keys, any that starts with `x-` is passed over.
    pub fn record(&self, known: &[&str]) -> Option<Record<'_>> {
        let is_known =
            |key: &str| known.contains(&key) || (key.starts_with("x-") && known.contains(&"x-*"));
        for entry in self.mapping()?.iter().filter(|entry| !is_known(&entry.key)) {
            let otherwise = format!("The keys here are `{}`.", known.join("`, `"));
            self.member(entry).fault::<()>(
                "is not a known key",
                suggest(&entry.key, known.iter().copied(), otherwise),
            );
        }
        Some(Record(self))
    }

    /// A mapping whose keys are the user's own. Nothing at all is an empty one.
    pub fn named<T, C: FromIterator<(String, T)> + Default>(
        &self,
        read: impl Fn(&str, &Self) -> Option<T>,
    ) -> Option<C> {
        if matches!(self.node.value, Value::Bare | Value::Null) {
            return Some(C::default());
        }
        let read = |entry: &'a Entry| {
            Some((
                entry.key.to_string(),
                read(&entry.key, &self.member(entry))?,
            ))
        };
        Some(self.mapping()?.iter().filter_map(read).collect())
    }

    /// Nothing at all is refused here, since an empty list lifts a restriction.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        let items = self
            .node
            .as_list()
            .or_else(|| self.misshapen("a list", "Write it as `[a, b]`."))?;
        let read =
            |(at, node): (usize, &'a Node)| read(&self.child(&at.to_string(), node, &node.place));
        Some(items.iter().enumerate().filter_map(read).collect())
    }

    pub fn text(&self) -> Option<&'a str> {
        match self.node.as_str() {
            Some("") => self.fault("is empty", "Give it a value."),
            Some(text) => Some(text),
            None => self.misshapen("a single value", "Write one value after the colon."),
        }
    }

    pub fn string(&self) -> Option<String> {
        self.text().map(String::from)
    }

    pub fn strings(&self) -> Option<Vec<String>> {
        self.list(Self::string)
    }

    pub fn parsed<T>(
        &self,
        wanted: &str,
        remedy: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        parse(self.text()?).or_else(|| self.fault(&format!("is not {wanted}"), remedy))
    }

    pub fn truth(&self) -> Option<bool> {
        self.parsed("a boolean", "Write `true` or `false`.", yaml::truth)
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let typed = self.text()?;
        if let Some((_, meaning)) = choices.iter().find(|(word, _)| *word == typed) {
            return Some(*meaning);
        }
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        let what = format!("must be one of `{}`", words.join("`, `"));
        self.fault(&what, suggest(typed, words, "Write one of them."))
    }

    /// Any value, with its scalars as strings.
    pub fn json(&self) -> Option<Json> {
        match &self.node.value {
            Value::Bare => self.fault("has no value", "Give it one, or write `\"\"` or `null`."),
            Value::Null => Some(Json::Null),
            Value::Scalar(text) => Some(text.as_str().into()),
            Value::List(_) => self.list(Self::json).map(Json::Array),
            Value::Map(_) => self.named(|_, item| item.json()).map(Json::Object),
        }
    }
}

impl<'a> Record<'a> {
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Item<'a>) -> Option<T>) -> Option<T> {
        let entries = self.0.node.as_map()?;
        let entry = entries.iter().find(|entry| entry.key == key)?;
        read(&self.0.member(entry))
    }

    /// `example` is a value to show if the key is missing.
    pub fn required<T>(
        &self,
        key: &str,
        example: &str,
        read: impl FnOnce(&Item<'a>) -> Option<T>,
    ) -> Option<T> {
        let Item { node, place, .. } = *self.0;
        if node.get(key).is_some() {
            return self.optional(key, read);
        }
        self.0
            .child(key, node, place)
            .fault("is missing", format!("Add it, as in `{key}: {example}`."))
    }
}
