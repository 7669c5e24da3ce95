//! The MCP server: the real binary, driven by rmcp's client, against labs.

mod access;
mod asking;
mod changes;
mod cut_over;
mod errors;
mod fleet;
mod guidance;
pub mod harness;
mod http;
mod live;
mod recovery;
mod steps;
mod traffic;

use mikromcp::config::Transport;
use serde_json::json;

use crate::common::{World, blank, factory, filters};
use harness::{Generation, Served, identities, route, world};

const MAIN_TOOLS: usize = 13;

#[test]
fn look_plan_apply_and_roll_back_over_both_transports_and_generations() {
    for (generation, version) in [
        (Generation::Initialize, "2025-11-25"),
        (Generation::Discover, "2026-07-28"),
    ] {
        for is_http in [false, true] {
            let (mut world, lab) = world(factory());
            identities(&mut world, &[("root", json!({"role": "admin"}))]);
            let served = if is_http {
                Served::http(&mut world, "")
            } else {
                Served::stdio(&world, "")
            };
            let (served, client) = served.connect("root", generation);
            assert_eq!(
                (
                    client.protocol_version().as_str(),
                    client.tool_names().len()
                ),
                (version, MAIN_TOOLS)
            );
            let before = lab.dump();

            assert_eq!(
                client.ok("list_routers", json!({}))["routers"][0]["isDefault"],
                true
            );
            assert!(client.ok("check_router_health", json!({}))["freeMemory"].is_number());
            assert_eq!(
                client.ok("describe_menu", json!({"menu": "/ip route"}))["fields"]["distance"]["type"],
                "int"
            );
            let mut state =
                client.ok("read_state", json!({"menus": ["/ip/pool", "/ip/dns"]}))["state"].take();
            assert_eq!(
                client.ok("plan_changes", json!({"desiredState": state}))["status"],
                "no_change"
            );

            state["/ip/pool"] = json!([{"name": "guests", "ranges": "192.0.2.10-192.0.2.99"}]);
            let plan = client.ok("plan_changes", json!({"desiredState": state}));
            assert_eq!(lab.counters().writes, 0);
            let applied = client.ok("apply_plan", json!({"planId": plan["planId"]}));
            assert_eq!(
                (&applied["steps"][0]["action"], lab.rows("/ip/pool").len()),
                (&json!("created"), 2)
            );
            assert_eq!(
                client.ok("list_changes", json!({}))["changes"][0]["journalId"],
                applied["journalId"]
            );
            assert_eq!(
                client.ok(
                    "rollback_change",
                    json!({"journalId": applied["journalId"]})
                )["action"],
                "rolled_back"
            );
            assert_eq!(lab.dump(), before);
            drop((client, served));
        }
    }
}

#[test]
fn the_shapes_of_a_plan_an_apply_and_a_rollback() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "");
    let pool = json!({"tool": "manage_ip_pool", "params": {"action": "add", "name": "default-dhcp", "ranges": "10.0.0.1"}});
    let plan = client.call(
        "plan_changes",
        json!({"steps": [route("add", 1), route("add", 1), pool]}),
    );
    let applied = client.call(
        "apply_plan",
        json!({"steps": [route("add", 1), route("remove", 2)]}),
    );
    let undo = client.call(
        "rollback_change",
        json!({"journalId": applied.data["steps"][0]["journalId"], "dryRun": true}),
    );
    let _filters = filters();
    insta::assert_snapshot!(format!("{plan}\n{applied}\n{undo}"));
}

#[test]
fn flags_decide_which_tools_are_offered() {
    let (world, _lab) = world(blank());
    let reader = Served::client(&world, "--read-only");
    assert_eq!(reader.tool_names().len(), MAIN_TOOLS - 2);
    assert_eq!(
        reader.refused("apply_plan", json!({"steps": [route("add", 1)]}))["code"],
        "TOOL_NOT_FOUND"
    );
    assert_eq!(
        reader.refused("manage_route", route("add", 1)["params"].clone())["code"],
        "TOOL_NOT_FOUND"
    );

    let client = Served::client(&world, "--step-tools");
    assert_eq!(client.tool_names().len(), MAIN_TOOLS + 45);
    let mut params = route("add", 1)["params"].clone();
    for (is_dry_run, action) in [
        (true, "dry_run"),
        (false, "created"),
        (true, "already_exists"),
    ] {
        params["dryRun"] = is_dry_run.into();
        assert_eq!(client.ok("manage_route", params.clone())["action"], action);
    }
    params["distance"] = 2.into();
    assert_eq!(
        client.failure("manage_route", params)["code"],
        "ROUTE_CONFLICT"
    );
}

#[test]
fn the_lab_needs_no_configuration_and_no_subcommand() {
    let world = World::new();
    let client = Served::spawn(&world, "--lab")
        .connect("", Generation::Initialize)
        .1;
    assert!(
        client
            .call("list_routers", json!({}))
            .text
            .contains("simulated")
    );
    assert_eq!(
        client.ok("apply_plan", json!({"steps": [route("add", 1)]}))["steps"][0]["action"],
        "created"
    );
    let real = Served::client(&world, "");
    assert_eq!(
        [client, real].map(|client| client.ok("list_changes", json!({}))["total"].take()),
        [1, 0]
    );
}

