//! Applying to many routers.
//!
//! A rollout runs in *rounds*: plan, review, apply. A router that changed between its plan and its apply is *stale*:
//! nothing is written to it, and the next round plans it again. Within a round the routers go in *waves*: first the
//! canaries, then the batches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, stream};
use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::fleet::{Event, Fleet, Member, Progress, isolated};
use crate::apply::journal::new_run_id;
use crate::apply::{self, Planned, Report, Status};
use crate::base::threads::drop_aside;
use crate::config::Identity;
use crate::error::{Code, Error, Result};

/// How often a plan that has gone stale is made again, unless it must stay as it was saved.
pub const REPLANS: usize = 2;

/// The rules of one rollout.
pub struct Rollout {
    /// These many go first, and all of them must succeed.
    pub canary: usize,
    /// Each batch ends before the next starts.
    pub batch: Option<usize>,
    /// With more failed applies than this, no further router is started.
    pub max_failures: usize,
    /// How many rounds may follow the first.
    pub replans: usize,
    pub options: apply::Options,
    /// For the audit log: who, which command, and its arguments.
    pub identity: Identity,
    pub command: &'static str,
    pub params: Value,
}

/// The front end of a rollout, which shows and asks.
pub(crate) trait Operator {
    /// Shows the plans of a round. An error ends the rollout. `cancel` may be replaced, and then stops the applies.
    async fn review(&mut self, members: &[Member], cancel: &mut CancellationToken) -> Result<()>;

    /// What hears of the applies of a round. It is dropped when they have ended.
    fn watch(&self, steps: usize, routers: usize) -> impl AsRef<Progress>;

    /// Hears that a further round begins.
    fn replanning(&self);
}

/// How a rollout ended. Either way there is a report for each router.
pub enum Ending {
    /// The first review said no, so nothing was written.
    Declined {
        reports: Vec<Report>,
        refusal: Error,
    },
    Finished(Vec<Report>),
}

/// What the applies of one round came to.
struct Round {
    reports: Vec<Report>,
    /// The stale routers, and those that only they held back.
    worth_replanning: Vec<String>,
    /// Failed applies, other than stale plans.
    failures: usize,
}

fn is_stale(report: &Report) -> bool {
    report
        .error
        .as_ref()
        .is_some_and(|error| error.code == Code::PlanStale)
}

/// How many steps are to be applied, and to how many routers.
fn work_in(members: &[Member]) -> (usize, usize) {
    let ready = members.iter().filter(|member| member.is_ready());
    let steps = ready.clone().flat_map(|member| &member.report.plan.steps);
    (steps.filter(|step| step.is_change()).count(), ready.count())
}

/// The report of a router whose plan was declined.
fn untried(member: Member) -> Report {
    if member.is_ready() {
        member.report.skipped()
    } else {
        member.report
    }
}

impl Fleet {
    /// Plans `ids` with `plan`, has the plans reviewed, and applies them. Afterwards old journals are pruned.
    pub(crate) async fn roll_out(
        &self,
        mut ids: Vec<String>,
        mut rollout: Rollout,
        plan: impl AsyncFn(&[String]) -> Result<Vec<Member>>,
        operator: &mut impl Operator,
    ) -> Result<Ending> {
        let retention = self.engine.environment.snapshot_retention()?;
        rollout.options.run_id = Some(new_run_id()?);
        let mut latest: IndexMap<String, Report> = IndexMap::new();
        let mut has_applied = false;
        for number in 0..=rollout.replans {
            if number > 0 {
                operator.replanning();
            }
            let mut members = plan(&ids).await?;
            self.check_windows(&mut members);
            if let Err(refusal) = operator.review(&members, &mut rollout.options.cancel).await {
                if number > 0 {
                    break;
                }
                let reports = members.into_iter().map(untried).collect();
                return Ok(Ending::Declined { reports, refusal });
            }
            let (steps, routers) = work_in(&members);
            has_applied |= routers > 0;
            let watcher = operator.watch(steps, routers);
            let round = self.apply(members, &rollout, watcher.as_ref()).await;
            drop(watcher);
            for mut report in round.reports {
                // A round that wrote no step can still have cancelled the guard of a dead apply, and warned of it.
                if let Some(earlier) = latest.get_mut(&report.router_id) {
                    report
                        .warnings
                        .splice(0..0, std::mem::take(&mut earlier.warnings));
                }
                latest.insert(report.router_id.clone(), report);
            }
            rollout.max_failures = rollout.max_failures.saturating_sub(round.failures);
            ids = round.worth_replanning;
            if ids.is_empty() {
                break;
            }
        }
        if has_applied {
            self.engine.journals.prune(retention);
        }
        Ok(Ending::Finished(latest.into_values().collect()))
    }

    /// One round, for a front end that has planned and reviewed `members` by itself.
    pub(crate) async fn apply_once(
        &self,
        mut members: Vec<Member>,
        rollout: &Rollout,
        progress: &Progress,
    ) -> Vec<Report> {
        self.check_windows(&mut members);
        self.apply(members, rollout, progress).await.reports
    }

