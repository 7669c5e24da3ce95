//! A console command as a menu, a verb, the rows that it picks and the values that it gives.

use super::console::{Value, Word};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::{self, Kind};
use crate::error::Span;
use crate::model::Fields;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Add,
    Set,
    Remove,
}

pub enum Pick {
    /// `[ find a=b ]`.
    Find(Fields),
    /// Names, numbers or ids, with commas between them.
    Listed(Text),
}

pub struct Statement {
    pub place: Span,
    pub path: Name,
    pub verb: Verb,
    pub pick: Option<Pick>,
    pub before: Option<Pick>,
    pub fields: Fields,
    pub unset: Vec<Name>,
}

impl Statement {
    /// Whether `words`, which are no command, may be the rest of this one, as when a terminal has wrapped it.
    pub fn may_go_on_with(&self, words: &[Word]) -> bool {
        let is_field = |word: &Word| {
            let name = word
                .name
                .as_ref()
                .filter(|_| matches!(word.value, Value::Text(_)));
            name.is_some_and(|name| {
                catalog::menu(&self.path).is_none_or(|menu| menu.field(name).is_some())
            })
        };
        !words
            .first()
            .and_then(Word::bare)
            .is_some_and(|word| word.starts_with([':', '/']))
            && words.iter().any(is_field)
    }
}

/// A command that cannot be followed. The reason never repeats a value.
pub struct Skipped {
    pub path: Option<Name>,
    pub why: String,
}

const VERBS: [&str; 5] = ["add", "set", "remove", "enable", "disable"];
/// They change rows in ways that are not followed, and must not be mistaken for a menu.
const OTHER_VERBS: [&str; 4] = ["move", "unset", "comment", "reset"];

