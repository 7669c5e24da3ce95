//! Steps as RouterOS scripts.
//!
//! `command` writes one step as one command, and leaves open how its rows are named. There are two ways:
//!
//! - `sent` names them by id. An apply sends such a script to run many steps in one request, as for a cut-over.
//! - `printed` finds them by their contents. People run such a script by hand, perhaps days later.
//!
//! The script that takes steps back blindly is the guard's, and is written in `plan::guard`.

mod as_planned;
mod command;
pub(super) mod printed;
pub(crate) mod sent;
