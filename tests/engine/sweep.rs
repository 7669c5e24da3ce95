//! A fault of each kind at each request of a realistic apply, over both transports.
//!
//! `cargo test` tries a seeded sample. `cargo test --release full_sweep -- --ignored --nocapture` tries all.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use mikromcp::apply::{State, Status};
use mikromcp::config::Transport;
use mikromcp::lab::{Command, Dump, Effect, Fault, Service};
use tokio::sync::Notify;

use super::properties::meaning;
use super::rig::{Rig, TRANSPORTS, factory, lines};

/// The home example, and beyond its creates and updates: a rename, moves, a script's worth of rules, and removals.
fn state() -> String {
    let marks: String = [2, 1]
        .into_iter()
        .chain(4..14)
        .map(|port| format!("    - {{chain: forward, action: log, protocol: udp, dst-port: {port}}}\n"))
        .collect();
    let more = format!(
        "/interface/ethernet: [{{default-name: ether1, comment: uplink}}]\n/queue/type: [{{name: fair, $was: {{name: old}}}}]\n/ip/firewall/mangle:\n  prune: true\n  rows:\n{marks}"
    );
    include_str!("../../examples/desired-state/home-router.yaml").to_owned() + &more
}

async fn rig(transport: Transport) -> Rig {
    let marks =
        [1, 2, 3].map(|port| format!("{{chain: forward, action: log, protocol: udp, dst-port: {port}}}")).join(", ");
    Rig::over(transport, factory(&format!("/ip/firewall/mangle: [{marks}]\n/queue/type: [{{name: old, kind: sfq}}]\n/ip/firewall/filter: [{{chain: input, action: drop, src-address: 192.168.88.0/25}}, {{chain: input, protocol: tcp}}]"))).await
}

/// Drops `work` where it stands when `fault` strikes, which leaves the router and the journal as a kill does.
pub async fn kill_at<T>(rig: &Rig, fault: Fault, work: impl Future<Output = T>) -> Option<T> {
    let struck = Arc::new(Notify::new());
    let signal = Arc::clone(&struck);
    rig.lab.inject(fault.hook(move |_| signal.notify_one()));
    let outcome = tokio::select! {
        biased;
        () = struck.notified() => None,
        outcome = work => Some(outcome),
    };
    // What was already on its way still arrives.
    let mut seen = u64::MAX;
    while std::mem::replace(&mut seen, rig.lab.counters().requests) != seen {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    rig.lab.clear_faults();
    outcome
}

/// `None` kills the client.
fn faults() -> [Option<Effect>; 9] {
    use Effect::{DropAfter, DropBefore, Garbage, Refuse, Stall, StallAfter};
    [
        Some(Refuse("failure: no".into())),
        Some(Effect::Status(500)),
        Some(Effect::Status(429)),
        Some(DropBefore),
        Some(DropAfter),
        Some(Stall),
        Some(StallAfter),
        Some(Garbage),
        None,
    ]
}

/// What the router makes up differs from run to run.
fn comparable(rig: &Rig) -> Dump {
    let mut dump = meaning(rig);
    dump.values_mut().flatten().for_each(|row| row.retain(|name, _| name != "private-key"));
    dump
}

async fn try_fault(transport: Transport, request: u64, effect: Option<Effect>, target: &Dump) -> Option<Status> {
    let (mut rig, state) = (rig(transport).await, state());
    let before = comparable(&rig);
    let fault = Fault::new(effect.clone().unwrap_or(Effect::Pass)).nth(request);
    let report = if effect.is_some() {
        rig.set_timeout(Duration::from_millis(if matches!(effect, Some(Effect::Stall | Effect::StallAfter)) {
            1500
        } else {
            30_000
        }));
        rig.lab.inject(fault);
        Some(rig.try_apply(&state).await)
    } else {
        kill_at(&rig, fault, rig.try_apply(&state)).await
    };
    let struck = rig
        .lab
        .requests()
        .into_iter()
        .filter(|command| command.verb != "login")
        .nth(request as usize - 1)
        .map(|command| format!("{} {}", command.menu, command.verb));
    let case = format!(
        "{transport:?}, {effect:?} at request {request} ({struck:?})\n{}",
        report.as_ref().map(lines).unwrap_or_default()
    );

    let writes: Vec<Command> = rig.lab.requests().into_iter().filter(Command::is_write).collect();
    for (at, write) in writes.iter().enumerate() {
        assert!(
            !writes[..at].iter().any(|earlier| (&earlier.menu, &earlier.verb, &earlier.arguments)
                == (&write.menu, &write.verb, &write.arguments)),
            "{} {} was sent twice: {case}",
            write.menu,
            write.verb
        );
    }
    rig.lab.clear_faults();
    rig.lab.advance(rig.applying.guard_timeout * 2);
    assert!(rig.lab.is_reachable(Service::Www), "{case}");
    rig.assert_tidy();
    if let Some(report) = &report {
        let is_applied = report.status == Status::Applied;
        assert!(matches!(report.status, Status::Applied | Status::RolledBack | Status::Error), "{case}");
        assert!(
            comparable(&rig) == *if is_applied { target } else { &before },
            "the report is not what happened: {case}"
        );
        assert!(
            report
                .outcomes
                .iter()
                .all(|outcome| (outcome.state == State::Done) == is_applied && outcome.state != State::Unknown),
            "{case}"
        );
    }

    rig.restart(&[]);
    rig.apply(&state).await;
    assert!(comparable(&rig) == *target, "the next apply ends elsewhere: {case}");
    report.map(|report| report.status)
}

async fn sweep(sample: Option<usize>) {
    let (mut cases, mut target) = (Vec::new(), Dump::new());
    for transport in TRANSPORTS {
        let rig = rig(transport).await;
        let report = rig.try_apply(&state()).await;
        assert!(report.status == Status::Applied && report.plan.revert.is_some(), "{}", lines(&report));
        let requests = rig.lab.counters().requests;
        println!("{transport:?}: {} steps in {requests} requests", report.plan.steps.len());
        cases.extend((1..=requests).flat_map(|request| faults().map(|effect| (transport, request, effect))));
        target = comparable(&rig);
    }
    fastrand::Rng::with_seed(7).shuffle(&mut cases);
    cases.truncate(sample.unwrap_or(usize::MAX));
    let runs = stream::iter(cases).map(|(transport, request, effect)| try_fault(transport, request, effect, &target));
    let outcomes: Vec<Option<Status>> = runs.buffer_unordered(if sample.is_some() { 8 } else { 20 }).collect().await;
    let count = |status| outcomes.iter().filter(|outcome| **outcome == status).count();
    let [applied, undone, unwritten, killed] =
        [Some(Status::Applied), Some(Status::RolledBack), Some(Status::Error), None].map(count);
    println!(
        "{} runs: {applied} applied, {undone} rolled back, {unwritten} stopped before any step, {killed} killed",
        outcomes.len()
    );
    assert!(applied > 0 && undone > 0 && killed > 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_sample_of_the_sweep() {
    sweep(Some(48)).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes minutes"]
async fn full_sweep() {
    sweep(None).await;
}
