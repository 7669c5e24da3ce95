//! The interfaces of a router, the lists that hold them, and which is a slave of which.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::reads::menu::{
    BONDS, LISTS, MACVLAN, MEMBERS, PORTS, PPP_PROFILES, PPPOE_CLIENTS, VLANS, VRRP, VXLANS, WIFI,
};
use super::rows::{bytes, enabled, items, key, name_of, named, number, own_or_inherited};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, is_factory_name};
use crate::model::{Fields, Id, Model, Row};

/// No real stack of interfaces or lists is deeper; a loop is.
pub(super) const DEEPEST: usize = 8;

const BUILT_IN_LISTS: [&[u8]; 4] = [b"all", b"none", b"static", b"dynamic"];

/// A row of `/interface`.
#[derive(Debug, Clone)]
pub struct Interface<'a> {
    /// Of its row, so it outlasts a rename.
    pub id: Id,
    pub name: Text,
    /// Its `type`, such as `ether`.
    pub kind: &'a str,
    pub row: &'a Row,
    pub is_enabled: bool,
    /// The bridge or bond that it is a slave of.
    pub master: Option<Id>,
    /// The row that makes it a port of a bridge.
    pub port: Option<&'a Row>,
    /// What a VLAN, VRRP or MACVLAN interface runs on.
    pub parent: Option<Id>,
    pub vlan_id: Option<u16>,
    /// The interface lists that hold it, the built-in ones among them.
    pub lists: BTreeSet<Text>,
}

impl<'a> Interface<'a> {
    fn new(row: &'a Row) -> Self {
        Self {
            id: row.id,
            name: name_of(row),
            kind: row.fields.str("type"),
            row,
            is_enabled: row.fields.is_enabled(),
            master: None,
            port: None,
            parent: None,
            vlan_id: None,
            lists: BTreeSet::new(),
        }
    }

    /// Whether packets are routed from and to it, as they are not for a port of a bridge.
    pub fn is_routed(&self) -> bool {
        self.is_enabled && self.master.is_none() && self.kind != "loopback"
    }

    /// Whether a rule's `in-interface=NAME` means it.
    pub fn answers_to(&self, name: &[u8]) -> bool {
        answers_to(&self.name, self.kind, name)
    }

    /// Its name, and those of its lists.
    pub fn aliases(&self) -> impl Iterator<Item = &Text> {
        self.lists.iter().chain([&self.name])
    }

    /// Whether `field` names it, or a list that holds it.
    pub fn is_named_in(&self, fields: &Fields, field: &str) -> bool {
        items(fields, field).any(|item| item == self.name.as_bytes() || self.lists.contains(item))
    }
}

/// Whether a rule's `in-interface=NAME` means the interface that is called `own` and is of type `kind`.
pub fn answers_to(own: &Text, kind: &str, name: &[u8]) -> bool {
    match name {
        b"all-ethernet" => kind == "ether",
        b"all-vlan" => kind == "vlan",
        b"all-wireless" => matches!(kind, "wlan" | "wifi" | "cap"),
        b"all-ppp" => kind.ends_with("-in") || kind.ends_with("-out"),
        _ => own.as_bytes() == name,
    }
}

/// Interfaces that the router may have, now or later, without the model showing them.
static UNSEEN: LazyLock<[Row; 4]> = LazyLock::new(|| {
    let kinds = [
        ("ether", "no"),
        ("wifi", "no"),
        ("wifi", "yes"),
        ("l2tp-in", "yes"),
    ];
    kinds.map(|(kind, dynamic)| Row {
        id: Id::NONE,
        fields: Fields::from([("type", kind), ("dynamic", dynamic)]),
    })
});

/// All the interfaces, in the order of `/interface`.
pub struct Interfaces<'a> {
    model: &'a Model,
    pub all: Vec<Interface<'a>>,
    by_id: HashMap<Id, usize>,
    by_name: HashMap<Text, usize>,
    slaves: HashMap<Id, Vec<Id>>,
    down: HashSet<Id>,
}

impl<'a> Interfaces<'a> {
    pub fn new(model: &'a Model, is_export: bool) -> Self {
        let mut interfaces = Self {
            model,
            all: model
                .rows(INTERFACES)
                .map(|row| Interface::new(row))
                .collect(),
            by_id: HashMap::default(),
            by_name: HashMap::default(),
            slaves: HashMap::default(),
            down: HashSet::default(),
        };
        if is_export {
            interfaces.all.extend(untouched_ports(model));
        }
        let mut memberships: HashMap<&[u8], Vec<&[u8]>> = HashMap::default();
        for member in enabled(model, MEMBERS) {
            let lists = memberships.entry(bytes(&member.fields, "interface"));
            lists.or_default().push(bytes(&member.fields, "list"));
        }
        let composed = composed_lists(model);
        for (position, interface) in interfaces.all.iter_mut().enumerate() {
            interfaces.by_id.insert(interface.id, position);
            interfaces
                .by_name
                .entry(interface.name.clone())
                .or_insert(position);
            let direct = memberships
                .get(interface.name.as_bytes())
                .map_or(&[][..], Vec::as_slice);
            interface.lists = lists_holding(interface.row, direct, &composed);
        }
        interfaces.link_parents();
        interfaces.link_masters();
        for interface in &interfaces.all {
            if let Some(master) = interface.master {
                interfaces
                    .slaves
                    .entry(master)
                    .or_default()
                    .push(interface.id);
            }
        }
        interfaces.down = interfaces.find_down();
        interfaces
    }

