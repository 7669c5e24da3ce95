//! The undo record of a step, as the journal stores it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::text::{Name, Text};
use crate::model::{Fields, Id, Row};

/// How far `after` can be trusted to be the row as the router showed it. That decides what an undo
/// makes of another value in a field that the step wrote.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Knowledge {
    /// The apply read the row back, so another value is someone's later change.
    #[default]
    ReadBack,
    /// The apply did not get that far. A value that resembles ours is the router's spelling of it.
    Unread,
    /// The apply is undoing itself, moments after the write and under its lock. Any value is the router's doing.
    JustWritten,
}

/// What one step did to one row.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UndoRecord {
    /// The path of the row's menu.
    pub menu: Name,
    /// The row's id, or a placeholder if it was created and no reply told its id.
    pub id: Id,
    /// `None` if the step added the row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Fields>,
    /// `None` if the step removed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Fields>,
    /// For a rule that was moved or removed: the rules that followed it in its chain, nearest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub followers: Option<Vec<Row>>,
    /// Rows that looked the same and were there already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Id>,
    /// Fields that must not be shown or stored in the clear.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<Name>,
    /// Those that are so in other rows of the menu.
    #[serde(default, skip_serializing_if = "<[Name]>::is_empty")]
    pub nearby_secrets: Arc<[Name]>,
    /// Fields that an update wrote, and that the router showed neither before nor after.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unseen: Vec<Name>,
    #[serde(skip)]
    pub(crate) knowledge: Knowledge,
    /// Why it cannot be undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub irreversible: Option<String>,
    /// Its secrets are sealed with a key that we do not have.
    #[serde(skip)]
    pub is_locked: bool,
}

impl std::fmt::Debug for UndoRecord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "change to {} {}", self.menu, self.id)
    }
}

impl UndoRecord {
    /// A copy whose secrets are marked again, to plan an undo with.
    pub(crate) fn marked(&self) -> Self {
        let mut record = self.clone();
        for row in record.before.iter_mut().chain(&mut record.after) {
            for name in &self.secrets {
                if let Some(secret) = row.get(name).map(Text::as_secret) {
                    row.set(name.clone(), secret);
                }
            }
        }
        record
    }

    /// The row before and after, as far as there is one.
    pub fn rows(&self) -> impl Iterator<Item = &Fields> {
        self.before.iter().chain(&self.after)
    }

    /// The value of a field before and after.
    pub(super) fn values(&self, name: &str) -> (Option<&Text>, Option<&Text>) {
        let before = self.before.as_ref().and_then(|row| row.get(name));
        let after = self.after.as_ref().and_then(|row| row.get(name));
        (before, after)
    }

    pub(super) fn changes(&self, name: &str) -> bool {
        let (before, after) = self.values(name);
        before != after
    }
}
