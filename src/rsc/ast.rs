//! The nodes of a script, and short ways to build them.

use std::sync::Arc;

use crate::base::text::{Name, Text};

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

/// A whole script. `Display` gives its source, one statement a line.
#[derive(Debug, Clone, Default)]
pub struct Script(pub Vec<Statement>);

/// The statements between `{` and `}`. Their `:local` variables end with the block.
pub type Block = Arc<[Statement]>;

/// Where a parsed node starts, counted from 1. A node that was built has the default, zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// In bytes, counted from 0.
    pub offset: usize,
}

#[derive(Debug, Clone)]
pub enum Statement {
    /// A command or a function, run for its effect.
    Run(Expression),
    Block(Block),
    Local(Name, Option<Expression>),
    Global(Name, Option<Expression>),
    Set(Name, Option<Expression>),
    If {
        condition: Expression,
        then: Block,
        otherwise: Option<Block>,
    },
    /// `:do {} on-error={}`, or `:onerror` where a variable takes the error's text.
    Try {
        body: Block,
        error: Option<Name>,
        handler: Block,
    },
    ForEach {
        variable: Name,
        items: Expression,
        body: Block,
    },
    While {
        condition: Expression,
        body: Block,
    },
    Delay(Expression),
}

#[derive(Debug, Clone)]
pub enum Expression {
    /// Unquoted, so RouterOS gives it a type by its looks: `yes`, `10`, `*1A`, `2m`. Never a user's text.
    Word(Text),
    /// A string in which nothing is substituted.
    Quoted(Text),
    /// A string with substitutions: `"rule $number"`.
    Interpolated(Vec<Expression>),
    Variable(Name),
    /// A field of the row that a filter is looking at.
    Field(Name),
    Array(Vec<Expression>),
    Not(Box<Expression>),
    /// Operators of one rank, applied from the left.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Function(Function, Vec<Expression>, Position),
    Command(Arc<Command>),
    /// Source text that a tolerant parse passed over: it cannot be read, or only running it would tell its value.
    Opaque(Text),
}

#[derive(Debug, Clone)]
pub struct Command {
    pub menu: Name,
    /// Empty for a line that only enters the menu, as in an export.
    pub verb: Name,
    pub arguments: Vec<Argument>,
    pub filter: Option<Expression>,
    pub position: Position,
}

#[derive(Debug, Clone)]
pub enum Argument {
    /// The rows that the command is about, or a flag such as `blackhole`.
    Unnamed(Expression),
    Named(Name, Expression),
    /// `!name`.
    Unset(Name),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Concatenate,
    /// `,`, which makes an array of both sides.
    Append,
    Add,
    Subtract,
}

impl Operator {
    /// The first is the one that is printed.
    pub(super) fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Or => &["or", "||"],
            Self::And => &["and", "&&"],
            Self::Equal => &["="],
            Self::NotEqual => &["!="],
            Self::Less => &["<"],
            Self::LessOrEqual => &["<="],
            Self::Greater => &[">"],
            Self::GreaterOrEqual => &[">="],
            Self::Concatenate => &["."],
            Self::Append => &[","],
            Self::Add => &["+"],
            Self::Subtract => &["-"],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Error,
    Find,
    Len,
    Nothing,
    Parse,
    Pick,
    Put,
    ToArray,
    ToId,
    ToNum,
    ToStr,
    TypeOf,
}

impl Function {
    pub(super) const ALL: [Self; 12] = [
        Self::Error,
        Self::Find,
        Self::Len,
        Self::Nothing,
        Self::Parse,
        Self::Pick,
        Self::Put,
        Self::ToArray,
        Self::ToId,
        Self::ToNum,
        Self::ToStr,
        Self::TypeOf,
    ];

    /// Without its colon.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Find => "find",
            Self::Len => "len",
            Self::Nothing => "nothing",
            Self::Parse => "parse",
            Self::Pick => "pick",
            Self::Put => "put",
            Self::ToArray => "toarray",
            Self::ToId => "toid",
            Self::ToNum => "tonum",
            Self::ToStr => "tostr",
            Self::TypeOf => "typeof",
        }
    }

    pub fn call(self, arguments: impl Into<Vec<Expression>>) -> Expression {
        Expression::Function(self, arguments.into(), Position::default())
    }
}

impl Statement {
    pub fn local(name: &str, value: impl Into<Expression>) -> Self {
        Self::Local(name.into(), Some(value.into()))
    }

