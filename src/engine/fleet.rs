//! Many routers at once. A *member* is one router of a run, with its plan; `rollout` applies those.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::oneshot;

use super::Engine;
use super::shared_keys::{self, DeclaredKey};
use crate::apply::{self, Planned, Report, Status};
use crate::base::mutex::lock;
use crate::desired::Files;
use crate::error::{Code, Error, Hint, Result};
use crate::plan;

/// REST connections of a whole run. Journals and fresh logins must fit beside them under the usual limit on open
/// files: 1,024, or 256 on macOS.
const CONNECTIONS: usize = if cfg!(target_os = "macos") { 96 } else { 256 };

pub const DEFAULT_PARALLEL: usize = CONNECTIONS / 4;

#[derive(Debug, Clone)]
pub enum Event {
    Planned(Box<Report>),
    Applying(apply::Event),
    Finished { status: Status, is_rollback: bool },
}

/// Hears of each event, with the router's id.
pub type Progress = Arc<dyn Fn(&str, Event) + Send + Sync>;

/// An engine that works on several routers at a time.
pub struct Fleet {
    pub(super) engine: Arc<Engine>,
    pub(super) parallel: usize,
    /// Whether every router can keep its connections from plan to apply.
    stays_connected: bool,
}

/// What plans are made for, which decides what else is asked of each router.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Show,
    /// Also asks which device it is.
    Save,
    /// Also asks whether a guard is pending.
    Drift,
    /// As for drift, and keeps what was read of a router that differs.
    Pull,
    Apply,
    /// Also asks which device it is, to compare with the saved plan.
    ApplySaved,
}

/// One router after planning.
pub struct Member {
    pub report: Report,
    /// Kept only if there is something to apply, or to pull.
    pub(super) planned: Option<Planned>,
    private_keys: Vec<DeclaredKey>,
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

    /// Its plan, if there is something to apply, or to pull.
    pub fn planned(&self) -> Option<&Planned> {
        self.planned.as_ref()
    }

    /// Takes it out of the rollout.
    pub fn refuse(&mut self, error: Error) {
        self.planned = None;
        self.report = self.report.clone().skipped().failed(Status::Error, error);
    }

    /// Lets go of the copies of the router, which only an apply needs.
    fn forget_router(&mut self) {
        self.planned = None;
        let plan = Arc::make_mut(&mut self.report.plan);
        plan.after = None;
        plan.places = Default::default();
    }
}

/// Warns the members that would get the same private key.
pub fn warn_of_shared_keys(members: &mut [Member]) {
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

async fn plan_for(
    purpose: Purpose,
    engine: &Engine,
    id: &str,
    files: &Files,
    options: &plan::Options,
) -> Result<Planned> {
    match purpose {
        Purpose::Show => engine.preview_state(id, files, options).await,
        Purpose::Apply => engine.plan_state(id, files, options).await,
        Purpose::Save => with_device(engine, id, engine.preview_state(id, files, options)).await,
        Purpose::ApplySaved => with_device(engine, id, engine.plan_state(id, files, options)).await,
        Purpose::Drift | Purpose::Pull => {
            let planning = engine.preview_state(id, files, options);
            let question = async { apply::has_pending_guard(&engine.client(id)?).await };
            let (mut planned, is_pending) = engine.beside(id, planning.boxed(), question).await?;
            if is_pending && !planned.plan.has_pending_guard {
                Arc::make_mut(&mut planned.plan).note_pending_guard();
            }
            Ok(planned)
        }
    }
}

async fn with_device(
    engine: &Engine,
    id: &str,
    planning: impl Future<Output = Result<Planned>> + Send,
) -> Result<Planned> {
    let (mut planned, device) = engine
        .beside(id, planning.boxed(), engine.device(id))
        .await?;
    planned.device = Some(device);
    Ok(planned)
}

async fn plan_member(
    purpose: Purpose,
    engine: &Engine,
    id: &str,
    files: &Files,
    options: &plan::Options,
) -> Member {
    let mut member = match plan_for(purpose, engine, id, files, options).await {
        // A plan that would fail may do so for the very rows that a pull is to declare.
        Ok(planned)
            if purpose == Purpose::Pull
                && (planned.plan.has_changes() || planned.plan.would_fail()) =>
        {
            return Member {
                report: planned.report(),
                private_keys: Vec::new(),
                planned: Some(planned),
            };
        }
        planned => Member::new(id, planned),
    };
    // A router that is about to revert itself is not as declared.
    let report = &mut member.report;
    if purpose == Purpose::Drift
        && report.plan.has_pending_guard
        && report.status == Status::NoChange
    {
        report.status = Status::Changes;
    }
    let is_to_apply = matches!(purpose, Purpose::Apply | Purpose::ApplySaved);
    if !is_to_apply || !member.is_ready() {
        member.forget_router();
    }
    member
}

/// On a task of its own, so that routers use every core and a bug that one of them meets spares the others.
pub(super) async fn isolated<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    let (sender, result) = oneshot::channel();
    // Boxed, all kinds of work share one compiled copy of tokio's tasks.
    tokio::spawn(work.map(|it| drop(sender.send(it))).boxed());
    let message = "the work on this router crashed";
    let crashed = |_| Error::hinted(Code::UnknownError, message, Hint::ReportCrash);
    result.await.map_err(crashed)
}

