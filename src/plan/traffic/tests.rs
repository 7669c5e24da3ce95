//! What plans say of traffic, on a small office: `lan`, `guest` and `mgmt` behind an uplink.

use insta::assert_snapshot;

use crate::base::text::Text;
use crate::model::{Fields, Op};
use crate::net::{Net, Source};
use crate::plan::Plan;
use crate::plan::testing::{self, lines};
use crate::traffic::Change;

const NETWORKS: &str = r#"
/interface/bridge: [{name: lan}]
/interface/bridge/port: [{bridge: lan, interface: ether2}, {bridge: lan, interface: ether3}]
/interface/vlan: [{name: guest, interface: ether4, vlan-id: 20}, {name: mgmt, interface: ether4, vlan-id: 30}]
/interface/list: [{name: WAN}, {name: TRUSTED}]
/interface/list/member: [{list: WAN, interface: ether1}, {list: TRUSTED, interface: lan}, {list: TRUSTED, interface: mgmt}]
/ip/address:
  - {address: 203.0.113.2/29, interface: ether1}
  - {address: 10.0.10.1/24, interface: lan}
  - {address: 10.0.20.1/24, interface: guest}
  - {address: 10.0.30.1/24, interface: mgmt}
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.1}]
/ip/firewall/address-list: [{list: admins, address: 198.51.100.0/24}]
/ip/firewall/nat: [{chain: srcnat, action: masquerade, out-interface-list: WAN, comment: masquerade}]
/ip/firewall/filter:
  - {chain: input, action: accept, connection-state: "established,related", comment: replies}
  - {chain: input, action: accept, protocol: icmp, comment: ping}
  - {chain: input, action: accept, protocol: tcp, dst-port: 8291, src-address-list: admins, in-interface-list: WAN, comment: winbox}
  - {chain: input, action: drop, in-interface-list: "!TRUSTED", comment: strangers}
  - {chain: forward, action: accept, connection-state: "established,related", comment: replies}
  - {chain: forward, action: accept, out-interface-list: WAN, comment: out}
  - {chain: forward, action: accept, in-interface-list: TRUSTED, comment: trusted}
  - {chain: forward, action: drop, comment: the rest}
"#;

const BEFORE_THE_REST: &str = "$before: {comment: the rest}";

fn plan_on(more: &str, state: &str) -> Plan {
    let mut plan = testing::plan(
        &format!("{NETWORKS}{more}"),
        &format!("prune: false\n{state}"),
    );
    plan.warnings.retain(|it| it.code.as_str() != "OFFLINE");
    plan
}

/// The lines but for the minor ones, then the warnings and the errors.
fn told_on(more: &str, state: &str) -> String {
    let plan = plan_on(more, state);
    let mut told = String::new();
    for line in plan.traffic.iter().flatten().filter(|line| !line.minor) {
        let (change, services) = (line.change.unwrap(), line.services_in_words());
        let doubt = if line.certain { "" } else { "?" };
        if line.ports {
            told += &format!("{change:?} {}\n", line.detail);
            continue;
        }
        told += &format!(
            "{change:?}{doubt} {} -> {} | {services} | {}\n",
            line.from, line.to, line.detail
        );
    }
    for warning in &plan.warnings {
        told += &format!("{}: {} | {}\n", warning.code, warning.message, warning.hint);
    }
    for error in plan.errors() {
        told += &format!("{}: {}\n", error.code, error.message);
    }
    // The folder of the state file differs from run to run.
    let pieces = told
        .split("(/")
        .map(|piece| piece.rsplit("/state.yaml").next().unwrap());
    pieces.collect::<Vec<_>>().join("(state")
}

fn told(state: &str) -> String {
    told_on("", state)
}

/// The code of the error that an expectation gives, or `holds`.
fn verdict_on(more: &str, expectation: &str) -> String {
    let plan = plan_on(more, &format!("expect: [{expectation}]"));
    let first = plan.errors().next().map(|error| error.code.to_string());
    assert_eq!(plan.proved, usize::from(first.is_none()), "{expectation}");
    first.unwrap_or_else(|| "holds".into())
}

#[test]
fn a_change_that_looks_harmless_is_told_for_what_it_does() {
    let state = format!(
        "/ip/firewall/filter:
  - {{chain: forward, action: accept, in-interface: guest, out-interface: mgmt, comment: printer, {BEFORE_THE_REST}}}
  - {{chain: input, protocol: tcp, dst-port: 8291, in-interface-list: WAN, src-address-list: null, $was: {{comment: winbox}}}}
  - {{chain: input, action: accept, protocol: udp, dst-port: 51820, in-interface-list: WAN, comment: vpn, $after: {{comment: strangers}}}}
  - {{chain: forward, action: drop, in-interface: guest, protocol: tcp, dst-port: 25, comment: no mail}}"
    );
    assert_snapshot!(told(&state));
}

#[test]
fn each_kind_of_change_has_its_line() {
    let forward = "/ip/firewall/nat: [{chain: dstnat, action: dst-nat, in-interface-list: WAN, protocol: tcp, \
                   dst-port: 8443, to-addresses: 10.0.10.5, to-ports: 443, comment: nas}]";
    let forwards = format!(
        "/ip/firewall/filter: [{{chain: forward, action: accept, connection-nat-state: dstnat, {BEFORE_THE_REST}}}]"
    );
    let changes = [
        "/ip/firewall/nat: [{comment: masquerade, $absent: true}]",
        "/ip/route: [{dst-address: 0.0.0.0/0, $absent: true}]",
        "/interface/list/member: [{list: TRUSTED, interface: guest}]",
        "/interface/list/member: [{list: TRUSTED, interface: lan, $absent: true}]",
        "/ip/firewall/address-list: [{list: admins, address: 192.0.2.7}]",
        forward,
        &format!("{forward}\n{forwards}"),
        "/ip/firewall/nat: [{chain: dstnat, action: redirect, in-interface: lan, protocol: udp, dst-port: 53, comment: dns}]",
        &format!(
            "/ip/firewall/filter: [{{chain: forward, action: accept, in-interface: guest, dst-address: 10.0.30.9, \
                  protocol: tcp, dst-port: '631,9100', limit: '10,5:packet', comment: printer, {BEFORE_THE_REST}}}]"
        ),
        "/interface/vlan: [{name: iot, interface: ether4, vlan-id: 40}]\n/ip/address: [{address: 10.0.40.1/24, interface: iot}]",
        "/ip/address: [{interface: guest, $absent: true}]",
        "/interface/vlan: [{name: guest, vlan-id: 21}]",
        "/interface/bridge/port: [{bridge: lan, interface: ether5}]",
        "/interface/vlan: [{name: visitors, $was: {name: guest}}]",
        "/ip/socks: {enabled: yes}",
        "/ip/service: [{name: ssh, address: 10.0.30.0/24}]",
        &format!(
            "/ip/firewall/filter: [{{chain: forward, action: accept, in-interface: guest, protocol: udp, src-port: 53, comment: dns, {BEFORE_THE_REST}}}]"
        ),
        "/ip/firewall/raw: [{chain: prerouting, action: drop, src-address-list: admins, comment: ban}]",
        "/ip/firewall/nat: [{chain: srcnat, action: src-nat, to-addresses: 203.0.113.2, out-interface: ether1, comment: the same, $before: {comment: masquerade}}]",
        "/ip/firewall/filter: [{chain: input, action: drop, in-interface: guest, comment: strangers, in-interface-list: null, $was: {comment: strangers}}]",
    ];
    let all = changes.map(|state| format!("# {}\n{}", state.lines().next().unwrap(), told(state)));
    assert_snapshot!(all.join("\n"));
}

