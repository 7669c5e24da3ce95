//! One packet as the firewall sees it, and which rules match it.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use foldhash::HashSet;

use super::assumptions::{Key, key};
use super::{Family, PacketState, counts, covers, ranges};
use crate::base::text::Text;
use crate::catalog::Menu;
use crate::model::{Fields, Id};

/// Where operating systems take a client's port from.
const CLIENT_PORTS: (u64, u64) = (32768, 65535);

/// One end of a connection. `None` is not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct End {
    pub address: Option<IpAddr>,
    pub port: Option<u16>,
    /// The address lists that hold it, if they were looked at.
    pub lists: Option<HashSet<Text>>,
    /// Those that might, each with the reasons.
    pub doubtful_lists: BTreeMap<Text, BTreeSet<Key>>,
}

/// The layer-3 interface that a connection uses.
#[derive(Debug, Clone, PartialEq)]
pub struct InInterface {
    pub name: Text,
    pub kind: Text,
    pub lists: HashSet<Text>,
    /// The VRFs that it is in, on a release where those are interfaces too.
    pub vrfs: HashSet<Text>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Connection {
    pub family: &'static Family,
    pub client: End,
    pub router: End,
    pub protocol: Option<&'static str>,
    pub in_interface: Option<InInterface>,
    /// It may have come through IPsec, dst-nat or a hotspot.
    pub is_unusual: bool,
    /// The mangle rules that may mark it.
    pub markers: BTreeSet<Key>,
}

#[derive(Clone, Copy)]
pub struct Packet<'a> {
    pub connection: &'a Connection,
    pub state: PacketState,
    pub is_tracked: bool,
    pub is_reply: bool,
}

/// A rule that matches, or might.
#[derive(Clone, Copy)]
pub enum Match<'a> {
    Sure,
    /// It hangs on `matcher`. Rules that hang on the same thing share `key`.
    Unsure {
        matcher: &'a str,
        key: Key,
    },
}

/// A link to a row that has been removed.
fn is_dead(name: &[u8]) -> bool {
    Id::parse(name).is_some()
}

pub fn action(rule: &Fields) -> &str {
    if rule.has("action") {
        rule.str("action")
    } else {
        "accept"
    }
}

impl End {
    pub fn is_listed(&self, list: &[u8]) -> Option<bool> {
        let is_listed = self.lists.as_ref()?.contains(list);
        (is_listed || !self.doubtful_lists.contains_key(list)).then_some(is_listed)
    }

    fn has_port(&self, list: &str, is_ephemeral: bool) -> Option<bool> {
        let (first, last) = CLIENT_PORTS;
        match self.port {
            Some(port) => Some(counts(list, port)),
            None if !is_ephemeral => None,
            None if ranges(list).any(|(low, high)| low <= first && high >= last) => Some(true),
            None => ranges(list).all(|(_, high)| high < first).then_some(false),
        }
    }
}

impl Connection {
    pub fn packet(&self, state: PacketState) -> Packet<'_> {
        Packet {
            connection: self,
            state,
            is_tracked: true,
            is_reply: false,
        }
    }

    pub fn reply(&self) -> Packet<'_> {
        Packet {
            is_reply: true,
            ..self.packet(PacketState::Established)
        }
    }

    /// Every kind of packet that it brings to the router.
    pub fn inbound(&self) -> impl Iterator<Item = Packet<'_>> {
        [PacketState::New, PacketState::Established]
            .into_iter()
            .flat_map(|state| {
                [true, false].map(|is_tracked| Packet {
                    is_tracked,
                    ..self.packet(state)
                })
            })
    }
}

