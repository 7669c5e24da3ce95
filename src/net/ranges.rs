//! Sets of numbers, such as ports, VLAN ids and addresses.

use crate::catalog::scalar;

/// Inclusive ranges in ascending order, of which no two overlap or touch.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Ranges(Vec<(u128, u128)>);

impl Ranges {
    pub fn one(number: u128) -> Self {
        Self::span(number, number)
    }

    /// From `first` to `last`; empty if they are the wrong way round.
    pub fn span(first: u128, last: u128) -> Self {
        Self::from_iter([(first, last)])
    }

    /// Reads `80,8000-8080`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut ranges = Vec::new();
        for item in text.split(',') {
            let (first, last) = scalar::number_range(item)?;
            ranges.push((first.into(), last.into()));
        }
        Some(ranges.into_iter().collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (u128, u128)> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many ranges there are, not how many numbers.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn lowest(&self) -> Option<u128> {
        self.0.first().map(|(first, _)| *first)
    }

    /// The ranges that end at `number` or later.
    fn ending_from(&self, number: u128) -> &[(u128, u128)] {
        &self.0[self.0.partition_point(|(_, last)| *last < number)..]
    }

    pub fn contains(&self, number: u128) -> bool {
        let next = self.ending_from(number).first();
        next.is_some_and(|(first, _)| *first <= number)
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        if self.len() > other.len() {
            return other.intersection(self);
        }
        let mut common = Vec::new();
        for (first, last) in self.iter() {
            for &(from, to) in other.ending_from(first) {
                if from > last {
                    break;
                }
                common.push((from.max(first), to.min(last)));
            }
        }
        Self(common)
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for (first, last) in self.iter() {
            // `None` once the highest number there is has been taken out.
            let mut rest = Some(first);
            for &(from, to) in other.ending_from(first) {
                if from > last {
                    break;
                }
                if let Some(start) = rest
                    && start < from
                {
                    left.push((start, from - 1));
                }
                rest = to.checked_add(1);
            }
            if let Some(start) = rest
                && start <= last
            {
                left.push((start, last));
            }
        }
        Self(left)
    }
}

impl FromIterator<(u128, u128)> for Ranges {
    fn from_iter<I: IntoIterator<Item = (u128, u128)>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.retain(|(first, last)| first <= last);
        ranges.sort_unstable();
        ranges.dedup_by(|later, earlier| {
            let touches = later.0 <= earlier.1.saturating_add(1);
            if touches {
                earlier.1 = earlier.1.max(later.1);
            }
            touches
        });
        Self(ranges)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Ranges among the 32 highest numbers, where a careless `+ 1` overflows.
    fn of_bits(bits: u32) -> Ranges {
        let members = (0..32).filter(|bit| bits >> bit & 1 == 1);
        members
            .map(|bit| (u128::MAX - bit, u128::MAX - bit))
            .collect()
    }

    proptest! {
        #[test]
        fn ranges_combine_as_bits_do(one: u32, other: u32) {
            let (left, right) = (of_bits(one), of_bits(other));
            prop_assert_eq!(left.union(&right), of_bits(one | other));
            prop_assert_eq!(left.intersection(&right), of_bits(one & other));
            prop_assert_eq!(left.without(&right), of_bits(one & !other));
            prop_assert_eq!(left.contains(u128::MAX - 3), one & 8 != 0);
        }
    }
}
