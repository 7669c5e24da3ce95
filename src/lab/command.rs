//! A command and its outcome, whichever way it reached the router.

use crate::base::text::{Name, Text};
use crate::model::{Fields, Reason, Refusal};
pub(super) use crate::rsc::{SEVERITIES, WRITES};

/// The verbs of certificates and containers, which write too.
pub(super) const PROCEDURES: [&str; 5] = ["import", "sign", "export-certificate", "start", "stop"];

/// One request as the router saw it. REST methods appear as the verbs that they stand for.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// Empty for `/execute`.
    pub menu: Name,
    /// Such as `print` or `add`.
    pub verb: Name,
    /// By name, as they were sent.
    pub arguments: Fields,
    /// Query words, without their `?`.
    pub query: Vec<Text>,
}

impl Command {
    pub(super) fn new(menu: &str, verb: &str, arguments: impl Into<Fields>) -> Self {
        Self {
            menu: menu.into(),
            verb: verb.into(),
            arguments: arguments.into(),
            query: Vec::new(),
        }
    }

    /// Any script counts as a write.
    pub fn is_write(&self) -> bool {
        WRITES.contains(&self.verb.as_str())
            || PROCEDURES.contains(&self.verb.as_str())
            || self.verb == "execute"
            || self.verb == "run"
    }
}

/// Values are left out, since they may be secrets.
impl std::fmt::Debug for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.menu, self.verb)?;
        for (name, _) in self.arguments.iter() {
            write!(f, " {name}")?;
        }
        Ok(())
    }
}

#[derive(Debug, Default)]
pub(super) struct Reply {
    pub rows: Vec<Fields>,
    pub ret: Option<Text>,
}

impl Reply {
    pub fn returning(ret: impl Into<Text>) -> Self {
        Self {
            rows: Vec::new(),
            ret: Some(ret.into()),
        }
    }
}

/// A refusal. Each protocol, and a script, words it in its own way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Trap {
    /// The first word of the path that names nothing.
    NoMenu(String),
    NoCommand,
    NoItem,
    Missing(Vec<Name>),
    Says(String),
}

impl Trap {
    pub fn says(words: impl Into<String>) -> Self {
        Self::Says(words.into())
    }

    pub fn forbidden() -> Self {
        Self::says("not enough permissions (9)")
    }

    /// The trap for the first sure refusal. What is only in doubt, the lab takes.
    pub fn for_refusals(refusals: &[Refusal]) -> Option<Self> {
        let first = refusals.iter().find(|refusal| refusal.sure)?;
        let missing = refusals
            .iter()
            .filter(|refusal| refusal.sure && matches!(refusal.reason, Reason::MissingField));
        Some(match first.reason {
            Reason::NoSuchRow => Self::NoItem,
            Reason::MissingField => Self::Missing(
                missing
                    .filter_map(|refusal| refusal.field.clone())
                    .collect(),
            ),
            _ => Self::says(&first.says),
        })
    }

    pub fn message(&self) -> String {
        match self {
            Self::NoMenu(_) => "no such command prefix".into(),
            Self::NoCommand => "no such command".into(),
            Self::NoItem => "no such item".into(),
            Self::Missing(names) => format!("missing ={}=", names.first().map_or("", Name::as_str)),
            Self::Says(words) => words.clone(),
        }
    }

    /// A fault with a number, such as `item already exists (7)`, which REST reports as 500.
    pub fn is_numbered(&self) -> bool {
        let Self::Says(words) = self else {
            return false;
        };
        let number = words
            .strip_suffix(')')
            .and_then(|words| words.rsplit_once(" ("));
        !words.starts_with("failure")
            && number.is_some_and(|(_, number)| number.parse::<u8>().is_ok())
    }
}
