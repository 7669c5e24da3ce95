use mikromcp::lab::{DeviceMode, Effect, Fault};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;

use super::*;

const SCHEDULER: &str = "/system/scheduler";

fn output(lab: &Lab, script: &str) -> String {
    let reply = Http::to(lab).json("POST /execute", json!({"script": script, "as-string": ""}));
    reply["ret"].as_str().unwrap().into()
}

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })
}

#[test]
fn what_scripts_print() {
    let _filters = filters();
    let lab = start(factory());
    let scripts = [
        r#":put [/ip/firewall/filter/add chain="input" action="accept" place-before=*5]"#,
        r#":put [/ip firewall filter find chain=input action=drop !in-interface-list]"#,
        r#":put [:len [/ip/firewall/filter/find where (action="drop" or dynamic) and disabled=no]]"#,
        ":put [:len [/ip/address/find address=192.168.88.1/24]]",
        r#":put [/ip/address/get [find address="192.168.88.1/24"] interface]"#,
        r#":local n 2; :put "$n $(1 + $n) $[/system/identity/get name] <$unset> \$n""#,
        r#":foreach word in={"a";"b"} do={ :if ($word = "a") do={ :put 1 } else={ :put ($word . "!") } }"#,
        r#":onerror e in={ /ip/dns/static/add } do={ :put $e }; :do { :error x } on-error={}; :put end"#,
        "/ip pool\nadd name=a \\\n    ranges=192.0.2.1\nremove [find name=none]\n:put [get a ranges]",
        ":put first\n/user/add\n:put never",
        ":put first\n:put \"\\0a\"",
        ":put first\n/ip/nothing/add",
        ":error \"stop\"",
        ":local s x; :while (true) do={ :set s ($s . $s) }",
    ];
    insta::assert_snapshot!(
        scripts
            .map(|script| format!("{script}\n  => {:?}\n", output(&lab, script)))
            .concat()
    );
}

#[test]
fn an_unknown_parameter_stops_an_older_release_before_the_first_line() {
    for (version, pools) in [("7.22", 0), ("7.23", 1)] {
        let lab = start(Options {
            version: version.parse().unwrap(),
            ..Options::default()
        });
        assert!(
            lab.edit("/ip/pool/add ranges=192.0.2.1; /ip/pool/add colour=red")
                .is_err()
        );
        assert_eq!(lab.rows("/ip/pool").len(), pools);
    }
}

#[test]
fn a_guard_reverts_a_lockout_and_removes_itself() {
    let lab = start(factory());
    let before = lab.dump();
    let undo = r#"
        /system/scheduler/set [find where name="guard"] comment="fired"
        :do { :local rows [/ip/firewall/filter/find where chain="input" and dynamic!=yes and !src-address and disabled=no and comment="defconf: accept ICMP"]; :if ([:len $rows] = 1) do={ /ip/firewall/filter/set [:pick $rows 0] action="accept" protocol="icmp" !in-interface } } on-error={ :log warning "set" }
        :do { :local rows [/ip/firewall/filter/find where protocol="icmp"]; :local next [/ip/firewall/filter/find where dst-address="127.0.0.1"]; :if ([:len $rows] = 1 and [:len $next] > 0) do={ /ip/firewall/filter/move [:pick $rows 0] destination=[:pick $next 0] } else={ :error "gone" } } on-error={}
        :do { /ip/pool/remove *99 } on-error={ :log warning "text" }
        :delay 30s
        /system/scheduler/remove [find where name="guard"]"#;
    let mut http = Http::to(&lab);
    let entry = http.json(
        "PUT /system/scheduler",
        json!({"name": "guard", "interval": "2m", "on-event": undo}),
    );
    let time = |text: String| text.parse::<jiff::civil::DateTime>().unwrap();
    let field = |name: &str| entry[name].as_str().unwrap().to_owned();
    let started = time(format!("{} {}", field("start-date"), field("start-time")));
    assert_eq!(
        time(field("next-run")).duration_since(started).as_secs(),
        120
    );
    lab.edit("/ip/firewall/filter/set *3 action=drop in-interface=bridge !protocol; /ip/firewall/filter/move *3 *1")
        .unwrap();

    lab.advance(Duration::from_secs(100));
    assert!(!lab.is_reachable(Service::Www));
    lab.advance(Duration::from_secs(20));
    assert!(lab.is_reachable(Service::Www));
    assert_eq!(
        [
            column(&lab, SCHEDULER, "comment"),
            column(&lab, SCHEDULER, "run-count")
        ],
        [["fired"], ["1"]]
    );
    assert_eq!(column(&lab, "/log", "message"), ["text"]);
    lab.advance(Duration::from_secs(30));
    assert_eq!(lab.dump(), before);
}

