//! Kinds of change that invite quadratic work, each at two sizes.

use fastrand::Rng;
use mikromcp::lab::{Lockout, Options};
use serde_json::{Value, json};

use crate::rig::{Rig, Seconds, table, typical};
use crate::workloads::{FILTER, LIST, blocklist, host, rules, shuffled, with};
use crate::{Args, Result};

/// Its name, its larger size, and what makes its seed and its desired state at a size.
type Shape = (&'static str, usize, fn(&mut Rng, usize) -> [Value; 2]);

fn rows(count: usize, row: impl Fn(usize) -> Value) -> Value {
    (0..count).map(row).collect()
}

fn vlans(count: usize) -> Value {
    json!({
        "/interface/vlan": rows(count, |n| json!({"name": format!("v{n}"), "interface": "ether2", "vlan-id": n + 2})),
        "/ip/address": rows(count, |n| json!({"address": format!("{}/24", host(n * 256 + 1)), "interface": format!("v{n}")})),
        "/ip/pool": rows(count, |n| json!({"name": format!("p{n}"), "ranges": host(n * 256 + 2)})),
        "/ip/dhcp-server": rows(count, |n| json!({"name": format!("s{n}"), "interface": format!("v{n}"), "address-pool": format!("p{n}")})),
    })
}

fn commented(rows: Vec<Value>) -> Vec<Value> {
    with(rows, "comment", |n| format!("c{n}").into())
}

const SHAPES: &[Shape] = &[
    ("input-rules", 10_000, |_, n| {
        [json!({}), json!({FILTER: rules("input", 0..n)})]
    }),
    ("shuffled-rules", 10_000, |rng, n| {
        [
            json!({FILTER: rules("input", 0..n)}),
            json!({FILTER: shuffled(rng, rules("input", 0..n))}),
        ]
    }),
    ("before", 5000, |_, n| {
        let new = with(
            rules("forward", n..2 * n),
            "$before",
            |n| json!({"comment": format!("c{n}")}),
        );
        [
            json!({FILTER: commented(rules("forward", 0..n))}),
            json!({"prune": false, FILTER: new}),
        ]
    }),
    ("was", 4000, |_, n| {
        let renamed = |n| json!({"name": format!("w{n}"), "$was": {"name": format!("v{n}")}});
        [
            vlans(n),
            json!({"prune": false, "/interface/vlan": rows(n, renamed)}),
        ]
    }),
    ("absent", 10_000, |rng, n| {
        let list = blocklist(rng, 2 * n);
        [
            json!({LIST: list}),
            json!({"prune": false, LIST: with(list[..n].to_vec(), "$absent", |_| true.into())}),
        ]
    }),
    ("vlans", 4000, |_, n| [json!({}), vlans(n)]),
    ("vlans-removed", 4000, |_, n| [vlans(n), vlans(0)]),
    ("leases", 10_000, |_, n| {
        let lease = |n| json!({"address": host(n), "mac-address": format!("02:00:00:00:{:02X}:{:02X}", n >> 8, n & 255)});
        [json!({}), json!({"/ip/dhcp-server/lease": rows(n, lease)})]
    }),
    ("updates", 10_000, |rng, n| {
        let list = blocklist(rng, n);
        [json!({LIST: list}), json!({LIST: commented(list)})]
    }),
    ("secrets", 5000, |_, n| {
        let variable = |n| json!({"env": format!("V{n}")});
        let account =
            |n| json!({"name": format!("u{n}"), "password": variable(n), "comment": variable(n)});
        [json!({}), json!({"/ppp/secret": rows(n, account)})]
    }),
    ("consulted-list", 25_000, |rng, n| {
        let rule = json!({"chain": "prerouting", "action": "drop", "src-address-list": "blocked"});
        [
            json!({"/ip/firewall/raw": [rule]}),
            json!({LIST: blocklist(rng, n)}),
        ]
    }),
    ("failing", 10_000, |_, n| {
        let row =
            |n| json!({"address": format!("{}/32", host(n)), "interface": format!("typo{n}")});
        [
            vlans(n / 10),
            json!({"prune": false, "/ip/address": rows(n, row)}),
        ]
    }),
];

/// The plan, and unless that is meant to fail, the apply and its rollback.
fn measure((name, _, make): &Shape, seed: u64, size: usize) -> Result<Vec<Seconds>> {
    let [old, new] = make(&mut Rng::with_seed(seed), size);
    // Otherwise the lab follows each request through the firewall, and that is what would be timed.
    let mut rig = Rig::lab(Options {
        seed: old.to_string(),
        lockout: Lockout::Never,
        ..Options::default()
    })?;
    if *name == "secrets" {
        for n in 0..size {
            rig.home.set(&format!("V{n}"), format!("hush-{n}-hush"));
        }
    }
    let (home, fails) = (&rig.home, *name == "failing");
    home.state("new.yaml", &new)?;
    let plan = "plan new.yaml -r api --allow-mass-removal --detailed-exitcode";
    let mut times = vec![typical(|| home.time(plan, if fails { 1 } else { 2 }))?];
    if !fails {
        let (time, report) = home.json("apply new.yaml -r api --allow-mass-removal --yes", 0)?;
        home.time(plan, 0)?;
        let journal = report["routers"][0]["journalId"]
            .as_str()
            .ok_or("no journal")?;
        times.extend([
            time,
            home.time(&format!("rollback {journal} --allow-mass-removal --yes"), 0)?,
        ]);
    }
    Ok(times)
}

pub fn run(args: &Args) -> Result<()> {
    table(
        "Awkward shapes",
        &["shape", "size", "`plan`", "`apply`", "`rollback`"],
    );
    for shape @ (name, size, _) in SHAPES.iter().filter(|(name, ..)| args.wants(name)) {
        let (small, large) = (
            measure(shape, args.seed, size / 10)?,
            measure(shape, args.seed, *size)?,
        );
        let mut cells: Vec<_> = small
            .iter()
            .zip(large)
            .map(|(small, large)| format!("{large} ({:.1})", large.0 / small.0))
            .collect();
        cells.resize(3, String::new());
        println!("| `{name}` | {size} | {} |", cells.join(" | "));
    }
    Ok(())
}
