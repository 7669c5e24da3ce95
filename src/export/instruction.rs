//! A parsed command as an instruction: its menu, its verb, the rows that it picks and the values that it gives.

use crate::base::text::{Name, Printable, Text};
use crate::catalog::{self, Kind, Menu, Type};
use crate::error::Span;
use crate::model::Fields;
use crate::rsc::{Argument, Command, Expression, Operator, is_field_name};

const MOST_FIELDS: usize = 1000;
const LONGEST_FIELD_NAME: usize = 99;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Add,
    Set,
    Remove,
}

/// Which rows a command is about.
pub enum Pick {
    /// `[ find a=b ]`.
    Find(Fields),
    /// Names, numbers or ids, with commas between them.
    Listed(Text),
}

pub struct Instruction {
    pub place: Span,
    pub path: Name,
    pub verb: Verb,
    pub pick: Option<Pick>,
    /// From `place-before`.
    pub before: Option<Pick>,
    pub fields: Fields,
    pub unset: Vec<Name>,
}

impl Instruction {
    pub fn new(place: &Span, path: Name, verb: Verb, fields: Fields) -> Self {
        Self {
            place: place.clone(),
            path,
            verb,
            pick: None,
            before: None,
            fields,
            unset: Vec::new(),
        }
    }

    /// What `command` does in the menu `path`, or why it cannot be followed. The reason never repeats a value.
    pub fn read(command: &Command, path: &Name, place: &Span) -> Result<Self, String> {
        let (verb, fields) = match command.verb.as_str() {
            "add" => (Verb::Add, Fields::default()),
            "set" => (Verb::Set, Fields::default()),
            "remove" => (Verb::Remove, Fields::default()),
            "enable" => (Verb::Set, [("disabled", "no")].into()),
            "disable" => (Verb::Set, [("disabled", "yes")].into()),
            other => return Err(format!("`{other}` is not followed")),
        };
        let menu = catalog::menu(path).map(|menu| &**menu);
        let mut instruction = Self::new(place, path.clone(), verb, fields);
        let mut arguments = &command.arguments[..];
        if let [Argument::Unnamed(rows), rest @ ..] = arguments
            && verb != Verb::Add
            && menu.is_none_or(|menu| menu.kind != Kind::Settings)
        {
            instruction.pick = Some(Pick::read(rows)?);
            arguments = rest;
        }
        let mut names = FieldNames::default();
        for argument in arguments {
            instruction.take(argument, menu, &mut names)?;
        }
        if instruction.fields.len() + instruction.unset.len() > MOST_FIELDS {
            return Err("it has too many fields".into());
        }
        Ok(instruction)
    }

    fn take(
        &mut self,
        argument: &Argument,
        menu: Option<&Menu>,
        names: &mut FieldNames,
    ) -> Result<(), String> {
        match argument {
            Argument::Named(name, value) => match name.as_str() {
                "numbers" => self.pick = Some(Pick::read(value)?),
                "place-before" => self.before = Some(Pick::read(value)?),
                "copy-from" => return Err("`copy-from` is not followed".into()),
                _ => {
                    let name = names.complete(name)?;
                    let Some(text) = value.literal() else {
                        return Err(format!("a script computes its `{}`", Printable(&name)));
                    };
                    self.fields.set(name, text.clone());
                }
            },
            Argument::Unset(name) => self.unset.push(names.complete(name)?),
            // A flag, such as `blackhole`.
            Argument::Unnamed(_) => {
                let name = names.complete(argument.word().unwrap_or_default())?;
                let field = menu
                    .and_then(|menu| menu.field(&name))
                    .ok_or("a word in it has no `=`")?;
                self.fields
                    .set(name, if field.kind == Type::Bool { "yes" } else { "" });
            }
        }
        Ok(())
    }

    /// Whether `next`, which could not be followed, may be the rest of this line, as when a terminal has wrapped it.
    pub fn may_go_on_with(&self, next: &Command) -> bool {
        let menu = catalog::menu(&self.path);
        let is_field = |argument: &Argument| match argument {
            Argument::Named(name, value) => {
                value.literal().is_some() && menu.is_none_or(|menu| menu.field(name).is_some())
            }
            _ => false,
        };
        !next.menu.starts_with('/') && next.arguments.iter().any(is_field)
    }
}

/// Completes the short names of one line: `security.ft=yes .passphrase=x` means `security.passphrase`.
#[derive(Default)]
struct FieldNames {
    previous: Name,
}

impl FieldNames {
    fn complete(&mut self, typed: &str) -> Result<Name, &'static str> {
        let name: Name = if typed.starts_with('.') {
            let (stem, _) = self.previous.rsplit_once('.').unwrap_or_default();
            [stem, typed].concat().into()
        } else {
            typed.into()
        };
        // The slash is for `rates-a/g`.
        if !name.split('/').all(is_field_name)
            || name.starts_with('.')
            || name.len() > LONGEST_FIELD_NAME
        {
            return Err("a word in it is not a field");
        }
        self.previous = name.clone();
        Ok(name)
    }
}

impl Pick {
    fn read(rows: &Expression) -> Result<Self, &'static str> {
        const TOO_RICH: &str = "it picks its rows with more than `[ find field=value ]`";
        if let Some(list) = rows.literal() {
            return Ok(Self::Listed(list.clone()));
        }
        let Expression::Command(find) = rows else {
            return Err(TOO_RICH);
        };
        let mut terms = Vec::new();
        if let Some(filter) = &find.filter {
            collect_terms(filter, &mut terms).ok_or(TOO_RICH)?;
        }
        Ok(Self::Find(terms.into_iter().collect()))
    }
}

/// Collects the values that a filter such as `name=a and disabled` asks for. `None` for any other filter.
fn collect_terms(filter: &Expression, terms: &mut Vec<(Name, Text)>) -> Option<()> {
    match filter {
        Expression::Field(flag) => terms.push((flag.clone(), "yes".into())),
        Expression::Chain(first, rest) => match (&**first, &rest[..]) {
            (Expression::Field(name), [(Operator::Equal, value)]) => {
                terms.push((name.clone(), value.literal()?.clone()));
            }
            _ if rest.iter().all(|(operator, _)| *operator == Operator::And) => {
                collect_terms(first, terms)?;
                for (_, condition) in rest {
                    collect_terms(condition, terms)?;
                }
            }
            _ => return None,
        },
        _ => return None,
    }
    Some(())
}
