//! The words in which the engine answers.

use std::fmt;

use super::parts::Parts;
use super::set::Set;
use crate::base::text::Text;
use crate::model::Id;
use crate::net::RuleRef;

/// A point on a packet's way at which the firewall looks at it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hook {
    Prerouting,
    Input,
    Forward,
    Output,
    Postrouting,
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prerouting => "prerouting",
            Self::Input => "input",
            Self::Forward => "forward",
            Self::Output => "output",
            Self::Postrouting => "postrouting",
        }
    }
}

/// A rule, and the packets that reach and match it.
#[derive(Debug, Clone)]
pub struct Step {
    pub hook: Hook,
    pub rule: RuleRef,
    pub packets: Set,
}

/// Where the last of some packets left a chain.
#[derive(Debug, Clone)]
pub struct ChainEnd {
    pub menu: &'static str,
    pub chain: Text,
    /// `None` if some may have gone through to its end.
    pub rule: Option<Id>,
}

/// Why a packet does not arrive, or its reply does not return.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Cause {
    Rule(RuleRef),
    Link,
    Martian,
    NoRoute,
    Blackhole,
    RoutingRule(RuleRef),
    Ttl,
    ForwardingOff,
    ReversePath,
    NoPeer,
    IpsecPolicy,
    NoAddress,
    /// The name of a free variable.
    Unmodelled(String),
    Bypasses,
    ForEveryone,
    PrivateSource,
    LeavesElsewhere(Text),
    NotTranslatedBack,
}

impl Cause {
    pub fn rule(&self) -> Option<&RuleRef> {
        match self {
            Self::Rule(rule) | Self::RoutingRule(rule) => Some(rule),
            _ => None,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) if rule.row.fields.str("action") == "reject" => {
                write!(f, "`{}` rejects it", rule.label())
            }
            Self::Rule(rule) => write!(f, "`{}` drops it", rule.label()),
            Self::Link => f.write_str("no port or VLAN carries it"),
            Self::Martian => f.write_str("no host can have its source or its destination"),
            Self::NoRoute => f.write_str("no route leads there"),
            Self::Blackhole => f.write_str("a blackhole route swallows it"),
            Self::RoutingRule(rule) => write!(f, "the routing rule `{}` stops it", rule.label()),
            Self::Ttl => f.write_str("its TTL runs out"),
            Self::ForwardingOff => f.write_str("forwarding is turned off"),
            Self::ReversePath => f.write_str("`rp-filter` finds no route back to its source"),
            Self::NoPeer => {
                f.write_str("no WireGuard peer has that address in its `allowed-address`")
            }
            Self::IpsecPolicy => f.write_str("an IPsec policy discards it"),
            Self::NoAddress => f.write_str("the router has no address to translate it to"),
            Self::Unmodelled(name) => write!(f, "it depends on {name}"),
            Self::Bypasses => {
                f.write_str("the host answers its neighbour directly, so nothing undoes the NAT")
            }
            Self::ForEveryone => {
                f.write_str("the router does not answer from a broadcast or multicast address")
            }
            Self::PrivateSource => {
                f.write_str("it leaves with a private source, which the internet cannot answer")
            }
            Self::LeavesElsewhere(interface) => write!(f, "the reply leaves by `{interface}`"),
            Self::NotTranslatedBack => {
                f.write_str("the reply does not come from the address that was dialled")
            }
        }
    }
}

/// What becomes of the replies to the packets that arrive. The sets hold those first packets.
///
/// They may also hold packets that did not arrive, so ask only about some that do. Rules that name 500 servers tell
/// first packets apart by destination and replies by source, and a set that knew of both would be as large as the product.
#[derive(Debug, Clone)]
pub struct Reply {
    pub returned: Set,
    pub lost: Parts<Cause>,
    pub steps: Vec<Step>,
}

/// An enabled rule that no packet reaches and matches.
#[derive(Debug, Clone)]
pub struct DeadRule {
    pub rule: RuleRef,
    pub why: Why,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Why {
    /// Together, these earlier rules take all its packets.
    Shadowed(Vec<RuleRef>),
    /// No packet gets to its chain.
    ChainNotEntered,
    /// None of the packets that get to its chain matches it.
    NotInChain,
    /// Its matchers contradict each other, or name an empty list.
    MatchesNothing,
    /// It names a port of a bridge or a bond, so RouterOS passes over it.
    Invalid,
}
