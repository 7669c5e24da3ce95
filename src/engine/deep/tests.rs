//! The checks against the lab, which shows that they run and clean up, and nothing about RouterOS.

use std::sync::{Arc, LazyLock};

use tokio::runtime::Runtime;

use super::{Table, Verdict, bench, consent};
use crate::config::{Environment, Routers, Transport};
use crate::engine::Engine;
use crate::error::Code;
use crate::lab::{DeviceMode, Effect, Fault, Lab, Lockout, Options, Preset};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A home router as it ships. A lock-out closes the connection, so that nothing waits for a timeout.
fn factory() -> Options {
    Options {
        preset: Preset::Factory,
        lockout: Lockout::Closed,
        ..Options::default()
    }
}

fn start(options: Options) -> Arc<Lab> {
    Arc::new(RUNTIME.block_on(Lab::start(options)).unwrap())
}

fn engine_for(lab: &Lab, transport: Transport) -> Engine {
    let login = lab.login();
    let environment = Environment::default()
        .with("LAB_USER", login.user)
        .with("LAB_PASS", login.password);
    let routers = [lab.config("edge", transport)].into_iter().collect();
    Engine::new(environment, routers)
}

/// Also checks that the router ends as it began.
fn examine_lab(lab: &Arc<Lab>, transport: Transport, stop: impl Future) -> Table {
    let before = lab.dump();
    let table = RUNTIME
        .block_on(engine_for(lab, transport).examine("edge", Some(lab.clock()), stop))
        .unwrap();
    assert_eq!(lab.dump(), before, "\n{table}");
    assert_eq!(lab.rows(bench::LIST), [], "\n{table}");
    table
}

#[test]
fn the_lab_passes_over_both_transports() {
    for transport in [Transport::Rest, Transport::Api] {
        let table = examine_lab(&start(factory()), transport, std::future::pending::<()>());
        assert_eq!(table.assumptions(Verdict::Holds).len(), 41, "\n{table}");
        assert!(
            ["127.0.0.1", "192.168.88.", "admin"]
                .iter()
                .all(|private| !table.to_string().contains(private))
        );
    }
}

#[test]
fn without_a_scheduler_the_guard_is_tried_as_a_job() {
    let lab = start(Options {
        device_mode: DeviceMode::Home,
        ..factory()
    });
    let table = examine_lab(&lab, Transport::Api, std::future::pending::<()>());
    assert_eq!(
        [Verdict::Fails, Verdict::Skipped].map(|it| table.assumptions(it).len()),
        [0, 6],
        "\n{table}"
    );
}

#[test]
fn a_router_that_differs_is_reported_and_left_clean() {
    let lab = start(factory());
    lab.inject(
        Fault::new(Effect::Refuse("failure: not at 10.1.2.3 | <b>".into()))
            .verb("move")
            .forever(),
    );
    let table = examine_lab(&lab, Transport::Rest, std::future::pending::<()>());
    assert!(
        table
            .assumptions(Verdict::Fails)
            .contains(&"`place-before` and `move` keep the order given"),
        "\n{table}"
    );
    assert!(
        table
            .to_string()
            .contains(r"failure: not at (address) \| \<b\>"),
        "\n{table}"
    );
}

#[test]
fn an_interrupt_under_an_armed_guard_leaves_nothing() {
    let (lab, reached) = (start(factory()), Arc::new(tokio::sync::Notify::new()));
    let signal = Arc::clone(&reached);
    lab.inject(
        Fault::new(Effect::Pass)
            .menu("/system/clock")
            .hook(move |_| signal.notify_one()),
    );
    let table = examine_lab(&lab, Transport::Api, reached.notified());
    assert_eq!(
        table.assumptions(Verdict::Fails),
        ["The suite ran to its end"]
    );
    assert_eq!(lab.rows(crate::plan::SCHEDULER), []);
}

#[test]
fn nothing_is_written_beside_an_apply() {
    let lab = start(factory());
    lab.seed("/system/scheduler: [{name: mikromcp-guard, interval: 1h}]")
        .unwrap();
    let engine = engine_for(&lab, Transport::Rest);
    let examined = engine.examine("edge", Some(lab.clock()), std::future::pending::<()>());
    assert_eq!(
        RUNTIME.block_on(examined).unwrap_err().code,
        Code::RouterLocked
    );
    assert_eq!(lab.counters().writes, 0);
}

#[test]
#[ignore = "writes to a real router; see docs/real-routers.md"]
fn real_router() {
    let environment = Environment::load().unwrap();
    let id = consent(&environment).unwrap().to_owned();
    let routers = Routers::load(None, &environment).unwrap();
    let engine = Engine::new(environment, routers);
    let examined = engine.examine(&id, None, tokio::signal::ctrl_c());
    let table = RUNTIME.block_on(examined).unwrap();
    println!("\n{table}");
    assert_eq!(table.assumptions(Verdict::Fails), [""; 0]);
}
