//! Address lists that a file fills while firewall rules add dynamic entries to them.

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault, Lab, Options};

use crate::common::{World, blank, factory};

const LIST: &str = "/ip/firewall/address-list";

/// A feed of `rows` addresses. A rule has put the second of them on the list, and one that the feed lacks.
fn feed(transport: Transport, rows: usize, more: &str) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", transport, blank());
    for (list, address) in [
        ("feed", "198.18.0.1"),
        ("feed", "203.0.113.9"),
        ("other", "198.18.0.1"),
    ] {
        lab.edit(&format!(
            "{LIST}/add list={list} address={address} timeout=1h"
        ))
        .unwrap();
    }
    let rows: String = (0..rows)
        .map(|n| {
            format!(
                "  - {{list: feed, address: 198.18.{}.{}/32}}\n",
                n / 250,
                n % 250
            )
        })
        .collect();
    world.write(
        "state.yaml",
        format!("prune: true\n{more}\n{LIST}:\n{rows}"),
    );
    (world, lab)
}

fn dynamic_entries(lab: &Lab) -> Vec<String> {
    let rows = lab.rows(LIST);
    let dynamic = rows.iter().filter(|row| row.is_true("dynamic"));
    let mut entries: Vec<_> = dynamic
        .map(|row| format!("{} {}", row.str("list"), row.str("address")))
        .collect();
    entries.sort();
    entries
}

#[test]
fn a_dynamic_entry_gives_way_and_a_rollback_brings_it_back() {
    for (transport, rows) in [(Transport::Rest, 199), (Transport::Api, 600)] {
        let (world, lab) = feed(transport, rows, "");
        let before = dynamic_entries(&lab);
        let report = &world
            .run("apply state.yaml --yes --format json")
            .expect(0)
            .json()["routers"][0];
        assert_eq!(report["warnings"][0]["code"], "DYNAMIC_REPLACED");
        assert!(
            report["warnings"][0]["message"]
                .as_str()
                .unwrap()
                .contains("198.18.0.1")
        );
        assert_eq!(
            dynamic_entries(&lab),
            ["feed 203.0.113.9", "other 198.18.0.1"]
        );
        world.run("plan state.yaml --detailed-exitcode").expect(0);
        world
            .run(&format!(
                "rollback {} --yes",
                report["journalId"].as_str().unwrap()
            ))
            .expect(0);
        assert_eq!((dynamic_entries(&lab), lab.rows(LIST).len()), (before, 3));
    }
}

#[test]
fn a_failed_apply_brings_the_dynamic_entry_back() {
    let (world, lab) = feed(
        Transport::Rest,
        3,
        "/ip/firewall/filter: [{chain: forward, src-address-list: feed}]",
    );
    let before = dynamic_entries(&lab);
    lab.inject(
        Fault::new(Effect::Refuse("failure: no".into()))
            .menu("/ip/firewall/filter")
            .writes(),
    );
    let report = &world
        .run("apply state.yaml --yes --format json")
        .expect(1)
        .json()["routers"][0];
    assert_eq!(
        [&report["status"], &report["steps"][1]["action"]],
        ["rolled_back", "rolled_back"]
    );
    assert_eq!((dynamic_entries(&lab), lab.rows(LIST).len()), (before, 3));
}

#[test]
fn it_gives_way_to_an_entry_that_is_enabled_and_in_ipv6_too() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, blank());
    let add = "/ipv6/firewall/address-list/add list=feed address=2001:db8::1";
    lab.edit(&format!("{add} disabled=yes; {add} timeout=1h"))
        .unwrap();
    world.write(
        "state.yaml",
        "/ipv6/firewall/address-list: [{list: feed, address: '2001:db8::1', disabled: no}]",
    );
    world.run("apply state.yaml --yes").expect(0);
    assert_eq!(lab.rows("/ipv6/firewall/address-list").len(), 1);
}

#[test]
fn the_dynamic_entry_that_lets_us_in_stays() {
    let mut world = World::new();
    let seed = "/ip/firewall/address-list: [{list: mgmt, address: 192.168.88.254, dynamic: true, timeout: 1h}]
/ip/firewall/raw: [{chain: prerouting, action: drop, src-address-list: '!mgmt'}]";
    let lab = world.router(
        "edge",
        Transport::Rest,
        Options {
            seed: seed.into(),
            ..factory()
        },
    );
    world.write(
        "state.yaml",
        format!("{LIST}: [{{list: mgmt, address: 192.168.88.254}}]"),
    );
    assert!(
        world
            .run("apply state.yaml --yes")
            .expect(1)
            .stderr
            .contains("this connection may depend on it")
    );
    assert_eq!(lab.counters().writes, 0);
}
