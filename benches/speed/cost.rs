//! Our own cost: with no router, or with labs that add nothing but distance.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use fastrand::Rng;
use mikromcp::lab::{Effect, Fault, Options};
use serde_json::{Value, json};

use crate::mcp::Assistant;
use crate::rig::{Home, Rig, Seconds, table, typical};
use crate::workloads::{FILTER, LIST, blocklist, rules, shuffled, site};
use crate::{Args, Result};

/// As `/export` writes rows whose values need no quotes.
fn export(menu: &str, rows: &[Value]) -> String {
    let line = |row: &Value| {
        let fields = row.as_object().into_iter().flatten();
        let words =
            fields.map(|(name, value)| format!(" {name}={}", value.as_str().unwrap_or_default()));
        format!("add{}\n", words.collect::<String>())
    };
    let heading = menu[1..].replace('/', " ");
    format!(
        "# 2026-01-01 00:00:00 by RouterOS 7.20\n/{heading}\n{}",
        rows.iter().map(line).collect::<String>()
    )
}

/// The median time and the highest peak.
fn weighed(home: &Home, arguments: &str, expected: i32) -> Result<(Seconds, u64)> {
    let mut peak = 0;
    let time = typical(|| {
        let (time, megabytes) = home.weigh(arguments, expected)?;
        peak = peak.max(megabytes);
        Ok(time)
    })?;
    Ok((time, peak))
}

pub fn offline(args: &Args) -> Result<()> {
    let (home, rng) = (Home::new()?, &mut Rng::with_seed(args.seed));
    table("Without a router", &["run", "time", "peak memory"]);
    home.state("one.yaml", &json!({LIST: blocklist(rng, 1)}))?;
    home.state("site.yaml", &site(rng))?;
    for command in ["--version", "validate one.yaml", "validate site.yaml"] {
        let time = Seconds::median(
            (0..51)
                .map(|_| home.time(command, 0))
                .collect::<Result<_>>()?,
        );
        println!(
            "| `{command}` | {time} | {} MB |",
            home.weigh(command, 0)?.1
        );
    }
    let (list, chain) = (blocklist(rng, 101_000), rules("forward", 0..10_000));
    for (title, menu, old, new) in [
        ("100,000 rows, all new", LIST, &[][..], &list[..100_000]),
        (
            "100,000 rows, 1,000 of them replaced",
            LIST,
            &list[1000..],
            &list[..100_000],
        ),
        (
            "10,000 shuffled rules with no comments",
            FILTER,
            &chain,
            &shuffled(rng, chain.clone()),
        ),
    ] {
        home.write("old.rsc", export(menu, old))?;
        home.state("new.yaml", &json!({menu: new}))?;
        let (time, peak) = weighed(
            &home,
            "plan new.yaml --against old.rsc --detailed-exitcode",
            2,
        )?;
        println!("| `plan --against`: {title} | {time} | {peak} MB |");
    }
    Ok(())
}

