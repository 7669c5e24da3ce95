//! Predicts whether a change cuts the connection that manages the router.
//!
//! # How it works
//!
//! 1. **Who are we?** `/user/active` and `/ip/service` show the address that the router sees us at (`whereabouts`).
//! 2. **How did we get in?** The router does not say, so every explanation that its tables allow is
//!    kept (`origins`). We are connected now, so one under which we would not get in is wrong.
//! 3. **Does a step come near that?** Following a connection records all that it consulted. A step
//!    that changes none of it needs no further look (`impact`).
//! 4. **If it does, do we still get in?** Each origin is followed again through the router as the
//!    step leaves it (`management_path`). We are safe if all get in, and lost if none does.
//!
//! Following a connection is one question to the engine in `flow`, which `inspection` puts. The packets that got in
//! before any step, with the values that the free variables must have had for it, are the *premise*. A state is safe
//! if all of those still get in and are answered (`verdict`). Around that stand the address and what lies behind the
//! next hop (`delivery`), and the service and our account (`login`).
//!
//! What cannot be followed is *assumed* to work as long as it stays as it is (`assumptions`). We do
//! not know what a hotspot on our interface does to us. But we got in with it, so only a change to
//! it is a doubt. `unmodelled` lists such menus, and `carrier` notes what runs under a tunnel.
//!
//! # Vocabulary
//!
//! | Word | Meaning |
//! |---|---|
//! | way in, [`ManagementPath`] | All the origins together |
//! | origin | One explanation of our connection: both addresses, the port, and where its frames enter |
//! | ingress | A physical port, with the VLAN tags that our frames have there |
//! | in-interface | The layer-3 interface that those frames reach, which firewall rules see |
//! | premise | What our being connected says of the unknowns, such as that a `limit` did not drop us |
//! | dependencies | The interfaces, chains, addresses and rows that following a connection consulted |
//! | [`Impact`] | How near a step comes to those |
//! | [`Reachability`] | The verdict: safe, maybe or lost |
//!
//! The lab knows where its client is plugged in, and asks [`Arrival`] whether it gets through.

mod arrival;
mod assumptions;
mod carrier;
mod connection;
mod delivery;
mod dependencies;
mod impact;
mod inspection;
mod login;
mod management_path;
mod origins;
mod reads;
mod unmodelled;
mod verdict;
mod whereabouts;

#[cfg(test)]
mod tests;

use std::net::IpAddr;

pub use arrival::{Arrival, Reach};
pub use connection::consults_address_lists;
pub use impact::{can_matter, can_readdress};
pub use management_path::ManagementPath;
pub use reads::{likely_routes, menus, unsearched_routes};
pub use whereabouts::{WHEREABOUTS, clients};

use crate::base::text::Text;
use crate::catalog::scalar;

/// How we are logged in.
#[derive(Clone, Debug)]
pub struct Session {
    pub user: Text,
    pub service: crate::config::Service,
    /// What we dialled, which NAT may hide from the router.
    pub host: Option<IpAddr>,
    pub port: u16,
    /// Where the router is meant to answer afterwards.
    pub reconnect: Option<(Option<IpAddr>, Option<u16>)>,
}

impl Session {
    fn is_rest(&self) -> bool {
        self.service.is_rest()
    }
}

/// What connection tracking makes of a packet. A rule may let one kind pass and drop the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PacketState {
    New,
    Established,
}

/// How close a step comes to the way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    None,
    /// Harmless as things stand, but it could matter once other steps are reverted.
    Indirect,
    /// Nothing is known of what it does to a connection, so it is guarded, though it cannot be judged.
    Unmodelled,
    /// It could alter the outcome, so it must be run alone and judged.
    Direct,
}

/// Whether we can still work with the router. The text is a clause that names the row and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reachability {
    Safe,
    Maybe(String),
    Lost(String),
}

impl Reachability {
    pub fn severity(&self) -> u8 {
        match self {
            Self::Safe => 0,
            Self::Maybe(_) => 1,
            Self::Lost(_) => 2,
        }
    }

    /// For two things that must both hold.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (lost @ Self::Lost(_), _) | (_, lost @ Self::Lost(_)) => lost,
            (Self::Safe, other) => other,
            (maybe, _) => maybe,
        }
    }

    /// For two cases of which we do not know which one is ours.
    fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Safe, Self::Safe) => Self::Safe,
            (lost @ Self::Lost(_), Self::Lost(_)) => lost,
            (Self::Maybe(cause) | Self::Lost(cause), _)
            | (_, Self::Maybe(cause) | Self::Lost(cause)) => Self::Maybe(cause),
        }
    }

    /// For the paths that we may be coming in by, of which we do not know which one is ours.
    fn of_paths(verdicts: Vec<Self>) -> Option<Self> {
        let is_ever_safe = verdicts.contains(&Self::Safe);
        let is_lost_first = matches!(
            verdicts.iter().find(|verdict| **verdict != Self::Safe),
            Some(Self::Lost(_))
        );
        verdicts
            .into_iter()
            .reduce(Self::either)
            .map(|verdict| match verdict {
                Self::Maybe(cause) if is_ever_safe && is_lost_first => {
                    Self::Maybe(format!("on one of the paths that we may be using, {cause}"))
                }
                verdict => verdict,
            })
    }

    /// Turns "lost" into "maybe".
    fn softened(self) -> Self {
        self.either(Self::Safe)
    }
}

/// Whether an address, a prefix or a range holds `address`; `None` for anything else, such as a host name.
fn covers(range: &str, address: IpAddr) -> Option<bool> {
    scalar::address_range(range).map(|(low, high)| (low..=high).contains(&address))
}

/// Whether a list such as `80,8000-8080` holds `number`.
fn counts(list: &str, number: u16) -> bool {
    let mut ranges = list.split(',').filter_map(scalar::number_range);
    ranges.any(|(low, high)| (low..=high).contains(&number.into()))
}
