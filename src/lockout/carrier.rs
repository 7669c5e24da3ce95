//! What carries a connection: the settings of the interfaces it crosses, and what runs under a tunnel.

use std::hash::Hash;
use std::net::{IpAddr, Ipv4Addr};

use super::assumptions::{delicate_hash, describe, settings_hash};
use super::inspection::Inspection;
use super::unmodelled;
use crate::catalog::{self, INTERFACES, MenuTrait};
use crate::flow::Dial;
use crate::model::{Fields, Id, Row, Table};
use crate::net::menu::{BONDS, IPSEC_POLICIES, PEERS, PORTS};
use crate::net::rows::{bytes, enabled, name_of, number};
use crate::net::{Family, Interface, UDP};

/// The interface types whose forwarding is modelled.
const MODELLED: [&str; 4] = ["ether", "bridge", "vlan", "bond"];

/// Stands for a tunnel's far end when that is not known: only a default route leads there.
const SOMEWHERE: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 0, 8));

pub fn is_modelled(interface: &Interface) -> bool {
    MODELLED.contains(&interface.kind)
}

fn is_tunnel(interface: &Interface) -> bool {
    let kind = interface.kind;
    // The loopback interface has no menu.
    if is_modelled(interface) || kind == "loopback" {
        return false;
    }
    !catalog::interface_menu(kind).is_some_and(|menu| menu.is(MenuTrait::LocalLink))
}

fn far_end(row: &Row) -> Option<IpAddr> {
    let fields = [
        "current-endpoint-address",
        "endpoint-address",
        "remote-address",
        "connect-to",
        "sa-dst-address",
    ];
    fields
        .iter()
        .find_map(|field| row.fields.str(field).parse().ok())
}

impl<'a> Inspection<'a> {
    /// Notes an interface that our frames cross, and whatever carries it.
    pub fn note_interface(&mut self, interface: &'a Interface<'a>) {
        if !self.noted.insert(interface.id) {
            return;
        }
        self.dependencies.links.extend(interface.aliases().cloned());
        let own = self.own_row(interface);
        if let Some(port) = interface.port
            && let Some(table) = self.net.model.table(PORTS)
        {
            self.note_delicate(interface, table, port);
        }
        match own {
            Some((table, row)) if is_modelled(interface) => {
                self.note_delicate(interface, table, row)
            }
            Some((table, row)) => {
                self.note_row(table, row);
                if let Some(carrier) = self.net.interface_named(bytes(&row.fields, "interface")) {
                    let subject = format!("the carrier of `{}`", interface.name);
                    self.assumptions.need((interface.id, carrier.id), subject);
                    self.note_carrier(carrier.id);
                }
            }
            None => {}
        }
        if is_tunnel(interface) {
            self.note_tunnel(interface, own.map(|(_, row)| row));
        }
    }

    /// The row of `interface` in the menu of its type.
    fn own_row(&self, interface: &Interface) -> Option<(&'a Table, &'a Row)> {
        let mut tables = self
            .net
            .model
            .tables()
            .filter(|table| table.menu().is(MenuTrait::Interface));
        tables.find_map(|table| Some((table, &**table.named(interface.name.as_bytes())?)))
    }

    /// Notes the settings in `row` that can stop the frames of `interface`, unless they are the defaults.
    fn note_delicate(&mut self, interface: &Interface, table: &Table, row: &Row) {
        let menu = table.menu();
        let settings = delicate_hash(menu, &row.fields);
        // The far end of a bond must agree with it, even with its defaults.
        if menu.path == BONDS || settings != delicate_hash(menu, &Fields::default()) {
            let subject = format!("interface `{}`", interface.name);
            self.assumptions.fixture(
                (interface.id, settings),
                subject,
                "changes in a way that may stop our frames",
            );
        }
    }

