//! What plans, applies and rollbacks promise.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault, Lab, Options};
use rmcp::model::{CallToolRequest, ClientRequest};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use serde_json::{Value, json};

use super::harness::{
    Client, Generation, Served, eventually, identities, request, route, step, world,
};
use crate::common::{RUNTIME, World, blank, factory};

fn actions(steps: &Value) -> Vec<&str> {
    steps
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["action"].as_str().unwrap())
        .collect()
}

fn routes(lab: &Lab) -> Vec<String> {
    let rows = lab.rows("/ip/route");
    rows.iter()
        .filter(|row| !row.is_true("dynamic"))
        .map(|row| row.str("dst-address").to_owned())
        .collect()
}

fn pool(name: &str) -> Value {
    step(
        "manage_ip_pool",
        json!({"action": "add", "name": name, "ranges": "192.0.2.1-192.0.2.9"}),
    )
}

#[test]
fn each_step_is_previewed_after_those_before_it() {
    let (world, lab) = world(factory());
    let vlan = |name: &str, action: &str| {
        step(
            "manage_vlan",
            json!({"action": action, "name": name, "vlanId": 10, "parentInterface": "ether1"}),
        )
    };
    let address = step(
        "manage_ip_address",
        json!({"action": "add", "address": "192.0.2.1/24", "interface": "a"}),
    );
    let steps = [
        route("add", 1),
        route("remove", 1),
        route("remove", 1),
        vlan("a", "add"),
        address,
        vlan("b", "add"),
    ];
    let verdicts = Served::client(&world, "").preview(&steps).into();
    assert_eq!(
        actions(&verdicts),
        [
            "dry_run",
            "dry_run",
            "already_removed",
            "dry_run",
            "dry_run",
            "would_fail"
        ]
    );
    assert_eq!(lab.counters().writes, 0);
}

#[test]
fn two_hundred_steps_take_few_requests_and_report_progress() {
    let (world, lab) = world(blank());
    let client = Served::client(&world, "");
    let entry = |n| {
        step(
            "manage_address_list_entry",
            json!({"action": "add", "list": "l", "address": format!("10.0.0.{n}")}),
        )
    };
    let applied = client.apply(&(0..200).map(entry).collect::<Vec<_>>());
    assert_eq!(
        (
            actions(&applied["steps"]),
            lab.rows("/ip/firewall/address-list").len()
        ),
        (vec!["created"; 200], 200)
    );
    assert!(lab.counters().requests < 30, "{:?}", lab.counters());
    let progress = &client.service.service().progress;
    eventually(|| {
        progress
            .lock()
            .unwrap()
            .iter()
            .any(|news| news.progress == 200.0 && news.total == Some(200.0))
            .then_some(())
    });
}

#[test]
fn a_dry_step_writes_nothing_and_counts_for_nothing() {
    let (world, lab) = world(factory());
    let mut dry = route("add", 1);
    dry["params"]["dryRun"] = true.into();
    let client = Served::client(&world, "");
    let applied = client.apply(&[dry, route("remove", 1), route("add", 2)]);
    assert_eq!(
        actions(&applied["steps"]),
        ["dry_run", "already_removed", "created"]
    );
    assert_eq!(routes(&lab), ["198.51.100.2/32"]);
    let undo = |at: usize| {
        client.ok(
            "rollback_change",
            json!({"journalId": applied["steps"][at]["journalId"]}),
        )["action"]
            .take()
    };
    assert_eq!(
        [0, 1, 2].map(undo),
        ["no_snapshot", "no_snapshot", "rolled_back"]
    );
    assert!(routes(&lab).is_empty());
}

#[test]
fn nothing_is_written_without_its_undo_record() {
    let (mut world, lab) = world(factory());
    world.write("data", "a file where the folder should be");
    let client = Served::client(world.env("MIKROMCP_DATA_DIR", "data"), "");
    let failure = client.failure("apply_plan", json!({"steps": [route("add", 1)]}));
    assert_eq!(
        [&failure["category"], &failure["code"]],
        ["INTERNAL", "JOURNAL_WRITE_FAILED"]
    );
    assert_eq!(lab.counters().writes, 0);
}

/// Every secret and script in them starts with `hunter`.
fn steps_with_secrets() -> Value {
    json!([
        step(
            "manage_user",
            json!({"action": "add", "name": "u", "group": "read", "password": "hunter2"})
        ),
        step(
            "manage_container_env",
            json!({"action": "add", "name": "web", "key": "K", "value": "hunter2"})
        ),
        step(
            "manage_script",
            json!({"action": "update", "name": "old", "source": ":put hunter3x"})
        ),
        step(
            "manage_scheduled_job",
            json!({"action": "add", "name": "j", "onEvent": ":put hunter3"})
        ),
        step(
            "manage_wireguard_interface",
            json!({"action": "remove", "name": "wg0"})
        ),
    ])
}

