//! Exports in, desired state out, and the schema that both must fit.

use std::sync::LazyLock;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::base::text::Text;
use crate::catalog::{self, Field, Trait, Version};
use crate::desired::{Desired, Files, Subject, schema};
use crate::export::{self, Export};
use crate::import::{self, Imported, Options};
use crate::model::{Fields, Id, Model, Op, Reason, Row, Table};
use crate::plan::{self, Goal, Snapshot};
use crate::yaml::{self, Node};

const HOME: &str = include_str!("../../tests/fixtures/home.rsc");

fn convert(text: &[u8]) -> (Export, Imported) {
    let export = export::read("a.rsc", text).unwrap();
    let imported = import::write(&export.model, &Options::for_export(&export));
    (export, imported)
}

/// The YAML, then the notes.
fn outcome(text: &str) -> String {
    let (export, imported) = convert(text.as_bytes());
    load(&imported.yaml);
    let notes = export.notes.iter().chain(&imported.notes);
    let line = |note: &crate::error::Warning| {
        note.place
            .as_ref()
            .map(|place| format!("line {}: ", place.line()))
    };
    imported.yaml
        + "\n"
        + &notes
            .map(|note| format!("# {}{}\n", line(note).unwrap_or_default(), note.message))
            .collect::<String>()
}

pub fn load(yaml: &str) -> Desired {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.yaml"), yaml).unwrap();
    let files = Files::load(&[folder.path().into()], &[], &[]).unwrap();
    let resolved = files.resolve(&Subject::default(), &|_| None);
    assert!(
        files.problems().is_empty() && resolved.problems.is_empty(),
        "{yaml}{:?}{:?}",
        files.problems(),
        resolved.problems
    );
    resolved.desired
}

type Pairs<'a> = &'a [(&'a str, &'a str)];

fn live(tables: &[(&str, &[Pairs])]) -> Model {
    let mut model = Model::new(Version::CATALOG);
    for (path, rows) in tables {
        let rows = rows.iter().zip(1..).map(|(fields, id)| Row {
            id: Id(id),
            fields: fields.iter().copied().collect(),
        });
        model.insert(Table::new(catalog::menu(path).unwrap().clone(), rows));
    }
    model
}

#[test]
fn an_export_becomes_a_tidy_file() {
    let outcome = outcome(HOME);
    assert!(!outcome.contains("hunter2"));
    assert_snapshot!(outcome);
    assert_eq!(
        convert(HOME.as_bytes()).0.unreadable,
        ["/system/routerboard/settings"]
    );
}

#[test]
fn the_way_that_an_export_was_saved_does_not_matter() {
    let mut menu = "";
    let unwrapped = HOME.replace("\\\n    ", "");
    let terse = unwrapped
        .lines()
        .filter_map(|line| match line.chars().next() {
            Some('/') => {
                menu = line;
                None
            }
            Some('#') => Some(format!("{line}\n")),
            _ => Some(format!("{} {line};\n", menu.replace(' ', "/"))),
        });
    let variants = [
        terse.collect(),
        HOME.replace('\n', "\r\n"),
        HOME.replace('\n', "\r"),
        format!("\u{feff}{HOME}"),
        HOME.replace("\\C3\\BC", "ü"),
    ];
    for variant in variants {
        assert_eq!(
            convert(variant.as_bytes()).1.yaml,
            convert(HOME.as_bytes()).1.yaml,
            "{variant}"
        );
    }
}

#[test]
fn what_a_hand_edit_does_is_followed_or_named() {
    assert_snapshot!(outcome(
        r#"
set name=nowhere
/interface ethernet disable ether4,ether5
/interface set ether1 name=wan
/ip addr add address=192.0.2.1/24 interface=wan
/ip firewall {
  filter add chain=input action=drop comment=last
  filter add chain=input action=accept comment=first place-before=[find where comment=last]
  filter add chain=input action=log comment=gone; filter remove [find comment=gone]
}
:local net 10.0.0.0/8
:if (true) do={
  # a "stray quote
  :log info inside
}
/ip firewall address-list
add list=own address=10.1.0.0/16 # a remark
add list=own address=$net
add list=own address=10.1.0.0/16
set [find list~"^o"] disabled=yes
/ip pool add name=a ranges=10.0.0.9 colour=red
/ip dns set cache-max-ttl=soon
/brand new add name=a size=2
/system leds set 3 type=off
/user add name=ops group=read
/system reboot
/interface vrrp add name=v interface=wan vrid=1; /interface vrrp add name=v interface=wan vrid=2
/ip.pool
"#
    ));
}

