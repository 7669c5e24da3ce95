//! One packet, as people write it down.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::space::{SYN, USUAL_TTL, echo_types};
use crate::catalog::scalar;
use crate::net::{Family, Net, Place, TCP, TCP_FLAGS, UDP};

/// The source port of a probe that names none.
pub const USUAL_SOURCE_PORT: u16 = 40000;

/// One packet, and where it enters the router.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probe {
    /// The name of the port, or of another interface.
    pub port: String,
    /// The VLAN tag on its frame.
    pub vlan: Option<u16>,
    /// A second tag, inside the first.
    pub inner_vlan: Option<u16>,
    /// Its source address.
    pub src: IpAddr,
    /// The address that was dialled.
    pub dst: IpAddr,
    /// The IP protocol, such as 6 for TCP.
    pub protocol: u8,
    /// By default 40000.
    pub src_port: Option<u16>,
    /// The port that was dialled.
    pub dst_port: Option<u16>,
    /// The TCP flags, or the ICMP type times 256 plus the code. By default a SYN or an echo request.
    pub detail: Option<u16>,
    /// By default 64.
    pub ttl: Option<u8>,
    /// Whether its frame is for another host's MAC address, and not the router's.
    pub switched: bool,
}

/// What NAT can change in a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Headers {
    /// The source address.
    pub src: IpAddr,
    /// The destination address.
    pub dst: IpAddr,
    /// The source port, if the protocol has ports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub src_port: Option<u16>,
    /// The destination port, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dst_port: Option<u16>,
}

/// Whether a protocol has ports: TCP, UDP, DCCP, SCTP and UDP-Lite.
pub fn has_ports(protocol: u8) -> bool {
    matches!(protocol, TCP | UDP | 33 | 132 | 136)
}

impl Probe {
    pub(crate) fn family(&self) -> Family {
        Family::of(self.src)
    }

    /// Where it enters; `None` if the router has no such port.
    pub(crate) fn place(&self, net: &Net) -> Option<Place> {
        let port = net.interface_named(self.port.as_bytes())?.id;
        Some(Place {
            port,
            tags: self.inner_vlan.into_iter().chain(self.vlan).collect(),
        })
    }

    /// Makes it enter at `place`.
    pub(crate) fn move_to(&mut self, net: &Net, place: &Place) {
        let mut tags = place.tags.iter().rev().copied();
        self.port = net.name_of(place.port).to_string();
        self.vlan = tags.next();
        self.inner_vlan = tags.next();
    }

    pub(crate) fn is_icmp(&self) -> bool {
        self.protocol == self.family().icmp()
    }

    /// The detail of a packet that opens a connection.
    pub(crate) fn usual_detail(&self) -> u16 {
        match self.protocol {
            TCP => SYN.into(),
            _ if self.is_icmp() => u16::from(echo_types(self.family()).0) << 8,
            _ => 0,
        }
    }

    pub(crate) fn headers(&self) -> Headers {
        let ports = has_ports(self.protocol);
        Headers {
            src: self.src,
            dst: self.dst,
            src_port: ports.then(|| self.src_port.unwrap_or(USUAL_SOURCE_PORT)),
            dst_port: ports.then(|| self.dst_port.unwrap_or(0)),
        }
    }

    /// The protocol by its name, if it is one of the few that every tool knows.
    fn protocol_name(&self) -> String {
        match scalar::protocol_name(self.protocol.into()) {
            Some(
                name @ ("tcp" | "udp" | "icmp" | "icmpv6" | "gre" | "ipsec-esp" | "ipsec-ah"
                | "ospf" | "vrrp" | "sctp"),
            ) => name.into(),
            _ => self.protocol.to_string(),
        }
    }

    fn unusual_detail(&self) -> Option<[u8; 2]> {
        let detail = self.detail.filter(|detail| *detail != self.usual_detail());
        detail.map(u16::to_be_bytes)
    }

    fn unusual_ttl(&self) -> Option<u8> {
        self.ttl.filter(|ttl| *ttl != USUAL_TTL)
    }
}

fn flag_names(flags: u8) -> String {
    let set = (0..)
        .zip(TCP_FLAGS)
        .filter(|(bit, _)| flags >> bit & 1 == 1);
    set.map(|(_, name)| name).collect::<Vec<_>>().join(",")
}

/// As a line of a file of packets, with what is at its default left out.
impl Serialize for Probe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("in", &self.port)?;
        for (name, tag) in [("vlan", self.vlan), ("inner-vlan", self.inner_vlan)] {
            if let Some(tag) = tag {
                map.serialize_entry(name, &tag)?;
            }
        }
        map.serialize_entry("src", &self.src)?;
        map.serialize_entry("dst", &self.dst)?;
        map.serialize_entry("protocol", &self.protocol_name())?;
        for (name, port) in [("src-port", self.src_port), ("dst-port", self.dst_port)] {
            if let Some(port) = port {
                map.serialize_entry(name, &port)?;
            }
        }
        match self.unusual_detail() {
            Some([_, flags]) if self.protocol == TCP => {
                map.serialize_entry("tcp-flags", &flag_names(flags))?
            }
            Some([kind, code]) if self.is_icmp() => {
                map.serialize_entry("icmp-type", &kind)?;
                map.serialize_entry("icmp-code", &code)?;
            }
            _ => {}
        }
        if let Some(ttl) = self.unusual_ttl() {
            map.serialize_entry("ttl", &ttl)?;
        }
        if self.switched {
            map.serialize_entry("switched", &true)?;
        }
        map.end()
    }
}

/// `10.0.20.2:40000 -> 10.0.30.2:22`.
impl fmt::Display for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.src_port.zip(self.dst_port) {
            Some((from, to)) => write!(
                f,
                "{} -> {}",
                SocketAddr::new(self.src, from),
                SocketAddr::new(self.dst, to)
            ),
            None => write!(f, "{} -> {}", self.src, self.dst),
        }
    }
}

/// `tcp 10.0.20.2:40000 -> 10.0.30.2:22 on ether3 vlan 20`.
impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let protocol = self.protocol_name();
        let kind = if protocol.parse::<u8>().is_ok() {
            "protocol "
        } else {
            ""
        };
        write!(f, "{kind}{protocol} {} on {}", self.headers(), self.port)?;
        if let Some(vlan) = self.vlan {
            write!(f, " vlan {vlan}")?;
        }
        if let Some(vlan) = self.inner_vlan {
            write!(f, " inner-vlan {vlan}")?;
        }
        match self.unusual_detail() {
            Some([_, flags]) if self.protocol == TCP => write!(f, ", flags {}", flag_names(flags))?,
            Some([kind, code]) if self.is_icmp() => write!(f, ", type {kind}:{code}")?,
            _ => {}
        }
        if let Some(ttl) = self.unusual_ttl() {
            write!(f, ", ttl {ttl}")?;
        }
        if self.switched {
            f.write_str(", switched")?;
        }
        Ok(())
    }
}
