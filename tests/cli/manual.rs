//! The README and the manual, run as they are written.
#![cfg(unix)]

use mikromcp::config::Transport;
use mikromcp::lab::{Options, Service};

use crate::common::page::{Page, files_below, root};
use crate::common::{World, factory, start};

/// Their commands need other programs, or take minutes. `secrets::recipes` and `cli::deep` run them.
const RUN_ELSEWHERE: [&str; 4] = [
    "docs/recipes/certificates.md",
    "docs/recipes/secrets.md",
    "docs/recipes/wireguard.md",
    "docs/real-routers.md",
];

/// Follows a page in a copy of the checkout, with one router and with the files that pages take for granted.
fn follow(mut page: Page) {
    let mut world = World::new();
    world.with_tools();
    for path in files_below("examples/desired-state") {
        world.write(path.to_str().unwrap(), read(&path));
    }
    world.write("backup.rsc", read("tests/fixtures/home.rsc"));
    world.write("desired/note.yaml", "/system/note: {note: managed}");

    // The address on a page is never dialled.
    let init = "mikromcp init 192.168.88.1";
    let listen = vec![(Service::WwwSsl, 0)];
    let lab = start(Options {
        listen,
        ..factory()
    });
    if page.text.contains(init) {
        let port = lab.port(Service::WwwSsl).unwrap();
        let answered = format!("echo lab | mikromcp init 127.0.0.1:{port} --password-stdin --yes");
        page.text = page.text.replace(init, &answered);
    } else {
        world.add(&lab.config("edge-01", Transport::Rest));
        world.env("LAB_USER", "admin").env("LAB_PASS", "lab");
        world.config["routers"]["edge-01"]["tags"] = ["edge"].as_slice().into();
        let state = world.path("desired").display().to_string();
        world.config["state"] = vec![state].into();
    }
    page.follow(&world);
}

fn read(path: impl AsRef<std::path::Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

#[test]
fn every_command_runs_and_prints_what_its_page_shows() {
    std::thread::scope(|threads| {
        for page in Page::all() {
            let has_commands = !page.blocks("sh").is_empty() || !page.blocks("console").is_empty();
            if has_commands && !RUN_ELSEWHERE.contains(&page.name.as_str()) {
                threads.spawn(|| follow(page));
            }
        }
    });
}

#[test]
fn the_recipe_for_vlans_quotes_the_example() {
    let example = read("examples/desired-state/home-vlans.yaml");
    let quoted = Page::read("docs/recipes/vlans.md").blocks("yaml").concat();
    assert!(!quoted.is_empty());
    for line in quoted.lines() {
        assert!(example.contains(line), "the example lacks {line}");
    }
}

#[test]
fn the_states_of_the_manual_apply_and_its_configuration_loads() {
    let mut world = World::new();
    world
        .env("ISP_PASSWORD_007", "a-password")
        .env("CHAT_TOKEN", "a-token");
    world.write(
        "routers.yaml",
        &Page::read("docs/configuration.md").blocks("yaml")[0],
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
    let states = Page::read("docs/desired-state.md").blocks("yaml");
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

/// As GitHub makes them: `## The guard` is `the-guard`.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    for heading in page.lines().filter(|line| line.starts_with('#')) {
        let mut anchor = heading.trim_start_matches(['#', ' ']).to_lowercase();
        anchor.retain(|c| c.is_alphanumeric() || " -_".contains(c));
        anchors.push(anchor.replace(' ', "-"));
    }
    anchors
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    for page in Page::all() {
        let here = root().join(&page.name);
        for rest in page.text.split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => here.clone(),
                _ if file.starts_with("http") => continue,
                _ => here.parent().unwrap().join(file),
            };
            assert!(
                target.exists()
                    && (anchor.is_empty() || anchors(&read(target)).contains(&anchor.into())),
                "{}: {link}",
                page.name
            );
        }
    }
}

#[test]
fn the_index_lists_every_page() {
    let index = Page::read("docs/README.md").text;
    for path in files_below("docs") {
        let name = path.strip_prefix("docs").unwrap().display().to_string();
        assert!(
            name == "README.md" || index.contains(&format!("]({name})")),
            "{name}"
        );
    }
}
