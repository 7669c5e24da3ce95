//! Secrets that commands print: `secrets:` in routers.yaml, `{secret:}`, `secret()` and `wg_public`.

use mikromcp::config::Transport;
use serde_json::{Value, json};

use super::{on_router, world_with};
use crate::common::tools::{self, assert_ended, eventually};
use crate::common::{World, blank, signal};
use crate::mcp::harness::{Generation, Served};

/// Defines the source `name`, whose program notes each of its runs and then does `script`.
fn source(world: &mut World, name: &str, script: &str, settings: Value) {
    let runs = world.path("runs");
    world.write("runs", "");
    world.with_tools().program(
        name,
        &format!("echo {name} \"$@\" >> {}\n{script}", runs.display()),
    );
    world.config["secrets"][name] = settings;
}

fn for_each_key(world: &mut World, name: &str, script: &str) {
    source(world, name, script, json!({"command": [name, "{key}"]}));
}

fn of_json(world: &mut World, name: &str, secrets: &Value) {
    world.write(&format!("home/.mikromcp/{name}.json"), secrets.to_string());
    source(
        world,
        name,
        &format!("cat {name}.json"),
        json!({"command": [name], "format": "json"}),
    );
}

/// The runs since the last look, sorted.
fn runs(world: &World) -> Vec<String> {
    let mut runs: Vec<String> = world.read("runs").lines().map(String::from).collect();
    world.write("runs", "");
    runs.sort();
    runs
}

/// The first error of a command that must fail.
fn refusal(world: &World, state: &str) -> String {
    world.write("state.yaml", state);
    let ran = world.run("apply state.yaml --yes").expect(1);
    let mut lines = ran.stderr.lines().filter(|line| line.starts_with("error["));
    lines.next().unwrap_or_else(|| panic!("{ran}")).to_owned()
}

#[test]
fn a_command_runs_once_for_each_key_and_only_where_it_is_needed() {
    let mut world = World::new();
    let labs = ["a", "b", "c"].map(|id| world.router(id, Transport::Api, blank()));
    for_each_key(&mut world, "each", "echo \"of $1\"");
    of_json(
        &mut world,
        "all",
        &json!({"a": {"pin": 1}, "b": {"pin": "two"}, "login": "lab"}),
    );
    for_each_key(&mut world, "unneeded", "exit 1");
    for (id, password) in [
        ("a", "all:login"),
        ("b", "all:login"),
        ("c", "unneeded:{id}"),
    ] {
        world.config["routers"][id]["credentials"] =
            json!({"source": "secret", "user": "admin", "password": password});
    }
    world.write(
        "state.yaml",
        r#"
vars: {unused: "${{ secret('unneeded:var') }}"}
/ppp/secret:
  - {name: shared, password: {secret: "each:shared"}}
  - {name: own, password: {secret: "all:${{ router.id }}.pin"}, comment: "is ${{ secret('each:' ~ router.id) | upper }}"}
  - {name: never, password: {secret: "unneeded:row"}, $if: router.id == "c"}
"#,
    );
    let applied = world
        .run("apply state.yaml --router a --router b --yes")
        .expect(0);
    assert!(
        applied.stdout.contains("comment=\"is (secret)\""),
        "{applied}"
    );
    assert_eq!(runs(&world), ["all", "each a", "each b", "each shared"]);
    let seen = labs[..2].iter().map(|lab| {
        let own = lab
            .rows("/ppp/secret")
            .into_iter()
            .find(|row| row.str("name") == "own")
            .unwrap();
        ["password", "comment"].map(|name| own.str(name).to_owned())
    });
    assert_eq!(Vec::from_iter(seen), [["1", "is OF A"], ["two", "is OF B"]]);
}

#[test]
fn the_secrets_of_one_sops_file_take_one_run() {
    read_from_one_sops_file(200);
}

#[test]
#[ignore = "sops takes half a minute for a file of this size"]
fn twenty_thousand_secrets_of_one_sops_file_take_one_run() {
    read_from_one_sops_file(20_000);
}

