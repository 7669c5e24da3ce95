//! From a set to one of its packets, and from one packet back to what the sets say of it.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use super::fate::Fate;
use super::packets::{Cases, Value};
use super::probe::{Headers, Probe, USUAL_SOURCE_PORT, has_ports};
use super::router::Router;
use super::set::{FIELDS, Field, Point, Set};
use super::space::{ACK, FIN, SYN, Space, USUAL_TTL};
use super::wishes::{Ends, Entrances};
use crate::model::Id;
use crate::net::{Addresses, End, Family, Place, Ranges, TCP, UDP, number_of};

/// What an example says for an IPv4 lease that is not known.
pub const SOME_LEASE: IpAddr = IpAddr::V4(Ipv4Addr::new(203, 0, 113, 254));

/// Addresses for a host that is not nearby, best first. None of them is anyone's on the internet.
static REMOTE: LazyLock<[Addresses; 4]> = LazyLock::new(|| {
    [
    "198.51.100.7,3fff:0:0:9::7",
    "192.0.2.7,2001:db8:ffff::7",
    "192.0.2.2-192.0.2.254,198.51.100.2-198.51.100.254,203.0.113.2-203.0.113.253,2001:db8::/32,3fff::/20",
    "10.0.0.2-10.255.255.254,172.16.0.2-172.31.255.254,192.168.0.2-192.168.255.254,fd00::/8",
].map(Addresses::listed)
});

/// Narrows a set down to one packet, a field at a time.
struct Picker<'s> {
    space: &'s Space,
    family: Family,
    left: Set,
}

impl Picker<'_> {
    /// Keeps the packets of `wanted`, if there are any.
    fn prefer(&mut self, wanted: &Set) {
        let narrowed = &self.left & wanted;
        if !narrowed.is_empty() {
            self.left = narrowed;
        }
    }

    /// Keeps the packets of the first of `wishes` that has any.
    fn prefer_first(&mut self, wishes: impl IntoIterator<Item = Set>) {
        if let Some(wish) = wishes.into_iter().find(|it| it.intersects(&self.left)) {
            self.left &= &wish;
        }
    }

    /// Settles a field on the lowest value that is possible in the first of `wishes` that has any.
    fn pick(&mut self, field: Field, wishes: &[Ranges]) -> u128 {
        let (space, family) = (self.space, self.family);
        self.prefer_first(wishes.iter().map(|wish| space.field(family, field, wish)));
        let value = self.left.values(family, field).lowest().unwrap_or(0);
        self.left &= &space.field(family, field, &Ranges::one(value));
        value
    }
}

fn each(numbers: &[u16]) -> Vec<Ranges> {
    numbers
        .iter()
        .map(|number| Ranges::one((*number).into()))
        .collect()
}

