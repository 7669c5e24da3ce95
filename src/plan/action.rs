//! What is sent to the router.

use std::sync::Arc;

use super::procedure::Procedure;
use crate::base::text::Name;
use crate::model::Op;

/// What a step sends.
#[derive(Debug, Clone)]
pub(crate) enum Action {
    /// The row is as wanted already, or the step would fail.
    Nothing,
    /// An `add`, `set`, `move` or `remove`.
    Row(Op),
    /// Any other command on a row, such as `make-static`. `effect` is never sent: it tells rehearsal
    /// what the command does.
    Command { verb: Name, effect: Op },
    /// Several commands with waits between them, as for importing a certificate. `effect` is what they come to.
    Procedure {
        procedure: Arc<Procedure>,
        effect: Op,
    },
}

impl Action {
    /// What it does to one row, for the model to rehearse.
    pub fn effect(&self) -> Option<&Op> {
        match self {
            Self::Row(op)
            | Self::Command { effect: op, .. }
            | Self::Procedure { effect: op, .. } => Some(op),
            Self::Nothing => None,
        }
    }

    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command { .. })
    }
}
