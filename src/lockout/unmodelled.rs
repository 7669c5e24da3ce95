//! The menus that can cut a connection in ways that are not modelled. A change to a row that applies is a doubt.

use super::assumptions::{Assumptions, describe, settings_hash};
use super::dependencies::Dependencies;
use super::{counts, covers};
use crate::model::{Fields, Model};
use crate::net::menu::{BRIDGES, IPSEC_POLICIES, PEERS, ROUTING_RULES, SERVICES};
use crate::net::rows::{bytes, enabled};
use crate::net::{Family, TCP, destination};

pub const ARP: &str = "/ip/arp";
pub const NEIGHBOURS: &str = "/ipv6/neighbor";

/// Some menus, and how to tell which of their rows bear on our connection.
pub struct UnmodelledMenu {
    menus: &'static [&'static str],
    /// The fields that matter; none means all.
    fields: &'static [&'static str],
    pub applies: fn(&Dependencies, &Fields) -> bool,
    /// A change that does not apply may matter all the same, so it is guarded.
    pub is_partial: bool,
}

impl UnmodelledMenu {
    const fn partial(self) -> Self {
        Self {
            is_partial: true,
            ..self
        }
    }
}

const fn menus(
    menus: &'static [&'static str],
    fields: &'static [&'static str],
    applies: fn(&Dependencies, &Fields) -> bool,
) -> UnmodelledMenu {
    UnmodelledMenu {
        menus,
        fields,
        applies,
        is_partial: false,
    }
}

const UNMODELLED: &[UnmodelledMenu] = &[
    menus(&[ROUTING_RULES], &[], is_our_routing_rule),
    menus(&["/ip/route"], &[], |dependencies, route| {
        is_policy_route(dependencies, Family::V4, route)
    }),
    menus(&["/ipv6/route"], &[], |dependencies, route| {
        is_policy_route(dependencies, Family::V6, route)
    }),
    menus(&["/ip/vrf"], &[], |dependencies, vrf| {
        !vrf.is_true("builtin") && dependencies.is_crossed(vrf, "interfaces")
    }),
    menus(
        &[
            "/ip/hotspot",
            "/interface/dot1x/server",
            "/interface/dot1x/client",
        ],
        &[],
        |dependencies, row| dependencies.is_crossed(row, "interface"),
    ),
    menus(
        &["/interface/bridge/filter", "/interface/bridge/nat"],
        &[],
        |dependencies, rule| {
            let is_ours = |field| {
                !rule.has(field)
                    || rule.str(field).starts_with('!')
                    || dependencies.is_crossed(rule, field)
            };
            let protocol = rule.str("ip-protocol");
            dependencies.menus.contains(BRIDGES)
                && rule.str("chain") != "forward"
                && (matches!(protocol, "" | "tcp")
                    || protocol.starts_with('!')
                    || !dependencies.tunnels.is_empty())
                && ["in-interface", "in-bridge", "out-interface", "out-bridge"]
                    .into_iter()
                    .all(is_ours)
        },
    ),
    menus(
        &[
            "/interface/ethernet/switch/acl",
            "/interface/ethernet/switch/egress-vlan-tag",
            "/interface/ethernet/switch/egress-vlan-translation",
            "/interface/ethernet/switch/ingress-vlan-translation",
            "/interface/ethernet/switch/protocol-based-vlan",
            "/interface/ethernet/switch/rule",
            "/interface/ethernet/switch/trunk",
            "/interface/ethernet/switch/vlan",
        ],
        &[],
        is_on_our_switch_port,
    )
    .partial(),
    menus(
        &["/interface/ethernet/switch/port-isolation"],
        &[],
        |dependencies, row| {
            dependencies.is_crossed(row, "ports")
                || (dependencies.is_crossed(row, "name") && row.has("forwarding-override"))
        },
    )
    .partial(),
    menus(&[SERVICES], &["port"], |dependencies, service| {
        let is_ours = dependencies
            .rows
            .contains(&(SERVICES.into(), bytes(service, "name").into()));
        !is_ours && !service.is_true("dynamic") && has_our_port(dependencies, service)
    }),
    menus(
        &[
            "/ip/proxy",
            "/ip/socks",
            "/interface/ovpn-server/server",
            "/interface/sstp-server/server",
        ],
        &["port"],
        |dependencies, server| {
            // A server that is a row of a list has `disabled` instead.
            let is_on = server.is_true("enabled") || server.has("name");
            is_on && server.str("protocol") != "udp" && has_our_port(dependencies, server)
        },
    ),
    menus(
        &["/interface/ethernet/switch/port"],
        &["vlan-mode", "vlan-header", "default-vlan-id"],
        |dependencies, port| {
            dependencies.is_crossed(port, "name") || port.str("name").ends_with("-cpu")
        },
    )
    .partial(),
    menus(
        &[PEERS],
        &[
            "public-key",
            "preshared-key",
            "endpoint-address",
            "endpoint-port",
            "responder",
            "is-responder",
            "persistent-keepalive",
        ],
        is_our_peer,
    ),
    menus(
        &[
            "/interface/l2tp-server/server",
            "/interface/ovpn-server/server",
            "/interface/pptp-server/server",
            "/interface/sstp-server/server",
            "/ppp/profile",
            "/ppp/secret",
        ],
        &[],
        |dependencies, _| {
            dependencies
                .connections
                .iter()
                .flat_map(|ours| &ours.in_interface)
                .any(|in_interface| in_interface.kind.ends_with("-in"))
        },
    ),
    menus(&["/zerotier"], &[], |dependencies, _| {
        dependencies
            .connections
            .iter()
            .flat_map(|ours| &ours.in_interface)
            .any(|in_interface| in_interface.kind == "zerotier")
    }),
    menus(&[IPSEC_POLICIES], &[], is_our_policy),
    menus(
        &[
            "/ip/ipsec/peer",
            "/ip/ipsec/identity",
            "/ip/ipsec/profile",
            "/ip/ipsec/proposal",
        ],
        &[],
        |dependencies, _| {
            dependencies.connections.iter().any(|ours| ours.is_unusual)
                || dependencies.menus.contains(IPSEC_POLICIES)
        },
    ),
    menus(
        &[ARP, NEIGHBOURS],
        &["address", "mac-address"],
        |dependencies, entry| {
            !entry.is_true("dynamic")
                && entry
                    .str("address")
                    .parse()
                    .is_ok_and(|address| dependencies.addresses.contains(&address))
        },
    ),
    menus(
        &["/ip/settings"],
        &["rp-filter"],
        |dependencies, settings| {
            matches!(settings.str("rp-filter"), "strict" | "loose")
                && (dependencies.is_asymmetric || dependencies.uses_policy_routing)
        },
    )
    .partial(),
    menus(
        &["/ipv6/settings"],
        &[
            "disable-ipv6",
            "disable-link-local-address",
            "forward",
            "accept-router-advertisements",
        ],
        |dependencies, _| {
            dependencies
                .connections
                .iter()
                .any(|ours| ours.family == Family::V6)
        },
    )
    .partial(),
    menus(
        &["/ip/firewall/connection/tracking"],
        &["enabled"],
        |_, tracking| matches!(tracking.str("enabled"), "no" | "false"),
    )
    .partial(),
    menus(&["/certificate"], &[], |dependencies, row| {
        dependencies
            .rows
            .contains(&("/certificate".into(), bytes(row, "name").into()))
    }),
    menus(
        &[
            "/radius",
            "/user/aaa",
            "/user-manager",
            "/user-manager/router",
            "/user-manager/user",
        ],
        &[],
        |dependencies, _| dependencies.menus.contains("/radius"),
    ),
];