fn assert_no_hunter(outputs: [(&str, String); 3]) {
    for (place, text) in outputs {
        assert!(
            text.contains("apply_plan") && !text.contains("hunter"),
            "{place}: {text}"
        );
    }
}

#[cfg(unix)]
fn assert_files_are_private(world: &World, journal: &str) {
    for path in [
        world.path("audit"),
        world.path(format!("home/.mikromcp/data/journal/{journal}.ndjson")),
    ] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
            0o600
        );
        assert!(
            !std::fs::read_to_string(&path).unwrap().contains("hunter"),
            "{path:?}"
        );
    }
}

/// An operator, the fullest log, an audit file, and a router with a key and a script.
fn audited_world_with_secrets() -> (World, std::sync::Arc<Lab>) {
    let seed = "/interface/wireguard: [{name: wg0, private-key: hunter2AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}]
/system/script: [{name: old, source: ':put hunter3'}]";
    let (mut world, lab) = world(Options {
        seed: seed.into(),
        packages: vec!["container".into()],
        ..blank()
    });
    identities(&mut world, &[("ops", json!({"role": "operator"}))]);
    world
        .env("MIKROMCP_STDIO_IDENTITY", "ops")
        .env("MIKROMCP_LOG_LEVEL", "trace")
        .env("MIKROMCP_AUDIT_LOG_PATH", "audit");
    (world, lab)
}

#[test]
fn secrets_and_scripts_reach_no_result_log_or_file() {
    let (world, lab) = audited_world_with_secrets();
    let (served, client) = Served::stdio(&world, "").connect("", Generation::Initialize);
    let steps = steps_with_secrets();
    let mut seen = String::new();
    let mut call = |tool: &str, arguments: Value| {
        let answer = client.call(tool, arguments);
        seen += &answer.to_string();
        answer.data
    };
    let menus = json!({"menus": ["/interface/wireguard", "/system/script", "/container/envs", "/system/scheduler", "/user"]});
    assert_eq!(
        call("read_state", menus.clone())["menus"][0]["hidden"],
        json!(["private-key"])
    );
    call("plan_changes", json!({"steps": steps}));
    let token = call("apply_plan", json!({"steps": steps}))["details"]["confirmationToken"].take();
    let applied = call(
        "apply_plan",
        json!({"steps": steps, "confirmationToken": token}),
    );
    assert_eq!(lab.rows("/container/envs")[0].str("value"), "hunter2");
    call("read_state", menus);
    assert_eq!(
        call(
            "rollback_change",
            json!({"journalId": applied["journalId"], "dryRun": true})
        )["action"],
        "dry_run"
    );
    call(
        "plan_changes",
        json!({"steps": [step("manage_script", json!({"action": "add", "name": "old", "source": "hunter3y"}))]}),
    );
    call(
        "plan_changes",
        json!({"desiredState": "/system/script: [{name: new, source: ':put hunter3', typo: 1}]"}),
    );
    let oracle = call(
        "read_state",
        json!({"menus": ["/system/script"], "where": {"source": ":put h*"}}),
    );
    assert_eq!(oracle["code"], "INVALID_VALUE");
    for bad in [
        json!(steps.to_string()),
        json!([step(
            "manage_user",
            json!({"password": ["hunter2"], "pasword": "hunter2"})
        )]),
    ] {
        seen += &client
            .refused("apply_plan", json!({"steps": bad}))
            .to_string();
    }
    assert_no_hunter([
        ("results", seen),
        ("log", served.log()),
        ("audit", world.read("audit")),
    ]);
    assert!(!world.read("audit").contains(token.as_str().unwrap()));
    #[cfg(unix)]
    assert_files_are_private(&world, applied["journalId"].as_str().unwrap());
}

#[test]
fn a_rollback_undoes_only_its_own_change_and_only_if_it_still_stands() {
    let (world, lab) = world(factory());
    let client = Served::client(&world, "");
    let [first, second] =
        [1, 2].map(|n| json!({"journalId": client.apply(&[route("add", n)])["journalId"]}));
    client.ok("rollback_change", first);
    assert_eq!(routes(&lab), ["198.51.100.2/32"]);
    lab.edit("/ip/route set [find where gateway=\"192.168.88.9\"] distance=7")
        .unwrap();
    assert_eq!(
        client.failure("rollback_change", second)["code"],
        "ROLLBACK_CONFLICT"
    );
    assert_eq!(routes(&lab).len(), 1);
}

