//! Sets of packets in a few words: which services, and which addresses. Never a wall of ranges.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::base::words::first_of;
use crate::catalog::scalar::protocol_name;
use crate::flow::{Field, Set, Space};
use crate::net::{Addresses, Family, Ranges, TCP, UDP, may_stand_in, number_of};

/// In the list of [`services`], everything but the items with a `!` that follow.
const ALL: &str = "all";

pub const SOME_ADDRESSES: &str = "some addresses";

const MOST_SERVICES: usize = 10;
const MOST_PREFIXES: usize = 3;

/// Some services, which can be counted before any is put into words.
struct Listing {
    tcp: Ranges,
    udp: Ranges,
    has_icmp: bool,
    /// The numbers of the other protocols.
    others: Ranges,
}

impl Listing {
    fn len(&self) -> usize {
        let others = self
            .others
            .iter()
            .map(|(first, last)| (last - first) as usize + 1);
        self.tcp.len() + self.udp.len() + usize::from(self.has_icmp) + others.sum::<usize>()
    }

    fn items(&self) -> Vec<String> {
        let mut items = Vec::new();
        for (protocol, ports) in [("tcp", &self.tcp), ("udp", &self.udp)] {
            for (first, last) in ports.iter() {
                items.push(match (first, last) {
                    (1, 65535) => protocol.to_owned(),
                    _ if first == last => format!("{protocol}/{first}"),
                    _ => format!("{protocol}/{first}-{last}"),
                });
            }
        }
        if self.has_icmp {
            items.push("icmp".to_owned());
        }
        for number in self.others.iter().flat_map(|(first, last)| first..=last) {
            let name = protocol_name((number as u8).into());
            items.push(name.map_or_else(|| number.to_string(), str::to_owned));
        }
        items
    }
}

/// The services that some of `packets` dial, as an expectation would name them: `[tcp/22, icmp]`, or where that is
/// shorter `[all, !tcp/25]`.
pub fn services(space: &Space, packets: &Set) -> Vec<String> {
    let (icmp, dialled) = (space.icmp(), packets.same_services());
    let found = (&dialled - &icmp).services();
    let every_port = Ranges::span(1, 65535);
    let apart = [1, TCP, UDP, 58].map(|number| (number.into(), number.into()));
    let every_other = Ranges::span(0, 255).without(&apart.into_iter().collect());
    let present = Listing {
        tcp: found.tcp.intersection(&every_port),
        udp: found.udp.intersection(&every_port),
        has_icmp: dialled.intersects(&icmp),
        others: found.protocols.intersection(&every_other),
    };
    let absent = Listing {
        tcp: every_port.without(&found.tcp),
        udp: every_port.without(&found.udp),
        has_icmp: !present.has_icmp,
        others: every_other.without(&found.protocols),
    };
    if present.len() <= absent.len() {
        return present.items();
    }
    let exceptions = absent.items().into_iter().map(|item| format!("!{item}"));
    std::iter::once(ALL.to_owned()).chain(exceptions).collect()
}

/// `tcp/22, icmp`, `everything` or `all but tcp/25`.
pub fn services_in_words(services: &[String]) -> String {
    let listed = |items: &[String]| {
        let names = items.iter().map(|item| item.trim_start_matches('!'));
        let names = names.map(|name| match name.parse::<u8>() {
            Ok(number) => format!("protocol {number}"),
            Err(_) => name.to_owned(),
        });
        first_of(names, items.len(), MOST_SERVICES)
    };
    match services {
        [only] if only == ALL => "everything".into(),
        [first, exceptions @ ..] if first == ALL => format!("all but {}", listed(exceptions)),
        _ => listed(services),
    }
}

/// Names with commas between them, and `ether2 to ether5` for four or more that count up.
pub fn names(all: &[impl AsRef<str>]) -> String {
    fn numbered(name: &str) -> Option<(&str, u32)> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
    let all: Vec<&str> = all.iter().map(AsRef::as_ref).collect();
    let follows = |one: &&str, next: &&str| match (numbered(one), numbered(next)) {
        (Some((stem, number)), Some(next)) => {
            number.checked_add(1).map(|it| (stem, it)) == Some(next)
        }
        _ => false,
    };
    let mut parts = Vec::new();
    for run in all.chunk_by(follows) {
        match run {
            [first, _, _, .., last] => parts.push(format!("{first} to {last}")),
            _ => parts.push(run.join(", ")),
        }
    }
    parts.join(", ")
}

