//! Script text into a tree. A script with a mistake anywhere runs nowhere.

use std::fmt;
use std::sync::Arc;

use super::{
    Argument, Block, Command, Expression, Function, Operator, Position, Script, Statement, unescape,
};
use crate::base::text::Name;

/// The verbs that change rows.
pub const WRITES: [&str; 9] = [
    "add",
    "make-static",
    "set",
    "remove",
    "move",
    "enable",
    "disable",
    "unset",
    "comment",
];

/// The verbs of `/log` that add a line to it.
pub const SEVERITIES: [&str; 4] = ["debug", "info", "warning", "error"];

/// With those above, the words that end a menu's path.
const OTHER_VERBS: [&str; 4] = ["find", "get", "print", "run"];

const MAX_DEPTH: usize = 40;

/// From the loosest to the tightest. A longer operator comes before its prefix.
const RANKS: [&[Operator]; 4] = {
    use Operator::*;
    [
        &[Or],
        &[And],
        &[NotEqual, LessOrEqual, GreaterOrEqual, Equal, Less, Greater],
        &[Concatenate, Append, Add, Subtract],
    ]
};
const AND: usize = 1;
const COMPARISON: usize = 2;

#[derive(Debug)]
pub struct Parsed {
    pub script: Script,
    /// Every command in it, at any depth.
    pub commands: Vec<Arc<Command>>,
}

/// Shown as RouterOS shows one: `syntax error (line 1 column 5)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub position: Position,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} (line {} column {})",
            self.message, self.position.line, self.position.column
        )
    }
}

pub fn parse(source: &[u8]) -> Result<Parsed> {
    let breaks = source
        .iter()
        .enumerate()
        .filter(|(_, byte)| **byte == b'\n')
        .map(|(at, _)| at + 1);
    let line_starts = std::iter::once(0).chain(breaks).collect();
    let mut parser = Parser {
        source,
        line_starts,
        at: 0,
        depth: 0,
        menu: String::new(),
        commands: Vec::new(),
    };
    let script = Script(parser.statements(None)?);
    Ok(Parsed {
        script,
        commands: parser.commands,
    })
}

/// Whether `name` can stand before the `=` of an argument. Names take no quotes, so no other can be written.
pub fn is_argument_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(is_in_argument_name)
}

struct Parser<'a> {
    source: &'a [u8],
    line_starts: Vec<usize>,
    at: usize,
    depth: usize,
    /// The menu that a command with no path belongs to.
    menu: String,
    commands: Vec<Arc<Command>>,
}

type Result<T> = std::result::Result<T, SyntaxError>;

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._".contains(&byte)
}

