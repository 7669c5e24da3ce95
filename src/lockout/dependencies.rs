//! What following a connection has consulted.

use std::net::IpAddr;

use foldhash::{HashMap, HashSet};

use super::connection::Connection;
use crate::base::text::{Name, Text};
use crate::model::{Fields, Id};
use crate::net::rows::items;

/// What was consulted. A change to anything else cannot alter the outcome.
#[derive(Clone, Default)]
pub struct Dependencies {
    pub connections: Vec<Connection>,
    /// By menu, the chains that a connection can enter, and those that its replies can.
    pub chains: HashSet<(Name, Text, bool)>,
    /// The address lists that the rules in those chains ask about.
    pub address_lists: HashSet<Text>,
    /// The marks that they ask about.
    pub marks: HashSet<Text>,
    /// By menu and chain, the rules after which no packet of a connection is left in it. `None` is its end.
    pub chain_ends: HashMap<(&'static str, Text), HashSet<Option<Id>>>,
    /// Both ends, and the gateways between them.
    pub addresses: HashSet<IpAddr>,
    /// The interfaces that frames cross, and the lists that hold them.
    pub links: HashSet<Text>,
    /// The interfaces that routes were tried through.
    pub exits: HashSet<Text>,
    pub vlans: HashSet<u16>,
    /// Other rows that are relied on, by menu and name.
    pub rows: HashSet<(Name, Text)>,
    /// Menus that are relied on as a whole.
    pub menus: HashSet<Name>,
    /// The tunnels that the connection runs through.
    pub tunnels: HashSet<Text>,
    pub uses_default_route: bool,
    pub uses_policy_routing: bool,
    /// The replies leave by another interface than the one that we come in through.
    pub is_asymmetric: bool,
    /// The engine took every connection through routing, so the routing rules and tables need not be assumed.
    pub follows_routing: bool,
    /// NAT may pass the connection to another port.
    pub is_translated: bool,
}

impl Dependencies {
    /// Whether an item of `field` names an interface that we cross, or a list that holds one.
    pub fn is_crossed(&self, row: &Fields, field: &str) -> bool {
        items(row, field).any(|name| self.links.contains(name))
    }

    pub fn clients(&self) -> impl Iterator<Item = IpAddr> {
        self.connections
            .iter()
            .filter_map(|connection| connection.client.address)
    }
}
