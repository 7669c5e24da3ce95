//! IPv4 and IPv6: the menus that exist once for each, and sets of addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use ipnet::IpNet;

use super::ranges::Ranges;
use crate::catalog::scalar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    V4,
    V6,
}

/// Defines a method that gives the path of a menu under `/ip` or `/ipv6`.
macro_rules! family_menus {
    ($($method:ident: $path:literal),*) => {
        $(pub fn $method(self) -> &'static str {
            match self {
                Self::V4 => concat!("/ip", $path),
                Self::V6 => concat!("/ipv6", $path),
            }
        })*
    };
}

impl Family {
    pub const BOTH: [Self; 2] = [Self::V4, Self::V6];

    family_menus!(
        address: "/address",
        route: "/route",
        dhcp_client: "/dhcp-client",
        settings: "/settings",
        address_list: "/firewall/address-list",
        raw: "/firewall/raw",
        mangle: "/firewall/mangle",
        nat: "/firewall/nat",
        filter: "/firewall/filter"
    );

    pub fn of(address: IpAddr) -> Self {
        if address.is_ipv4() {
            Self::V4
        } else {
            Self::V6
        }
    }

    /// The four menus of firewall rules.
    pub fn rules(self) -> [&'static str; 4] {
        [self.raw(), self.mangle(), self.nat(), self.filter()]
    }

    /// The family whose addresses, routes or firewall the menu `path` holds.
    pub fn having(path: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|family| {
            let others = [
                family.address(),
                family.route(),
                family.dhcp_client(),
                family.address_list(),
            ];
            family.rules().contains(&path) || others.contains(&path)
        })
    }

    /// The highest address, as a number.
    pub fn highest(self) -> u128 {
        match self {
            Self::V4 => u32::MAX.into(),
            Self::V6 => u128::MAX,
        }
    }

    pub fn address_of(self, number: u128) -> IpAddr {
        match self {
            Self::V4 => Ipv4Addr::from_bits(u32::try_from(number).unwrap_or(u32::MAX)).into(),
            Self::V6 => Ipv6Addr::from_bits(number).into(),
        }
    }

    /// The protocol number of its ICMP.
    pub fn icmp(self) -> u8 {
        match self {
            Self::V4 => 1,
            Self::V6 => 58,
        }
    }
}

pub fn number_of(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// A set of addresses of either family.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Addresses {
    pub v4: Ranges,
    pub v6: Ranges,
}

static MULTICAST: LazyLock<Addresses> = LazyLock::new(|| Addresses::listed("224.0.0.0/4,ff00::/8"));

static LINK_LOCAL: LazyLock<Addresses> = LazyLock::new(|| Addresses::listed("fe80::/10"));

static UNICAST: LazyLock<Addresses> = LazyLock::new(|| {
    let special = Addresses::listed("0.0.0.0/8,127.0.0.0/8,255.255.255.255,::/127");
    Addresses::all().without(&special).without(&MULTICAST)
});

static PUBLIC: LazyLock<Addresses> = LazyLock::new(|| {
    let private = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,169.254.0.0/16";
    Addresses::listed("1.0.0.0-223.255.255.255,2000::/3")
        .intersection(&UNICAST)
        .without(&Addresses::listed(private))
});

impl Addresses {
    pub fn all() -> Self {
        Self {
            v4: Ranges::span(0, Family::V4.highest()),
            v6: Ranges::span(0, Family::V6.highest()),
        }
    }

    /// Those that the internet routes. The ranges for documentation count, since examples use them so.
    pub fn public() -> Self {
        PUBLIC.clone()
    }

    /// Those that a host can have.
    pub fn unicast() -> Self {
        UNICAST.clone()
    }

    pub fn multicast() -> Self {
        MULTICAST.clone()
    }

    /// IPv6 addresses that hold on one link only.
    pub fn link_local() -> Self {
        LINK_LOCAL.clone()
    }

    pub fn in_family(family: Family, ranges: Ranges) -> Self {
        let none = Ranges::default();
        match family {
            Family::V4 => Self {
                v4: ranges,
                v6: none,
            },
            Family::V6 => Self {
                v4: none,
                v6: ranges,
            },
        }
    }

    /// Reads an address, a prefix or `first-last`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self::from_iter([scalar::address_range(text)?]))
    }

    /// Reads several of those with commas between them, and passes over anything else.
    pub fn listed(text: &str) -> Self {
        text.split(',').filter_map(scalar::address_range).collect()
    }

    pub fn of(&self, family: Family) -> &Ranges {
        match family {
            Family::V4 => &self.v4,
            Family::V6 => &self.v6,
        }
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.of(Family::of(address)).contains(number_of(address))
    }

    pub fn is_empty(&self) -> bool {
        self.v4.is_empty() && self.v6.is_empty()
    }

    fn combine(&self, other: &Self, operation: fn(&Ranges, &Ranges) -> Ranges) -> Self {
        Self {
            v4: operation(&self.v4, &other.v4),
            v6: operation(&self.v6, &other.v6),
        }
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, Ranges::union)
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, Ranges::intersection)
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, Ranges::without)
    }

    /// The first and the last address of each range.
    pub fn spans(&self) -> impl Iterator<Item = (IpAddr, IpAddr)> + '_ {
        Family::BOTH.into_iter().flat_map(|family| {
            let ranges = self.of(family).iter();
            ranges.map(move |(first, last)| (family.address_of(first), family.address_of(last)))
        })
    }
}

impl FromIterator<(IpAddr, IpAddr)> for Addresses {
    fn from_iter<I: IntoIterator<Item = (IpAddr, IpAddr)>>(spans: I) -> Self {
        let (mut v4, mut v6) = (Vec::new(), Vec::new());
        for (first, last) in spans {
            let ranges = if first.is_ipv4() { &mut v4 } else { &mut v6 };
            ranges.push((number_of(first), number_of(last)));
        }
        Self {
            v4: v4.into_iter().collect(),
            v6: v6.into_iter().collect(),
        }
    }
}

impl From<IpAddr> for Addresses {
    fn from(address: IpAddr) -> Self {
        Self::from_iter([(address, address)])
    }
}

impl From<IpNet> for Addresses {
    fn from(network: IpNet) -> Self {
        Self::from_iter([(network.network(), network.broadcast())])
    }
}

impl From<IpNet> for Ranges {
    fn from(network: IpNet) -> Self {
        Self::span(number_of(network.network()), number_of(network.broadcast()))
    }
}
