//! Traffic over MCP: lines in a plan, proofs, audits and traces.

use serde_json::json;

use super::harness::{Generation, Served, identities, world};
use crate::common::factory;

#[test]
fn a_port_forward_is_shown_to_work_before_it_is_applied() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "");
    let audit = client.ok("check_traffic", json!({}));
    assert_eq!(
        (&audit["findings"], &audit["reach"][0]["services"]),
        (&json!([]), &json!(["icmp"]))
    );

    let expect = json!([{"from": "WAN", "to": "192.168.88.5", "allow": "tcp/8443"}]);
    let unmet = client.ok("plan_changes", json!({"desiredState": {"expect": expect}}));
    assert_eq!(
        (&unmet["error"]["code"], unmet.get("planId")),
        (&json!("EXPECTATION_FAILED"), None)
    );
    assert!(!unmet.to_string().contains("--no-expect"));

    let rule = json!({
        "chain": "dstnat", "action": "dst-nat", "in-interface-list": "WAN", "protocol": "tcp", "dst-port": 8443,
        "to-addresses": "192.168.88.5",
    });
    let state = json!({"/ip/firewall/nat": [rule], "expect": expect});
    let plan = client.call("plan_changes", json!({"desiredState": state}));
    assert!(plan.text.contains("+ WAN -> LAN   tcp/8443"), "{plan}");
    assert_eq!(plan.data["expectationsProved"], 1);

    let packet = &plan.data["traffic"][0]["example"];
    let now = client.ok("check_traffic", json!({"packet": packet}));
    let then = client.ok(
        "check_traffic",
        json!({"packet": packet, "planId": plan.data["planId"]}),
    );
    assert_eq!(
        [&now["verdict"], &then["verdict"]],
        ["dropped", "forwarded"]
    );
}

#[test]
fn who_may_not_read_the_firewall_learns_nothing_of_it() {
    let (mut world, _lab) = world(factory());
    let limited = json!({"role": "admin", "allowedMenus": ["/interface/list/*"]});
    identities(&mut world, &[("lists", limited)]);
    let served = Served::http(&mut world, "");
    let client = served.visitor("lists", Generation::Discover);
    let probing =
        json!({"desiredState": {"expect": [{"from": "WAN", "to": "router", "deny": "all"}]}});
    for (tool, arguments) in [("check_traffic", json!({})), ("plan_changes", probing)] {
        assert_eq!(client.failure(tool, arguments)["code"], "MENU_NOT_ALLOWED");
    }
    let state = json!({"/interface/list/member": [{"list": "LAN", "interface": "ether1"}]});
    let plan = client.call("plan_changes", json!({"desiredState": state}));
    assert!(
        plan.data["planId"].is_string() && !plan.to_string().contains("defconf"),
        "{plan}"
    );
}