    /// Takes out the routers that are outside their maintenance windows, so that none of them is a canary.
    fn check_windows(&self, members: &mut [Member]) {
        let now = jiff::Timestamp::now();
        for member in members.iter_mut().filter(|member| member.is_ready()) {
            let router = self.engine.routers.get(&member.report.router_id);
            if let Err(error) = router.and_then(|router| router.check_window(now)) {
                member.refuse(error);
            }
        }
    }

    /// Routers that could not be planned keep their reports, and do not count as failures of the rollout.
    async fn apply(&self, members: Vec<Member>, rollout: &Rollout, progress: &Progress) -> Round {
        let mut reports = Vec::new();
        let mut queue = Vec::new();
        for (position, member) in members.into_iter().enumerate() {
            if let Some(planned) = member.planned {
                queue.push((position, planned));
                reports.push(member.report.skipped());
            } else {
                reports.push(self.unwritten(member.report, rollout));
            }
        }
        let mut queue = queue.into_iter();
        let mut is_canary_wave = rollout.canary > 0;
        let mut is_stopped = false;
        let mut failures = 0;
        let mut stale = 0;
        while queue.len() > 0 {
            let (size, limit) = if is_canary_wave {
                (rollout.canary, 0)
            } else {
                (
                    rollout.batch.unwrap_or(usize::MAX).max(1),
                    rollout.max_failures,
                )
            };
            is_canary_wave = false;
            let routers = queue.by_ref().take(size);
            let tolerated = limit - failures - stale;
            for (position, report) in self.wave(routers, tolerated, rollout, progress).await {
                if is_stale(&report) {
                    stale += 1;
                } else if !report.is_success() {
                    failures += 1;
                }
                reports[position] = report;
            }
            is_stopped = failures > limit || rollout.options.cancel.is_cancelled();
            if is_stopped || failures + stale > limit {
                break;
            }
        }
        let mut worth_replanning = Vec::new();
        for report in &reports {
            if !is_stopped && (is_stale(report) || report.status == Status::Skipped) {
                worth_replanning.push(report.router_id.clone());
            }
        }
        Round {
            reports,
            worth_replanning,
            failures,
        }
    }

    /// Starts no router once more than `tolerated` have failed. Those in flight always finish.
    async fn wave(
        &self,
        routers: impl Iterator<Item = (usize, Planned)>,
        tolerated: usize,
        rollout: &Rollout,
        progress: &Progress,
    ) -> Vec<(usize, Report)> {
        let failed = &AtomicUsize::new(0);
        let may_start = |_: &_| {
            failed.load(Ordering::Relaxed) <= tolerated && !rollout.options.cancel.is_cancelled()
        };
        let applies =
            stream::iter(routers.take_while(may_start)).map(|(position, planned)| async move {
                let report = self.apply_one(planned, rollout, progress).await;
                if !report.is_success() {
                    failed.fetch_add(1, Ordering::Relaxed);
                }
                let Report {
                    status,
                    is_rollback,
                    ..
                } = report;
                progress(
                    &report.router_id,
                    Event::Finished {
                        status,
                        is_rollback,
                    },
                );
                (position, report)
            });
        applies.buffer_unordered(self.parallel).collect().await
    }

    async fn apply_one(&self, planned: Planned, rollout: &Rollout, progress: &Progress) -> Report {
        let untried = planned.report().skipped();
        let mut audit = self.audit(&untried, rollout);
        if let Err(error) = audit.attempt() {
            return untried.failed(Status::Error, error);
        }
        let engine = Arc::clone(&self.engine);
        let id = planned.router_id.clone();
        let progress = Arc::clone(progress);
        let options = apply::Options {
            identity: rollout.identity.id.clone(),
            progress: Arc::new(move |event| progress(&id, Event::Applying(event))),
            ..rollout.options.clone()
        };
        let applying = isolated(async move {
            let report = engine.apply(&planned, &options).await;
            drop_aside(planned);
            report
        });
        let report = applying.await.unwrap_or_else(|error| {
            Report {
                outcomes: Vec::new(),
                ..untried
            }
            .failed(Status::Failed, error)
        });
        self.engine.release(&report.router_id);
        audit.finish(report.failure().as_ref());
        report
    }

    /// The report of a router that the rollout has no work for. A refusal is audited.
    fn unwritten(&self, report: Report, rollout: &Rollout) -> Report {
        if let Some(failure) = report.failure() {
            self.audit(&report, rollout).finish(Some(&failure));
        }
        Report {
            status: report.status,
            ..report.skipped()
        }
    }

    fn audit(&self, report: &Report, rollout: &Rollout) -> super::Audit {
        let mut params = rollout.params.clone();
        params["summary"] = json!(report.plan.summary());
        self.engine.audit(
            &rollout.identity,
            rollout.command,
            Some(&report.router_id),
            &params,
        )
    }
}
