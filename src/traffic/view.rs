//! One model with the fate of every new connection worked out, and where the files declare its rows.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};

use super::words;
use crate::base::text::Name;
use crate::catalog::Menu;
use crate::error::Span;
use crate::flow::{Fate, Parts, Probe, Reply, Router, Set, Space, TooLarge};
use crate::model::Id;
use crate::net::{self, Interface, Net, RuleRef, Way};

/// Where the files declare rows, by menu and id.
#[derive(Debug, Clone, Default)]
pub struct Places(HashMap<(Name, Id), Span>);

impl Places {
    /// Whether a line or a finding may point to a row of the menu. An address list has too many to keep.
    pub fn are_kept_for(menu: &Menu) -> bool {
        let is_dhcp = menu.path.starts_with("/ip/dhcp-server") || menu.path == "/ip/pool";
        is_dhcp || (net::can_affect_traffic(&menu.path) && menu.list_field().is_none())
    }

    pub fn insert(&mut self, menu: &Menu, id: Id, place: &Span) {
        if Self::are_kept_for(menu) {
            self.0.insert((menu.path.clone(), id), place.clone());
        }
    }

    pub fn get(&self, menu: &str, id: Id) -> Option<&Span> {
        self.0.get(&(menu.into(), id))
    }

    pub fn of_rule(&self, rule: &RuleRef) -> Option<&Span> {
        self.get(rule.menu, rule.id())
    }

    /// `` `forward: printer` (office.yaml:41) ``. Labels do not tell the families apart, so an IPv6 rule says so.
    pub fn cite(&self, rule: &RuleRef) -> String {
        let family = if rule.menu.starts_with("/ipv6") {
            "IPv6 "
        } else {
            ""
        };
        let label = rule.label();
        match self.of_rule(rule) {
            Some(place) => format!("{family}`{label}` ({}:{})", place.file(), place.line()),
            None => format!("{family}`{label}`"),
        }
    }
}

/// Once the space is past its budget every set is junk, so whoever concludes anything checks the space last.
pub struct View<'a> {
    pub router: Router<'a>,
    pub fate: Fate<'a>,
    /// The packets that open a connection. `fate` may have others too.
    pub openers: Set,
    reply: OnceCell<Reply>,
    as_hosts_send: OnceCell<Set>,
    redirected: OnceCell<Set>,
    /// The words for the services that have been asked about.
    services: RefCell<HashMap<Set, Vec<String>>>,
    dial_ins: OnceCell<Vec<(&'a Interface<'a>, View<'a>)>>,
}

impl<'a> View<'a> {
    pub fn new(net: &'a Net<'a>, space: &Space) -> Result<Self, TooLarge> {
        let router = Router::new(net, space);
        let fate = router.follow(&space.new_connections())?;
        Ok(Self::of(router, fate))
    }

    /// Also follows the packets that open no connection and belong to none, such as a TCP packet with SYN and FIN.
    /// Without them, a plan that removes `drop invalid` would seem to do nothing.
    pub fn with_strays(net: &'a Net<'a>, space: &Space) -> Result<Self, TooLarge> {
        let router = Router::new(net, space);
        let fate = router.follow(&space.all())?;
        Ok(Self::of(router, fate))
    }

    fn of(router: Router<'a>, fate: Fate<'a>) -> Self {
        Self {
            openers: router.space.new_connections(),
            router,
            fate,
            reply: OnceCell::new(),
            as_hosts_send: OnceCell::new(),
            redirected: OnceCell::new(),
            services: RefCell::default(),
            dial_ins: OnceCell::new(),
        }
    }

    /// For each kind of client that may dial in, a view of its new connections alone.
    pub fn dial_ins(&self) -> &[(&'a Interface<'a>, Self)] {
        self.dial_ins.get_or_init(|| {
            let (net, space) = (self.net(), self.space());
            let sent = &self.openers & &space.src(&net.dial_in_addresses());
            let mut views = Vec::new();
            for interface in &net.dial_ins {
                if let Ok(fate) = self.router.follow_newcomer(interface, &sent) {
                    views.push((interface, Self::of(self.router.clone(), fate)));
                }
            }
            views
        })
    }

    pub fn net(&self) -> &'a Net<'a> {
        self.router.net
    }

    pub fn space(&self) -> &Space {
        &self.router.space
    }

    /// What becomes of the replies. Many questions do without, so it is worked out when first asked for.
    pub fn reply(&self) -> &Reply {
        self.reply.get_or_init(|| {
            self.router.reply(&self.fate).unwrap_or_else(|_| Reply {
                returned: self.space().none(),
                lost: Parts::default(),
                steps: Vec::new(),
            })
        })
    }

    /// The packets that hosts would send: to a neighbour directly, to anyone else through the router, and tagged as their
    /// port answers them.
    ///
    /// An access port also takes frames that are tagged with its own VLAN, and even ones with a second tag inside. Those
    /// get no reply. A `deny` must hold for them, but an `allow` need not.
    pub fn as_hosts_send(&self) -> &Set {
        self.as_hosts_send.get_or_init(|| {
            let mut answered = HashSet::default();
            for way in self.net().ways() {
                if let (Ok(end), None) = (way.climb.end, way.climb.no_way_back) {
                    answered.insert((way.place.port, end));
                }
            }
            let is_odd = |way: &Way| {
                let is_needless = way
                    .climb
                    .end
                    .is_ok_and(|end| answered.contains(&(way.place.port, end)));
                way.climb.no_way_back.is_some() && (is_needless || way.place.tags.len() > 1)
            };
            // A VRRP or MACVLAN interface takes only the frames for its own MAC address.
            let is_shared = |way: &Way| self.router.segment_of(way.place.port) != way.place.port;
            let passing_by = self.router.going(is_shared) & &self.space().switched();
            self.router.as_hosts_send() - &self.router.going(is_odd) - &passing_by
        })
    }

    /// Those of `packets` that hosts usually send, or all if there are no such ones.
    pub fn likeliest(&self, packets: &Set) -> Set {
        let usual = packets & &self.space().ordinary() & self.as_hosts_send();
        if usual.is_empty() {
            packets.clone()
        } else {
            usual
        }
    }

    /// The frames for a neighbour on a network that has one port. They stay on the far side of that port.
    pub fn among_neighbours(&self) -> Set {
        let links = &self.net().links;
        let has_one_port = |end| links.exits(end).is_none_or(|ports| ports.len() <= 1);
        let unswitched = |way: &Way| !way.is_switched && way.climb.end.is_ok_and(has_one_port);
        self.router.going(unswitched) & &self.space().switched()
    }

    /// The services of `packets` as a line lists them, unless their ports may come from a secret.
    pub fn services_of(&self, packets: &Set) -> Vec<String> {
        let mut known = self.services.borrow_mut();
        let services = known
            .entry(packets.same_services())
            .or_insert_with_key(|dialled| words::services(self.space(), dialled));
        if self.net().has_secret_values() && services.iter().any(|item| item.contains('/')) {
            return vec!["some".into()];
        }
        services.clone()
    }

    /// One of `packets`, unless it would give away a secret.
    pub fn example_of(&self, packets: &Set) -> Option<Probe> {
        if self.net().has_secret_values() {
            return None;
        }
        self.router.example(&self.likeliest(packets))
    }

    /// The packets whose destination some rule translates.
    pub fn redirected(&self) -> Set {
        let translated = self.fate.dst_nat.iter().map(|(_, set)| set.clone());
        self.redirected
            .get_or_init(|| self.space().union(translated))
            .clone()
    }
}
