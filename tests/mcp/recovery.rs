//! Rollbacks that must be refused, and the guards of dead applies.

use mikromcp::config::Transport;
use serde_json::json;

use super::harness::{Served, route, world};
use crate::common::{blank, start};

#[test]
fn a_rollback_needs_a_step_that_exists_and_the_device_of_its_apply() {
    let (mut world, _lab) = world(blank());
    let client = Served::client(&world, "");
    let applied = client.apply(&[route("add", 1), route("remove", 2)]);
    let id = applied["journalId"].as_str().unwrap();
    assert_eq!(
        client.ok("rollback_change", json!({"journalId": format!("{id}.1")}))["action"],
        "no_snapshot"
    );
    let refused = client.call("rollback_change", json!({"journalId": format!("{id}.2")}));
    assert!(
        refused.is_error && refused.text.contains("has no step 2"),
        "{}",
        refused.text
    );

    let other = start(blank());
    let router_id = world.config["routers"]
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap()
        .clone();
    world.add(&other.config(&router_id, Transport::Rest));
    let refused = Served::client(&world, "").call("rollback_change", json!({"journalId": id}));
    assert!(
        refused.is_error
            && refused
                .text
                .contains("was made on the device with system id"),
        "{}",
        refused.text
    );
}

#[test]
fn a_row_that_a_pending_guard_will_remove_does_not_already_exist() {
    let (world, lab) = world(blank());
    lab.edit(
        "/ip/pool/add name=a ranges=192.0.2.1
/system/scheduler/add name=mikromcp-guard interval=2m on-event=\"/ip/pool/remove [find]; /system/scheduler/remove [find]\"",
    )
    .unwrap();
    let client = Served::client(&world, "--step-tools");
    let pool = json!({"action": "add", "name": "a", "ranges": "192.0.2.1"});
    let first = client.call("manage_ip_pool", pool.clone());
    assert!(
        first.is_error && first.text.contains("has changed since the plan"),
        "{}",
        first.text
    );
    assert_eq!(client.ok("manage_ip_pool", pool)["action"], "created");
}
