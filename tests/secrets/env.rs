//! `env()` in expressions.

use insta::assert_snapshot;
use serde_json::json;

use super::{on_router, world_with};
use crate::common::filters;
use crate::mcp::harness::Served;

const ALERT: &str = r#"
prune: false
/system/script:
  - name: alert
    source: |-
      :log info "link is down"
      /tool fetch url="https://chat.example/${{ env("TOKEN", optional=true) }}/send"
"#;

#[test]
fn a_script_stays_readable_around_its_secret() {
    let ((mut world, lab), _filters) = (world_with(""), filters());
    world.write("state.yaml", ALERT);
    assert_snapshot!(
        "script_with_env",
        world
            .env("TOKEN", "hunter2")
            .run("apply state.yaml --yes")
            .expect(0)
    );
    assert!(on_router(&lab, "/system/script", "source").contains("/hunter2/"));
    world.write("state.yaml", ALERT.replace("down", "up"));
    assert_snapshot!(
        "script_with_env_edited",
        world.run("plan state.yaml").expect(0)
    );
}

#[test]
fn while_an_optional_part_is_unset_the_rest_is_still_compared() {
    let (mut world, lab) = world_with("");
    let code = |ran: crate::common::Ran| ran.expect(1).stderr.contains("MISSING_SECRET");
    world.write("state.yaml", ALERT);
    assert!(
        code(world.run("plan state.yaml")),
        "a new row needs the value"
    );
    world
        .env("TOKEN", "hunter2")
        .run("apply state.yaml --yes")
        .expect(0);
    world
        .env("TOKEN", "")
        .run("plan state.yaml --detailed-exitcode")
        .expect(0);

    world.write("state.yaml", ALERT.replace("down", "up"));
    let applied = world.run("apply state.yaml --yes").expect(0);
    assert!(!applied.to_string().contains("hunter2"), "{applied}");
    let edited = ":log info \"link is up\"\n/tool fetch url=\"https://chat.example/hunter2/send\"";
    assert_eq!(on_router(&lab, "/system/script", "source"), edited);

    for (from, to) in [("/send", ""), ("chat.example", "other.example")] {
        world.write("state.yaml", ALERT.replace("down", "up").replace(from, to));
        assert!(code(world.run("plan state.yaml")), "{from}");
    }
}

#[test]
fn what_is_computed_from_a_secret_is_secret_and_what_stands_beside_it_is_not() {
    let ((mut world, lab), _filters) = (world_with(""), filters());
    let state = r#"
prune: false
vars:
  banner: "key ${{ env('KEY') }} end"
  hosts: [{name: a.lan, key: "${{ env('KEY') }}", on: yes}, {name: b.lan, key: other, on: no}]
/ip/dns/static:
  - {$each: hosts | selectattr('on'), name: "${{ item.name }}", address: 192.0.2.1, comment: "${{ item.key }}"}
  - {$each: "hosts | selectattr('key', 'eq', 'other')", name: "${{ item.name }}", address: 192.0.2.2}
  - {name: c.lan, address: "${{ env('NET') | host(3) }}", comment: "${{ banner }}", $if: "env('KEY') == 'hunter2'"}
  - {name: d.lan, address: 192.0.2.4, comment: "${{ env('KEY')[0] }} ${{ env('KEY') | length + 1 }} ${{ hosts | map(attribute='key') }}"}
  - {name: e.lan, address: 192.0.2.5, $if: "env('KEY') is startingwith('x')"}
"#;
    world.write("state.yaml", state);
    world.env("KEY", "hunter2").env("NET", "198.51.100.0/24");
    assert_snapshot!(
        "computed_secrets",
        world.run("validate state.yaml --show").expect(0).stdout
    );
    world.run("apply state.yaml --yes").expect(0);
    let rows = lab.rows("/ip/dns/static");
    let mut rows: Vec<_> = rows
        .iter()
        .map(|row| [row.str("name"), row.str("address"), row.str("comment")])
        .collect();
    rows.sort_unstable();
    let expected = [
        ["a.lan", "192.0.2.1", "hunter2"],
        ["b.lan", "192.0.2.2", ""],
        ["c.lan", "198.51.100.3", "key hunter2 end"],
        ["d.lan", "192.0.2.4", "h 8 hunter2,other"],
    ];
    assert_eq!(rows, expected);
}

#[test]
fn mistakes_are_errors_that_show_no_value() {
    let (mut world, _lab) = world_with("");
    world.env("KEY", "hunter2").env("EMPTY", "");
    let cases = [
        ("env('UNSET')", "MISSING_SECRET"),
        ("env('EMPTY')", "MISSING_SECRET"),
        ("env('UNSET', optional=true) | upper", "MISSING_SECRET"),
        ("env(env('KEY'))", "MISSING_SECRET"),
        ("env('LAB_PASS')", "VALIDATION_ERROR"),
        (
            "env('mikromcp_journal_key', optional=true)",
            "VALIDATION_ERROR",
        ),
        ("env('KEY', 'fallback')", "INVALID_EXPRESSION"),
        ("data(env('KEY') ~ '.csv')", "INVALID_EXPRESSION"),
        ("vars[env('KEY')]", "INVALID_EXPRESSION"),
        ("[1] | map(env('KEY'))", "INVALID_EXPRESSION"),
        ("{env('KEY'): 1}.hunter", "INVALID_EXPRESSION"),
    ];
    for (expression, code) in cases {
        world.write(
            "state.yaml",
            json!({"/system/note": {"note": format!("a ${{{{ {expression} }}}}")}}).to_string(),
        );
        let failed = world.run("plan state.yaml").expect(1);
        assert!(
            failed.stderr.contains(code) && !failed.to_string().contains("hunter2"),
            "{expression}\n{failed}"
        );
    }
    world.write(
        "state.yaml",
        "/ip/pool: {prune: true, ignore: [{name: \"${{ env('UNSET', optional=true) }}\"}], rows: []}",
    );
    assert!(
        world
            .run("plan state.yaml")
            .expect(1)
            .stderr
            .contains("MISSING_SECRET")
    );

    let inline = json!({"desiredState": {"/system/note": {"note": "${{ env('KEY') }}"}}});
    let refused = Served::client(&world, "").call("plan_changes", inline);
    assert!(
        refused.text.contains("an inline state cannot use `env()`"),
        "{refused}"
    );
}

#[test]
fn a_row_is_found_by_a_key_that_lacks_its_secret() {
    let add = |token: &str| {
        format!("/ip dns adlist add url=\"https://lists.example/hosts?token={token}\"\n")
    };
    let (world, lab) = world_with(&(add("one") + &add("two")));
    let row = |name: &str| json!({"url": format!("https://lists.example/hosts?token=${{{{ env('{name}', optional=true) }}}}")});
    world.write(
        "state.yaml",
        json!({"prune": true, "/ip/dns/adlist": [row("ONE"), row("TWO")]}).to_string(),
    );
    world.run("plan state.yaml --detailed-exitcode").expect(0);
    // One of three would be removed, and nothing says which.
    lab.edit(&add("three")).unwrap();
    assert!(
        world
            .run("plan state.yaml")
            .expect(1)
            .stderr
            .contains("MISSING_SECRET")
    );
}
