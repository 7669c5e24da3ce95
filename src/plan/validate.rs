//! What can be found wrong with desired state from the catalog alone.

use std::sync::Arc;

use super::describe::describe;
use super::edit::Edit;
use super::{Options, Snapshot, Step, explain};
use crate::catalog::{self, Field, INTERFACES, Kind, Menu, Trait, Version};
use crate::desired::{Declared, Desired, DesiredMenu, Term};
use crate::error::{Code, Error, Place, Warning, suggest};
use crate::model::{Id, Model, Op, Reason, Table};
use crate::text::{Name, Text, closest};

fn place_of(declared: &DesiredMenu) -> Option<&Place> {
    declared.blocks.first().map(|block| &block.place)
}

fn no_such_menu(declared: &DesiredMenu) -> Error {
    catalog::unknown_menu(&declared.path, "mikromcp explain").at(place_of(declared))
}

/// The live table of a declared menu, or why there is none.
pub(super) fn table_for<'a>(declared: &DesiredMenu, snapshot: &'a Snapshot) -> Result<&'a Table, Error> {
    let (path, version) = (&declared.path, snapshot.model.version);
    let fail = |code, message: String, remedy: &str| {
        Err(Error::new(code, message, remedy).at(place_of(declared)).with("menu", path))
    };
    match (snapshot.model.table(path), catalog::menu(path)) {
        _ if snapshot.unreadable.contains(path) => fail(
            Code::SnapshotFailed,
            format!("the export failed to include {path}, so its rows are not known"),
            "Export again, or plan against the router.",
        ),
        (Some(table), _) if (table.menu().kind == Kind::Settings) != declared.is_settings => {
            let remedy = if declared.is_settings {
                "Write it as a list of rows."
            } else {
                "Write it as a mapping of settings, not as a list."
            };
            fail(Code::ValidationError, format!("{path} has another shape on this router (RouterOS {version})"), remedy)
        }
        (Some(table), _) => Ok(table),
        (None, None) => Err(no_such_menu(declared)),
        (None, Some(menu)) => {
            let remedy = match (&menu.package, menu.since) {
                (_, Some(since)) if since > version => format!("It needs RouterOS {since} or later."),
                (Some(package), _) => format!("It needs the package `{package}`."),
                _ => "It needs hardware or a package that this router lacks.".to_owned(),
            };
            fail(Code::UnknownMenu, format!("this router (RouterOS {version}) has no menu {path}"), &remedy)
        }
    }
}

pub(super) fn no_such_field(menu: &Menu, name: &str, version: Option<Version>) -> Error {
    let exists = |field: &&Field| version.is_none_or(|version| field.exists_in(version));
    let remedy = match menu.field(name) {
        _ if menu.state.iter().any(|known| known == name) => "It is read-only. Remove it.".to_owned(),
        _ if name == "place-before" => "Rules go in list order. To place one among others, use `$before`.".to_owned(),
        Some(Field { becomes: Some(new), .. }) => format!("It is now called `{new}`."),
        Some(Field { since: Some(since), .. }) if version.is_some_and(|version| version < *since) => {
            format!("It needs RouterOS {since} or later.")
        }
        Some(Field { until: Some(until), .. }) if until.major > 0 => {
            format!("RouterOS {until} was the last to have it.")
        }
        Some(_) => "This board does not have it. Remove it.".to_owned(),
        None => suggest(
            name,
            menu.fields.values().filter(exists).map(|field| field.name.as_str()),
            format!("`mikromcp explain {}` lists the fields.", menu.path),
        ),
    };
    let on = version.map(|version| format!(" on RouterOS {version}")).unwrap_or_default();
    let message = format!("{} has no writable field `{}`{on}", menu.path, crate::text::Printable(name));
    Error::new(Code::UnknownField, message, remedy).with("menu", &menu.path).with("field", name)
}

pub(super) fn unknown_field(menu: &Menu, declared: &Declared, version: Option<Version>) -> Option<Error> {
    let is_known = menu.field(&declared.name).map_or_else(
        || menu.is_identity(&declared.name),
        |field| version.is_none_or(|version| field.exists_in(version)),
    );
    (!is_known).then(|| no_such_field(menu, &declared.name, version).at(&declared.name_place))
}

/// `value` is `None` for a secret.
pub(super) fn bad_value(menu: &Menu, name: &str, value: Option<&Text>, remedy: &str) -> Error {
    let shown = value.filter(|text| text.as_bytes().len() <= 80).map_or("this value".to_owned(), |text| {
        if text.is_empty() { "an empty value".to_owned() } else { format!("`{text}`") }
    });
    Error::new(Code::InvalidValue, format!("`{name}` in {} does not take {shown}", menu.path), remedy)
}

/// A mistyped field in a selector would match nothing, and so quietly widen or empty it.
pub(super) fn selector_problems(menu: &Menu, declared: &DesiredMenu) -> Vec<Error> {
    let is_known = |name: &Name| {
        menu.field(name).is_some()
            || menu.is_identity(name)
            || menu.state.contains(name)
            || menu.is(catalog::MenuTrait::Inspected)
    };
    let problem = |term: &Term| match menu.field_is(&term.name, Trait::Secret) {
        // Which rows a glob matches would spell the secret out, to whoever reads the plan.
        true => {
            let message = format!("`{}` in {} is a secret, so it cannot pick out rows", term.name, menu.path);
            Some(Error::new(Code::ValidationError, message, "Use another field, such as `comment`.").at(&term.place))
        }
        false => (!is_known(&term.name)).then(|| no_such_field(menu, &term.name, None).at(&term.place)),
    };
    let mut problems: Vec<Error> =
        declared.selectors().flat_map(|selector| &selector.terms).filter_map(problem).collect();
    for selector in declared
        .rows
        .iter()
        .filter(|_| menu.kind != Kind::Ordered)
        .filter_map(|row| row.before.as_ref().or(row.after.as_ref()))
    {
        problems.push(
            Error::new(
                Code::ValidationError,
                format!("the order of rows means nothing in {}", menu.path),
                "Remove `$before` and `$after`.",
            )
            .at(&selector.place),
        );
    }
    problems
}

