//! A state file as it is written, before any expression is evaluated.

pub mod check;
pub mod document;
pub mod expect;
pub mod form;
pub(super) mod issuance;
pub mod menu;
mod module;
pub mod own;
mod readable;
pub mod reader;
pub mod redact_source;
pub(super) mod secret;
