//! A marked secret is in no output and no file: not whole, not escaped, and not in part.

use std::cell::Cell;

use mikromcp::config::Transport;
use mikromcp::lab::{Arrival, Effect, Fault, Options};
use serde_json::json;

use super::{last_journal, world_with};
use crate::common::{Ran, World, blank, factory};
use crate::mcp::harness::{Generation, Served, step};

/// A secret repeats it every five bytes, so a part of one shows it too. Sealed text is base64, which has no dot.
const MARK: &str = "Q.z";

/// 200 characters, with all that JSON, YAML, Markdown and RouterOS escape.
fn secret(tag: char) -> String {
    let pieces = ["\"", "\\", " ", "'", "$", "`", "|", "<"]
        .iter()
        .cycle()
        .take(40);
    pieces
        .map(|between| format!("{MARK}{between}{tag}"))
        .collect()
}

#[track_caller]
fn assert_clean(what: &str, text: &str) {
    let lower = text.to_lowercase();
    for spelling in [MARK.to_lowercase(), hex::encode(MARK)] {
        let line = lower.lines().find(|line| line.contains(&spelling));
        assert_eq!(line, None, "{what} shows a secret");
    }
}

/// Runs commands with every log turned on, and looks at all that they print and write.
struct Watched {
    world: World,
    hidden: Cell<usize>,
}

impl Watched {
    fn new(mut world: World) -> Self {
        world
            .env("MIKROMCP_LOG_LEVEL", "trace")
            .env("MIKROMCP_AUDIT_LOG_PATH", "audit.log");
        Self {
            world,
            hidden: Cell::new(0),
        }
    }

    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> Ran {
        let ran = self.world.run(arguments);
        assert_clean(arguments, &ran.to_string());
        self.hidden
            .update(|count| count + ran.to_string().matches("(secret)").count());
        ran.expect(code)
    }

    #[track_caller]
    fn plan(&self, state: &str, code: i32) {
        for format in ["text", "json", "markdown", "dot", "mermaid"] {
            self.run(&format!("plan {state} --verbose --format {format}"), code);
        }
    }

    /// All but the test's own input, which is in `given`.
    fn assert_files_clean(&self) {
        assert!(self.hidden.get() > 0, "no secret came near an output");
        for entry in walkdir::WalkDir::new(self.world.path(""))
            .into_iter()
            .flatten()
        {
            if entry.file_type().is_file() && !entry.path().starts_with(self.world.path("given")) {
                let content = std::fs::read(entry.path()).unwrap();
                assert_clean(
                    &entry.path().display().to_string(),
                    &String::from_utf8_lossy(&content),
                );
            }
        }
    }
}

const DECLARED: &str = r#"
prune: false
/system/identity: {name: {env: A}}
/system/note: {note: {file: note.txt}}
/interface/bridge: [{name: {env: B}, comment: "site ${{ env('A') }}"}]
/interface/bridge/port: [{bridge: {env: B}, interface: ether4}]
/ip/address: [{address: 192.0.2.1/24, interface: {env: B}}]
/ip/firewall/address-list: [{list: {env: A}, address: 192.0.2.9}]
/ip/firewall/filter:
  - {chain: forward, action: accept, src-address-list: {env: A}, comment: {env: B}}
  - {chain: {env: A}, action: accept, comment: "${{ env('A') | upper }}"}
  - {chain: output, action: accept, comment: {env: A}}
/ppp/secret: [{name: {env: B}, password: {env: A}}]
/user: [{name: ops, group: read, password: {env: A}}]
/snmp/community: [{name: {env: A}, addresses: 192.0.2.0/24}]
/snmp: {trap-community: {env: A}}
/ip/dns: {use-doh-server: "https://me:${{ env('A') }}@dns.example/q"}
/system/script:
  - {name: whole, source: {env: A}}
  - {name: part, source: ":put 1\n:local a ${{ env('A') }}\n:put 2"}
"#;

