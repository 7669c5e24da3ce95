//! Roles, limits, windows and confirmations.

use mikromcp::config::Transport;
use serde_json::{Value, json};

use super::harness::{Generation, Served, identities, route, step, world};
use crate::common::{blank, factory};

#[test]
fn roles_routers_tools_and_menus_are_enforced() {
    let (mut world, lab) = world(factory());
    world.router("core", Transport::Rest, blank());
    identities(
        &mut world,
        &[
            ("root", json!({"role": "admin"})),
            (
                "viewer",
                json!({"role": "readonly", "allowedRouters": ["edge", "cora"]}),
            ),
            (
                "dns",
                json!({"role": "admin", "allowedMenus": ["/ip/dns/*"]}),
            ),
            (
                "pools",
                json!({"role": "admin", "allowedToolPatterns": ["*_plan", "*_change*", "manage_ip_pool"]}),
            ),
        ],
    );
    let served = Served::http(world.env("MIKROMCP_AUDIT_LOG_PATH", "audit"), "");
    let [root, viewer, dns, pools] =
        ["root", "viewer", "dns", "pools"].map(|id| served.visitor(id, Generation::Discover));
    let steps = json!({"routerId": "edge", "steps": [route("add", 1)]});
    let undo =
        json!({"routerId": "edge", "journalId": root.ok("apply_plan", steps.clone())["journalId"]});
    let state = json!({"routerId": "edge", "desiredState": "/ip/route: [{dst-address: 10.1.0.0/16, gateway: 192.168.88.9}]"});
    let plan = json!({"planId": root.ok("plan_changes", state.clone())["planId"]});
    viewer.ok("plan_changes", steps.clone());
    pools.ok(
        "plan_changes",
        json!({"routerId": "edge", "desiredState": "/ip/pool: [{name: p, ranges: 10.1.0.1}]"}),
    );
    dns.ok(
        "read_state",
        json!({"routerId": "edge", "menus": ["/ip/dns/static"]}),
    );

    lab.reset_counters();
    let read = json!({"routerId": "edge", "menus": ["/ip route"]});
    for (client, tool, arguments, code) in [
        (&viewer, "apply_plan", &steps, "ROLE_NOT_ALLOWED"),
        (&viewer, "rollback_change", &undo, "ROLE_NOT_ALLOWED"),
        (
            &viewer,
            "check_router_health",
            &json!({"routerId": "core"}),
            "ROUTER_NOT_ALLOWED",
        ),
        (
            &viewer,
            "list_changes",
            &json!({"routerId": "core"}),
            "ROUTER_NOT_ALLOWED",
        ),
        (&dns, "read_state", &read, "MENU_NOT_ALLOWED"),
        (&dns, "plan_changes", &state, "MENU_NOT_ALLOWED"),
        (&dns, "apply_plan", &steps, "MENU_NOT_ALLOWED"),
        (&dns, "rollback_change", &undo, "MENU_NOT_ALLOWED"),
        (&pools, "read_state", &read, "TOOL_NOT_ALLOWED"),
        (&pools, "apply_plan", &steps, "TOOL_NOT_ALLOWED"),
        (&pools, "plan_changes", &state, "MENU_NOT_ALLOWED"),
        (&pools, "rollback_change", &undo, "MENU_NOT_ALLOWED"),
    ] {
        let denial = client.failure(tool, arguments.clone());
        assert_eq!(
            [&denial["code"], &denial["errorClass"]],
            [code, "POLICY_DENIED"],
            "{tool}"
        );
        assert!(
            ["toolName", "reason", "riskLevel"]
                .iter()
                .all(|key| denial["details"][key].is_string())
        );
    }
    assert_eq!(dns.failure("apply_plan", plan)["code"], "PLAN_NOT_FOUND");
    assert_eq!(lab.counters().requests, 0);

    for asked in [json!({}), json!({"routerId": "cora"})] {
        let lost = viewer.call("check_router_health", asked);
        assert_eq!(lost.data["details"]["availableRouters"], json!(["edge"]));
        assert!(!lost.to_string().contains("core"), "{lost}");
    }
    assert_eq!(
        [&viewer, &root].map(|client| client.ok("list_routers", json!({}))["total"].take()),
        [1, 2]
    );
    assert_eq!(
        [&dns, &root].map(|client| client.ok("list_changes", json!({}))["total"].take()),
        [0, 1]
    );
    assert!(pools.tool("read_state").is_none());
    let audit = world.read("audit");
    let of_dns: Vec<&str> = audit
        .lines()
        .filter(|line| line.contains(r#""identityId":"dns""#))
        .collect();
    assert!(
        of_dns.len() == 4
            && of_dns
                .iter()
                .all(|line| line.contains(r#""phase":"failure""#)),
        "{audit}"
    );
}

#[test]
fn a_window_gates_writing_but_not_planning() {
    let (mut world, _lab) = world(factory());
    let day = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72))
        .strftime("%a")
        .to_string();
    world.config["routers"]["edge"]["maintenanceWindows"] =
        json!([{"days": [day], "startTime": "02:00", "endTime": "03:00", "timezone": "UTC"}]);
    let client = Served::client(&world, "--step-tools");
    client.preview(&[route("add", 1)]);
    for (tool, arguments) in [
        ("apply_plan", json!({"steps": [route("add", 1)]})),
        ("rollback_change", json!({"journalId": "x", "dryRun": true})),
        (
            "manage_ip_pool",
            json!({"action": "add", "name": "p", "ranges": "10.1.0.1"}),
        ),
    ] {
        let denial = client.failure(tool, arguments);
        assert_eq!(denial["code"], "OUTSIDE_MAINTENANCE_WINDOW");
        assert!(denial["recoverability"]["retryAfterMs"].as_u64().unwrap() > 86_400_000);
    }
}

#[test]
fn a_token_is_bound_to_caller_call_and_changes_and_works_once() {
    let (mut world, lab) = world(factory());
    identities(
        &mut world,
        &[
            ("ann", json!({"role": "operator"})),
            ("bob", json!({"role": "operator"})),
        ],
    );
    let served = Served::http(
        world.env("MIKROMCP_AUDIT_LOG_PATH", "audit"),
        "--step-tools",
    );
    let [ann, bob] = ["ann", "bob"].map(|id| served.visitor(id, Generation::Initialize));
    let with = |token: &Value, step: Value| json!({"steps": [step], "confirmationToken": token});

    let asked = ann.call("apply_plan", json!({"steps": [route("add", 1)]}));
    let token = &asked.data["details"]["confirmationToken"];
    assert_eq!(asked.data["category"], "APPROVAL_REQUIRED");
    assert!(
        asked.text.contains("Would create /ip/route")
            && asked.text.contains(token.as_str().unwrap())
    );
    assert_eq!(
        asked.data["details"]["changes"]["steps"][0]["diff"][0]["after"],
        "198.51.100.1/32"
    );
    assert!(!world.path("audit").exists());
    assert_eq!(lab.counters().writes, 0);
    lab.reset_counters();
    assert_eq!(
        bob.failure("apply_plan", with(token, route("add", 1)))["code"],
        "CONFIRMATION_MISMATCH"
    );
    assert_eq!(
        ann.failure("apply_plan", with(token, route("add", 2)))["code"],
        "CONFIRMATION_MISMATCH"
    );
    assert_eq!(
        ann.failure("apply_plan", with(&json!("junk"), route("add", 1)))["code"],
        "CONFIRMATION_EXPIRED"
    );
    assert_eq!(lab.counters().requests, 0);

    let reordered = step(
        "manage_route",
        json!({"gateway": "192.168.88.9", "dstAddress": "198.51.100.1", "action": "add"}),
    );
    assert_eq!(
        ann.ok("apply_plan", with(token, reordered))["steps"][0]["action"],
        "created"
    );
    assert_eq!(
        ann.failure("apply_plan", with(token, route("add", 1)))["code"],
        "CONFIRMATION_EXPIRED"
    );

    let token = &ann.failure("apply_plan", json!({"steps": [route("remove", 1)]}))["details"]["confirmationToken"];
    lab.edit("/ip/route set [find where gateway=\"192.168.88.9\"] comment=precious")
        .unwrap();
    assert_eq!(
        ann.failure("apply_plan", with(token, route("remove", 1)))["code"],
        "PLAN_STALE"
    );

    let mut by_id =
        json!({"planId": ann.ok("plan_changes", json!({"steps": [route("remove", 1)]}))["planId"]});
    by_id["confirmationToken"] =
        ann.failure("apply_plan", by_id.clone())["details"]["confirmationToken"].take();
    assert_eq!(ann.ok("apply_plan", by_id)["steps"][0]["action"], "removed");
    let job = json!({"action": "add", "name": "j", "onEvent": ":put 1"});
    assert_eq!(
        ann.failure("manage_scheduled_job", job)["code"],
        "CONFIRMATION_REQUIRED"
    );
}

#[test]
fn no_selector_of_an_inline_state_can_spell_out_a_secret() {
    let (world, lab) = world(blank());
    let client = Served::client(&world, "");
    for state in [
        "/ppp/secret: [{password: 'h*', $absent: true}]",
        "/ppp/secret: {scope: {password: 'h*'}, rows: []}",
        "/ppp/secret: {ignore: [{password: 'h*'}], rows: []}",
        "/system/script: [{name: s, $was: {source: ':put h*'}}]",
        "/container/envs: [{value: 'h*', $absent: true}]",
        "/not/in/the/catalog: [{name: a, $before: {password: 'h*'}}]",
        "/not/in/the/catalog: [{name: a, $after: {password: 'h*'}}]",
    ] {
        assert_eq!(
            client.failure("plan_changes", json!({"desiredState": state}))["code"],
            "INVALID_VALUE",
            "{state}"
        );
    }
    assert_eq!(lab.counters().requests, 0);
}

#[test]
fn no_message_quotes_a_menu_that_the_caller_may_not_read() {
    let (mut world, _lab) = world(factory());
    let menus = ["/ip/dhcp-client", "/ip/pool", "/interface/list/member"];
    let limited = json!({"role": "admin", "allowedMenus": menus});
    identities(
        &mut world,
        &[("root", json!({"role": "admin"})), ("few", limited)],
    );
    let served = Served::http(&mut world, "");
    let cases = [
        (
            "/ip/pool: [{name: default-dhcp, $absent: true}]",
            "ROW_IN_USE",
            "defconf",
        ),
        (
            "/ip/dhcp-client: [{interface: bridg}]",
            "MISSING_REFERENCE",
            "`bridge`",
        ),
        (
            "/ip/dhcp-client: [{interface: sfp1}]",
            "MISSING_REFERENCE",
            "ether2",
        ),
        (
            "/interface/list/member: [{list: LAN, interface: bridge, $absent: true}]",
            "LOCKOUT",
            "drop all",
        ),
        (
            "/ip/dhcp-client: [{interface: ether1, disabled: yes}]\nchecks: [{standard: true, within: 1ms}]",
            "CHECK_FAILED",
            "route via",
        ),
    ];
    for (id, is_quoted) in [("root", true), ("few", false)] {
        let client = served.visitor(id, Generation::Discover);
        for (state, code, quote) in cases {
            let mut answer = client.call("plan_changes", json!({"desiredState": state}));
            if let Some(plan_id) = answer.data.get("planId") {
                answer = client.call("apply_plan", json!({"planId": plan_id}));
            }
            let all = format!("{}{}", answer.text, answer.data);
            assert!(all.contains(code), "{all}");
            assert_eq!(all.contains(quote), is_quoted, "{id}: {all}");
        }
    }
}

#[test]
fn only_a_state_file_sees_the_vars_of_a_router() {
    let (mut world, _lab) = world(blank());
    world.config["routers"]["edge"]["vars"] = json!({"psk": "hush"});
    let state = "/system/note: {note: '${{ psk }}'}";
    world.write("state/note.yaml", state);
    let client = Served::client(&world, "--state-dir state");
    let of_file = client.call("plan_changes", json!({"path": "note.yaml"}));
    assert!(of_file.text.contains("hush"), "{of_file}");
    for (vars, is_planned) in [("", false), ("vars: {psk: own}\n", true)] {
        let inline = client.call(
            "plan_changes",
            json!({"desiredState": format!("{vars}{state}")}),
        );
        assert_eq!(inline.data["planId"].is_string(), is_planned, "{inline}");
        assert!(!inline.to_string().contains("hush"), "{inline}");
    }
}
