//! Whether a step comes near what the connection depends on, without following the connection again.

use super::connection::{End, entrances};
use super::dependencies::Dependencies;
use super::login::WEB_SERVER;
use super::{Impact, counts, covers, unmodelled};
use crate::catalog::{GROUPS, INTERFACES, Menu, MenuTrait, Trait, USERS, scalar};
use crate::model::{Fields, Id, Model, Prepared};
use crate::net::menu::{BONDS, BRIDGE_VLANS, LISTS, MEMBERS, PORTS, SERVICES, VLANS};
use crate::net::rows::{bytes, is_off, items, number};
use crate::net::{Action, Family, Mark, adds_default_route, destination, matchers, span};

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
            .is_some_and(|it| [it.address(), it.dhcp_client(), it.nat()].contains(&path))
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
                    .any(|address| Family::of(*address) == family);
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

    fn of_family_row(&self, family: Family, row: &Fields) -> Impact {
        let (path, dependencies) = (self.menu.path.as_str(), self.dependencies);
        let connections = || {
            dependencies
                .connections
                .iter()
                .filter(|ours| ours.family == family)
        };
        if path == family.address() {
            let holds = |(own, network): (_, ipnet::IpNet)| {
                dependencies
                    .addresses
                    .iter()
                    .any(|address| *address == own || network.contains(address))
            };
            let is_ours = span(row).is_some_and(holds) || self.is_blind;
            direct_if(is_ours).max(indirect_if(self.is_crossed(row, "interface")))
        } else if path == family.route() {
            let holds = |net: ipnet::IpNet| {
                dependencies
                    .addresses
                    .iter()
                    .any(|address| net.contains(address))
            };
            direct_if(
                destination(family, row).is_some_and(holds) || dependencies.addresses.is_empty(),
            )
        } else if path == family.dhcp_client() {
            let is_ours = self.is_crossed(row, "interface") || self.is_exit(row, "interface");
            direct_if(is_ours || self.competes_for_default_route(row))
        } else if path == family.address_list() {
            direct_if(connections().any(|ours| {
                self.lists(row, &ours.client, true) || self.lists(row, &ours.router, false)
            }))
        } else {
            let sees_inbound = self.enters(path, row, false);
            let sees_replies = self.enters(path, row, true);
            let matchers = if sees_inbound || sees_replies {
                matchers(self.menu, family, row)
            } else {
                Vec::new()
            };
            let matches = connections().any(|ours| {
                (sees_inbound && ours.may_match(&matchers, false))
                    || (sees_replies && ours.may_match(&matchers, true))
            });
            let only_counts = matches!(
                row.str("action"),
                "log" | "passthrough" | "fasttrack-connection"
            );
            // Whether any rule sets a packet mark decides whether it may come from elsewhere.
            let is_asked_about = dependencies.marks.contains(bytes(row, "new-packet-mark"));
            direct_if((matches && !only_counts) || is_asked_about).max(indirect_if(!matches!(
                row.str("chain"),
                "forward" | "srcnat" | "postrouting"
            )))
        }
    }

    /// Whether a write to a firewall rule that matches our packets still leaves their fate as it is.
    /// `is_in` says that they all get through as things stand.
    pub fn changes_nothing(&self, write: &Prepared, is_in: bool) -> bool {
        let path = self.menu.path.as_str();
        let Some(family) = Family::having(path).filter(|family| family.rules().contains(&path))
        else {
            return false;
        };
        let mut rules = self.old.into_iter().chain(self.new);
        if self.is_blind
            || rules.any(|rule| {
                self.dependencies
                    .marks
                    .contains(bytes(rule, "new-packet-mark"))
            })
        {
            return false;
        }
        // One more `accept` in the filter can only let more through.
        let accepts = self
            .new
            .is_some_and(|rule| Action::of(rule) == Action::Accept);
        if is_in && accepts && self.old.is_none() && path == family.filter() {
            return true;
        }
        let own_id = write.old.as_ref().map(|row| row.id);
        let was_idle = self
            .old
            .is_none_or(|rule| self.goes_unnoticed(rule) || self.is_past_our_end(rule, own_id));
        let is_idle = |rule| {
            self.goes_unnoticed(rule)
                || self.is_past_our_end(rule, write.position().unwrap_or(own_id))
        };
        was_idle && self.new.is_none_or(is_idle)
    }

    /// Whether a rule only fills a list, or sets a mark, that no rule on our way asks about.
    fn goes_unnoticed(&self, rule: &Fields) -> bool {
        match Action::of(rule) {
            Action::AddToList(_, list) => !self.dependencies.address_lists.contains(list),
            Action::Mark(Mark::Connection | Mark::Packet, _) => {
                self.dependencies.marks.is_empty() && !is_off(rule, "passthrough")
            }
            _ => false,
        }
    }

    /// Whether all our packets have left the chain of `rule` before they get to the row `place`, or with `None` to
    /// the end of the table.
    fn is_past_our_end(&self, rule: &Fields, place: Option<Id>) -> bool {
        let chain = (self.menu.path.as_str(), bytes(rule, "chain"));
        let mut known = self.dependencies.chain_ends.iter();
        let Some((_, ends)) = known.find(|((menu, name), _)| (*menu, name.as_bytes()) == chain)
        else {
            return true;
        };
        if ends.contains(&None) || place.is_none() {
            return !ends.contains(&None);
        }
        let earlier = self
            .model
            .rows(chain.0)
            .take_while(|row| Some(row.id) != place);
        let passed = earlier.filter(|row| ends.contains(&Some(row.id)));
        passed.take(ends.len()).count() == ends.len()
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
