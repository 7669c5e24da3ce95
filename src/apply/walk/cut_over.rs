//! Sends a cut-over: steps that run as one script, since the connection is down between them.
//!
//! Nobody may be there to hear how the script ends. So one that stops halfway logs how far it got, and has the guard
//! fire at once:
//!
//! ```text
//! :local done 0
//! :onerror failure in={
//!   :if (!GUARD-IS-ARMED) do={ :error "the guard is not armed" };
//!   /ip/address/set *1 interface="home"; :put "ok"; :set done 1;
//!   /interface/bridge/set *8 vlan-filtering=yes; :put "ok"; :set done 2
//! } do={
//!   :put $failure;
//!   :log warning ("mikromcp: the cut-over of apply ID stopped after step " . $done . ": " . $failure);
//!   /system/scheduler/set [/system/scheduler/find where name="mikromcp-guard" and comment="ID"] interval=1s
//! }
//! ```

use super::Walk;
use super::batch::Batch;
use crate::apply::lease::Lease;
use crate::apply::{Outcome, State};
use crate::base::text::Text;
use crate::base::words::count;
use crate::catalog::Version;
use crate::error::{Code, Error, Result, WarningCode};
use crate::plan::{Stage, StepId};
use crate::router::{Query, Write, Written, script_refusal};
use crate::rsc::{Expression, Function, Operator, Script, Statement};

/// The first release with `:onerror`. Before it, a script that catches an error cannot learn its text.
const ERROR_TEXTS: Version = Version::new(7, 13);

/// How the line in the router's log begins. The number of steps that were done follows.
fn log_prefix(lease: &Lease) -> String {
    format!(
        "mikromcp: the cut-over of apply {} stopped after step ",
        lease.token()
    )
}

/// `steps` has the lines of each step.
fn script(steps: Vec<Vec<Statement>>, lease: &Lease, version: Version) -> Script {
    let mut body = Vec::new();
    // A request that was held up on its way may arrive when we have given up, and have taken the guard away.
    if let Some(is_armed) = lease.guard_is_armed() {
        let stop = Function::Error.call([Expression::quoted("the guard is not armed")]);
        body.push(Statement::when(
            is_armed.negated(),
            vec![Statement::Run(stop)],
        ));
    }
    for (done, lines) in (1..).zip(steps) {
        body.extend(lines);
        body.push(Statement::Set("done".into(), Some(Expression::word(done))));
    }

    let (error, failure) = if version >= ERROR_TEXTS {
        (Some("failure".into()), Expression::variable("failure"))
    } else {
        (None, Expression::quoted("this release does not say why"))
    };
    let message = Expression::Chain(
        Box::new(Expression::quoted(log_prefix(lease))),
        vec![
            (Operator::Concatenate, Expression::variable("done")),
            (Operator::Concatenate, Expression::quoted(": ")),
            (Operator::Concatenate, failure.clone()),
        ],
    );
    let mut handler = vec![Statement::put(failure), Statement::log_warning(message)];
    handler.extend(lease.guard_hastening());
    Script(vec![
        Statement::local("done", Expression::word(0)),
        Statement::Try {
            body: body.into(),
            error,
            handler: handler.into(),
        },
    ])
}

/// How many steps were done when the script stopped, and why it did. `None` if the router's log does not say.
async fn logged_stop(lease: &Lease) -> Option<(usize, Error)> {
    let query = Query {
        fields: vec!["message".into()],
        ..Query::all("/log")
    };
    let client = lease.writer(true).past_breaker().single_attempt();
    let entries = client.read(&query).await.ok()??;
    let prefix = log_prefix(lease);
    let rest = entries
        .iter()
        .rev()
        .find_map(|entry| entry.fields.str("message").strip_prefix(&prefix))?;
    let (done, why) = rest.split_once(": ")?;
    Some((done.parse().ok()?, script_refusal(&Text::from(why))))
}

impl Walk<'_> {
    /// If this fails after the script has begun, the guard has run by the time that it returns.
    pub(super) async fn send_cut_over(&mut self, lease: &mut Lease, stage: &Stage) -> Result<()> {
        let steps = &self.plan.steps;
        // The undo of a failed apply leaves out steps that would fail, but a part of a cut-over is a cut.
        if let Some(error) = stage.steps().find_map(|id| steps[id].error.as_ref()) {
            return Err(error.clone());
        }
        let batch = Batch::script(stage.steps().filter(|id| steps[*id].writes()).collect());
        self.make_ready(lease, &batch, stage.end()).await?;
        let lines = batch.lines(steps, |id| self.real_id(id))?;
        let source = script(lines, lease, self.before.model.version).to_string();
        lease.connection.note(format!(
            "cutting over: the connection pauses while the router runs {}",
            count(batch.steps.len(), "step")
        ));
        self.mark_sent(&batch);
        let reply = self.run_on_router(lease, source.into()).await;
        lease.note_change();
        let was_answered = reply.is_ok();
        let Some(doubt) = self.take_reply(&batch, reply) else {
            return Ok(());
        };

        // Once the script has set off the guard, a read would show some moment of the guard's work.
        let has_stopped = was_answered && !doubt.error.is_outcome_unknown();
        let failure = if has_stopped && lease.is_guarded() {
            let done = batch.steps.len() - doubt.steps.len();
            self.stop_after(done, &batch.steps, &doubt.error)
        } else {
            let Err(failure) = self.settle(lease, vec![doubt]).await else {
                // A cut-over is expected to take its own reply with it.
                self.warnings
                    .pop_if(|warning| warning.is(WarningCode::ReplyLost));
                return Ok(());
            };
            let is_begun = |id: &StepId| self.outcomes[*id].state.may_be_in_place();
            let has_begun = batch.steps.iter().any(is_begun);
            match logged_stop(lease).await {
                Some((done, why)) if done < batch.steps.len() => {
                    self.stop_after(done, &batch.steps, &why)
                }
                _ if has_begun => failure,
                _ => return Err(failure),
            }
        };
        // If we cannot get back in, the recovery finds that out again, and reports it.
        let _ = lease.reconnect_after_failure(lease.is_guarded()).await;
        Err(failure)
    }

    async fn run_on_router(&self, lease: &Lease, source: Text) -> Result<Written> {
        let client = lease.writer(true).past_breaker();
        if self.plan.can_read_script_output() {
            return client.write(Write::script(source)).await;
        }
        client.write(Write::background(source)).await?;
        let message = "the cut-over was started, and this release does not say how it ended";
        let remedy = "See `/log print` on the router.";
        Err(Error::new(Code::VerifyFailed, message, remedy).outcome_unknown())
    }

    /// Gives `steps` their outcomes when the router has refused the one after the first `done`. Returns its error.
    fn stop_after(&mut self, done: usize, steps: &[StepId], refusal: &Error) -> Error {
        for (position, &id) in steps.iter().enumerate() {
            self.overdue.remove(&id);
            if position >= done {
                self.outcomes[id] = Outcome::default();
            } else if self.outcomes[id].state != State::Done {
                // It ran, but the guard may have taken it back already.
                self.outcomes[id] = Outcome {
                    state: State::Unknown,
                    error: None,
                };
            }
        }
        let error = self.blame(steps[done], refusal, State::Failed);
        self.outcomes[steps[done]] = Outcome {
            state: State::Failed,
            error: Some(error.clone()),
        };
        error
    }
}
