//! RouterOS console text as commands and words. It knows no menus, and runs nothing.

use std::ops::Range;

use crate::base::text::{Name, Text};
use crate::rsc::{BadEscape, unescape};

pub struct Command {
    pub span: Range<usize>,
    pub words: Vec<Word>,
    /// Nothing ends it: no line break, `;`, `}` or comment. RouterOS ends every line that it exports.
    pub runs_into_end_of_file: bool,
}

impl Command {
    pub fn is_start_of_a_verb(&self) -> bool {
        let [only] = &self.words[..] else {
            return false;
        };
        only.bare()
            .is_some_and(|word| "add".starts_with(word) || "set".starts_with(word))
    }
}

/// `name=value`, or a value alone.
pub struct Word {
    pub name: Option<Name>,
    pub value: Value,
}

pub enum Value {
    Text(Text),
    /// A command in `[ ]`.
    Nested(Vec<Word>),
    /// Only running it would tell: it has a variable, an expression or a block.
    Computed,
}

impl Word {
    /// The text of a word with no `name=`.
    pub fn bare(&self) -> Option<&str> {
        match self {
            Self {
                name: None,
                value: Value::Text(text),
            } => text.as_str(),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// From the `#` to the end of the line.
    pub comments: Vec<Range<usize>>,
}

pub struct Unreadable {
    pub at: usize,
    pub why: &'static str,
}

const MAX_DEPTH: usize = 32;

/// Text copied from a web page has these. Read as a letter, one would swallow the next matcher of a rule.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

pub fn parse(bytes: &[u8]) -> Result<Script, Unreadable> {
    let mut lexer = Lexer {
        bytes,
        at: 0,
        script: Script::default(),
    };
    while lexer.at < bytes.len() {
        lexer.skip_space();
        let start = lexer.at;
        let words = lexer.words(0)?;
        if !words.is_empty() {
            let ends_in_comment = lexer
                .script
                .comments
                .last()
                .is_some_and(|comment| comment.end == bytes.len());
            // A file of one line was typed: an export has at least a menu line above its first row.
            let runs_into_end_of_file = lexer.at >= bytes.len()
                && !ends_in_comment
                && bytes.iter().any(|byte| b"\r\n".contains(byte));
            lexer.script.commands.push(Command {
                span: start..lexer.at,
                words,
                runs_into_end_of_file,
            });
        }
        lexer.at += 1;
    }
    // Without its last matchers, a rule would match more.
    let content = bytes.trim_ascii_end();
    if content.ends_with(b"\\")
        && lexer
            .script
            .comments
            .last()
            .is_none_or(|comment| comment.end < content.len())
    {
        return Err(Unreadable {
            at: content.len() - 1,
            why: "this line is continued, but the file ends",
        });
    }
    Ok(lexer.script)
}

struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    script: Script,
}

impl Lexer<'_> {
    fn rest(&self) -> &[u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|byte| wanted(**byte)).count();
    }

    /// Skips a backslash that continues the line, with the line break and the indent.
    fn skip_continuation(&mut self) -> bool {
        let continues = matches!(self.rest(), [b'\\', next, ..] if next.is_ascii_whitespace());
        if continues {
            self.at += 1;
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
        continues
    }

    fn skip_space(&mut self) {
        loop {
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            if self.rest().starts_with(NO_BREAK_SPACE) {
                self.at += NO_BREAK_SPACE.len();
            } else if !self.skip_continuation() {
                return;
            }
        }
    }

    fn skip_comment(&mut self) {
        let start = self.at;
        self.skip_while(|byte| byte != b'\n' && byte != b'\r');
        self.script.comments.push(start..self.at);
    }

    /// Stops on the byte that ends the command.
    fn words(&mut self, depth: usize) -> Result<Vec<Word>, Unreadable> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_space();
            // `/ip address { add ... }` only groups commands.
            let groups = || {
                depth == 0
                    && words
                        .iter()
                        .all(|word| word.bare().is_some_and(|word| !word.starts_with(':')))
            };
            match self.peek() {
                Some(b'#') => self.skip_comment(),
                Some(b'{') if groups() => return Ok(words),
                None | Some(b'\n' | b'\r' | b';' | b'}') => return Ok(words),
                Some(b']') if depth > 0 => return Ok(words),
                _ => words.push(self.word(depth)?),
            }
        }
    }

    fn word(&mut self, depth: usize) -> Result<Word, Unreadable> {
        let (mut name, mut text, mut is_computed, mut nested) = (None, Vec::new(), false, None);
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' | b'\n' | b'\r' | b';' | b'}' => break,
                _ if self.rest().starts_with(NO_BREAK_SPACE) => break,
                b']' if depth > 0 => break,
                b'\\' if self.skip_continuation() => {}
                b'"' => {
                    let inside = self.string()?;
                    is_computed |= substitutes(&self.bytes[inside.clone()]);
                    match unescape(&self.bytes[inside.clone()]) {
                        Ok(bytes) => text.extend(bytes),
                        Err(BadEscape(_)) if is_computed => {}
                        Err(BadEscape(at)) => {
                            return Err(Unreadable {
                                at: inside.start + at,
                                why: "RouterOS has no such `\\` escape",
                            });
                        }
                    }
                }
                b'=' if name.is_none() && !text.is_empty() => {
                    name = Some(Name::from(String::from_utf8_lossy(&std::mem::take(
                        &mut text,
                    ))));
                    self.at += 1;
                }
                b'[' if text.is_empty() && nested.is_none() && depth < MAX_DEPTH => {
                    let open = self.at;
                    self.at += 1;
                    nested = Some(self.words(depth + 1)?);
                    if self.peek() == Some(b']') {
                        self.at += 1;
                    } else {
                        is_computed = true;
                        self.skip_group(open)?;
                    }
                }
                b'[' | b'(' | b'{' => {
                    is_computed = true;
                    self.at += 1;
                    self.skip_group(self.at - 1)?;
                }
                _ => {
                    is_computed |= byte == b'$' || byte == b'\\';
                    text.push(byte);
                    self.at += 1;
                }
            }
        }
        let value = match nested {
            Some(words) if text.is_empty() && !is_computed => Value::Nested(words),
            None if !is_computed => Value::Text(text.into()),
            _ => Value::Computed,
        };
        Ok(Word { name, value })
    }

    /// Skips a quoted string, and returns its inside.
    fn string(&mut self) -> Result<Range<usize>, Unreadable> {
        let open = self.at;
        self.at += 1;
        while let Some(byte) = self.peek() {
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == b'"' {
                return Ok(open + 1..self.at - 1);
            }
        }
        Err(Unreadable {
            at: open,
            why: "this quote is never closed",
        })
    }

    /// Skips to the end of the brackets that were opened at `open`.
    fn skip_group(&mut self, open: usize) -> Result<(), Unreadable> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.peek() {
                None => {
                    return Err(Unreadable {
                        at: open,
                        why: "this bracket is never closed",
                    });
                }
                Some(b'"') => _ = self.string()?,
                Some(b'#') if self.bytes[self.at - 1].is_ascii_whitespace() => self.skip_comment(),
                Some(byte) => {
                    depth = depth + usize::from(b"[({".contains(&byte))
                        - usize::from(b"])}".contains(&byte));
                    self.at += 1;
                }
            }
        }
        Ok(())
    }
}

/// Whether RouterOS would put a variable or a command's result into this string.
fn substitutes(mut inside: &[u8]) -> bool {
    loop {
        inside = match inside {
            [] => return false,
            [b'$', next, ..] if next.is_ascii_alphanumeric() || b"[(".contains(next) => {
                return true;
            }
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
        };
    }
}
