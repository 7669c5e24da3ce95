//! Every category and every `errorClass` that a call can reach, provoked for real.

use mikromcp::config::{Credentials, RouterConfig, Transport};
use mikromcp::lab::{Effect, Fault};
use serde_json::{Value, json};

use super::harness::{Served, route, step, world};
use crate::common::{World, blank, factory, filters, start};

fn kind(error: &Value) -> String {
    ["category", "code", "errorClass", "retryable"]
        .map(|key| error[key].to_string().replace('"', ""))
        .join(" ")
}

/// They fit their schemas, but no request can be made of them.
fn unsendable_steps() -> [serde_json::Value; 4] {
    [
        step(
            "manage_routing_rule",
            json!({"action": "add", "table": "main", "priority": 1}),
        ),
        step(
            "manage_mangle_rule",
            json!({"action": "remove", "comment": ""}),
        ),
        step(
            "manage_mangle_rule",
            json!({"action": "add", "comment": "c", "chain": "c", "newRoutingMark": "a", "newDscpValue": 1}),
        ),
        step(
            "manage_firewall_rule",
            json!({"action": "add", "chain": "input", "ruleAction": "drop", "placeBefore": "0"}),
        ),
    ]
}

#[test]
fn bad_arguments_are_all_listed_before_any_router_traffic() {
    let (world, lab) = world(blank());
    let client = Served::client(&world, "");
    let steps = [
        step(
            "manage_vlan",
            json!({"action": "make", "name": "far too long a name", "vlanId": 5000, "parentInterfce": "e"}),
        ),
        step(
            "manage_route",
            json!({"action": "add", "dstAddress": "10.01.0.0/16", "confirmationToken": "t"}),
        ),
        step(
            "manage_user",
            json!({"action": "add", "name": "u", "password": 1234}),
        ),
        json!({"tool": "manage_route"}),
    ];
    let refusal = client.refused(
        "plan_changes",
        json!({"router_id": "edge", "steps": steps, "path": "."}),
    );
    let _filters = filters();
    insta::assert_snapshot!(serde_yaml::to_string(&refusal).unwrap());
    assert_eq!(
        client.refused("apply_plan", json!({}))["message"],
        "Validation failed with 1 error:\n- `steps` (array) is missing: give exactly one of `steps`, `planId`"
    );

    let unknown = client.refused(
        "plan_changes",
        json!({"steps": [step("manage_vlna", json!({}))]}),
    );
    assert_eq!(
        (kind(&unknown).as_str(), &unknown["suggestions"]),
        (
            "NOT_FOUND TOOL_NOT_FOUND TOOL_NOT_FOUND false",
            &json!(["manage_vlan"])
        )
    );
    assert_eq!(
        client.refused("plan_change", json!({}))["suggestions"],
        json!(["plan_changes"])
    );
    for unsendable in unsendable_steps() {
        let refusal = client.refused("plan_changes", json!({"steps": [unsendable]}));
        assert_eq!(
            kind(&refusal),
            "VALIDATION INVALID_PARAMETER INVALID_PARAMETER false"
        );
        assert_eq!(refusal["type"], "request-construction-error");
    }
    for imperative in [
        step("run_command", json!({})),
        step("manage_container", json!({"action": "start", "name": "c"})),
    ] {
        assert_eq!(
            client.failure("apply_plan", json!({"steps": [imperative]}))["code"],
            "UNSUPPORTED_STEP"
        );
    }
    assert_eq!(lab.counters().requests, 0);
}

