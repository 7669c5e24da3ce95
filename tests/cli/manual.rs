//! The examples in the README and the manual, run as they are written.

use std::path::{Path, PathBuf};

use crate::common::World;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let manual = ["docs", "docs/recipes"]
        .into_iter()
        .flat_map(|folder| root().join(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    manual
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)))
        .collect()
}

fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_readme_shows_a_real_plan_and_its_first_command_converges() {
    let (world, readme) = (World::new(), root().join("README.md"));
    world.write("guest.yaml", &blocks(&readme, "yaml")[0]);
    let shown = blocks(&readme, "text").remove(0);
    let (command, output) = shown
        .strip_prefix("$ mikromcp ")
        .unwrap()
        .split_once('\n')
        .unwrap();
    assert_eq!(world.run(command).expect(0).stdout, output);

    let commands = blocks(&readme, "sh").remove(0);
    let command = commands
        .lines()
        .next()
        .unwrap()
        .strip_prefix("cargo run --release -- ")
        .unwrap();
    let file = command.split(' ').nth(1).unwrap();
    world.write(file, std::fs::read(root().join(file)).unwrap());
    assert!(
        world
            .run(command)
            .expect(0)
            .stdout
            .contains("Applied to lab")
    );
    assert!(
        world
            .run(command)
            .expect(0)
            .stdout
            .starts_with("No changes.")
    );
}

#[test]
fn the_states_of_the_manual_apply_and_its_configuration_loads() {
    let mut world = World::new();
    world
        .env("ISP_PASSWORD_007", "a-password")
        .env("CHAT_TOKEN", "a-token");
    world.write(
        "routers.yaml",
        &blocks(&root().join("docs/configuration.md"), "yaml")[0],
    );
    world.write("blocked.txt", "198.18.0.1\n");
    world.write(
        "subscribers.csv",
        "router,name,address,up,down\nedge-01,ann,10.7.0.2,5,20\n",
    );
    // What the fragments take for granted.
    let base = "prune: false\nvars: {site: 007}\n/ip/firewall/filter: [{chain: custom, protocol: tcp, dst-port: 22, comment: ssh}]
/interface/pppoe-client: [{name: isp, interface: ether5}]\n/interface/wireguard: [{name: wg0}]";
    world.write("keys/wg0.key", "a2V5\n");
    let states = blocks(&root().join("docs/desired-state.md"), "yaml");
    assert!(states.len() >= 4);
    for (at, state) in states.iter().enumerate() {
        world.env("MIKROMCP_DATA_DIR", &format!("data-{at}"));
        world.write(
            "state.yaml",
            if at == 0 {
                state.clone()
            } else {
                format!("{base}\n---\n{state}")
            },
        );
        let command = "apply state.yaml --lab --router edge-01 --yes";
        world.run(command).expect(0);
        assert!(
            world
                .run(command)
                .expect(0)
                .stdout
                .starts_with("No changes."),
            "{state}"
        );
    }
    world
        .run("validate state.yaml --config routers.yaml --router edge-01")
        .expect(0);
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.starts_with("http")) {
            assert!(
                page.with_file_name(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
