//! Where the lab's clients are, as the router sees them. In truth they all come from loopback.

use std::collections::BTreeSet;
use std::net::IpAddr;

use crate::lab::options::Service;
use crate::lockout::{Arrival, Reach};
use crate::model::Id;

/// One place from which a client reaches the router.
#[derive(Clone)]
pub(super) struct Client {
    pub arrival: Arrival,
    /// The cable stays in the port when the port is renamed.
    pub port: Option<Id>,
    /// The router's port that the client dials for each service, by `Service as usize`.
    pub dialled: [u16; 4],
    /// What became of its packets, by service, and then by whether the connection is new.
    pub verdicts: [[Option<Reach>; 2]; 4],
    /// The addresses that the verdicts rest on: both ends, and every gateway.
    pub watched: BTreeSet<IpAddr>,
}

/// A listening socket: a service, as reached by one of the clients.
#[derive(Clone, Copy)]
pub struct Link {
    pub service: Service,
    /// An index into the router's clients. The usual one is 0.
    pub client: usize,
}