#[test]
fn faults_of_the_router_and_the_configuration_fail_the_whole_call() {
    let mut world = World::new();
    let faults = [
        ("401", Effect::Status(401)),
        ("400", Effect::Status(400)),
        ("429", Effect::Status(429)),
        ("500", Effect::Status(500)),
        ("504", Effect::Status(504)),
        ("dropped", Effect::DropBefore),
    ];
    for (id, effect) in faults.clone() {
        // A read that is refused with 429 waits 5 s and tries again.
        let fault = Fault::new(effect).menu("/ip/route").forever();
        world
            .router(id, Transport::Rest, factory())
            .inject(if id == "429" { fault.writes() } else { fault });
    }
    let gone = start(blank()).config("gone", Transport::Rest);

    world.add(&RouterConfig {
        id: "unset".into(),
        credentials: Credentials::Env {
            prefix: Some("NO".into()),
        },
        ..gone.clone()
    });
    world.add(&RouterConfig {
        id: "switch".into(),
        ..gone
    });
    world.config["routers"]["switch"]["deviceType"] = "swos".into();
    let client = Served::client(&world, "");
    let ids = faults
        .iter()
        .map(|(id, _)| *id)
        .chain(["unset", "switch", "unknown", ""]);
    let lines: Vec<String> = std::thread::scope(|scope| {
        let client = &client;
        let apply = |id| {
            move || {
                format!(
                    "{id}: {}",
                    kind(&client.failure(
                        "apply_plan",
                        json!({"routerId": id, "steps": [route("add", 1)]})
                    ))
                )
            }
        };
        let calls: Vec<_> = ids.map(|id| scope.spawn(apply(id))).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    let _filters = filters();
    insta::assert_snapshot!(lines.join("\n"));
    assert_eq!(
        client.failure(
            "plan_changes",
            json!({"routerId": "400", "steps": [route("add", 1)]})
        )["statusCode"],
        400
    );
    assert_eq!(
        client.ok("check_router_health", json!({"routerId": "400"}))["reachable"],
        true
    );
    assert_eq!(
        client.failure("check_router_health", json!({"routerId": "unset"}))["code"],
        "MISSING_CREDENTIALS"
    );
}

#[test]
fn a_silent_router_times_out() {
    let (world, lab) = world(blank());
    lab.inject(Fault::new(Effect::Stall).forever());
    let failure = Served::client(&world, "--timeout 50ms")
        .failure("plan_changes", json!({"steps": [route("add", 1)]}));
    assert_eq!(kind(&failure), "ROUTER_TIMEOUT ETIMEDOUT TIMEOUT true");
}

#[test]
fn failures_count_as_failures_for_the_breaker_and_the_audit_log() {
    let (mut world, lab) = world(factory());
    let client = Served::client(world.env("MIKROMCP_AUDIT_LOG_PATH", "audit"), "");
    lab.inject(Fault::new(Effect::Status(500)).menu("/ip/route").writes());
    assert_eq!(
        client.failure("apply_plan", json!({"steps": [route("add", 1)]}))["code"],
        "HTTP_500"
    );
    let records: Vec<Value> = world
        .read("audit")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let phases: Value = records
        .iter()
        .map(|record| json!([record["phase"], record["outcome"]]))
        .collect();
    assert_eq!(phases, json!([["attempt", null], ["failure", "HTTP_500"]]));

    lab.inject(Fault::new(Effect::Status(500)).forever());
    std::thread::scope(|scope| {
        for _ in 0..5 {
            scope.spawn(|| {
                assert_eq!(
                    client.ok("check_router_health", json!({}))["healthy"],
                    false
                )
            });
        }
    });
    lab.reset_counters();
    let failure = client.failure("apply_plan", json!({"steps": [route("add", 1)]}));
    assert_eq!(
        kind(&failure),
        "ROUTER_BUSY CIRCUIT_OPEN EXECUTION_FAILED true"
    );
    // A call that fails while it plans was an attempt too.
    assert_eq!(
        world.read("audit").matches(r#""phase":"attempt""#).count(),
        2
    );
    let health = client.ok("check_router_health", json!({}));
    assert_eq!(health["healthy"], false);
    assert_eq!(health["code"], "CIRCUIT_OPEN");
    assert_eq!(lab.counters().requests, 0);
}

#[test]
fn old_undo_records_are_pruned_at_the_start() {
    let (mut world, _lab) = world(factory());
    let id = Served::client(&world, "").apply(&[route("add", 1)])["journalId"].take();
    let journal = world.path(format!(
        "home/.mikromcp/data/journal/{}.ndjson",
        id.as_str().unwrap()
    ));
    std::fs::File::options()
        .append(true)
        .open(journal)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let client = Served::client(world.env("MIKROMCP_SNAPSHOT_RETENTION_DAYS", "1"), "");
    let undo = || client.call("rollback_change", json!({"journalId": id, "dryRun": true}));
    let failure = super::harness::eventually(|| Some(undo()).filter(|answer| answer.is_error));
    assert_eq!(
        kind(&failure.data),
        "NOT_FOUND SNAPSHOT_NOT_FOUND FILE_NOT_FOUND false"
    );
}

#[test]
fn a_bad_configuration_stops_the_start() {
    let (mut world, _lab) = world(blank());
    let ran = world
        .env("MIKROMCP_STDIO_IDENTITY", "nobody")
        .run("serve --format json")
        .expect(1);
    assert_eq!(
        kind(&ran.json()["error"]),
        "CONFIGURATION STDIO_IDENTITY_NOT_FOUND INVALID_SCHEMA false"
    );
}
