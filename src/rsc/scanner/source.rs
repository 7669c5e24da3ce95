//! Just enough of a script's syntax to tell where a word or a string ends.

use std::ops::Range;

pub struct Source<'a> {
    pub bytes: &'a [u8],
    /// For each byte, whether it lies inside a string. The closing quote does, and the opening one does not.
    in_string: Vec<bool>,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut in_string = Vec::with_capacity(bytes.len());
        let (mut is_inside, mut is_escaped, mut is_comment, mut starts_line) =
            (false, false, false, true);
        for &byte in bytes {
            in_string.push(is_inside);
            match byte {
                b'\r' => continue,
                // A stray quote must not turn the rest of the script inside out.
                b'\n' if !is_escaped => (is_inside, is_comment) = (false, false),
                b'#' if starts_line && !is_inside => is_comment = true,
                b'"' if !is_escaped => is_inside = !is_inside,
                _ => {}
            }
            is_escaped = byte == b'\\' && !is_escaped && !is_comment;
            starts_line = byte == b'\n' || (starts_line && byte.is_ascii_whitespace());
        }
        Self { bytes, in_string }
    }

    /// Empty past the end.
    pub fn from(&self, at: usize) -> &'a [u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    pub fn before(&self, at: usize) -> &'a [u8] {
        self.bytes.get(..at).unwrap_or(self.bytes)
    }

    pub fn is_in_string(&self, at: usize) -> bool {
        self.in_string.get(at) == Some(&true)
    }

    /// The first position from `at` whose byte `belongs` refuses.
    pub fn skip(&self, at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        at + self
            .from(at)
            .iter()
            .take_while(|byte| belongs(**byte))
            .count()
    }

    /// Past spaces, and past a `\` that continues the line.
    pub fn skip_spaces(&self, at: usize) -> usize {
        let at = self.skip(at, |byte| byte == b' ' || byte == b'\t');
        match self.from(at) {
            [b'\\', b'\r' | b'\n', ..] => self.skip(at + 1, |byte| byte.is_ascii_whitespace()),
            _ => at,
        }
    }

    /// Each run of letters, digits, `-` and `_`. In `"a\nb"`, the second is `b`.
    pub fn words(&self) -> Vec<Range<usize>> {
        let (mut words, mut at) = (Vec::new(), 0);
        while at < self.bytes.len() {
            match self.from(at) {
                [b'\\', b'n' | b'r' | b't' | b'_' | b'\\', ..] => at += 2,
                [byte, ..] if is_word_byte(*byte) => {
                    let end = self.skip(at, is_word_byte);
                    words.push(at..end);
                    at = end;
                }
                _ => at += 1,
            }
        }
        words
    }

    /// The length of the quote at `at`: `"`, `'`, or the `\"` of a string inside a string.
    pub fn quote_length(&self, at: usize) -> Option<usize> {
        let backslashes = self
            .from(at)
            .iter()
            .take(8)
            .take_while(|byte| **byte == b'\\')
            .count();
        match self.from(at + backslashes) {
            [b'"' | b'\'', ..] => Some(backslashes + 1),
            _ if self.from(at).starts_with(b"\\22") => Some(3),
            _ => None,
        }
    }

    pub fn closes_string(&self, at: usize) -> bool {
        self.from(at).starts_with(b"\"") && self.is_in_string(at) && !self.is_in_string(at + 1)
    }

    /// The inside of the string that opens at `at`, and the position after it.
    pub fn string_at(&self, at: usize) -> Option<(Range<usize>, usize)> {
        if self.closes_string(at) {
            return None;
        }
        let quote = &self.from(at)[..self.quote_length(at)?];
        let start = at + quote.len();
        let mut end = start;
        loop {
            match self.from(end) {
                rest if rest.starts_with(quote) => return Some((start..end, end + quote.len())),
                [b'\\', b'\r', b'\n', ..] => end += 3,
                [b'\\', _, ..] => end += 2,
                [] | [b'\r' | b'\n', ..] => return Some((start..end, end)),
                _ if self.closes_string(end) && self.is_in_string(at) => {
                    return Some((start..end, end));
                }
                _ => end += 1,
            }
        }
    }
}
