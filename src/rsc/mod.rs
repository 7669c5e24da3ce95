//! RouterOS's scripting language, as a tree.
//!
//! Whatever sends a script to a router builds a [`Script`] and prints it, so that a user's text is
//! quoted in one place and can never run. The lab parses text into the same tree, and runs that.
//! An export is parsed into it too, tolerantly.
//!
//! A *statement* is one line of a script. A *command* is a verb of a menu, such as `/ip/pool/add`.
//! A *function* is a word of the language itself, such as `:len`. A *filter* is what follows `where`.
//!
//! ```text
//! let rows = Command::find_by("/ip/pool", &[("name", "a $b")]);
//! Command::new("/ip/pool", "remove").on(rows)
//! ```
//!
//! prints as `/ip/pool/remove [/ip/pool/find where name="a \24b"]`.

mod ast;
mod lex;
mod parse;
mod print;
mod quote;
pub mod scanner;

pub use ast::{
    Argument, Block, Command, Expression, Function, Operator, SEVERITIES, Script, Statement, WRITES,
};
pub use lex::is_field_name;
pub use parse::{Line, SyntaxError, is_argument_name, parse, parse_tolerantly};
pub use quote::quote;

/// RouterOS's editor stops at 30,000 characters; no larger script is known to be stored whole.
pub const LONGEST_SCRIPT: usize = 29_000;
