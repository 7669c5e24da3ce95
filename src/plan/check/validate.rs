//! Desired state rehearsed on an empty router, for the problems that need no real one.

use std::sync::Arc;

use super::against_catalog::{no_such_menu, selector_problems, unknown_field};
use crate::base::text::{Name, Text};
use crate::base::words::closest;
use crate::catalog::{self, INTERFACES, Menu, Trait, Version};
use crate::desired::{Declared, Desired};
use crate::error::{Code, Error, Warning};
use crate::model::{Id, Model, Op, Reason, Table};
use crate::plan::edit::Edit;
use crate::plan::report::messages;
use crate::plan::report::view::describe;
use crate::plan::{Options, Step};

/// Every problem that needs no router. `version` is the one that routers.yaml gives, if any.
pub fn validate(desired: &Desired, version: Option<Version>) -> (Vec<Error>, Vec<Warning>) {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    // A newer release may have what the catalog lacks; only the router can say.
    let is_newer = version.is_some_and(|version| version.series() > Version::CATALOG);
    let mut report = |error: Error, is_sure: bool| {
        if is_sure {
            errors.push(error)
        } else {
            warnings.push(error.into())
        }
    };
    let mut model = Model::new(version.unwrap_or(Version::CATALOG));
    for declared in desired.menus.values() {
        let Some(menu) = catalog::menu(&declared.path) else {
            report(no_such_menu(declared), !is_newer);
            continue;
        };
        selector_problems(menu, declared)
            .into_iter()
            .for_each(|error| report(error, true));
        model.insert(Table::new(Arc::clone(menu), []));
        for row in &declared.rows {
            for error in super::unverifiable::problems(menu, row) {
                report(error, true);
            }
            for field in &row.fields {
                // routers.yaml may be out of date, so its version alone refuses nothing.
                if let Some(error) = unknown_field(menu, field, version) {
                    report(error, menu.field(&field.name).is_none() && !is_newer);
                }
            }
        }
    }
    let known = || {
        desired
            .menus
            .values()
            .filter_map(|declared| Some((catalog::menu(&declared.path)?, declared)))
    };
    let rows =
        || known().flat_map(|(menu, declared)| declared.rows.iter().map(move |row| (menu, row)));
    for (number, (menu, row)) in rows().enumerate() {
        let Some(table) = model.table(&menu.path) else {
            continue;
        };
        let (id, fields) = (Id::planned(number), || {
            Edit::for_new_row(menu, row.values().iter())
        });
        let prepared = model.prepare(
            table,
            &Op::Add {
                fields: fields(),
                before: None,
            },
            id,
        );
        // Other rows may be partial descriptions of rows that exist.
        let counts = |reason: &Reason| {
            matches!(reason, Reason::BadValue { .. } | Reason::Duplicate { .. })
                || menu.holds_chains()
                    && matches!(reason, Reason::MissingField | Reason::Inconsistent { .. })
        };
        for refusal in prepared
            .refusals
            .iter()
            .filter(|refusal| counts(&refusal.reason))
        {
            let mut step = Step::create(menu, id, fields()).declared_by(row);
            describe(&mut step, &model, &Options::default());
            report(
                messages::refusal(&step, refusal, &model, false),
                refusal.sure,
            );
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
        menu.field(&declared.name)
            .filter(|field| !field.refers.is_empty() && !field.is(Trait::Soft)),
        declared.text(),
    ) else {
        return Vec::new();
    };
    let owns = |path: &Name| {
        path != INTERFACES
            && desired.menus.get(path).is_some_and(|menu| {
                menu.blocks
                    .iter()
                    .any(|block| block.prune == Some(true) && block.scope.is_none())
                    && menu.blocks.iter().all(|block| block.ignore.is_empty())
            })
    };
    let is_certain = field.refers.iter().all(|target| {
        owns(&target.menu) && catalog::menu(&target.menu).is_some_and(|menu| menu.takes_new_rows())
    });
    let homes: Vec<&Table> = model
        .tables()
        .filter(|table| field.links_to(table.menu()))
        .collect();
    let stock = || {
        field
            .refers
            .iter()
            .filter_map(|target| catalog::menu(&target.menu))
            .flat_map(|menu| &menu.stock)
            .filter_map(|stock| stock.get("name"))
    };
    let is_missing = |name: &&[u8]| {
        homes.iter().all(|table| table.named(name).is_none())
            && stock().all(|stock| stock.as_bytes() != *name)
    };
    let complain = |name: &[u8]| {
        let name = text.derive(name);
        let undigited = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "");
        let known = homes
            .iter()
            .flat_map(|table| table.rows())
            .filter_map(|row| row.fields.get("name"));
        // A near miss would give a secret away.
        let known = known
            .filter(|known| !known.has_secret() && !name.has_secret())
            .filter_map(Text::as_str);
        // `ether3` is no slip for `ether2`.
        let near = near_misses
            .entry((menu.path.clone(), field.name.clone(), name.clone()))
            .or_insert_with(|| closest(&name.lossy(), known.take(1000)).map(str::to_owned))
            .as_deref()
            .filter(|near| is_certain || undigited(near) != undigited(&name.lossy()));
        let remedy = near
            .map(|near| format!("Did you mean `{near}`?"))
            .or_else(|| {
                is_certain.then(|| "Declare it, or name one that is declared.".to_owned())
            })?;
        let message = format!(
            "`{}` in {} names `{name}`, which no file declares",
            field.name, menu.path
        );
        Some((
            Error::new(Code::MissingReference, message, remedy).at(&declared.value_place),
            is_certain,
        ))
    };
    field
        .names(text)
        .filter(is_missing)
        .filter_map(complain)
        .collect()
}
