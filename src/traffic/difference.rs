//! Which packets a plan opens, closes and redirects. Only sets are compared here, and `changes` finds the words.

use super::lines::Change;
use super::view::View;
use crate::flow::{Field, Set, Space};
use crate::net::End;

/// The places at which the packets of one zone enter in both models, so that they can be compared one for one.
pub struct Entrance {
    before: Set,
    pub after: Set,
    /// The ports and tags that are compared.
    pub compared: Set,
    /// The zone has no port and tag in common with its former self, as when a VLAN gets another id.
    has_moved: bool,
}

impl Entrance {
    /// A port that joins or leaves a zone does not change what the zone may do. `ports` has the lines for that.
    pub fn new(before: Set, after: Set) -> Self {
        let common = &before & &after;
        let has_moved = common.is_empty() && !before.is_empty() && !after.is_empty();
        let compared = match (common.is_empty(), after.is_empty()) {
            (false, _) => common,
            (true, false) => after.clone(),
            (true, true) => before.clone(),
        };
        Self {
            before,
            after,
            compared,
            has_moved,
        }
    }

    /// Whether the zone is there before the plan and after it.
    pub fn is_lasting(&self) -> bool {
        !self.before.is_empty() && !self.after.is_empty()
    }

    /// Whether both models have the zone at the places that are compared, so that no set needs adapting to it.
    pub fn stays(&self) -> bool {
        self.is_lasting() && !self.has_moved
    }

    /// What a set of the former model says of the zone. It is right only at the places that are compared.
    pub fn formerly(&self, packets: &Set) -> Set {
        if self.has_moved {
            (packets & &self.before).forget(&[Field::Place])
        } else if self.before.is_empty() {
            self.before.clone()
        } else {
            packets.clone()
        }
    }

    /// The same for a set of the new model.
    pub fn now(&self, packets: &Set) -> Set {
        if self.after.is_empty() {
            self.after.clone()
        } else {
            packets.clone()
        }
    }
}

/// The packets for one target that change in one way, in two parts.
///
/// Rules for 500 servers tell first packets apart by their destination, and replies by their source. One set of both
/// would be as large as the product, so the parts are joined only once they have been narrowed down.
pub struct Difference {
    pub change: Change,
    by_arrival: Set,
    by_reply: Set,
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.by_arrival.is_empty() && self.by_reply.is_empty()
    }

    /// What `narrow` leaves of each part.
    #[must_use]
    pub fn narrowed(&self, narrow: impl Fn(&Set) -> Set) -> Self {
        Self {
            change: self.change,
            by_arrival: narrow(&self.by_arrival),
            by_reply: narrow(&self.by_reply),
        }
    }

    pub fn packets(&self) -> Set {
        &self.by_arrival | &self.by_reply
    }
}

/// What both models do with packets, wherever those end.
pub struct Outcomes {
    /// The packets that arrived somewhere before, and those that do after.
    pub arrived: Set,
    pub arrives: Set,
    /// Those whose replies returned before, and those whose replies do after.
    returned: Set,
    returns: Set,
    /// The packets that NAT gives other addresses or ports than before.
    pub retranslated: Set,
    /// Those of them that it gives another destination.
    pub readdressed: Set,
}

impl Outcomes {
    pub fn new<'a>(before: &View<'a>, after: &View<'a>, arrived: Set, arrives: Set) -> Self {
        let [mut resourced, mut readdressed] =
            [End::Src, End::Dst].map(|end| after.fate.translated_unlike(&before.fate, end));
        if !resourced.is_empty() || !readdressed.is_empty() {
            let both = before.fate.to_anywhere() & &after.fate.to_anywhere();
            resourced &= &both;
            readdressed &= &both;
        }
        Self {
            arrived,
            arrives,
            returned: before.reply().returned.clone(),
            returns: after.reply().returned.clone(),
            retranslated: resourced | &readdressed,
            readdressed,
        }
    }

    /// The same for the packets of one zone.
    #[must_use]
    pub fn at(&self, entrance: &Entrance) -> Self {
        Self {
            arrived: entrance.formerly(&self.arrived),
            arrives: entrance.now(&self.arrives),
            returned: entrance.formerly(&self.returned),
            returns: self.returns.clone(),
            retranslated: self.retranslated.clone(),
            readdressed: self.readdressed.clone(),
        }
    }

    /// What changes at a target. `was` has the packets that arrived there before the plan, and `is` those that do after it.
    pub fn differences(&self, space: &Space, was: &Set, is: &Set) -> Vec<Difference> {
        // A connection that goes another way, as by a new uplink, may gain or lose its replies by that too.
        let answered = is & &(&self.returns - &self.returned);
        let unanswered = was & &(&self.returned - &self.returns);
        let (come, gone) = (is - was, was - is);
        let moved = (&come & &self.arrived) - &answered;
        let retranslated = (is & &self.retranslated & was) - &answered - &unanswered;
        let mut differences = vec![
            Difference {
                change: Change::Redirected,
                by_arrival: moved | &retranslated,
                by_reply: space.none(),
            },
            Difference {
                change: Change::Opened,
                by_arrival: come - &self.arrived,
                by_reply: answered,
            },
            Difference {
                change: Change::Closed,
                by_arrival: gone - &self.arrives,
                by_reply: unanswered,
            },
        ];
        differences.retain(|it| !it.is_empty());
        differences
    }
}
