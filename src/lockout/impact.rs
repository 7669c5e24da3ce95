//! Whether a step comes near what the connection depends on, without following the connection again.

use super::dependencies::Dependencies;
use super::firewall::{entrances, is_inert};
use super::link::{BONDS, BRIDGE_VLANS, LISTS, MEMBERS, PORTS, VLANS};
use super::login::{SERVICES, WEB_SERVER};
use super::packet::{End, Packet};
use super::route::{adds_default_route, destination, span};
use super::{Family, Impact, bytes, counts, covers, items, number, unmodelled};
use crate::catalog::{GROUPS, INTERFACES, Menu, MenuTrait, Trait, USERS, scalar};
use crate::model::{Fields, Model};

const QUEUES: &str = "/queue/simple";

/// Whether the way in is judged by what `menu` holds. Any other menu is harmless or unmodelled.
pub fn can_matter(menu: &Menu) -> bool {
    let path = menu.path.as_str();
    let is_radio_profile = path.starts_with("/interface/wi")
        && [
            "/configuration",
            "/security",
            "/security-profiles",
            "/datapath",
            "/channel",
        ]
        .iter()
        .any(|ending| path.ends_with(ending));
    menu.is(MenuTrait::Interface)
        || is_radio_profile
        || Family::having(path).is_some()
        || unmodelled::in_menu(path).next().is_some()
        || [
            INTERFACES,
            PORTS,
            BRIDGE_VLANS,
            LISTS,
            MEMBERS,
            SERVICES,
            WEB_SERVER,
            USERS,
            GROUPS,
        ]
        .contains(&path)
}

/// Whether a write to `menu` can make the router answer at another address or port.
pub fn can_readdress(menu: &Menu) -> bool {
    let path = menu.path.as_str();
    path == SERVICES
        || Family::having(path)
            .is_some_and(|it| [it.address, it.dhcp_client, it.nat].contains(&path))
}

/// What one step does to one row.
pub struct Touch<'a> {
    pub model: &'a Model,
    pub menu: &'a Menu,
    pub old: Option<&'a Fields>,
    pub new: Option<&'a Fields>,
    pub dependencies: &'a Dependencies,
    /// We do not know where we come in, so any interface or address may be ours.
    pub is_blind: bool,
}

fn direct_if(condition: bool) -> Impact {
    if condition {
        Impact::Direct
    } else {
        Impact::None
    }
}

fn indirect_if(condition: bool) -> Impact {
    if condition {
        Impact::Indirect
    } else {
        Impact::None
    }
}

