//! What a reader sees of a plan.

pub mod messages;
pub mod secrets;
pub mod view;
