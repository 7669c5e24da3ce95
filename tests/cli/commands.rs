//! What every run has in common: plan, apply and rollback from end to end, signals, exit codes and logs.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault};

use crate::common::{World, factory, filters};

const OFFICE: &str = "\
prune: false
/system/identity: {name: office}
/ip/pool:
  - {name: guests, ranges: 192.0.2.10-192.0.2.99, comment: for visitors}
/ip/dns/static:
  - {name: router.lan, $absent: true}
  - {name: nas.lan, address: 192.168.88.5}
/ip/firewall/filter:
  - {chain: input, action: accept, protocol: udp, dst-port: 51820, $before: {chain: input, in-interface-list: '!LAN'}}
";

#[test]
fn a_change_is_planned_applied_listed_and_rolled_back() {
    let (mut world, _filters) = (World::new(), filters());
    let lab = world.router("edge", Transport::Rest, factory());
    let before = lab.dump();
    world.write("office.yaml", OFFICE);
    assert_snapshot!(
        "plan",
        world.run("plan office.yaml --detailed-exitcode").expect(2)
    );
    let refused = world
        .run("apply office.yaml --format json")
        .expect(1)
        .json();
    assert_eq!(refused["error"]["code"], "CONFIRMATION_REQUIRED");
    assert_eq!(lab.counters().writes, 0);

    assert_snapshot!("apply", world.run("apply office.yaml --yes").expect(0));
    assert!(
        world
            .run("apply office.yaml")
            .expect(0)
            .stdout
            .starts_with("No changes.")
    );
    let history = world.run("history --format json").expect(0).json();
    let id = history["applies"][0]["journalId"].as_str().unwrap();
    assert_snapshot!(
        "rollback",
        world.run(&format!("rollback {id} --yes")).expect(0)
    );
    assert_eq!(lab.dump(), before);
    assert_snapshot!("history", world.run("history").expect(0));
}

