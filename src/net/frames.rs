//! Layer 2: from the place where a frame enters, through bonds, bridges and VLANs, to a layer-3 interface.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::bridges::{self, Members};
use super::interfaces::{DEEPEST, Interface, Interfaces};
use super::ranges::Ranges;
use super::rows::number;
use crate::model::{Id, Model};

const HIGHEST_VLAN: u16 = 4094;

/// Frames with more tags than this are not followed.
const MOST_TAGS: usize = 2;

const TAG_BITS: usize = 12;

/// Where a frame is seen from outside.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub port: Id,
    /// The outermost comes last.
    pub tags: Vec<u16>,
}

impl Place {
    pub const HIGHEST_NUMBER: u128 = (1 << (64 + TAG_BITS * MOST_TAGS)) - 1;

    /// The port, then the tags with the outermost lowest, so that a range of VLANs is a range of numbers.
    pub fn number(&self) -> u128 {
        let mut tags = 0;
        for tag in &self.tags {
            tags = tags << TAG_BITS | u128::from(*tag);
        }
        u128::from(self.port.0) << (TAG_BITS * MOST_TAGS) | tags
    }

    pub fn from_number(number: u128) -> Self {
        let mut tags = Vec::new();
        for depth in (0..MOST_TAGS).rev() {
            let tag = (number >> (TAG_BITS * depth) & 0xFFF) as u16;
            if tag != 0 {
                tags.push(tag);
            }
        }
        let port = Id((number >> (TAG_BITS * MOST_TAGS)) as u64);
        Self { port, tags }
    }
}

/// What stops a frame, or its reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Removed,
    Disabled(Id),
    Loop(Id),
    NotAdmitted {
        bridge: Id,
        port: Id,
        is_tagged: bool,
    },
    NotSent {
        bridge: Id,
        port: Id,
        vlan: u16,
        is_tagged: bool,
    },
    BridgeNotMember {
        bridge: Id,
        vlan: u16,
    },
    NoVlanInterface {
        parent: Id,
        vlan: u16,
    },
}

/// A bridge that a frame gets into.
#[derive(Debug, Clone, Copy)]
pub struct Crossing {
    pub bridge: Id,
    pub port: Id,
    /// `None` if the bridge does not filter VLANs.
    pub vlan: Option<u16>,
}

/// The way of a frame from its place upwards.
#[derive(Debug, Clone)]
pub struct Climb {
    /// The interfaces that it gets to, from the port on.
    pub crossed: Vec<Id>,
    /// The VLANs that were looked up on the way.
    pub vlans: Vec<u16>,
    pub bridges: Vec<Crossing>,
    /// The layer-3 interface that takes it.
    pub end: Result<Id, Stop>,
    /// Why a reply would not leave as the frame came.
    pub no_way_back: Option<Stop>,
}

/// Places whose frames all go the same way.
#[derive(Debug, Clone)]
pub struct Way {
    /// The first of them. The others differ only in their outer tag.
    pub place: Place,
    /// The first and the last, by [`Place::number`].
    pub numbers: (u128, u128),
    pub climb: Climb,
    /// Whether a frame for another host would leave by some other port.
    pub is_switched: bool,
}

/// How the interfaces pass frames to each other.
pub struct Links<'a> {
    pub interfaces: Interfaces<'a>,
    members: Members,
    /// By parent, the VLAN interfaces and their ids.
    vlans: HashMap<Id, HashMap<u16, Id>>,
}

impl<'a> Links<'a> {
    pub fn new(model: &'a Model, is_export: bool) -> Self {
        let interfaces = Interfaces::new(model, is_export);
        let mut vlans: HashMap<Id, HashMap<u16, Id>> = HashMap::default();
        for vlan in &interfaces.all {
            if let (Some(parent), Some(id)) = (vlan.parent, vlan.vlan_id) {
                let siblings = vlans.entry(parent).or_default();
                if vlan.is_enabled || !siblings.contains_key(&id) {
                    siblings.insert(id, vlan.id);
                }
            }
        }
        Self {
            members: bridges::members(model, &interfaces),
            interfaces,
            vlans,
        }
    }

