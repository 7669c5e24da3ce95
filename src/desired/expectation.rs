//! The items of `expect`: what must stay true of traffic. `traffic` proves them.

use std::fmt;

use crate::base::text::Name;
use crate::catalog::scalar;
use crate::error::Span;
use crate::net::{Addresses, Family};

/// What new connections from some ends to others must, or must not, do.
#[derive(Debug, Clone)]
pub struct Expectation {
    pub place: Span,
    pub name: Option<String>,
    pub from: Vec<End>,
    pub to: Vec<End>,
    pub claim: Claim,
    pub services: Vec<Service>,
    /// `None` is both.
    pub family: Option<Family>,
}

impl Expectation {
    /// Whether it says what must not arrive.
    pub fn forbids(&self) -> bool {
        self.claim != Claim::Allow
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// These services arrive from every source, and their replies return.
    Allow,
    /// None of these services arrives.
    Deny,
    /// Nothing arrives but these services.
    Only,
}

impl Claim {
    /// The key that makes it in a file.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
            Self::Only => "only",
        }
    }
}

/// Where connections start, or where they end.
#[derive(Debug, Clone)]
pub struct End {
    /// As it was written, for messages.
    pub label: String,
    /// The keys and values of one that was written as a mapping.
    pub members: Vec<(Name, String)>,
    pub place: Span,
    pub kind: EndKind,
}

#[derive(Debug, Clone)]
pub enum EndKind {
    Router,
    Internet,
    /// What meets all three choices. `any` leaves each of them open.
    Hosts(Box<Hosts>),
}

#[derive(Debug, Clone, Default)]
pub struct Hosts {
    /// Interfaces and interface lists.
    pub interfaces: Choice<Name>,
    pub addresses: Choice<Addresses>,
    pub address_lists: Choice<Name>,
}

/// Any of `only`, or anything if that is empty, but none of `except`.
#[derive(Debug, Clone, Default)]
pub struct Choice<T> {
    pub only: Vec<T>,
    pub except: Vec<T>,
}

impl<T> Choice<T> {
    pub fn is_open(&self) -> bool {
        self.only.is_empty() && self.except.is_empty()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Service {
    All,
    /// ICMP in IPv4, and ICMPv6 in IPv6.
    Icmp,
    Protocol(u8),
    /// A protocol, with the first and the last port.
    Ports(u8, u16, u16),
}

impl Service {
    /// `all`, `gre`, `47`, `tcp/22` or `udp/5000-5100`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let Some((protocol, ports)) = text.split_once('/') else {
            return match text.as_str() {
                "all" => Some(Self::All),
                "icmp" => Some(Self::Icmp),
                protocol => protocol_number(protocol).map(Self::Protocol),
            };
        };
        if protocol != "tcp" && protocol != "udp" {
            return None;
        }
        let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
        let (first, last) = (first.parse().ok()?, last.parse().ok()?);
        if first == 0 || first > last {
            return None;
        }
        Some(Self::Ports(protocol_number(protocol)?, first, last))
    }
}

/// As [`Service::parse`] takes it.
impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let protocol = |number: &u8| match scalar::protocol_name((*number).into()) {
            // That name would take in ICMPv6.
            Some("icmp") | None => number.to_string(),
            Some(name) => name.to_owned(),
        };
        match self {
            Self::All => f.write_str("all"),
            Self::Icmp => f.write_str("icmp"),
            Self::Protocol(number) => f.write_str(&protocol(number)),
            Self::Ports(number, first, last) if first == last => {
                write!(f, "{}/{first}", protocol(number))
            }
            Self::Ports(number, first, last) => write!(f, "{}/{first}-{last}", protocol(number)),
        }
    }
}

fn protocol_number(name: &str) -> Option<u8> {
    let is_named = |number: &u8| scalar::protocol_name((*number).into()) == Some(name);
    name.parse().ok().or_else(|| (0..=u8::MAX).find(is_named))
}

#[cfg(test)]
mod tests {
    use super::Service;

    #[test]
    fn a_service_is_a_protocol_with_or_without_ports() {
        for (text, expected) in [
            ("all", Some(Service::All)),
            ("ICMP", Some(Service::Icmp)),
            ("gre", Some(Service::Protocol(47))),
            ("50", Some(Service::Protocol(50))),
            ("tcp/22", Some(Service::Ports(6, 22, 22))),
            ("udp/5000-5100", Some(Service::Ports(17, 5000, 5100))),
            ("443", None),
            ("ssh", None),
            ("tcp/", None),
            ("tcp/0", None),
            ("tcp/70000", None),
            ("udp/9-8", None),
            ("icmp/8", None),
        ] {
            assert_eq!(Service::parse(text), expected, "{text}");
        }
    }
}
