//! Runs the part of RouterOS's scripting language that configuration scripts use.

mod run;
mod value;

pub(super) use run::Job;
pub(super) use value::Value;
