//! Which RouterOS version a state sees: that of the router, or of the export.

use mikromcp::config::Transport;
use mikromcp::lab::{Options, Version};

use crate::common::{World, blank};

const BY_VERSION: &str =
    "/system/identity: {name: \"${{ 'new' if router.version >= 7.15 else 'old' }}\"}";

#[test]
fn the_version_is_the_routers_own_and_costs_a_request_only_when_used() {
    for listed in ["7.20", "7"] {
        let mut world = World::new();
        let lab = world.router(
            "edge",
            Transport::Rest,
            Options {
                version: Version::new(7, 12),
                ..blank()
            },
        );
        world.config["routers"]["edge"]["rosVersion"] = listed.into();
        world.write("state.yaml", BY_VERSION);
        world.run("apply state.yaml --yes").expect(0);
        assert_eq!(lab.rows("/system/identity")[0].str("name"), "old");

        world.write(
            "plain.yaml",
            "/system/identity: {name: \"${{ 'old' if router.id }}\"}",
        );
        let requests_of = |command| {
            let before = lab.counters().requests;
            world.run(command).expect(0);
            lab.counters().requests - before
        };
        assert_eq!(
            requests_of("plan plain.yaml") + 1,
            requests_of("plan state.yaml")
        );
    }
}

#[test]
fn against_an_export_the_version_is_the_exports() {
    let mut world = World::new();
    world.write("state.yaml", BY_VERSION);
    world.write(
        "old.rsc",
        "# 2024-01-02 10:00:00 by RouterOS 7.12\n/system identity\nset name=old\n",
    );
    world.write("headless.rsc", "/system identity\nset name=old\n");
    world
        .run("plan state.yaml --against old.rsc --detailed-exitcode")
        .expect(0);
    let refused = world
        .run("plan state.yaml --against headless.rsc")
        .expect(1);
    assert!(
        refused.to_string().contains("MISSING_ROUTER_ID"),
        "{refused}"
    );

    world.router("edge", Transport::Rest, blank());
    world
        .run("plan state.yaml --against old.rsc --router edge --detailed-exitcode")
        .expect(0);
    world
        .run("plan state.yaml --against headless.rsc --router edge --detailed-exitcode")
        .expect(2);
}
