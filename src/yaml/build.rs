//! The second pass: the tree, with exact text and places.
//!
//! The parser reports no positions. But it lends most scalars as slices of the input, and a slice's
//! address is its position. The rest are found by looking on from the scalar before.

use std::borrow::Cow;
use std::collections::hash_map::Entry as Slot;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::shape::Shape;
use super::syntax;
use super::tree::{Entry, Node, Parsed, Value};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result, Source, Span};

const QUOTE_NEGATION: &str = "Put the whole value in quotes, as in \"!LAN\".";

struct Builder<'a> {
    source: &'a Arc<Source>,
    shapes: std::iter::Peekable<std::vec::IntoIter<Shape>>,
    /// The end of the scalar before.
    cursor: usize,
    /// Those of the mappings that are open. Each takes its own when it closes, and so holds no spare room.
    entries: Vec<Entry>,
    problems: Vec<Error>,
    /// An alias repeats its anchor's problems.
    reported: HashSet<usize>,
}

pub fn documents<'a>(
    source: &'a Arc<Source>,
    unread: impl Iterator<Item = serde_yaml::Deserializer<'a>>,
    shapes: Vec<Shape>,
) -> Result<Parsed> {
    let shapes = shapes.into_iter().peekable();
    let mut builder = Builder {
        source,
        shapes,
        cursor: 0,
        entries: Vec::new(),
        problems: Vec::new(),
        reported: HashSet::default(),
    };
    let mut documents = Vec::new();
    for document in unread {
        if builder.shapes.peek().is_none() {
            break;
        }
        let node = builder
            .deserialize(document)
            .map_err(|cause| syntax::explain(source, &cause))?;
        if !matches!(node.value, Value::Bare | Value::Null) {
            documents.push(node);
        }
    }
    Ok(Parsed {
        documents,
        problems: builder.problems,
        broken: false,
    })
}

impl Builder<'_> {
    fn report(&mut self, place: &Span, message: impl Into<String>, remedy: &str) {
        if self.reported.insert(place.bytes().start) {
            self.problems
                .push(Error::new(Code::InvalidSyntax, message, remedy).at(place));
        }
    }

    fn scalar(&mut self, text: &str, shape: Shape, tagged: bool) -> Node {
        let input = self.source.text();
        let lent = text
            .as_ptr()
            .addr()
            .checked_sub(input.as_ptr().addr())
            .filter(|at| at + text.len() <= input.len());
        let mut span = lent.map_or_else(
            || locate(input, self.cursor, text),
            |start| start..start + text.len(),
        );
        self.cursor = span.end;
        let mut value = match shape {
            Shape::Null if text.is_empty() => Value::Bare,
            Shape::Null => Value::Null,
            _ => Value::Scalar(text.into()),
        };
        let tag = tag_before(input, span.start).filter(|tag| &input[tag.clone()] != "!!str");
        if tagged
            || tag
                .as_ref()
                .is_some_and(|tag| input[tag.clone()].starts_with("!!"))
        {
            // To YAML, `!LAN` is a tag on nothing.
            let is_negation = tagged
                && matches!(value, Value::Bare)
                && tag.as_ref().is_some_and(|tag| tag.len() > 1);
            span.start = tag.map_or(span.start, |tag| tag.start);
            value = Value::Scalar(input[span.clone()].into());
            if !is_negation {
                let message = "YAML reads the `!` before this value as a tag";
                self.report(&self.source.place(span.clone()), message, QUOTE_NEGATION);
            }
        }
        Node {
            place: self.source.place(span),
            value,
        }
    }

    fn collection(&self, first: Option<Span>, value: Value) -> Node {
        Node {
            place: first.unwrap_or_else(|| self.source.place(self.cursor..self.cursor)),
            value,
        }
    }

    fn entry(&mut self, key: Node, node: Node) -> Option<Entry> {
        if let Value::Scalar(name) = key.value {
            return Some(Entry {
                key: name,
                place: key.place,
                node,
            });
        }
        let remedy =
            "If this is a value, put it in quotes. An expression is written \"${{ name }}\".";
        self.report(
            &key.place,
            format!("{} cannot be a key", key.kind()),
            remedy,
        );
        None
    }

    fn report_repeats(&mut self, entries: &[Entry]) {
        // Rows are short, and too many to give each a hash table.
        let repeats = |(at, entry): (usize, &Entry)| {
            entries[..at].iter().any(|earlier| earlier.key == entry.key)
        };
        if entries.len() <= 16 && !entries.iter().enumerate().any(repeats) {
            return;
        }
        let mut seen = HashMap::<_, &Span>::default();
        for entry in entries {
            match seen.entry(&entry.key) {
                Slot::Vacant(slot) => _ = slot.insert(&entry.place),
                Slot::Occupied(first) => {
                    let message = format!(
                        "`{}` is given twice, first on line {}",
                        Printable(&entry.key),
                        first.get().line()
                    );
                    self.report(
                        &entry.place,
                        message,
                        "Remove one of them, or join the two.",
                    );
                }
            }
        }
    }

    /// Replaces `<<` with the entries that it names, except those that the mapping has itself.
    fn merge(&mut self, entries: Vec<Entry>) -> Vec<Entry> {
        let mut taken: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        let mut merged = Vec::new();
        for entry in entries {
            if entry.key != "<<" {
                merged.push(entry);
                continue;
            }
            for base in entry.node.one_or_many() {
                match base.as_map() {
                    Some(base) => merged.extend(
                        base.iter()
                            .filter(|entry| taken.insert(entry.key.clone()))
                            .cloned(),
                    ),
                    None => self.report(
                        &entry.place,
                        "`<<` takes mappings",
                        "Write `<<: *name` or `<<: [*a, *b]`.",
                    ),
                }
            }
        }
        merged
    }
}

