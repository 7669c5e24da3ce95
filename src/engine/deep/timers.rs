//! What the lock and the guard need of the router's time: timeouts, jobs and the scheduler.

use std::time::Duration;

use super::bench::{Bench, Failure, LIST, NAME, Seen, ensure, expiring, ours, same};
use crate::catalog::scalar::{datetime, show_duration};
use crate::error::RouterFault;
use crate::model::Id;
use crate::plan::SCHEDULER;
use crate::router::Write;
use crate::rsc::LONGEST_SCRIPT;

/// The guard allows for a run this early, since the router counts whole seconds.
const EARLY: Duration = Duration::from_secs(1);
const LATE: Duration = Duration::from_secs(5);

/// A row on which a script leaves word that it ran. It adds nothing, so a late run cannot outlast the sweep.
struct Witness<'a> {
    bench: &'a Bench,
    id: Id,
}

impl<'a> Witness<'a> {
    async fn new(bench: &'a Bench, address: &str) -> Seen<Self> {
        Ok(Self {
            bench,
            id: bench.add(LIST, &[("address", address)]).await?,
        })
    }

    fn line(&self) -> String {
        format!("{LIST}/set {} comment=\"ran\"\n", self.id)
    }

    async fn has_run(&self) -> Seen<bool> {
        Ok(self.bench.row(LIST, self.id).await?.str("comment") == "ran")
    }

    async fn runs_after(&self, start: Duration, expected: Duration) -> Seen {
        let took = self
            .bench
            .wait(expected * 2 + LATE, async || self.has_run().await)
            .await?
            - start;
        let seen = format!(
            "ran after {:.1} s, due after {} s",
            took.as_secs_f64(),
            expected.as_secs()
        );
        ensure(
            (expected.saturating_sub(EARLY)..=expected + LATE).contains(&took),
            seen,
        )
    }
}

async fn schedule(bench: &Bench, interval: Duration, script: &str) -> Seen<Id> {
    bench
        .add(
            SCHEDULER,
            &[
                ("interval", &show_duration(interval)),
                ("on-event", script),
                ("disabled", "no"),
            ],
        )
        .await
}

async fn set_interval(bench: &Bench, entry: Id, interval: Duration) -> Seen<()> {
    bench
        .client
        .write(Write::set(
            SCHEDULER,
            &[entry],
            [("interval", show_duration(interval))].into(),
            &[],
        ))
        .await?;
    Ok(())
}

pub async fn lock(bench: &Bench) -> Seen {
    let (start, timeout) = (bench.now(), show_duration(bench.beat));
    let row = expiring("192.0.2.1", &timeout);
    let id = bench.add(LIST, &row).await?;
    ensure(
        bench.row(LIST, id).await?.is_true("dynamic"),
        "the row is not dynamic",
    )?;
    match bench
        .client
        .write(Write::add(LIST, ours(LIST, &row)?, None))
        .await
    {
        Err(refusal) if refusal.fault() == Some(RouterFault::Duplicate) => {}
        Err(refusal) => return Err(refusal.into()),
        Ok(_) => return Err(Failure("the twin was accepted".into())),
    }
    let took = bench
        .wait(bench.beat * 2, async || {
            Ok(bench.ids(LIST).await?.is_empty())
        })
        .await?
        - start;
    ensure(
        took + EARLY >= bench.beat,
        format!(
            "gone after {:.1} s, with a timeout of {timeout}",
            took.as_secs_f64()
        ),
    )
}

pub async fn jobs(bench: &Bench) -> Seen {
    let (ended, kept) = (
        Witness::new(bench, "192.0.2.1").await?,
        Witness::new(bench, "192.0.2.2").await?,
    );
    let job = |witness: &Witness| {
        Write::background(
            format!(":delay {}\n{}", show_duration(bench.beat), witness.line()).into(),
        )
    };
    let id = bench
        .client
        .write(job(&ended))
        .await?
        .id
        .ok_or_else(|| Failure("a job has no id".into()))?;
    bench
        .client
        .write(Write::remove("/system/script/job", &[id]))
        .await?;
    let start = bench.now();
    bench.client.fresh(None)?.write(job(&kept)).await?;
    let seen = kept.runs_after(start, bench.beat).await?;
    ensure(!ended.has_run().await?, "a job ran although it was removed").map(|_| seen)
}

