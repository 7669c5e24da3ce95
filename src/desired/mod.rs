//! Desired state: YAML, expressions and exports in; YAML out.
//!
//! [`Files`] reads each document into forms once. For each router, `resolve` evaluates the forms and
//! `merge` makes one list of each menu's rows.

mod blank;
mod data;
mod document;
pub mod export;
mod expr;
mod files;
mod form;
mod gapped;
pub mod import;
mod merge;
mod quoting;
mod resolve;
pub mod schema;
mod selector;
mod show;
mod state;
mod table;

pub use document::{menu_or_unknown, menu_path};
pub use files::{Files, Resolved, Subject};
pub use gapped::Gapped;
pub use selector::{Selector, Term};
pub use show::{is_hidden, show};
pub use state::{Block, Declared, Desired, DesiredMenu, DesiredRow, MaxRemove, Wanted};
