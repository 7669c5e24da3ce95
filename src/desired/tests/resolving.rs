//! From state files on disk to one router's merged state.

use std::path::PathBuf;
use std::sync::Arc;

use insta::assert_snapshot;
use tempfile::TempDir;

use crate::desired::{Files, Resolved, Subject, Wanted, show};
use crate::error::{Code, Error};

fn edge() -> Subject {
    Subject {
        id: "edge-01".into(),
        host: "192.0.2.1".into(),
        tags: vec!["edge".into()],
        ros_version: "7.9".into(),
        vars: serde_json::json!({"site": "12"}),
        credential_variables: Arc::new(["EDGE_PASS".to_owned()].into()),
        ..Subject::default()
    }
}

fn env(name: &str) -> Option<String> {
    match name {
        "PSK_edge-01" | "EDGE_PASS" | "MIKROMCP_JOURNAL_KEY" => Some("hunter2".into()),
        "EMPTY" => Some(String::new()),
        _ => None,
    }
}

pub(super) struct State(TempDir);

impl State {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let state = Self(TempDir::new().unwrap());
        for (name, text) in files {
            let path = state.folder().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        state
    }

    pub fn folder(&self) -> PathBuf {
        self.0.path().join("state")
    }

    pub fn files(&self) -> Files {
        Files::load(&[self.folder()], &[], &[]).unwrap()
    }

    pub fn resolved(&self) -> Resolved {
        self.files().resolve(&edge(), &env)
    }

    pub fn outcome(&self) -> String {
        outcome(&self.files()).replace(&format!("{}/", self.folder().display()), "")
    }
}

fn describe(problem: &Error) -> String {
    let place = problem.place.as_ref();
    let snippet = place
        .and_then(|place| place.snippet())
        .map(|snippet| format!("  | {}\n", snippet.line));
    let place = place.map(ToString::to_string).unwrap_or_default();
    format!(
        "{} {place}: {}\n{}  {}\n",
        problem.code,
        problem.message,
        snippet.unwrap_or_default(),
        problem.remedy
    )
}

/// Every problem, or else the merged state.
pub(super) fn outcome(files: &Files) -> String {
    let resolved = files.resolve(&edge(), &env);
    let problems: String = files
        .problems()
        .iter()
        .chain(&resolved.problems)
        .map(describe)
        .collect();
    if problems.is_empty() {
        show(&resolved.desired)
    } else {
        problems
    }
}

fn one_file(yaml: &str) -> String {
    State::with_files(&[("a.yaml", yaml)]).outcome()
}

#[test]
fn layers_merge_in_file_order() {
    let base = r#"
prune: true
vars: {lan: 10.0.0.0/24, site: 1, gateway: "${{ lan | host(1) }}"}
/system/identity: {name: "${{ router.id }}-${{ site }}"}
/ip/dns: {servers: [192.0.2.53, "${{ gateway }}"], cache-max-ttl: 600}
/interface/ethernet: [{default-name: ether1, name: wan}]
/ip/pool: [{name: old, ranges: 10.0.0.9}]
/ip/route:
  - {gateway: 192.0.2.254, distance: 1}
  - {gateway: 192.0.2.254, distance: 2}
/ip firewall filter/:
  - {chain: input, action: accept, protocol: tcp, dst-port: 22, src-address: 10.0.0.0/8, comment: ssh}
  - chain: input
    action: drop
    in-interface-list: !LAN
"#;
    let role = r#"
tags: [edge]
prune: true
vars: {lan: 10.12.0.0/24}
/ip/dns: {cache-max-ttl: 10m, allow-remote-requests: yes}
/interface/ethernet: [{default-name: ether1, mtu: 1492}]
/ip/pool: [{name: old, $absent: true, $override: true}]
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 192.0.2.254, distance: 2, comment: backup}]
/ip/firewall/filter:
  - {comment: ssh, dst-port: 2222, src-address: null, $override: true}
  - {chain: input, action: drop, in-interface-list: "!LAN"}
  - {chain: input, action: accept, protocol: icmp, $before: {action: drop}}
---
/ip/firewall/filter: {scope: {chain: [forward, "guest*"]}, max-remove: 50%, rows: [{chain: guest-in, action: drop}]}
"#;
    let other = "routers: [core-*]\n/system/identity: {name: core}";
    let files = [
        ("1-base.yaml", base),
        ("2/role.yml", role),
        ("3.yaml", other),
        (".github/ci.yml", "on: push"),
    ];
    assert_snapshot!(State::with_files(&files).outcome());
}

