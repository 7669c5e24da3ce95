//! Remembers what was last computed from a list or a mapping.
//!
//! `data("users.csv") | selectattr("active") | sort(attribute="name")` is evaluated for every router, and perhaps for
//! every item of an `$each`. The file's list is shared, so it remembers the result of `selectattr`. That result is then
//! shared too, and remembers the result of `sort`. Values never change, so nothing here can go stale.

use std::fmt::Write;

use minijinja::Value;

use super::cache::Memo;
use super::value::{List, Record, weight};
use crate::error::Result;

/// Below this weight, computing again is cheaper than remembering.
const HEAVY: usize = 64;

/// The memo of a list or a mapping that is heavy enough to have one.
fn memo_of(value: &Value) -> Option<&Memo> {
    if weight(value) < HEAVY {
        return None;
    }
    match List::inside(value) {
        Some(list) => Some(list.memo()),
        None => Some(value.downcast_object_ref::<Record>()?.memo()),
    }
}

impl Memo {
    pub fn get_or(
        &self,
        operation: &str,
        arguments: &[Value],
        compute: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let mut key = operation.to_owned();
        for argument in arguments {
            if !describe(argument, &mut key) {
                return compute();
            }
        }
        if let Some(result) = self.recall(&key) {
            return Ok(result);
        }
        let result = compute()?;
        // An owner that held itself would never be freed.
        let is_owner = memo_of(&result).is_some_and(|memo| memo.id == self.id);
        if !is_owner {
            self.keep(key, result.clone());
        }
        Ok(result)
    }
}

/// Appends what tells `value` from every other value. False if there is no short way to say it.
fn describe(value: &Value, key: &mut String) -> bool {
    if let Some(memo) = memo_of(value) {
        return write!(key, " #{}", memo.id).is_ok();
    }
    if let Some(list) = List::inside(value) {
        key.push_str(" [");
        let is_described = list.items.iter().all(|item| describe(item, key));
        key.push(']');
        return is_described;
    }
    if value.is_kwargs() {
        return value.try_iter().into_iter().flatten().all(|name| {
            let _ = write!(key, " {name}=");
            value
                .get_item(&name)
                .is_ok_and(|argument| describe(&argument, key))
        });
    }
    match value.as_str() {
        _ if weight(value) >= HEAVY || value.as_object().is_some() => false,
        Some(text) => write!(key, " {}:{text}", text.len()).is_ok(),
        None => write!(key, " ({value})").is_ok(),
    }
}

/// The result of `compute`, which must depend on nothing but the other three.
pub fn remembered(
    operand: &Value,
    operation: &str,
    arguments: &[Value],
    compute: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    match memo_of(operand) {
        Some(memo) => memo.get_or(operation, arguments, compute),
        None => compute(),
    }
}