#[test]
fn console_idioms_mean_what_their_long_forms_do() {
    const START: &str =
        "/ip firewall filter\nadd chain=input comment=a protocol=tcp\nadd chain=input comment=b\n";
    let cases = [
        ("set log=yes [find comment=b]", "set 1 log=yes"),
        ("set log=yes 1", "set 1 log=yes"),
        (
            "set [/ip firewall filter find where comment=b && !disabled] log=yes",
            "set 1 log=yes",
        ),
        (
            "/ip address add address=192.0.2.1 netmask=255.255.255.0 interface=ether1",
            "/ip address add address=192.0.2.1/24 interface=ether1",
        ),
        ("unset 0 protocol", "set 0 !protocol"),
        (
            "unset [find comment=a] value-name=protocol",
            "set 0 !protocol",
        ),
        ("comment 1 \"the last\"", "set 1 comment=\"the last\""),
        (
            "move 1 0",
            "remove 1; add chain=input comment=b place-before=0",
        ),
        (
            "move [find comment=b] destination=0",
            "remove 1; add chain=input comment=b place-before=0",
        ),
        (
            "add copy-from=0 comment=c",
            "add chain=input comment=c protocol=tcp",
        ),
        ("add ch=output proto=udp", "add chain=output protocol=udp"),
        (":do { add chain=output } on-error={}", "add chain=output"),
        (
            "/ip service set port=2222 ssh",
            "/ip service set ssh port=2222",
        ),
        (
            "/snmp community set disabled=yes 0",
            "/snmp community disable [find default=yes]",
        ),
        (
            "/system script add name=a source={:if (1) do={:put \"}\"}}",
            r#"/system script add name=a source=":if (1) do={:put \"}\"}""#,
        ),
    ];
    for (idiom, long_form) in cases {
        let expected = outcome(&format!("{START}{long_form}\n"));
        assert!(
            !expected.contains("left out") && expected != outcome(START),
            "{expected}"
        );
        assert_eq!(outcome(&format!("{START}{idiom}\n")), expected, "{idiom}");
    }
}

#[test]
fn a_field_that_is_not_taken_over_is_named() {
    let cases = [
        (
            "/system clock set time=10:00:00 time-zone-name=UTC",
            "`time` of /system/clock changes by itself",
        ),
        (
            "/ip pool add name=a total=5",
            "`total` of `/ip/pool` is read-only",
        ),
        (
            "/ip pool add name=a\n/ip pool set [/ip route find] comment=b",
            "it picks its rows in another menu",
        ),
    ];
    for (script, note) in cases {
        let outcome = outcome(&format!("{script}\n"));
        assert!(outcome.contains(note), "{outcome}");
    }
}

#[test]
fn a_verbose_export_is_not_taken_to_choose_its_defaults() {
    let dns = "/ip dns set allow-remote-requests=no\n";
    let verbose = format!("/ip settings set icmp-rate-mask=0x1818 ip-forward=yes\n{dns}");
    assert!(outcome(dns).contains("allow-remote-requests: no"));
    assert!(!outcome(&verbose).contains("allow-remote-requests"));
}

#[test]
fn a_script_that_may_add_rows_rules_out_pruning() {
    let yaml = convert(b"/ip pool add name=a\n:for i from=1 to=2 do={ /ip pool add name=$i }")
        .1
        .yaml;
    assert_eq!(load(&yaml).menus["/ip/pool"].blocks[0].prune, Some(false));
}

#[test]
fn a_script_that_holds_a_password_stays_out_of_the_file() {
    assert_snapshot!(outcome(
        r#"/system script
add name=ddns source="/tool fetch url=https://example.com user=me password=hunter2"
add name=plain source=":local passCount 0"
"#
    ));
}

#[test]
fn rows_under_an_unreadable_menu_line_go_nowhere() {
    let (export, imported) =
        convert(b"/ip pool\nadd name=a ranges=10.0.0.9\n/ip dhcp_server\nadd name=b");
    assert_eq!((imported.rows, export.notes.len()), (1, 2));
}

#[test]
fn routeros_6_is_translated_as_far_as_it_goes() {
    assert_snapshot!(outcome(
        "# jan/02/2021 03:04:05 by RouterOS 6.48.1
/ip dhcp-client
add interface=ether1
/ip firewall filter
add action=drop chain=forward routing-table=main
add action=drop chain=input
/ip route
add gateway=192.0.2.1 routing-mark=second
add dst-address=10.0.0.0/8 type=blackhole
/ip route rule
add src-address=10.1.0.0/16 table=second
/ip settings
set route-cache=no rp-filter=loose
/routing ospf area
add name=north
/system ntp client
set enabled=yes primary-ntp=192.0.2.123 secondary-ntp=198.51.100.123
"
    ));
}

