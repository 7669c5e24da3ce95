//! The timer for a router whose device mode forbids the scheduler: a background job that sleeps.
//!
//! A job cannot be changed once it runs, so each renewal starts another. The guard's row is an address-list entry,
//! the *marker*, whose comment `TOKEN/2` says that only the second job may act. Without the marker, none does.

use std::time::Duration;

use super::program::{Home, Program};
use crate::apply::lease::rows::{ADDRESS_LISTS, JOBS, expiring_row};
use crate::catalog::scalar::show_duration;
use crate::error::Result;
use crate::model::Id;
use crate::plan::GUARD_NAME;
use crate::router::{Client, Write};
use crate::rsc::{Expression, Script, Statement};

pub(super) const HOME: Home = Home {
    menu: ADDRESS_LISTS,
    name_field: "list",
    repeats: false,
};

const MARKER_LIFETIME: Duration = Duration::from_secs(86_400);

#[derive(Default)]
pub(super) struct Jobs {
    /// How many were asked for, whatever came of it.
    started: usize,
    ids: Vec<Id>,
}

impl Jobs {
    /// The marker's comment that lets the newest job act.
    pub fn comment(&self, program: &Program) -> String {
        format!("{}/{}", program.token, self.started)
    }

    /// The write that adds the marker.
    pub fn marker(&self, program: &Program) -> Write {
        expiring_row(GUARD_NAME, 0, &self.comment(program), MARKER_LIFETIME)
    }

    /// Starts a job that runs the program after `timeout`, if the marker names it by then.
    pub async fn start(
        &mut self,
        client: &Client,
        program: &Program,
        timeout: Duration,
    ) -> Result<()> {
        self.started += 1;
        let job = Script(vec![
            Statement::Delay(Expression::word(show_duration(timeout))),
            Statement::when(
                program.is_armed_as(&self.comment(program)),
                program.script().0,
            ),
        ]);
        let written = client
            .write(Write::background(job.to_string().into()))
            .await?;
        self.ids.extend(written.id);
        Ok(())
    }

    /// They do nothing without the marker, so a failure is harmless.
    pub async fn end(&self, client: &Client) {
        for id in &self.ids {
            let _ = client.write(Write::remove(JOBS, &[*id])).await;
        }
    }
}
