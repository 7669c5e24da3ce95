//! The menus that can cut a connection in ways that are not modelled. A change to a row that applies is a doubt.

use super::carrier::PEERS;
use super::dependencies::{Assumptions, Dependencies, describe, settings_hash};
use super::link::BRIDGES;
use super::login::SERVICES;
use super::route::{destination, is_in_main};
use super::{Family, IPV4, IPV6, bytes, counts, covers, enabled};
use crate::model::{Fields, Model};

pub const ROUTING_RULES: &str = "/routing/rule";
pub const IPSEC_POLICIES: &str = "/ip/ipsec/policy";
pub const ARP: &str = "/ip/arp";
pub const NEIGHBOURS: &str = "/ipv6/neighbor";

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

const fn watch(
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

const WATCHES: &[UnmodelledMenu] = &[
    watch(&[ROUTING_RULES], &[], is_our_routing_rule),
    watch(&["/ip/route"], &[], |trail, route| {
        is_policy_route(trail, IPV4, route)
    }),
    watch(&["/ipv6/route"], &[], |trail, route| {
        is_policy_route(trail, IPV6, route)
    }),
    watch(&["/ip/vrf"], &[], |trail, vrf| {
        !vrf.is_true("builtin") && trail.is_crossed(vrf, "interfaces")
    }),
    watch(
        &[
            "/ip/hotspot",
            "/interface/dot1x/server",
            "/interface/dot1x/client",
        ],
        &[],
        |trail, row| trail.is_crossed(row, "interface"),
    ),
    watch(
        &["/interface/bridge/filter", "/interface/bridge/nat"],
        &[],
        |trail, rule| {
            let is_ours = |field| {
                !rule.has(field)
                    || rule.str(field).starts_with('!')
                    || trail.is_crossed(rule, field)
            };
            let protocol = rule.str("ip-protocol");
            trail.menus.contains(BRIDGES)
                && rule.str("chain") != "forward"
                && (matches!(protocol, "" | "tcp")
                    || protocol.starts_with('!')
                    || !trail.tunnels.is_empty())
                && ["in-interface", "in-bridge", "out-interface", "out-bridge"]
                    .into_iter()
                    .all(is_ours)
        },
    ),
    watch(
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
    watch(
        &["/interface/ethernet/switch/port-isolation"],
        &[],
        |trail, row| {
            trail.is_crossed(row, "ports")
                || (trail.is_crossed(row, "name") && row.has("forwarding-override"))
        },
    )
    .partial(),
    watch(&[SERVICES], &["port"], |trail, service| {
        let is_ours = trail
            .rows
            .contains(&(SERVICES.into(), bytes(service, "name").into()));
        !is_ours && !service.is_true("dynamic") && has_our_port(trail, service)
    }),
    watch(
        &[
            "/ip/proxy",
            "/ip/socks",
            "/interface/ovpn-server/server",
            "/interface/sstp-server/server",
        ],
        &["port"],
        |trail, server| {
            // A server that is a row of a list has `disabled` instead.
            let is_on = server.is_true("enabled") || server.has("name");
            is_on && server.str("protocol") != "udp" && has_our_port(trail, server)
        },
    ),
    watch(
        &["/interface/ethernet/switch/port"],
        &["vlan-mode", "vlan-header", "default-vlan-id"],
        |trail, port| trail.is_crossed(port, "name") || port.str("name").ends_with("-cpu"),
    )
    .partial(),
    watch(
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
    watch(
        &[
            "/interface/l2tp-server/server",
            "/interface/ovpn-server/server",
            "/interface/pptp-server/server",
            "/interface/sstp-server/server",
            "/ppp/profile",
            "/ppp/secret",
        ],
        &[],
        |trail, _| {
            trail
                .connections
                .iter()
                .flat_map(|ours| &ours.door)
                .any(|door| door.kind.lossy().ends_with("-in"))
        },
    ),
    watch(&["/zerotier"], &[], |trail, _| {
        trail
            .connections
            .iter()
            .flat_map(|ours| &ours.door)
            .any(|door| door.kind == "zerotier")
    }),
    watch(&[IPSEC_POLICIES], &[], is_our_policy),
    watch(
        &[
            "/ip/ipsec/peer",
            "/ip/ipsec/identity",
            "/ip/ipsec/profile",
            "/ip/ipsec/proposal",
        ],
        &[],
        |trail, _| {
            trail.connections.iter().any(|ours| ours.is_unusual)
                || trail.menus.contains(IPSEC_POLICIES)
        },
    ),
    watch(
        &[ARP, NEIGHBOURS],
        &["address", "mac-address"],
        |trail, entry| {
            !entry.is_true("dynamic")
                && entry
                    .str("address")
                    .parse()
                    .is_ok_and(|address| trail.addresses.contains(&address))
        },
    ),
    watch(&["/ip/settings"], &["rp-filter"], |trail, _| {
        trail.is_asymmetric || trail.uses_policy_routing
    })
    .partial(),
    watch(
        &["/ipv6/settings"],
        &[
            "disable-ipv6",
            "disable-link-local-address",
            "forward",
            "accept-router-advertisements",
        ],
        |trail, _| trail.connections.iter().any(|ours| ours.family == IPV6),
    )
    .partial(),
    watch(
        &["/ip/firewall/connection/tracking"],
        &["enabled"],
        |_, tracking| matches!(tracking.str("enabled"), "no" | "false"),
    )
    .partial(),
    watch(&["/certificate"], &[], |trail, row| {
        trail
            .rows
            .contains(&("/certificate".into(), bytes(row, "name").into()))
    }),
    watch(
        &[
            "/radius",
            "/user/aaa",
            "/user-manager",
            "/user-manager/router",
            "/user-manager/user",
        ],
        &[],
        |trail, _| trail.menus.contains("/radius"),
    ),
];

pub fn in_menu(menu: &str) -> impl Iterator<Item = &'static UnmodelledMenu> {
    WATCHES
        .iter()
        .filter(move |watch| watch.menus.contains(&menu))
}

/// A row of the switch chip that names no port is for all of them.
fn is_on_our_switch_port(trail: &Dependencies, row: &Fields) -> bool {
    const PORT_LISTS: [&str; 5] = [
        "ports",
        "src-ports",
        "dst-ports",
        "tagged-ports",
        "member-ports",
    ];
    let has_ours = |field: &&str| trail.is_crossed(row, field) || row.str(field).starts_with('!');
    PORT_LISTS.iter().any(has_ours) || !PORT_LISTS.iter().any(|field| row.has(field))
}

/// Which of two servers on one port answers is not known.
fn has_our_port(trail: &Dependencies, server: &Fields) -> bool {
    let mut ours = trail
        .connections
        .iter()
        .filter(|ours| ours.protocol == Some("tcp"));
    ours.any(|ours| {
        ours.router
            .port
            .is_some_and(|port| counts(server.str("port"), port))
    })
}

pub fn is_our_peer(trail: &Dependencies, peer: &Fields) -> bool {
    let holds_us = |prefix| {
        trail
            .clients()
            .any(|client| covers(prefix, client) == Some(true))
    };
    trail.tunnels.contains(bytes(peer, "interface"))
        && peer.str("allowed-address").split(',').any(holds_us)
}

pub fn is_our_policy(trail: &Dependencies, policy: &Fields) -> bool {
    !policy.is_true("template") && selects_replies(trail, policy)
}

pub fn is_our_routing_rule(trail: &Dependencies, rule: &Fields) -> bool {
    selects_replies(trail, rule)
        && !rule.has("interface")
        && (!rule.has("routing-mark") || trail.uses_policy_routing)
}

fn selects_replies(trail: &Dependencies, row: &Fields) -> bool {
    let holds = |field, address: Option<_>| {
        address.and_then(|address| covers(row.str(field), address)) != Some(false)
    };
    trail.connections.iter().any(|ours| {
        holds("src-address", ours.router.address) && holds("dst-address", ours.client.address)
    })
}

fn is_policy_route(trail: &Dependencies, family: &Family, route: &Fields) -> bool {
    trail.uses_policy_routing
        && !is_in_main(route)
        && destination(family, route)
            .is_some_and(|net| trail.clients().any(|client| net.contains(&client)))
}

/// Notes the rows that apply to the connections in `trail`.
pub fn note(model: &Model, trail: &Dependencies, notes: &mut Assumptions) {
    for watch in WATCHES {
        for table in watch.menus.iter().filter_map(|path| model.table(path)) {
            let menu = table.menu();
            let rows: Vec<_> = enabled(model, &menu.path)
                .filter(|row| (watch.applies)(trail, &row.fields))
                .collect();
            for (place, row) in rows.iter().enumerate() {
                let identity = (
                    settings_hash(menu, &row.fields, watch.fields),
                    menu.holds_rules().then_some(place),
                );
                let identity = (identity, row.fields.get("gateway"));
                notes.fixture(
                    identity,
                    describe(menu, &row.fields),
                    "changes, which may cut our connection",
                );
            }
        }
    }
}
