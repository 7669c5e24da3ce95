//! What makes an example look everyday. A router keeps it, since an audit has an example for each of thousands of lines.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::set::Set;
use crate::model::Id;
use crate::net::Family;

/// The places that an example had best come in at.
pub struct Entrances {
    pub cabled: Set,
    pub untagged: Set,
    pub any: Set,
}

/// The addresses that an example had best have, best first.
pub struct Ends {
    pub sources: Vec<Set>,
    pub destinations: Vec<Set>,
}

#[derive(Default)]
pub struct Wishes {
    pub entrances: OnceCell<Entrances>,
    /// By the interface that the example enters.
    pub ends: RefCell<HashMap<(Family, Option<Id>), Ends>>,
}
