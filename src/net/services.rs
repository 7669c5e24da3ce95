//! What listens on the router.

use super::family::Addresses;
use super::matcher::{TCP, UDP};
use super::reads::menu::{L2TP_SERVER, SERVICES, WIREGUARD};
use super::reads::takes_clients;
use super::rows::{enabled, is_off, name_of, number};
use super::view::Net;
use crate::base::text::Text;
use crate::model::{Fields, Row};

/// An enabled service.
#[derive(Debug, Clone)]
pub struct Service<'a> {
    pub name: Text,
    pub menu: &'static str,
    pub row: &'a Row,
    pub protocols: Vec<u8>,
    pub port: u16,
    /// The sources that it answers. Packets from others arrive, and are turned away.
    pub allowed: Addresses,
}

/// The servers that have a menu of their own: name, menu, the field that turns it on, protocols and default port.
const SERVERS: [(&str, &str, &str, &[u8], u16); 6] = [
    ("dns", "/ip/dns", "allow-remote-requests", &[UDP, TCP], 53),
    ("proxy", "/ip/proxy", "enabled", &[TCP], 8080),
    ("socks", "/ip/socks", "enabled", &[TCP], 1080),
    ("smb", "/ip/smb", "enabled", &[TCP], 445),
    ("snmp", "/snmp", "enabled", &[UDP], 161),
    ("btest", "/tool/bandwidth-server", "enabled", &[TCP], 2000),
];

/// The servers that clients dial in to over IP: name, menu, and default protocol and port.
const VPN_SERVERS: [(&str, &str, u8, u16); 4] = [
    ("l2tp", L2TP_SERVER, UDP, 1701),
    ("ovpn", "/interface/ovpn-server/server", TCP, 1194),
    ("pptp", "/interface/pptp-server/server", TCP, 1723),
    ("sstp", "/interface/sstp-server/server", TCP, 443),
];

impl Service<'_> {
    pub fn is_vpn(&self) -> bool {
        self.menu == WIREGUARD || VPN_SERVERS.iter().any(|(_, menu, ..)| *menu == self.menu)
    }
}

/// The addresses in the first of `names` that the row has. With none, a service answers everyone.
fn allowed(fields: &Fields, names: &[&str]) -> Addresses {
    match names.iter().find(|name| fields.has(name)) {
        Some(name) => Addresses::listed(fields.str(name)),
        None => Addresses::all(),
    }
}

impl<'a> Net<'a> {
    /// The enabled services, of the menus that the model has.
    pub fn services(&self) -> Vec<Service<'a>> {
        let mut services = Vec::new();
        // Newer releases also list open connections and other listeners here, as dynamic rows.
        for row in enabled(self.model, SERVICES).filter(|row| !row.fields.is_true("dynamic")) {
            if let Some(port) = number(&row.fields, "port") {
                services.push(Service {
                    name: name_of(row),
                    menu: SERVICES,
                    row,
                    protocols: vec![TCP],
                    port,
                    allowed: allowed(&row.fields, &["available-from", "address"]),
                });
            }
        }
        for (name, menu, switch, protocols, port) in SERVERS {
            for row in self.model.rows(menu) {
                let is_on_by_default = name == "btest" && !is_off(&row.fields, switch);
                if row.fields.is_true(switch) || is_on_by_default {
                    services.push(Service {
                        name: name.into(),
                        menu,
                        row,
                        protocols: protocols.to_vec(),
                        port: number(&row.fields, "port").unwrap_or(port),
                        allowed: Addresses {
                            v4: allowed(&row.fields, &["allowed-addresses4"]).v4,
                            v6: allowed(&row.fields, &["allowed-addresses6"]).v6,
                        },
                    });
                }
            }
        }
        for (name, menu, protocol, port) in VPN_SERVERS {
            for row in enabled(self.model, menu).filter(|row| takes_clients(&row.fields)) {
                let is_udp = row.fields.str("protocol") == "udp";
                services.push(Service {
                    name: name.into(),
                    menu,
                    row,
                    protocols: vec![if is_udp { UDP } else { protocol }],
                    port: number(&row.fields, "port").unwrap_or(port),
                    allowed: Addresses::all(),
                });
            }
        }
        for row in enabled(self.model, WIREGUARD) {
            if let Some(port) = number(&row.fields, "listen-port") {
                services.push(Service {
                    name: name_of(row),
                    menu: WIREGUARD,
                    row,
                    protocols: vec![UDP],
                    port,
                    allowed: Addresses::all(),
                });
            }
        }
        // What comes in through a VRF is not followed, and a service that listens in one hears nothing else.
        for service in &mut services {
            if !matches!(service.row.fields.str("vrf"), "" | "main") {
                service.allowed = Addresses::default();
            }
        }
        services
    }
}
