//! The most rules that can stay where they are.
//!
//! If the files list the rules that are now at positions 0, 3, 1 and 2, the longest rising run is
//! 0, 1, 2. Those three stay, and only the rule at 3 moves.

/// The end of a rising run, which leads back to its start.
struct Link<P> {
    entry: usize,
    position: P,
    previous: Option<usize>,
}

/// The longest strictly rising run, as pairs of an entry's number and its position.
///
/// An entry lists the positions that it could have, in rising order: none for a new rule, and several
/// for one of some identical rules. The run takes at most one of them.
pub fn longest_run<'a, P: Copy + Ord + 'a>(
    entries: impl Iterator<Item = &'a [P]>,
) -> Vec<(usize, P)> {
    let mut links: Vec<Link<P>> = Vec::new();
    // `ends[n]` is the link that ends the best run of n + 1 entries: the one whose end is lowest.
    let mut ends: Vec<usize> = Vec::new();
    for (entry, positions) in entries.enumerate() {
        // Highest first, so that two positions of one entry never join one run.
        for &position in positions.iter().rev() {
            let length = ends.partition_point(|end| links[*end].position < position);
            if ends
                .get(length)
                .is_some_and(|end| links[*end].position == position)
            {
                continue;
            }
            let previous = length.checked_sub(1).map(|shorter| ends[shorter]);
            links.push(Link {
                entry,
                position,
                previous,
            });
            match ends.get_mut(length) {
                Some(end) => *end = links.len() - 1,
                None => ends.push(links.len() - 1),
            }
        }
    }
    let mut run = Vec::with_capacity(ends.len());
    let mut next = ends.last().copied();
    while let Some(link) = next.map(|number| &links[number]) {
        run.push((link.entry, link.position));
        next = link.previous;
    }
    run.reverse();
    run
}

/// For entries that have at most one position each: that position if the entry is in the longest run.
pub fn staying<P: Copy + Ord>(positions: &[Option<P>]) -> Vec<Option<P>> {
    let mut staying = vec![None; positions.len()];
    for (entry, position) in longest_run(positions.iter().map(Option::as_slice)) {
        staying[entry] = Some(position);
    }
    staying
}
