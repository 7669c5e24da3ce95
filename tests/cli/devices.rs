//! Journals and saved plans belong to the device that they were made on.

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::{Extra, Lab, Options};

use crate::common::{World, blank, start};

const ACCOUNT: &str = "/ppp/secret: [{name: ann, password: hunter2}]";

/// A router that has the account, and that is a RouterBOARD if it has a serial number.
fn router(serial_number: Option<&str>) -> Options {
    let Some(number) = serial_number else {
        return Options {
            seed: ACCOUNT.into(),
            ..blank()
        };
    };
    let board = Extra {
        menu: "/system/routerboard".into(),
        kind: mikromcp::lab::Kind::Settings,
        fields: vec!["serial-number".into()],
    };
    Options {
        extras: vec![board],
        seed: format!("{ACCOUNT}\n/system/routerboard: {{serial-number: {number}}}"),
        ..blank()
    }
}

/// The same router at another address.
fn readdress(world: &mut World, lab: &Lab) {
    world.add(&lab.config("edge", Transport::Api));
}

fn error_of(world: &World, command: &str) -> String {
    let json = world
        .run(&format!("{command} --format json"))
        .expect(1)
        .json();
    json["routers"][0]["error"]["code"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn two_customers(numbers: [Option<&str>; 2]) -> (World, Arc<Lab>, Arc<Lab>) {
    let mut world = World::new();
    let ours = world.router("edge", Transport::Rest, router(numbers[0]));
    world.write("state.yaml", "/ppp/secret: [{name: ann, $absent: true}]");
    (world, ours, start(router(numbers[1])))
}

const PAIRS: [[Option<&str>; 2]; 3] = [
    [None, None],
    [Some("HF1"), Some("HF2")],
    [Some("HF1"), None],
];

#[test]
fn a_journal_is_rolled_back_only_on_its_device_wherever_that_is() {
    for numbers in PAIRS {
        let (mut world, ours, theirs) = two_customers(numbers);
        let applied = world
            .run("apply state.yaml --yes --format json")
            .expect(0)
            .json();
        let id = applied["routers"][0]["journalId"].as_str().unwrap();
        theirs.edit("/ppp/secret/remove [find]").unwrap();
        world.add(&theirs.config("edge", Transport::Rest));
        for journal in [
            id,
            &format!("{id}.0"),
            &format!("home/.mikromcp/data/journal/{id}.ndjson"),
        ] {
            assert_eq!(
                error_of(&world, &format!("rollback {journal} --yes")),
                "WRONG_DEVICE"
            );
        }
        assert_eq!(theirs.counters().writes, 0);
        readdress(&mut world, &ours);
        world.run(&format!("rollback {id} --yes")).expect(0);
        assert_eq!(ours.rows("/ppp/secret").len(), 1);
    }
}

#[test]
fn a_saved_plan_is_applied_only_to_its_device_wherever_that_is() {
    for numbers in PAIRS {
        let (mut world, ours, theirs) = two_customers(numbers);
        world.run("plan state.yaml --out plan.json").expect(0);
        world.add(&theirs.config("edge", Transport::Rest));
        assert_eq!(error_of(&world, "apply plan.json --yes"), "WRONG_DEVICE");
        assert_eq!(theirs.counters().writes, 0);
        readdress(&mut world, &ours);
        world.run("apply plan.json --yes").expect(0);
        assert_eq!(ours.rows("/ppp/secret"), []);
    }
}

#[test]
fn each_lab_is_a_device_of_its_own_and_stays_it() {
    let lab = start(blank());
    let copy = crate::common::RUNTIME.block_on(lab.copy()).unwrap();
    assert_ne!(lab.rows("/system/license"), copy.rows("/system/license"));

    let world = World::new();
    world.write("state.yaml", ACCOUNT);
    world.run("plan state.yaml --lab --out plan.json").expect(0);
    let applied = world
        .run("apply plan.json --lab --yes --format json")
        .expect(0)
        .json();
    world
        .run(&format!(
            "rollback {} --lab --yes",
            applied["routers"][0]["journalId"].as_str().unwrap()
        ))
        .expect(0);
}

#[test]
fn a_port_that_an_export_only_names_is_there() {
    let world = World::new();
    world.write(
        "a.rsc",
        "/interface bridge\nadd name=bridge\n/ip dhcp-client\nadd interface=ether1\n",
    );
    for (port, is_doubted) in [("ether1", false), ("ether9", true)] {
        world.write(
            "a.yaml",
            format!("/ip/address: [{{address: 192.0.2.1/24, interface: {port}}}]"),
        );
        let ran = world.run("plan a.yaml --against a.rsc").expect(0);
        assert_eq!(
            ran.stdout.contains("MISSING_REFERENCE"),
            is_doubted,
            "{ran}"
        );
    }
}
