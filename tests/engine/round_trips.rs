//! What saves round trips: safe steps as one script, reads beside the lock, and glances at what was written.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mikromcp::config::Transport;
use mikromcp::engine::OnFailure;
use mikromcp::error::Code;
use mikromcp::lab::{self, Command, Effect, Fault, Latency};
use mikromcp::report::{Report, State, Status};

use super::rig::{Rig, TRANSPORTS, at_login, at_write, blank, factory, lines, meaning, refusal};

const LISTS: &str = "/ip/firewall/address-list";

const SEED: &str = "/ip/pool: [{name: a, ranges: 192.0.2.1}, {name: old, ranges: 192.0.2.2}]
/ip/firewall/nat: [{chain: srcnat, comment: one}, {chain: srcnat, comment: two}]";

/// Nine steps of every kind, most of which wait for another.
const STATE: &str = "prune: true
/interface/vlan: [{name: v, interface: ether3, vlan-id: 5}]
/ip/pool: [{name: a, ranges: 192.0.2.9}]
/ip/dhcp-server: [{name: s, interface: v, address-pool: a}]
/ip/dhcp-server/lease: [{server: s, address: 192.0.2.7, mac-address: '00:00:5E:00:53:01'}]
/ip/firewall/nat: [{chain: srcnat, comment: two}, {chain: srcnat, comment: one}, {chain: srcnat, comment: three}]
/ip/firewall/mangle: [{chain: forward, comment: one}, {chain: forward, comment: two}]";

fn away(milliseconds: u64, options: lab::Options) -> lab::Options {
    let latency = Latency {
        round_trip: Duration::from_millis(milliseconds),
        ..Latency::default()
    };
    lab::Options { latency, ..options }
}

/// How many requests were scripts, and how many wrote anything else but the lock.
fn scripts_and_requests(rig: &Rig) -> (usize, usize) {
    let mut writes = rig.lab.requests();
    writes.retain(|request| request.is_write() && request.menu != LISTS);
    let scripts = writes.iter().filter(|it| it.verb == "execute").count();
    (scripts, writes.len() - scripts)
}

#[tokio::test]
async fn safe_steps_go_as_one_script_and_a_secret_beside_it() {
    let rig = Rig::new(blank(SEED)).await;
    let before = meaning(&rig);
    let report = rig
        .apply(&format!(
            "{STATE}\n/ppp/secret: [{{name: ann, password: hush}}]"
        ))
        .await;
    assert_eq!(scripts_and_requests(&rig), (2, 1));
    for request in rig.lab.requests() {
        assert!(!request.arguments.str("script").contains("hush"));
    }
    rig.rollback(&report.journal_id.unwrap()).await;
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn each_step_of_a_script_keeps_its_own_outcome() {
    let plan = Rig::new(blank(SEED)).await.plan(STATE).await.plan;
    let refused_at = async |index: usize| {
        let mut rig = Rig::new(blank(SEED)).await;
        rig.applying.on_failure = OnFailure::Keep;
        let menu = plan.steps[index].menu_path();
        let in_menu = plan.steps[..=index]
            .iter()
            .filter(|it| it.menu_path() == menu);
        rig.lab.inject(refusal(menu).nth(in_menu.count() as u64));
        let report = rig.try_apply(STATE).await;
        let states: Vec<State> = report.outcomes.iter().map(|it| it.state).collect();
        let mut expected = vec![State::Done; index];
        expected.push(State::Failed);
        expected.resize(states.len(), State::Skipped);
        assert_eq!(states, expected, "{}", lines(&report));
        let error = report.outcomes[index].error.as_ref().unwrap();
        assert!(error.message.contains("failure: no"), "{error}");
        assert_eq!(scripts_and_requests(&rig), (1, 0));
        assert_eq!(rig.plan(STATE).await.plan.steps.len(), states.len() - index);
    };
    join_all((0..plan.steps.len()).map(refused_at)).await;
}

#[tokio::test]
async fn a_script_that_does_not_compile_blames_the_step_of_that_line() {
    let rig = Rig::new(blank(SEED)).await;
    rig.apply(STATE).await;
    let requests = rig.lab.requests();
    let sent = requests.iter().find(|it| it.verb == "execute").unwrap();
    let mut script = sent.arguments.str("script").lines();
    let line = script.position(|it| it.contains("mac-address")).unwrap() + 1;
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank(SEED)).await;
        let words = format!("expected end of command (line {line} column 40)");
        rig.lab
            .inject(Fault::new(Effect::Refuse(words)).verb("execute"));
        let report = rig.try_apply(STATE).await;
        for (step, outcome) in report.plan.steps.iter().zip(&report.outcomes) {
            let is_lease = step.menu_path() == "/ip/dhcp-server/lease";
            let expected = if is_lease {
                State::Failed
            } else {
                State::Skipped
            };
            assert_eq!(outcome.state, expected, "{}", lines(&report));
        }
    }
}

