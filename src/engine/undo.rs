//! Plans the rollback of several applies at once, such as those of one run.

use std::collections::HashMap;
use std::sync::Mutex;

use super::fleet::{Event, Fleet, Member, Progress};
use crate::apply::journal::Recorded;
use crate::base::mutex::lock;
use crate::error::{Error, Result};
use crate::plan;

impl Fleet {
    /// Plans the undo of one apply on each router. `applies` has each router's id with its records, or with why those
    /// cannot be read. The members come in the same order.
    pub async fn plan_rollbacks(
        &self,
        applies: Vec<(String, Result<Recorded>)>,
        options: &plan::Options,
        progress: &Progress,
    ) -> Vec<Member> {
        let ids: Vec<String> = applies.iter().map(|(id, _)| id.clone()).collect();
        let waiting = Mutex::new(applies.into_iter().collect::<HashMap<_, _>>());
        let results = self.each(&ids, |engine, id| {
            let recorded = lock(&waiting).remove(&id);
            let options = options.clone();
            let progress = progress.clone();
            async move {
                let planned = match recorded {
                    Some(Ok(recorded)) => engine.plan_rollback(&id, recorded, &options).await,
                    Some(Err(error)) => Err(error),
                    None => Err(Error::internal("a run has two applies on one router")),
                };
                let member = Member::new(&id, planned);
                progress(&id, Event::Planned(Box::new(member.report.clone())));
                Ok(member)
            }
        });
        let mut members = Vec::new();
        for (id, result) in results.await {
            members.push(result.unwrap_or_else(|error| Member::new(&id, Err(error))));
        }
        members
    }
}
