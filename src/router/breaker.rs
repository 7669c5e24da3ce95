//! Leaves a failing router alone for a while.
//!
//! The breaker is *closed* while requests go through. Five failures in a row *open* it, and for 30 s every request
//! is refused. Then one request, the *probe*, decides whether it closes again.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;

use crate::base::mutex::lock;
use crate::base::text::Printable;
use crate::error::{Category, Code, Error, Result, RouterFault};

const THRESHOLD: u32 = 5;
const COOLDOWN: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Breaker(Mutex<State>);

#[derive(Default)]
struct State {
    failures: u32,
    /// When it opened, and the failure that did it.
    opened: Option<(Instant, Error)>,
    is_probing: bool,
}

/// Leave to send one request. Dropping a probe's lets the next caller probe.
pub(super) struct Pass<'a> {
    breaker: &'a Breaker,
    is_probe: bool,
}

impl Breaker {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    pub fn is_closed(&self) -> bool {
        self.state().opened.is_none()
    }

    pub fn admit(&self, router: &str) -> Result<Pass<'_>> {
        let mut state = self.state();
        let id = Printable(router);
        let refusal = match &state.opened {
            None => {
                return Ok(Pass {
                    breaker: self,
                    is_probe: false,
                });
            }
            Some((since, cause)) if since.elapsed() < COOLDOWN => {
                let left = COOLDOWN.saturating_sub(since.elapsed());
                let message = format!(
                    "router `{id}` is being left alone after {} failures in a row; the last: {cause}",
                    state.failures
                );
                let seconds = left.as_millis().div_ceil(1000);
                let remedy = format!("Try again in {seconds} s. {}", cause.remedy);
                Error::new(Code::CircuitOpen, message, remedy)
                    .retry_in(left)
                    .with("consecutiveFailures", state.failures)
                    .with("cooldownMs", COOLDOWN.as_millis())
            }
            Some(_) if state.is_probing => Error::new(
                Code::CircuitProbeInFlight,
                format!("another request is testing whether router `{id}` is back"),
                "Try again in a second.",
            ),
            Some(_) => {
                state.is_probing = true;
                return Ok(Pass {
                    breaker: self,
                    is_probe: true,
                });
            }
        };
        Err(refusal.with("routerId", router))
    }
}

impl Pass<'_> {
    /// Counts an outcome, and says whether it is a failure that leaves the breaker open.
    pub fn record(self, failure: Option<&Error>) -> bool {
        let mut state = self.breaker.state();
        match failure {
            None => {
                state.failures = 0;
                state.opened = None;
            }
            Some(error) if counts(error) => {
                state.failures = state.failures.saturating_add(1);
                state.opened =
                    (state.failures >= THRESHOLD).then(|| (Instant::now(), error.clone()));
            }
            Some(_) => return false,
        }
        state.opened.is_some()
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        if self.is_probe {
            self.breaker.state().is_probing = false;
        }
    }
}

/// A refusal shows that the router is well, so only silence and its own errors count.
fn counts(error: &Error) -> bool {
    match error.category() {
        Category::RouterUnreachable | Category::RouterTimeout => true,
        _ => error.fault() == Some(RouterFault::Internal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fail(breaker: &Breaker, code: Code, times: usize) {
        for _ in 0..times {
            breaker.admit("r").unwrap().record(Some(&Error::new(
                code.clone(),
                "it failed",
                "Mend it.",
            )));
        }
    }

    fn refusal(breaker: &Breaker) -> Option<Code> {
        breaker.admit("r").err().map(|error| error.code.clone())
    }

    fn cool_down(breaker: &Breaker) {
        breaker.state().opened.as_mut().unwrap().0 -= COOLDOWN;
    }

    #[test]
    fn only_five_counted_failures_in_a_row_open_it() {
        let breaker = Breaker::default();
        fail(&breaker, Code::TimedOut, 4);
        breaker.admit("r").unwrap().record(None);
        fail(&breaker, Code::TimedOut, 4);
        fail(&breaker, Code::RateLimitExceeded, 9);
        assert!(breaker.is_closed());
        fail(&breaker, Code::ConnectionRefused, 1);
        assert_eq!(refusal(&breaker), Some(Code::CircuitOpen));
    }

    #[test]
    fn one_probe_decides() {
        let breaker = Breaker::default();
        fail(&breaker, Code::TimedOut, 5);
        cool_down(&breaker);
        let abandoned = breaker.admit("r").unwrap();
        assert_eq!(refusal(&breaker), Some(Code::CircuitProbeInFlight));
        drop(abandoned);
        fail(&breaker, Code::TimedOut, 1);
        assert_eq!(refusal(&breaker), Some(Code::CircuitOpen));
        cool_down(&breaker);
        breaker.admit("r").unwrap().record(None);
        assert!(breaker.is_closed());
    }
}
