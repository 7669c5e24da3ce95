//! The steps that take several commands, and the care that a change to our own service's certificate needs.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Walk;
use crate::apply::lease::Lease;
use crate::apply::procedure::Runner;
use crate::catalog::CERTIFICATES;
use crate::error::{Error, Result};
use crate::model::{Fields, Id, Row};
use crate::plan::{Procedure, StepId, pin_warning};
use crate::router::{Query, Write, Written};

/// RouterOS refuses a certificate as a reference for a moment after it has signed it.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// Does `work`, which may take minutes, and meanwhile renews the lock and the guard.
///
/// Neither is cut short by the other: the work has files to remove, and a renewal is a write.
pub(super) async fn under_lease<T>(
    lease: &mut Lease,
    work: impl Future<Output = T>,
) -> (T, Result<()>) {
    let done = CancellationToken::new();
    let working = async {
        let outcome = work.await;
        done.cancel();
        outcome
    };
    let keeping = async {
        let tick = Duration::from_millis(500);
        while tokio::time::timeout(tick, done.cancelled()).await.is_err() {
            lease.keep().await?;
        }
        Ok(())
    };
    tokio::join!(working, keeping)
}

impl Walk<'_> {
    /// Carries out a step's procedure, and answers as the router would to its effect. The second part is an error if
    /// the lock or the guard was lost meanwhile.
    pub(super) async fn carry_out(
        &mut self,
        lease: &mut Lease,
        id: StepId,
        procedure: &Procedure,
    ) -> (Result<Written>, Result<()>) {
        let (client, options) = (lease.writer(false), self.options);
        let mut runner = Runner::new(&client, &options.cancel);
        let (outcome, kept) =
            under_lease(lease, self.run_procedure(&mut runner, id, procedure)).await;
        self.warnings.append(&mut runner.warnings);
        let written = |id| Written {
            id,
            ..Written::default()
        };
        (outcome.map(written), kept)
    }

    /// Returns the id of a new row.
    async fn run_procedure(
        &mut self,
        runner: &mut Runner<'_>,
        id: StepId,
        procedure: &Procedure,
    ) -> Result<Option<Id>> {
        let plan = self.plan;
        let step = &plan.steps[id];
        let fields: Fields = step
            .written()
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect();
        let made = match procedure {
            Procedure::Import(upload) => runner.import(&step.menu, &fields, upload).await?,
            Procedure::Sign { authority } => {
                let row = runner.sign(&step.menu, &fields, authority.as_ref()).await?;
                if plan
                    .steps
                    .iter()
                    .any(|later| later.depends_on.contains(&id.0))
                {
                    tokio::time::sleep(SETTLING_TIME).await;
                }
                row
            }
            Procedure::AddRunningContainer => {
                return runner.add_running_container(&fields).await.map(Some);
            }
            Procedure::ImportKey(upload) => return runner.import_key(upload).await.map(|()| None),
            Procedure::Retire => return self.retire(runner, id).await.map(|()| None),
            Procedure::RemoveContainer { .. } => {
                return runner.remove_container(step.row.id).await.map(|()| None);
            }
        };
        self.record_fingerprint(id, &made)?;
        Ok(Some(made.id))
    }

    fn record_again(&mut self, id: StepId) -> Result<()> {
        match (&mut self.journal, self.changes.get(id.0)) {
            (Some(journal), Some(Some(record))) => journal.record(std::iter::once((id.0, record))),
            _ => Ok(()),
        }
    }

    /// So that a rollback does not take a later certificate of the same name for this one.
    fn record_fingerprint(&mut self, id: StepId, made: &Row) -> Result<()> {
        if let Some(Some(record)) = self.changes.get_mut(id.0)
            && let Some(after) = &mut record.after
        {
            after.set("fingerprint", made.fields.str("fingerprint"));
        }
        self.record_again(id)
    }

    /// The undo of a failed apply has no journal, and what it removes need not come back.
    async fn retire(&mut self, runner: &mut Runner<'_>, id: StepId) -> Result<()> {
        let plan = self.plan;
        let row = &plan.steps[id].row;
        if let (Some(Some(record)), Some(old)) = (self.changes.get_mut(id.0), &row.old) {
            let exported = runner
                .export(row.id, &old.fields)
                .await
                .map_err(not_exported)?;
            let sealed = exported.store(record.before.get_or_insert_default());
            record.secrets.extend(sealed);
            self.record_again(id)?;
        }
        runner
            .client()
            .write(Write::remove(CERTIFICATES, &[row.id]))
            .await?;
        Ok(())
    }

    /// Call before a step is sent. If it gives our own service another certificate, later logins expect that one.
    ///
    /// Its fingerprint is read over the connection that the old certificate vouches for, so the pin loses nothing.
    pub(super) async fn follow_certificate(&mut self, lease: &mut Lease, id: StepId) -> Result<()> {
        let plan = self.plan;
        let Some(name) = plan.steps[id].binds_service(lease.client().service()) else {
            return Ok(());
        };
        let rows = lease.client().read(&Query::all(CERTIFICATES)).await?;
        let Some(row) = rows
            .into_iter()
            .flatten()
            .find(|row| row.fields.get("name") == Some(name))
        else {
            return Ok(());
        };
        let fingerprint = row.fields.str("fingerprint");
        lease.connection.expect_certificate(fingerprint)?;
        // The plan has named the new pin already, unless the router had yet to sign the certificate.
        let is_signed_now = plan.steps.iter().any(|step| {
            matches!(step.procedure(), Some(Procedure::Sign { .. })) && step.names().1 == Some(name)
        });
        if is_signed_now && lease.client().is_pinned() {
            self.new_pin = Some(pin_warning(lease.client().service(), Some(fingerprint)));
        }
        Ok(())
    }
}

fn not_exported(mut error: Error) -> Error {
    error.message = format!("it could not be kept for a rollback: {}", error.message);
    error.remedy = "Apply again. If its key cannot be exported, declare the new certificate under another name, and remove this one with `$absent: true`.".into();
    error.outcome_known()
}
