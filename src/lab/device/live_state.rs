//! What a simulated router remembers of its live state between two looks at it.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::outside::Outside;
use crate::base::text::Text;
use crate::model::{Fields, Id};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Age {
    /// It is being set up. Sessions are up at once, and nothing is logged.
    #[default]
    Installing,
    /// Its seed's history is being played. Sessions are up at once.
    Replaying,
    Running,
}

/// A link, a lease or a session that has what it needs to come up.
#[derive(Clone)]
pub struct Session {
    pub topics: &'static str,
    /// What the log says when it comes up, and when it goes.
    pub came: String,
    pub went: String,
    /// The uptime at which it comes up.
    pub due: Duration,
    pub is_up: bool,
}

#[derive(Clone, Default)]
pub struct LiveState {
    pub outside: Outside,
    pub age: Age,
    /// The uptime of the last write, if nothing has been worked out since.
    pub stale_since: Option<Duration>,
    /// A DHCP client on the first port has no lease. Our own way in may hang on its getting one.
    pub awaits_lease: bool,
    /// By a name that tells one from another.
    pub sessions: IndexMap<String, Session>,
    /// The interfaces that are enabled or not, and do not run.
    pub down: HashSet<Text>,
    /// For each port, how often its link was lost, and when last.
    pub link_losses: foldhash::HashMap<Id, (u32, Text)>,
    /// Read-only fields of rows, by menu.
    pub shown: HashMap<&'static str, HashMap<Id, Fields>>,
}

impl LiveState {
    pub fn show(&mut self, path: &'static str, id: Id, fields: impl Into<Fields>) {
        let shown = self.shown.entry(path).or_default().entry(id).or_default();
        for (name, text) in fields.into() {
            shown.set(name, text);
        }
    }
}
