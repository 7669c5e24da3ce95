//! What a router is doing now, as against how it is configured. Nothing here writes.
//!
//! | File | Its job |
//! |---|---|
//! | `table` | Reads any menu, dynamic rows and status included. A large one is counted first. |
//! | `secrets` | Hides what a row may give away. |
//! | `reach` | Sends `ping` and `resolve`, and reads their answers. |
//! | `diagnosis` | The same and the other probes, for someone who looks for a fault. |
//! | `log`, `clock` | Reads the log, by the router's own time. |
//! | `vitals` | Reads the links, DHCP clients, default routes and routing sessions. |
//! | `standard` | Compares those before and after an apply. |
//! | `ailments` | Says which of them are down though they are configured to be up. |
//! | `look` | Looks once at one check. |
//! | `checker` | Repeats that until each check has passed or run out of time. |

mod ailments;
mod checker;
mod clock;
mod diagnosis;
mod log;
mod look;
mod reach;
mod secrets;
mod standard;
mod table;
mod vitals;

pub use ailments::{Ailment, Examination};
pub use checker::{CheckResult, CheckStatus, Checker, Patience};
pub use clock::{CLOCK, Clock};
pub use diagnosis::Diagnosis;
pub use log::{LOG, LogFilter};
pub use reach::{PING_MENU, RESOLVE_MENU};
pub use secrets::DeclaredSecrets;
pub use standard::{Baseline, Changes};
pub use table::{Answer, Question, menu};
