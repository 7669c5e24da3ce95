//! The files that users hand us, saved as people and their programs save them.

use mikromcp::config::Transport;
use mikromcp::lab::{Options, Service};

use crate::common::{Ran, World, blank};

const POOL: &str = "/ip/pool: [{name: a, ranges: 192.0.2.1}]\n";
const OTHER_POOL: &str = "{\"/ip/pool\": [{\"name\": \"b\", \"ranges\": \"192.0.2.2\"}]}\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(unit)
        .collect()
}

/// `text` with each byte order mark.
fn marked(text: &str) -> [Vec<u8>; 3] {
    [
        format!("\u{feff}{text}").into(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ]
}

fn show(files: &[(&str, &[u8])]) -> Ran {
    let world = World::new();
    for (name, content) in files {
        world.write(&format!("state/{name}"), content);
    }
    world.run("validate state --show")
}

fn beside_a_pool(name: &str, content: &str) -> Ran {
    show(&[("a.yaml", POOL.as_bytes()), (name, content.as_bytes())])
}

#[track_caller]
fn assert_refused(ran: Ran, words: &str) {
    assert!(
        ran.code == Some(1) && ran.stderr.contains(words),
        "{words}\n{ran}"
    );
}

#[test]
fn an_empty_state_file_is_an_error() {
    for content in ["", " \r\n\n", "# to do\n", "\u{feff}", "---\n", "null\n"] {
        assert_refused(beside_a_pool("b.yaml", content), "b.yaml is empty");
    }
    assert_refused(beside_a_pool("b.json", ""), "b.json is empty");
    assert_refused(
        beside_a_pool("roles/routers.yaml", ""),
        "routers.yaml is empty",
    );
    let computed = b"vars: {own: '${{ data(\"sites/\" ~ router.id ~ \".yaml\") }}'}";
    assert_refused(
        show(&[("a.yaml", computed), ("sites/shared.yaml", b"")]),
        "shared.yaml is empty",
    );
    beside_a_pool("b.yaml", "{}").expect(0);

    let world = World::new();
    world.write("state/a.yaml", POOL);
    world.write("unmounted/.keep", "");
    assert_refused(
        world.run("validate state unmounted"),
        "there is no state file in unmounted",
    );
}

#[test]
fn a_file_that_declares_menus_is_read_or_reported() {
    for name in [
        "b.json",
        "B.JSON",
        "roles/routers.yaml",
        "roles/identities.yaml",
    ] {
        assert!(
            beside_a_pool(name, OTHER_POOL)
                .expect(0)
                .stdout
                .contains("192.0.2.2"),
            "{name}"
        );
    }
    let named = b"/system/identity: {name: '${{ site }}'}";
    assert!(
        show(&[
            ("a.yaml", named),
            ("v.json", br#"{"vars": {"site": "riga"}}"#)
        ])
        .expect(0)
        .stdout
        .contains("riga")
    );

    assert_refused(beside_a_pool("b.json", &OTHER_POOL[..20]), "b.json");
    for name in ["b.yaml.txt", "b.yam", "b.ymal", "b.jsonc", "b"] {
        assert_refused(
            beside_a_pool(name, OTHER_POOL),
            "declares menus, but its name",
        );
    }
    let reader = b"vars: {b: '${{ data(\"b.yaml\") }}'}";
    assert_refused(
        show(&[("a.yaml", reader), ("b.yaml", POOL.as_bytes())]),
        "is also read by `data()`",
    );
}

#[test]
fn a_file_that_is_clearly_no_state_is_passed_over() {
    let alone = show(&[("a.yaml", POOL.as_bytes())]).expect(0).stdout;
    for (name, content) in [
        ("package.json", r#"{"name": "x", "vars": {}}"#),
        ("list.json", "[1]"),
        (
            "state.schema.json",
            r#"{"$schema": "x", "properties": {"/ip/pool": {}}}"#,
        ),
        ("routers.yaml", "routers: {}"),
        ("notes.txt", "/etc/hosts: see there"),
        ("README.md", OTHER_POOL),
        ("b.yaml.bak", OTHER_POOL),
        ("b.yaml~", OTHER_POOL),
        (".b.yaml", OTHER_POOL),
    ] {
        assert_eq!(
            beside_a_pool(name, content).expect(0).stdout,
            alone,
            "{name}"
        );
    }
}

#[cfg(unix)]
#[test]
fn our_own_output_is_not_an_empty_state() {
    let world = World::new();
    world.write("a.yaml", POOL);
    let report = std::fs::File::create(world.path("report.json")).unwrap();
    world
        .wait(
            world
                .command("validate . --format json")
                .stdout(report)
                .spawn()
                .unwrap(),
        )
        .expect(0);
}

#[test]
fn a_password_is_never_taken_in_part() {
    for typed in ["&Zq7 Secret", "Zq7 #Secret", ">", "[Zq7Secret]"] {
        let ran = beside_a_pool(
            "b.yaml",
            &format!("/ppp/secret:\n  - name: a\n    password: {typed}\n"),
        );
        assert!(
            !ran.stderr.contains("Zq7") && !ran.stderr.contains("Secret"),
            "{ran}"
        );
        assert_refused(ran, "in quotes");
    }
}

#[test]
fn states_and_their_data_read_the_same_with_any_byte_order_mark() {
    let state = "/ip/pool:
  - {$each: data('d.csv') , name: 'csv-${{ item.name }}'}
  - {$each: data('d.json'), name: 'json-${{ item }}'}
  - {$each: data('d.yaml'), name: 'yaml-${{ item }}'}
  - {$each: lines('d.txt'), name: 'line-${{ item }}'}
";
    let files = [
        ("a.yaml", state),
        ("b.json", OTHER_POOL),
        ("d.csv", "name,rate\nRīga,5\n"),
        ("d.json", "[\"Rīga\"]\n"),
        ("d.yaml", "- Rīga\n"),
        ("d.txt", "Rīga\n"),
    ];
    let clean = show(&files.map(|(name, text)| (name, text.as_bytes())))
        .expect(0)
        .stdout;
    assert_eq!(clean.matches("-Rīga").count(), 4, "{clean}");
    for form in 0..3 {
        let saved = files.map(|(name, text)| (name, marked(text)[form].clone()));
        assert_eq!(
            show(&saved.each_ref().map(|(name, bytes)| (*name, &bytes[..])))
                .expect(0)
                .stdout,
            clean
        );
    }
}

#[test]
fn the_configuration_and_a_secret_read_the_same_with_any_byte_order_mark() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    world.config["routers"]["edge"]["credentials"]["envPrefix"] = "EDGE".into();
    let routers = std::mem::take(&mut world.config).to_string();
    world.write(
        "a.yaml",
        "/ppp/secret: [{name: a, password: {file: password.txt}}]",
    );
    world.env("MIKROMCP_STDIO_IDENTITY", "ci");
    for form in 0..3 {
        let identities = format!(
            "identities:\n  ci: {{token: '$2b$04${}', role: admin}}\n",
            ".".repeat(53)
        );
        world.write("home/.mikromcp/identities.yaml", &marked(&identities)[form]);
        world.write("home/.mikromcp/routers.yaml", &marked(&routers)[form]);
        world.write(
            "home/.mikromcp/.env",
            &marked("EDGE_USER=admin\nEDGE_PASS=lab\n")[form],
        );
        world.write("password.txt", &marked(&format!("pärole{form}\n"))[form]);
        world.run("apply a.yaml --yes").expect(0);
        assert_eq!(
            lab.rows("/ppp/secret")[0].str("password"),
            format!("pärole{form}")
        );
        world.run("serve").expect(0);
    }
}

#[test]
fn a_saved_plan_reads_the_same_with_any_byte_order_mark() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    world.write("a.yaml", POOL);
    world.run("plan a.yaml --out plan.json").expect(0);
    world.write("cut.json", world.read("plan.json").trim_end_matches('}'));
    assert_refused(
        world.run("apply cut.json --yes"),
        "a saved plan that was cut short",
    );
    for saved in marked(&world.read("plan.json")) {
        world.write("plan.json", saved);
        world.run("apply plan.json --yes").expect(0);
    }
    assert_eq!(lab.rows("/ip/pool").len(), 1);
}

#[test]
fn a_secret_of_one_line_is_never_set_with_invisible_characters_after_it() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    world.write(
        "a.yaml",
        "/ppp/secret: [{name: a, password: {file: password.txt}}]",
    );
    for (saved, meant) in [
        ("one\r", "one"),
        ("two\r\n\r\n", "two"),
        ("three\n  \n", "three"),
        ("a \nb\n\n", "a \nb\n"),
    ] {
        world.write("password.txt", saved);
        world.run("apply a.yaml --yes").expect(0);
        assert_eq!(lab.rows("/ppp/secret")[0].str("password"), meant);
    }
    world.write("password.txt", "four \r\n");
    assert_refused(world.run("apply a.yaml --yes"), "ends in a space");
}

