//! How long commands wait for routers that never answer.

use mikromcp::config::Transport::{Api, Rest};
use mikromcp::lab::{Effect, Fault};

use crate::common::{World, blank};

#[test]
fn large_reads_are_not_waited_for_once_the_first_small_one_has_failed() {
    for transport in [Rest, Api] {
        let mut world = World::new();
        let lab = world.router("edge", transport, blank());
        lab.inject(
            Fault::new(Effect::Refuse("out of order".into()))
                .menu("/system/resource")
                .forever(),
        );
        lab.inject(Fault::new(Effect::Stall).menu("/ip/pool").forever());
        world.write("a.yaml", "/ip/pool: []");
        assert!(
            world
                .run("plan a.yaml --timeout 20s")
                .expect(1)
                .stderr
                .contains("out of order")
        );
        // Waiting would have meant three attempts.
        assert!(
            lab.requests()
                .iter()
                .filter(|request| request.menu == "/ip/pool")
                .count()
                <= 1
        );
    }
}

#[test]
fn a_silent_router_does_not_hold_back_the_plans_of_the_others() {
    let mut world = World::new();
    // Its first attempt is given up after 10 s, and its second is answered.
    world
        .router("silent", Api, blank())
        .inject(Fault::new(Effect::Stall).menu("/system/resource"));
    world.router("well", Api, blank());
    world.write("a.yaml", "/system/identity:\n  name: new-${{ router.id }}");
    let ran = world.run("plan a.yaml --all").expect(0);
    assert_eq!(
        ran.stderr,
        "well: 1 to update\nnote: still waiting for silent\n"
    );
    let headings: Vec<_> = ran
        .stdout
        .lines()
        .filter(|line| line.starts_with("Plan for"))
        .collect();
    assert_eq!(headings, ["Plan for well", "Plan for silent"]);
}
