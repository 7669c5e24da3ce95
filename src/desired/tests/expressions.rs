//! Versions in expressions, and how the work of expressions grows.
//!
//! Work is counted, and a router's expressions are refused past a stated number of steps. So these tests show that a
//! form is linear by running it on a size at which a quadratic one would be refused.

use crate::desired::{Files, Resolved, Subject};
use crate::error::Code;

fn resolve(files: &Files, id: &str) -> Resolved {
    let router = Subject {
        id: id.into(),
        tags: vec![id.into()],
        ros_version: "7.9".into(),
        ..Subject::default()
    };
    assert!(files.problems().is_empty(), "{:?}", files.problems());
    files.resolve(&router, &|_| None)
}

/// The value of `expression`, or the message of its first problem.
fn evaluate(vars: &str, expression: &str) -> String {
    let yaml = format!("vars: {{{vars}}}\n/system/note:\n  note: |-\n    ${{{{ {expression} }}}}");
    let resolved = resolve(&Files::inline("a.yaml", &yaml), "edge");
    match resolved.problems.first() {
        Some(problem) => problem.message.clone(),
        None => resolved.desired.menus["/system/note"].rows[0]
            .text("note")
            .unwrap()
            .to_string(),
    }
}

#[test]
fn a_version_is_one_however_it_is_reached() {
    let vars = "v: '${{ router.version }}', r: '${{ router }}', least: 7.15, \
                needs: [{name: old, since: 7.8}, {name: new, since: 7.15}], pkg: {version: 7.9}";
    let cases = [
        ("router.version >= 7.15", "no"),
        ("router['version'] >= 7.15", "no"),
        (
            "[v >= 7.15, v >= least, least <= v, r.version > '7.10', vars.v < 7.10]",
            "no,no,no,no,yes",
        ),
        (
            "[router.version is ge(7.15), v is lt(7.15), 7.8 < v < 7.15]",
            "no,yes,yes",
        ),
        (
            "[v | default('0') >= 7.15, (v or 0) >= 7.15, [v][0] >= 7.15, v | string >= 7.15]",
            "no,no,no,no",
        ),
        (
            "[v == 7.9, v == '7.9.0', v == 7.90, v != 'x', v in [7.8, 7.9], '7.9' in [v]]",
            "yes,yes,no,yes,yes,yes",
        ),
        (
            "needs | selectattr('since', 'le', v) | map(attribute='name')",
            "old",
        ),
        (
            "[[v, least] | max, [least, v] | min, [least, v, 7.10] | sort]",
            "7.15,7.9,7.9,7.10,7.15",
        ),
        (
            "needs | map(attribute='since') | map('version') | max",
            "7.15.0",
        ),
        (
            "[least | version > 7.9, pkg.version < 7.15, pkg['version'] < 7.15]",
            "yes,yes,yes",
        ),
        (
            "['v' ~ v, v | split('.') | last, v is startingwith('7.'), v[:1], '.9' in v]",
            "v7.9,9,yes,7,yes",
        ),
        (
            "['%s!' | format(v), {'7.9': 'a'}[v], v | replace('.', '_'), v | length]",
            "7.9!,a,7_9,3",
        ),
    ];
    for (expression, wanted) in cases {
        assert_eq!(evaluate(vars, expression), wanted, "{expression}");
    }
}

/// A state with one row for each item, beside a CSV of 12,000 subscribers on 1,000 routers.
fn with_subscribers(directives: &str, comment: &str) -> Files {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let rows: String = (0..12_000)
        .map(|n| format!("r{},u{n},{n},yes\n", n % 1000))
        .collect();
    std::fs::write(path("s.csv"), format!("router,name,n,active\n{rows}")).unwrap();
    let vars = "vars: {all: \"${{ data('s.csv') }}\", active: \"${{ all | selectattr('active') | sort(attribute='n') }}\"}";
    let row =
        format!("{directives}\n    name: ${{{{ item.name }}}}\n    comment: ${{{{ {comment} }}}}");
    std::fs::write(
        path("a.yaml"),
        format!("{vars}\n/queue/simple:\n  - {row}\n"),
    )
    .unwrap();
    let files = Files::load(&[path("a.yaml")], &[], &[]).unwrap();
    // Reads the CSV while it still exists.
    assert!(
        resolve(&files, "r0").problems.is_empty(),
        "{directives} {comment}"
    );
    files
}

fn comments(files: &Files, router: &str) -> Vec<String> {
    let resolved = resolve(files, router);
    assert!(resolved.problems.is_empty(), "{:?}", resolved.problems);
    resolved.desired.menus["/queue/simple"]
        .rows
        .iter()
        .map(|row| row.text("comment").unwrap().to_string())
        .collect()
}

