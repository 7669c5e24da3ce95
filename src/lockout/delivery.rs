//! Whether the router has the address that we dial, and whether its way back really leads to us.
//!
//! The engine says which hop a reply takes. What lies behind that hop only our being connected can tell.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Reachability;
use super::assumptions::describe;
use super::inspection::Inspection;
use crate::catalog::MenuTrait;
use crate::model::{Row, Table};
use crate::net::rows::{bytes, enabled, items, number};
use crate::net::{
    Address, Consulted, Family, Hop, Interface, adds_default_route, destination, span,
};

impl<'a> Inspection<'a> {
    /// The router's addresses that are `own`, on whatever interface.
    pub fn holding(&self, own: IpAddr) -> Vec<&'a Address<'a>> {
        let addresses = self.net.configured_addresses(Family::of(own)).iter();
        addresses.filter(|address| address.own == own).collect()
    }

    /// Routes resolve through each other, so if one has a secret, none is spelled out.
    fn has_secret_routes(&self, family: Family) -> bool {
        self.net
            .has_secret_in(&[family.route()], &["gateway", "dst-address"])
    }

    /// The equally good ways to `client` in the main table, or why there is none.
    pub fn ways_to(&mut self, client: IpAddr) -> Result<Vec<Hop>, String> {
        let mut consulted = Consulted::default();
        let target = self.net.route_to(client, &mut consulted);
        self.note_consulted(consulted);
        let hops = target.as_ref().map_or(&[][..], |target| &target.hops);
        self.dependencies.uses_default_route |=
            hops.is_empty() || hops.iter().any(|hop| hop.is_default);
        let Some(target) = target else {
            return Err(format!("no route leads back to {client}"));
        };
        match IpNet::new(client, target.prefix_length) {
            _ if !target.hops.is_empty() => Ok(target.hops),
            Ok(prefix) if !self.has_secret_routes(Family::of(client)) => Err(format!(
                "the blackhole route to {} swallows the replies to {client}",
                prefix.trunc()
            )),
            _ => Err(format!(
                "a blackhole route swallows the replies to {client}"
            )),
        }
    }

    fn note_consulted(&mut self, consulted: Consulted) {
        self.dependencies.addresses.extend(consulted.addresses);
        let exits = consulted
            .interfaces
            .into_iter()
            .map(|id| self.net.name_of(id));
        self.dependencies.exits.extend(exits);
    }

    /// Notes the gateways of the routes to either end in any table. What makes one of them active may divert us.
    pub fn note_policy_routes(&mut self, ends: [IpAddr; 2]) {
        let (family, mut consulted) = (Family::of(ends[0]), Consulted::default());
        for route in enabled(self.net.model, family.route()).map(|route| &route.fields) {
            if !destination(family, route)
                .is_some_and(|prefix| ends.iter().any(|end| prefix.contains(end)))
            {
                continue;
            }
            for part in items(route, "gateway")
                .flat_map(|gateway| gateway.split(|byte| b"%@".contains(byte)))
            {
                match String::from_utf8_lossy(part).parse() {
                    Ok(gateway) => drop(self.net.route_to(gateway, &mut consulted)),
                    Err(_) => consulted
                        .interfaces
                        .extend(self.net.interface_named(part).map(|it| it.id)),
                }
            }
        }
        self.note_consulted(consulted);
    }

    /// Notes a next hop that our replies take. Whether it really leads to `target` is not known.
    pub fn note_hop(&mut self, hop: &Hop, target: &str) {
        let via = match hop.gateway {
            Some(gateway) if !self.has_secret_routes(Family::of(gateway)) => {
                format!(" via {gateway}")
            }
            _ => String::new(),
        };
        let subject = format!(
            "the route to {target}{via} on `{}`",
            self.net.name_of(hop.interface)
        );
        self.assumptions.fixture(
            (hop.interface, hop.gateway),
            subject,
            "is new, and may not lead there",
        );
        if hop.is_default {
            self.note_rival_defaults(hop);
        }
    }

    /// The clients that may bring a default route which the model does not show.
    fn default_route_sources(&self) -> Vec<(&'a Table, &'a Row)> {
        let mut sources = Vec::new();
        for table in self.net.model.tables() {
            let path = &table.menu().path;
            if table.menu().field("add-default-route").is_some() {
                let clients = enabled(self.net.model, path)
                    .filter(|row| adds_default_route(path, &row.fields));
                sources.extend(clients.map(|row| (table, row)));
            }
        }
        sources
    }

    fn note_rival_defaults(&mut self, ours: &Hop) {
        for (table, row) in self.default_route_sources() {
            let menu = table.menu();
            let distance = number(&row.fields, "default-route-distance").unwrap_or(1);
            // A PPPoE client is an interface, and a DHCP client is on one.
            let field = if menu.is(MenuTrait::Interface) {
                "name"
            } else {
                "interface"
            };
            let interface = self
                .net
                .interface_named(bytes(&row.fields, field))
                .map(|it| it.id);
            // Its items may have distances of their own, as in `main:5`.
            let tables = match row.fields.str("default-route-tables") {
                "default" | "main" => "",
                tables => tables,
            };
            if distance <= ours.distance
                || tables.contains(':')
                || interface == Some(ours.interface)
            {
                self.assumptions.risk(
                    (&menu.path, interface, distance, tables),
                    describe(menu, &row.fields),
                    "may change the default route that we rely on",
                );
            }
        }
    }