/// Runs the tasks that `start` makes of the numbers below `count`, at most `parallel` at a time.
async fn side_by_side<'a>(
    count: usize,
    parallel: usize,
    start: &(dyn Fn(usize) -> BoxFuture<'a, ()> + Sync),
) {
    let tasks = stream::iter(0..count).for_each_concurrent(parallel, start);
    tasks.await;
}

impl Fleet {
    pub fn new(mut engine: Engine, routers: usize, parallel: usize) -> Self {
        let parallel = parallel.max(1);
        engine.connections = Some((CONNECTIONS / routers.clamp(1, parallel)).max(1));
        Self {
            engine: Arc::new(engine),
            parallel,
            stays_connected: routers <= parallel,
        }
    }

    /// For a server, whose engine outlives the run. Its clients keep all their connections, so fewer work at once.
    pub fn sharing(engine: Arc<Engine>, routers: usize) -> Self {
        let parallel = DEFAULT_PARALLEL / 3;
        Self {
            engine,
            parallel,
            stays_connected: routers <= parallel,
        }
    }

    /// For work that has no more than `requests` in flight to a router, and so leaves sockets for more routers.
    #[must_use]
    pub fn sending_only(mut self, requests: usize) -> Self {
        self.parallel = (CONNECTIONS / requests.max(4)).max(self.parallel);
        self
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Runs `work` for each router, `parallel` at a time. Each result comes with its id, in the order of `ids`.
    pub async fn each<T, Work>(
        &self,
        ids: &[String],
        work: impl Fn(Arc<Engine>, String) -> Work + Sync,
    ) -> Vec<(String, Result<T>)>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        let results = Mutex::new(Vec::from_iter(ids.iter().map(|_| None)));
        let start = |position: usize| {
            let (id, results) = (&ids[position], &results);
            let task = isolated(work(Arc::clone(&self.engine), id.clone()));
            async move {
                let result = task.await;
                if !self.stays_connected {
                    self.engine.release(id);
                }
                lock(results)[position] = Some((id.clone(), result.flatten()));
            }
            .boxed()
        };
        side_by_side(ids.len(), self.parallel, &start).await;
        let results = std::mem::take(&mut *lock(&results));
        results.into_iter().flatten().collect()
    }

    /// Plans `files` for each router. The members come in the order of `ids`.
    pub async fn plan(
        &self,
        ids: &[String],
        files: &Arc<Files>,
        options: &plan::Options,
        purpose: Purpose,
        progress: &Progress,
    ) -> Vec<Member> {
        let results = self.each(ids, |engine, id| {
            let files = Arc::clone(files);
            let options = options.clone();
            let progress = Arc::clone(progress);
            async move {
                let member = plan_member(purpose, &engine, &id, &files, &options).await;
                progress(&id, Event::Planned(Box::new(member.report.clone())));
                Ok(member)
            }
        });
        let mut members = Vec::new();
        for (id, result) in results.await {
            members.push(result.unwrap_or_else(|error| Member::new(&id, Err(error))));
        }
        warn_of_shared_keys(&mut members);
        members
    }
}