#[test]
fn a_lookup_for_each_item_does_not_search_the_other_list() {
    let lookups = [
        "(data('s.csv') | selectattr('name', 'eq', item.name) | first).n",
        "(all | selectattr('active') | selectattr('n', '==', item.n + 0) | list)[0].n",
        "item.n if item.name in ((all + active[1:]) | map(attribute='name')) and item.n in range(all | length)",
    ];
    for lookup in lookups {
        let comments = comments(&with_subscribers("$each: all", lookup), "r1");
        assert_eq!(
            (comments.len(), comments[11_999].as_str()),
            (12_000, "11999"),
            "{lookup}"
        );
    }
}

#[test]
fn a_routers_share_of_a_feed_takes_steps_for_its_own_rows_only() {
    let shares = [
        "$each: data('s.csv') | selectattr('router', 'eq', router.id)",
        "$each: active | selectattr('router', 'in', router.tags)",
        "$each: all | rejectattr('router', 'ne', router.id) | list",
        "$each: all\n    $if: item.router == router.id and item.active",
        "$each: all\n    $if: item['router'] in router.tags",
    ];
    let wanted: Vec<_> = (0..12).map(|n| (n * 1000 + 7).to_string()).collect();
    for share in shares {
        let files = with_subscribers(share, "item.n");
        assert_eq!(comments(&files, "r7"), wanted, "{share}");
        assert!(resolve(&files, "r8").steps < 2_000, "{share}");
    }
}

#[test]
fn an_index_finds_what_a_search_finds() {
    let values = [
        "7", "'007'", "'7'", "'0x7'", "'7.0'", "7 / 1", "0", "'-0'", "1", "true", "'yes'", "'ON'",
        "false", "'no'",
    ];
    let values = [
        &values[..],
        &["'a'", "'A'", "''", "none", "[7]", "['7']", "7 / 2", "'3.5'"],
    ]
    .concat();
    let list: Vec<_> = values
        .iter()
        .enumerate()
        .map(|(n, value)| format!("{{'n': {n}, 'v': {value}}}"))
        .collect();
    let list = format!("[{}]", list.join(", "));
    for wanted in &values {
        let equal = |n: &usize| evaluate("", &format!("{} == {wanted}", values[*n])) == "yes";
        let searched: Vec<_> = (0..values.len())
            .filter(equal)
            .map(|n| n.to_string())
            .collect();
        let found = evaluate(
            "",
            &format!("{list} | selectattr('v', 'eq', {wanted}) | map(attribute='n')"),
        );
        assert_eq!(found, searched.join(","), "{wanted}");
    }
}

#[test]
fn an_inline_state_is_refused_before_it_can_exhaust_the_server() {
    let doubled: Vec<_> = (1..100)
        .map(|n| format!("d{n}: '${{{{ [d{0}, d{0}] }}}}'", n - 1))
        .collect();
    let wrapped: Vec<_> = (1..500)
        .map(|n| format!("w{n}: '${{{{ [w{}] }}}}'", n - 1))
        .collect();
    let vars = format!(
        "vars: {{d0: x, w0: x, big: \"${{{{ '%900000s' | format('') }}}}\", {}, {}}}",
        doubled.join(", "),
        wrapped.join(", ")
    );
    let rows = [
        "$each: range(90000), $if: 'range(item, 90000) | length < 0'",
        "$each: range(90000), $if: \"range(90000) | select('gt', item) | list == []\"",
        "$each: range(1000000)",
        "$each: \"range(9000) | map('string') | map('replace', '1', big[:9000] ~ big[:90000])\"",
        "$each: range(90000), comment: '${{ big }}'",
        "$each: range(90000), $if: \"big ~ item == 'x'\"",
        "$if: d99 == d99",
        "$if: '[d99, d98] | unique'",
        "$if: w499",
    ];
    for row in rows {
        let files = Files::inline("a.yaml", &format!("{vars}\n/ip/pool: [{{name: a, {row}}}]"));
        let codes: Vec<_> = resolve(&files, "edge")
            .problems
            .iter()
            .map(|problem| problem.code.clone())
            .collect();
        assert_eq!(codes, [Code::LimitExceeded], "{row}");
    }
}

