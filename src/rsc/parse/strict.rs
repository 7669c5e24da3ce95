//! The strict mode: the whole language as far as the tree has it, with RouterOS's own words for a mistake.

use std::sync::Arc;

use super::parser::{Parser, Result, SyntaxError};
use crate::base::text::Name;
use crate::rsc::ast::{
    Argument, Block, Command, Expression, Function, Operator, SEVERITIES, Script, Statement, WRITES,
};
use crate::rsc::lex;
use crate::rsc::quote::unescape;

/// With [`WRITES`] and [`SEVERITIES`], the words that end a menu's path.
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

pub fn parse(source: &[u8]) -> Result<Parsed> {
    let mut parser = Parser::new(source);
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

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._".contains(&byte)
}

/// The slash is for `rates-a/g`.
fn is_in_argument_name(byte: u8) -> bool {
    is_name(byte) || byte == b'/'
}

impl Parser<'_> {
    /// Skips spaces and line continuations.
    fn blanks(&mut self) {
        self.take_while(lex::is_blank);
        while let Some(length) = lex::continuation_length(self.rest()) {
            self.offset += length;
            self.take_while(lex::is_blank);
        }
    }

    /// Moves past `token` if it comes next. A word must be whole: `or` is not the start of `order`.
    fn eat(&mut self, token: &str) -> bool {
        self.blanks();
        let Some(after) = self.rest().strip_prefix(token.as_bytes()) else {
            return false;
        };
        let is_word = token.ends_with(|c: char| c.is_ascii_alphabetic());
        if is_word && after.first().is_some_and(|byte| is_name(*byte)) {
            return false;
        }
        self.offset += token.len();
        true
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
        self.depth -= 1;
        self.menu = menu;
        parsed
    }

    fn statements(&mut self, closer: Option<u8>) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            self.take_while(|byte| byte == b';' || byte.is_ascii_whitespace());
            match self.peek() {
                None if closer.is_none() => return Ok(statements),
                next if next == closer => {
                    self.offset += 1;
                    return Ok(statements);
                }
                None => return self.fail("missing closing brace"),
                Some(b'#') => self.skip_comment(),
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
            let condition = self.value()?;
            let then = self.block("do=")?;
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
        let position = self.position_of(self.offset);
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
                let mut arguments = Vec::new();
                while !self.at_end() {
                    arguments.push(self.value()?);
                }
                return Ok(Expression::Function(function, arguments, position));
            }
            if name != "log" {
                return Err(SyntaxError {
                    message: format!("bad command name {name}"),
                    position,
                });
            }
            menu = "/log".into();
        }
        let verb = self.path_and_verb(&mut menu, position.offset)?;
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

    /// Adds words to `menu` up to the verb, and returns that. It is empty if the line, begun at `start`, has none.
    fn path_and_verb(&mut self, menu: &mut String, start: usize) -> Result<Name> {
        loop {
            let has_slash = self.eat("/");
            if self.at_end() && (has_slash || self.offset != start) {
                return Ok(Name::default());
            }
            let word = self.name()?;
            let is_severity = menu == "/log" && SEVERITIES.contains(&word.as_str());
            if is_severity
                || WRITES.contains(&word.as_str())
                || OTHER_VERBS.contains(&word.as_str())
            {
                return Ok(word);
            }
            menu.extend(["/", &word]);
        }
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
        let start = self.offset;
        let is_unset = self.eat("!");
        let name: Name = String::from_utf8_lossy(self.take_while(is_in_argument_name)).into();
        if is_unset {
            return Ok(Argument::Unset(name));
        }
        if name.is_empty() || self.peek() != Some(b'=') {
            self.offset = start;
            return Ok(Argument::Unnamed(self.value()?));
        }
        self.offset += 1;
        let is_empty = self.peek() == Some(b' ') || self.at_end();
        let value = if is_empty {
            Expression::quoted("")
        } else {
            self.value()?
        };
        Ok(Argument::Named(name, value))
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
        let Some(opener @ (b'"' | b'[' | b'(' | b'{' | b'$')) = self.peek() else {
            let is_in_word = |byte: u8| {
                byte.is_ascii_graphic()
                    && !b";[](){}\"$\\".contains(&byte)
                    && !stops.contains(&byte)
            };
            return match self.take_while(is_in_word) {
                [] => self.fail("syntax error"),
                bytes => Ok(word(bytes)),
            };
        };
        self.offset += 1;
        match opener {
            b'"' => self.nested(Self::string),
            b'[' => self.nested(|parser| {
                let call = parser.command()?;
                parser.expect("]")?;
                Ok(call)
            }),
            b'(' => self.parenthesis(false),
            b'{' => self.nested(Self::array),
            _ => Ok(self.variable()),
        }
    }

    fn variable(&mut self) -> Expression {
        Expression::Variable(
            String::from_utf8_lossy(self.take_while(|byte| byte.is_ascii_alphanumeric())).into(),
        )
    }

    fn parenthesis(&mut self, is_filter: bool) -> Result<Expression> {
        self.nested(|parser| {
            let inner = parser.expression(0, is_filter)?;
            parser.expect(")")?;
            Ok(inner)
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
            match unescape(self.take_quoted(b"\"$")) {
                Ok(bytes) => parts.push(Expression::quoted(bytes)),
                Err(_) => return self.fail("syntax error"),
            }
            let Some(byte) = self.peek() else {
                return self.fail("missing closing quote");
            };
            self.offset += 1;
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
        let first = self.expression(rank + 1, is_filter)?;
        let mut rest = Vec::new();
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
        let start = self.offset;
        let found = self.eat_operator(Operator::Or);
        self.offset = start;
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
        let word = |word: &[u8]| {
            if is_filter {
                Expression::Field(String::from_utf8_lossy(word).into())
            } else {
                Expression::Word(word.into())
            }
        };
        self.word_or(word, b"=!<>~&|")
    }
}