    /// Follows a frame from `place` up to the interface that takes it at layer 3.
    pub fn climb(&self, place: &Place) -> Climb {
        let mut climb = Climb {
            crossed: Vec::new(),
            vlans: Vec::new(),
            bridges: Vec::new(),
            end: Err(Stop::Removed),
            no_way_back: None,
        };
        climb.end = self.follow(place, &mut climb);
        climb
    }

    fn follow(&self, place: &Place, climb: &mut Climb) -> Result<Id, Stop> {
        let mut next = place.port;
        let mut tags = place.tags.clone();
        while climb.crossed.len() < DEEPEST {
            let here = self.interfaces.get(next).ok_or(Stop::Removed)?;
            climb.crossed.push(here.id);
            if !here.is_enabled {
                return Err(Stop::Disabled(here.id));
            }
            if let Some(master) = here.master.and_then(|id| self.interfaces.get(id)) {
                if master.kind == "bridge"
                    && master.is_enabled
                    && let Err(stop) = self.cross(master.id, here.id, &mut tags, climb)
                {
                    climb.crossed.push(master.id);
                    return Err(stop);
                }
                next = master.id;
            } else if let Some(vlan) = tags.pop() {
                climb.vlans.push(vlan);
                let taker = self.vlans.get(&here.id).and_then(|vlans| vlans.get(&vlan));
                next = *taker.ok_or(Stop::NoVlanInterface {
                    parent: here.id,
                    vlan,
                })?;
            } else {
                return Ok(here.id);
            }
        }
        Err(Stop::Loop(next))
    }

    /// Takes a frame through a bridge to the CPU, and leaves in `tags` those that it has there.
    fn cross(
        &self,
        bridge: Id,
        port: Id,
        tags: &mut Vec<u16>,
        climb: &mut Climb,
    ) -> Result<(), Stop> {
        let members = (
            self.members.get(&(bridge, port)),
            self.members.get(&(bridge, bridge)),
        );
        let (Some(member), Some(own)) = members else {
            climb.bridges.push(Crossing {
                bridge,
                port,
                vlan: None,
            });
            return Ok(());
        };
        let tag = if member.stacks_tags { None } else { tags.pop() };
        let (vlan, is_tagged) = (tag.unwrap_or(member.pvid), tag.is_some());
        climb.vlans.push(vlan);
        if !member.admits(is_tagged) {
            return Err(Stop::NotAdmitted {
                bridge,
                port,
                is_tagged,
            });
        }
        let sends_tagged = member.sends_tagged(vlan);
        if sends_tagged != Some(is_tagged) {
            let stop = Stop::NotSent {
                bridge,
                port,
                vlan,
                is_tagged,
            };
            if sends_tagged.is_none() && member.filters_ingress {
                return Err(stop);
            }
            climb.no_way_back.get_or_insert(stop);
        }
        climb.bridges.push(Crossing {
            bridge,
            port,
            vlan: Some(vlan),
        });
        let not_member = Stop::BridgeNotMember { bridge, vlan };
        let is_tagged_at_cpu = own.sends_tagged(vlan).ok_or(not_member)?;
        if is_tagged_at_cpu {
            tags.push(vlan);
        } else if vlan != own.pvid {
            climb.no_way_back.get_or_insert(not_member);
        }
        Ok(())
    }

    /// Whether a frame that got into a bridge may be sent on through its port `exit`.
    pub fn passes_on(&self, crossing: Crossing, exit: &Interface) -> bool {
        let horizon = |port: &Interface| number(&port.port?.fields, "horizon");
        let entry = self.interfaces.get(crossing.port).and_then(horizon);
        exit.master == Some(crossing.bridge)
            && exit.id != crossing.port
            && (entry.is_none() || entry != horizon(exit))
            && self.carries(exit, crossing.vlan)
    }