/// Every problem that needs no router. `version` is the one that routers.yaml gives, if any.
pub fn validate(desired: &Desired, version: Option<Version>) -> (Vec<Error>, Vec<Warning>) {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    // A newer release may have what the catalog lacks; only the router can say.
    let is_newer = version.is_some_and(|version| version.series() > Version::CATALOG);
    let mut report =
        |error: Error, is_sure: bool| if is_sure { errors.push(error) } else { warnings.push(error.into()) };
    let mut model = Model::new(version.unwrap_or(Version::CATALOG));
    for declared in desired.menus.values() {
        let Some(menu) = catalog::menu(&declared.path) else {
            report(no_such_menu(declared), !is_newer);
            continue;
        };
        selector_problems(menu, declared).into_iter().for_each(|error| report(error, true));
        model.insert(Table::new(Arc::clone(menu), []));
        for row in &declared.rows {
            for field in &row.fields {
                // routers.yaml may be out of date, so its version alone refuses nothing.
                if let Some(error) = unknown_field(menu, field, version) {
                    report(error, menu.field(&field.name).is_none() && !is_newer);
                }
            }
        }
    }
    let known = || desired.menus.values().filter_map(|declared| Some((catalog::menu(&declared.path)?, declared)));
    let rows = || known().flat_map(|(menu, declared)| declared.rows.iter().map(move |row| (menu, row)));
    for (number, (menu, row)) in rows().enumerate() {
        let Some(table) = model.table(&menu.path) else { continue };
        let (id, fields) = (Id::planned(number), || Edit::for_new_row(menu, row.values().iter()));
        let prepared = model.prepare(table, &Op::Add { fields: fields(), before: None }, id);
        // Other rows may be partial descriptions of rows that exist.
        let counts = |reason: &Reason| {
            matches!(reason, Reason::BadValue { .. } | Reason::Duplicate { .. })
                || menu.holds_chains() && matches!(reason, Reason::MissingField | Reason::Inconsistent { .. })
        };
        for refusal in prepared.refusals.iter().filter(|refusal| counts(&refusal.reason)) {
            let mut step = Step::create(menu, id, fields()).declared_by(row);
            describe(&mut step, &model, &Options::default());
            report(explain::refusal(&step, refusal, &model, false), refusal.sure);
        }
        model.commit(&prepared);
    }
    let mut near_misses = NearMisses::default();
    for (menu, row) in rows() {
        for declared in row.fields.iter().filter(|field| !field.secret) {
            missing_referents(desired, &model, menu, declared, &mut near_misses)
                .into_iter()
                .for_each(|(error, is_sure)| report(error, is_sure));
        }
    }
    (errors, warnings)
}

/// By menu, field and missing name. Thousands of rows may name one interface that only the router has.
type NearMisses = foldhash::HashMap<(Name, Name, Text), Option<String>>;

/// A name is missing for certain where the files own every menu that could hold it. Elsewhere it
/// may be on the router, so only a near miss of a declared name is worth a word.
fn missing_referents(
    desired: &Desired,
    model: &Model,
    menu: &Menu,
    declared: &Declared,
    near_misses: &mut NearMisses,
) -> Vec<(Error, bool)> {
    let (Some(field), Some(text)) = (
        menu.field(&declared.name).filter(|field| !field.refers.is_empty() && !field.is(Trait::Soft)),
        declared.text(),
    ) else {
        return Vec::new();
    };
    let owns = |path: &Name| {
        path != INTERFACES
            && desired.menus.get(path).is_some_and(|menu| {
                menu.blocks.iter().any(|block| block.prune == Some(true) && block.scope.is_none())
                    && menu.blocks.iter().all(|block| block.ignore.is_empty())
            })
    };
    let is_certain = field
        .refers
        .iter()
        .all(|target| owns(&target.menu) && catalog::menu(&target.menu).is_some_and(|menu| menu.takes_new_rows()));
    let homes: Vec<&Table> = model.tables().filter(|table| field.links_to(table.menu())).collect();
    let stock = || {
        field
            .refers
            .iter()
            .filter_map(|target| catalog::menu(&target.menu))
            .flat_map(|menu| &menu.stock)
            .filter_map(|stock| stock.get("name"))
    };
    let is_missing = |name: &&[u8]| {
        homes.iter().all(|table| table.named(name).is_none()) && stock().all(|stock| stock.as_bytes() != *name)
    };
    let complain = |name: &[u8]| {
        let name = Text::from(name);
        let undigited = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "");
        let known = homes.iter().flat_map(|table| table.rows()).map(|row| row.fields.str("name"));
        // `ether3` is no slip for `ether2`.
        let near = near_misses
            .entry((menu.path.clone(), field.name.clone(), name.clone()))
            .or_insert_with(|| closest(&name.lossy(), known.take(1000)).map(str::to_owned))
            .as_deref()
            .filter(|near| is_certain || undigited(near) != undigited(&name.lossy()));
        let remedy = near
            .map(|near| format!("Did you mean `{near}`?"))
            .or_else(|| is_certain.then(|| "Declare it, or name one that is declared.".to_owned()))?;
        let message = format!("`{}` in {} names `{name}`, which no file declares", field.name, menu.path);
        Some((Error::new(Code::MissingReference, message, remedy).at(&declared.value_place), is_certain))
    };
    field.names(text).filter(is_missing).filter_map(complain).collect()
}