impl Router<'_> {
    fn entrances(&self) -> &Entrances {
        let is_cabled = |place: &Place| {
            let port = self.net.interface(place.port);
            place.tags.len() < 2 && port.is_some_and(|it| it.kind == "ether")
        };
        self.wishes.entrances.get_or_init(|| Entrances {
            cabled: self.going(|way| is_cabled(&way.place)),
            untagged: self.going(|way| way.place.tags.is_empty()),
            any: self.going(|_| true),
        })
    }

    /// A packet of the set that looks as everyday as possible, and that is in it for sure if any is.
    pub fn example(&self, set: &Set) -> Option<Probe> {
        let (space, net) = (&self.space, self.net);
        let sure = set.must();
        let mut picker = Picker {
            space,
            family: Family::V4,
            left: if sure.is_empty() { set.may() } else { sure },
        };
        picker.prefer(&space.ordinary());
        picker.prefer(&space.switched().complement());
        let entrances = self.entrances();
        picker.prefer(&entrances.cabled);
        picker.prefer(&entrances.any);
        if !picker.left.intersects(&space.family(Family::V4)) {
            picker.family = Family::V6;
        }
        let family = picker.family;
        picker.prefer(&space.family(family));
        let switched = picker.pick(Field::Switched, &[]) == 1;

        // Exotic protocols are the last resort: the firewall may take them for extension headers.
        let plain = Ranges::parse("2-32,34-42,45-50,61-131,137-254").unwrap_or_default();
        let protocols = [
            each(&[TCP.into(), UDP.into(), family.icmp().into(), 47]),
            vec![plain],
        ]
        .concat();
        let protocol = picker.pick(Field::Protocol, &protocols) as u8;
        picker.prefer(&entrances.untagged);
        let place = Place::from_number(picker.pick(Field::Place, &[]));
        let (src, dst) = self.pick_addresses(&mut picker, &place);
        let ports = [each(&[443, 22, 80, 53]), vec![Ranges::span(1, 65535)]].concat();
        let dst_port = picker.pick(Field::DstPort, &ports) as u16;
        let ports = [
            Ranges::one(USUAL_SOURCE_PORT.into()),
            Ranges::span(1024, 65535),
            Ranges::span(1, 1023),
        ];
        let src_port = picker.pick(Field::SrcPort, &ports) as u16;
        let mut probe = Probe {
            port: String::new(),
            vlan: None,
            inner_vlan: None,
            src,
            dst,
            protocol,
            src_port: has_ports(protocol).then_some(src_port),
            dst_port: has_ports(protocol).then_some(dst_port),
            detail: None,
            ttl: Some(picker.pick(
                Field::Ttl,
                &[Ranges::one(USUAL_TTL.into()), Ranges::span(2, 255)],
            ) as u8),
            switched,
        };
        probe.move_to(net, &place);
        let mut details = vec![probe.usual_detail()];
        if protocol == TCP {
            details.extend([SYN | FIN, ACK].map(u16::from));
        }
        probe.detail = Some(picker.pick(Field::Detail, &each(&details)) as u16);
        (!picker.left.is_empty()).then_some(probe)
    }

    fn pick_addresses(&self, picker: &mut Picker, place: &Place) -> (IpAddr, IpAddr) {
        let (family, entered) = (picker.family, self.net.links.climb(place).end.ok());
        let mut known = self.wishes.ends.borrow_mut();
        let ends = known
            .entry((family, entered))
            .or_insert_with(|| self.likely_ends(family, entered));
        picker.prefer_first(ends.sources.iter().cloned());
        let src = picker.pick(Field::Src, &[]);
        let to_itself = self.space.field(family, Field::Dst, &Ranges::one(src));
        let to_others = &picker.left - &to_itself;
        if let Some(wish) = ends
            .destinations
            .iter()
            .find(|it| it.intersects(&to_others))
        {
            picker.left = to_others & wish;
        }
        let dst = picker.pick(Field::Dst, &[]);
        (self.shown(family, src), self.shown(family, dst))
    }

    fn likely_ends(&self, family: Family, entered: Option<Id>) -> Ends {
        let net = self.net;
        let addresses = net.addresses(family);
        let link_local = Addresses::link_local();
        let own = net.own_addresses(family).without(link_local.of(family));
        // The hosts of the connected networks, without the first address of each.
        let hosts = |is_near: bool| -> Ranges {
            let networks = addresses
                .iter()
                .filter(|address| (Some(address.interface) == entered) == is_near);
            let spans = networks.map(|it| {
                (
                    number_of(it.network.network()).saturating_add(1),
                    number_of(it.network.broadcast()),
                )
            });
            let hosts = spans
                .collect::<Ranges>()
                .without(&own)
                .without(link_local.of(family));
            hosts.without(&net.shared_addresses(family))
        };
        let remote = REMOTE.each_ref().map(|it| it.of(family).without(&own));
        let far_hosts = hosts(false);
        let anyone = [
            Addresses::public().of(family).clone(),
            Addresses::listed("fe80::2-fe80::ff").of(family).clone(),
            Addresses::unicast().of(family).clone(),
        ];
        let uplinks = self.uplinks(family);
        let is_uplink = entered.is_some_and(|interface| uplinks.contains(&interface));
        let near = [hosts(true)];
        let sources = if is_uplink {
            [&remote[..3], &near, &remote, &anyone].concat()
        } else {
            [&near[..], &remote, &anyone].concat()
        };

        let own_here = addresses
            .iter()
            .filter(|address| Some(address.interface) == entered)
            .map(|it| number_of(it.own));
        let own_here = own_here
            .map(|own| (own, own))
            .collect::<Ranges>()
            .intersection(&own);
        let outside: Ranges = uplinks
            .iter()
            .flat_map(|it| Vec::from_iter(net.networks(family, *it).iter()))
            .collect();
        let nearby = [own_here, own.clone(), far_hosts.without(&outside)];
        let destinations = [
            &nearby[..],
            &remote[..2],
            &[far_hosts, near[0].clone()],
            &remote,
            &anyone,
        ]
        .concat();
        let as_sets = |field, wishes: Vec<Ranges>| {
            let sets = wishes.iter().map(|it| self.space.field(family, field, it));
            sets.collect()
        };
        Ends {
            sources: as_sets(Field::Src, sources),
            destinations: as_sets(Field::Dst, destinations),
        }
    }

    /// An address as an example gives it.
    fn shown(&self, family: Family, number: u128) -> IpAddr {
        let is_lease = family == Family::V4
            && self.net.may_stand_in(family, number)
            && self.net.own_addresses(family).contains(number);
        if is_lease {
            SOME_LEASE
        } else {
            family.address_of(number)
        }
    }

    /// The numbers in the fields of a probe; `None` if the router has no such port.
    fn numbers(&self, probe: &Probe) -> Option<Point> {
        let mut numbers = [0; FIELDS];
        let fields = [
            (Field::Family, probe.family() as u128),
            (Field::Switched, probe.switched.into()),
            (Field::Place, probe.place(self.net)?.number()),
            (Field::Src, number_of(probe.src)),
            (Field::Dst, number_of(probe.dst)),
            (Field::Protocol, probe.protocol.into()),
            (
                Field::SrcPort,
                probe.src_port.unwrap_or(USUAL_SOURCE_PORT).into(),
            ),
            (Field::DstPort, probe.dst_port.unwrap_or(0).into()),
            (
                Field::Detail,
                probe.detail.unwrap_or(probe.usual_detail()).into(),
            ),
            (Field::Ttl, probe.ttl.unwrap_or(USUAL_TTL).into()),
        ];
        for (field, number) in fields {
            numbers[field as usize] = number;
        }
        Some(numbers)
    }

    /// A probe in the form that [`Set::at`] takes; `None` if the router has no such port.
    pub fn point(&self, probe: &Probe) -> Option<Point> {
        let mut point = self.numbers(probe)?;
        for field in [Field::Src, Field::Dst, Field::Place] {
            if let Some(numbering) = self.space.shared().numbering(probe.family(), field) {
                point[field as usize] = numbering.code_of(point[field as usize]);
            }
        }
        Some(point)
    }
}

