//! `${{ }}`: expressions inside values, in a subset of Jinja.
//!
//! Every input is text as typed, and MiniJinja's own operators would make `10 + 1` an error,
//! `"9" < "10"` false and `no` true. So it parses and lends its filters, and the operators are ours.
//!
//! A [`Template`] is one scalar of a file, and a [`Tree`] nested data such as a var. `compile` turns
//! their expressions into closures once for the whole fleet. Each router then evaluates those in a
//! [`Scope`], which says what names stand for and holds the *budget* that bounds the work.

mod access;
mod address;
mod budget;
mod cache;
mod compare;
mod compile;
mod delimiters;
mod fault;
mod index;
mod inventory;
mod library;
mod memo;
mod opaque;
mod operators;
mod scope;
mod secret;
mod selecting;
mod sorting;
mod template;
mod value;
mod vars;
mod version;

pub use compile::Compiler;
pub use delimiters::{CLOSE, ESCAPED_OPEN, OPEN};
pub use inventory::Inventory;
pub use scope::{Context, Definition, Namespace, Scope};
pub use secret::Secrets;
pub use template::{Template, Tree, has_expression};
pub use value::{List, Record, from_node, holds_secret, items, kind, render};
