//! How many requests a plan and an apply cost.

use std::time::Duration;

use mikromcp::config::Transport;
use mikromcp::error::Code;
use mikromcp::lab::{Command, Effect, Fault};

use super::rig::{Rig, blank};

#[tokio::test]
async fn a_few_rows_in_a_huge_menu() {
    let feed: String = (0..3000)
        .map(|n| {
            format!(
                "  - {{list: feed, address: 198.18.{}.{}, dynamic: true}}\n",
                n / 250,
                n % 250
            )
        })
        .collect();
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/address-list:\n  - {{list: admins, address: 192.0.2.10}}\n{feed}"
    )))
    .await;
    let state = "/ip/firewall/address-list: [{list: admins, address: 192.0.2.10}, {list: admins, address: 192.0.2.11}]";
    assert_eq!(rig.plan(state).await.plan.summary().steps.create, 1);
    assert_eq!(
        rig.lab
            .requests()
            .iter()
            .filter(|command| command.menu == "/ip/firewall/address-list")
            .count(),
        2,
        "one read, and one count"
    );
    rig.apply(state).await;
    assert!(rig.lab.counters().rows_read < 200);
}

#[tokio::test]
async fn many_small_rows() {
    let state = |count| {
        format!(
            "prune: false\n/ip/dns/static:\n{}",
            (1..=count)
                .map(|n| format!("  - {{name: host{n}.example, address: 192.0.2.{n}}}\n"))
                .collect::<String>()
        )
    };
    let mut rig = Rig::new(blank("")).await;
    rig.apply(&state(250)).await;
    assert_eq!(rig.column("/ip/dns/static", "name")[249], "host250.example");
    assert!(rig.lab.counters().connections <= 14);
    let requests = async |count| {
        rig.lab.reset_counters();
        rig.plan(&state(count)).await;
        rig.lab.counters().requests
    };
    assert_eq!(requests(250).await, requests(1).await);
    rig.set_timeout(Duration::from_millis(100));
    rig.lab.inject(Fault::new(Effect::Stall).forever());
    assert_eq!(
        rig.try_apply(&state(1)).await.failure().unwrap().code,
        Code::TimedOut
    );
}

#[tokio::test]
async fn a_plan_reads_each_menu_once() {
    let rig = Rig::over(Transport::Api, blank("")).await;
    rig.plan(include_str!("../../examples/desired-state/bgp-edge.yaml"))
        .await;
    // These can be huge, so they are counted, and read in parts that do not overlap.
    let is_bulky = |menu: &str| menu.ends_with("/route") || menu.ends_with("/address-list");
    let is_count = |command: &Command| command.arguments.get("count-only").is_some();
    let mut menus: Vec<_> = rig
        .lab
        .requests()
        .into_iter()
        .filter(|command| command.verb == "print" && !is_count(command))
        .map(|command| command.menu)
        .filter(|menu| !is_bulky(menu))
        .collect();
    menus.sort();
    assert_eq!(menus.windows(2).find(|pair| pair[0] == pair[1]), None);
}
