//! A state file as it is written, before any expression is evaluated.

pub mod document;
pub mod form;
pub mod module;
mod readable;
pub mod reader;
pub mod redact_source;