#[test]
fn a_rule_for_invalid_packets_has_minor_lines_and_no_part_in_a_proof() {
    for (action, change) in [("drop", Change::Closed), ("accept", Change::Opened)] {
        let plan = plan_on(
            "",
            &format!(
                "/ip/firewall/filter: [{{chain: forward, action: {action}, connection-state: invalid, comment: odd, \
                 $before: {{comment: out}}}}]\nexpect: [{{from: guest, to: mgmt, deny: all}}]"
            ),
        );
        assert_eq!(plan.proved, 1);
        let lines = plan.traffic.unwrap();
        assert!(!lines.is_empty());
        for line in lines {
            assert_eq!((line.change, line.minor), (Some(change), true));
            assert!(line.detail.ends_with("open no connection"), "{line:?}");
        }
    }
}

#[test]
fn expectations_are_proved_or_refuted() {
    const FAILED: &str = "EXPECTATION_FAILED";
    const NOTHING: &str = "MISSING_REFERENCE";
    for (expectation, expected) in [
        ("{from: guest, to: mgmt, deny: all}", "holds"),
        (
            "{from: guest, to: [mgmt, lan, 10.0.30.7], deny: all}",
            "holds",
        ),
        ("{from: lan, to: mgmt, deny: tcp/22}", FAILED),
        ("{from: [guest, lan], to: mgmt, deny: all}", FAILED),
        ("{from: '!TRUSTED', to: TRUSTED, deny: all}", "holds"),
        ("{from: any, to: mgmt, deny: udp}", FAILED),
        ("{from: ether2, to: ether3, deny: all}", FAILED),
        ("{from: ether2, to: ether3, allow: tcp/22}", "holds"),
        ("{from: internet, to: lan, deny: all}", "holds"),
        (
            "{from: TRUSTED, to: internet, allow: [tcp/443, udp/53, icmp]}",
            "holds",
        ),
        ("{from: guest, to: internet, allow: all}", "holds"),
        ("{from: guest, to: lan, allow: tcp/443}", FAILED),
        ("{from: lan, to: guest, allow: tcp/443}", "holds"),
        ("{from: 10.0.10.7, to: router, allow: tcp/22}", "holds"),
        ("{from: guest, to: router, allow: udp/53}", FAILED),
        ("{from: guest, to: router, only: icmp}", "holds"),
        ("{from: WAN, to: router, only: icmp}", FAILED),
        (
            "{from: {interface: WAN, address-list: '!admins'}, to: router, only: icmp}",
            "holds",
        ),
        (
            "{from: {interface: WAN, address-list: admins}, to: router, allow: tcp/8291}",
            "holds",
        ),
        (
            "{from: {interface: guest, address: 10.0.10.7}, to: mgmt, deny: all}",
            "holds",
        ),
        ("{from: WAN, to: 10.0.10.5, allow: tcp/8443}", FAILED),
        ("{from: gest, to: mgmt, deny: all}", NOTHING),
        (
            "{from: guest, to: {address-list: nobody}, deny: all}",
            NOTHING,
        ),
        ("{from: lan, to: guest, allow: icmp, family: ipv6}", NOTHING),
    ] {
        assert_eq!(verdict_on("", expectation), expected, "{expectation}");
    }
}

#[test]
fn a_failure_gives_a_packet_the_rule_and_what_is_unknown() {
    let forward = "/ip/firewall/nat: [{chain: dstnat, action: dst-nat, in-interface-list: WAN, protocol: tcp, \
                   dst-port: 8443, to-addresses: 10.0.10.5, comment: nas}]";
    let accept = |matchers: &str| {
        format!(
            "/ip/firewall/filter: [{{chain: forward, action: accept, {matchers}, comment: hole, {BEFORE_THE_REST}}}]"
        )
    };
    let nas = "expect: [{from: WAN, to: 10.0.10.5, allow: tcp/8443}]";
    let isolated = "expect: [{from: guest, to: mgmt, deny: all}]";
    let online = "expect: [{name: online, from: lan, to: internet, allow: tcp/443}]";
    let mut all = String::new();
    for state in [
        nas.to_owned(),
        format!("{nas}\n{forward}"),
        format!(
            "{nas}\n{forward}\n{}",
            accept("connection-nat-state: dstnat")
        ),
        format!("{isolated}\n{}", accept("protocol: udp, src-port: 53")),
        format!("{isolated}\n{}", accept("time: '8h-17h,mon'")),
        format!("{online}\n/ip/firewall/nat: [{{comment: masquerade, $absent: true}}]"),
        format!("{online}\n/ip/route: [{{dst-address: 0.0.0.0/0, $absent: true}}]"),
    ] {
        let told = told(&state);
        let last_error = told.lines().rfind(|line| line.starts_with("EXPECTATION"));
        all += &format!("{}\n", last_error.unwrap_or("holds"));
    }
    assert_snapshot!(all);
}

#[test]
fn without_arp_only_a_host_with_an_entry_is_surely_reached() {
    let entry =
        "/ip/arp: [{address: 10.0.30.5, interface: mgmt, mac-address: '02:00:00:00:00:05'}]";
    let leases = "/ip/dhcp-server: [{name: mgmt, interface: mgmt, add-arp: yes}]";
    for (more, expectation, is_sure) in [
        ("", "from: lan, to: 10.0.30.5, allow: tcp/22", false),
        (entry, "from: lan, to: 10.0.30.5, allow: tcp/22", true),
        (entry, "from: lan, to: 10.0.30.6, allow: tcp/22", false),
        (leases, "from: lan, to: 10.0.30.6, allow: tcp/22", true),
        // It is the reply that needs the entry.
        (entry, "from: 10.0.30.5, to: lan, allow: tcp/22", true),
        (entry, "from: 10.0.30.6, to: lan, allow: tcp/22", false),
        ("", "from: guest, to: mgmt, deny: all", true),
    ] {
        let state = format!(
            "/interface/vlan: [{{name: mgmt, arp: reply-only}}]\nexpect: [{{{expectation}}}]"
        );
        let plan = plan_on(more, &state);
        let codes = Vec::from_iter(plan.errors().map(|error| error.code.as_str()));
        let expected: &[&str] = if is_sure {
            &[]
        } else {
            &["EXPECTATION_UNSURE"]
        };
        assert_eq!(codes, expected, "{more} {expectation}");
    }
}

