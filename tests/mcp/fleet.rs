//! Several routers in one call: drift, plans, rollouts and their undo.

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault, Lab};
use serde_json::{Value, json};

use super::harness::{Generation, Served, identities, step};
use crate::common::{World, blank, filters};

const DNS: &str = "/ip/dns/static";

/// Three shops and a core router.
fn shops() -> (World, Vec<Arc<Lab>>) {
    let mut world = World::new();
    let mut labs = Vec::new();
    for id in ["shop-1", "shop-2", "shop-3", "core"] {
        labs.push(world.router(id, Transport::Api, blank()));
        world.config["routers"][id]["tags"] = json!([id.split('-').next()]);
    }
    (world, labs)
}

fn record_for_shops() -> Value {
    json!({"tags": ["shop"], "desiredState": {DNS: [{"name": "till.lan", "address": "192.0.2.5"}]}})
}

fn records(labs: &[Arc<Lab>]) -> Vec<usize> {
    labs.iter().map(|lab| lab.rows(DNS).len()).collect()
}

#[test]
fn a_record_is_pushed_to_a_tag_and_undone_in_three_calls() {
    let (world, labs) = shops();
    let client = Served::client(&world, "");
    let plan = client.call("plan_changes", record_for_shops());
    let applied = client.call("apply_plan", json!({"planId": plan.data["planId"]}));
    assert_eq!(records(&labs), [1, 1, 1, 0]);
    let undo = json!({"journalId": applied.data["journalId"]});
    let undone = client.call("rollback_change", undo);
    assert_eq!(records(&labs), [0; 4]);
    let told = format!("{plan}\n{}\n\n{}", applied.text, undone.text);
    let _filters = filters();
    insta::assert_snapshot!(told.replace(plan.data["planId"].as_str().unwrap(), "[PLAN]"));
}

#[test]
fn a_failed_canary_spares_the_others_and_a_stale_router_stops_all() {
    let (world, labs) = shops();
    let client = Served::client(&world, "");
    let plan = client.ok("plan_changes", record_for_shops());
    labs[0].inject(
        Fault::new(Effect::Refuse("no room".into()))
            .menu(DNS)
            .writes(),
    );
    let failed = client.failure("apply_plan", json!({"planId": plan["planId"]}));
    assert_eq!(failed["summary"], json!({"rolled_back": 1, "skipped": 2}));
    assert_eq!(labs[1].counters().writes + labs[2].counters().writes, 0);

    let mut state = record_for_shops();
    state["desiredState"]["/system/note"] = json!({"note": "open"});
    let plan = client.ok("plan_changes", state);
    labs[2].edit("/system note set note=shut").unwrap();
    let refused = client.failure("apply_plan", json!({"planId": plan["planId"]}));
    assert_eq!(refused["code"], "PLAN_STALE");
    assert_eq!(records(&labs), [0; 4]);
}

#[test]
fn a_fleet_keeps_to_the_routers_of_its_caller_and_is_confirmed_once() {
    let (mut world, labs) = shops();
    let limited = json!({"role": "operator", "allowedRouters": ["shop-1", "shop-3"]});
    identities(&mut world, &[("ops", limited)]);
    let served = Served::http(&mut world, "");
    let client = served.visitor("ops", Generation::Discover);
    for (choice, code) in [
        (
            json!({"routerIds": ["shop-1", "shop-2"]}),
            "ROUTER_NOT_ALLOWED",
        ),
        (json!({"tags": ["core"]}), "UNKNOWN_ROUTER"),
    ] {
        let mut arguments = choice;
        arguments["desiredState"] = record_for_shops()["desiredState"].take();
        assert_eq!(client.failure("plan_changes", arguments)["code"], code);
    }
    let plan = client.ok("plan_changes", record_for_shops());
    let mut apply = json!({"planId": plan["planId"]});
    let asked = client.failure("apply_plan", apply.clone());
    assert_eq!(
        (&asked["retryable"], records(&labs)),
        (&json!(false), vec![0; 4])
    );
    apply["confirmationToken"] = asked["details"]["confirmationToken"].clone();
    client.ok("apply_plan", apply);
    assert_eq!(records(&labs), [1, 0, 1, 0]);
}