#[tokio::test]
async fn a_script_whose_reply_is_lost_is_read_and_not_sent_again() {
    let lost = async |effect: Effect, transport, expected: Status| {
        let rig = Rig::over(transport, blank(SEED)).await;
        let before = meaning(&rig);
        rig.lab.inject(Fault::new(effect).verb("execute"));
        let report = rig.try_apply(STATE).await;
        assert_eq!(report.status, expected, "{}", lines(&report));
        assert_eq!(scripts_and_requests(&rig), (1, 0));
        if let Some(id) = report.journal_id.filter(|_| expected == Status::Applied) {
            rig.rollback(&id).await;
        }
        assert_eq!(meaning(&rig), before);
    };
    let mut runs = Vec::new();
    for transport in TRANSPORTS {
        runs.push(lost(Effect::DropAfter, transport, Status::Applied));
        runs.push(lost(Effect::DropBefore, transport, Status::RolledBack));
    }
    join_all(runs).await;
}

#[tokio::test]
async fn a_read_that_overtakes_the_lock_does_not_count() {
    let shuffled = async |seed| {
        let options = lab::Options {
            reorder: Some(seed),
            ..blank(SEED)
        };
        let rig = Arc::new(Rig::over(Transport::Api, options).await);
        // The last write of another apply, just before the lock becomes ours.
        let other = Arc::downgrade(&rig);
        let edit = "/ip/firewall/mangle/add chain=forward comment=one";
        let hook = move |_: &_| drop(other.upgrade().unwrap().lab.edit(edit).unwrap());
        rig.lab.inject(at_write(LISTS, 1).hook(hook));
        let report = rig.try_apply(STATE).await;
        assert_eq!(
            report.failure().unwrap().code,
            Code::PlanStale,
            "seed {seed}"
        );
    };
    join_all((0..6).map(shuffled)).await;
}

#[tokio::test]
async fn a_large_list_is_read_once_although_the_way_in_needs_more_of_it() {
    let entries: Vec<String> = (0..200)
        .map(|n| format!("{{list: blocked, address: 198.18.0.{n}}}"))
        .collect();
    let entries = entries.join(", ");
    let rig = Rig::new(blank(&format!(
        "{LISTS}: [{entries}, {{list: admins, address: 10.0.2.0/24}}]
/ip/firewall/filter: [{{chain: input, action: accept, src-address-list: admins}}]"
    )))
    .await;
    let state = format!(
        "prune: false\n{LISTS}: {{scope: {{list: blocked}}, rows: [{entries}]}}
/ip/firewall/filter: [{{chain: input, action: drop}}]"
    );
    // Only the entry outside the scope lets us past the new rule.
    let report = rig.plan(&state).await.report();
    assert_eq!(report.status, Status::Changes, "{}", lines(&report));
    assert!((201..300).contains(&rig.lab.counters().rows_read));
}

#[tokio::test]
async fn a_whole_configuration_takes_few_round_trips_and_none_takes_three() {
    // Long enough for requests that are sent together to arrive so on a busy machine.
    let mut rig = Rig::over(Transport::Api, away(300, factory(""))).await;
    let state = include_str!("../../examples/desired-state/home-router.yaml");
    assert_eq!(rig.try_apply(state).await.status, Status::Applied);
    let trips = rig.lab.round_trips();
    assert!(trips <= 26, "{trips}");

    rig.restart(&[]);
    rig.planning.no_expect = true;
    rig.lab.reset_counters();
    assert_eq!(rig.try_apply(state).await.status, Status::NoChange);
    assert_eq!(rig.lab.round_trips(), 3);
}

