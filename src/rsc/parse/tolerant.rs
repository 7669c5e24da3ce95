//! The tolerant mode, for exports. It reads commands whose values are written out, and runs nothing.
//!
//! Whatever only running would tell is [`Expression::Opaque`], so the rest of the line is still known:
//!
//! ```text
//! add list=own address=$net       a command, whose `address` is opaque
//! :if (true) do={ add list=own }  opaque as a whole
//! ```
//!
//! A path stays as it was typed, such as `/ip/addr` or `../nat`, since it takes the catalog to complete one.
//! Only an open quote or bracket, a bad escape or a last line that is continued stops the parse.

use std::ops::Range;

use super::parser::{Parser, Result};
use crate::base::text::Name;
use crate::rsc::ast::{Argument, Command, Expression, Operator, Statement};
use crate::rsc::lex;
use crate::rsc::quote::{BadEscape, unescape};

/// The words that end a menu's path.
const VERBS: [&str; 9] = [
    "add", "set", "remove", "enable", "disable", "move", "unset", "comment", "reset",
];

const MAX_DEPTH: usize = 32;

/// Text copied from a web page has these. Read as a letter, one would swallow the next matcher of a rule.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// A text that was parsed tolerantly.
pub struct Listing {
    pub lines: Vec<Line>,
    /// Each from its `#` to the end of its line.
    pub comments: Vec<Range<usize>>,
}

/// One statement, with the lines that continue it.
pub struct Line {
    pub span: Range<usize>,
    pub statement: Statement,
    /// Nothing ends it: no line break, `;`, `}` or comment. RouterOS ends every line that it exports.
    pub runs_into_end_of_file: bool,
}

impl Line {
    /// `None` for a statement that is opaque as a whole.
    pub fn command(&self) -> Option<&Command> {
        match &self.statement {
            Statement::Run(Expression::Command(command)) => Some(command),
            _ => None,
        }
    }
}

pub fn parse_tolerantly(source: &[u8]) -> Result<Listing> {
    let mut parser = Parser::new(source);
    let mut lines = Vec::new();
    while parser.offset < source.len() {
        lines.extend(parser.line()?);
        parser.offset += 1;
    }
    // Without its last matchers, a rule would match more.
    let content = source.trim_ascii_end();
    if content.ends_with(b"\\") && !parser.has_comment_up_to(content.len()) {
        return parser.fail_at(
            content.len() - 1,
            "this line is continued, but the file ends",
        );
    }
    Ok(Listing {
        lines,
        comments: parser.comments,
    })
}

/// The pieces of one word. Quoted and bare text can be mixed in it, as in `comment=a"b c"`.
#[derive(Default)]
struct Pieces {
    name: Option<Name>,
    text: Vec<u8>,
    has_quotes: bool,
    /// The words between `[` and `]`.
    bracketed: Option<Vec<Argument>>,
    is_opaque: bool,
}