#[test]
fn a_declared_secret_is_hidden_from_plan_to_rollback() {
    for transport in [Transport::Rest, Transport::Api] {
        let mut world = World::new();
        let lab = world.router("edge", transport, blank());
        let mut watched = Watched::new(world);
        watched.world.write("given/state.yaml", DECLARED);
        watched.world.write("given/note.txt", secret('n'));
        watched.world.env("A", &secret('a')).env("B", &secret('b'));
        watched.run("validate given/state.yaml --show", 0);
        watched.plan("given/state.yaml", 0);
        watched.run("plan given/state.yaml --out plan.json", 0);
        watched.run("apply plan.json --yes --guard always", 0);
        let script = format!(":put 1\n:local a {}\n:put 2", secret('a'));
        assert!(
            lab.rows("/system/script")
                .iter()
                .any(|row| row.str("source") == script)
        );
        watched.run("drift given/state.yaml --verbose", 0);
        let before = lab.dump();

        // The router now has the former values, which no variable holds any more.
        watched.world.env("A", &secret('c')).env("B", &secret('d'));
        watched
            .world
            .write("given/undecided.yaml", DECLARED.replace("prune: false", ""));
        watched.plan("given/undecided.yaml", 1);
        watched.plan("given/state.yaml", 0);
        let pruning = DECLARED
            .replace("prune: false", "prune: true")
            .replace("/user: [", "x-user: [");
        watched.world.write("given/state.yaml", pruning);
        watched.plan("given/state.yaml --allow-mass-removal --show-scripts", 0);
        for format in ["text", "json", "markdown"] {
            watched.run(
                &format!("drift given/state.yaml --verbose --format {format}"),
                2,
            );
        }
        watched.run(
            "apply given/state.yaml --yes --allow-mass-removal --format markdown",
            0,
        );
        watched.run(
            &format!(
                "rollback {} --yes --verbose --show-scripts",
                last_journal(&watched.world)
            ),
            0,
        );
        assert_eq!(lab.dump(), before);
        watched.run("history --verbose", 0);
        watched.assert_files_clean();
    }
}

#[test]
fn a_secret_that_no_field_of_the_catalog_takes_is_not_quoted() {
    // The editor schema lists every menu, and describes each field as "Takes ...".
    let schema = World::new().run("schema").expect(0).json();
    let mut state = json!({"prune": false});
    for (menu, shape) in schema["else"]["properties"].as_object().unwrap() {
        if !menu.starts_with('/') {
            continue;
        }
        let properties = &schema["definitions"][menu.replace('/', "_")]["properties"];
        let mut row = json!({});
        for (name, property) in properties.as_object().unwrap() {
            let description = property["description"].as_str().unwrap_or_default();
            if description.starts_with("Takes ") {
                row[name] = json!({"env": "A"});
            }
        }
        let is_list = shape["properties"]["rows"].is_object();
        state[menu] = if is_list { json!([row]) } else { row };
    }
    assert!(state["/ip/pool"][0]["ranges"].is_object() && state["/snmp"]["contact"].is_object());
    let mut watched = Watched::new(world_with("").0);
    watched
        .world
        .write("given/state.yaml", format!("{state:#}"));
    watched.world.env("A", &secret('a'));
    watched.run("validate given/state.yaml --verbose --format json", 1);
    watched.run("plan given/state.yaml --verbose --format json", 1);
    watched.assert_files_clean();
}