#[test]
fn rows_that_contradict_each_other_name_both_places() {
    let first = "
/ip/dns: {cache-max-ttl: 600}
/interface/bridge:
  - {name: lan, mtu: 1500}
  - {name: lan}
/ip/dns/static: [{name: old.lan, $absent: true}]
/ip/pool: [{name: dhcp, ranges: 10.0.0.9}]
";
    let second = "
/ip/dns: {cache-max-ttl: 601}
/interface/bridge: [{name: lan, mtu: 9000}]
/ip/dns/static: [{name: old.lan, address: 192.0.2.1}]
/ip/pool: [{name: dh*, $absent: true}]
/ip/firewall/filter:
  scope: {chain: input}
  ignore: [{comment: rescue*}]
  rows:
    - {chain: forward}
    - {chain: input, comment: rescue 1}
    - {comment: nowhere, action: accept, $override: true}
";
    assert_snapshot!(State::with_files(&[("a.yaml", first), ("b.yaml", second)]).outcome());
}

#[test]
fn every_mistake_of_shape_is_found_in_one_run() {
    assert_snapshot!(one_file(
        r#"
router: [edge-01]
tags: a, b
ip/address: []
/ip/dhcp_server: []
/ip/pool:
/ip/dns: [{servers: 192.0.2.53}]
/ip/route: {gateway: 192.0.2.1}
/ip/firewall/nat: {prune: true}
/ip/firewall/raw: {prune: maybe, scope: {}, max-remove: lots, ignored: [], rows: }
/ip/firewall/filter:
  - {chain: input, dst-port: 80,443}
  - {chain: input, src-address: , $befor: {action: drop}}
  - {chain: input, chain: forward}
  - {comment: {hex: XY}, content: {envv: A}}
  - {comment: "${{ a", content: "${{ a | uper }}", $if: "${{ a }} == 1"}
  - {}
"#
    ));
}

#[test]
fn omitted_null_empty_and_withheld_are_different() {
    let yaml = "/ppp/secret: [{name: {hex: C4EEEC}, comment: '', routes: null, caller-id: '$${{ x }}', \
                password: {env: EMPTY, optional: true}, service: {env: 'PSK_${{ router.id }}'}, profile: {file: p.txt}}]";
    let resolved = State::with_files(&[("a.yaml", yaml), ("p.txt", " two words\r\n")]).resolved();
    let row = &resolved.desired.menus["/ppp/secret"].rows[0];
    let text = |bytes: &[u8]| Wanted::Text(bytes.into());
    let values: Vec<_> = row
        .fields
        .iter()
        .map(|field| (field.value.clone(), field.secret))
        .collect();
    let wanted = [
        (text(b"\xC4\xEE\xEC"), false),
        (text(b""), false),
        (Wanted::Unset, false),
        (text(b"${{ x }}"), false),
        (
            Wanted::Withheld {
                variable: "EMPTY".into(),
                around: None,
            },
            true,
        ),
        (text(b"hunter2"), true),
        (text(b" two words"), true),
    ];
    assert!(values == wanted);
    assert!(!show(&resolved.desired).contains("hunter2"));
}

fn evaluate(expression: &str) -> String {
    let vars = "{n: 10, nine: 9, zeros: 007, off: no, ver: 1.10, net: 10.1.2.3/16, six: '2001:db8::/48', wan-port: e1, \
                ids: [10, 9, 100], by: {10: ten}, \
                rows: [{id: 1, on: no, rank: 100}, {id: 2, on: yes, rank: 20}], a: '${{ b }}', b: '${{ a }}'}";
    let yaml = format!("vars: {vars}\n/system/note:\n  note: |-\n    ${{{{ {expression} }}}}");
    let files = State::with_files(&[("a.yaml", &yaml)]).files();
    let resolved = files.resolve(&edge(), &env);
    match files.problems().iter().chain(&resolved.problems).next() {
        Some(problem) => format!("{}. {}", problem.message, problem.remedy),
        None => resolved.desired.menus["/system/note"].rows[0]
            .text("note")
            .map_or("null".into(), ToString::to_string),
    }
}