#[test]
fn what_is_not_an_export_is_refused() {
    let refusal = |bytes: &[u8]| {
        let error = export::read("a.rsc", bytes).err().unwrap();
        format!(
            "{}{}",
            error
                .place
                .as_ref()
                .map(|place| format!("{place}: "))
                .unwrap_or_default(),
            error.message
        )
    };
    assert_eq!(refusal(b"\x88\xAC\xA1\xB1\0\0"), "a.rsc is not plain text");
    assert_eq!(
        refusal(b":foreach a in={1;2} do={ /ip pool add name=$a }\n"),
        "a.rsc holds only script, which is not run"
    );
    assert_eq!(refusal(b"prune: true\n"), "a.rsc is not a RouterOS export");
    assert_eq!(
        refusal(b"/ip pool\radd name=\"cut sho"),
        "a.rsc:2:10: this quote is never closed"
    );
    assert_eq!(
        refusal(b"/ip pool\nadd name=\"\\x\""),
        "a.rsc:2:11: RouterOS has no such `\\` escape"
    );
}

/// Rows as a router reads them back, with counters, dynamic rows and our own lock.
const WITH_STATE: &[(&str, &[Pairs])] = &[
    ("/interface", &[&[("name", "wg0"), ("type", "wg")]]),
    (
        "/interface/wireguard",
        &[&[
            ("name", "wg0"),
            ("mtu", "1420"),
            ("private-key", "*****"),
            ("running", "true"),
        ]],
    ),
    (
        "/interface/ethernet",
        &[&[
            ("name", "ether1"),
            ("default-name", "ether1"),
            ("mtu", "1500"),
            ("l2mtu", "1598"),
        ]],
    ),
    (
        "/ip/address",
        &[&[
            ("address", "192.0.2.9/24"),
            ("interface", "ether1"),
            ("dynamic", "true"),
        ]],
    ),
    (
        "/ip/firewall/address-list",
        &[&[("list", "mikromcp-lock"), ("address", "0.0.0.0")]],
    ),
    (
        "/ip/firewall/filter",
        &[&[
            ("chain", "input"),
            ("action", "drop"),
            ("bytes", "812"),
            ("invalid", "false"),
            ("novel", "1"),
        ]],
    ),
    (
        "/queue/simple",
        &[&[
            ("name", "a"),
            ("target", "192.0.2.0/24"),
            ("max-limit", "25000000/1500000"),
        ]],
    ),
    (
        "/system/clock",
        &[&[
            ("date", "2026-01-01"),
            ("time", "10:00:00"),
            ("time-zone-name", "Europe/Riga"),
        ]],
    ),
    (
        "/system/script",
        &[
            &[("name", "a-b"), ("source", ":put 1"), ("owner", "admin")],
            &[("name", "a_b"), ("source", ":put 2")],
        ],
    ),
    (
        "/user",
        &[&[("name", "admin"), ("group", "full"), ("disabled", "false")]],
    ),
];

#[test]
fn a_live_router_loses_what_is_not_configuration() {
    let model = live(WITH_STATE);
    let imported = import::write(
        &model,
        &Options {
            hide_private: true,
            ..Options::default()
        },
    );
    assert_snapshot!(format!(
        "{}\n# {}",
        imported.yaml, imported.notes[0].message
    ));
    let only = import::write(
        &model,
        &Options {
            menus: vec!["/system/script".into()],
            ..Options::default()
        },
    );
    assert!(only.rows == 2 && only.yaml.contains(":put 1"));
}

#[test]
fn a_blank_router_has_nothing_to_declare() {
    let mut model = Model::new(Version::CATALOG);
    for path in &import::menus() {
        model.insert_blank(catalog::menu(path).unwrap());
    }
    assert_eq!(
        import::write(&model, &Options::default()).yaml,
        "prune: true\n"
    );
}

fn to_json(node: &Node) -> Value {
    match &node.value {
        yaml::Value::Bare | yaml::Value::Null => Value::Null,
        yaml::Value::Scalar(text) => json!(text),
        yaml::Value::List(items) => items.iter().map(to_json).collect(),
        yaml::Value::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.to_string(), to_json(&entry.node)))
            .collect(),
    }
}

