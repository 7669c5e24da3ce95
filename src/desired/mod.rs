//! Desired state: from YAML files to what one router should hold.
//!
//! 1. `load` finds the files, and `syntax` reads each document into *forms*: rows as they are
//!    written, with their expressions compiled. That happens once for a whole fleet.
//! 2. For each router, the [`Subject`], `resolve` evaluates the forms and merges the *blocks* that
//!    declare one menu into one list of rows. A *module* is evaluated anew for each `use` of it.
//! 3. The result is a [`Desired`], which the planner compares with the router.

mod blank;
mod certificate;
mod check;
mod condition;
mod expectation;
pub(crate) mod expr;
mod gapped;
mod load;
mod resolve;
pub mod schema;
mod selector;
pub(crate) mod show;
mod state;
mod subject;
pub mod syntax;

#[cfg(test)]
mod tests;

pub use certificate::{Import, Issuance, KeySource};
pub use check::{Check, RowsTest, Test};
pub use condition::Condition;
pub use expectation::{Choice, Claim, End, EndKind, Expectation, Hosts, Service};
pub use expr::Inventory;
pub use gapped::Gapped;
pub use load::{Files, StateFile};
pub use resolve::{has_key, key_fields};
pub use selector::{Selector, Term};
pub use show::{is_hidden, show};
pub use state::{
    Block, Declared, Desired, DesiredMenu, DesiredRow, KeptField, MaxRemove, Reference, Wanted,
};
pub use subject::{Resolved, Subject};
pub use syntax::menu::{menu_or_unknown, menu_path};
pub use syntax::redact_source::quotable_text;
