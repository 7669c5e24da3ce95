//! The engine itself, with its own lock and guard, on disabled rows of ours.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Notify;

use super::bench::{Bench, Failure, LIST, LIST6, NAME, RULES, Seen, catalog_menu, ensure, same};
use crate::apply::{self, Event, Planned, Report, Status};
use crate::desired::Files;
use crate::plan::{self, Difference, GuardMode};

/// Values are spelled as people write them, and not as the router does.
const FIRST: &str = r#"
prune: true
/ip/firewall/filter:
  scope: {chain: test-mikromcp}
  rows:
    - {chain: test-mikromcp, disabled: yes, action: accept, protocol: 6, dst-port: 22, comment: "a \"$b\" ö"}
    - {chain: test-mikromcp, disabled: yes, action: accept, src-address: 192.0.2.1/32, comment: narrowed}
    - {chain: test-mikromcp, disabled: yes, action: accept, protocol: icmp}
    - {chain: test-mikromcp, disabled: yes, action: accept, fragment: no}
    - {chain: test-mikromcp, disabled: yes, action: accept, connection-state: [related, established]}
    - {chain: test-mikromcp, disabled: yes, action: drop, comment: moved}
/ip/firewall/address-list:
  scope: {list: test-mikromcp}
  rows:
    - {list: test-mikromcp, disabled: yes, address: 192.0.2.1/32}
    - {list: test-mikromcp, disabled: yes, address: 198.51.100.0-198.51.100.255}
/ipv6/firewall/address-list:
  scope: {list: test-mikromcp}
  rows:
    - {list: test-mikromcp, disabled: yes, address: "2001:DB8:0::1"}
"#;

/// From the first, this adds, sets, unsets, moves and removes.
const SECOND: &str = r#"
prune: true
/ip/firewall/filter:
  scope: {chain: test-mikromcp}
  rows:
    - {chain: test-mikromcp, disabled: yes, action: drop, comment: moved}
    - {chain: test-mikromcp, disabled: yes, action: accept, protocol: 6, dst-port: 2222, log: yes, comment: "a \"$b\" ö"}
    - {chain: test-mikromcp, disabled: yes, action: accept, dst-address: 192.0.2.0/24, comment: narrowed}
    - {chain: test-mikromcp, disabled: yes, action: return, protocol: udp, comment: new}
    - {chain: test-mikromcp, disabled: yes, action: accept, fragment: no}
    - {chain: test-mikromcp, disabled: yes, action: accept}
    - {chain: test-mikromcp, disabled: yes, action: accept, connection-state: [related, established]}
/ip/firewall/address-list:
  scope: {list: test-mikromcp}
  rows:
    - {list: test-mikromcp, disabled: yes, address: 192.0.2.1/32, comment: kept}
    - {list: test-mikromcp, disabled: yes, address: 203.0.113.0/24}
"#;

fn guarded() -> plan::Options {
    plan::Options {
        guard: GuardMode::Always,
        ..plan::Options::default()
    }
}

/// The planner is under test too, so a plan is let through only if it keeps to disabled rows of ours.
fn vetted(planned: Planned) -> Seen<Planned> {
    if let Some(error) = planned.plan.errors().next() {
        return Err(error.clone().into());
    }
    for step in planned.plan.steps.iter().filter(|step| step.is_change()) {
        let enables = |field: &Difference| {
            field.property == "disabled"
                && field
                    .after
                    .as_ref()
                    .is_some_and(|text| text == "no" || text == "false")
        };
        let is_new_and_ours = step.row.old.is_none()
            && step
                .row
                .new
                .as_ref()
                .is_some_and(|row| row.fields.str("comment") == NAME);
        let is_ours = (is_new_and_ours || step.view.label.contains(NAME))
            && !step.view.diff.iter().any(enables);
        ensure(is_ours, "the plan would touch a row that is not ours")?;
    }
    Ok(planned)
}

async fn plan(bench: &Bench, state: &str) -> Seen<Planned> {
    let path = bench.folder.path().join("state.yaml");
    std::fs::write(&path, state)
        .map_err(|cause| Failure(format!("cannot write a state file: {cause}")))?;
    vetted(
        bench
            .engine
            .plan_state(
                bench.client.id(),
                &Files::load(&[path], &[], &[])?,
                &guarded(),
            )
            .await?,
    )
}