#[test]
fn steps_are_ordered_so_that_a_denial_never_lapses() {
    let state = "/interface/list/member: [{list: TRUSTED, interface: guest}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: guest, out-interface: mgmt, comment: not mgmt, $before: {comment: trusted}}]";
    let [member, rule] = ["+ guest in TRUSTED", "+ forward: not mgmt"];
    let order = |plan: &Plan| {
        let steps = lines(plan);
        assert!(plan.warnings.is_empty(), "{:?}", plan.warnings);
        [member, rule].map(|it| {
            steps
                .iter()
                .position(|step| step.contains(&it[2..7]))
                .unwrap()
        })
    };
    assert_eq!(order(&plan_on("", state)), [0, 1]);
    let kept = plan_on(
        "",
        &format!("{state}\nexpect: [{{from: guest, to: mgmt, deny: all}}]"),
    );
    assert_eq!(order(&kept), [1, 0]);
    assert_eq!(kept.steps[1].depends_on, [0]);
}

#[test]
fn a_lapse_that_no_order_avoids_is_warned_of() {
    // Either edit alone opens the way, and the two together close it again.
    let rules = r#"  - {chain: hole, action: return, comment: one}
  - {chain: hole, action: accept, comment: two, disabled: no, in-interface: guest}
  - {chain: forward, action: jump, jump-target: hole, comment: jump}
"#;
    let seed = NETWORKS.replace(
        "  - {chain: forward, action: drop, comment: the rest}\n",
        &format!("{rules}  - {{chain: forward, action: drop, comment: the rest}}\n"),
    );
    let seed = seed
        .replace(
            "action: return, comment: one",
            "action: drop, protocol: tcp, comment: one",
        )
        .replace(
            "comment: two, disabled: no,",
            "comment: two, protocol: tcp,",
        );
    let state = "prune: false\nexpect: [{from: guest, to: mgmt, deny: all}]\n/ip/firewall/filter:
  - {chain: hole, protocol: udp, $was: {comment: one}}
  - {chain: hole, protocol: udp, $was: {comment: two}}";
    let plan = testing::plan(&seed, state);
    assert!(!plan.would_fail(), "{:?}", lines(&plan));
    let mut codes = plan.warnings.iter().map(|warning| warning.code.as_str());
    assert!(codes.any(|code| code == "EXPECTATION_LAPSES"));
}

#[test]
fn a_plan_warns_only_of_the_findings_that_it_brings() {
    let dual_stack = "/ipv6/address: [{address: '2001:db8:10::1/64', interface: lan}, {address: '2001:db8:20::1/64', interface: guest}]";
    let changes = [
        dual_stack,
        "/ip/address: [{address: 10.0.50.1, interface: ether5}, {address: 10.0.60.1/24, interface: ether3}]",
        "/ip/address: [{address: 10.0.0.1/16, interface: ether5}]",
        "/ip/pool: [{name: p, ranges: 10.0.21.10-10.0.21.99}]\n/ip/dhcp-server: [{name: d, interface: guest, address-pool: p}]",
        "/ip/firewall/filter: [{chain: foward, action: drop}]",
    ];
    let found = changes.map(|state| {
        let told = told(state);
        let findings = told.lines().filter(|line| !line.contains(" -> "));
        findings.collect::<Vec<_>>().join("\n")
    });
    assert_snapshot!(found.join("\n\n"));
    let unrelated = "/ip/firewall/filter: [{chain: input, action: drop, src-address: 192.0.2.9, $before: {comment: ping}}]";
    assert!(plan_on(dual_stack, unrelated).warnings.is_empty());
}

#[test]
fn a_denial_must_hold_for_clients_that_are_not_connected_yet() {
    const UNSURE: &str = "EXPECTATION_UNSURE";
    let server = "/interface/l2tp-server/server: {enabled: yes}";
    let trusted = format!(
        "{server}\n/ip/pool: [{{name: vpn, ranges: 10.9.0.10-10.9.0.99}}]
/ppp/profile: [{{name: staff, remote-address: vpn, interface-list: TRUSTED}}]"
    );
    for (more, from, expected) in [
        ("", "10.9.0.0/24", "holds"),
        (server, "10.9.0.0/24", "holds"),
        (&trusted, "10.9.0.0/24", UNSURE),
        (&trusted, "{interface: '!lan,mgmt'}", UNSURE),
        (&trusted, "'!TRUSTED'", "holds"),
        (&trusted, "[guest, internet, 10.0.20.0/24]", "holds"),
    ] {
        let expectation = format!("{{from: {from}, to: mgmt, deny: all}}");
        assert_eq!(
            verdict_on(more, &expectation),
            expected,
            "{from} with {more}"
        );
    }
}

#[test]
fn a_forward_to_one_host_does_not_prove_that_its_network_is_reached() {
    let forward = format!(
        "/ip/firewall/nat: [{{chain: dstnat, action: dst-nat, dst-address-type: local, protocol: tcp, dst-port: 8443, to-addresses: 10.0.10.5}}]
/ip/firewall/filter: [{{chain: forward, action: accept, connection-nat-state: dstnat, {BEFORE_THE_REST}}}]"
    );
    let proved = |ends: &str| {
        let plan = plan_on(
            "",
            &format!("{forward}\nexpect: [{{{ends}, allow: tcp/8443}}]"),
        );
        plan.proved == 1
    };
    let ends = [
        "from: guest, to: 10.0.10.5",
        "from: WAN, to: lan",
        "from: guest, to: lan",
    ];
    assert_eq!(ends.map(proved), [true, true, false]);
}

#[test]
fn an_allow_needs_a_port_that_lets_the_reply_back_into_its_vlan() {
    // ether3 sends the frames of VLAN 1 out, and puts what comes in into VLAN 7.
    let lopsided = "/interface/bridge: [{name: lan, vlan-filtering: yes}]
/interface/bridge/port: [{bridge: lan, interface: ether3, pvid: 7}]
/interface/bridge/vlan: [{bridge: lan, vlan-ids: 1, untagged: [ether2, ether3]}]";
    let proved = |ends: &str| {
        let plan = plan_on(
            "",
            &format!("{lopsided}\nexpect: [{{{ends}, allow: tcp/22}}]"),
        );
        plan.proved == 1
    };
    let ends = [
        "from: mgmt, to: ether2",
        "from: mgmt, to: ether3",
        "from: ether2, to: ether3",
    ];
    assert_eq!(ends.map(proved), [true, false, false]);
}

