//! What became of one router in a plan or an apply, and its JSON form.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::Device;
use crate::error::{Code, Error, Span, Warning};
use crate::live::CheckResult;
use crate::plan::{Difference, Plan, Step, Summary, Verb};
use crate::traffic::Line;

/// Stands for the journal of an apply that had nothing to write.
pub(super) const NOTHING_WRITTEN: &str = "unchanged";

/// How a plan or an apply ended on one router.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The router is already as wanted.
    NoChange,
    /// Plans only.
    Changes,
    /// Refused; nothing was written.
    WouldFail,
    /// Every step landed, and reads back.
    Applied,
    /// A step failed, and the router is as it was.
    RolledBack,
    /// A step failed, and some of the plan remains on the router, or may.
    Failed,
    /// Its turn never came.
    Skipped,
    /// No step was tried.
    Error,
    /// `history` only: the process died.
    Interrupted,
    /// `history` only: the process is still at work.
    Running,
}

impl Status {
    /// Whether an apply that has a journal, and ended so, has anything for a rollback to undo.
    pub(crate) fn leaves_something(self) -> bool {
        !matches!(self, Self::RolledBack | Self::Error)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What became of one step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum State {
    /// It was not sent, or its request stopped before it.
    #[default]
    Skipped,
    /// It landed.
    Done,
    /// It was sent, and did not land.
    Failed,
    /// It was sent, and no read could tell whether it is in place.
    Unknown,
    /// It landed, or may have, and has been taken back.
    Undone,
}

impl State {
    /// Whether the step is on the router, or may be.
    pub(crate) fn may_be_in_place(self) -> bool {
        matches!(self, Self::Done | Self::Unknown)
    }
}

/// What became of one step, and why.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// Whether it is in place.
    pub state: State,
    /// Why it failed, or does not read back.
    pub error: Option<Error>,
}

/// What became of one router.
#[derive(Debug, Clone)]
pub struct Report {
    /// The router's id in routers.yaml.
    pub router_id: String,
    /// How it ended.
    pub status: Status,
    /// The plan that was made, or that was walked.
    pub plan: Arc<Plan>,
    /// One for each step after an apply; empty for a plan.
    pub outcomes: Vec<Outcome>,
    /// One for each check of the plan. Until an apply has run them, they count as skipped.
    pub checks: Vec<CheckResult>,
    /// Why the router could not be planned, or why the apply stopped. The plan has its own errors.
    pub error: Option<Error>,
    /// Beyond those of the plan.
    pub warnings: Vec<Warning>,
    /// The id to roll back, if any step was recorded.
    pub journal_id: Option<String>,
    /// The run that the apply belongs to, if any step was recorded.
    pub run_id: Option<String>,
    /// The plan undoes an apply. `Applied` then means that the change is gone, and `RolledBack` that it is not.
    pub(crate) is_rollback: bool,
    /// Read only for a plan that is saved, or compared with a saved one.
    pub(crate) device: Option<Device>,
}

impl Report {
    /// The report of a plan that has not been applied.
    pub(crate) fn of_plan(router_id: &str, plan: Arc<Plan>) -> Self {
        let status = if plan.would_fail() {
            Status::WouldFail
        } else if plan.has_changes() {
            Status::Changes
        } else {
            Status::NoChange
        };
        Self {
            router_id: router_id.to_owned(),
            status,
            checks: plan.checks.iter().map(CheckResult::pending).collect(),
            plan,
            outcomes: Vec::new(),
            error: None,
            warnings: Vec::new(),
            journal_id: None,
            run_id: None,
            is_rollback: false,
            device: None,
        }
    }

    /// The report of a router that could not be planned.
    pub fn of_error(router_id: &str, error: Error) -> Self {
        Self::of_plan(router_id, Arc::default()).failed(Status::Error, error)
    }

    /// This report, ended by `error`.
    #[must_use]
    pub(crate) fn failed(self, status: Status, error: Error) -> Self {
        Self {
            status,
            error: Some(error),
            ..self
        }
    }

    /// A planned router that an apply never came to.
    #[must_use]
    pub(crate) fn skipped(self) -> Self {
        Self {
            status: Status::Skipped,
            outcomes: vec![Outcome::default(); self.plan.steps.len()],
            ..self
        }
    }

    /// Whether nothing failed, would fail, or was skipped.
    pub fn is_success(&self) -> bool {
        matches!(
            self.status,
            Status::NoChange | Status::Changes | Status::Applied
        )
    }

