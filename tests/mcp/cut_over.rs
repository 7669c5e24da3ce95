//! Cut-overs through the MCP server.

use serde_json::json;

use super::harness::{Served, world};
use crate::common::factory;

#[test]
fn a_cut_over_is_marked_applied_and_rolled_back() {
    let (world, lab) = world(factory());
    let (before, client) = (lab.dump(), Served::client(&world, ""));
    let state = include_str!("../../examples/desired-state/home-vlans.yaml");
    let plan = client.ok("plan_changes", json!({"desiredState": state}));
    let steps = plan["steps"].as_array().unwrap();
    let marked = steps.iter().filter(|step| step["cutOver"] == true);
    assert_eq!(marked.count(), 3, "{plan}");
    let applied = client.ok("apply_plan", json!({"planId": plan["planId"]}));
    assert_eq!(lab.rows("/interface/vlan").len(), 4);
    client.ok(
        "rollback_change",
        json!({"journalId": applied["journalId"]}),
    );
    assert_eq!(lab.dump(), before);
}
