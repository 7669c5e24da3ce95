//! Carries out a plan: lock, check, arm the guard, walk, confirm, read back, and undo on failure.

mod batch;
mod guard;
mod hold;
pub mod journal;
mod lock;
mod report;
mod seal;
mod verify;
mod walk;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use tokio_util::sync::CancellationToken;

use hold::Hold;
use journal::{Journal, Journals};
pub use report::{Outcome, Report, State, Status};
use walk::Walk;

use crate::error::{Code, Error, Result, Warning};
use crate::model::access::{self, Concern, Verdict};
use crate::model::{Id, Table};
use crate::plan::{self, Change, Goal, GuardMode, Plan, Snapshot};
use crate::router::Client;
use crate::survey;
use crate::text::Name;

/// A plan with everything that it was made from.
#[derive(Debug, Clone)]
pub struct Planned {
    pub router_id: String,
    pub plan: Arc<Plan>,
    pub goal: Goal,
    pub options: plan::Options,
    /// The apply that this plan rolls back.
    pub undoes: Option<String>,
    pub(crate) snapshot: Snapshot,
    pub(crate) made: Instant,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnFailure {
    #[default]
    Rollback,
    Keep,
}

#[derive(Debug, Clone)]
pub enum Event {
    /// This many more steps are done.
    Advanced(usize),
    /// What is going on besides steps, such as waiting for the guard.
    Note(String),
}

#[derive(Clone)]
pub struct Options {
    pub on_failure: OnFailure,
    pub guard_timeout: Duration,
    /// Who is applying, for the journal.
    pub identity: String,
    /// Stops after the writes in flight, and counts as a failure.
    pub cancel: CancellationToken,
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            on_failure: OnFailure::default(),
            guard_timeout: Duration::from_secs(120),
            identity: String::new(),
            cancel: CancellationToken::new(),
            progress: Arc::new(|_| {}),
        }
    }
}

impl Planned {
    pub fn report(&self) -> Report {
        Report::of_plan(&self.router_id, Arc::clone(&self.plan))
    }

    /// Whether an apply has anything to do. A guard left by a dead apply must be dealt with too.
    pub fn needs_apply(&self) -> bool {
        self.plan.has_changes() || self.plan.has_pending_guard
    }
}

pub async fn run(client: &Client, planned: &Planned, journals: &Journals, options: &Options) -> Report {
    let mut report = planned.report();
    report.outcomes = vec![Outcome::default(); planned.plan.steps.len()];
    if planned.plan.would_fail() || !planned.needs_apply() {
        return report;
    }
    let mut journal = match journals.begin(planned, &options.identity) {
        Ok(journal) => journal,
        Err(error) => return report.failed(Status::Error, error),
    };
    let mut hold = Hold::new(client, planned, journal.id(), options);
    let mut run = Run { planned, options, hold: &mut hold, journal: &mut journal, report };
    let outcome = run.prepare(journals).await;
    match outcome {
        Ok(true) => run.write().await,
        Ok(false) => {
            run.report = Report::of_plan(
                &planned.router_id,
                Arc::new(Plan { unchanged: planned.plan.unchanged, ..Plan::default() }),
            )
        }
        Err(error) => (run.report.status, run.report.error) = (Status::Error, Some(error)),
    }
    let mut report = run.report;
    let leftovers = hold.release().await;
    report.journal_id = journal.finish(report.status, leftovers.is_some());
    report.warnings.extend(hold.warnings.into_iter().chain(leftovers));
    report
}

struct Run<'a> {
    planned: &'a Planned,
    options: &'a Options,
    hold: &'a mut Hold,
    journal: &'a mut Journal,
    report: Report,
}

/// The menus that a plan writes, each with the rows that it touches there.
fn touched(plan: &Plan, real_id: impl Fn(Id) -> Option<Id>) -> BTreeMap<Name, Option<Vec<Id>>> {
    let mut menus: BTreeMap<Name, Option<Vec<Id>>> = BTreeMap::new();
    for step in plan.steps.iter().filter(|step| step.op.is_some()) {
        menus.entry(step.menu.path.clone()).or_default().get_or_insert_default().extend(real_id(step.id));
    }
    menus
}

