//! Desired state rehearsed on an empty router, for the problems that need no real one.

use std::sync::Arc;

use foldhash::HashMap;

use super::against_catalog::{no_such_menu, selector_problems, unknown_field};
use crate::base::text::{Name, Text};
use crate::base::words::closest;
use crate::catalog::{self, Field, INTERFACES, Menu, Trait, Version};
use crate::desired::{Declared, Desired, DesiredMenu, DesiredRow};
use crate::error::{Code, Error, Warning};
use crate::model::{Id, Model, Op, Reason, Table};
use crate::plan::edit::Edit;
use crate::plan::report::messages;
use crate::plan::report::view::describe;
use crate::plan::{Options, Step};

/// Every problem that needs no router. `version` is the one that routers.yaml gives, if any.
pub fn validate(desired: &Desired, version: Option<Version>) -> (Vec<Error>, Vec<Warning>) {
    let mut validation = Validation {
        desired,
        model: Model::new(version.unwrap_or(Version::CATALOG)),
        near_misses: HashMap::default(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    let mut rows = Vec::new();
    for declared in desired.menus.values() {
        if let Some(menu) = validation.check_menu(declared, version) {
            rows.extend(declared.rows.iter().map(|row| (menu, row)));
        }
    }
    for (number, (menu, row)) in rows.iter().enumerate() {
        validation.add_row(menu, row, Id::planned(number));
    }
    for (menu, row) in rows {
        for declared in row.fields.iter().filter(|field| !field.secret) {
            validation.check_references(menu, declared);
        }
    }
    (validation.errors, validation.warnings)
}

struct Validation<'a> {
    desired: &'a Desired,
    /// A router that has only the declared rows.
    model: Model,
    /// By menu, field and missing name. Thousands of rows may name one interface that only the router has.
    near_misses: HashMap<(Name, Name, Text), Option<String>>,
    errors: Vec<Error>,
    warnings: Vec<Warning>,
}

impl Validation<'_> {
    fn report(&mut self, error: Error, is_sure: bool) {
        if is_sure {
            self.errors.push(error);
        } else {
            self.warnings.push(error.into());
        }
    }

    /// Checks the names of a menu and of its fields. Returns the menu, if the catalog has it.
    fn check_menu(
        &mut self,
        declared: &DesiredMenu,
        version: Option<Version>,
    ) -> Option<&'static Arc<Menu>> {
        // A newer release may have what the catalog lacks; only the router can say.
        let is_newer = version.is_some_and(|version| version.series() > Version::CATALOG);
        let Some(menu) = catalog::menu(&declared.path) else {
            self.report(no_such_menu(declared), !is_newer);
            return None;
        };
        self.errors.extend(selector_problems(menu, declared));
        self.model.insert(Table::new(Arc::clone(menu), []));
        for row in &declared.rows {
            self.errors.extend(super::unverifiable::problems(menu, row));
            for field in &row.fields {
                // routers.yaml may be out of date, so its version alone refuses nothing.
                if let Some(error) = unknown_field(menu, field, version) {
                    self.report(error, menu.field(&field.name).is_none() && !is_newer);
                }
            }
        }
        Some(menu)
    }

    fn add_row(&mut self, menu: &Arc<Menu>, row: &DesiredRow, id: Id) {
        let Some(table) = self.model.table(&menu.path) else {
            return;
        };
        let fields = || Edit::for_new_row(menu, row.values().iter());
        let prepared = self.model.prepare(
            table,
            &Op::Add {
                fields: fields(),
                before: None,
            },
            id,
        );
        for refusal in &prepared.refusals {
            let counts = match refusal.reason {
                Reason::BadValue { .. } | Reason::Duplicate { .. } => true,
                // Outside the firewall, a row may be a partial description of one that exists.
                Reason::MissingField | Reason::Inconsistent { .. } => menu.holds_chains(),
                _ => false,
            };
            if counts {
                let mut step = Step::create(menu, id, fields()).declared_by(row);
                describe(&mut step, &self.model, &Options::default());
                self.report(
                    messages::refusal(&step, refusal, &self.model, false),
                    refusal.sure,
                );
            }
        }
        self.model.commit(&prepared);
    }

    /// A name is missing for certain where the files own every menu that could hold it. Elsewhere it
    /// may be on the router, so only a near miss of a declared name is worth a word.
    fn check_references(&mut self, menu: &Menu, declared: &Declared) {
        let (Some(field), Some(text)) = (menu.field(&declared.name), declared.text()) else {
            return;
        };
        if field.refers.is_empty() || field.is(Trait::Soft) {
            return;
        }
        let is_certain = field.refers.iter().all(|target| self.owns(&target.menu));
        for name in field.names(text) {
            if homes(&self.model, field).any(|table| table.named(name).is_some())
                || is_stock(field, name)
            {
                continue;
            }
            let name = text.derive(name);
            let remedy = match self.near_miss(menu, field, &name) {
                Some(near) if is_certain || !differ_only_in_digits(near, &name.lossy()) => {
                    format!("Did you mean `{near}`?")
                }
                _ if is_certain => "Declare it, or name one that is declared.".to_owned(),
                _ => continue,
            };
            let message = format!(
                "`{}` in {} names `{name}`, which no file declares",
                field.name, menu.path
            );
            let error = Error::new(Code::MissingReference, message, remedy);
            self.report(error.at(&declared.value_place), is_certain);
        }
    }

    /// Whether the menu will have no rows but the declared ones and its stock.
    fn owns(&self, path: &Name) -> bool {
        let (Some(declared), Some(menu)) = (self.desired.menus.get(path), catalog::menu(path))
        else {
            return false;
        };
        let blocks = &declared.blocks;
        path != INTERFACES
            && menu.takes_new_rows()
            && blocks
                .iter()
                .any(|block| block.prune == Some(true) && block.scope.is_none())
            && blocks.iter().all(|block| block.ignore.is_empty())
    }

    /// The declared name that `name` was probably meant to be. A near miss would give a secret away.
    fn near_miss(&mut self, menu: &Menu, field: &Field, name: &Text) -> Option<&str> {
        let key = (menu.path.clone(), field.name.clone(), name.clone());
        let near = self.near_misses.entry(key).or_insert_with(|| {
            let known = homes(&self.model, field)
                .flat_map(Table::rows)
                .filter_map(|row| row.fields.get("name"))
                .filter(|known| !known.has_secret() && !name.has_secret())
                .filter_map(Text::as_str);
            closest(&name.lossy(), known.take(1000)).map(str::to_owned)
        });
        near.as_deref()
    }
}

/// The tables whose rows `field` can name.
fn homes<'a>(model: &'a Model, field: &'a Field) -> impl Iterator<Item = &'a Table> {
    model.tables().filter(|table| field.links_to(table.menu()))
}

/// Whether every router has a row called `name` that `field` can refer to.
fn is_stock(field: &Field, name: &[u8]) -> bool {
    let menus = field
        .refers
        .iter()
        .filter_map(|target| catalog::menu(&target.menu));
    let mut names = menus
        .flat_map(|menu| &menu.stock)
        .filter_map(|stock| stock.get("name"));
    names.any(|stock| stock.as_bytes() == name)
}

/// `ether3` is no slip for `ether2`.
fn differ_only_in_digits(one: &str, other: &str) -> bool {
    let is_no_digit = |c: &char| !c.is_ascii_digit();
    one.chars()
        .filter(is_no_digit)
        .eq(other.chars().filter(is_no_digit))
}
