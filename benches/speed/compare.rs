//! The same change by Ansible and by mikromcp, from the same starting point, on the same router.

use mikromcp::router::{Client, DEFAULT_TIMEOUT, Query};
use serde_json::{Value, json};

use crate::rig::{RUNTIME, Rig, Seconds, table, typical};
use crate::workloads::{self, Workload};
use crate::{Args, Result, ansible};

pub fn run(args: &Args) -> Result<()> {
    let workloads = match &args.workloads {
        Some(folder) => workloads::read(folder)?,
        None => workloads::built_in(args.seed),
    };
    let rig = Rig::chosen(args)?;
    table(
        "Against Ansible",
        &[
            "workload",
            "steps",
            "Ansible",
            "API",
            "faster by",
            "REST",
            "faster by",
        ],
    );
    for (name, Workload { seed, desired }) in
        workloads.into_iter().filter(|(name, _)| args.wants(name))
    {
        let blank = blank(&rig, &desired)?;
        let mut start = blank.clone();
        for (menu, rows) in seed.as_object().into_iter().flatten() {
            start[menu] = rows.clone();
        }
        for (file, state) in [
            ("blank.yaml", &blank),
            ("start.yaml", &start),
            ("desired.yaml", &desired),
        ] {
            rig.home.state(file, state)?;
        }
        println!(
            "| `{name}` {}",
            race(args, &rig, &desired, Some("start.yaml"))?
        );
        if name == "site" {
            println!(
                "| `{name}`, nothing to do {}",
                race(args, &rig, &desired, None)?
            );
        }
        rig.reset("blank.yaml")?;
    }
    Ok(())
}

/// The workload's lists empty, and its settings as the router has them now.
fn blank(rig: &Rig, desired: &Value) -> Result<Value> {
    let (client, mut state) = (
        Client::new(&rig.api, rig.login.clone(), DEFAULT_TIMEOUT)?,
        json!({}),
    );
    for (menu, content) in desired.as_object().into_iter().flatten() {
        state[menu] = match content.as_object() {
            None => json!([]),
            Some(settings) => {
                let live = RUNTIME
                    .block_on(client.read(&Query::all(menu)))?
                    .and_then(|mut rows| rows.pop());
                let live = live.ok_or(format!("the router has no {menu}"))?.fields;
                settings
                    .keys()
                    .map(|name| (name.clone(), json!(live.get(name))))
                    .collect()
            }
        };
    }
    Ok(state)
}

/// Ours goes first, so that a workload which would lock us out is refused before Ansible runs it.
fn race(args: &Args, rig: &Rig, desired: &Value, start: Option<&str>) -> Result<String> {
    let plan = |expected| {
        let plan = format!(
            "plan desired.yaml --detailed-exitcode --router {}",
            rig.api.id
        );
        rig.untimed(|| rig.home.json(&plan, expected))
    };
    let converging = |apply: &dyn Fn() -> Result<Seconds>| {
        start.map(|file| rig.reset(file)).transpose()?;
        let time = apply()?;
        plan(0).map(|_| time)
    };
    start.map(|file| rig.reset(file)).transpose()?;
    let steps = plan(if start.is_some() { 2 } else { 0 })?.1["routers"][0]["steps"]
        .as_array()
        .map_or(0, Vec::len);
    let ours = |id| {
        typical(|| {
            converging(&|| {
                rig.home
                    .time(&format!("apply desired.yaml --yes --router {id}"), 0)
            })
        })
    };
    let (api, rest) = (ours(&rig.api.id)?, ours(&rig.rest.id)?);
    if args.no_ansible {
        return Ok(format!("| {steps} | | {api} | | {rest} | |"));
    }
    let theirs = converging(&|| ansible::apply(&args.ansible, rig, desired))?;
    Ok(format!(
        "| {steps} | {theirs} | {api} | {:.1}x | {rest} | {:.1}x |",
        theirs.0 / api.0,
        theirs.0 / rest.0
    ))
}