#[test]
fn what_can_send_a_packet_elsewhere_puts_a_denial_in_doubt() {
    let moving = "/interface/ethernet/switch/rule: [{switch: switch1, new-vlan-id: 30}]";
    for (more, from) in [
        ("/ip/nat-pmp: {enabled: yes}", "internet"),
        ("/interface/dot1x/server: [{interface: ether4}]", "guest"),
        (moving, "guest"),
    ] {
        let expectation = format!("{{from: {from}, to: mgmt, deny: all}}");
        assert_eq!(
            verdict_on(more, &expectation),
            "EXPECTATION_UNSURE",
            "{more}"
        );
    }
}

#[test]
fn past_a_size_a_plan_goes_on_without_its_lines_but_with_its_proofs() {
    let vlans = (100..351).map(|id| format!("{{name: v{id}, interface: ether5, vlan-id: {id}}}"));
    let vlans = vlans.collect::<Vec<_>>().join(", ");
    let plan = plan_on("", &format!("/interface/vlan: [{vlans}]"));
    let codes: Vec<&str> = plan.warnings.iter().map(|it| it.code.as_str()).collect();
    assert_eq!(codes, ["TRAFFIC_UNKNOWN"]);
    assert!(plan.traffic.is_none() && !plan.would_fail());
    let plan = plan_on(
        "",
        &format!("/interface/vlan: [{vlans}]\nexpect: [{{from: lan, to: mgmt, deny: all}}]"),
    );
    assert_eq!(
        plan.errors().next().map(|it| it.code.as_str()),
        Some("EXPECTATION_FAILED")
    );
}

/// As [`verdict_on`], after the changes of `state`.
fn verdict_after(state: &str, expectation: &str) -> String {
    let plan = plan_on("", &format!("{state}\nexpect: [{expectation}]"));
    let first = plan.errors().next().map(|error| error.code.to_string());
    first.unwrap_or_else(|| "holds".into())
}

const GLOBAL_LAN: &str = "/ipv6/address: [{address: '2001:db8:10::1/64', interface: lan}]";
const TUNNEL: &str = "/interface/wireguard: [{name: wg, listen-port: 13231}]
/interface/wireguard/peers: [{interface: wg, allowed-address: 10.0.50.2/32, public-key: 'xTIBA5rboUvnH4htodjb6e697QjLERt1NAB4mZqp8Dg='}]";

#[test]
fn a_denial_counts_the_ipv6_that_no_row_spells_out() {
    const FAILED: &str = "EXPECTATION_FAILED";
    let inwards = "{from: internet, to: lan, deny: all}";
    let to_router = "{from: guest, to: router, deny: tcp/22}";
    let dialled = format!(
        "{GLOBAL_LAN}\n/interface/pppoe-client: [{{name: isp, interface: ether1, user: u, add-default-route: yes, disabled: no}}]"
    );
    let advertised = format!("{GLOBAL_LAN}\n/ipv6/settings: {{accept-router-advertisements: yes}}");
    let filtered = format!("{GLOBAL_LAN}\n/ipv6/firewall/filter: [{{chain: input, action: drop}}]");
    for (more, expectation, expected) in [
        (GLOBAL_LAN, inwards, "holds"),
        (&dialled, inwards, FAILED),
        (&advertised, inwards, FAILED),
        // The guests have no IPv6 network, but each has a link-local address.
        (GLOBAL_LAN, to_router, FAILED),
        (&filtered, to_router, "holds"),
        (GLOBAL_LAN, "{from: guest, to: lan, deny: all}", "holds"),
    ] {
        let verdict = verdict_on(more, expectation);
        assert_eq!(verdict, expected, "{expectation} with {more}");
    }
}

#[test]
fn an_allow_is_about_hosts_that_can_exist_and_replies_that_can_come() {
    const FAILED: &str = "EXPECTATION_FAILED";
    let online = "{from: lan, to: internet, allow: tcp/443}";
    let src_nat = |address: &str| {
        format!(
            "/ip/firewall/nat: [{{chain: srcnat, action: src-nat, to-addresses: {address}, out-interface: ether1, $before: {{comment: masquerade}}}}]"
        )
    };
    let own_gateway =
        "/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.2, $was: {gateway: 203.0.113.1}}]";
    let trunk = "/interface/bridge/port: [{bridge: trunks, interface: ether5}]
/interface/bridge: [{name: trunks}]
/interface/vlan: [{name: a, interface: trunks, vlan-id: 5}, {name: b, interface: trunks, vlan-id: 6}]
/ip/address: [{address: 10.0.5.1/24, interface: a}, {address: 10.0.6.1/24, interface: b}]";
    let trusted_tunnel = format!(
        "{TUNNEL}\n/ip/address: [{{address: 10.0.50.1/24, interface: wg}}]\n/interface/list/member: [{{list: TRUSTED, interface: wg}}]"
    );
    for (state, expectation, expected) in [
        (&*src_nat("192.0.2.9"), online, "holds"),
        (&src_nat("10.0.10.1"), online, FAILED),
        (own_gateway, online, FAILED),
        ("", "{from: lan, to: 10.0.30.0/24, allow: tcp/22}", "holds"),
        ("", "{from: mgmt, to: TRUSTED, allow: tcp/22}", "holds"),
        (
            &trusted_tunnel,
            "{from: wg, to: TRUSTED, allow: tcp/22}",
            "holds",
        ),
        (
            "",
            "{from: ether2, to: [internet, router], allow: tcp/443}",
            "holds",
        ),
        (
            trunk,
            "{from: ether5, to: internet, allow: tcp/443}",
            "holds",
        ),
        (
            "",
            "{from: guest, to: 10.0.31.5, allow: tcp/22}",
            "EXPECTATION_UNSURE",
        ),
        (
            "",
            "{from: guest, to: {interface: WAN, address: 192.168.100.1}, allow: tcp/80}",
            "holds",
        ),
    ] {
        let verdict = verdict_after(state, expectation);
        assert_eq!(verdict, expected, "{expectation} after {state}");
    }
}

#[test]
fn a_change_of_a_tunnel_or_of_upnp_has_true_lines() {
    let all = [
        told_on(
            TUNNEL,
            "/interface/wireguard: [{name: wg, listen-port: 51820}]",
        ),
        told("/ip/upnp: {enabled: yes}"),
    ];
    assert_snapshot!(all.join("\n"));
}

