//! Files as each released format version wrote them. Every later release must open them.

use crate::common::World;

#[test]
fn a_saved_plan_and_a_lab_state_of_format_1_still_open() {
    let world = World::new();
    world.write("guest.yaml", include_bytes!("../fixtures/saved-plan-1/guest.yaml"));
    world.write("plan.json", include_bytes!("../fixtures/saved-plan-1/plan.json"));
    world.write("home/.mikromcp/data/lab/lab.json", include_bytes!("../fixtures/lab-state-1/lab.json"));
    world.write("home/.mikromcp/data/lab/lab.json.key", include_bytes!("../fixtures/lab-state-1/lab.json.key"));
    assert!(world.run("import --lab --menu /system/note").expect(0).stdout.contains("note: kept"));
    assert_eq!(
        world.run("apply plan.json --lab --yes --format json").expect(0).json()["routers"][0]["status"],
        "applied"
    );
}
