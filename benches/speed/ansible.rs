//! The peer: a playbook with one pruning `community.routeros.api_modify` task for each menu.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::Result;
use crate::rig::{Rig, Seconds, time};

/// The menus of the workloads in which the order of the rows matters.
const ORDERED: [&str; 6] = [
    "/ip/dns/static",
    "/ip/firewall/filter",
    "/ip/firewall/mangle",
    "/ip/firewall/nat",
    "/ip/firewall/raw",
    "/queue/simple",
];

fn task(rig: &Rig, menu: &str, content: &Value) -> Value {
    let mut arguments = json!({
        "hostname": rig.api.host,
        "port": rig.api.port,
        "username": rig.login.user,
        "password": "{{ lookup('env', 'ROUTER_PASSWORD') }}",
        "path": menu.replace('/', " ").trim(),
        "data": if content.is_array() { content.clone() } else { json!([content]) },
    });
    if let Some(tls) = &rig.api.tls {
        arguments["tls"] = true.into();
        arguments["validate_certs"] = tls.reject_unauthorized.into();
        arguments["ca_path"] = json!(tls.ca);
    }
    // It would try to remove the stock queue types, and fail.
    if content.is_array() && menu != "/queue/type" {
        arguments["handle_absent_entries"] = "remove".into();
        arguments["handle_entries_content"] = "remove_as_much_as_possible".into();
        arguments["ensure_order"] = ORDERED.contains(&menu).into();
    }
    json!({"name": menu, "community.routeros.api_modify": arguments})
}

pub fn apply(program: &Path, rig: &Rig, desired: &Value) -> Result<Seconds> {
    let menus = desired.as_object().into_iter().flatten();
    let play = json!([{
        "hosts": "localhost",
        "connection": "local",
        "gather_facts": false,
        "tasks": menus.map(|(menu, content)| task(rig, menu, content)).collect::<Value>(),
    }]);
    let playbook = rig
        .home
        .write("playbook.yml", serde_yaml::to_string(&play)?)?;
    Ok(time(
        Command::new(program)
            .arg(playbook)
            .env("ROUTER_PASSWORD", &rig.login.password),
        0,
    )?
    .0)
}
