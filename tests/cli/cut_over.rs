//! Cut-overs in each format, and plans as RouterOS scripts.

use mikromcp::config::Transport;

use crate::common::{World, factory};

const VLANS: &str = include_str!("../../examples/desired-state/home-vlans.yaml");

#[test]
fn json_and_markdown_mark_the_steps_of_a_cut_over() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, factory());
    world.write("vlans.yaml", VLANS);
    let plan = world.run("plan vlans.yaml --format json").expect(0).json();
    let steps = plan["routers"][0]["steps"].as_array().unwrap();
    let marked = steps.iter().filter(|step| step.get("cutOver").is_some());
    let mut menus: Vec<_> = marked.map(|step| step["menu"].as_str().unwrap()).collect();
    menus.sort_unstable();
    assert_eq!(
        menus,
        ["/interface/bridge", "/interface/list/member", "/ip/address"]
    );
    let page = world.run("plan vlans.yaml --format markdown").expect(0);
    assert!(page.stdout.contains("#### :warning: Cut-over"), "{page}");
}

#[test]
fn scripts_made_from_an_export_work_on_the_router() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, factory());
    world.write("vlans.yaml", VLANS);
    world.write(
        "edge.rsc",
        "# 2026-01-01 00:00:00 by RouterOS 7.20
/interface bridge
add name=bridge
/interface list
add name=LAN
/ip dhcp-server
add interface=bridge name=defconf
/interface bridge port
add bridge=bridge interface=ether2
add bridge=bridge interface=ether3
add bridge=bridge interface=ether4
add bridge=bridge interface=ether5
/interface list member
add interface=bridge list=LAN
/ip address
add address=192.168.88.1/24 interface=bridge
",
    );
    let script = |format: &str| {
        let command = format!("plan vlans.yaml --against edge.rsc --no-expect --format {format}");
        world.run(&command).expect(0).stdout
    };
    let before = lab.dump();
    lab.edit(&script("rsc")).unwrap();
    world.run("plan vlans.yaml --detailed-exitcode").expect(0);
    lab.edit(&script("rsc-undo")).unwrap();
    assert_eq!(lab.dump(), before);
}

#[test]
fn no_script_is_printed_for_a_plan_that_fails_or_for_several_routers() {
    let mut world = World::new();
    world.router("a", Transport::Api, factory());
    world.router("b", Transport::Api, factory());
    world.write("vlans.yaml", VLANS);
    world.write("wrong.yaml", VLANS.replace("pvid: 10", "pvid: 11"));
    for (command, words) in [
        ("plan wrong.yaml -r a --format rsc", "LOCKOUT"),
        ("plan vlans.yaml --all --format rsc-undo", "one router"),
        ("apply vlans.yaml -r a --format rsc", "no such `--format`"),
    ] {
        let ran = world.run(command).expect(1);
        assert!(ran.stdout.is_empty() && ran.stderr.contains(words), "{ran}");
    }
}
