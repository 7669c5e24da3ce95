//! A router in memory. It accepts or refuses an operation as RouterOS would.
//!
//! The planner rehearses on it, and the lab serves it. A [`Model`] has a [`Table`] for each menu that
//! was read, and a table has [`Row`]s. An [`Op`] is one write, and a [`Refusal`] a reason against it.
//! A *hard reference* is a field that RouterOS stores as a link to another row, such as `interface`.

mod constraints;
mod habits;
pub mod identity;
mod index;
mod inherit;
mod label;
mod marking;
mod refusal;
mod row;
mod scope;
mod store;
mod table;
mod unique;
mod write;

pub use index::{By, RowIndex};
pub use label::{label, title};
pub use marking::conceal_rows;
pub use refusal::{Reason, Refusal};
pub use row::{Fields, GUARD_NAME, Id, LOCK_LIST, MASK, Op, Row};
pub use scope::{Completeness, ReadScope};
pub use store::Model;
pub use table::Table;
pub use unique::{UniqueKey, UniqueKeys};
pub use write::Prepared;
