//! The examples for fleets and CI, run as they are written.

use std::path::{Path, PathBuf};

use crate::common::World;

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("examples")
        .join(name)
}

fn copy_fleet(world: &World, to: &str) {
    let fleet = example("desired-state/fleet");
    for file in walkdir::WalkDir::new(&fleet)
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
    {
        let name = Path::new(to).join(file.path().strip_prefix(&fleet).unwrap());
        world.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
}

#[test]
fn the_fleet_example_runs_with_the_command_in_its_header() {
    let world = World::new();
    copy_fleet(&world, "examples/desired-state/fleet");
    let routers = world.read("examples/desired-state/fleet/routers.yaml");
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

/// The jobs are shell scripts over a Git repository.
#[cfg(unix)]
mod jobs;
