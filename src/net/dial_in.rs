//! The clients that may dial in over PPP. Each gets an interface and a route, which exist only while it is connected.

use super::family::{Addresses, Family};
use super::reads::menu::{POOLS, PPP_PROFILES};
use super::rows::{bytes, named};
use super::view::Net;

impl Net<'_> {
    /// The addresses that a client may have: those of the profiles' pools, and since an account or RADIUS may give
    /// another, every private one that no route claims.
    pub fn dial_in_addresses(&self) -> Addresses {
        let mut addresses = Addresses::unicast()
            .without(&Addresses::public())
            .without(&Addresses::link_local());
        for family in Family::BOTH {
            for (target, ranges) in self.targets(family, b"main") {
                if target.prefix_length > 0 && !target.hops.is_empty() {
                    addresses = addresses.without(&Addresses::in_family(family, ranges.clone()));
                }
            }
        }
        for profile in self.model.rows(PPP_PROFILES).map(|row| &row.fields) {
            let given = match named(self.model, POOLS, bytes(profile, "remote-address")) {
                Some(pool) => pool.fields.str("ranges"),
                None => profile.str("remote-address"),
            };
            addresses = addresses.union(&Addresses::listed(given));
        }
        addresses
    }
}
