//! What `explain` says of menus, fields and codes.

use serde_json::{Value, json};

use super::{BOLD, put, table};
use crate::base::text::Printable;
use crate::catalog::{self, Field, Kind, Menu, Trait};
use crate::desired::menu_path;
use crate::error::{Code, Error, Result, WarningCode, suggest};

pub enum Topic {
    Menus(Vec<&'static Menu>),
    Menu(&'static Menu),
    Field(&'static Menu, &'static Field),
    /// With what it means.
    Error(Code, String),
    Warning(WarningCode),
}

/// The catalog's menus below `path`.
fn below(path: &str) -> Vec<&'static Menu> {
    let paths = catalog::paths().filter(|known| catalog::is_below(known, path));
    paths
        .filter_map(catalog::menu)
        .map(|menu| &**menu)
        .collect()
}

pub fn kind(menu: &Menu) -> &'static str {
    match menu.kind {
        Kind::List => "a list of rows",
        Kind::Ordered => "a list of rows whose order matters",
        Kind::Fixed => "a list of rows that can be changed, but not added or removed",
        Kind::Settings => "a mapping of settings",
    }
}

fn notes(field: &Field) -> Vec<String> {
    let traits = [
        (Trait::Required, "required"),
        (Trait::List, "a list"),
        (Trait::Set, "a list in any order"),
        (Trait::Pair, "upload/download"),
        (Trait::Negatable, "takes `!`"),
        (Trait::NegatableItems, "items take `!`"),
        (Trait::Optional, "`null` unsets it"),
        (Trait::Secret, "secret"),
        (Trait::Credential, "secret"),
        (Trait::Url, "its password and tokens are secret"),
        (Trait::WriteOnly, "never shown by the router"),
        (Trait::CreateOnly, "only on a new row"),
        (Trait::Generated, "made up by the router if omitted"),
        (Trait::Varies, "not on every board"),
    ];
    let mut notes: Vec<_> = traits
        .iter()
        .filter(|(it, _)| field.is(*it))
        .map(|(_, words)| (*words).to_owned())
        .collect();
    notes.extend(
        field
            .default
            .as_ref()
            .filter(|it| !it.is_empty())
            .map(|default| format!("default `{default}`")),
    );
    notes.extend(spelling_notes(field));
    notes.extend(field.since.map(|since| format!("since {since}")));
    notes.extend(field.until.map(|until| format!("until {until}")));
    for (form, earlier) in field.formerly.iter().zip(field.earlier_forms()) {
        let evidence = form.evidence.describe();
        notes.push(format!(
            "until {} {} ({evidence})",
            form.until,
            earlier.describe()
        ));
    }
    notes.extend(field.becomes.as_ref().map(|name| format!("later `{name}`")));
    notes.extend(field.evidence.map(|grade| grade.describe().to_owned()));
    notes
}

/// How the router shows a value otherwise than it was written.
fn spelling_notes(field: &Field) -> Vec<String> {
    let quoted = |value: &str| match value {
        "" => "empty".to_owned(),
        _ => format!("`{value}`"),
    };
    let mut notes = Vec::new();
    if let Some(unit) = field.unit {
        notes.push(format!("a bare number is in {}", unit.symbol()));
    }
    for (alias, shown) in &field.aliases {
        notes.push(format!("{} is shown as {}", quoted(alias), quoted(shown)));
    }
    for implied in [&field.implied_start, &field.implied_end]
        .into_iter()
        .flatten()
    {
        notes.push(format!("`{implied}` is implied"));
    }
    notes
}

/// What a field takes, and what else there is to know, in one line.
pub(super) fn summary(field: &Field) -> String {
    [vec![field.describe()], notes(field)].concat().join("; ")
}

fn field_json(field: &Field) -> Value {
    let refers: Vec<_> = field.refers.iter().map(|target| &target.menu).collect();
    json!({"name": field.name, "takes": field.describe(), "words": field.words, "default": field.default, "refersTo": refers, "notes": notes(field)})
}

