//! What questions about traffic cost: audits, proofs, the lines of a plan, and lock-out prediction on a long chain.

use fastrand::Rng;
use mikromcp::lab::{Lockout, Options, Preset};
use serde_json::{Value, json};

use crate::mcp::Assistant;
use crate::rig::{Rig, Seconds, WAN, table, typical};
use crate::workloads::{self, FILTER, LIST, Workload};
use crate::{Args, Result};

type Measurement = fn(&Args) -> Result<()>;

pub fn run(args: &Args) -> Result<()> {
    let measurements: [(&str, Measurement); 5] = [
        ("factory", factory),
        ("campus", campus),
        ("expectations", expectations),
        ("lines", lines),
        ("matching-rules", matching_rules),
    ];
    for (name, measure) in measurements {
        if args.wants(name) {
            measure(args)?;
        }
    }
    Ok(())
}

/// A lab with no latency, which does not follow each request through its firewall.
fn lab_with(seed: &Value) -> Result<Rig> {
    Rig::lab(Options {
        seed: seed.to_string(),
        lockout: Lockout::Never,
        ..Options::default()
    })
}

fn call(assistant: &Assistant, tool: &str, arguments: &Value) -> Result<Seconds> {
    typical(|| Ok(assistant.call("api", tool, arguments.clone())?.0))
}

fn factory(_: &Args) -> Result<()> {
    let rig = Rig::lab(Options {
        preset: Preset::Factory,
        ..Options::default()
    })?;
    table("A factory router", &["`audit`", "MCP `check_traffic`"]);
    let audit = typical(|| rig.home.time("audit -r api", 0))?;
    let tool = call(
        &Assistant::over_stdio(&rig.home)?,
        "check_traffic",
        &json!({}),
    )?;
    println!("| {audit} | {tool} |");
    Ok(())
}

/// A rule between two random VLANs, in one of the four ways in which people write one.
fn between_vlans(rng: &mut Rng, vlans: usize, number: usize) -> Value {
    let (from, to, host) = (rng.usize(..vlans), rng.usize(..vlans), rng.u8(2..250));
    let (network, server) = (format!("10.1.{from}.0/24"), format!("10.1.{to}.{host}"));
    let (from, to, client) = (
        format!("v{from}"),
        format!("v{to}"),
        format!("10.1.{from}.{host}"),
    );
    let mut rule = match rng.u8(..4) {
        0 => json!({"in-interface": from, "dst-address": server}),
        1 => json!({"in-interface": from, "out-interface": to}),
        2 => json!({"src-address": client, "out-interface": to}),
        _ => json!({"src-address": network, "dst-address": server}),
    };
    rule["chain"] = "forward".into();
    rule["action"] = if rng.u8(..5) == 0 { "drop" } else { "accept" }.into();
    rule["protocol"] = if rng.bool() { "tcp" } else { "udp" }.into();
    rule["dst-port"] = (1024 + number).to_string().into();
    rule
}

