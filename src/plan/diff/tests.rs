//! Each case gives the live rows, the declared rows, and the steps that lead from one to the other.

use crate::plan::testing::{lines, plan};

const RULES: &str = "/ip/firewall/filter";

#[track_caller]
fn check(menu: &str, block: &str, cases: &[(&str, &str, &[&str])]) {
    for (live, declared, steps) in cases {
        let planned = plan(
            &format!("{menu}: [{live}]"),
            &format!("{menu}: {{{block}, rows: [{declared}]}}"),
        );
        assert_eq!(
            lines(&planned),
            *steps,
            "\nlive: {live}\ndeclared: {declared}"
        );
    }
}

/// Rules of the `forward` chain that are called by their ports. `3<1` is `3` with `$before: 1`, and `3>1` has `$after`.
fn rules(ports: &str) -> String {
    let rule = |word: &str| {
        let anchor = match word.as_bytes() {
            [_, b'<', other] => format!(", $before: {{dst-port: {}}}", char::from(*other)),
            [_, b'>', other] => format!(", $after: {{dst-port: {}}}", char::from(*other)),
            _ => String::new(),
        };
        let port = &word[..1];
        format!("{{chain: forward, protocol: tcp, dst-port: {port}, comment: '{port}'{anchor}}}")
    };
    ports
        .split_whitespace()
        .map(rule)
        .collect::<Vec<_>>()
        .join(", ")
}

#[track_caller]
fn check_order(block: &str, cases: &[(&str, &str, &str)]) {
    for (live, declared, steps) in cases {
        let state = format!("{RULES}: {{{block}, rows: [{}]}}", rules(declared));
        let planned = plan(&format!("{RULES}: [{}]", rules(live)), &state);
        let shown = lines(&planned)
            .join("; ")
            .replace("forward: ", "")
            .replace('`', "");
        assert_eq!(shown, *steps, "from {live} to {declared}");
    }
}

#[test]
fn a_row_is_the_one_with_its_key() {
    let pool = "{name: a, ranges: 192.0.2.1-192.0.2.9}";
    check(
        "/ip/pool",
        "prune: true",
        &[
            (pool, pool, &[]),
            (
                pool,
                "{name: a, ranges: 192.0.2.1-192.0.2.5}",
                &["~ a ranges=192.0.2.1-192.0.2.5"],
            ),
            (
                pool,
                "{name: b, ranges: 192.0.2.1-192.0.2.9}",
                &["+ b", "- a"],
            ),
            (pool, "{name: b, $was: {name: a}}", &["~ a name=b"]),
            (pool, "{name: a, $was: {name: gone}}", &[]),
        ],
    );
}

#[test]
fn another_key_finds_a_row_whose_first_key_changes() {
    let lease = "{mac-address: '00:00:5E:00:53:01', address: 192.0.2.7}";
    check(
        "/ip/dhcp-server/lease",
        "prune: false",
        &[(
            lease,
            "{mac-address: '00:00:5E:00:53:02', address: 192.0.2.7}",
            &["~ 00:00:5E:00:53:01 mac-address=00:00:5E:00:53:02"],
        )],
    );
}

#[test]
fn namesakes_are_told_apart_by_content_then_by_comment() {
    let route =
        |more: &str| format!("{{dst-address: 198.51.100.0/24, gateway: 192.0.2.1, {more}}}");
    let live = [
        route("distance: 5, comment: a"),
        route("distance: 6, comment: b"),
    ]
    .join(", ");
    check(
        "/ip/route",
        "prune: false",
        &[
            (&live, &route("distance: 6"), &[]),
            (
                &live,
                &route("distance: 7, comment: b"),
                &["~ 198.51.100.0/24 via 192.0.2.1 distance=7"],
            ),
            (&live, &route("distance: 7"), &["AMBIGUOUS_MATCH"]),
            (
                &live,
                &route("distance: 7, $was: null"),
                &["+ 198.51.100.0/24 via 192.0.2.1"],
            ),
        ],
    );
}

