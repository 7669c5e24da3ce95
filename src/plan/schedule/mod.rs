//! When each step runs, and what the apply does between steps.
//!
//! 1. The [`graph`] says which steps must come before which, and gives each a [`Phase`].
//! 2. Rehearsal takes the steps from a [`ReadyQueue`] over that graph, which fixes their order.
//! 3. [`order`] numbers them so, and divides them into *stages*. Steps of one stage may overlap, as far as their
//!    dependencies allow; stages never do.
//! 4. The [`Schedule`] is the list that the apply follows: the stages, and between them the arming of the guard,
//!    the checks that a login still works, and the confirmation.

pub mod graph;
pub mod order;
mod phase;
mod ready;
mod tasks;
#[cfg(test)]
mod tests;

pub(crate) use phase::Phase;
pub(crate) use ready::ReadyQueue;
pub(crate) use tasks::{Schedule, Stage, Task, waits_for_checks};
