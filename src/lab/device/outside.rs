//! The world outside a simulated router: its cables, its provider and its neighbours. A seed describes it under the
//! key `outside`, as `docs/lab.md` shows.
//!
//! The *provider* is behind the first port. It has a DHCP server, a PPPoE server, a gateway, DNS, and the internet.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::scalar;
use crate::desired::syntax::reader::{flag, invalid, misshapen, unknown_key};
use crate::error::Result;
use crate::yaml::{Entry, Node};

/// The key of a seed.
pub const OUTSIDE: &str = "outside";

const KEYS: [&str; 6] = [
    "unplugged",
    "down",
    "delay",
    "pppoe-password",
    "neighbours",
    "ago",
];
const NEIGHBOUR_KEYS: [&str; 9] = [
    "address",
    "as",
    "prefixes",
    "ospf-area",
    "name",
    "mac-address",
    "port",
    "delay",
    "dead",
];

/// A part of the provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Dhcp,
    Pppoe,
    Gateway,
    Dns,
    /// Everything behind the gateway.
    Internet,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outside {
    /// The ports that have no link, by name or by factory name.
    pub unplugged: Vec<String>,
    pub down: BTreeSet<Part>,
    /// How long the provider takes to give a lease or a PPPoE session.
    pub delay: Duration,
    /// Without one, the provider takes any.
    pub pppoe_password: Option<String>,
    pub neighbours: Vec<Neighbour>,
}

/// A host or a router that answers pings, unless it is dead.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub address: IpAddr,
    /// With one, it speaks BGP.
    pub as_number: Option<u32>,
    /// How many it announces.
    pub prefixes: u32,
    /// With one, it speaks OSPF.
    pub ospf_area: Option<String>,
    /// With one, it asks for a DHCP lease under this host name.
    pub name: Option<String>,
    pub mac_address: Option<String>,
    /// The bridge port that it is plugged into.
    pub port: Option<String>,
    /// How long its sessions take to come up.
    pub delay: Duration,
    pub is_dead: bool,
}

fn value<T>(entry: &Entry, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    entry.node.as_str().and_then(parse).ok_or_else(|| {
        let message = format!("`{}` must be {wanted}", entry.key);
        invalid(&entry.node.place, message, "Correct it.")
    })
}

fn parsed<T: FromStr>(entry: &Entry, wanted: &str) -> Result<T> {
    value(entry, wanted, |text| text.parse().ok())
}

fn time(entry: &Entry) -> Result<Duration> {
    value(entry, "a time such as `20s`", scalar::duration)
}

fn entries(node: &Node) -> Result<&[Entry]> {
    node.as_map().ok_or_else(|| {
        let message = format!("expected a mapping, found {}", node.kind());
        invalid(&node.place, message, "Write it as in `{down: [dhcp]}`.")
    })
}

fn words(entry: &Entry) -> Result<Vec<String>> {
    let items = entry.node.one_or_many().iter();
    let words: Option<_> = items.map(|item| item.as_str().map(str::to_owned)).collect();
    words.ok_or_else(|| misshapen(entry, "a list of names", "Write it as in `[a, b]`."))
}

fn parts(entry: &Entry) -> Result<BTreeSet<Part>> {
    serde_json::from_value(words(entry)?.into()).map_err(|_| {
        let remedy = "The parts are `dhcp`, `pppoe`, `gateway`, `dns` and `internet`.";
        invalid(&entry.node.place, "the provider has no such part", remedy)
    })
}

impl Outside {
    /// Takes over the keys that `node` has, and returns how long ago that is said to have happened.
    pub fn update(&mut self, node: &Node) -> Result<Duration> {
        let mut ago = Duration::ZERO;
        for entry in entries(node)? {
            match entry.key.as_str() {
                "unplugged" => self.unplugged = words(entry)?,
                "down" => self.down = parts(entry)?,
                "delay" => self.delay = time(entry)?,
                "pppoe-password" => self.pppoe_password = Some(parsed(entry, "text")?),
                "ago" => ago = time(entry)?,
                "neighbours" => {
                    for node in entry.node.one_or_many() {
                        self.update_neighbour(node)?;
                    }
                }
                _ => return Err(unknown_key(entry, &KEYS)),
            }
        }
        Ok(ago)
    }

    /// Lays the keys over the neighbour with that address, or adds one.
    fn update_neighbour(&mut self, node: &Node) -> Result<()> {
        let entries = entries(node)?;
        let Some(address) = entries.iter().find(|entry| entry.key == "address") else {
            return Err(invalid(
                &node.place,
                "a neighbour needs an `address`",
                "Add one.",
            ));
        };
        let address = parsed(address, "an address")?;
        let known = self.neighbours.iter().position(|it| it.address == address);
        let position = known.unwrap_or(self.neighbours.len());
        if known.is_none() {
            self.neighbours.push(Neighbour::at(address));
        }
        let neighbour = &mut self.neighbours[position];
        for entry in entries {
            match entry.key.as_str() {
                "address" => {}
                "as" => neighbour.as_number = Some(parsed(entry, "a number")?),
                "prefixes" => neighbour.prefixes = parsed(entry, "a number")?,
                "ospf-area" => neighbour.ospf_area = Some(parsed(entry, "an area's id")?),
                "name" => neighbour.name = Some(parsed(entry, "text")?),
                "mac-address" => {
                    neighbour.mac_address = Some(value(entry, "a MAC address", scalar::mac)?)
                }
                "port" => neighbour.port = Some(parsed(entry, "a port's name")?),
                "delay" => neighbour.delay = time(entry)?,
                "dead" => neighbour.is_dead = flag(entry)?,
                _ => return Err(unknown_key(entry, &NEIGHBOUR_KEYS)),
            }
        }
        Ok(())
    }

    pub fn has(&self, part: Part) -> bool {
        !self.down.contains(&part)
    }

    pub fn neighbour(&self, address: IpAddr) -> Option<&Neighbour> {
        self.neighbours.iter().find(|it| it.address == address)
    }
}

impl Neighbour {
    fn at(address: IpAddr) -> Self {
        Self {
            address,
            as_number: None,
            prefixes: 0,
            ospf_area: None,
            name: None,
            mac_address: None,
            port: None,
            delay: Duration::ZERO,
            is_dead: false,
        }
    }
}
