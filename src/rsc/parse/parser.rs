//! The parser's place in the text, and the small moves that both of its modes make.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::rsc::ast::{Command, Position};
use crate::rsc::lex;

/// Shown as RouterOS shows one: `syntax error (line 1 column 5)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub position: Position,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column, .. } = self.position;
        write!(f, "{} (line {line} column {column})", self.message)
    }
}

pub type Result<T> = std::result::Result<T, SyntaxError>;

pub struct Parser<'a> {
    pub source: &'a [u8],
    line_starts: Vec<usize>,
    /// Of the next byte to read.
    pub offset: usize,
    /// How many brackets and blocks are open.
    pub depth: usize,
    /// The menu that a command with no path belongs to.
    pub menu: String,
    pub commands: Vec<Arc<Command>>,
    /// Each from its `#` to the end of its line.
    pub comments: Vec<Range<usize>>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(source.find_iter("\n").map(|offset| offset + 1));
        Self {
            source,
            line_starts,
            offset: 0,
            depth: 0,
            menu: String::new(),
            commands: Vec::new(),
            comments: Vec::new(),
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.source.get(self.offset..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.get(self.offset).copied()
    }

    pub fn position_of(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        Position {
            line,
            column: offset - self.line_starts[line - 1] + 1,
            offset,
        }
    }

    pub fn fail<T>(&self, message: &str) -> Result<T> {
        self.fail_at(self.offset, message)
    }

    pub fn fail_at<T>(&self, offset: usize, message: &str) -> Result<T> {
        Err(SyntaxError {
            message: message.into(),
            position: self.position_of(offset),
        })
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.offset;
        while self.offset < self.source.len() && wanted(self.source[self.offset]) {
            self.offset += 1;
        }
        self.source.get(start..self.offset).unwrap_or_default()
    }

    pub fn skip_comment(&mut self) {
        let start = self.offset;
        self.take_while(|byte| !lex::is_line_break(byte));
        self.comments.push(start..self.offset);
    }

    /// The inside of a string as it is spelled, up to the first of `stops` that is not escaped.
    pub fn take_quoted(&mut self, stops: &[u8]) -> &'a [u8] {
        let start = self.offset;
        while self.peek().is_some_and(|byte| !stops.contains(&byte)) {
            self.offset += lex::step_in_string(self.rest());
        }
        &self.source[start..self.offset]
    }
}