fn read_from_one_sops_file(count: usize) {
    if tools::lacks(&["sops", "age-keygen"]) {
        return;
    }
    let mut world = World::new();
    world.router("edge", Transport::Api, blank());
    let passwords: Value = (0..count)
        .map(|number| (format!("user{number}"), format!("word{number}")))
        .collect();
    world.write("plain.json", json!({"pppoe": passwords}).to_string());
    let key = world.path("age.key");
    world.env("SOPS_AGE_KEY_FILE", key.to_str().unwrap());
    let command = [
        "counted",
        "decrypt",
        "--output-type",
        "json",
        "secrets.json",
    ];
    source(
        &mut world,
        "counted",
        "exec sops \"$@\"",
        json!({"command": command, "format": "json"}),
    );
    world.shell("age-keygen -o age.key; sops encrypt --age $(age-keygen -y age.key) plain.json > home/.mikromcp/secrets.json");
    let row = "{$each: range(COUNT), name: 'user${{ item }}', password: {secret: 'counted:pppoe.user${{ item }}'}}";
    let row = row.replace("COUNT", &count.to_string());
    world.write("state.yaml", format!("/ppp/secret: [{row}]"));
    let validated = world.run("validate state.yaml").expect(0);
    let summary = validated.stdout.replace(',', "");
    assert!(summary.contains(&format!("{count} rows")), "{validated}");
    assert_eq!(runs(&world).len(), 1);
}

