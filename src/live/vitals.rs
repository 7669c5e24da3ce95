//! A router's *vitals*: its links, DHCP clients, default routes and routing sessions, read in one round.
//!
//! Each is a [`Vital`], which is up or down. Dynamic interfaces and all other routes stay unread, since a PPPoE
//! server has thousands of the one, and a BGP router a million of the other.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::secrets::DeclaredSecrets;
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, scalar};
use crate::error::Result;
use crate::model::{Fields, Id, Row};
use crate::router::{Client, Query};

pub const BGP_CONNECTIONS: &str = "/routing/bgp/connection";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Interface,
    DhcpClient,
    Dhcp6Client,
    DefaultRoute,
    Default6Route,
    BgpSession,
    OspfNeighbor,
}

/// One row that is up or down.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Vital {
    pub kind: Kind,
    pub id: Id,
    /// The fields that say which it is, and how it is doing.
    pub fields: Fields,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Interface,
        Self::DhcpClient,
        Self::Dhcp6Client,
        Self::DefaultRoute,
        Self::Default6Route,
        Self::BgpSession,
        Self::OspfNeighbor,
    ];

    pub fn menu(self) -> &'static str {
        match self {
            Self::Interface => INTERFACES,
            Self::DhcpClient => "/ip/dhcp-client",
            Self::Dhcp6Client => "/ipv6/dhcp-client",
            Self::DefaultRoute => "/ip/route",
            Self::Default6Route => "/ipv6/route",
            Self::BgpSession => "/routing/bgp/session",
            Self::OspfNeighbor => "/routing/ospf/neighbor",
        }
    }

    pub fn is_route(self) -> bool {
        matches!(self, Self::DefaultRoute | Self::Default6Route)
    }

    fn query(self) -> Query {
        const ROUTE: &str = "gateway,blackhole,routing-table,active,inactive,dynamic,disabled";
        let (fields, filter): (&str, &[&str]) = match self {
            Self::Interface => (
                "name,type,running,disabled,last-link-down-time",
                &["dynamic=true", "#!"],
            ),
            Self::DhcpClient | Self::Dhcp6Client => {
                ("interface,status,disabled,add-default-route", &[])
            }
            Self::DefaultRoute => (ROUTE, &["dst-address=0.0.0.0/0"]),
            Self::Default6Route => (ROUTE, &["dst-address=::/0"]),
            Self::BgpSession => ("name,remote.address,established", &[]),
            Self::OspfNeighbor => ("router-id,address,state", &[]),
        };
        query(self.menu(), fields, filter)
    }
}

/// `fields` is a comma list, and empty for all.
pub fn query(menu: &str, fields: &str, filter: &[&str]) -> Query {
    Query {
        menu: menu.into(),
        fields: fields.split_terminator(',').map(Name::from).collect(),
        filter: filter.iter().copied().map(Text::from).collect(),
    }
}

/// The rows of a menu, of which a router that lacks it has none.
pub async fn rows(client: &Client, query: Query, secrets: &DeclaredSecrets) -> Result<Vec<Row>> {
    let mut rows = client.read(&query).await?.unwrap_or_default();
    for row in &mut rows {
        secrets.mark(&query.menu, &mut row.fields);
    }
    Ok(rows)
}

pub async fn read(client: &Client, secrets: &DeclaredSecrets) -> Result<Vec<Vital>> {
    let tables = try_join_all(Kind::ALL.map(|kind| rows(client, kind.query(), secrets))).await?;
    let mut vitals = Vec::new();
    for (kind, table) in Kind::ALL.into_iter().zip(tables) {
        for Row { id, fields } in table {
            vitals.push(Vital { kind, id, fields });
        }
    }
    Ok(vitals)
}

impl Vital {
    /// A field, or the empty text.
    pub fn text(&self, name: &str) -> Text {
        self.fields.get(name).cloned().unwrap_or_default()
    }

    pub fn is_up(&self) -> bool {
        let fields = &self.fields;
        let shows_up = match self.kind {
            Kind::Interface => fields.is_true("running"),
            // A client that asks for more time still has its address.
            Kind::DhcpClient | Kind::Dhcp6Client => {
                let status = fields.str("status").trim_end_matches('.');
                matches!(status, "bound" | "renewing" | "rebinding")
            }
            Kind::DefaultRoute | Kind::Default6Route => {
                fields.is_true("active") && !self.is_blackhole()
            }
            Kind::BgpSession => fields.is_true("established"),
            // Two routers of which neither is the designated one never get further than 2-Way.
            Kind::OspfNeighbor => {
                let state = fields.str("state").to_ascii_lowercase();
                matches!(state.as_str(), "full" | "twoway" | "2-way")
            }
        };
        shows_up && fields.is_enabled()
    }

