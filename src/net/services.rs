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
    pub protocols: &'static [u8],
    pub port: u16,
    /// The sources that it answers. Packets from others arrive, and are turned away.
    pub allowed: Addresses,
    pub is_vpn: bool,
}

/// A menu whose rows may listen on a port.
struct Listener {
    menu: &'static str,
    /// `None` if each row has a name of its own.
    name: Option<&'static str>,
    is_on: fn(&Fields) -> bool,
    protocols: &'static [u8],
    /// For a row that names none.
    port: Option<u16>,
    is_vpn: bool,
}

const fn server(
    name: &'static str,
    menu: &'static str,
    protocols: &'static [u8],
    port: u16,
) -> Listener {
    Listener {
        menu,
        name: Some(name),
        is_on: |server| server.is_true("enabled"),
        protocols,
        port: Some(port),
        is_vpn: false,
    }
}

const fn vpn_server(
    name: &'static str,
    menu: &'static str,
    protocols: &'static [u8],
    port: u16,
) -> Listener {
    Listener {
        is_on: takes_clients,
        is_vpn: true,
        ..server(name, menu, protocols, port)
    }
}

const LISTENERS: [Listener; 12] = [
    Listener {
        menu: SERVICES,
        name: None,
        // Newer releases also list open connections and other listeners here, as dynamic rows.
        is_on: |service| !service.is_true("dynamic"),
        protocols: &[TCP],
        port: None,
        is_vpn: false,
    },
    Listener {
        is_on: |dns| dns.is_true("allow-remote-requests"),
        ..server("dns", "/ip/dns", &[UDP, TCP], 53)
    },
    server("proxy", "/ip/proxy", &[TCP], 8080),
    server("socks", "/ip/socks", &[TCP], 1080),
    server("smb", "/ip/smb", &[TCP], 445),
    server("snmp", "/snmp", &[UDP], 161),
    Listener {
        is_on: |server| !is_off(server, "enabled"),
        ..server("btest", "/tool/bandwidth-server", &[TCP], 2000)
    },
    vpn_server("l2tp", L2TP_SERVER, &[UDP], 1701),
    vpn_server("ovpn", "/interface/ovpn-server/server", &[TCP], 1194),
    vpn_server("pptp", "/interface/pptp-server/server", &[TCP], 1723),
    vpn_server("sstp", "/interface/sstp-server/server", &[TCP], 443),
    Listener {
        menu: WIREGUARD,
        name: None,
        is_on: |_| true,
        protocols: &[UDP],
        port: None,
        is_vpn: true,
    },
];

impl Listener {
    fn service<'a>(&self, row: &'a Row) -> Option<Service<'a>> {
        let fields = &row.fields;
        if !(self.is_on)(fields) {
            return None;
        }
        let port = number(fields, "port").or(number(fields, "listen-port"));
        let is_udp = fields.str("protocol") == "udp";
        Some(Service {
            name: self.name.map_or_else(|| name_of(row), Text::from),
            menu: self.menu,
            row,
            protocols: if is_udp { &[UDP] } else { self.protocols },
            port: port.or(self.port)?,
            allowed: allowed(fields),
            is_vpn: self.is_vpn,
        })
    }
}

/// The sources that a service answers. If it names none, that is everyone.
fn allowed(service: &Fields) -> Addresses {
    // What comes in through a VRF is not followed, and a service that listens in one hears nothing else.
    if !matches!(service.str("vrf"), "" | "main") {
        return Addresses::default();
    }
    let listed = |of_one_family| {
        let mut fields = ["available-from", "address", of_one_family].into_iter();
        match fields.find(|field| service.has(field)) {
            Some(field) => Addresses::listed(service.str(field)),
            None => Addresses::all(),
        }
    };
    Addresses {
        v4: listed("allowed-addresses4").v4,
        v6: listed("allowed-addresses6").v6,
    }
}

impl<'a> Net<'a> {
    /// The enabled services, of the menus that the model has.
    pub fn services(&self) -> Vec<Service<'a>> {
        let mut services = Vec::new();
        for listener in &LISTENERS {
            for row in enabled(self.model, listener.menu) {
                services.extend(listener.service(row));
            }
        }
        services
    }
}
