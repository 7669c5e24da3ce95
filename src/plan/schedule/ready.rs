//! Hands out items that wait for each other, in an order that lets each go after all that it waits for.
//!
//! This is Kahn's algorithm, with taking an item and finishing it as two calls, so that several can be under way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An `Item` is a number from zero. Of the items that are ready, the lowest `Rank` goes first, then the lowest number.
#[derive(Clone)]
pub(crate) struct ReadyQueue<Item, Rank = ()> {
    ranks: Vec<Rank>,
    /// For each item, how many unfinished ones it waits for.
    waiting: Vec<usize>,
    followers: Vec<Vec<Item>>,
    ready: BinaryHeap<Reverse<(Rank, Item)>>,
}

impl<Item, Rank> ReadyQueue<Item, Rank>
where
    Item: Copy + Ord + From<usize> + Into<usize>,
    Rank: Copy + Ord,
{
    /// There is one item for each rank. In an edge `(first, then)`, `then` waits for `first`.
    /// The items of a cycle never become ready.
    pub fn new(ranks: Vec<Rank>, edges: impl IntoIterator<Item = (Item, Item)>) -> Self {
        let count = ranks.len();
        let mut queue = Self {
            ranks,
            waiting: vec![0; count],
            followers: vec![Vec::new(); count],
            ready: BinaryHeap::new(),
        };
        for (first, then) in edges {
            queue.waiting[then.into()] += 1;
            queue.followers[first.into()].push(then);
        }
        for number in 0..count {
            if queue.waiting[number] == 0 {
                queue.offer(number.into());
            }
        }
        queue
    }

    /// The rank of the item that [`take`](Self::take) would return.
    pub fn next_rank(&self) -> Option<Rank> {
        self.ready.peek().map(|Reverse((rank, _))| *rank)
    }

    pub fn take(&mut self) -> Option<Item> {
        self.ready.pop().map(|Reverse((_, item))| item)
    }

    /// Makes an item ready, or ready again after it was taken and not finished.
    pub fn offer(&mut self, item: Item) {
        self.ready.push(Reverse((self.ranks[item.into()], item)));
    }

    /// Frees the items that waited only for this one.
    pub fn finish(&mut self, item: Item) {
        for follower in std::mem::take(&mut self.followers[item.into()]) {
            self.waiting[follower.into()] -= 1;
            if self.waiting[follower.into()] == 0 {
                self.offer(follower);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ReadyQueue;

    fn drained(ranks: &[u8], edges: &[(usize, usize)]) -> Vec<usize> {
        let mut queue = ReadyQueue::new(ranks.to_vec(), edges.iter().copied());
        let mut order = Vec::new();
        while let Some(item) = queue.take() {
            order.push(item);
            queue.finish(item);
        }
        order
    }

    #[test]
    fn edges_come_before_ranks_and_ranks_before_numbers() {
        assert_eq!(drained(&[0, 0, 0], &[]), [0, 1, 2]);
        assert_eq!(drained(&[1, 0, 0], &[]), [1, 2, 0]);
        assert_eq!(drained(&[1, 0, 0], &[(0, 1), (0, 1)]), [2, 0, 1]);
        assert_eq!(drained(&[0, 0, 0], &[(0, 1), (1, 0)]), [2]);
    }

    #[test]
    fn an_item_that_is_under_way_holds_its_followers_back() {
        let mut queue = ReadyQueue::<usize>::new(vec![(); 3], [(0, 2), (1, 2)]);
        assert_eq!([queue.take(), queue.take()], [Some(0), Some(1)]);
        queue.finish(1);
        assert_eq!(queue.take(), None);
        queue.finish(0);
        assert_eq!(queue.take(), Some(2));
    }
}