/// VLANs on three trunks, with 20 rules and 1,000 blocked prefixes for each.
fn campus_of(rng: &mut Rng, vlans: usize) -> Value {
    let each = |row: &dyn Fn(usize) -> Value| (0..vlans).map(row).collect::<Vec<_>>();
    let mut addresses =
        each(&|n| json!({"address": format!("10.1.{n}.1/24"), "interface": format!("v{n}")}));
    addresses.push(json!({"address": "203.0.113.2/29", "interface": "ether2"}));
    let mut filter = vec![
        json!({"chain": "input", "action": "drop", "in-interface": "ether2"}),
        json!({"chain": "input", "action": "drop", "in-interface": "ether1", "src-address": "!10.0.2.0/24"}),
        json!({"chain": "forward", "action": "accept", "connection-state": "established,related"}),
        json!({"chain": "forward", "action": "drop", "dst-address-list": "blocked"}),
    ];
    filter.extend((0..20 * vlans).map(|number| between_vlans(rng, vlans, number)));
    filter.push(json!({"chain": "forward", "action": "accept", "out-interface": "ether2"}));
    filter.push(json!({"chain": "forward", "action": "drop", "comment": "the rest"}));
    let prefix = |n: usize| {
        format!(
            "{}.{}.{}.0/24",
            11 + (n >> 13),
            n >> 5 & 255,
            (n & 31) * 8 + rng.usize(..7)
        )
    };
    let blocked = (0..1000 * vlans)
        .map(prefix)
        .map(|it| json!({"list": "blocked", "address": it}));
    json!({
        "/interface/bridge": [{"name": "campus", "vlan-filtering": "yes"}],
        "/interface/bridge/port": (3..6).map(|n| json!({"bridge": "campus", "interface": format!("ether{n}")})).collect::<Value>(),
        "/interface/vlan": each(&|n| json!({"name": format!("v{n}"), "interface": "campus", "vlan-id": (n + 10).to_string()})),
        "/interface/bridge/vlan": each(&|n| json!({"bridge": "campus", "vlan-ids": (n + 10).to_string(), "tagged": "campus,ether3,ether4,ether5"})),
        "/ip/address": addresses,
        "/ip/route": [{"dst-address": "0.0.0.0/0", "gateway": "203.0.113.1"}],
        LIST: blocked.collect::<Value>(),
        "/ip/firewall/raw": [{"chain": "prerouting", "action": "drop", "src-address-list": "blocked"}],
        "/ip/firewall/nat": [{"chain": "srcnat", "action": "masquerade", "out-interface": "ether2"}],
        FILTER: filter,
    })
}

fn as_export(menus: &Value) -> String {
    let mut text = String::from("# by RouterOS 7.20\n");
    for (path, rows) in menus.as_object().into_iter().flatten() {
        text += &format!("{path}\n");
        for row in rows
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_object)
        {
            let fields = row.iter().map(|(name, value)| format!(" {name}={value}"));
            text += &format!("add{}\n", fields.collect::<String>());
        }
    }
    text
}

/// Each question, with its time and its peak memory if that can be told.
fn question_campus(seed: u64, vlans: usize) -> Result<Vec<(String, Seconds, String)>> {
    let menus = campus_of(&mut Rng::with_seed(seed), vlans);
    let rig = lab_with(&menus)?;
    let hole = json!({"chain": "forward", "action": "accept", "in-interface": "v1", "out-interface": "v2", "$before": {"comment": "the rest"}});
    let change = json!({"prune": false, FILTER: [hole], "expect": [{"from": "v2", "to": "v1", "deny": "tcp/22"}]});
    rig.home.write("campus.rsc", as_export(&menus))?;
    rig.home.state("change.yaml", &change)?;
    let mut answers = Vec::new();
    for command in [
        "audit --against campus.rsc",
        "audit -r api",
        "trace -r api --in v1 --src 10.1.1.9 --dst 10.1.2.9 --protocol icmp",
        "plan change.yaml -r api",
    ] {
        let mut peak = 0;
        let time = typical(|| {
            let (time, megabytes) = rig.home.weigh(command, 0)?;
            peak = peak.max(megabytes);
            Ok(time)
        })?;
        let title = command.split(" --in").next().unwrap_or(command);
        answers.push((format!("`{title}`"), time, format!("{peak} MB")));
    }
    let assistant = Assistant::over_stdio(&rig.home)?;
    for (tool, arguments) in [
        ("check_traffic", json!({})),
        ("plan_changes", json!({"desiredState": change})),
    ] {
        answers.push((
            format!("MCP `{tool}`"),
            call(&assistant, tool, &arguments)?,
            String::new(),
        ));
    }
    Ok(answers)
}

fn campus(args: &Args) -> Result<()> {
    table(
        "A campus",
        &["question", "10 VLANs", "100 VLANs", "ratio", "peak memory"],
    );
    let (small, large) = (
        question_campus(args.seed, 10)?,
        question_campus(args.seed, 100)?,
    );
    for ((title, small, _), (_, large, peak)) in small.iter().zip(large) {
        println!(
            "| {title} | {small} | {large} | {:.1} | {peak} |",
            large.0 / small.0
        );
    }
    Ok(())
}

