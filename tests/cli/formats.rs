//! How plans look, and that text stays text.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::Options;
use serde_json::json;

use crate::common::{World, factory, filters};

#[test]
fn a_plan_of_every_kind_of_step() {
    let (mut world, _filters) = (World::new(), filters());
    let seed = r#"
/system/script: [{name: backup, source: ":local a 1\n:local b 2\n:local c 3\n:local d 4\n:put $a\n:put $b\n"}]
/ip/firewall/mangle: [{chain: forward, action: accept, comment: one}, {chain: forward, action: log, comment: two}]
/ip/pool: [{name: old, ranges: 192.0.2.10-192.0.2.20}]
/user: [{name: former, group: read}]
"#;
    world.router(
        "edge",
        Transport::Rest,
        Options {
            seed: seed.into(),
            ..factory()
        },
    );
    world.write(
        "all.yaml",
        r#"prune: false
/interface/vlan: [{name: guests, interface: bridge, vlan-id: 20}]
/ip/address: [{address: 198.51.100.1/24, interface: guests}]
/interface/bridge: [{name: bridge, comment: LAN, vlan-filtering: true}]
/ip/pool: [{name: old, $absent: true}]
/user: [{name: former, $absent: true}]
/system/script: [{name: backup, source: ":local a 1\n:local b 2\n:local c 3\n:local d 5\n:put $a\n:put $b\n"}]
/ip/firewall/mangle: [{chain: forward, action: log, comment: two}, {chain: forward, action: accept, comment: one}]
"#,
    );
    for format in ["text", "markdown", "dot", "mermaid"] {
        assert_snapshot!(
            format,
            world
                .run(&format!("plan all.yaml --format {format}"))
                .expect(0)
        );
    }
}

#[test]
fn hostile_text_stays_text() {
    let (mut world, _filters) = (World::new(), filters());
    let hostile = "\u{1b}[2J\u{202e}``` | </details> @all [a](b) \"]; x --> y \\\" &lt; 100%\r\n::error::planted";
    let seed =
        json!({"/ip/firewall/mangle": [{"chain": "forward", "action": "log", "comment": hostile}]})
            .to_string();
    world.router(
        "e|dge</code>`",
        Transport::Api,
        Options { seed, ..factory() },
    );
    let state = json!({"prune": false, "/ip/firewall/mangle": [{"action": "log", "$absent": true}],
        "/ip/address": [{"address": "192.0.2.1/24", "interface": hostile}]});
    world.write("a,b:c.json", format!("{state:#}"));
    world.env("GITHUB_ACTIONS", "true");
    for arguments in [
        "plan --format text",
        "plan --format markdown",
        "plan --format dot",
        "plan --format mermaid",
        "drift --format markdown",
    ] {
        let ran = world.run(&format!("{arguments} a,b:c.json")).expect(1);
        let all = ran.to_string();
        assert!(!all.contains(['\u{1b}', '\u{202e}', '\r']), "{all}");
        let commands = |text: &str| {
            text.lines()
                .filter(|line| line.trim_start().starts_with("::"))
                .count()
        };
        assert_eq!(
            [commands(&ran.stdout), commands(&ran.stderr)],
            [0, 1],
            "{all}"
        );
        assert_snapshot!(
            format!("hostile_{}", arguments.replace(" --format ", "_")),
            if arguments.ends_with("text") {
                all
            } else {
                ran.stdout
            }
        );
    }
    let json = world.run("plan a,b:c.json --format json").json();
    let fields = json["routers"][0]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|step| step["diff"].as_array().unwrap());
    assert_eq!(
        fields
            .filter(|field| field["before"] == hostile || field["after"] == hostile)
            .count(),
        2
    );
}

#[test]
fn a_long_plan_is_folded_and_fits_a_comment() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, factory());
    world.write(
        "list.txt",
        (0..3000)
            .map(|at| format!("10.0.{}.{}\n", at / 250, at % 250 + 1))
            .collect::<String>(),
    );
    world.write(
        "list.yaml",
        "/ip/firewall/address-list: [{$each: 'lines(\"list.txt\")', list: blocked, address: '${{ item }}'}]",
    );
    let folded = world.run("plan list.yaml").expect(0).stdout;
    assert!(
        folded.lines().count() < 40
            && folded.contains("and 2,990 more")
            && folded.contains("3,000 to create")
    );
    assert_eq!(
        world
            .run("plan list.yaml --verbose")
            .stdout
            .matches("\n  + ")
            .count(),
        3000
    );
    let page = world
        .run("plan list.yaml --verbose --format markdown")
        .stdout;
    assert!((50_000..65_536).contains(&page.len()), "{}", page.len());
    assert!(page.contains("more lines\n```\n\n</details>") && page.contains("cut to fit"));
}

#[test]
fn colour_needs_a_terminal_or_asking() {
    let mut world = World::new();
    world.write("a.yaml", "/system/identity: {name: office}");
    assert!(!world.run("plan a.yaml --lab").stdout.contains('\u{1b}'));
    world.env("CLICOLOR_FORCE", "1");
    assert!(
        world
            .run("plan a.yaml --lab")
            .stdout
            .contains("\u{1b}[32moffice")
    );
    assert!(
        !world
            .run("plan a.yaml --lab --format markdown")
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_value_is_no_command_to_github_actions() {
    let mut world = World::new();
    world.write("a.yaml", "/system/note: {note: '##[error]planted'}");
    assert!(
        world
            .env("GITHUB_ACTIONS", "true")
            .run("plan a.yaml --lab")
            .stdout
            .contains(r"-> ##\[error]planted")
    );
}

#[test]
fn a_green_result_does_not_vouch_for_a_password_that_cannot_be_read() {
    let world = World::new();
    world.write(
        "users.yaml",
        "prune: false\n/user: [{name: bob, group: read, password: first-password}]",
    );
    world.run("apply users.yaml --lab --yes").expect(0);
    for command in ["plan", "plan --format markdown", "drift"] {
        let output = world
            .run(&format!("{command} users.yaml --lab"))
            .expect(0)
            .stdout;
        let verdict = output
            .lines()
            .find(|line| line.contains("No changes") || line.contains("No drift"))
            .unwrap();
        assert!(verdict.contains("could not be compared"), "{output}");
    }
}
