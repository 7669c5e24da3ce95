//! A connection as it was last followed, and a quick test of whether a rule could concern it.
//!
//! The test is no verdict. It spares the engine the thousands of rules that are plainly about other traffic.

use std::collections::BTreeSet;
use std::net::IpAddr;

use foldhash::HashSet;

use crate::base::text::Text;
use crate::flow::CLIENT_PORTS;
use crate::model::Fields;
use crate::net::{self, Family, Interface, Matcher, Ranges, Side, State, TCP, Test, number_of};

/// One end of a connection. `None` is not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct End {
    pub address: Option<IpAddr>,
    pub port: Option<u16>,
    /// The address lists that hold it, if they were looked at.
    pub lists: Option<HashSet<Text>>,
    /// Those that might.
    pub doubtful_lists: HashSet<Text>,
}

impl End {
    pub fn is_listed(&self, list: &[u8]) -> Option<bool> {
        let is_listed = self.lists.as_ref()?.contains(list);
        (is_listed || !self.doubtful_lists.contains(list)).then_some(is_listed)
    }
}

/// The layer-3 interface that a connection uses.
#[derive(Debug, Clone, PartialEq)]
pub struct InInterface {
    pub name: Text,
    pub kind: String,
    lists: BTreeSet<Text>,
    /// The firewall is said to see a VRF's own interface in place of those in it.
    vrf: Option<Text>,
}

impl InInterface {
    pub fn new(interface: &Interface, vrf: Option<&Text>) -> Self {
        Self {
            name: interface.name.clone(),
            kind: interface.kind.to_owned(),
            lists: interface.lists.clone(),
            vrf: vrf.cloned(),
        }
    }

    fn passes(&self, test: &Test) -> Option<bool> {
        match (test, &self.vrf) {
            (Test::InterfaceList(_, list), None) => Some(self.lists.contains(list)),
            (Test::Interface(_, name), vrf) => {
                let is_named = net::answers_to(&self.name, &self.kind, name.as_bytes());
                let is_in_doubt = vrf.as_ref().is_some_and(|vrf| is_named || vrf == name);
                (!is_in_doubt).then_some(is_named)
            }
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Connection {
    pub family: Family,
    pub client: End,
    pub router: End,
    pub protocol: Option<u8>,
    pub in_interface: Option<InInterface>,
    /// It may have come through IPsec, dst-nat or a hotspot that the model does not show.
    pub is_unusual: bool,
    /// NAT or routing may give it another destination, or another way back.
    pub is_diverted: bool,
}

impl Connection {
    /// Our connection to `port`, when little is known of it.
    pub fn vague(family: Family, client: Option<IpAddr>, port: u16) -> Self {
        Self {
            family,
            client: End {
                address: client,
                ..End::default()
            },
            router: End {
                port: Some(port),
                ..End::default()
            },
            protocol: Some(TCP),
            in_interface: None,
            is_unusual: true,
            is_diverted: false,
        }
    }

    /// False if no packet of it, or no reply, can pass all of `matchers`.
    pub fn may_match<'m>(
        &self,
        matchers: impl IntoIterator<Item = &'m Matcher>,
        is_reply: bool,
    ) -> bool {
        let mut matchers = matchers.into_iter();
        matchers.all(|matcher| self.passes(&matcher.test, is_reply) != Some(matcher.is_negated))
    }

    /// Whether all its packets pass a test, or none; `None` if that is not plain.
    fn passes(&self, test: &Test, is_reply: bool) -> Option<bool> {
        let is_router = |end: &net::End| (*end == net::End::Dst) != is_reply;
        let end = |end: &net::End| {
            if is_router(end) {
                &self.router
            } else {
                &self.client
            }
        };
        match test {
            Test::Protocol(number) => Some(self.protocol? == *number),
            // What is ours can be new, established or, after `notrack`, untracked.
            Test::States(states) => states
                .iter()
                .all(|state| *state == State::Related || (*state == State::Invalid && !is_reply))
                .then_some(false),
            Test::Address(which, _)
            | Test::AddressList(which, _)
            | Test::AddressType(which, _)
            | Test::Ports(Some(which), _)
                if self.is_diverted && is_router(which) =>
            {
                None
            }
            Test::Ports(None, _)
            | Test::Interface(Side::Out, _)
            | Test::InterfaceList(Side::Out, _)
                if self.is_diverted =>
            {
                None
            }
            Test::Address(which, ranges) => Some(ranges.contains(number_of(end(which).address?))),
            Test::AddressList(which, list) => end(which).is_listed(list.as_bytes()),
            Test::AddressType(which, types) if is_router(which) => {
                match types.iter().any(|kind| kind == "local") {
                    true => Some(true),
                    false => types.iter().all(|kind| kind != "unicast").then_some(false),
                }
            }
            Test::AddressType(_, types) => Some(types.iter().any(|kind| kind == "unicast")),
            Test::Ports(Some(which), ports) => self.has_port(end(which), ports),
            Test::Ports(None, ports) => match self.has_port(&self.router, ports)? {
                true => Some(true),
                false => self.has_port(&self.client, ports),
            },
            Test::Interface(side, _) | Test::InterfaceList(side, _)
                if (*side == Side::Out) != is_reply =>
            {
                Some(false)
            }
            Test::Interface(..) | Test::InterfaceList(..) => {
                self.in_interface.as_ref()?.passes(test)
            }
            _ => None,
        }
    }

    fn has_port(&self, end: &End, ports: &Ranges) -> Option<bool> {
        if let Some(port) = end.port {
            return Some(ports.contains(port.into()));
        }
        let ephemeral = Ranges::span(CLIENT_PORTS.0, CLIENT_PORTS.1);
        let common = ephemeral.intersection(ports);
        let is_plain = self.protocol == Some(TCP) && (common.is_empty() || common == ephemeral);
        is_plain.then_some(!common.is_empty())
    }
}

/// The built-in chains of `menu` that a packet to the router passes, or its reply.
pub fn entrances(menu: &str, is_reply: bool) -> &'static [&'static str] {
    match (menu.rsplit('/').next(), is_reply) {
        (Some("nat"), true) => &[],
        (Some("mangle"), true) => &["output", "postrouting"],
        (_, true) => &["output"],
        (Some("raw"), _) => &["prerouting"],
        (Some("mangle"), _) => &["prerouting", "input"],
        (Some("nat"), _) => &["dstnat", "input"],
        _ => &["input"],
    }
}

/// Whether any of these rules could ask an address list about a connection to the router.
pub fn consults_address_lists<'a>(mut rules: impl Iterator<Item = &'a Fields>) -> bool {
    rules.any(|rule| {
        !matches!(rule.str("chain"), "forward" | "srcnat" | "postrouting")
            && (rule.has("src-address-list") || rule.has("dst-address-list"))
    })
}
