//! What someone has configured on a router. This is the one definition: `import` writes it down, and `own` calls it
//! drift wherever no file declares it.
//!
//! A row is configured unless it is the router's own, or is a stock row that is still as it came. A value is
//! configured unless it is a known default, is made up by the router, or is inherited from a profile.

use super::field::{self, Values};
use super::options::Options;
use super::stock;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Kind, Menu, Trait};
use crate::desired::show::literal;
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, Model, Row, Table, label, title};
use crate::yaml::Item;

/// What is configured in one row.
pub struct Configured<'m> {
    /// The whole row, as a file would give it.
    pub fields: Fields,
    /// For a stock row, what says which one it is.
    pub identity: Vec<(Name, Item)>,
    /// For a stock row, what it was on a blank router, as far as the catalog knows.
    pub stock: Option<Fields>,
    pub values: Values<'m>,
    /// The fields that a new row would have, and this one has not.
    pub unset: Vec<Name>,
}

/// Lets through what is configured, and notes what it has to leave out although it may be.
pub struct Sieve<'a> {
    model: &'a Model,
    options: &'a Options,
    /// Fields that the router showed and the catalog does not know.
    unknown: indexmap::IndexSet<(Name, Name)>,
    pub(super) notes: Vec<Warning>,
}

impl<'a> Sieve<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            unknown: Default::default(),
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
        self.notes
    }

    /// `None` if nothing is: the row is the router's own, or still as it came, or cannot be declared.
    pub fn row<'m>(&mut self, table: &'m Table, row: &Row) -> Option<Configured<'m>> {
        let menu = &**table.menu();
        if row.fields.is_routers_own() || row.fields.is_temporary() {
            return None;
        }
        let fields = row.fields.as_declared(menu);
        let spelled = self.options.spelled.of(menu, row.id);
        let mut values = self.values(table, &fields, spelled);
        if !self.remove_dead_links(menu, &fields, &mut values) {
            return None;
        }
        let (mut identity, mut as_shipped) = (Vec::new(), None);
        if fields.is_stock(menu) {
            let stock = stock::as_shipped(table, row);
            let needs_no_saying = spelled.is_empty()
                && stock::is_untouched(menu, &fields, &values, &stock)
                && !stock::shares_its_key(table, row);
            if stock.is_routers_own() || needs_no_saying {
                return None;
            }
            values = stock::beyond_stock(menu, &fields, values, &stock, spelled);
            identity = self.identity(menu, &fields, &stock)?;
            as_shipped = Some(stock);
        }
        Some(Configured {
            unset: self.unset_fields(menu, &fields, spelled),
            fields,
            identity,
            stock: as_shipped,
            values,
        })
    }

    /// Whether it is a stock row that is still as it came.
    pub fn is_as_shipped(&mut self, table: &Table, row: &Row) -> bool {
        let menu = table.menu();
        let fields = row.fields.as_declared(menu);
        let values = self.values(table, &fields, &[]);
        fields.is_stock(menu)
            && stock::is_untouched(menu, &fields, &values, &stock::as_shipped(table, row))
            && !stock::shares_its_key(table, row)
    }

    pub(super) fn left_out(&mut self, message: String, hint: &str) {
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