pub async fn first_run(bench: &Bench) -> Seen {
    let witness = Witness::new(bench, "192.0.2.1").await?;
    let start = bench.now();
    let id = schedule(bench, bench.beat, &witness.line()).await?;
    let (entry, clock) = (
        bench.row(SCHEDULER, id).await?,
        bench.client.settings("/system/clock").await?,
    );
    same("run-count when new", entry.str("run-count"), "0")?;
    let now = datetime(&format!("{} {}", clock.str("date"), clock.str("time")));
    let left = datetime(entry.str("next-run"))
        .zip(now)
        .map(|(next, now)| next.duration_since(now).as_secs());
    let left = left.ok_or_else(|| {
        Failure(format!(
            "cannot read the next-run `{}`",
            entry.str("next-run")
        ))
    })?;
    let announced = format!("next-run in {left} s");
    ensure(
        left.abs_diff(bench.beat.as_secs().cast_signed()) <= LATE.as_secs(),
        &announced,
    )?;
    let seen = witness.runs_after(start, bench.beat).await?;
    same(
        "run-count after a run",
        bench.row(SCHEDULER, id).await?.str("run-count"),
        "1",
    )?;
    Ok(format!("{announced}; {seen}"))
}

pub async fn renewal(bench: &Bench) -> Seen {
    let witness = Witness::new(bench, "192.0.2.1").await?;
    let start = bench.now();
    let id = schedule(bench, bench.beat, &witness.line()).await?;
    bench.pass(bench.beat / 2).await;
    set_interval(bench, id, bench.beat * 2).await?;
    witness.runs_after(start, bench.beat * 2).await
}

pub async fn hastening(bench: &Bench) -> Seen {
    let witness = Witness::new(bench, "192.0.2.1").await?;
    let id = schedule(bench, Duration::from_hours(1), &witness.line()).await?;
    bench.pass(EARLY * 3).await;
    let start = bench.now();
    set_interval(bench, id, EARLY).await?;
    witness.runs_after(start, EARLY).await
}

pub async fn self_removal(bench: &Bench) -> Seen {
    let witness = Witness::new(bench, "192.0.2.1").await?;
    let entry = format!("[{SCHEDULER}/find where name=\"{NAME}\"]");
    let script = format!(
        "{SCHEDULER}/set {entry} comment=\"fired\" disabled=yes\n:delay {}\n{}{SCHEDULER}/remove {entry}\n",
        show_duration(LATE),
        witness.line()
    );
    let id = schedule(bench, EARLY * 2, &script).await?;
    let has_fired = async || {
        bench
            .row(SCHEDULER, id)
            .await
            .map(|it| it.str("comment") == "fired" && !it.is_enabled())
    };
    bench.wait(bench.beat, has_fired).await?;
    bench
        .wait(bench.beat, async || {
            Ok(bench.ids(SCHEDULER).await?.is_empty())
        })
        .await?;
    same("the lines between ran", witness.has_run().await?, true)
}

pub async fn disarming(bench: &Bench) -> Seen {
    let witness = Witness::new(bench, "192.0.2.1").await?;
    let id = schedule(bench, bench.beat, &witness.line()).await?;
    bench.client.write(Write::remove(SCHEDULER, &[id])).await?;
    bench.pass(bench.beat + LATE).await;
    same("it ran", witness.has_run().await?, false)
}

pub async fn long_event(bench: &Bench) -> Seen {
    let script = ":put \"x\";\n".repeat(LONGEST_SCRIPT / 10);
    let id = bench.add(SCHEDULER, &[("on-event", &script)]).await?;
    let entry = bench.row(SCHEDULER, id).await?;
    ensure(
        entry.str("on-event") == script,
        format!("{} bytes read back", entry.str("on-event").len()),
    )
}