#[test]
fn a_ca_file_is_read_however_it_was_saved() {
    let mut world = World::new();
    world.router(
        "edge",
        Transport::Rest,
        Options {
            listen: vec![(Service::WwwSsl, 0)],
            ..blank()
        },
    );
    world.config["routers"]["edge"]["tls"] = serde_json::json!({"enabled": true, "rejectUnauthorized": true, "ca": world.path("ca.pem")});
    world.write("ca.pem", "no certificate");
    assert_refused(
        world.run("import --menu /ip/pool"),
        "holds no PEM certificate",
    );
    let pem = rcgen::generate_simple_self_signed(["other.example".into()])
        .unwrap()
        .cert
        .pem();
    let (indented, noted) = (
        format!("  {}", pem.replace('\n', "\n  ")),
        [b"Soci\xE9t\xE9\n", pem.as_bytes()].concat(),
    );
    for saved in marked(&pem).into_iter().chain([indented.into(), noted]) {
        world.write("ca.pem", saved);
        // Only a file that was understood gets as far as finding that this is not the router's authority.
        assert_refused(
            world.run("import --menu /ip/pool"),
            "failed the TLS handshake",
        );
    }
}

#[test]
fn a_code_page_is_never_guessed() {
    let feed = b"/ip/pool: [{$each: lines('d.txt'), name: '${{ item }}'}]";
    let with_feed = |content: &[u8]| show(&[("a.yaml", feed), ("d.txt", content)]);
    assert_eq!(
        with_feed(b"# \xA9 2026\none ; caf\xE9\n").expect(0).stdout,
        with_feed(b"one\n").stdout
    );
    assert_refused(with_feed(b"one\ncaf\xE9\n"), "d.txt:2");
    assert_refused(with_feed(b"o\0n\0e\0"), "d.txt is not UTF-8 text");
    assert_refused(queues(b"name,rate\ncaf\xE9,5\n"), "s.csv is not UTF-8 text");
    let secret = b"/ppp/secret: [{name: a, password: {file: p.txt}}]";
    assert_refused(
        show(&[("a.yaml", secret), ("p.txt", b"p\0w\0")]),
        "p.txt is not UTF-8 text",
    );
}