impl Topic {
    /// `MENU`, `MENU.FIELD`, a code, or an area such as `/ip/firewall`. `more_codes` are those that only a front
    /// end knows.
    pub fn find(typed: &str, more_codes: &[(Code, String)]) -> Result<Self> {
        let upper = typed.to_uppercase();
        if let Some(code) = Code::ALL.iter().find(|code| code.as_str() == upper) {
            return Ok(Self::Error(code.clone(), meaning(code).into()));
        }
        if let Some((code, meaning)) = more_codes.iter().find(|(code, _)| code.as_str() == upper) {
            return Ok(Self::Error(code.clone(), meaning.clone()));
        }
        if let Some(code) = WarningCode::ALL.iter().find(|code| code.as_str() == upper) {
            return Ok(Self::Warning(code.clone()));
        }
        if let Some(status) = upper
            .strip_prefix("HTTP_")
            .and_then(|status| status.parse().ok())
        {
            let code = crate::router::code_of_status(status);
            let meaning = meaning(&code).into();
            return Ok(Self::Error(code, meaning));
        }
        let (path, name) = typed
            .split_once('.')
            .map_or((typed, None), |(path, name)| (path, Some(name)));
        let path = menu_path(path);
        match (catalog::menu(&path), name) {
            (Some(menu), None) => Ok(Self::Menu(menu)),
            (Some(menu), Some(name)) => menu
                .field(name)
                .map(|field| Self::Field(menu, field))
                .ok_or_else(|| {
                    let known = menu.fields.keys().map(|name| name.as_str());
                    let remedy = suggest(
                        name,
                        known,
                        format!("`mikromcp explain {path}` lists its fields."),
                    );
                    Error::new(
                        Code::UnknownField,
                        format!("{path} has no writable field `{}`", Printable(name)),
                        remedy,
                    )
                }),
            (None, None) if !below(&path).is_empty() => Ok(Self::Menus(below(&path))),
            _ if typed.contains('_') || typed == upper => {
                let known = Code::ALL
                    .iter()
                    .map(Code::as_str)
                    .chain(WarningCode::ALL.iter().map(|code| code.as_str()));
                let remedy = suggest(typed, known, "docs/errors.md lists the codes.");
                Err(Error::new(
                    Code::ValidationError,
                    format!("there is no code `{}`", Printable(typed)),
                    remedy,
                ))
            }
            _ => Err(catalog::unknown_menu(&path, "mikromcp explain")),
        }
    }

    pub fn json(&self) -> Value {
        let mut json = match self {
            Self::Menus(menus) => {
                json!({"menus": menus.iter().map(|menu| &menu.path).collect::<Vec<_>>()})
            }
            Self::Menu(menu) => json!({
                "menu": menu.path, "kind": menu.kind, "key": menu.key, "package": menu.package,
                "fields": menu.fields.values().map(field_json).collect::<Vec<_>>(), "readOnly": menu.state,
            }),
            Self::Field(menu, field) => json!({"menu": menu.path, "field": field_json(field)}),
            Self::Error(code, meaning) => {
                json!({"code": code.as_str(), "category": code.category(), "meaning": meaning})
            }
            Self::Warning(code) => {
                json!({"code": code.as_str(), "category": "WARNING", "meaning": code.meaning()})
            }
        };
        json["formatVersion"] = super::FORMAT_VERSION.into();
        json
    }

    pub fn text(&self) -> String {
        let out = &mut String::new();
        match self {
            Self::Menus(menus) => {
                let rows = menus
                    .iter()
                    .map(|menu| vec![menu.path.to_string(), kind(menu).into()]);
                *out = table(&[vec![vec!["MENU".into(), "IS".into()]], rows.collect()].concat());
            }
            Self::Menu(menu) => describe_menu(out, menu),
            Self::Field(menu, field) => {
                put!(
                    out,
                    "{BOLD}{}.{}{BOLD:#} takes {}.",
                    menu.path,
                    field.name,
                    field.describe()
                );
                for note in notes(field) {
                    put!(out, "  - {note}");
                }
            }
            Self::Error(code, meaning) => {
                put!(out, "{BOLD}{code}{BOLD:#} ({})\n{meaning}", code.category())
            }
            Self::Warning(code) => put!(
                out,
                "{BOLD}{}{BOLD:#} (a warning)\n{}",
                code.as_str(),
                code.meaning()
            ),
        }
        std::mem::take(out)
    }
}

pub fn meaning(code: &Code) -> &'static str {
    code.meaning().unwrap_or(
        "The router refused a request with this HTTP status. A trap of the API gets the status that REST gives it.",
    )
}

fn describe_menu(out: &mut String, menu: &Menu) {
    put!(out, "{BOLD}{}{BOLD:#} is {}.", menu.path, kind(menu));
    if !menu.key.is_empty() {
        put!(out, "A row is known by `{}`.", menu.key.join("`, `"));
    }
    if let Some(package) = &menu.package {
        put!(out, "It needs the package `{package}`.");
    }
    for form in &menu.formerly {
        let (until, evidence) = (form.until, form.evidence.describe());
        if form.built_in {
            put!(
                out,
                "Until RouterOS {until} it needed no package ({evidence})."
            );
        }
        if form.kind.is_some() {
            let earlier = std::sync::Arc::new(menu.clone()).in_release(until);
            put!(
                out,
                "Until RouterOS {until} it was {} ({evidence}).",
                kind(&earlier)
            );
        }
    }
    if let Some(since) = &menu.since {
        put!(out, "It came with RouterOS {since}.");
    }
    if let Some(until) = &menu.until {
        put!(out, "RouterOS {until} is the last release that has it.");
    }
    if let Some(grade) = menu.evidence {
        put!(out, "Its habits rest on {}.", grade.describe());
    }
    let rows = menu
        .fields
        .values()
        .map(|field| vec![field.name.to_string(), summary(field)]);
    put!(
        out,
        "\n{}",
        table(&[vec![vec!["FIELD".into(), "TAKES".into()]], rows.collect()].concat()).trim_end()
    );
    if !menu.state.is_empty() {
        put!(out, "\nRead-only: {}", menu.state.join(", "));
    }
    let below: Vec<_> = below(&menu.path)
        .iter()
        .map(|menu| menu.path.as_str())
        .collect();
    if !below.is_empty() {
        put!(out, "\nBelow it: {}", below.join(", "));
    }
}
