//! What checks and `diagnose` assume of probes and of the filters that they read with. None of it leaves the router.

use super::bench::{Bench, LIST, NAME, Seen, ensure, same};
use crate::desired::Condition;
use crate::live::{self, Diagnosis, LogFilter, Question};

/// It takes the `test` policy.
pub async fn ping_and_resolve(bench: &Bench) -> Seen {
    let ping = Diagnosis::Ping {
        target: "127.0.0.1".into(),
        from: None,
        count: 1,
    };
    let pinged = ping.run(&bench.client).await?;
    ensure(pinged.works == Some(true), &pinged.summary)?;
    // A router resolves an address to itself, and asks no server.
    let resolved = Diagnosis::Resolve("127.0.0.1".into())
        .run(&bench.client)
        .await?;
    same("the address", resolved.summary.as_str(), "127.0.0.1")?;
    Ok(pinged.summary)
}

pub async fn filtered_count(bench: &Bench) -> Seen {
    for address in ["192.0.2.1", "192.0.2.2"] {
        bench.add(LIST, &[("address", address)]).await?;
    }
    let is = |field: &str, value: &str| Condition::new(field.into(), vec![Some(value.into())]);
    let question = Question {
        conditions: vec![
            is("list", NAME),
            is("dynamic", "no"),
            is("address", "192.0.2.2"),
        ],
        ..Question::about(live::menu(LIST))
    };
    same(
        "rows counted",
        question.count(&bench.client).await?.total,
        1,
    )
}

pub async fn log_times(bench: &Bench) -> Seen {
    let log = LogFilter::default().read(&bench.client).await?;
    ensure(log.now.is_some(), "the clock cannot be read")?;
    for line in &log.lines {
        let is_whole = line.time.lossy().parse::<jiff::civil::DateTime>().is_ok();
        ensure(is_whole, format!("a line has the time `{}`", line.time))?;
    }
    Ok(String::new())
}
