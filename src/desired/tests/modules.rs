//! Modules, `$if` on files and blocks, and what an expression can read besides vars.

use insta::assert_snapshot;

use super::resolving::{State, outcome};
use crate::desired::Files;
use crate::error::Code;

const VLAN: &str = r#"
params: {name: null, id: null, subnet: "10.${{ id }}.0.0/24", fenced: no}
vars: {gateway: "${{ subnet | host_cidr(1) }}"}
/interface/vlan: [{name: "${{ name }}", vlan-id: "${{ id }}", interface: bridge}]
/ip/address: [{address: "${{ gateway }}", interface: "${{ name }}", comment: "${{ router.id }}"}]
use:
  - {module: fence.yaml, $if: fenced, with: {interface: "${{ name }}"}}
"#;
const FENCE: &str = r#"
params: {interface: null}
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: "${{ interface }}"}]
"#;

fn with_modules(site: &str) -> State {
    State::with_files(&[
        ("modules/fence.yaml", FENCE),
        ("modules/vlan.yaml", VLAN),
        ("site.yaml", site),
    ])
}

#[test]
fn a_module_is_merged_where_its_use_stands() {
    let site = r#"
prune: true
vars:
  vlans: [{name: staff, id: 10}, {name: guest, id: 20, fenced: yes}]
/ip/firewall/filter: [{chain: forward, action: accept, comment: first}]
use:
  - {module: modules/vlan.yaml, each: vlans, with: item}
  - {module: modules/vlan.yaml, with: {name: lab, id: "${{ site }}", subnet: 192.0.2.0/24}}
/ip firewall filter: [{chain: forward, action: accept, comment: last}]
/interface/vlan: [{name: guest, vlan-id: 21, $override: true}]
"#;
    assert_snapshot!(with_modules(site).outcome());
}

#[test]
fn mistakes_in_a_use_have_their_place() {
    let site = r#"
use:
  - {module: modules/vlan.yaml, with: {name: hunter2, idd: 10}}
  - {module: modules/vlan.yaml, each: [{name: a}, 7], with: item}
  - {module: modules/vlan.yaml, each: [1, x], with: {name: "v${{ item }}", id: "${{ item }}"}}
  - {module: modules/none.yaml}
  - {module: ../outside.yaml}
  - {module: site.yaml}
  - {module: a.yaml}
  - {module: leak.yaml}
  - {module: "${{ site }}.yaml", $each: [1]}
  - modules/vlan.yaml
"#;
    let state = State::with_files(&[
        ("modules/fence.yaml", FENCE),
        ("modules/vlan.yaml", VLAN),
        ("../outside.yaml", "params: {}"),
        ("a.yaml", "params: {}\nuse: [{module: b.yaml}]"),
        ("b.yaml", "params: {}\nuse: [{module: a.yaml}]"),
        (
            "leak.yaml",
            "params: {}\n/system/note:\n  note: ${{ site }}",
        ),
        ("site.yaml", site),
    ]);
    // The words for a missing file are the system's own.
    let outcome = state.outcome();
    let lines: Vec<_> = outcome
        .lines()
        .map(|line| line.split(": No such file").next().unwrap_or(line))
        .collect();
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_row_of_a_module_knows_each_use_that_led_to_it() {
    let site = "use:\n  - {module: modules/vlan.yaml, with: {name: a, id: 1, fenced: yes}}";
    let state = with_modules(site);
    let resolved = state.resolved();
    let place = &resolved.desired.menus["/ip/firewall/filter"].rows[0].place;
    let folder = format!("{}/", state.folder().display());
    assert_eq!(
        place.to_string().replace(&folder, ""),
        "modules/fence.yaml:3:24 (used at modules/vlan.yaml:7:14 (used at site.yaml:2:14))"
    );
}

#[test]
fn the_blocks_of_many_items_are_one_and_an_empty_list_still_owns() {
    let site = |count: usize| {
        let with = r#"{name: "v${{ item }}", id: "${{ item }}"}"#;
        format!(
            "prune: true\nuse: [{{module: modules/vlan.yaml, each: range({count}), with: {with}}}]"
        )
    };
    for count in [0, 200] {
        let resolved = with_modules(&site(count)).resolved();
        let vlans = &resolved.desired.menus["/interface/vlan"];
        assert_eq!((vlans.rows.len(), vlans.blocks.len()), (count, 1));
        assert_eq!(vlans.blocks[0].has_empty_feed, count == 0);
        assert_eq!(vlans.is_switched_off, count == 0);
    }
}

#[test]
fn modules_that_nest_too_deeply_are_refused() {
    let mut files = vec![("site.yaml".to_owned(), "use: [{module: 0.yaml}]".to_owned())];
    for level in 0..20 {
        let next = level + 1;
        let text = format!("params: {{}}\nuse: [{{module: {next}.yaml}}]");
        files.push((format!("{level}.yaml"), text));
    }
    let files: Vec<_> = files.iter().map(|(a, b)| (&**a, &**b)).collect();
    let files = State::with_files(&files).files();
    assert_eq!(files.problems()[0].code, Code::LimitExceeded);
}

#[test]
fn what_is_switched_off_declares_nothing_and_gives_no_vars() {
    let yaml = r#"
vars: {note: base, wifi: no}
/system/note: {note: "${{ note }}"}
/ip/pool: {$if: wifi, prune: true, rows: []}
---
$if: wifi
vars: {note: wireless}
/system/identity: {name: off}
---
$if: router.version < least
vars: {least: 7.15}
/ip/dns: {servers: 192.0.2.1}
"#;
    assert_snapshot!(State::with_files(&[("a.yaml", yaml)]).outcome(), @r#"
    /system/note:
      note: base

    /ip/dns:
      servers: 192.0.2.1
    "#);
}

#[test]
fn text_is_a_files_content_and_no_secret() {
    let yaml = "/system/script: [{name: a, source: \"${{ text('a.rsc') }}\"}]";
    let state = State::with_files(&[("a.yaml", yaml), ("a.rsc", "\u{feff}:put ${{ 1 }}\n")]);
    let resolved = state.resolved();
    let source = resolved.desired.menus["/system/script"].rows[0].get("source");
    assert_eq!(source.unwrap().text().unwrap(), ":put ${{ 1 }}\n");
    assert!(!source.unwrap().secret);
}

#[test]
fn an_inline_state_has_no_modules_files_or_inventory() {
    for (yaml, what) in [
        ("use: [{module: a.yaml}]", "use"),
        ("params: {}", "params"),
        ("own: all", "own"),
        ("/system/note: {note: \"${{ text('a') }}\"}", "text()"),
        (
            "/system/note: {note: \"${{ routers | length }}\"}",
            "routers",
        ),
    ] {
        let outcome = outcome(&Files::inline("a.yaml", yaml));
        let refusal = format!("an inline state cannot use `{what}`");
        assert!(outcome.contains(&refusal), "{outcome}");
    }
}