#[test]
fn a_radio_is_in_the_vlans_that_it_gives_its_clients() {
    let seed = |more: &str| {
        format!(
            "/interface/bridge: [{{name: br, vlan-filtering: yes}}]
/interface/vlan: [{{name: guest, interface: br, vlan-id: 20}}, {{name: mgmt, interface: br, vlan-id: 99}}]
/ip/address: [{{address: 10.0.20.1/24, interface: guest}}, {{address: 10.0.99.1/24, interface: mgmt}}]
/ip/firewall/filter: [{{chain: forward, action: drop, in-interface: guest}}]\n{more}"
        )
    };
    let joined = "/interface/wifi/datapath: [{name: dp, bridge: br, vlan-id: 20}]
/interface/wifi: [{name: air, master-interface: wifi1, datapath: dp, disabled: no}]";
    // A live router shows the port and the membership that the radio has brought.
    let live = format!(
        "{joined}\n/interface/bridge/port: [{{bridge: br, interface: air, dynamic: yes}}]
/interface/bridge/vlan: [{{bridge: br, vlan-ids: 20, tagged: air, dynamic: yes}}]"
    );
    let older = "/interface/wireless: [{name: air, master-interface: wlan1, vlan-mode: use-tag, vlan-id: 20, disabled: no}]
/interface/bridge/port: [{bridge: br, interface: air}]
/interface/bridge/vlan: [{bridge: br, vlan-ids: '20,99', tagged: [br, air]}]";
    let datapath = "/interface/wifi/datapath: [{name: dp, vlan-id: 99}]";
    let moved = "air now carries mgmt (untagged) in place of guest (untagged)";
    for (more, state, expected) in [
        (joined, datapath, moved),
        (&live, datapath, moved),
        (
            joined,
            "/interface/wifi/access-list: [{interface: air, action: accept, vlan-id: 99}]",
            "air now carries mgmt (tag 99)",
        ),
        (
            older,
            "/interface/wireless: [{name: air, vlan-id: 99}]",
            "air now puts its clients into VLAN 99 in place of VLAN 20",
        ),
    ] {
        let state = format!("prune: false\n{state}\nexpect: [{{from: air, to: mgmt, deny: all}}]");
        let plan = testing::plan(&seed(more), &state);
        let lines = plan
            .traffic
            .iter()
            .flatten()
            .filter(|line| line.ports && !line.minor);
        assert_eq!(Vec::from_iter(lines.map(|line| &line.detail)), [expected]);
        assert_eq!(plan.proved, 0, "{state}");
    }
}

#[test]
fn a_thousand_new_rules_for_as_many_hosts_and_ports_stay_within_the_budget() {
    let mut state = String::from("/ip/firewall/filter:\n");
    for n in 0..1000 {
        let (address, port) = (format!("198.18.{}.{}", n / 100, n % 100 * 2), 1000 + 2 * n);
        state += &format!(
            "  - {{chain: forward, action: drop, protocol: tcp, dst-address: {address}, dst-port: {port}, $before: {{comment: out}}}}\n"
        );
    }
    let lines = plan_on("", &state).traffic.unwrap();
    assert_eq!(lines.iter().filter(|line| !line.minor).count(), 1000);
}

#[test]
fn each_rule_is_told_with_its_own_source_ports() {
    let rule = |port: u16| {
        format!(
            "{{chain: forward, action: accept, in-interface: guest, protocol: udp, src-port: {port}, {BEFORE_THE_REST}}}"
        )
    };
    let plan = plan_on(
        "",
        &format!("/ip/firewall/filter: [{}, {}]", rule(53), rule(123)),
    );
    let lines = plan.traffic.iter().flatten().filter(|line| !line.minor);
    let ports = lines.filter_map(|line| line.detail.split("only from source ").nth(1));
    assert_eq!(Vec::from_iter(ports), ["port 53", "port 123"]);
}

/// The codes of the errors that `state` gives on the router of `seed`.
fn errors_of(seed: &str, state: &str) -> Vec<String> {
    let plan = testing::plan(seed, &format!("prune: false\n{state}"));
    plan.errors().map(|it| it.code.to_string()).collect()
}

const NO_ERROR: [&str; 0] = [];

#[test]
fn an_interface_goes_down_with_all_that_it_runs_on() {
    let seed = "/interface/vlan: [{name: isp, interface: ether1, vlan-id: 6}]
/interface/pppoe-client: [{name: dsl, interface: isp, add-default-route: yes, disabled: no}]
/interface/bonding: [{name: servers, slaves: [ether3, ether4]}]
/ip/address: [{address: 10.0.10.1/24, interface: ether2}, {address: 10.0.20.1/24, interface: servers}]
/ip/firewall/nat: [{chain: srcnat, action: masquerade, out-interface: dsl}]";
    let without = |ports: &[&str]| {
        let rows = ports
            .iter()
            .map(|it| format!("{{default-name: {it}, disabled: yes}}"));
        let state = format!(
            "/interface/ethernet: [{}]
expect: [{{from: ether2, to: [internet, 10.0.20.5], allow: tcp/443}}]",
            Vec::from_iter(rows).join(", ")
        );
        errors_of(seed, &state)
    };
    assert_eq!(without(&["ether3"]), NO_ERROR);
    assert_eq!(without(&["ether1"]), ["EXPECTATION_FAILED"]);
    assert_eq!(without(&["ether3", "ether4"]), ["EXPECTATION_UNSURE"]);
}

/// Two uplinks, with the dynamic rows that a live router shows.
const TWO_CLIENTS: &str = "/interface/pppoe-client:
  - {name: dsl, interface: ether5, add-default-route: yes, default-route-distance: 5, disabled: no}
/routing/table: [{name: other, fib: yes}]
/ip/dhcp-client: [{interface: ether1}]
/ip/address:
  - {address: 10.0.10.1/24, interface: ether2}
  - {address: 203.0.113.2/29, interface: ether1, dynamic: yes}
  - {address: 198.51.100.2/32, network: 198.51.100.1, interface: dsl, dynamic: yes}
/ip/route:
  - {dst-address: 0.0.0.0/0, gateway: 203.0.113.1, distance: 1, dynamic: yes, dhcp: yes}
  - {dst-address: 0.0.0.0/0, gateway: dsl, distance: 5, dynamic: yes, vpn: yes}";

#[test]
fn a_default_route_follows_the_settings_of_its_client() {
    let leaves_by_dsl = |change: &str| {
        let state = format!(
            "{change}\nexpect: [{{from: ether2, to: {{interface: dsl, address: 8.8.8.8}}, deny: all}}]"
        );
        errors_of(TWO_CLIENTS, &state) == ["EXPECTATION_FAILED"]
    };
    let dhcp = |fields: &str| format!("/ip/dhcp-client: [{{interface: ether1, {fields}}}]");
    let pppoe = |fields: &str| format!("/interface/pppoe-client: [{{name: dsl, {fields}}}]");
    assert!(!leaves_by_dsl(&dhcp("default-route-distance: 4")));
    assert!(!leaves_by_dsl(&dhcp(
        "default-route-tables: 'other,main:2'"
    )));
    assert!(leaves_by_dsl(&dhcp("default-route-distance: 10")));
    assert!(leaves_by_dsl(&dhcp("default-route-tables: 'main:10'")));
    assert!(leaves_by_dsl(&dhcp("default-route-tables: other")));
    let neither = [
        dhcp("add-default-route: no"),
        pppoe("add-default-route: no"),
    ];
    assert!(!leaves_by_dsl(&neither.join("\n")));
}

