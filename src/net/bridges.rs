//! The VLAN tables of the bridges that filter VLANs.

use foldhash::HashMap;

use super::interfaces::{Interface, Interfaces};
use super::radios::{access_list_vlans, radio_vlan};
use super::ranges::Ranges;
use super::reads::menu::{BRIDGE_VLANS, BRIDGES, VXLANS};
use super::rows::{bytes, enabled, is_off, items, named, number};
use crate::catalog::Version;
use crate::model::{Fields, Id, Model};

/// From this release a VLAN interface on a bridge makes the bridge a tagged member by itself.
const TAGS_ITSELF: Version = Version::new(7, 16);

/// A port of a bridge that filters VLANs, or the bridge's own way into its VLANs.
#[derive(Debug, Clone)]
pub struct Member {
    pub pvid: u16,
    admits_untagged: bool,
    admits_tagged: bool,
    /// Whether it turns away the frames of a VLAN that it is not a member of.
    pub filters_ingress: bool,
    /// Whether it puts its `pvid` on top of any tag that a frame has.
    pub stacks_tags: bool,
    tagged: Ranges,
    untagged: Ranges,
}

impl Member {
    fn new(settings: &Fields) -> Self {
        let frame_types = settings.str("frame-types");
        Self {
            pvid: number(settings, "pvid").unwrap_or(1),
            admits_untagged: frame_types != "admit-only-vlan-tagged",
            admits_tagged: frame_types != "admit-only-untagged-and-priority-tagged",
            filters_ingress: !is_off(settings, "ingress-filtering"),
            stacks_tags: settings.is_true("tag-stacking"),
            tagged: Ranges::default(),
            untagged: Ranges::default(),
        }
    }

    pub fn admits(&self, is_tagged: bool) -> bool {
        if is_tagged {
            self.admits_tagged
        } else {
            self.admits_untagged
        }
    }

    /// Whether the frames of `vlan` leave it with a tag; `None` if they do not leave it.
    pub fn sends_tagged(&self, vlan: u16) -> Option<bool> {
        if self.tagged.contains(vlan.into()) {
            return Some(true);
        }
        let is_native = vlan == self.pvid && self.admits_untagged;
        (is_native || self.untagged.contains(vlan.into())).then_some(false)
    }

    /// Whether the answer to a frame of `vlan` that has left by it gets back into that VLAN.
    pub fn takes_back(&self, vlan: u16) -> bool {
        match self.sends_tagged(vlan) {
            Some(true) => self.admits_tagged,
            Some(false) => self.admits_untagged && self.pvid == vlan,
            None => false,
        }
    }

    /// The VLANs that it treats in any special way.
    pub fn mentioned(&self) -> impl Iterator<Item = (u128, u128)> + '_ {
        let native = (self.pvid.into(), self.pvid.into());
        self.tagged
            .iter()
            .chain(self.untagged.iter())
            .chain([native])
    }
}

/// The members of all bridges that filter VLANs, by bridge and interface. A bridge is a member of itself.
pub type Members = HashMap<(Id, Id), Member>;

pub fn members(model: &Model, interfaces: &Interfaces) -> Members {
    let mut members = Members::default();
    let no_settings = Fields::default();
    for row in model.rows(BRIDGES) {
        if row.fields.is_true("vlan-filtering")
            && let Some(bridge) = interfaces.named(bytes(&row.fields, "name"))
        {
            members.insert((bridge.id, bridge.id), Member::new(&row.fields));
            for port in interfaces.slaves(bridge.id) {
                let settings = port.port.map_or(&no_settings, |row| &row.fields);
                let mut member = Member::new(settings);
                if let Some(tunnel) = named(model, VXLANS, port.name.as_bytes())
                    && tunnel.fields.has("bridge")
                {
                    member.pvid = number(&tunnel.fields, "bridge-pvid").unwrap_or(1);
                }
                members.insert((bridge.id, port.id), member);
            }
        }
    }
    if members.is_empty() {
        return members;
    }
    for (key, ranges) in listed_in(model, interfaces, "tagged") {
        if let Some(member) = members.get_mut(&key) {
            member.tagged = ranges.into_iter().collect();
        }
    }
    for (key, ranges) in listed_in(model, interfaces, "untagged") {
        if let Some(member) = members.get_mut(&key) {
            member.untagged = ranges.into_iter().collect();
        }
    }
    for radio in interfaces.all.iter().filter(|it| it.kind == "wifi") {
        if let Some(bridge) = radio.master
            && let Some(member) = members.get_mut(&(bridge, radio.id))
        {
            join_radio(model, radio, member);
        }
    }
    if model.version >= TAGS_ITSELF {
        for vlan in interfaces.all.iter().filter(|vlan| vlan.is_enabled) {
            if let (Some(bridge), Some(id)) = (vlan.parent, vlan.vlan_id)
                && let Some(own) = members.get_mut(&(bridge, bridge))
                && own.sends_tagged(id).is_none()
            {
                own.tagged = own.tagged.union(&Ranges::one(id.into()));
            }
        }
    }
    members
}

/// A radio joins the VLANs of its clients by itself.
///
/// One that came in through its datapath has no row in an export, and a plan leaves its dynamic rows out of date.
fn join_radio(model: &Model, radio: &Interface, member: &mut Member) {
    if let Some(vlan) = radio_vlan(model, radio) {
        if radio.port.is_none_or(|row| row.fields.is_true("dynamic")) {
            *member = Member::new(&Fields::default());
            member.pvid = vlan;
        } else if member.sends_tagged(vlan).is_none() {
            member.tagged = member.tagged.union(&Ranges::one(vlan.into()));
        }
    }
    let others = access_list_vlans(model, radio).without(&Ranges::one(member.pvid.into()));
    member.tagged = member.tagged.union(&others);
}

/// By bridge and interface, the VLANs whose rows have the interface in `field`.
fn listed_in(
    model: &Model,
    interfaces: &Interfaces,
    field: &str,
) -> HashMap<(Id, Id), Vec<(u128, u128)>> {
    let mut listed: HashMap<_, Vec<_>> = HashMap::default();
    for row in enabled(model, BRIDGE_VLANS).map(|row| &row.fields) {
        let bridge = interfaces.named(bytes(row, "bridge"));
        let (Some(bridge), Some(vlans)) = (bridge, Ranges::parse(row.str("vlan-ids"))) else {
            continue;
        };
        for name in items(row, field) {
            let meant = match interfaces.named(name) {
                Some(interface) => vec![interface],
                None => interfaces.in_list(name).collect(),
            };
            for interface in meant {
                // For a static port or a VXLAN interface, dynamic rows follow from the others, and a plan leaves them out of date.
                let is_dynamic_port = interface.kind != "vxlan"
                    && interface
                        .port
                        .is_some_and(|port| port.fields.is_true("dynamic"));
                if is_dynamic_port || !row.is_true("dynamic") {
                    listed
                        .entry((bridge.id, interface.id))
                        .or_default()
                        .extend(vlans.iter());
                }
            }
        }
    }
    listed
}
