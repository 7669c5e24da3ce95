//! Positions in the user's files.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// A file that errors can quote.
pub struct Source {
    file: Arc<File>,
    /// For a module, the `use` that led to it.
    used_at: Option<Span>,
}

/// What all the uses of one file share.
struct File {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each block, since minified JSON is one line with a place for every row.
    block_starts: OnceLock<Vec<usize>>,
    secrets: OnceLock<Vec<Range<usize>>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let (line_starts, block_starts, secrets) = Default::default();
        let file = File {
            name: name.into(),
            text: text.into(),
            line_starts,
            block_starts,
            secrets,
        };
        Arc::new(Self {
            file: Arc::new(file),
            used_at: None,
        })
    }

    /// This file as a module that is used at `place`.
    pub fn used_at(&self, place: &Span) -> Arc<Self> {
        Arc::new(Self {
            file: Arc::clone(&self.file),
            used_at: Some(place.clone()),
        })
    }

    /// `place` as this use of a module reaches it. One in another file, such as a feed, names the same `use`.
    pub fn reach(self: &Arc<Self>, place: &Span) -> Span {
        let source = match &self.used_at {
            _ if place.source.used_at.is_some() => return place.clone(),
            _ if Arc::ptr_eq(&self.file, &place.source.file) => Arc::clone(self),
            Some(used_at) => place.source.used_at(used_at),
            None => return place.clone(),
        };
        Span { source, ..*place }
    }

    pub fn name(&self) -> &str {
        &self.file.name
    }

    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// Allows quoting, with these byte ranges starred out. Until then no line is quoted.
    pub fn allow_quoting(&self, secrets: Vec<Range<usize>>) {
        self.file.secrets.get_or_init(|| secrets);
    }

    /// The text with `(hidden)` for each stretch that may not be quoted. `None` until quoting is allowed.
    pub fn quotable_text(&self) -> Option<String> {
        let mut secrets = self.file.secrets.get()?.clone();
        secrets.sort_by_cached_key(|secret| secret.start);
        let mut text = String::new();
        let mut shown_from = 0;
        for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
            if secret.start >= shown_from {
                text += self.text().get(shown_from..secret.start)?;
                text += "(hidden)";
            }
            shown_from = shown_from.max(secret.end);
        }
        Some(text + self.text().get(shown_from..)?)
    }

    pub fn place(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        let clamp =
            |at: usize| u32::try_from(self.text().floor_char_boundary(at)).unwrap_or(u32::MAX);
        Span {
            source: Arc::clone(self),
            start: clamp(bytes.start),
            end: clamp(bytes.end.max(bytes.start)),
        }
    }

    fn characters(&self, bytes: Range<usize>) -> usize {
        const BLOCK: usize = 1024;
        let count = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count();
        let text = self.text().as_bytes();
        if bytes.len() <= BLOCK {
            return count(&text[bytes]);
        }
        let starts = self.file.block_starts.get_or_init(|| {
            let ends = text.chunks(BLOCK).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            std::iter::once(0).chain(ends).collect()
        });
        let before =
            |offset: usize| starts[offset / BLOCK] + count(&text[offset / BLOCK * BLOCK..offset]);
        before(bytes.end) - before(bytes.start)
    }

    /// The number, from 1, and the first byte of the line that holds `offset`.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.file.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text().match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        });
        let number = starts.partition_point(|start| *start <= offset);
        (number, starts[number - 1])
    }
}

/// A stretch of a [`Source`]. In JSON: `{file, line, column}`, and in a module also `usedAt`.
#[derive(Clone)]
pub struct Span {
    source: Arc<Source>,
    start: u32,
    end: u32,
}

/// One line of a file, without its secrets, and the bytes of it to underline.
pub struct Snippet {
    pub line: String,
    pub marked: Range<usize>,
}

impl Span {
    /// The name of the file.
    pub fn file(&self) -> &str {
        self.source.name()
    }

    /// In a module, the `use` that led to it. That may be in a module itself.
    pub fn used_at(&self) -> Option<&Span> {
        self.source.used_at.as_ref()
    }

    /// This place, with `outermost` as the first `use` on the way to it.
    pub(crate) fn reached_from(&self, outermost: &Span) -> Span {
        let used_at = match self.used_at() {
            Some(inner) => inner.reached_from(outermost),
            None => outermost.clone(),
        };
        Span {
            source: self.source.used_at(&used_at),
            ..*self
        }
    }

    /// The offsets in the file's text.
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.start as usize).0
    }

    /// Counted from 1.
    pub fn column(&self) -> usize {
        let (_, line_start) = self.source.line_at(self.start as usize);
        self.source.characters(line_start..self.start as usize) + 1
    }

    pub(crate) fn snippet(&self) -> Option<Snippet> {
        /// Minified JSON is one endless line.
        const REACH: usize = 160;
        let text = self.source.text();
        let secrets = self.source.file.secrets.get()?;
        let start = self.start as usize;
        let from = self
            .source
            .line_at(start)
            .1
            .max(text.floor_char_boundary(start.saturating_sub(REACH)));
        let to = text.floor_char_boundary(start + REACH);
        let secrets: Vec<_> = secrets
            .iter()
            .filter(|secret| secret.start < to && from < secret.end)
            .collect();
        let mut line = String::new();
        let mut marked = 0..0;
        for (at, c) in text[from..to].char_indices().map(|(at, c)| (from + at, c)) {
            if c == '\n' || c == '\r' {
                break;
            }
            line.push(match c {
                _ if secrets.iter().any(|secret| secret.contains(&at)) => '*',
                _ if c.is_control() => ' ',
                _ => c,
            });
            if at < start {
                marked = line.len()..line.len();
            } else if at < self.end as usize {
                marked.end = line.len();
            }
        }
        Some(Snippet { line, marked })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())?;
        match self.used_at() {
            Some(place) => write!(f, " (used at {place})"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut place = serializer.serialize_struct("Place", 3)?;
        place.serialize_field("file", self.file())?;
        place.serialize_field("line", &self.line())?;
        place.serialize_field("column", &self.column())?;
        if let Some(used_at) = self.used_at() {
            place.serialize_field("usedAt", used_at)?;
        }
        place.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_on_a_line_of_any_length() {
        let source = Source::new("a.json", format!("é\n{}", "aé€".repeat(2048)));
        for repeats in [0, 1, 170, 171, 512, 2048] {
            assert_eq!(source.place(3 + 6 * repeats..0).column(), 3 * repeats + 1);
        }
    }

    #[test]
    fn a_snippet_stars_out_secrets() {
        let source = Source::new("a.yaml", "x: 1\r\n- {nmae: é, password: hunter2}\r\n");
        let place = source.place(9..13);
        assert!(place.snippet().is_none());
        source.allow_quoting(std::iter::once(29..36).collect());
        let snippet = place.snippet().unwrap();
        assert_eq!(snippet.line, "- {nmae: é, password: *******}");
        assert_eq!(&snippet.line[snippet.marked], "nmae");
        assert_eq!(place.to_string(), "a.yaml:2:4");
    }
}
