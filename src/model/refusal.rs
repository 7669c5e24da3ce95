//! Why RouterOS would refuse an operation.

use std::sync::Arc;

use super::row::Row;
use crate::base::text::{Name, Text};
use crate::catalog::Menu;

#[derive(Debug, Clone)]
pub struct Refusal {
    pub reason: Reason,
    pub field: Option<Name>,
    /// RouterOS's words, or our guess at them where none were recorded.
    pub says: String,
    /// False when no device was seen to refuse this. The planner then only warns, and the lab takes the write.
    pub sure: bool,
}

#[derive(Debug, Clone)]
pub enum Reason {
    NoSuchRow,
    UnknownField,
    BadValue {
        remedy: String,
    },
    MissingField,
    MissingReferent {
        name: Text,
    },
    /// `other`, in `menu`, already holds the same `fields`.
    Duplicate {
        menu: Arc<Menu>,
        other: Arc<Row>,
        fields: Vec<Name>,
    },
    /// A rule over several fields is broken.
    Inconsistent {
        remedy: String,
    },
    /// The row is dynamic, built in or hardware, or the menu takes no new rows.
    Fixed,
    InUse,
}

impl Refusal {
    pub(super) fn new(reason: Reason, says: impl Into<String>) -> Self {
        Self {
            reason,
            field: None,
            says: says.into(),
            sure: true,
        }
    }

    /// The refusal, as one about a field.
    pub(super) fn about(mut self, field: &Name) -> Self {
        self.field = Some(field.clone());
        self
    }

    /// The refusal, as a guess unless a device was seen to make it.
    pub(super) fn sure_if(mut self, has_evidence: bool) -> Self {
        self.sure = has_evidence;
        self
    }
}
