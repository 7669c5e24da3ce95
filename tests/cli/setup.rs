//! The first steps with a router: `init`, `doctor`, `import`, and the reference commands.

use std::io::Write;
use std::process::Stdio;

use insta::assert_snapshot;
use mikromcp::config::{RouterConfig, Transport};
use mikromcp::lab::{DeviceMode, Options, Service};
use serde_json::Value;

use crate::common::{Ran, World, factory, filters, start};

const PASSWORD: &str = "it's #1 $ecret\\n";
const CONFIG: &str = "home/.mikromcp/routers.yaml";

fn init(world: &World, arguments: &str, password: &str) -> Ran {
    let mut child = world
        .command(&format!("init --password-stdin {arguments}"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = writeln!(child.stdin.take().unwrap(), "{password}");
    world.wait(child)
}

#[test]
fn from_an_address_to_an_empty_plan() {
    let _filters = filters();
    let world = World::new();
    let lab = start(Options {
        listen: vec![(Service::WwwSsl, 0), (Service::Www, 0)],
        password: PASSWORD.into(),
        ..factory()
    });
    let [secure, plain] = [Service::WwwSsl, Service::Www]
        .map(|service| format!("127.0.0.1:{}", lab.port(service).unwrap()));
    let unconfirmed = init(&world, &format!("{secure} --format json"), PASSWORD)
        .expect(1)
        .json();
    let shown = unconfirmed["error"]["details"]["fingerprint"]
        .as_str()
        .unwrap();
    assert!(
        init(&world, &format!("{plain} --yes"), PASSWORD)
            .expect(1)
            .stderr
            .contains("--no-tls")
    );
    init(
        &world,
        &format!("{secure} --fingerprint {}", "0".repeat(64)),
        PASSWORD,
    )
    .expect(1);
    init(&world, &format!("{secure} --yes"), "wrong").expect(1);
    assert_eq!(lab.counters().requests, 0);
    assert!(!world.path("home").exists());

    init(
        &world,
        &format!("{secure} --id edge --fingerprint {shown}"),
        PASSWORD,
    )
    .expect(0);
    assert!(world.read(CONFIG).contains(shown) && !world.read(CONFIG).contains("ecret"));
    world.run("import --out edge.yaml").expect(0);
    assert!(
        world
            .run("plan edge.yaml --detailed-exitcode")
            .expect(0)
            .stdout
            .contains("No changes.")
    );
    world.write("edge.yaml", "# mine");
    world.run("import --out edge.yaml").expect(1);
    assert_eq!(world.read("edge.yaml"), "# mine");
    world
        .run("import --out edge.yaml --force --menu /ip/pool")
        .expect(0);
    assert_snapshot!("import", world.read("edge.yaml"));
}

#[test]
fn init_keeps_what_the_file_has() {
    let lab = start(factory());
    let arguments = format!(
        "127.0.0.1:{} --no-tls --transport api --id new",
        lab.port(Service::Api).unwrap()
    );
    let old = "    old: {host: localhost, port: 1, rosVersion: '7', credentials: {source: env},\r\n      tls: {enabled: false, rejectUnauthorized: true}} # kept\r\n";
    let layouts = [
        (
            format!("\u{feff}# Ours.\r\nrouters:\r\n{old}"),
            "\r\n# The default.\r\nstate: [desired]",
        ),
        ("routers:".to_owned(), ""),
        ("# Nothing yet.\n".to_owned(), ""),
    ];
    for (head, tail) in layouts {
        let world = World::new();
        world.write(
            CONFIG,
            format!(
                "{head}{}{tail}",
                if head.ends_with(':') { " {}\n" } else { "" }
            ),
        );
        world.write("home/.mikromcp/.env", "OTHER=1");
        init(&world, &arguments, "lab").expect(0);
        let text = world.read(CONFIG);
        assert!(text.starts_with(&head) && text.ends_with(tail), "{text}");
        assert_eq!(
            world.read("home/.mikromcp/.env"),
            "OTHER=1\nROUTER_NEW_USER='admin'\nROUTER_NEW_PASS='lab'\n"
        );
        world.run("doctor --router new").expect(0);
        init(&world, &arguments, "lab").expect(1);
        assert_eq!(world.read(CONFIG), text);
    }
}

#[test]
fn doctor_names_the_command_for_each_fault() {
    let (mut world, _filters) = (World::new(), filters());
    let secure = || Options {
        listen: vec![(Service::ApiSsl, 0)],
        ..factory()
    };
    let healthy = world
        .router("healthy", Transport::Api, secure())
        .config("", Transport::Api);
    let seed = "/user: [{name: admin, group: read}]".into();
    let home = world.router(
        "home",
        Transport::Rest,
        Options {
            device_mode: DeviceMode::Home,
            seed,
            ..factory()
        },
    );
    home.advance(std::time::Duration::from_hours(3));
    let tls = healthy.tls.clone().map(|tls| mikromcp::config::Tls {
        fingerprint: Some([0; 32]),
        ..tls
    });
    world.add(&RouterConfig {
        id: "replaced".into(),
        tls,
        ..healthy
    });
    let other = start(Options {
        password: "other".into(),
        ..secure()
    });
    world.add(&other.config("stranger", Transport::Api));
    let text = world.run("doctor").expect(1).to_string();
    insta::with_settings!({filters => vec![(r"\d+h(\d+m)?(\d+s)? ahead", "[3h] ahead"), (r"1:\d+", "1:[PORT]"), (r"[0-9a-f]{64}", "[SHA256]")]}, {
        assert_snapshot!("doctor", text);
    });
    let json = world
        .run("doctor --router healthy --format json")
        .expect(0)
        .json();
    assert!(
        json["routers"][0]["checks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|check| check["status"] == "ok")
    );
}

#[test]
fn an_export_is_imported_and_planned_against_with_no_configuration() {
    let (world, _filters) = (World::new(), filters());
    world.write(
        "edge.rsc",
        "# 2026-01-02 03:04:05 by RouterOS 7.20\n/ip pool\nadd name=dhcp ranges=192.0.2.10-192.0.2.99\n:put hi\n",
    );
    let imported = world.run("import edge.rsc").expect(0);
    assert!(imported.stderr.contains("NOT_IMPORTED"));
    world.write("edge.yaml", &imported.stdout);
    world
        .run("plan edge.yaml --against edge.rsc --detailed-exitcode")
        .expect(0);
    world.write("edge.yaml", imported.stdout.replace(".99", ".50"));
    assert_snapshot!(
        "against",
        world
            .run("plan edge.yaml --against edge.rsc --detailed-exitcode")
            .expect(2)
    );

    world.write(
        "named.yaml",
        "/system/identity:\n  name: ${{ router.id }}-ap",
    );
    assert!(
        world
            .run("plan named.yaml --against edge.rsc")
            .expect(1)
            .stderr
            .contains("MISSING_ROUTER_ID")
    );
    assert!(
        world
            .run("plan named.yaml --against edge.rsc --router riga")
            .expect(0)
            .stdout
            .contains("riga-ap")
    );
}

#[test]
fn the_schema_takes_examples_and_imports_and_refuses_slips() {
    let world = World::new();
    let schema = jsonschema::validator_for(&world.run("schema").expect(0).json()).unwrap();
    let examples = walkdir::WalkDir::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/desired-state"
    ))
    .into_iter()
    .flatten();
    let examples = examples.filter(|file| file.path().extension().is_some_and(|it| it == "yaml"));
    let mut states: Vec<_> = examples
        .map(|file| std::fs::read_to_string(file.path()).unwrap())
        .collect();
    states.retain(|text| text.contains("\n/"));
    assert!(states.len() >= 3);
    states.push(world.run("import --lab").expect(0).stdout);
    let faults = |text: &str| -> Vec<String> {
        let state: Value =
            serde_yaml::from_str(text).unwrap_or_else(|cause| panic!("{cause}\n{text}"));
        schema
            .iter_errors(&state)
            .map(|fault| fault.to_string())
            .collect()
    };
    for text in &states {
        assert_eq!(faults(text), [""; 0]);
    }
    for slip in [
        "/ip/pool: [{nmae: a}]",
        "/ip/firewall/filter: [{chain: input, action: dorp}]",
        "/system/identity: []",
        "prun: true",
    ] {
        assert!(!faults(slip).is_empty(), "{slip}");
    }
}

#[test]
fn explain_knows_menus_fields_and_codes() {
    let _filters = filters();
    let world = World::new();
    let topics = [
        "/ip/pool",
        "ip firewall filter.connection-state",
        "LOCKOUT",
        "http_401",
        "/ip/pool.range",
        "/ip/adress",
    ];
    assert_snapshot!(
        "explain",
        topics
            .map(|topic| world.run(&format!("explain {topic}")).to_string())
            .join("\n")
    );
    assert!(world.run("explain").expect(0).stdout.lines().count() > 441);
    assert!(
        world
            .run("completions bash")
            .expect(0)
            .stdout
            .contains("--allow-mass-removal")
    );
}