#[test]
fn a_rollback_restores_order_checks_its_router_and_can_be_undone() {
    let (mut world, lab) = world(factory());
    world.router("other", Transport::Api, factory());
    let client = Served::client(world.env("MIKROMCP_DEFAULT_ROUTER", "edge"), "");
    let before = lab.dump();
    let rule = json!({"action": "remove", "chain": "input", "ruleAction": "accept", "comment": "defconf: accept ICMP"});
    let id = client.apply(&[step("manage_firewall_rule", rule)])["journalId"].take();
    let after = lab.dump();
    let journal = format!(
        "home/.mikromcp/data/journal/{}.ndjson",
        id.as_str().unwrap()
    );
    world.write(&journal, world.read(&journal) + "{\"torn");
    let elsewhere = client.failure(
        "rollback_change",
        json!({"journalId": id, "routerId": "other"}),
    );
    assert_eq!(elsewhere["code"], "JOURNAL_ENTRY_NOT_FOUND");
    let undone = client.ok("rollback_change", json!({"journalId": id}));
    assert_eq!(lab.dump(), before);
    client.ok(
        "rollback_change",
        json!({"journalId": undone["rollbackJournalId"]}),
    );
    assert_eq!(lab.dump(), after);
}

#[test]
fn a_removed_user_is_not_brought_back_without_a_password() {
    let (world, lab) = world(Options {
        seed: "/user: [{name: old, group: read, password: x}]".into(),
        ..blank()
    });
    let client = Served::client(&world, "");
    let applied = client.apply(&[step(
        "manage_user",
        json!({"action": "remove", "name": "old"}),
    )]);
    let undone = client.ok(
        "rollback_change",
        json!({"journalId": applied["journalId"]}),
    );
    assert!(
        undone["warnings"][0].as_str().unwrap().contains("old"),
        "{undone}"
    );
    assert_eq!(lab.rows("/user").len(), 1);
}

#[test]
fn a_bad_later_step_stops_the_apply_before_any_write() {
    let (world, lab) = world(factory());
    let client = Served::client(&world, "");
    let port = step(
        "manage_bridge_port",
        json!({"action": "add", "bridge": "nowhere", "interface": "ether1"}),
    );
    let failure = client.failure("apply_plan", json!({"steps": [route("add", 1), port]}));
    assert_eq!(
        json!([
            failure["status"],
            failure["failedStep"],
            failure["completedSteps"]
        ]),
        json!(["failed", 1, []])
    );
    client.refused(
        "apply_plan",
        json!({"steps": [route("add", 1), step("manage_nothing", json!({}))]}),
    );
    assert_eq!(lab.counters().writes, 0);
}

#[test]
fn after_a_refused_write_steps_stay_and_a_state_is_undone() {
    let (world, lab) = world(blank());
    let client = Served::client(&world, "");
    lab.inject(
        Fault::new(Effect::Refuse("failure: no".into()))
            .menu("/ip/dns/static")
            .writes()
            .forever(),
    );
    let record = step(
        "manage_dns_entry",
        json!({"action": "add", "name": "a.lan", "address": "192.0.2.1"}),
    );
    let failure = client.failure(
        "apply_plan",
        json!({"steps": [pool("a"), pool("a"), record, pool("b")]}),
    );
    assert_eq!(
        (&failure["failedStep"], actions(&failure["completedSteps"])),
        (&json!(2), vec!["created", "already_exists"])
    );
    assert_eq!(lab.rows("/ip/pool").len(), 1);

    let before = lab.dump();
    let state = "/ip/pool: [{name: c, ranges: 10.1.0.1}]\n/ip/dns/static: [{name: a.lan, address: 192.0.2.1}]";
    let plan = client.ok("plan_changes", json!({"desiredState": state}));
    assert_eq!(
        client.failure("apply_plan", json!({"planId": plan["planId"]}))["outcome"],
        "rolled_back"
    );
    assert_eq!(lab.dump(), before);
}

