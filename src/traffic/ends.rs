//! The ends of an expectation, as sets of packets. An end that names nothing is an error, never an empty set.

use std::collections::BTreeSet;

use super::view::View;
use crate::base::text::{Name, Printable};
use crate::desired::{Choice, Claim, End, EndKind, Hosts};
use crate::error::{Code, Error, Result, suggest};
use crate::flow::Set;
use crate::model::Id;
use crate::net::rows::enabled;
use crate::net::{Addresses, Family, Interface, menu};

pub fn names_nothing(end: &End, why: &str, remedy: impl Into<String>) -> Error {
    let message = format!("`{}` names nothing: {why}", Printable(&end.label));
    Error::new(Code::MissingReference, message, remedy).at(&end.place)
}

fn union_of(all: &[Addresses]) -> Addresses {
    let mut union = Addresses::default();
    for addresses in all {
        union = union.union(addresses);
    }
    union
}

/// The addresses that a choice leaves.
fn chosen(choice: &Choice<Addresses>) -> Addresses {
    let only = if choice.only.is_empty() {
        Addresses::all()
    } else {
        union_of(&choice.only)
    };
    only.without(&union_of(&choice.except))
}

impl View<'_> {
    /// The interface of this name, and the members of the interface list of this name.
    fn named(&self, name: &Name, end: &End) -> Result<Vec<Id>> {
        let net = self.net();
        let interface = net.interface_named(name.as_bytes()).map(|it| it.id);
        let members = net.interface_list(name.as_bytes());
        if interface.is_none() && members.is_none() {
            let lists = net.model.rows(menu::LISTS);
            let mut known: Vec<String> = lists.map(|row| row.fields.str("name").into()).collect();
            known.extend(net.interfaces().iter().map(|it| it.name.to_string()));
            known.extend(["router", "internet", "any"].map(String::from));
            let usual = if net.has_address_list(name.as_bytes()) {
                format!(
                    "For the address list, write `{{address-list: {}}}`.",
                    Printable(name)
                )
            } else {
                "An end is an interface, an interface list, an address, `router`, `internet` or `any`.".into()
            };
            let remedy = suggest(name, known.iter().map(String::as_str), usual);
            let why = format!(
                "there is no interface or interface list `{}`",
                Printable(name)
            );
            return Err(names_nothing(end, &why, remedy));
        }
        Ok(members.into_iter().flatten().chain(interface).collect())
    }

    /// The interfaces that `hosts` are behind. Unless some are named, those are all that are routed.
    fn interfaces_of(&self, hosts: &Hosts, end: &End) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for name in &hosts.interfaces.only {
            ids.extend(self.named(name, end)?);
        }
        if hosts.interfaces.only.is_empty() {
            let all = self.net().interfaces().iter();
            ids.extend(all.filter(|it| it.is_routed()).map(|it| it.id));
        }
        for name in &hosts.interfaces.except {
            let excepted = self.named(name, end)?;
            ids.retain(|id| !excepted.contains(id));
        }
        if ids.is_empty() {
            let remedy = "Add a member to the list, or remove the expectation.";
            return Err(names_nothing(end, "no interface is in it", remedy));
        }
        Ok(ids)
    }

    /// The packets that the address lists of `hosts` leave. `members` gives those of one list.
    fn in_lists(&self, hosts: &Hosts, end: &End, members: impl Fn(&[u8]) -> Set) -> Result<Set> {
        let lists = &hosts.address_lists;
        for name in lists.only.iter().chain(&lists.except) {
            if !self.net().has_address_list(name.as_bytes()) {
                let why = format!("there is no address list `{}`", Printable(name));
                let remedy = "Check its spelling, or give it an entry.";
                return Err(names_nothing(end, &why, remedy));
            }
        }
        let space = self.space();
        let union = |names: &[Name]| space.union(names.iter().map(|it| members(it.as_bytes())));
        let only = if lists.only.is_empty() {
            space.all()
        } else {
            union(&lists.only)
        };
        Ok(only - &union(&lists.except))
    }

    pub fn uplinks(&self) -> Vec<Id> {
        let mut uplinks = Family::BOTH.map(|it| self.router.uplinks(it)).concat();
        uplinks.sort_unstable();
        uplinks.dedup();
        uplinks
    }

    /// What the internet sends, through each uplink of its family.
    pub fn sent_by_internet(&self) -> Set {
        let space = self.space();
        let mut entering = space.none();
        for family in Family::BOTH {
            let uplinks = self.router.uplinks(family).into_iter();
            let uplinks = space.union(uplinks.map(|id| self.router.entering(id)));
            entering |= &(uplinks & &space.family(family));
        }
        entering & &space.src(&self.router.internet())
    }

    /// What the hosts behind an interface send. Where the router has no address, as in a VLAN that it only switches,
    /// they may have any.
    fn sent_through(&self, id: Id) -> Set {
        let space = self.space();
        let answered = self.router.answered_through(id);
        let has_addresses = !answered.is_subset(&space.src(&Addresses::link_local()));
        let sources = if has_addresses {
            answered
        } else {
            space.src(&Addresses::unicast())
        };
        self.router.entering(id) & &sources
    }

    /// What the hosts behind a bridge port send, each in the VLAN that its address belongs to.
    fn sent_through_port(&self, port: Id) -> Set {
        let mut sets = Vec::new();
        for taker in BTreeSet::from_iter(self.router.taking(port)) {
            sets.push(self.router.entering(taker) & &self.router.answered_through(taker));
        }
        let routed = self.space().union(sets) & &self.router.entering(port);
        if routed.is_empty() {
            self.sent_through(port)
        } else {
            routed
        }
    }

    /// What IPv6 hosts send to the router from the addresses that they give themselves, and so need no network for.
    fn sent_on_link(&self, id: Id) -> Set {
        let (space, model) = (self.space(), self.net().model);
        let menus = [Family::V6.address(), Family::V6.dhcp_client()];
        if menus
            .iter()
            .all(|path| enabled(model, path).next().is_none())
        {
            return space.none();
        }
        (self.router.entering(id) & &space.src(&Addresses::link_local())) - &space.switched()
    }

    /// The packets that come from `end`.
    pub fn sent_by(&self, end: &End, claim: Claim) -> Result<Set> {
        let space = self.space();
        let hosts = match &end.kind {
            EndKind::Hosts(hosts) => hosts,
            EndKind::Internet | EndKind::Router => {
                let packets = self.sent_by_internet();
                if packets.is_empty() {
                    return Err(no_internet(end));
                }
                return Ok(packets);
            }
        };
        let lists = self.in_lists(hosts, end, |name| self.router.src_in_list(name))?;
        let names_interfaces = !hosts.interfaces.only.is_empty();
        // "From this address on that interface" is meant even if the address is forged. An `allow` for a list is only
        // about those of its members that could be answered there.
        let names_sources = !hosts.addresses.only.is_empty()
            || (!hosts.address_lists.only.is_empty() && claim != Claim::Allow);
        let mut entering = Vec::new();
        for id in self.interfaces_of(hosts, end)? {
            let is_port = self
                .net()
                .interface(id)
                .is_some_and(|it| it.master.is_some());
            entering.push(match (names_interfaces, names_sources) {
                (true, true) => self.router.entering(id),
                (true, false) if claim == Claim::Allow && is_port => self.sent_through_port(id),
                (true, false) => self.sent_through(id),
                (false, _) => self.router.entering(id) & &self.router.answered_through(id),
            });
            if claim != Claim::Allow {
                entering.push(self.sent_on_link(id));
            }
        }
        let packets = space.union(entering) & &space.src(&chosen(&hosts.addresses)) & &lists;
        if packets.is_empty() {
            let why = "no port that is enabled leads to the router from such a host";
            let remedy = "Check its addresses, and that a port carries its interface. For a source that does not \
                          belong where it enters, give both `interface` and `address`.";
            return Err(names_nothing(end, why, remedy));
        }
        Ok(packets)
    }

    /// The packets that would come from `end`, if a client dialled in and got `interface`.
    pub fn sent_by_newcomer(&self, end: &End, interface: &Interface) -> Result<Set> {
        let EndKind::Hosts(hosts) = &end.kind else {
            return Ok(self.space().none());
        };
        let is_in = |lists: &[Name]| {
            lists
                .iter()
                .any(|it| interface.lists.contains(it.as_bytes()))
        };
        let Choice { only, except } = &hosts.interfaces;
        if is_in(except) || !(only.is_empty() || is_in(only)) {
            return Ok(self.space().none());
        }
        let lists = self.in_lists(hosts, end, |name| self.router.src_in_list(name))?;
        Ok(self.space().src(&chosen(&hosts.addresses)) & &lists)
    }

    /// The packets that arrive at `end`, by whatever address they were dialled.
    pub fn arriving_at(&self, end: &End) -> Result<Set> {
        let (space, fate) = (self.space(), &self.fate);
        let leaving = |ids: Vec<Id>| space.union(ids.into_iter().map(|id| fate.to_interface(id)));
        let hosts = match &end.kind {
            EndKind::Router => return Ok(fate.to_router()),
            EndKind::Internet if self.router.internet().is_empty() => return Err(no_internet(end)),
            EndKind::Internet => {
                return Ok(leaving(self.uplinks()) & &fate.ending_at(&self.router.internet()));
            }
            EndKind::Hosts(hosts) => hosts,
        };
        let mut packets =
            self.in_lists(hosts, end, |name| fate.ending_in_list(&self.router, name))?;
        if !hosts.addresses.is_open() {
            packets &= &fate.ending_at(&chosen(&hosts.addresses));
        }
        Ok(if hosts.interfaces.is_open() {
            packets & &fate.to_anywhere()
        } else {
            packets & &leaving(self.interfaces_of(hosts, end)?)
        })
    }

    /// The packets that are routed out of a bridge port which `end` names, and which does not let their answers in.
    pub fn unheard_at(&self, end: &End) -> Result<Set> {
        let mut unheard = self.space().none();
        if let EndKind::Hosts(hosts) = &end.kind
            && !hosts.interfaces.only.is_empty()
        {
            let named = self.interfaces_of(hosts, end)?;
            for (out, packets) in self.fate.forwarded.iter() {
                if self
                    .net()
                    .links
                    .deaf_exits(*out)
                    .iter()
                    .any(|port| named.contains(port))
                {
                    unheard |= packets;
                }
            }
        }
        Ok(unheard)
    }

    /// The packets that dial `end` by its own addresses.
    pub fn dialling(&self, end: &End) -> Result<Set> {
        let space = self.space();
        let hosts = match &end.kind {
            EndKind::Router => return Ok(self.dialling_router()),
            EndKind::Internet => return Ok(space.dst(&self.router.internet())),
            EndKind::Hosts(hosts) => hosts,
        };
        let mut addresses = chosen(&hosts.addresses);
        let names_addresses =
            !hosts.addresses.only.is_empty() || !hosts.address_lists.only.is_empty();
        if !names_addresses || !hosts.interfaces.is_open() {
            let mut behind = Addresses::default();
            for id in self.interfaces_of(hosts, end)? {
                let answered = self.router.answered_through(id).sources();
                behind = behind.union(&answered.without(&Addresses::link_local()));
            }
            if behind.is_empty() {
                behind = Addresses::unicast();
            }
            addresses = addresses.intersection(&behind);
        }
        // A prefix stands for its hosts, and not for its broadcast address or the router.
        let others = self.router.hosts_among(&addresses);
        if !others.is_empty() {
            addresses = others;
        }
        let lists = self.in_lists(hosts, end, |name| {
            space.dst(&self.router.src_in_list(name).must().sources())
        })?;
        Ok(space.dst(&addresses) & &lists)
    }

    /// The packets that dial the router by its addresses on the interface that they enter, or else by any of them.
    pub fn dialling_router(&self) -> Set {
        let space = self.space();
        let mut dialling = space.none();
        for family in Family::BOTH {
            let (mut near, mut served) = (Vec::new(), Vec::new());
            for address in self.net().addresses(family) {
                if !Addresses::link_local().contains(address.own) {
                    let entering = self.router.entering(address.interface);
                    near.push(&entering & &space.dst(&address.own.into()));
                    served.push(entering);
                }
            }
            let any = space.dst(
                &self
                    .router
                    .own_addresses()
                    .without(&Addresses::link_local()),
            );
            let far = (any & &space.family(family)) - &space.union(served);
            dialling |= &(space.union(near) | &far);
        }
        dialling
    }
}

fn no_internet(end: &End) -> Error {
    let remedy =
        "Name the interface instead. One that is called `internet` is `{interface: internet}`.";
    names_nothing(end, "the router has no default route", remedy)
}
