//! The checks of a state, run by themselves: nothing is planned or written.

use std::sync::Arc;

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::Engine;
use super::fleet::{Event, Fleet, Progress};
use crate::apply;
use crate::desired::{Files, Resolved};
use crate::error::{Error, Result};
use crate::live::{Changes, CheckResult, Checker, DeclaredSecrets, Patience};
use crate::plan::Goal;
use crate::router::fetch;

/// How the checks of one router ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// The files declare no check for it.
    NoChecks,
    /// The router could not be asked, or its files are wrong.
    Error,
}

/// The checks of one router.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    pub router_id: String,
    pub status: Verdict,
    pub checks: Vec<CheckResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Checked {
    fn of_error(router_id: &str, error: Error) -> Self {
        Self {
            router_id: router_id.to_owned(),
            status: Verdict::Error,
            checks: Vec::new(),
            error: Some(error),
        }
    }
}

impl Engine {
    async fn check(&self, router_id: &str, files: &Files, progress: &Progress) -> Result<Checked> {
        let Resolved {
            desired, problems, ..
        } = self.resolve_live(files, router_id).await?;
        Error::all(problems)?;
        let mut checked = Checked {
            router_id: router_id.to_owned(),
            status: Verdict::NoChecks,
            checks: Vec::new(),
            error: None,
        };
        let checks = desired.checks.clone();
        if checks.is_empty() {
            return Ok(checked);
        }
        // A router that cannot be reached is an error at once, and not each check's failure after its wait.
        let client = self.client(router_id)?;
        fetch::version(&client).await?;
        let client = client.past_breaker().single_attempt();

        let secrets = DeclaredSecrets::of(&Goal::State(Arc::new(desired)));
        let mut checker = Checker::new(checks, secrets, Patience::EachCheck);
        checker.start(Changes::default(), |_| true);
        let never = CancellationToken::new();
        let tell = |note| progress(router_id, Event::Applying(apply::Event::Note(note)));
        while let Some(index) = checker.next_due(&never, tell).await {
            checker.look(index, &client).await;
        }
        checked.error = checker.verdict().err();
        checked.status = match checked.error {
            Some(_) => Verdict::Failed,
            None => Verdict::Passed,
        };
        checked.checks = checker.results;
        Ok(checked)
    }
}

impl Fleet {
    /// Runs the checks that `files` declare for each router. The results come in the order of `ids`.
    pub async fn check(
        &self,
        ids: &[String],
        files: &Arc<Files>,
        progress: &Progress,
    ) -> Vec<Checked> {
        let results = self.each(ids, |engine, id| {
            let files = Arc::clone(files);
            let progress = Arc::clone(progress);
            async move {
                let checked = engine.check(&id, &files, &progress).await;
                progress(&id, Event::Applying(apply::Event::Advanced(1)));
                checked
            }
        });
        let mut all = Vec::new();
        for (id, result) in results.await {
            all.push(result.unwrap_or_else(|error| Checked::of_error(&id, error)));
        }
        all
    }
}
