//! A parsed command as an instruction: its menu, its verb, the rows that it picks and the values that it gives.

use super::path::resolve;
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
    Move,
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
    /// From `place-before`, or the `destination` of a `move`.
    pub before: Option<Pick>,
    /// From `copy-from`.
    pub original: Option<Pick>,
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
            original: None,
            fields,
            unset: Vec::new(),
        }
    }

    /// What `command` does in the menu `path`, or why it cannot be followed. The reason never repeats a value.
    pub fn read(command: &Command, path: &Name, place: &Span) -> Result<Self, String> {
        let (verb, fields) = match command.verb.as_str() {
            "add" => (Verb::Add, Fields::default()),
            "set" | "unset" | "comment" => (Verb::Set, Fields::default()),
            "remove" => (Verb::Remove, Fields::default()),
            "move" => (Verb::Move, Fields::default()),
            "enable" => (Verb::Set, [("disabled", "no")].into()),
            "disable" => (Verb::Set, [("disabled", "yes")].into()),
            other => return Err(format!("`{other}` is not followed")),
        };
        let menu = catalog::menu(path).map(|menu| &**menu);
        let mut instruction = Self::new(place, path.clone(), verb, fields);
        let has_rows = verb != Verb::Add && menu.is_none_or(|menu| menu.kind != Kind::Settings);
        let mut names = FieldNames::default();
        for (index, argument) in command.arguments.iter().enumerate() {
            let Argument::Unnamed(value) = argument else {
                instruction.take_named(argument, &mut names)?;
                continue;
            };
            // The rows may come after the fields, as in `set pvid=10 [find interface=ether2]`.
            let is_flag = index > 0
                && menu.is_some_and(|menu| {
                    argument
                        .word()
                        .is_some_and(|word| menu.field(word).is_some())
                });
            if has_rows && instruction.pick.is_none() && !is_flag {
                instruction.pick = Some(Pick::read(value, path)?);
            } else if let Some(name) = second_argument(&command.verb) {
                instruction.take_named(&Argument::Named(name.into(), value.clone()), &mut names)?;
            } else {
                instruction.take_flag(argument, menu, &mut names)?;
            }
        }
        if instruction.fields.len() + instruction.unset.len() > MOST_FIELDS {
            return Err("it has too many fields".into());
        }
        Ok(instruction)
    }

    /// Takes `name=value` or `!name`.
    fn take_named(&mut self, argument: &Argument, names: &mut FieldNames) -> Result<(), String> {
        match argument {
            Argument::Named(name, value) => match name.as_str() {
                "numbers" => self.pick = Some(Pick::read(value, &self.path)?),
                "place-before" => self.before = Some(Pick::read(value, &self.path)?),
                "destination" if self.verb == Verb::Move => {
                    self.before = Some(Pick::read(value, &self.path)?);
                }
                "copy-from" => self.original = Some(Pick::read(value, &self.path)?),
                "value-name" => {
                    let field = value.literal().map(Text::lossy).unwrap_or_default();
                    self.unset.push(names.complete(&field)?);
                }
                _ => {
                    let name = names.complete(name)?;
                    let Some(text) = self.text_of(&name, value) else {
                        return Err(format!("a script computes its `{}`", Printable(&name)));
                    };
                    self.fields.set(name, text);
                }
            },
            Argument::Unset(name) => self.unset.push(names.complete(name)?),
            Argument::Unnamed(_) => {}
        }
        Ok(())
    }

    /// A field that holds a script takes it between braces too: `source={:log info hello}`.
    fn text_of(&self, name: &str, value: &Expression) -> Option<Text> {
        match value {
            Expression::Opaque(spelled) if catalog::menu(&self.path)?.is_script(name) => {
                let inside = spelled.as_bytes().strip_prefix(b"{")?.strip_suffix(b"}")?;
                Some(inside.into())
            }
            _ => value.literal().cloned(),
        }
    }

    /// Takes a word such as `blackhole`.
    fn take_flag(
        &mut self,
        argument: &Argument,
        menu: Option<&Menu>,
        names: &mut FieldNames,
    ) -> Result<(), String> {
        let name = names.complete(argument.word().unwrap_or_default())?;
        let field = menu
            .and_then(|menu| menu.field(&name))
            .ok_or("a word in it has no `=`")?;
        self.fields
            .set(name, if field.kind == Type::Bool { "yes" } else { "" });
        Ok(())
    }

    /// The console takes any unambiguous start of a field's name: `addr` for `address`.
    pub fn complete_short_names(&mut self) {
        let Some(menu) = catalog::menu(&self.path) else {
            return;
        };
        let mut fields = Fields::default();
        for (typed, text) in self.fields.iter() {
            let longer: Vec<&Name> = menu
                .fields
                .keys()
                .filter(|name| name.starts_with(typed.as_str()))
                .collect();
            let name = match longer[..] {
                [only] if !menu.knows(typed) => only,
                _ => typed,
            };
            fields.set(name.clone(), text.clone());
        }
        self.fields = fields;
    }

    /// Whether the line means the same if the file was cut at its end. Settings are independent of each other,
    /// and `yes` and `no` are whole words.
    pub fn is_safe_if_cut(&self) -> bool {
        let Some(menu) = catalog::menu(&self.path).filter(|menu| menu.kind == Kind::Settings)
        else {
            return false;
        };
        let Some((name, text)) = self.fields.iter().last() else {
            return false;
        };
        let is_switch = menu
            .field(name)
            .is_some_and(|field| field.kind == Type::Bool);
        is_switch && (text == "yes" || text == "no") && self.unset.is_empty()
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

/// What the word after the rows is, where a verb lets its name be left out: `comment 0 uplink`.
fn second_argument(verb: &str) -> Option<&'static str> {
    match verb {
        "comment" => Some("comment"),
        "move" => Some("destination"),
        "unset" => Some("value-name"),
        _ => None,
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
    fn read(rows: &Expression, path: &Name) -> Result<Self, &'static str> {
        const TOO_RICH: &str = "it picks its rows with more than `[ find field=value ]`";
        if let Some(list) = rows.literal() {
            return Ok(Self::Listed(list.clone()));
        }
        let Expression::Command(find) = rows else {
            return Err(TOO_RICH);
        };
        if !find.menu.is_empty() && resolve(path, &find.menu) != *path {
            return Err("it picks its rows in another menu");
        }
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
