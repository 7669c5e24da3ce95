//! What the packets of a pass look like by now.

use std::hash::Hash;

use indexmap::IndexMap;

use super::diagram::Level;
use super::set::{Field, Set};
use super::space::Space;
use crate::net::{End, Family, Hop, Interface, Ranges, State};

pub const NO_MARK: &[u8] = b"no-mark";

/// Something that differs between packets: each value, with the packets that have it. The sets do not overlap.
#[derive(Debug, Clone)]
pub struct Cases<T>(pub Vec<(T, Set)>);

impl<T> Default for Cases<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Cases<T> {
    pub fn always(space: &Space, value: T) -> Self {
        Self(vec![(value, space.all())])
    }

    pub fn iter(&self) -> impl Iterator<Item = &(T, Set)> {
        self.0.iter()
    }

    /// The packets whose value passes `test`.
    pub fn matching(&self, space: &Space, test: impl Fn(&T) -> bool) -> Set {
        space.union(
            self.iter()
                .filter(|(value, _)| test(value))
                .map(|(_, set)| set.clone()),
        )
    }

    /// The packets that are in the set which `test` gives for their value.
    pub fn select(&self, space: &Space, test: impl Fn(&T) -> Set) -> Set {
        let mut parts = Vec::new();
        for (value, set) in self.iter() {
            let passing = test(value);
            if !passing.is_empty() {
                parts.push(passing & set);
            }
        }
        space.union(parts)
    }
}

impl<T: Eq + Hash> Cases<T> {
    /// Joins the sets of equal values, and leaves out empty ones.
    pub fn merged(space: &Space, cases: impl IntoIterator<Item = (T, Set)>) -> Self {
        let mut by_value: IndexMap<T, Vec<Set>> = IndexMap::new();
        for (value, set) in cases.into_iter().filter(|(_, set)| !set.is_empty()) {
            by_value.entry(value).or_default().push(set);
        }
        Self(
            by_value
                .into_iter()
                .map(|(value, sets)| (value, space.union(sets)))
                .collect(),
        )
    }

    /// Gives some packets new values.
    pub fn overwrite(&mut self, space: &Space, new: Vec<(T, Set)>) {
        let changed = space.union(new.iter().map(|(_, set)| set.clone()));
        if !changed.is_empty() {
            let kept = self.0.drain(..).map(|(value, set)| (value, set - &changed));
            *self = Self::merged(space, kept.chain(new).collect::<Vec<_>>());
        }
    }
}

/// An address, a port or the TCP flags, in terms of the packet that was sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    /// As it was in this field.
    Field(Field),
    Fixed(u128),
    /// As in the field, but moved from the block that starts at `from` to that from `first` to `last`, as by `netmap`.
    Moved {
        field: Field,
        from: u128,
        first: u128,
        last: u128,
    },
    /// Any from `first` to `last`: the free variable at `level` says which.
    Chosen {
        level: Level,
        first: u128,
        last: u128,
    },
}

impl Value {
    /// The packets for which it is one of `ranges`.
    pub fn among(self, space: &Space, family: Family, ranges: &Ranges) -> Set {
        let shifted = |first: u128, last: u128, to: u128| -> Ranges {
            let inside = ranges.intersection(&Ranges::span(first, last));
            inside
                .iter()
                .map(|(low, high)| (low - first + to, high - first + to))
                .collect()
        };
        match self {
            Self::Field(field) => space.field(family, field, ranges),
            Self::Fixed(number) => space.all_if(ranges.contains(number)),
            Self::Moved {
                field,
                from,
                first,
                last,
            } => space.field(family, field, &shifted(first, last, from)),
            Self::Chosen { level, first, last } => {
                space.among(level, &shifted(first, last, 0), last - first)
            }
        }
    }
}

impl Cases<Value> {
    pub fn among(&self, space: &Space, family: Family, ranges: &Ranges) -> Set {
        self.select(space, |value| value.among(space, family, ranges))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ttl {
    /// What it was when the packet was sent, plus this.
    Changed(i32),
    Fixed(i32),
}

/// The source or the destination.
#[derive(Debug, Clone)]
pub struct Endpoint {
    pub address: Cases<Value>,
    pub port: Cases<Value>,
    /// The packets in whose connection this end is translated, as `connection-nat-state` asks.
    pub translated: Set,
}

#[derive(Debug, Clone)]
pub struct Packets<'a> {
    /// By [`End`].
    pub ends: [Endpoint; 2],
    pub detail: Cases<Value>,
    pub ttl: Cases<Ttl>,
    /// By [`Side`](crate::net::Side). Packets that have none yet are in no case.
    pub interfaces: [Cases<&'a Interface<'a>>; 2],
    pub hops: Cases<Hop>,
    pub state: Cases<State>,
    /// By [`Mark`](crate::net::Mark).
    pub marks: [Cases<&'a [u8]>; 3],
    /// The packets that came through IPsec.
    pub decrypted: Set,
    /// The packets that have put one of their ends on an address list.
    pub listed: IndexMap<(&'a [u8], End), Set>,
}

impl Packets<'_> {
    /// Packets as they were sent, before the router has looked at them.
    pub fn as_sent(space: &Space) -> Self {
        let field = |field| Cases::always(space, Value::Field(field));
        let end = |address, port| Endpoint {
            address: field(address),
            port: field(port),
            translated: space.none(),
        };
        Self {
            ends: [
                end(Field::Src, Field::SrcPort),
                end(Field::Dst, Field::DstPort),
            ],
            detail: field(Field::Detail),
            ttl: Cases::always(space, Ttl::Changed(0)),
            interfaces: Default::default(),
            hops: Cases::default(),
            state: Cases::default(),
            marks: [(); 3].map(|()| Cases::always(space, NO_MARK)),
            decrypted: space.none(),
            listed: IndexMap::new(),
        }
    }

    pub fn end(&self, end: End) -> &Endpoint {
        &self.ends[end as usize]
    }

    pub fn in_state(&self, space: &Space, state: State) -> Set {
        self.state.matching(space, |it| *it == state)
    }

    /// The packets that belong to a connection.
    pub fn tracked(&self, space: &Space) -> Set {
        self.state.matching(space, |state| {
            !matches!(state, State::Invalid | State::Untracked)
        })
    }
}
