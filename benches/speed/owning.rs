//! `drift` of a router that is owned whole, `pull`, and modules.

use fastrand::Rng;
use mikromcp::config::{Routers, Transport};
use mikromcp::lab::{Lab, Latency, Options, Preset};
use serde_json::{Value, json};

use crate::rig::{Home, RUNTIME, Rig, Seconds, WAN, table, typical};
use crate::workloads::{FILTER, LIST, blocklist, host, rules, site};
use crate::{Args, Result};

const VLAN: &str = include_str!("../../examples/desired-state/fleet/state/modules/vlan.yaml");

pub fn run(args: &Args) -> Result<()> {
    if args.wants("drift") {
        drift(args.seed)?;
    }
    table("Pull and modules", &["run", "a tenth", "whole", "ratio"]);
    let line = |title: &str, small: Seconds, large: Seconds| {
        println!("| {title} | {small} | {large} | {:.1} |", large.0 / small.0);
    };
    if args.wants("pull") {
        for (menu, rows) in [(LIST, "list entries"), (FILTER, "rules")] {
            for (is_shared, whose) in [(false, "of its own"), (true, "that are shared")] {
                let [small, large] =
                    [1000, 10_000].map(|size| pull(menu, size, is_shared, args.seed));
                line(
                    &format!("`pull`: 100 edits in 10,000 {rows} {whose}"),
                    small?,
                    large?,
                );
            }
        }
    }
    if args.wants("modules") {
        line(
            "`validate`: 4,000 uses of the VLAN module",
            modules(400)?,
            modules(4000)?,
        );
    }
    Ok(())
}

/// Of routers that all have the `site` workload, against the import of one.
fn drift(seed: u64) -> Result<()> {
    let rig = Rig::lab(Options {
        latency: WAN,
        seed: site(&mut Rng::with_seed(seed)).to_string(),
        ..Options::default()
    })?;
    let (home, first) = (&rig.home, rig.lab.as_ref().ok_or("no lab")?);
    let (_, imported) = home.json("import -r api", 0)?;
    let state = imported["state"].as_str().ok_or("no import")?;
    home.write("site.yaml", state.replace("routers: [api]\n", ""))?;
    table(
        "`drift` with `own: all`",
        &["transport", "1 router", "100 routers", "1,000 routers"],
    );
    let labs: Vec<Lab> = (0..1000)
        .map(|_| RUNTIME.block_on(first.copy()))
        .collect::<mikromcp::error::Result<_>>()?;
    for (name, transport) in [("API", Transport::Api), ("REST", Transport::Rest)] {
        let mut line = format!("| {name} |");
        for count in [1, 100, 1000] {
            let config = |number: usize| labs[number].config(&format!("r{number}"), transport);
            let routers: Vec<_> = (0..count).map(config).collect();
            home.write("routers.yaml", Routers::file(&routers).to_string())?;
            line += &format!(" {} |", typical(|| home.time("drift site.yaml --all", 0))?);
        }
        println!("{line}");
    }
    Ok(())
}

/// One row in a hundred is changed, removed, added, or for rules moved.
fn edited(menu: &str, rows: &[Value]) -> Vec<Value> {
    let mut edited = Vec::new();
    for (number, hundred) in rows.chunks(100).enumerate() {
        let mut hundred = hundred.to_vec();
        let address = if menu == LIST {
            "address"
        } else {
            "src-address"
        };
        match number % 4 {
            0 => drop(hundred.remove(50)),
            1 => {
                hundred.insert(50, hundred[50].clone());
                hundred[50][address] = host(1_000_000 + number).into();
            }
            2 if menu == FILTER => hundred[40..60].rotate_left(1),
            _ => hundred[50]["disabled"] = "yes".into(),
        }
        edited.extend(hundred);
    }
    edited
}

/// With a router that takes no time. The files go back to how they were before each run.
fn pull(menu: &str, size: usize, is_shared: bool, seed: u64) -> Result<Seconds> {
    let rows = match menu {
        LIST => blocklist(&mut Rng::with_seed(seed), size),
        _ => rules("forward", 0..size),
    };
    let rig = Rig::lab(Options {
        preset: Preset::Blank,
        latency: Latency::default(),
        seed: json!({menu: edited(menu, &rows)}).to_string(),
        ..Options::default()
    })?;
    let routers: &[&str] = if is_shared {
        &["api", "rest"]
    } else {
        &["api"]
    };
    let time = typical(|| {
        rig.home
            .state("state.yaml", &json!({"routers": routers, menu: rows}))?;
        let text = std::fs::read_to_string(rig.home.path().join("state.yaml"))?;
        rig.home
            .write("state.yaml", format!("# A comment to keep.\n{text}"))?;
        rig.home.time("pull state.yaml -r api --yes", 0)
    })?;
    rig.home.time("drift state.yaml -r api", 0)?;
    Ok(time)
}

fn modules(uses: usize) -> Result<Seconds> {
    let home = Home::new()?;
    home.write("vlan.yaml", VLAN)?;
    let with = json!({
        "name": "v${{ item }}",
        "id": "${{ item + 2 }}",
        "subnet": "${{ '10.0.0.0/8' | subnet(24, item) }}",
        "dns": "192.0.2.53",
        "list": "CLIENTS",
    });
    let each = json!({"module": "vlan.yaml", "each": format!("range({uses})"), "with": with});
    home.state("state.yaml", &json!({"use": [each]}))?;
    typical(|| home.time("validate state.yaml", 0))
}
