//! What checks add to an apply, and `get` over a fleet.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use mikromcp::lab::{Options, Preset};
use serde_json::json;

use crate::Result;
use crate::rig::{Home, Rig, Seconds, WAN, table, typical};

pub fn run() -> Result<()> {
    table(
        "One change under `standard`",
        &["VLANs", "without checks", "with"],
    );
    for vlans in [100, 1000] {
        let [without, with] = ["--no-checks", ""].map(|flag| checked_apply(vlans, flag));
        println!("| {vlans} | {} | {} |", without?, with?);
    }
    table(
        "`get /interface`",
        &["transport", "100 routers", "1,000 routers"],
    );
    for (transport, service) in [("API", "api"), ("REST", "www")] {
        println!(
            "| {transport} | {} | {} |",
            get(service, 100)?,
            get(service, 1000)?
        );
    }
    Ok(())
}

fn checked_apply(vlans: usize, flag: &str) -> Result<Seconds> {
    let vlan = |id| json!({"name": format!("v{id}"), "interface": "bridge", "vlan-id": id});
    let rig = Rig::lab(Options {
        preset: Preset::Factory,
        latency: WAN,
        seed: json!({"/interface/vlan": (2..2 + vlans).map(vlan).collect::<Vec<_>>()}).to_string(),
        ..Options::default()
    })?;
    let mut turn = 0;
    typical(|| {
        turn += 1;
        let state =
            json!({"checks": ["standard"], "/system/identity": {"name": format!("r{turn}")}});
        rig.home.state("state.yaml", &state)?;
        rig.home
            .time(&format!("apply state.yaml --yes --router api {flag}"), 0)
    })
}

fn get(service: &str, routers: usize) -> Result<Seconds> {
    let mut home = Home::new()?;
    home.set("LAB_USER", "admin");
    home.set("LAB_PASS", Options::default().password);
    let start = format!("lab -n {routers} --service {service} --latency 20ms --format json");
    let mut lab = home
        .command(&start)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let listing = lab
        .stdout
        .take()
        .and_then(|out| BufReader::new(out).lines().next()?.ok());
    let outcome = match listing {
        Some(listing) => home
            .write("routers.yaml", listing)
            .and_then(|_| typical(|| home.time("get /interface --all --config routers.yaml", 0))),
        None => Err("the labs did not start; raise `ulimit -n`".into()),
    };
    lab.kill().and_then(|()| lab.wait())?;
    outcome
}
