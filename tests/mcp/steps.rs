//! Every action of every step tool, twice. The lab refuses a field that its release of RouterOS lacks.

use std::collections::BTreeSet;

use mikromcp::lab::Options;
use serde_json::{Value, json};

use super::harness::{Served, route, step, world};
use crate::common::{blank, factory};

const SEED: &str = "
/interface/bridge: [{name: spare}]
/interface/list: [{name: GUESTS}]
/interface/wireguard: [{name: wg0}]
/interface/veth: [{name: veth1}]
/interface/wifi: [{name: wifi1, default-name: wifi1}]
/interface/wireless: [{name: wlan1, default-name: wlan1}]
/interface/ovpn-server/server: [{name: vpn, disabled: no}]
/ip/pool: [{name: pool0, ranges: 10.9.0.10-10.9.0.20}]
/ip/dhcp-server/lease: [{mac-address: '02:AB:00:00:00:01', address: 10.9.0.11, dynamic: true}]
/routing/table: [{name: isp2, fib: yes}]
/certificate: [{name: site, trusted: no}]
/container/envs: [{list: base, key: TZ, value: UTC}]
";

/// A tool without its prefix, its parameters, and what an update changes.
const CASES: &str = r#"
- [address_list_entry, {list: l, address: 192.0.2.1, comment: c}]
- [address_list_entry, {list: l, address: 192.0.2.2, timeout: 1d}]
- [bridge, {name: br1, comment: "a\nb"}]
- [bridge_port, {bridge: spare, interface: ether5}]
- [certificate, {name: site}]
- [container, {name: web, remoteImage: library/alpine, interface: veth1, rootDir: disk1/web, envlist: base, comment: c}]
- [container_config, {registryUrl: "https://registry.example", ramHighMb: 200}]
- [container_env, {name: web, key: MODE, value: "007"}]
- [container_mount, {name: data, src: /disk1/data, dst: /data}]
- [dhcp_client, {interface: ether4, usePeerDns: false, addDefaultRoute: false, comment: c}]
- [dhcp_lease, {macAddress: "02:ab:00:00:00:01"}]
- [dhcp_server, {name: d, interface: ether4, addressPool: pool0, leaseTime: "600", comment: c}]
- [dns_entry, {name: a.lan, address: 192.0.2.1, ttl: 24h, comment: c}]
- [dns_entry, {name: b.lan, type: CNAME, cname: a.lan, address: 192.0.2.1}]
- [dns_entry, {name: c.lan, type: TXT, text: v=1, disabled: true}]
- [dns_settings, {servers: "192.0.2.53,192.0.2.54", allowRemoteRequests: true, maxUdpPacketSize: 1232, cacheMaxTtl: 1d, cacheSize: 4096}]
- [firewall_rule, {chain: forward, ruleAction: drop, srcAddress: 192.0.2.0/24, dstAddress: 192.0.2.9/32, protocol: tcp, srcPort: "1-9", dstPort: "80,443", inInterface: ether3, outInterface: ether4, comment: c}]
- [firewall_rule, {table: nat, chain: srcnat, ruleAction: masquerade, protocol: all, comment: c}]
- [interface_list, {name: IOT, comment: c}]
- [interface_list_member, {list: GUESTS, interface: ether3, comment: c}]
- [ip_address, {address: 192.0.2.1/24, interface: ether3, network: 192.0.2.0}, {comment: new}]
- [ip_pool, {name: p, ranges: 192.0.2.0/28, nextPool: pool0}]
- [ip_service, {name: telnet}]
- [ipsec_peer, {name: p, address: 192.0.2.1, localAddress: 192.0.2.2, exchange: ike1, profile: default, comment: c}]
- [ipsec_policy, {srcAddress: 10.1.0.0/24, dstAddress: 10.2.0.0/24, tunnel: true, ipsecAction: encrypt, level: unique, saSourceAddress: 192.0.2.1, saDstAddress: 192.0.2.2}]
- [log_action, {name: syslog, type: remote, remote: 192.0.2.1, remotePort: 1514}]
- [log_action, {name: file, type: disk, diskFileName: log2}]
- [log_rule, {topics: "firewall,!debug", logAction: memory, prefix: fw}]
- [mangle_rule, {comment: c, chain: prerouting, srcAddress: 192.0.2.0/24, dstAddress: 10.1.0.0/16, srcAddressList: a, dstAddressList: b, protocol: udp, srcPort: "1", dstPort: "2", inInterface: ether3, newRoutingMark: isp2, passthrough: false}]
- [mangle_rule, {comment: c, chain: forward, outInterface: ether3, newDscpValue: 46}]
- [mangle_rule, {comment: c, chain: forward, newConnectionMark: m}]
- [netwatch_entry, {host: 192.0.2.1, port: 80, interval: 30s, timeout: 2s, comment: c}]
- [ntp_client, {enabled: true, mode: unicast, servers: "192.0.2.1,ntp.example"}]
- [ovpn_client, {name: o, connectTo: 192.0.2.1, port: 1195, mode: ip, protocol: tcp-client, certificate: none, user: u, password: hunter2}, {port: 1196, password: null}]
- [ovpn_server, {port: 1195, mode: ethernet, protocol: tcp-server, certificate: none, cipher: none, auth: sha256}]
- [package, {name: container}]
- [ppp_profile, {name: p, localAddress: 192.0.2.1, remoteAddress: pool0, dnsServer: 192.0.2.1, rateLimit: 1M/2M, sessionTimeout: 1h, comment: c}, {sessionTimeout: 2h}]
- [pppoe_client, {name: isp, interface: ether3, user: u, password: hunter2, serviceName: s, addDefaultRoute: false, dialOnDemand: true}, {user: v, password: null}]
- [queue, {name: q, target: 192.0.2.0/24, maxLimit: 10M/50M, limitAt: 1M/5M, comment: c}]
- [route, {dstAddress: 192.0.2.0/24, gateway: 10.0.2.2, distance: 10, routingTable: isp2, comment: c}]
- [routing_rule, {table: isp2, srcAddress: 192.0.2.0/24, dstAddress: 10.1.0.0/16, interface: ether3}]
- [routing_table, {name: t, fib: true}]
- [routing_table, {name: u}]
- [scheduled_job, {name: j, onEvent: ":log info 1", startDate: "2040-01-31", startTime: "03:00:00", interval: 1d, comment: c}, {interval: 2d}]
- [script, {name: s, source: ":put 1", comment: c, dontRequirePermissions: true}, {source: ":put 2"}]
- [user, {name: u, group: read, password: hunter2, address: 192.0.2.0/24, comment: c}]
- [user_group, {name: g, policy: "read,api", skin: default}, {policy: read}]
- [vlan, {name: v, vlanId: 10, parentInterface: ether3, comment: c}]
- [vrrp_instance, {name: v, interface: ether3, vrid: 7, priority: 200, interval: 2, version: "2", comment: c}]
- [wifi_interface, {name: wifi1, ssid: home, disabled: true}]
- [wifi_interface, {name: wlan1, ssid: home}]
- [wireguard_interface, {name: wg1, listenPort: 51821, comment: c}]
- [wireguard_peer, {interface: wg0, publicKey: "AQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGRobHB0eHyA=", allowedAddress: 10.8.0.2/32, endpoint: "[2001:db8::1]:51820", comment: c}]
- [set_system_clock, {timeZoneName: Europe/Riga}]
"#;