/// Expressions over the `vars` of [`evaluate`], and what each gives.
const SPELLED: &[(&str, &str)] = &[
    ("n + nine", "19"),
    ("n ~ nine", "109"),
    ("n * 100 + site", "1012"),
    (
        "[n / 4, n / 5, n // 4, n % 4, -n, 2 ** n]",
        "2.5,2,2,2,-10,1024",
    ),
    (
        "[zeros, zeros + 1, zeros | int, ver, 7.10]",
        "007,8,7,1.10,7.10",
    ),
    (
        "[nine < n, n == 10, n == '10', zeros == '7', 9 < n <= 10]",
        "yes,yes,yes,no,yes",
    ),
    (
        "[off, not off, off == false, off == 'no', off | bool]",
        "no,yes,yes,yes,no",
    ),
    ("'a' if off or not n else 'b'", "b"),
    (
        "[router.version < '7.15', router.version >= 7.10, '10.0.0.9' < '10.0.0.10']",
        "yes,no,yes",
    ),
    (
        "[10 in ids, 1 in ids, 'edge' in router.tags, 10 in by, 'dge' in router.id]",
        "yes,no,yes,yes,yes",
    ),
    ("[ids | sort, ids | max, ids | sum]", "9,10,100,100,119"),
    (
        "[ids[0], ids[-1], ids[1:], by[n], router.id[-2:], vars['wan-port']]",
        "10,100,9,100,ten,01,e1",
    ),
    ("rows | selectattr('on') | map(attribute='id')", "2"),
    (
        "rows | selectattr('id', 'eq', 1) | map(attribute='on') | join(' ')",
        "no",
    ),
    (
        "[rows | sort(attribute='rank') | map(attribute='id'), (rows | max(attribute='rank')).id]",
        "2,1,1",
    ),
    (
        "rows | sort(attribute='on, rank', reverse=true) | map(attribute='id')",
        "2,1",
    ),
    (
        "[[zeros, 'B', n, 'a'] | sort, [zeros, nine] | max, [zeros, n] | sum]",
        "007,10,a,B,9,17",
    ),
    (
        "[{100: 'a', 20: 'b'} | dictsort | map('last'), rows | groupby('rank') | map('first')]",
        "b,a,20,100",
    ),
    (
        "[by | sort, {'a': n, 'b': nine} | dictsort(by='value') | map('first') | map('upper')]",
        "10,B,A",
    ),
    (
        "[n in ids, '1' in ids, n in [10], ids | reject('in', ids | select('gt', 9))]",
        "yes,no,yes,9",
    ),
    (
        "['%s %s' | format(true, ids), 'é%.1s' | format('éa'), ids | trim]",
        "yes 10,9,100,éé,10,9,100",
    ),
    ("'%03d-%s' | format(n, zeros)", "010-007"),
    ("range(nine, n + 2)", "9,10,11"),
    (
        "[gone | default(5), gone.deeper is defined, vars.gone is undefined, n is even]",
        "5,no,yes,yes",
    ),
    ("gone | default(none)", "null"),
    ("{'a': {'b': '}}'}}.a.b", "}}"),
    (
        "[net | address, net | network, net | netmask, net | prefixlen]",
        "10.1.2.3,10.1.0.0/16,255.255.0.0,16",
    ),
    (
        "[net | host(-2), net | subnet(24, site) | host_cidr(1)]",
        "10.1.255.254,10.1.12.1/24",
    ),
    ("six | subnet(64, 255) | host(1)", "2001:db8:0:ff::1"),
];

#[test]
fn text_acts_as_the_number_or_truth_value_that_it_spells() {
    for &(expression, wanted) in SPELLED {
        assert_eq!(evaluate(expression), wanted, "{expression}");
    }
}

#[test]
fn expressions_that_fail_say_why() {
    let expressions = [
        "nien",
        "wan-port",
        "router.tag",
        "item",
        "a",
        "router.id + 1",
        "router.id | int",
        "n / 0",
        "by",
        "'x' ~ none",
        "net | host(70000)",
        "net | subnet(8, 0)",
        "rows | selectattr('onn')",
        "rows | map(attribute='idd')",
        "rows | sort(attribute='rnak')",
        "rows | unique(attribute='idd')",
        "rows | groupby('idd')",
        "rows | rejectattr('idd', 'none')",
        "ids | sort(true)",
        "router.id | sort",
        "[none] | map('upper')",
        "none | int",
        "'%(é)s' | format(1)",
        "'%é' | format(1)",
        "[] | first",
        "router.id.upper()",
        "n +",
        "range(10 ** 12)",
        "'%999999999d' | format(1)",
        "lines('/etc/hostname')",
    ];
    assert_snapshot!(
        expressions
            .map(|expression| format!("{expression}\n  {}\n", evaluate(expression)))
            .concat()
    );
}

