//! Refusals in the operator's words.

use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Menu, Trait};
use crate::config::ReadableMenus;
use crate::error::{Code, Error, suggest};
use crate::model::{Fields, Model, Reason, Refusal, Row, label};
use crate::plan::Step;
use crate::plan::check::against_catalog;

/// How many warnings of one kind are shown. More would bury the others.
pub(crate) const MOST_OF_A_KIND: usize = 20;

/// `` `mtu` of `lan` ``.
pub(crate) fn field_of(name: &str, label: &str) -> String {
    if label.is_empty() {
        format!("`{name}`")
    } else {
        format!("`{name}` of `{label}`")
    }
}

/// Whether the names that this field can take may be offered. They are rows of other menus.
pub(crate) fn may_suggest(field: &Field, readable: &ReadableMenus) -> bool {
    field.refers.iter().all(|target| readable.has(&target.menu))
}

/// Offers the `known` value that `typed` was probably meant to be. A near miss would give a secret away.
pub(crate) fn suggest_value<'a>(
    typed: &Text,
    known: impl IntoIterator<Item = &'a Text>,
    otherwise: impl Into<String>,
) -> String {
    if typed.has_secret() {
        return otherwise.into();
    }
    suggest(
        &typed.lossy(),
        known
            .into_iter()
            .filter(|text| !text.has_secret())
            .filter_map(Text::as_str),
        otherwise,
    )
}

/// The first few of `total` things.
pub(crate) fn listed(items: &[String], total: usize) -> String {
    let quoted = items.iter().map(|item| {
        if item.starts_with('`') {
            item.clone()
        } else {
            format!("`{item}`")
        }
    });
    crate::base::words::first_of(quoted, total, 8)
}

/// `what` fits several rows. Each is shown with a few of the fields that tell it from the others.
pub(crate) fn ambiguous(menu: &Menu, what: &str, rows: &[&Fields], remedy: &str) -> Error {
    let is_telling = |name: &Name, text: &Text| {
        let is_plain = menu
            .field(name)
            .is_some_and(|field| !field.is(Trait::Secret) && !field.is(Trait::Private));
        is_plain
            && !menu.key.is_empty()
            && !menu.key.contains(name)
            && rows
                .iter()
                .take(20)
                .any(|other| other.get(name) != Some(text))
    };
    let mut labels = Vec::new();
    for row in rows.iter().take(20) {
        let mut label = label(menu, row);
        for (name, text) in row
            .settings(menu)
            .filter(|(name, text)| is_telling(name, text))
            .take(3)
        {
            label += &format!(" {name}={text}");
        }
        labels.push(label);
    }
    let message = format!(
        "{what} fits {} rows in {}: {}",
        rows.len(),
        menu.path,
        listed(&labels, rows.len())
    );
    Error::new(Code::AmbiguousMatch, message, remedy)
        .with("menu", &menu.path)
        .with("rows", labels)
}

/// A refusal as an error that points at the field in the file. `suggests` searches for the name that was meant.
pub(crate) fn refusal(step: &Step, refusal: &Refusal, model: &Model, suggests: bool) -> Error {
    let (menu, title) = (&step.menu, step.title());
    let name = refusal.field.as_deref().unwrap_or_default();
    let says = refusal.says.trim_start_matches("failure: ");
    let declared = step
        .declaration
        .fields
        .iter()
        .find(|field| field.name == name);
    let mut error = match &refusal.reason {
        Reason::NoSuchRow => Error::new(
            Code::RowNotFound,
            format!("{title} refers to a row that is not there"),
            "Read the menu again for the current ids.",
        ),
        Reason::UnknownField => {
            return against_catalog::no_such_field(menu, name, Some(model.version))
                .at(declared.map(|field| &field.name_place).or(step.source()));
        }
        Reason::BadValue { remedy } => {
            let shown = step
                .written()
                .find(|(written, _)| *written == name && !step.is_secret(name));
            against_catalog::bad_value(menu, name, shown.map(|(_, text)| text), remedy)
        }
        Reason::MissingField if !refusal.sure => Error::new(
            Code::MissingField,
            format!("{title} has no `{name}`, which RouterOS may require"),
            format!("If it is refused, give `{name}` a value."),
        ),
        Reason::MissingField => Error::new(
            Code::MissingField,
            format!("{title} needs `{name}`"),
            format!("Give `{name}` a value."),
        ),
        Reason::MissingReferent { name: missing } => {
            missing_referent(step, name, missing, suggests.then_some(model))
        }
        Reason::Duplicate {
            menu: home,
            other,
            fields,
        } => duplicate(step, home, other, fields),
        Reason::Inconsistent { remedy } => Error::new(
            Code::InvalidValue,
            format!("RouterOS would refuse {title}: {says}"),
            remedy,
        ),
        Reason::Fixed => Error::new(
            Code::RowIsFixed,
            format!("RouterOS would refuse {title}: {says}"),
            "Rows that come with the router stay. Most can be disabled instead.",
        ),
        Reason::InUse => Error::new(
            Code::RowInUse,
            format!("RouterOS would refuse to remove {title}: {says}"),
            "Keep it, or first change what depends on it.",
        ),
    };
    error = error
        .at(declared.map(|field| &field.value_place).or(step.source()))
        .with("menu", &menu.path);
    if name.is_empty() {
        error
    } else {
        error.with("field", name)
    }
}