    pub fn when(condition: Expression, then: Vec<Self>) -> Self {
        Self::If {
            condition,
            then: then.into(),
            otherwise: None,
        }
    }

    pub fn either(condition: Expression, then: Vec<Self>, otherwise: Vec<Self>) -> Self {
        Self::If {
            condition,
            then: then.into(),
            otherwise: Some(otherwise.into()),
        }
    }

    /// An error in `body` runs `handler`, and the script goes on.
    pub fn attempt(body: Vec<Self>, handler: Vec<Self>) -> Self {
        Self::Try {
            body: body.into(),
            error: None,
            handler: handler.into(),
        }
    }

    pub fn put(value: impl Into<Expression>) -> Self {
        Self::Run(Function::Put.call([value.into()]))
    }

    pub fn log_warning(message: Expression) -> Self {
        Command::new("/log", "warning").on(message).into()
    }
}

impl From<Command> for Statement {
    fn from(command: Command) -> Self {
        Self::Run(command.into())
    }
}

impl Expression {
    /// For a word of our own making. Text from a file or a router goes in [`Expression::quoted`].
    pub fn word(word: impl ToString) -> Self {
        Self::Word(word.to_string().into())
    }

    pub fn quoted(text: impl Into<Text>) -> Self {
        Self::Quoted(text.into())
    }

    pub fn variable(name: &str) -> Self {
        Self::Variable(name.into())
    }

    pub fn field(name: &str) -> Self {
        Self::Field(name.into())
    }

    /// Its text, if that is written out.
    pub fn literal(&self) -> Option<&Text> {
        match self {
            Self::Word(text) | Self::Quoted(text) => Some(text),
            _ => None,
        }
    }

    #[must_use]
    pub fn binary(self, operator: Operator, right: Self) -> Self {
        Self::Chain(Box::new(self), vec![(operator, right)])
    }

    #[must_use]
    pub fn equals(self, right: Self) -> Self {
        self.binary(Operator::Equal, right)
    }

    #[must_use]
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// `[:len self] = length`.
    #[must_use]
    pub fn has_length(self, length: usize) -> Self {
        Function::Len.call([self]).equals(Self::word(length))
    }

    /// `a and b and c`, or with another operator. `None` without operands.
    pub fn joined(operator: Operator, operands: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut operands = operands.into_iter();
        let first = operands.next()?;
        let rest: Vec<_> = operands.map(|operand| (operator, operand)).collect();
        Some(if rest.is_empty() {
            first
        } else {
            Self::Chain(Box::new(first), rest)
        })
    }
}

impl From<Command> for Expression {
    fn from(command: Command) -> Self {
        Self::Command(Arc::new(command))
    }
}

impl Argument {
    /// Its text, if it has no name and is written out.
    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Unnamed(value) => value.literal()?.as_str(),
            _ => None,
        }
    }
}

impl Command {
    pub fn new(menu: &str, verb: &str) -> Self {
        Self {
            menu: menu.into(),
            verb: verb.into(),
            arguments: Vec::new(),
            filter: None,
            position: Position::default(),
        }
    }

    /// The rows of `menu` that meet every condition.
    pub fn find(menu: &str, conditions: impl IntoIterator<Item = Expression>) -> Self {
        Self {
            filter: Expression::joined(Operator::And, conditions),
            ..Self::new(menu, "find")
        }
    }

    /// The rows of `menu` in which each of these fields has its text.
    pub fn find_by(menu: &str, values: &[(&str, &str)]) -> Self {
        Self::find(
            menu,
            values
                .iter()
                .map(|(name, text)| Expression::field(name).equals(Expression::quoted(*text))),
        )
    }

    /// Adds an unnamed argument.
    #[must_use]
    pub fn on(mut self, value: impl Into<Expression>) -> Self {
        self.arguments.push(Argument::Unnamed(value.into()));
        self
    }

    /// Adds `name=value`.
    #[must_use]
    pub fn with(mut self, name: &str, value: Expression) -> Self {
        self.arguments.push(Argument::Named(name.into(), value));
        self
    }

    /// Adds `!name` for each field to unset.
    #[must_use]
    pub fn without(mut self, names: Vec<Name>) -> Self {
        self.arguments
            .extend(names.into_iter().map(Argument::Unset));
        self
    }

    #[must_use]
    pub fn with_all(mut self, arguments: Vec<Argument>) -> Self {
        self.arguments.extend(arguments);
        self
    }
}
