//! IPv6 addresses that the router completes: the prefix from a pool, and the host part by EUI-64.

use ipnet::Ipv6Net;

use super::Device;
use crate::catalog::INTERFACES;
use crate::catalog::completion::{AddressPart, wanted_subnet};
use crate::model::{Fields, Id};

const ADDRESSES: &str = "/ipv6/address";

/// What the provider delegates to the DHCPv6 client with the id 0. Each other client gets the next /56.
const DELEGATED: u128 = 0x2001_0db8_ff00 << 80;

impl Device {
    /// Completes every address again, as a router does when a pool gets another prefix.
    pub(super) fn renumber(&mut self) {
        let ids: Vec<Id> = self.rows(ADDRESSES).map(|row| row.id).collect();
        for id in ids {
            self.complete_address(id);
            self.connect("/ipv6", id);
        }
    }

    pub(super) fn complete_address(&mut self, id: Id) {
        if let Some(address) = self.completed(id) {
            self.amend(ADDRESSES, id, |row| row.set("address", address.to_string()));
        }
    }

    /// `None` for a row that the router leaves as it is.
    fn completed(&self, id: Id) -> Option<Ipv6Net> {
        let menu = self.model.table(ADDRESSES)?.menu();
        let row = &self.get(ADDRESSES, id)?.fields;
        let parts = row.completed_parts(menu, menu.field("address")?);
        if parts.is_empty() {
            return None;
        }
        let mut address: Ipv6Net = row.str("address").parse().or("::/64".parse()).ok()?;
        for part in parts {
            let bits = match part {
                AddressPart::Prefix => self.prefix_for(id, row, address),
                // A seed may give the host part that a real router had.
                AddressPart::Host if address.addr().to_bits() & part.mask(address) != 0 => None,
                AddressPart::Host => self.eui_64(row),
            };
            if let Some(bits) = bits {
                address = part.replaced(address, bits);
            }
        }
        Some(address)
    }

    /// The subnet of the row's pool that it is to have. `None` if it has one, or the pool has none to give.
    fn prefix_for(&self, id: Id, row: &Fields, address: Ipv6Net) -> Option<u128> {
        let pool = self.pool(row.str("from-pool"))?;
        if pool.contains(&address.addr()) {
            return None;
        }
        if wanted_subnet(address) != 0 {
            return Some(pool.network().to_bits() | wanted_subnet(address));
        }
        let mut taken = Vec::new();
        for other in self.rows(ADDRESSES).filter(|other| other.id != id) {
            taken.extend(other.fields.str("address").parse::<Ipv6Net>());
        }
        let mut subnets = pool.subnets(address.prefix_len()).ok()?;
        let free =
            subnets.find(|subnet| taken.iter().all(|used| !subnet.contains(&used.addr())))?;
        Some(free.network().to_bits())
    }

    /// The prefix of a static pool, or of one that a DHCPv6 client fills.
    fn pool(&self, name: &str) -> Option<Ipv6Net> {
        if let Some(pool) = self
            .rows("/ipv6/pool")
            .find(|pool| pool.fields.str("name") == name)
        {
            return pool.fields.str("prefix").parse().ok();
        }
        let client = self
            .rows("/ipv6/dhcp-client")
            .find(|client| client.fields.str("pool-name") == name)?;
        let number = u128::from(client.id.0 & 0xFF);
        Ipv6Net::new((DELEGATED | number << 72).into(), 56).ok()
    }

    /// The interface's MAC address with `FF:FE` in the middle, and the local bit flipped.
    fn eui_64(&self, row: &Fields) -> Option<u128> {
        let interface = self
            .model
            .table(INTERFACES)?
            .named(row.get("interface")?.as_bytes())?;
        let digits = interface.fields.str("mac-address").replace(':', "");
        // An interface without one, such as a tunnel, goes by its id.
        let mac = u64::from_str_radix(&digits, 16).unwrap_or(interface.id.0);
        let spread = (mac >> 24) << 40 | 0xFFFE << 24 | mac & 0xFF_FFFF;
        Some((spread ^ 0x02 << 56).into())
    }
}
