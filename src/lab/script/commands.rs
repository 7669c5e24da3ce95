//! The commands of menus, as a script runs them.

use super::job::Job;
use super::value::ScriptValue;
use crate::base::text::Text;
use crate::catalog::{Kind, Menu};
use crate::lab::command::{Command, Trap};
use crate::lab::device::{Device, View};
use crate::model::Fields;
use crate::rsc::{self, Argument, Expression, Function, SEVERITIES};

impl Job {
    pub(super) fn call(
        &mut self,
        call: &rsc::Command,
        device: &mut Device,
    ) -> Result<ScriptValue, String> {
        let failed = |trap| failure(call, trap);
        if call.verb.is_empty() {
            return Ok(ScriptValue::Nil);
        }
        let menu = device.menu_with(&call.menu, &call.verb).map_err(failed)?;
        let arguments = self.arguments(call, &menu, device)?;
        let command = Command::new(&call.menu, &call.verb, arguments);
        if let Some(words) = device.faults.in_script(&command) {
            return Err(failed(Trap::Says(words)));
        }
        let arguments = &command.arguments;
        if !command.is_write() && !SEVERITIES.contains(&call.verb.as_str()) {
            self.caller.need("read").map_err(failed)?;
        }
        match call.verb.as_str() {
            "find" => self.find(call, &menu, device).map(ScriptValue::Array),
            "print" if arguments.get("count-only").is_some() => {
                let found = ScriptValue::Array(self.find(call, &menu, device)?);
                self.function(Function::Len, &[found], device)
            }
            "print" => Err(failed(Trap::says(
                "failure: the lab prints only with count-only",
            ))),
            "get" => {
                let row = device.target(&menu, arguments).map_err(failed)?;
                let name = arguments.str("value-name");
                Ok(field(
                    &menu,
                    name,
                    View::new(device, &menu, &self.caller).value_in_script(&row, name),
                ))
            }
            // A `find` that found nothing makes a command that does nothing.
            _ if arguments.get("numbers").is_some_and(Text::is_empty) => Ok(ScriptValue::Nil),
            _ => Ok(device
                .run(&command, &self.caller)
                .map_err(failed)?
                .ret
                .map_or(ScriptValue::Nil, ScriptValue::Text)),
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
    ) -> Result<Vec<ScriptValue>, String> {
        let mut names = Vec::new();
        if let Some(filter) = &call.filter {
            fields_in(filter, &mut names);
        }
        // Read first: the filter may itself run commands.
        let view = View::new(device, menu, &self.caller);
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
                found.push(ScriptValue::Text(id.into()));
            }
        }
        Ok(found)
    }
}

/// A trap as a script reports it.
fn failure(call: &rsc::Command, trap: Trap) -> String {
    let words = match trap {
        Trap::Missing(mut names) => {
            names.sort_by_cached_key(|name| name != "name");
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
}

fn field(menu: &Menu, name: &str, text: Option<Text>) -> ScriptValue {
    ScriptValue::of_field(text, menu.field(name))
}

fn fields_in<'a>(filter: &'a Expression, names: &mut Vec<&'a str>) {
    match filter {
        Expression::Field(name) => names.push(name),
        Expression::Not(inner) => fields_in(inner, names),
        Expression::Chain(first, rest) => {
            fields_in(first, names);
            for (_, operand) in rest {
                fields_in(operand, names);
            }
        }
        _ => {}
    }
}