#[test]
fn a_step_that_does_not_read_back_is_not_completed() {
    let (world, lab) = world(blank());
    let (client, editor) = (Served::client(&world, ""), Arc::clone(&lab));
    let undo_first = move |_: &_| {
        _ = editor
            .edit("/ip/pool remove [find where name=\"a\"]")
            .unwrap()
    };
    lab.inject(
        Fault::new(Effect::Pass)
            .menu("/ip/pool")
            .writes()
            .nth(2)
            .hook(undo_first),
    );
    let failure = client.failure("apply_plan", json!({"steps": [pool("a"), pool("b")]}));
    assert_eq!(
        json!([failure["code"], failure["failedStep"]]),
        json!(["VERIFY_FAILED", 0])
    );
    assert_eq!(
        Vec::from_iter(
            failure["completedSteps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| &it["stepIndex"])
        ),
        [1]
    );
}

#[test]
fn public_keys_take_one_read_however_many_they_are() {
    let (world, lab) = world(blank());
    let client = Served::client(&world, "");
    let add = |n| {
        step(
            "manage_wireguard_interface",
            json!({"action": "add", "name": format!("wg{n}"), "listenPort": n}),
        )
    };
    let steps: Vec<Value> = (1..=5).map(add).collect();
    client.apply(&steps);
    let keys = lab.rows("/interface/wireguard");
    let requests = [1, 5].map(|count| {
        lab.reset_counters();
        assert_eq!(
            client.apply(&steps[..count])["steps"][count - 1]["publicKey"],
            keys[count - 1].str("public-key")
        );
        lab.counters().requests
    });
    assert_eq!(requests[0], requests[1]);
}

#[test]
fn a_plan_id_works_once_and_only_for_the_changes_that_were_shown() {
    let (world, lab) = world(factory());
    let client = Served::client(&world, "");
    let plan = || json!({"planId": client.ok("plan_changes", json!({"desiredState": "/system/identity: {name: new}"}))["planId"]});
    let stale = plan();
    lab.edit("/system/identity set name=drifted").unwrap();
    assert_eq!(client.failure("apply_plan", stale)["code"], "PLAN_STALE");
    let fresh = plan();
    client.ok("apply_plan", fresh.clone());
    assert_eq!(
        client.failure("apply_plan", fresh)["code"],
        "PLAN_NOT_FOUND"
    );

    // What runs down by itself is no drift.
    let entry = |action| {
        step(
            "manage_address_list_entry",
            json!({"action": action, "list": "l", "address": "192.0.2.1", "timeout": "1h"}),
        )
    };
    client.apply(&[entry("add")]);
    let removal = client.ok("plan_changes", json!({"steps": [entry("remove")]}));
    lab.advance(Duration::from_secs(5));
    assert_eq!(
        actions(&client.ok("apply_plan", json!({"planId": removal["planId"]}))["steps"]),
        ["removed"]
    );
}

#[test]
fn duplicates_are_refused_and_tables_are_told_apart() {
    let twin = json!({"dst-address": "198.51.100.1/32", "gateway": "192.168.88.9"});
    let elsewhere = json!({"dst-address": "198.51.100.2/32", "gateway": "192.168.88.9", "routing-table": "isp2"});
    let records =
        ["192.0.2.1", "192.0.2.2"].map(|address| json!({"name": "a.lan", "address": address}));
    let seed = json!({"/routing/table": [{"name": "isp2"}], "/ip/route": [twin, twin, elsewhere], "/ip/dns/static": records});
    let (mut world, _lab) = world(Options {
        seed: seed.to_string(),
        ..factory()
    });
    world.router("tagged", Transport::Rest, blank());
    world.config["routers"]["tagged"]["tags"] = json!(["core"]);
    let client = Served::client(world.env("MIKROMCP_DEFAULT_ROUTER", "edge"), "");
    let record = |action| {
        step(
            "manage_dns_entry",
            json!({"action": action, "name": "a.lan", "address": "192.0.2.2"}),
        )
    };
    let verdicts = client.preview(&[
        route("remove", 1),
        route("remove", 2),
        record("add"),
        record("remove"),
        record("remove"),
    ]);
    assert_eq!(verdicts[0]["error"], "AMBIGUOUS_MATCH");
    assert_eq!(
        actions(&verdicts.into())[1..],
        [
            "already_removed",
            "already_exists",
            "dry_run",
            "already_removed"
        ]
    );
    assert_eq!(
        client.ok("list_routers", json!({"tags": ["core"]}))["routers"][0]["isDefault"],
        false
    );
}

#[test]
fn no_call_can_cut_the_way_in() {
    let (world, lab) = world(factory());
    let client = Served::client(&world, "");
    for cut in [
        step(
            "manage_ip_service",
            json!({"action": "disable", "name": "www"}),
        ),
        step(
            "manage_ip_address",
            json!({"action": "remove", "address": "192.168.88.1/24", "interface": "bridge"}),
        ),
        step(
            "manage_user",
            json!({"action": "set-password", "name": "admin", "password": "other"}),
        ),
    ] {
        assert_eq!(
            client.failure("apply_plan", json!({"steps": [cut]}))["code"],
            "LOCKOUT",
            "{cut}"
        );
    }
    assert_eq!(lab.counters().writes, 0);
}

fn start(client: &Client, arguments: &Value) -> RequestHandle<rmcp::RoleClient> {
    let call =
        ClientRequest::CallToolRequest(CallToolRequest::new(request("apply_plan", arguments)));
    RUNTIME
        .block_on(
            client
                .service
                .send_cancellable_request(call, PeerRequestOptions::default()),
        )
        .unwrap()
}

/// Makes the next write to `/ip/pool` slow, and tells when it has arrived.
fn slow_pool(lab: &Lab) -> mpsc::Receiver<()> {
    let (arrived, arrival) = mpsc::channel();
    let fault = Fault::new(Effect::Delay(Duration::from_millis(500)))
        .menu("/ip/pool")
        .writes();
    lab.inject(fault.hook(move |_| _ = arrived.send(())));
    arrival
}

#[test]
fn applies_to_one_router_queue_while_another_router_goes_on() {
    let mut world = World::new();
    let [slow, _other] = ["slow", "other"].map(|id| world.router(id, Transport::Rest, blank()));
    let (client, (release, held)) = (Served::client(&world, ""), mpsc::channel::<()>());
    let (arrived, arrival) = mpsc::channel();
    let held = std::sync::Mutex::new(held);
    slow.inject(
        Fault::new(Effect::Pass)
            .menu("/ip/pool")
            .writes()
            .hook(move |_| {
                arrived.send(()).unwrap();
                let _ = tokio::task::block_in_place(|| held.lock().unwrap().recv());
            }),
    );
    let same = json!({"routerId": "slow", "steps": [pool("a")]});
    let first = start(&client, &same);
    arrival.recv().unwrap();
    let second = start(&client, &same);
    client.ok(
        "apply_plan",
        json!({"routerId": "other", "steps": [pool("a")]}),
    );
    drop(release);
    let action = |call: RequestHandle<_>| {
        json!(RUNTIME.block_on(call.await_response()).unwrap())["structuredContent"]["steps"][0]["action"].take()
    };
    assert_eq!([first, second].map(action), ["created", "already_exists"]);
}

#[cfg(unix)]
#[test]
fn a_cancelled_or_terminated_apply_is_undone_and_leaves_no_lock() {
    for is_terminated in [false, true] {
        let (world, lab) = world(blank());
        let (before, mut client) = (lab.dump(), Served::client(&world, ""));
        let state =
            "/ip/pool: [{name: p, ranges: 10.1.0.1}]\n/ppp/profile: [{name: p, remote-address: p}]";
        let plan = client.ok("plan_changes", json!({"desiredState": state}));
        let arrival = slow_pool(&lab);
        let call = start(&client, &json!({"planId": plan["planId"]}));
        arrival.recv().unwrap();
        let mut child = client.child.take().unwrap();
        if is_terminated {
            crate::common::signal(child.id().unwrap(), "TERM");
            assert_eq!(
                json!(RUNTIME.block_on(call.await_response()).unwrap())["structuredContent"]["code"],
                "INTERRUPTED"
            );
        } else {
            RUNTIME.block_on(call.cancel(None)).unwrap();
            RUNTIME.block_on(client.service.cancel()).unwrap();
        }
        assert!(RUNTIME.block_on(child.wait()).unwrap().success());
        assert_eq!(lab.dump(), before);
        assert!(lab.rows("/ip/firewall/address-list").is_empty());
        assert!(
            world
                .run("history --format json")
                .stdout
                .contains("rolled_back")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_terminated_http_server_still_answers_the_apply_in_flight() {
    for generation in [Generation::Initialize, Generation::Discover] {
        let (mut world, lab) = world(blank());
        identities(&mut world, &[("root", json!({"role": "admin"}))]);
        let (mut served, client) = Served::http(&mut world, "").connect("root", generation);
        let (mut child, arrival) = (served.child.take().unwrap(), slow_pool(&lab));
        let failure = std::thread::scope(|scope| {
            let call = scope
                .spawn(|| client.failure("apply_plan", json!({"steps": [pool("a"), pool("b")]})));
            arrival.recv().unwrap();
            crate::common::signal(child.id().unwrap(), "TERM");
            call.join().unwrap()
        });
        assert_eq!(
            (&failure["code"], actions(&failure["completedSteps"])),
            (&json!("INTERRUPTED"), vec!["created"])
        );
        assert!(RUNTIME.block_on(child.wait()).unwrap().success());
    }
}
