//! The order in which the batches of one stage may go out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use foldhash::HashMap;

use super::batch::{self, Batch};
use crate::plan::Plan;

pub(super) struct Queue {
    pub batches: Vec<Batch>,
    waiting: Vec<usize>,
    followers: Vec<Vec<usize>>,
    ready: BinaryHeap<Reverse<usize>>,
}

impl Queue {
    pub fn new(plan: &Plan, stage: Range<usize>) -> Self {
        let batches = batch::divide(plan, stage);
        let batch_of: HashMap<usize, usize> = batches
            .iter()
            .enumerate()
            .flat_map(|(number, batch)| batch.0.iter().map(move |at| (*at, number)))
            .collect();
        let (mut waiting, mut followers) =
            (vec![0; batches.len()], vec![Vec::new(); batches.len()]);
        for (number, batch) in batches.iter().enumerate() {
            let earlier = batch
                .0
                .iter()
                .flat_map(|at| &plan.steps[*at].depends_on)
                .filter_map(|first| batch_of.get(first).copied());
            for first in earlier
                .chain(number.checked_sub(1).filter(|_| plan.is_chained()))
                .filter(|first| *first != number)
                .collect::<BTreeSet<_>>()
            {
                waiting[number] += 1;
                followers[first].push(number);
            }
        }
        let ready = (0..batches.len())
            .filter(|number| waiting[*number] == 0)
            .map(Reverse)
            .collect();
        Self {
            batches,
            waiting,
            followers,
            ready,
        }
    }

    /// The first batch that waits for no other.
    pub fn next(&mut self) -> Option<usize> {
        self.ready.pop().map(|Reverse(number)| number)
    }

    pub fn finish(&mut self, number: usize) {
        for &next in &self.followers[number] {
            self.waiting[next] -= 1;
            if self.waiting[next] == 0 {
                self.ready.push(Reverse(next));
            }
        }
    }
}
