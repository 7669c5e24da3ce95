//! What has been read from the router, and what must be read before planning can go on.

pub mod needs;
pub mod snapshot;
