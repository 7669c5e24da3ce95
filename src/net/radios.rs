//! The VLANs that Wi-Fi radios put their clients into.

use super::interfaces::Interface;
use super::ranges::Ranges;
use super::reads::menu::{WIFI, WIFI_ACCESS_LIST, WIRELESS};
use super::rows::{enabled, named, number, own_or_inherited};
use crate::model::{Model, Row};

/// The VLAN that a radio gives its clients, by its datapath or by the `vlan-mode` of the older `wireless` package.
pub fn radio_vlan(model: &Model, radio: &Interface) -> Option<u16> {
    let name = radio.name.as_bytes();
    if let Some(vlan) = own_or_inherited(model, WIFI, name, "datapath.vlan-id") {
        return vlan.as_str()?.parse().ok();
    }
    let row = named(model, WIRELESS, name)?;
    let tags = matches!(row.fields.str("vlan-mode"), "use-tag" | "use-service-tag");
    tags.then(|| number(&row.fields, "vlan-id").unwrap_or(1))
}

/// The other VLANs that the access list may give some clients of a radio.
pub fn access_list_vlans(model: &Model, radio: &Interface) -> Ranges {
    let applies = |row: &&Row| {
        matches!(row.fields.str("interface"), "" | "any")
            || radio.is_named_in(&row.fields, "interface")
    };
    let mut vlans = Ranges::default();
    if radio.kind == "wifi" {
        for row in enabled(model, WIFI_ACCESS_LIST).filter(applies) {
            if let Some(vlan) = number(&row.fields, "vlan-id") {
                vlans = vlans.union(&Ranges::one(vlan.into()));
            }
        }
    }
    vlans
}