#[test]
fn a_source_that_fails_is_named_with_its_key_and_nothing_is_written() {
    let (mut world, lab) = world_with("");
    for_each_key(
        &mut world,
        "failing",
        "echo hunter2; echo hunter2 >&2; exit 3",
    );
    for_each_key(&mut world, "silent", "echo hunter2 >&2");
    of_json(&mut world, "json", &json!({"other": "hunter2"}));
    source(
        &mut world,
        "broken",
        "echo '{\"hunter2\": '",
        json!({"command": ["broken"], "format": "json"}),
    );
    source(
        &mut world,
        "whole",
        "echo '{\"a\": \"hunter2\"}'",
        json!({"command": ["whole"]}),
    );
    world.config["secrets"]["absent"] = json!({"command": ["no-such-program", "{key}"]});
    let mut errors = Vec::new();
    for name in [
        "failing", "silent", "json", "broken", "whole", "absent", "jsno",
    ] {
        let state = format!(
            "/system/identity: {{name: x}}\n/ppp/secret: [{{name: a, password: {{secret: '{name}:a'}}}}]"
        );
        errors.push(refusal(&world, &state));
        let shown = world
            .run("plan state.yaml --format json --verbose")
            .to_string();
        assert!(!shown.contains("hunter2"), "{shown}");
    }
    errors.push(refusal(
        &world,
        "/system/note: {note: \"${{ secret('json:other') ~ secret('json:a') }}\"}",
    ));
    let _filters = crate::common::filters();
    insta::assert_snapshot!(errors.join("\n"), @"
    error[MISSING_SECRET]: the secret source `failing` gave nothing for the key `a`: `failing` failed with exit status: 3 (router edge)
    error[MISSING_SECRET]: the secret source `silent` gave nothing for the key `a`: its command printed nothing (router edge)
    error[MISSING_SECRET]: the secret source `json` gave nothing for the key `a`: its output has no such key, or an empty value there (router edge)
    error[MISSING_SECRET]: the secret source `broken` gave nothing for the key `a`: its output is not a JSON object (router edge)
    error[MISSING_SECRET]: the secret source `whole` gave nothing for the key `a`: its command has no `{key}`, so its whole output would be the secret of every key (router edge)
    error[MISSING_SECRET]: the secret source `absent` gave nothing for the key `a`: `no-such-program` cannot be started: No such file or directory (router edge)
    error[VALIDATION_ERROR]: the reference to a secret names no source that routers.yaml has
    error[MISSING_SECRET]: the secret source `json` gave nothing for the key `a`: its output has no such key, or an empty value there (router edge)
    ");
    assert_eq!(lab.counters().writes, 0);
}

#[test]
fn an_optional_secret_may_be_missing_but_its_source_must_work() {
    let (mut world, lab) =
        world_with("/ppp/secret/add name=a password=kept comment=\"pin 1234 end\"");
    of_json(&mut world, "json", &json!({}));
    for_each_key(&mut world, "failing", "exit 1");
    let state = "/ppp/secret: [{name: a, password: {secret: 'json:a', optional: true}, comment: \"pin ${{ secret('json:b', optional=true) }} end\"}]";
    world.write("state.yaml", state);
    world.run("drift state.yaml").expect(0);
    assert!(refusal(&world, &state.replace("json:a", "failing:a")).contains("MISSING_SECRET"));
    assert_eq!(on_router(&lab, "/ppp/secret", "password"), "kept");
}

#[test]
fn a_source_that_hangs_is_waited_for_once_and_ended_with_its_children() {
    let (mut world, _lab) = world_with("");
    let ids = world.path("ids");
    let script = format!("sleep 600 & echo $$ $! >> {}; wait", ids.display());
    source(
        &mut world,
        "slow",
        &script,
        json!({"command": ["slow", "{key}"], "timeout": "1s"}),
    );
    let state = "/ppp/secret: [{$each: range(5), name: 'u${{ item }}', password: {secret: 'slow:k${{ item }}'}}]";
    insta::assert_snapshot!(refusal(&world, state), @"error[MISSING_SECRET]: the secret source `slow` gave nothing for the key `k0`: `slow` had not ended after 1s (router edge, item 1)");
    assert_eq!(runs(&world), ["slow k0"]);
    assert_ended(&world.read("ids"));

    world.config["secrets"]["slow"]["timeout"] = "10m".into();
    world.write("ids", "");
    let child = world.spawn("plan state.yaml");
    eventually("the source was not run", || {
        world.read("ids").ends_with('\n')
    });
    signal(child.id(), "KILL");
    world.wait(child);
    assert_ended(&world.read("ids"));
}

#[test]
fn a_state_chooses_neither_an_option_nor_a_login() {
    let (mut world, _lab) = world_with("");
    for_each_key(&mut world, "store", "echo lab");
    world.config["secrets"]["alias"] = world.config["secrets"]["store"].clone();
    let credentials =
        json!({"source": "secret", "user": "store:other/user", "password": "store:other/password"});
    world.config["routers"]["other"] = json!({"host": "127.0.0.1", "credentials": credentials});
    world.env("MIKROMCP_DEFAULT_ROUTER", "edge");
    for (reference, words) in [
        ("store:--help", "cannot take"),
        ("store:a -o", "cannot take"),
        ("store:a;id", "cannot take"),
        ("store:$(id)", "cannot take"),
        ("store:", "cannot take"),
        ("store:x/../other/password", "cannot take"),
        ("store:other//password", "cannot take"),
        ("store:other/password?x", "cannot take"),
        ("store:other/password", "credentials"),
        ("store:other/user", "credentials"),
        ("store:/Other/Password", "credentials"),
        ("alias:other/password", "credentials"),
        ("hunter2", "is not `source:key`"),
    ] {
        for value in [
            format!("{{secret: '{reference}'}}"),
            format!("\"${{{{ secret('{reference}') }}}}\""),
        ] {
            let error = refusal(&world, &format!("/system/note: {{note: {value}}}"));
            assert!(error.contains(words), "{value}: {error}");
        }
    }
    let error = refusal(
        &world,
        "secrets: {mine: {command: [id]}}\n/system/note: {note: {secret: 'mine:a'}}",
    );
    assert!(error.contains("`secrets`"), "{error}");
    assert_eq!(runs(&world), [""; 0]);
}

#[test]
fn mistakes_in_routers_yaml_are_listed_without_their_values() {
    let world = World::new();
    world.write(
        "routers.yaml",
        r#"
secrets:
  a: {command: []}
  b: {command: ["{key}"]}
  c: {command: [get, "--{key}"]}
  d: {command: get it, format: yaml, timeout: soon}
  "e:f": {command: [get]}
routers:
  one: {host: 192.0.2.1, credentials: {source: secret, user: admin, password: hunter2}}
  two: {host: 192.0.2.2, credentials: {source: secret, user: admin, password: "hunter:2"}}
  three: {host: 192.0.2.3, credentials: {source: env, envPrefix: A, password: hunter2}}
  four: {host: 192.0.2.4, credentials: {source: secret}}
"#,
    );
    let ran = world.run("doctor --config routers.yaml").expect(1);
    assert!(!ran.to_string().contains("hunter"), "{ran}");
    let errors: Vec<&str> = ran
        .stderr
        .lines()
        .filter(|line| line.starts_with("error["))
        .collect();
    insta::assert_snapshot!(errors.join("\n"), @"
    error[INVALID_CONFIG]: `secrets.a.command` is empty
    error[INVALID_CONFIG]: `secrets.b.command` lets a key choose the program or an option
    error[INVALID_CONFIG]: `secrets.c.command` lets a key choose the program or an option
    error[INVALID_CONFIG]: `secrets.d.command` must be a list, but is a single value
    error[INVALID_CONFIG]: `secrets.d.format` must be one of `text`, `first-line`, `json`
    error[INVALID_CONFIG]: `secrets.d.timeout` is not a time
    error[INVALID_CONFIG]: `secrets.e:f` cannot be the name of a source
    error[INVALID_CONFIG]: `routers.one.credentials.password` is not `source:key`
    error[INVALID_CONFIG]: `routers.two.credentials.password` names no source that routers.yaml has
    error[INVALID_CONFIG]: `routers.three.credentials.password` needs `source: secret`
    error[INVALID_CONFIG]: `routers.four.credentials.user` is missing
    error[INVALID_CONFIG]: `routers.four.credentials.password` is missing
    ");
}

#[test]
fn vault_credentials_come_from_the_source_of_that_name() {
    let (mut world, _lab) = world_with("");
    world.config["routers"]["edge"]["credentials"] =
        json!({"source": "vault", "vaultPath": "routers/{id}"});
    assert!(refusal(&world, "/system/identity: {name: a}").contains("VAULT_NOT_SUPPORTED"));

    let entry = r#"echo '{"username": "admin", "password": "lab"}'"#;
    source(
        &mut world,
        "vault",
        entry,
        json!({"command": ["vault", "{key}"], "format": "json"}),
    );
    world.run("plan state.yaml").expect(0);
    assert_eq!(runs(&world), ["vault routers/edge"]);

    for_each_key(
        &mut world,
        "vault",
        "case $1 in */username) echo admin;; *) echo lab;; esac",
    );
    world.run("plan state.yaml").expect(0);
    assert_eq!(
        runs(&world),
        ["vault routers/edge/password", "vault routers/edge/username"]
    );

    for_each_key(&mut world, "vault", "exit 2");
    insta::assert_snapshot!(refusal(&world, "/system/identity: {name: a}"), @"error[MISSING_CREDENTIALS]: the credentials of router `edge` are not known: the secret source `vault` gave nothing for the key `routers/edge/username`: `vault` failed with exit status: 2");
}

#[test]
fn a_server_asks_again_in_each_call_and_never_for_an_inline_state() {
    let (mut world, lab) = world_with("");
    of_json(
        &mut world,
        "json",
        &json!({"login": "wrong", "note": "first"}),
    );
    world.config["routers"]["edge"]["credentials"] =
        json!({"source": "secret", "user": "admin", "password": "json:login"});
    world.write(
        "given/state.yaml",
        "/system/note: {note: {secret: 'json:note'}}",
    );
    let (_served, client) =
        Served::stdio(&world, "--state-dir given").connect("", Generation::Initialize);
    assert!(
        client
            .call("plan_changes", json!({"path": "state.yaml"}))
            .is_error
    );

    world.write(
        "home/.mikromcp/json.json",
        json!({"login": "lab", "note": "second"}).to_string(),
    );
    let plan = client.call("plan_changes", json!({"path": "state.yaml"}));
    let applied = client.call("apply_plan", json!({"planId": plan.data["planId"]}));
    assert!(!applied.is_error, "{plan}\n{applied}");
    assert_eq!(on_router(&lab, "/system/note", "note"), "second");

    for value in [
        json!({"secret": "json:note"}),
        json!("${{ secret('json:note') }}"),
    ] {
        let refused = client.call(
            "plan_changes",
            json!({"desiredState": {"/system/note": {"note": value}}}),
        );
        assert!(
            refused.data["status"] == "would_fail"
                && refused.text.contains("an inline state cannot use"),
            "{refused}"
        );
    }
}

/// The keys of Alice in RFC 7748.
const PRIVATE: &str = "dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo=";
const PUBLIC: &str = "hSDwCYkwp1R0i33ctD73Wg2/Og0mOBr066SpjqqbTmo=";

#[test]
fn a_public_key_is_shown_and_nothing_else_of_its_secret() {
    let (mut world, _lab) = world_with("");
    world.env("KEY", PRIVATE).env("OTHER", "hunter2");
    for (expression, shown) in [
        ("env('KEY') | wg_public", PUBLIC),
        ("wg_public(env('KEY'))", PUBLIC),
        ("key | trim | wg_public", PUBLIC),
        ("(key | wg_public) ~ env('OTHER')", "(secret)"),
        ("key | upper", "(secret)"),
    ] {
        world.write("state.yaml", format!("vars: {{key: \"${{{{ env('KEY') }}}}\"}}\n/system/note: {{note: \"${{{{ {expression} }}}}\"}}"));
        let state = world.run("validate state.yaml --show").expect(0).stdout;
        assert!(
            state.contains(shown) && !state.contains(PRIVATE),
            "{expression}: {state}"
        );
    }
    let error = refusal(
        &world,
        "/system/note: {note: \"${{ env('OTHER') | wg_public }}\"}",
    );
    assert!(error.contains("no WireGuard key"), "{error}");
    let error = refusal(
        &world,
        "/system/note: {note: \"${{ env('UNSET', optional=true) | wg_public }}\"}",
    );
    assert!(error.contains("MISSING_SECRET"), "{error}");
}

#[test]
fn a_router_is_rebuilt_on_a_blank_one_with_its_secrets() {
    let mut world = World::new();
    let dead = world.router("edge", Transport::Rest, blank());
    dead.edit(
        r#"/interface/wireguard/add name=wg0 listen-port=13231
/interface/wireguard/peers/add name=far interface=wg0 allowed-address=10.9.0.2/32 preshared-key=auto public-key="hSDwCYkwp1R0i33ctD73Wg2/Og0mOBr066SpjqqbTmo="
/ppp/secret/add name=ann password="it's \"\$HOME\" `id` # \\n"
/ppp/secret/add name=bob password=" two\r\nlines "
/snmp/community/add name=hunter2 addresses=192.0.2.0/24
/ip/dns/set use-doh-server="https://me:hunter3@dns.example/q"
/system/script/add name=alert source=":local password \"hunter4\"\n:put 1""#,
    )
    .unwrap();
    let imported = world
        .run("import --out edge.yaml --secrets-out edge.env")
        .expect(0);
    assert!(!(imported.to_string() + &world.read("edge.yaml")).contains("hunter"));
    assert!(
        imported.stderr.contains("EDGE_USER_ADMIN_PASSWORD"),
        "{imported}"
    );
    let mode = std::os::unix::fs::PermissionsExt::mode(
        &world.path("edge.env").metadata().unwrap().permissions(),
    );
    assert_eq!(mode & 0o777, 0o600);
    world.run("import --secrets-out edge.env").expect(1);
    world
        .run("import --out same --secrets-out ./same")
        .expect(1);
    world.run("import --secrets-out edge.env --force").expect(0);

    // The file is read alike by a shell, and by mikromcp as its own `.env`.
    let by_shell = world.router("edge", Transport::Api, blank());
    world
        .with_tools()
        .shell("set -a; . ./edge.env; set +a; mikromcp apply edge.yaml --yes");
    assert_eq!(by_shell.dump(), dead.dump());
    let as_own = world.router("edge", Transport::Rest, blank());
    world.write("home/.mikromcp/.env", world.read("edge.env"));
    world.run("apply edge.yaml --yes").expect(0);
    assert_eq!(as_own.dump(), dead.dump());
}

#[test]
fn what_a_rebuild_would_lack_is_said_at_the_import_and_once_by_the_plan() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, blank());
    lab.edit("/certificate/add name=vpn common-name=vpn\n/user/add name=noc group=read password=x")
        .unwrap();
    let imported = world.run("import --out edge.yaml --secrets-out edge.env");
    let said = imported.expect(0).stderr;
    assert!(said.contains("would lack 1 certificate") && said.contains("EDGE_USER_NOC_PASSWORD"));
    world.router("edge", Transport::Rest, blank());
    let refused = world.run("plan edge.yaml").expect(1).stderr;
    assert_eq!(refused.matches("error[").count(), 1, "{refused}");
}

