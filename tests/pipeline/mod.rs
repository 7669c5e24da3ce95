//! The examples for fleets and CI, run as they are written.

use std::path::{Path, PathBuf};

use crate::common::World;

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("examples")
        .join(name)
}

fn copy_example(world: &World, name: &str, to: &str) {
    let fleet = example("desired-state").join(name);
    for file in walkdir::WalkDir::new(&fleet)
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
    {
        let name = Path::new(to).join(file.path().strip_prefix(&fleet).unwrap());
        world.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
}

/// Applies an example of four routers with the command in its header, twice.
fn run_as_its_header_says(world: &World, name: &str) {
    let folder = format!("examples/desired-state/{name}");
    copy_example(world, name, &folder);
    let routers = world.read(&format!("{folder}/routers.yaml"));
    let command = routers
        .lines()
        .find_map(|line| line.strip_prefix("#   mikromcp "))
        .unwrap();
    for status in ["applied", "no_change"] {
        let report = world
            .run(&format!("{command} --yes --format json"))
            .expect(0)
            .json();
        assert_eq!(report["routers"].as_array().unwrap().len(), 4);
        for router in report["routers"].as_array().unwrap() {
            assert_eq!(
                (&router["status"], &router["warnings"]),
                (&status.into(), &serde_json::json!([]))
            );
        }
    }
}

#[test]
fn the_fleet_example_runs() {
    run_as_its_header_says(&World::new(), "fleet");
}

#[test]
fn the_hub_has_a_peer_for_each_spoke_and_loses_the_one_that_leaves() {
    let mut world = World::new();
    for (id, digit) in ["HQ", "RIGA", "TARTU", "OULU"].into_iter().zip('1'..) {
        let key = format!("{}A=", digit.to_string().repeat(42));
        world.env(&format!("WG_KEY_{id}"), &key);
    }
    run_as_its_header_says(&world, "hub-and-spokes");
    let config = "examples/desired-state/hub-and-spokes/routers.yaml";
    let on_lab = |command: &str| {
        let ran = world.run(&format!("{command} --lab --config {config}"));
        ran.expect(0).stdout
    };
    let own_key = |id: &str| {
        let table = on_lab(&format!(
            "get /interface/wireguard --fields public-key --format csv -r {id}"
        ));
        let last_cell = table.trim().rsplit([',', '\n']).next().unwrap();
        last_cell.trim_matches(['"', '\'']).to_owned()
    };
    let has_peer = |id: &str, peer: &str| {
        let peers = on_lab(&format!(
            "get /interface/wireguard/peers --fields public-key -r {id}"
        ));
        peers.contains(&own_key(peer))
    };
    assert!(has_peer("hq", "oulu") && has_peer("oulu", "hq") && !has_peer("oulu", "riga"));

    let retired = world
        .read(config)
        .replace("192.0.2.4,", "192.0.2.4, tags: [],");
    world.write(config, retired);
    on_lab("apply --yes -r hq");
    assert!(has_peer("hq", "riga") && !has_peer("hq", "oulu"));
}

/// The jobs are shell scripts over a Git repository.
#[cfg(unix)]
mod jobs;
