//! Packets divided by something, such as the rule that accepts them, and the search for the parts that some packets meet.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;

use foldhash::HashMap;

use super::packets::Cases;
use super::set::{Field, Set};
use super::space::Space;

/// Up to this many parts, trying each is quicker than ruling some out first.
const FEW: usize = 8;

/// The lowest and the highest code in a field.
type Extent = (u128, u128);

fn overlap(one: Extent, other: Extent) -> bool {
    one.0 <= other.1 && other.0 <= one.1
}

/// The extents of a set in the fields that most rules name. Two sets that lie apart in one of them have nothing in common.
#[derive(Debug, Clone)]
struct Outline {
    dst: Extent,
    others: [Extent; 3],
}

impl Outline {
    fn of(set: &Set) -> Self {
        Self {
            dst: set.extent(Field::Dst),
            others: [Field::Place, Field::Src, Field::DstPort].map(|field| set.extent(field)),
        }
    }
}

/// Values, each with its packets. No packet is surely in two parts.
///
/// Each pair of interfaces is held against these, so with a part for each of 2,000 rules most must be ruled out cheaply.
#[derive(Debug, Clone)]
pub struct Parts<T> {
    all: Vec<(T, Set)>,
    outlines: OnceCell<Vec<Outline>>,
    /// The positions of the parts that reach into some destinations, which many sources ask about in turn.
    by_destination: RefCell<HashMap<Extent, Vec<usize>>>,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl<T> Parts<T> {
    pub fn new(all: Vec<(T, Set)>) -> Self {
        Self {
            all,
            outlines: OnceCell::new(),
            by_destination: RefCell::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(T, Set)> {
        self.all.iter()
    }

    /// The positions of the parts that may have some of `packets`, in order.
    fn candidates(&self, packets: &Set) -> Vec<usize> {
        if packets.is_empty() {
            return Vec::new();
        }
        let positions = 0..self.all.len();
        if self.all.len() <= FEW {
            return positions.collect();
        }
        let outlines = self
            .outlines
            .get_or_init(|| self.iter().map(|(_, set)| Outline::of(set)).collect());
        let (wanted, services) = (Outline::of(packets), packets.same_services());
        let mut by_destination = self.by_destination.borrow_mut();
        let near = by_destination.entry(wanted.dst).or_insert_with(|| {
            positions
                .filter(|it| overlap(outlines[*it].dst, wanted.dst))
                .collect()
        });
        let mut candidates = Vec::new();
        for &position in near.iter() {
            let mut extents = outlines[position].others.iter().zip(&wanted.others);
            // The services are a small set, and spare a pass over every address in `packets`.
            if extents.all(|(one, other)| overlap(*one, *other))
                && services.intersects(&self.all[position].1)
            {
                candidates.push(position);
            }
        }
        candidates
    }

    /// The parts that have some of `packets`, in order.
    pub fn meeting<'s>(&'s self, packets: &Set) -> impl Iterator<Item = &'s (T, Set)> + use<'s, T> {
        let (candidates, packets) = (self.candidates(packets).into_iter(), packets.clone());
        candidates
            .map(|position| &self.all[position])
            .filter(move |(_, set)| set.intersects(&packets))
    }

    /// The value of the first part that has some of `packets`.
    pub fn first(&self, packets: &Set) -> Option<&T> {
        self.meeting(packets).next().map(|(value, _)| value)
    }

    /// The same, with those of `packets` that it has.
    pub fn first_share(&self, packets: &Set) -> Option<(&T, Set)> {
        let (value, set) = self.meeting(packets).next()?;
        Some((value, set & packets))
    }

    /// Takes out of `rest` what each part has, whatever the free variables must be for that.
    pub fn share_out(&self, rest: &mut Set) -> Vec<(&T, Set)> {
        let mut shares = Vec::new();
        // Taken out one by one, each would copy all the destinations that are left.
        let mut certain = Vec::new();
        for position in self.candidates(rest) {
            let (value, set) = &self.all[position];
            let share = &*rest & set;
            if share.is_empty() {
                continue;
            }
            if set.must() == *set {
                certain.push(share.clone());
                shares.push((value, share));
            } else {
                let packets = share.may();
                shares.push((value, &*rest & &packets));
                *rest -= &packets;
            }
        }
        *rest = rest.without_all(certain);
        shares
    }
}

impl<T: Eq + Hash> Parts<T> {
    /// Adds `more`, after which each value still has one part.
    pub(super) fn extend(&mut self, space: &Space, more: impl IntoIterator<Item = (T, Set)>) {
        let known = std::mem::take(&mut self.all);
        *self = Self::new(Cases::merged(space, known.into_iter().chain(more)).0);
    }
}
