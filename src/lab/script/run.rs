//! Runs a script. Blocks are kept on a stack of our own, so that a job can stop at a `:delay`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::Value;
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, Version, scalar};
use crate::lab::command::{Command, Trap};
use crate::lab::device::{Device, Session, View};
use crate::model::Fields;
use crate::rsc::{
    self, Argument, Block, Expression, Function, Operator, SEVERITIES, Statement, SyntaxError,
};

/// A lab answers nobody while a script runs, so an endless one is stopped.
const MAX_STEPS: u32 = 1_000_000;
const MAX_LENGTH: usize = 1 << 20;

/// Before this, an unknown parameter stops the whole script from compiling.
const LATE_PARAMETERS: Version = Version::new(7, 23);

#[derive(Clone)]
struct Frame {
    block: Block,
    next: usize,
    locals: BTreeMap<Name, Value>,
    role: Role,
}

#[derive(Clone)]
enum Role {
    Plain,
    Try(Option<Name>, Block),
    Each(Name, std::vec::IntoIter<Value>),
}

#[derive(Clone)]
pub(in crate::lab) struct Job {
    pub session: Session,
    pub output: Vec<u8>,
    /// Why it stopped early.
    pub failure: Option<String>,
    frames: Vec<Frame>,
    steps: u32,
}

/// The row that a `where` is looking at.
type Subject<'a> = Option<&'a dyn Fn(&str) -> Value>;

