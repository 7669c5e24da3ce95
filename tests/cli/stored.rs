//! Files as each released format version wrote them. Every later release must open them.

use mikromcp::config::Transport;
use mikromcp::lab::Options;

use crate::common::{World, blank};

#[test]
fn a_saved_plan_and_a_lab_state_of_format_1_still_open() {
    let world = World::new();
    world.write(
        "guest.yaml",
        include_bytes!("../fixtures/saved-plan-1/guest.yaml"),
    );
    world.write(
        "plan.json",
        include_bytes!("../fixtures/saved-plan-1/plan.json"),
    );
    world.write(
        "home/.mikromcp/data/lab/lab.json",
        include_bytes!("../fixtures/lab-state-1/lab.json"),
    );
    world.write(
        "home/.mikromcp/data/lab/lab.json.key",
        include_bytes!("../fixtures/lab-state-1/lab.json.key"),
    );
    assert!(
        world
            .run("import --lab --menu /system/note")
            .expect(0)
            .stdout
            .contains("note: kept")
    );
    assert_eq!(
        world
            .run("apply plan.json --lab --yes --format json")
            .expect(0)
            .json()["routers"][0]["status"],
        "applied"
    );
}

#[test]
fn a_saved_plan_and_a_journal_of_format_2_still_open_on_their_device_only() {
    for (system_id, exit) in [("fixture", 0), ("another", 1)] {
        let mut world = World::new();
        let seed = format!(
            "/system/license: {{system-id: {system_id}}}\n/ppp/secret: [{{name: old, password: x}}]"
        );
        let lab = world.router("lab", Transport::Rest, Options { seed, ..blank() });
        world.env("MIKROMCP_JOURNAL_KEY", "fixture");
        world.write(
            "state.yaml",
            include_bytes!("../fixtures/saved-plan-2/state.yaml"),
        );
        world.write(
            "plan.json",
            include_bytes!("../fixtures/saved-plan-2/plan.json"),
        );
        world.write(
            "journal.ndjson",
            include_bytes!("../fixtures/journal-2.ndjson"),
        );
        for command in ["apply plan.json --yes", "rollback journal.ndjson --yes"] {
            let ran = world.run(command).expect(exit);
            assert_eq!(ran.stderr.contains("WRONG_DEVICE"), exit == 1, "{ran}");
        }
        assert_eq!(lab.rows("/ip/pool"), []);
        assert_eq!(
            lab.rows("/ppp/secret")[0].str("password"),
            if exit == 0 { "sealed" } else { "x" }
        );
    }
}