    /// Notes a row whose every setting may matter, and the profiles that it refers to.
    fn note_row(&mut self, table: &Table, row: &Row) {
        let menu = table.menu();
        if !self
            .dependencies
            .rows
            .insert((menu.path.clone(), name_of(row)))
        {
            return;
        }
        let harm = "changes, and our connection runs through it";
        self.assumptions.fixture(
            (row.id, settings_hash(menu, &row.fields, &[])),
            describe(menu, &row.fields),
            harm,
        );
        for (name, text) in row.fields.iter() {
            let Some(field) = menu.field(name) else {
                continue;
            };
            for name in field.names(text) {
                if let Some((table, row)) = self.net.model.referent(field, name)
                    && table.menu().path != INTERFACES
                {
                    self.note_row(table, row);
                }
            }
        }
    }

    /// Notes the ports that feed an interface which carries another.
    pub fn note_carrier(&mut self, carrier: Id) {
        let Some(carrier) = self.net.interface(carrier) else {
            return;
        };
        self.note_interface(carrier);
        for ingress in self.net.links.places_of(carrier.id) {
            if self.follow_frames(&ingress).is_ok() {
                self.assumptions.need(
                    (carrier.id, &ingress),
                    format!("the link under `{}`", carrier.name),
                );
            }
        }
    }

    fn note_tunnel(&mut self, tunnel: &'a Interface<'a>, own: Option<&'a Row>) {
        self.dependencies.tunnels.insert(tunnel.name.clone());
        let peers = enabled(self.net.model, PEERS)
            .filter(|peer| unmodelled::is_our_peer(&self.dependencies, &peer.fields));
        let far_end = peers.chain(own).find_map(far_end);
        let udp_port = own.and_then(|own| number(&own.fields, "listen-port"));
        self.note_underlay(tunnel.id, &format!("`{}`", tunnel.name), far_end, udp_port);
    }

    /// Notes what carries the IPsec tunnel that our replies are sent through, if there is one.
    pub fn note_ipsec(&mut self) {
        let policy = enabled(self.net.model, IPSEC_POLICIES)
            .find(|policy| unmodelled::is_our_policy(&self.dependencies, &policy.fields));
        if let Some(policy) =
            policy.filter(|policy| matches!(policy.fields.str("action"), "" | "encrypt"))
        {
            self.dependencies.menus.insert(IPSEC_POLICIES.into());
            self.note_underlay(IPSEC_POLICIES, "the IPsec tunnel", far_end(policy), None);
        }
    }

    /// Follows the connection that carries a tunnel. Without `udp_port`, it may be of any protocol.
    fn note_underlay(
        &mut self,
        tunnel: impl Hash,
        name: &str,
        far_end: Option<IpAddr>,
        udp_port: Option<u16>,
    ) {
        let target = far_end.unwrap_or(SOMEWHERE);
        let (net, family) = (self.net, Family::of(target));
        for hop in self.ways_to(target).unwrap_or_default() {
            let Some(interface) = net.interface(hop.interface) else {
                continue;
            };
            self.note_hop(&hop, &format!("the far end of {name}"));
            self.note_carrier(interface.id);
            let address = net
                .addresses(family)
                .iter()
                .find(|address| address.interface == interface.id);
            let local = address.map(|address| address.own);
            self.assumptions.need(
                (&tunnel, local),
                format!("the address of `{}`", interface.name),
            );
            let dial = Dial {
                family,
                client: far_end,
                local,
                protocol: udp_port.map(|_| UDP),
                port: udp_port,
                interface,
                is_direct: true,
            };
            let Ok(exchanges) = self.connect(&dial, false) else {
                self.assumptions.risk(
                    "too large",
                    format!("what carries {name}"),
                    "has too many rules to follow",
                );
                continue;
            };
            for (state, exchange) in exchanges.iter().enumerate() {
                for path in [family.raw(), family.filter()] {
                    self.note_rules(
                        path,
                        exchange,
                        (state, false),
                        "may drop the tunnel that we come in through",
                    );
                }
            }
            self.note_detours(family, &exchanges);
        }
    }
}
