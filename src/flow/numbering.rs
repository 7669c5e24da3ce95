//! Renumbers the values of a field, so that a list of 100,000 prefixes is one range.
//!
//! The numbers are divided into *classes* by which of some given lists hold them. Each class then gets consecutive
//! *codes*, in the order of its numbers. So a list is a few whole classes, and a prefix is at most one range in each
//! class. Every number has exactly one code, whatever the lists are: they only make sets smaller.

use foldhash::HashMap;

use crate::net::Ranges;
use crate::net::rows::key;

/// Consecutive numbers of one class.
#[derive(Clone, Copy)]
struct Run {
    first: u128,
    last: u128,
    /// Of `first`.
    code: u128,
}

impl Run {
    /// The codes of those of its numbers that lie from `first` to `last`.
    fn codes(&self, first: u128, last: u128) -> (u128, u128) {
        let code = |number: u128| self.code + (number - self.first);
        (code(first.max(self.first)), code(last.min(self.last)))
    }
}

pub struct Numbering {
    pub highest: u128,
    /// In the order of their numbers.
    runs: Vec<Run>,
    /// For each class, the positions of its runs.
    classes: Vec<Vec<usize>>,
    /// The positions of all runs, in the order of their codes.
    by_code: Vec<usize>,
}

impl Numbering {
    pub fn new(highest: u128, lists: &[&Ranges]) -> Self {
        // A class is known by the exclusive or of its lists' hashes. If two collide, sets are merely larger.
        let mut changes = Vec::new();
        for (position, list) in lists.iter().enumerate() {
            let hash = key(position);
            for (first, last) in list.iter() {
                changes.push((first, hash));
                if last < highest {
                    changes.push((last + 1, hash));
                }
            }
        }
        changes.push((0, 0));
        changes.sort_by_key(|(number, _)| *number);
        let mut runs: Vec<Run> = Vec::new();
        let mut classes: Vec<Vec<usize>> = Vec::new();
        let mut class_by_hash: HashMap<u64, usize> = HashMap::default();
        let mut hash = 0;
        for together in changes.chunk_by(|one, other| one.0 == other.0) {
            let first = together[0].0;
            hash = together
                .iter()
                .fold(hash, |hash, (_, change)| hash ^ change);
            if let Some(previous) = runs.last_mut() {
                previous.last = first - 1;
            }
            let class = *class_by_hash.entry(hash).or_insert(classes.len());
            classes.resize_with(class_by_hash.len(), Vec::new);
            classes[class].push(runs.len());
            runs.push(Run {
                first,
                last: highest,
                code: 0,
            });
        }
        let by_code = classes.concat();
        let mut code = 0u128;
        for position in &by_code {
            let run = &mut runs[*position];
            run.code = code;
            code = (code + (run.last - run.first)).wrapping_add(1);
        }
        Self {
            highest,
            runs,
            classes,
            by_code,
        }
    }

    fn run_holding(&self, number: u128) -> usize {
        self.runs.partition_point(|run| run.last < number)
    }

    pub fn code_of(&self, number: u128) -> u128 {
        let number = number.min(self.highest);
        self.runs[self.run_holding(number)].codes(number, number).0
    }

    pub fn encode(&self, numbers: &Ranges) -> Ranges {
        let mut codes = Vec::new();
        for (first, last) in numbers
            .iter()
            .take_while(|(first, _)| *first <= self.highest)
        {
            let last = last.min(self.highest);
            let (from, to) = (self.run_holding(first), self.run_holding(last));
            if to - from <= self.classes.len() {
                codes.extend(
                    self.runs[from..=to]
                        .iter()
                        .map(|run| run.codes(first, last)),
                );
                continue;
            }
            for class in &self.classes {
                let inside = &class[class.partition_point(|run| *run < from)
                    ..class.partition_point(|run| *run <= to)];
                if let (Some(lowest), Some(highest)) = (inside.first(), inside.last()) {
                    let [lowest, highest] =
                        [lowest, highest].map(|run| self.runs[*run].codes(first, last));
                    codes.push((lowest.0, highest.1));
                }
            }
        }
        codes.into_iter().collect()
    }

    pub fn decode(&self, codes: &Ranges) -> Ranges {
        let mut numbers = Vec::new();
        for (first, last) in codes.iter() {
            let start = self
                .by_code
                .partition_point(|run| self.runs[*run].code <= first)
                - 1;
            for run in self.by_code[start..].iter().map(|run| &self.runs[*run]) {
                if run.code > last {
                    break;
                }
                let size = run.last - run.first;
                let (skipped, reach) =
                    (first.saturating_sub(run.code), (last - run.code).min(size));
                if skipped <= size {
                    numbers.push((run.first + skipped, run.first + reach));
                }
            }
        }
        numbers.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of_bits(bits: u64) -> Ranges {
        (0..64)
            .filter(|bit| bits >> bit & 1 == 1)
            .map(|bit| (bit, bit))
            .collect()
    }

    proptest! {
        #[test]
        fn codes_stand_for_numbers_one_to_one(one: u64, other: u64, first in 0..64u128, last in 0..64u128) {
            let lists = [of_bits(one), of_bits(other)];
            let numbering = Numbering::new(63, &[&lists[0], &lists[1]]);
            prop_assert!(numbering.encode(&lists[0]).len() <= 2);
            let span = Ranges::span(first, last);
            let codes = numbering.encode(&span);
            let one_by_one = (first..=last).map(|number| numbering.code_of(number));
            prop_assert_eq!(&codes, &one_by_one.map(|code| (code, code)).collect::<Ranges>());
            prop_assert_eq!(numbering.decode(&codes), span);
        }
    }

    #[test]
    fn the_whole_of_ipv6_does_not_overflow() {
        let all = Ranges::span(0, u128::MAX);
        let numbering = Numbering::new(u128::MAX, &[&Ranges::span(5, u128::MAX - 5)]);
        assert_eq!(numbering.encode(&all), all);
        assert_eq!(numbering.decode(&all), all);
    }
}
