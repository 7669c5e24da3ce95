//! What `$before` and `$after` ask for.
//!
//! The row that such a selector picks is the *anchor*. A rule anchored on a declared rule is spliced
//! into the list beside it. Rules anchored on a rule that no file declares form a *sequence* of their
//! own on that side of it. The rules of each sequence must end up in order.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::matching::Matching;
use super::position::{DeclaredIdx, LiveIdx, Per};
use crate::desired::Selector;
use crate::error::{Code, Error};
use crate::model::identity::chain;
use crate::model::{Fields, Id, RowIndex};
use crate::plan::report::messages::ambiguous;

/// Which sequence a rule is in. Where several arrive at one place, they arrive in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sequence {
    /// `$after` a row that no file declares.
    After(LiveIdx),
    /// The list itself.
    Listed,
    /// `$before` a row that no file declares.
    Before(LiveIdx),
}

impl Sequence {
    /// Whether a rule of this sequence can stay at `live`, which is on the right side of the anchor.
    pub fn admits(self, live: LiveIdx) -> bool {
        match self {
            Self::After(anchor) => live > anchor,
            Self::Listed => true,
            Self::Before(anchor) => live < anchor,
        }
    }
}

/// What a declared rule is anchored on. The id is that of the anchor, if the router has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    None,
    Before(Option<Id>),
    After(Option<Id>),
    /// Its selector picks no rule, or several.
    Broken,
}

impl Link {
    pub fn anchor(self) -> Option<Id> {
        match self {
            Self::Before(id) | Self::After(id) => id,
            Self::None | Self::Broken => None,
        }
    }
}

#[derive(Clone, Copy)]
enum Anchor {
    Declared(DeclaredIdx),
    Live(LiveIdx),
}

#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

/// The declared rules that are anchored on one declared rule.
#[derive(Default)]
struct Neighbours {
    before: Vec<DeclaredIdx>,
    after: Vec<DeclaredIdx>,
}

struct Anchors<'a> {
    matching: &'a Matching<'a>,
    declared_index: RowIndex<DeclaredIdx>,
    /// For each live row, the declared one that it is.
    partners: Per<LiveIdx, Option<DeclaredIdx>>,
}

/// Every declared rule, in its sequence.
pub fn sequences(
    matching: &Matching,
    problems: &mut Vec<Error>,
) -> IndexMap<Sequence, Vec<DeclaredIdx>> {
    let mut anchors = Anchors::new(matching);
    let mut sequences = IndexMap::from([(Sequence::Listed, Vec::new())]);
    let mut neighbours: HashMap<DeclaredIdx, Neighbours> = HashMap::default();
    for declared in matching.wanted.positions() {
        match anchors.asked_for(declared, problems) {
            None => sequences[&Sequence::Listed].push(declared),
            Some((Anchor::Declared(other), Side::Before)) => {
                neighbours.entry(other).or_default().before.push(declared)
            }
            Some((Anchor::Declared(other), Side::After)) => {
                neighbours.entry(other).or_default().after.push(declared)
            }
            Some((Anchor::Live(live), Side::Before)) => {
                let mut rules =
                    take_new_leaders(matching, declared, &mut sequences[&Sequence::Listed]);
                rules.push(declared);
                sequences
                    .entry(Sequence::Before(live))
                    .or_default()
                    .extend(rules);
            }
            Some((Anchor::Live(live), Side::After)) => sequences
                .entry(Sequence::After(live))
                .or_default()
                .push(declared),
        }
    }
    for sequence in sequences.values_mut() {
        splice_in(sequence, &mut neighbours);
    }
    // What is left hangs on no sequence, as when A is before B and B is before A.
    if let Some(&declared) = neighbours.keys().min() {
        let message = "`$before` and `$after` lead from this row back to itself";
        problems.push(
            Error::new(Code::DependencyCycle, message, "Remove one of them.")
                .at(&matching.row(declared).place),
        );
    }
    sequences
}

pub fn links(matching: &Matching) -> Per<DeclaredIdx, Link> {
    let mut anchors = Anchors::new(matching);
    let id_of = |anchor| match anchor {
        Anchor::Declared(other) => Some(matching.live[matching.partner(other)?].row.id),
        Anchor::Live(live) => Some(matching.live[live].row.id),
    };
    let link = |declared| {
        let mut problems = Vec::new();
        match anchors.asked_for(declared, &mut problems) {
            Some((anchor, Side::Before)) => Link::Before(id_of(anchor)),
            Some((anchor, Side::After)) => Link::After(id_of(anchor)),
            None if problems.is_empty() => Link::None,
            None => Link::Broken,
        }
    };
    matching.wanted.positions().map(link).collect()
}

