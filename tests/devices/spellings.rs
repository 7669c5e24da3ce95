//! Values that a router shows otherwise than they were written, and values that must reach it unchanged.

use mikromcp::config::Transport;

use super::router::{Router, release};

/// A menu, the rest of a row, a field, its value as written, and as a router shows it.
type Respelled = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    &'static str,
);

/// One row, or a settings menu if the row has nothing else.
fn state(menu: &str, rest: &str, field: &str, value: &str) -> String {
    if rest.is_empty() {
        format!("{menu}: {{{field}: '{value}'}}\n")
    } else {
        format!("{menu}: [{{{rest}, {field}: '{value}'}}]\n")
    }
}

/// Each value applies, is then shown in the router's spelling, and plans empty in both.
fn assert_respelled(version: &str, seed: &str, cases: &[Respelled]) {
    for (menu, rest, field, written, shown) in cases {
        let router = Router::new(version, seed);
        router.applies(&state(menu, rest, field, written));
        let held = router.shows(menu, field);
        assert_eq!(held.as_deref(), Some(*shown), "{menu} {field}");
        router.plans_empty(&state(menu, rest, field, shown));
    }
}

#[test]
fn a_tunnels_keepalive_counts_seconds() {
    const V4: &str = "name: far, remote-address: 198.51.100.7";
    const V6: &str = "name: far, remote-address: '2001:db8::7'";
    let eoip = "name: far, remote-address: 198.51.100.7, tunnel-id: 4";
    let eoipv6 = "name: far, remote-address: '2001:db8::7', tunnel-id: 4";
    assert_respelled(
        "7.16",
        "",
        &[
            ("/interface/6to4", "name: far", "keepalive", "15,4", "15s,4"),
            ("/interface/gre", V4, "keepalive", "90,2", "1m30s,2"),
            ("/interface/ipip", V4, "keepalive", "20", "20s,10"),
            ("/interface/eoip", eoip, "keepalive", "15,4", "15s,4"),
            ("/interface/gre6", V6, "keepalive", "15,4", "15s,4"),
            ("/interface/ipipv6", V6, "keepalive", "15,4", "15s,4"),
            ("/interface/eoipv6", eoipv6, "keepalive", "15,4", "15s,4"),
        ],
    );
}

#[test]
fn a_word_a_number_and_nothing_can_be_one_value() {
    let vrrp = "name: gate, interface: ether2";
    let nd = "interface: ether2";
    assert_respelled(
        "7.20",
        "/container/config: {memory-high: 1024}\n/snmp: {src-address: 192.0.2.1}",
        &[
            ("/interface/vrrp", vrrp, "group-authority", "none", ""),
            ("/interface/vrrp", vrrp, "group-master", "none", ""),
            ("/ipv6/nd", nd, "hop-limit", "0", "unspecified"),
            ("/ipv6/nd", nd, "mtu", "0", "unspecified"),
            ("/snmp", "", "src-address", "", "::"),
            ("/container/config", "", "memory-high", "0", "unlimited"),
        ],
    );
}

#[test]
fn the_router_adds_an_images_tag_and_a_mounts_slash() {
    let seed = "/container: []\n/container/mounts: []\n/interface/veth: [{name: pod}]";
    let container = "name: dns, interface: pod";
    #[rustfmt::skip]
    assert_respelled("7.22", seed, &[
        ("/container", container, "remote-image", "acme/dns", "acme/dns:latest"),
        ("/container/mounts", "list: dns, dst: /etc", "src", "usb1/dns", "/usb1/dns"),
        ("/container/mounts", "list: dns, src: /usb1", "dst", "etc/dns", "/etc/dns"),
    ]);
}

#[test]
fn a_mount_without_its_slashes_is_not_replaced_by_pruning() {
    let shown = "/container/mounts: [{list: dns, src: /usb1/dns, dst: /etc}]";
    let router = Router::new("7.22", shown);
    router.plans_empty("prune: true\n/container/mounts: [{list: dns, src: usb1/dns, dst: etc}]");
    let elsewhere = "/container/mounts: [{list: dns, src: usb2/dns, dst: etc}]";
    router.run("plan --detailed-exitcode", elsewhere, 2);
}

#[test]
fn a_number_counts_in_its_fields_unit() {
    let seed = "/container/config: {}\n/interface/ethernet/poe/settings: {}";
    let isp = "name: isp, interface: ether2, user: shop";
    #[rustfmt::skip]
    assert_respelled("7.20", seed, &[
        ("/tool/netwatch", "host: 192.0.2.9, type: icmp", "thr-loss-percent", "40%", "40"),
        ("/container/config", "", "memory-high", "128M", "134217728"),
        ("/queue/type", "name: fair, kind: fq-codel", "fq-codel-target", "15", "15ms"),
        ("/queue/type", "name: fair, kind: cake", "cake-rtt", "30", "30ms"),
        ("/interface/ethernet/poe/settings", "", "psu1-max-power", "150W", "150"),
        ("/interface/pppoe-client", isp, "host-uniq", "255", "0xFF"),
        ("/interface/pppoe-client", isp, "keepalive-timeout", "2m", "120"),
    ]);
    let port = |timeout| {
        let row = "default-name: ether3";
        state(
            "/interface/ethernet",
            row,
            "power-cycle-ping-timeout",
            timeout,
        )
    };
    Router::new("7.20", &port("3m")).plans_empty(&port("180"));
}