fn fits_schema(yaml: &str) -> bool {
    static SCHEMA: LazyLock<jsonschema::Validator> =
        LazyLock::new(|| jsonschema::validator_for(&schema::json()).unwrap());
    yaml::parse(&yaml::source("a.yaml", yaml))
        .documents
        .iter()
        .all(|document| SCHEMA.is_valid(&to_json(document)))
}

#[test]
fn the_schema_takes_imports_and_expressions_and_refuses_slips() {
    assert!(fits_schema(&convert(HOME.as_bytes()).1.yaml));
    assert!(fits_schema(
        &convert(b"/ip pool add name=a colour=red").1.yaml
    ));
    assert!(fits_schema(
        "{tags: [a], vars: {a: 1}, /ip dns: {}, /ip/firewall/filter: {prune: yes, scope: {chain: [a]}, rows: [\
         {$each: lines('a'), action: '${{ item }}', disabled: null, comment: {env: A}, $before: {action: drop}}]}}"
    ));
    for slip in [
        "/ip/adress: []",
        "/ip/address: [{adress: 192.0.2.1}]",
        "/ip/address: [{disabled: maybe}]",
        "/ip/address: {prune: true}",
        "/ip/dns: []",
        "/ip/firewall/filter: [{action: acept}]",
    ] {
        assert!(!fits_schema(slip), "{slip}");
    }
}

/// Text that is rich in what YAML and the console give a meaning to.
fn awkward() -> impl Strategy<Value = Vec<u8>> {
    const WORDS: [&str; 9] = ["\n", " ", "null", ": ", "- ", "${{", "}}", "---", "1e3"];
    const SIGNS: &str = "\n \t\ra0#,'\"\\$|!*&[]{=;é\u{85}\u{a0}\u{2028}\u{feff}\u{1F600}";
    let piece = prop::sample::select(
        SIGNS
            .split_inclusive(|_| true)
            .chain(WORDS)
            .collect::<Vec<_>>(),
    );
    let pieces = prop::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat().into_bytes());
    prop_oneof![4 => pieces, 1 => prop::collection::vec(1..=u8::MAX, 1..12)]
}

/// A value that `field` might hold.
fn sample(field: &Field, random: &mut fastrand::Rng) -> Option<Text> {
    const SHAPES: [&str; 13] = [
        "yes",
        "no",
        "7",
        "25000000",
        "10m",
        "192.0.2.1",
        "192.0.2.0/24",
        "2001:db8::/64",
        "00:00:5E:00:53:01",
        "a b",
        "1,2",
        "!7",
        "",
    ];
    let words = field
        .words
        .iter()
        .map(|word| word.as_str())
        .chain(field.default.as_deref());
    let fitting: Vec<_> = words
        .chain(SHAPES)
        .filter_map(|text| field.read_back(&text.into()).ok())
        .collect();
    random.choice(fitting)
}

/// Some rows of every menu, with some of their fields set, as far as a router would take them.
fn random_router(seed: u64) -> Model {
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::new(Version::CATALOG));
    let mut ids = (0x100..).map(Id);
    model.insert_blank(catalog::menu(catalog::INTERFACES).unwrap());
    for menu in import::menus()
        .iter()
        .filter_map(|path| catalog::menu(path))
    {
        model.insert_blank(menu);
        let existing: Vec<_> = model.rows(&menu.path).map(|row| Some(row.id)).collect();
        for id in existing.into_iter().chain([None; 3]) {
            let fields = menu
                .fields
                .values()
                .filter(|field| field.exists_in(Version::CATALOG));
            let is_set = |field: &&Field| {
                id.is_none() && menu.key.first() == Some(&field.name)
                    || field.is(Trait::Required)
                    || random.u8(..4) == 0
            };
            let chosen: Vec<_> = fields.filter(is_set).collect();
            let fields: Fields = chosen
                .iter()
                .filter_map(|field| Some((field.name.clone(), sample(field, &mut random)?)))
                .collect();
            if id.is_none() && menu.key.first().is_some_and(|key| !fields.has(key))
                || fields.get("name").is_some_and(Text::is_empty)
            {
                continue;
            }
            let op = match id {
                Some(id) => Op::Set {
                    id,
                    fields,
                    unset: Vec::new(),
                },
                None => Op::Add {
                    fields,
                    before: None,
                },
            };
            let prepared =
                model.prepare(model.table(&menu.path).unwrap(), &op, ids.next().unwrap());
            if prepared
                .refusals
                .iter()
                .all(|refusal| matches!(refusal.reason, Reason::MissingReferent { .. }))
            {
                model.commit(&prepared);
            }
        }
    }
    model
}

