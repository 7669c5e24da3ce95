//! Which live rows go: those that `$absent` picks, those that pruning takes, and those that a new row replaces.

use super::matching::{Match, Matching};
use super::ownership::{self, OwnedRows, Owner, Shrinkage};
use super::position::{LiveIdx, Per};
use crate::error::{Error, Span};
use crate::plan::{Options, Step};

/// Marks the rows that go, and returns their steps in table order. Rows that are replaced are marked already.
pub fn steps(matching: &mut Matching, options: &Options, problems: &mut Vec<Error>) -> Vec<Step> {
    let (menu, declared) = (matching.menu, matching.declared);
    let replaced: Vec<LiveIdx> = matching
        .live
        .positions()
        .filter(|live| matching.live[*live].is_removed)
        .collect();
    // The place in the files that has each row removed.
    let mut causes: Per<LiveIdx, Option<&Span>> = matching.live.each_with(None);

    for selector in &declared.absent {
        match matching.select_absent(selector) {
            Ok(rows) => {
                for live in rows {
                    matching.live[live].is_removed = true;
                    causes[live] = Some(&selector.place);
                }
            }
            Err(error) => problems.push(error),
        }
    }
    for (number, block) in declared.blocks.iter().enumerate() {
        let undecided = leftovers(matching, Owner::Undecided(number));
        if !undecided.is_empty() {
            problems.push(ownership::undeclared_rows(
                menu,
                block,
                &matching.fields_of(&undecided),
            ));
        }
        let pruned = leftovers(matching, Owner::Pruned(number));
        if !pruned.is_empty() && !options.allow_mass_removal {
            problems.extend(ownership::mass_removal(
                menu,
                block,
                &shrinkage(matching, number, &pruned, &replaced),
            ));
        }
        for live in undecided.into_iter().chain(pruned.iter().copied()) {
            matching.live[live].is_undeclared = true;
        }
        for live in pruned {
            matching.live[live].is_removed = true;
            causes[live] = Some(&block.place);
        }
    }

    let mut steps = Vec::new();
    for (position, live) in matching.live.iter().filter(|(_, live)| live.is_removed) {
        let mut step = Step::remove(menu, &live.row);
        step.declaration.source = causes[position].cloned();
        steps.push(step);
    }
    steps
}

/// Adds a menu whose removals are marked to the count over the router. A block with a `max-remove` has its own bound.
pub fn count_owned(matching: &Matching, is_chosen: bool, count: &mut OwnedRows) {
    let declared = matching.declared;
    if !declared.is_owned {
        return;
    }
    let mut removed = 0;
    for live in matching.live.values() {
        if let Owner::Pruned(block) = live.owner
            && declared.blocks[block].max_remove.is_none()
        {
            count.before += 1;
            if is_chosen && live.is_undeclared {
                removed += 1;
            }
        }
    }
    count.removed += removed;
    count.menus += usize::from(removed > 0);
}

/// The rows of `owner` that are neither declared nor removed so far.
fn leftovers(matching: &Matching, owner: Owner) -> Vec<LiveIdx> {
    let rows = matching
        .live
        .iter()
        .filter(|(_, live)| live.owner == owner && live.is_left_alone());
    rows.map(|(position, _)| position).collect()
}

/// What the plan does to the scope of the block with this number.
fn shrinkage(
    matching: &Matching,
    number: usize,
    pruned: &[LiveIdx],
    replaced: &[LiveIdx],
) -> Shrinkage {
    let (menu, blocks) = (matching.menu, &matching.declared.blocks);
    let owner = Owner::Pruned(number);
    let before = matching
        .live
        .values()
        .filter(|live| live.owner == owner)
        .count();
    let mut added = 0;
    for (declared, wanted) in matching.wanted.iter() {
        if !matches!(matching.matches[declared], Match::Live(_))
            && blocks[number].covers(menu, wanted)
        {
            added += 1;
        }
    }
    // Their successors are among the added rows.
    let replaced = replaced
        .iter()
        .filter(|live| matching.live[**live].owner == owner)
        .count();
    let pruned_rows = matching.fields_of(pruned);
    let mut with_empty_feed = blocks.iter().filter(|block| block.has_empty_feed);
    Shrinkage {
        before,
        removed: pruned.len(),
        after: before - pruned.len() - replaced + added,
        has_empty_feed: with_empty_feed
            .any(|block| pruned_rows.iter().any(|row| block.covers(menu, row))),
    }
}
