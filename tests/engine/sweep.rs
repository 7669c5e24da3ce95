//! A disturbance of each kind at each request of an apply, over both transports.
//!
//! A *scenario* is a router and a state to apply. A *disturbance* is a fault, a kill or a hand edit. After each run the
//! router must be reachable and tidy, and the report must be what happened.
//!
//! `cargo test` tries a seeded sample. `cargo test --release full_sweep -- --ignored --nocapture` tries all, or with
//! `SWEEP_SHARD=I/N` one part of N, or with `SWEEP_SAMPLE=N` the first N runs of each scenario in their shuffled order.
//! `SWEEP_SCENARIO=NAME` keeps one scenario.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use mikromcp::config::Transport;
use mikromcp::engine::GuardMode;
use mikromcp::lab::{Command, Dump, Effect, Fault, Lab, Service};
use mikromcp::report::{Report, State, Status};

use super::rig::{Rig, TRANSPORTS, factory, kill_at, lines, meaning};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Scenario {
    /// The home example, and beyond its creates and updates: a rename, moves, a script's worth of rules, and removals.
    Home,
    /// An undo that is too long for one script.
    LargeGuard,
    /// A raw `accept` for us, then a secret that is refused after the confirmation, and so an undo.
    LateFailure,
    /// Three scripts that overlap: a head with a rule on the way in, DNS names beside it, and a tail of other rules.
    Tail,
}

#[derive(Debug, Clone)]
enum Disturbance {
    Fault(Effect),
    Kill,
    Edit(HandEdit),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum HandEdit {
    /// A row that is nothing to the apply, in a menu that it writes.
    Bystander,
    /// A rule at the top of a chain that the apply prunes and reorders.
    Rule,
    /// Another value in a field that the apply writes.
    SameField,
    /// A drop of everything, behind our `accept` if that is there.
    DropBehind,
}

fn mark_rule(port: u16) -> String {
    format!("{{chain: forward, action: log, protocol: udp, dst-port: {port}}}")
}

impl Scenario {
    const ALL: [Self; 4] = [Self::Home, Self::LargeGuard, Self::LateFailure, Self::Tail];

    fn seed(self) -> String {
        let own = match self {
            Self::Home => format!(
                "/ip/firewall/mangle: [{}]
/ip/firewall/filter: [{{chain: input, action: drop, src-address: 192.168.88.0/25}}, {{chain: input, protocol: tcp}}]",
                [1, 2, 3].map(mark_rule).join(", ")
            ),
            Self::LargeGuard => {
                let comment = "x".repeat(3000);
                let pools = (1..=12).map(|n| format!("{{name: p{n}, ranges: 192.0.2.{n}, comment: {comment}}}"));
                format!("/ip/pool: [{}]", pools.collect::<Vec<_>>().join(", "))
            }
            Self::LateFailure => "/ppp/secret: [{name: ann, password: old}]".to_owned(),
            Self::Tail => String::new(),
        };
        format!("/queue/type: [{{name: old, kind: sfq}}]\n{own}")
    }

