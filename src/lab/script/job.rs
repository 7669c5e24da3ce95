//! A running script as data. Its blocks are on a stack of our own, so that it can stop at a `:delay`.

use std::collections::BTreeMap;

use super::value::ScriptValue;
use crate::base::text::Name;
use crate::lab::caller::Caller;
use crate::rsc::Block;

/// A block that is being run.
#[derive(Clone)]
pub(super) struct Frame {
    pub(super) block: Block,
    pub(super) next: usize,
    pub(super) locals: BTreeMap<Name, ScriptValue>,
    pub(super) role: Role,
}

#[derive(Clone)]
pub(super) enum Role {
    Plain,
    /// The body of a `:do`, with the variable for the error and the handler.
    Try(Option<Name>, Block),
    /// The body of a `:foreach`, with its variable and the items still to come.
    Each(Name, std::vec::IntoIter<ScriptValue>),
}

#[derive(Clone)]
pub struct Job {
    pub caller: Caller,
    pub output: Vec<u8>,
    /// Why it stopped early.
    pub failure: Option<String>,
    pub(super) frames: Vec<Frame>,
    pub(super) steps: u32,
}
