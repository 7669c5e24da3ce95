//! Rule order: which rows stay, and what each of the others is put before.
//!
//! Within a chain the longest run that is already in order stays, which takes the fewest moves.
//! Every other row is anchored on a static row that does not move, so moves to different anchors
//! are independent. Rows that no file declares never move.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::matching::{Match, Matching};
use super::row_index::RowIndex;
use crate::desired::Selector;
use crate::error::{Code, Error};
use crate::model::Fields;
use crate::model::identity::chain;
use crate::plan::report::messages::ambiguous;

/// The longest strictly rising run that takes at most one of each entry's ascending choices,
/// as pairs of entry and choice.
pub(crate) fn longest_run<'a>(entries: impl Iterator<Item = &'a [usize]>) -> Vec<(usize, usize)> {
    struct Link {
        entry: usize,
        choice: usize,
        previous: Option<usize>,
    }
    let (mut links, mut tails): (Vec<Link>, Vec<usize>) = (Vec::new(), Vec::new());
    for (entry, choices) in entries.enumerate() {
        for &choice in choices.iter().rev() {
            let length = tails.partition_point(|tail| links[*tail].choice < choice);
            if tails
                .get(length)
                .is_some_and(|tail| links[*tail].choice == choice)
            {
                continue;
            }
            links.push(Link {
                entry,
                choice,
                previous: length.checked_sub(1).map(|shorter| tails[shorter]),
            });
            match tails.get_mut(length) {
                Some(tail) => *tail = links.len() - 1,
                None => tails.push(links.len() - 1),
            }
        }
    }
    let run = std::iter::successors(tails.last().map(|tail| &links[*tail]), |link| {
        link.previous.map(|at| &links[at])
    });
    let mut run: Vec<_> = run.map(|link| (link.entry, link.choice)).collect();
    run.reverse();
    run
}

/// In the order in which rows that share an anchor end up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Run {
    /// `$after` an undeclared row, given by its position.
    After(usize),
    Listed,
    Before(usize),
}

/// A declared row that must be added or moved, and the position of the live row that it goes before.
pub(crate) struct Placement {
    pub declared: usize,
    pub before: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Declared(usize),
    Live(usize),
}

struct Arranger<'a> {
    matching: &'a Matching<'a>,
    is_removed: &'a [bool],
    /// Of the declared rows.
    shortlist: RowIndex,
    /// For each live row, the declared one that it is.
    declared_as: Vec<Option<usize>>,
}

