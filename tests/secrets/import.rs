//! What an import does about secrets: it leaves them out, and keeps one router's apart from another's.

use mikromcp::config::Transport;

use crate::common::{World, blank};

const STATE: &str = r#"
prune: false
/system/script:
  - name: report
    source: |
      :local pwd "Zq-one"
      :log info "costs 5$${{ each }}"
      /tool fetch url="https://me:Zq-two@example.com/up?host=a&token=Zq-one" \
        http-header-field="Authorization: Bearer Zq-three"
/ip/dns: {use-doh-server: "https://me:Zq-four@dns.example/dns-query"}
/snmp/community: [{name: Zq-five, addresses: 192.0.2.0/24}]
/snmp: {trap-community: Zq-five}
/ip/firewall/filter:
  - {chain: forward, action: accept, src-address: 192.0.2.7, comment: "camera, password: Zq@six/7"}
  - {chain: forward, action: accept, src-address: 192.0.2.8, comment: "key: the lobby, serial HD70A1B2C3D4"}
"#;

#[test]
fn only_the_secret_parts_are_left_out_and_the_import_plans_empty() {
    let mut world = World::new();
    world.router("edge", Transport::Api, blank());
    world.write("state.yaml", STATE);
    world.run("apply state.yaml --yes").expect(0);
    let menus = "--menu /system/script --menu /ip/dns --menu /snmp --menu /snmp/community --menu /ip/firewall/filter";
    let imported = world.run(&format!("import {menus}")).expect(0);
    assert!(
        !imported.to_string().to_lowercase().contains("zq"),
        "{imported}"
    );
    let _filters = crate::common::filters();
    insta::assert_snapshot!(imported);

    world.write("imported.yaml", &imported.stdout);
    let values = [
        ("EDGE_SCRIPT_REPORT_SOURCE_2", "Zq-two"),
        ("EDGE_SCRIPT_REPORT_SOURCE", "Zq-one"),
        ("EDGE_SCRIPT_REPORT_SOURCE_3", "Zq-three"),
        ("EDGE_DNS_USE_DOH_SERVER", "Zq-four"),
        ("EDGE_SNMP_COMMUNITY_78091EC2_NAME", "Zq-five"),
        ("EDGE_FIREWALL_FILTER_865B57E0_COMMENT", "Zq@six/7"),
        ("EDGE_SNMP_TRAP_COMMUNITY", "Zq-five"),
    ];
    world
        .run("plan imported.yaml --detailed-exitcode")
        .expect(0);
    for (name, value) in values {
        assert!(imported.stdout.contains(name), "{name}");
        world
            .env(name, value)
            .run("plan imported.yaml --detailed-exitcode")
            .expect(0);
    }
    world
        .env("EDGE_SCRIPT_REPORT_SOURCE_3", "another")
        .run("plan imported.yaml --detailed-exitcode")
        .expect(2);
}

const KEY: &str = "yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk=";

#[test]
fn an_import_is_for_its_own_router_and_has_its_own_variables() {
    let mut world = World::new();
    let ids = ["edge-1", "edge_1", "1-a", "2-a", "mikromcp"];
    for id in ids {
        world.router(id, Transport::Api, blank());
    }
    world.write(
        "state.yaml",
        "prune: false\n/interface/wireguard: [{name: wg0, listen-port: 51820}]",
    );
    world.run("apply state.yaml --all --yes").expect(0);
    let mut variables = std::collections::BTreeSet::new();
    for id in ids {
        let yaml = world
            .run(&format!("import --router {id} --menu /interface/wireguard"))
            .expect(0)
            .stdout;
        assert!(yaml.contains(&format!("\nrouters: [{id}]\n")), "{yaml}");
        variables.insert(
            yaml.split("{env: ")
                .nth(1)
                .unwrap()
                .split(',')
                .next()
                .unwrap()
                .to_owned(),
        );
        world.write(&format!("imports/{id}.yaml"), yaml);
    }
    assert_eq!(variables.len(), ids.len(), "{variables:?}");
    world.env("EDGE_1_WIREGUARD_WG0_PRIVATE_KEY", KEY);
    let plans = world
        .run("plan imports --all --format json")
        .expect(0)
        .json();
    let changed = plans["routers"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|router| router["status"] == "changes");
    assert_eq!(
        changed
            .map(|router| &router["routerId"])
            .collect::<Vec<_>>(),
        ["edge-1"]
    );
}

#[test]
fn one_private_key_for_several_routers_is_a_warning_that_names_them() {
    let mut world = World::new();
    for id in ["a", "b", "c"] {
        world.router(id, Transport::Api, blank());
    }
    let state = |key: &str| {
        format!("prune: false\n/interface/wireguard: [{{name: wg0, private-key: {key}}}]")
    };
    world.write("state.yaml", state("{env: \"KEY_${{ router.id }}\"}"));
    world
        .env("KEY_a", KEY)
        .env("KEY_b", &KEY.replace('y', "x"))
        .env("KEY_c", KEY);
    let alone = world
        .run("apply state.yaml --router a --router b --yes")
        .expect(0)
        .to_string();
    assert!(!alone.contains("SHARED_KEY"), "{alone}");
    for command in [
        "plan state.yaml --all",
        "apply state.yaml --all --yes --format json",
    ] {
        let shared = world.run(command).expect(0).to_string();
        assert!(
            shared.contains(
                "2 routers would have the same `private-key` in /interface/wireguard: a, c"
            ),
            "{shared}"
        );
        assert!(!shared.contains(&KEY[..8]), "{shared}");
    }
}

#[test]
fn an_import_can_be_checked_and_tried_without_a_routers_file() {
    let world = World::new();
    world.write(
        "edge.rsc",
        "# 2024-01-02 10:00:00 by RouterOS 7.16\n/system identity\nset name=edge\n",
    );
    world
        .run("import edge.rsc --router edge-01 --out edge.yaml")
        .expect(0);
    assert!(world.read("edge.yaml").contains("routers: [edge-01]"));
    assert!(
        world
            .run("validate edge.yaml")
            .expect(0)
            .stdout
            .contains("for edge-01")
    );
    world
        .run("plan edge.yaml --against edge.rsc --detailed-exitcode")
        .expect(0);
    assert!(
        world
            .run("plan edge.yaml --lab")
            .expect(0)
            .stdout
            .contains("Plan for edge-01")
    );
    world.run("plan edge.yaml").expect(1);
}
