//! Menus and fields that only some boards, or only older releases, have.

use super::router::Router;

#[test]
fn menus_and_fields_of_hardware_are_applied_and_imported() {
    let router = Router::new(
        "7.16",
        "
/interface/bridge: [{name: core}]
/interface/bridge/mlag: {}
/interface/ethernet/poe/settings: {}
/interface/ethernet/switch: [{name: switch1, l3-hw-offloading: no}]
/interface/lte/settings: {sim-slot: a}
/interface/w60g: [{name: wlan60-1, default-name: wlan60-1}]
",
    );
    router.applies(
        "
/interface/bridge/mlag: {bridge: core, peer-port: ether4}
/interface/ethernet/poe/settings: {psu1-max-power: 120}
/interface/ethernet/switch: [{name: switch1, l3-hw-offloading: yes}]
/interface/lte/settings: {sim-slot: b}
/interface/w60g: [{name: wlan60-1, ssid: roof}]
",
    );
    let imported = router.import_holds().stdout;
    for value in [
        "peer-port: ether4",
        "psu1-max-power: 120",
        "l3-hw-offloading: yes",
        "sim-slot: b",
        "ssid: roof",
    ] {
        assert!(imported.contains(value), "{value}\n{imported}");
    }
}

#[test]
fn a_menu_that_was_dropped_exists_until_its_last_release() {
    let state = "/system/upgrade/mirror: {check-interval: 12h}";
    let old = Router::new("7.16.2", "");
    old.applies(state);
    let interval = old.shows("/system/upgrade/mirror", "check-interval");
    assert_eq!(interval.as_deref(), Some("12h"));

    let refused = Router::new("7.17", "").run("plan", state, 1).to_string();
    assert!(refused.contains("/system/upgrade/mirror"), "{refused}");
}

#[test]
fn an_export_with_menus_of_its_board_and_release_validates() {
    let router = Router::new("7.16", "");
    let export = "# 2026-03-04 10:00:00 by RouterOS 7.16.2
/interface ethernet poe settings
set psu2-max-power=150W
/ip cloud back-to-home-users
add allow-lan=no name=laptop
";
    router.world.write("board.rsc", export);
    let state = router.world.run("import board.rsc").expect(0).stdout;
    assert!(state.contains("psu2-max-power: 150"), "{state}");
    assert!(state.contains("name: laptop"), "{state}");
    assert!(!state.contains("x-beyond-catalog"), "{state}");
    router.run("validate", &state, 0);
}