    /// Such a route is active, and leads nowhere.
    pub fn is_blackhole(&self) -> bool {
        self.fields.has_flag("blackhole")
    }

    /// The routing table of a route. A disabled one may not show it.
    pub fn table(&self) -> &str {
        match self.fields.str("routing-table") {
            "" => "main",
            table => table,
        }
    }

    /// How it is doing, once it is not up.
    pub fn condition(&self) -> String {
        match self.kind {
            _ if !self.fields.is_enabled() => "is disabled".into(),
            _ if self.is_blackhole() => "is a blackhole".into(),
            Kind::Interface => "is not running".into(),
            Kind::DhcpClient | Kind::Dhcp6Client => {
                format!("has no lease ({})", self.text("status"))
            }
            Kind::DefaultRoute | Kind::Default6Route => "is not active".into(),
            Kind::BgpSession => "is not established".into(),
            Kind::OspfNeighbor => format!("is in the state {}", self.text("state")),
        }
    }
}

impl std::fmt::Display for Vital {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = |name| self.text(name);
        match self.kind {
            Kind::Interface => write!(f, "interface `{}`", text("name")),
            Kind::DhcpClient => write!(f, "the DHCP client on `{}`", text("interface")),
            Kind::Dhcp6Client => write!(f, "the DHCPv6 client on `{}`", text("interface")),
            Kind::DefaultRoute | Kind::Default6Route => {
                match text("gateway") {
                    gateway if gateway.is_empty() => f.write_str("a default route")?,
                    gateway => write!(f, "the default route via `{gateway}`")?,
                }
                match self.table() {
                    "main" => Ok(()),
                    _ => write!(f, " in `{}`", text("routing-table")),
                }
            }
            Kind::BgpSession => {
                let (name, peer) = (text("name"), text("remote.address"));
                write!(f, "the BGP session `{name}` with {peer}")
            }
            Kind::OspfNeighbor => {
                let (id, address) = (text("router-id"), text("address"));
                write!(f, "the OSPF neighbour {id} at {address}")
            }
        }
    }
}

/// Whether the BGP session belongs to the connection, by its name and its peer.
pub fn is_session_of(session: &Fields, connection: &Fields) -> bool {
    // RouterOS numbers the sessions of a connection, so `isp-1` belongs to `isp`, and not to a connection `isp-1`.
    let name = session.get("name").map_or(&[][..], Text::as_bytes);
    let unnumbered = match bstr::ByteSlice::rsplit_once_str(name, "-") {
        Some((stem, number)) if !number.is_empty() && number.iter().all(u8::is_ascii_digit) => stem,
        _ => name,
    };
    if connection.get("name").map(Text::as_bytes) != Some(unnumbered) {
        return false;
    }
    let peer = |row: &Fields| scalar::prefix(row.str("remote.address").split('%').next()?);
    match (peer(connection), peer(session)) {
        (Some(allowed), Some(peer)) => allowed.contains(&peer),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_belongs_to_the_connection_with_its_name_and_its_peer() {
        let cases = [
            (["isp-1", "10.0.0.7"], ["isp", "10.0.0.7"], true),
            (["isp-12", "10.0.0.7"], ["isp", "10.0.0.0/24"], true),
            (["isp-1-1", "10.0.0.7"], ["isp-1", "10.0.0.7/32"], true),
            (["isp-a", "10.0.0.7"], ["isp-a", ""], true),
            (["isp-1", "fe80::1%ether1"], ["isp", "fe80::1%ether1"], true),
            (["isp-1", "10.0.0.7"], ["isp-1", "10.0.0.7"], false),
            (["isp-1-1", "10.0.0.7"], ["isp", "10.0.0.7"], false),
            (["isp-1", "10.0.0.7"], ["isp", "10.0.0.8"], false),
        ];
        let row =
            |[name, peer]: [&str; 2]| Fields::from([("name", name), ("remote.address", peer)]);
        for (session, connection, expected) in cases {
            let found = is_session_of(&row(session), &row(connection));
            assert_eq!(found, expected, "{session:?} of {connection:?}");
        }
    }
}