#[test]
fn hints_and_lock_out_warnings_hide_the_secrets_of_other_rows() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, factory());
    let mut watched = Watched::new(world);
    let rules = "prune: false\n/ip/firewall/filter:\n  - {chain: output, action: accept, comment: {env: A}}\n";
    watched.world.write("given/state.yaml", rules);
    watched.world.env("A", &secret('a'));
    watched.run("apply given/state.yaml --yes", 0);
    watched.world.write(
        "given/state.yaml",
        format!("{rules}  - {{chain: output, action: drop, protocol: gre}}"),
    );
    let hinted = watched.run("plan given/state.yaml", 0).to_string();
    assert!(
        hinted.contains(r#"`$before: {comment: "(secret)"}`"#),
        "{hinted}"
    );

    let cut =
        "{chain: input, action: drop, comment: {env: A}, $before: {chain: input, protocol: icmp}}";
    watched.world.write(
        "given/state.yaml",
        format!("prune: false\n/ip/firewall/filter: [{cut}]"),
    );
    watched.plan("given/state.yaml", 1);

    // Neither a near miss nor another spelling may stand in for the value.
    watched
        .world
        .env("NEAR", "bridgee")
        .env("WORD", "acept")
        .env("TIME", "600");
    let misses = "prune: false\n/ip/firewall/nat: [{chain: srcnat, action: {env: WORD}, out-interface: {env: NEAR}}]\n\
                  /ip/dns/static: [{name: a.lan, address: 192.0.2.1, ttl: {env: TIME}}]";
    watched.world.write("given/state.yaml", misses);
    let missed = watched.run("plan given/state.yaml", 1).to_string();
    assert!(
        !missed.contains("Did you mean") && !missed.contains("10m"),
        "{missed}"
    );
    assert!(lab.is_reachable(mikromcp::lab::Service::Www));
    watched.assert_files_clean();
}

#[test]
fn a_refusal_that_repeats_the_secret_is_reported_without_it() {
    let whole = secret('a');
    for transport in [Transport::Rest, Transport::Api] {
        let mut world = World::new();
        let lab = world.router("edge", transport, blank());
        let mut watched = Watched::new(world);
        watched.world.write(
            "given/state.yaml",
            "prune: false\n/ppp/secret: [{name: a, password: {env: A}}]",
        );
        watched.world.env("A", &whole);
        for echo in [whole.clone(), format!("{whole:?}"), whole[..33].to_owned()] {
            lab.inject(
                Fault::new(Effect::Refuse(format!("failure: {echo} is too weak")))
                    .menu("/ppp/secret")
                    .writes(),
            );
            let failed = watched.run("apply given/state.yaml --yes --format json", 1);
            assert!(
                failed.stdout.contains("failure: (secret) is too weak"),
                "{failed}"
            );
        }
        watched.assert_files_clean();
    }
}

/// Secrets that nobody declared, and that only the catalog knows of.
const ON_THE_ROUTER: &str = r#"# 2026-01-02 10:00:00 by RouterOS 7.20
/snmp community add name="Q.z\"one\\Q.z" addresses=192.0.2.0/24
/snmp community add name=Q.zTwo addresses=192.0.2.0/24
/snmp community add name=Q.zThree
/snmp set trap-community=Q.zTwo
/ip dns set use-doh-server=https://me:Q.zDoh@dns.example/q
/ip dns adlist add url=https://lists.example/hosts?token=Q.zList
/ip dns adlist add url=https://me:Q.zList@other.example/hosts
/file add name=notes.txt contents="Q.zFile"
/ppp secret add name=a password=Q.zPpp
/system script add name=s source=":local pwd \"Q.zScript\""
"#;

const WITHOUT_THEM: &str = "
prune: true
/snmp/community: []
/snmp: {trap-community: public}
/ip/dns: {use-doh-server: ''}
/ip/dns/adlist: []
/file: [{name: notes.txt, contents: gone}]
/ppp/secret: []
/system/script: []
";

#[test]
fn the_routers_own_secrets_are_hidden_on_the_command_line() {
    let (world, lab) = world_with(ON_THE_ROUTER);
    let (watched, before) = (Watched::new(world), lab.dump());
    watched.world.write("given/export.rsc", ON_THE_ROUTER);
    watched.world.write("given/state.yaml", WITHOUT_THEM);
    watched.world.write(
        "given/undecided.yaml",
        WITHOUT_THEM.replace("prune: true", ""),
    );
    watched.run("import --out live.yaml", 0);
    watched.run("drift live.yaml --verbose", 0);
    watched.run("import given/export.rsc --out export.yaml", 0);
    watched.run(
        "plan export.yaml --against given/export.rsc --detailed-exitcode",
        0,
    );
    watched.plan("given/undecided.yaml", 1);
    watched.plan("given/state.yaml --against given/export.rsc", 0);
    watched.plan("given/state.yaml --out plan.json", 0);
    lab.reset_counters();
    watched.run("apply plan.json --yes --guard always", 0);
    for request in lab.requests() {
        assert_clean("the guard", &format!("{request:?}"));
    }
    watched.run(
        &format!("rollback {} --yes", last_journal(&watched.world)),
        0,
    );
    assert_eq!(lab.dump(), before);
    watched.run("doctor", 0);
    watched.assert_files_clean();
}