impl Touch<'_> {
    pub fn impact(&self) -> Impact {
        if self.is_cosmetic() {
            return Impact::None;
        }
        let rows = self.old.into_iter().chain(self.new).map(|row| {
            // A disabled interface still holds its slaves, and a disabled user its name.
            let impact = self.of_row(row);
            if row.is_enabled() || row.has("name") {
                impact
            } else {
                impact.min(Impact::Indirect)
            }
        });
        rows.max().unwrap_or(Impact::None)
    }

    fn is_cosmetic(&self) -> bool {
        let (Some(old), Some(new)) = (self.old, self.new) else {
            return false;
        };
        if old == new {
            return !self.menu.holds_rules();
        }
        let is_cosmetic = |name: &str| {
            self.menu
                .field(name)
                .is_some_and(|field| field.is(Trait::Cosmetic))
        };
        old.iter()
            .chain(new.iter())
            .all(|(name, _)| old.get(name) == new.get(name) || is_cosmetic(name))
    }

    fn is_crossed(&self, row: &Fields, field: &str) -> bool {
        (self.is_blind && row.has(field)) || self.dependencies.is_crossed(row, field)
    }

    fn is_exit(&self, row: &Fields, field: &str) -> bool {
        items(row, field).any(|name| self.dependencies.exits.contains(name))
    }

    fn of_row(&self, row: &Fields) -> Impact {
        let (path, dependencies) = (self.menu.path.as_str(), self.dependencies);
        let is_relied_on = row
            .get("name")
            .is_some_and(|name| dependencies.rows.contains(&(path.into(), name.clone())));
        if is_relied_on || unmodelled::in_menu(path).any(|entry| (entry.applies)(dependencies, row))
        {
            return Impact::Direct;
        }
        if let Some(family) = Family::having(path) {
            let is_ours = dependencies
                .connections
                .iter()
                .any(|ours| ours.family == family)
                || dependencies
                    .addresses
                    .iter()
                    .any(|address| Family::for_address(*address) == family);
            return if is_ours {
                self.of_family_row(family, row)
            } else {
                Impact::None
            };
        }
        match path {
            PORTS => direct_if(self.is_crossed(row, "interface") || self.is_exit(row, "interface"))
                .max(indirect_if(self.is_crossed(row, "bridge"))),
            BRIDGE_VLANS => {
                let is_our_vlan = self.is_blind
                    || dependencies
                        .vlans
                        .iter()
                        .any(|vlan| counts(row.str("vlan-ids"), *vlan));
                direct_if(self.is_crossed(row, "bridge") && is_our_vlan)
                    .max(indirect_if(self.is_crossed(row, "bridge")))
            }
            MEMBERS => direct_if(self.is_crossed(row, "interface")).max(Impact::Indirect),
            LISTS => {
                let holds_us = (self.old.is_some() && self.is_crossed(row, "name"))
                    || self.is_crossed(row, "include");
                direct_if(holds_us || self.orphans_a_rule(row, "in-interface-list"))
                    .max(Impact::Indirect)
            }
            WEB_SERVER => Impact::Direct,
            _ if path == INTERFACES || self.menu.is(MenuTrait::Interface) => self.of_interface(row),
            SERVICES => Impact::None,
            QUEUES if !self.may_be_queued(row) => Impact::None,
            _ if unmodelled::in_menu(path).any(|entry| entry.is_partial) => Impact::Unmodelled,
            _ if unmodelled::in_menu(path).next().is_some() => Impact::Indirect,
            _ if can_matter(self.menu) || self.menu.is(MenuTrait::Harmless) => Impact::None,
            _ => Impact::Unmodelled,
        }
    }

    /// A simple queue also holds back the router's own traffic, if its target has either end or our interface.
    fn may_be_queued(&self, queue: &Fields) -> bool {
        let holds_us = |target: &str| {
            self.dependencies
                .addresses
                .iter()
                .any(|ours| covers(target, *ours) == Some(true))
        };
        self.is_blind
            || !queue.has("target")
            || self.is_crossed(queue, "target")
            || queue.str("target").split(',').any(holds_us)
    }

    fn of_interface(&self, row: &Fields) -> Impact {
        let (path, dependencies) = (self.menu.path.as_str(), self.dependencies);
        let is_ours = dependencies.is_crossed(row, "name")
            || self.is_exit(row, "name")
            || (self.is_blind && self.old.is_some());
        let joins = match path {
            VLANS => {
                dependencies.is_crossed(row, "interface")
                    && number(row, "vlan-id").is_some_and(|id| dependencies.vlans.contains(&id))
            }
            BONDS => self.is_crossed(row, "slaves") || self.is_exit(row, "slaves"),
            _ => self.competes_for_default_route(row),
        };
        direct_if(is_ours || joins || self.orphans_a_rule(row, "in-interface"))
            .max(indirect_if(self.is_crossed(row, "interface")))
    }

    fn competes_for_default_route(&self, client: &Fields) -> bool {
        (self.dependencies.uses_default_route || self.is_blind)
            && adds_default_route(&self.menu.path, client)
    }

    /// Whether the step removes an interface or a list that a rule on our way names in `matcher`, or in
    /// its `out-` form. That rule is left with a dead link, and may then match anything.
    fn orphans_a_rule(&self, row: &Fields, matcher: &str) -> bool {
        if self.new.is_some() {
            return false;
        }
        let name = bytes(row, "name");
        let matchers = [matcher, &matcher.replacen("in-", "out-", 1)];
        for path in self
            .dependencies
            .connections
            .iter()
            .flat_map(|ours| ours.family.rules())
        {
            let Some(table) = self.model.table(path) else {
                continue;
            };
            for rule in table.mentioning(name).map(|rule| &rule.fields) {
                let names_it = matchers.iter().any(|matcher| {
                    let value = bytes(rule, matcher);
                    value.strip_prefix(b"!").unwrap_or(value) == name
                });
                let is_on_our_way = self.enters(path, rule, false) || self.enters(path, rule, true);
                if rule.is_enabled() && names_it && is_on_our_way {
                    return true;
                }
            }
        }
        false
    }

    /// Whether our packets, or the replies to them, enter the chain of `rule`.
    fn enters(&self, path: &str, rule: &Fields, is_reply: bool) -> bool {
        entrances(path, is_reply).contains(&rule.str("chain"))
            || self.dependencies.chains.contains(&(
                path.into(),
                bytes(rule, "chain").into(),
                is_reply,
            ))
    }

    fn of_family_row(&self, family: &Family, row: &Fields) -> Impact {
        let (path, dependencies) = (self.menu.path.as_str(), self.dependencies);
        let connections = || {
            dependencies
                .connections
                .iter()
                .filter(|ours| ours.family == family)
        };
        if path == family.address {
            let holds = |(own, network): (_, ipnet::IpNet)| {
                dependencies
                    .addresses
                    .iter()
                    .any(|address| *address == own || network.contains(address))
            };
            let is_ours = span(row).is_some_and(holds) || self.is_blind;
            direct_if(is_ours).max(indirect_if(self.is_crossed(row, "interface")))
        } else if path == family.route {
            let holds = |net: ipnet::IpNet| {
                dependencies
                    .addresses
                    .iter()
                    .any(|address| net.contains(address))
            };
            direct_if(
                destination(family, row).is_some_and(holds) || dependencies.addresses.is_empty(),
            )
        } else if path == family.dhcp_client {
            let is_ours = self.is_crossed(row, "interface") || self.is_exit(row, "interface");
            direct_if(is_ours || self.competes_for_default_route(row))
        } else if path == family.address_list {
            direct_if(connections().any(|ours| {
                self.lists(row, &ours.client, true) || self.lists(row, &ours.router, false)
            }))
        } else {
            let sees_inbound = self.enters(path, row, false);
            let sees_replies = self.enters(path, row, true);
            let is_matched = |packet: Packet| packet.matches(self.menu, row).is_some();
            let matches = connections().any(|ours| {
                (sees_inbound && ours.inbound().any(is_matched))
                    || (sees_replies && is_matched(ours.reply()))
            });
            direct_if(matches && !is_inert(row)).max(indirect_if(!matches!(
                row.str("chain"),
                "forward" | "srcnat" | "postrouting"
            )))
        }
    }

    /// Whether an address-list row can change which lists hold `end`.
    fn lists(&self, row: &Fields, end: &End, is_client: bool) -> bool {
        let (list, address) = (bytes(row, "list"), row.str("address"));
        match end.address {
            None => is_client && self.dependencies.address_lists.contains(list),
            Some(ours) if scalar::address_range(address).is_some() => {
                covers(address, ours) == Some(true)
            }
            // The first new host name makes a list doubtful, and further ones add nothing to that.
            Some(_) if self.old == Some(row) => end.is_listed(list) == Some(true),
            Some(_) => end.is_listed(list) == Some(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_menu_that_the_way_in_is_judged_by_is_called_harmless() {
        for menu in crate::catalog::menus().filter(|menu| can_matter(menu)) {
            assert!(!menu.is(MenuTrait::Harmless), "{}", menu.path);
        }
    }
}
