//! The slower peer: a playbook with one pruning `community.routeros.api_modify` task for each menu.

use std::process::Command;

use serde_json::{Value, json};

use crate::rig::{Rig, Seconds, time_within};
use crate::workloads::ORDERED;
use crate::{Args, Result};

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

/// `None` if it was stopped at the limit.
pub fn apply(args: &Args, rig: &Rig, desired: &Value) -> Result<Option<Seconds>> {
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
    let mut command = Command::new(&args.ansible);
    command
        .arg(playbook)
        .env("ROUTER_PASSWORD", &rig.login.password);
    time_within(&command, args.limit)
}
