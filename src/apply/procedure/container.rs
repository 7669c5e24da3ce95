//! Stopping a container before it is removed, and starting one that takes the place of a running one.

use super::{Awaited, LONG_WAIT, Runner};
use crate::catalog::CONTAINERS;
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id};
use crate::plan::{is_running, is_stopped};
use crate::router::Write;

fn awaited(id: Id, is_ready: fn(&Fields) -> bool, otherwise: &str) -> Awaited<'_> {
    Awaited {
        menu: CONTAINERS,
        key: (".id", id.into()),
        fields: &[],
        is_ready,
        otherwise,
    }
}

fn command(verb: &str, id: Id) -> Write {
    Write::command(CONTAINERS, verb, [(".id", id)].into())
}

impl Runner<'_> {
    pub(crate) async fn remove_container(&self, id: Id) -> Result<()> {
        let stopped = awaited(id, is_stopped, "it did not stop");
        if self
            .find(&stopped)
            .await?
            .is_some_and(|row| is_running(&row.fields))
        {
            self.client.write(command("stop", id)).await?;
            self.wait(&stopped, LONG_WAIT).await?;
        }
        self.client.write(Write::remove(CONTAINERS, &[id])).await?;
        Ok(())
    }

    pub(crate) async fn add_running_container(&self, fields: &Fields) -> Result<Id> {
        let added = self
            .client
            .write(Write::add(CONTAINERS, fields.clone(), None))
            .await?;
        let Some(id) = added.id else {
            let message = "the router did not say what it added";
            let remedy = "Plan again to see what is there.";
            return Err(Error::new(Code::ResponseParseError, message, remedy).outcome_unknown());
        };
        let is_settled = |row: &Fields| is_stopped(row) || row.str("status") == "error";
        let unpacked = awaited(id, is_settled, "its image was not fetched in time");
        self.wait(&unpacked, LONG_WAIT).await?;
        self.client.write(command("start", id)).await?;
        let started = awaited(id, is_running, "it did not start");
        self.wait(&started, self.client.timeout()).await?;
        Ok(id)
    }
}
