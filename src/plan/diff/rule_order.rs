//! Rule order: which rules stay where they are, and what each of the others is put before.
//!
//! Within a chain the longest run that is already in order stays, which takes the fewest moves.
//! Every other rule is put before a rule that stays, so moves to different places do not depend on
//! each other. Rules that no file declares never move.
//!
//! ```text
//! on the router   a  d  b  c
//! in the files    a  b  c  d  e     a, b and c stay; d and the new e go to the end
//! ```

use foldhash::HashMap;

use super::anchors::{self, Sequence};
use super::longest_run::staying;
use super::matching::Matching;
use super::position::{DeclaredIdx, LiveIdx, Per};
use crate::error::Error;
use crate::model::identity::chain;

/// A declared rule that must be added or moved.
pub struct Placement {
    pub declared: DeclaredIdx,
    /// `None` for the end of the table.
    pub before: Option<LiveIdx>,
}

/// The declared rules of one sequence that are in one chain.
struct Stretch {
    sequence: Sequence,
    rules: Vec<DeclaredIdx>,
    /// For each of them, where it stays if it does.
    staying: Vec<Option<LiveIdx>>,
}

/// The rules that do not move, as the fixed points that others are put before.
struct FixedPoints<'a> {
    /// For each live rule, the first one behind it that stays.
    behind: Per<LiveIdx, Option<LiveIdx>>,
    /// For each declared rule, the first one at or below it in the files that stays.
    listed_below: Per<DeclaredIdx, Option<LiveIdx>>,
    last_of_chain: HashMap<&'a [u8], LiveIdx>,
}

/// The placements, in the order in which they must be made.
pub fn arrange(matching: &Matching, problems: &mut Vec<Error>) -> Vec<Placement> {
    let sequences = anchors::sequences(matching, problems);
    let mut stretches = Vec::new();
    let mut rank = matching.wanted.each_with(0);
    for (number, declared) in sequences.values().flatten().enumerate() {
        rank[*declared] = number;
    }
    for (sequence, rules) in sequences {
        for rules in matching.by_chain(rules) {
            stretches.push(Stretch::new(matching, sequence, rules));
        }
    }
    let fixed = FixedPoints::new(matching, &stretches);

    let mut placements = Vec::new();
    for stretch in &stretches {
        // Going backwards, each rule that must be placed goes before the last one seen that stays.
        let mut before = fixed.end_of(matching, stretch);
        for (&declared, &staying) in stretch.rules.iter().zip(&stretch.staying).rev() {
            match staying {
                Some(live) => before = Some(live),
                None => placements.push((stretch.sequence, Placement { declared, before })),
            }
        }
    }
    placements.sort_by_key(|(sequence, placement)| (*sequence, rank[placement.declared]));
    placements
        .into_iter()
        .map(|(_, placement)| placement)
        .collect()
}

impl Stretch {
    fn new(matching: &Matching, sequence: Sequence, rules: Vec<DeclaredIdx>) -> Self {
        let is_on_its_side = |live: &LiveIdx| sequence.admits(*live);
        let could_stay: Vec<Option<LiveIdx>> = rules
            .iter()
            .map(|declared| matching.partner(*declared).filter(is_on_its_side))
            .collect();
        Self {
            sequence,
            rules,
            staying: staying(&could_stay),
        }
    }
}

impl<'a> FixedPoints<'a> {
    fn new(matching: &'a Matching, stretches: &[Stretch]) -> Self {
        let mut stays: Per<LiveIdx, bool> = matching
            .live
            .values()
            .map(|live| live.is_left_alone())
            .collect();
        for live in stretches
            .iter()
            .flat_map(|stretch| &stretch.staying)
            .flatten()
        {
            stays[*live] = true;
        }

        let mut behind = stays.each_with(None);
        let mut next = None;
        for live in stays.positions().rev() {
            behind[live] = next;
            if stays[live] {
                next = Some(live);
            }
        }

        let mut listed_below = matching.wanted.each_with(None);
        let mut next = None;
        for declared in matching.wanted.positions().rev() {
            next = matching
                .partner(declared)
                .filter(|live| stays[*live])
                .or(next);
            listed_below[declared] = next;
        }

        let chains = matching
            .live
            .iter()
            .map(|(position, live)| (chain(matching.menu, &live.row.fields), position));
        Self {
            behind,
            listed_below,
            last_of_chain: chains.collect(),
        }
    }

    /// What the last rules of a stretch go before, if they do not stay.
    fn end_of(&self, matching: &Matching, stretch: &Stretch) -> Option<LiveIdx> {
        let last_staying = stretch.staying.iter().flatten().last();
        match (stretch.sequence, last_staying) {
            (Sequence::Before(anchor), _) => Some(anchor),
            (_, Some(&live)) | (Sequence::After(live), None) => self.behind[live],
            (Sequence::Listed, None) => {
                let first = *stretch.rules.first()?;
                match self.last_of_chain.get(matching.chain_of(first)) {
                    Some(last) => self.behind[*last],
                    // A new chain goes where the files have it among the others, for whoever reads the table.
                    None => self.listed_below[first],
                }
            }
        }
    }
}
