//! Just enough of a script's syntax to tell where a word or a string ends.
//!
//! Unlike the parser, it looks into strings, where a script or JSON has quotes of its own, and no mistake stops it.

use std::ops::Range;

use crate::rsc::lex;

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
        let mut is_inside = false;
        let mut is_escaped = false;
        let mut is_comment = false;
        let mut starts_line = true;
        for &byte in bytes {
            in_string.push(is_inside);
            match byte {
                b'\r' => continue,
                // A stray quote must not turn the rest of the script inside out.
                b'\n' if !is_escaped => {
                    is_inside = false;
                    is_comment = false;
                }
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
    pub fn from(&self, offset: usize) -> &'a [u8] {
        self.bytes.get(offset..).unwrap_or_default()
    }

    pub fn before(&self, offset: usize) -> &'a [u8] {
        self.bytes.get(..offset).unwrap_or(self.bytes)
    }

    pub fn is_in_string(&self, offset: usize) -> bool {
        self.in_string.get(offset) == Some(&true)
    }

    /// The first position from `offset` whose byte `belongs` refuses.
    pub fn skip(&self, offset: usize, belongs: impl Fn(u8) -> bool) -> usize {
        offset
            + self
                .from(offset)
                .iter()
                .take_while(|byte| belongs(**byte))
                .count()
    }

    /// Past spaces, and past a `\` that continues the line.
    pub fn skip_spaces(&self, offset: usize) -> usize {
        let end = self.skip(offset, lex::is_blank);
        match lex::continuation_length(self.from(end)) {
            Some(length) => self.skip(end + length, |byte| byte.is_ascii_whitespace()),
            None => end,
        }
    }

    /// Each run of letters, digits, `-` and `_`. In `"a\nb"`, the second is `b`.
    pub fn words(&self) -> Vec<Range<usize>> {
        let mut words = Vec::new();
        let mut offset = 0;
        while offset < self.bytes.len() {
            match self.from(offset) {
                [b'\\', b'n' | b'r' | b't' | b'_' | b'\\', ..] => offset += 2,
                [byte, ..] if is_word_byte(*byte) => {
                    let end = self.skip(offset, is_word_byte);
                    words.push(offset..end);
                    offset = end;
                }
                _ => offset += 1,
            }
        }
        words
    }

    /// The length of the quote at `offset`: `"`, `'`, or the `\"` of a string inside a string.
    pub fn quote_length(&self, offset: usize) -> Option<usize> {
        let backslashes = self
            .from(offset)
            .iter()
            .take(8)
            .take_while(|byte| **byte == b'\\')
            .count();
        match self.from(offset + backslashes) {
            [b'"' | b'\'', ..] => Some(backslashes + 1),
            _ if self.from(offset).starts_with(b"\\22") => Some(3),
            _ => None,
        }
    }

    pub fn closes_string(&self, offset: usize) -> bool {
        self.from(offset).starts_with(b"\"")
            && self.is_in_string(offset)
            && !self.is_in_string(offset + 1)
    }

    /// The inside of the string that opens at `offset`, and the position after it.
    pub fn string_at(&self, offset: usize) -> Option<(Range<usize>, usize)> {
        if self.closes_string(offset) {
            return None;
        }
        let quote = &self.from(offset)[..self.quote_length(offset)?];
        let start = offset + quote.len();
        let mut end = start;
        loop {
            match self.from(end) {
                rest if rest.starts_with(quote) => return Some((start..end, end + quote.len())),
                [] | [b'\r' | b'\n', ..] => return Some((start..end, end)),
                _ if self.closes_string(end) && self.is_in_string(offset) => {
                    return Some((start..end, end));
                }
                rest => end += lex::step_in_string(rest),
            }
        }
    }
}
