//! Looks at checks again and again, until each has passed or its time is up.
//!
//! The caller drives it, one look at a time: [`Checker::next_due`] waits and says which, and [`Checker::look`] does
//! it. So an apply can renew its guard between two looks, and a probe never overlaps that.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::look::{Background, look};
use super::secrets::DeclaredSecrets;
use super::standard::{Baseline, Changes};
use crate::catalog::scalar::show_duration;
use crate::config::ReadableMenus;
use crate::desired::{Check, Test};
use crate::error::{Code, Error, Hint, Result, Span};
use crate::router::Client;

/// Between two rounds of looks.
const PAUSE: Duration = Duration::from_secs(1);

/// When the next round begins. One that straddled the `deadline` would fail its later checks and leave the earlier
/// ones undecided, so the last pause is drawn out.
fn next_round(now: Instant, deadline: Instant) -> Instant {
    if deadline < now + PAUSE + PAUSE / 2 {
        deadline
    } else {
        now + PAUSE
    }
}

/// How a check ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    /// It held.
    Passed,
    /// It did not hold when its time was up.
    Failed,
    /// It was not run, or had time left when the run stopped.
    Skipped,
}

/// What became of one check.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    /// Its `name`, or else what it looks at.
    pub name: String,
    /// How it ended.
    pub status: CheckStatus,
    /// What the last look showed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub seen: String,
    /// Whether it failed before the first write. `None` if it was not tried then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_before: Option<bool>,
    /// Where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Span>,
}

impl CheckResult {
    /// For a check that has not been run.
    pub(crate) fn pending(check: &Check) -> Self {
        Self {
            name: check.to_string(),
            status: CheckStatus::Skipped,
            seen: String::new(),
            failed_before: None,
            source: check.place.clone(),
        }
    }
}

/// When the looking ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// When each check is decided.
    EachCheck,
    /// At the first failure, since one is enough to undo an apply. And all must hold at the end: a check that passed
    /// while another was awaited is looked at once more.
    UntilFailure,
}

pub struct Checker {
    checks: Vec<Check>,
    pub results: Vec<CheckResult>,
    background: Background,
    patience: Patience,
    /// For each check that is still awaited, when its time is up.
    deadlines: Vec<Option<Instant>>,
    /// What is left of this round.
    round: VecDeque<usize>,
    /// The checks that passed in this round, and in earlier ones.
    passed_now: Vec<usize>,
    passed_earlier: Vec<usize>,
    has_looked_again: bool,
    /// What the last pause was said to be for.
    said: String,
}

impl Checker {
    pub fn new(checks: Vec<Check>, secrets: DeclaredSecrets, patience: Patience) -> Self {
        Self {
            results: checks.iter().map(CheckResult::pending).collect(),
            deadlines: vec![None; checks.len()],
            checks,
            background: Background {
                secrets,
                ..Background::default()
            },
            patience,
            round: VecDeque::new(),
            passed_now: Vec::new(),
            passed_earlier: Vec::new(),
            has_looked_again: false,
            said: String::new(),
        }
    }

    /// With no row of another menu in what the checks say that they saw.
    #[must_use]
    pub fn quoting_only(mut self, readable: &ReadableMenus) -> Self {
        self.background.readable = readable.clone();
        self
    }

    /// The checks that held before the first write.
    pub fn held_before(&self) -> Vec<Check> {
        let pairs = self.checks.iter().zip(&self.results);
        let held = pairs.filter(|(_, result)| result.failed_before == Some(false));
        held.map(|(check, _)| check.clone()).collect()
    }

    /// A checker of those, to see whether they hold again once the apply has been undone.
    pub fn for_undo(&self) -> Self {
        let secrets = self.background.secrets.clone();
        let mut checker = Self::new(self.held_before(), secrets, Patience::EachCheck);
        checker.background.baseline = self.background.baseline.clone();
        checker.quoting_only(&self.background.readable)
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.background.baseline.as_ref()
    }

    /// Looks at one check before the first write. `standard` takes its baseline, narrowed to `earlier` in a rollback.
    pub async fn look_before(
        &mut self,
        index: usize,
        client: &Client,
        earlier: Option<&Baseline>,
    ) -> Result<()> {
        let test = &self.checks[index].test;
        if !matches!(test, Test::Standard) {
            let has_passed = look(test, client, &self.background).await.has_passed;
            self.results[index].failed_before = Some(!has_passed);
            return Ok(());
        }
        let mut baseline = Baseline::read(client, &self.background.secrets).await?;
        if let Some(earlier) = earlier {
            baseline.keep_only(earlier);
        }
        self.background.baseline = Some(baseline);
        self.results[index].failed_before = Some(false);
        Ok(())
    }

