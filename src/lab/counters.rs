//! What a lab has counted since it started.

/// Logins, and what a client sends while it is locked out, are not requests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counters {
    /// Accepted by the socket, whether or not the router then lets them in.
    pub connections: u64,
    /// Of any kind, on either transport.
    pub requests: u64,
    /// Requests that ask for a change, carried out or not.
    pub writes: u64,
    /// By requests, scripts and hand edits.
    pub rows_written: u64,
    /// The rows that `print` returned.
    pub rows_read: u64,
}
