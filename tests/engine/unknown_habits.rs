//! A router that keeps a value otherwise than it was written, in a way that the catalog does not know.
//! Here a hook edits the row behind the apply's back. `src/tests/odd_habits.rs` goes through every menu.

use std::sync::Arc;

use insta::assert_snapshot;
use mikromcp::engine::OnFailure;
use mikromcp::lab::{self, Effect, Fault, Lockout};
use mikromcp::report::Status;

use super::rig::{Rig, at_login, blank, factory, kill_at, lines, refusal};

/// Runs `script` on the router when the request that `fault` describes arrives.
fn respell(rig: &Arc<Rig>, fault: Fault, script: &'static str) {
    let router = Arc::clone(rig);
    rig.lab
        .inject(fault.hook(move |_| drop(router.lab.edit(script).unwrap())));
}

/// The read that follows the writes to `menu`.
fn at_read_back(menu: &str) -> Fault {
    Fault::new(Effect::Pass)
        .menu(menu)
        .verb("print")
        .after_write()
}

#[tokio::test]
async fn a_row_that_no_later_plan_would_know_is_undone() {
    let rig = Arc::new(Rig::new(blank("")).await);
    let state = "prune: false\n/ip/firewall/mangle: [{chain: forward, action: accept, protocol: tcp, tcp-mss: 1400, limit: '5,10'}]";
    let mut reports = Vec::new();
    for script in [
        "/ip/firewall/mangle/set [find] tcp-mss=1360",
        "/ip/firewall/mangle/set [find] limit=300/1m,10:packet",
        "/ip/firewall/mangle/set [find] ttl=equal:64",
    ] {
        respell(&rig, at_read_back("/ip/firewall/mangle"), script);
        reports.push(lines(&rig.try_apply(state).await));
        assert_eq!(rig.lab.rows("/ip/firewall/mangle"), []);
    }
    assert_snapshot!(reports.join("\n\n"), @r#"
    rolled_back
    Create /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` [Undone]
    VERIFY_FAILED: /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` reads back with `tcp-mss=1360` | The next apply would not know this row, and might add another. If the router's value is what you mean, write `tcp-mss: "1360"`.

    rolled_back
    Create /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` [Undone]
    VERIFY_FAILED: /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` reads back with `limit=300/1m,10:packet` | The next apply would not know this row, and might add another. If the router's value is what you mean, write `limit: "300/1m,10:packet"`.

    rolled_back
    Create /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` [Undone]
    VERIFY_FAILED: /ip/firewall/mangle `forward: accept limit=5,10 protocol=tcp tcp-mss=1400` reads back with `ttl=equal:64` | The next apply would not know this row, and might add another. If the router's value is what you mean, write `ttl: "equal:64"`.
    "#);
}

/// Applies one row, which `edit` changes before it is read back.
async fn apply_edited(menu: &str, row: &str, edit: &str, prune: bool) -> (Status, String, usize) {
    let mut rig = Rig::new(blank(&format!("{menu}: []"))).await;
    rig.planning.allow_lockout = true;
    let rig = Arc::new(rig);
    let router = Arc::clone(&rig);
    let script = format!("{menu}/set [find] {edit}");
    let edit_rows = move |_: &_| drop(router.lab.edit(&script).unwrap());
    let every_read = Fault::new(Effect::Pass).menu(menu).verb("print").times(100);
    rig.lab.inject(every_read.hook(edit_rows));
    let state = format!("prune: {prune}\n{menu}: [{{{row}}}]");
    let report = rig.try_apply(&state).await;
    (report.status, lines(&report), rig.lab.rows(menu).len())
}

#[tokio::test]
async fn a_value_that_means_something_else_is_never_kept() {
    let rule = "chain: forward, action: accept, comment: web, limit: '5,10', time: '8h-17h,mon'";
    let forward = "chain: dstnat, action: dst-nat, comment: web, protocol: tcp, dst-port: 8080, to-addresses: 192.0.2.5";
    let cases = [
        ("/ip/firewall/filter", rule, "limit=5000,10"),
        ("/ip/firewall/filter", rule, "time=0s-1d,mon"),
        ("/ip/firewall/filter", rule, "src-address=192.0.2.1"),
        ("/ip/firewall/nat", forward, "comment=web !to-addresses"),
        (
            "/ppp/secret",
            "name: u, password: hunter2hunter2",
            "password=hunter2h",
        ),
        (
            "/interface/wifi/datapath",
            "name: d, vlan-id: 20",
            "vlan-id=1",
        ),
        (
            "/interface/wifi/datapath",
            "name: d, vlan-id: 20",
            "name=d !vlan-id",
        ),
        (
            "/interface/wifi/security",
            "name: s, authentication-types: wpa3-psk",
            "authentication-types=wpa-psk",
        ),
        (
            "/interface/veth",
            "name: v, address: 192.0.2.2/24",
            "address=192.0.2.3/24",
        ),
    ];
    for (menu, row, edit) in cases {
        for prune in [false, true] {
            let (status, report, rows) = apply_edited(menu, row, edit, prune).await;
            assert_eq!((status, rows), (Status::RolledBack, 0), "{edit}\n{report}");
            assert!(report.contains("VERIFY_FAILED"), "{report}");
            assert!(!report.contains("hunter2"), "{report}");
        }
    }
}

#[tokio::test]
async fn a_secret_that_reads_back_empty_is_not_passed_over() {
    let row = "name: u, password: hunter2hunter2";
    let (status, report, _) = apply_edited("/ppp/secret", row, "password=\"\"", false).await;
    assert_eq!(status, Status::Applied);
    assert!(
        report.contains("reads back with `password` empty"),
        "{report}"
    );
    let (_, report, _) = apply_edited("/ppp/secret", row, "name=u", false).await;
    assert!(!report.contains("READS_BACK_DIFFERENTLY"), "{report}");
}

#[tokio::test]
async fn a_field_that_is_never_shown_is_kept_with_a_warning_and_rolled_back() {
    let record = |ttl| format!("{{name: nas.lan, address: 192.0.2.5, ttl: {ttl}}}");
    let options = blank(&format!("/ip/dns/static: [{}]", record("1d")));
    let rig = with_habit_in("/ip/dns/static", &record("5m"), "ttl", options).await;
    let before = rig.lab.dump();
    let state = format!("prune: false\n/ip/dns/static: [{}]", record("5m"));
    let report = rig.try_apply(&state).await;
    let undone = rig.rollback(report.journal_id.as_ref().unwrap()).await;
    assert_snapshot!([lines(&report), lines(&undone)].join("\n\n"), @"
    applied
    Update /ip/dns/static `nas.lan 192.0.2.5` ttl: - -> 5m;
    warning READS_BACK_DIFFERENTLY: /ip/dns/static `nas.lan 192.0.2.5` reads back without `ttl` | If that means the same, leave `ttl` out; otherwise every plan will show it.

    applied
    Update /ip/dns/static `nas.lan 192.0.2.5` ttl: - -> 1d;
    warning READS_BACK_DIFFERENTLY: `ttl` of /ip/dns/static `nas.lan 192.0.2.5` goes back to its default, since the router never showed what it held | If it had another value, set that again.
    ");
    assert_eq!(rig.lab.dump(), before);
}

#[tokio::test]
async fn a_later_refusal_undoes_a_respelled_row() {
    let rig = Arc::new(Rig::new(blank("/ip/pool: [{name: a, ranges: 192.0.2.1}]")).await);
    let before = rig.lab.dump();
    let state = "prune: false
/ip/pool: [{name: a, ranges: 192.0.2.2}, {name: b, ranges: 192.0.2.9}]
/ip/dhcp-server: [{name: d, interface: ether2, address-pool: b}, {name: e, interface: ether3, address-pool: a}]";
    let script = "/ip/pool/set b ranges=192.0.2.10";
    respell(&rig, refusal("/ip/dhcp-server").nth(2), script);
    let report = rig.try_apply(state).await;
    assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
    assert_eq!(rig.lab.dump(), before);
}

/// A router that shows just this one field of `row` otherwise than it is written.
async fn with_habit_in(menu: &str, row: &str, field: &str, options: lab::Options) -> Rig {
    for seed in 0..100 {
        let options = lab::Options {
            odd_habits: Some(seed),
            ..options.clone()
        };
        let probe = lab::Lab::start(options.clone()).await.unwrap();
        probe.seed(&format!("{menu}: [{row}]")).unwrap();
        let shown = probe.rows(menu).pop().unwrap();
        let values = row.trim_matches(['{', '}']).split(", ");
        let mut values = values.filter_map(|entry| entry.split_once(": "));
        if values.all(|(name, value)| (shown.str(name) == value) != (name == field)) {
            return Rig::new(options).await;
        }
    }
    panic!("no seed gives `{field}` a habit");
}

#[tokio::test]
async fn a_respelled_row_whose_reply_is_lost_is_not_left_behind() {
    let row = "{name: nas.lan, address: 192.0.2.5}";
    let rig = with_habit_in("/ip/dns/static", row, "name", blank("")).await;
    let lost = Fault::new(Effect::DropAfter)
        .menu("/ip/dns/static")
        .writes();
    rig.lab.inject(lost);
    let report = rig
        .try_apply(&format!("prune: false\n/ip/dns/static: [{row}]"))
        .await;
    assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
    assert_eq!(rig.lab.rows("/ip/dns/static"), []);
}

#[tokio::test]
async fn reruns_add_no_copy_even_where_failed_applies_are_kept() {
    let row = "{name: nas.lan, address: 192.0.2.5}";
    let mut rig = with_habit_in("/ip/dns/static", row, "name", blank("")).await;
    rig.applying.on_failure = OnFailure::Keep;
    let state = format!(
        "prune: false\n/ip/dns/static: [{row}]\n/ip/pool: [{{name: a, ranges: 192.0.2.9}}]"
    );
    for _ in 0..2 {
        let report = rig.try_apply(&state).await;
        assert_eq!(report.status, Status::Failed, "{}", lines(&report));
        assert_eq!(rig.lab.rows("/ip/dns/static"), []);
        assert_eq!(rig.column("/ip/pool", "name"), ["a"]);
    }
}

#[tokio::test]
async fn the_guard_finds_a_respelled_row_that_has_cut_us_off() {
    let cases = [
        (
            "/ip/firewall/raw: [{chain: prerouting, action: drop, src-address: 192.168.88.0/24}]",
            "/ip/firewall/raw/set [find action=drop] src-address=192.168.88.128/25",
        ),
        (
            "/interface/bridge: [{name: bridge, vlan-filtering: yes, pvid: 10}]",
            "/interface/bridge/set bridge pvid=11",
        ),
        (
            "/ip/address: [{address: 192.0.2.1/24, interface: bridge, $was: {interface: bridge}}]",
            "/ip/address/set [find interface=bridge] address=192.0.2.1/25",
        ),
    ];
    for (state, script) in cases {
        let options = lab::Options {
            lockout: Lockout::Never,
            ..factory("/ip/firewall/raw: [{chain: prerouting, action: accept, protocol: icmp}]")
        };
        let mut rig = Rig::new(options).await;
        rig.planning.allow_lockout = true;
        let before = rig.lab.dump();
        let planned = rig.plan(&format!("prune: false\n{state}")).await;
        let login = at_login(&rig, Effect::Stall);
        kill_at(&rig, login, rig.engine.apply(&planned, &rig.applying)).await;
        rig.lab.edit(script).unwrap();
        rig.lab.advance(rig.applying.guard_timeout * 2);
        assert_eq!(rig.lab.dump(), before, "{state}");
    }
}