    /// The interfaces that are disabled, and those that have nothing left to run on.
    fn find_down(&self) -> HashSet<Id> {
        let disabled = self.all.iter().filter(|it| !it.is_enabled);
        let mut down: HashSet<Id> = disabled.map(|it| it.id).collect();
        // Each round settles one more level of the stack.
        for _ in 0..DEEPEST {
            let known = down.len();
            for interface in &self.all {
                let carriers = self.carriers(interface);
                if !carriers.is_empty() && carriers.iter().all(|id| down.contains(id)) {
                    down.insert(interface.id);
                }
            }
            if down.len() == known {
                break;
            }
        }
        down
    }

    /// What an interface runs on. One of them is enough.
    fn carriers(&self, interface: &Interface) -> Vec<Id> {
        let (path, field) = match interface.kind {
            "bond" => (BONDS, "slaves"),
            "pppoe-out" => (PPPOE_CLIENTS, "interface"),
            _ => return Vec::from_iter(interface.parent),
        };
        let row = named(self.model, path, interface.name.as_bytes());
        let names = row.into_iter().flat_map(|row| items(&row.fields, field));
        // One that the model does not show may be up.
        let id_of = |name| self.named(name).map_or(Id::NONE, |it| it.id);
        names.map(id_of).collect()
    }

    fn link_parents(&mut self) {
        for path in [VLANS, VRRP, MACVLAN] {
            for row in self.model.rows(path) {
                let parent = self.named(bytes(&row.fields, "interface")).map(|it| it.id);
                if let Some(&position) = self.by_name.get(bytes(&row.fields, "name")) {
                    self.all[position].parent = parent;
                    self.all[position].vlan_id = number(&row.fields, "vlan-id");
                }
            }
        }
    }

    /// A bond comes before a bridge, and a port of its own before one that stems from a list.
    fn link_masters(&mut self) {
        let model = self.model;
        for bond in model.rows(BONDS) {
            for slave in items(&bond.fields, "slaves") {
                self.enslave(slave, bytes(&bond.fields, "name"), None);
            }
        }
        let joining = joining_by_themselves(model);
        // A dynamic port would outlive its cause here, so the list's row or the interface's own stands for it.
        let is_outdated = |port: &Fields| {
            let joins = joining.get(bytes(port, "interface"));
            port.is_true("dynamic")
                && (port.has("parent")
                    || joins.is_some_and(|it| it.as_bytes() != bytes(port, "bridge")))
        };
        let ports: Vec<&Row> = enabled(model, PORTS)
            .filter(|port| !is_outdated(&port.fields))
            .collect();
        for port in &ports {
            let bridge = bytes(&port.fields, "bridge");
            self.enslave(bytes(&port.fields, "interface"), bridge, Some(port));
        }
        for port in ports {
            let list = bytes(&port.fields, "interface");
            if self.by_name.contains_key(list) {
                continue;
            }
            let members: Vec<Text> = self
                .in_list(list)
                .map(|member| member.name.clone())
                .collect();
            for member in members {
                let bridge = bytes(&port.fields, "bridge");
                self.enslave(member.as_bytes(), bridge, Some(port));
            }
        }
        for (slave, bridge) in joining.iter().filter(|(_, bridge)| !bridge.is_empty()) {
            self.enslave(slave, bridge.as_bytes(), None);
        }
    }

    fn enslave(&mut self, slave: &[u8], master: &[u8], port: Option<&'a Row>) {
        let master = self.named(master).map(|master| master.id);
        if let Some(&position) = self.by_name.get(slave) {
            let slave = &mut self.all[position];
            if slave.master.is_none() && master != Some(slave.id) {
                slave.master = master;
                slave.port = port;
            }
        }
    }

