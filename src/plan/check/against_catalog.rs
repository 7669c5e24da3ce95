//! Mistakes in desired state that the catalog shows: menus, fields, values and selectors.

use crate::base::text::Text;
use crate::catalog::{self, Field, Kind, Menu, Trait, Version};
use crate::desired::{Declared, DesiredMenu, Term, is_hidden};
use crate::error::{Code, Error, Span, Warning, suggest};
use crate::model::Table;
use crate::plan::Snapshot;

fn place_of(declared: &DesiredMenu) -> Option<&Span> {
    declared.blocks.first().map(|block| &block.place)
}

pub(crate) fn no_such_menu(declared: &DesiredMenu) -> Error {
    catalog::unknown_menu(&declared.path, "mikromcp explain").at(place_of(declared))
}

/// The live table of a declared menu, or why there is none.
pub(crate) fn table_for<'a>(
    declared: &DesiredMenu,
    snapshot: &'a Snapshot,
) -> Result<&'a Table, Error> {
    let (path, version) = (&declared.path, snapshot.model.version);
    let fail = |code, message: String, remedy: &str| {
        Err(Error::new(code, message, remedy)
            .at(place_of(declared))
            .with("menu", path))
    };
    match (snapshot.model.table(path), catalog::menu_in(path, version)) {
        _ if snapshot.unreadable.contains(path) => fail(
            Code::SnapshotFailed,
            format!("the export failed to include {path}, so its rows are not known"),
            "Export again, or plan against the router.",
        ),
        (Some(table), _) if (table.menu().kind == Kind::Settings) != declared.is_settings => {
            let remedy = if declared.is_settings {
                "Write it as a list of rows."
            } else if catalog::menu(path).is_some_and(|menu| menu.as_settings().is_some()) {
                "This release has just one. Declare one row, or write it as a mapping of settings."
            } else {
                "Write it as a mapping of settings, not as a list."
            };
            fail(
                Code::ValidationError,
                format!("{path} has another shape on this router (RouterOS {version})"),
                remedy,
            )
        }
        (Some(table), _) => Ok(table),
        (None, None) => Err(no_such_menu(declared)),
        (None, Some(menu)) => {
            let remedy = why_absent(&menu, version);
            fail(
                Code::UnknownMenu,
                format!("this router (RouterOS {version}) has no menu {path}"),
                &remedy,
            )
        }
    }
}

fn why_absent(menu: &Menu, version: Version) -> String {
    match (menu.since, menu.until, &menu.package) {
        (Some(since), _, _) if since > version => format!("It needs RouterOS {since} or later."),
        (_, Some(until), _) if version.series() > until => {
            format!("RouterOS {until} was the last to have it.")
        }
        (_, _, Some(package)) => format!("It needs the package `{package}`."),
        _ => "It needs hardware or a package that this router lacks.".to_owned(),
    }
}

pub(crate) fn no_such_field(menu: &Menu, name: &str, version: Option<Version>) -> Error {
    let exists = |field: &&Field| version.is_none_or(|version| field.exists_in(version));
    let remedy = match menu.field(name) {
        _ if menu.state.iter().any(|known| known == name) => {
            "It is read-only. Remove it.".to_owned()
        }
        _ if name == "place-before" => {
            "Rules go in list order. To place one among others, use `$before`.".to_owned()
        }
        Some(Field {
            becomes: Some(new), ..
        }) => format!("It is now called `{new}`."),
        Some(Field {
            since: Some(since), ..
        }) if version.is_some_and(|version| version < *since) => {
            format!("It needs RouterOS {since} or later.")
        }
        Some(Field {
            until: Some(until), ..
        }) if until.major > 0 => {
            format!("RouterOS {until} was the last to have it.")
        }
        Some(_) => "This board does not have it. Remove it.".to_owned(),
        None => suggest(
            name,
            menu.fields
                .values()
                .filter(exists)
                .map(|field| field.name.as_str()),
            format!("`mikromcp explain {}` lists the fields.", menu.path),
        ),
    };
    let on = version
        .map(|version| format!(" on RouterOS {version}"))
        .unwrap_or_default();
    let message = format!(
        "{} has no writable field `{}`{on}",
        menu.path,
        crate::base::text::Printable(name)
    );
    Error::new(Code::UnknownField, message, remedy)
        .with("menu", &menu.path)
        .with("field", name)
}

