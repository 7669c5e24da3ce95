//! A compiled script.

use std::sync::Arc;

use super::Value;
use crate::text::Name;

pub(super) type Block = Arc<[Statement]>;

pub(super) enum Statement {
    Do(Expression),
    Block(Block),
    Local(Name, Expression),
    Global(Name, Option<Expression>),
    Set(Name, Expression),
    If(Expression, Block, Option<Block>),
    /// The name is that of the variable that takes the error's text.
    Try(Block, Option<Name>, Block),
    Each(Name, Expression, Block),
    While(Expression, Block),
    Delay(Expression),
}

pub(super) enum Expression {
    Constant(Value),
    Variable(Name),
    /// A field of the row that `where` is looking at.
    Field(Name),
    Joined(Vec<Expression>),
    Array(Vec<Expression>),
    Not(Box<Expression>),
    /// Operators of one rank, applied from the left.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
    Function(&'static str, Vec<Expression>, usize),
    Call(Arc<Call>),
}

pub(super) struct Call {
    pub menu: Name,
    pub verb: Name,
    pub unnamed: Vec<Expression>,
    pub named: Vec<(Name, Expression)>,
    pub filter: Option<Expression>,
    pub line: usize,
    pub column: usize,
}
