//! What the server tells an assistant: descriptions, prompts, resources and the words of its answers.

use rmcp::model::{GetPromptRequestParams, ReadResourceRequestParams};
use serde_json::json;

use super::harness::{Client, Generation, Served, identities, request, route, step, world};
use crate::common::{RUNTIME, factory, filters};

/// The tools, the instructions and every prompt, as JSON.
fn everything_told(client: &Client) -> String {
    let service = &client.service;
    let mut told = json!(RUNTIME.block_on(service.list_all_tools()).unwrap()).to_string();
    told += service
        .peer_info()
        .unwrap()
        .instructions
        .as_deref()
        .unwrap();
    for prompt in RUNTIME.block_on(service.list_all_prompts()).unwrap() {
        let asked = GetPromptRequestParams::new(prompt.name);
        told += &json!(RUNTIME.block_on(service.get_prompt(asked)).unwrap()).to_string();
    }
    told
}

fn read(client: &Client, uri: &str) -> Option<String> {
    let asked = ReadResourceRequestParams::new(uri);
    let read = RUNTIME.block_on(client.service.read_resource(asked)).ok()?;
    Some(json!(read)["contents"][0]["text"].as_str()?.to_owned())
}

#[test]
fn the_list_of_tools_is_small_and_marks_what_only_reads() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "");
    let tools = json!(RUNTIME.block_on(client.service.list_all_tools()).unwrap());
    // Common tokenizers take a token for about every four bytes of this JSON, so three leave a margin.
    assert!(tools.to_string().len() < 3 * 7000);
    for tool in tools.as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() <= 2000);
        let writes = tool["name"] == "apply_plan" || tool["name"] == "rollback_change";
        assert_eq!(tool["annotations"]["readOnlyHint"], !writes, "{tool}");
        assert_eq!(
            tool["inputSchema"]["properties"]["dryRun"].is_object(),
            writes
        );
    }
}

#[test]
fn a_read_only_server_never_points_to_a_tool_that_writes() {
    let (world, _lab) = world(factory());
    let writer = Served::client(&world, "");
    assert_eq!(
        RUNTIME
            .block_on(writer.service.list_all_prompts())
            .unwrap()
            .len(),
        4
    );
    assert!(everything_told(&writer).contains("apply_plan"));

    let reader = Served::client(&world, "--read-only");
    let plan = reader.call("plan_changes", json!({"steps": [route("add", 1)]}));
    let told = everything_told(&reader) + &plan.to_string();
    assert!(told.contains("Find out why"));
    assert!(!told.contains("apply_plan") && !told.contains("rollback_change"));
}

#[test]
fn resources_are_the_manual_and_the_state_files_without_their_secrets() {
    let (mut world, _lab) = world(factory());
    let state = "# Our users.\n/user:\n  - {name: ops, group: full, password: hunter2}\n  # - {name: old, password: hunter3}\n  \
                 - {name: ci, group: read, password: {file: ci.txt}}\n/system/script: [{name: s, source: ':put hunter4'}]\n";
    world.write("state/a site.yaml", state);
    world.write("state/ci.txt", "hunter5");
    world.write("outside.yaml", "/system/identity: {name: x}");
    let limited = json!({"role": "admin", "allowedMenus": ["/ip/dns"]});
    identities(
        &mut world,
        &[("root", json!({"role": "admin"})), ("dns", limited)],
    );
    let served = Served::http(&mut world, "--state-dir state");
    let [root, dns] = ["root", "dns"].map(|id| served.visitor(id, Generation::Discover));

    let listed = RUNTIME.block_on(root.service.list_all_resources()).unwrap();
    for resource in &listed {
        let text = read(&root, &resource.uri).unwrap();
        assert!(resource.uri.starts_with("mikromcp://docs/") || !text.contains("hunter"));
    }
    for recipe in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/recipes")).unwrap() {
        let name = recipe.unwrap().file_name();
        let uri = format!("mikromcp://docs/recipes/{}", name.display());
        let is_listed = listed.iter().any(|resource| resource.uri == uri);
        assert!(is_listed, "add {uri} to `PAGES` in src/mcp/library.rs");
    }
    let page = read(&dns, "mikromcp://docs/desired-state.md").unwrap();
    assert_eq!(page, include_str!("../../docs/desired-state.md"));
    let file = "mikromcp://state/a%20site.yaml";
    assert_eq!(listed.last().unwrap().uri, file);
    let _filters = filters();
    insta::assert_snapshot!(read(&root, file).unwrap());
    assert_eq!(read(&dns, file), None);
    for other in ["ci.txt", "../outside.yaml", "%2E%2E/outside.yaml"] {
        assert_eq!(read(&root, &format!("mikromcp://state/{other}")), None);
    }
}

#[test]
fn the_text_of_an_error_is_enough_to_mend_the_call() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "--step-tools");
    let wrong = step("manage_vlan", json!({"action": "make", "vlanID": 5}));
    let call = request("plan_changes", &json!({"steps": [wrong], "limit": 0}));
    let invalid = match RUNTIME.block_on(client.service.call_tool(call)) {
        Err(rmcp::ServiceError::McpError(error)) => error.message,
        other => panic!("{other:?}"),
    };
    let pool = json!({"action": "add", "name": "default-dhcp", "ranges": "10.0.0.1"});
    let conflict = client.call("manage_ip_pool", pool);
    let explained = world.run("explain IP_POOL_CONFLICT").expect(0).stdout;
    let _filters = filters();
    insta::assert_snapshot!(format!("{invalid}\n\n{}\n\n{explained}", conflict.text));
}

#[test]
fn a_service_that_is_on_never_reads_like_one_that_is_off() {
    let (world, _lab) = world(factory());
    let client = Served::client(&world, "");
    let menus = ["/ip/service", "/ip/socks", "/tool/bandwidth-server"];
    let state = client.ok("read_state", json!({"menus": menus}))["state"].take();
    let services = state["/ip/service"].as_array().unwrap();
    let switch = |name: &str| &services.iter().find(|row| row["name"] == name).unwrap()["disabled"];
    assert_eq!([switch("telnet"), switch("www-ssl")], ["no", "yes"]);
    assert_eq!(
        [&state[menus[1]]["enabled"], &state[menus[2]]["enabled"]],
        ["no", "yes"]
    );
    let plan = client.ok("plan_changes", json!({"desiredState": state}));
    assert_eq!(plan["status"], "no_change");
}

#[test]
fn the_firewall_step_makes_a_port_forward() {
    let (world, lab) = world(factory());
    let client = Served::client(&world, "");
    let forward = json!({
        "action": "add", "table": "nat", "chain": "dstnat", "ruleAction": "dst-nat", "protocol": "tcp", "dstPort": "8443",
        "inInterfaceList": "WAN", "toAddresses": "192.168.88.5", "toPorts": "443", "comment": "nas",
    });
    let steps = [step("manage_firewall_rule", forward)];
    for action in ["created", "already_exists"] {
        assert_eq!(client.apply(&steps)["steps"][0]["action"], action);
    }
    let rule = lab.rows("/ip/firewall/nat").pop().unwrap();
    let fields = ["in-interface-list", "to-addresses", "to-ports"];
    assert_eq!(
        fields.map(|name| rule.str(name)),
        ["WAN", "192.168.88.5", "443"]
    );
    let described = client.ok("describe_menu", json!({"menu": "manage_firewall_rule"}));
    assert!(described["stepTools"]["manage_firewall_rule"]["properties"]["toPorts"].is_object());
}