pub(crate) fn unknown_field(
    menu: &Menu,
    declared: &Declared,
    version: Option<Version>,
) -> Option<Error> {
    let name = &declared.name;
    // Unsetting what a release lacks is no change, and so no mistake, unless the name is a slip.
    let is_harmless = declared.text().is_none() && !menu.surely_lacks(name);
    if menu.takes(name, version) || is_harmless {
        return None;
    }
    Some(no_such_field(menu, name, version).at(&declared.name_place))
}

/// The error as a warning, for what the catalog only doubts.
pub(crate) fn only_doubted(error: Error) -> Warning {
    let mut warning = Warning::from(error);
    warning.message += ", as far as the catalog knows, so the router decides";
    warning
}

/// `value` is `None` for a secret.
pub(crate) fn bad_value(menu: &Menu, name: &str, value: Option<&Text>, remedy: &str) -> Error {
    let shown = match value {
        Some(text) if text.is_empty() => "an empty value".to_owned(),
        Some(text) if text.as_bytes().len() <= 80 => format!("`{text}`"),
        _ => "this value".to_owned(),
    };
    Error::new(
        Code::InvalidValue,
        format!("`{name}` in {} does not take {shown}", menu.path),
        remedy,
    )
}

/// A credential is also its row's key, so its whole value may pick the row out. A glob may not.
fn spells_secret(menu: &Menu, term: &Term) -> bool {
    is_hidden(menu, &term.name) || (menu.field_is(&term.name, Trait::Credential) && term.has_glob())
}

/// Such a menu is not planned at all, since the steps would tell what the selector matched.
pub(crate) fn selects_by_secret(menu: &Menu, declared: &DesiredMenu) -> bool {
    declared
        .selectors()
        .flat_map(|selector| &selector.terms)
        .any(|term| spells_secret(menu, term))
}

/// A mistyped field in a selector would match nothing, and so quietly widen or empty it. One in `keep` would leave the
/// field that was meant to be overwritten.
pub(crate) fn selector_problems(menu: &Menu, declared: &DesiredMenu) -> Vec<Error> {
    let mut problems = Vec::new();
    for term in declared.selectors().flat_map(|selector| &selector.terms) {
        // Which rows a glob matches would spell the secret out, to whoever reads the plan.
        if spells_secret(menu, term) {
            let message = format!(
                "`{}` in {} is a secret, so it cannot pick out rows",
                term.name, menu.path
            );
            let remedy = "Use another field, such as `comment`.";
            problems.push(Error::new(Code::ValidationError, message, remedy).at(&term.place));
        } else if !menu.knows(&term.name) && !menu.is(catalog::MenuTrait::Inspected) {
            problems.push(no_such_field(menu, &term.name, None).at(&term.place));
        }
    }
    let of_blocks = declared.blocks.iter().flat_map(|block| &block.keep);
    let mut reported = foldhash::HashSet::default();
    for kept in of_blocks.chain(declared.rows.iter().flat_map(|row| &row.keep)) {
        let is_known = menu.field(&kept.name).is_some() || menu.is(catalog::MenuTrait::Inspected);
        if !is_known && reported.insert(&kept.name) {
            problems.push(no_such_field(menu, &kept.name, None).at(&kept.place));
        }
    }
    for row in &declared.rows {
        if menu.kind != Kind::Ordered
            && let Some(selector) = row.before.as_ref().or(row.after.as_ref())
        {
            let message = format!("the order of rows means nothing in {}", menu.path);
            let remedy = "Remove `$before` and `$after`.";
            problems.push(Error::new(Code::ValidationError, message, remedy).at(&selector.place));
        }
    }
    problems
}
