//! REST and the binary API behind one interface. Reads are retried; a [`Write`] or a `Probe` is used up by sending it.
//!
//! A [`Client`] turns a [`Query`] or a [`Write`] into a console command, which a `transport` carries. `fault` says
//! what a failure means, and `fetch` reads what the planner asks for.

mod barrier;
mod breaker;
mod client;
mod failure;
mod fault;
pub(crate) mod fetch;
mod probe;
mod request;
pub(crate) mod transport;

#[cfg(test)]
mod tests;

pub use crate::base::text::{Name, Text};
pub use crate::model::{Fields, Id, Row};
pub(crate) use barrier::Barrier;
pub use client::{Client, DEFAULT_TIMEOUT};
pub(crate) use fault::{code_of_status, script_refusal};
pub(crate) use probe::Probe;
pub use request::{Query, Write, Written};
pub(crate) use transport::jump::Bastions;
pub(crate) use transport::peer::peer_fingerprint;
