//! Many routers at once: plan them all, then roll out by canary and batches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::Engine;
use super::shared_keys::{self, DeclaredKey};
use crate::apply::{self, Planned, Report, Status};
use crate::config::Identity;
use crate::desired::Files;
use crate::error::{Code, Error, Result};
use crate::plan;

/// REST connections of a whole run. Journals and fresh logins must fit beside them under the usual limit on open
/// files: 1,024, or 256 on macOS.
const CONNECTIONS: usize = if cfg!(target_os = "macos") { 96 } else { 256 };

pub const DEFAULT_PARALLEL: usize = CONNECTIONS / 4;

#[derive(Debug, Clone)]
pub enum Event {
    Planned(Box<Report>),
    Applying(apply::Event),
    Finished(Status),
}

/// Hears of each event, with the router's id.
pub type Progress = Arc<dyn Fn(&str, Event) + Send + Sync>;

pub struct Fleet {
    pub engine: Arc<Engine>,
    pub inquiry: Inquiry,
    parallel: usize,
    /// Whether every router can keep its connections from plan to apply.
    stays_connected: bool,
}

/// What is asked of each router beside its plan.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Inquiry {
    #[default]
    Nothing,
    /// Which device it is, for a saved plan.
    Device,
    /// Whether a guard is pending, for drift.
    Guard,
}

/// One router after planning.
pub struct Member {
    pub report: Report,
    /// Kept only if there is something to apply.
    planned: Option<Planned>,
    private_keys: Vec<DeclaredKey>,
}

#[derive(Clone)]
pub struct Rollout {
    /// These many go first, and all of them must succeed.
    pub canary: usize,
    /// Each batch ends before the next starts.
    pub batch: Option<usize>,
    /// With more failed applies than this, no further router is started.
    pub max_failures: usize,
    pub options: apply::Options,
    /// For the audit log: who, which command, and its arguments.
    pub identity: Identity,
    pub command: &'static str,
    pub params: Value,
}

pub struct RolledOut {
    pub reports: Vec<Report>,
    /// The routers whose plans had gone stale, and those that only they held back.
    pub worth_replanning: Vec<String>,
    /// Failed applies, other than stale plans.
    pub failures: usize,
}

impl Member {
    pub fn new(router_id: &str, planned: Result<Planned>) -> Self {
        match planned {
            Ok(planned) => Self {
                report: planned.report(),
                private_keys: shared_keys::declared_in(&planned),
                planned: Some(planned).filter(Planned::is_ready),
            },
            Err(error) => Self {
                report: Report::of_error(router_id, error),
                private_keys: Vec::new(),
                planned: None,
            },
        }
    }

    pub fn is_ready(&self) -> bool {
        self.planned.is_some()
    }

    /// Takes it out of the rollout.
    pub fn refuse(&mut self, error: Error) {
        self.planned = None;
        self.report = self.report.clone().skipped().failed(Status::Error, error);
    }

    /// Lets go of the copies of the router, which only an apply needs.
    fn forget_router(&mut self) {
        self.planned = None;
        Arc::make_mut(&mut self.report.plan).after = None;
    }
}

fn warn_of_shared_keys(members: &mut [Member]) {
    let routers: Vec<_> = members
        .iter()
        .map(|member| {
            (
                member.report.router_id.as_str(),
                member.private_keys.as_slice(),
            )
        })
        .collect();
    for (position, warning) in shared_keys::warnings(&routers) {
        let member = &mut members[position];
        Arc::make_mut(&mut member.report.plan)
            .warnings
            .push(warning);
        // The report of the apply is made from this copy.
        if let Some(planned) = &mut member.planned {
            planned.plan = Arc::clone(&member.report.plan);
        }
    }
}

fn is_stale(report: &Report) -> bool {
    report
        .error
        .as_ref()
        .is_some_and(|error| error.code == Code::PlanStale)
}

async fn plan_and_inquire(
    engine: &Engine,
    id: &str,
    files: &Files,
    options: &plan::Options,
    inquiry: Inquiry,
) -> Result<Planned> {
    let planning = engine.plan_state(id, files, options);
    match inquiry {
        Inquiry::Nothing => planning.await,
        Inquiry::Device => {
            let (planned, device) = engine.beside(id, planning, engine.device(id)).await?;
            Ok(Planned {
                device: Some(device),
                ..planned
            })
        }
        Inquiry::Guard => {
            let question = async { apply::has_pending_guard(&engine.client(id)?).await };
            let (mut planned, is_pending) = engine.beside(id, planning, question).await?;
            if is_pending && !planned.plan.has_pending_guard {
                Arc::make_mut(&mut planned.plan).note_pending_guard();
            }
            Ok(planned)
        }
    }
}

/// On a task of its own, so that routers use every core and a bug that one of them meets spares the others.
async fn isolated<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T> {
    let remedy = "This is a bug in mikromcp. Please report it. `mikromcp history` shows whether anything was written.";
    tokio::spawn(work).await.map_err(|_| {
        Error::new(
            Code::UnknownError,
            "the work on this router crashed",
            remedy,
        )
    })
}

impl Fleet {
    pub fn new(mut engine: Engine, routers: usize, parallel: usize) -> Self {
        let parallel = parallel.max(1);
        engine.connections = Some((CONNECTIONS / routers.clamp(1, parallel)).max(1));
        Self {
            engine: Arc::new(engine),
            inquiry: Inquiry::Nothing,
            parallel,
            stays_connected: routers <= parallel,
        }
    }

