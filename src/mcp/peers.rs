//! The rate limit: a fixed window for each address.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::mutex::lock;

const RATE_WINDOW: Duration = Duration::from_mins(1);

/// One address, within its current window.
struct Peer {
    since: Instant,
    requests: u32,
    line: Arc<tokio::sync::Mutex<()>>,
}

pub struct Peers {
    peers: Mutex<HashMap<IpAddr, Peer>>,
    /// Zero is no limit.
    rate_limit: u32,
}

impl Peers {
    pub fn new(rate_limit: u32) -> Self {
        Self {
            peers: Mutex::default(),
            rate_limit,
        }
    }

    /// The peer's line for hashing, or how long it must wait.
    pub fn arrive(
        &self,
        address: IpAddr,
        counts: bool,
    ) -> Result<Arc<tokio::sync::Mutex<()>>, Duration> {
        let mut peers = lock(&self.peers);
        // Sweeping only when the map would grow keeps the cost of a request constant.
        if peers.len() == peers.capacity() {
            peers.retain(|_, peer| peer.since.elapsed() < RATE_WINDOW);
        }
        let new = || Peer {
            since: Instant::now(),
            requests: 0,
            line: Arc::default(),
        };
        let peer = peers.entry(address).or_insert_with(new);
        if peer.since.elapsed() >= RATE_WINDOW {
            (peer.since, peer.requests) = (Instant::now(), 0);
        }
        peer.requests = peer.requests.saturating_add(counts.into());
        if counts && self.rate_limit > 0 && peer.requests > self.rate_limit {
            return Err(RATE_WINDOW.saturating_sub(peer.since.elapsed()));
        }
        Ok(Arc::clone(&peer.line))
    }
}
