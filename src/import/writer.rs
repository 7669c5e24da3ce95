//! One row as YAML: the values that need saying, with variables in place of secrets.

use std::sync::Arc;

use super::field::{self, Values};
use super::options::Options;
use super::secrets::{Variables, with_likely_secrets};
use super::{order, stock};
use crate::base::text::{Name, Text};
use crate::catalog::{self, Field, Kind, Menu, Trait};
use crate::desired::show::{is_hidden, literal};
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, MASK, Model, Row, Table, label, title};
use crate::yaml::Item;

/// Turns rows into YAML one at a time, so that a caller can page through a menu.
pub struct Writer<'a> {
    model: &'a Model,
    options: &'a Options,
    pub(super) variables: Variables,
    /// Fields that the router showed and the catalog does not know.
    unknown: indexmap::IndexSet<(Name, Name)>,
    /// A note for each script or URL that seems to hold a secret. Nothing is missing from its row.
    guesses: Vec<Warning>,
    /// The menu at hand as the catalog has it for this release. Making it for each row would be slow.
    listed: Option<Arc<Menu>>,
    pub(super) is_beyond_catalog: bool,
    pub(super) notes: Vec<Warning>,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            variables: Variables::new(None),
            unknown: Default::default(),
            guesses: Vec::new(),
            listed: None,
            is_beyond_catalog: false,
            notes: Vec::new(),
        }
    }

    /// What was left out.
    pub fn finish(mut self) -> Vec<Warning> {
        if !self.unknown.is_empty() {
            let names: Vec<_> = self
                .unknown
                .iter()
                .map(|(path, name)| format!("{path} {}", Text::from(name.as_str())))
                .collect();
            let message = format!(
                "these are not known to be settings, and were left out: {}",
                names.join(", ")
            );
            self.left_out(message, "Declare by hand any that you have set.");
        }
        self.notes.append(&mut self.guesses);
        self.notes
    }

    /// `None` if there is nothing to declare: the row is the router's own, or still as it came.
    pub fn row(&mut self, table: &Table, row: &Row) -> Option<Item> {
        let menu = &**table.menu();
        let fields = &row.fields.as_declared(menu);
        if fields.is_routers_own() || fields.is_temporary() {
            return None;
        }
        let spelled = self.options.spelled.of(menu, row.id);
        let mut values = self.values(table, fields, spelled);
        if !self.remove_dead_links(menu, fields, &mut values) {
            return None;
        }
        let mut entries = Vec::new();
        if fields.is_stock(menu) {
            let stock = stock::as_shipped(table, row);
            let needs_no_saying = spelled.is_empty()
                && stock::is_untouched(menu, fields, &values, &stock)
                && !stock::shares_its_key(table, row);
            if stock.is_routers_own() || needs_no_saying {
                return None;
            }
            values = stock::beyond_stock(menu, fields, values, &stock, spelled);
            entries = self.identity(menu, fields, &stock)?;
        }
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
        for name in self.unset_fields(menu, fields, spelled) {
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

    fn left_out(&mut self, message: String, hint: &str) {
        self.notes
            .push(Warning::new(WarningCode::NotImported, message, hint));
    }

    /// Takes out the values that name a removed row, such as `interface=*1A`. Returns whether the rest can be declared.
    fn remove_dead_links(&mut self, menu: &Menu, fields: &Fields, values: &mut Values) -> bool {
        let Some((dead, _)) = values
            .iter()
            .find(|(field, text)| field.has_dead_link(text))
        else {
            return true;
        };
        // Settings are independent of each other, but a row without one of its fields would mean something else.
        let is_settings = menu.kind == Kind::Settings;
        let lost = if is_settings { "it" } else { "the row" };
        let message = format!(
            "`{}` of {} names something that was removed, so {lost} was left out",
            dead.name,
            title(menu, &label(menu, fields))
        );
        self.left_out(message, "Repair or remove it on the router.");
        values.retain(|(field, text)| !field.has_dead_link(text));
        is_settings && !values.is_empty()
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
        self.left_out(message, "Remove it on the router.");
        None
    }

    /// How a value is written: as it is, or with variables for what is secret in it.
    fn item(&mut self, menu: &Menu, fields: &Fields, field: &Field, text: &Text) -> Item {
        let is_script = menu.is_script(&field.name);
        let marked = with_likely_secrets(menu, &field.name, text);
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
        let (item, replacement) = match self.variables.for_parts(menu, fields, field, &marked) {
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

    /// The fields that must be said to be absent: those that a new row gets unasked, and those that a line unsets.
    fn unset_fields(&self, menu: &Menu, fields: &Fields, spelled: &[Name]) -> Vec<Name> {
        let mut names: Vec<Name> = menu.presets().map(|(name, _)| name.clone()).collect();
        names.retain(|name| !fields.has(name));
        for field in spelled.iter().filter_map(|name| menu.field(name)) {
            let is_renamed = field
                .becomes
                .as_ref()
                .is_some_and(|new| fields.get(new).is_some());
            if fields.get(&field.name).is_none()
                && !is_renamed
                && field.exists_in(self.model.version)
            {
                names.push(field.name.clone());
            }
        }
        names
    }

    /// The writable values that need saying.
    fn values<'m>(&mut self, table: &'m Table, fields: &Fields, spelled: &[Name]) -> Values<'m> {
        let menu = &**table.menu();
        let version = self.model.version;
        let inherited = self.model.inherited(menu, fields);
        let mut values = Vec::new();
        for (name, text) in fields.iter() {
            let Some(field) = menu.field(name).filter(|field| field.exists_in(version)) else {
                self.note_unknown(menu, name, text);
                continue;
            };
            let is_superseded = field
                .becomes
                .as_ref()
                .is_some_and(|new| fields.get(new).is_some());
            let needs_saying = if is_superseded || field.names_nothing(text) {
                false
            } else if spelled.contains(name) {
                self.can_keep_spelled(menu, fields, field, text)
            } else if let Some(given) = inherited.get(name) {
                // An override needs saying even if it goes back to the default.
                field.canonical(text) != field.canonical(given)
            } else {
                is_expected_by_readers(menu, fields, name)
                    || (name == "l2mtu" && field::has_l2mtu_of_its_own(table, fields))
                    || !field::is_known_default(field, text, fields, self.options)
            };
            if needs_saying {
                values.push((as_typed(menu, field, spelled), text.clone()));
            }
        }
        // Where new rows start disabled, an export does not say so, and `prune` would enable them.
        if fields.get("disabled").is_none()
            && let Some(disabled) = menu.field("disabled")
            && disabled.exists_in(version)
            && disabled.canonical_default() == "true"
        {
            values.push((disabled, "yes".into()));
        }
        values
    }

    fn can_keep_spelled(
        &mut self,
        menu: &Menu,
        fields: &Fields,
        field: &Field,
        text: &Text,
    ) -> bool {
        if field.is(Trait::Ticking) {
            let message = format!(
                "`{}` of {} changes by itself, so it was left out",
                field.name, menu.path
            );
            self.left_out(message, "Use /system/ntp/client to keep the time.");
            return false;
        }
        !field::follows_from_row(field, text, fields, self.options)
    }

    /// Remembers a field that this release is not known to take, unless it is state or says nothing.
    fn note_unknown(&mut self, menu: &Menu, name: &Name, text: &Text) {
        let is_state = menu.state.contains(name)
            || menu.is_identity(name)
            || name.starts_with('.')
            || self.options.described.contains(&menu.path);
        let says_nothing = match menu.field(name) {
            Some(field) => field.is_as_absent(text),
            None => text.is_empty() || text == "false",
        };
        if !is_state && !says_nothing {
            self.unknown.insert((menu.path.clone(), name.clone()));
        }
    }

    /// What says which of the rows that came with the router this is.
    fn identity(
        &mut self,
        menu: &Menu,
        fields: &Fields,
        stock: &Fields,
    ) -> Option<Vec<(Name, Item)>> {
        let pick = |from: &Fields, names: &[Name]| -> Vec<_> {
            names
                .iter()
                .filter_map(|name| Some((name.clone(), literal(from.get(name)?))))
                .collect()
        };
        let key = pick(fields, &menu.key);
        let is_rekeyed = menu.key.iter().any(|name| {
            stock.has(name) && stock.canonical(menu, name) != fields.canonical(menu, name)
        });
        Some(match menu.stock.len() {
            _ if menu.kind == Kind::Settings => Vec::new(),
            _ if fields.has("default-name") => pick(fields, &["default-name".into()]),
            2.. if is_rekeyed => vec![("$was".into(), Item::Map(pick(stock, &menu.key)))],
            _ if !key.is_empty() && !is_rekeyed => key
                .into_iter()
                .filter(|(name, _)| menu.field(name).is_none())
                .collect(),
            _ if fields.is_true("default") && menu.stock.len() == 1 => {
                vec![("default".into(), "yes".into())]
            }
            _ => {
                let message = format!(
                    "a built-in row of `{}` was left out, since nothing names it",
                    menu.path
                );
                self.left_out(message, "Keep setting it by hand.");
                return None;
            }
        })
    }
}

/// A reader expects to see what a rule does and what a row is called, default or not.
fn is_expected_by_readers(menu: &Menu, fields: &Fields, name: &Name) -> bool {
    let is_action = name == "action" && menu.holds_rules();
    let is_key = menu.key.first() == Some(name) && fields.has(name) && !fields.has("default-name");
    is_action || is_key
}

/// The field under the earlier name that a line used, if it did. A script does not say which release it is for,
/// and only that name works on old and new alike.
fn as_typed<'m>(menu: &'m Menu, field: &'m Field, spelled: &[Name]) -> &'m Field {
    spelled
        .iter()
        .filter_map(|name| menu.field(name))
        .find(|earlier| earlier.becomes.as_ref() == Some(&field.name))
        .unwrap_or(field)
}
