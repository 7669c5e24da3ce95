//! The vars of one router. Each is evaluated when first used, so one can use another whatever their order.

use std::cell::{Cell, OnceCell};

use foldhash::HashMap;
use minijinja::Value;

use super::fault::fault;
use crate::base::text::Printable;
use crate::error::Result;

/// How many vars are evaluated inside one another. A longer chain is taken in pieces, so that the stack stays small.
const MAX_NESTING: usize = 8;

/// Works out the value of a var, and may ask for others meanwhile.
type Compute<'c, Definition> = dyn Fn(&Definition) -> Result<Value> + 'c;

struct Var<Definition> {
    definition: Definition,
    value: OnceCell<Result<Value>>,
    /// Its evaluation has begun and not ended, so meeting it again is a circle.
    is_open: Cell<bool>,
}

pub struct Vars<'a, Definition> {
    by_name: HashMap<&'a str, Var<Definition>>,
    nesting: Cell<usize>,
    /// The var that lay too deep. While this is set, the evaluations above it are being abandoned.
    needed_first: Cell<Option<&'a str>>,
}

impl<'a, Definition> Vars<'a, Definition> {
    /// Of two definitions with one name, the later wins.
    pub fn new(definitions: impl Iterator<Item = (&'a str, Definition)>) -> Self {
        let mut by_name = HashMap::default();
        for (name, definition) in definitions {
            by_name.insert(
                name,
                Var {
                    definition,
                    value: OnceCell::new(),
                    is_open: Cell::new(false),
                },
            );
        }
        Self {
            by_name,
            nesting: Cell::new(0),
            needed_first: Cell::new(None),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.by_name.keys().copied()
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// `None` if there is no such var.
    pub fn get(&self, name: &str, compute: &Compute<Definition>) -> Option<Result<Value>> {
        let (name, var) = self.by_name.get_key_value(name)?;
        if let Some(value) = var.value.get() {
            return Some(value.clone());
        }
        if var.is_open.get() {
            let message = format!(
                "the var `{}` is defined in terms of itself",
                Printable(name)
            );
            return Some(Err(fault(message, "Break the circle.")));
        }
        Some(match self.nesting.get() {
            0 => self.evaluate_in_pieces(var, compute),
            MAX_NESTING => {
                self.needed_first.set(Some(name));
                Err(crate::error::Error::internal(
                    "a var was put off, and never taken up again",
                ))
            }
            _ => self.evaluate(var, compute),
        })
    }

    fn evaluate_in_pieces(
        &self,
        outermost: &Var<Definition>,
        compute: &Compute<Definition>,
    ) -> Result<Value> {
        let mut waiting = Vec::new();
        let mut current = outermost;
        loop {
            let outcome = self.evaluate(current, compute);
            if let Some(name) = self.needed_first.take() {
                current.is_open.set(true);
                waiting.push(current);
                current = &self.by_name[name];
            } else if let Some(var) = waiting.pop() {
                current = var;
            } else {
                return outcome;
            }
        }
    }

    fn evaluate(&self, var: &Var<Definition>, compute: &Compute<Definition>) -> Result<Value> {
        var.is_open.set(true);
        self.nesting.update(|nesting| nesting + 1);
        let outcome = compute(&var.definition);
        self.nesting.update(|nesting| nesting - 1);
        var.is_open.set(false);
        if self.needed_first.get().is_some() {
            return outcome;
        }
        var.value.get_or_init(|| outcome).clone()
    }
}
