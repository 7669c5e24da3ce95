//! The conditions of a firewall rule, parsed.
//!
//! Whatever cannot be parsed or evaluated is still a matcher, with a test that says so. None is ever left out.

use super::family::{Addresses, Family};
use super::ranges::Ranges;
use crate::base::text::{Name, Text};
use crate::catalog::{Menu, scalar};
use crate::model::{Fields, Id};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Src,
    Dst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    In,
    Out,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Connection,
    Packet,
    Routing,
}

/// What connection tracking makes of a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    New,
    Established,
    Related,
    Invalid,
    Untracked,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    Address(End, Ranges),
    AddressList(End, Text),
    /// Any of `local`, `unicast`, `broadcast` and `multicast`.
    AddressType(End, Vec<Name>),
    Protocol(u8),
    /// Without an end, either will do.
    Ports(Option<End>, Ranges),
    Interface(Side, Text),
    InterfaceList(Side, Text),
    States(Vec<State>),
    /// Whether any of these ends has been translated.
    Translated(Vec<End>),
    Mark(Mark, Text),
    /// The flags of a TCP header as one number, or an ICMP type and code as `type * 256 + code`.
    Detail(Ranges),
    Ttl(Ranges),
    Ipsec {
        side: Side,
        is_encrypted: bool,
    },
    /// `per-connection-classifier`: a hash of `fields`, divided by `buckets`, leaves `remainder`.
    Classifier {
        fields: Name,
        buckets: u128,
        remainder: u128,
    },
    /// Something about a packet that is not modelled, and is the same for every rule that asks, such as `time`.
    Property,
    /// Something that may come out differently for each rule, such as `limit`.
    Chance,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Matcher {
    /// The field, such as `dst-port`.
    pub name: Name,
    /// Without its `!`.
    pub value: Text,
    pub is_negated: bool,
    pub test: Test,
}

pub const TCP: u8 = 6;
pub const UDP: u8 = 17;

/// From the lowest bit of the header's field upwards.
pub const TCP_FLAGS: [&str; 8] = ["fin", "syn", "rst", "psh", "ack", "urg", "ece", "cwr"];

const PROPERTIES: [&str; 16] = [
    "connection-type",
    "content",
    "fragment",
    "headers",
    "hotspot",
    "in-bridge-port",
    "in-bridge-port-list",
    "ingress-priority",
    "ipv4-options",
    "layer7-protocol",
    "out-bridge-port",
    "out-bridge-port-list",
    "packet-size",
    "src-mac-address",
    "time",
    "tls-host",
];

/// The matchers of a rule in `menu`.
pub fn matchers(menu: &Menu, family: Family, rule: &Fields) -> Vec<Matcher> {
    let mut matchers = Vec::new();
    for (name, text) in rule.iter() {
        if text.is_empty() || !menu.narrows_packets(name) {
            continue;
        }
        // In these, a `!` belongs to one item: `tcp-flags=!ack,syn`.
        let negates_items = matches!(name.as_str(), "tcp-flags" | "hotspot");
        let (value, is_negated) = match text.as_bytes().strip_prefix(b"!") {
            Some(rest) if !negates_items => (Text::from(rest), true),
            _ => (text.clone(), false),
        };
        let unknown = if PROPERTIES.contains(&name.as_str()) {
            Test::Property
        } else {
            Test::Chance
        };
        matchers.push(Matcher {
            test: parse(name, &value, family).unwrap_or(unknown),
            name: name.clone(),
            value,
            is_negated,
        });
    }
    matchers
}

fn parse(name: &str, value: &Text, family: Family) -> Option<Test> {
    let end = if name.starts_with("src-") {
        End::Src
    } else {
        End::Dst
    };
    let side = if name.starts_with("in-") {
        Side::In
    } else {
        Side::Out
    };
    // A link to a row that has been removed shows as its id, and may then match anything.
    let is_dead_link = Id::parse(value.as_bytes()).is_some();
    let text = value.as_str().unwrap_or_default();
    Some(match name {
        "src-address" | "dst-address" => {
            Test::Address(end, Addresses::parse(text)?.of(family).clone())
        }
        "src-address-list" | "dst-address-list" => Test::AddressList(end, value.clone()),
        "src-address-type" | "dst-address-type" => Test::AddressType(end, address_types(text)?),
        "protocol" => Test::Protocol(protocol_number(text)?),
        "src-port" | "dst-port" => Test::Ports(Some(end), Ranges::parse(text)?),
        "port" => Test::Ports(None, Ranges::parse(text)?),
        "in-interface" | "out-interface" if !is_dead_link => Test::Interface(side, value.clone()),
        "in-interface-list" | "out-interface-list" if !is_dead_link => {
            Test::InterfaceList(side, value.clone())
        }
        "connection-state" => Test::States(text.split(',').map(state).collect::<Option<_>>()?),
        "connection-nat-state" => {
            Test::Translated(text.split(',').map(translated_end).collect::<Option<_>>()?)
        }
        "connection-mark" => Test::Mark(Mark::Connection, value.clone()),
        "packet-mark" => Test::Mark(Mark::Packet, value.clone()),
        // Whether an unmarked packet matches `main` is not documented.
        "routing-mark" if text != "main" && !is_dead_link => {
            Test::Mark(Mark::Routing, value.clone())
        }
        "tcp-flags" => Test::Detail(tcp_flags(text)?),
        "icmp-options" => Test::Detail(icmp_options(text)?),
        "ttl" | "hop-limit" => Test::Ttl(ttl(text)?),
        "ipsec-policy" => {
            let (direction, policy) = text.split_once(',')?;
            Test::Ipsec {
                side: if direction == "in" {
                    Side::In
                } else {
                    Side::Out
                },
                is_encrypted: policy == "ipsec",
            }
        }
        "per-connection-classifier" => {
            let (fields, fraction) = text.split_once(':')?;
            let (buckets, remainder) = fraction.split_once('/')?;
            Test::Classifier {
                fields: fields.into(),
                buckets: buckets.parse().ok()?,
                remainder: remainder.parse().ok()?,
            }
        }
        _ => return None,
    })
}