#[test]
fn the_lab_keeps_no_secret_in_the_clear() {
    let mut watched = Watched::new(World::new());
    watched.world.write(
        "given/state.yaml",
        "prune: false\n/system/note: {note: {env: A}}",
    );
    watched.world.env("A", &secret('a'));
    watched.run("apply given/state.yaml --lab --yes", 0);
    watched.run("drift given/state.yaml --lab", 0);
    watched.assert_files_clean();
}

/// The arguments of `plan_changes` in its three forms: an inline state, a file, and steps.
fn changes_with_secrets() -> [serde_json::Value; 3] {
    let inline = json!({
        "/ip/dns": {"use-doh-server": "https://me:Q.zNew@dns.example/q"},
        "/snmp/community": [{"name": "Q.zFour"}, {"name": "Q.zThree", "$absent": true}],
        "/file": [{"name": "notes.txt", "contents": secret('f')}],
    });
    let registry = step(
        "manage_container_config",
        json!({"registryUrl": "https://me:Q.zStep@registry.example"}),
    );
    let script = step(
        "manage_script",
        json!({"action": "add", "name": "t", "source": secret('s')}),
    );
    [
        json!({"desiredState": inline}),
        json!({"path": "state.yaml"}),
        json!({"steps": [registry, script]}),
    ]
}

#[test]
fn no_tool_shows_a_secret() {
    let mut world = World::new();
    let lab = world.router(
        "edge",
        Transport::Rest,
        Options {
            packages: vec!["container".into()],
            ..blank()
        },
    );
    lab.edit(ON_THE_ROUTER).unwrap();
    let mut watched = Watched::new(world);
    watched.world.write("given/state.yaml", DECLARED);
    watched.world.write("given/note.txt", secret('n'));
    watched.world.env("A", &secret('a')).env("B", &secret('b'));
    let (_served, client) =
        Served::stdio(&watched.world, "--state-dir given").connect("", Generation::Initialize);
    let call = |tool: &str, arguments, fails: bool| {
        let answer = client.call(tool, arguments);
        assert_clean(tool, &answer.to_string());
        assert_eq!(answer.is_error, fails, "{answer}");
        watched
            .hidden
            .update(|count| count + answer.text.matches("(secret)").count());
        answer.data
    };
    let menus = [
        "/snmp",
        "/snmp/community",
        "/ip/dns",
        "/ip/dns/adlist",
        "/file",
        "/ppp/secret",
        "/system/script",
    ];
    call("read_state", json!({"menus": menus}), false);
    // Which rows a glob matches would spell the secret out.
    for (menu, field) in [
        ("/snmp/community", "name"),
        ("/ip/dns/adlist", "url"),
        ("/file", "contents"),
    ] {
        call(
            "read_state",
            json!({"menus": [menu], "where": {field: "*Q*"}}),
            true,
        );
        let absent = json!({"desiredState": {menu: [{field: "*Q*", "$absent": true}]}});
        assert_eq!(call("plan_changes", absent, true)["code"], "INVALID_VALUE");
    }
    for what in changes_with_secrets() {
        let plan = call("plan_changes", what, false);
        let applied = call("apply_plan", json!({"planId": plan["planId"]}), false);
        let journal = applied
            .get("journalId")
            .unwrap_or(&applied["steps"][0]["journalId"]);
        call("rollback_change", json!({"journalId": journal}), false);
    }
    call("list_changes", json!({}), false);
    watched.assert_files_clean();
}

/// The menus of `ON_THE_ROUTER`, and one that only reports.
const LIVE_MENUS: [&str; 8] = [
    "/snmp",
    "/snmp/community",
    "/ip/dns",
    "/ip/dns/adlist",
    "/file",
    "/ppp/secret",
    "/system/script",
    "/log",
];

