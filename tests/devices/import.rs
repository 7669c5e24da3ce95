//! An import of a live router: what it leaves out, and how it copes with what it cannot read.

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Extra, Fault, Kind, Options};

use super::router::{Router, release};

const PROFILES: &str = "
/interface/wifi/security: [{name: home, authentication-types: wpa2-psk, ft: yes}]
/interface/wifi/configuration: [{name: main, ssid: attic, security: home}]
/interface/wifi: [{default-name: wifi1, name: wifi1, configuration: main, security.ft: no}]
/routing/bgp/template:
  - {name: base, as: 64496, hold-time: 30s, keepalive-time: 10s}
  - {name: peers, templates: base}
/routing/bgp/connection:
  - {name: north, templates: peers, keepalive-time: 1m, local.role: ebgp, remote.address: 192.0.2.9}
";

#[test]
fn a_row_shows_what_it_inherits_unless_it_overrides_it() {
    let router = Router::new("7.18", PROFILES);
    let cases = [
        (
            "/interface/wifi/configuration",
            "security.authentication-types",
            "wpa2-psk",
        ),
        (
            "/interface/wifi",
            "security.authentication-types",
            "wpa2-psk",
        ),
        ("/interface/wifi", "configuration.ssid", "attic"),
        ("/interface/wifi", "security.ft", "false"),
        ("/routing/bgp/connection", "hold-time", "30s"),
        ("/routing/bgp/connection", "keepalive-time", "1m"),
    ];
    for (menu, field, value) in cases {
        assert_eq!(
            router.shows(menu, field).as_deref(),
            Some(value),
            "{menu} {field}"
        );
    }
}

#[test]
fn inherited_values_are_not_pinned_so_a_profile_can_be_edited() {
    let router = Router::new("7.18", PROFILES);
    let state = router.import_holds().stdout;
    for once in [
        "wpa2-psk",
        "attic",
        "64496",
        "30s",
        "security.ft: no",
        "keepalive-time: 1m",
    ] {
        assert_eq!(state.matches(once).count(), 1, "{once} in\n{state}");
    }
    router.applies(&state.replace("wpa2-psk", "wpa3-psk").replace("30s", "45s"));
    assert_eq!(
        router
            .shows("/interface/wifi", "security.authentication-types")
            .unwrap(),
        "wpa3-psk"
    );
    assert_eq!(
        router
            .shows("/routing/bgp/connection", "hold-time")
            .unwrap(),
        "45s"
    );

    let alone = router
        .world
        .run("import --menu /interface/wifi")
        .expect(0)
        .stdout;
    assert!(alone.contains("wifi1") && !alone.contains("psk"), "{alone}");
}

#[test]
fn a_menu_that_fails_is_named_and_the_rest_is_imported() {
    let seed = "
/ip/pool: [{name: guests, ranges: 192.0.2.10-192.0.2.99}]
/ip/dns/static: [{name: nas.example, address: 192.0.2.5}]";
    let cases = [
        (Transport::Rest, Effect::Stall),
        (Transport::Rest, Effect::Status(500)),
        (
            Transport::Api,
            Effect::Refuse("not enough permissions (9)".into()),
        ),
    ];
    for (transport, effect) in cases {
        let router = Router::over(transport, release("7.20", seed));
        router
            .lab
            .inject(Fault::new(effect).menu("/ip/pool").forever());
        let ran = router.world.run("import --timeout 2s").expect(0);
        assert!(
            ran.stdout.contains("nas.example") && ran.stdout.contains("own: [all, \"!/ip/pool\"]"),
            "{ran}"
        );
        assert!(ran.stderr.contains("/ip/pool could not be read"), "{ran}");

        let alone = router
            .world
            .run("import --timeout 500ms --menu /ip/pool")
            .expect(1);
        assert!(
            alone.stderr.contains("/ip/pool could not be read"),
            "{alone}"
        );
    }
}

#[test]
fn a_router_that_stops_answering_gives_no_file() {
    let router = Router::new("7.20", "");
    router
        .lab
        .inject(Fault::new(Effect::Pass).menu("/system/resource"));
    router.lab.inject(Fault::new(Effect::DropBefore).forever());
    assert_eq!(router.world.run("import").expect(1).stdout, "");
}

#[test]
fn what_the_catalog_lacks_is_imported_or_named() {
    let extra = |menu: &str, kind, field: &str| Extra {
        menu: menu.into(),
        kind,
        fields: vec![field.into()],
    };
    let seed = "
/interface/bridge/stacking: {peer-port: ether2}
/ip/pool: [{name: guests, ranges: 192.0.2.10-192.0.2.99, colour: green, lookups: 7}]";
    let options = Options {
        extras: vec![
            extra("/interface/bridge/stacking", Kind::Settings, "peer-port"),
            extra("/ip/pool", Kind::List, "colour"),
        ],
        ..release("7.20", seed)
    };
    let router = Router::over(Transport::Rest, options);
    let whole = router.import_holds();
    assert!(whole.stdout.contains("colour: green"), "{whole}");
    assert!(!whole.to_string().contains("lookups"), "{whole}");
    assert!(
        whole
            .stderr
            .contains("left out: /interface/bridge/stacking\n"),
        "{whole}"
    );

    let named = router
        .world
        .run("import --menu /interface/bridge/stacking")
        .expect(0);
    assert!(named.stdout.contains("peer-port: ether2"), "{named}");
    router.plans_empty(&named.stdout);
    let slip = router.world.run("import --menu /ip/pol").expect(1);
    assert!(slip.stderr.contains("/ip/pool"), "{slip}");
}

#[test]
fn counters_and_a_missing_certificate_are_no_cause_for_a_warning() {
    let seed = "
/user-manager: {enabled: yes, certificate: '*0'}
/interface/bridge: [{name: bridge}]
/interface/bridge/mlag: {bridge: bridge, peer-port: ether2}
/interface/ethernet/switch/port: [{name: ether1, switch: switch1, rx-bytes: 1200, rx-rare-frames: 3}]";
    let ran = Router::new("7.16", seed).import_holds();
    assert_eq!(ran.stderr, "");
    assert!(
        ran.stdout.contains("/user-manager:\n  enabled: yes\n"),
        "{ran}"
    );
    assert!(ran.stdout.contains("peer-port: ether2"), "{ran}");
}

#[test]
fn an_l2mtu_is_kept_unless_it_looks_like_the_boards() {
    let seed = "/interface/ethernet: [{default-name: ether2, l2mtu: 9216}, {default-name: ether3, l2mtu: 1598},
        {default-name: ether4, l2mtu: 1598}, {default-name: ether5, l2mtu: 1520}]";
    let state = Router::new("7.20", seed).import_holds().stdout;
    assert!(
        state.contains("l2mtu: 9216") && state.contains("l2mtu: 1520") && !state.contains("1598"),
        "{state}"
    );
}
