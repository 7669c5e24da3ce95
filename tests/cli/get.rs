//! `get`: any menu as it is now.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault};
use serde_json::json;

use crate::common::{World, factory, filters};

const CLIENTS: &str = r#"
outside:
  neighbours:
    - {address: 192.168.88.20, name: nas}
    - {address: 192.168.88.21, name: "=HYPERLINK(\"x\");\e[2J\n@a"}
"#;

#[test]
fn several_routers_make_one_table_and_a_cell_stays_text() {
    let _filters = filters();
    let mut world = World::new();
    for (id, transport) in [("a", Transport::Rest), ("b", Transport::Api)] {
        world
            .router(id, transport, factory())
            .seed(CLIENTS)
            .unwrap();
    }
    let silent = world.router("c", Transport::Api, factory());
    silent.inject(Fault::new(Effect::Refuse("not enough permissions (9)".into())).forever());
    let leases = "get /ip/dhcp-server/lease --all --fields address,host-name";
    assert_snapshot!(world.run(leases));
    assert_snapshot!(world.run(&format!("{leases} --format csv")).stdout);
    let found = world
        .run(&format!("{leases} --where host-name=n* --format json"))
        .expect(1)
        .json();
    assert_eq!(
        found["routers"][1]["rows"],
        json!([{"address": "192.168.88.20", "host-name": "nas"}])
    );
    assert!(found["routers"][2]["total"].is_null());
    assert_snapshot!(world.run("get /ip/route -r a --where active=yes --where distance<1"));
}

#[test]
fn a_slip_is_an_error_and_not_an_empty_table() {
    let mut world = World::new();
    world.router("a", Transport::Rest, factory());
    let mut said = Vec::new();
    for arguments in [
        "/ip/adress",
        "/ip/firewall",
        "/user/admin",
        "/container",
        "/interface --where runing=no",
        "/interface --fields name,colour",
        "/interface --where name",
        "/interface --where mtu>big",
        "/ppp/secret --where password=a*",
        "/system/script --where source=*token*",
        "/interface --format markdown",
    ] {
        let ran = world.run(&format!("get {arguments}")).expect(1);
        said.push(ran.stderr.lines().take(2).collect::<Vec<_>>().join("\n"));
    }
    assert_snapshot!(said.join("\n"));
    let ran = world.run("get /interface --where running=flase").expect(1);
    assert!(ran.stderr.contains("`running` is never `flase`"), "{ran}");
    for condition in ["running=no", "type=lte", "name=tree"] {
        world
            .run(&format!("get /interface --where {condition}"))
            .expect(0);
    }
}

#[test]
fn secrets_stay_hidden_in_every_kind_of_menu() {
    let mut world = World::new();
    let lab = world.router("a", Transport::Api, factory());
    let seed = r#"
/ppp/secret: [{name: anna, password: hunter2}]
/interface/wireguard: [{name: wg, private-key: aHVudGVyMmh1bnRlcjJodW50ZXIyaHVudGVyMmh1bnQ=}]
/snmp/community: [{name: hunter2}]
/system/script: [{name: s, source: ":put hunter2"}]
/ip/dns: {use-doh-server: "https://me:hunter2@dns.example/q"}
/ip/pool: [{name: p, ranges: 10.0.0.1, comment: "password: hunter2"}]
/system/script/environment: [{name: token, value: hunter2}]
/system/history: [{action: added, redo: "/user add password=hunter2"}]
/ip/ipsec/installed-sa: [{enc-key: hunter2}]
/log: [{topics: system, message: "user added (/user add name=x password=hunter2)"}]
"#;
    lab.seed(seed).unwrap();
    for menu in seed
        .lines()
        .filter_map(|line| Some(line.split_once(": ")?.0))
    {
        let ran = world.run(&format!("get {menu} --format json")).expect(0);
        let shows_it = ran.stdout.contains("hunter2") || ran.stdout.contains("aHVud");
        assert!(ran.stdout.contains("(secret)") && !shows_it, "{ran}");
    }
    let guess = world.run("get /ip/dns --where use-doh-server=*me:h* --format json");
    assert_eq!(guess.json()["routers"][0]["total"], 0);
}

#[test]
fn a_large_table_is_counted_first_and_filtered_on_the_router() {
    let mut world = World::new();
    let lab = world.router("a", Transport::Rest, factory());
    let connection = |n: usize| json!({"protocol": "tcp", "src-address": format!("10.0.0.{}", n % 250), "assured": n < 3});
    let rows: Vec<_> = (0..1250).map(connection).collect();
    lab.seed(&json!({"/ip/firewall/connection": rows}).to_string())
        .unwrap();
    let get = |more: &str| world.run(&format!("get /ip/firewall/connection --format json {more}"));
    for unfiltered in ["", "--where src-address=10.0.0.1*"] {
        assert_eq!(
            get(unfiltered).expect(1).json()["routers"][0]["error"]["code"],
            "LIMIT_EXCEEDED"
        );
    }
    assert_eq!(
        get("--count --where assured=no").json()["routers"][0]["total"],
        1247
    );
    assert_eq!(lab.counters().rows_read, 0);
    assert_eq!(
        get("--where src-address=10.0.0.7").json()["routers"][0]["total"],
        5
    );
    assert_eq!(lab.counters().rows_read, 5);
}
