//! Values to which the router adds something of its own.
//!
//! An IPv6 address of `::1/64` with `from-pool=isp` reads back as `2001:db8:0:1::1/64`, and the image
//! `example/web` as `registry-1.docker.io/example/web:latest`. The *user's part* is what remains
//! without the router's additions. It says which row is meant, and it is what an import writes.

use std::net::Ipv6Addr;

use ipnet::Ipv6Net;
use serde::Deserialize;

/// The part of an IPv6 address that the router fills in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AddressPart {
    /// The bits within the prefix length, as from a pool.
    Prefix,
    /// The last 64 bits, as by EUI-64.
    Host,
}

impl AddressPart {
    /// The bits of `address` that are this part.
    pub fn mask(self, address: Ipv6Net) -> u128 {
        match self {
            Self::Prefix => address.netmask().to_bits(),
            Self::Host => u64::MAX.into(),
        }
    }

    /// `address` with this part taken from `bits`.
    pub fn replaced(self, address: Ipv6Net, bits: u128) -> Ipv6Net {
        let mask = self.mask(address);
        let whole = (address.addr().to_bits() & !mask) | (bits & mask);
        Ipv6Net::new(Ipv6Addr::from_bits(whole), address.prefix_len()).unwrap_or(address)
    }
}

/// The bits by which an address such as `::5:0:0:0:1/64` asks for one subnet of its pool.
/// Zero for one that has a whole prefix, which the router replaces.
pub fn wanted_subnet(address: Ipv6Net) -> u128 {
    if address.addr().segments()[0] == 0 {
        address.network().to_bits()
    } else {
        0
    }
}

/// The registry that RouterOS pulls from unless it is told otherwise.
pub const DOCKER_HUB: &str = "registry-1.docker.io";

/// A container's image, such as `ghcr.io/example/web:2`.
pub struct Image<'a> {
    /// `None` leaves it to `/container/config`.
    pub registry: Option<&'a str>,
    /// With its tag, if it has one.
    pub name: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.split_once("://").map_or(text, |(_, rest)| rest);
        // Docker's own rule: the first part is a host if it could not be the name of an account.
        match text.split_once('/') {
            Some((host, name)) if host.contains(['.', ':']) || host == "localhost" => {
                let is_docker_hub = matches!(host, "docker.io" | "index.docker.io");
                Self {
                    registry: Some(if is_docker_hub { DOCKER_HUB } else { host }),
                    name,
                }
            }
            _ => Self {
                registry: None,
                name: text,
            },
        }
    }

    /// The name with its tag, which is `latest` if none is given.
    pub fn tagged_name(&self) -> String {
        if self.name.is_empty() || self.name.contains([':', '@']) {
            self.name.to_owned()
        } else {
            format!("{}:latest", self.name)
        }
    }

    /// Equal for `alpine` and `registry-1.docker.io/library/alpine:latest`.
    pub fn meaning(&self) -> String {
        let name = self.tagged_name();
        name.strip_prefix("library/").unwrap_or(&name).to_owned()
    }

    pub fn may_share_registry_with(&self, other: &Self) -> bool {
        self.registry.is_none() || other.registry.is_none() || self.registry == other.registry
    }
}