    /// Starts the time of the checks that `is_wanted` accepts. `changes` are what the apply has done.
    pub fn start(&mut self, changes: Changes, is_wanted: impl Fn(&CheckResult) -> bool) {
        self.background.changes = changes;
        self.has_looked_again = false;
        self.passed_now.clear();
        self.passed_earlier.clear();
        for index in 0..self.checks.len() {
            if is_wanted(&self.results[index]) {
                self.await_check(index);
            }
        }
    }

    fn await_check(&mut self, index: usize) {
        self.results[index].status = CheckStatus::Skipped;
        self.deadlines[index] = Some(Instant::now() + self.checks[index].patience());
        self.round.push_back(index);
    }

    fn awaited(&self) -> Vec<usize> {
        let indexes = 0..self.checks.len();
        indexes
            .filter(|index| self.deadlines[*index].is_some())
            .collect()
    }

    fn has_failed(&self) -> bool {
        let mut results = self.results.iter();
        results.any(|result| result.status == CheckStatus::Failed)
    }

    /// The check to look at next, once that is due; `None` at the end. `waiting` hears what a pause is for,
    /// unless that is what it last heard.
    pub async fn next_due(
        &mut self,
        cancel: &CancellationToken,
        mut waiting: impl FnMut(String),
    ) -> Option<usize> {
        let is_strict = self.patience == Patience::UntilFailure;
        if self.round.is_empty() && !(is_strict && self.has_failed()) {
            if let Some(first) = self.deadlines.iter().flatten().min().copied() {
                let words = self.awaited_in_words();
                if words != self.said {
                    self.said.clone_from(&words);
                    waiting(words);
                }
                let pause = tokio::time::sleep_until(next_round(Instant::now(), first));
                cancel.run_until_cancelled(pause).await;
                self.passed_earlier.append(&mut self.passed_now);
                self.round = self.awaited().into();
            } else if is_strict && !std::mem::replace(&mut self.has_looked_again, true) {
                for index in std::mem::take(&mut self.passed_earlier) {
                    self.await_check(index);
                }
            }
        }
        if cancel.is_cancelled() {
            return None;
        }
        self.round.pop_front()
    }

    fn awaited_in_words(&self) -> String {
        let awaited = self.awaited();
        let Some(&first) = awaited.first() else {
            return String::new();
        };
        let CheckResult { name, seen, .. } = &self.results[first];
        let time = show_duration(self.checks[first].patience());
        let others = match awaited.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        format!("waiting up to {time} for the check `{name}`{others}: {seen}")
    }

    pub async fn look(&mut self, index: usize, client: &Client) {
        // What counts is when the look began: the last one shows the router as it is when the time is up.
        let is_last = self.deadlines[index].is_none_or(|deadline| Instant::now() >= deadline);
        let look = look(&self.checks[index].test, client, &self.background).await;
        self.results[index].seen = look.seen;
        if look.has_passed {
            self.results[index].status = CheckStatus::Passed;
            self.passed_now.push(index);
        } else if is_last || look.is_hopeless {
            self.results[index].status = CheckStatus::Failed;
        } else {
            return;
        }
        self.deadlines[index] = None;
    }

    /// Fails with an error for each check that has failed, or if some are undecided.
    pub fn verdict(&self) -> Result<()> {
        let mut errors = Vec::new();
        for result in &self.results {
            if result.status == CheckStatus::Failed {
                errors.push(failure(result));
            }
        }
        Error::all(errors)?;
        if self.awaited().is_empty() {
            return Ok(());
        }
        let message = "stopped before the checks had passed";
        Err(Error::new(Code::Interrupted, message, "Run it again."))
    }
}

fn failure(result: &CheckResult) -> Error {
    let CheckResult { name, seen, .. } = result;
    let before = match result.failed_before {
        Some(true) => ", as it did before the apply too",
        _ => "",
    };
    let message = format!("the check `{name}` failed{before}: {seen}");
    let hint = Hint::CheckFailed {
        failed_before: result.failed_before,
    };
    let mut error = Error::hinted(Code::CheckFailed, message, hint)
        .at(result.source.as_ref())
        .with("check", name)
        .with("seen", seen);
    if let Some(failed_before) = result.failed_before {
        error = error.with("failedBefore", failed_before);
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_round_begins_just_before_a_deadline() {
        let now = Instant::now();
        for (left, pause) in [(300, 300), (1010, 1010), (3000, 1000)] {
            let [deadline, expected] = [left, pause].map(|it| now + Duration::from_millis(it));
            assert_eq!(next_round(now, deadline), expected);
        }
    }
}
