//! The secret bytes of a [`Text`].
//!
//! A text is *marked* where it enters the program: when it is read from `{env:}`, `{file:}`, `env()` or a
//! router. The marks then travel with it. `Display`, `Debug` and `Serialize` print [`HIDDEN`] in their
//! place, so a message that is escaped or cut short afterwards has nothing to give away.
//!
//! Marks take no part in comparing or hashing: a marked text equals the same bytes unmarked.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use super::{HIDDEN, Marked, Repr, Text};

impl Text {
    /// The byte ranges that are secret, in order.
    pub(crate) fn secret_ranges(&self) -> &[Range<usize>] {
        match &self.0 {
            Repr::Plain(_) => &[],
            Repr::Marked(marked) => &marked.ranges,
        }
    }

    pub(crate) fn has_secret(&self) -> bool {
        !self.secret_ranges().is_empty()
    }

    pub(crate) fn is_all_secret(&self) -> bool {
        self.secret_ranges()
            .first()
            .is_some_and(|range| range.len() == self.as_bytes().len())
    }

    /// The same text, all of it secret. Empty text has nothing to hide, and stays plain.
    #[must_use]
    pub(crate) fn as_secret(&self) -> Self {
        self.hiding(std::iter::once(0..self.as_bytes().len()))
    }

    /// The same text, with these ranges secret too.
    #[must_use]
    pub(crate) fn hiding(&self, more: impl IntoIterator<Item = Range<usize>>) -> Self {
        self.with_marks(more.into_iter().collect())
    }

    fn with_marks(&self, mut all: Vec<Range<usize>>) -> Self {
        for range in &mut all {
            range.end = range.end.min(self.as_bytes().len());
        }
        all.retain(|range| !range.is_empty());
        if all.is_empty() {
            return self.clone();
        }
        all.extend_from_slice(self.secret_ranges());
        all.sort_unstable_by_key(|range| range.start);
        let mut ranges: Vec<Range<usize>> = Vec::with_capacity(all.len());
        for range in all {
            match ranges.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        Self(Repr::Marked(Arc::new(Marked {
            bytes: Arc::clone(self.shared_bytes()),
            ranges,
        })))
    }

    /// What a reader may see: plain text with [`HIDDEN`] for each secret part. It is safe to cut and to escape.
    #[must_use]
    pub(crate) fn shown(&self) -> Self {
        if !self.has_secret() {
            return self.clone();
        }
        let bytes = self.as_bytes();
        let mut shown = Vec::new();
        let mut copied = 0;
        for range in self.secret_ranges() {
            shown.extend_from_slice(&bytes[copied..range.start]);
            shown.extend_from_slice(HIDDEN.as_bytes());
            copied = range.end;
        }
        shown.extend_from_slice(&bytes[copied..]);
        shown.into()
    }

    /// The same bytes with no marks. Only for what is about to be sealed, or that the user asked to see.
    #[must_use]
    pub(crate) fn exposed(&self) -> Self {
        Self(Repr::Plain(Arc::clone(self.shared_bytes())))
    }

    /// `result` was computed from this text, as a canonical spelling or one item of a list is. It is as secret.
    #[must_use]
    pub(crate) fn derive(&self, result: impl Into<Self>) -> Self {
        let result = result.into();
        if !self.has_secret() {
            result
        } else if result == *self {
            self.clone()
        } else {
            result.as_secret()
        }
    }

    /// A part of the text, with the marks that fall inside it.
    #[must_use]
    pub(crate) fn slice(&self, part: Range<usize>) -> Self {
        let shifted = |at: usize| at.saturating_sub(part.start);
        let ranges = self
            .secret_ranges()
            .iter()
            .map(|range| shifted(range.start)..shifted(range.end));
        Self::from(self.as_bytes().get(part.clone()).unwrap_or_default()).hiding(ranges)
    }

    /// The parts with `separator` between them. Each keeps its marks.
    pub(crate) fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut bytes = Vec::new();
        let mut ranges = Vec::new();
        for (number, part) in parts.into_iter().enumerate() {
            if number > 0 {
                bytes.extend_from_slice(separator.as_bytes());
            }
            let start = bytes.len();
            ranges.extend(
                part.secret_ranges()
                    .iter()
                    .map(|range| start + range.start..start + range.end),
            );
            bytes.extend_from_slice(part.as_bytes());
        }
        Self::from(bytes).hiding(ranges)
    }

    /// The bytes of each secret part.
    pub(crate) fn secret_parts(&self) -> impl Iterator<Item = &[u8]> {
        self.secret_ranges()
            .iter()
            .map(|range| &self.as_bytes()[range.clone()])
    }

