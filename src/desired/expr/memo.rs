//! Remembers what was last computed from a list or a mapping.
//!
//! `data("users.csv") | selectattr("active") | sort(attribute="name")` is evaluated for every router, and perhaps for
//! every item of an `$each`. The file's list is shared, so it remembers the result of `selectattr`. That result is then
//! shared too, and remembers the result of `sort`. Values never change, so nothing here can go stale.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use minijinja::Value;

use super::value::{List, Record, weight};
use crate::base::mutex::lock;
use crate::error::Result;

/// Results that differ for each item, as those of a lookup do, pass through and are forgotten.
const REMEMBERED: usize = 16;
/// Below this weight, computing again is cheaper than remembering.
const HEAVY: usize = 64;

#[derive(Debug)]
pub struct Memo {
    /// Stands for the owner where that is an argument. Unlike an address, it is never used again.
    id: u64,
    /// The latest to be used is first.
    results: Mutex<VecDeque<(String, Value)>>,
}

impl Default for Memo {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            results: Mutex::default(),
        }
    }
}

impl Memo {
    fn of(value: &Value) -> Option<&Self> {
        if weight(value) < HEAVY {
            return None;
        }
        match List::of(value) {
            Some(list) => Some(list.memo()),
            None => Some(value.downcast_object_ref::<Record>()?.memo()),
        }
    }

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
        let is_owner = Self::of(&result).is_some_and(|memo| memo.id == self.id);
        if !is_owner {
            let mut results = lock(&self.results);
            results.truncate(REMEMBERED - 1);
            results.push_front((key, result.clone()));
        }
        Ok(result)
    }

    fn recall(&self, key: &str) -> Option<Value> {
        let mut results = lock(&self.results);
        let position = results.iter().position(|(known, _)| known == key)?;
        let entry = results.remove(position)?;
        let result = entry.1.clone();
        results.push_front(entry);
        Some(result)
    }
}

/// Appends what tells `value` from every other value. False if there is no short way to say it.
fn describe(value: &Value, key: &mut String) -> bool {
    if let Some(memo) = Memo::of(value) {
        return write!(key, " #{}", memo.id).is_ok();
    }
    if let Some(list) = List::of(value) {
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
    match Memo::of(operand) {
        Some(memo) => memo.get_or(operation, arguments, compute),
        None => compute(),
    }
}