#[test]
fn a_range_that_is_a_whole_network_is_shown_as_one() {
    let (menu, row) = ("/ip/firewall/address-list", "list: office");
    #[rustfmt::skip]
    assert_respelled("7.16", "", &[
        (menu, row, "address", "198.51.100.64-198.51.100.95", "198.51.100.64/27"),
        (menu, row, "address", "198.51.100.64-198.51.100.96", "198.51.100.64-198.51.100.96"),
    ]);
}

const AS_WRITTEN: &str = "
/interface/pppoe-client: [{name: isp, interface: ether2, user: shop, keepalive-timeout: 120}]
/ip/dns/static: [{name: nas.example, address: 192.0.2.10, ttl: 7200}]
/queue/simple: [{name: guests, target: 198.51.100.9, max-limit: 5M/20M, burst-time: 8/8}]
/ip/firewall/filter: [{chain: forward, action: accept, connection-state: [related, established]}]
";

#[test]
fn the_router_is_sent_what_the_file_says() {
    for transport in [Transport::Rest, Transport::Api] {
        let router = Router::over(transport, release("7.16", ""));
        router.run("plan --out saved.json", AS_WRITTEN, 0);
        router.world.run("apply saved.json --yes").expect(0);
        let requests = router.lab.requests();
        for (menu, field, value) in [
            ("/interface/pppoe-client", "keepalive-timeout", "120"),
            ("/ip/dns/static", "ttl", "7200"),
            ("/queue/simple", "target", "198.51.100.9"),
            ("/queue/simple", "max-limit", "5M/20M"),
            ("/queue/simple", "burst-time", "8/8"),
            (
                "/ip/firewall/filter",
                "connection-state",
                "related,established",
            ),
        ] {
            let is_sent = requests
                .iter()
                .any(|sent| sent.menu == menu && sent.arguments.str(field) == value);
            assert!(is_sent, "{menu} {field}");
        }
        let shown = router.shows("/interface/pppoe-client", "keepalive-timeout");
        assert_eq!(shown.as_deref(), Some("120"));
        router.plans_empty(AS_WRITTEN);
    }
}

#[test]
fn a_script_of_many_adds_says_what_the_file_says() {
    let mut state = String::from("/ip/dns/static:\n");
    for host in 1..=200 {
        state += &format!("  - {{name: h{host}.example, address: 192.0.2.{host}, ttl: 7200}}\n");
    }
    let router = Router::new("7.16", "");
    router.applies(&state);
    let mut as_written = 0;
    for sent in router.lab.requests() {
        as_written += sent.arguments.str("script").matches("ttl=\"7200\"").count();
    }
    assert_eq!(as_written, 200);
}

#[test]
fn a_saved_plan_holds_while_its_values_mean_the_same() {
    let entry = |ttl| {
        state(
            "/ip/dns/static",
            "name: nas.example, address: 192.0.2.10",
            "ttl",
            ttl,
        )
    };
    let router = Router::new("7.16", "");
    router.run("plan --out saved.json", &entry("2h"), 0);

    router.world.write("state.yaml", entry("7201"));
    let refused = router.world.run("apply saved.json --yes").expect(1);
    assert!(refused.to_string().contains("PLAN_STALE"), "{refused}");

    router.world.write("state.yaml", entry("7200"));
    router.world.run("apply saved.json --yes").expect(0);
    assert_eq!(router.shows("/ip/dns/static", "ttl").as_deref(), Some("2h"));
}

#[test]
fn values_of_real_configurations_apply_without_a_warning() {
    let seed = "
/interface/list: [{name: upstairs}]
/caps-man/channel: []
/caps-man/configuration: []
/caps-man/security: []
/interface/wifi/access-list: []
/interface/wifi/configuration: []
/interface/wireless: [{default-name: wlan1, name: wlan1}]
/interface/wireless/access-list: []
";
    for state in [
        "/certificate: [{name: web, common-name: web, subject-alt-name: 'DNS:web.example'}]",
        "/certificate: [{name: web, common-name: web, subject-alt-name: 'IP:192.0.2.8,email:it@web.example'}]",
        "/interface/wireless/access-list: [{time: '6h30m-22h,sat,sun'}]",
        "/interface/wireless: [{default-name: wlan1, tdma-period-size: auto, wds-default-cost: 0}]",
        "/caps-man/security: [{name: open, tls-certificate: none}]",
        "/caps-man/configuration: [{name: hall, security.tls-certificate: none}]",
        "/caps-man/channel: [{name: wide, secondary-frequency: disabled, extension-channel: XXXX}]",
        "/interface/wifi/access-list: [{action: reject, interface: upstairs}]",
        "/interface/wifi/configuration: [{name: us, country: United States}, {name: nz, country: New Zealand}]",
    ] {
        let router = Router::new("7.16", seed);
        let applied = router.applies(state).to_string();
        assert!(!applied.contains("INVALID_VALUE"), "{applied}");
    }
}
