//! Values that a router completes, reports under another field, or hides while another field is off.

use insta::assert_snapshot;

use super::router::Router;

const POOL: &str = "/ipv6/pool: [{name: isp, prefix: '2001:db8:a0::/60', prefix-length: 64}]";
const FROM_POOL: &str = "prune: true
/ipv6/address:
  - {address: '::1/64', from-pool: isp, interface: ether2}
  - {address: '2001:db8:7::/64', eui-64: yes, interface: ether3}";

fn column(router: &Router, menu: &str, field: &str) -> Vec<String> {
    let rows = router.lab.rows(menu);
    let mut values: Vec<String> = rows.iter().map(|row| row.str(field).to_owned()).collect();
    values.sort();
    values
}

fn addresses(router: &Router) -> Vec<String> {
    column(router, "/ipv6/address", "address")
}

fn roll_back_last(router: &Router) {
    let history = router.world.run("history --format json").expect(0).json();
    let id = history["applies"][0]["journalId"].as_str().unwrap();
    router.world.run(&format!("rollback {id} --yes")).expect(0);
}

#[test]
fn completed_addresses_are_known_as_they_were_declared() {
    let shown = "/ipv6/address:
      - {address: '2001:db8:a0:3::1/64', from-pool: isp, interface: ether2}
      - {address: '2001:db8:7:0:200:5eff:fe00:5311/64', eui-64: true, interface: ether3}";
    let router = Router::new("7.16", &format!("{POOL}\n{shown}"));
    router.plans_empty(FROM_POOL);
    // A file may also have the whole address, with or without its pool.
    for rest in ["from-pool: isp, interface: ether2", "interface: ether2"] {
        router.plans_empty(&format!(
            "prune: false\n/ipv6/address: [{{address: '2001:db8:a0:3::1/64', {rest}}}]"
        ));
    }
    router.run(
        "plan --detailed-exitcode",
        &FROM_POOL.replace("::1/", "::2/"),
        2,
    );
    for address in ["::1/64", "2001:db8:a0:3::1/64"] {
        let absent =
            format!("prune: false\n/ipv6/address: [{{address: '{address}', $absent: true}}]");
        router.run("plan --detailed-exitcode", &absent, 2);
    }
}

#[test]
fn an_address_from_a_pool_applies_and_outlasts_renumbering() {
    let router = Router::new("7.16", POOL);
    router.applies(FROM_POOL);
    let shown = addresses(&router);
    assert!(shown[0].starts_with("2001:db8:7:") && shown[0].contains("ff:fe"));
    assert_eq!(shown[1], "2001:db8:a0::1/64");

    let imported = router.import_holds().stdout;
    assert!(
        imported.contains("::1/64") && !imported.contains("a0::1"),
        "{imported}"
    );
    assert!(imported.contains("2001:db8:7::/64"), "{imported}");

    router
        .lab
        .edit("/ipv6/pool/set isp prefix=2001:db8:b0::/60")
        .unwrap();
    assert_eq!(addresses(&router)[1], "2001:db8:b0::1/64");
    router.plans_empty(FROM_POOL);
}

#[test]
fn one_interface_has_the_same_host_part_from_two_pools() {
    let router = Router::new("7.20", POOL);
    let state = "prune: true
/ipv6/dhcp-client: [{interface: ether1, request: prefix, pool-name: delegated}]
/ipv6/address:
  - {address: '::1/64', from-pool: isp, interface: ether2}
  - {address: '::1/64', from-pool: delegated, interface: ether2}";
    router.applies(state);
    assert_eq!(
        addresses(&router),
        ["2001:db8:a0::1/64", "2001:db8:ff00:100::1/64"]
    );
}

#[test]
fn completed_addresses_are_rolled_back_both_ways() {
    let router = Router::new("7.16", POOL);
    router.applies(FROM_POOL);
    let applied = addresses(&router);
    router.applies("prune: true\n/ipv6/address: []");
    roll_back_last(&router);
    assert_eq!(addresses(&router), applied);

    let router = Router::new("7.16", POOL);
    router.applies(FROM_POOL);
    router
        .lab
        .edit("/ipv6/pool/set isp prefix=2001:db8:b0::/60")
        .unwrap();
    roll_back_last(&router);
    assert_eq!(addresses(&router), [""; 0]);
}

const VETH: &str = "/interface/veth: [{name: app, address: 192.0.2.2/24}]";
const CONTAINER: &str =
    "prune: true\n/container: [{interface: app, remote-image: example/wiki, root-dir: usb1/wiki}]";