impl Parser<'_> {
    /// The next statement, if the line has one. Stops on the byte that ends it.
    fn line(&mut self) -> Result<Option<Line>> {
        self.skip_space();
        if self.enter_forgiving_block() || self.skip_empty_handler() {
            return Ok(None);
        }
        let start = self.offset;
        let words = self.words()?;
        let Some(first) = words.first() else {
            return Ok(None);
        };
        let span = start..self.offset;
        let statement = if first.word().is_some_and(|word| word.starts_with(':')) {
            Statement::Run(Expression::Opaque(self.source[span.clone()].into()))
        } else {
            Command {
                position: self.position_of(start),
                ..command_from(words)
            }
            .into()
        };
        // A file of one line was typed: an export has at least a menu line above its first row.
        let runs_into_end_of_file = self.peek().is_none()
            && !self.has_comment_up_to(self.source.len())
            && self.source.iter().any(|byte| lex::is_line_break(*byte));
        Ok(Some(Line {
            span,
            statement,
            runs_into_end_of_file,
        }))
    }

    /// Moves to the `{` of `:do { add ... } on-error={}`, which runs its commands once, as a plain group does.
    fn enter_forgiving_block(&mut self) -> bool {
        if !self.rest().starts_with(b":do") {
            return false;
        }
        let (start, comments) = (self.offset, self.comments.len());
        self.offset += ":do".len();
        self.skip_space();
        let open = self.offset;
        let mut is_forgiving = false;
        if self.peek() == Some(b'{') {
            self.offset += 1;
            is_forgiving = self.skip_brackets(open).is_ok() && self.skip_empty_handler();
        }
        self.comments.truncate(comments);
        self.offset = if is_forgiving { open } else { start };
        is_forgiving
    }

    /// Moves to the `}` of `on-error={}`, if that comes next.
    fn skip_empty_handler(&mut self) -> bool {
        let Some(inside) = self.rest().trim_ascii_start().strip_prefix(b"on-error={") else {
            return false;
        };
        let end = inside.trim_ascii_start();
        let is_empty = end.starts_with(b"}");
        if is_empty {
            self.offset = self.source.len() - end.len();
        }
        is_empty
    }

    fn has_comment_up_to(&self, end: usize) -> bool {
        self.comments
            .last()
            .is_some_and(|comment| comment.end >= end)
    }

    /// Skips a continuation and the indent after it. An editor may have left spaces after the backslash.
    fn skip_continuation(&mut self) -> bool {
        let continues = matches!(self.rest(), [b'\\', next, ..] if next.is_ascii_whitespace());
        if continues {
            self.offset += 1;
            self.take_while(|byte| byte.is_ascii_whitespace());
        }
        continues
    }

    fn skip_space(&mut self) {
        loop {
            self.take_while(lex::is_blank);
            if self.rest().starts_with(NO_BREAK_SPACE) {
                self.offset += NO_BREAK_SPACE.len();
            } else if !self.skip_continuation() {
                return;
            }
        }
    }

    /// The words up to the end of the command, its path and verb among them.
    fn words(&mut self) -> Result<Vec<Argument>> {
        let mut words = Vec::new();
        loop {
            self.skip_space();
            match self.peek() {
                Some(b'#') => self.skip_comment(),
                // `/ip address { add ... }` only groups commands.
                Some(b'{') if self.depth == 0 && words.iter().all(is_plain_word) => {
                    return Ok(words);
                }
                None | Some(b'\n' | b'\r' | b';' | b'}') => return Ok(words),
                Some(b']') if self.depth > 0 => return Ok(words),
                _ => words.push(self.word()?),
            }
        }
    }

    fn word(&mut self) -> Result<Argument> {
        let mut pieces = Pieces::default();
        let mut value_start = self.offset;
        while let Some(byte) = self.peek() {
            match byte {
                b'a'..=b'z' | b'0'..=b'9' => {
                    let run = self
                        .take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
                    pieces.text.extend_from_slice(run);
                }
                b' ' | b'\t' | b'\n' | b'\r' | b';' | b'}' => break,
                _ if self.rest().starts_with(NO_BREAK_SPACE) => break,
                b']' if self.depth > 0 => break,
                b'\\' if self.skip_continuation() => {}
                b'"' => self.quoted_piece(&mut pieces)?,
                b'=' if pieces.name.is_none() && !pieces.text.is_empty() => {
                    pieces.name = Some(String::from_utf8_lossy(&pieces.text).into());
                    pieces.text.clear();
                    self.offset += 1;
                    value_start = self.offset;
                }
                b'[' if pieces.text.is_empty()
                    && pieces.bracketed.is_none()
                    && self.depth < MAX_DEPTH =>
                {
                    self.bracketed_piece(&mut pieces)?;
                }
                b'[' | b'(' | b'{' => {
                    pieces.is_opaque = true;
                    self.offset += 1;
                    self.skip_brackets(self.offset - 1)?;
                }
                _ => {
                    pieces.is_opaque |= byte == b'$' || byte == b'\\';
                    pieces.text.push(byte);
                    self.offset += 1;
                }
            }
        }
        Ok(pieces.into_argument(&self.source[value_start..self.offset]))
    }

    fn quoted_piece(&mut self, pieces: &mut Pieces) -> Result<()> {
        let inside = self.skip_string()?;
        let spelled = &self.source[inside.clone()];
        pieces.has_quotes = true;
        pieces.is_opaque |= lex::substitutes(spelled);
        match unescape(spelled) {
            Ok(bytes) => pieces.text.extend(bytes),
            Err(_) if pieces.is_opaque => {}
            Err(BadEscape(offset)) => {
                return self.fail_at(inside.start + offset, "RouterOS has no such `\\` escape");
            }
        }
        Ok(())
    }

    fn bracketed_piece(&mut self, pieces: &mut Pieces) -> Result<()> {
        let open = self.offset;
        self.offset += 1;
        self.depth += 1;
        pieces.bracketed = Some(self.words()?);
        self.depth -= 1;
        if self.peek() == Some(b']') {
            self.offset += 1;
            return Ok(());
        }
        pieces.is_opaque = true;
        self.skip_brackets(open)
    }

    /// Skips a quoted string, and returns where its inside is.
    fn skip_string(&mut self) -> Result<Range<usize>> {
        let open = self.offset;
        self.offset += 1;
        self.take_quoted(b"\"");
        if self.peek().is_none() {
            return self.fail_at(open, "this quote is never closed");
        }
        self.offset += 1;
        Ok(open + 1..self.offset - 1)
    }

    /// Skips to the end of the brackets that were opened at `open`.
    fn skip_brackets(&mut self, open: usize) -> Result<()> {
        let mut unclosed = 1_usize;
        while unclosed > 0 {
            match self.peek() {
                None => return self.fail_at(open, "this bracket is never closed"),
                Some(b'"') => _ = self.skip_string()?,
                Some(b'#') if self.source[self.offset - 1].is_ascii_whitespace() => {
                    self.skip_comment()
                }
                Some(byte) => {
                    match byte {
                        b'[' | b'(' | b'{' => unclosed += 1,
                        b']' | b')' | b'}' => unclosed -= 1,
                        _ => {}
                    }
                    self.offset += 1;
                }
            }
        }
        Ok(())
    }
}

