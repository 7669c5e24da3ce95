//! REST and the binary API behind one interface. Reads are retried; a [`Write`] is used up by sending it.

mod breaker;
mod client;
mod fault;
pub mod fetch;
mod request;
pub mod transport;

#[cfg(test)]
mod tests;

pub use client::{Client, DEFAULT_TIMEOUT};
pub use fault::code_of_status;
pub use request::{Query, Write, Written};
pub use transport::peer::peer_fingerprint;