    /// The address `local` on an interface that is enabled, and on `in_interface` if it is there too.
    pub fn dialled_address(
        &self,
        local: IpAddr,
        in_interface: &Interface,
    ) -> Option<&'a Address<'a>> {
        let holders = self.holding(local).into_iter();
        let up = holders.filter(|address| self.net.links.interfaces.is_up(address.interface));
        up.min_by_key(|address| address.interface != in_interface.id)
    }

    /// Whether packets for `local` that come in through `in_interface` are taken, and replies that leave by
    /// `ways_back` get to `client`.
    pub fn delivery(
        &mut self,
        (client, local): (IpAddr, IpAddr),
        in_interface: &'a Interface<'a>,
        ways_back: Result<Vec<Hop>, String>,
    ) -> Reachability {
        let net = self.net;
        self.dependencies.addresses.extend([client, local]);
        let holders = self
            .holding(local)
            .into_iter()
            .map(|address| net.name_of(address.interface));
        self.dependencies.exits.extend(holders);
        let Some(address) = self.dialled_address(local, in_interface) else {
            return self.without_address(local, in_interface);
        };
        self.note_address(address, in_interface);
        let hops = match ways_back {
            Ok(hops) => hops,
            Err(cause)
                if self
                    .default_route_sources()
                    .iter()
                    .any(|(_, row)| row.id.is_planned()) =>
            {
                return Reachability::Maybe(cause);
            }
            Err(cause) => return Reachability::Lost(cause),
        };
        let strays = |hop: &Hop| hop.interface != in_interface.id;
        let leads_elsewhere = |hop: &Hop| {
            strays(hop) && (hop.connected.is_some() || hop.interface == address.interface)
        };
        if address.interface != in_interface.id
            && !hops.is_empty()
            && hops.iter().all(leads_elsewhere)
        {
            return Reachability::Lost(format!(
                "address {local} is on `{}`, but we come in through `{}`",
                net.name_of(address.interface),
                in_interface.name
            ));
        }
        for hop in &hops {
            if strays(hop) || hop.gateway.is_some() || hop.is_default {
                self.note_hop(hop, &client.to_string());
            }
            if strays(hop) {
                self.dependencies.is_asymmetric = true;
                self.note_carrier(hop.interface);
            }
        }
        Reachability::Safe
    }

    fn dhcp_client(&self, family: Family, interface: &[u8]) -> Option<&'a Row> {
        enabled(self.net.model, family.dhcp_client())
            .find(|client| bytes(&client.fields, "interface") == interface)
    }

    /// The verdict where the router does not have the address `local`. Only a DHCP client could bring it back.
    fn without_address(&self, local: IpAddr, in_interface: &Interface) -> Reachability {
        let (name, family) = (&in_interface.name, Family::of(local));
        let was_leased = |row: &Row| {
            row.fields.is_true("dynamic") && span(&row.fields).is_some_and(|(own, _)| own == local)
        };
        let may_return = self
            .dhcp_client(family, name.as_bytes())
            .is_some_and(|client| {
                client.id.is_planned() || enabled(self.net.model, family.address()).any(was_leased)
            });
        if may_return {
            Reachability::Maybe(format!(
                "the DHCP client on `{name}` may not be given {local}"
            ))
        } else {
            Reachability::Lost(format!(
                "the router no longer has the address {local} on `{name}`"
            ))
        }
    }

    /// Notes what is unusual about the address that we reach through `in_interface`.
    fn note_address(&mut self, address: &Address<'a>, in_interface: &Interface) {
        let (net, local) = (self.net, address.own);
        let (holder, written_on) = (
            net.name_of(address.interface),
            net.name_of(address.written_on),
        );
        if address.written_on != address.interface
            && let Some(slave) = net.interface(address.written_on)
        {
            let subject = format!("address {local} is on the slave interface `{written_on}`,");
            self.assumptions
                .risk((local, "slave"), subject, "where it may stop working");
            self.note_interface(slave);
        }
        if address.interface != in_interface.id {
            let subject = format!("address {local} is on `{holder}`,");
            self.assumptions.risk(
                (local, address.interface, in_interface.id),
                subject,
                "which we do not come in through",
            );
            self.note_carrier(address.interface);
        }
        if address.row.fields.is_true("dynamic")
            && let Some(client) = self.dhcp_client(Family::of(local), written_on.as_bytes())
        {
            let subject = format!("the new DHCP client on `{holder}`");
            self.assumptions
                .risk((local, client.id), subject, "may be given another address");
        }
    }
}