fn queues(csv: &[u8]) -> Ran {
    let state = b"/queue/simple: [{$each: data('s.csv'), name: '${{ item.name }}', max-limit: '${{ item.rate }}M'}]";
    show(&[("a.yaml", state), ("s.csv", csv)])
}

#[test]
fn titles_and_repeated_headers_are_not_rows() {
    let clean = queues(b"name,rate\nann,5\nbob,10\n").expect(0).stdout;
    assert!(clean.contains("{name: bob, max-limit: 10M}"));
    for saved in [
        "Subscribers\nname,rate\nann,5\nbob,10\n",
        "Subscribers,\n,\nname,rate\nann,5\nbob,10\n",
        "Subscribers, March\nname;rate\nann;5\nbob;10\n",
        "Exported:,2026-03-01\n\nname,rate,note\nann,5,\nbob,10,x\n",
        "# by billing, daily\nname,rate,note\nann,5,\nbob,10,x\n",
        "#TYPE System.Management.Automation.PSCustomObject\r\n\"name\",\"rate\"\r\n\"ann\",\"5\"\r\n\"bob\",\"10\"\r\n",
        "name,rate\nann,5\nname,rate\nbob,10\n",
        "\u{feff}name,rate\nann,5\n\u{feff}\"name\",\"rate\"\nbob,10\n",
        "#TYPE x\nname,rate\nann,5\n#TYPE x\nrate,name\n10,bob\n",
        "Subscribers\nname,rate\nann,5\nSubscribers\nname,rate\nbob,10\n",
        "name, rate\nann, \"5\"\nbob, \"10\"\n",
        "Name,RATE\nann,5\nbob,10\n",
    ] {
        assert_eq!(queues(saved.as_bytes()).stdout, clean, "{saved:?}");
    }
}

