//! The key `checks`: what it takes, and what it refuses.

use insta::assert_snapshot;

use super::resolving::State;

#[test]
fn the_checks_of_all_files_add_up_and_take_expressions() {
    let first = "
vars: {peers: [192.0.2.1, 192.0.2.5]}
checks:
  - standard
  - {ping: '${{ item }}', from: '10.${{ site }}.0.1', $each: peers}
  - {resolve: example.com, $if: \"'core' in router.tags\"}
";
    let second = "
checks:
  - standard
  - name: transit is up
    menu: /routing bgp session
    where: {name: ['transit*', '${{ router.id }}']}
    expect: {established: yes, prefix-count: '>1000'}
    count: 2
    within: 90s
";
    let state = State::with_files(&[("a.yaml", first), ("b.yaml", second)]);
    assert_snapshot!(state.outcome());
}

#[test]
fn a_check_that_makes_no_sense_or_could_not_fail_is_refused() {
    let shapes = "
checks:
  - standrad
  - {pign: 192.0.2.1}
  - {name: nothing}
  - {ping: 192.0.2.1, resolve: example.com}
  - {ping: 192.0.2.1, count: 3}
  - {ping: [192.0.2.1, 192.0.2.2]}
  - {standard: false}
  - {menu: /ip/route, expect: {}}
  - {ping: 192.0.2.1/24}
  - {ping: 192.0.2.1, from: lan}
  - {resolve: 192.0.2.1}
  - {menu: /ip/route, count: 0}
  - {menu: '/ip/route?x'}
  - {standard: true, within: soon}
  - {menu: /ppp/secret, expect: {password: 'a*'}}
  - {menu: /ip/route, where: {comment: \"${{ env('PSK_edge-01') }}\"}}
---
checks: standard
";
    assert_snapshot!(State::with_files(&[("a.yaml", shapes)]).outcome());
}

#[test]
fn expectations_are_shown_as_a_file_could_have_them() {
    let typed = r#"
expect:
  - {$each: [guest], from: "${{ item }}", to: [mgmt, 10.0.0.0/8], deny: all}
  - name: edge
    from: {interface: WAN, address-list: ["!admins", noc]}
    to: router
    only: [1, icmp, 47, UDP/5000-5100, tcp/22]
    family: ipv4
"#;
    let shown = r#"expect:
  - {from: guest, to: [mgmt, 10.0.0.0/8], deny: all}
  - name: edge
    from: {interface: WAN, address-list: "!admins,noc"}
    to: router
    only: [1, icmp, gre, udp/5000-5100, tcp/22]
    family: ipv4
"#;
    for text in [typed, shown] {
        assert_eq!(State::with_files(&[("a.yaml", text)]).outcome(), shown);
    }
}