#[test]
fn big_menus_and_plans_come_in_pages() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    let rows = |list: &str| {
        (0..250)
            .map(|n| json!({"list": list, "address": format!("10.0.0.{n}")}))
            .collect::<Vec<_>>()
    };
    let menu = "/ip/firewall/address-list";
    lab.seed(&json!({menu: rows("old")}).to_string()).unwrap();
    let client = Served::client(&world, "");

    let first = client.ok("read_state", json!({"menus": [menu]}));
    assert_eq!(
        [&first["total"], &first["returned"], &first["nextOffset"]],
        [250, 100, 100]
    );
    let last = client.ok("read_state", json!({"menus": [menu], "offset": 249}));
    assert_eq!(
        (&last["state"][menu][0]["address"], last.get("nextOffset")),
        (&json!("10.0.0.249"), None)
    );
    assert_eq!(
        client.ok(
            "read_state",
            json!({"menus": [menu], "where": {"address": "10.0.0.24*"}})
        )["total"],
        11
    );

    let plan = client.ok("plan_changes", json!({"desiredState": {menu: rows("new")}}));
    assert_eq!(
        [
            &plan["summary"]["create"],
            &plan["omittedSteps"],
            &plan["nextOffset"]
        ],
        [250, 150, 100]
    );
    assert_eq!(
        client.ok("apply_plan", json!({"planId": plan["planId"]}))["omittedSteps"],
        150
    );
    assert_eq!(lab.rows(menu).len(), 500);
}

#[test]
fn a_path_stays_inside_the_state_folder_and_an_inline_state_reads_nothing() {
    let (mut world, lab) = world(factory());
    world.env("SITE", "riga");
    world.write("state/site.yaml", "/system/identity: {name: {env: SITE}}");
    world.write("state/secret.txt", "hunter2: x");
    world.write("outside.yaml", "/system/identity: {name: outside}");
    let client = Served::client(&world, "--state-dir state");
    for path in [
        "../outside.yaml",
        world.path("outside.yaml").to_str().unwrap(),
        "secret.txt",
        "missing.yaml",
    ] {
        assert_eq!(
            client.failure("plan_changes", json!({"path": path}))["code"],
            "FILE_NOT_FOUND",
            "{path}"
        );
    }
    for state in [
        "/system/identity: {name: {env: SITE}}",
        "/system/identity: {name: {file: outside.yaml}}",
        "/ip/pool: {prune: true, rows: []}",
    ] {
        let plan = client.ok("plan_changes", json!({"desiredState": state}));
        assert_eq!(
            (&plan["status"], plan.get("planId")),
            (&json!("would_fail"), None),
            "{state}"
        );
    }
    let plan = client.ok("plan_changes", json!({"path": "."}));
    client.ok("apply_plan", json!({"planId": plan["planId"]}));
    assert_eq!(lab.rows("/system/identity")[0].str("name"), "riga");
}

#[test]
fn a_state_for_other_routers_does_not_pass_for_no_change() {
    let (mut world, _lab) = world(blank());
    world.router("core", Transport::Rest, blank());
    let state = "routers: [core]\n/system/identity: {name: core}";
    world.write("state/core.yaml", state);
    let client = Served::client(&world, "--state-dir state");
    for arguments in [
        json!({"routerId": "edge", "path": "."}),
        json!({"routerId": "edge", "desiredState": state}),
    ] {
        assert_eq!(
            client.failure("plan_changes", arguments)["message"],
            "no state file applies to router `edge`"
        );
    }
    world.write("state/core.yaml", state.replace("[core]", "[cor]"));
    let refused = client.failure("plan_changes", json!({"routerId": "core", "path": "."}));
    assert_eq!(
        refused["message"],
        "no router in routers.yaml matches `cor`"
    );
}

#[test]
fn an_inline_state_sees_the_running_version_and_has_bounded_work() {
    let (mut world, _lab) = world(blank());
    world.config["routers"]["edge"]["rosVersion"] = json!("7.9");
    let client = Served::client(&world, "");
    let plan_of = |state: &str| json!({"desiredState": state});
    let plan = client.ok(
        "plan_changes",
        plan_of("/system/note: {note: '${{ router.version }}'}"),
    );
    assert_eq!(
        plan["steps"][0]["diff"][0]["after"],
        mikromcp::lab::Version::CATALOG.to_string()
    );

    // What only the running version brings in is checked like the rest.
    let guess = "/user: [{password: 'a*', $absent: true, $if: router.version > 7.9}]";
    assert_eq!(
        client.failure("plan_changes", plan_of(guess))["code"],
        "INVALID_VALUE"
    );

    let nested = "/ip/pool: [{name: a, $each: range(90000), $if: 'range(item, 90000) == []'}]";
    assert!(
        client
            .ok("plan_changes", plan_of(nested))
            .to_string()
            .contains("LIMIT_EXCEEDED")
    );
}

#[test]
fn a_state_given_as_an_object_keeps_every_character() {
    let (world, _lab) = world(blank());
    let client = Served::client(&world, "");
    for text in [
        "a\x7fb",
        "a\u{85}b",
        "a \u{2028} b",
        " a\r\n\tb\n",
        "a\n b\n\n",
        "null",
        "~",
        "!a",
        "1.10",
        "<<",
        "a: #b",
    ] {
        let plan = client.ok(
            "plan_changes",
            json!({"desiredState": {"/system/note": {"note": text}}}),
        );
        assert_eq!(plan["steps"][0]["diff"][0]["after"], text);
    }
}