#[cfg(unix)]
#[test]
fn a_signal_stops_an_apply_and_undoes_it() {
    for name in ["INT", "TERM"] {
        let mut world = World::new();
        let lab = world.router("edge", Transport::Api, factory());
        let before = lab.dump();
        world.write("office.yaml", OFFICE);
        let process = std::sync::Arc::new(std::sync::OnceLock::new());
        let struck = std::sync::Arc::clone(&process);
        let pause = Effect::Delay(std::time::Duration::from_millis(300));
        lab.inject(
            Fault::new(pause)
                .menu("/ip/pool")
                .writes()
                .hook(move |_| crate::common::signal(*struck.wait(), name)),
        );
        let child = world.spawn("apply office.yaml --yes --format json");
        process.set(child.id()).unwrap();
        let report = &world.wait(child).expect(1).json()["routers"][0];
        assert_eq!(
            [&report["status"], &report["error"]["code"]],
            ["rolled_back", "INTERRUPTED"]
        );
        assert_eq!(lab.dump(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_second_signal_exits_at_once_and_history_says_so() {
    use std::io::BufRead;
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, factory());
    world.write("office.yaml", OFFICE);
    let (reached, stalled) = std::sync::mpsc::channel();
    lab.inject(
        Fault::new(Effect::Stall)
            .menu("/ip/pool")
            .writes()
            .hook(move |_| reached.send(()).unwrap()),
    );
    let mut child = world.spawn("apply office.yaml --yes");
    stalled.recv().unwrap();
    crate::common::signal(child.id(), "INT");
    let told = std::io::BufReader::new(child.stderr.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(told.contains("a second signal"), "{told}");
    crate::common::signal(child.id(), "INT");
    world.wait(child).expect(1);
    assert_eq!(
        world.run("history --format json").json()["applies"][0]["status"],
        "interrupted"
    );
}

#[test]
fn every_mistake_is_reported_in_one_run_and_nothing_is_written() {
    let (mut world, _filters) = (World::new(), filters());
    let lab = world.router("edge", Transport::Rest, factory());
    world.write(
        "bad.yaml",
        "prune: false
/ip/adress: []
/interface/vlan:
  - {name: guests, interface: brigde, vlan-id: 20}
/ip/address:
  - {address: 192.0.2.1/24, interface: guests}
/ppp/secret:
  - {name: ann, password: hunter2, remoteAddress: 192.0.2.7}
",
    );
    assert_snapshot!("mistakes", world.run("apply bad.yaml --yes").expect(1));
    assert_eq!(lab.counters().writes, 0);
    let offline = world
        .run("validate bad.yaml --format json")
        .expect(1)
        .json();
    assert_eq!(offline["routers"][0]["error"]["code"], "UNKNOWN_MENU");
}

#[test]
fn a_failed_apply_says_what_became_of_each_step() {
    for (on_failure, status) in [("rollback", "rolled_back"), ("keep", "failed")] {
        let (mut world, _filters) = (World::new(), filters());
        let lab = world.router("edge", Transport::Api, factory());
        world.write(
            "vlan.yaml",
            "prune: false
/interface/vlan: [{name: guests, interface: ether5, vlan-id: 20}]
/ip/dhcp-server: [{name: guests, interface: guests}]
/ip/dhcp-server/lease: [{server: guests, address: 192.0.2.7, mac-address: '02:00:00:00:00:07'}]",
        );
        lab.inject(
            Fault::new(Effect::Refuse("failure: out of memory".into()))
                .menu("/ip/dhcp-server")
                .writes(),
        );
        let ran = world
            .run(&format!("apply vlan.yaml --yes --on-failure {on_failure}"))
            .expect(1);
        assert_snapshot!(format!("failure_{on_failure}"), ran);
        assert_eq!(
            lab.rows("/interface/vlan").len(),
            usize::from(on_failure == "keep")
        );
        assert_eq!(
            world.run("history --format json").json()["applies"][0]["status"],
            status
        );
    }
}

#[test]
fn a_plan_that_goes_stale_is_made_and_shown_again() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, factory());
    world.write("name.yaml", "/system/identity: {name: office}");
    let edited = std::sync::Arc::downgrade(&lab);
    let edit = move |_: &_| {
        drop(
            edited
                .upgrade()
                .unwrap()
                .edit("/system identity set name=meddled")
                .unwrap(),
        )
    };
    lab.inject(Fault::new(Effect::Pass).writes().hook(edit));
    let ran = world.run("apply name.yaml --yes").expect(0);
    assert!(
        ran.stdout.contains("MikroTik -> office") && ran.stdout.contains("meddled -> office"),
        "{ran}"
    );
    assert_eq!(lab.rows("/system/identity")[0].str("name"), "office");
}

#[test]
fn the_lab_keeps_its_state_and_never_stands_in_for_a_router() {
    let (mut world, _filters) = (World::new(), filters());
    world.write("office.yaml", OFFICE);
    assert_snapshot!("no_router", world.run("plan office.yaml").expect(1));
    let applied = world
        .run("apply office.yaml --lab --yes --format json")
        .expect(0);
    assert!(applied.stderr.contains("simulated"));
    world
        .run("plan office.yaml --lab --detailed-exitcode")
        .expect(0);

    let real = world.router("lab", Transport::Rest, factory());
    let id = applied.json()["routers"][0]["journalId"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        world
            .run(&format!("rollback {id} --yes"))
            .expect(1)
            .stderr
            .contains("Add `--lab`")
    );
    world.write(
        "kept.ndjson",
        world.read(&format!("home/.mikromcp/data/journal/{id}.ndjson")),
    );
    world.run("rollback kept.ndjson --lab --dry-run").expect(0);
    world
        .run("plan office.yaml --lab --detailed-exitcode")
        .expect(0);
    world.run("rollback kept.ndjson --lab --yes").expect(0);
    world
        .run("plan office.yaml --lab --detailed-exitcode")
        .expect(2);
    assert_eq!(real.counters().requests, 0);
}

#[cfg(unix)]
#[test]
fn the_lab_command_prints_a_configuration_that_works() {
    use std::io::BufRead;
    let mut world = World::new();
    let mut lab = world.spawn(
        "lab --count 2 --service api-ssl --ros-version 7.19 --fault refuse:/ip/pool --format json",
    );
    let config = std::io::BufReader::new(lab.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    world.write("lab.json", config);
    world.write("office.yaml", OFFICE);
    let ran = world
        .env("LAB_USER", "admin")
        .env("LAB_PASS", "lab")
        .run("apply office.yaml --config lab.json --all -y --format json");
    crate::common::signal(lab.id(), "TERM");
    world.wait(lab).expect(0);
    assert_eq!(
        [0, 1].map(|at| ran.json()["routers"][at]["status"].clone()),
        ["rolled_back", "rolled_back"]
    );
}

#[test]
fn bad_usage_exits_with_one_and_is_json_when_asked() {
    let world = World::new();
    for arguments in [
        "plan --no-such-flag",
        "plan x --shard 0/2",
        "apply x --timeout 90",
        "history --format dot",
        "plan",
    ] {
        let ran = world.run(arguments).expect(1);
        assert!(
            ran.stdout.is_empty() && ran.stderr.starts_with("error"),
            "{ran}"
        );
    }
    for (arguments, code) in [
        ("plan --no-such-flag", "VALIDATION_ERROR"),
        ("plan missing.yaml --lab", "FILE_NOT_FOUND"),
    ] {
        let json = world
            .run(&format!("{arguments} --format json"))
            .expect(1)
            .json();
        assert_eq!(
            (&json["formatVersion"], &json["routers"]),
            (&1.into(), &serde_json::json!([]))
        );
        assert_eq!(json["error"]["code"], code);
    }
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let world = World::new();
    let mut child = world.spawn("schema");
    drop(child.stdout.take());
    assert_eq!(world.wait(child).expect(0).stderr, "");
}

#[test]
fn applies_are_audited_and_logs_appear_only_when_asked_for() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, factory());
    world.write(
        "ann.yaml",
        "prune: false\n/ppp/secret: [{name: ann, password: {env: ANN}}]",
    );
    world
        .env("ANN", "hunter2")
        .env("MIKROMCP_AUDIT_LOG_PATH", "audit.ndjson")
        .env("USER", "ops");
    assert_eq!(world.run("plan ann.yaml").expect(0).stderr, "");
    let ran = world
        .env("MIKROMCP_LOG_LEVEL", "trace")
        .run("apply ann.yaml --yes")
        .expect(0);
    let lines = |text: &str| {
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<serde_json::Value>>()
    };
    assert!(
        lines(&ran.stderr)
            .iter()
            .any(|line| line["target"] == "audit")
    );
    assert!(!ran.to_string().contains("hunter2"));
    let audit = lines(&world.read("audit.ndjson"));
    let told: Vec<_> = audit
        .iter()
        .map(|line| [&line["identityId"], &line["routerId"], &line["phase"]])
        .collect();
    assert_eq!(
        told,
        [
            ["cli:ops", "edge", "attempt"],
            ["cli:ops", "edge", "success"]
        ]
    );
}
