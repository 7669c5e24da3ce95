//! What can be asked of a router, and the console command that each transport carries.

use crate::base::text::{Name, Printable, Text};
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id, Row};

/// A read of one menu. It can be sent any number of times.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Such as `/ip/address`.
    pub menu: Name,
    /// Empty means all. The id always comes.
    pub fields: Vec<Name>,
    /// Query words of the API, without their `?`.
    pub filter: Vec<Text>,
}

impl Query {
    /// Every field of every row.
    pub fn all(menu: impl Into<Name>) -> Self {
        Self {
            menu: menu.into(),
            ..Self::default()
        }
    }

    /// Only the rows that have one of `values` in `field`.
    pub(crate) fn with_any(mut self, field: &str, values: &[impl std::fmt::Display]) -> Self {
        for (number, value) in values.iter().enumerate() {
            self.filter.push(format!("{field}={value}").into());
            if number > 0 {
                self.filter.push("#|".into());
            }
        }
        self
    }

    pub(super) fn command(&self) -> Result<Command> {
        for name in &self.fields {
            check_field(name)?;
        }
        let mut command = Command::new(self.menu.clone(), "print", Fields::default())?;
        if !self.fields.is_empty() {
            command
                .arguments
                .set(".proplist", format!(".id,{}", self.fields.join(",")));
        }
        command.filter.clone_from(&self.filter);
        Ok(command)
    }
}

/// One change. It cannot be cloned and sending consumes it, so no code can send it twice.
pub struct Write(pub(super) Result<Command>);

impl Write {
    /// `before: None` appends.
    pub fn add(menu: impl Into<Name>, fields: Fields, before: Option<Id>) -> Self {
        Self::command(menu, "add", fields).naming("place-before", before.as_slice())
    }

    /// The id of a settings menu is [`Id::NONE`].
    pub fn set(menu: impl Into<Name>, ids: &[Id], fields: Fields, unset: &[Name]) -> Self {
        let write = Self(Command::new(menu, "set", fields).and_then(|mut command| {
            for name in unset {
                check_field(name)?;
                command.arguments.set(format!("!{name}"), "");
            }
            Ok(command)
        }));
        if ids == [Id::NONE] {
            write
        } else {
            write.of_rows(".id", ids)
        }
    }

    /// Removes the rows in one command.
    pub fn remove(menu: impl Into<Name>, ids: &[Id]) -> Self {
        Self::command(menu, "remove", Fields::default()).of_rows(".id", ids)
    }

    /// Moves the rows as a block, in the order given. `before: None` is the end of the table.
    pub fn move_rows(menu: impl Into<Name>, ids: &[Id], before: Option<Id>) -> Self {
        Self::command(menu, "move", Fields::default())
            .of_rows("numbers", ids)
            .naming("destination", before.as_slice())
    }

    /// Any other command of a menu, such as `make-static`.
    pub fn command(menu: impl Into<Name>, verb: impl Into<Name>, arguments: Fields) -> Self {
        Self(Command::new(menu, verb, arguments))
    }

    /// Runs a script to its end. RouterOS reports a failing one in [`Written::output`], not as an error.
    pub fn script(source: Text) -> Self {
        Self::command(
            "",
            "execute",
            [("script", source), ("as-string", Text::default())].into(),
        )
    }

    /// Starts a script as a job.
    pub fn background(source: Text) -> Self {
        Self::command("", "execute", [("script", source)].into())
    }

    fn of_rows(self, argument: &str, ids: &[Id]) -> Self {
        if ids.is_empty() {
            Self(Err(Error::internal("a write names no row")))
        } else {
            self.naming(argument, ids)
        }
    }

    fn naming(self, argument: &str, ids: &[Id]) -> Self {
        Self(self.0.and_then(|mut command| {
            // RouterOS takes an unknown `destination` to mean the end of the table, and reports success.
            if ids.iter().any(|id| *id >= Id::NONE) {
                return Err(Error::internal(format!(
                    "`{}` names a row that has no id yet",
                    command.path()
                )));
            }
            if !ids.is_empty() {
                command.arguments.set(
                    argument,
                    ids.iter().map(Id::to_string).collect::<Vec<_>>().join(","),
                );
            }
            Ok(command)
        }))
    }
}

/// What the router answered to a write.
#[derive(Debug, Clone, Default)]
pub struct Written {
    /// Of an added row or a background job.
    pub id: Option<Id>,
    /// What the command returned, or the script printed.
    pub output: Text,
}

/// A console command whose words are safe in a URL and in a sentence.
pub(crate) struct Command {
    /// Empty for the root.
    pub menu: Name,
    pub verb: Name,
    pub arguments: Fields,
    pub filter: Vec<Text>,
    /// It runs for a while, and is stopped if nobody waits for it any more.
    pub is_probe: bool,
}

impl Command {
    pub fn new(menu: impl Into<Name>, verb: impl Into<Name>, arguments: Fields) -> Result<Self> {
        let menu: Name = menu.into().trim_end_matches('/').into();
        let verb: Name = verb.into();
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word
                    .bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'))
        };
        let mut words = menu.split('/');
        if words.next() != Some("") || !words.all(is_word) || !is_word(&verb) {
            return Err(unsendable("command", &format!("{menu}/{verb}")));
        }
        for (name, _) in arguments.iter() {
            check_field(name)?;
        }
        Ok(Self {
            menu,
            verb,
            arguments,
            filter: Vec::new(),
            is_probe: false,
        })
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.menu, self.verb)
    }

    pub fn written(&self, reply: Reply) -> Written {
        let output = reply.value.unwrap_or_default();
        let id = match self.verb.as_str() {
            "add" => reply
                .rows
                .first()
                .map(|row| row.id)
                .filter(|id| *id != Id::NONE)
                .or(Id::parse(output.as_bytes())),
            "execute" if self.arguments.get("as-string").is_none() => Id::parse(output.as_bytes()),
            _ => None,
        };
        Written { id, output }
    }
}

fn check_field(name: &str) -> Result<()> {
    // The slash is for `rates-a/g`.
    let is_name = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-/".contains(&byte));
    if is_name {
        Ok(())
    } else {
        Err(unsendable("field", name))
    }
}

fn unsendable(kind: &str, name: &str) -> Error {
    Error::new(
        Code::InvalidParameter,
        format!(
            "`{}` cannot be the name of a RouterOS {kind}",
            Printable(name)
        ),
        "Use letters, digits, `-` and `.`, as in `/ip/firewall/address-list` and `dst-port`.",
    )
}

#[derive(Default)]
pub(crate) struct Reply {
    pub rows: Vec<Row>,
    /// What the command returned, its `ret`.
    pub value: Option<Text>,
    /// When its first sentence came, over the API. Replies begin in the order in which the router has taken their requests up.
    pub began: Option<std::time::Instant>,
}

/// A record of a reply as a row. `None` if its id is not one.
pub(super) fn row(mut fields: Fields) -> Option<Row> {
    let id = fields
        .get(".id")
        .map_or(Some(Id::NONE), |id| Id::parse(id.as_bytes()))?;
    // A probe that sends its table again and again numbers each copy in `.section`.
    fields.retain(|name, _| !name.starts_with('.') || name == ".section");
    Some(Row { id, fields })
}
