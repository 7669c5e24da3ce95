//! Runs the part of RouterOS's scripting language that configuration scripts use.
//!
//! A *job* is one running script. It belongs to the router, which resumes it after each `:delay`.

mod commands;
mod compile;
mod evaluate;
mod job;
mod run;
mod value;

pub(super) use job::Job;
pub(super) use value::ScriptValue;
