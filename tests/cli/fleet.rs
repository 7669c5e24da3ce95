//! Many routers in one run, through the real binary.

use std::sync::Arc;

use insta::assert_snapshot;
use mikromcp::config::{RouterConfig, Transport};
use mikromcp::lab::{Effect, Fault, Lab, Options, Version};
use serde_json::{Value, json};

use crate::common::{RUNTIME, Ran, World, blank, filters};

const NOTE: &str = "/system/note: {note: managed}\n";

/// Routers `r0` and so on, over both transports. The even ones have the tag `even`.
fn fleet(size: usize) -> (World, Vec<Arc<Lab>>) {
    let mut world = World::new();
    let mut labs = vec![world.router("r0", Transport::Rest, blank())];
    for at in 0..size {
        if at > 0 {
            labs.push(Arc::new(RUNTIME.block_on(labs[0].copy()).unwrap()));
        }
        let (transport, tag) = if at % 2 == 0 {
            (Transport::Rest, "even")
        } else {
            (Transport::Api, "odd")
        };
        world.add(&RouterConfig {
            tags: vec![tag.into()],
            ..labs[at].config(&format!("r{at}"), transport)
        });
    }
    world.write("state/note.yaml", NOTE);
    (world, labs)
}

fn column(ran: &Ran, key: &str) -> Vec<String> {
    let text = |router: &Value| {
        router
            .pointer(key)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    ran.json()["routers"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect()
}

fn refuse(lab: &Lab) {
    lab.inject(
        Fault::new(Effect::Refuse("failure: no space left".into()))
            .menu("/system/note")
            .writes()
            .forever(),
    );
}

fn is_managed(lab: &Lab) -> bool {
    lab.rows("/system/note")[0].str("note") == "managed"
}

/// A loopback port that is ours for as long as the socket lives, and refuses connections.
fn dead_port() -> (tokio::net::TcpSocket, u16) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

#[test]
fn dead_slow_and_refusing_routers_among_a_hundred_get_their_own_outcomes() {
    let (mut world, labs) = fleet(100);
    let (_socket, port) = dead_port();
    world.config["routers"]["r3"]["port"] = port.into();
    labs[10].inject(Fault::new(Effect::Delay(std::time::Duration::from_millis(
        700,
    ))));
    labs[20].inject(Fault::new(Effect::Status(401)).forever());
    refuse(&labs[30]);
    let ran = world
        .run("apply state --all --yes --max-failures 1 --format json")
        .expect(1);
    for (at, (status, code)) in column(&ran, "/status")
        .iter()
        .zip(column(&ran, "/error/code"))
        .enumerate()
    {
        let expected = match at {
            3 => ("error", "ECONNREFUSED"),
            20 => ("error", "HTTP_401"),
            30 => ("rolled_back", "HTTP_400"),
            _ => ("applied", ""),
        };
        assert_eq!((status.as_str(), code.as_str()), expected, "r{at}");
        assert_eq!(is_managed(&labs[at]), status == "applied", "r{at}");
    }
}

#[test]
fn a_router_that_never_answers_holds_up_no_other() {
    let (world, labs) = fleet(6);
    labs[0].inject(Fault::new(Effect::Stall).forever());
    let mut child = world.spawn("plan state --all --parallel 2");
    let has_all_been_read = || {
        labs[1..].iter().all(|lab| {
            lab.requests()
                .iter()
                .any(|request| request.menu == "/system/note")
        })
    };
    while !has_all_been_read() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(
        labs[0].counters().requests <= 2,
        "the others waited for its timeout"
    );
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_failed_canary_leaves_the_others_unwritten_and_a_second_run_finishes() {
    let ((world, labs), _filters) = (fleet(5), filters());
    refuse(&labs[0]);
    assert_snapshot!(
        "failed_canary",
        world
            .run("apply state --all --yes --canary 1 --max-failures 3")
            .expect(1)
    );
    assert!(labs[1..].iter().all(|lab| lab.counters().writes == 0));
    labs[0].clear_faults();
    world
        .run("apply state --all --yes --canary 1 --batch 2")
        .expect(0);
    assert!(labs.iter().all(|lab| is_managed(lab)));
}

#[test]
fn batches_stop_past_the_tolerated_failures() {
    let (world, labs) = fleet(6);
    refuse(&labs[1]);
    refuse(&labs[2]);
    let ran = world
        .run("apply state --all --yes --batch 2 --max-failures 1 --format json")
        .expect(1);
    assert_eq!(
        column(&ran, "/status"),
        [
            "applied",
            "rolled_back",
            "rolled_back",
            "applied",
            "skipped",
            "skipped"
        ]
    );
    assert_eq!(labs[4].counters().writes + labs[5].counters().writes, 0);
}

#[test]
fn a_router_outside_its_window_is_no_canary_and_stops_no_other() {
    let (mut world, labs) = fleet(2);
    let never =
        json!([{"days": ["Mon"], "startTime": "01:00", "endTime": "01:00", "timezone": "UTC"}]);
    world.config["routers"]["r0"]["maintenanceWindows"] = never;
    let ran = world
        .run("apply state --all --yes --canary 1 --format json")
        .expect(1);
    assert_eq!(
        column(&ran, "/error/code"),
        ["OUTSIDE_MAINTENANCE_WINDOW", ""]
    );
    assert_eq!([is_managed(&labs[0]), is_managed(&labs[1])], [false, true]);
}

#[test]
fn one_file_meets_two_versions() {
    let (mut world, _filters) = (World::new(), filters());
    let [old, new] = [19, 20].map(|minor| {
        world.router(
            &format!("v{minor}"),
            Transport::Rest,
            Options {
                version: Version::new(7, minor),
                ..blank()
            },
        )
    });
    world.write(
        "bgp.yaml",
        "/routing/bgp/connection:\n  - {name: up1, as: 64496, router-id: 192.0.2.1, local.role: ebgp, remote.address: 198.51.100.1}\n",
    );
    assert_snapshot!(
        "two_versions",
        world.run("apply bgp.yaml --all --yes").expect(1)
    );
    assert_eq!(
        (
            old.rows("/routing/bgp/connection").len(),
            new.counters().writes
        ),
        (1, 0)
    );
}

#[test]
fn routers_are_chosen_by_flags_or_else_by_the_files() {
    let _filters = filters();
    let (world, _labs) = fleet(4);
    let chosen = |arguments: &str| {
        column(
            &world
                .run(&format!("plan {arguments} --format json"))
                .expect(0),
            "/routerId",
        )
    };
    let refusal = |arguments: &str| {
        world
            .run(&format!("plan {arguments} --format json"))
            .expect(1)
            .json()["error"]["code"]
            .clone()
    };
    assert_eq!(refusal("state"), "MISSING_ROUTER_ID");
    assert_eq!(chosen("state --tag odd --router r0"), ["r0", "r1", "r3"]);
    assert_eq!(
        [
            refusal("state --tag odd --tag evn"),
            refusal("state --router r0 --router r9")
        ],
        ["UNKNOWN_ROUTER"; 2]
    );
    world.write(
        "state/even.yaml",
        "tags: [even]\n/system/identity: {name: even}",
    );
    assert_eq!(chosen("state"), ["r0", "r2"]);
    assert_eq!(chosen("state --all").len(), 4);
    assert_eq!(chosen("state/even.yaml --all"), ["r0", "r2"]);
    assert_eq!(refusal("state/even.yaml --router r1"), "MISSING_ROUTER_ID");
    assert_snapshot!(
        "show",
        world
            .run("validate state --router r0 --router r1 --show")
            .expect(0)
    );
}

#[test]
fn shards_are_disjoint_complete_and_stable() {
    let (mut world, _labs) = fleet(12);
    let shards = |world: &World| {
        [1, 2, 3].map(|at| {
            column(
                &world
                    .run(&format!("validate state --shard {at}/3 --format json"))
                    .expect(0),
                "/routerId",
            )
        })
    };
    let before = shards(&world);
    let mut all = before.concat();
    all.sort_by_key(|id| id[1..].parse::<u8>().unwrap());
    assert_eq!(all, (0..12).map(|at| format!("r{at}")).collect::<Vec<_>>());
    assert!(before.iter().all(|shard| !shard.is_empty()));
    world.config["routers"]
        .as_object_mut()
        .unwrap()
        .shift_remove("r0");
    assert_eq!(
        shards(&world),
        before.map(|shard| shard
            .into_iter()
            .filter(|id| id != "r0")
            .collect::<Vec<_>>())
    );
}

#[test]
fn a_part_of_the_state_cannot_prune() {
    let (mut world, labs) = fleet(1);
    world.config["state"] = json!(["../../state"]);
    world.write(
        "state/a.yaml",
        "prune: true\n/ip/pool: [{name: a, ranges: 192.0.2.1}]",
    );
    world.write(
        "state/b.yaml",
        "prune: true\n/ip/pool: [{name: b, ranges: 192.0.2.2}]",
    );
    world.run("apply --yes").expect(0);
    assert!(
        world
            .run("apply state/a.yaml --yes")
            .expect(1)
            .stderr
            .contains("leaves out 2 files")
    );
    assert_eq!(labs[0].rows("/ip/pool").len(), 2);
    world.run("plan state/note.yaml").expect(0);
    world.run("plan state").expect(0);
}

#[test]
fn drift_is_found_and_repaired_and_only_what_was_seen_is_clean() {
    let ((mut world, labs), _filters) = (fleet(5), filters());
    world.write(
        "state/pools.yaml",
        "/ip/pool: [{name: a, ranges: 192.0.2.1}]",
    );
    world.run("plan state --all --out plan.json").expect(0);
    world.run("apply plan.json --yes").expect(0);
    assert_eq!(
        world.run("drift state --all").expect(0).stdout,
        "No drift. 5 routers as declared.\n"
    );
    labs[1]
        .edit("/system note set note=meddled; /ip pool remove [find]")
        .unwrap();
    let drifted = world
        .run("drift state --all --format json")
        .expect(2)
        .json();
    assert_eq!(drifted["routers"][1]["menus"]["/ip/pool"]["create"], 1);

    labs[2]
        .edit("/ip pool add name=stray ranges=192.0.2.9")
        .unwrap();
    let (_socket, port) = dead_port();
    world.config["routers"]["r3"]["port"] = port.into();
    assert_snapshot!("drift", world.run("drift state --all").expect(1));
    world.run("apply state --router r1 --yes").expect(0);
    world.run("drift state --router r1").expect(0);
}

#[test]
fn the_lab_simulates_the_routers_of_a_configuration_and_calls_none_of_them() {
    let (mut world, labs) = fleet(2);
    world.config["routers"]["r1"]["rosVersion"] = "7.19".into();
    world.config["routers"]["r1"]["vars"] = json!({"site": "riga"});
    world.write(
        "state/name.yaml",
        "vars: {site: none}\n/system/identity: {name: '${{ site }}'}",
    );
    let flags = "--all --lab --config home/.mikromcp/routers.yaml";
    assert!(
        world
            .run(&format!("apply state {flags} --yes"))
            .expect(0)
            .stdout
            .contains("MikroTik -> riga")
    );
    world.run(&format!("drift state {flags}")).expect(0);
    assert!(
        world
            .run(&format!("doctor {flags} --verbose"))
            .stdout
            .contains("RouterOS 7.19")
    );
    assert!(labs.iter().all(|lab| lab.counters().connections == 0));
}