    pub fn get(&self, id: Id) -> Option<&Interface<'a>> {
        self.by_id.get(&id).map(|position| &self.all[*position])
    }

    pub fn named(&self, name: &[u8]) -> Option<&Interface<'a>> {
        self.by_name.get(name).map(|position| &self.all[*position])
    }

    pub fn has_list(&self, name: &[u8]) -> bool {
        let lists = self.model.table(LISTS);
        BUILT_IN_LISTS.contains(&name) || lists.is_some_and(|lists| lists.named(name).is_some())
    }

    pub fn in_list<'s>(&'s self, list: &'s [u8]) -> impl Iterator<Item = &'s Interface<'a>> {
        self.all.iter().filter(move |it| it.lists.contains(list))
    }

    /// The ports of a bridge, or the members of a bond.
    pub fn slaves(&self, master: Id) -> impl Iterator<Item = &Interface<'a>> {
        let slaves = self.slaves.get(&master).into_iter().flatten();
        slaves.filter_map(|slave| self.get(*slave))
    }

    /// An interface, then its master, and so on.
    pub fn stack(&self, id: Id) -> Vec<&Interface<'a>> {
        let masters = std::iter::successors(self.get(id), |slave| self.get(slave.master?));
        masters.take(DEEPEST).collect()
    }

    /// The interface that acts for this one at layer 3: itself, unless it is a slave.
    pub fn acting<'s>(&'s self, interface: &'s Interface<'a>) -> &'s Interface<'a> {
        self.stack(interface.id).pop().unwrap_or(interface)
    }

    /// Whether it is enabled, and has something to run on that is up. Whether a cable is plugged in is not looked at.
    pub fn is_up(&self, id: Id) -> bool {
        self.by_id.contains_key(&id) && !self.down.contains(&id)
    }

    /// One of each kind of interface that may turn up: an untouched port, a radio, a client that dials in.
    pub fn unseen(&self) -> Vec<Interface<'a>> {
        let composed = composed_lists(self.model);
        let mut choices: BTreeSet<Vec<&[u8]>> = BTreeSet::from([Vec::new()]);
        for path in [
            PPP_PROFILES,
            "/interface/wifi/datapath",
            "/caps-man/datapath",
        ] {
            for row in self.model.rows(path) {
                choices.insert(items(&row.fields, "interface-list").collect());
            }
        }
        let mut unseen = Vec::new();
        for direct in choices {
            for row in UNSEEN.iter() {
                unseen.push(Interface {
                    lists: lists_holding(row, &direct, &composed),
                    ..Interface::new(row)
                });
            }
        }
        unseen
    }
}

/// By name, the bridge that a radio joins through its datapath, or a VXLAN interface through `bridge`, which may be
/// empty. An export does not show such a port.
fn joining_by_themselves(model: &Model) -> HashMap<&[u8], Text> {
    let mut joining = HashMap::default();
    for radio in model.rows(WIFI).map(|row| bytes(&row.fields, "name")) {
        if let Some(bridge) = own_or_inherited(model, WIFI, radio, "datapath.bridge") {
            joining.insert(radio, bridge);
        }
    }
    for tunnel in model.rows(VXLANS).map(|row| &row.fields) {
        joining.insert(bytes(tunnel, "name"), bytes(tunnel, "bridge").into());
    }
    joining
}

/// An export has a row for a port only if some setting of it was changed. The others show where rows name them.
fn untouched_ports<'a>(model: &Model) -> Vec<Interface<'a>> {
    let mut names: BTreeSet<&[u8]> = BTreeSet::new();
    for table in model.tables() {
        for field in table.menu().fields.values() {
            if field.name == "gateway" || field.refers_to(INTERFACES) {
                for item in table.rows().flat_map(|row| items(&row.fields, &field.name)) {
                    // `!ether2` and `fe80::1%ether2` name one too.
                    names.extend(item.rsplit(|byte| b"!%".contains(byte)).next());
                }
            }
        }
    }
    let mut ports = Vec::new();
    for name in names {
        let text = String::from_utf8_lossy(name);
        if is_factory_name(&text) && named(model, INTERFACES, name).is_none() {
            let kind = ["wlan", "wifi", "lte"]
                .into_iter()
                .find(|kind| text.starts_with(kind));
            ports.push(Interface {
                // Above every id of a row, and the same before and after a plan.
                id: Id(key(name) | 1 << 63),
                name: name.into(),
                kind: kind.unwrap_or("ether"),
                ..Interface::new(&UNSEEN[0])
            });
        }
    }
    ports
}

/// The lists that include others.
fn composed_lists(model: &Model) -> Vec<&Fields> {
    let lists = model.rows(LISTS).map(|list| &list.fields);
    lists.filter(|list| list.has("include")).collect()
}

/// A list is what it includes, less what it excludes, plus its own members.
fn lists_holding(interface: &Row, direct: &[&[u8]], composed: &[&Fields]) -> BTreeSet<Text> {
    let origin: &[u8] = if interface.fields.is_true("dynamic") {
        b"dynamic"
    } else {
        b"static"
    };
    let direct: HashSet<&[u8]> = direct.iter().copied().chain([b"all", origin]).collect();
    let mut lists = direct.clone();
    // Each round settles one more level of lists within lists.
    for _ in 0..composed.len() {
        let mut next = direct.clone();
        for list in composed {
            let is_in = |field| items(list, field).any(|other| lists.contains(other));
            if is_in("include") && !is_in("exclude") {
                next.insert(bytes(list, "name"));
            }
        }
        if next == lists {
            break;
        }
        lists = next;
    }
    lists.into_iter().map(Text::from).collect()
}