    fn state(self) -> String {
        let own = match self {
            Self::Home => format!(
                "{}/ip/firewall/mangle: {{prune: true, rows: [{}]}}",
                include_str!("../../examples/desired-state/home-router.yaml"),
                [2, 1]
                    .into_iter()
                    .chain(4..14)
                    .map(mark_rule)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Self::LargeGuard => format!(
                "prune: false\n/ip/pool: [{}]
/ip/firewall/filter: [{{chain: input, protocol: tcp, comment: new, $before: {{protocol: icmp}}}}]",
                (1..=12)
                    .map(|n| format!("{{name: p{n}, $absent: true}}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Self::LateFailure => "prune: false\n/ppp/secret: [{name: ann, password: new}]
/ip/firewall/raw: [{chain: prerouting, action: accept, src-address: 192.168.88.254}]"
                .to_owned(),
            Self::Tail => {
                let names =
                    (1..=8).map(|n| format!("{{name: host{n}.example, address: 192.0.2.{n}}}"));
                format!(
                    "prune: false\n/ip/dns/static: [{}]
/ip/firewall/filter: [{{chain: input, src-address: 192.168.88.254, comment: new, $before: {{protocol: icmp}}}}]
/ip/firewall/mangle: [{}]
/ip/firewall/raw: [{{chain: prerouting, action: drop, src-address: 198.51.100.1}}]",
                    Vec::from_iter(names).join(", "),
                    Vec::from_iter((1..=20).map(mark_rule)).join(", ")
                )
            }
        };
        format!(
            "{own}\n/interface/ethernet: [{{default-name: ether1, comment: uplink}}]
/queue/type: {{prune: false, rows: [{{name: fair, $was: {{name: old}}}}]}}"
        )
    }

    fn disturbances(self) -> Vec<Disturbance> {
        use Effect::{DropAfter, DropBefore, Garbage, Refuse, Stall, StallAfter};
        let edits = match self {
            Self::Home => vec![HandEdit::Bystander, HandEdit::SameField, HandEdit::Rule],
            Self::LargeGuard | Self::Tail => vec![HandEdit::Bystander, HandEdit::SameField],
            Self::LateFailure => vec![
                HandEdit::Bystander,
                HandEdit::SameField,
                HandEdit::DropBehind,
            ],
        };
        let mut all: Vec<Disturbance> = edits.into_iter().map(Disturbance::Edit).collect();
        if self != Self::LateFailure {
            let refusals = [
                Refuse("failure: no".into()),
                Effect::Status(500),
                Effect::Status(429),
            ];
            let losses = [DropBefore, DropAfter, Stall, StallAfter, Garbage];
            all.extend(refusals.into_iter().chain(losses).map(Disturbance::Fault));
            all.push(Disturbance::Kill);
        }
        all
    }

    async fn rig(self, transport: Transport) -> Rig {
        let mut rig = Rig::over(transport, factory(&self.seed())).await;
        match self {
            Self::Home | Self::Tail => {}
            Self::LargeGuard => rig.planning.guard = GuardMode::Always,
            Self::LateFailure => {
                // Some runs wait for the guard of their undo.
                rig.applying.guard_timeout = Duration::from_secs(8);
                rig.lab.inject(
                    Fault::new(Effect::Refuse("failure: no".into()))
                        .menu("/ppp/secret")
                        .writes(),
                );
            }
        }
        rig
    }
}

impl HandEdit {
    fn make(self, lab: &Lab) {
        let script = match self {
            Self::Bystander => "/queue/type/add name=theirs kind=sfq",
            Self::Rule => "/ip/firewall/mangle/add chain=forward comment=theirs place-before=0",
            Self::SameField => "/interface/ethernet/set [find default-name=ether1] comment=theirs",
            // Without the accept, the edit itself would be the lock-out.
            Self::DropBehind if lab.rows("/ip/firewall/raw").is_empty() => return,
            Self::DropBehind => "/ip/firewall/raw/add chain=prerouting action=drop comment=theirs",
        };
        lab.edit(script).unwrap();
    }

    /// Checks that the edit has survived where it must, and takes it away, so that the rest can be compared.
    fn take_away(self, rig: &Rig, report: &Report, case: &str) {
        let (menu, field) = match self {
            Self::Bystander => ("/queue/type", "name"),
            Self::Rule => ("/ip/firewall/mangle", "comment"),
            Self::SameField => ("/interface/ethernet", "comment"),
            Self::DropBehind => ("/ip/firewall/raw", "comment"),
        };
        let has_survived = rig.column(menu, field).contains(&"theirs".to_owned());
        let prunes_it = report
            .plan
            .steps
            .iter()
            .any(|step| step.view.label.contains("theirs"));
        match self {
            Self::Bystander => assert!(has_survived, "the hand edit is lost: {case}"),
            Self::Rule => assert!(
                has_survived || (prunes_it && report.is_success()),
                "the hand edit is lost: {case}"
            ),
            // An edit just before our write of that field is overwritten, and a drop is not always made.
            Self::SameField | Self::DropBehind => {}
        }
        let script = match self {
            _ if !has_survived => return,
            Self::SameField if is_in_place(report, menu) => {
                "set [find comment=theirs] comment=uplink".to_owned()
            }
            Self::SameField => "set [find comment=theirs] comment=\"\"".to_owned(),
            _ => format!("remove [find {field}=theirs]"),
        };
        rig.lab.edit(&format!("{menu}/{script}")).unwrap();
    }
}

/// Whether the report says that a step in `menu` was done and is still in place.
fn is_in_place(report: &Report, menu: &str) -> bool {
    let mut steps = report.plan.steps.iter().zip(&report.outcomes);
    steps.any(|(step, outcome)| step.menu_path() == menu && outcome.state == State::Done)
}

/// What the router makes up differs from run to run.
fn comparable(rig: &Rig) -> Dump {
    let mut dump = meaning(rig);
    for row in dump.values_mut().flatten() {
        row.retain(|name, _| name != "private-key");
    }
    dump
}

struct Run {
    scenario: Scenario,
    transport: Transport,
    request: u64,
    disturbance: Disturbance,
    /// The router with the state applied.
    target: Arc<Dump>,
}

impl Run {
    /// The report is `None` after a kill.
    async fn disturb(&self, mut rig: Rig) -> (Rig, Option<Report>) {
        let state = self.scenario.state();
        let at_request = Fault::new(Effect::Pass).nth(self.request);
        let stalls = matches!(
            self.disturbance,
            Disturbance::Fault(Effect::Stall | Effect::StallAfter)
        );
        rig.set_timeout(Duration::from_millis(if stalls { 1500 } else { 30_000 }));
        let rig = Arc::new(rig);
        let report = match &self.disturbance {
            Disturbance::Kill => kill_at(&rig, at_request, rig.try_apply(&state)).await,
            Disturbance::Fault(effect) => {
                rig.lab.inject(Fault::new(effect.clone()).nth(self.request));
                Some(rig.try_apply(&state).await)
            }
            &Disturbance::Edit(edit) => {
                let editor = Arc::downgrade(&rig);
                rig.lab
                    .inject(at_request.hook(move |_| edit.make(&editor.upgrade().unwrap().lab)));
                Some(rig.try_apply(&state).await)
            }
        };
        rig.lab.clear_faults();
        (Arc::into_inner(rig).unwrap(), report)
    }

    async fn check(self) -> Option<Status> {
        let rig = self.scenario.rig(self.transport).await;
        let before = comparable(&rig);
        let (mut rig, report) = self.disturb(rig).await;
        let requests: Vec<Command> = rig
            .lab
            .requests()
            .into_iter()
            .filter(|it| it.verb != "login")
            .collect();
        let struck = requests
            .get(self.request as usize - 1)
            .map(|it| format!("{} {}", it.menu, it.verb));
        let Self {
            scenario,
            transport,
            request,
            disturbance,
            target,
        } = &self;
        let case = format!(
            "{scenario:?}, {transport:?}, {disturbance:?} at request {request} ({struck:?})\n{}",
            report.as_ref().map(lines).unwrap_or_default()
        );

        assert_sent_once(&requests, &case);
        rig.lab.advance(rig.applying.guard_timeout * 2);
        assert!(rig.lab.is_reachable(Service::Www), "unreachable: {case}");
        rig.assert_tidy();
        assert_eq!(rig.lab.rows("/system/script"), [], "{case}");
        match &report {
            Some(report) => {
                if let (Disturbance::Edit(edit), Some(_)) = (disturbance, &struck) {
                    edit.take_away(&rig, report, &case);
                }
                self.assert_true(report, &before, &comparable(&rig), &case);
            }
            // This guard covers every step.
            None if *scenario == Scenario::LargeGuard => {
                assert!(
                    [&before, target].contains(&&comparable(&rig)),
                    "half of it is left: {case}"
                );
            }
            None => {}
        }

        rig.restart(&[]);
        rig.apply(&scenario.state()).await;
        assert!(
            comparable(&rig) == **target,
            "the next apply ends elsewhere: {case}"
        );
        report.map(|report| report.status)
    }

    /// Each menu is as planned if the report says that its steps are in place, and otherwise as it was.
    fn assert_true(&self, report: &Report, before: &Dump, now: &Dump, case: &str) {
        for menu in before.keys().chain(now.keys()).chain(self.target.keys()) {
            let is_planned = report.status == Status::Applied || is_in_place(report, menu);
            let expected = if is_planned { &self.target } else { before };
            assert!(
                now.get(menu) == expected.get(menu),
                "the report is not what happened in {menu}: {case}"
            );
        }
        let count = |state| {
            report
                .outcomes
                .iter()
                .filter(|outcome| outcome.state == state)
                .count()
        };
        // An undo leaves a field that someone else has written since, and a rule that has become our way in.
        let may_leave_one = matches!(
            self.disturbance,
            Disturbance::Edit(HandEdit::SameField | HandEdit::DropBehind)
        );
        let expected = match report.status {
            Status::Applied => report.outcomes.len(),
            Status::RolledBack | Status::Error => 0,
            Status::Failed if may_leave_one => count(State::Done).max(1),
            _ => panic!("an unexpected status: {case}"),
        };
        assert_eq!(
            (count(State::Done), count(State::Unknown)),
            (expected, 0),
            "{case}"
        );
    }
}

/// An undo arms a guard of its own, perhaps with the very words of the apply's. So the guard's writes may repeat, but
/// only with a step between them.
fn assert_sent_once(requests: &[Command], case: &str) {
    let (mut of_steps, mut of_guard) = (Vec::new(), Vec::new());
    for write in requests.iter().filter(|request| request.is_write()) {
        let is_about_guard = write.menu == "/system/scheduler"
            || write
                .arguments
                .iter()
                .any(|(_, text)| text.lossy().contains("mikromcp-guard"));
        if !is_about_guard {
            of_guard.clear();
        }
        let sent = if is_about_guard {
            &mut of_guard
        } else {
            &mut of_steps
        };
        let key = (&write.menu, &write.verb, &write.arguments);
        assert!(
            !sent.contains(&key),
            "{} {} was sent twice: {case}",
            write.menu,
            write.verb
        );
        sent.push(key);
    }
}

/// Every run of a scenario, in a seeded order.
async fn runs_of(scenario: Scenario) -> Vec<Run> {
    let mut runs = Vec::new();
    for transport in TRANSPORTS {
        let rig = scenario.rig(transport).await;
        let report = rig.try_apply(&scenario.state()).await;
        let expected = if scenario == Scenario::LateFailure {
            Status::RolledBack
        } else {
            Status::Applied
        };
        assert!(
            report.status == expected && report.plan.guard_script.is_some(),
            "{}",
            lines(&report)
        );
        if scenario == Scenario::LargeGuard {
            let stored = rig.writes("/system/script");
            assert!(
                stored
                    .iter()
                    .map(|part| part.arguments.str("source").len())
                    .sum::<usize>()
                    > 30_000
            );
        }
        if scenario == Scenario::Tail {
            let has_only_names = |request: &Command| {
                let script = request.arguments.str("script");
                script.contains("host8.example") && !script.contains("/firewall")
            };
            assert!(
                rig.lab.requests().iter().any(has_only_names),
                "{}",
                lines(&report)
            );
        }
        let requests = rig.lab.counters().requests;
        println!(
            "{scenario:?} over {transport:?}: {} steps in {requests} requests",
            report.plan.steps.len()
        );
        rig.apply(&scenario.state()).await;
        let target = Arc::new(comparable(&rig));
        for request in 1..=requests {
            for disturbance in scenario.disturbances() {
                runs.push(Run {
                    scenario,
                    transport,
                    request,
                    disturbance,
                    target: Arc::clone(&target),
                });
            }
        }
    }
    fastrand::Rng::with_seed(7).shuffle(&mut runs);
    runs
}

/// Returns how many runs ended in each way.
async fn sweep(runs: Vec<Run>) -> BTreeMap<String, usize> {
    let mut endings = BTreeMap::new();
    let total = runs.len();
    let mut results = stream::iter(runs).map(Run::check).buffer_unordered(8);
    while let Some(status) = results.next().await {
        *endings
            .entry(status.map_or("killed".to_owned(), |status| status.to_string()))
            .or_default() += 1;
    }
    println!("{total} runs: {endings:?}");
    endings
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_sample_of_the_sweep() {
    let mut runs = Vec::new();
    for (scenario, size) in Scenario::ALL.into_iter().zip([36, 12, 8, 16]) {
        runs.extend(runs_of(scenario).await.into_iter().take(size));
    }
    let endings = sweep(runs).await;
    assert!(
        ["applied", "rolled_back", "killed"]
            .iter()
            .all(|ending| endings.contains_key(*ending)),
        "{endings:?}"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes minutes"]
async fn full_sweep() {
    let sample =
        std::env::var("SWEEP_SAMPLE").map_or(usize::MAX, |size| size.parse().expect("a number"));
    let shard = std::env::var("SWEEP_SHARD").unwrap_or("1/1".into());
    let (part, parts) = shard.split_once('/').expect("I/N");
    let (part, parts): (usize, usize) = (part.parse().unwrap(), parts.parse().unwrap());
    assert!((1..=parts).contains(&part), "parts are counted from 1");
    let only = std::env::var("SWEEP_SCENARIO").ok();
    let mut scenarios = Scenario::ALL.to_vec();
    scenarios.retain(|scenario| {
        only.as_ref()
            .is_none_or(|name| *name == format!("{scenario:?}"))
    });
    assert!(
        !scenarios.is_empty(),
        "the scenarios are {:?}",
        Scenario::ALL
    );
    for scenario in scenarios {
        let runs = runs_of(scenario).await.into_iter().take(sample);
        sweep(runs.skip(part - 1).step_by(parts).collect()).await;
    }
}