#[test]
fn a_checked_route_stays_inactive_only_if_its_gateway_is_silent() {
    let seed = |address: &str, route: &str| {
        format!(
            "/ip/address: [{{address: 10.0.10.1/24, interface: ether2}}, {{address: 10.0.20.1/24, interface: ether3{address}}}]
/ip/route: [{{dst-address: 10.8.0.0/24, gateway: 10.0.20.8, check-gateway: ping, inactive: yes{route}}}]"
        )
    };
    let state = "/ip/address: [{address: 10.0.20.1/24, interface: ether3, disabled: no}]
/ip/route: [{dst-address: 10.8.0.0/24, gateway: 10.0.20.8, disabled: no}]
expect: [{from: ether2, to: 10.8.0.0/24, deny: all}]";
    let off = ", disabled: yes";
    assert_eq!(errors_of(&seed("", ""), state), NO_ERROR);
    assert_eq!(errors_of(&seed(off, ""), state), ["EXPECTATION_FAILED"]);
    assert_eq!(errors_of(&seed("", off), state), ["EXPECTATION_FAILED"]);
}

#[test]
fn a_learned_route_does_not_outlast_a_change_of_its_protocol() {
    let seed = "/ip/address: [{address: 10.0.10.1/24, interface: ether2}, {address: 10.0.20.1/24, interface: ether3}]
/ip/route:
  - {dst-address: 10.8.0.0/16, gateway: 10.0.20.8, distance: 110, dynamic: yes, ospf: yes}
  - {dst-address: 10.8.1.0/24, gateway: 10.0.20.9}
/routing/ospf/instance: [{name: core}]";
    let reaching = |host: &str, more: &str, change: &str| {
        let state = format!("{change}\nexpect: [{{from: 10.0.10.5, to: {host}, allow: tcp/22}}]");
        errors_of(&format!("{seed}{more}"), &state)
    };
    let instance = |fields: &str| format!("/routing/ospf/instance: [{{name: core, {fields}}}]");
    let filtered = instance("in-filter-chain: strict");
    assert_eq!(
        reaching("10.8.0.5", "", &instance("comment: hello")),
        NO_ERROR
    );
    assert_eq!(reaching("10.8.0.5", "", &filtered), ["EXPECTATION_UNSURE"]);
    assert_eq!(reaching("10.8.1.5", "", &filtered), NO_ERROR);
    let template = "\n/routing/ospf/area: [{name: backbone, instance: core}]
/routing/ospf/interface-template: [{area: backbone, interfaces: ether3}]";
    let stopped =
        "/routing/ospf/interface-template: [{area: backbone, interfaces: ether3, $absent: true}]";
    assert_eq!(
        reaching("10.8.0.5", template, stopped),
        ["EXPECTATION_FAILED"]
    );
}

#[test]
fn a_tunnel_needs_a_peer_and_its_identity() {
    let seed = "/ip/address: [{address: 203.0.113.2/29, interface: ether1}, {address: 10.1.0.1/24, interface: ether2}]
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.1}]
/ip/ipsec/peer: [{name: hq, address: 198.51.100.9/32}]
/ip/ipsec/identity: [{peer: hq}]
/ip/ipsec/policy: [{peer: hq, tunnel: yes, src-address: 10.1.0.0/24, dst-address: 10.2.0.0/24}]";
    let expect = "expect: [{from: ether2, to: 10.2.0.0/24, allow: all}]";
    assert_eq!(errors_of(seed, expect), NO_ERROR);
    for change in [
        "/ip/ipsec/peer: [{name: hq, disabled: yes}]",
        "/ip/ipsec/identity: [{peer: hq, disabled: yes}]",
    ] {
        assert_eq!(
            errors_of(seed, &format!("{change}\n{expect}")),
            ["EXPECTATION_UNSURE"]
        );
        let plan = testing::plan(seed, &format!("prune: false\n{change}"));
        let mut lines = plan.traffic.iter().flatten();
        assert!(
            lines.any(|it| !it.minor && it.change == Some(Change::Closed)),
            "{change}"
        );
    }
}

#[test]
fn a_table_routes_only_while_it_is_enabled_and_in_the_fib() {
    let seed = "/ip/address: [{address: 10.0.10.1/24, interface: ether2}, {address: 10.0.20.1/24, interface: ether3}]
/routing/table: [{name: other, fib: yes}]
/routing/rule: [{src-address: 10.0.10.0/24, action: lookup, table: other}]
/ip/route: [{dst-address: 10.8.0.0/24, gateway: 10.0.20.8, routing-table: other}]";
    let with = |fields: &str| {
        let expect = "expect: [{from: ether2, to: 10.8.0.5, allow: tcp/22}]";
        errors_of(
            seed,
            &format!("/routing/table: [{{name: other, {fields}}}]\n{expect}"),
        )
    };
    assert_eq!(with("fib: yes"), NO_ERROR);
    assert_eq!(with("fib: no"), ["EXPECTATION_FAILED"]);
    assert_eq!(with("disabled: yes"), ["EXPECTATION_FAILED"]);
}

#[test]
fn any_script_that_names_a_list_may_fill_it() {
    let script = "'/ip firewall address-list add list=admins address=$host'";
    let expectation = "{from: {interface: WAN, address: 192.0.2.7}, to: router, deny: tcp/8291}";
    assert_eq!(verdict_on("", expectation), "holds");
    for more in [
        format!("/tool/netwatch: [{{host: 192.0.2.7, up-script: {script}}}]"),
        format!("/ip/dhcp-server: [{{name: lan, interface: lan, lease-script: {script}}}]"),
    ] {
        assert_eq!(verdict_on(&more, expectation), "EXPECTATION_UNSURE");
    }
}

const VRRP: &str = "/interface/bridge: [{name: lan}]
/interface/bridge/port: [{bridge: lan, interface: ether2}, {bridge: lan, interface: ether3}]
/interface/vrrp: [{name: gateway, interface: lan, vrid: 5}]
/ip/address: [{address: 10.0.10.2/24, interface: lan}, {address: 10.0.10.1/32, interface: gateway}]";

#[test]
fn neighbours_do_not_meet_through_a_vrrp_interface() {
    let expect = "expect: [{from: lan, to: [10.0.10.5, lan, router], allow: tcp/443}]";
    assert_eq!(errors_of(VRRP, expect), NO_ERROR);
}