#[test]
fn an_image_is_compared_with_the_field_that_reports_it() {
    for (version, field) in [("7.16", "tag"), ("7.18", "repo"), ("7.20", "remote-image")] {
        let shown = format!(
            "{VETH}\n/container: [{{interface: app, root-dir: usb1/wiki, {field}: 'registry-1.docker.io/example/wiki:latest'}}]"
        );
        let router = Router::new(version, &shown);
        router.plans_empty(CONTAINER);
        assert!(router.import_holds().stdout.contains("example/wiki:latest"));
        let other = router.run(
            "plan",
            &CONTAINER.replace("example/wiki", "example/wiki:2"),
            1,
        );
        assert!(other.to_string().contains("ROW_IS_FIXED"), "{other}");
    }
}

#[test]
fn a_container_is_added_once_and_then_updated() {
    for (version, field) in [("7.16", "tag"), ("7.18", "repo")] {
        let router = Router::new(version, &format!("{VETH}\n/container: []"));
        router.applies(CONTAINER);
        router.applies(&CONTAINER.replace("}]", ", logging: yes}]"));
        assert_eq!(router.shows("/container", "remote-image"), None);
        assert_eq!(
            column(&router, "/container", field),
            ["registry-1.docker.io/example/wiki:latest"]
        );
    }
}

#[test]
fn a_field_that_is_hidden_is_written_with_the_change_that_uncovers_it() {
    let bridge =
        |fields: &str| format!("prune: false\n/interface/bridge: [{{name: lan, {fields}}}]");
    let off = bridge("pvid: 20, frame-types: admit-only-vlan-tagged, vlan-filtering: no");
    let router = Router::new("7.16", "");
    router.applies(&off);
    assert_eq!(router.shows("/interface/bridge", "pvid"), None);
    let plan = router.plans_empty(&off).to_string();
    let warning = plan.lines().find(|line| line.contains("NOT_COMPARABLE"));
    assert_snapshot!(warning.unwrap(), @"warning[NOT_COMPARABLE]: `pvid` of /interface/bridge `lan` is left alone: with this `vlan-filtering` it has no effect, and the router does not show it");

    // The bridge still holds 20, so even the default must be sent.
    router.applies(&bridge("pvid: 1, vlan-filtering: yes"));
    assert_eq!(router.shows("/interface/bridge", "pvid").unwrap(), "1");
    router.applies(&bridge("pvid: 30, vlan-filtering: no"));
    roll_back_last(&router);
    assert_eq!(router.shows("/interface/bridge", "pvid").unwrap(), "1");
}

#[test]
fn pruning_resets_what_a_switch_would_bring_into_force() {
    let seed = "/interface/bridge: [{name: lan, pvid: 20, frame-types: admit-only-vlan-tagged}]";
    let router = Router::new("7.16", seed);
    router.applies("prune: true\n/interface/bridge: [{name: lan, vlan-filtering: yes}]");
    assert_eq!(router.shows("/interface/bridge", "pvid").unwrap(), "1");
    let frame_types = router.shows("/interface/bridge", "frame-types");
    assert_eq!(frame_types.unwrap(), "admit-all");
}

#[test]
fn the_lab_leaves_out_what_a_router_does() {
    let cases = [
        (
            "/ip/pool",
            "name: p, ranges: 192.0.2.10-192.0.2.20",
            "name",
            "next-pool",
        ),
        (
            "/queue/type",
            "name: q, kind: pcq",
            "pcq-limit",
            "cake-atm cake-rtt-scheme fq-codel-ecn pfifo-limit",
        ),
        (
            "/interface/bridge",
            "name: b",
            "priority",
            "pvid igmp-version max-hops admin-mac",
        ),
        (
            "/system/logging/action",
            "name: d, target: disk",
            "disk-file-count",
            "memory-lines remote-port",
        ),
    ];
    for (menu, row, shown, hidden) in cases {
        let router = Router::new("7.16", "");
        router.applies(&format!("prune: false\n{menu}: [{{{row}}}]"));
        let rows = router.lab.rows(menu);
        let ours = rows.iter().find(|row| row.str("name").len() == 1).unwrap();
        assert!(ours.has(shown), "{ours:?}");
        assert!(
            hidden.split(' ').all(|name| ours.get(name).is_none()),
            "{ours:?}"
        );
    }
}