impl Fate<'_> {
    /// The headers of a probe after NAT, unless they hang on a free variable.
    pub fn translated(&self, router: &Router, probe: &Probe) -> Option<Headers> {
        let (numbers, point) = (router.numbers(probe)?, router.point(probe)?);
        let family = probe.family();
        let pass = self.passes.iter().find(|pass| pass.family == family)?;
        // Only the values of the free variables count under which the packet is not dropped, if there are any.
        let arrives = pass.gone.at(&point).complement();
        let settle = |cases: &Cases<Value>| -> Option<u128> {
            let mut found = None;
            for (value, set) in cases.iter() {
                let when = set.at(&point);
                if when.is_empty() || !(arrives.is_empty() || when.intersects(&arrives)) {
                    continue;
                }
                let number = match *value {
                    Value::Field(field) => numbers[field as usize],
                    Value::Fixed(number) => number,
                    Value::Moved {
                        field, from, first, ..
                    } => numbers[field as usize] - from + first,
                    Value::Chosen { .. } => return None,
                };
                if *found.get_or_insert(number) != number {
                    return None;
                }
            }
            found
        };
        let (src, dst) = (pass.packets.end(End::Src), pass.packets.end(End::Dst));
        let mut headers = Headers {
            src: router.shown(family, settle(&src.address)?),
            dst: router.shown(family, settle(&dst.address)?),
            src_port: None,
            dst_port: None,
        };
        if has_ports(probe.protocol) {
            headers.src_port = Some(settle(&src.port)? as u16);
            headers.dst_port = Some(settle(&dst.port)? as u16);
        }
        Some(headers)
    }
}
