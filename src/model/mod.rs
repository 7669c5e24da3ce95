//! A router in memory. It accepts or refuses an operation as RouterOS would.
//!
//! The planner rehearses on it, and the lab serves it.

pub mod identity;
mod index;
mod label;
mod marking;
mod refusal;
mod row;
mod scope;
mod store;
mod table;
mod unique;

pub use index::{By, RowIndex};
pub use label::{label, title};
pub use marking::conceal_rows;
pub use refusal::{Reason, Refusal};
pub use row::{Fields, Id, MASK, OWN_PREFIX, Op, Row};
pub use scope::{Completeness, ReadScope};
pub use store::{Model, Prepared};
pub use table::Table;
pub use unique::{UniqueKey, UniqueKeys};
