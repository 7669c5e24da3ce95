//! `own`, which makes drift of whatever no file declares, and `keep`, which leaves fields to someone else.

use insta::assert_snapshot;

use crate::engine::rig::{Rig, blank};

#[tokio::test]
async fn rows_are_removed_and_settings_and_ports_go_back_to_how_they_came() {
    let rig = Rig::new(blank(
        "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]",
    ))
    .await;
    let edits = "/ip socks set enabled=yes; /ip dns set servers=192.0.2.53; /ip pool add name=p ranges=10.0.0.9
        /ip service set [find name=ssh] port=2222; /interface ethernet set [find name=ether2] name=wan";
    rig.lab.edit(edits).unwrap();
    let state = r#"
own: [/ip/socks, /ip/dns, /ip/pool, /ip/service, "/ip/addr*", /interface/ethernet, "/container*"]
/ip/address: [{address: 192.0.2.1/24, interface: ether2}]"#;
    assert_snapshot!(rig.applied(state).await);
}

#[tokio::test]
async fn what_cannot_be_taken_back_for_certain_is_asked() {
    let seed = "/system/identity: {name: edge}
/ppp/secret: [{name: ann, password: pw-ann-1}]
/container: [{name: dns, interface: veth1}]\n/interface/veth: [{name: veth1}]";
    let rig = Rig::new(blank(seed)).await;
    rig.lab
        .edit("/system logging remove [find topics=info]")
        .unwrap();
    let own = "own: [/system/identity, /ppp/secret, /container, /system/logging]";
    let user = "/ppp/secret: [{name: ann}]";
    assert_snapshot!(rig.preview(&format!("{own}\n{user}")).await);

    let answers = "/system/identity: {$keep: [name]}
/ppp/secret: {keep: [password], rows: [{name: ann}]}
/container: {prune: false, rows: []}
/system/logging: [{topics: info, $absent: true}]";
    assert_eq!(rig.applied(&format!("{own}\n{answers}")).await, "no_change");
}

#[tokio::test]
async fn a_blocks_own_prune_scope_and_ignore_win_and_so_does_an_exception() {
    let seed = "/ip/pool: [{name: a, ranges: 10.0.0.1}]
/ip/dns/static: [{name: a.lan, address: 10.0.0.1}, {name: b.lan, address: 10.0.0.2}]
/ip/firewall/address-list: [{list: ours, address: 10.0.0.1}, {list: theirs, address: 10.0.0.2}]
/ip/firewall/raw: [{chain: output, action: accept}]
/ip/service: [{name: ssh, port: 2222}]";
    let rig = Rig::new(blank(seed)).await;
    let state = r#"own: ["/ip/firewall/*", /ip/pool, /ip/dns/static, /ip/service]
/ip/pool: {prune: false, rows: []}
/ip/service: {prune: false, rows: []}
/ip/dns/static: {ignore: {name: a.lan}, rows: []}
/ip/firewall/address-list: {scope: {list: ours}, rows: []}
---
own: ["!/ip/firewall/raw"]"#;
    assert_snapshot!(rig.applied(state).await);
}

#[tokio::test]
async fn a_lost_file_is_a_mass_removal_although_no_menu_loses_many_rows() {
    let lost = "/ip/pool: [{name: a, ranges: 10.0.0.1}, {name: b, ranges: 10.0.0.2}]
/ip/dns/static: [{name: a.lan, address: 10.0.0.1}]
/interface/list: [{name: guests}]";
    let rig = Rig::new(blank(lost)).await;
    let own = "own: [/ip/pool, /ip/dns/static, /interface/list]";
    assert_eq!(rig.preview(&format!("{own}\n{lost}")).await, "no_change");
    assert_snapshot!(rig.preview(own).await);
}

#[tokio::test]
async fn a_kept_field_is_set_on_create_and_then_left_alone() {
    let rig = Rig::new(blank("")).await;
    let state = "prune: true
own: [/ppp/secret]
/ppp/secret: {keep: [disabled], rows: [{name: ann, password: pw-ann-1, comment: new, $keep: comment}]}
/ip/route: [{dst-address: 198.18.0.0/15, gateway: 10.0.2.2, comment: failover, $keep: [gateway]}]
/ip/firewall/raw: [{chain: output, action: accept, dst-address: 192.0.2.1, $keep: [dst-address]}]";
    rig.apply(state).await;
    assert_eq!(rig.column("/ppp/secret", "comment"), ["new"]);
    let edits = "/ppp secret set [find] disabled=yes comment=unpaid; /ip firewall raw set [find] dst-address=192.0.2.2
        /ip route set [find comment=failover] gateway=10.0.2.3";
    rig.lab.edit(edits).unwrap();
    assert_eq!(rig.preview(state).await, "no_change");
    rig.lab
        .edit("/ppp secret set [find] remote-address=192.0.2.9")
        .unwrap();
    assert_snapshot!(rig.applied(state).await);
}

