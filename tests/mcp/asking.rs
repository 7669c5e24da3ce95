//! An operator's writes are put to the person, where the client can ask.

use std::sync::Mutex;

use rmcp::model::ElicitationAction::{Accept, Cancel, Decline};
use serde_json::json;

use super::harness::{Generation, Listener, Served, identities, route, world};
use crate::common::factory;

#[test]
fn only_a_yes_from_the_person_writes_over_both_transports_and_generations() {
    for generation in [Generation::Initialize, Generation::Discover] {
        for is_http in [false, true] {
            let (mut world, lab) = world(factory());
            identities(&mut world, &[("ops", json!({"role": "operator"}))]);
            world.env("MIKROMCP_STDIO_IDENTITY", "ops");
            let served = if is_http {
                Served::http(&mut world, "")
            } else {
                // The person is asked even where tokens are switched off.
                Served::stdio(world.env("MIKROMCP_CONFIRMATION_SECRET", ""), "")
            };
            let person = Listener {
                answers: Some(Mutex::new(vec![Decline, Cancel, Accept, Accept])),
                ..Listener::default()
            };
            let (_served, client) = served.connect_with("ops", generation, person);
            let before = lab.dump();
            let plan = client.ok("plan_changes", json!({"steps": [route("add", 1)]}));
            let apply = json!({"planId": plan["planId"]});

            for _ in 0..2 {
                let refused = client.call("apply_plan", apply.clone());
                assert_eq!(refused.data["code"], "CONFIRMATION_DECLINED");
                assert!(!refused.to_string().contains("confirmationToken"));
            }
            client.ok(
                "apply_plan",
                json!({"planId": plan["planId"], "dryRun": true}),
            );
            assert_eq!(lab.counters().writes, 0);

            let applied = client.ok("apply_plan", apply);
            assert_eq!(applied["steps"][0]["action"], "created");
            client.ok(
                "rollback_change",
                json!({"journalId": applied["journalId"]}),
            );
            assert_eq!(lab.dump(), before);

            let questions = client.service.service().questions.lock().unwrap();
            assert_eq!(questions.len(), 4);
            assert!(
                questions[2].contains("Would create /ip/route"),
                "{questions:?}"
            );
            assert!(
                questions[3].contains("Would remove /ip/route"),
                "{questions:?}"
            );
        }
    }
}

#[test]
fn a_token_among_the_arguments_is_no_answer_from_the_person() {
    let (mut world, lab) = world(factory());
    identities(&mut world, &[("ops", json!({"role": "operator"}))]);
    let served = Served::http(&mut world, "");
    let mut apply = json!({"steps": [route("add", 1)]});
    let unasked = served.visitor("ops", Generation::Discover);
    let mut required = unasked.failure("apply_plan", apply.clone());
    apply["confirmationToken"] = required["details"]["confirmationToken"].take();
    assert!(apply["confirmationToken"].is_string());

    let person = Listener {
        answers: Some(Mutex::new(vec![Decline])),
        ..Listener::default()
    };
    let (_served, client) = served.connect_with("ops", Generation::Discover, person);
    let refused = client.failure("apply_plan", apply);
    assert_eq!(refused["code"], "CONFIRMATION_DECLINED");
    assert_eq!(lab.counters().writes, 0);
}

#[test]
fn a_long_list_does_not_crowd_other_changes_out_of_the_question() {
    let (mut world, _lab) = world(factory());
    identities(&mut world, &[("ops", json!({"role": "operator"}))]);
    let person = Listener {
        answers: Some(Mutex::new(vec![Decline, Decline])),
        ..Listener::default()
    };
    let served = Served::http(&mut world, "");
    let (_served, client) = served.connect_with("ops", Generation::Discover, person);
    let pool = |n| json!({"name": format!("p{n}"), "ranges": format!("10.9.0.{n}")});
    let state = json!({
        "/ip/pool": Vec::from_iter((1..=120).map(pool)),
        "/user": [{"name": "eve", "group": "full", "password": "hunter2"}],
    });
    for arguments in [
        json!({"desiredState": state}),
        json!({"desiredState": state, "routerIds": ["*"]}),
    ] {
        let plan = client.ok("plan_changes", arguments);
        client.failure("apply_plan", json!({"planId": plan["planId"]}));
        let mut questions = client.service.service().questions.lock().unwrap();
        let question = questions.pop().unwrap();
        assert!(
            question.contains("Would create /user `eve`")
                && question.contains("not shown. Their changes: 21 in /ip/pool."),
            "{question}"
        );
    }
}

#[test]
fn a_plan_with_no_changes_needs_no_confirmation_and_is_audited() {
    let (mut world, lab) = world(factory());
    identities(&mut world, &[("ops", json!({"role": "operator"}))]);
    world.env("MIKROMCP_STDIO_IDENTITY", "ops");
    let client = Served::client(world.env("MIKROMCP_AUDIT_LOG_PATH", "audit"), "");
    let steps = [route("remove", 1)];
    for arguments in [
        json!({"steps": steps}),
        json!({"steps": steps, "routerIds": ["*"]}),
    ] {
        let plan = client.ok("plan_changes", arguments);
        client.ok("apply_plan", json!({"planId": plan["planId"]}));
    }
    let audit = world.read("audit");
    let phases = ["attempt", "success"].map(|phase| audit.matches(phase).count());
    assert_eq!(phases, [4, 4], "{audit}");
    let asked = client.failure("apply_plan", json!({"steps": [route("add", 1)]}));
    assert_eq!(asked["code"], "CONFIRMATION_REQUIRED");
    assert_eq!(lab.counters().writes, 0);
}
