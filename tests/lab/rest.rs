use mikromcp::lab::{Extra, Kind, Options};
use serde_json::json;

use super::*;

#[test]
fn the_verbs_and_their_refusals() {
    let _filters = filters();
    let transcript = Http::to(&seeded("")).transcript(
        r##"
        PUT /ip/address {"address":"192.0.2.1","interface":"ether2"}
        PATCH /ip/address/*1 {"address":"192.0.2.1/24","comment":"lan"}
        GET /ip/route?gateway=ether2&.proplist=dst-address,active,connect
        PUT /ip/address {"address":"192.0.2.1/24","interface":"ether2"}
        PUT /ip/address {"address":"192.0.2.9/24","interface":"ether9"}
        PUT /ip/address {"address":"192.0.2.9/24"}
        PUT /ip/address {"address":
        GET /ip/address/%2A1
        DELETE /ip/address/*1
        DELETE /ip/address/*1
        GET /ip/route?gateway=ether2
        POST /system/identity/set {"name":"edge"}
        PATCH /system/identity {"name":"core"}
        GET /system/identity
        POST /system/identity/print
        PATCH /ip/service/*0 {"comment":"x"}
        PATCH /ip/service/telnet {"comment":"x"}
        PUT /interface/ethernet {"name":"x"}
        GET /system/routerboard
        GET /container
        GET /ip/address/print
        PUT /ip/pool {"ranges":"192.0.2.10-192.0.2.20"}
        POST /ip/pool/add {"name":"Office LAN","ranges":"192.0.2.30"}
        GET /ip/pool/Office%20LAN?.proplist=ranges
        POST /interface/print {".proplist":"name",".query":["name=lo","name=ether3","name=ether5","#||","type=ether"]}
        POST /interface/print {"count-only":"",".query":["type=ether","#!"]}
        "##,
    );
    insta::assert_snapshot!(transcript);
}

#[test]
fn rows_read_back_with_their_oddities() {
    let _filters = filters();
    let transcript = Http::to(&seeded("")).transcript(
        r#"
        PUT /ip/firewall/filter {"chain":"forward","src-address":"192.0.2.1/32","in-interface":"ether2"}
        PATCH /ip/firewall/filter/*1 {"in-interface":""}
        PATCH /ip/firewall/filter/*1 {"!in-interface":"","disabled":"no"}
        PUT /ip/route {"dst-address":"198.51.100.0/24","gateway":"10.0.2.2"}
        PUT /ip/route {"dst-address":"203.0.113.0/24","gateway":"192.0.2.1"}
        PUT /ip/route {"dst-address":"203.0.113.0/24","gateway":"10.0.2.2","disabled":"yes"}
        GET /ip/route?dynamic=false&.proplist=dst-address
        PUT /ip/dhcp-server/lease {"address":"192.0.2.20","mac-address":"00:00:5e:00:53:20","server":"all"}
        PUT /ip/dns/static {"name":"a.lan","type":"CNAME","cname":"b.lan","address":"192.0.2.1","ttl":"600"}
        PUT /user/group {"name":"monitor","policy":"api,read"}
        PATCH /user/admin {"disabled":"yes"}
        PATCH /user/*1 {"password":"new"}
        GET /user
        "#,
    );
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_block_moves_in_the_order_given_and_never_above_the_dummy_rule() {
    let rules = ["a", "b", "c", "d"].map(|comment| json!({"chain": "forward", "comment": comment}));
    let lab = seeded(&json!({FILTER: rules}).to_string());
    let mut http = Http::to(&lab);
    let mut order = |body| {
        let reply = http.ask("POST /ip/firewall/filter/move", body);
        (column(&lab, FILTER, "comment").concat(), reply)
    };
    assert_eq!(order(r#"{"numbers":"*4,*3","destination":"*1"}"#).0, "dcab");
    assert_eq!(
        order(r#"{"numbers":"*4","destination":"*FF"}"#),
        ("cabd".into(), "200 []".into())
    );
    lab.edit("/ip/firewall/filter/add chain=forward action=fasttrack-connection")
        .unwrap();
    assert!(
        order(r#"{"numbers":"*4","destination":"0"}"#)
            .1
            .contains("failure: cannot move builtin")
    );
}

#[test]
fn an_id_list_is_written_up_to_its_first_refusal() {
    let lab = seeded("/ip/pool: [{name: a, ranges: 192.0.2.1}, {name: b, ranges: 192.0.2.2}]");
    assert!(
        Http::to(&lab)
            .ask("POST /ip/pool/remove", r#"{".id":"*1,*9,*2"}"#)
            .starts_with("404")
    );
    assert_eq!(column(&lab, "/ip/pool", "name"), ["b"]);
}

#[test]
fn policies_decide_who_reads_writes_and_sees_secrets() {
    let lab = seeded(
        "
        /user: [{name: a, group: a, password: x}, {name: b, group: b, password: x}, {name: c, group: c, password: x},
                {name: far, group: full, password: x, address: 192.0.2.0/24}]
        /user/group: [{name: a, policy: [api, read]}, {name: b, policy: [rest-api, read]},
                      {name: c, policy: [api, rest-api, read]}]
        /ppp/secret: [{name: alice, password: hunter2}]",
    );
    let ask = |login, request| {
        Http {
            login,
            ..Http::to(&lab)
        }
        .ask(request, "")
    };
    let secret = "GET /ppp/secret/alice?.proplist=password";
    assert_eq!(ask("admin:lab", secret), r#"200 {"password":"hunter2"}"#);
    assert_eq!(ask("c:x", secret), r#"200 {"password":"*****"}"#);
    assert!(
        ask("c:x", "PUT /interface/bridge")
            .starts_with(r#"500 {"detail":"not enough permissions (9)""#)
    );
    assert!(ask("b:x", secret).starts_with(r#"500 {"detail":"std failure: not allowed (9)""#));
    for login in ["a:x", "far:x", "admin:wrong"] {
        assert_eq!(
            ask(login, secret),
            r#"401 {"error":401,"message":"Unauthorized"}"#
        );
    }
}

#[test]
fn bytes_go_back_as_they_came() {
    let lab = seeded("/ip/pool: [{name: a, comment: {hex: C4EEEC}}]");
    let heard = Http::to(&lab).exchange("POST /ip/pool/print", br#"{".proplist":"comment"}"#);
    assert_eq!(
        heard,
        Heard::Reply(200, b"[{\"comment\":\"\xC4\xEE\xEC\"}]".into())
    );
}

#[test]
fn inspect_follows_the_version_and_the_extras() {
    let extras = vec![
        Extra {
            menu: "/ip/novel".into(),
            kind: Kind::List,
            fields: vec!["name".into()],
        },
        Extra {
            menu: "/system/identity".into(),
            fields: vec!["motto".into()],
            ..Extra::default()
        },
    ];
    let children = |lab: &Lab, path: &str| -> Vec<String> {
        let rows = Http::to(lab).json(
            "POST /console/inspect",
            json!({"request": "child", "path": path}),
        );
        rows.as_array()
            .unwrap()
            .iter()
            .skip(1)
            .map(|row| row["name"].as_str().unwrap().into())
            .collect()
    };
    let new = start(Options {
        extras,
        ..Options::default()
    });
    let old = start(Options {
        version: "7.12".parse().unwrap(),
        ..Options::default()
    });
    assert_eq!(children(&new, "system,identity,set"), ["motto", "name"]);
    assert_eq!(children(&new, "ip,novel,add"), ["copy-from", "name"]);
    assert_eq!(
        Http::to(&new).ask("PUT /ip/novel", r#"{"name":"x"}"#),
        r#"201 {".id":"*1","name":"x"}"#
    );
    assert!(children(&new, "interface").contains(&"wifi".into()));
    assert!(!children(&old, "interface").contains(&"wifi".into()));
    assert!(children(&old, "ip,novel").is_empty());
}

#[test]
fn the_router_shows_where_the_client_is() {
    let lab = start(factory());
    let mut http = Http::to(&lab);
    let connections = http.json(
        "POST /ip/service/print",
        json!({".query": ["connection=true"]}),
    );
    assert_eq!(
        connections[0]["remote"],
        format!(
            "192.168.88.254:{}",
            http.stream.local_addr().unwrap().port()
        )
    );
    assert_eq!(connections[0]["local"], "192.168.88.1");
    assert_eq!(column(&lab, "/user/active", "via"), ["api", "rest-api"]);
    assert_eq!(
        column(&lab, "/user/active", "address"),
        ["", "192.168.88.254"]
    );
    assert_eq!(column(&lab, "/ip/arp", "interface"), ["bridge"]);
    assert_eq!(
        column(&lab, "/interface/bridge/host", "on-interface"),
        ["ether2"]
    );
}

#[test]
fn a_link_local_address_is_pinged_on_its_interface() {
    let lab = seeded("outside: {unplugged: [ether3], neighbours: [{address: 'fe80::1'}]}");
    for (address, field, expected) in [
        ("fe80::1%ether2", "host", "fe80::1"),
        ("fe80::1%ether2", "received", "1"),
        ("fe80::2%ether2", "status", "timeout"),
        ("fe80::1%ether3", "status", "no route to host"),
    ] {
        let ping = json!({"address": address, "count": "1"});
        let packets = Http::to(&lab).json("POST /ping", ping);
        assert_eq!(packets[0][field], expected, "{address}");
    }
}

#[test]
fn a_certificate_ends_by_the_year_9999() {
    let lab = seeded(
        "/system/clock: {date: 9990-01-01}
/certificate: [{name: a, common-name: a, days-valid: 36500}]",
    );
    Http::to(&lab).json("POST /certificate/sign", json!({"number": "a"}));
    let ends = column(&lab, "/certificate", "invalid-after");
    assert_eq!(ends, ["9999-12-30 00:00:00"]);
}
