//! What becomes of packets in a router, for whole sets of them at once.
//!
//! Expectations, the traffic of a plan, `audit`, `trace` and the lock-out check are all questions to this engine.
//! `docs/traffic-model.md` says what it models.
//!
//! # How it works
//!
//! A [`Set`] holds packets as they *arrive*: the place where each enters, and its headers. It is a decision diagram
//! (`diagram`), so "all but these 2,000 rules" is a small thing, and two sets can be compared exactly.
//!
//! [`Router::follow`] takes a set through the router in one *pass* (`stages`). The set is never rewritten. What NAT,
//! marks and routing do to a packet is kept beside it as *cases* (`packets`): "for these packets the destination
//! is now 10.0.0.5, and for the rest it is what it was". So every answer in a [`Fate`] is a set of the packets that
//! were sent, and the answers for two models can be subtracted. The reply is a second pass, with the ends swapped.
//!
//! What is not known is a *free variable*: whether a `limit` matches, what a list will hold, what is in a menu that
//! was not read. A set may hold a packet for some values of the variables only. [`Set::must`] and [`Set::may`] give
//! the two bounds, and [`Set::unknowns`] names what lies between them.

mod chains;
mod connection;
mod dead_rules;
mod diagram;
mod example;
mod fate;
mod matching;
mod nat;
mod numbering;
mod outcome;
mod packets;
mod parts;
mod pass;
mod probe;
mod probe_input;
mod reply;
mod router;
mod routing;
mod set;
mod space;
mod stages;
mod trace;
mod wishes;

#[cfg(test)]
mod tests;

pub use connection::{CLIENT_PORTS, Dial, Exchange};
pub use fate::Fate;
pub use outcome::{Cause, DeadRule, Hook, Reply, Step, Why};
pub use parts::Parts;
pub use probe::Probe;
pub use router::{Premises, Router};
pub use set::Field;
pub(crate) use set::Set;
pub use space::{Space, TooLarge};
pub use trace::{Match, ReplyTrace, Trace, Verdict, trace};
