//! What a plan refuses or warns of before anything is written.

use insta::assert_snapshot;
use mikromcp::lab::{self, DeviceMode, Extra, Kind, Version};
use mikromcp::report::Status;

use super::rig::{Rig, blank, factory, lines};

#[tokio::test]
async fn one_file_two_versions() {
    let state = "/routing/bgp/connection: [{name: up1, as: 64496, router-id: 192.0.2.1, local.role: ebgp, remote.address: 198.51.100.1}]";
    assert_eq!(
        Rig::new(lab::Options {
            version: Version::new(7, 19),
            ..blank("")
        })
        .await
        .apply(state)
        .await
        .plan
        .summary()
        .steps
        .create,
        1
    );
    let newer = Rig::new(lab::Options {
        version: Version::new(7, 20),
        ..blank("")
    })
    .await;
    assert_snapshot!(lines(&newer.try_apply(state).await), @"
    would_fail
    Create /routing/bgp/connection `up1` [Skipped]
    UNKNOWN_FIELD: /routing/bgp/connection has no writable field `router-id` on RouterOS 7.20 | RouterOS 7.19 was the last to have it.
    warning MISSING_FIELD: /routing/bgp/connection `up1` has no `instance`, which RouterOS may require | If it is refused, give `instance` a value.
    ");
    assert_eq!(newer.lab.counters().writes, 0);
}

#[tokio::test]
async fn every_mistake_is_reported_in_one_run() {
    let state = "
/ip/adress: [{address: 192.0.2.1/24}]
/ip/pool:
  prune: false
  rows:
    - {name: a, ranges: 192.0.2.5-192.0.2.9}
    - {name: a, ranges: 192.0.2.15-192.0.2.19}
/ip/firewall/filter:
  prune: false
  ignore: [{coment: x}]
  rows:
    - {chain: forward, action: acept, dstAddress: 192.0.2.1}
    - {chain: forward, in-interface-list: WNA}
    - {chain: forward, dst-port: 80}
/interface/vlan: [{name: v, interface: bridge, vlan-id: 5000, running: yes}, {name: w, interface: bridge, vlanid: 5}]
/queue/simple: [{name: q, target: 192.0.2.1, max-limit: '2,5M'}, {name: '', target: 192.0.2.2}]";
    assert_snapshot!(Rig::new(factory("")).await.preview(state).await, @"
    would_fail
    Create /interface/vlan `v`
    Create /interface/vlan `w`
    Create /queue/simple `q`
    Create /queue/simple `target=192.0.2.2`
    Create /ip/firewall/filter `forward: acept`
    Create /ip/firewall/filter `forward: accept in-interface-list=WNA`
    Create /ip/firewall/filter `forward: accept dst-port=80`
    DUPLICATE_ROW: this row is declared twice, first at state.yaml:6:8 | Remove one of them, or join the two.
    UNKNOWN_MENU: there is no configurable menu /ip/adress | Did you mean `/ip/address`?
    UNKNOWN_FIELD: /ip/firewall/filter has no writable field `coment` | Did you mean `comment`?
    INVALID_VALUE: `vlan-id` in /interface/vlan does not take `5000` | It must be from 1 to 4094.
    UNKNOWN_FIELD: /interface/vlan has no writable field `running` on RouterOS 7.24 | It is read-only. Remove it.
    UNKNOWN_FIELD: /interface/vlan has no writable field `vlanid` on RouterOS 7.24 | Did you mean `vlan-id`?
    INVALID_VALUE: `max-limit` in /queue/simple does not take `2,5M` | It takes a rate such as 25M.
    INVALID_VALUE: `name` in /queue/simple does not take an empty value | Give the row a name, or no later plan could find it.
    INVALID_VALUE: `action` in /ip/firewall/filter does not take `acept` | Did you mean `accept`?
    UNKNOWN_FIELD: /ip/firewall/filter has no writable field `dstAddress` on RouterOS 7.24 | Did you mean `dst-address`?
    MISSING_REFERENCE: /ip/firewall/filter `forward: accept in-interface-list=WNA` names `WNA` in `in-interface-list`, which is neither declared nor on the router | Did you mean `WAN`?
    INVALID_VALUE: RouterOS would refuse /ip/firewall/filter `forward: accept dst-port=80`: ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp | Set `protocol` to one of: tcp, udp, udp-lite, dccp, sctp.
    ");
}

#[tokio::test]
async fn the_router_has_the_last_word_on_menus_and_fields() {
    let extra = |menu: &str, fields: &[&str]| Extra {
        menu: menu.into(),
        kind: Kind::List,
        fields: fields.iter().map(|name| name.to_string()).collect(),
    };
    let extras = vec![
        extra("/ip/pool", &["colour"]),
        extra("/ip/teleport", &["name", "target"]),
    ];
    let rig = Rig::new(lab::Options {
        extras,
        ..blank("/ip/teleport: [{name: theirs, target: moon}]")
    })
    .await;
    let state = |target| {
        format!(
            "prune: true\n/ip/pool: [{{name: p, ranges: 192.0.2.1-192.0.2.9, colour: {target}}}]\n/ip/teleport: [{{name: ours, target: {target}}}]"
        )
    };
    rig.apply(&state("mars")).await;
    let second = rig.apply(&state("venus")).await;
    assert_eq!(rig.column("/ip/teleport", "target"), ["moon", "venus"]);
    assert!(rig.rollback(&second.journal_id.unwrap()).await.is_success());
    assert_eq!(
        (
            rig.column("/ip/teleport", "target")[1].as_str(),
            rig.column("/ip/pool", "colour")[0].as_str()
        ),
        ("mars", "mars")
    );
}

#[tokio::test]
async fn rules_that_no_packet_reaches_are_pointed_out() {
    let seed = "/interface/vlan: [{name: guest, interface: bridge, vlan-id: 20}]\n/ip/firewall/filter: [{chain: forward, action: drop}]";
    let rig = Rig::new(factory(seed)).await;
    let state = |before: &str| {
        format!(
            "prune: false\n/ip/firewall/filter:
  - {{chain: foward, action: drop, src-address: 192.0.2.1}}
  - {{chain: input, action: accept, in-interface: guest, protocol: udp, dst-port: 53}}
  - {{chain: input, action: accept, in-interface: bridge, protocol: udp, dst-port: 123}}
  - {{chain: forward, action: accept, protocol: gre, {before}}}"
        )
    };
    let warnings = rig.plan(&state("")).await.plan.warnings.clone();
    assert_snapshot!(warnings.iter().map(|it| format!("{}: {} | {}\n", it.code, it.message, it.hint)).collect::<String>(), @r#"
    DEAD_RULE: /ip/firewall/filter `input: accept dst-port=53 in-interface=guest protocol=udp` never matches: `input: defconf: drop all not coming from LAN` takes all its packets first | To put it in front, add `$before: {comment: "defconf: drop all not coming from LAN"}`.
    DEAD_RULE: /ip/firewall/filter `foward: drop src-address=192.0.2.1` never matches: no packet is sent to the chain `foward` | Did you mean `forward`?
    DEAD_RULE: /ip/firewall/filter `forward: accept protocol=gre` never matches: `forward: drop` takes all its packets first | To put it in front, add `$before: {action: "drop", connection-state: null}`.
    "#);
    let pasted = rig
        .plan(&state(
            warnings.last().unwrap().hint.split('`').nth(1).unwrap(),
        ))
        .await;
    assert_eq!(
        (pasted.report().status, pasted.plan.warnings.len()),
        (Status::Changes, warnings.len() - 1)
    );
}

#[tokio::test]
async fn what_the_device_mode_or_our_group_forbids_is_foreseen() {
    let rig = Rig::new(lab::Options {
        device_mode: DeviceMode::Home,
        ..blank("")
    })
    .await;
    rig.lab
        .edit("/user/add name=root group=full password=x; /user/set admin group=write")
        .unwrap();
    let state = "prune: false
/system/scheduler: [{name: nightly, interval: 1d, on-event: backup}]
/user: [{name: noc, group: read, password: long-enough}]
/ip/route: [{dst-address: '', gateway: 192.0.2.1}]";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Create /system/scheduler `nightly`
    Create /user `noc`
    Create /ip/route `192.0.2.1`
    MISSING_POLICY: /user `noc` takes the `policy` policy, which our user lacks | `mikromcp doctor` prints the command that grants it.
    INVALID_VALUE: `dst-address` in /ip/route does not take an empty value | It cannot be empty. Write `null` to unset it.
    warning DEVICE_MODE: /system/scheduler `nightly` needs `scheduler`, which the router's device-mode forbids | `/system device-mode update scheduler=yes` allows it, after a button press or a power cut.
    ");
}