#[test]
fn a_feed_merges_its_repeats_and_points_at_its_lines() {
    let yaml = "
vars: {skip: no}
/ip/firewall/address-list:
  - {list: blocked, address: 192.0.2.1}
  - {$each: lines('lists/blocked.txt') | sort, $if: not skip, list: blocked, address: '${{ item }}'}
";
    let lines = "\u{feff}# feed\r\n198.51.100.0/24 ; SBL1\r\n\r\n  192.0.2.1/32\r\n198.51.100.0/24";
    let resolved = State::with_files(&[("a.yaml", yaml), ("lists/blocked.txt", lines)]).resolved();
    assert!(resolved.problems.is_empty(), "{:?}", resolved.problems);
    let rows = resolved.desired.menus["/ip/firewall/address-list"]
        .rows
        .iter();
    let addresses: Vec<_> = rows.map(|row| row.get("address").unwrap()).collect();
    assert_eq!(
        addresses
            .iter()
            .map(|field| field.text().unwrap())
            .collect::<Vec<_>>(),
        [&"192.0.2.1/32", &"198.51.100.0/24"]
    );
    assert!(
        addresses[0]
            .value_place
            .to_string()
            .ends_with("blocked.txt:4:1")
    );
}

#[test]
fn comments_and_byte_order_marks_are_no_part_of_a_line() {
    let yaml = "/system/note: {note: \"${{ lines('a.txt') | reject('in', lines('own.txt')) | join(' ') }}\"}";
    let lines = "192.0.2.1;SBL1\n192.0.2.2#4#2\n\u{feff}; next feed\n\u{feff}192.0.2.3\t# a\n192.0.2.4\na#b;c ;d";
    let outcome =
        State::with_files(&[("a.yaml", yaml), ("a.txt", lines), ("own.txt", "192.0.2.4")])
            .outcome();
    assert_eq!(
        outcome,
        "/system/note:\n  note: \"192.0.2.1 192.0.2.2 192.0.2.3 a#b;c\"\n"
    );
}

#[test]
fn a_key_with_nothing_after_it_is_refused_in_data_too() {
    let rule = "chain: input, protocol: tcp, dst-port: '${{ item.port }}'";
    for items in ["[{port: 80,443}]", "[{port: }]"] {
        for yaml in [
            format!("/ip/firewall/filter: [{{$each: {items}, {rule}}}]"),
            format!("vars: {{all: {items}}}\n/ip/firewall/filter: [{{$each: all, {rule}}}]"),
            format!("/ip/firewall/filter: [{{$each: data('all.yaml'), {rule}}}]"),
        ] {
            let outcome = State::with_files(&[("a.yaml", &yaml), ("all.yaml", items)]).outcome();
            assert!(
                outcome.contains("a key with nothing after it"),
                "{yaml}\n{outcome}"
            );
        }
    }
}

#[test]
fn routers_written_as_front_matter_do_not_widen_a_file_to_the_fleet() {
    assert!(
        one_file("routers: [core-*]\n---\n/ip/pool: []").contains("do not reach past the `---`")
    );
    assert_eq!(
        one_file("routers: [core-*]\nvars: {a: 1}\n---\n/ip/pool: []"),
        "/ip/pool: []\n"
    );
}

#[test]
fn a_slip_in_what_is_ignored_is_refused() {
    let ignoring = |selector: &str| {
        one_file(&format!(
            "/ip/firewall/filter: {{ignore: {selector}, rows: []}}"
        ))
    };
    for slip in [
        "{action: fastrack-connection}",
        "{src-address: [10.0.0.1, 10.0.0.300]}",
        "{disabled: ture}",
    ] {
        assert!(
            ignoring(slip).contains("nothing would be ignored"),
            "{slip}"
        );
    }
    assert!(
        ignoring("{action: fast*, src-address: [10.0.0.1, null], dynamic: yes}")
            .starts_with("/ip/firewall/filter")
    );
}

#[test]
fn an_overridden_row_is_found_by_its_new_value() {
    let yaml = "/ip/pool: [{name: a, comment: old}, {comment: other, $absent: true}]\n---\n\
                /ip/pool: [{name: a, comment: new, $override: true}, {comment: new, $absent: true}]";
    assert!(one_file(yaml).contains("both declared and `$absent`"));
}

