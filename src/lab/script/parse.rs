//! Script text into a tree. A script with a mistake anywhere runs nowhere.

use std::sync::Arc;

use super::Value;
use super::tree::{Block, Call, Expression, Statement};
use crate::lab::command::{SEVERITIES, WRITES};
use crate::script::unescape;
use crate::text::Name;

const MAX_DEPTH: usize = 40;

const FUNCTIONS: [&str; 11] =
    ["put", "len", "pick", "find", "error", "typeof", "tostr", "tonum", "toid", "toarray", "nothing"];

/// From the loosest to the tightest. A longer operator comes before its prefix.
const OPERATORS: [&[&str]; 4] = [&["||", "or"], &["&&", "and"], &["!=", "<=", ">=", "=", "<", ">"], &[".", "+", "-"]];
const AND: usize = 1;
const COMPARISON: usize = 2;

/// The script, and every menu command in it.
pub(super) fn parse(source: &[u8]) -> Result<(Block, Vec<Arc<Call>>), String> {
    let breaks = source.iter().enumerate().filter(|(_, byte)| **byte == b'\n').map(|(at, _)| at + 1);
    let line_starts = std::iter::once(0).chain(breaks).collect();
    let mut parser = Parser { source, line_starts, at: 0, depth: 0, menu: String::new(), calls: Vec::new() };
    let block = parser.statements(None)?;
    Ok((block, parser.calls))
}

struct Parser<'a> {
    source: &'a [u8],
    line_starts: Vec<usize>,
    at: usize,
    depth: usize,
    /// The menu that a command with no path belongs to.
    menu: String,
    calls: Vec<Arc<Call>>,
}

type Parsed<T> = Result<T, String>;

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._".contains(&byte)
}