/// Placements in the order in which they must be made.
pub(crate) fn arrange(
    matching: &Matching,
    is_removed: &[bool],
    problems: &mut Vec<Error>,
) -> Vec<Placement> {
    let mut declared_as = vec![None; matching.live.len()];
    for (declared, found) in matching.matches.iter().enumerate() {
        if let Match::Live(at) = found {
            declared_as[*at] = Some(declared);
        }
    }
    let arranger = Arranger {
        matching,
        is_removed,
        shortlist: RowIndex::default(),
        declared_as,
    };
    let runs = arranger.runs(problems);
    let mut stays: Vec<bool> = matching
        .live
        .iter()
        .zip(is_removed)
        .map(|(live, removed)| !live.is_taken && !removed)
        .collect();
    let mut chains = Vec::new();
    for (run, rows) in &runs {
        let mut by_chain: IndexMap<&[u8], Vec<usize>> = IndexMap::new();
        rows.iter().for_each(|at| {
            by_chain
                .entry(arranger.chain_of(*at))
                .or_default()
                .push(*at)
        });
        for rows in by_chain.into_values() {
            let positions: Vec<Option<usize>> = rows
                .iter()
                .map(|at| arranger.usable_position(*at, *run))
                .collect();
            let mut kept = vec![None; rows.len()];
            for (entry, position) in longest_run(positions.iter().map(Option::as_slice)) {
                (kept[entry], stays[position]) = (Some(position), true);
            }
            chains.push((*run, rows, kept));
        }
    }

    // For each position, the first row at or behind it that stays.
    let mut next_staying = vec![None; stays.len() + 1];
    for at in (0..stays.len()).rev() {
        next_staying[at] = if stays[at] {
            Some(at)
        } else {
            next_staying[at + 1]
        };
    }
    let chain_ends: HashMap<&[u8], usize> = matching
        .live
        .iter()
        .enumerate()
        .map(|(at, live)| (chain(matching.menu, &live.row.fields), at))
        .collect();
    // A chain that is new goes where the file has it among the others, for the sake of whoever reads the table.
    let mut next_listed = vec![None; matching.wanted.len() + 1];
    for at in (0..matching.wanted.len()).rev() {
        next_listed[at] = arranger
            .position(at)
            .filter(|position| stays[*position])
            .or(next_listed[at + 1]);
    }
    let mut rank = vec![0; matching.wanted.len()];
    runs.values()
        .flatten()
        .enumerate()
        .for_each(|(place, at)| rank[*at] = place);

    let mut placements = Vec::new();
    for (run, rows, kept) in chains {
        let (Some(&first), last_kept) = (rows.first(), kept.iter().flatten().last()) else {
            continue;
        };
        let mut before = match (run, last_kept) {
            (Run::Before(anchor), _) => Some(anchor),
            (_, Some(&behind)) | (Run::After(behind), None) => next_staying[behind + 1],
            (Run::Listed, None) => chain_ends
                .get(arranger.chain_of(first))
                .map_or(next_listed[first], |end| next_staying[end + 1]),
        };
        for (&declared, kept) in rows.iter().zip(kept).rev() {
            match kept {
                Some(position) => before = Some(position),
                None => placements.push((run, Placement { declared, before })),
            }
        }
    }
    placements.sort_by_key(|(run, placement)| (*run, rank[placement.declared]));
    placements
        .into_iter()
        .map(|(_, placement)| placement)
        .collect()
}