#[test]
fn a_secret_is_never_the_key_of_a_mapping() {
    let (mut world, _lab) = world_with("");
    world.env("PW", "Zq-one");
    for key in ["env('PW')", "env('PW') | upper", "'a' ~ pw", "[pw] | first"] {
        let vars =
            format!("vars:\n  pw: ${{{{ env('PW') }}}}\n  m: \"${{{{ {{({key}): 1}} }}}}\"\n");
        let refused = refusal(
            &world,
            &(vars + "/system/note: {note: '${{ m | list | first }}'}"),
        );
        assert!(
            refused.contains("a secret cannot be the key of a mapping"),
            "{refused}"
        );
    }
}

#[test]
fn a_file_of_secrets_keeps_all_that_the_import_has_no_value_for() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, blank());
    lab.edit("/ppp/secret/add name=ann password=new").unwrap();
    let file = "home/.mikromcp/.env";
    world.write(
        file,
        "# Logins\nCORE_PASS=\"it's\"\nEDGE_PPP_SECRET_ANN_PASSWORD=old # ticket 7\nEDGE_USER_ADMIN_PASSWORD=typed\n",
    );
    let imported = world
        .run(&format!("import --secrets-out {file} --force"))
        .expect(0);
    assert!(!imported.stderr.contains("incomplete"), "{imported}");
    assert_eq!(
        world.read(file),
        "# Logins\nCORE_PASS=\"it's\"\nEDGE_PPP_SECRET_ANN_PASSWORD='new' # ticket 7\nEDGE_USER_ADMIN_PASSWORD=typed\n"
    );
    world.write("notes", "no variables");
    world.run("import --secrets-out notes --force").expect(1);
    assert_eq!(world.read("notes"), "no variables");
}

