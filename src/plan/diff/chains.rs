//! For `pull`: the rules of each chain as the router has them, and which of those the files have elsewhere.

use std::sync::Arc;

use indexmap::IndexMap;

use super::anchors::{self, Link, Sequence};
use super::longest_run::staying;
use super::matching::Matching;
use super::position::{DeclaredIdx, LiveIdx, Per};
use crate::base::text::Text;
use crate::model::{Id, Row, identity};

pub struct Chain {
    /// Empty in a menu that has no chains.
    pub name: Text,
    /// In the router's order: the declared rules, and the undeclared ones that stay.
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub live: Arc<Row>,
    /// Its number among the declared rows.
    pub declared: Option<usize>,
    pub link: Link,
    /// Nothing needs to be said about its place.
    pub is_in_place: bool,
}

/// The chains in which some rule is out of place, or has an anchor that cannot be found.
pub fn out_of_order(matching: &Matching, is_fresh: &dyn Fn(Id) -> bool) -> Vec<Chain> {
    let links = anchors::links(matching);
    let mut is_in_place = matching.wanted.each_with(false);
    for (sequence, rules) in anchors::sequences(matching, &mut Vec::new()) {
        for mut rules in matching.by_chain(rules) {
            rules.retain(|rule| links[*rule] != Link::Broken);
            mark_in_place(matching, sequence, &rules, is_fresh, &mut is_in_place);
        }
    }
    let partners = matching.partners();
    let mut chains: IndexMap<&[u8], Vec<Rule>> = IndexMap::new();
    for (position, live) in matching.live.iter() {
        let declared = partners[position];
        if declared.is_none() && (live.is_removed || live.is_undeclared) {
            continue;
        }
        let name = identity::chain(matching.menu, &live.row.fields);
        chains.entry(name).or_default().push(Rule {
            live: Arc::clone(&live.row),
            declared: declared.map(|declared| declared.0),
            link: declared.map_or(Link::None, |declared| links[declared]),
            is_in_place: declared.is_none_or(|declared| is_in_place[declared]),
        });
    }
    chains.retain(|_, rules| rules.iter().any(|rule| !rule.is_in_place));
    let chain = |(name, rules): (&[u8], _)| Chain {
        name: name.into(),
        rules,
    };
    chains.into_iter().map(chain).collect()
}

/// Marks the longest run of `rules` that the router has in this order, and the fresh rules that fit into it.
fn mark_in_place(
    matching: &Matching,
    sequence: Sequence,
    rules: &[DeclaredIdx],
    is_fresh: &dyn Fn(Id) -> bool,
    is_in_place: &mut Per<DeclaredIdx, bool>,
) {
    let positions: Vec<Option<LiveIdx>> = rules
        .iter()
        .map(|rule| {
            matching
                .partner(*rule)
                .filter(|live| sequence.admits(*live))
        })
        .collect();
    let of_older: Vec<Option<LiveIdx>> = positions
        .iter()
        .map(|live| live.filter(|live| !is_fresh(matching.live[*live].row.id)))
        .collect();
    let mut next_to_stay = staying(&of_older);
    for entry in (1..rules.len()).rev() {
        next_to_stay[entry - 1] = next_to_stay[entry - 1].or(next_to_stay[entry]);
    }
    let mut above = None;
    for (entry, rule) in rules.iter().enumerate() {
        let Some(live) = positions[entry] else {
            continue;
        };
        let fits = above < Some(live) && next_to_stay[entry].is_none_or(|below| live <= below);
        if fits {
            is_in_place[*rule] = true;
            above = Some(live);
        }
    }
}