/// Every command on a list of `size` rows, half of which are on the router already.
fn every_command(seed: u64, size: usize) -> Result<Vec<(String, Seconds)>> {
    let rows = blocklist(&mut Rng::with_seed(seed), size);
    let (old, desired) = (&rows[..size / 2], json!({LIST: rows}));
    let rig = Rig::lab(Options {
        seed: json!({LIST: old}).to_string(),
        ..Options::default()
    })?;
    let (home, lab) = (&rig.home, rig.lab.as_ref().ok_or("no lab")?);
    home.state("new.yaml", &desired)?;
    home.write("old.rsc", export(LIST, old))?;
    let mut times = Vec::new();
    for (command, expected) in [
        ("validate new.yaml", 0),
        ("validate new.yaml --show -r api", 0),
        ("import old.rsc", 0),
        ("import -r api", 0),
        ("drift new.yaml -r api", 2),
        ("plan new.yaml --against old.rsc", 0),
        ("plan new.yaml -r api", 0),
        ("plan new.yaml -r rest", 0),
        ("plan new.yaml -r api --verbose", 0),
        ("plan new.yaml -r api --format json", 0),
        ("plan new.yaml -r api --format markdown", 0),
        ("plan new.yaml -r api --format dot", 0),
        ("plan new.yaml -r api --format mermaid", 0),
    ] {
        times.push((
            format!("`{command}`"),
            typical(|| home.time(command, expected))?,
        ));
    }
    for id in ["api", "rest"] {
        let (time, report) = home.json(&format!("apply new.yaml -r {id} --yes"), 0)?;
        times.push((format!("`apply -r {id}`"), time));
        let journal = report["routers"][0]["journalId"]
            .as_str()
            .ok_or("no journal")?;
        let rollback = format!("rollback {journal} --yes --allow-mass-removal");
        times.push((format!("`rollback` over {id}"), home.time(&rollback, 0)?));
    }
    // Adds go out a hundred to a script, so this is near the end.
    lab.inject(
        Fault::new(Effect::DropBefore)
            .writes()
            .nth((size / 220).try_into()?),
    );
    let (time, report) = home.json("apply new.yaml -r api --yes", 1)?;
    if report["routers"][0]["status"] != "rolled_back" {
        return Err("the failed apply was not undone".into());
    }
    times.push(("`apply` that fails late and undoes itself".into(), time));

    let assistant = Assistant::over_stdio(home)?;
    let mut call = |tool: &str, label: &str, arguments| -> Result<Value> {
        let (time, result) = assistant.call("api", tool, arguments)?;
        times.push((format!("MCP `{tool}`{label}"), time));
        Ok(result)
    };
    call("read_state", "", json!({"menus": [LIST]}))?;
    let plan = call("plan_changes", "", json!({"desiredState": desired}))?;
    let applied = call("apply_plan", "", json!({"planId": plan["planId"]}))?;
    call(
        "rollback_change",
        "",
        json!({"journalId": applied["journalId"]}),
    )?;
    call(
        "apply_plan",
        " with a tenth as many steps",
        crate::mcp::steps("add", size / 10),
    )?;
    Ok(times)
}

pub fn commands(args: &Args) -> Result<()> {
    table(
        "Each command",
        &["command", "10,000 rows", "100,000 rows", "ratio"],
    );
    for ((name, small), (_, large)) in every_command(args.seed, 10_000)?
        .iter()
        .zip(every_command(args.seed, 100_000)?)
    {
        println!("| {name} | {small} | {large} | {:.1} |", large.0 / small.0);
    }
    Ok(())
}

pub fn fleet(args: &Args) -> Result<()> {
    let (mut home, site) = (Home::new()?, site(&mut Rng::with_seed(args.seed)));
    home.state("site.yaml", &site)?;
    home.write("seed.json", site.to_string())?;
    home.set("LAB_USER", "admin");
    home.set("LAB_PASS", Options::default().password);
    table(
        "Drift of a fleet",
        &[
            "transport",
            "100 routers",
            "1,000 routers",
            "ratio",
            "peak memory",
        ],
    );
    for (transport, service) in [("API", "api"), ("REST", "www")] {
        let drift = |count: usize| {
            let lab = format!(
                "lab -n {count} --service {service} --preset blank --seed seed.json --latency 20ms"
            );
            let mut lab = home.command(&lab);
            let mut lab = lab
                .args(["--format", "json"])
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            let routers = lab
                .stdout
                .take()
                .and_then(|out| BufReader::new(out).lines().next()?.ok());
            let outcome = routers
                .ok_or("the labs did not start; raise `ulimit -n`".into())
                .and_then(|routers| {
                    home.write("routers.yaml", routers)?;
                    weighed(&home, "drift site.yaml --all --config routers.yaml", 0)
                });
            lab.kill().and_then(|()| lab.wait())?;
            outcome
        };
        let ((small, _), (large, peak)) = (drift(100)?, drift(1000)?);
        println!(
            "| {transport} | {small} | {large} | {:.1} | {peak} MB |",
            large.0 / small.0
        );
    }
    Ok(())
}
