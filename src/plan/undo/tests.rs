//! Each case applies a state file to a router, lets someone change the router, and plans the undo.

use crate::model::{Id, Model, Row, Table};
use crate::plan::testing::{lines, model, snapshot, state};
use crate::plan::{Goal, Options, Plan, UndoRecord, plan_offline};

fn plan(goal: &Goal, router: &Model) -> Plan {
    let plan = plan_offline(goal, snapshot(router.clone()), &Options::default());
    assert!(
        matches!(goal, Goal::Undo(_)) || !plan.would_fail(),
        "{:?}",
        lines(&plan)
    );
    plan
}

/// The router after `plan`. New rows get real ids that no record knows, as after an apply that was killed.
fn carried_out(plan: &Plan) -> Model {
    let rehearsed = plan.after.as_ref().unwrap();
    let mut router = rehearsed.clone();
    for table in rehearsed.tables() {
        let mut rows: Vec<Row> = table.rows().map(|row| Row::clone(row)).collect();
        let real_ids = rows.iter().map(|row| row.id).filter(|id| *id < Id::NONE);
        let unused = real_ids.max().map_or(0, |id| id.0) + 0x100..;
        for (row, id) in rows
            .iter_mut()
            .filter(|row| row.id.is_planned())
            .zip(unused)
        {
            row.id = Id(id);
        }
        router.insert(Table::new(table.menu().clone(), rows));
    }
    router
}

/// The goal that undoes `yaml`, and the router after `yaml`.
fn apply(seed: &str, yaml: &str) -> (Goal, Model) {
    let before = model(seed);
    let applied = plan(&state(&format!("prune: false\n{yaml}")), &before);
    let records = UndoRecord::of_plan(&applied, &before).into_iter().flatten();
    (Goal::Undo(records.collect()), carried_out(&applied))
}

/// The undo of `yaml` straight after it. Once that has run, a second undo must find nothing to do.
fn undo(seed: &str, yaml: &str) -> Vec<String> {
    let (goal, router) = apply(seed, yaml);
    let undone = plan(&goal, &router);
    assert_eq!(
        lines(&plan(&goal, &carried_out(&undone))),
        [""; 0],
        "{yaml}"
    );
    lines(&undone)
}

/// The undo of `yaml` on a router that has since come to hold the rows of `now`.
fn undo_on(seed: &str, yaml: &str, now: &str) -> Vec<String> {
    lines(&plan(&apply(seed, yaml).0, &model(now)))
}

const POOL: &str = "/ip/pool: [{name: a, ranges: 10.0.0.2-10.0.0.9, comment: old}]";
const NEW_COMMENT: &str = "/ip/pool: [{name: a, comment: new}]";
const SECOND_POOL: &str = "/ip/pool: [{name: b, ranges: 10.0.1.2-10.0.1.9}]";
const NO_POOL: &str = "/ip/pool: [{name: a, $absent: true}]";

#[test]
fn fields_get_their_old_values() {
    let record = "/ip/dns/static: [{name: nas.lan, type: A, address: 10.0.0.5}]";
    let cases = [
        (POOL, NEW_COMMENT, "~ a comment=old"),
        (POOL, "/ip/pool: [{name: b, $was: {name: a}}]", "~ b name=a"),
        (
            "/ip/pool: [{name: a, ranges: 10.0.0.2}]",
            NEW_COMMENT,
            "~ a comment=",
        ),
        (
            record,
            "/ip/dns/static: [{name: nas.lan, type: A, address: 10.0.0.5, ttl: 5m}]",
            "~ nas.lan 10.0.0.5 ttl=1d",
        ),
    ];
    for (seed, yaml, expected) in cases {
        assert_eq!(undo(seed, yaml), [expected], "{yaml}");
    }
}

#[test]
fn a_new_row_goes_and_a_removed_one_comes_back() {
    assert_eq!(undo(POOL, SECOND_POOL), ["- b"]);
    assert_eq!(undo(POOL, NO_POOL), ["+ a"]);
}

#[test]
fn a_write_that_never_landed_needs_no_step() {
    for yaml in [NEW_COMMENT, SECOND_POOL, NO_POOL] {
        assert_eq!(undo_on(POOL, yaml, POOL), [""; 0], "{yaml}");
    }
}