fn is_name(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

/// Whether the catalog has this menu, or some below it.
pub fn is_known(path: &str) -> bool {
    catalog::menu(path).is_some()
        || catalog::paths().any(|known| {
            known
                .strip_prefix(path)
                .is_some_and(|rest| rest.starts_with('/'))
        })
}

/// The console takes any unambiguous start of a word.
fn descend(path: &mut String, word: &str) {
    if word == ".." {
        return path.truncate(path.rfind('/').unwrap_or(0));
    }
    path.extend(["/", word]);
    if !is_known(path) {
        let mut endings = catalog::paths()
            .filter_map(|known| known.strip_prefix(path.as_str())?.split('/').next());
        if let Some(first) = endings
            .next()
            .filter(|first| endings.all(|other| other == *first))
        {
            path.push_str(first);
        }
    }
}

/// `None` for a line that only moves to another menu, which `context` then is.
pub fn parse(
    words: &[Word],
    place: &Span,
    context: &mut Name,
) -> Result<Option<Statement>, Skipped> {
    let is_absolute = words
        .first()
        .and_then(Word::bare)
        .is_some_and(|word| word.starts_with('/'));
    let (mut steps, mut verb, mut rest) = (Vec::new(), None, words);
    while verb.is_none()
        && let Some(word) = rest.first().and_then(Word::bare)
        && word
            .split('/')
            .all(|part| part.is_empty() || part == ".." || is_name(part) && !part.contains('.'))
    {
        steps.extend(word.split('/').filter(|part| !part.is_empty()));
        verb = steps.pop_if(|last| VERBS.contains(last) || OTHER_VERBS.contains(last));
        rest = &rest[1..];
    }
    let mut path = if is_absolute {
        String::new()
    } else {
        context.to_string()
    };
    match steps.join("/") {
        whole if catalog::menu(&format!("{path}/{whole}")).is_some() => path.extend(["/", &whole]),
        _ => steps
            .iter()
            .take(16)
            .for_each(|step| descend(&mut path, step)),
    }
    let path = Name::from(path);
    let Some(verb) = verb else {
        if rest.is_empty() && (is_absolute || is_known(&path)) {
            *context = path;
            return Ok(None);
        }
        // The rows under a menu line that cannot be read must not land in the menu before it.
        if is_absolute && rest.iter().all(|word| word.name.is_none()) {
            *context = Name::default();
        }
        return Err(Skipped {
            path: None,
            why: "it is a script or a command, not configuration".into(),
        });
    };
    if path.is_empty() {
        return Err(Skipped {
            path: None,
            why: format!("no menu comes before this `{verb}`"),
        });
    }
    statement(path.clone(), verb, rest, place)
        .map(Some)
        .map_err(|why| Skipped {
            path: Some(path),
            why,
        })
}

fn statement(
    path: Name,
    verb: &str,
    mut words: &[Word],
    place: &Span,
) -> Result<Statement, String> {
    let (verb, fields) = match verb {
        "add" => (Verb::Add, Fields::default()),
        "set" => (Verb::Set, Fields::default()),
        "remove" => (Verb::Remove, Fields::default()),
        "enable" => (Verb::Set, [("disabled", "no")].into()),
        "disable" => (Verb::Set, [("disabled", "yes")].into()),
        _ => return Err(format!("`{verb}` is not followed")),
    };
    let menu = catalog::menu(&path);
    let mut statement = Statement {
        place: place.clone(),
        path,
        verb,
        pick: None,
        before: None,
        fields,
        unset: Vec::new(),
    };
    if let [first @ Word { name: None, value }, rest @ ..] = words
        && verb != Verb::Add
        && menu.is_none_or(|menu| menu.kind != Kind::Settings)
        && !first.bare().is_some_and(|word| word.starts_with('!'))
    {
        (statement.pick, words) = (Some(pick(value)?), rest);
    }
    let mut previous = Name::default();
    // `security.ft=yes .passphrase=x` means `security.passphrase`.
    let mut complete = |name: &str| {
        let stem = previous
            .rsplit_once('.')
            .filter(|_| name.starts_with('.'))
            .map_or("", |(stem, _)| stem);
        previous = [stem, name].concat().into();
        let is_valid =
            previous.split('/').all(is_name) && !previous.starts_with('.') && previous.len() < 100;
        is_valid
            .then(|| previous.clone())
            .ok_or("a word in it is not a field")
    };
    for word in words {
        match (word.name.as_deref(), &word.value) {
            (Some("numbers"), value) => statement.pick = Some(pick(value)?),
            (Some("place-before"), value) => statement.before = Some(pick(value)?),
            (Some("copy-from"), _) => return Err("`copy-from` is not followed".into()),
            (Some(name), Value::Text(text)) => statement.fields.set(complete(name)?, text.clone()),
            (Some(name), _) => {
                return Err(format!(
                    "a script computes its `{}`",
                    Printable(&complete(name)?)
                ));
            }
            (None, _) => match word.bare().unwrap_or_default() {
                word if let Some(name) = word.strip_prefix('!') => {
                    statement.unset.push(complete(name)?)
                }
                word => {
                    let name = complete(word)?;
                    let field = menu
                        .and_then(|menu| menu.field(&name))
                        .ok_or("a word in it has no `=`")?;
                    statement.fields.set(
                        name,
                        if field.kind == catalog::Type::Bool {
                            "yes"
                        } else {
                            ""
                        },
                    );
                }
            },
        }
    }
    if statement.fields.len() + statement.unset.len() > 1000 {
        return Err("it has too many fields".into());
    }
    Ok(statement)
}

fn pick(value: &Value) -> Result<Pick, String> {
    let too_rich = || "it picks its rows with more than `[ find field=value ]`".to_owned();
    let terms = match value {
        Value::Text(text) => return Ok(Pick::Listed(text.clone())),
        Value::Nested(words) => match words.split_first() {
            Some((first, terms)) if first.bare() == Some("find") => terms,
            _ => return Err(too_rich()),
        },
        Value::Computed => return Err(too_rich()),
    };
    let terms = terms
        .iter()
        .filter(|word| !matches!(word.bare(), Some("where" | "and")));
    let term = |word: &Word| match (&word.name, &word.value, word.bare()) {
        (Some(name), Value::Text(text), _) if is_name(name) => Some((name.clone(), text.clone())),
        (.., Some(flag @ ("default" | "disabled" | "dynamic"))) => {
            Some((flag.into(), "yes".into()))
        }
        _ => None,
    };
    terms
        .map(term)
        .collect::<Option<_>>()
        .map(Pick::Find)
        .ok_or_else(too_rich)
}
