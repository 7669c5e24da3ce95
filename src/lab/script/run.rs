//! Runs a script's statements, one at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::compile::compile;
use super::job::{Frame, Job, Role};
use super::value::ScriptValue;
use crate::base::text::Name;
use crate::catalog::{Version, scalar};
use crate::lab::caller::Caller;
use crate::lab::device::Device;
use crate::rsc::{Block, Expression, Statement};

/// A lab answers nobody while a script runs, so an endless one is stopped.
const MAX_STEPS: u32 = 1_000_000;

/// Before this, an unknown parameter stops the whole script from compiling.
const LATE_PARAMETERS: Version = Version::new(7, 23);

impl Job {
    /// A script that does not compile makes a job that has already failed.
    pub fn compile(source: &[u8], caller: Caller, device: &mut Device) -> Self {
        let mut job = Self {
            caller,
            output: Vec::new(),
            failure: None,
            frames: Vec::new(),
            steps: 0,
        };
        let checks_parameters = device.version() < LATE_PARAMETERS;
        match compile(source, device, checks_parameters) {
            Ok(block) => job.enter(&block, Role::Plain),
            Err(failure) => job.failure = Some(failure.to_string()),
        }
        job
    }

    /// Runs to the end, or to a `:delay`, whose length it returns.
    pub fn resume(&mut self, device: &mut Device) -> Option<Duration> {
        while let Some(frame) = self.frames.last_mut() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                self.frames.clear();
                self.failure = Some("interrupted".into());
                break;
            }
            let block = Arc::clone(&frame.block);
            let Some(statement) = block.get(frame.next) else {
                if let Role::Each(name, items) = &mut frame.role
                    && let Some(item) = items.next()
                {
                    frame.next = 0;
                    frame.locals = [(name.clone(), item)].into();
                } else {
                    self.frames.pop();
                }
                continue;
            };
            frame.next += 1;
            match self.step(statement, device) {
                Ok(None) => {}
                Ok(delay) => return delay,
                Err(failure) => self.unwind(failure),
            }
        }
        None
    }

    fn enter(&mut self, block: &Block, role: Role) {
        // A loop starts at its end, where it takes the next item.
        let next = if matches!(role, Role::Each(..)) {
            block.len()
        } else {
            0
        };
        self.frames.push(Frame {
            block: Arc::clone(block),
            next,
            locals: BTreeMap::new(),
            role,
        });
    }

    fn declare(&mut self, name: &Name, value: ScriptValue) {
        if let Some(frame) = self.frames.last_mut() {
            frame.locals.insert(name.clone(), value);
        }
    }

    /// Leaves blocks until one of them handles the failure.
    fn unwind(&mut self, failure: String) {
        while let Some(frame) = self.frames.pop() {
            if let Role::Try(name, handler) = frame.role {
                self.enter(&handler, Role::Plain);
                if let Some(name) = name {
                    self.declare(&name, ScriptValue::Text(failure.as_str().into()));
                }
                return;
            }
        }
        self.failure = Some(failure);
    }

    fn step(
        &mut self,
        statement: &Statement,
        device: &mut Device,
    ) -> Result<Option<Duration>, String> {
        match statement {
            Statement::Run(expression) => drop(self.evaluate(expression, device, None)?),
            Statement::Block(block) => self.enter(block, Role::Plain),
            Statement::Local(name, value) => {
                let value = self.evaluate_or_nil(value.as_ref(), device)?;
                self.declare(name, value);
            }
            Statement::Global(name, None) => drop(device.globals.entry(name.clone()).or_default()),
            Statement::Global(name, Some(value)) => {
                let value = self.evaluate(value, device, None)?;
                device.globals.insert(name.clone(), value);
            }
            Statement::Set(name, value) => {
                let value = self.evaluate_or_nil(value.as_ref(), device)?;
                *self
                    .variable(name, device)
                    .ok_or_else(|| format!("no such variable {name}"))? = value;
            }
            Statement::If {
                condition,
                then,
                otherwise,
            } => {
                if self.holds(condition, device)? {
                    self.enter(then, Role::Plain);
                } else if let Some(otherwise) = otherwise {
                    self.enter(otherwise, Role::Plain);
                }
            }
            Statement::Try {
                body,
                error,
                handler,
            } => self.enter(body, Role::Try(error.clone(), Arc::clone(handler))),
            Statement::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.evaluate(items, device, None)?.items();
                self.enter(body, Role::Each(variable.clone(), items.into_iter()));
            }
            Statement::While { condition, body } => {
                if self.holds(condition, device)? {
                    // After the body, this same statement is next.
                    if let Some(frame) = self.frames.last_mut() {
                        frame.next -= 1;
                    }
                    self.enter(body, Role::Plain);
                }
            }
            Statement::Delay(length) => {
                let length = scalar::duration(&self.evaluate(length, device, None)?.text().lossy());
                return length
                    .map(Some)
                    .ok_or_else(|| "invalid time value for argument delay-time".into());
            }
        }
        Ok(None)
    }

    fn evaluate_or_nil(
        &mut self,
        expression: Option<&Expression>,
        device: &mut Device,
    ) -> Result<ScriptValue, String> {
        expression.map_or(Ok(ScriptValue::Nil), |expression| {
            self.evaluate(expression, device, None)
        })
    }

    fn holds(&mut self, condition: &Expression, device: &mut Device) -> Result<bool, String> {
        match self.evaluate(condition, device, None)? {
            ScriptValue::Bool(truth) => Ok(truth),
            _ => Err("Script Error: conditional is not boolean".into()),
        }
    }

    pub(super) fn variable<'a>(
        &'a mut self,
        name: &str,
        device: &'a mut Device,
    ) -> Option<&'a mut ScriptValue> {
        self.frames
            .iter_mut()
            .rev()
            .find_map(|frame| frame.locals.get_mut(name))
            .or(device.globals.get_mut(name))
    }
}