impl Pieces {
    /// `spelled` is the value as it stands in the source.
    fn into_argument(self, spelled: &[u8]) -> Argument {
        let value = match self.bracketed {
            _ if self.is_opaque => None,
            Some(words) if self.text.is_empty() => find_from(&words).map(Expression::from),
            Some(_) => None,
            None if self.has_quotes => Some(Expression::quoted(self.text)),
            None => Some(Expression::Word(self.text.into())),
        };
        let value = value.unwrap_or_else(|| Expression::Opaque(spelled.into()));
        if let Some(name) = self.name {
            return Argument::Named(name, value);
        }
        let argument = Argument::Unnamed(value);
        match argument.word().and_then(|word| word.strip_prefix('!')) {
            Some(name) => Argument::Unset(name.into()),
            None => argument,
        }
    }
}

/// Whether a `{` after this word can still be a group of commands, and not the block of a function.
fn is_plain_word(word: &Argument) -> bool {
    matches!(word, Argument::Unset(_)) || word.word().is_some_and(|word| !word.starts_with(':'))
}

/// Whether `word` can be a part of a path, as `firewall`, `/ip/pool` and `..` can.
fn is_path(word: &str) -> bool {
    word.split('/').all(|part| {
        part == ".."
            || part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    })
}

/// Takes the path and the verb off the front of a line's words.
fn command_from(mut words: Vec<Argument>) -> Command {
    let mut parts: Vec<&str> = Vec::new();
    let mut verb = None;
    let mut taken = 0;
    while verb.is_none()
        && let Some(word) = words.get(taken).and_then(Argument::word)
        && is_path(word)
    {
        parts.extend(word.split('/').filter(|part| !part.is_empty()));
        verb = parts.pop_if(|last| VERBS.contains(last));
        taken += 1;
    }
    let mut menu = parts.join("/");
    if words
        .first()
        .and_then(Argument::word)
        .is_some_and(|word| word.starts_with('/'))
    {
        menu.insert(0, '/');
    }
    let command = Command::new(&menu, verb.unwrap_or_default());
    words.drain(..taken);
    Command {
        arguments: words,
        ..command
    }
}