    /// Runs `work` for each router, `parallel` at a time. Results come in the order of `ids`.
    pub async fn each<T, Work>(
        &self,
        ids: &[String],
        work: impl Fn(Arc<Engine>, String) -> Work,
    ) -> Vec<Result<T>>
    where
        T: Send + 'static,
        Work: Future<Output = T> + Send + 'static,
    {
        let work = &work;
        let tasks = stream::iter(ids.iter().enumerate()).map(|(at, id)| async move {
            let result = isolated(work(Arc::clone(&self.engine), id.clone())).await;
            if !self.stays_connected {
                self.engine.disconnect(id);
            }
            (at, result)
        });
        let mut results: Vec<_> = tasks.buffer_unordered(self.parallel).collect().await;
        results.sort_unstable_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Unless `to_apply`, only the reports are kept.
    pub async fn plan(
        &self,
        ids: &[String],
        files: &Arc<Files>,
        options: &plan::Options,
        to_apply: bool,
        progress: &Progress,
    ) -> Vec<Member> {
        let members = self.each(ids, |engine, id| {
            let (files, options, progress) =
                (Arc::clone(files), options.clone(), Arc::clone(progress));
            let inquiry = self.inquiry;
            async move {
                let planned = match plan_and_inquire(&engine, &id, &files, &options, inquiry).await
                {
                    Ok(planned) if to_apply => engine.to_apply(planned).await,
                    planned => planned,
                };
                let mut member = Member::new(&id, planned);
                // A router that is about to revert itself is not as declared.
                let is_unsettled =
                    inquiry == Inquiry::Guard && member.report.plan.has_pending_guard;
                if is_unsettled && member.report.status == Status::NoChange {
                    member.report.status = Status::Changes;
                }
                if !(to_apply && member.is_ready()) {
                    member.forget_router();
                }
                progress(&id, Event::Planned(Box::new(member.report.clone())));
                member
            }
        });
        let members = members.await.into_iter().zip(ids);
        let mut members: Vec<_> = members
            .map(|(member, id)| member.unwrap_or_else(|error| Member::new(id, Err(error))))
            .collect();
        warn_of_shared_keys(&mut members);
        members
    }

    /// Takes out the routers that are outside their maintenance windows, so that none of them is a canary.
    pub fn check_windows(&self, members: &mut [Member]) {
        let now = jiff::Timestamp::now();
        for member in members.iter_mut().filter(|member| member.is_ready()) {
            let router = self.engine.routers.get(&member.report.router_id);
            if let Err(error) = router.and_then(|router| router.check_window(now)) {
                member.refuse(error);
            }
        }
    }

    /// Routers that could not be planned keep their reports, and do not count as failures of the rollout.
    pub async fn apply(
        &self,
        members: Vec<Member>,
        rollout: &Rollout,
        progress: &Progress,
    ) -> RolledOut {
        let (mut reports, mut queue) = (Vec::new(), Vec::new());
        for Member {
            report, planned, ..
        } in members
        {
            reports.push(match planned {
                Some(planned) => {
                    queue.push((reports.len(), planned));
                    report.skipped()
                }
                None => self.unwritten(report, rollout),
            });
        }
        let (mut queue, mut failures, mut stale, mut is_stopped) = (queue.into_iter(), 0, 0, false);
        let mut canaries = Some(rollout.canary).filter(|canaries| *canaries > 0);
        while queue.len() > 0 {
            let limit = if canaries.is_some() {
                0
            } else {
                rollout.max_failures
            };
            let size = canaries
                .take()
                .or(rollout.batch)
                .unwrap_or(usize::MAX)
                .max(1);
            for (at, report) in self
                .wave(
                    queue.by_ref().take(size),
                    limit - failures - stale,
                    rollout,
                    progress,
                )
                .await
            {
                *if is_stale(&report) {
                    &mut stale
                } else {
                    &mut failures
                } += usize::from(!report.is_success());
                reports[at] = report;
            }
            is_stopped = failures > limit || rollout.options.cancel.is_cancelled();
            if is_stopped || failures + stale > limit {
                break;
            }
        }
        let is_waiting = |report: &&Report| {
            !is_stopped && (is_stale(report) || report.status == Status::Skipped)
        };
        let worth_replanning = reports
            .iter()
            .filter(is_waiting)
            .map(|report| report.router_id.clone())
            .collect();
        RolledOut {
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
        let applies = stream::iter(routers.take_while(may_start)).map(|(at, planned)| async move {
            let report = self.apply_one(planned, rollout, progress).await;
            failed.fetch_add(usize::from(!report.is_success()), Ordering::Relaxed);
            progress(&report.router_id, Event::Finished(report.status));
            (at, report)
        });
        applies.buffer_unordered(self.parallel).collect().await
    }

    async fn apply_one(&self, planned: Planned, rollout: &Rollout, progress: &Progress) -> Report {
        let untried = planned.report().skipped();
        let mut audit = self.audit(&untried, rollout);
        if let Err(error) = audit.attempt() {
            return untried.failed(Status::Error, error);
        }
        let (engine, id, progress) = (
            Arc::clone(&self.engine),
            planned.router_id.clone(),
            Arc::clone(progress),
        );
        let options = apply::Options {
            identity: rollout.identity.id.clone(),
            progress: Arc::new(move |event| progress(&id, Event::Applying(event))),
            ..rollout.options.clone()
        };
        let report = isolated(async move { engine.apply(&planned, &options).await }).await;
        let report = report.unwrap_or_else(|error| {
            Report {
                outcomes: Vec::new(),
                ..untried
            }
            .failed(Status::Failed, error)
        });
        self.engine.disconnect(&report.router_id);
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