impl Packet<'_> {
    /// `None` if the rule cannot match.
    pub fn matches<'r>(&self, menu: &Menu, rule: &'r Fields) -> Option<Match<'r>> {
        let mut unknown = BTreeMap::new();
        for (name, value) in rule
            .iter()
            .filter(|(name, value)| !value.is_empty() && menu.narrows_packets(name))
        {
            match self.meets(name, value) {
                Some(true) => {}
                Some(false) => return None,
                None => {
                    unknown.insert(name.as_str(), (value, self.reasons(name, value)));
                }
            }
        }
        let unsure = |matcher| Match::Unsure {
            matcher,
            key: key((action(rule), &unknown)),
        };
        Some(unknown.keys().next().copied().map_or(Match::Sure, unsure))
    }

    /// The end that a `src-` or `dst-` matcher means, and whether that is the router.
    fn end(&self, matcher: &str) -> (&End, bool) {
        let is_router = matcher.starts_with("dst-") != self.is_reply;
        if is_router {
            (&self.connection.router, true)
        } else {
            (&self.connection.client, false)
        }
    }

    /// What an unknown matcher hangs on. When that changes, an earlier guess about it no longer holds.
    fn reasons(&self, matcher: &str, value: &Text) -> Option<&BTreeSet<Key>> {
        if matcher.ends_with("-mark") {
            return Some(&self.connection.markers);
        }
        if !matcher.ends_with("-address-list") {
            return None;
        }
        let list = value
            .as_bytes()
            .strip_prefix(b"!")
            .unwrap_or(value.as_bytes());
        let (end, _) = self.end(matcher);
        end.doubtful_lists.get(list)
    }

    /// Whether the packet passes one matcher; `None` if that is not known.
    fn meets(&self, matcher: &str, value: &Text) -> Option<bool> {
        if matcher == "tcp-flags" {
            return self.has_flags(&value.lossy());
        }
        let negated = value.as_bytes().strip_prefix(b"!");
        let name = negated.unwrap_or(value.as_bytes());
        let text = std::str::from_utf8(name).unwrap_or_default();
        let has = |word| text.split(',').any(|item| item == word);
        let Connection {
            client,
            router,
            protocol,
            in_interface,
            is_unusual,
            ..
        } = self.connection;
        let (end, is_router) = self.end(matcher);
        let is_tcp = *protocol == Some("tcp");
        let hit = match matcher {
            "src-address" | "dst-address" => covers(text, end.address?)?,
            "src-address-list" | "dst-address-list" => end.is_listed(name)?,
            "src-address-type" | "dst-address-type" if !is_router => has("unicast"),
            // Whether the router's own address also counts as unicast is not documented.
            "src-address-type" | "dst-address-type" if has("unicast") && !has("local") => {
                return None;
            }
            "src-address-type" | "dst-address-type" => has("local"),
            "src-port" | "dst-port" => end.has_port(text, is_tcp)?,
            "port" if router.has_port(text, false)? => true,
            "port" => client.has_port(text, is_tcp)?,
            "protocol" => (*protocol)? == text,
            "connection-state" => has(match self.state {
                _ if !self.is_tracked => "untracked",
                PacketState::New => "new",
                PacketState::Established => "established",
            }),
            "in-interface" | "in-interface-list" | "out-interface" | "out-interface-list" => {
                if is_dead(name) {
                    return None;
                } else if matcher.starts_with("out-") != self.is_reply {
                    return negated.is_none().then_some(false);
                }
                let in_interface = in_interface.as_ref()?;
                in_interface.is_matched_by(matcher, name)?
            }
            "ipsec-policy" if !is_unusual => has("none"),
            "connection-nat-state" | "hotspot" if !is_unusual => {
                return Some(text.contains('!') || negated.is_some());
            }
            "icmp-options" | "connection-type" if protocol.is_some() => false,
            _ => return None,
        };
        Some(hit != negated.is_some())
    }

    fn has_flags(&self, flags: &str) -> Option<bool> {
        let is_set = |flag| match (flag, self.state) {
            ("syn", PacketState::New) => Some(true),
            ("syn", _) if self.is_reply => None,
            ("ack", PacketState::Established) => Some(true),
            ("psh", PacketState::Established) => None,
            _ => Some(false),
        };
        let results: Vec<Option<bool>> = flags
            .split(',')
            .map(|flag| Some(is_set(flag.trim_start_matches('!'))? != flag.starts_with('!')))
            .collect();
        if results.contains(&Some(false)) {
            Some(false)
        } else {
            (!results.contains(&None)).then_some(true)
        }
    }
}

impl InInterface {
    /// `None` in a VRF, whose own interface the firewall is said to see in place of this one.
    fn is_matched_by(&self, matcher: &str, name: &[u8]) -> Option<bool> {
        let is_list = matcher.ends_with("-list");
        let is_hit = if is_list {
            self.lists.contains(name)
        } else {
            self.answers_to(name)
        };
        if !self.vrfs.is_empty() && (is_list || is_hit || self.vrfs.contains(name)) {
            return None;
        }
        Some(is_hit)
    }

    fn answers_to(&self, name: &[u8]) -> bool {
        let kind = self.kind.lossy();
        match name {
            b"all-ethernet" => kind == "ether",
            b"all-vlan" => kind == "vlan",
            b"all-wireless" => kind == "wlan" || kind == "wifi",
            b"all-ppp" => kind.ends_with("-in") || kind.ends_with("-out"),
            _ => self.name.as_bytes() == name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;
    use crate::lockout::IPV4;

    #[test]
    fn only_a_matcher_can_make_a_match_unsure() {
        let connection = Connection {
            family: IPV4,
            client: End::default(),
            router: End::default(),
            protocol: Some("tcp"),
            in_interface: None,
            is_unusual: false,
            markers: BTreeSet::new(),
        };
        let mut nat = Menu::clone(catalog::menu(IPV4.nat).unwrap());
        nat.learn_field("learned");
        let cases = [
            ("to-addresses", true),
            ("same-not-by-dst", true),
            ("socks5-server", true),
            ("bytes", true),
            ("new-in-a-later-release", true),
            ("limit", false),
            ("learned", false),
            ("never-heard-of", false),
        ];
        for (name, is_sure) in cases {
            let rule = Fields::from([("chain", "input"), (name, "1")]);
            let found = connection.packet(PacketState::New).matches(&nat, &rule);
            assert_eq!(matches!(found.unwrap(), Match::Sure), is_sure, "{name}");
        }
    }
}
