//! Live state follows the configuration, and the world that a seed describes under `outside`.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::lab::{Lab, Options, Preset};

async fn factory(seed: &str) -> Lab {
    let options = Options {
        preset: Preset::Factory,
        seed: seed.into(),
        ..Options::default()
    };
    Lab::start(options).await.unwrap()
}

fn column(lab: &Lab, menu: &str, field: &str) -> String {
    let rows = lab.rows(menu);
    let values: Vec<&str> = rows.iter().map(|row| row.str(field)).collect();
    values.join(" | ")
}

fn default_routes(lab: &Lab) -> String {
    let mut rows = lab.rows("/ip/route");
    rows.retain(|row| row.str("dst-address") == "0.0.0.0/0" && row.is_true("active"));
    let gateways: Vec<&str> = rows.iter().map(|row| row.str("gateway")).collect();
    gateways.join(" ")
}

#[tokio::test]
async fn a_pulled_cable_takes_down_all_that_rests_on_it_and_is_logged() {
    let lab = factory(
        "/interface/vlan: [{name: isp, interface: ether1, vlan-id: 7}]
/interface/pppoe-client: [{name: dsl, interface: isp, user: a, add-default-route: yes, default-route-distance: 2, disabled: no}]",
    )
    .await;
    assert_eq!(default_routes(&lab), "10.0.2.2");
    lab.seed("outside: {down: [dhcp]}").unwrap();
    assert_eq!(column(&lab, "/ip/dhcp-client", "status"), "searching...");
    assert_eq!(default_routes(&lab), "dsl");
    lab.seed("outside: {down: [], unplugged: [ether1]}")
        .unwrap();
    assert_eq!(column(&lab, "/interface/vlan", "running"), "false");
    assert_eq!(default_routes(&lab), "");
    lab.seed("outside: {unplugged: []}").unwrap();
    assert_eq!(default_routes(&lab), "10.0.2.2");
    assert_snapshot!(column(&lab, "/log", "message").replace(" | ", "\n"), @"
    dhcp-client on ether1 lost IP address 10.0.2.15
    ether1 link down
    dsl: disconnected
    ether1 link up (speed 1G, full duplex)
    dsl: connected
    dhcp-client on ether1 got IP address 10.0.2.15
    ");
}

#[tokio::test]
async fn sessions_need_the_right_neighbour_and_take_their_time() {
    let lab = factory(
        "/ip/address: [{address: 198.51.100.2/30, interface: ether1}]
/routing/ospf/instance: [{name: main}]
/routing/ospf/area: [{name: core, instance: main}]
/routing/ospf/interface-template: [{area: core, interfaces: ether1}]
outside: {neighbours: [{address: 198.51.100.1, as: 64500, ospf-area: 0.0.0.0, delay: 10m}]}",
    )
    .await;
    let sessions = || column(&lab, "/routing/bgp/session", "name");
    assert_eq!(column(&lab, "/routing/ospf/neighbor", "state"), "Full");
    lab.seed(
        "/routing/bgp/connection: [{name: a, remote.address: 198.51.100.1, remote.as: 64500}]",
    )
    .unwrap();
    assert_eq!(sessions(), "");
    lab.advance(Duration::from_mins(10));
    assert_eq!(sessions(), "a-1");
    lab.edit("/routing/bgp/connection/set [find] remote.as=64501")
        .unwrap();
    assert_eq!(sessions(), "");
    lab.seed("outside: {neighbours: [{address: 198.51.100.1, dead: true}]}")
        .unwrap();
    assert_eq!(column(&lab, "/routing/ospf/neighbor", "state"), "");
}

#[tokio::test]
async fn a_client_has_a_lease_an_arp_entry_and_a_bridge_host() {
    let seed = "outside: {neighbours: [{address: 192.168.88.20, name: nas, port: ether3}]}";
    let lab = factory(seed).await;
    assert_eq!(column(&lab, "/ip/dhcp-server/lease", "host-name"), "nas");
    assert!(column(&lab, "/ip/arp", "address").contains("192.168.88.20"));
    assert!(column(&lab, "/interface/bridge/host", "on-interface").contains("ether3"));
    lab.edit("/ip/dhcp-server/lease/make-static [find]")
        .unwrap();
    lab.seed("outside: {unplugged: [ether3]}").unwrap();
    assert_eq!(column(&lab, "/ip/dhcp-server/lease", "dynamic"), "false");
    assert!(!column(&lab, "/ip/arp", "address").contains("192.168.88.20"));
}

#[tokio::test]
async fn a_slip_under_outside_is_refused() {
    let lab = factory("").await;
    let seeds = [
        "outside: {unpluged: [ether1]}",
        "outside: {unplugged: [ether9]}",
        "outside: {down: [dsl]}",
        "outside: {neighbours: [{as: 1}]}",
        "outside: {neighbours: [{address: 192.0.2.1, delay: soon}]}",
    ];
    let errors = seeds.map(|seed| lab.seed(seed).unwrap_err().message.clone());
    assert_snapshot!(errors.join("\n"), @"
    unknown key `unpluged`
    the lab has no port `ether9`
    the provider has no such part
    a neighbour needs an `address`
    `delay` must be a time such as `20s`
    ");
    lab.seed("outside: {down: [dns]}").unwrap();
}