impl Arranger<'_> {
    fn position(&self, declared: usize) -> Option<usize> {
        if let Match::Live(at) = self.matching.matches[declared] {
            Some(at)
        } else {
            None
        }
    }

    fn fields(&self, anchor: Anchor) -> &Fields {
        match anchor {
            Anchor::Declared(at) => &self.matching.wanted[at],
            Anchor::Live(at) => &self.matching.live[at].row.fields,
        }
    }

    fn chain_of(&self, declared: usize) -> &[u8] {
        let declared_chain = chain(self.matching.menu, &self.matching.wanted[declared]);
        self.position(declared)
            .filter(|_| declared_chain.is_empty())
            .map_or(declared_chain, |at| {
                chain(self.matching.menu, self.fields(Anchor::Live(at)))
            })
    }

    /// Where the row is, if it could stay there.
    fn usable_position(&self, declared: usize, run: Run) -> Option<usize> {
        let is_on_its_side = |at: &usize| match run {
            Run::After(anchor) => *at > anchor,
            Run::Listed => true,
            Run::Before(anchor) => *at < anchor,
        };
        self.position(declared).filter(is_on_its_side)
    }

    fn find(&self, declared: usize, selector: &Selector, key: &str) -> Result<Anchor, Error> {
        let Matching {
            menu, wanted, live, ..
        } = self.matching;
        let fits = |anchor: Anchor| selector.matches(menu, self.fields(anchor));
        let on_router = self
            .matching
            .candidates(selector)
            .into_iter()
            .filter(|at| fits(Anchor::Live(*at)));
        let (taken, undeclared): (Vec<usize>, Vec<usize>) =
            on_router.partition(|at| live[*at].is_taken);
        let in_files = self
            .shortlist
            .of(menu, selector, wanted.iter())
            .into_iter()
            .filter(|at| fits(Anchor::Declared(*at)));
        let others: BTreeSet<usize> = in_files
            .chain(taken.into_iter().filter_map(|at| self.declared_as[at]))
            .collect();
        let others = others
            .into_iter()
            .filter(|at| *at != declared && self.chain_of(*at) == self.chain_of(declared));
        let undeclared = undeclared
            .into_iter()
            .filter(|at| !self.is_removed[*at])
            .map(Anchor::Live);
        let undeclared = undeclared
            .filter(|anchor| chain(menu, self.fields(*anchor)) == self.chain_of(declared));
        let found: Vec<Anchor> = others.map(Anchor::Declared).chain(undeclared).collect();
        match found[..] {
            [anchor] => Ok(anchor),
            [] => {
                let message = format!(
                    "`{key}` matches no other row{} in {}",
                    if menu.group.is_some() {
                        " of this chain"
                    } else {
                        ""
                    },
                    menu.path
                );
                Err(Error::new(
                    Code::RowNotFound,
                    message,
                    "It must match exactly one row that is declared, or that stays on the router.",
                ))
            }
            _ => Err(ambiguous(
                menu,
                &format!("`{key}`"),
                &found
                    .iter()
                    .map(|anchor| self.fields(*anchor))
                    .collect::<Vec<_>>(),
                "Name more fields, so that only one row fits.",
            )),
        }
        .map_err(|error| error.at(&selector.place))
    }

    /// The declared rows as sequences that must each be in order: the list itself, and one for each
    /// undeclared anchor. A row anchored on a declared one is spliced in beside it.
    fn runs(&self, problems: &mut Vec<Error>) -> IndexMap<Run, Vec<usize>> {
        let rows = &self.matching.declared.rows;
        let mut roots: IndexMap<Run, Vec<usize>> = IndexMap::from([(Run::Listed, Vec::new())]);
        let mut beside: HashMap<usize, [Vec<usize>; 2]> = HashMap::default();
        for (at, row) in rows.iter().enumerate() {
            if let (Some(_), Some(after)) = (&row.before, &row.after) {
                problems.push(
                    Error::new(
                        Code::ValidationError,
                        "a row has both `$before` and `$after`",
                        "Keep one of them.",
                    )
                    .at(&after.place),
                );
            }
            let wish = row
                .before
                .as_ref()
                .map(|selector| (selector, "$before", 0))
                .or(row.after.as_ref().map(|selector| (selector, "$after", 1)));
            let anchor = wish.and_then(|(selector, key, side)| {
                Some((
                    self.find(at, selector, key)
                        .map_err(|error| problems.push(error))
                        .ok()?,
                    side,
                ))
            });
            match anchor {
                None => roots.entry(Run::Listed).or_default().push(at),
                Some((Anchor::Declared(other), side)) => {
                    beside.entry(other).or_default()[side].push(at)
                }
                Some((Anchor::Live(position), 0)) => {
                    let leading = self.take_new_leaders(at, roots.entry(Run::Listed).or_default());
                    roots
                        .entry(Run::Before(position))
                        .or_default()
                        .extend(leading.into_iter().chain([at]));
                }
                Some((Anchor::Live(position), _)) => {
                    roots.entry(Run::After(position)).or_default().push(at)
                }
            }
        }
        for run in roots.values_mut() {
            let mut pending: Vec<usize> = std::mem::take(run).into_iter().rev().collect();
            while let Some(at) = pending.pop() {
                match beside.remove(&at) {
                    Some([before, after]) => {
                        pending.extend(before.into_iter().chain([at]).chain(after).rev())
                    }
                    None => run.push(at),
                }
            }
        }
        if let Some(row) = beside.keys().min().map(|at| &rows[*at]) {
            problems.push(
                Error::new(
                    Code::DependencyCycle,
                    "`$before` and `$after` lead from this row back to itself",
                    "Remove one of them.",
                )
                .at(&row.place),
            );
        }
        roots
    }

    /// New rows listed above an anchored one go up with it, so that they keep the list's order.
    /// Not if the list has live rows in that chain: those fix where the new ones belong.
    fn take_new_leaders(&self, anchored: usize, listed: &mut Vec<usize>) -> Vec<usize> {
        let rows = &self.matching.declared.rows;
        let is_peer = |at: &usize| {
            self.chain_of(*at) == self.chain_of(anchored)
                && rows[*at].before.is_none()
                && rows[*at].after.is_none()
        };
        let is_settled = |at: usize| {
            self.position(at).is_some() || at < anchored && rows[at].block != rows[anchored].block
        };
        if !listed.iter().any(is_peer) || (0..rows.len()).filter(is_peer).any(is_settled) {
            return Vec::new();
        }
        listed.extract_if(.., |at| is_peer(at)).collect()
    }
}
