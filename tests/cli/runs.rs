//! The applies of one command share a run id, and are undone together.

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault};

use crate::common::{World, blank};

const POOL: &str = "/ip/pool: [{name: lan, ranges: 10.0.0.10-10.0.0.20}]";

#[test]
fn a_run_is_undone_on_every_router_or_on_one() {
    let mut world = World::new();
    let labs = ["a", "b", "c"].map(|id| world.router(id, Transport::Api, blank()));
    let pools = || labs.each_ref().map(|lab| lab.rows("/ip/pool").len());
    world.write("state.yaml", POOL);
    let applied = world.run("apply state.yaml --all --yes --format json");
    let applied = applied.expect(0).json();
    let run = applied["runId"].as_str().unwrap();
    let history = world.run("history --format json").expect(0).json();
    for index in 0..3 {
        assert_eq!(applied["routers"][index]["runId"], run);
        assert_eq!(history["applies"][index]["runId"], run);
    }
    assert!(world.run("history").expect(0).stdout.contains(run));

    world.run(&format!("rollback {run} --dry-run")).expect(0);
    assert_eq!(pools(), [1, 1, 1]);
    world.run(&format!("rollback {run} -r b --yes")).expect(0);
    let unclear = world.run("rollback last --yes").expect(1);
    assert!(unclear.stderr.contains(run), "{unclear}");
    assert_eq!(pools(), [1, 0, 1]);
    let rest = world.run(&format!("rollback {run} --yes")).expect(0);
    assert!(rest.stdout.contains("2 rolled back, 1 unchanged"), "{rest}");
    assert!(rest.stdout.contains("To put the change back"), "{rest}");
    assert_eq!(pools(), [0, 0, 0]);
}

#[test]
fn last_is_the_newest_run_and_never_an_earlier_one() {
    let mut world = World::new();
    let lab = world.router("a", Transport::Rest, blank());
    let none = world.run("rollback last --yes").expect(1);
    assert!(none.stderr.contains("JOURNAL_ENTRY_NOT_FOUND"), "{none}");
    world.write("pool.yaml", POOL);
    world.write("name.yaml", "/system/identity: {name: edge}");
    world.run("apply pool.yaml --yes").expect(0);
    world.run("apply name.yaml --yes").expect(0);
    world.run("apply name.yaml --lab --yes").expect(0);

    world.run("rollback last --yes").expect(0);
    assert_ne!(lab.rows("/system/identity")[0].str("name"), "edge");
    let again = world.run("rollback last --yes").expect(0);
    assert!(again.stderr.contains("itself a rollback"), "{again}");
    assert_eq!(lab.rows("/system/identity")[0].str("name"), "edge");
    assert_eq!(lab.rows("/ip/pool").len(), 1);
}

#[test]
fn last_finishes_a_rollback_that_did_not_get_through() {
    let refusal = || {
        Fault::new(Effect::Refuse("busy".into()))
            .menu("/ip/pool")
            .writes()
    };
    let silence = || Fault::new(Effect::Status(401)).forever();
    let cases = [
        (vec![(1, refusal())], [0, 1, 0]),
        (vec![(2, silence())], [0, 0, 1]),
        (
            vec![(0, refusal()), (1, refusal()), (2, refusal())],
            [1, 1, 1],
        ),
    ];
    for (faults, left) in cases {
        let mut world = World::new();
        let labs = ["a", "b", "c"].map(|id| world.router(id, Transport::Rest, blank()));
        let pools = || labs.each_ref().map(|lab| lab.rows("/ip/pool").len());
        world.write("state.yaml", POOL);
        world.run("apply state.yaml --all --yes").expect(0);
        for (index, fault) in faults {
            labs[index].inject(fault);
        }
        world.run("rollback last --yes").expect(1);
        assert_eq!(pools(), left);
        labs[2].clear_faults();
        let rest = world.run("rollback last --yes").expect(0);
        assert!(rest.stderr.contains("this finishes the rollback"), "{rest}");
        assert_eq!(pools(), [0, 0, 0]);
    }
}

#[test]
fn a_rollback_says_what_became_of_the_change() {
    let mut world = World::new();
    let labs = ["a", "b"].map(|id| world.router(id, Transport::Rest, blank()));
    world.write("state.yaml", POOL);
    world.run("apply state.yaml --all --yes").expect(0);
    for lab in &labs {
        let refusal = Fault::new(Effect::Refuse("busy".into()));
        lab.inject(refusal.menu("/ip/pool").writes().forever());
    }
    let cases = [
        ("", "2 routers: 2 not rolled back."),
        ("-r a", "The rollback failed. a still has the change."),
        ("--format json", r#""rolled_back""#),
    ];
    for (flags, words) in cases {
        let ran = world.run(&format!("rollback last --yes {flags}")).expect(1);
        assert!(ran.stdout.contains(words), "{ran}");
        assert!(!ran.stdout.to_lowercase().contains("to undo"), "{ran}");
    }
    let history = world.run("history -n 1").expect(0);
    assert!(history.stdout.contains("not rolled back"), "{history}");
}
