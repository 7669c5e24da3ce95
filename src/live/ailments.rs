//! What is down although it is configured to be up. It takes no baseline, so it is what `standard` means outside an
//! apply, and most of what a router's health is judged by.

use super::secrets::DeclaredSecrets;
use super::vitals::{self, BGP_CONNECTIONS, Kind, Vital, is_session_of, query, rows};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, scalar};
use crate::error::{Result, WarningCode};
use crate::model::Row;
use crate::router::Client;

const PPPOE_CLIENTS: &str = "/interface/pppoe-client";

/// Something that is wrong with a router.
#[derive(Debug, Clone)]
pub struct Ailment {
    pub code: WarningCode,
    pub message: String,
    /// The menu that shows it.
    pub menu: &'static str,
}

/// The vitals, and the configuration that says which of them matter.
pub struct Examination {
    vitals: Vec<Vital>,
    pppoe_clients: Vec<Row>,
    bgp_connections: Vec<Row>,
    addresses: Vec<Row>,
    /// The members of the interface list `WAN`.
    wan: Vec<Row>,
}

impl Examination {
    pub async fn read(client: &Client, secrets: &DeclaredSecrets) -> Result<Self> {
        let read = |menu, fields, filter| rows(client, query(menu, fields, filter), secrets);
        let (vitals, pppoe_clients, bgp_connections, addresses, wan) = tokio::try_join!(
            vitals::read(client, secrets),
            read(
                PPPOE_CLIENTS,
                "name,interface,disabled,dial-on-demand,add-default-route",
                &[]
            ),
            read(BGP_CONNECTIONS, "name,remote.address,connect,disabled", &[]),
            read(
                "/ip/address",
                "address,interface,disabled",
                &["dynamic=true", "#!"]
            ),
            read(
                "/interface/list/member",
                "interface,disabled",
                &["list=WAN"]
            ),
        )?;
        Ok(Self {
            vitals,
            pppoe_clients,
            bgp_connections,
            addresses,
            wan,
        })
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Vital> {
        self.vitals.iter().filter(move |vital| vital.kind == kind)
    }

    fn main_routes(&self) -> impl Iterator<Item = &Vital> {
        let routes = self.vitals.iter().filter(|vital| vital.kind.is_route());
        routes.filter(|route| route.table() == "main")
    }

    /// A blackhole does not say that there should be a way out: a BGP router has one to announce a default route.
    fn ways_out(&self) -> impl Iterator<Item = &Vital> {
        self.main_routes().filter(|route| !route.is_blackhole())
    }

    fn has_default_route(&self) -> bool {
        // IPv6 counts only where nothing says that there should be a way out for IPv4.
        let wants_ipv4 = self
            .ways_out()
            .any(|route| route.kind == Kind::DefaultRoute)
            || self
                .of_kind(Kind::DhcpClient)
                .any(|client| client.fields.is_enabled());
        self.main_routes()
            .any(|route| route.is_up() && (route.kind == Kind::DefaultRoute || !wants_ipv4))
    }

    /// The interfaces that lead out: those with a DHCP or PPPoE client or a default route, and the members of `WAN`.
    fn uplinks(&self) -> Vec<Text> {
        let mut names = Vec::new();
        let clients = self.of_kind(Kind::DhcpClient).map(|client| &client.fields);
        let rows = self
            .pppoe_clients
            .iter()
            .chain(&self.wan)
            .map(|row| &row.fields);
        for row in clients.chain(rows).filter(|row| row.is_enabled()) {
            names.extend(row.get("interface").cloned());
        }
        for Row { fields, .. } in &self.pppoe_clients {
            if fields.is_enabled() && !fields.is_true("dial-on-demand") {
                names.extend(fields.get("name").cloned());
            }
        }
        for route in self.main_routes().filter(|route| route.fields.is_enabled()) {
            let gateway = route.fields.str("gateway");
            names.extend(gateway.rsplit('%').next().map(Text::from));
            let Ok(gateway) = gateway.parse::<std::net::IpAddr>() else {
                continue;
            };
            for Row { fields, .. } in &self.addresses {
                if scalar::prefix(fields.str("address")).is_some_and(|net| net.contains(&gateway)) {
                    names.extend(fields.get("interface").cloned());
                }
            }
        }
        names
    }

    /// Causes come before what follows from them.
    pub fn ailments(&self) -> Vec<Ailment> {
        let mut found = Vec::new();
        let mut add = |code, menu, message| {
            found.push(Ailment {
                code,
                message,
                menu,
            })
        };
        let uplinks = self.uplinks();
        let mut switched_off = Vec::new();
        for link in self.of_kind(Kind::Interface) {
            let name = link.text("name");
            let says_so = link.fields.has("running") || !link.fields.is_enabled();
            if link.is_up() || !says_so || !uplinks.contains(&name) {
                continue;
            }
            // A spare uplink may well be kept disabled.
            if !link.fields.is_enabled() && self.has_default_route() {
                switched_off.push(name);
                continue;
            }
            let mut message = format!("the uplink `{name}` {}", link.condition());
            if let Some(time) = link.fields.get("last-link-down-time") {
                message += &format!(", and went down at {time}");
            }
            add(WarningCode::UplinkDown, INTERFACES, message);
        }
        for client in self.of_kind(Kind::DhcpClient) {
            let is_wanted =
                client.fields.is_enabled() && !switched_off.contains(&client.text("interface"));
            if is_wanted && client.fields.has("status") && !client.is_up() {
                let message = format!("{client} {}", client.condition());
                add(WarningCode::NoLease, client.kind.menu(), message);
            }
        }
        if !self.has_default_route() && self.wants_default_route() {
            found.push(self.lack_of_route());
        }
        found.extend(self.silent_bgp_connections());
        found
    }

    /// The lack of a default route on a router that is not meant to have one, which is no ailment.
    pub fn unconfigured_default_route(&self) -> Option<Ailment> {
        (!self.wants_default_route()).then(|| self.lack_of_route())
    }

    /// Whether anything says that the router should have a way out. A switch may well have none.
    fn wants_default_route(&self) -> bool {
        self.ways_out().next().is_some()
            || self.of_kind(Kind::DhcpClient).next().is_some()
            || !self.pppoe_clients.is_empty()
            || !self.wan.is_empty()
    }

    fn silent_bgp_connections(&self) -> Vec<Ailment> {
        let mut found = Vec::new();
        let sessions = self.of_kind(Kind::BgpSession);
        let mut unclaimed: Vec<&Vital> = sessions.filter(|session| session.is_up()).collect();
        for Row { fields, .. } in &self.bgp_connections {
            // One that only listens has no session until someone calls.
            if !fields.is_enabled() || fields.str("connect") == "false" {
                continue;
            }
            let is_its_own = |session: &&Vital| is_session_of(&session.fields, fields);
            if let Some(position) = unclaimed.iter().position(is_its_own) {
                unclaimed.swap_remove(position);
            } else {
                let name = fields.get("name").cloned().unwrap_or_default();
                let peer = fields.get("remote.address").cloned().unwrap_or_default();
                let message = format!("the BGP connection `{name}` to {peer} is not established");
                found.push(Ailment {
                    code: WarningCode::BgpDown,
                    message,
                    menu: BGP_CONNECTIONS,
                });
            }
        }
        found
    }

    /// That there is no active default route, and what there is in its place.
    fn lack_of_route(&self) -> Ailment {
        let mut message = "there is no active default route".to_owned();
        for route in self.main_routes().filter(|route| !route.is_up()).take(3) {
            message += &format!("; {route} {}", route.condition());
        }
        for client in self.of_kind(Kind::DhcpClient).take(3) {
            if !client.fields.is_enabled() {
                message += &format!("; {client} is disabled");
            } else if matches!(client.fields.str("add-default-route"), "no" | "false") {
                message += &format!("; {client} has add-default-route=no");
            }
        }
        for Row { fields, .. } in self.pppoe_clients.iter().take(3) {
            let name = fields.get("name").cloned().unwrap_or_default();
            if !fields.is_enabled() {
                message += &format!("; the PPPoE client `{name}` is disabled");
            } else if !fields.is_true("add-default-route") {
                message += &format!("; the PPPoE client `{name}` has add-default-route=no");
            }
        }
        Ailment {
            code: WarningCode::NoDefaultRoute,
            message,
            menu: Kind::DefaultRoute.menu(),
        }
    }
}