async fn carry_out(bench: &Bench, planned: &Planned) -> Seen<Report> {
    let report = bench
        .engine
        .apply(planned, &apply::Options::default())
        .await;
    if let Some(error) = &report.error {
        return Err(error.clone().into());
    }
    same("status", report.status, Status::Applied)?;
    same("lock and guard rows left", bench.holds().await?.len(), 0)?;
    Ok(report)
}

/// Applies `state`, and requires a second plan to be empty.
pub async fn converge(bench: &Bench, state: &str) -> Seen<Report> {
    let report = carry_out(bench, &plan(bench, state).await?).await?;
    let again = plan(bench, state).await?;
    let differing = again
        .plan
        .steps
        .iter()
        .flat_map(|step| &step.view.diff)
        .map(|field| field.property.to_string());
    ensure(
        !again.plan.has_changes(),
        format!(
            "a second plan differs in {:?}",
            differing.collect::<Vec<_>>()
        ),
    )?;
    Ok(report)
}

/// Our rows without ids, counters and defaults, read without the planner. Only rules have an order.
async fn picture(bench: &Bench) -> Seen<Vec<String>> {
    let mut picture = Vec::new();
    for path in [RULES, LIST, LIST6] {
        let menu = catalog_menu(path)?;
        let rows = bench.rows(path).await?;
        let mut lines: Vec<String> = Vec::new();
        for row in &rows {
            let mut settings: Vec<_> = row
                .fields
                .settings(menu)
                .map(|(name, text)| format!("{name}={text}"))
                .collect();
            settings.sort_unstable();
            lines.push(settings.join(" "));
        }
        if path != RULES {
            lines.sort_unstable();
        }
        picture.extend(lines);
    }
    Ok(picture)
}

async fn is_back_at(bench: &Bench, before: &[String]) -> Seen {
    let now = picture(bench).await?;
    for (now, before) in now.iter().zip(before) {
        same("a row", now, before)?;
    }
    same("rows", now.len(), before.len())
}

pub async fn round_trip(bench: &Bench) -> Seen {
    converge(bench, FIRST).await?;
    let before = picture(bench).await?;
    let report = converge(bench, SECOND).await?;
    let recorded = bench
        .engine
        .journals
        .find(report.journal_id.as_deref().unwrap_or_default())?;
    carry_out(
        bench,
        &vetted(
            bench
                .engine
                .plan_rollback(bench.client.id(), recorded, &guarded())
                .await?,
        )?,
    )
    .await?;
    is_back_at(bench, &before).await?;
    Ok(report
        .all_warnings()
        .map(|warning| format!("warning {}", warning.code))
        .collect::<Vec<_>>()
        .join(", "))
}

/// The apply is dropped after its last step, which to the router is the same as a lock-out.
pub async fn abandoned(bench: &Bench) -> Seen {
    converge(bench, FIRST).await?;
    let (before, planned) = (picture(bench).await?, plan(bench, SECOND).await?);
    let steps = planned
        .plan
        .steps
        .iter()
        .filter(|step| step.is_change())
        .count();
    let (done, all_done) = (AtomicUsize::new(0), Arc::new(Notify::new()));
    let signal = Arc::clone(&all_done);
    let progress = move |event| {
        if let Event::Advanced(more) = event
            && done.fetch_add(more, Ordering::Relaxed) + more >= steps
        {
            signal.notify_one();
        }
    };
    let options = apply::Options {
        guard_timeout: bench.beat,
        progress: Arc::new(progress),
        ..Default::default()
    };
    tokio::select! {
        biased;
        () = all_done.notified() => {}
        report = bench.engine.apply(&planned, &options) => {
            return Err(report.error.map_or(Failure("the apply could not be cut short".into()), Failure::from));
        }
    }
    let start = bench.now();
    ensure(picture(bench).await? != before, "the apply changed nothing")?;
    let took = bench
        .wait(bench.beat * 2, async || Ok(bench.holds().await?.is_empty()))
        .await?
        - start;
    is_back_at(bench, &before).await?;
    Ok(format!(
        "{steps} steps reverted after {:.1} s",
        took.as_secs_f64()
    ))
}