impl Job {
    /// A script that does not compile makes a job that has already failed.
    pub fn compile(source: &[u8], session: Session, device: &mut Device) -> Self {
        let mut job = Self {
            session,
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
                    (frame.next, frame.locals) = (0, [(name.clone(), item)].into());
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

    fn declare(&mut self, name: &Name, value: Value) {
        if let Some(frame) = self.frames.last_mut() {
            frame.locals.insert(name.clone(), value);
        }
    }

    fn unwind(&mut self, failure: String) {
        while let Some(frame) = self.frames.pop() {
            if let Role::Try(name, handler) = frame.role {
                self.enter(&handler, Role::Plain);
                return name
                    .into_iter()
                    .for_each(|name| self.declare(&name, Value::Text(failure.as_str().into())));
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
                let block = if self.holds(condition, device)? {
                    Some(then)
                } else {
                    otherwise.as_ref()
                };
                block
                    .into_iter()
                    .for_each(|block| self.enter(block, Role::Plain));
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
                    self.frames
                        .last_mut()
                        .into_iter()
                        .for_each(|frame| frame.next -= 1);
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
    ) -> Result<Value, String> {
        expression.map_or(Ok(Value::Nil), |expression| {
            self.evaluate(expression, device, None)
        })
    }

    fn holds(&mut self, condition: &Expression, device: &mut Device) -> Result<bool, String> {
        match self.evaluate(condition, device, None)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err("Script Error: conditional is not boolean".into()),
        }
    }

    fn variable<'a>(&'a mut self, name: &str, device: &'a mut Device) -> Option<&'a mut Value> {
        self.frames
            .iter_mut()
            .rev()
            .find_map(|frame| frame.locals.get_mut(name))
            .or(device.globals.get_mut(name))
    }

    fn evaluate(
        &mut self,
        expression: &Expression,
        device: &mut Device,
        row: Subject,
    ) -> Result<Value, String> {
        let mut each = |parts: &[Expression]| {
            parts
                .iter()
                .map(|part| self.evaluate(part, device, row))
                .collect::<Result<Vec<_>, _>>()
        };
        Ok(match expression {
            Expression::Word(word) => Value::literal(word.as_bytes()),
            Expression::Quoted(text) => Value::Text(text.clone()),
            Expression::Variable(name) => self.variable(name, device).cloned().unwrap_or_default(),
            Expression::Field(name) => row.map(|field| field(name)).unwrap_or_default(),
            Expression::Interpolated(parts) => concatenate(&each(parts)?)?,
            Expression::Array(items) => Value::Array(bounded(
                each(items)?.into_iter().flat_map(Value::items).collect(),
            )?),
            Expression::Not(inner) => Value::Bool(!self.evaluate(inner, device, row)?.is_true()),
            Expression::Chain(first, rest) => {
                let mut left = self.evaluate(first, device, row)?;
                for (operator, right) in rest {
                    left = operate(left, *operator, self.evaluate(right, device, row)?)?;
                }
                left
            }
            Expression::Function(function, arguments, position) => {
                let arguments = each(arguments)?;
                self.function(*function, &arguments, device)
                    .map_err(|words| {
                        format!("{words} (:{}; line {})", function.name(), position.line)
                    })?
            }
            Expression::Command(command) => self.call(command, device)?,
            Expression::Opaque(_) => return Err("syntax error".into()),
        })
    }

    fn function(
        &mut self,
        function: Function,
        arguments: &[Value],
        device: &mut Device,
    ) -> Result<Value, String> {
        let first = arguments.first().unwrap_or(&Value::Nil);
        let text = first.text();
        let index = |at: usize| {
            arguments
                .get(at)
                .and_then(Value::number)
                .and_then(|n| usize::try_from(n).ok())
        };
        let number = |size: usize| Value::Number(size.try_into().unwrap_or(i64::MAX));
        let span = |length: usize| {
            let start = index(1)?;
            Some(start..index(2).unwrap_or(start.saturating_add(1)).min(length))
        };
        Ok(match (function, first) {
            (Function::Put, _) => {
                self.output.extend([text.as_bytes(), b"\r\n"].concat());
                self.output = bounded(std::mem::take(&mut self.output))?;
                Value::Nil
            }
            (Function::Error, _) => return Err(text.lossy().into()),
            (Function::Len, Value::Array(items)) => number(items.len()),
            (Function::Len, _) => number(text.as_bytes().len()),
            (Function::Pick, Value::Array(items)) => {
                match span(items.len()).and_then(|span| items.get(span)) {
                    Some([item]) if arguments.len() == 2 => item.clone(),
                    Some(items) if arguments.len() > 2 => Value::Array(items.to_vec()),
                    _ => Value::Nil,
                }
            }
            (Function::Pick, _) => {
                let part = span(text.as_bytes().len()).and_then(|span| text.as_bytes().get(span));
                Value::Text(part.unwrap_or_default().into())
            }
            (Function::Find, _) if let Some(wanted) = arguments.get(1) => match first {
                Value::Array(items) => items.iter().position(|item| item.equals(wanted)),
                _ => bstr::ByteSlice::find(text.as_bytes(), wanted.text().as_bytes()),
            }
            .map_or(Value::Nil, number),
            // RouterOS returns a mistake as text. The lab cannot call the code that it would return otherwise.
            (Function::Parse, _) => match compile(text.as_bytes(), device, true) {
                Ok(_) => Value::Text("(code)".into()),
                Err(mistake) => Value::Text(mistake.to_string().into()),
            },
            (Function::TypeOf, _) => Value::Text(first.type_name().into()),
            (Function::ToStr | Function::ToId, _) => Value::Text(text),
            (Function::ToNum, _) => first.number().map_or(Value::Nil, Value::Number),
            (Function::ToArray, Value::Array(_)) => first.clone(),
            (Function::ToArray, _) => {
                Value::Array(text.items().map(|item| Value::Text(item.into())).collect())
            }
            _ => Value::Nil,
        })
    }

    fn call(&mut self, call: &rsc::Command, device: &mut Device) -> Result<Value, String> {
        let failed = |trap: Trap| {
            let words = match trap {
                Trap::Missing(mut names) => {
                    names.sort_by_key(|name| name != "name");
                    format!(
                        "Script Error: missing value(s) of argument(s) {}",
                        names.join(" ")
                    )
                }
                other => other.message(),
            };
            format!(
                "{words} ({}/{}; line {})",
                call.menu, call.verb, call.position.line
            )
        };
        if call.verb.is_empty() {
            return Ok(Value::Nil);
        }
        let menu = device.menu_with(&call.menu, &call.verb).map_err(failed)?;
        let arguments = self.arguments(call, &menu, device)?;
        let command = Command::new(&call.menu, &call.verb, arguments);
        if let Some(words) = device.faults.in_script(&command) {
            return Err(failed(Trap::Says(words)));
        }
        let arguments = &command.arguments;
        if !command.is_write() && !SEVERITIES.contains(&call.verb.as_str()) {
            self.session.need("read").map_err(failed)?;
        }
        match call.verb.as_str() {
            "find" => self.find(call, &menu, device).map(Value::Array),
            "print" if arguments.get("count-only").is_some() => {
                let found = Value::Array(self.find(call, &menu, device)?);
                self.function(Function::Len, &[found], device)
            }
            "print" => Err(failed(Trap::says(
                "failure: the lab prints only with count-only",
            ))),
            "get" => {
                let (row, name) = (
                    device.target(&menu, arguments).map_err(failed)?,
                    arguments.str("value-name"),
                );
                Ok(field(
                    &menu,
                    name,
                    View::of(device, &menu, &self.session).value_in_script(&row, name),
                ))
            }
            // A `find` that found nothing makes a command that does nothing.
            _ if arguments.get("numbers").is_some_and(Text::is_empty) => Ok(Value::Nil),
            _ => Ok(device
                .run(&command, &self.session)
                .map_err(failed)?
                .ret
                .map_or(Value::Nil, Value::Text)),
        }
    }

    /// Unnamed arguments take their verb's usual names. Any left over are flags.
    fn arguments(
        &mut self,
        call: &rsc::Command,
        menu: &Menu,
        device: &mut Device,
    ) -> Result<Fields, String> {
        let mut arguments = Fields::default();
        let mut unnamed = Vec::new();
        for argument in &call.arguments {
            match argument {
                Argument::Named(name, value) => {
                    arguments.set(name.clone(), self.argument(value, device)?)
                }
                Argument::Unset(name) => arguments.set(format!("!{name}"), ""),
                Argument::Unnamed(value) => unnamed.push(self.argument(value, device)?),
            }
        }
        let usual: &[&str] = match call.verb.as_str() {
            "add" | "print" => &[],
            "move" => &["numbers", "destination"],
            "get" | "unset" => &["numbers", "value-name"],
            "comment" => &["numbers", "comment"],
            verb if SEVERITIES.contains(&verb) => &["message"],
            _ => &["numbers"],
        };
        let mut names = usual.to_vec();
        names.retain(|name| {
            arguments.get(name).is_none() && (*name != "numbers" || menu.kind != Kind::Settings)
        });
        let mut names = names.into_iter();
        for text in unnamed {
            match names.next() {
                Some(name) => arguments.set(name, text),
                None => arguments.set(text.lossy(), ""),
            }
        }
        Ok(arguments)
    }

    /// A command takes a bare word as it is typed: `007` stays `007`.
    fn argument(&mut self, value: &Expression, device: &mut Device) -> Result<Text, String> {
        match value {
            Expression::Word(word) => Ok(word.clone()),
            _ => Ok(self.evaluate(value, device, None)?.argument()),
        }
    }

    fn find(
        &mut self,
        call: &rsc::Command,
        menu: &Menu,
        device: &mut Device,
    ) -> Result<Vec<Value>, String> {
        let mut names = Vec::new();
        call.filter
            .iter()
            .for_each(|filter| fields_in(filter, &mut names));
        // Read first: the filter may itself run commands.
        let view = View::of(device, menu, &self.session);
        let read = |row| {
            names
                .iter()
                .filter_map(|name| Some((*name, view.value_in_script(row, name)?)))
                .collect()
        };
        let rows: Vec<(_, Fields)> = device
            .rows(&menu.path)
            .map(|row| (row.id, read(row)))
            .collect();
        drop(view);
        let mut found = Vec::new();
        for (id, fields) in rows {
            let row = |name: &str| field(menu, name, fields.get(name).cloned());
            let verdict = call
                .filter
                .as_ref()
                .map(|filter| self.evaluate(filter, device, Some(&row)))
                .transpose()?;
            if verdict.is_none_or(|verdict| verdict.is_true()) {
                found.push(Value::Text(id.into()));
            }
        }
        Ok(found)
    }
}

fn field(menu: &Menu, name: &str, text: Option<Text>) -> Value {
    Value::of_field(text, menu.field(name))
}

fn fields_in<'a>(filter: &'a Expression, names: &mut Vec<&'a str>) {
    match filter {
        Expression::Field(name) => names.push(name),
        Expression::Not(inner) => fields_in(inner, names),
        Expression::Chain(first, rest) => {
            fields_in(first, names);
            rest.iter()
                .for_each(|(_, operand)| fields_in(operand, names));
        }
        _ => {}
    }
}

/// A script with a mistake anywhere runs nowhere.
fn compile(
    source: &[u8],
    device: &mut Device,
    checks_parameters: bool,
) -> Result<Block, SyntaxError> {
    let parsed = rsc::parse(source)?;
    for command in &parsed.commands {
        check(command, device, checks_parameters)?;
    }
    Ok(parsed.script.0.into())
}

/// What RouterOS finds wrong with a command while it compiles.
fn check(
    call: &rsc::Command,
    device: &mut Device,
    checks_parameters: bool,
) -> Result<(), SyntaxError> {
    let fail = |message: String| {
        Err(SyntaxError {
            message,
            position: call.position,
        })
    };
    let menu = match device.menu_with(&call.menu, &call.verb) {
        Ok(menu) => menu,
        Err(Trap::NoMenu(word)) => return fail(format!("bad command name {word}")),
        Err(_) if call.verb.is_empty() => return Ok(()),
        Err(_) => return fail(format!("bad command name {}", call.verb)),
    };
    if checks_parameters && matches!(call.verb.as_str(), "add" | "set") {
        let known = device.parameters(&menu, &call.verb);
        for argument in &call.arguments {
            if let Argument::Named(name, _) | Argument::Unset(name) = argument
                && !known.contains(name.as_str())
            {
                return fail("expected end of command".into());
            }
        }
    }
    Ok(())
}

fn concatenate(parts: &[Value]) -> Result<Value, String> {
    let bytes: Vec<u8> = parts
        .iter()
        .flat_map(|part| part.text().as_bytes().to_vec())
        .collect();
    Ok(Value::Text(bounded(bytes)?.into()))
}

/// Stops a script that doubles a value until memory runs out.
fn bounded<T>(items: Vec<T>) -> Result<Vec<T>, String> {
    if items.len() > MAX_LENGTH {
        Err("Script Error: value is too long".into())
    } else {
        Ok(items)
    }
}

fn operate(left: Value, operator: Operator, right: Value) -> Result<Value, String> {
    let cannot = |verb| {
        format!(
            "Script Error: cannot {verb} {} and {}",
            left.type_name(),
            right.type_name()
        )
    };
    let order = |wanted: fn(Ordering) -> bool| {
        left.order(&right)
            .map(wanted)
            .ok_or_else(|| cannot("compare"))
    };
    let sum = |combine: fn(i64, i64) -> Option<i64>| {
        combine(left.number()?, right.number()?).map(Value::Number)
    };
    Ok(Value::Bool(match operator {
        Operator::Or => left.is_true() || right.is_true(),
        Operator::And => left.is_true() && right.is_true(),
        Operator::Equal => left.equals(&right),
        Operator::NotEqual => !left.equals(&right),
        Operator::Less => order(Ordering::is_lt)?,
        Operator::Greater => order(Ordering::is_gt)?,
        Operator::LessOrEqual => order(Ordering::is_le)?,
        Operator::GreaterOrEqual => order(Ordering::is_ge)?,
        Operator::Add => return sum(i64::checked_add).ok_or_else(|| cannot("add")),
        Operator::Subtract => return sum(i64::checked_sub).ok_or_else(|| cannot("subtract")),
        Operator::Concatenate => return concatenate(&[left, right]),
        Operator::Append => {
            return Ok(Value::Array(bounded(
                [left.items(), right.items()].concat(),
            )?));
        }
    }))
}