#[test]
fn drift_has_a_line_for_each_router_and_one_that_is_down_gets_no_plan() {
    let (mut world, labs) = shops();
    world.write(
        "state/shops.yaml",
        "tags: [shop]\n/ip/dns/static: [{name: till.lan, address: 192.0.2.5}]",
    );
    labs[0]
        .edit("/ip dns static add name=till.lan address=192.0.2.5")
        .unwrap();
    world.config["routers"]["shop-3"]["credentials"]["envPrefix"] = json!("UNSET");
    let client = Served::client(&world, "--state-dir state");
    let _filters = filters();
    insta::assert_snapshot!(client.call("check_drift", json!({})));
    assert_eq!(
        client.ok("check_drift", json!({"routerId": "shop-1"}))["total"],
        1
    );

    let blank = json!({"routerId": "", "path": ""});
    assert_eq!(client.ok("check_drift", blank)["total"], 3);
    world.write(
        "state/admin.yaml",
        "tags: [shop]\n/user: [{name: admin, password: unseen}]",
    );
    let unsure = client.ok("check_drift", json!({"routerId": "shop-1"}));
    assert_eq!(unsure["routers"][0]["warnings"], json!(["NOT_COMPARABLE"]));

    let plan = client.ok("plan_changes", record_for_shops());
    assert_eq!(
        (&plan["status"], plan.get("planId")),
        (&json!("would_fail"), None)
    );
}

#[test]
fn a_rollback_finds_its_router_in_the_journal() {
    let (world, labs) = shops();
    let client = Served::client(&world, "");
    let state = record_for_shops()["desiredState"].take();
    let plan = client.ok(
        "plan_changes",
        json!({"routerId": "core", "desiredState": state}),
    );
    let applied = client.ok("apply_plan", json!({"planId": plan["planId"]}));
    client.ok(
        "rollback_change",
        json!({"journalId": applied["journalId"]}),
    );
    assert_eq!(records(&labs), [0; 4]);
}

#[test]
fn a_step_for_one_router_is_not_run_on_others() {
    let (mut world, _labs) = shops();
    world.env("MIKROMCP_DEFAULT_ROUTER", "core");
    let client = Served::client(&world, "");
    let params =
        json!({"routerId": "shop-1", "action": "add", "name": "a.lan", "address": "192.0.2.5"});
    let cases = [
        (json!({"tags": ["shop"]}), false),
        (json!({"routerId": "shop-1", "routerIds": ["core"]}), false),
        (json!({}), false),
        (json!({"routerIds": ["shop-1"]}), true),
        (json!({"routerId": "core"}), true),
    ];
    for (mut arguments, is_planned) in cases {
        arguments["steps"] = json!([step("manage_dns_entry", params.clone())]);
        let plan = client.call("plan_changes", arguments);
        assert_eq!(plan.data["planId"].is_string(), is_planned, "{plan}");
        assert_eq!(plan.data["code"] == "VALIDATION_ERROR", !is_planned);
    }
}

#[test]
fn only_the_routers_that_took_a_step_are_credited_with_it() {
    let (world, labs) = shops();
    let client = Served::client(&world, "");
    let plan = client.ok("plan_changes", record_for_shops());
    let refusal = Fault::new(Effect::Refuse("no room".into()));
    labs[1].inject(refusal.menu(DNS).writes());
    let failed = client.call("apply_plan", json!({"planId": plan["planId"], "canary": 2}));
    for words in [
        "On shop-1:\n1. Created",
        "On shop-2 (rolled back):\n1. /ip/dns/static",
        "On shop-3 (skipped):\n1. Would create",
    ] {
        assert!(failed.text.contains(words), "{failed}");
    }
    let groups = failed.data["changes"].as_array().unwrap();
    let actions: Vec<_> = groups.iter().map(|it| &it["steps"][0]["action"]).collect();
    assert_eq!(actions, ["created", "would_fail", "dry_run"]);
}

#[test]
fn a_router_that_needs_no_change_is_still_part_of_the_plan() {
    let (mut world, labs) = shops();
    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48);
    let day = later.strftime("%a").to_string();
    world.config["routers"]["shop-1"]["maintenanceWindows"] =
        json!([{"days": [day], "startTime": "02:00", "endTime": "03:00", "timezone": "UTC"}]);
    let client = Served::client(&world, "");
    let add = "/ip dns static add name=till.lan address=192.0.2.5";
    labs[0].edit(add).unwrap();
    let plan = json!({"planId": client.ok("plan_changes", record_for_shops())["planId"]});
    client.ok(
        "check_traffic",
        json!({"planId": plan["planId"], "routerId": "shop-1"}),
    );

    labs[0].edit("/ip dns static remove [find]").unwrap();
    assert_eq!(
        client.failure("apply_plan", plan.clone())["code"],
        "PLAN_STALE"
    );
    assert_eq!(records(&labs), [0; 4]);
    labs[0].edit(add).unwrap();
    let applied = client.ok("apply_plan", plan);
    assert_eq!(applied["summary"], json!({"no_change": 1, "applied": 2}));
}