/// Whether two reads of a menu hold the same configuration. Counters and dynamic rows always move.
fn is_same(old: &Table, new: &Table) -> bool {
    let [old_rows, new_rows] = [old, new].map(|table| {
        table
            .rows()
            .filter(|row| {
                !row.fields.is_temporary() && (!row.fields.is_true("dynamic") || row.fields.expires(table.menu()))
            })
            .collect::<Vec<_>>()
    });
    old_rows.len() == new_rows.len()
        && old_rows.iter().zip(new_rows).all(|(a, b)| {
            a.id == b.id && (a.fields == b.fields || a.fields.settings(old.menu()).eq(b.fields.settings(old.menu())))
        })
}

impl Run<'_> {
    /// Takes the lock and checks that the plan still holds. False if someone else has done the work.
    async fn prepare(&mut self, journals: &Journals) -> Result<bool> {
        /// After this long, rows that the plan does not touch may have changed too.
        const FRESH: Duration = Duration::from_secs(2);
        let Planned { plan, snapshot, goal, options, .. } = self.planned;
        self.hold.lock(journals).await?;
        let mut menus = touched(plan, |id| (!id.is_planned()).then_some(id));
        if plan.steps.iter().any(|step| step.concern != Concern::None) {
            for table in snapshot.model.tables().filter(|table| access::can_matter(table.menu())) {
                menus.entry(table.menu().path.clone()).or_insert_with(|| Some(Vec::new()));
            }
        }
        if self.planned.made.elapsed() > FRESH {
            menus = snapshot.model.tables().map(|table| (table.menu().path.clone(), None)).collect();
        }
        let client = self.hold.client.clone();
        let (had_guard, mut fresh) = tokio::try_join!(
            self.hold.run_abandoned_guard(),
            survey::refresh(&client, snapshot, menus.clone().into_iter().collect())
        )?;
        let stale = |why: &str| {
            Error::new(
                Code::PlanStale,
                format!("{} has changed since the plan was made: {why}", self.planned.router_id),
                "Nothing was written. Plan again.",
            )
        };
        if had_guard || !plan.has_changes() {
            return Err(stale("the guard of an unfinished apply has reverted its steps"));
        }
        let moved = menus.keys().find(|path| {
            snapshot.model.table(path).is_some_and(|old| fresh.model.table(path).is_none_or(|new| !is_same(old, new)))
        });
        let Some(moved) = moved else { return Ok(true) };
        let again = survey::plan(&client, &mut fresh, goal, options).await?;
        if again.would_fail() || !again.writes_the_same_as(plan) {
            return if again.would_fail() || again.has_changes() || plan.is_chained {
                Err(stale(&format!("{moved} differs")))
            } else {
                Ok(false)
            };
        }
        // The guard finds rows by what sets them apart, which depends on the rows beside them.
        self.hold.revert = again.revert;
        self.hold.before = fresh;
        Ok(true)
    }

    async fn write(&mut self) {
        let plan = &*self.planned.plan;
        let before = self.hold.before.clone();
        let mut walk = Walk::new(plan, &before, Some(self.journal), self.options);
        let result = walk.run(self.hold).await;
        let changes = walk.written();
        self.report.warnings.append(&mut walk.warnings);
        let ids: Vec<Id> = plan.steps.iter().map(|step| walk.real_id(step.id).unwrap_or(step.id)).collect();
        self.report.outcomes = walk.outcomes;
        let Err(error) = result else {
            self.report.status = Status::Applied;
            return;
        };
        let is_untouched = self.report.outcomes.iter().all(|outcome| outcome.state == State::Skipped);
        self.report.status = if is_untouched { Status::Error } else { Status::Failed };
        if let Err(trouble) = self.recover(&error, changes, &ids).await {
            let message = format!("what was written could not be undone: {trouble}");
            let hint =
                format!("When the router answers, apply again, or run `mikromcp rollback {}`.", self.journal.id());
            self.report.warnings.extend((!is_untouched).then(|| Warning::new("NOT_UNDONE", message, hint)));
        }
        self.report.error = Some(error);
    }

    /// Gets back in, undoes what should be, and finds out from the router what is left.
    async fn recover(&mut self, failure: &Error, changes: Vec<Change>, ids: &[Id]) -> Result<()> {
        let undoes = self.options.on_failure == OnFailure::Rollback;
        if !changes.is_empty() {
            self.hold.steady(failure.code == Code::AccessLost, undoes).await?;
        }
        if !changes.is_empty() && (undoes || self.hold.guard_has_fired()) {
            let goal = Goal::Undo(changes);
            let mut remaining = self.plan_undo(&goal).await?;
            if undoes && remaining.1.has_changes() {
                (self.options.progress)(Event::Note("undoing what was written".into()));
                let quiet = Options::default();
                let (snapshot, plan) = &remaining;
                if let Err(error) = Walk::new(plan, snapshot, None, &quiet).steps(self.hold, 0..plan.steps.len()).await
                {
                    self.report.warnings.push(Warning::new(
                        "NOT_UNDONE",
                        format!("the undo stopped: {error}"),
                        &error.remedy,
                    ));
                }
                remaining = self.plan_undo(&goal).await?;
            }
            self.mark_undone(&remaining.1, ids, undoes);
        }
        let is_back = |outcome: &Outcome| !matches!(outcome.state, State::Done | State::Unknown);
        if self.report.status == Status::Failed
            && self.report.outcomes.iter().all(is_back)
            && (undoes || self.hold.guard_has_fired())
        {
            self.report.status = Status::RolledBack;
        }
        self.hold.disarm_if_armed().await
    }

    async fn plan_undo(&mut self, goal: &Goal) -> Result<(Snapshot, Plan)> {
        // Going back to where we started is worth a doubt, but never a certain cut.
        let options = plan::Options { allow_lockout: true, guard: GuardMode::Off, ..plan::Options::default() };
        let session =
            self.planned.snapshot.session.clone().ok_or_else(|| Error::internal("an offline plan was applied"))?;
        let mut snapshot = Snapshot::live(access::Session { reconnect: None, ..session });
        let mut plan = survey::plan(&self.hold.client, &mut snapshot, goal, &options).await?;
        for step in plan.steps.iter_mut().skip_while(|step| !matches!(step.risk, Some(Verdict::Lost(_)))) {
            step.error.get_or_insert(Error::new(Code::Lockout, "undoing it would cut off this connection", ""));
        }
        Ok((snapshot, plan))
    }

    /// A step is undone if the undo has nothing left to do for its row.
    fn mark_undone(&mut self, remaining: &Plan, ids: &[Id], was_attempted: bool) {
        let left: HashSet<(&Name, Id)> =
            remaining.steps.iter().filter(|step| step.is_change()).map(|step| (&step.menu.path, step.undoes)).collect();
        for ((step, outcome), id) in self.planned.plan.steps.iter().zip(&mut self.report.outcomes).zip(ids) {
            if matches!(outcome.state, State::Done | State::Unknown)
                && !step.irreversible
                && !left.contains(&(&step.menu.path, *id))
            {
                outcome.state = State::Undone;
            }
        }
        if was_attempted {
            let refused = remaining.steps.iter().filter_map(|step| {
                Some(Warning::new(
                    "NOT_UNDONE",
                    format!("{} was not undone: {}", step.title(), step.error.as_ref()?),
                    "",
                ))
            });
            self.report.warnings.extend(
                refused.chain(remaining.warnings.iter().filter(|warning| warning.code == "IRREVERSIBLE").cloned()),
            );
        }
    }
}
