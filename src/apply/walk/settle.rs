//! What a reply says of its steps, and the read that settles it when that is in doubt.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::Walk;
use super::batch::Batch;
use crate::apply::lease::Lease;
use crate::apply::verify::{self, Landing};
use crate::apply::{Outcome, State};
use crate::base::text::{Name, Text};
use crate::error::{Category, Code, Error, Origin, Result, Warning, WarningCode};
use crate::model::Id;
use crate::plan::Verb;
use crate::router::{Written, fetch};

/// Steps whose request failed. Any of them may have landed all the same.
pub(super) struct Doubt {
    steps: Vec<usize>,
    error: Error,
}

impl Walk<'_> {
    pub(super) fn take_reply(&mut self, batch: &Batch, reply: Result<Written>) -> Option<Doubt> {
        let steps = &self.plan.steps;
        let written = match reply {
            Ok(written) => written,
            Err(error) => {
                return Some(Doubt {
                    steps: batch.0.clone(),
                    error,
                });
            }
        };
        if batch.0.iter().any(|at| steps[*at].verb != Verb::Create) {
            batch.0.iter().for_each(|at| self.landed(*at, None));
            return None;
        }
        let mut lines = written
            .output
            .as_bytes()
            .split(|byte| matches!(byte, b'\r' | b'\n'))
            .filter(|line| !line.is_empty())
            .peekable();
        let ids: Vec<Id> = if batch.is_script(steps) {
            std::iter::from_fn(|| Id::parse(lines.next_if(|line| Id::parse(line).is_some())?))
                .collect()
        } else {
            written.id.into_iter().collect()
        };
        batch
            .0
            .iter()
            .zip(&ids)
            .for_each(|(at, id)| self.landed(*at, Some(*id)));
        let rest = batch.0.get(ids.len()..).filter(|rest| !rest.is_empty())?;
        let words = Text::from(lines.collect::<Vec<_>>().join(&b' '));
        let error = if words.is_empty() || !batch.is_script(steps) {
            Error::new(
                Code::ResponseParseError,
                "the router did not say what it added",
                "Plan again to see what is there.",
            )
            .outcome_unknown()
        } else {
            // A script's refusal comes with status 200, but is the same refusal.
            let code = Code::Other(
                if words.lossy().contains("not enough permissions") {
                    Category::RouterAuthFailed
                } else {
                    Category::RouterError
                },
                "HTTP_400".into(),
            );
            let error = Error::new(
                code,
                format!("the router refused: {words}"),
                "Correct the row, and apply again.",
            )
            .with("detail", words.to_string());
            error.from_origin(Origin::Http {
                status: 400,
                body: None,
            })
        };
        Some(Doubt {
            steps: rest.to_vec(),
            error,
        })
    }

    /// Reads the menus in doubt. If everything landed the walk goes on; what did not is never sent again.
    pub(super) async fn settle(&mut self, lease: &mut Lease, doubts: Vec<Doubt>) -> Result<()> {
        let (steps, had_fired) = (&self.plan.steps, lease.guard_has_fired());
        let menus: BTreeSet<&Name> = doubts
            .iter()
            .flat_map(|doubt| &doubt.steps)
            .map(|at| &steps[*at].menu.path)
            .collect();
        let is_lost = |doubt: &&Doubt| {
            doubt.error.status().is_none_or(|status| status == 401) || doubt.error.is_outcome_unknown()
                // RouterOS has been seen to refuse a change of one's own password, and make it.
                || doubt.steps.iter().any(|at| lease.connection.changes_our_password(&steps[*at]))
        };
        let access = match doubts
            .iter()
            .filter(is_lost)
            .max_by_key(|doubt| doubt.error.category() == Category::RouterTimeout)
        {
            Some(doubt) => lease.regain_after(&doubt.error).await,
            None => Ok(()),
        };
        let now = match access {
            Ok(()) => fetch::refresh(
                &lease.client().past_breaker(),
                self.before,
                menus.into_iter().map(|path| (path.clone(), None)).collect(),
            )
            .await
            .ok(),
            Err(_) => None,
        };
        let mut taken: HashSet<(&Name, Id)> = steps
            .iter()
            .filter_map(|step| Some((&step.menu.path, *self.created.get(&step.row.id)?)))
            .collect();
        let guard_has_run = lease.guard_has_fired() && !had_fired;
        let mut failure = None;
        for Doubt {
            steps: members,
            error,
        } in doubts
        {
            let companions: HashSet<Id> = members.iter().map(|at| steps[*at].row.id).collect();
            // A refusal can come after part of the work, as with a list of ids.
            let was_run = error
                .status()
                .is_some_and(|status| !matches!(status, 401 | 403 | 429));
            let has_timed_out =
                error.category() == Category::RouterTimeout && error.is_outcome_unknown();
            let mut is_first = true;
            for at in members {
                let step = &steps[at];
                let tables = now
                    .as_ref()
                    .and_then(|now| now.model.table(&step.menu.path))
                    .zip(self.before.model.table(&step.menu.path));
                let is_new = |id: Id| {
                    tables.is_some_and(|(_, before)| before.get(id).is_none())
                        && !taken.contains(&(&step.menu.path, id))
                };
                let landing = tables.map(|(now, _)| {
                    verify::landing(step, now, |id| self.real_id(id), is_new, &companions)
                });
                let state = match landing.unwrap_or(Landing::Unknown) {
                    Landing::Unknown
                        if lease.connection.changes_our_password(step)
                            && lease.connection.has_new_password() =>
                    {
                        self.landed(at, None);
                        continue;
                    }
                    Landing::Landed(id) => {
                        taken.extend(id.map(|id| (&step.menu.path, id)));
                        self.landed(at, id);
                        continue;
                    }
                    Landing::Partly => State::Unknown,
                    // The write that cuts us off gets no reply, and the guard has taken it back by the time we look.
                    Landing::Absent
                        if guard_has_run && error.is_outcome_unknown() && self.is_guarded(at) =>
                    {
                        State::Unknown
                    }
                    Landing::Unknown
                        if error.is_outcome_unknown() || tables.is_none() && was_run =>
                    {
                        State::Unknown
                    }
                    Landing::Unknown | Landing::Absent if is_first => State::Failed,
                    Landing::Unknown | Landing::Absent => State::Skipped,
                };
                let error = (std::mem::take(&mut is_first) || state == State::Unknown)
                    .then(|| self.blame(at, &error, state));
                failure = failure.or_else(|| error.clone());
                self.outcomes[at] = Outcome { state, error };
                self.overdue
                    .extend((has_timed_out && state != State::Unknown).then_some(at));
            }
            if is_first {
                self.warnings.push(Warning::new(
                    WarningCode::ReplyLost,
                    format!("a write landed although its reply said otherwise: {error}"),
                    "",
                ));
            }
        }
        match failure {
            _ if guard_has_run => Err(lease.access_lost()),
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn is_guarded(&self, at: usize) -> bool {
        self.plan
            .revert
            .as_ref()
            .is_some_and(|revert| revert.steps.contains(&at))
    }

    /// The error of a request, as the failure of one of its steps.
    fn blame(&self, at: usize, error: &Error, state: State) -> Error {
        let step = &self.plan.steps[at];
        let mut error = if state == State::Unknown {
            error.clone().outcome_unknown()
        } else {
            error.clone().outcome_known()
        };
        error.message = format!("{}: {}", step.title(), error.message);
        error.at(step.source()).with("step", at)
    }
}
