//! REST and the binary API behind one interface. Reads are retried; a [`Write`] is used up by sending it.

pub mod api;
mod breaker;
mod client;
mod fault;
pub mod json;
mod peer;
mod receipt;
mod request;
mod rest;
mod tls;

pub use client::{Client, DEFAULT_TIMEOUT};
pub use fault::code_of_status;
pub use peer::peer_fingerprint;
pub use request::{Query, Write, Written};
