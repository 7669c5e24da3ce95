//! `doctor --deep`: what mikromcp assumes of RouterOS, checked by writing to a router.
//!
//! An *assumption* is one sentence, such as "a removed scheduler entry never runs". Its check writes rows that
//! do nothing, all named `test-mikromcp`, and says what it saw. `suite` lists the assumptions, `bench` holds
//! the router and sweeps those rows off it, and `table` is the result.

mod applies;
mod bench;
mod certificates;
mod finds;
mod habits;
mod probes;
mod rows;
mod suite;
mod table;
#[cfg(test)]
mod tests;
mod timers;

use std::time::Duration;

use self::bench::Bench;
use self::suite::Suite;
use super::Engine;
use crate::config::Environment;
use crate::error::{Code, Error, Result};

pub use self::bench::LabClock;
pub use self::table::{Table, Verdict};

const ROUTER: &str = "MIKROMCP_TEST_ROUTER";
const OPT_IN: &str = "MIKROMCP_TEST_ALLOW_WRITES";

/// The id of the router to write to, if its owner has said so in both variables.
pub fn consent(environment: &Environment) -> Result<&str> {
    match environment.nonempty(ROUTER) {
        Some(id) if environment.var(OPT_IN) == Some("yes") => Ok(id),
        _ => Err(Error::new(
            Code::ConfirmationRequired,
            "the deep checks write test rows to a router, and nobody has agreed to that",
            format!(
                "Set {ROUTER} to its id in routers.yaml, and {OPT_IN}=yes. Begin with a CHR or a spare router."
            ),
        )),
    }
}

impl Engine {
    /// Runs the checks until they end or `stop` does, and then takes our rows off the router.
    /// After an error, nothing has been written.
    pub(crate) async fn examine(
        &self,
        router_id: &str,
        clock: Option<LabClock>,
        stop: impl Future,
    ) -> Result<Table> {
        let bench = Bench::new(self, router_id, clock)?;
        let (heading, has_scheduler) = bench.introduce().await?;
        let mut table = Table::new(heading);
        let is_whole = tokio::select! {
            () = Box::pin(Suite::new(&bench, &mut table).run(has_scheduler)) => true,
            _ = stop => false,
        };
        if !is_whole {
            table.push("The suite ran to its end", Verdict::Fails, "interrupted");
            // A write that was in flight must land before the sweep looks for it.
            bench.pass(Duration::from_secs(3)).await;
        }
        let swept = bench.sweep().await;
        table.record("No row of the suite is left", swept.map(|()| String::new()));
        Ok(table)
    }
}