/// Reads `tcp` or `6`.
pub fn protocol_number(text: &str) -> Option<u8> {
    match text {
        "tcp" => Some(TCP),
        "udp" => Some(UDP),
        _ => text.parse().ok().or_else(|| {
            (0..=u8::MAX).find(|number| scalar::protocol_name((*number).into()) == Some(text))
        }),
    }
}

fn address_types(text: &str) -> Option<Vec<Name>> {
    let is_known = |word| matches!(word, "local" | "unicast" | "broadcast" | "multicast");
    text.split(',')
        .all(is_known)
        .then(|| text.split(',').map(Name::from).collect())
}

fn state(word: &str) -> Option<State> {
    match word {
        "new" => Some(State::New),
        "established" => Some(State::Established),
        "related" => Some(State::Related),
        "invalid" => Some(State::Invalid),
        "untracked" => Some(State::Untracked),
        _ => None,
    }
}

fn translated_end(word: &str) -> Option<End> {
    match word {
        "srcnat" => Some(End::Src),
        "dstnat" => Some(End::Dst),
        _ => None,
    }
}

/// The bit of a flag in a TCP header.
pub fn tcp_flag(word: &str) -> Option<u8> {
    Some(1 << TCP_FLAGS.iter().position(|flag| *flag == word)?)
}

/// The headers that `syn,!ack` matches.
fn tcp_flags(text: &str) -> Option<Ranges> {
    let (mut set, mut clear) = (0, 0);
    for word in text.split(',') {
        match word.strip_prefix('!') {
            Some(flag) => clear |= tcp_flag(flag)?,
            None => set |= tcp_flag(word)?,
        }
    }
    let mut matching = Vec::new();
    for flags in 0..=u8::MAX {
        if flags & set == set && flags & clear == 0 {
            // The numbers above 255 mean nothing in TCP, and go with the highest.
            let last = if flags == u8::MAX {
                u16::MAX.into()
            } else {
                flags.into()
            };
            matching.push((flags.into(), last));
        }
    }
    Some(matching.into_iter().collect())
}

/// Reads `8`, `3:4` or `3:0-1`.
fn icmp_options(text: &str) -> Option<Ranges> {
    let (kind, codes) = text.split_once(':').unwrap_or((text, "0-255"));
    let base = u128::from(kind.parse::<u8>().ok()?) << 8;
    let (first, last) = scalar::number_range(codes)?;
    Some(Ranges::span(
        base + u128::from(first),
        base + u128::from(last.min(255)),
    ))
}

/// Reads `equal:1` or `less-than:5`.
fn ttl(text: &str) -> Option<Ranges> {
    let (comparison, limit) = text.split_once(':')?;
    let limit = u128::from(limit.parse::<u8>().ok()?);
    let all = Ranges::span(0, 255);
    match comparison {
        "equal" => Some(Ranges::one(limit)),
        "not-equal" => Some(all.without(&Ranges::one(limit))),
        "less-than" => Some(all.without(&Ranges::span(limit, 255))),
        "greater-than" => Some(all.without(&Ranges::span(0, limit))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;

    #[test]
    fn a_field_that_may_narrow_a_rule_is_never_left_out() {
        let mut nat = Menu::clone(catalog::menu(Family::V4.nat()).unwrap());
        nat.learn_field("learned");
        let cases = [
            ("to-addresses", None),
            ("same-not-by-dst", None),
            ("socks5-server", None),
            ("bytes", None),
            ("new-in-a-later-release", None),
            ("limit", Some(Test::Chance)),
            ("learned", Some(Test::Chance)),
            ("never-heard-of", Some(Test::Chance)),
            ("connection-state", Some(Test::Chance)),
            ("time", Some(Test::Property)),
            ("protocol", Some(Test::Protocol(1))),
        ];
        for (name, expected) in cases {
            let rule = Fields::from([("chain", "input"), (name, "1")]);
            let found = matchers(&nat, Family::V4, &rule).pop();
            assert_eq!(found.map(|matcher| matcher.test), expected, "{name}");
        }
    }
}
