//! Desired state: YAML, expressions and exports in; YAML out.
//!
//! [`Files`] reads each document into forms once. For each router, `resolve` evaluates the forms and
//! `merge` makes one list of each menu's rows.

mod blank;
pub(crate) mod expr;
mod gapped;
mod load;
mod resolve;
pub mod schema;
mod selector;
pub(crate) mod show;
mod state;
pub mod syntax;

#[cfg(test)]
mod tests;

pub use gapped::Gapped;
pub use load::{Files, Resolved, Subject};
pub use selector::{Selector, Term};
pub use show::{is_hidden, show};
pub use state::{Block, Declared, Desired, DesiredMenu, DesiredRow, MaxRemove, Wanted};
pub use syntax::document::{menu_or_unknown, menu_path};