const LOGGED: &str = r#":log info "fetch failed: https://me:Q.zLog@example.com/ password=Q.zLog""#;

/// Each fails, and says what it saw in a field that holds a secret.
const FAILING_CHECKS: &str = "
checks:
  - {menu: /ip/dns, expect: {use-doh-server: x}, within: 1ms}
  - {menu: /ip/dns/adlist, expect: {url: x}, within: 1ms}
  - {menu: /snmp/community, expect: {security: private}, within: 1ms}
  - {menu: /log, expect: {message: x}, within: 1ms}
  - {menu: /system/identity, expect: {name: x}, within: 1ms}
  - {menu: /ip/firewall/filter, expect: {action: reject}, within: 1ms}
";

const WITH_TRAFFIC: &str = "
prune: false
/system/identity: {name: {env: A}}
/interface/bridge: [{name: {env: B}}]
/interface/bridge/port: [{bridge: {env: B}, interface: ether4}]
/ip/address: [{address: 192.0.2.1/24, interface: {env: B}}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: {env: B}, comment: {env: A}}]
";

fn watched_with_live_state() -> Watched {
    let (world, lab) = world_with(ON_THE_ROUTER);
    lab.edit(LOGGED).unwrap();
    let mut watched = Watched::new(world);
    watched.world.write("given/state.yaml", WITH_TRAFFIC);
    watched.world.write("given/checks.yaml", FAILING_CHECKS);
    watched.world.env("A", &secret('a')).env("B", &secret('b'));
    watched
}

#[test]
fn live_state_checks_and_traffic_show_no_secret_on_the_command_line() {
    let watched = watched_with_live_state();
    for (menu, format) in LIVE_MENUS
        .iter()
        .zip(["text", "json", "csv"].iter().cycle())
    {
        let shown = watched.run(&format!("get {menu} --format {format}"), 0);
        assert!(shown.stdout.contains("(secret)"), "{shown}");
    }
    for format in ["rsc", "rsc-undo"] {
        watched.run(&format!("plan given/state.yaml --format {format}"), 0);
    }
    let packet = "--in ether4 --src 192.0.2.9 --dst 198.51.100.1 --protocol icmp";
    for format in ["text", "json"] {
        watched.run(&format!("audit given/state.yaml --format {format}"), 2);
        watched.run(
            &format!("trace given/state.yaml {packet} --format {format}"),
            0,
        );
    }
    let failed = watched.run("apply given --yes --verbose", 1);
    assert!(failed.stderr.contains("CHECK_FAILED"), "{failed}");
    watched.run("apply given/state.yaml --yes", 0);
    for format in ["text", "json", "markdown"] {
        watched.run(&format!("check given --format {format}"), 1);
    }
    watched.assert_files_clean();
}

#[test]
fn live_state_checks_and_traffic_show_no_secret_over_mcp() {
    let watched = watched_with_live_state();
    let (_served, client) =
        Served::stdio(&watched.world, "--state-dir given").connect("", Generation::Initialize);
    let call = |tool: &str, arguments, fails: bool| {
        let answer = client.call(tool, arguments);
        assert_clean(tool, &answer.to_string());
        assert_eq!(answer.is_error, fails, "{answer}");
        watched
            .hidden
            .update(|count| count + answer.text.matches("(secret)").count());
        answer.data
    };
    call("read_status", json!({"menus": LIVE_MENUS}), false);
    assert_eq!(call("read_log", json!({}), false)["total"], 1);
    // What matches would spell a secret out.
    assert_eq!(
        call("read_log", json!({"contains": "zLog"}), false)["total"],
        0
    );
    let glob = json!({"menus": ["/ip/dns/adlist"], "where": {"url": "*zList*"}});
    assert_eq!(call("read_status", glob, false)["total"], 0);
    call("check_router_health", json!({}), false);
    call("check_drift", json!({}), false);
    let plan = call(
        "plan_changes",
        json!({"path": ".", "routerIds": ["*"]}),
        false,
    );
    let plan_id = json!({"planId": plan["planId"]});
    call("check_traffic", plan_id.clone(), false);
    assert_eq!(call("apply_plan", plan_id, true)["code"], "CHECK_FAILED");
    watched.assert_files_clean();
}

