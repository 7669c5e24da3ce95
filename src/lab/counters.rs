//! What a lab has counted since it started.

use tokio::time::Instant;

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

/// Finds the longest chain of exchanges in which each began only after the one before it was answered.
///
/// The client pays one round trip for each link of that chain, however many requests it sends side by side.
#[derive(Default)]
pub(super) struct RoundTrips {
    /// The exchanges whose answer is on its way: when it arrives, and the length of the chain that it ends.
    under_way: Vec<(Instant, u64)>,
    /// The longest chain that the client has seen the end of.
    answered: u64,
    pub longest: u64,
}

impl RoundTrips {
    /// Notes an exchange that begins now and takes `trips` round trips, as a TLS handshake takes several.
    pub fn count(&mut self, trips: u32, now: Instant, answered_at: Instant) {
        for (_, length) in self.under_way.extract_if(.., |(due, _)| *due <= now) {
            self.answered = self.answered.max(length);
        }
        let length = self.answered + u64::from(trips);
        self.under_way.push((answered_at, length));
        self.longest = self.longest.max(length);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_an_exchange_that_follows_an_answer_costs_a_further_round_trip() {
        let (start, mut trips) = (Instant::now(), RoundTrips::default());
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let mut longest = Vec::new();
        for (sent, answered) in [(0, 20), (1, 50), (19, 51), (20, 52), (50, 70), (60, 80)] {
            trips.count(1, at(sent), at(answered));
            longest.push(trips.longest);
        }
        assert_eq!(longest, [1, 1, 1, 2, 2, 3]);
    }
}
