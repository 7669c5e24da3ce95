//! Rows that are hard for the guard to take back: look-alikes, changed types and links.

use mikromcp::engine::GuardMode;
use mikromcp::lab::{Effect, Fault, Service};

use super::rig::{Rig, at_write, blank, factory, kill_at, lines, meaning};
use super::states::UPLINK;

#[tokio::test]
async fn the_guard_spares_an_old_rule_that_looks_like_one_not_yet_added() {
    let state = "
prune: true
/ip/firewall/filter:
  - {chain: forward, action: log, $was: {action: drop}}
  - {chain: forward, action: drop}";
    // The first three writes are the lock, the guard and its `:parse`.
    for stop in 3..=5 {
        let mut rig = Rig::new(blank(
            "/ip/firewall/filter: [{chain: forward, action: drop}]",
        ))
        .await;
        rig.planning.guard = GuardMode::Always;
        let planned = rig.plan(state).await;
        let fault = Fault::new(Effect::Pass).writes().nth(stop);
        kill_at(&rig, fault, rig.engine.apply(&planned, &rig.applying)).await;
        rig.lab.advance(rig.applying.guard_timeout);
        assert_eq!(
            rig.column("/ip/firewall/filter", "action"),
            ["drop"],
            "write {stop}"
        );
    }
}

#[tokio::test]
async fn the_guard_leaves_no_dead_link_in_a_row_that_it_cannot_take_back() {
    let seed =
        format!("{UPLINK}\n/interface/vlan: [{{name: first, interface: ether1, vlan-id: 34}}]");
    let state = "prune: false
/interface/vlan: [{name: isp35, interface: ether1, vlan-id: 35}]
/interface/list/member: [{list: LAN, interface: bridge, $absent: true}]
/interface/pppoe-client: [{name: NAME, $was: {name: isp}, interface: isp35, user: new, password: after}]";
    // A new rule that names it has the rename run while the guard is armed. The password still waits.
    let pulled = state.replace("NAME", "fibre")
        + "\n/ip/firewall/nat: [{chain: srcnat, action: masquerade, out-interface: fibre}]";
    for state in [state.replace("NAME", "isp"), pulled] {
        let mut rig = Rig::new(factory(&seed)).await;
        rig.planning.allow_lockout = true;
        let before = meaning(&rig);
        kill_at(
            &rig,
            Fault::new(Effect::Pass)
                .menu("/interface/list/member")
                .writes(),
            rig.try_apply(&state),
        )
        .await;
        rig.lab.advance(rig.applying.guard_timeout);
        assert_eq!(
            rig.column("/interface/pppoe-client", "interface"),
            ["ether1"]
        );
        let undone = rig
            .rollback(&rig.engine.journals.history()[0].header.journal_id)
            .await;
        assert!(undone.is_success(), "{}", lines(&undone));
        assert_eq!(meaning(&rig), before);
    }
}

#[tokio::test]
async fn the_guard_restores_a_row_that_it_cannot_tell_from_its_successor() {
    let listed = "/ip/firewall/address-list: [{list: mgmt, address: 192.168.88.254}]
/ip/firewall/raw: [{chain: prerouting, action: drop, src-address-list: '!mgmt'}]";
    let cases = [
        (
            listed,
            "/ip/firewall/address-list",
            "{scope: {list: mgmt}, rows: [{list: mgmt, address: {env: A}}]}",
        ),
        (
            "/ip/firewall/raw: [{chain: prerouting, action: accept, fragment: no}]",
            "/ip/firewall/raw",
            "[{chain: prerouting, action: accept}]",
        ),
    ];
    for (seed, menu, rows) in cases {
        let mut rig = Rig::new(factory(seed)).await;
        rig.restart(&[("A", "203.0.113.7")]);
        rig.planning.allow_lockout = true;
        let (before, state) = (meaning(&rig), format!("prune: true\n{menu}: {rows}"));
        let planned = rig.plan(&state).await;
        let shown = serde_json::to_string(
            &planned
                .report()
                .plan
                .steps
                .iter()
                .map(|it| (&it.view.label, &it.view.diff))
                .collect::<Vec<_>>(),
        );
        assert!(!shown.unwrap().contains("192.168.88.254"));
        kill_at(
            &rig,
            at_write(menu, 1).verb("set"),
            rig.engine.apply(&planned, &rig.applying),
        )
        .await;
        assert_ne!(meaning(&rig), before);
        rig.lab.advance(rig.applying.guard_timeout);
        assert!(rig.lab.is_reachable(Service::Www));
        assert_eq!(meaning(&rig), before);
    }
}

#[tokio::test]
async fn the_guard_takes_back_a_change_of_type() {
    let mut rig = Rig::new(factory("")).await;
    rig.planning.guard = GuardMode::Always;
    let state = "prune: false\n/ip/dns/static: [{name: router.lan, type: CNAME, cname: gw.lan, $was: {name: router.lan}}]";
    kill_at(&rig, at_write("/ip/dns/static", 1), rig.try_apply(state)).await;
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(
        [
            rig.column("/ip/dns/static", "type"),
            rig.column("/ip/dns/static", "address")
        ],
        [["A"], ["192.168.88.1"]]
    );
}

#[tokio::test]
async fn links_that_the_guard_leaves_dead_are_mended() {
    let seed = "/interface/pppoe-client: [{name: wan, interface: ether1, user: u, password: p, disabled: no}]
/interface/list/member: [{list: WAN, interface: wan}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: wan}]";
    let state = "prune: false
/interface/pppoe-client: [{name: wan, $absent: true}]
/interface/vlan: [{name: wan, interface: ether1, vlan-id: 35}]
/interface/list/member: [{list: WAN, interface: wan}, {list: LAN, interface: bridge, $absent: true}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: wan}]";
    let mut rig = Rig::new(factory(seed)).await;
    rig.planning.allow_lockout = true;
    let before = meaning(&rig);
    kill_at(
        &rig,
        at_write("/interface/list/member", 1).verb("remove"),
        rig.try_apply(state),
    )
    .await;
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(meaning(&rig), before);

    // As if the guard had got no further than removing the new interface.
    kill_at(
        &rig,
        at_write("/ip/firewall/filter", 1),
        rig.try_apply(state),
    )
    .await;
    rig.lab
        .edit("/system/scheduler/remove [find]; /interface/vlan/remove [find]")
        .unwrap();
    let undone = rig
        .rollback(&rig.engine.journals.history()[0].header.journal_id)
        .await;
    assert_eq!(meaning(&rig), before, "{}", lines(&undone));
}

#[tokio::test]
async fn the_guard_restores_a_tunnel_without_the_keepalive_that_it_lacked() {
    let mut rig = Rig::new(blank("")).await;
    rig.apply("/interface/gre: [{name: far, remote-address: 192.0.2.1, keepalive: null}]")
        .await;
    rig.planning.guard = GuardMode::Always;
    kill_at(
        &rig,
        at_write("/interface/gre", 1),
        rig.try_apply("/interface/gre: [{name: far, $absent: true}]"),
    )
    .await;
    assert_eq!(rig.lab.rows("/interface/gre"), []);
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(rig.column("/interface/gre", "keepalive"), [""]);
}