/// The word before `at` on its line, if it starts with `!`.
fn tag_before(input: &str, at: usize) -> Option<Range<usize>> {
    let before = input.get(..at)?;
    let before = before
        .strip_suffix(['"', '\''])
        .unwrap_or(before)
        .trim_end_matches(' ');
    if before.len() < at && before.ends_with([':', ',', '-', '\n']) {
        return None;
    }
    let start = before
        .trim_end_matches(|c: char| !c.is_whitespace() && !"[{,\"".contains(c))
        .len();
    before[start..]
        .starts_with('!')
        .then_some(start..before.len())
}

/// Where the next scalar after `from` is, given that it has escapes or several lines.
fn locate(input: &str, from: usize, text: &str) -> Range<usize> {
    let rest = input.get(from..).unwrap_or_default();
    let mut rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ":,-?[]{}".contains(c));
        rest = match rest.chars().next() {
            Some('#') => rest.trim_start_matches(|c| c != '\n'),
            Some('&' | '!') => rest.trim_start_matches(|c: char| !c.is_whitespace()),
            _ => break,
        };
    }
    let start = input.len() - rest.len();
    let length = match rest.as_bytes().first() {
        Some(quote @ (b'"' | b'\'')) => quoted_length(rest.as_bytes(), *quote),
        // Folding changes only white space, so a plain or block scalar ends where its last word does.
        first => {
            let header = if matches!(first, Some(b'|' | b'>')) {
                rest.find('\n').unwrap_or(rest.len())
            } else {
                0
            };
            let mut left = &rest[header..];
            for word in text.split_whitespace() {
                left = left.trim_start().strip_prefix(word).unwrap_or(left);
            }
            rest.len() - left.len()
        }
    };
    start..start + length
}

fn quoted_length(text: &[u8], quote: u8) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        let escapes = if quote == b'"' {
            byte == b'\\'
        } else {
            byte == quote && text.get(at + 1) == Some(&quote)
        };
        if byte == quote && !escapes {
            return at + 1;
        }
        at += if escapes { 2 } else { 1 };
    }
    text.len()
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        let tagged = self.shapes.next_if_eq(&Shape::Tag).is_some();
        let node = match self.shapes.next() {
            Some(Shape::List) => deserializer.deserialize_seq(&mut *self)?,
            Some(Shape::Map) => deserializer.deserialize_map(&mut *self)?,
            Some(shape) => {
                return Ok(self.scalar(&deserializer.deserialize_str(Exact)?, shape, tagged));
            }
            None => return Err(de::Error::custom("the two passes disagree")),
        };
        self.shapes.next_if_eq(&Shape::End);
        if tagged {
            self.report(
                &node.place,
                format!("a `!` cannot stand before {}", node.kind()),
                QUOTE_NEGATION,
            );
        }
        Ok(node)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a mapping")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        let first = items.first().map(|item| item.place.clone());
        Ok(self.collection(first, Value::List(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let from = self.entries.len();
        while let Some(key) = access.next_key_seed(&mut *self)? {
            let node = access.next_value_seed(&mut *self)?;
            let entry = self.entry(key, node);
            self.entries.extend(entry);
        }
        let mut entries = self.entries.split_off(from);
        self.report_repeats(&entries);
        let first = entries.first().map(|entry| entry.place.clone());
        if entries.iter().any(|entry| entry.key == "<<") {
            entries = self.merge(entries);
        }
        Ok(self.collection(first, Value::Map(entries)))
    }
}

/// A scalar's text, lent from the input where the parser can.
struct Exact;

impl<'de> Visitor<'de> for Exact {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scalar")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }
}