    /// Marks every place where one of `parts` stands.
    #[must_use]
    pub(crate) fn hiding_each<'a>(&self, parts: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut found = Vec::new();
        for part in parts {
            let starts = self.as_bytes().find_iter(part);
            found.extend(starts.map(|start| start..start + part.len()));
        }
        self.hiding(found)
    }

    /// Marks, in what a router answered, whatever repeats a secret that was `sent` to it.
    ///
    /// A router may escape a value or cut it short, so any run of a few of its bytes counts. Everything from the
    /// first such run to the last is hidden, out to the ends of their words.
    #[must_use]
    pub(crate) fn hiding_echoes_of<'a>(&self, sent: impl IntoIterator<Item = &'a Self>) -> Self {
        const RUN: usize = 5;
        let answer = self.as_bytes();
        let is_inside_word = |at: usize| answer.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let mut echoes = Vec::new();
        for secret in sent.into_iter().flat_map(Self::secret_parts) {
            let mut runs = Vec::new();
            if secret.len() < RUN {
                // A short secret inside a longer word is chance, and hiding it there would give it away.
                for start in answer.find_iter(secret) {
                    let end = start + secret.len();
                    if !is_inside_word(start.wrapping_sub(1)) && !is_inside_word(end) {
                        runs.push(start..end);
                    }
                }
            } else {
                let pieces: foldhash::HashSet<&[u8]> = secret.windows(RUN).collect();
                for (start, piece) in answer.windows(RUN).enumerate() {
                    if pieces.contains(piece) {
                        runs.push(start..start + RUN);
                    }
                }
            }
            if let (Some(first), Some(last)) = (runs.first(), runs.last()) {
                let start = answer[..=first.start]
                    .rfind_byte(b' ')
                    .map_or(0, |space| space + 1);
                let end = answer[last.end - 1..]
                    .find_byte(b' ')
                    .map_or(answer.len(), |space| last.end - 1 + space);
                echoes.push(start..end);
            }
        }
        self.hiding(echoes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret(text: &str) -> Text {
        Text::from(text).as_secret()
    }

    #[test]
    fn no_way_of_printing_shows_a_secret_part() {
        let text = Text::join(&["url=".into(), secret("a\"b\\c"), "/x".into()], "");
        assert_eq!(text.to_string(), "url=(secret)/x");
        assert_eq!(format!("{text:?}"), "\"url=(secret)/x\"");
        assert_eq!(serde_json::to_string(&text).unwrap(), "\"url=(secret)/x\"");
        assert_eq!(
            serde_json::to_string(&Text::from(&b"\xC4\xEE"[..]).as_secret()).unwrap(),
            "\"(secret)\""
        );
        assert_eq!(text.exposed().to_string(), "url=a\"b\\c/x");
    }

    #[test]
    fn marks_take_no_part_in_comparing() {
        let known = foldhash::HashSet::from_iter([secret("horse")]);
        assert!(known.contains(&Text::from("horse")) && known.contains(&b"horse"[..]));
        assert!(secret("a").cmp(&"b".into()).is_lt());
    }

    #[test]
    fn marks_merge_and_stay_within_the_text() {
        let text = Text::from("0123456789").hiding([8..40, 1..3, 2..4, 4..5, 6..6]);
        assert_eq!(text.secret_ranges(), [1..5, 8..10]);
        assert!(!secret("").has_secret());
    }

    #[test]
    fn what_is_derived_from_a_secret_is_secret() {
        assert_eq!(secret("600").derive("10m").to_string(), HIDDEN);
        assert_eq!(Text::from("600").derive("10m").to_string(), "10m");
    }

    #[test]
    fn an_echo_is_hidden_whole_escaped_or_cut_short() {
        let sent = [
            secret(r#"k"7 correct "horse" battery\9"#),
            secret("ab"),
            Text::from("failure"),
        ];
        let cases = [
            (
                r#"failure: k"7 correct "horse" battery\9 is taken"#,
                "failure: (secret) is taken",
            ),
            (
                r#"failure: k\"7 correct \"horse\" battery\\9 is taken"#,
                "failure: (secret) is taken",
            ),
            (
                r#"failure: bad value k"7 corr..."#,
                "failure: bad value (secret)",
            ),
            (
                "failure: ab is not in the table",
                "failure: (secret) is not in the table",
            ),
        ];
        for (answer, shown) in cases {
            assert_eq!(
                Text::from(answer).hiding_echoes_of(&sent).to_string(),
                shown
            );
        }
    }
}