/// The slash is for `rates-a/g`.
fn is_in_argument_name(byte: u8) -> bool {
    is_name(byte) || byte == b'/'
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn position(&self) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= self.at);
        Position {
            line,
            column: self.at - self.line_starts[line - 1] + 1,
        }
    }

    fn fail<T>(&self, words: &str) -> Result<T> {
        Err(SyntaxError {
            message: words.into(),
            position: self.position(),
        })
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
        let found = after
            .is_some_and(|after| !(is_word && after.first().is_some_and(|byte| is_name(*byte))));
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.fail("syntax error")
        }
    }

    fn name(&mut self) -> Result<Name> {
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
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return self.fail("too deeply nested");
        }
        let menu = self.menu.clone();
        self.depth += 1;
        let parsed = parse(self);
        (self.depth, self.menu) = (self.depth - 1, menu);
        parsed
    }

    fn statements(&mut self, closer: Option<u8>) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            self.take_while(|byte| byte == b';' || byte.is_ascii_whitespace());
            match self.peek() {
                next if next == closer => {
                    self.at += usize::from(closer.is_some());
                    return Ok(statements);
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
    fn block(&mut self, label: &str) -> Result<Block> {
        self.expect(label)?;
        self.expect("{")?;
        Ok(self.nested(|parser| parser.statements(Some(b'}')))?.into())
    }

    fn statement(&mut self) -> Result<Statement> {
        Ok(if self.peek() == Some(b'{') {
            Statement::Block(self.block("")?)
        } else if self.eat(":local") {
            Statement::Local(self.name()?, self.optional_value()?)
        } else if self.eat(":global") {
            Statement::Global(self.name()?, self.optional_value()?)
        } else if self.eat(":set") {
            self.eat("$");
            Statement::Set(self.name()?, self.optional_value()?)
        } else if self.eat(":if") {
            let (condition, then) = (self.value()?, self.block("do=")?);
            let otherwise = if self.eat("else=") {
                Some(self.block("")?)
            } else {
                None
            };
            Statement::If {
                condition,
                then,
                otherwise,
            }
        } else if self.eat(":do") {
            let body = self.block("")?;
            if self.eat("on-error=") {
                Statement::Try {
                    body,
                    error: None,
                    handler: self.block("")?,
                }
            } else {
                Statement::Block(body)
            }
        } else if self.eat(":onerror") {
            let error = Some(self.name()?);
            self.eat("in=");
            Statement::Try {
                error,
                body: self.block("")?,
                handler: self.block("do=")?,
            }
        } else if self.eat(":foreach") {
            let variable = self.name()?;
            self.expect("in=")?;
            Statement::ForEach {
                variable,
                items: self.value()?,
                body: self.block("do=")?,
            }
        } else if self.eat(":while") {
            Statement::While {
                condition: self.value()?,
                body: self.block("do=")?,
            }
        } else if self.eat(":delay") {
            Statement::Delay(self.value()?)
        } else {
            Statement::Run(self.command()?)
        })
    }

    fn optional_value(&mut self) -> Result<Option<Expression>> {
        if self.at_end() {
            Ok(None)
        } else {
            self.value().map(Some)
        }
    }

    fn command(&mut self) -> Result<Expression> {
        self.blanks();
        let position = self.position();
        let mut menu = if self.peek() == Some(b'/') {
            String::new()
        } else {
            self.menu.clone()
        };
        if self.eat(":") {
            let name = self.name()?;
            if let Some(function) = Function::ALL
                .into_iter()
                .find(|function| name == function.name())
            {
                let arguments = std::iter::from_fn(|| self.optional_value().transpose())
                    .collect::<Result<_>>()?;
                return Ok(Expression::Function(function, arguments, position));
            } else if name != "log" {
                return Err(SyntaxError {
                    message: format!("bad command name {name}"),
                    position,
                });
            }
            menu = "/log".into();
        }
        let verb = loop {
            let has_slash = self.eat("/");
            if self.at_end() && (has_slash || self.position() != position) {
                break Name::default();
            }
            let word = self.name()?;
            let is_severity = menu == "/log" && SEVERITIES.contains(&word.as_str());
            if is_severity
                || WRITES.contains(&word.as_str())
                || OTHER_VERBS.contains(&word.as_str())
            {
                break word;
            }
            menu = format!("{menu}/{word}");
        };
        let mut command = Command {
            position,
            ..Command::new(&menu, &verb)
        };
        if verb.is_empty() {
            self.menu = menu;
        } else {
            self.nested(|parser| {
                parser.menu = menu;
                parser.arguments(&mut command)
            })?;
        }
        let command = Arc::new(command);
        self.commands.push(Arc::clone(&command));
        Ok(Expression::Command(command))
    }

    fn arguments(&mut self, command: &mut Command) -> Result<()> {
        while !self.at_end() {
            if self.eat("where") || command.verb == "find" {
                command.filter = Some(self.expression(0, true)?);
                break;
            }
            command.arguments.push(self.argument()?);
        }
        Ok(())
    }

    fn argument(&mut self) -> Result<Argument> {
        let start = self.at;
        let is_unset = self.eat("!");
        let name: Name = String::from_utf8_lossy(self.take_while(is_in_argument_name)).into();
        if is_unset {
            return Ok(Argument::Unset(name));
        }
        if name.is_empty() || self.peek() != Some(b'=') {
            self.at = start;
            return Ok(Argument::Unnamed(self.value()?));
        }
        self.at += 1;
        let is_empty = self.peek() == Some(b' ') || self.at_end();
        Ok(Argument::Named(
            name,
            if is_empty {
                Expression::quoted("")
            } else {
                self.value()?
            },
        ))
    }

    fn value(&mut self) -> Result<Expression> {
        self.word_or(|word| Expression::Word(word.into()), b"")
    }

    /// A bare word, which also ends at any of `stops`, or else anything in quotes or brackets.
    fn word_or(
        &mut self,
        word: impl FnOnce(&[u8]) -> Expression,
        stops: &[u8],
    ) -> Result<Expression> {
        self.blanks();
        let opener = self.peek().filter(|byte| b"\"[({$".contains(byte));
        self.at += usize::from(opener.is_some());
        match opener {
            Some(b'"') => self.nested(Self::string),
            Some(b'[') => self.nested(|parser| {
                parser
                    .command()
                    .and_then(|call| parser.expect("]").map(|()| call))
            }),
            Some(b'(') => self.parenthesis(false),
            Some(b'{') => self.nested(Self::array),
            Some(_) => Ok(self.variable()),
            None => match self.take_while(|byte| {
                byte.is_ascii_graphic()
                    && !b";[](){}\"$\\".contains(&byte)
                    && !stops.contains(&byte)
            }) {
                [] => self.fail("syntax error"),
                bytes => Ok(word(bytes)),
            },
        }
    }

    fn variable(&mut self) -> Expression {
        Expression::Variable(
            String::from_utf8_lossy(self.take_while(|byte| byte.is_ascii_alphanumeric())).into(),
        )
    }

    fn parenthesis(&mut self, is_filter: bool) -> Result<Expression> {
        self.nested(|parser| {
            parser
                .expression(0, is_filter)
                .and_then(|inner| parser.expect(")").map(|()| inner))
        })
    }

    fn array(&mut self) -> Result<Expression> {
        let mut items = Vec::new();
        loop {
            self.take_while(|byte| byte == b';' || byte.is_ascii_whitespace());
            if self.eat("}") {
                return Ok(Expression::Array(items));
            }
            items.push(self.expression(0, false)?);
        }
    }

    fn string(&mut self) -> Result<Expression> {
        let mut parts = Vec::new();
        loop {
            let start = self.at;
            while let Some(byte) = self.peek().filter(|byte| !b"\"$".contains(byte)) {
                self.at = (self.at + if byte == b'\\' { 2 } else { 1 }).min(self.source.len());
            }
            match unescape(&self.source[start..self.at]) {
                Ok(bytes) => parts.push(Expression::quoted(bytes)),
                Err(_) => return self.fail("syntax error"),
            }
            let Some(byte) = self.peek() else {
                return self.fail("missing closing quote");
            };
            self.at += 1;
            parts.push(match (byte, self.peek()) {
                (b'"', _) if parts.len() == 1 => return Ok(parts.remove(0)),
                (b'"', _) => return Ok(Expression::Interpolated(parts)),
                (_, Some(b'[' | b'(')) => self.value()?,
                _ => self.variable(),
            });
        }
    }

    /// In a filter, a word on the left is a field, and conditions side by side must all hold.
    fn expression(&mut self, rank: usize, is_filter: bool) -> Result<Expression> {
        let Some(operators) = RANKS.get(rank) else {
            return self.operand(is_filter);
        };
        let (first, mut rest) = (self.expression(rank + 1, is_filter)?, Vec::new());
        loop {
            let operator = match operators
                .iter()
                .find(|operator| self.eat_operator(**operator))
            {
                Some(operator) => *operator,
                None if is_filter && rank == AND && !self.at_end() && !self.is_at_or() => {
                    Operator::And
                }
                None if rest.is_empty() => return Ok(first),
                None => return Ok(Expression::Chain(Box::new(first), rest)),
            };
            rest.push((
                operator,
                self.expression(rank + 1, is_filter && rank < COMPARISON)?,
            ));
        }
    }

    fn eat_operator(&mut self, operator: Operator) -> bool {
        operator
            .spellings()
            .iter()
            .any(|spelling| self.eat(spelling))
    }

    fn is_at_or(&mut self) -> bool {
        let start = self.at;
        let found = self.eat_operator(Operator::Or);
        self.at = start;
        found
    }

    fn operand(&mut self, is_filter: bool) -> Result<Expression> {
        if self.eat("!") {
            return Ok(Expression::Not(Box::new(
                self.nested(|parser| parser.operand(is_filter))?,
            )));
        }
        if self.eat("(") {
            return self.parenthesis(is_filter);
        }
        let word = |word: &[u8]| match is_filter {
            true => Expression::Field(String::from_utf8_lossy(word).into()),
            false => Expression::Word(word.into()),
        };
        self.word_or(word, b"=!<>~&|")
    }
}