/// The command in `[ find name=a disabled ]` or `[ /ip pool find name=a ]`. `None` for anything richer.
fn find_from(words: &[Argument]) -> Option<Command> {
    let mut parts: Vec<&str> = Vec::new();
    let mut terms = words;
    while parts.pop_if(|last| *last == "find").is_none() {
        let (first, rest) = terms.split_first()?;
        parts.extend(first.word().filter(|word| is_path(word))?.split('/'));
        terms = rest;
    }
    let is_flag = |name: &str| matches!(name, "default" | "disabled" | "dynamic");
    let mut conditions = Vec::new();
    for term in terms {
        match (term, term.word()) {
            (_, Some("where" | "and" | "&&")) => {}
            (_, Some(flag)) if is_flag(flag) => conditions.push(Expression::field(flag)),
            (Argument::Unset(flag), _) if is_flag(flag) => {
                conditions.push(Expression::field(flag).equals(Expression::word("no")));
            }
            (Argument::Named(name, value), _)
                if lex::is_field_name(name) && value.literal().is_some() =>
            {
                conditions.push(Expression::field(name).binary(Operator::Equal, value.clone()));
            }
            _ => return None,
        }
    }
    Some(Command::find(&parts.join("/"), conditions))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line as its path, its verb and its arguments. An opaque node is in angle brackets.
    fn outline(source: &str) -> String {
        let value = |value: &Expression| match value {
            Expression::Opaque(_) => format!("<{value}>"),
            _ => value.to_string(),
        };
        let mut lines = Vec::new();
        for line in parse_tolerantly(source.as_bytes()).unwrap().lines {
            let Some(command) = line.command() else {
                lines.push(format!("<{}>", line.statement));
                continue;
            };
            let mut text = format!("({}|{})", command.menu, command.verb);
            for argument in &command.arguments {
                text += &match argument {
                    Argument::Named(name, named) => format!(" {name}={}", value(named)),
                    Argument::Unnamed(unnamed) => format!(" {}", value(unnamed)),
                    Argument::Unset(name) => format!(" !{name}"),
                };
            }
            lines.push(text);
        }
        lines.join("; ")
    }

    #[test]
    fn what_cannot_be_read_is_opaque_and_the_rest_is_kept() {
        let cases = [
            ("/ip addr\nadd a=1\\\n  2 !b", "(/ip/addr|); (|add) a=12 !b"),
            (
                ".. nat add a=\"x y\"\u{a0}b=c # note",
                "(../nat|add) a=\"x y\" b=c",
            ),
            (
                "add a=$x b=\"$y\" c=(1) d=1",
                "(|add) a=<$x> b=<\"$y\"> c=<(1)> d=1",
            ),
            (
                "/a { set [ find b=1 default ] }",
                "(/a|); (|set) [/find where b=1 and default]",
            ),
            (
                ":do { add a=1 } on-error={ }; add a=2",
                "(|add) a=1; (|add) a=2",
            ),
            (":do { add a=1 } while=(b)", "<:do { add a=1 } while=(b)>"),
            ("set [find a~\"b\"] c=1", "(|set) <[find a~\"b\"]> c=1"),
            (
                ":if (a) do={\n add b=1 }\nadd c=1",
                "<:if (a) do={\n add b=1 }>; (|add) c=1",
            ),
        ];
        for (source, expected) in cases {
            assert_eq!(outline(source), expected);
        }
    }

    #[test]
    fn what_would_swallow_the_next_lines_is_an_error() {
        let cases = [
            (
                "/a\nadd b=\"c\n",
                "this quote is never closed (line 2 column 7)",
            ),
            (
                "add b=[c\n",
                "this bracket is never closed (line 1 column 7)",
            ),
            (
                "add b=\"\\x\"",
                "RouterOS has no such `\\` escape (line 1 column 8)",
            ),
            (
                "add b=1 \\\n",
                "this line is continued, but the file ends (line 1 column 9)",
            ),
        ];
        for (source, expected) in cases {
            assert_eq!(
                parse_tolerantly(source.as_bytes())
                    .err()
                    .unwrap()
                    .to_string(),
                expected
            );
        }
    }
}