#[tokio::test]
async fn the_traffic_lines_take_no_round_trip_of_their_own() {
    let state = format!(
        "prune: false\n{LISTS}: [{{list: admins, address: 192.168.88.0/24}}]
/interface/vlan: [{{name: v, interface: ether3, vlan-id: 5}}]
/ip/firewall/raw: [{{chain: prerouting, action: accept, src-address-list: admins}}]"
    );
    let trips = async |no_traffic| {
        let mut rig = Rig::over(Transport::Api, away(300, factory(""))).await;
        rig.planning.no_traffic = no_traffic;
        assert_eq!(rig.try_apply(&state).await.status, Status::Applied);
        rig.lab.round_trips()
    };
    let (with_lines, without) = tokio::join!(trips(false), trips(true));
    assert!(with_lines <= without, "{with_lines} against {without}");
}

fn failure_code(report: &Report) -> Option<Code> {
    report.failure().map(|error| error.code.clone())
}

fn listed(rows: impl Iterator<Item = String>) -> String {
    Vec::from_iter(rows).join(", ")
}

#[tokio::test]
async fn a_glance_at_a_long_table_reads_few_rules_and_finds_one_out_of_place() {
    const MANGLE: &str = "/ip/firewall/mangle";
    let table = |numbers: Vec<u32>| {
        let rules = numbers
            .iter()
            .map(|n| format!("{{chain: forward, comment: r{n}}}"));
        format!("{MANGLE}: {{prune: true, rows: [{}]}}", listed(rules))
    };
    let seed = table((0..240).collect()).replace("{prune: true, rows: ", "");
    let seed = seed.trim_end_matches('}');
    let state = table((0..100).chain([999]).chain(100..240).collect());

    // These labs keep to the order of requests. A read that overtakes the lock is sent again.
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank(seed)).await;
        assert_eq!(rig.try_apply(&state).await.status, Status::Applied);
        // To plan, and under the lock.
        assert!((480..600).contains(&rig.lab.counters().rows_read));
    }

    let moved = |to| format!("{MANGLE}/move [find comment=r999] [find comment={to}]");
    let without_neighbour = format!("{MANGLE}/remove [find comment=r100]; {}", moved("r239"));
    for edit in ["r99", "r101", "r0", "r239"]
        .map(moved)
        .into_iter()
        .chain([without_neighbour])
    {
        let rig = Arc::new(Rig::new(blank(seed)).await);
        let editor = Arc::downgrade(&rig);
        let script = edit.clone();
        let read_back = Fault::new(Effect::Pass).menu(MANGLE).verb("print");
        let hook = move |_: &_| drop(editor.upgrade().unwrap().lab.edit(&script).unwrap());
        rig.lab.inject(read_back.after_write().hook(hook));
        let report = rig.try_apply(&state).await;
        assert_eq!(failure_code(&report), Some(Code::VerifyFailed), "{edit}");
    }
}

#[tokio::test]
async fn a_count_shows_that_entries_are_gone_and_that_one_is_not() {
    let list = |count: u32| {
        let entries =
            (0..count).map(|n| format!("{{list: a, address: 198.18.{}.{}}}", n / 200, n % 200));
        format!("{LISTS}: [{}]", listed(entries))
    };
    let state = format!("prune: true\n{}", list(599));
    let searches = |rig: &Rig| {
        let requests = rig.lab.requests();
        let by_id = |it: &&Command| it.query.iter().any(|word| word.lossy().starts_with(".id="));
        let after_removal = requests.iter().skip_while(|it| it.verb != "remove");
        after_removal.filter(by_id).count()
    };

    let rig = Rig::new(blank(&list(600))).await;
    rig.apply(&state).await;
    assert_eq!(searches(&rig), 0);

    let rig = Rig::over(Transport::Rest, blank(&list(600))).await;
    rig.lab
        .inject(Fault::new(Effect::Status(204)).menu(LISTS).verb("remove"));
    let report = rig.try_apply(&state).await;
    assert_eq!(
        failure_code(&report),
        Some(Code::VerifyFailed),
        "{}",
        lines(&report)
    );
}

