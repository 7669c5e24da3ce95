//! A router, tag or menu that is named and matches nothing is an error, and a router that loses a tag loses the role.

use mikromcp::config::Transport;
use serde_json::json;

use crate::common::{World, blank};

const POOL: &str = "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.9}]\n";

fn two_routers() -> World {
    let mut world = World::new();
    for (id, tag) in [("edge-1", "edge"), ("core-1", "core")] {
        world.router(id, Transport::Rest, blank());
        world.config["routers"][id]["tags"] = json!([tag]);
    }
    world
}

#[track_caller]
fn assert_refused(world: &World, command: &str, message: &str) {
    let refused = world.run(command).expect(1);
    assert!(refused.stderr.contains(message), "{refused}");
}

#[test]
fn a_name_in_a_file_must_match_a_router() {
    let world = two_routers();
    world.write("state/base.yaml", "/system/identity: {name: a}");
    let slips = [
        (
            "routers: [edge-1, cor-1]",
            "no router in routers.yaml matches `cor-1`",
        ),
        (
            "routers: [egde-*]",
            "no router in routers.yaml matches `egde-*`",
        ),
        (
            "tags: [core, edeg]",
            "no router in routers.yaml has the tag `edeg`",
        ),
    ];
    for (line, message) in slips {
        world.write("state/role.yaml", format!("{line}\n{POOL}"));
        for command in [
            "validate state --all",
            "apply state --all --yes",
            "drift state --router edge-1",
        ] {
            assert_refused(&world, command, message);
        }
    }
    // A simulated router stands alone, so the files may name others.
    world.run("plan state --lab --tag core").expect(0);
}

#[test]
fn each_tag_of_a_run_must_choose_a_router() {
    let world = two_routers();
    world.write("a.yaml", format!("tags: [edge]\n{POOL}"));
    assert_refused(
        &world,
        "plan a.yaml --tag edge --tag core",
        "any router with the tag `core`",
    );
    world.run("plan a.yaml --out saved.json").expect(0);
    assert_refused(
        &world,
        "apply saved.json --tag core --yes",
        "covers no router with the tag `core`",
    );
}

#[test]
fn a_menu_to_import_must_be_there() {
    let world = two_routers();
    assert_refused(
        &world,
        "import --router edge-1 --menu /user --menu /container",
        "the router has no /container",
    );
    world
        .run("import --router edge-1 --menu /ip/pool --menu /ip/firewall")
        .expect(0);
    world.write("a.rsc", "/ip pool add name=a ranges=192.0.2.9\n");
    assert_refused(
        &world,
        "import a.rsc --menu /ip/pool --menu /ip/firewall",
        "the export has no /ip/firewall",
    );
    assert_refused(&world, "import a.rsc --router edge-2", "no router `edge-2`");
}

#[test]
fn an_override_must_find_its_row() {
    let world = World::new();
    let base = "/ip/pool: [{name: guest, ranges: 192.0.2.9}, {name: old, $absent: true}]\n---\n";
    for row in ["name: gust, comment: a", "name: gust, $absent: true"] {
        world.write(
            "a.yaml",
            format!("{base}/ip/pool: [{{{row}, $override: true}}]"),
        );
        assert_refused(&world, "validate a.yaml", "no earlier row to override");
    }
    let address = "/ip/address: [{address: 192.0.2.1/24, interface";
    world.write(
        "a.yaml",
        format!("{address}: a}}]\n---\n{address}: b, $override: true}}]"),
    );
    assert_refused(
        &world,
        "validate a.yaml",
        "known by `address` and `interface`",
    );
    for row in [
        "name: guest, $absent: true",
        "name: old, ranges: 192.0.2.8",
        "$each: [new], name: new, ranges: 192.0.2.8",
    ] {
        world.write(
            "a.yaml",
            format!("{base}/ip/pool: [{{{row}, $override: true}}]"),
        );
        world.run("validate a.yaml").expect(0);
    }
}

#[test]
fn in_the_fleet_example_a_role_goes_whole() {
    let example =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/desired-state/fleet");
    let routers = std::fs::read_to_string(example.join("routers.yaml")).unwrap();
    let routers = routers.replace(
        "state: [state]",
        &format!("state: [{}]", json!(example.join("state"))),
    );
    for (router, role, traces) in [
        ("riga-office", "office", ["guest", "10.20."]),
        ("riga-tower", "tower", ["access", "100.64."]),
    ] {
        let world = World::new();
        let flags = format!("--lab --config routers.yaml --router {router}");
        let has_traces = || {
            let state = world.run(&format!("import {flags}")).expect(0).stdout;
            traces.map(|trace| state.contains(trace))
        };
        world.write("routers.yaml", &routers);
        world.run(&format!("apply --yes {flags}")).expect(0);
        assert_eq!(has_traces(), [true, true]);
        world.write(
            "routers.yaml",
            routers.replace(&format!("[{role}, riga]"), "[riga]"),
        );
        world
            .run(&format!("apply --yes --allow-mass-removal {flags}"))
            .expect(0);
        assert_eq!(has_traces(), [false, false], "{role}");
    }
}
