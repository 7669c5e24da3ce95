//! What mikromcp assumes of RouterOS, checked on a router of your own. See `docs/real-routers.md`.

mod applies;
mod bench;
mod finds;
mod rows;
mod table;
mod timers;

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::Runtime;

use self::bench::{Bench, Failure, Seen};
use self::table::{Table, Verdict};

use crate::config::{Environment, Routers, Transport};
use crate::lab::{DeviceMode, Effect, Fault, Lab, Lockout, Options, Preset};

const ROUTER: &str = "MIKROMCP_TEST_ROUTER";
const OPT_IN: &str = "MIKROMCP_TEST_ALLOW_WRITES";

struct Suite<'a> {
    bench: &'a Bench,
    table: &'a mut Table,
    /// Why the checks from here on cannot run.
    obstacle: Option<&'static str>,
}

impl Suite<'_> {
    /// Each check starts on a router that has no row of ours.
    async fn check(
        &mut self,
        assumption: &'static str,
        check: impl AsyncFnOnce(&Bench) -> Seen,
    ) -> bool {
        if let Some(obstacle) = self.obstacle {
            self.table.push(assumption, Verdict::Skipped, obstacle);
            return false;
        }
        let run = async {
            self.bench.sweep().await?;
            Box::pin(check(self.bench)).await
        };
        let seen = AssertUnwindSafe(run).catch_unwind().await;
        self.table.record(
            assumption,
            seen.unwrap_or_else(|_| Err(Failure("the check itself panicked".into()))),
        )
    }

    async fn run(mut self, has_scheduler: bool) {
        self.reads_and_writes().await;
        self.check(
            "Lock: a row with a timeout refuses its twin, and expires",
            timers::lock,
        )
        .await;
        self.check(
            "Guard: a background job outlives its connection, and can be ended",
            timers::jobs,
        )
        .await;
        self.check(
            "Guard: each form of `find where` finds its rows",
            finds::forms,
        )
        .await;

        // From here on, scripts write to whatever they find.
        if !self
            .check(
                "Guard: `find where` finds no row but those named",
                finds::is_narrow,
            )
            .await
        {
            self.obstacle = Some("a script might touch rows that are not ours");
        }
        self.check(
            "An apply converges under its guard, and rolls back",
            applies::round_trip,
        )
        .await;
        self.check(
            "Guard: it reverts an abandoned apply, and leaves nothing",
            applies::abandoned,
        )
        .await;

        if !has_scheduler && self.obstacle.is_none() {
            self.obstacle = Some("device-mode forbids the scheduler");
        }
        self.scheduler().await;
    }

    async fn reads_and_writes(&mut self) {
        self.check(
            "The router shows which address we connect from",
            rows::own_address,
        )
        .await;
        self.check(
            "`/console/inspect` lists commands and arguments; a missing menu says so",
            rows::inspection,
        )
        .await;
        self.check(
            "Query words select the rows that the planner means",
            rows::queries,
        )
        .await;
        self.check(
            "Adds in flight together each get their own id",
            rows::overlapping_adds,
        )
        .await;
        self.check(
            "`set` and `remove` take lists of ids; a dead id is refused as missing",
            rows::id_lists,
        )
        .await;
        self.check(
            "`place-before` and `move` keep the order given",
            rows::order,
        )
        .await;
        self.check(
            "`!field` unsets beside an assignment, in a request and in a script",
            rows::unsetting,
        )
        .await;
        self.check(
            "Every byte but NUL survives a request and a script",
            rows::bytes,
        )
        .await;
        self.check(
            "A secret reads back as it is, masked or empty",
            rows::secrets,
        )
        .await;
        self.check(
            "A script of adds prints each id, and stops at the first refusal",
            rows::scripted_adds,
        )
        .await;
        self.check(
            "A script of 29,000 bytes runs to its end",
            rows::long_script,
        )
        .await;
    }

    async fn scheduler(&mut self) {
        self.check(
            "Guard: an entry with only an interval first runs at `next-run`",
            timers::first_run,
        )
        .await;
        self.check(
            "Guard: raising the interval puts the first run off",
            timers::renewal,
        )
        .await;
        self.check(
            "Guard: an interval of 1s fires it at once",
            timers::hastening,
        )
        .await;
        self.check(
            "Guard: an entry can disable itself, go on, and remove itself",
            timers::self_removal,
        )
        .await;
        self.check("Guard: a removed entry never runs", timers::disarming)
            .await;
        self.check(
            "Guard: an `on-event` of 29,000 bytes is stored whole",
            timers::long_event,
        )
        .await;
    }
}

