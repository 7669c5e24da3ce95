//! Whether a step comes near what the connection depends on, without following the connection again.

use super::dependencies::Dependencies;
use super::firewall::{entrances, is_inert};
use super::link::{BONDS, BRIDGE_VLANS, LISTS, MEMBERS, PORTS, VLANS};
use super::login::{SERVICES, WEB_SERVER};
use super::packet::End;
use super::route::{adds_default_route, destination, span};
use super::{Family, Impact, bytes, can_matter, counts, covers, items, number, unmodelled};
use crate::catalog::{INTERFACES, Menu, MenuTrait, Trait, scalar};
use crate::model::{Fields, Model};

const QUEUES: &str = "/queue/simple";

/// What one step does to one row.
pub struct Touch<'a> {
    pub model: &'a Model,
    pub menu: &'a Menu,
    pub old: Option<&'a Fields>,
    pub new: Option<&'a Fields>,
    pub trail: &'a Dependencies,
    /// We do not know where we come in, so any interface or address may be ours.
    pub is_blind: bool,
}

fn rate(touches: bool, is_nearby: bool) -> Impact {
    match (touches, is_nearby) {
        (true, _) => Impact::Direct,
        (_, true) => Impact::Indirect,
        _ => Impact::None,
    }
}

impl Touch<'_> {
    pub fn concern(&self) -> Impact {
        if self.is_cosmetic() {
            return Impact::None;
        }
        let rows = self.old.into_iter().chain(self.new).map(|row| {
            // A disabled interface still holds its slaves, and a disabled user its name.
            let concern = self.of_row(row);
            if row.is_enabled() || row.has("name") {
                concern
            } else {
                concern.min(Impact::Indirect)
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
        self.is_blind && row.has(field) || self.trail.is_crossed(row, field)
    }

    fn is_exit(&self, row: &Fields, field: &str) -> bool {
        items(row, field).any(|name| self.trail.exits.contains(name))
    }

    fn of_row(&self, row: &Fields) -> Impact {
        let (path, trail) = (self.menu.path.as_str(), self.trail);
        let is_relied_on = row
            .get("name")
            .is_some_and(|name| trail.rows.contains(&(path.into(), name.clone())));
        if is_relied_on || unmodelled::in_menu(path).any(|watch| (watch.applies)(trail, row)) {
            return Impact::Direct;
        }
        if let Some(family) = Family::having(path) {
            let is_ours = trail.connections.iter().any(|ours| ours.family == family)
                || trail
                    .addresses
                    .iter()
                    .any(|address| Family::of(*address) == family);
            return if is_ours {
                self.of_family_row(family, row)
            } else {
                Impact::None
            };
        }
        match path {
            PORTS => rate(
                self.is_crossed(row, "interface") || self.is_exit(row, "interface"),
                self.is_crossed(row, "bridge"),
            ),
            BRIDGE_VLANS => {
                let is_our_vlan = self.is_blind
                    || trail
                        .vlans
                        .iter()
                        .any(|vlan| counts(row.str("vlan-ids"), *vlan));
                rate(
                    self.is_crossed(row, "bridge") && is_our_vlan,
                    self.is_crossed(row, "bridge"),
                )
            }
            MEMBERS => rate(self.is_crossed(row, "interface"), true),
            LISTS => {
                let holds_us = self.old.is_some() && self.is_crossed(row, "name")
                    || self.is_crossed(row, "include");
                rate(
                    holds_us || self.orphans_a_rule(row, "in-interface-list"),
                    true,
                )
            }
            WEB_SERVER => Impact::Direct,
            _ if path == INTERFACES || self.menu.is(MenuTrait::Interface) => self.of_interface(row),
            SERVICES => Impact::None,
            QUEUES if !self.may_be_queued(row) => Impact::None,
            _ if unmodelled::in_menu(path).any(|watch| watch.is_partial) => Impact::Unmodelled,
            _ if unmodelled::in_menu(path).next().is_some() => Impact::Indirect,
            _ if can_matter(self.menu) || self.menu.is(MenuTrait::Harmless) => Impact::None,
            _ => Impact::Unmodelled,
        }
    }

    /// A simple queue also holds back the router's own traffic, if its target has either end or our interface.
    fn may_be_queued(&self, queue: &Fields) -> bool {
        let holds_us = |target: &str| {
            self.trail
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
        let (path, trail) = (self.menu.path.as_str(), self.trail);
        let is_ours = trail.is_crossed(row, "name")
            || self.is_exit(row, "name")
            || self.is_blind && self.old.is_some();
        let joins = match path {
            VLANS => {
                trail.is_crossed(row, "interface")
                    && number(row, "vlan-id").is_some_and(|id| trail.vlans.contains(&id))
            }
            BONDS => self.is_crossed(row, "slaves") || self.is_exit(row, "slaves"),
            _ => self.competes_for_default_route(row),
        };
        rate(
            is_ours || joins || self.orphans_a_rule(row, "in-interface"),
            self.is_crossed(row, "interface"),
        )
    }

    fn competes_for_default_route(&self, client: &Fields) -> bool {
        (self.trail.uses_default_route || self.is_blind)
            && adds_default_route(&self.menu.path, client)
    }

    /// A rule whose link is dead may match anything.
    fn orphans_a_rule(&self, row: &Fields, matcher: &str) -> bool {
        let names_it = |rule: &Fields| {
            [matcher, &matcher.replacen("in-", "out-", 1)]
                .iter()
                .any(|matcher| {
                    let name = bytes(rule, matcher);
                    name.strip_prefix(b"!").unwrap_or(name) == bytes(row, "name")
                })
        };
        let mut paths = self
            .trail
            .connections
            .iter()
            .flat_map(|ours| ours.family.rules());
        self.new.is_none()
            && paths.any(|path| {
                let rules = self
                    .model
                    .table(path)
                    .into_iter()
                    .flat_map(|table| table.mentioning(bytes(row, "name")));
                rules.filter(|rule| rule.fields.is_enabled()).any(|rule| {
                    names_it(&rule.fields)
                        && [false, true]
                            .iter()
                            .any(|reply| self.enters(path, &rule.fields, *reply))
                })
            })
    }

    fn enters(&self, path: &str, rule: &Fields, is_reply: bool) -> bool {
        entrances(path, is_reply).contains(&rule.str("chain"))
            || self
                .trail
                .chains
                .contains(&(path.into(), bytes(rule, "chain").into(), is_reply))
    }

    fn of_family_row(&self, family: &Family, row: &Fields) -> Impact {
        let (path, trail) = (self.menu.path.as_str(), self.trail);
        let connections = || {
            trail
                .connections
                .iter()
                .filter(|ours| ours.family == family)
        };
        if path == family.address {
            let holds = |(own, network): (_, ipnet::IpNet)| {
                trail
                    .addresses
                    .iter()
                    .any(|address| *address == own || network.contains(address))
            };
            let is_ours = span(row).is_some_and(holds) || self.is_blind;
            rate(is_ours, self.is_crossed(row, "interface"))
        } else if path == family.route {
            let holds =
                |net: ipnet::IpNet| trail.addresses.iter().any(|address| net.contains(address));
            rate(
                destination(family, row).is_some_and(holds) || trail.addresses.is_empty(),
                false,
            )
        } else if path == family.dhcp_client {
            let is_ours = self.is_crossed(row, "interface") || self.is_exit(row, "interface");
            rate(is_ours || self.competes_for_default_route(row), false)
        } else if path == family.address_list {
            rate(
                connections().any(|ours| {
                    self.lists(row, &ours.client, true) || self.lists(row, &ours.router, false)
                }),
                false,
            )
        } else {
            let (enters, leaves) = (self.enters(path, row, false), self.enters(path, row, true));
            let matches = connections().any(|ours| {
                let packets = ours
                    .inbound()
                    .filter(|_| enters)
                    .chain(leaves.then(|| ours.reply()));
                packets
                    .into_iter()
                    .any(|packet| packet.matches(self.menu, row).is_some())
            });
            rate(
                matches && !is_inert(row),
                !matches!(row.str("chain"), "forward" | "srcnat" | "postrouting"),
            )
        }
    }

    /// Whether an address-list row can change which lists hold `end`.
    fn lists(&self, row: &Fields, end: &End, is_client: bool) -> bool {
        let (list, address) = (bytes(row, "list"), row.str("address"));
        match end.address {
            None => is_client && self.trail.address_lists.contains(list),
            Some(ours) if scalar::address_range(address).is_some() => {
                covers(address, ours) == Some(true)
            }
            // The first new host name makes a list doubtful, and further ones add nothing to that.
            Some(_) if self.old == Some(row) => end.is_listed(list) == Some(true),
            Some(_) => end.is_listed(list) == Some(false),
        }
    }
}