#[test]
fn an_address_that_the_router_gives_up_opens_nothing() {
    let state = "prune: false\n/interface/vrrp: [{name: gateway, disabled: yes}]";
    let lines = testing::plan(VRRP, state).traffic.unwrap();
    assert!(
        !lines
            .iter()
            .any(|it| !it.minor && it.change == Some(Change::Opened))
    );
}

#[test]
fn an_interface_is_on_the_bridge_that_its_own_settings_name() {
    let networks = "/interface/bridge: [{name: guest}, {name: office, vlan-filtering: yes}]
/interface/vlan: [{name: mgmt, interface: office, vlan-id: 99}]
/ip/address: [{address: 10.0.20.1/24, interface: guest}, {address: 10.0.10.1/24, interface: office}, {address: 10.0.99.1/24, interface: mgmt}]
/ip/firewall/filter: [{chain: input, action: drop, in-interface: guest}, {chain: input, action: drop, in-interface: mgmt}]";
    let live = "/interface/bridge/port: [{bridge: guest, interface: far, dynamic: yes}]";
    let tunnel = "/interface/vxlan: [{name: far, vni: 5, bridge: guest}]";
    let radio = "/interface/wifi: [{name: far, master-interface: wifi1, datapath.bridge: guest, disabled: no}]";
    for (seed, change, holds) in [
        (tunnel, "", true),
        (
            tunnel,
            "/interface/vxlan: [{name: far, bridge: office}]",
            false,
        ),
        (
            tunnel,
            "/interface/vxlan: [{name: far, bridge: office, bridge-pvid: 99}]",
            true,
        ),
        (radio, "", true),
        (
            radio,
            "/interface/wifi: [{name: far, datapath.bridge: office}]",
            false,
        ),
    ] {
        for shown in ["", live] {
            let state = format!("{change}\nexpect: [{{from: far, to: router, deny: tcp/22}}]");
            let errors = errors_of(&format!("{networks}\n{seed}\n{shown}"), &state);
            let expected = Vec::from_iter((!holds).then_some("EXPECTATION_FAILED"));
            assert_eq!(errors, expected, "{seed} {shown} {change}");
        }
    }
}

#[test]
fn a_vpn_server_that_starts_to_answer_has_a_line() {
    for (menu, expected) in [("l2tp", "udp/1701"), ("sstp", "tcp/443")] {
        let told = told(&format!(
            "/interface/{menu}-server/server: {{enabled: yes}}"
        ));
        assert_eq!(
            told,
            format!("Opened TRUSTED -> router | {expected} | `{menu}` now answers\n")
        );
    }
}

#[test]
fn a_new_uplink_that_gets_no_replies_closes_the_way_out() {
    let seed = "/ip/address:
  - {address: 203.0.113.2/29, interface: ether1}
  - {address: 198.51.100.2/29, interface: ether5}
  - {address: 10.0.10.1/24, interface: ether2}
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.1, distance: 5}]";
    let changes = |masqueraded: &str| {
        let nat = format!(
            "/ip/firewall/nat: [{{chain: srcnat, action: masquerade, out-interface: {masqueraded}}}]"
        );
        let state = "prune: false\n/ip/route: [{dst-address: 0.0.0.0/0, gateway: 198.51.100.1}]";
        let lines = testing::plan(&format!("{seed}\n{nat}"), state)
            .traffic
            .unwrap();
        let outward = lines
            .iter()
            .filter(|it| !it.minor && it.from == "ether2" && it.to == "internet");
        Vec::from_iter(outward.filter_map(|it| it.change))
    };
    assert_eq!(changes("ether1"), [Change::Closed, Change::Redirected]);
    assert_eq!(changes("ether5"), [Change::Opened]);
    assert_eq!(changes("all-ethernet"), [Change::Redirected]);
}

#[test]
fn what_a_mark_routes_away_from_the_router_is_not_said_to_lack_replies() {
    let told = told(
        "/routing/table: [{name: out, fib: yes}]
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.1, routing-table: out}]
/ip/firewall/mangle: [{chain: prerouting, action: mark-routing, new-routing-mark: out, in-interface: lan}]",
    );
    let expected = "Closed lan -> router, guest, mgmt | everything | it now leaves by `ether1`";
    assert_eq!(told.lines().next(), Some(expected));
}

#[test]
fn the_replies_that_a_drop_of_one_service_meets_are_a_corner_case() {
    let told = told(
        "/ip/firewall/filter: [{chain: forward, action: drop, protocol: tcp, dst-port: 25, $before: {chain: forward, comment: replies}}]",
    );
    assert!(
        told.contains("tcp/25") && !told.contains("source port"),
        "{told}"
    );
}

#[test]
fn a_service_that_moves_into_a_vrf_no_longer_answers_outside_it() {
    let told =
        told("/ip/vrf: [{name: oob, interfaces: ether5}]\n/ip/service: [{name: ssh, vrf: oob}]");
    assert!(
        told.contains("Closed TRUSTED -> router | tcp/22 | `ssh` no longer answers"),
        "{told}"
    );
}

#[test]
fn no_routing_protocol_puts_a_host_behind_a_tunnel_that_refuses_it() {
    let seed = "/interface/wireguard: [{name: wg, listen-port: 13231}]
/interface/wireguard/peers: [{interface: wg, public-key: a, allowed-address: 10.9.0.2/32}]
/ip/address: [{address: 10.9.0.1/24, interface: wg}]
/routing/bgp/connection: [{name: upstream}]";
    let expect = "expect: [{from: wg, to: router, allow: tcp/22}]";
    assert_eq!(errors_of(seed, expect), NO_ERROR);
}

#[test]
fn the_port_of_a_managed_radio_is_in_doubt_once_its_datapath_changes() {
    let seed = "/interface: [{name: cap1, type: cap, dynamic: yes}]
/interface/bridge: [{name: guest}, {name: office}]
/interface/bridge/port: [{bridge: guest, interface: cap1, dynamic: yes}]
/caps-man/datapath: [{name: visitors, bridge: guest}]
/ip/address: [{address: 10.0.20.1/24, interface: guest}, {address: 10.0.10.1/24, interface: office}]
/ip/firewall/filter: [{chain: input, action: drop, in-interface: guest}]";
    let with = |fields: &str| {
        let expect = "expect: [{from: cap1, to: router, deny: all}]";
        errors_of(
            seed,
            &format!("/caps-man/datapath: [{{name: visitors, {fields}}}]\n{expect}"),
        )
    };
    assert_eq!(with("comment: hello"), NO_ERROR);
    assert_eq!(with("bridge: office"), ["EXPECTATION_UNSURE"]);
    let state = "/caps-man/access-list: [{action: accept, vlan-mode: use-tag, vlan-id: 10}]
expect: [{from: cap1, to: router, deny: all}]";
    assert_eq!(errors_of(seed, state), ["EXPECTATION_UNSURE"]);
}