/// Runs the checks until they end or `stop` does, and then takes our rows off the router.
async fn examine(bench: &Bench, stop: impl Future) -> Result<Table, Failure> {
    let (heading, has_scheduler) = bench.introduce().await?;
    let mut table = Table::new(heading);
    let suite = Suite {
        bench,
        table: &mut table,
        obstacle: None,
    };
    let is_whole = tokio::select! {
        () = Box::pin(suite.run(has_scheduler)) => true,
        _ = stop => false,
    };
    if !is_whole {
        table.push("The suite ran to its end", Verdict::Fails, "interrupted");
        // A write that was in flight must land before the sweep looks for it.
        bench.pass(Duration::from_secs(3)).await;
    }
    table.record(
        "No row of the suite is left",
        bench.sweep().await.map(|()| String::new()),
    );
    Ok(table)
}

/// The router to write to, if its owner has said so in both variables.
fn consent(variable: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let router =
        variable(ROUTER).filter(|id| !id.is_empty() && variable(OPT_IN).as_deref() == Some("yes"));
    router.ok_or(format!(
        "this test writes to a router: set {ROUTER} to its id in routers.yaml, and {OPT_IN}=yes"
    ))
}

#[test]
#[ignore = "writes to a real router; see docs/real-routers.md"]
fn real_router() {
    let id = consent(|name| std::env::var(name).ok()).unwrap_or_else(|refusal| panic!("{refusal}"));
    let bench = Environment::load()
        .and_then(|environment| {
            Bench::new(&id, Routers::load(None, &environment)?, environment, None)
        })
        .unwrap_or_else(|error| panic!("{}. {}", error.message, error.remedy));
    eprintln!("This takes about three minutes. Ctrl-C stops it and cleans up.");
    let table = RUNTIME.block_on(examine(&bench, tokio::signal::ctrl_c()));
    let table = table.unwrap_or_else(|Failure(cause)| panic!("nothing was written: {cause}"));
    println!("\n{table}");
    assert!(
        table.assumptions(Verdict::Fails).is_empty(),
        "please put the table above in a bug report"
    );
}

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

fn bench_on(lab: &Arc<Lab>, transport: Transport) -> Bench {
    let login = lab.login();
    let environment = Environment::default()
        .with("LAB_USER", login.user)
        .with("LAB_PASS", login.password);
    let routers = [lab.config("edge", transport)].into_iter().collect();
    Bench::new("edge", routers, environment, Some(Arc::clone(lab))).unwrap()
}

/// Also checks that the router ends as it began.
fn examine_lab(lab: &Arc<Lab>, transport: Transport, stop: impl Future) -> Table {
    let before = lab.dump();
    let table = RUNTIME
        .block_on(examine(&bench_on(lab, transport), stop))
        .unwrap();
    assert_eq!(lab.dump(), before, "\n{table}");
    assert_eq!(lab.rows(bench::LIST), [], "\n{table}");
    table
}

#[test]
fn the_lab_passes_over_both_transports() {
    for transport in [Transport::Rest, Transport::Api] {
        let table = examine_lab(&start(factory()), transport, std::future::pending::<()>());
        assert_eq!(table.assumptions(Verdict::Holds).len(), 24, "\n{table}");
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
fn nothing_is_written_without_consent_or_beside_an_apply() {
    let given = |router: &str, opt_in: &str| {
        consent(|name| Some(if name == ROUTER { router } else { opt_in }.into()))
    };
    assert_eq!(given("edge", "yes"), Ok("edge".into()));
    assert!(
        given("edge", "").is_err() && given("edge", "no").is_err() && given("", "yes").is_err()
    );

    let lab = start(factory());
    lab.seed("/system/scheduler: [{name: mikromcp-guard, interval: 1h}]")
        .unwrap();
    assert!(
        RUNTIME
            .block_on(examine(
                &bench_on(&lab, Transport::Rest),
                std::future::pending::<()>()
            ))
            .is_err()
    );
    assert_eq!(lab.counters().writes, 0);
}