#[test]
fn a_row_is_not_taken_for_a_header_below_titles() {
    let state = b"/ip/pool: [{$each: data('s.csv'), name: '${{ item.name }}'}]";
    for saved in ["name\nann\nDoe, J\n", "name,rate\nann,5\n\nbob,6,x\n"] {
        assert_refused(
            show(&[("a.yaml", state), ("s.csv", saved.as_bytes())]),
            "no name on line 1",
        );
    }
}

#[test]
fn the_total_of_a_spreadsheet_is_not_a_row() {
    assert_refused(
        queues(b"name,rate\nann,5\nbob,10\nTotal,15\n"),
        "looks like the total",
    );
    assert!(
        queues(b"name,rate\nann,5\nTotal,15\nbob,10\n")
            .expect(0)
            .stdout
            .contains("name: Total")
    );
}

const EXPORT: &str = "# 2026-01-02 10:00:00 by RouterOS 7.20
/ip firewall filter
add action=drop chain=input comment=Rīga protocol=icmp
add action=accept chain=input src-address=10.0.0.0/24
";

fn import(export: &[u8]) -> Ran {
    let world = World::new();
    world.write("a.rsc", export);
    world.run("import a.rsc").expect(0)
}

#[test]
fn an_export_reads_the_same_from_a_terminal_or_powershell() {
    let clean = import(EXPORT.as_bytes());
    let coloured = EXPORT
        .replace("add ", "\x1B[m\x1B[35madd\x1B[m ")
        .replace('=', "\x1B[33;1m=\x1B[m");
    let coloured = coloured
        .replace("/ip", "\x1B[9999B\x1B[36m/ip")
        .replace('\n', "\x1B[K\r\n");
    for saved in marked(EXPORT).into_iter().chain([coloured.into()]) {
        assert_eq!(import(&saved).to_string(), clean.to_string());
    }
}

#[test]
fn a_line_that_the_end_of_an_export_may_have_cut_is_left_out_and_listed() {
    let last_line = EXPORT.rfind("add ").unwrap();
    for end in [
        last_line + 2,
        last_line + "add action=accept chain=input".len(),
        EXPORT.len() - 2,
        EXPORT.len() - 1,
    ] {
        let ran = import(&EXPORT.as_bytes()[..end]);
        assert!(
            ran.stdout.contains("icmp") && !ran.stdout.contains("accept"),
            "{ran}"
        );
        assert!(
            ran.stdout.contains("prune: false") && ran.stderr.contains("a.rsc:4:1"),
            "{ran}"
        );
    }
    for ending in [";", " # the last one"] {
        assert!(
            import(format!("{}{ending}", EXPORT.trim_end()).as_bytes())
                .stdout
                .contains("10.0.0.0/24")
        );
    }
}

#[test]
fn the_editor_schema_checks_nothing_beyond_the_catalog() {
    let schema = jsonschema::validator_for(&World::new().run("schema").expect(0).json()).unwrap();
    let mut state = serde_json::json!({"/ip/pool": [{"name": "a", "colour": "red"}]});
    assert!(!schema.is_valid(&state));
    state["x-beyond-catalog"] = true.into();
    assert!(schema.is_valid(&state));
}