#[test]
fn a_forward_that_takes_the_way_out_is_not_blamed_on_the_masquerade() {
    let told = told(
        "/ip/firewall/nat: [{chain: dstnat, action: dst-nat, protocol: tcp, dst-port: 443, to-addresses: 10.0.10.5}]",
    );
    assert!(
        told.contains("the host answers its neighbour directly")
            && !told.contains("can return without"),
        "{told}"
    );
}

#[test]
fn a_forward_that_loses_its_replies_is_not_said_to_spare_its_host() {
    let seed = "/ip/address:
  - {address: 203.0.113.2/29, interface: ether1}
  - {address: 198.51.100.2/29, interface: ether5}
  - {address: 10.0.10.1/24, interface: ether2}
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 203.0.113.1, distance: 5}]
/ip/firewall/nat: [{chain: dstnat, action: dst-nat, in-interface: ether1, protocol: tcp, dst-port: 443, to-addresses: 10.0.10.5}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: ether1, connection-state: new, connection-nat-state: '!dstnat'}]";
    let state = "prune: false\n/ip/route: [{dst-address: 0.0.0.0/0, gateway: 198.51.100.1}]";
    let lines = testing::plan(seed, state).traffic.unwrap();
    let inward = lines
        .iter()
        .filter(|it| !it.minor && it.from == "ether1" && it.to == "ether2");
    let expected = "no reply returns: the reply leaves by `ether5`";
    assert_eq!(Vec::from_iter(inward.map(|it| &it.detail)), [expected]);
}

#[test]
fn a_change_that_is_not_followed_never_reads_as_harmless() {
    let seed = "/routing/ospf/instance: [{name: core}]\n/caps-man/datapath: [{name: visitors}]";
    for (state, from, what) in [
        (
            "/routing/ospf/instance: [{name: core, originate-default: always}]",
            "any",
            "the change in /routing/ospf",
        ),
        (
            "/routing/ospf/instance: [{name: core, $absent: true}]",
            "any",
            "the change in /routing/ospf",
        ),
        (
            "/caps-man/datapath: [{name: visitors, bridge: lan}]",
            "any",
            "the change in /caps-man/datapath",
        ),
        (
            "/interface/vlan: [{name: guest, arp: reply-only}]",
            "guest",
            "the new `arp`",
        ),
        (
            "/interface/vlan: [{name: guest, use-service-tag: yes}]",
            "guest",
            "the new `use-service-tag`",
        ),
    ] {
        let expected = format!(
            "Redirected? {from} -> any | everything | depends on {what}, which is not followed\n"
        );
        let told = told_on(seed, state);
        // Without ARP, further lines doubt the hosts of that interface.
        if state.contains("arp: reply-only") {
            assert!(told.starts_with(&expected), "{told}");
        } else {
            assert_eq!(told, expected);
        }
        assert!(plan_on(seed, state).affects_traffic, "{state}");
    }
    assert_eq!(
        told_on(
            seed,
            "/routing/ospf/instance: [{name: core, comment: hello}]"
        ),
        ""
    );
}

#[test]
fn nothing_is_proved_where_two_kinds_of_tag_meet() {
    let access_port = "/interface/bridge/port: [{bridge: br, interface: ether5, frame-types: admit-only-untagged-and-priority-tagged}]";
    for (bridge, vlans, holds) in [
        ("", "{name: inner, interface: br, vlan-id: 7}", true),
        (
            "ether-type: 0x8100",
            "{name: inner, interface: br, vlan-id: 7}",
            true,
        ),
        (
            "ether-type: 0x88a8",
            "{name: inner, interface: br, vlan-id: 7}",
            false,
        ),
        (
            "",
            "{name: inner, interface: br, vlan-id: 7, use-service-tag: yes}",
            false,
        ),
    ] {
        let seed = format!(
            "/interface/bridge: [{{name: br, vlan-filtering: yes, {bridge}}}]\n{access_port}\n/interface/vlan: [{vlans}]
/ip/address: [{{address: 10.0.1.1/24, interface: br}}, {{address: 10.0.7.1/24, interface: inner}}]
/ip/firewall/filter: [{{chain: input, action: drop, in-interface: br}}]"
        );
        let errors = errors_of(&seed, "expect: [{from: ether5, to: router, deny: all}]");
        let expected = Vec::from_iter((!holds).then_some("EXPECTATION_UNSURE"));
        assert_eq!(errors, expected, "{bridge} {vlans}");
    }
    let twins = "/interface/vlan:
  - {name: outer, interface: ether5, vlan-id: 7, use-service-tag: yes}
  - {name: inner, interface: ether5, vlan-id: 7}
/ip/address: [{address: 10.0.1.1/24, interface: outer}, {address: 10.0.7.1/24, interface: inner}]
/ip/firewall/filter: [{chain: input, action: drop, in-interface: inner}]";
    assert_eq!(
        errors_of(twins, "expect: [{from: inner, to: router, deny: all}]"),
        ["EXPECTATION_UNSURE"]
    );
}

#[test]
fn an_empty_setting_of_a_radio_overrides_no_datapath() {
    let seed = "/interface/bridge: [{name: br, vlan-filtering: yes}]
/interface/vlan: [{name: guest, interface: br, vlan-id: 20}]
/ip/address: [{address: 10.0.20.1/24, interface: guest}]
/interface/wifi/datapath: [{name: dp, bridge: br, vlan-id: 20}]
/interface/wifi: [{name: air, master-interface: wifi1, datapath: dp, datapath.bridge: '', datapath.vlan-id: '', disabled: no}]";
    let expect = "expect: [{from: air, to: router, allow: icmp}]";
    let model = testing::model(seed);
    let net = Net::new(&model, Source::default());
    let master = net.interface_named(b"air").and_then(|radio| radio.master);
    assert_eq!(master, net.interface_named(b"br").map(|bridge| bridge.id));
    assert_eq!(errors_of(seed, expect), NO_ERROR);
}

#[test]
fn a_secret_port_of_any_server_hides_the_ports_of_all_lines() {
    for (path, field) in [
        ("/ip/socks", "port"),
        ("/interface/wireguard", "listen-port"),
        ("/interface/sstp-server/server", "port"),
    ] {
        let mut model = testing::model(&format!("{path}: [{{name: server, {field}: 4711}}]"));
        assert!(!Net::new(&model, Source::default()).has_secret_values());
        let table = model.table(path).unwrap();
        let row = table.rows().next().unwrap();
        let mut fields = Fields::default();
        fields.set(field, Text::from("4712").as_secret());
        let op = Op::Set {
            id: row.id,
            fields,
            unset: Vec::new(),
        };
        let write = model.prepare(table, &op, row.id);
        model.commit(&write);
        assert!(
            Net::new(&model, Source::default()).has_secret_values(),
            "{path}"
        );
    }
}
