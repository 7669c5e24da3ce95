//! What a router starts with and what it should become, each as `{menu: rows | settings}`.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::Result;

pub const LIST: &str = "/ip/firewall/address-list";
pub const FILTER: &str = "/ip/firewall/filter";

/// The menus of the workloads in which the order of the rows matters.
pub const ORDERED: [&str; 6] = [
    "/ip/dns/static",
    "/ip/firewall/filter",
    "/ip/firewall/mangle",
    "/ip/firewall/nat",
    "/ip/firewall/raw",
    "/queue/simple",
];

pub struct Workload {
    pub seed: Value,
    pub desired: Value,
}

pub fn read(folder: &Path) -> Result<Vec<(String, Workload)>> {
    let mut names: Vec<String> = std::fs::read_dir(folder)?
        .filter_map(|entry| {
            Some(
                entry
                    .ok()?
                    .file_name()
                    .to_str()?
                    .strip_suffix(".desired.json")?
                    .to_owned(),
            )
        })
        .collect();
    if names.is_empty() {
        return Err(format!("{} has no NAME.desired.json", folder.display()).into());
    }
    names.sort();
    let load = |file: String| -> Result<Value> {
        let bytes = std::fs::read(folder.join(&file))
            .map_err(|cause| format!("cannot read {file}: {cause}"))?;
        Ok(Value::Object(
            serde_json::from_slice(&bytes).map_err(|cause| format!("{file}: {cause}"))?,
        ))
    };
    let workload = |name: String| {
        let (seed, desired) = (
            load(format!("{name}.seed.json"))?,
            load(format!("{name}.desired.json"))?,
        );
        Ok((name, Workload { seed, desired }))
    };
    names.into_iter().map(workload).collect()
}

pub fn built_in(seed: u64) -> Vec<(String, Workload)> {
    let rng = &mut Rng::with_seed(seed);
    vec![
        (
            "site".into(),
            Workload {
                seed: json!({}),
                desired: site(rng),
            },
        ),
        (
            "bulk".into(),
            Workload {
                seed: json!({}),
                desired: json!({LIST: blocklist(rng, 10_000)}),
            },
        ),
        ("churn".into(), churn(rng)),
        ("reorder".into(), reorder(rng)),
    ]
}

/// The `n`th host of 100.64.0.0/10.
pub fn host(n: usize) -> String {
    format!("100.{}.{}.{}", 64 + (n >> 16), n >> 8 & 255, n & 255)
}

pub fn shuffled<T>(rng: &mut Rng, mut items: Vec<T>) -> Vec<T> {
    rng.shuffle(&mut items);
    items
}

pub fn blocklist(rng: &mut Rng, count: usize) -> Vec<Value> {
    let rows = (0..count)
        .map(|n| json!({"list": "blocked", "address": host(n * 16 + rng.usize(..16))}))
        .collect();
    shuffled(rng, rows)
}

/// Distinct rules with no comments.
pub fn rules(chain: &str, numbers: std::ops::Range<usize>) -> Vec<Value> {
    let rule = |n| json!({"chain": chain, "action": "accept", "protocol": "tcp", "src-address": host(n), "dst-port": (1024 + n % 50_000).to_string()});
    numbers.map(rule).collect()
}

/// `rows`, each with one more field.
pub fn with(mut rows: Vec<Value>, name: &str, value: impl Fn(usize) -> Value) -> Vec<Value> {
    for (n, row) in rows.iter_mut().enumerate() {
        row[name] = value(n);
    }
    rows
}

/// Ten of 25,000 entries go and ten come.
fn churn(rng: &mut Rng) -> Workload {
    let rows = blocklist(rng, 25_010);
    Workload {
        seed: json!({LIST: rows[..25_000]}),
        desired: json!({LIST: shuffled(rng, rows[10..].to_vec())}),
    }
}

/// Five of 500 rules move and five come.
fn reorder(rng: &mut Rng) -> Workload {
    let mut old = with(rules("forward", 0..505), "comment", |n| {
        format!("ticket {n}").into()
    });
    let mut homeless = old.split_off(500);
    let mut new = old.clone();
    homeless.extend((0..5).map(|_| new.remove(rng.usize(..new.len()))));
    for rule in homeless {
        new.insert(rng.usize(..new.len()), rule);
    }
    Workload {
        seed: json!({FILTER: old}),
        desired: json!({FILTER: new}),
    }
}

/// The VLANs of [`site`], from 101 on.
const ZONES: [&str; 6] = [
    "office", "teachers", "pupils", "library", "doors", "visitors",
];

/// A row for each zone, from its name and VLAN.
fn zones(row: impl Fn(&str, usize) -> Value) -> Vec<Value> {
    ZONES
        .iter()
        .zip(101..)
        .map(|(zone, vlan)| row(zone, vlan))
        .collect()
}

/// A row for each device, from its zone, VLAN and host number.
fn devices(row: impl Fn(&str, usize, usize) -> Value) -> Vec<Value> {
    (0..30)
        .map(|n| row(ZONES[n % 6], 101 + n % 6, 20 + n))
        .collect()
}

