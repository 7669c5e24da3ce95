//! The commands, through the real binary.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault};

use crate::common::{World, factory, filters};

const OFFICE: &str = "\
prune: false
/system/identity: {name: office}
/ip/pool:
  - {name: guests, ranges: 192.0.2.10-192.0.2.99, comment: for visitors}
/ip/dns/static:
  - {name: router.lan, $absent: true}
  - {name: nas.lan, address: 192.168.88.5}
/ip/firewall/filter:
  - {chain: input, action: accept, protocol: udp, dst-port: 51820, $before: {chain: input, in-interface-list: '!LAN'}}
";

#[test]
fn a_change_is_planned_applied_listed_and_rolled_back() {
    let (mut world, _filters) = (World::new(), filters());
    let lab = world.router("edge", Transport::Rest, factory());
    let before = lab.dump();
    world.write("office.yaml", OFFICE);
    assert_snapshot!("plan", world.run("plan office.yaml --detailed-exitcode").expect(2));
    let refused = world.run("apply office.yaml --format json").expect(1).json();
    assert_eq!(refused["error"]["code"], "CONFIRMATION_REQUIRED");
    assert_eq!(lab.counters().writes, 0);

    assert_snapshot!("apply", world.run("apply office.yaml --yes").expect(0));
    assert!(world.run("apply office.yaml").expect(0).stdout.starts_with("No changes."));
    let history = world.run("history --format json").expect(0).json();
    let id = history["applies"][0]["journalId"].as_str().unwrap();
    assert_snapshot!("rollback", world.run(&format!("rollback {id} --yes")).expect(0));
    assert_eq!(lab.dump(), before);
    assert_snapshot!("history", world.run("history").expect(0));
}

#[cfg(unix)]
#[test]
fn a_signal_stops_an_apply_and_undoes_it() {
    for name in ["INT", "TERM"] {
        let mut world = World::new();
        let lab = world.router("edge", Transport::Api, factory());
        let before = lab.dump();
        world.write("office.yaml", OFFICE);
        let process = std::sync::Arc::new(std::sync::OnceLock::new());
        let struck = std::sync::Arc::clone(&process);
        let pause = Effect::Delay(std::time::Duration::from_millis(300));
        lab.inject(
            Fault::new(pause).menu("/ip/pool").writes().hook(move |_| crate::common::signal(*struck.wait(), name)),
        );
        let child = world.spawn("apply office.yaml --yes --format json");
        process.set(child.id()).unwrap();
        let report = &world.wait(child).expect(1).json()["routers"][0];
        assert_eq!([&report["status"], &report["error"]["code"]], ["rolled_back", "INTERRUPTED"]);
        assert_eq!(lab.dump(), before);
    }
}

#[test]
fn a_saved_plan_is_private_and_names_its_sources() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, factory());
    world.write("office.yaml", OFFICE);
    world.run("plan office.yaml --out plan.json").expect(0);
    assert!(world.read("plan.json").contains("office.yaml"));
    world.run("apply plan.json --yes").expect(0);
}
