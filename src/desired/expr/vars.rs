//! The vars of one router. Each is evaluated when first used, so one can use another whatever their order.

use std::cell::{Cell, OnceCell};
use std::path::Path;

use foldhash::HashMap;
use minijinja::Value;

use super::value::{check_depth, from_json};
use super::{Context, Scope, Tree, fault};
use crate::base::text::Printable;
use crate::error::Result;

/// How many vars are evaluated inside one another. A longer chain is taken in pieces, so that the stack stays small.
const MAX_NESTING: usize = 8;

pub enum Definition<'a> {
    OfRouter(&'a serde_json::Value),
    /// With the folder of its file.
    OfFile(&'a Tree, &'a Path),
}

struct Var<'a> {
    definition: Definition<'a>,
    value: OnceCell<Result<Value>>,
    /// Its evaluation has begun and not ended, so meeting it again is a circle.
    is_open: Cell<bool>,
}

pub struct Vars<'a> {
    by_name: HashMap<&'a str, Var<'a>>,
    nesting: Cell<usize>,
    /// The var that lay too deep. While this is set, the evaluations above it are being abandoned.
    needed_first: Cell<Option<&'a str>>,
}

impl<'a> Vars<'a> {
    /// Of two definitions with one name, the later wins.
    pub fn new(definitions: impl Iterator<Item = (&'a str, Definition<'a>)>) -> Self {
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

    /// `None` if there is no such var.
    pub fn get(&self, name: &str, context: &Context) -> Option<Result<Value>> {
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
            0 => self.evaluate_in_pieces(var, context),
            MAX_NESTING => {
                self.needed_first.set(Some(name));
                Err(crate::error::Error::internal(
                    "a var was put off, and never taken up again",
                ))
            }
            _ => self.evaluate(var, context),
        })
    }

    fn evaluate_in_pieces(&self, outermost: &Var<'a>, context: &Context) -> Result<Value> {
        let mut waiting = Vec::new();
        let mut current = outermost;
        loop {
            let outcome = self.evaluate(current, context);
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

    fn evaluate(&self, var: &Var<'a>, context: &Context) -> Result<Value> {
        var.is_open.set(true);
        self.nesting.update(|nesting| nesting + 1);
        let outcome = match var.definition {
            Definition::OfRouter(json) => Ok(from_json(json)),
            Definition::OfFile(tree, folder) => tree
                .value(&Scope {
                    context,
                    folder,
                    item: None,
                })
                .and_then(check_depth),
        };
        self.nesting.update(|nesting| nesting - 1);
        var.is_open.set(false);
        if self.needed_first.get().is_some() {
            return outcome;
        }
        var.value.get_or_init(|| outcome).clone()
    }
}
