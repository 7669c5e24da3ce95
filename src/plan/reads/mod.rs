//! What has been read from the router, and what must be read before planning can go on.
//!
//! The planner does no I/O. Where the *snapshot* lacks something, it returns the *needs*, and is
//! called again once they are met. Each such round costs a round trip, so it asks for much at once.

pub mod needs;
pub mod snapshot;
pub mod traffic;
mod wanted;