#[test]
fn a_pull_brings_no_secret_into_a_file() {
    let (world, _lab) = world_with(ON_THE_ROUTER);
    let mut watched = Watched::new(world);
    watched.world.write("owned.yaml", "own: all");
    watched.run("pull owned.yaml --dry-run --verbose --format json", 0);
    watched.run("pull owned.yaml --yes --verbose", 0);
    assert!(watched.world.read("owned.yaml").contains("/ppp/secret"));

    // The router has the former values of variables, which look like hand edits.
    let state = DECLARED.replace("note.txt", "given/note.txt");
    watched.world.write("declared.yaml", state);
    watched.world.write("given/note.txt", secret('n'));
    watched.world.env("A", &secret('a')).env("B", &secret('b'));
    watched.run("apply declared.yaml --yes", 0);
    watched.world.env("A", &secret('c'));
    let pulled = watched.world.run("pull declared.yaml --yes --verbose");
    assert_clean("pull", &pulled.to_string());
    watched.assert_files_clean();
}

#[test]
fn a_lock_out_warning_does_not_name_a_secret_gateway() {
    let (client, local) = (
        "198.51.100.7".parse().unwrap(),
        "192.0.2.1".parse().unwrap(),
    );
    let arrival = Arrival {
        client,
        local,
        port: "ether2".into(),
        vlan: None,
    };
    let seed = "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]\n\
                /ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.66}]";
    let mut world = World::new();
    world.router(
        "edge",
        Transport::Rest,
        Options {
            arrival: Some(arrival),
            seed: seed.into(),
            ..blank()
        },
    );
    world.write(
        "state.yaml",
        "prune: true\n/ip/route: [{dst-address: 198.51.100.0/24, gateway: {env: GATEWAY}}]",
    );
    let warned = world
        .env("GATEWAY", "192.0.2.77")
        .run("plan state.yaml")
        .to_string();
    assert!(
        warned.contains("the route to 198.51.100.7 on `ether2`"),
        "{warned}"
    );
    assert!(
        !warned.contains("192.0.2.66") && !warned.contains("192.0.2.77"),
        "{warned}"
    );
}

#[test]
fn a_lock_out_error_does_not_name_a_secret_vlan() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, crate::common::factory());
    let state = "prune: false
/interface/bridge: [{name: bridge, vlan-filtering: yes}]
/interface/bridge/port: [{$each: 'range(2, 6)', interface: 'ether${{ item }}', pvid: {env: VLAN}}]";
    world.write("state.yaml", state);
    let refused = world
        .env("VLAN", "3917")
        .run("plan state.yaml")
        .expect(1)
        .to_string();
    assert!(
        refused.contains("VLAN (secret)") && !refused.contains("3917"),
        "{refused}"
    );
}

#[test]
fn a_glob_cannot_probe_the_password_in_a_url() {
    let seed = "/ip/dns/adlist: [{url: 'https://me:hunter2@lists.example/hosts'}]";
    let mut world = World::new();
    world.router(
        "edge",
        Transport::Rest,
        Options {
            seed: seed.into(),
            ..blank()
        },
    );
    for (glob, exit) in [
        ("https://me:h*", 0),
        ("https://me:x*", 0),
        ("*lists.example*", 2),
    ] {
        world.write(
            "state.yaml",
            format!("prune: false\n/ip/dns/adlist: [{{url: '{glob}', $absent: true}}]"),
        );
        world
            .run("plan state.yaml --detailed-exitcode")
            .expect(exit);
    }
}

const FROM_SOURCES: &str = r#"
prune: false
/system/note: {note: {secret: "each:a"}}
/ppp/secret: [{name: a, password: {secret: "all:b.c"}, comment: "is ${{ secret('each:a') | upper }}"}]
/system/script: [{name: part, source: ":put 1\n:local a ${{ secret('all:b.c') }}\n:put 2"}]
"#;

