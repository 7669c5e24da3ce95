//! A router that has learned many routes: they are counted, and never read wholesale.

use std::fmt::Write;

use super::rig::{Rig, TRANSPORTS, reached_at};

const CHANGE: &str =
    "/ip/firewall/filter: [{chain: input, action: drop, protocol: tcp, dst-port: 1-65535}]";

fn with_learned_routes(count: u32) -> mikromcp::lab::Options {
    let mut seed =
        String::from("/ip/address: [{address: 192.0.2.1/24, interface: ether2}]\n/ip/route:\n");
    for number in 0..count {
        let network = std::net::Ipv4Addr::from(0x0A00_0000 + number * 4);
        writeln!(seed, "- {{dst-address: {network}/30, dynamic: true}}").unwrap();
    }
    reached_at(&seed, "192.0.2.1", "ether2", None)
}

/// Each request for routes: a count, a search with query words, or a print of them all.
fn asked_of_routes(rig: &Rig) -> Vec<&'static str> {
    let mut asked = Vec::new();
    for request in rig.lab.requests() {
        if request.menu != "/ip/route" {
            continue;
        }
        asked.push(if request.arguments.get("count-only").is_some() {
            "count"
        } else if request.query.is_empty() {
            "all"
        } else {
            "search"
        });
    }
    asked
}

#[tokio::test]
async fn learned_routes_are_counted_and_then_searched_on_the_router() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, with_learned_routes(500)).await;
        let plan = rig.preview(CHANGE).await;
        assert!(
            plan.contains("LOCKOUT") && !plan.contains("LOCKOUT_POSSIBLE"),
            "{plan}"
        );
        assert_eq!(asked_of_routes(&rig), ["count", "search"]);
        assert!(rig.lab.counters().rows_read < 100);
    }
}

#[tokio::test]
async fn a_table_too_large_to_search_leaves_the_way_in_to_the_guard() {
    let rig = Rig::new(with_learned_routes(100_000)).await;
    let plan = rig.preview(CHANGE).await;
    assert!(plan.contains("LOCKOUT_POSSIBLE"), "{plan}");
    assert!(plan.contains("routes are too many to search"), "{plan}");
    assert_eq!(asked_of_routes(&rig), ["count"]);
}