pub fn in_menu(menu: &str) -> impl Iterator<Item = &'static UnmodelledMenu> {
    UNMODELLED
        .iter()
        .filter(move |entry| entry.menus.contains(&menu))
}

/// A row of the switch chip that names no port is for all of them.
fn is_on_our_switch_port(dependencies: &Dependencies, row: &Fields) -> bool {
    const PORT_LISTS: [&str; 5] = [
        "ports",
        "src-ports",
        "dst-ports",
        "tagged-ports",
        "member-ports",
    ];
    let has_ours =
        |field: &&str| dependencies.is_crossed(row, field) || row.str(field).starts_with('!');
    PORT_LISTS.iter().any(has_ours) || !PORT_LISTS.iter().any(|field| row.has(field))
}

/// Which of two servers on one port answers is not known.
fn has_our_port(dependencies: &Dependencies, server: &Fields) -> bool {
    let mut ours = dependencies
        .connections
        .iter()
        .filter(|ours| ours.protocol == Some(TCP));
    ours.any(|ours| {
        ours.router
            .port
            .is_some_and(|port| counts(server.str("port"), port))
    })
}

pub fn is_our_peer(dependencies: &Dependencies, peer: &Fields) -> bool {
    let holds_us = |prefix| {
        dependencies
            .clients()
            .any(|client| covers(prefix, client) == Some(true))
    };
    dependencies.tunnels.contains(bytes(peer, "interface"))
        && peer.str("allowed-address").split(',').any(holds_us)
}

pub fn is_our_policy(dependencies: &Dependencies, policy: &Fields) -> bool {
    !policy.is_true("template") && selects_replies(dependencies, policy)
}

pub fn is_our_routing_rule(dependencies: &Dependencies, rule: &Fields) -> bool {
    selects_replies(dependencies, rule)
        && !rule.has("interface")
        && (!rule.has("routing-mark") || dependencies.uses_policy_routing)
}

fn selects_replies(dependencies: &Dependencies, row: &Fields) -> bool {
    let holds = |field, address: Option<_>| {
        address.and_then(|address| covers(row.str(field), address)) != Some(false)
    };
    dependencies.connections.iter().any(|ours| {
        holds("src-address", ours.router.address) && holds("dst-address", ours.client.address)
    })
}

fn is_policy_route(dependencies: &Dependencies, family: Family, route: &Fields) -> bool {
    dependencies.uses_policy_routing
        && !matches!(route.str("routing-table"), "" | "main")
        && destination(family, route)
            .is_some_and(|net| dependencies.clients().any(|client| net.contains(&client)))
}

/// Notes the rows that apply to the connections in `dependencies`.
pub fn note(model: &Model, dependencies: &Dependencies, assumptions: &mut Assumptions) {
    for entry in UNMODELLED {
        let is_routing = entry
            .menus
            .iter()
            .any(|path| *path == ROUTING_RULES || Family::having(path).is_some());
        if is_routing && dependencies.follows_routing {
            continue;
        }
        for table in entry.menus.iter().filter_map(|path| model.table(path)) {
            let menu = table.menu();
            let rows: Vec<_> = enabled(model, &menu.path)
                .filter(|row| (entry.applies)(dependencies, &row.fields))
                .collect();
            for (place, row) in rows.iter().enumerate() {
                let identity = (
                    settings_hash(menu, &row.fields, entry.fields),
                    menu.holds_rules().then_some(place),
                );
                let identity = (identity, row.fields.get("gateway"));
                assumptions.fixture(
                    identity,
                    describe(menu, &row.fields),
                    "changes, which may cut our connection",
                );
            }
        }
    }
}
