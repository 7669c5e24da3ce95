//! Carries out a plan on one router.
//!
//! 1. `run` opens a `journal`, takes the lock, and checks that the router is still as the plan saw it.
//! 2. The `walk` follows the plan's schedule: it arms the guard, sends the stages, waits for the `checks`, and
//!    confirms.
//! 3. It reads the written rows again, and `read_back` holds them against the steps.
//! 4. After a failure, `recover` plans the undo and walks that.
//!
//! The *lock* keeps other applies out. The *guard* is a timer on the router that takes the change back unless we
//! *confirm* it, which takes a new login. The `lease` keeps both alive, and the `connection` follows a new password
//! or address.

mod checks;
mod connection;
mod device;
mod dynamic;
pub mod journal;
mod lease;
mod options;
mod planned;
pub(crate) mod procedure;
mod read_back;
mod recover;
mod report;
mod run;
mod verify;
mod walk;

pub use device::Device;
pub use lease::rows::has_pending_guard;
pub use options::{Event, OnFailure, Options};
pub use planned::Planned;
pub use report::{Outcome, Report, State, Status};
pub use run::run;
