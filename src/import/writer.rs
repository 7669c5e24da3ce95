//! One row as YAML: what is configured in it, with variables in place of secrets.

use std::ops::Range;
use std::sync::Arc;

use super::configured::{Configured, Sieve};
use super::field::{self, Values};
use super::options::Options;
use super::order;
use super::secrets::{Variables, with_all_secrets};
use crate::base::text::{Name, Text};
use crate::catalog::{self, Field, Menu};
use crate::desired::show::is_hidden;
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, MASK, Model, Row, Table};
use crate::yaml::Item;

/// Turns rows into YAML one at a time, so that a caller can page through a menu.
pub struct Writer<'a> {
    model: &'a Model,
    options: &'a Options,
    pub(super) variables: Variables,
    pub(super) sieve: Sieve<'a>,
    /// A note for each script or URL that seems to hold a secret. Nothing is missing from its row.
    guesses: Vec<Warning>,
    /// The menu at hand as the catalog has it for this release. Making it for each row would be slow.
    listed: Option<Arc<Menu>>,
    pub(super) is_beyond_catalog: bool,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            variables: Variables::new(None),
            sieve: Sieve::new(model, options),
            guesses: Vec::new(),
            listed: None,
            is_beyond_catalog: false,
        }
    }

    /// Names variables as an import of this router does, but for the names that some of `texts` use already.
    pub fn name_variables<'t>(&mut self, router_id: &str, texts: impl Iterator<Item = &'t str>) {
        self.variables = Variables::new(Some(router_id));
        for text in texts {
            self.variables.reserve_those_in(text);
        }
    }

    /// How a text is written whose marked parts are all its secrets, and for some of which an expression is `given`.
    pub fn item_with(
        &mut self,
        menu: &Menu,
        fields: &Fields,
        field: &Field,
        text: &Text,
        given: &[(Range<usize>, String)],
    ) -> Option<Item> {
        Some(
            self.variables
                .for_parts(menu, fields, field, text, given)?
                .0,
        )
    }

    /// What was left out.
    pub fn finish(self) -> Vec<Warning> {
        [self.sieve.finish(), self.guesses].concat()
    }

    /// `None` if there is nothing to declare: the row is the router's own, or still as it came.
    pub fn row(&mut self, table: &Table, row: &Row) -> Option<Item> {
        let menu = &**table.menu();
        let Configured {
            fields,
            identity: mut entries,
            values,
            unset,
            ..
        } = self.sieve.row(table, row)?;
        let fields = &fields;
        self.check_against_catalog(menu, &values);
        for (field, text) in &values {
            entries.push((field.name.clone(), self.item(menu, fields, field, text)));
        }
        for field in field::implied_secrets(menu, fields, self.options) {
            entries.push((
                field.name.clone(),
                self.variables.for_whole(menu, fields, field),
            ));
        }
        for name in unset {
            entries.push((name, Item::Null));
        }
        if entries.is_empty() {
            entries.push(self.some_default(menu)?);
        }
        let rank = |name: &str| (name.starts_with('$'), order::field_rank(menu, name));
        entries.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)).then(a.cmp(b)));
        entries.dedup_by(|(a, _), (b, _)| a == b);
        Some(Item::Map(entries))
    }

    /// Whether `row` gives `None` for it only because it needs no saying.
    pub fn is_as_shipped(&mut self, table: &Table, row: &Row) -> bool {
        self.sieve.is_as_shipped(table, row)
    }

    /// Notes whether `validate` would doubt one of the values, which the router holds all the same.
    fn check_against_catalog(&mut self, menu: &Menu, values: &Values) {
        if self
            .listed
            .as_ref()
            .is_none_or(|listed| listed.path != menu.path)
        {
            self.listed = catalog::menu_in(&menu.path, self.model.version);
        }
        for (field, text) in values {
            let known = self
                .listed
                .as_ref()
                .and_then(|listed| listed.field(&field.name));
            self.is_beyond_catalog |= known.is_none_or(|known| known.read_back(text).is_err());
        }
    }

    /// An entry for a row of nothing but defaults, which still has to be written somehow.
    fn some_default(&mut self, menu: &Menu) -> Option<(Name, Item)> {
        for field in menu.fields.values() {
            if let Some(default) = field.default.as_deref()
                && (menu.key.is_empty() || menu.key.contains(&field.name))
            {
                return Some((field.name.clone(), field::spell(field, &default.into())));
            }
        }
        let message = format!(
            "a row of `{}` was left out, since it has no settings",
            menu.path
        );
        self.sieve.left_out(message, "Remove it on the router.");
        None
    }

    /// How a value is written: as it is, or with variables for what is secret in it.
    pub fn item(&mut self, menu: &Menu, fields: &Fields, field: &Field, text: &Text) -> Item {
        let is_script = menu.is_script(&field.name);
        let marked = with_all_secrets(menu, &field.name, text);
        let is_private = self.options.hide_private && (is_script || marked.has_secret());
        if !text.is_empty() && (is_hidden(menu, &field.name) || is_private || text == MASK) {
            return self.variables.for_whole(menu, fields, field);
        }
        if let Some(date) = field::early_date(field, text, self.model.version) {
            return Item::Text(date);
        }
        if !marked.has_secret() {
            return field::spell(field, text);
        }
        if marked.is_all_secret() && !is_script {
            return self.variables.for_whole(menu, fields, field);
        }
        let (item, replacement) = match self.variables.for_parts(menu, fields, field, &marked, &[])
        {
            Some((item, names)) => (
                item,
                format!("only that part was replaced, by {}", names.join(", ")),
            ),
            None => (
                self.variables.for_whole(menu, fields, field),
                "it is not UTF-8, so all of it was replaced".into(),
            ),
        };
        // A row's label can quote its comment, so the variable's name has to say which row it is.
        let message = format!(
            "a `{}` in {} seems to hold a secret: {replacement}",
            field.name, menu.path
        );
        let hint = "The router keeps what it has while a variable is not set. Paste back a part that is no secret.";
        self.guesses
            .push(Warning::new(WarningCode::NotImported, message, hint));
        item
    }
}
