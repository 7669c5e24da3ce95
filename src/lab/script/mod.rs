//! The part of RouterOS's scripting language that configuration scripts use.

mod parse;
mod run;
mod tree;
mod value;

pub(super) use run::Job;
pub(super) use value::Value;