fn text(bytes: &[u8]) -> Expression {
    Expression::Constant(Value::Text(bytes.into()))
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn position(&self) -> (usize, usize) {
        let line = self.line_starts.partition_point(|start| *start <= self.at);
        (line, self.at - self.line_starts[line - 1] + 1)
    }

    fn fail<T>(&self, words: &str) -> Parsed<T> {
        let (line, column) = self.position();
        Err(format!("{words} (line {line} column {column})"))
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| wanted(**byte)).count();
        self.at += length;
        &rest[..length]
    }

    /// Skips spaces and line continuations.
    fn blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', b'\r' | b'\n', ..] => self.at += 2,
                _ => return,
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.blanks();
        let is_word = token.ends_with(|c: char| c.is_ascii_alphabetic());
        let after = self.rest().strip_prefix(token.as_bytes());
        let found = after.is_some_and(|after| !(is_word && after.first().is_some_and(|byte| is_name(*byte))));
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.fail("syntax error") }
    }

    fn name(&mut self) -> Parsed<Name> {
        self.blanks();
        match self.take_while(is_name) {
            [] => self.fail("syntax error"),
            name => Ok(String::from_utf8_lossy(name).into()),
        }
    }

    fn at_end(&mut self) -> bool {
        self.blanks();
        self.peek().is_none_or(|byte| b";\r\n]})".contains(&byte))
    }

    /// Parses one level down, where a change of menu does not outlast the level.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.fail("too deeply nested");
        }
        let menu = self.menu.clone();
        self.depth += 1;
        let parsed = parse(self);
        (self.depth, self.menu) = (self.depth - 1, menu);
        parsed
    }

    fn statements(&mut self, closer: Option<u8>) -> Parsed<Block> {
        let mut statements = Vec::new();
        loop {
            self.take_while(|byte| byte == b';' || byte.is_ascii_whitespace());
            match self.peek() {
                next if next == closer => {
                    self.at += usize::from(closer.is_some());
                    return Ok(statements.into());
                }
                None => return self.fail("missing closing brace"),
                Some(b'#') => drop(self.take_while(|byte| byte != b'\n' && byte != b'\r')),
                Some(_) => {
                    statements.push(self.statement()?);
                    if !self.at_end() {
                        return self.fail("expected end of command");
                    }
                }
            }
        }
    }

    /// A block after `label`, such as `do=`.
    fn block(&mut self, label: &str) -> Parsed<Block> {
        self.expect(label)?;
        self.expect("{")?;
        self.nested(|parser| parser.statements(Some(b'}')))
    }

    fn statement(&mut self) -> Parsed<Statement> {
        Ok(if self.peek() == Some(b'{') {
            Statement::Block(self.block("")?)
        } else if self.eat(":local") {
            Statement::Local(self.name()?, self.optional_value()?.unwrap_or(Expression::Constant(Value::Nil)))
        } else if self.eat(":global") {
            Statement::Global(self.name()?, self.optional_value()?)
        } else if self.eat(":set") {
            self.eat("$");
            Statement::Set(self.name()?, self.optional_value()?.unwrap_or(Expression::Constant(Value::Nil)))
        } else if self.eat(":if") {
            let (condition, then) = (self.value()?, self.block("do=")?);
            Statement::If(condition, then, if self.eat("else=") { Some(self.block("")?) } else { None })
        } else if self.eat(":do") {
            let body = self.block("")?;
            if self.eat("on-error=") { Statement::Try(body, None, self.block("")?) } else { Statement::Block(body) }
        } else if self.eat(":onerror") {
            let name = self.name()?;
            self.eat("in=");
            Statement::Try(self.block("")?, Some(name), self.block("do=")?)
        } else if self.eat(":foreach") {
            let name = self.name()?;
            self.expect("in=")?;
            Statement::Each(name, self.value()?, self.block("do=")?)
        } else if self.eat(":while") {
            Statement::While(self.value()?, self.block("do=")?)
        } else if self.eat(":delay") {
            Statement::Delay(self.value()?)
        } else {
            Statement::Do(self.command()?)
        })
    }

    fn optional_value(&mut self) -> Parsed<Option<Expression>> {
        if self.at_end() { Ok(None) } else { self.value().map(Some) }
    }

    fn command(&mut self) -> Parsed<Expression> {
        self.blanks();
        let (line, column) = self.position();
        let mut menu = if self.peek() == Some(b'/') { String::new() } else { self.menu.clone() };
        if self.eat(":") {
            let name = self.name()?;
            if let Some(function) = FUNCTIONS.into_iter().find(|function| name == *function) {
                let arguments = std::iter::from_fn(|| self.optional_value().transpose()).collect::<Parsed<_>>()?;
                return Ok(Expression::Function(function, arguments, line));
            } else if name != "log" {
                return Err(format!("bad command name {name} (line {line} column {column})"));
            }
            menu = "/log".into();
        }
        let verb = loop {
            let has_slash = self.eat("/");
            if self.at_end() && (has_slash || self.position() != (line, column)) {
                break Name::default();
            }
            let word = self.name()?;
            let is_severity = menu == "/log" && SEVERITIES.contains(&word.as_str());
            if is_severity || WRITES.contains(&word.as_str()) || matches!(&*word, "find" | "get" | "print") {
                break word;
            }
            menu = format!("{menu}/{word}");
        };
        let mut call = Call {
            menu: menu.as_str().into(),
            verb,
            unnamed: Vec::new(),
            named: Vec::new(),
            filter: None,
            line,
            column,
        };
        if call.verb.is_empty() {
            self.menu = menu;
        } else {
            self.nested(|parser| {
                parser.menu = menu;
                parser.arguments(&mut call)
            })?;
        }
        let call = Arc::new(call);
        self.calls.push(Arc::clone(&call));
        Ok(Expression::Call(call))
    }

    fn arguments(&mut self, call: &mut Call) -> Parsed<()> {
        while !self.at_end() {
            if self.eat("where") || call.verb == "find" {
                call.filter = Some(self.expression(0, true)?);
                break;
            }
            let start = self.at;
            let is_cleared = self.eat("!");
            let name = String::from_utf8_lossy(self.take_while(is_name));
            if is_cleared {
                call.named.push((format!("!{name}").into(), text(b"")));
            } else if !name.is_empty() && self.peek() == Some(b'=') {
                self.at += 1;
                let is_empty = self.peek() == Some(b' ') || self.at_end();
                call.named.push((name.into(), if is_empty { text(b"") } else { self.value()? }));
            } else {
                self.at = start;
                call.unnamed.push(self.word_or(text, b"")?);
            }
        }
        Ok(())
    }

    fn value(&mut self) -> Parsed<Expression> {
        // Typed like any word of an expression, unless that would respell it.
        let word = |word: &[u8]| match Value::literal(word) {
            value if value.text().as_bytes() == word => Expression::Constant(value),
            _ => text(word),
        };
        self.word_or(word, b"")
    }

    /// A bare word, which also ends at any of `stops`, or else anything in quotes or brackets.
    fn word_or(&mut self, word: impl FnOnce(&[u8]) -> Expression, stops: &[u8]) -> Parsed<Expression> {
        self.blanks();
        let opener = self.peek().filter(|byte| b"\"[({$".contains(byte));
        self.at += usize::from(opener.is_some());
        match opener {
            Some(b'"') => self.nested(Self::string),
            Some(b'[') => self.nested(|parser| parser.command().and_then(|call| parser.expect("]").map(|()| call))),
            Some(b'(') => self.parenthesis(false),
            Some(b'{') => self.nested(Self::array),
            Some(_) => Ok(self.variable()),
            None => match self.take_while(|byte| {
                byte.is_ascii_graphic() && !b";[](){}\"$\\".contains(&byte) && !stops.contains(&byte)
            }) {
                [] => self.fail("syntax error"),
                bytes => Ok(word(bytes)),
            },
        }
    }

    fn variable(&mut self) -> Expression {
        Expression::Variable(String::from_utf8_lossy(self.take_while(|byte| byte.is_ascii_alphanumeric())).into())
    }

    fn parenthesis(&mut self, is_filter: bool) -> Parsed<Expression> {
        self.nested(|parser| parser.expression(0, is_filter).and_then(|inner| parser.expect(")").map(|()| inner)))
    }

    fn array(&mut self) -> Parsed<Expression> {
        let mut items = Vec::new();
        loop {
            self.take_while(|byte| byte == b';' || byte.is_ascii_whitespace());
            if self.eat("}") {
                return Ok(Expression::Array(items));
            }
            items.push(self.expression(0, false)?);
        }
    }

    fn string(&mut self) -> Parsed<Expression> {
        let mut parts = Vec::new();
        loop {
            let start = self.at;
            while let Some(byte) = self.peek().filter(|byte| !b"\"$".contains(byte)) {
                self.at = (self.at + if byte == b'\\' { 2 } else { 1 }).min(self.source.len());
            }
            match unescape(&self.source[start..self.at]) {
                Ok(bytes) => parts.push(text(&bytes)),
                Err(_) => return self.fail("syntax error"),
            }
            let Some(byte) = self.peek() else { return self.fail("missing closing quote") };
            self.at += 1;
            parts.push(match (byte, self.peek()) {
                (b'"', _) => return Ok(Expression::Joined(parts)),
                (_, Some(b'[' | b'(')) => self.value()?,
                _ => self.variable(),
            });
        }
    }

    /// In a filter, a word on the left is a field, and conditions side by side must all hold.
    fn expression(&mut self, rank: usize, is_filter: bool) -> Parsed<Expression> {
        let Some(operators) = OPERATORS.get(rank) else { return self.operand(is_filter) };
        let (first, mut rest) = (self.expression(rank + 1, is_filter)?, Vec::new());
        loop {
            let operator = match operators.iter().find(|operator| self.eat(operator)) {
                Some(operator) => operator,
                None if is_filter && rank == AND && !self.at_end() && !self.is_at_or() => "and",
                None if rest.is_empty() => return Ok(first),
                None => return Ok(Expression::Chain(Box::new(first), rest)),
            };
            rest.push((operator, self.expression(rank + 1, is_filter && rank < COMPARISON)?));
        }
    }

    fn is_at_or(&mut self) -> bool {
        let start = self.at;
        let found = self.eat("||") || self.eat("or");
        self.at = start;
        found
    }

    fn operand(&mut self, is_filter: bool) -> Parsed<Expression> {
        if self.eat("!") {
            return Ok(Expression::Not(Box::new(self.nested(|parser| parser.operand(is_filter))?)));
        }
        if self.eat("(") {
            return self.parenthesis(is_filter);
        }
        let word = |word: &[u8]| match is_filter {
            true => Expression::Field(String::from_utf8_lossy(word).into()),
            false => Expression::Constant(Value::literal(word)),
        };
        self.word_or(word, b"=!<>~&|")
    }
}