#[tokio::test]
async fn slips_in_own_and_keep_are_errors() {
    let rig = Rig::new(blank("")).await;
    let state = r#"own: [/ip/firewall, "/ip/firewal/*", "!/ipp/dns", /certificate, "!/certificate", {}]
/ppp/secret: {keep: [disable], rows: []}"#;
    assert_snapshot!(rig.preview(state).await);
}

#[tokio::test]
async fn a_menu_whose_rows_are_all_switched_off_need_not_exist() {
    let rig = Rig::new(blank("")).await;
    let state = |condition| format!("/container/envs: [{{$if: {condition}, key: a, value: b}}]");
    assert_eq!(rig.preview(&state("no")).await, "no_change");
    assert!(rig.preview(&state("yes")).await.contains("UNKNOWN_MENU"));
}

#[tokio::test]
async fn a_row_that_is_only_named_like_ours_is_drift() {
    for (menu, row) in [
        (
            "/system/scheduler",
            "{name: mikromcp-backup, on-event: /system reboot}",
        ),
        (
            "/system/scheduler",
            "{name: mikromcp-guard-1, on-event: /system reboot}",
        ),
        (
            "/system/script",
            "{name: mikromcp-guard-x, source: /system reboot}",
        ),
        (
            "/ip/firewall/address-list",
            "{list: mikromcp-hosts, address: 192.0.2.1}",
        ),
        (
            "/ipv6/firewall/address-list",
            "{list: mikromcp-lock, address: '2001:db8::1'}",
        ),
    ] {
        let rig = Rig::new(blank(&format!("{menu}: [{row}]"))).await;
        rig.apply(&format!("own: [{menu}]")).await;
        assert!(rig.lab.rows(menu).is_empty(), "{row}");
    }
}

#[tokio::test]
async fn a_network_goes_back_to_that_of_its_address() {
    for (address, network) in [("10.7.0.2/32", "10.7.0.2"), ("10.8.0.2/24", "10.8.0.0")] {
        let seed = "/ip/address: [{address: 10.7.0.2/32, interface: ether2, network: 10.7.0.1, comment: a}]";
        let rig = Rig::new(blank(seed)).await;
        let row = format!("{{address: {address}, interface: ether2, comment: a}}");
        rig.apply(&format!("own: [/ip/address]\n/ip/address: [{row}]"))
            .await;
        assert_eq!(
            rig.column("/ip/address", "network").last().unwrap(),
            network
        );
    }
}

#[tokio::test]
async fn rows_that_take_each_others_kept_values_stay_who_they_are() {
    // `@` stands for the kept value of each row in turn.
    for (menu, kept, rows) in [
        (
            "/ip/route",
            "gateway",
            "{dst-address: 198.18.0.0/15, gateway: @, distance: 1, comment: primary},
            {dst-address: 198.18.0.0/15, gateway: @, distance: 2, comment: backup}",
        ),
        (
            "/ip/route",
            "gateway",
            "{dst-address: 198.18.0.0/15, gateway: @},
            {dst-address: 198.18.0.0/15, gateway: @, distance: 5}",
        ),
        (
            "/ip/firewall/address-list",
            "address",
            "{list: a, address: @, comment: home}, {list: a, address: @, comment: office}",
        ),
        (
            "/ip/firewall/raw",
            "dst-address",
            "{chain: output, action: accept, dst-address: @, comment: home},
            {chain: output, action: accept, dst-address: @, comment: office}",
        ),
    ] {
        let with = |first, second| rows.replacen('@', first, 1).replacen('@', second, 1);
        let declared = with("10.0.2.5", "10.0.2.6");
        let state = format!("{menu}: {{prune: true, keep: [{kept}], rows: [{declared}]}}");
        for second in ["10.0.2.5", "10.0.2.7"] {
            let rig = Rig::new(blank(&format!("{menu}: [{}]", with("10.0.2.6", second)))).await;
            assert_eq!(rig.preview(&state).await, "no_change", "{rows} {second}");
        }
    }
}

#[tokio::test]
async fn a_row_with_a_kept_key_takes_no_live_row_from_another() {
    let routes = |first, second| {
        format!("/ip/route: [{{dst-address: 198.18.0.0/15, gateway: 10.0.2.5, distance: {first}, $keep: gateway}},
            {{dst-address: 198.18.0.0/15, gateway: 10.0.2.6, distance: {second}, $keep: gateway}}]")
    };
    let rig = Rig::new(blank(
        "/ip/firewall/address-list: [{list: a, address: 192.0.2.1}]",
    ))
    .await;
    rig.apply(&format!("prune: false\n{}", routes(1, 2))).await;
    let lists = "/ip/firewall/address-list: [{list: a, address: 192.0.2.2, $keep: address}, {list: a, address: 192.0.2.1}]";
    let report = rig
        .apply(&format!("prune: false\n{lists}\n{}", routes(2, 3)))
        .await;
    assert_eq!(report.plan.steps.len(), 3);
    assert_eq!(
        rig.column("/ip/firewall/address-list", "address"),
        ["192.0.2.1", "192.0.2.2"]
    );
}
