//! The steps that can change where packets go in ways that the model does not follow.
//!
//! The router before such a step and after it look the same to `flow`. Without a line of its own, the step would read as
//! harmless.

use indexmap::{IndexMap, IndexSet};

use crate::base::words::first_of;
use crate::catalog::MenuTrait;
use crate::plan::{Step, Verb};
use crate::traffic::Line;

/// Each stands for the menus under it too.
const MENUS: [&str; 28] = [
    "/caps-man/access-list",
    "/caps-man/configuration",
    "/caps-man/datapath",
    "/caps-man/interface",
    "/caps-man/manager",
    "/caps-man/provisioning",
    "/interface/ethernet/switch/egress-vlan-tag",
    "/interface/ethernet/switch/egress-vlan-translation",
    "/interface/ethernet/switch/ingress-vlan-translation",
    "/interface/ethernet/switch/mac-based-vlan",
    "/interface/ethernet/switch/port-isolation",
    "/interface/ethernet/switch/protocol-based-vlan",
    "/interface/wifi/cap",
    "/interface/wifi/capsman",
    "/interface/wifi/provisioning",
    "/interface/wireless/cap",
    "/ip/arp",
    "/ip/hotspot/ip-binding",
    "/ip/hotspot/walled-garden",
    "/mpls",
    "/routing/bgp",
    "/routing/filter",
    "/routing/igmp-proxy",
    "/routing/isis",
    "/routing/ospf",
    "/routing/pimsm",
    "/routing/rip",
    "/routing/rpki",
];

const MOST_NAMED: usize = 3;

fn is_under(path: &str, menu: &str) -> bool {
    path.strip_prefix(menu)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The settings of an interface that are not followed. A new interface has no traffic yet that they could change.
fn unfollowed_fields(step: &Step) -> &'static [&'static str] {
    if step.verb != Verb::Update {
        &[]
    } else if step.menu.path == "/interface/ethernet/switch/port" {
        &["default-vlan-id", "vlan-header", "vlan-mode"]
    } else if step.menu.is(MenuTrait::Interface) {
        &["arp", "ether-type", "use-service-tag"]
    } else {
        &[]
    }
}

/// One line for all such menus, and one for each such field.
pub(super) fn lines(steps: &[Step]) -> Vec<Line> {
    let mut menus: IndexSet<&str> = IndexSet::new();
    let mut interfaces_by_field: IndexMap<&str, Vec<String>> = IndexMap::new();
    for step in steps.iter().filter(|step| step.writes()) {
        if step.verb != Verb::Update || step.changed().any(|field| field != "comment") {
            menus.extend(MENUS.iter().find(|menu| is_under(&step.menu.path, menu)));
        }
        let fields = unfollowed_fields(step).iter();
        for field in fields.filter(|field| step.changed().any(|it| it == *field)) {
            let name = step.row.new.iter().filter_map(|row| row.fields.get("name"));
            let interfaces = interfaces_by_field.entry(field).or_default();
            interfaces.extend(name.map(ToString::to_string));
        }
    }
    let mut lines = Vec::new();
    if !menus.is_empty() {
        let menus = first_of(menus.iter(), menus.len(), MOST_NAMED);
        lines.push(Line::unfollowed(
            Vec::new(),
            &format!("the change in {menus}"),
        ));
    }
    for (field, interfaces) in interfaces_by_field {
        lines.push(Line::unfollowed(interfaces, &format!("the new `{field}`")));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_catalog_has_each_menu() {
        for menu in MENUS {
            let mut known = crate::catalog::menus();
            assert!(known.any(|it| is_under(&it.path, menu)), "{menu}");
        }
    }
}
