//! Script text into a tree, in one of two modes.
//!
//! [`parse`] is *strict*, as RouterOS is: a script with a mistake anywhere runs nowhere.
//! [`parse_tolerantly`] is for exports, which people edit and paste from web pages. It goes on past
//! whatever it cannot read, and leaves that in the tree as an opaque node.

mod parser;
mod strict;
mod tolerant;

pub use parser::SyntaxError;
pub use strict::{is_argument_name, parse};
pub use tolerant::{Line, parse_tolerantly};