/// The field `name` of a step names a row that is not there. With `model`, a near miss is sought in it.
fn missing_referent(step: &Step, name: &str, missing: &Text, model: Option<&Model>) -> Error {
    let targets = step.menu.field(name).map_or(&[][..], |field| &field.refers);
    let mut known = Vec::new();
    if let Some(model) = model {
        for target in targets {
            known.extend(
                model
                    .rows(&target.menu)
                    .filter_map(|row| row.fields.get(&target.field)),
            );
        }
    }
    let home = targets
        .first()
        .map_or("its menu", |target| target.menu.as_str());
    let otherwise = if home == INTERFACES {
        "Declare that interface, or name one that exists.".to_owned()
    } else {
        format!("Declare it in {home}, or name one that exists.")
    };
    let message = format!(
        "{} names `{missing}` in `{name}`, which is neither declared nor on the router",
        step.title()
    );
    let ports = match model {
        Some(model) if home == INTERFACES => ports_instead_of(missing, model),
        _ => None,
    };
    let remedy = ports.unwrap_or_else(|| suggest_value(missing, known, otherwise));
    Error::new(Code::MissingReference, message, remedy).with("name", missing)
}

/// For a port that this board lacks, such as `sfp1`, the ports that it has. The nearest name would be another socket.
fn ports_instead_of(missing: &Text, model: &Model) -> Option<String> {
    const MOST_PORTS: usize = 64;
    if missing.has_secret() || !crate::catalog::is_factory_name(&missing.lossy()) {
        return None;
    }
    let mut ports = Vec::new();
    for row in model.rows(INTERFACES) {
        if let Some(factory_name) = row.fields.get("default-name")
            && let Some(name) = row.fields.get("name")
        {
            if factory_name == missing {
                return Some(format!("That port is now called `{name}`."));
            }
            ports.push(format!("`{name}`"));
        }
    }
    if ports.is_empty() {
        return None;
    }
    let ports = crate::base::words::first_of(ports.iter(), ports.len(), MOST_PORTS);
    Some(format!("The router's ports are {ports}."))
}

/// A step would give its row the same unique `fields` as the row `other` of the menu `home`.
fn duplicate(step: &Step, home: &Menu, other: &Row, fields: &[Name]) -> Error {
    let title = step.title();
    let shared = fields
        .iter()
        .filter(|name| {
            step.row
                .new
                .as_ref()
                .is_some_and(|new| new.fields.has(name))
        })
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(" and ");
    let message = format!(
        "{title} would have the same {shared} as {} `{}`",
        home.path,
        label(home, &other.fields)
    );
    let remedy = if other.id.is_planned() {
        "Change one of the two."
    } else if other.fields.is_true("dynamic") && home.list_field().is_some() {
        "That entry is dynamic, and this connection may depend on it. Apply from another address, or let it expire."
    } else {
        "Change the value, or remove that row. If it is the same row, say so with `$was`."
    };
    Error::new(Code::DuplicateRow, message, remedy)
}

/// A name that the router has now, and that an earlier step takes away.
pub(crate) fn renamed_referent(
    step: &Step,
    refusal: &Refusal,
    before: &Model,
    now: &Model,
) -> Option<Error> {
    let Reason::MissingReferent { name } = &refusal.reason else {
        return None;
    };
    let (table, row) =
        before.referent(step.menu.field(refusal.field.as_ref()?)?, name.as_bytes())?;
    let mut error = self::refusal(step, refusal, now, false);
    let fate = now
        .table(&table.menu().path)?
        .get(row.id)
        .and_then(|row| row.fields.get("name"));
    let (what, remedy) = match fate {
        Some(new) => (
            format!("renames to `{new}`"),
            "Write the new name here too.",
        ),
        None => ("removes".to_owned(), "Keep it, or name another here."),
    };
    error.message = format!("{} names `{name}`, which this plan {what}", step.title());
    error.remedy = remedy.into();
    Some(error)
}

/// `name: "value"`, as a selector in a file has it.
pub(crate) fn selector_term(name: &str, text: Option<&Text>) -> String {
    format!(
        "{name}: {}",
        text.map_or(serde_json::Value::Null, |text| text.shown().lossy().into())
    )
}
