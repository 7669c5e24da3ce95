//! Desired state rehearsed on an empty router, for the problems that need no real one.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::against_catalog::{no_such_menu, only_doubted, selector_problems, unknown_field};
use super::shape;
use crate::base::text::{Name, Text};
use crate::base::words::closest;
use crate::catalog::{self, Field, INTERFACES, Menu, Trait, Version};
use crate::desired::{Declared, Desired, DesiredMenu, DesiredRow, Import};
use crate::error::{Code, Error, Warning};
use crate::model::{Id, Model, Op, Reason, Refusal, Table};
use crate::plan::edit::Edit;
use crate::plan::report::messages;
use crate::plan::report::view::describe;
use crate::plan::{Options, Step};

/// Every problem that needs no router. `version` is the one that routers.yaml gives, if any.
pub fn validate(desired: &Desired, version: Option<Version>) -> (Vec<Error>, Vec<Warning>) {
    let mut validation = Validation {
        desired,
        version,
        model: Model::new(version.unwrap_or(Version::CATALOG)),
        near_misses: HashMap::default(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    let mut menus = Vec::new();
    for declared in desired.menus.values() {
        let fitted = version.and_then(|version| shape::as_settings(declared, version));
        let declared = fitted.map_or(Cow::Borrowed(declared), Cow::Owned);
        if let Some(menu) = validation.check_menu(&declared) {
            menus.push((menu, declared));
        }
    }
    let mut rows = Vec::new();
    for (menu, declared) in &menus {
        for row in &declared.rows {
            validation.add_row(menu, declared, row, Id::planned(rows.len()));
            rows.push((menu, row));
            validation
                .errors
                .extend(row.import().and_then(Import::expiry_error));
        }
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
    /// `None` where the files may be for any release.
    version: Option<Version>,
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

    /// Warns of a menu, a field or a value that the catalog only doubts. In a file that says `x-beyond-catalog`, as
    /// an import of such things does, a router has vouched for them.
    fn doubt(&mut self, error: Error, is_vouched_for: bool) {
        if !is_vouched_for {
            self.warnings.push(only_doubted(error));
        }
    }

    /// Checks the names of a menu and of its fields. Returns the menu, if the catalog has it.
    fn check_menu(&mut self, declared: &DesiredMenu) -> Option<Arc<Menu>> {
        let Some(menu) = catalog::menu_in(&declared.path, self.model.version) else {
            let is_vouched_for = declared.blocks.iter().all(|block| block.is_beyond_catalog);
            if catalog::is_mistyped_menu(&declared.path) {
                self.errors.push(no_such_menu(declared));
            } else {
                self.doubt(no_such_menu(declared), is_vouched_for);
            }
            return None;
        };
        self.errors.extend(selector_problems(&menu, declared));
        self.model.insert(Table::new(Arc::clone(&menu), []));
        for row in &declared.rows {
            self.errors
                .extend(super::unverifiable::problems(&menu, row));
            for field in &row.fields {
                // routers.yaml may be out of date, so its version alone refuses nothing.
                match unknown_field(&menu, field, self.version) {
                    Some(error) if menu.surely_lacks(&field.name) => self.errors.push(error),
                    Some(error) => self.doubt(error, declared.is_beyond_catalog(row)),
                    None => {}
                }
            }
        }
        Some(menu)
    }

    fn add_row(&mut self, menu: &Arc<Menu>, declared: &DesiredMenu, row: &DesiredRow, id: Id) {
        let Some(table) = self.model.table(&menu.path) else {
            return;
        };
        let written = || Edit::for_new_row(menu, row.values().iter());
        let mut fields = written();
        // A port or a radio goes by its factory name until it is given another.
        if !fields.has("name")
            && let Some(factory_name) = row.text("default-name")
        {
            fields.set("name", factory_name.clone());
        }
        let add = Op::Add {
            fields,
            before: None,
        };
        let prepared = self.model.prepare(table, &add, id);
        for refusal in &prepared.refusals {
            let counts = match refusal.reason {
                Reason::BadValue { .. } => !self.suits_an_earlier_release(menu, row, refusal),
                // A port that is not renamed here may have been renamed on the router.
                Reason::Duplicate { .. } => {
                    row.get("name").is_some() || row.get("default-name").is_none()
                }
                // Outside the firewall, a row may be a partial description of one that exists.
                Reason::MissingField | Reason::Inconsistent { .. } => menu.holds_chains(),
                _ => false,
            };
            if !counts {
                continue;
            }
            let mut step = Step::create(menu, id, written()).declared_by(row);
            describe(&mut step, &self.model, &Options::default());
            let error = messages::refusal(&step, refusal, &self.model, false);
            if matches!(refusal.reason, Reason::BadValue { .. }) && !refusal.sure {
                self.doubt(error, declared.is_beyond_catalog(row));
            } else {
                self.report(error, refusal.sure);
            }
        }
        self.model.commit(&prepared);
    }

    /// Whether the files may be for a release that takes the refused value.
    fn suits_an_earlier_release(&self, menu: &Menu, row: &DesiredRow, refusal: &Refusal) -> bool {
        let name = refusal.field.as_deref().unwrap_or_default();
        let (None, Some(field), Some(text)) = (self.version, menu.field(name), row.text(name))
        else {
            return false;
        };
        field.last_release_to_take(text).is_some()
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
                || self.model.referent(field, name).is_some()
                || self.is_defined(field, name)
                || is_stock(field, name)
                || field.may_take_keyword(name)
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

    /// Whether a declared row makes one of that name elsewhere, as a DHCPv6 client makes its pool.
    fn is_defined(&self, field: &Field, name: &[u8]) -> bool {
        for table in self.model.tables() {
            for maker in table.menu().fields.values() {
                let makes_referents = maker
                    .defines
                    .as_ref()
                    .is_some_and(|made| field.refers.contains(made));
                if makes_referents
                    && table
                        .rows()
                        .any(|row| row.fields.str(&maker.name).as_bytes() == name)
                {
                    return true;
                }
            }
        }
        false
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
            // Pruning leaves the radios that come with the board.
            && menu.factory_names.is_empty()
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