/// What is left to do after importing `model`.
fn remainder(model: Model, options: &Options) -> (usize, Vec<String>) {
    let goal = Goal::State(load(&import::write(&model, options).yaml).into());
    let plan = plan::plan_offline(
        &goal,
        Snapshot::of_export(model, Vec::new()),
        &plan::Options::default(),
    );
    let steps = plan.steps.iter().map(|step| {
        format!(
            "{:?} {} {} {}",
            step.verb,
            step.menu.path,
            step.view.label,
            json!(step.view.diff)
        )
    });
    (
        plan.unchanged,
        plan.problems
            .iter()
            .map(ToString::to_string)
            .chain(steps)
            .collect(),
    )
}

#[test]
fn an_import_plans_empty_against_its_source() {
    let (export, imported) = convert(HOME.as_bytes());
    let options = Options::for_export(&export);
    assert_eq!(
        remainder(export.model, &options),
        (imported.rows, Vec::new())
    );
    for seed in 0..3 {
        let (unchanged, left) = remainder(random_router(seed), &Options::default());
        assert!(
            unchanged > 500 && left.is_empty(),
            "seed {seed}, {unchanged} rows:\n{}",
            left.join("\n")
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_survive_an_export_and_yaml(name in awkward(), comment in awkward(), note in awkward()) {
        let [name, comment, note] = [name, comment, note].map(Text::from);
        let quote = |text: &Text| crate::rsc::quote(text.as_bytes());
        let script = format!("/ip pool add name={} comment={}\n/system note set note={}\n/user aaa set use-radius=yes", quote(&name), quote(&comment), quote(&note));
        let desired = load(&convert(script.as_bytes()).1.yaml);
        prop_assert_eq!(desired.menus["/ip/pool"].rows[0].values(), Fields::from([("name", name), ("comment", comment)]));
        prop_assert_eq!(desired.menus["/system/note"].rows[0].text("note"), Some(&note));
    }
}

#[test]
fn no_break_spaces_from_a_web_page_still_separate_matchers() {
    let export = "/ip firewall filter\nadd chain=input comment=\"a\u{a0}b\" src-address=192.0.2.1 protocol=tcp\n";
    assert_eq!(outcome(&export.replace(' ', "\u{a0}")), outcome(export));
}

#[test]
fn two_stock_rows_are_not_given_one_name() {
    assert!(
        outcome("/ppp profile\nset *0 name=a\nset *FFFFFFFE name=a\n")
            .contains("line 3: this line of `/ppp/profile` was left out")
    );
}

#[test]
fn half_a_rule_is_never_taken_over() {
    let wrapped = "/ip firewall filter\nadd chain=input action=accept\n    src-address=192.0.2.1\n\
                   add chain=input action=accept src-address=192.0.2.1\n0 protocol=tcp\nadd chain=input action=drop\nprint";
    let (export, imported) = convert(wrapped.as_bytes());
    let filter = &load(&imported.yaml).menus["/ip/firewall/filter"];
    assert_eq!(
        filter
            .rows
            .iter()
            .map(|row| row.text("action").unwrap())
            .collect::<Vec<_>>(),
        [&"drop"]
    );
    assert_eq!(
        (filter.blocks[0].prune, export.notes.len()),
        (Some(false), 5)
    );

    let cut = export::read(
        "a.rsc",
        b"/ip firewall filter\r\nadd chain=input action=accept \\\r\n",
    )
    .err()
    .unwrap();
    assert_eq!(cut.message, "this line is continued, but the file ends");
    assert_eq!(convert(b"/ip pool add name=a\n# from C:\\").1.rows, 1);
}

#[test]
fn a_change_to_ports_that_the_export_does_not_name_is_listed() {
    assert!(outcome("/interface ethernet set [find] mtu=9000").contains("depends on the hardware"));
}

#[test]
fn the_value_of_a_container_variable_is_a_secret_whatever_its_name() {
    let yaml = convert(b"/container envs add list=db key=URL value=postgres://app:hunter2@db")
        .1
        .yaml;
    assert!(
        yaml.contains("value: {env: ") && !yaml.contains("hunter2"),
        "{yaml}"
    );
}

#[test]
fn a_rule_that_is_left_out_is_named_as_a_plan_would() {
    let rule: Pairs = &[
        ("chain", "input"),
        ("action", "drop"),
        ("in-interface", "*1A"),
    ];
    let imported = import::write(
        &live(&[("/ip/firewall/filter", &[rule])]),
        &Options::default(),
    );
    assert!(
        imported.notes[0]
            .message
            .contains("`input: drop in-interface=*1A`"),
        "{}",
        imported.notes[0].message
    );
}
