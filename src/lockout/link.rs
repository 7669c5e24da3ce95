//! Layer 2: from the port that a client is plugged into, up to the interface that has an address.

use foldhash::{HashMap, HashSet};

use super::{bytes, counts, enabled, items, name_of, named, number};
use crate::base::text::{HIDDEN, Text};
use crate::catalog::{INTERFACES, Version};
use crate::model::{Fields, Id, Model, Row};

pub const BRIDGES: &str = "/interface/bridge";
pub const PORTS: &str = "/interface/bridge/port";
pub const BRIDGE_VLANS: &str = "/interface/bridge/vlan";
pub const VLANS: &str = "/interface/vlan";
pub const BONDS: &str = "/interface/bonding";
pub const WIREGUARD: &str = "/interface/wireguard";
pub const PEERS: &str = "/interface/wireguard/peers";
pub const LISTS: &str = "/interface/list";
pub const MEMBERS: &str = "/interface/list/member";

/// No real stack of interfaces or lists is deeper; a loop is.
const DEEPEST: usize = 8;

/// From this release a VLAN interface on a bridge tags the bridge by itself.
const TAGS_ITSELF: Version = Version::new(7, 16);

/// Where frames enter. The port is held by id, so that it survives a rename.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct IngressPort {
    pub port: Id,
    /// The outermost comes last.
    pub tags: Vec<u16>,
}

/// The way of a frame through bonds, bridges and VLAN interfaces.
pub struct L2Path<'a> {
    /// From the port upwards, as far as the frames get.
    pub crossed: Vec<&'a Row>,
    /// The VLANs that were looked up on the way.
    pub vlans: Vec<u16>,
    /// The layer-3 interface, or what stops the frames.
    pub end: Result<&'a Row, String>,
}

/// Interfaces are rows of `/interface`.
pub struct Links<'a> {
    model: &'a Model,
    memberships: HashMap<&'a [u8], Vec<&'a [u8]>>,
}

/// Whether the interface list `list` holds `interface`; `None` if the tables that tell have not been read.
pub fn is_listed(model: &Model, interface: &[u8], list: &[u8]) -> Option<bool> {
    if !model.has_all_rows(LISTS) || !model.has_all_rows(MEMBERS) {
        return None;
    }
    let links = Links::new(model);
    Some(links.lists(links.named(interface)?).contains(list))
}

fn pvid(fields: &Fields) -> u16 {
    number(fields, "pvid").unwrap_or(1)
}

