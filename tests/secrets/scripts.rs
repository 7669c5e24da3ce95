//! A script's diff hides the literals and URLs that only the router has.

use insta::assert_snapshot;

use super::{last_journal, on_router, world_with};
use crate::common::filters;

const SEED: &str = r#"# 2026-01-02 10:00:00 by RouterOS 7.20
/system script add name=alert source=":log info \"link is down\"\n:local chat \"LEAK one\"\n/tool fetch url=https://chat.example/LEAK/send"
/system script add name=old source=":put LEAK"
"#;

const STATE: &str = r#"
prune: true
/system/script:
  - name: alert
    source: |-
      :log info "link is down"
      :local chat "operations"
"#;

#[test]
fn the_change_that_takes_a_token_out_does_not_print_it() {
    let ((world, lab), _filters) = (world_with(SEED), filters());
    world.write("state.yaml", STATE);
    world.write("export.rsc", SEED);
    assert_snapshot!(
        "script_without_its_token",
        world.run("plan state.yaml --out plan.json").expect(0)
    );
    let mut printed = world.read("plan.json");
    for format in ["text", "json", "markdown"] {
        printed += &world
            .run(&format!(
                "plan state.yaml --against export.rsc --format {format}"
            ))
            .expect(0)
            .to_string();
        printed += &world
            .run(&format!("drift state.yaml --verbose --format {format}"))
            .expect(2)
            .to_string();
    }
    printed += &world.run("apply plan.json --yes").expect(0).to_string();
    printed += &world
        .run(&format!("rollback {} --yes", last_journal(&world)))
        .expect(0)
        .to_string();
    assert!(!printed.contains("LEAK"), "{printed}");
    assert_eq!(on_router(&lab, "/system/script", "source"), ":put LEAK");
}

#[test]
fn show_scripts_shows_them_but_never_saves_them() {
    let (world, _lab) = world_with(&format!("{SEED}/file add name=a.txt contents=LEAK\n"));
    world.write(
        "state.yaml",
        format!("{STATE}/file: {{prune: false, rows: [{{name: a.txt, contents: new}}]}}"),
    );
    for command in ["plan state.yaml", "drift state.yaml --verbose"] {
        assert_eq!(
            world
                .run(&format!("{command} --show-scripts"))
                .stdout
                .matches("LEAK")
                .count(),
            4
        );
    }
    assert!(
        world
            .run("plan state.yaml --show-scripts --out plan.json")
            .expect(1)
            .stderr
            .contains("--show-scripts")
    );
    world.run("plan state.yaml --out plan.json").expect(0);
    assert!(
        world
            .run("apply plan.json --yes --show-scripts")
            .expect(1)
            .stderr
            .contains("--show-scripts")
    );
    world.run("apply state.yaml --yes --show-scripts").expect(0);
    let undone = world
        .run(&format!(
            "rollback {} --yes --show-scripts",
            last_journal(&world)
        ))
        .expect(0);
    assert!(
        undone.stdout.contains("https://chat.example/LEAK/send"),
        "{undone}"
    );
}

#[test]
fn a_password_in_a_comment_is_shown_only_on_request() {
    let seed = r#"/ip pool add name=p ranges=10.0.0.1 comment="nas password: LEAK1""#;
    let (world, lab) = world_with(seed);
    let state = "/ip/pool: [{name: p, ranges: 10.0.0.1, comment: 'cam password: LEAK2'}]";
    world.write("state.yaml", state);
    for format in ["text", "json", "markdown"] {
        let plan = format!("plan state.yaml --format {format}");
        let shown = |flag| world.run(&format!("{plan} {flag}")).expect(0).to_string();
        assert!(!shown("").contains("LEAK"), "{}", shown(""));
        assert!(shown("--show-scripts").contains("LEAK"), "{format}");
    }
    world.run("plan state.yaml --out plan.json").expect(0);
    assert!(!world.read("plan.json").contains("LEAK"));
    world.run("apply plan.json --yes").expect(0);
    assert_eq!(
        on_router(&lab, "/ip/pool", "comment"),
        "cam password: LEAK2"
    );
}