/// An address, a prefix or a range.
fn span_in_words(first: IpAddr, last: IpAddr) -> String {
    let (low, high) = (number_of(first), number_of(last));
    if low > 1
        && [low, high]
            .iter()
            .all(|it| may_stand_in(Family::of(first), *it))
    {
        return "what is leased".into();
    }
    if first == last {
        return first.to_string();
    }
    let host_bits = u128::MAX >> (low ^ high).leading_zeros();
    // The hosts of a network lack its first and last address, and often the router's.
    let slack = if host_bits > 7 { 2 } else { 0 };
    let is_prefix = low & host_bits <= slack && !high & host_bits <= slack;
    let longest = IpNet::from(first).max_prefix_len();
    match IpNet::new(first, longest - host_bits.count_ones() as u8) {
        Ok(prefix) if is_prefix => prefix.trunc().to_string(),
        _ => format!("{first}-{last}"),
    }
}

/// `None` if it would take more than a few prefixes.
pub fn addresses_in_words(addresses: &Addresses) -> Option<String> {
    let spans: Vec<_> = addresses.spans().take(MOST_PREFIXES + 1).collect();
    if spans.is_empty() || spans.len() > MOST_PREFIXES {
        return None;
    }
    let words = spans
        .iter()
        .map(|(first, last)| span_in_words(*first, *last));
    Some(words.collect::<Vec<_>>().join(", "))
}

/// `all` in only those families that `some` has.
fn in_families_of(all: &Addresses, some: &Addresses) -> Addresses {
    let mut kept = Addresses::default();
    if !some.v4.is_empty() {
        kept.v4 = all.v4.clone();
    }
    if !some.v6.is_empty() {
        kept.v6 = all.v6.clone();
    }
    kept
}

/// Which part of `all` is `some`: `10.0.0.5`, `list admins` or `all but 10.0.0.5`. `None` if it is the whole of each
/// family that it touches. `lists` are named addresses that may explain it, and `rounded` may add addresses that no
/// host has.
pub fn part_in_words<'l>(
    some: &Addresses,
    all: &Addresses,
    lists: impl Iterator<Item = (&'l str, Addresses)>,
    rounded: impl Fn(&Addresses) -> Addresses,
) -> Option<String> {
    let all = in_families_of(all, some);
    let missing = all.without(some);
    if missing.is_empty() {
        return None;
    }
    for (name, members) in lists {
        let inside = all.intersection(&members);
        if inside == *some {
            return Some(name.to_owned());
        }
        if inside == missing {
            return Some(format!("all but {name}"));
        }
    }
    let exceptions = addresses_in_words(&rounded(&missing)).map(|words| format!("all but {words}"));
    let candidates = [addresses_in_words(&rounded(some)), exceptions];
    let shortest = candidates.into_iter().flatten().min_by_key(String::len);
    Some(shortest.unwrap_or_else(|| SOME_ADDRESSES.into()))
}

/// The one family of `packets`, if `all` has both.
pub fn sole_family(space: &Space, packets: &Set, all: &Set) -> Option<Family> {
    let has = |set: &Set, family| set.intersects(&space.family(family));
    let mut families = Family::BOTH.to_vec();
    if !families.iter().all(|family| has(all, *family)) {
        return None;
    }
    families.retain(|family| has(packets, *family));
    match families[..] {
        [family] => Some(family),
        _ => None,
    }
}

pub fn family_name(family: Family) -> &'static str {
    match family {
        Family::V4 => "IPv4",
        Family::V6 => "IPv6",
    }
}

/// What `packets` hang on, such as "`limit` of rule `input: flood`".
pub fn unknowns(packets: &Set) -> String {
    let unknowns = packets.unknowns();
    match &unknowns[..] {
        [one, other] => format!("{one}, and on {other}"),
        _ => first_of(unknowns.iter(), unknowns.len(), 1),
    }
}

/// `port 53` or `ports 1-1023, 8080`.
pub fn ports_in_words(ports: &Ranges) -> String {
    let spans = ports.iter().map(|(first, last)| {
        if first == last {
            first.to_string()
        } else {
            format!("{first}-{last}")
        }
    });
    let is_one = ports.len() == 1 && ports.iter().all(|(first, last)| first == last);
    let noun = if is_one { "port" } else { "ports" };
    format!("{noun} {}", first_of(spans, ports.len(), MOST_PREFIXES))
}

/// Whether all of `packets` that have the same ends dial the same services, so that one line says it truly.
pub fn is_uniform(space: &Space, packets: &Set) -> bool {
    let packets = packets.may().forget(&[Field::Place, Field::Switched]);
    let ends = packets.forget(&[
        Field::Protocol,
        Field::DstPort,
        Field::SrcPort,
        Field::Detail,
    ]);
    let dialled = packets.forget(&[Field::Src, Field::Dst]);
    let mut families = Family::BOTH.map(|it| &dialled & &space.family(it)).to_vec();
    families.retain(|part| !part.is_empty());
    let are_alike = match &families[..] {
        [ipv4, ipv6] => services(space, ipv4) == services(space, ipv6),
        _ => true,
    };
    are_alike && (ends & &dialled).is_subset(&packets)
}