impl<'a> Links<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut memberships: HashMap<_, Vec<_>> = HashMap::default();
        for member in enabled(model, MEMBERS) {
            memberships
                .entry(bytes(&member.fields, "interface"))
                .or_default()
                .push(bytes(&member.fields, "list"));
        }
        Self { model, memberships }
    }

    pub fn named(&self, name: &[u8]) -> Option<&'a Row> {
        named(self.model, INTERFACES, name)
    }

    pub fn by_id(&self, id: Id) -> Option<&'a Row> {
        self.model.table(INTERFACES)?.get(id).map(|row| &**row)
    }

    /// The row of `interface` in the menu of its type, if that is `path`.
    pub fn own_row(&self, path: &str, interface: &Row) -> Option<&'a Row> {
        named(self.model, path, bytes(&interface.fields, "name"))
    }

    /// The interface lists that hold `interface`, the built-in ones among them.
    pub fn lists(&self, interface: &Row) -> HashSet<&'a [u8]> {
        let mut direct: HashSet<&[u8]> = self
            .memberships
            .get(bytes(&interface.fields, "name"))
            .into_iter()
            .flatten()
            .copied()
            .collect();
        direct.extend([
            &b"all"[..],
            if interface.fields.is_true("dynamic") {
                b"dynamic"
            } else {
                b"static"
            },
        ]);
        let mut lists = direct.clone();
        for _ in 0..DEEPEST {
            let holds =
                |list: &Row, field| items(&list.fields, field).any(|other| lists.contains(other));
            let including = enabled(self.model, LISTS)
                .filter(|list| holds(list, "include") && !holds(list, "exclude"));
            let next = including
                .map(|list| bytes(&list.fields, "name"))
                .chain(direct.iter().copied())
                .collect();
            if lists == next {
                break;
            }
            lists = next;
        }
        lists
    }

    /// Whether `field` names `interface`, or a list that holds it.
    fn mentions(&self, interface: &Row) -> impl Fn(&Fields, &str) -> bool {
        let lists = self.lists(interface);
        move |fields, field| {
            items(fields, field)
                .any(|item| item == bytes(&interface.fields, "name") || lists.contains(item))
        }
    }

    /// The bond or bridge that `interface` is a slave of, and for a bridge the port's row.
    pub fn master(&self, interface: &Row) -> Option<(&'a Row, Option<&'a Row>)> {
        let name = bytes(&interface.fields, "name");
        if let Some(bond) = self
            .model
            .rows(BONDS)
            .find(|bond| items(&bond.fields, "slaves").any(|slave| slave == name))
        {
            return Some((self.named(bytes(&bond.fields, "name"))?, None));
        }
        let mentions = self.mentions(interface);
        // A port that stems from a list would outlive its membership here, so the list's own row stands for it.
        let ports = enabled(self.model, PORTS)
            .filter(|port| !(port.fields.is_true("dynamic") && port.fields.has("parent")))
            .filter(|port| {
                mentions(&port.fields, "interface") && bytes(&port.fields, "bridge") != name
            });
        ports
            .filter_map(|port| Some((self.named(bytes(&port.fields, "bridge"))?, port)))
            .min_by_key(|(_, port)| bytes(&port.fields, "interface") != name)
            .map(|(bridge, port)| (bridge, Some(port)))
    }

    /// The interface that acts for `interface` at layer 3: itself, unless it is a slave.
    pub fn acting(&self, interface: &'a Row) -> &'a Row {
        let masters = std::iter::successors(Some(interface), |slave| Some(self.master(slave)?.0));
        masters.take(DEEPEST).last().unwrap_or(interface)
    }

    /// Follows frames from where they enter up to the interface that takes them at layer 3.
    pub fn l2_path(&self, ingress: &IngressPort) -> L2Path<'a> {
        let (mut crossed, mut vlans) = (Vec::new(), Vec::new());
        let end = self.follow(ingress, &mut crossed, &mut vlans);
        L2Path {
            crossed,
            vlans,
            end,
        }
    }

    fn follow(
        &self,
        ingress: &IngressPort,
        crossed: &mut Vec<&'a Row>,
        vlans: &mut Vec<u16>,
    ) -> Result<&'a Row, String> {
        let mut here = self
            .by_id(ingress.port)
            .ok_or("the interface that we come in through is removed")?;
        let mut tags = ingress.tags.clone();
        while crossed.len() < DEEPEST {
            crossed.push(here);
            if !here.fields.is_enabled() {
                return Err(format!("interface `{}` is disabled", name_of(here)));
            }
            if let Some((master, port)) = self.master(here) {
                if let Some((port, bridge)) = port.zip(self.filtering(master)) {
                    let tag = tags.pop();
                    vlans.push(tag.unwrap_or_else(|| pvid(&port.fields)));
                    let crossing = self.cross(here, port, master, bridge, tag);
                    if crossing.is_err() {
                        crossed.push(master);
                    }
                    tags.extend(crossing?);
                }
                here = master;
            } else if let Some(tag) = tags.pop() {
                vlans.push(tag);
                let takes_it = |vlan: &&Row| {
                    number(&vlan.fields, "vlan-id") == Some(tag)
                        && bytes(&vlan.fields, "interface") == bytes(&here.fields, "name")
                };
                let takers = self.model.rows(VLANS).map(|vlan| &**vlan).filter(takes_it);
                here = takers
                    .min_by_key(|vlan| !vlan.fields.is_enabled())
                    .and_then(|vlan| self.named(bytes(&vlan.fields, "name")))
                    .ok_or_else(|| {
                        format!(
                            "no VLAN interface on `{}` takes our frames in VLAN {}",
                            name_of(here),
                            self.shown(tag)
                        )
                    })?;
            } else {
                return Ok(here);
            }
        }
        Err(format!("interface `{}` is part of a loop", name_of(here)))
    }

    /// A VLAN's number for a message. It is computed from rows, so it is hidden if any of them has it from a secret.
    fn shown(&self, vlan: u16) -> String {
        let sources = [
            (VLANS, "vlan-id"),
            (PORTS, "pvid"),
            (BRIDGES, "pvid"),
            (BRIDGE_VLANS, "vlan-ids"),
        ];
        for (path, name) in sources {
            if self
                .model
                .rows(path)
                .any(|row| row.fields.get(name).is_some_and(Text::has_secret))
            {
                return HIDDEN.to_owned();
            }
        }
        vlan.to_string()
    }

    /// The settings of `interface`, if it is a bridge that filters VLANs.
    fn filtering(&self, interface: &Row) -> Option<&'a Fields> {
        self.own_row(BRIDGES, interface)
            .map(|row| &row.fields)
            .filter(|fields| fields.is_true("vlan-filtering"))
    }

    /// The tag with which a frame reaches the CPU through a filtering bridge, if the reply can leave as it came.
    fn cross(
        &self,
        slave: &Row,
        port: &Row,
        bridge: &Row,
        settings: &Fields,
        tag: Option<u16>,
    ) -> Result<Option<u16>, String> {
        let (slave_name, bridge_name) = (name_of(slave), name_of(bridge));
        let (refusing, kind) = match tag {
            Some(_) => ("admit-only-untagged-and-priority-tagged", "tagged"),
            None => ("admit-only-vlan-tagged", "untagged"),
        };
        if port.fields.str("frame-types") == refusing {
            return Err(format!(
                "port `{slave_name}` of bridge `{bridge_name}` does not admit our {kind} frames"
            ));
        }
        let vlan = tag.unwrap_or_else(|| pvid(&port.fields));
        // Dynamic rows follow from the others, and the model does not keep them up to date.
        let rows: Vec<&Row> = enabled(self.model, BRIDGE_VLANS)
            .filter(|row| {
                !row.fields.is_true("dynamic") && row.fields.get("bridge") == Some(&bridge_name)
            })
            .filter(|row| counts(row.fields.str("vlan-ids"), vlan))
            .collect();
        let is_tagged = |interface| {
            let mentions = self.mentions(interface);
            rows.iter().any(|row| mentions(&row.fields, "tagged"))
        };
        if is_tagged(slave) != tag.is_some() {
            return Err(format!(
                "bridge `{bridge_name}` filters VLANs and does not send VLAN {} {kind} to port `{slave_name}`",
                self.shown(vlan)
            ));
        }
        let is_native = vlan == pvid(settings);
        if is_tagged(bridge) || (!is_native && self.model.version >= TAGS_ITSELF) {
            Ok(Some(vlan))
        } else if is_native && settings.str("frame-types") != "admit-only-vlan-tagged" {
            Ok(None)
        } else {
            Err(format!(
                "bridge `{bridge_name}` filters VLANs and is not itself a member of VLAN {}",
                self.shown(vlan)
            ))
        }
    }

    /// Every place from which frames reach `interface`.
    pub fn ingresses(&self, interface: &Row) -> Vec<IngressPort> {
        let mut slaves: HashMap<Id, Vec<&Row>> = HashMap::default();
        for slave in enabled(self.model, INTERFACES) {
            if let Some((master, _)) = self.master(slave) {
                slaves.entry(master.id).or_default().push(slave);
            }
        }
        let (mut ingresses, mut pending) = (Vec::new(), vec![(interface, Vec::new(), 0)]);
        while let Some((here, tags, depth)) = pending.pop() {
            let mut descend = |lower, tags| {
                if depth < DEEPEST {
                    pending.push((lower, tags, depth + 1));
                }
            };
            if let Some(vlan) = self.own_row(VLANS, here) {
                if let Some(parent) = self.named(bytes(&vlan.fields, "interface")) {
                    descend(
                        parent,
                        tags.iter()
                            .copied()
                            .chain(number(&vlan.fields, "vlan-id"))
                            .collect(),
                    );
                }
            } else if let Some(slaves) = slaves.get(&here.id) {
                // A filtering bridge may have added or stripped the outer tag.
                let other = self
                    .filtering(here)
                    .map(|settings| match tags.split_last() {
                        Some((_, inner)) => inner.to_vec(),
                        None => vec![pvid(settings)],
                    });
                for slave in slaves.iter().rev() {
                    for tags in other.iter().chain([&tags]) {
                        descend(slave, tags.clone());
                    }
                }
            } else if !matches!(here.fields.str("type"), "bridge" | "loopback") {
                ingresses.push(IngressPort {
                    port: here.id,
                    tags,
                });
            }
        }
        ingresses.retain(|ingress| {
            self.l2_path(ingress)
                .end
                .is_ok_and(|end| end.id == interface.id)
        });
        ingresses
    }

    /// The name of `interface` and those of its lists.
    pub fn aliases(&self, interface: &Row) -> impl Iterator<Item = Text> {
        self.lists(interface)
            .into_iter()
            .map(Text::from)
            .chain([name_of(interface)])
    }
}
