use std::sync::mpsc;
use std::time::Instant;

use mikromcp::lab::{Arrival, Counters, Effect, Fault, Latency, Lockout};

use super::*;

const PING: &str = "GET /system/identity";
const PONG: &str = r#"200 {"name":"MikroTik"}"#;

#[test]
fn each_fault_has_its_answer_and_its_outcome() {
    for (effect, heard, rows) in [
        (
            Effect::Refuse("failure: no".into()),
            r#"400 {"detail":"failure: no""#,
            0,
        ),
        (Effect::Status(429), r#"429 {"error":429"#, 0),
        (Effect::DropBefore, "Closed", 0),
        (Effect::DropAfter, "Closed", 1),
        (Effect::Stall, "Nothing", 0),
        (Effect::StallAfter, "Nothing", 1),
        (Effect::Garbage, "200 <html>", 1),
    ] {
        let lab = seeded("");
        let (struck, strikes) = mpsc::channel();
        lab.inject(
            Fault::new(effect.clone())
                .writes()
                .hook(move |command| struck.send(command.clone()).unwrap()),
        );
        let mut http = Http::to(&lab);
        assert_eq!(http.ask("GET /interface/bridge", ""), "200 []");
        let mut http = if heard == "Nothing" {
            http.impatient()
        } else {
            http
        };
        let answer = http.ask("PUT /interface/bridge", "{}");
        assert!(answer.starts_with(heard), "{effect:?}: {answer}");
        assert_eq!(strikes.recv().unwrap().verb, "add");
        assert_eq!(
            Http::to(&lab)
                .json("GET /interface/bridge", serde_json::json!({}))
                .as_array()
                .unwrap()
                .len(),
            rows
        );
    }
}

#[test]
fn faults_count_only_the_requests_that_match() {
    let lab = start(factory());
    lab.inject(
        Fault::new(Effect::Status(500))
            .menu("/ip/pool")
            .verb("print")
            .nth(2)
            .times(2),
    );
    let mut http = Http::to(&lab);
    let statuses = [(); 4].map(|()| {
        [PING, "GET /ip/pool"]
            .map(|request| http.ask(request, "")[..3].to_owned())
            .join(" ")
    });
    assert_eq!(statuses, ["200 200", "200 500", "200 500", "200 200"]);
    assert_eq!(
        lab.counters(),
        Counters {
            connections: 1,
            requests: 8,
            rows_read: 6,
            ..Counters::default()
        }
    );
    assert_eq!(lab.requests()[7].menu, "/ip/pool");
}

#[test]
fn an_abandoned_request_runs_on_and_holds_up_the_next() {
    let lab = seeded("");
    let (struck, strikes) = mpsc::channel();
    lab.inject(
        Fault::new(Effect::Delay(Duration::from_millis(300)))
            .hook(move |_| struck.send(()).unwrap()),
    );
    let mut http = Http::to(&lab).impatient();
    assert_eq!(http.ask("PUT /interface/bridge", "{}"), "Nothing");
    strikes.recv().unwrap();
    drop(http);
    assert!(
        Http::to(&lab)
            .ask("GET /interface/bridge?.proplist=name", "")
            .contains("bridge1")
    );
}

#[test]
fn a_reply_is_never_earlier_than_its_latency() {
    let lab = seeded("");
    let each = Duration::from_millis(5);
    lab.set_latency(Latency {
        round_trip: each,
        per_request: each,
        per_row_read: each,
        per_row_written: each,
    });
    let started = Instant::now();
    assert!(
        Http::to(&lab)
            .ask("GET /interface/ethernet", "")
            .starts_with("200")
    );
    assert!(started.elapsed() >= each * 7);
}

#[test]
fn a_rule_behind_accept_established_stops_only_new_connections() {
    let lab = start(factory());
    let mut open = Http::to(&lab);
    assert_eq!(open.ask("DELETE /interface/list/member/*1", ""), "204");
    assert_eq!(open.ask(PING, ""), PONG);
    assert!(!lab.is_reachable(Service::Www));
    assert_eq!(Http::to(&lab).impatient().ask(PING, ""), "Nothing");
    lab.edit("/interface/list/member/add list=LAN interface=bridge")
        .unwrap();
    assert_eq!(Http::to(&lab).ask(PING, ""), PONG);
}

#[test]
fn a_readdress_loses_its_reply_and_answers_elsewhere() {
    let lab = start(Options {
        lockout: Lockout::Closed,
        ..factory()
    });
    let moved = Arrival {
        local: [192, 168, 88, 2].into(),
        ..lab.arrival()
    };
    let port = RUNTIME.block_on(lab.open(moved, Service::Www, 80)).unwrap();
    assert_eq!(Http::at(port).ask(PING, ""), "Closed");
    assert_eq!(
        Http::to(&lab).ask("PATCH /ip/address/*1", r#"{"address":"192.168.88.2/24"}"#),
        "Closed"
    );
    assert_eq!(Http::to(&lab).ask(PING, ""), "Closed");
    assert_eq!(Http::at(port).ask(PING, ""), PONG);
}

#[test]
fn the_cable_follows_a_rename_and_the_service_keeps_its_port() {
    let lab = start(factory());
    lab.edit(
        "/interface/ethernet/set ether2 name=desk; /interface/ethernet/set ether1 name=ether2",
    )
    .unwrap();
    assert_eq!(Http::to(&lab).ask(PING, ""), PONG);
    lab.edit("/ip/service/set www port=8080").unwrap();
    assert_eq!(Http::to(&lab).ask(PING, ""), "Closed");
    lab.plug(lab.arrival());
    assert_eq!(Http::to(&lab).ask(PING, ""), PONG);
}

#[test]
fn a_ban_ends_when_its_row_expires() {
    let lab =
        seeded("/ip/firewall/raw: [{chain: prerouting, action: drop, src-address-list: banned}]");
    assert!(lab.is_reachable(Service::Api));
    lab.edit("/ip/firewall/address-list/add list=banned address=10.0.2.0/24 timeout=1h")
        .unwrap();
    lab.advance(Duration::from_mins(59));
    assert!(!lab.is_reachable(Service::Api));
    assert_eq!(
        column(&lab, "/ip/firewall/address-list", "dynamic"),
        ["true"]
    );
    lab.advance(Duration::from_mins(1));
    assert!(lab.is_reachable(Service::Api));
}

#[test]
fn a_remote_client_goes_with_the_address_next_to_its_gateway() {
    let lab = seeded(
        "
        /ip/address: [{address: 198.51.100.2/30, interface: ether1}]
        /ip/route: [{dst-address: 203.0.113.0/24, gateway: 198.51.100.1}]",
    );
    lab.edit("/ip/dhcp-client/set [find] add-default-route=no")
        .unwrap();
    lab.plug(Arrival {
        client: [203, 0, 113, 7].into(),
        ..lab.arrival()
    });
    assert!(lab.is_reachable(Service::Www));
    lab.edit("/ip/address/remove *1").unwrap();
    assert!(!lab.is_reachable(Service::Www));
}
