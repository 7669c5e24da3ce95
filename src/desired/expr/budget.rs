//! How much work the expressions of one router may do.
//!
//! Work is counted in *steps*, and never timed, so a state is accepted or refused alike on every machine. Looking at a
//! value takes one step. Making one takes a step for every four bytes that it occupies, which bounds memory too.

use std::cell::Cell;

use minijinja::Value;

use super::value::{List, weight};
use crate::error::{Code, Error, Result};

const BYTES_PER_STEP: usize = 4;
/// For one more place in a list.
const STEPS_PER_ITEM: usize = 8;

#[derive(Clone, Copy)]
pub struct Limits {
    steps: usize,
    text_bytes: usize,
    each_items: usize,
}

impl Limits {
    pub const OF_FILES: Self = Self {
        steps: 100_000_000,
        text_bytes: 256 << 20,
        each_items: 2_000_000,
    };
    /// An inline state shares a server with other callers, and has no feeds to read.
    pub const INLINE: Self = Self {
        steps: 5_000_000,
        text_bytes: 16 << 20,
        each_items: 100_000,
    };
}

pub struct Budget {
    limits: Limits,
    steps: Cell<usize>,
    text_bytes: Cell<usize>,
    each_items: Cell<usize>,
}

/// Adds `amount` to `counter`, and says whether it is still within `limit`.
fn add(counter: &Cell<usize>, amount: usize, limit: usize) -> bool {
    counter.set(counter.get().saturating_add(amount));
    counter.get() <= limit
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            steps: Cell::new(0),
            text_bytes: Cell::new(0),
            each_items: Cell::new(0),
        }
    }

    /// From here on, everything would fail for the same reason.
    pub fn is_spent(&self) -> bool {
        self.steps.get() > self.limits.steps
            || self.text_bytes.get() > self.limits.text_bytes
            || self.each_items.get() > self.limits.each_items
    }

    #[cfg(test)]
    pub fn steps_taken(&self) -> usize {
        self.steps.get()
    }

    pub fn take_steps(&self, steps: usize) -> Result<()> {
        if add(&self.steps, steps, self.limits.steps) {
            return Ok(());
        }
        let message = format!(
            "the expressions of one router take more than {} steps",
            self.limits.steps
        );
        let remedy = "Look for a long list that is built or searched again for each item of an `$each`. \
                      `in` and `selectattr(NAME, \"eq\", VALUE)` find items without a search.";
        Err(Error::new(Code::LimitExceeded, message, remedy))
    }

    /// Pays for going through `value` and all that it holds.
    pub fn read(&self, value: &Value) -> Result<()> {
        self.take_steps(weight(value))
    }

    /// Pays for a new list of this many items.
    pub fn make_items(&self, count: usize) -> Result<()> {
        self.take_steps(count.saturating_mul(STEPS_PER_ITEM))
    }

    /// Pays for a new text or list, but not for the items, which it shares with other lists.
    pub fn make(&self, value: &Value) -> Result<()> {
        match List::inside(value) {
            Some(list) => self.make_items(list.items.len()),
            None => self.take_steps(value.as_str().map_or(0, str::len) / BYTES_PER_STEP),
        }
    }

    /// Pays for text that goes into a field.
    pub fn yield_text(&self, bytes: usize) -> Result<()> {
        if add(&self.text_bytes, bytes, self.limits.text_bytes) {
            return Ok(());
        }
        let message = format!(
            "expressions yield more than {} MiB of text for one router",
            self.limits.text_bytes >> 20
        );
        Err(Error::new(
            Code::LimitExceeded,
            message,
            "Check the `$each` lists and the values that they repeat.",
        ))
    }

    /// Pays for the rows of an `$each`, which have `fields` fields each.
    pub fn repeat_row(&self, items: usize, fields: usize) -> Result<()> {
        if !add(&self.each_items, items, self.limits.each_items) {
            let message = format!(
                "the `$each` lists of one router have more than {} items",
                self.limits.each_items
            );
            return Err(Error::new(
                Code::LimitExceeded,
                message,
                "Use shorter lists.",
            ));
        }
        self.make_items(items.saturating_mul(fields))
    }
}