/// A school's router: 30 menus and about 250 rows, in an order that works for a tool with no graph.
pub fn site(rng: &mut Rng) -> Value {
    let (school, list) = (rng.u8(17..32), blocklist(rng, 40));
    let keys: Vec<_> = (0..9)
        .map(|_| BASE64_STANDARD.encode([(); 32].map(|()| rng.u8(..))))
        .collect();
    let at = |vlan: usize, host: usize| format!("172.{school}.{vlan}.{host}");
    let filter = [
        vec![
            json!({"chain": "input", "action": "accept", "connection-state": "established,related"}),
            json!({"chain": "input", "action": "drop", "connection-state": "invalid"}),
            json!({"chain": "input", "action": "accept", "src-address-list": "noc", "comment": "management"}),
            json!({"chain": "input", "action": "accept", "protocol": "icmp"}),
            json!({"chain": "input", "action": "accept", "protocol": "udp", "dst-port": "13231"}),
            json!({"chain": "input", "action": "accept", "protocol": "udp", "dst-port": "53,67", "in-interface-list": "inside"}),
            json!({"chain": "input", "action": "drop", "comment": "the rest"}),
            json!({"chain": "forward", "action": "accept", "connection-state": "established,related"}),
            json!({"chain": "forward", "action": "drop", "dst-address-list": "blocked"}),
        ],
        zones(|zone, _| json!({"chain": "forward", "action": "accept", "in-interface": zone, "out-interface-list": "outside"})),
        zones(|zone, _| json!({"chain": "forward", "action": "accept", "in-interface": "district", "out-interface": zone})),
        devices(|zone, vlan, n| json!({"chain": "forward", "action": "accept", "dst-address": at(vlan, n), "protocol": "tcp", "dst-port": (9000 + n).to_string(), "comment": format!("{zone} device {n}")})),
        vec![json!({"chain": "forward", "action": "drop", "comment": "the rest"})],
    ]
    .concat();
    let lists = [vec![json!({"list": "noc", "address": "10.0.2.0/24"})], list].concat();
    let uplink = json!({"list": "outside", "interface": "ether1"});
    let members = [
        vec![uplink],
        zones(|zone, _| json!({"list": "inside", "interface": zone})),
    ]
    .concat();
    json!({
        "/system/identity": {"name": format!("school-{school}")},
        "/interface/bridge": [{"name": "campus", "vlan-filtering": true}],
        "/interface/bridge/port": (2..6).map(|n| json!({"bridge": "campus", "interface": format!("ether{n}"), "pvid": 99 + n})).collect::<Value>(),
        "/interface/bridge/vlan": zones(|_, vlan| json!({"bridge": "campus", "vlan-ids": vlan, "tagged": "campus"})),
        "/interface/vlan": zones(|zone, vlan| json!({"name": zone, "interface": "campus", "vlan-id": vlan})),
        "/interface/wireguard": [{"name": "district", "listen-port": 13231, "private-key": keys[0]}],
        "/interface/wireguard/peers": (1..9).map(|n| json!({"interface": "district", "name": format!("laptop{n}"), "public-key": keys[n], "allowed-address": format!("{}/32", at(200, n))})).collect::<Value>(),
        "/interface/list": [{"name": "inside"}, {"name": "outside"}],
        "/interface/list/member": members,
        "/ip/address": zones(|zone, vlan| json!({"address": format!("{}/24", at(vlan, 1)), "interface": zone})),
        "/ip/pool": zones(|zone, vlan| json!({"name": zone, "ranges": format!("{}-{}", at(vlan, 64), at(vlan, 250))})),
        "/ip/dhcp-server": zones(|zone, _| json!({"name": zone, "interface": zone, "address-pool": zone, "lease-time": "2h"})),
        "/ip/dhcp-server/network": zones(|_, vlan| json!({"address": format!("{}/24", at(vlan, 0)), "gateway": at(vlan, 1)})),
        "/ip/dhcp-server/option": [{"name": "proxy", "code": 252, "value": "'http://proxy.example/wpad.dat'"}],
        "/ip/dhcp-server/lease": devices(|zone, vlan, n| json!({"server": zone, "address": at(vlan, n), "mac-address": format!("02:00:00:{school:02X}:{vlan:02X}:{n:02X}")})),
        "/ip/dns": {"servers": "203.0.113.53", "allow-remote-requests": true},
        "/ip/dns/static": devices(|zone, vlan, n| json!({"name": format!("device{n}.{zone}.example"), "address": at(vlan, n)})),
        "/ip/route": zones(|_, vlan| json!({"dst-address": format!("10.{vlan}.0.0/16"), "gateway": at(101, 2)})),
        LIST: lists,
        FILTER: filter,
        "/ip/firewall/nat": zones(|_, vlan| json!({"chain": "srcnat", "action": "masquerade", "src-address": format!("{}/24", at(vlan, 0)), "out-interface-list": "outside"})),
        "/ip/firewall/mangle": zones(|zone, _| json!({"chain": "forward", "action": "mark-packet", "in-interface": zone, "new-packet-mark": zone})),
        "/ip/firewall/raw": [{"chain": "prerouting", "action": "drop", "src-address-list": "blocked"}],
        "/queue/type": [{"name": "shared", "kind": "sfq"}],
        "/queue/simple": zones(|zone, vlan| json!({"name": zone, "target": format!("{}/24", at(vlan, 0)), "max-limit": "20000000/100000000", "queue": "shared/shared"})),
        "/ip/neighbor/discovery-settings": {"discover-interface-list": "none"},
        "/tool/mac-server": {"allowed-interface-list": "inside"},
        "/snmp": {"enabled": true, "location": format!("school {school}")},
        "/system/ntp/client": {"enabled": true},
        "/system/ntp/client/servers": [{"address": "203.0.113.123"}],
    })
}
