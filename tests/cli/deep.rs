//! `doctor --deep`: the consent that it needs, and what it prints.

use mikromcp::config::Transport::Api;

use crate::common::{World, factory};

#[test]
fn nothing_is_asked_of_a_router_without_both_variables() {
    let cases = [
        ("", "", "doctor --deep -r edge", "CONFIRMATION_REQUIRED"),
        ("edge", "", "doctor --deep", "CONFIRMATION_REQUIRED"),
        ("edge", "no", "doctor --deep", "CONFIRMATION_REQUIRED"),
        ("", "yes", "doctor --deep -r edge", "CONFIRMATION_REQUIRED"),
        (
            "spare",
            "yes",
            "doctor --deep -r edge",
            "allows writes to `spare`",
        ),
        ("spare", "yes", "doctor --deep", "UNKNOWN_ROUTER"),
        ("edge", "yes", "doctor --deep --all", "cannot be used with"),
    ];
    let mut world = World::new();
    let lab = world.router("edge", Api, factory());
    for (router, opt_in, command, expected) in cases {
        world
            .env("MIKROMCP_TEST_ROUTER", router)
            .env("MIKROMCP_TEST_ALLOW_WRITES", opt_in);
        let said = world.run(command).expect(1).stderr;
        assert!(said.contains(expected), "{command}: {said}");
    }
    assert!(lab.requests().is_empty());
}

#[test]
fn the_binary_runs_every_check_and_keeps_no_journal() {
    let mut world = World::new();
    world
        .env("MIKROMCP_TEST_ROUTER", "spare")
        .env("MIKROMCP_TEST_ALLOW_WRITES", "yes");
    let table = world
        .run("doctor --deep --lab --format json")
        .expect(0)
        .json();
    let checks = table["checks"].as_array().unwrap();
    assert!(
        checks.iter().all(|check| check["result"] == "holds"),
        "{table}"
    );
    assert_eq!(
        checks.last().unwrap()["assumption"],
        "No row of the suite is left"
    );
    let history = world.run("history --lab").expect(0).stdout;
    assert!(!history.contains("spare"), "{history}");
}