    /// Whether the frames of a VLAN leave by a bridge port. `None` is any frame of a bridge that does not filter.
    fn carries(&self, port: &Interface, vlan: Option<u16>) -> bool {
        let is_member = match (self.member(port), vlan) {
            (Some(member), Some(vlan)) => member.sends_tagged(vlan).is_some(),
            _ => true,
        };
        is_member && self.interfaces.is_up(port.id)
    }

    /// The bridge ports that the frames of a layer-3 interface leave by. `None` if it is not on a bridge.
    pub fn exits(&self, interface: Id) -> Option<Vec<Id>> {
        self.exits_where(interface, |_, _| true)
    }

    /// Those of them that send its frames out, and do not let the answers in.
    pub fn deaf_exits(&self, interface: Id) -> Vec<Id> {
        self.exits_where(interface, |port, vlan| self.is_deaf(port, vlan))
            .unwrap_or_default()
    }

    /// Whether a bridge port turns away the answers to the frames of a VLAN, or puts them into another.
    pub fn is_deaf(&self, port: &Interface, vlan: Option<u16>) -> bool {
        let member = self.member(port).zip(vlan);
        member.is_some_and(|(member, vlan)| !member.takes_back(vlan))
    }

    fn member(&self, port: &Interface) -> Option<&bridges::Member> {
        self.members.get(&(port.master?, port.id))
    }

    fn exits_where(
        &self,
        interface: Id,
        test: impl Fn(&Interface, Option<u16>) -> bool,
    ) -> Option<Vec<Id>> {
        let mut here = self.interfaces.get(interface)?;
        let mut tag = None;
        for _ in 0..DEEPEST {
            if here.kind == "bridge" {
                let own = self.members.get(&(here.id, here.id));
                let vlan = own.map(|own| tag.unwrap_or(own.pvid));
                let is_member = own
                    .zip(vlan)
                    .is_none_or(|(own, vlan)| own.sends_tagged(vlan).is_some());
                let ports = self.interfaces.slaves(here.id);
                let exits =
                    ports.filter(|port| is_member && self.carries(port, vlan) && test(port, vlan));
                return Some(exits.map(|port| port.id).collect());
            }
            tag = here.vlan_id.or(tag);
            here = self.interfaces.get(here.parent?)?;
        }
        None
    }

    /// The places whose frames a layer-3 interface takes and can answer, found from the interface downwards.
    pub fn places_of(&self, interface: Id) -> Vec<Place> {
        let (mut places, mut pending) = (Vec::new(), vec![(interface, Vec::new(), 0)]);
        while let Some((id, tags, depth)) = pending.pop() {
            let Some(here) = self
                .interfaces
                .get(id)
                .filter(|it| it.is_enabled && depth < DEEPEST)
            else {
                continue;
            };
            if self.is_port(here) {
                places.push(Place { port: id, tags });
            } else if let (Some(parent), Some(vlan)) = (here.parent, here.vlan_id) {
                pending.push((parent, [&tags[..], &[vlan]].concat(), depth + 1));
            } else {
                // A bridge that filters VLANs may have added or stripped the outer tag.
                let other = self
                    .members
                    .get(&(id, id))
                    .map(|own| match tags.split_last() {
                        Some((_, inner)) => inner.to_vec(),
                        None => vec![own.pvid],
                    });
                let slaves: Vec<&Interface> = self.interfaces.slaves(id).collect();
                for slave in slaves.iter().rev() {
                    pending.extend(
                        other
                            .iter()
                            .chain([&tags])
                            .map(|tags| (slave.id, tags.clone(), depth + 1)),
                    );
                }
            }
        }
        places.retain(|place| {
            let climb = self.climb(place);
            climb.end == Ok(interface) && climb.no_way_back.is_none()
        });
        places
    }