#[test]
fn only_a_later_change_to_what_the_apply_wrote_is_a_conflict() {
    const CONFLICT: &str = "ROLLBACK_CONFLICT";
    let cases = [
        (
            NEW_COMMENT,
            "[{name: a, ranges: 10.0.0.2-10.0.0.9, comment: theirs}]",
            CONFLICT,
        ),
        (
            NEW_COMMENT,
            "[{name: a, ranges: 10.9.9.2-10.9.9.9, comment: new}]",
            "~ a comment=old",
        ),
        (NEW_COMMENT, "[]", CONFLICT),
        (
            SECOND_POOL,
            "[{name: b, ranges: 10.0.1.2-10.0.1.9, comment: theirs}]",
            CONFLICT,
        ),
        (
            SECOND_POOL,
            "[{name: b, ranges: 10.9.9.2-10.9.9.9}]",
            CONFLICT,
        ),
        (
            NO_POOL,
            "[{name: z, ranges: 10.0.2.2}, {name: a, ranges: 10.9.9.2}]",
            CONFLICT,
        ),
    ];
    for (yaml, now, expected) in cases {
        assert_eq!(
            undo_on(POOL, yaml, &format!("/ip/pool: {now}")),
            [expected],
            "{yaml} on {now}"
        );
    }
}

#[test]
fn a_row_is_found_under_another_id() {
    let restored = "/ip/pool: [{name: z, ranges: 10.0.2.2}, {name: a, ranges: 10.0.0.2-10.0.0.9, comment: new}]";
    assert_eq!(undo_on(POOL, NEW_COMMENT, restored), ["~ a comment=old"]);
}

/// The input chain with one rule for each letter, which is its comment.
fn chain(letters: &str) -> String {
    let rules: Vec<String> = letters
        .chars()
        .map(|letter| {
            format!(
                "{{chain: input, action: accept, comment: {letter}, src-address: 10.0.0.{}}}",
                letter as u8
            )
        })
        .collect();
    format!("[{}]", rules.join(", "))
}

#[test]
fn rules_go_back_to_their_places() {
    // Before the apply, after it, when the undo is planned, and after the undo.
    let cases = [
        ("abc", "cab", "cab", "abc"),
        ("abc", "bca", "bca", "abc"),
        ("abcd", "dcba", "dcba", "abcd"),
        ("abc", "ac", "ac", "abc"),
        ("abcd", "ad", "ad", "abcd"),
        ("abc", "axbc", "axbc", "abc"),
        // Someone else's rule stays where it is.
        ("abc", "ac", "azc", "azbc"),
        // The follower has gone since, so the next one stands in.
        ("abcd", "acd", "ad", "abd"),
    ];
    const FILTER: &str = "/ip/firewall/filter";
    for (before, applied, now, expected) in cases {
        let yaml = format!("{FILTER}: {{prune: true, rows: {}}}", chain(applied));
        let (goal, mut router) = apply(&format!("{FILTER}: {}", chain(before)), &yaml);
        if now != applied {
            let edit = format!("{FILTER}: {{prune: true, rows: {}}}", chain(now));
            router = carried_out(&plan(&state(&edit), &router));
        }
        let undone = plan(&goal, &router);
        assert!(!undone.would_fail(), "{:?}", lines(&undone));
        let after = undone.after.unwrap_or(router);
        let order: String = after
            .rows(FILTER)
            .map(|row| row.fields.str("comment"))
            .collect();
        assert_eq!(order, expected, "{before} to {applied}");
    }
}

#[test]
fn a_menu_that_has_gone_with_its_package_is_a_conflict() {
    for path in ["/container/envs", "/newer/package"] {
        let record = serde_json::json!({"menu": path, "id": 1, "before": {"name": "a"}});
        let goal = Goal::Undo(vec![serde_json::from_value(record).unwrap()]);
        let mut router = model(POOL);
        router.insert_absent(path);
        assert_eq!(
            lines(&plan(&goal, &router)),
            ["ROLLBACK_CONFLICT"],
            "{path}"
        );
    }
}
