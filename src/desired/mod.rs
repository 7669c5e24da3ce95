//! Desired state: YAML, expressions and exports in; YAML out.

mod selector;
mod state;

pub use selector::{Selector, Term};
pub use state::{Block, Declared, Desired, DesiredMenu, DesiredRow, MaxRemove, Wanted};