#[test]
fn runs_fall_on_the_start_plus_whole_intervals() {
    let lab = seeded("/system/clock: {date: 2030-01-01, time: '12:00:30'}");
    lab.edit("/system/scheduler/add name=tick start-time=11:00:00 interval=7m")
        .unwrap();
    assert_eq!(column(&lab, SCHEDULER, "next-run"), ["2030-01-01 12:03:00"]);
    lab.advance(Duration::from_mins(10));
    assert_eq!(column(&lab, SCHEDULER, "run-count"), ["2"]);
    lab.edit("/system/scheduler/set tick interval=1h").unwrap();
    assert_eq!(column(&lab, SCHEDULER, "next-run"), ["2030-01-01 13:00:00"]);
    lab.edit("/system/scheduler/disable tick").unwrap();
    lab.advance(Duration::from_hours(2));
    assert_eq!(column(&lab, SCHEDULER, "run-count"), ["2"]);
}

#[test]
fn a_job_outlives_its_entry_but_not_its_own_removal() {
    let lab = seeded(
        "/system/scheduler: [{name: e, interval: 1m, on-event: ':delay 5m; /interface/bridge/add name=kept'}]",
    );
    let mut http = Http::to(&lab);
    let job = http.json(
        "POST /execute",
        json!({"script": ":delay 5m; /interface/bridge/add name=killed"}),
    );
    lab.advance(Duration::from_mins(1));
    assert_eq!(http.ask("DELETE /system/scheduler/e", ""), "204");
    assert_eq!(
        http.json("POST /system/script/job/remove", json!({".id": job["ret"]})),
        json!([])
    );
    lab.advance(Duration::from_hours(1));
    assert_eq!(column(&lab, "/interface/bridge", "name"), ["kept"]);
    assert_eq!(lab.rows("/system/script/job"), []);
}

#[test]
fn an_entry_runs_with_its_own_policy() {
    let lab = seeded(
        "/system/scheduler: [{name: e, interval: 1m, policy: read, on-event: /interface/bridge/add}]",
    );
    lab.advance(Duration::from_mins(1));
    assert_eq!(
        column(&lab, "/log", "message"),
        ["not enough permissions (9) (/interface/bridge/add; line 1)"]
    );
}

#[test]
fn device_mode_can_forbid_the_scheduler() {
    for (device_mode, words) in [
        (DeviceMode::Home, "not allowed by device-mode"),
        (DeviceMode::Flagged, "flagged"),
    ] {
        let lab = start(Options {
            device_mode,
            ..Options::default()
        });
        assert!(
            Http::to(&lab)
                .ask("PUT /system/scheduler", r#"{"name":"e"}"#)
                .contains(words)
        );
    }
}

#[test]
fn an_injected_refusal_reaches_into_scripts() {
    let lab = seeded("");
    lab.inject(
        Fault::new(Effect::Refuse("failure: no".into()))
            .menu("/interface/bridge")
            .nth(2),
    );
    let printed = output(
        &lab,
        ":put [/interface/bridge/add]\n:put [/interface/bridge/add]",
    );
    assert_eq!(printed, "*7\r\nfailure: no (/interface/bridge/add; line 2)");
}

#[test]
fn a_script_with_a_mistake_at_its_end_runs_nowhere() {
    let lab = seeded("");
    let tokens = [
        "[", "]", "(", ")", "{", "}", "\\", "$", "=", "!", ";", " ", "/", ":put ", ":if ", ":do ",
        "do=", "find ", "a", "é",
    ];
    let check = |tokens: Vec<&str>| {
        // The only quote is never closed.
        let script = format!("/interface/bridge/add\n{} \"", tokens.concat());
        prop_assert!(lab.edit(&script).is_err());
        prop_assert_eq!(lab.rows("/interface/bridge").len(), 0);
        Ok(())
    };
    runner()
        .run(
            &proptest::collection::vec(proptest::sample::select(tokens.to_vec()), 0..12),
            check,
        )
        .unwrap();
    assert!(
        lab.edit(&format!(":put {}", "(".repeat(50_000)))
            .unwrap_err()
            .message
            .contains("too deeply nested")
    );
}

#[test]
fn a_script_that_runs_itself_is_stopped() {
    let lab = seeded("/system/script: [{name: a, source: /system/script/run a}]");
    output(&lab, "/system/script/run a");
    assert_eq!(column(&lab, "/system/script", "run-count"), ["8"]);
}