/// In an order in which each has something to do, with its result the first and the second time.
const ACTIONS: [(&str, &str, &str); 12] = [
    ("add", "created", "already_exists"),
    ("create", "created", "already_exists"),
    ("update", "updated", "no_change"),
    ("set", "updated", "no_change"),
    ("set-password", "updated", "updated"),
    ("make-static", "updated", "no_change"),
    ("trust", "updated", "no_change"),
    ("untrust", "updated", "no_change"),
    ("disable", "updated", "no_change"),
    ("enable", "updated", "no_change"),
    ("remove", "removed", "already_removed"),
    ("", "updated", "no_change"),
];

#[test]
fn every_action_of_every_tool_does_its_work_once() {
    let (world, lab) = world(Options {
        packages: vec!["container".into()],
        seed: SEED.into(),
        ..blank()
    });
    let client = Served::client(&world, "--step-tools");
    let (mut covered, mut faults) = (BTreeSet::new(), Vec::new());
    for case in serde_yaml::from_str::<Vec<Vec<Value>>>(CASES).unwrap() {
        let tool = case[0].as_str().unwrap();
        let tool = if tool.starts_with("set_") {
            tool.to_owned()
        } else {
            format!("manage_{tool}")
        };
        let offered =
            client.tool(&tool).unwrap().input_schema["properties"]["action"]["enum"].clone();
        let is_offered = |action: &str| {
            offered
                .as_array()
                .map_or(action.is_empty(), |all| all.contains(&action.into()))
        };
        for (action, first, second) in ACTIONS
            .into_iter()
            .filter(|(action, ..)| is_offered(action))
        {
            let mut params = case[1].as_object().unwrap().clone();
            if action == "update"
                && let Some(Value::Object(changed)) = case.get(2)
            {
                params.extend(changed.clone());
            }
            params.insert("action".into(), action.into());
            params.retain(|_, value| !value.is_null() && value != "");
            for expected in [first, second] {
                lab.reset_counters();
                let answer = client.call(
                    "apply_plan",
                    json!({"steps": [step(&tool, params.clone().into())]}),
                );
                let has_written = lab.counters().writes > 0;
                let is_doubted = ["UNKNOWN_FIELD", "VERIFY", "READ_BACK"]
                    .iter()
                    .any(|code| answer.text.contains(code));
                if answer.data["steps"][0]["action"] != expected
                    || has_written != (expected == first)
                    || is_doubted
                {
                    faults.push(format!(
                        "{tool} {action} should be {expected}: {}",
                        answer.text
                    ));
                }
            }
        }
        covered.insert(tool);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert_eq!(covered.len(), 45);
}

#[test]
fn values_are_sent_as_routeros_spells_them() {
    let (world, lab) = world(Options {
        seed: "/interface/wireguard: [{name: wg0}]".into(),
        ..factory()
    });
    let client = Served::client(&world, "");
    let first_forward = lab
        .rows("/ip/firewall/filter")
        .iter()
        .position(|rule| rule.str("chain") == "forward" && !rule.is_true("dynamic"))
        .unwrap();
    let anchor = lab.rows("/ip/firewall/filter")[first_forward]
        .str(".id")
        .to_owned();
    let key = "AQIDBAUGBwgJCgsMDQ4PEBESExQVFhcYGRobHB0eHyA=";
    let applied = client.apply(&[
        step("manage_wireguard_interface", json!({"action": "add", "name": "wg1"})),
        step("manage_mangle_rule", json!({"action": "add", "chain": "forward", "comment": "c", "newDscpValue": 46.0})),
        step("manage_wireguard_peer", json!({"action": "add", "interface": "wg0", "publicKey": key, "allowedAddress": "10.8.0.2/32", "endpoint": "vpn.example:51820"})),
        step("manage_firewall_rule", json!({"action": "add", "chain": "forward", "ruleAction": "log", "comment": "a\u{1b}b", "placeBefore": anchor})),
        step("set_system_clock", json!({"date": "2030-01-31", "time": "12:00:00"})),
    ]);
    assert_eq!(
        applied["steps"][0]["publicKey"],
        lab.rows("/interface/wireguard")[1].str("public-key")
    );
    let (mangle, peer) = (
        lab.rows("/ip/firewall/mangle").pop().unwrap(),
        &lab.rows("/interface/wireguard/peers")[0],
    );
    assert_eq!(
        [mangle.str("action"), mangle.str("new-dscp")],
        ["change-dscp", "46"]
    );
    assert_eq!(
        [peer.str("endpoint-address"), peer.str("endpoint-port")],
        ["vpn.example", "51820"]
    );
    let portless = json!({"action": "add", "interface": "wg0", "publicKey": key.replace("AQID", "AAAA"), "allowedAddress": "10.8.0.3/32", "endpoint": "[2001:db8::1]"});
    client.apply(&[step("manage_wireguard_peer", portless)]);
    assert_eq!(
        lab.rows("/interface/wireguard/peers")
            .last()
            .unwrap()
            .str("endpoint-address"),
        "2001:db8::1"
    );
    assert_eq!(
        lab.rows("/ip/firewall/filter")[first_forward].str("comment"),
        "ab"
    );
}

#[test]
fn an_older_router_gets_the_older_field_names() {
    for (version, field) in [("7.16", "name"), ("7.24", "list")] {
        let (world, lab) = world(Options {
            version: version.parse().unwrap(),
            packages: vec!["container".into()],
            ..blank()
        });
        let variable = step(
            "manage_container_env",
            json!({"action": "add", "name": "web", "key": "A", "value": ""}),
        );
        let mount = step(
            "manage_container_mount",
            json!({"action": "add", "name": "web", "src": "/a", "dst": "/b"}),
        );
        Served::client(&world, "").apply(&[variable, mount]);
        assert_eq!(
            ["/container/envs", "/container/mounts"]
                .map(|menu| lab.rows(menu)[0].str(field) == "web"),
            [true; 2]
        );
    }
}

#[test]
fn what_an_action_needs_and_what_it_conflicts_with() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "");
    let mut farther = route("add", 1);
    farther["params"]["distance"] = 5.into();
    let entry = |timeout: &str| {
        step(
            "manage_address_list_entry",
            json!({"action": "add", "list": "l", "address": "192.0.2.1", "timeout": timeout}),
        )
    };
    let verdicts = client.preview(&[
        route("add", 1),
        farther,
        step(
            "manage_vlan",
            json!({"action": "add", "name": "v", "vlanId": 5}),
        ),
        step("manage_vlan", json!({"action": "enable", "name": "v"})),
        step(
            "manage_firewall_rule",
            json!({"action": "remove", "chain": "input", "ruleAction": "drop", "comment": ""}),
        ),
        step(
            "manage_dns_entry",
            json!({"action": "add", "name": "router.lan"}),
        ),
        step(
            "manage_dns_entry",
            json!({"action": "add", "name": "other.lan"}),
        ),
        step("manage_wifi_interface", json!({"name": "wifi1"})),
        entry("1h"),
        entry(""),
    ]);
    let codes: Vec<_> = verdicts
        .iter()
        .map(|verdict| {
            verdict
                .get("error")
                .unwrap_or(&verdict["action"])
                .as_str()
                .unwrap()
        })
        .collect();
    assert_eq!(
        codes.join(" "),
        "dry_run ROUTE_CONFLICT VLAN_PARENT_REQUIRED VLAN_NOT_FOUND REMOVE_REQUIRES_COMMENT already_exists \
         DNS_MISSING_ADDRESS NO_CHANGES_SPECIFIED dry_run ADDRESS_LIST_CONFLICT"
    );
    let conflict = &verdicts[1]["errorDetails"];
    assert_eq!(
        conflict["details"],
        json!({"existing": {"distance": "1"}, "requested": {"distance": "5"}})
    );
    assert_eq!(
        conflict["recoverability"]["alternativeTools"],
        json!(["manage_route with action=remove"])
    );
}
