//! What the engine answers with: a plan, and what became of it.
//!
//! A [`Report`] is about one router. It holds a [`Plan`], whose [`Step`]s each write one row, and after an apply an
//! [`Outcome`] for each step. It serializes to the JSON of `docs/output.md`, and shows no secret.

pub use crate::apply::{Outcome, Report, State, Status};
pub use crate::flow::Probe as Packet;
pub use crate::live::{CheckResult, CheckStatus};
pub use crate::plan::{Counts, Difference, GuardScript, Plan, Step, StepView, Summary, Verb};
pub use crate::traffic::{Change as TrafficChange, Line as TrafficLine};