#[test]
fn an_agent_that_holds_the_output_open_is_not_waited_for() {
    let (mut world, lab) = world_with("");
    let (stay, settings) = (
        world.path("stay"),
        json!({"command": ["agent"], "timeout": "20s"}),
    );
    world.write("stay", "");
    let script = format!(
        "(while [ -e {} ]; do sleep 0.1; done) &\necho Zq-one",
        stay.display()
    );
    source(&mut world, "agent", &script, settings);
    world.write(
        "state.yaml",
        "/ppp/secret: [{name: ann, password: {secret: 'agent:k'}}]",
    );
    world.run("apply state.yaml --yes").expect(0);
    assert_eq!(lab.rows("/ppp/secret")[0].str("password"), "Zq-one");
}

#[test]
fn a_server_asks_again_for_a_password_that_was_refused_in_any_tool() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, blank());
    world.router("other", Transport::Rest, blank());
    let store = |world: &World, password: &str| {
        world.write(
            "home/.mikromcp/store.json",
            json!({"edge": password}).to_string(),
        );
    };
    of_json(&mut world, "store", &json!({"edge": lab.login().password}));
    world.config["routers"]["edge"]["credentials"] =
        json!({"source": "secret", "user": "admin", "password": "store:edge"});
    world.write("state/a.yaml", "/system/note: {note: a}");
    let client = Served::client(&world, "--state-dir state");
    for (tool, mut arguments) in [
        ("check_router_health", json!({})),
        ("check_drift", json!({})),
        ("read_status", json!({"menus": ["/ip/pool"]})),
        ("plan_changes", json!({"path": "."})),
    ] {
        arguments["routerIds"] = json!(["*"]);
        let is_refused = || {
            client
                .call(tool, arguments.clone())
                .text
                .contains("HTTP_401")
        };
        assert!(!is_refused(), "{tool}");
        lab.edit(&format!("/user set admin password={tool}"))
            .unwrap();
        store(&world, tool);
        assert!(is_refused() && !is_refused(), "{tool}");
    }
}