/// Puts the neighbours of each rule of `sequence` beside it, and then their own neighbours.
fn splice_in(sequence: &mut Vec<DeclaredIdx>, neighbours: &mut HashMap<DeclaredIdx, Neighbours>) {
    let mut pending = std::mem::take(sequence);
    pending.reverse();
    while let Some(declared) = pending.pop() {
        match neighbours.remove(&declared) {
            Some(Neighbours { before, after }) => {
                pending.extend(before.into_iter().chain([declared]).chain(after).rev())
            }
            None => sequence.push(declared),
        }
    }
}

/// New rules that are listed above an anchored one go up with it. With `[a, b $before: drop]`, the
/// chain must read `a, b, drop`, and not `b, drop, a`.
///
/// They stay if the list has live rules in that chain, since those fix where the new ones belong.
fn take_new_leaders(
    matching: &Matching,
    anchored: DeclaredIdx,
    listed: &mut Vec<DeclaredIdx>,
) -> Vec<DeclaredIdx> {
    let is_unanchored_peer = |declared: &DeclaredIdx| {
        let row = matching.row(*declared);
        row.before.is_none()
            && row.after.is_none()
            && matching.chain_of(*declared) == matching.chain_of(anchored)
    };
    if !listed.iter().any(is_unanchored_peer) {
        return Vec::new();
    }
    for peer in matching.wanted.positions().filter(is_unanchored_peer) {
        let is_of_earlier_block =
            peer < anchored && matching.row(peer).block != matching.row(anchored).block;
        if matching.partner(peer).is_some() || is_of_earlier_block {
            return Vec::new();
        }
    }
    listed
        .extract_if(.., |declared| is_unanchored_peer(declared))
        .collect()
}

impl<'a> Anchors<'a> {
    fn new(matching: &'a Matching<'a>) -> Self {
        Self {
            matching,
            declared_index: RowIndex::default(),
            partners: matching.partners(),
        }
    }

    /// `None` for a rule with no anchor, or one whose anchor cannot be found.
    fn asked_for(
        &mut self,
        declared: DeclaredIdx,
        problems: &mut Vec<Error>,
    ) -> Option<(Anchor, Side)> {
        let row = self.matching.row(declared);
        if let (Some(_), Some(after)) = (&row.before, &row.after) {
            let message = "a row has both `$before` and `$after`";
            problems.push(
                Error::new(Code::ValidationError, message, "Keep one of them.").at(&after.place),
            );
        }
        let (selector, key, side) = match (&row.before, &row.after) {
            (Some(before), _) => (before, "`$before`", Side::Before),
            (None, Some(after)) => (after, "`$after`", Side::After),
            (None, None) => return None,
        };
        let found = self.picked_by(selector, declared);
        if let [anchor] = found[..] {
            return Some((anchor, side));
        }
        problems.push(self.not_exactly_one(key, &found).at(&selector.place));
        None
    }

    /// The other rules of `declared`'s chain that the selector fits, as they are now or as they are declared.
    fn picked_by(&mut self, selector: &Selector, declared: DeclaredIdx) -> Vec<Anchor> {
        let (matching, menu) = (self.matching, self.matching.menu);
        let own_chain = matching.chain_of(declared);
        let mut in_files: BTreeSet<DeclaredIdx> = selector
            .select(
                menu,
                &mut self.declared_index,
                || matching.wanted.iter(),
                |other| &matching.wanted[other],
            )
            .into_iter()
            .collect();
        let mut undeclared = Vec::new();
        for position in matching.live_rows_fitting(selector) {
            let live = &matching.live[position];
            if live.is_taken {
                in_files.extend(self.partners[position]);
            } else if !live.is_removed && chain(menu, &live.row.fields) == own_chain {
                undeclared.push(Anchor::Live(position));
            }
        }
        in_files.retain(|other| *other != declared && matching.chain_of(*other) == own_chain);
        in_files
            .into_iter()
            .map(Anchor::Declared)
            .chain(undeclared)
            .collect()
    }

    fn not_exactly_one(&self, key: &str, found: &[Anchor]) -> Error {
        let menu = self.matching.menu;
        if found.is_empty() {
            let of_chain = if menu.group.is_some() {
                " of this chain"
            } else {
                ""
            };
            let message = format!("{key} matches no other row{of_chain} in {}", menu.path);
            let remedy =
                "It must match exactly one row that is declared, or that stays on the router.";
            return Error::new(Code::RowNotFound, message, remedy);
        }
        let rows: Vec<&Fields> = found.iter().map(|anchor| self.fields(*anchor)).collect();
        ambiguous(
            menu,
            key,
            &rows,
            "Name more fields, so that only one row fits.",
        )
    }

    fn fields(&self, anchor: Anchor) -> &Fields {
        match anchor {
            Anchor::Declared(declared) => &self.matching.wanted[declared],
            Anchor::Live(live) => &self.matching.live[live].row.fields,
        }
    }
}