#[test]
fn a_bare_major_version_is_neither_older_nor_newer_than_its_releases() {
    let problems = |condition: &str| {
        let files = Files::inline(
            "a.yaml",
            &format!("/ip/pool: [{{name: a, $if: {condition}}}]"),
        );
        files
            .resolve(
                &Subject {
                    ros_version: "7".into(),
                    ..edge()
                },
                &env,
            )
            .problems
            .len()
    };
    assert_eq!(
        [
            "router.version >= 7.15",
            "router.version >= 7",
            "8.1 > router.version"
        ]
        .map(problems),
        [1, 0, 0]
    );
}

#[test]
fn the_value_of_a_container_variable_is_not_shown() {
    let shown = one_file("/container/envs: [{list: db, key: PW, value: hunter2}]");
    assert_eq!(
        shown,
        "/container/envs:\n  - {list: db, key: PW, value: (secret)}\n"
    );
}

fn subscribers(csv: &str) -> String {
    let yaml = "/queue/simple: [{$each: data('s.csv'), name: '${{ item.name }}', max-limit: '${{ item.rate * 2 }}M'}]";
    State::with_files(&[("a.yaml", yaml), ("s.csv", csv)]).outcome()
}

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    let clean = subscribers("name,rate\n\"Doe, J\",5\n007,10\n");
    assert_eq!(
        clean,
        "/queue/simple:\n  - {name: \"Doe, J\", max-limit: 10M}\n  - {name: \"007\", max-limit: 20M}\n"
    );
    for saved in [
        "\u{feff}name,rate\r\n\"Doe, J\",5\r\n007,10",
        "name;rate\nDoe, J;5\n007;10\n",
        "sep=;\r\nname;rate\r\nDoe, J;5\r\n007;10\r\n",
        "name\trate\rDoe, J\t5\r007\t10\r",
        "\n,,\n name , rate ,\n\"Doe, J\", 5 ,\n,,\n\n007,10,\n,,\n",
    ] {
        assert_eq!(subscribers(saved), clean, "{saved:?}");
    }
}

#[test]
fn a_csv_that_cannot_be_trusted_is_refused_without_quoting_it() {
    let broken = [
        "Subscribers\nhunter2;5\nann;6\n",
        "name,\nhunter2,5\n",
        "name,rate\r\nann,5\r\nhunter2\r\n",
        "name,rate\nann,\"5\nhunter2,5\n",
        "name,rate,rate\n",
        "",
        "Names,Rates\nhunter2,5\n",
        "name,rate\nann,5\n\nbob,hunter2\n",
        "name,rate\nhunter2,5\nhunter2,6\n",
    ];
    let outcomes = broken.map(subscribers).concat();
    assert!(!outcomes.contains("hunter2"));
    assert_snapshot!(outcomes);
}

