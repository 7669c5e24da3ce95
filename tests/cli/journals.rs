//! What `rollback` and `history` are given: ids that match nothing, and files that are no journal.

use mikromcp::config::Transport;

use crate::common::{World, blank};

fn applied() -> (World, String) {
    let mut world = World::new();
    world.router("edge", Transport::Rest, blank());
    world.write("state.yaml", "/ip/pool: [{name: a, ranges: 192.0.2.1}]");
    let json = world
        .run("apply state.yaml --yes --format json")
        .expect(0)
        .json();
    let id = json["routers"][0]["journalId"].as_str().unwrap().to_owned();
    (world, id)
}

#[test]
fn a_step_or_a_router_that_does_not_exist_is_an_error() {
    let (world, id) = applied();
    for step in [1, 99] {
        let refused = world.run(&format!("rollback {id}.{step} --yes")).expect(1);
        assert!(
            refused
                .stderr
                .contains(&format!("has no step {step}: it has 1 step")),
            "{refused}"
        );
    }
    assert!(
        world
            .run("history --router egde")
            .expect(1)
            .stderr
            .contains("egde")
    );
    assert!(
        world
            .run("history --router edge")
            .expect(0)
            .stdout
            .contains(&id)
    );
    world.run(&format!("rollback {id}.0 --yes")).expect(0);

    let old = "20270102-085653-0427b31e";
    world.write(
        &format!("home/.mikromcp/data/journal/{old}.ndjson"),
        include_bytes!("../fixtures/journal-1.ndjson"),
    );
    assert!(
        world
            .run(&format!("rollback {old}.2 --yes"))
            .expect(1)
            .stderr
            .contains("has no step 2")
    );
}

#[test]
fn a_stored_file_is_read_only_up_to_a_bound() {
    let (world, id) = applied();
    let journal = format!("home/.mikromcp/data/journal/{id}.ndjson");
    world.write("state.yaml", "/system/note: {note: new}");
    world.run("plan state.yaml --out plan.json").expect(0);
    world.run("plan state.yaml --lab").expect(0);
    let cases = [
        (
            journal.as_str(),
            20,
            format!("rollback {id} --yes"),
            "a line of more than 16 MiB",
        ),
        (
            journal.as_str(),
            513,
            format!("rollback {id} --yes"),
            "larger than 512 MiB",
        ),
        (
            "plan.json",
            513,
            "apply plan.json --yes".to_owned(),
            "larger than 512 MiB",
        ),
        (
            "home/.mikromcp/data/lab/lab.json",
            513,
            "plan state.yaml --lab".to_owned(),
            "larger than 512 MiB",
        ),
    ];
    for (file, mebibytes, command, expected) in cases {
        std::fs::File::options()
            .write(true)
            .open(world.path(file))
            .unwrap()
            .set_len(mebibytes << 20)
            .unwrap();
        let refused = world.run(&command).expect(1);
        assert!(refused.stderr.contains(expected), "{refused}");
    }
}

#[cfg(unix)]
#[test]
fn a_device_or_a_pipe_is_no_journal() {
    let world = World::new();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(world.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    for file in ["/dev/zero", "./pipe"] {
        assert!(
            world
                .run(&format!("rollback {file}"))
                .expect(1)
                .stderr
                .contains("not a regular file")
        );
    }
}