    /// Whether a rollback of its journal has anything to undo.
    pub(crate) fn can_be_undone(&self) -> bool {
        self.journal_id.is_some() && self.status.leaves_something()
    }

    /// The one error that stands for this router: its own, or else the first cause in its plan.
    pub fn failure(&self) -> Option<Error> {
        let first_cause = || {
            self.plan
                .errors()
                .min_by_key(|error| error.code == Code::DependencyFailed)
                .cloned()
        };
        self.error
            .clone()
            .or_else(|| Error::all(self.plan.problems.iter().cloned()).err())
            .or_else(first_cause)
    }

    /// The router's own error, and those of the steps that were in flight with the one that stopped the apply.
    pub(crate) fn apply_errors(&self) -> impl Iterator<Item = &Error> {
        self.error.iter().chain(
            self.outcomes
                .iter()
                .filter_map(|outcome| outcome.error.as_ref()),
        )
    }

    /// The plan's warnings, then the apply's.
    pub fn all_warnings(&self) -> impl Iterator<Item = &Warning> {
        self.plan.warnings.iter().chain(&self.warnings)
    }

    /// The `action` of a step.
    pub(crate) fn action(&self, number: usize) -> &'static str {
        let Some(step) = self.plan.steps.get(number) else {
            return "no_change";
        };
        match (
            self.outcomes
                .get(number)
                .map_or(State::Skipped, |outcome| outcome.state),
            step.verb,
        ) {
            (State::Skipped, _) => step.prediction().as_str(),
            (State::Failed | State::Unknown, _) => "would_fail",
            (State::Undone, _) => "rolled_back",
            (State::Done, Verb::Create) => "created",
            (State::Done, Verb::Remove) => "removed",
            (State::Done, Verb::Update | Verb::Move) => "updated",
        }
    }

    /// The id that rolls back one step alone. A step that wrote nothing has one too, with nothing behind it.
    pub(crate) fn step_journal_id(&self, number: usize) -> String {
        format!(
            "{}.{number}",
            self.journal_id.as_deref().unwrap_or(NOTHING_WRITTEN)
        )
    }

    pub(crate) fn step_json<'a>(&'a self, number: usize, step: &'a Step) -> StepJson<'a> {
        let outcome = self.outcomes.get(number);
        StepJson {
            id: number,
            menu: &step.menu.path,
            op: step.verb,
            row: &step.view.label,
            action: self.action(number),
            diff: &step.view.diff,
            note: step.view.note.as_deref(),
            depends_on: &step.depends_on,
            source: step.source(),
            skipped: step.is_change()
                && outcome.is_some_and(|outcome| outcome.state == State::Skipped),
            irreversible: step.irreversible,
            cut_over: step.is_cut_over(),
            outcome_unknown: outcome.is_some_and(|outcome| outcome.state == State::Unknown),
            error: outcome
                .and_then(|outcome| outcome.error.as_ref())
                .or(step.error.as_ref()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StepJson<'a> {
    id: usize,
    menu: &'a str,
    op: Verb,
    row: &'a str,
    action: &'static str,
    diff: &'a [Difference],
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    depends_on: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a Span>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skipped: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    irreversible: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut_over: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outcome_unknown: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct RouterJson<'a> {
            router_id: &'a str,
            status: Status,
            #[serde(skip_serializing_if = "Option::is_none")]
            journal_id: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            run_id: Option<&'a str>,
            summary: Summary,
            steps: Vec<StepJson<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            traffic: Option<&'a [Line]>,
            #[serde(skip_serializing_if = "Option::is_none")]
            expectations_proved: Option<usize>,
            #[serde(skip_serializing_if = "<[CheckResult]>::is_empty")]
            checks: &'a [CheckResult],
            warnings: Vec<&'a Warning>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<Error>,
        }
        let json = RouterJson {
            router_id: &self.router_id,
            status: self.status,
            journal_id: self.journal_id.as_deref(),
            run_id: self.run_id.as_deref(),
            summary: self.plan.summary(),
            steps: self
                .plan
                .steps
                .iter()
                .enumerate()
                .map(|(number, step)| self.step_json(number, step))
                .collect(),
            traffic: self.plan.traffic.as_deref(),
            expectations_proved: (self.plan.proved > 0).then_some(self.plan.proved),
            checks: &self.checks,
            warnings: self.all_warnings().collect(),
            error: self.failure(),
        };
        json.serialize(serializer)
    }
}