#[test]
fn a_rule_is_known_by_its_matchers_and_those_that_it_lacks() {
    let live = "{chain: forward, action: drop, src-address: 192.0.2.1}";
    check(
        RULES,
        "prune: false",
        &[
            (
                live,
                "{chain: forward, action: drop, src-address: 192.0.2.1/32}",
                &[],
            ),
            (live, "{chain: forward, action: drop}", &["+ forward: drop"]),
            (
                live,
                "{chain: forward, action: drop, src-address: 192.0.2.1, log: yes}",
                &["~ forward: drop src-address=192.0.2.1 log=yes"],
            ),
        ],
    );
}

#[test]
fn a_comment_pairs_only_a_row_that_would_be_pruned() {
    let live = "{chain: forward, action: drop, comment: nas}";
    let declared = "{chain: forward, action: reject, comment: nas}";
    check(
        RULES,
        "prune: true",
        &[
            (live, declared, &["~ forward: nas action=reject"]),
            (
                live,
                "{chain: output, action: drop, comment: nas}",
                &["+ output: nas", "- forward: nas"],
            ),
        ],
    );
    check(
        RULES,
        "prune: false",
        &[(live, declared, &["AMBIGUOUS_MATCH"])],
    );
}

#[test]
fn what_becomes_of_undeclared_rows_and_fields() {
    let live =
        "{list: a, address: 192.0.2.1, comment: c, disabled: yes}, {list: b, address: 192.0.2.2}";
    let declared = "{list: a, address: 192.0.2.1}";
    let reset = "~ 192.0.2.1 in a disabled=no comment=";
    let cases: [(&str, &[&str]); 5] = [
        ("prune: true", &[reset, "- 192.0.2.2 in b"]),
        ("prune: true, scope: {list: a}", &[reset]),
        ("prune: true, ignore: {list: b}", &[reset]),
        ("prune: false", &[]),
        ("max-remove: 9", &["UNDECLARED_ROWS"]),
    ];
    for (block, steps) in cases {
        check(
            "/ip/firewall/address-list",
            block,
            &[(live, declared, steps)],
        );
    }
}

#[test]
fn the_fewest_rules_move() {
    check_order(
        "prune: true",
        &[
            ("1 2 3 4", "1 2 3 4", ""),
            ("1 4 2 3", "1 2 3 4", "> 4 (to the end)"),
            ("2 3 4 1", "1 2 3 4", "> 1 (before 2)"),
            ("3 2 1", "1 2 3", "> 1 (before 3); > 2 (before 3)"),
            ("1 3", "1 2 3 4", "+ 2 (before 3); + 4"),
            ("1 9 3", "1 2 3", "+ 2 (before 3); - 9"),
        ],
    );
}

#[test]
fn rules_that_no_file_declares_never_move() {
    check_order(
        "prune: false",
        &[
            ("1 9 2", "1 2", ""),
            ("1 9", "1 2", "+ 2 (before 9)"),
            ("9", "1", "+ 1"),
            ("8 9", "1<9", "+ 1 (before 9)"),
            ("8 9", "1>8", "+ 1 (before 9)"),
            ("9", "1 2<9", "+ 1 (before 9); + 2 (before 9)"),
            ("9 1", "1<9", "> 1 (before 9)"),
            ("1 2", "1 2 3<1", "+ 3 (before 1)"),
            ("9", "1<7", "+ 1; ROW_NOT_FOUND"),
            ("9", "1<2 2<1", "+ 1; + 2; DEPENDENCY_CYCLE"),
        ],
    );
}

#[test]
fn a_rename_reaches_the_rows_that_name_the_interface() {
    let planned = plan(
        "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]",
        "prune: true
/interface/ethernet: [{default-name: ether2, name: lan}]
/ip/address: [{address: 192.0.2.1/24, interface: lan}]",
    );
    assert_eq!(lines(&planned), ["~ ether2 name=lan"]);
}

/// Terraform's provider writes this default into every mangle rule.
#[test]
fn a_rule_with_the_default_list_timeout_is_the_rule_without_one() {
    let rule = "chain: forward, action: accept";
    let written = format!("{{{rule}, address-list-timeout: none-dynamic}}");
    for menu in [RULES, "/ip/firewall/mangle", "/ipv6/firewall/filter"] {
        check(
            menu,
            "prune: true",
            &[(&written, &format!("{{{rule}}}"), &[])],
        );
    }
}