    /// Whether frames come into it from outside, and not from another interface.
    pub fn is_port(&self, interface: &Interface) -> bool {
        let is_on_top =
            interface.vlan_id.is_some() || self.interfaces.slaves(interface.id).next().is_some();
        !is_on_top && !matches!(interface.kind, "bridge" | "loopback" | "vrf")
    }

    /// Every way that a frame can get anywhere by.
    ///
    /// A layer-3 interface that no port leads to is its own place. It may have ports that the model does not show.
    pub fn ways(&self) -> Vec<Way> {
        let classes = self.vlan_classes();
        let mut ways = Vec::new();
        for port in self.interfaces.all.iter().filter(|it| self.is_port(it)) {
            self.explore(port.id, Vec::new(), 0, &mut ways);
            if port.master.is_some() || self.vlans.contains_key(&port.id) {
                for &(first, last) in &classes {
                    self.explore(port.id, vec![first], last - first, &mut ways);
                }
            }
        }
        let reached: HashSet<Id> = ways.iter().filter_map(|way| way.climb.end.ok()).collect();
        for interface in &self.interfaces.all {
            if interface.master.is_none()
                && !matches!(interface.kind, "loopback" | "vrf")
                && !reached.contains(&interface.id)
                && self.interfaces.is_up(interface.id)
            {
                self.explore(interface.id, Vec::new(), 0, &mut ways);
            }
        }
        ways
    }

    /// Adds the way from a place and the `more` VLANs after it, and those of frames with one more tag inside.
    fn explore(&self, port: Id, tags: Vec<u16>, more: u16, ways: &mut Vec<Way>) {
        let place = Place { port, tags };
        let climb = self.climb(&place);
        let is_switched = climb.bridges.iter().any(|crossing| {
            let mut exits = self.interfaces.slaves(crossing.bridge);
            exits.any(|exit| self.passes_on(*crossing, exit))
        });
        // A second tag that hides in the native VLAN of a bridge which filters VLANs is not followed.
        if let Ok(end) = climb.end
            && !self.members.contains_key(&(end, end))
            && (1..MOST_TAGS).contains(&place.tags.len())
            && let Some(inner) = self.vlans.get(&end)
        {
            for vlan in inner.keys().collect::<BTreeSet<_>>() {
                self.explore(port, [&[*vlan], &place.tags[..]].concat(), more, ways);
            }
        }
        if climb.end.is_ok() || is_switched {
            let first = place.number();
            ways.push(Way {
                place,
                numbers: (first, first + u128::from(more)),
                climb,
                is_switched,
            });
        }
    }

    /// The VLAN ids, cut into ranges of which no row tells one id from another.
    fn vlan_classes(&self) -> Vec<(u16, u16)> {
        let mut starts = BTreeSet::from([1, u128::from(HIGHEST_VLAN) + 1]);
        let ids = self.vlans.values().flat_map(HashMap::keys);
        let mentioned = self.members.values().flat_map(bridges::Member::mentioned);
        for (first, last) in ids
            .map(|id| (u128::from(*id), u128::from(*id)))
            .chain(mentioned)
        {
            starts.extend([first, last + 1]);
        }
        let valid = starts.range(1..=u128::from(HIGHEST_VLAN) + 1);
        let starts: Vec<u16> = valid.map(|start| *start as u16).collect();
        starts
            .windows(2)
            .map(|pair| (pair[0], pair[1] - 1))
            .collect()
    }
}

/// By layer-3 interface, the numbers of the places whose frames it takes.
pub fn places_by_interface(ways: &[Way]) -> Vec<(Id, Ranges)> {
    let mut places: indexmap::IndexMap<Id, Vec<(u128, u128)>> = indexmap::IndexMap::new();
    for way in ways {
        if let Ok(interface) = way.climb.end {
            places.entry(interface).or_default().push(way.numbers);
        }
    }
    let places = places.into_iter();
    places
        .map(|(interface, numbers)| (interface, numbers.into_iter().collect()))
        .collect()
}