/// One that holds on `site`, and differs from all the others.
fn expectation(number: usize) -> Value {
    let zones = ["office", "teachers", "pupils", "library"];
    let (from, to) = (zones[number % 4], zones[(number + 1 + number / 4 % 3) % 4]);
    let service = format!("tcp/{}", 10_000 + number);
    match number % 5 {
        0 => json!({"from": from, "to": "router", "allow": "udp/53"}),
        1 => json!({"from": from, "to": to, "only": ["tcp/9020-9049", service]}),
        // The networks that are routed through `office` are not masqueraded, so only its own is asked about.
        2 => {
            let hosts = json!({"interface": from, "address": "!10.0.0.0/8"});
            json!({"from": hosts, "to": "internet", "allow": service})
        }
        _ => json!({"from": from, "to": to, "deny": service}),
    }
}

fn expectations(args: &Args) -> Result<()> {
    table("Expectations on `site`", &["run", "none", "100", "1,000"]);
    let rig = lab_with(&json!({}))?;
    let mut site = workloads::site(&mut Rng::with_seed(args.seed));
    let assistant = Assistant::over_stdio(&rig.home)?;
    for situation in ["first apply", "nothing to do"] {
        let (mut commands, mut calls) = (String::new(), String::new());
        for count in [0, 100, 1000] {
            site["expect"] = (0..count).map(expectation).collect();
            rig.home.state("site.yaml", &site)?;
            commands += &format!(
                " {} |",
                typical(|| rig.home.time("plan site.yaml -r api", 0))?
            );
            calls += &format!(
                " {} |",
                call(&assistant, "plan_changes", &json!({"desiredState": site}))?
            );
        }
        println!("| `plan`, {situation} |{commands}\n| MCP `plan_changes`, {situation} |{calls}");
        rig.home.time("apply site.yaml -r api --yes", 0)?;
    }
    Ok(())
}

/// One apply on a fresh router, and its round trips.
fn apply(workload: &Workload, flags: &str) -> Result<(Seconds, u64)> {
    let mut round_trips = u64::MAX;
    let time = typical(|| {
        let rig = Rig::lab(Options {
            seed: workload.seed.to_string(),
            latency: WAN,
            ..Options::default()
        })?;
        rig.home.state("state.yaml", &workload.desired)?;
        let time = rig
            .home
            .time(&format!("apply state.yaml --yes {flags}"), 0)?;
        round_trips = round_trips.min(rig.lab.as_ref().ok_or("no lab")?.round_trips());
        Ok(time)
    })?;
    Ok((time, round_trips))
}

fn lines(args: &Args) -> Result<()> {
    let columns = [
        "apply",
        "`--no-traffic`",
        "round trips",
        "with it",
        "round trips",
        "more",
    ];
    table("The Traffic section, 20 ms away", &columns);
    for (name, workload) in workloads::built_in(args.seed) {
        if !["site", "reorder"].contains(&name.as_str()) {
            continue;
        }
        for router in ["api", "rest"] {
            let (without, fewer) = apply(&workload, &format!("-r {router} --no-traffic"))?;
            let (with, more) = apply(&workload, &format!("-r {router}"))?;
            let percent = (with.0 / without.0 - 1.0) * 100.0;
            println!(
                "| `{name}` over {router} | {without} | {fewer} | {with} | {more} | {percent:.0}% |"
            );
        }
    }
    Ok(())
}

fn matching_rules(_: &Args) -> Result<()> {
    table(
        "New input rules that all match our connection",
        &["action", "500 rules", "5,000 rules", "ratio"],
    );
    let rig = lab_with(&json!({}))?;
    for action in ["accept", "log"] {
        let mut times = Vec::new();
        for count in [500, 5000] {
            let rule = |n| json!({"chain": "input", "action": action, "protocol": "tcp", "dst-port": format!("1-{}", 20_000 + n)});
            rig.home.state(
                "rules.yaml",
                &json!({FILTER: (0..count).map(rule).collect::<Value>()}),
            )?;
            times.push(typical(|| rig.home.time("plan rules.yaml -r api", 0))?);
        }
        println!(
            "| `{action}` | {} | {} | {:.1} |",
            times[0],
            times[1],
            times[1].0 / times[0].0
        );
    }
    Ok(())
}
