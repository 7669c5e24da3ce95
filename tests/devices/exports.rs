//! Exports and set-up scripts on their way to a router of their own release, and back.

use mikromcp::config::Transport;
use mikromcp::lab::{Options, Preset};

use super::router::{Router, release};

/// Imports `export` without a warning, and returns the state.
#[track_caller]
fn import(router: &Router, export: &str) -> String {
    router.world.write("in.rsc", export);
    let ran = router.world.run("import in.rsc").expect(0);
    assert_eq!(ran.stderr, "", "{export}");
    ran.stdout
}

/// The export's import is applied to one router, and the live import of that to another, where it then plans empty.
#[track_caller]
fn round_trip(version: &str, hardware: &str, commands: &str) -> String {
    let first = Router::new(version, hardware);
    let state = import(
        &first,
        &format!("# 2025-01-01 00:00:00 by RouterOS {version}{commands}"),
    );
    let validated = first.run("validate", &state, 0);
    assert!(!validated.to_string().contains("warning"), "{validated}");
    first.applies(&state);
    let live = first.import_holds();
    assert_eq!(live.stderr, "");

    let second = Router::new(version, hardware);
    second.applies(&live.stdout);
    second.plans_empty(&state);
    state
}

#[test]
fn an_early_release_writes_empty_for_unset_and_has_one_openvpn_server() {
    let state = round_trip(
        "7.2",
        "",
        r#"
/interface vrrp
add interface=ether2 name=gateway vrid=7
/interface ovpn-server server
set auth=sha1 port=1195
/ip route
add disabled=no distance=2 dst-address="" gateway=192.0.2.1 pref-src="" routing-table=main
add blackhole dst-address=198.51.100.0/24 gateway=""
/ipv6 firewall address-list
add address=2001:db8::/32 dynamic=no list=documentation
/system scheduler
add interval=1d name=nightly on-event=":log info night" start-date=mar/04/2021 start-time=03:00:00
"#,
    );
    assert!(state.contains("start-date: mar/04/2021"), "{state}");
    assert!(
        !state.contains("ovpn-server1") && !state.contains("dynamic"),
        "{state}"
    );
}

#[test]
fn the_placeholder_rule_of_a_hotspot_is_no_mistyped_chain() {
    let router = Router::new("7.16", "");
    let export = "/ip firewall filter\nadd action=passthrough chain=unused-hs-chain disabled=yes\n";
    let state = import(&router, export);
    assert!(
        !router
            .run("plan", &state, 0)
            .to_string()
            .contains("UNKNOWN_NAME")
    );
    let slip = router.run("plan", &state.replace("unused-hs-chain", "inptu"), 0);
    assert!(slip.to_string().contains("UNKNOWN_NAME"), "{slip}");
}

#[test]
fn wifi_keeps_the_path_that_its_release_has() {
    let state = round_trip(
        "7.12",
        "{/interface/wifiwave2: [{default-name: wifi1, name: wifi1}], /interface/wifiwave2/channel: [],
          /interface/wifiwave2/configuration: []}",
        "
/interface wifiwave2 channel
add band=5ghz-ax name=high
/interface wifiwave2 configuration
add channel=high name=main ssid=attic
/interface wifiwave2
set [ find default-name=wifi1 ] configuration=main configuration.mode=ap disabled=no
",
    );
    assert!(state.contains("/interface/wifiwave2:"), "{state}");
}

#[test]
fn rows_of_the_board_are_found_by_the_name_that_a_line_gives() {
    let state = round_trip(
        "7.16",
        "{/interface/lte: [{default-name: lte1, name: lte1}], /system/resource/irq/rps: [{name: ether1, disabled: yes}],
          /port: [{name: serial0}]}",
        "
/interface lte
set [ find ] allow-roaming=yes name=lte1
/port
set 0 baud-rate=9600 name=serial0
/system resource irq rps
set ether1 disabled=no
",
    );
    for kept in ["default-name: lte1", "baud-rate: 9600", "name: ether1"] {
        assert!(state.contains(kept), "{kept} in\n{state}");
    }
}

#[test]
fn one_mac_address_can_hold_a_lease_for_each_client_id() {
    let state = round_trip(
        "7.18",
        "",
        "
/ip dhcp-server
add interface=ether2 name=office
/ip dhcp-server lease
add address=192.0.2.20 client-id=host mac-address=00:00:5E:00:53:07 server=office
add address=192.0.2.21 client-id=guest mac-address=00:00:5E:00:53:07 server=office
add address=192.0.2.22 mac-address=00:00:5E:00:53:07 server=office
",
    );
    assert_eq!(state.matches("53:07").count(), 3, "{state}");
    let router = Router::new("7.18", "");
    router.applies(&state);
    let moved = router.applies(&state.replace("192.0.2.21", "192.0.2.31"));
    assert!(moved.stdout.contains("192.0.2.21 -> 192.0.2.31"), "{moved}");
    let twice = router.run("validate", &state.replace("guest", "host"), 1);
    assert!(twice.stderr.contains("DUPLICATE_ROW"), "{twice}");
}

#[test]
fn a_default_that_a_script_spells_out_is_put_back_on_the_router() {
    let seed = "{/ip/service: [{name: ssh, port: 2222, address: 192.0.2.0/24}], /ip/settings: {ip-forward: no}}";
    let options = Options {
        preset: Preset::Factory,
        ..release("7.20", seed)
    };
    let router = Router::over(Transport::Rest, options);
    assert_eq!(
        router.shows("/ip/dns", "allow-remote-requests").unwrap(),
        "true"
    );
    let script = "/ip dns set allow-remote-requests=no
/ip settings set ip-forward=yes
/ip service set ssh port=22 address=\"\"
";
    router.applies(&import(&router, script));
    assert_eq!(
        router.shows("/ip/dns", "allow-remote-requests").unwrap(),
        "false"
    );
    assert_eq!(router.shows("/ip/settings", "ip-forward").unwrap(), "true");
    let services = router.lab.rows("/ip/service");
    let ssh = services
        .iter()
        .find(|row| row.str("name") == "ssh")
        .unwrap();
    assert_eq!((ssh.str("port"), ssh.str("address")), ("22", ""));
}
