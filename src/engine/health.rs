//! What is wrong with a router that answers.

use super::Engine;
use crate::apply::has_pending_guard;
use crate::error::{Error, Result, WarningCode};
use crate::live::{Ailment, CLOCK, Clock, DeclaredSecrets, Examination};
use crate::plan::SCHEDULER;

#[derive(Default)]
pub(crate) struct Health {
    pub problems: Vec<Ailment>,
    /// What may well be meant, such as a switch with no default route.
    pub notes: Vec<Ailment>,
}

impl Health {
    fn add(&mut self, code: WarningCode, menu: &'static str, message: String) {
        self.problems.push(Ailment {
            code,
            message,
            menu,
        });
    }

    /// What could not be read is not known to be fine.
    fn add_unread(&mut self, what: &str, menu: &'static str, error: &Error) {
        self.add(
            WarningCode::NotChecked,
            menu,
            format!("{what} could not be read: {error}"),
        );
    }
}

impl Engine {
    /// Looks at the uplinks, the default route, BGP, the guard and the clock, all in one round.
    pub(crate) async fn health(&self, router_id: &str) -> Result<Health> {
        // One menu that stalls must not open the breaker for every other call.
        let client = self.client(router_id)?.past_breaker().single_attempt();
        let no_secrets = DeclaredSecrets::default();
        let (examination, guard, clock) = tokio::join!(
            Examination::read(&client, &no_secrets),
            has_pending_guard(&client),
            client.settings(CLOCK)
        );
        let mut health = Health::default();
        match examination {
            Ok(examination) => {
                health.problems = examination.ailments();
                health
                    .notes
                    .extend(examination.unconfigured_default_route());
            }
            Err(error) => health.add_unread("the links and routes", "/interface", &error),
        }
        match guard {
            Ok(false) => {}
            Ok(true) => {
                let message =
                    "the guard of an apply is armed, and reverts that apply unless it is confirmed";
                health.add(WarningCode::GuardPending, SCHEDULER, message.into());
            }
            Err(error) => health.add_unread("the guard", SCHEDULER, &error),
        }
        match clock.map(|record| Clock::fault(&record, jiff::Timestamp::now())) {
            Ok(None) => {}
            Ok(Some(fault)) => {
                health.add(WarningCode::ClockOff, CLOCK, format!("the clock {fault}"))
            }
            Err(error) => health.add_unread("the clock", CLOCK, &error),
        }
        Ok(health)
    }
}