#[test]
fn files_that_are_read_as_data_are_not_state() {
    let yaml = "vars: {own: '${{ data(\"sites/\" ~ router.id ~ \".yaml\") }}'}\n\
                /system/identity: {name: '${{ own.name }}-${{ data(\"./vlans.yml\")[0] }}'}";
    let state = State::with_files(&[
        ("a.yaml", yaml),
        ("routers.yaml", "routers: {}"),
        ("sites/edge-01.yaml", "name: 0x10"),
        ("sites/edge-02.yaml", "name: two"),
        ("sites/shared.yaml", "/system/note: {note: kept}"),
        ("vlans.yml", "[010]"),
    ]);
    assert_eq!(
        state.outcome(),
        "/system/identity:\n  name: \"0x10-010\"\n\n/system/note:\n  note: kept\n"
    );
    assert_eq!(state.files().paths().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_state_reads_only_what_is_its_own() {
    let yaml = "
/ppp/secret:
  - {name: a, password: {file: ../outside.txt}}
  - {name: b, password: {file: link.txt}}
  - {name: c, password: {file: .env}}
  - {name: d, password: {env: EDGE_PASS}}
  - {name: e, password: {env: \"${{ 'mikromcp_' | upper }}JOURNAL_KEY\"}}
  - {name: f, password: {env: EMPTY}}
  - {$each: lines('link.txt'), name: g}
";
    let state = State::with_files(&[
        ("a.yaml", yaml),
        ("../outside.txt", "hunter2"),
        (".env", "EDGE_PASS=hunter2"),
    ]);
    std::os::unix::fs::symlink("../outside.txt", state.folder().join("link.txt")).unwrap();
    assert_snapshot!(state.outcome());

    let allowed = Files::load(&[state.folder()], &[state.0.path().into()], &[])
        .unwrap()
        .resolve(&edge(), &env);
    let names: Vec<_> = allowed.desired.menus["/ppp/secret"]
        .rows
        .iter()
        .map(|row| row.text("name").unwrap())
        .collect();
    assert_eq!(names, [&"a", &"b", &"g"]);
}

#[test]
fn an_inline_state_cannot_prune_or_look_around() {
    for yaml in [
        "prune: true\n/ip/pool: []",
        "/ip/pool: {prune: yes, rows: []}",
        "/system/note: {note: {env: HOME}}",
        "/system/note: {note: {file: Cargo.toml}}",
        "vars: {a: '${{ lines(\"a.txt\") }}'}",
        "vars: {a: '${{ data(\"a.json\") }}'}",
    ] {
        assert!(
            Files::inline("inline", yaml).problems()[0]
                .message
                .starts_with("an inline state cannot"),
            "{yaml}"
        );
    }
    let resolved = Files::inline("inline", r#"{"/ip/pool": []}"#).resolve(&edge(), &env);
    assert_eq!(
        resolved.desired.menus["/ip/pool"].blocks[0].prune,
        Some(false)
    );
}

#[test]
fn no_error_shows_a_literal_secret() {
    for yaml in [
        "/ppp/secret: [{name: a, password: hunter2, $iff: x}]",
        "/ppp/secret: [{name: a, pasword: hunter2, $iff: x}]",
        "/ppp/secrte: [{name: a, Password: \"hun\\\"ter2\", $iff: x}]",
        "/ppp/secret: [{name: a, password: x, password: hunter2}]",
        "/ppp/secret: [{name: a, password: x,hunter2}]",
        "/ppp/secret: [{name: a, password:hunter2}]",
        "/ppp/secret: [{name: a, password: \"hunter2${{ gone }}\"}]",
        "/ppp/secret: [{name: a, password: \"${{ 'hunter2' | int }}\"}]",
        "/ppp/secret: [{$each: [{p: hunter2}], name: '${{ gone }}', password: '${{ item.p }}'}]",
        "/ppp/secret: [add name=a password=hunter2]",
        "/ppp/secret: {name: a, password: hunter2}",
        "/ppp/secret:\n  - password: !my hunter2",
        "/ppp/secret:\n  - password: *hunter2",
        "/ppp/secret:\n  - password: &hunter2",
        "/ppp/secret:\n  - password: #hunter2",
        "/ppp/secret: [{password: &hunter2 x, $iff: x}]",
        "/ppp/secret:\n  - add password=hunter2 comment=\"a: hunter2\"",
        "vars:\n  p: #hunter2",
        "/ppp/secret:\n  - password: hunter2: x",
        "/ppp/secret:\n  - {name: [a, password hunter2}",
        "/ppp/secret:\n  - password: |\n      x\n     hunter2",
        "/system/script: [{name: a, source: /user add password=hunter2, $iff: x}]",
        "vars: {p: hunter2, item: 1}",
        "vars: {p: hunter2}\n/ppp/secret: [{name: a, password: '${{ p | float }}'}]",
        "vars:\n  name: hunter2: x",
        "var: {p: hunter2}",
    ] {
        let problems = outcome(&Files::inline("a.yaml", yaml));
        assert!(
            problems.contains("a.yaml:") && !problems.contains("ter2"),
            "{yaml}\n{problems}"
        );
    }
}

#[test]
fn a_syntax_error_quotes_what_is_harmless() {
    let problem = one_file("/ip/firewall/filter:\n  - {chain: input, dst-port: [!80]}");
    assert!(
        problem.contains("|   - {chain: input, dst-port: [!80]}"),
        "{problem}"
    );
}

#[test]
fn only_missing_files_stop_the_load() {
    let state = State::with_files(&[("notes.txt", "")]);
    for path in [state.folder(), state.folder().join("gone.yaml")] {
        assert_eq!(
            Files::load(&[path], &[], &[]).err().unwrap().code,
            Code::FileNotFound
        );
    }
    std::fs::write(state.folder().join("a.yaml"), b"# caf\xE9").unwrap();
    assert!(state.outcome().contains("a.yaml is not UTF-8"));
}
