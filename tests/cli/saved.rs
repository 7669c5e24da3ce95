//! Saved plans.

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::Lab;

use crate::common::{World, factory};

const STATE: &str = "prune: false
/system/identity: {name: office}
/ppp/secret: [{name: ann, password: {env: ANN}}]
";

fn planned() -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, factory());
    world.write("state/a.yaml", STATE);
    world
        .env("ANN", "hunter2")
        .run("plan state --out out/plan.json --verbose")
        .expect(0);
    (world, lab)
}

#[test]
fn it_is_private_and_applies_in_another_checkout_and_then_again() {
    let (world, lab) = planned();
    let saved = world.read("out/plan.json");
    assert!(!saved.contains("hunter2") && !saved.contains(world.path("").to_str().unwrap()));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&world.path("out/plan.json").metadata().unwrap())
            & 0o777,
        0o600
    );

    world.write(
        "other/state/a.yaml",
        format!("# The lines have moved.\n{STATE}"),
    );
    world.write("other/reviewed.json", saved);
    world
        .wait(
            world
                .command("apply reviewed.json --yes")
                .current_dir(world.path("other"))
                .spawn()
                .unwrap(),
        )
        .expect(0);
    assert_eq!(lab.rows("/system/identity")[0].str("name"), "office");
    let again = world.wait(
        world
            .command("apply plan.json")
            .current_dir(world.path("out"))
            .spawn()
            .unwrap(),
    );
    assert!(again.expect(0).stdout.starts_with("No changes."));
}

#[test]
fn it_is_refused_once_the_router_or_the_files_differ() {
    let edits: [fn(&World, &Lab); 3] = [
        |_, lab| drop(lab.edit("/system identity set name=meddled").unwrap()),
        |world, _| world.write("state/b.yaml", "/system/note: {note: unreviewed}"),
        |world, _| world.write("state/a.yaml", "/system/identity: {name: office}"),
    ];
    for edit in edits {
        let (world, lab) = planned();
        edit(&world, &lab);
        let report = &world
            .run("apply out/plan.json --yes --format json")
            .expect(1)
            .json()["routers"][0];
        assert_eq!(report["error"]["code"], "PLAN_STALE");
        assert_eq!(lab.counters().writes, 0);
    }
}

#[test]
fn it_is_not_mistaken_for_other_files() {
    let (world, lab) = planned();
    world.run("plan state --out state/a.yaml").expect(1);
    assert_eq!(world.read("state/a.yaml"), STATE);
    world.write("plain.json", world.run("plan state --format json").stdout);
    assert!(
        world
            .run("apply plain.json --yes")
            .expect(1)
            .stderr
            .contains("is not a saved plan")
    );
    world.write(
        "new.json",
        world
            .read("out/plan.json")
            .replacen("\"formatVersion\": 2", "\"formatVersion\": 3", 1),
    );
    assert!(
        world
            .run("apply new.json --yes")
            .expect(1)
            .stderr
            .contains("has format version 3")
    );
    world.run("plan state --lab --out out/plan.json").expect(0);
    assert!(
        world
            .run("apply out/plan.json --yes")
            .expect(1)
            .stderr
            .contains("simulated")
    );
    assert_eq!(lab.counters().writes, 0);
}

#[test]
fn the_command_that_applies_it_can_be_pasted_into_a_shell() {
    let (world, _lab) = planned();
    let mut plan = world.command("plan state --out");
    let said = world.wait(plan.arg("my plan.json").spawn().unwrap()).stderr;
    assert!(said.contains("mikromcp apply 'my plan.json'"), "{said}");
}