#[cfg(unix)]
#[test]
fn what_a_secret_source_prints_is_hidden_whether_it_works_or_fails() {
    let mut world = World::new();
    let password = secret('p');
    let lab = world.router(
        "edge",
        Transport::Api,
        Options {
            password: password.clone(),
            ..blank()
        },
    );
    let mut watched = Watched::new(world);
    let world = watched.world.with_tools();
    world.write("given/a", secret('a'));
    world.write(
        "given/all",
        json!({"b": {"c": secret('b')}, "login": password}).to_string(),
    );
    let given = world.path("given").display().to_string();
    world.program(
        "get",
        &format!("cat {given}/$1; cat {given}/$1 >&2; test ! -e {given}/fail"),
    );
    world.config["secrets"] = json!({"each": {"command": ["get", "{key}"]}, "all": {"command": ["get", "all"], "format": "json"}});
    world.config["routers"]["edge"]["credentials"] =
        json!({"source": "secret", "user": "admin", "password": "all:login"});
    world.write("given/state.yaml", FROM_SOURCES);
    watched.run("validate given/state.yaml --show", 0);
    watched.plan("given/state.yaml", 0);
    watched.run("plan given/state.yaml --out plan.json", 0);
    watched.run("apply plan.json --yes --guard always", 0);
    assert_eq!(lab.rows("/ppp/secret")[0].str("password"), secret('b'));
    watched.run(
        "import --menu /snmp --format json --secrets-out given/out.env",
        0,
    );
    watched.run("rollback last --yes --verbose", 0);
    watched.run("doctor", 0);

    watched.world.write(
        "given/key.yaml",
        "/system/note: {note: \"${{ secret('each:a') | wg_public }}\"}",
    );
    watched.plan("given/key.yaml", 1);
    watched
        .world
        .write("given/all", format!("{{\"{}", secret('c')));
    watched.plan("given/state.yaml", 1);
    watched.world.write("given/fail", "");
    watched.plan("given/state.yaml", 1);
    watched.assert_files_clean();
}

#[test]
fn the_key_of_a_certificate_is_in_no_output_no_script_and_no_file() {
    let (world, lab) = world_with("");
    let mut watched = Watched::new(world);
    let state =
        "prune: false\n/certificate: [{name: web, $import: {file: web.pem, key: {env: KEY}}}]
/ip/service: [{name: www-ssl, certificate: web}]\n/system/note: {note: {env: A}}";
    watched.world.write("given/state.yaml", state);
    let (mut key_lines, mut printed) = (Vec::new(), String::new());
    for _ in 0..2 {
        let made = rcgen::generate_simple_self_signed(["edge".to_owned()]).unwrap();
        let key = made.signing_key.serialize_pem();
        key_lines.push(key.lines().nth(2).unwrap().to_owned());
        watched.world.write("given/web.pem", made.cert.pem());
        watched.world.env("KEY", &key).env("A", &secret('a'));
        lab.inject(
            Fault::new(Effect::Refuse(format!("failure: bad {key}")))
                .menu("/file")
                .verb("add")
                .nth(2),
        );
        for (command, code) in [
            ("validate given/state.yaml --show", 0),
            (
                "plan given/state.yaml --verbose --format json --out plan.json",
                0,
            ),
            ("apply plan.json --yes --format json", 1),
            (
                "apply given/state.yaml --yes --verbose --show-scripts --guard always",
                0,
            ),
        ] {
            printed += &watched.run(command, code).to_string();
        }
    }
    printed += &watched
        .run(
            "rollback last --yes --verbose --show-scripts --format json",
            0,
        )
        .to_string();
    for request in lab
        .requests()
        .iter()
        .filter(|request| request.menu != "/file")
    {
        printed += &format!("{:?}", request.arguments);
    }
    for file in walkdir::WalkDir::new(watched.world.path(""))
        .into_iter()
        .flatten()
    {
        printed += &std::fs::read_to_string(file.path()).unwrap_or_default();
    }
    assert!(
        !printed.contains("ENCRYPTED PRIVATE KEY")
            && !key_lines.iter().any(|line| printed.contains(&line[..20]))
    );

    watched.world.env("KEY", &secret('k'));
    watched.plan("given/state.yaml", 1);
    watched.assert_files_clean();
}
