//! Who runs a command, and what their policies allow.

use super::command::Trap;
use crate::base::text::Text;

/// On whose authority a command runs.
#[derive(Clone)]
pub struct Caller {
    pub user: Text,
    /// `None` allows everything.
    policy: Option<Text>,
}

impl Caller {
    /// Someone at the console.
    pub fn owner() -> Self {
        Self {
            user: "admin".into(),
            policy: None,
        }
    }

    pub fn with_policy(user: impl Into<Text>, policy: Text) -> Self {
        Self {
            user: user.into(),
            policy: Some(policy),
        }
    }

    pub fn need(&self, wanted: &str) -> Result<(), Trap> {
        let is_granted = self
            .policy
            .as_ref()
            .is_none_or(|policy| policy.items().any(|word| word == wanted.as_bytes()));
        if is_granted {
            Ok(())
        } else {
            Err(Trap::forbidden())
        }
    }
}