#[tokio::test]
async fn a_glance_behind_the_last_write_counts_only_if_it_shows_that_write() {
    const POOLS: &str = "/ip/pool";
    let reads_after = async |effect: Effect, expected: Option<Code>| {
        let rig = Rig::over(Transport::Rest, away(100, blank(SEED))).await;
        rig.lab.inject(Fault::new(effect).menu(POOLS).writes());
        let state = "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.9}]";
        let report = rig.try_apply(state).await;
        assert_eq!(failure_code(&report), expected, "{}", lines(&report));
        let mut requests = rig.lab.requests();
        requests.retain(|it| it.menu == POOLS);
        // One read to plan, one under the lock, and the write.
        requests.len() - 3
    };
    let (_, ignored) = tokio::join!(
        reads_after(Effect::Pass, None),
        reads_after(Effect::Status(204), Some(Code::VerifyFailed))
    );
    assert!(ignored >= 2, "{ignored}");
}

#[tokio::test]
async fn a_login_that_fails_keeps_the_guard_armed_although_the_old_connection_works() {
    let mut rig = Rig::over(Transport::Api, factory("")).await;
    rig.applying.guard_timeout = Duration::from_secs(3);
    let before = meaning(&rig);
    let state = "prune: false
/ip/firewall/raw: [{chain: prerouting, action: accept, src-address: 192.168.88.254}]";
    let planned = rig.plan(state).await;
    let until_the_guard_has_fired = at_login(&rig, Effect::DropBefore).times(6);
    rig.lab.inject(until_the_guard_has_fired);
    let report = rig.engine.apply(&planned, &rig.applying).await;
    assert_eq!(
        failure_code(&report),
        Some(Code::AccessLost),
        "{}",
        lines(&report)
    );
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn a_guard_that_runs_while_its_removal_is_lost_is_not_taken_for_disarmed() {
    let state = "prune: false
/ip/firewall/raw: [{chain: prerouting, action: accept, src-address: 192.168.88.254}]";
    let policies = [OnFailure::Rollback, OnFailure::Keep];
    for (transport, on_failure) in TRANSPORTS
        .into_iter()
        .flat_map(|it| policies.map(|on| (it, on)))
    {
        let mut rig = Rig::over(transport, factory("")).await;
        rig.applying.on_failure = on_failure;
        let rig = Arc::new(rig);
        let (before, clock) = (meaning(&rig), Arc::downgrade(&rig));
        let outage = rig.applying.guard_timeout * 2;
        let lost = Fault::new(Effect::DropBefore)
            .menu("/system/scheduler")
            .verb("remove");
        let hook = move |_: &_| clock.upgrade().unwrap().lab.advance(outage);
        rig.lab.inject(lost.hook(hook));
        let report = rig.try_apply(state).await;
        assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
        assert_eq!(meaning(&rig), before);
    }
}

#[tokio::test]
async fn one_harmless_write_takes_seven_round_trips() {
    let rig = Rig::over(Transport::Api, away(300, blank(SEED))).await;
    let state = "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.9}]";
    assert_eq!(rig.try_apply(state).await.status, Status::Applied);
    // Connect, log in, two reads, lock, write with its read-back, unlock.
    assert_eq!(rig.lab.round_trips(), 7);
}

#[tokio::test]
async fn a_removal_of_the_lock_that_is_lost_is_not_sent_again() {
    let rig = Rig::new(blank(SEED)).await;
    rig.lab
        .inject(Fault::new(Effect::DropBefore).menu(LISTS).verb("remove"));
    rig.apply(STATE).await;
    let writes = rig.writes(LISTS);
    assert_eq!(
        Vec::from_iter(writes.iter().map(|it| it.verb.as_str())),
        ["add", "remove"]
    );
}
