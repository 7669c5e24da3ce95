use std::path::Path;

use mikromcp::error::Code;

use super::*;

fn kept_in(path: &Path) -> Options {
    Options {
        state_file: Some(path.into()),
        ..factory()
    }
}

#[test]
fn a_seed_is_laid_over_stock_rows_in_any_menu_order() {
    let lab = seeded(
        "
        /ip/address: [{address: 192.0.2.1/24, interface: wg0}]
        /interface/wireguard: [{name: wg0, private-key: '*****'}]
        /interface/bridge: [{name: b, priority: 0x8000, comment: 1.10}]
        /interface/ethernet: [{default-name: ether5, name: wan}]
        /ip/service: [{name: ssh, dynamic: true}, {name: ssh, port: 2222}]
        /container/envs: []",
    );
    assert_eq!(
        column(&lab, "/interface", "name"),
        [
            "lo", "ether1", "ether2", "ether3", "ether4", "wan", "wg0", "b"
        ]
    );
    assert_eq!(column(&lab, "/interface/bridge", "comment"), ["1.10"]);
    assert_eq!(
        column(&lab, "/interface/wireguard", "private-key"),
        ["*****"]
    );
    assert_eq!(
        column(&lab, "/ip/service", "port")[2..5],
        ["80", "", "2222"]
    );
    assert_eq!(Http::to(&lab).ask("GET /container/envs", ""), "200 []");
    assert_eq!(
        lab.seed("/ip/adress: []").unwrap_err().code,
        Code::UnknownMenu
    );
    assert_eq!(
        lab.seed("/ip/address: [{address: soon}]").unwrap_err().code,
        Code::InvalidValue
    );
}

#[test]
fn a_dump_ignores_ids_reads_and_meaningless_order() {
    let one = seeded(
        "/ip/pool: [{name: a}, {name: b}]\n/ip/firewall/nat: [{chain: srcnat, log: no}, {chain: dstnat}]",
    );
    let other = seeded(
        "/ip/pool: [{name: b}, {name: a}]\n/ip/firewall/nat: [{chain: dstnat}, {chain: srcnat}]",
    );
    assert!(!other.rows("/queue/type").is_empty());
    assert_eq!(one.dump(), other.dump());
    other
        .edit("/queue/type/set default pfifo-limit=99")
        .unwrap();
    assert_ne!(one.dump(), other.dump());
}

#[test]
fn a_copy_goes_its_own_way_and_a_dropped_lab_stops() {
    let lab = start(factory());
    let copy = RUNTIME.block_on(lab.copy()).unwrap();
    let mut http = Http::to(&copy);
    assert_eq!(http.ask("DELETE /ip/dns/static/*1", ""), "204");
    assert_eq!(
        [&lab, &copy].map(|lab| lab.rows("/ip/dns/static").len()),
        [1, 0]
    );
    drop(copy);
    assert_eq!(http.stream.read(&mut [0]).unwrap_or(0), 0);
}

#[test]
fn state_survives_sealed_and_private() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lab/state.json");
    let lab = start(kept_in(&path));
    lab.edit(
        "/ppp/secret/add name=a password=hunter2; /ip/firewall/filter/move *A *6; /ip/pool/remove [/ip/pool/add ranges=192.0.2.1]
         /ip/firewall/address-list/add list=lock address=192.0.2.1 timeout=1h",
    )
    .unwrap();
    let (rules, dump) = (lab.rows(FILTER), lab.dump());
    RUNTIME.block_on(lab.stop()).unwrap();
    for file in std::fs::read_dir(folder.path().join("lab"))
        .unwrap()
        .map(Result::unwrap)
    {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("hunter2"));
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777,
            0o600
        );
    }

    let lab = start(kept_in(&path));
    assert_eq!((lab.rows(FILTER), lab.dump()), (rules, dump));
    assert_eq!(
        Http::to(&lab).ask("POST /ip/pool/add", r#"{"ranges":"192.0.2.1"}"#),
        r#"200 {"ret":"*3"}"#
    );
    assert_eq!(lab.rows("/ip/firewall/address-list").len(), 1);
    lab.advance(Duration::from_hours(1));
    assert_eq!(lab.rows("/ip/firewall/address-list").len(), 0);
}

#[test]
fn labs_that_share_a_file_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                start(kept_in(&path))
                    .edit("/interface/wireguard/add")
                    .unwrap()
            });
        }
    });
    assert_eq!(start(kept_in(&path)).rows("/interface/wireguard").len(), 4);
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    for (text, cause) in [
        ("{\"formatVersion\": 9}", "format 9"),
        ("{\"formatV", "damaged"),
    ] {
        std::fs::write(&path, text).unwrap();
        let error = RUNTIME.block_on(Lab::start(kept_in(&path))).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_lease_that_was_made_static_stays_so() {
    let folder = tempfile::tempdir().unwrap();
    let (options, leases) = (
        kept_in(&folder.path().join("lab.json")),
        "/ip/dhcp-server/lease",
    );
    start(options.clone())
        .seed(&format!(
            "{leases}: [{{address: 192.168.88.9, dynamic: true}}]"
        ))
        .unwrap();
    start(options.clone())
        .edit(&format!("{leases}/make-static [find]"))
        .unwrap();
    assert_eq!(column(&start(options), leases, "dynamic"), ["false"]);
}
