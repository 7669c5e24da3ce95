//! REST and the binary API behind one interface. Reads are retried; a [`Write`] is used up by sending it.

mod breaker;
mod client;
mod fault;
pub(crate) mod fetch;
mod request;
pub(crate) mod transport;

#[cfg(test)]
mod tests;

pub use crate::base::text::{Name, Text};
pub use crate::model::{Fields, Id, Row};
pub use client::{Client, DEFAULT_TIMEOUT};
pub(crate) use fault::code_of_status;
pub use request::{Query, Write, Written};
pub(crate) use transport::peer::peer_fingerprint;