#[test]
fn a_long_chain_of_vars_is_no_circle() {
    let chain = |first: &str, length: usize| {
        let links: String = (1..=length)
            .map(|n| format!(", v{n}: '${{{{ v{} + 1 }}}}'", n - 1))
            .collect();
        evaluate(&format!("v0: '{first}'{links}"), &format!("v{length}"))
    };
    assert_eq!([chain("0", 17), chain("0", 3000)], ["17", "3000"]);
    for length in [1, 7, 8, 9, 100] {
        let circle = chain(&format!("${{{{ v{length} }}}}"), length);
        assert!(
            circle.contains("is defined in terms of itself"),
            "{length}: {circle}"
        );
    }
}

/// The messages of the problems of `menus`, whose vars are each empty in their own way.
fn problems_with_blanks(menus: &str) -> Vec<String> {
    let vars = "vars: {blank: '', space: ' ', nothing: [], blanks: ['', ''], unset: null, net: 192.0.2.0/24}";
    let resolved = resolve(
        &Files::inline("a.yaml", &format!("{vars}\n{menus}")),
        "edge",
    );
    resolved
        .problems
        .iter()
        .map(|problem| problem.message.clone())
        .collect()
}

#[test]
fn a_computed_empty_value_never_opens_anything_up() {
    let places = [
        "/ip/service: [{name: winbox, address: @}]",
        "/user: [{name: bob, group: full, address: @}]",
        "/snmp/community: [{name: a, addresses: @}]",
        "/ip/firewall/filter: [{chain: input, src-address-list: @}]",
        "/ipv6/firewall/raw: [{chain: prerouting, in-interface: @}]",
        "/ip/firewall/nat: [{chain: dstnat, dst-port: @}]",
        "/ip/firewall/filter: [{chain: input, matcher-of-a-later-release: @}]",
        "/interface/wifi/access-list: [{action: accept, mac-address: @}]",
        "/routing/bgp/connection: [{name: a, output.filter-chain: @}]",
        "/ip/route: [{gateway: 192.0.2.1, dst-address: @}]",
        "/tool/sms: {allowed-number: @}",
        "/ip/pool: {scope: {comment: @}, rows: []}",
        "/ip/pool: {ignore: [{name: @}], rows: []}",
        "/ip/pool: [{comment: @, $absent: true}]",
        "/ip/pool: [{name: a, $was: {comment: @}}]",
        "/ip/firewall/filter: [{chain: input, $before: {comment: @}}]",
    ];
    let secrets = [
        "/user: [{name: bob, password: @}]",
        "/interface/wifi/security: [{name: a, passphrase: @}]",
    ];
    let empties = [
        "blank",
        "space",
        "nothing",
        "unset",
        "net if false",
        "[net] | select('eq', 1) | join(',')",
    ];
    let empties = empties.map(|expression| format!("\"${{{{ {expression} }}}}\""));
    let leftovers = [
        "'${{ blanks }}'",
        "'!${{ blank }}'",
        "['${{ nothing }}', '${{ blank }}']",
        "'${{ blank }},${{ blank }}'",
    ];
    let mut cases = Vec::new();
    for place in places {
        cases.extend(leftovers.map(|value| place.replace('@', value)));
    }
    for place in places.iter().chain(&secrets) {
        cases.extend(empties.iter().map(|value| place.replace('@', value)));
    }
    cases.push("/ip/pool: {scope: {name: '${{ blank }}*'}, rows: []}".into());
    cases.push("/ip/pool: {scope: {comment: [a, '${{ blank }}']}, rows: []}".into());
    for case in cases {
        let problems = problems_with_blanks(&case);
        assert!(
            matches!(&problems[..], [only] if only.contains("came out empty")),
            "{case}: {problems:?}"
        );
    }
}

#[test]
fn an_empty_value_that_is_typed_or_harmless_is_taken() {
    let cases = [
        "/ip/service: [{name: winbox, address: ''}, {name: ssh, address: []}, {name: www, address: null}]",
        "/user: [{name: bob, password: '', comment: '${{ blank }}'}]",
        "/ip/service: [{name: winbox, address: ['${{ nothing }}', '${{ net }}']}]",
        "/ip/firewall/filter: [{chain: input, log-prefix: '${{ blank }}', src-address: '${{ blank or none }}'}]",
        "/ip/firewall/filter: [{chain: input, dst-port: '${{ gone | default(none) }}', protocol: '${{ 6 if blank else none }}'}]",
        "/ip/firewall/filter: [{chain: input, src-address: '${{ blank }}', $if: blank}]",
        "/ip/pool: {ignore: [{comment: '${{ nothing or none }}'}, {name: '${{ net }}*'}], rows: []}",
    ];
    for case in cases {
        assert_eq!(problems_with_blanks(case), Vec::<String>::new(), "{case}");
    }
}
