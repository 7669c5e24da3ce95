//! The two ways to talk to a router, REST and the binary API, and the sockets under them.

pub mod api;
pub mod json;
pub mod jump;
pub mod peer;
mod pool;
pub mod receipt;
pub mod rest;
pub mod tls;
