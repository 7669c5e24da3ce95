//! The assumptions, in the order in which they are checked.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::bench::{Bench, Failure, Seen};
use super::habits::HABITS;
use super::table::{Table, Verdict};
use super::{applies, certificates, finds, probes, rows, timers};

pub(super) struct Suite<'a> {
    bench: &'a Bench,
    table: &'a mut Table,
    /// Why the checks from here on cannot run.
    obstacle: Option<&'static str>,
}

impl<'a> Suite<'a> {
    pub fn new(bench: &'a Bench, table: &'a mut Table) -> Self {
        Self {
            bench,
            table,
            obstacle: None,
        }
    }

    /// Each check starts on a router that has no row of ours.
    async fn check(
        &mut self,
        assumption: &'static str,
        check: impl AsyncFnOnce(&Bench) -> Seen,
    ) -> bool {
        let bench = self.bench;
        self.run_check(assumption, check(bench).boxed_local()).await
    }

    async fn run_check(
        &mut self,
        assumption: &'static str,
        check: LocalBoxFuture<'_, Seen>,
    ) -> bool {
        if let Some(obstacle) = self.obstacle {
            self.table.push(assumption, Verdict::Skipped, obstacle);
            return false;
        }
        let run = async {
            self.bench.sweep().await?;
            check.await
        };
        // Whatever goes wrong in a check, the final sweep must still run.
        let seen = AssertUnwindSafe(run).catch_unwind().await;
        self.table.record(
            assumption,
            seen.unwrap_or_else(|_| Err(Failure("the check itself panicked".into()))),
        )
    }

    pub async fn run(mut self, has_scheduler: bool) {
        self.reads_and_writes().await;
        self.live_state().await;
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

        for habit in HABITS {
            self.check(habit.assumption, async |bench| habit.check(bench).await)
                .await;
        }

        self.certificates().await;

        if !has_scheduler && self.obstacle.is_none() {
            self.obstacle = Some("device-mode forbids the scheduler");
        }
        self.scheduler().await;
    }

    async fn live_state(&mut self) {
        self.check(
            "A bounded `ping` ends with its totals, and `resolve` returns the address",
            probes::ping_and_resolve,
        )
        .await;
        self.check("`count-only` heeds a query", probes::filtered_count)
            .await;
        self.check("The times in the log can be read", probes::log_times)
            .await;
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
            "A script can name the rows that it has added, and tell how far it got",
            rows::scripted_steps,
        )
        .await;
        self.check(
            "A script of 29,000 bytes runs to its end",
            rows::long_script,
        )
        .await;
    }

    async fn certificates(&mut self) {
        self.check(
            "A signed certificate keeps its name, shows its `ca`, and can be removed",
            certificates::signing,
        )
        .await;
        self.check(
            "A certificate can be exported with its key, and imported again",
            certificates::round_trip,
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
