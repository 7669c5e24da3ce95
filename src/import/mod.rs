//! A router's configuration as a state file that plans empty against it.

mod field;
mod order;
mod secrets;

#[cfg(test)]
pub mod tests;

use crate::base::text::{Name, Text};
use crate::catalog::{self, Field, Kind, Menu, MenuTrait, Trait, Version};
use crate::desired::schema::BEYOND_CATALOG;
use crate::desired::show::{is_hidden, literal};
use crate::error::{Warning, WarningCode};
use crate::export::Export;
use crate::model::{Fields, MASK, Model, Row, Table, label, title};
use crate::yaml::{Item, separate};
use secrets::Variables;

pub use order::menus;
pub use secrets::with_likely_secrets;

/// Most exports leave out its rows.
const USERS: &str = "/user";
const IDENTITY: &str = "/system/identity";

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Empty for every menu that the model has.
    pub menus: Vec<Name>,
    /// The id of the router, if it is known. The file then applies to no other.
    pub router: Option<String>,
    /// Treats scripts as secrets, and a value with a secret part as a whole one.
    pub hide_private: bool,
    pub from_export: bool,
    /// The router may have rows in these that the model lacks, so they must not be pruned.
    pub partial: Vec<Name>,
}

impl Options {
    pub fn for_export(export: &Export) -> Self {
        Self {
            from_export: true,
            partial: export.partial.clone(),
            ..Self::default()
        }
    }

    fn wants(&self, menu: &Menu) -> bool {
        if !self.menus.is_empty() {
            return self.menus.contains(&menu.path);
        }
        // An export has each setting once, under whichever menu it was made in.
        !menu.is(MenuTrait::View) || (self.from_export && menu.path != catalog::INTERFACES)
    }
}

#[derive(Debug, Default)]
pub struct Imported {
    pub yaml: String,
    pub notes: Vec<Warning>,
    pub rows: usize,
}

pub fn write(model: &Model, options: &Options) -> Imported {
    let mut tables: Vec<_> = model
        .tables()
        .filter(|table| options.wants(table.menu()))
        .collect();
    tables.sort_by_cached_key(|table| order::menu_rank(&table.menu().path));

    let mut writer = Writer::new(model.version, options);
    // An export has no id, but the name that its router goes by keeps its variables apart as well.
    let identity = model
        .rows(IDENTITY)
        .next()
        .map(|row| row.fields.str("name").to_lowercase());
    let identity = identity.filter(|name| !name.is_empty() && name != "mikrotik");
    writer.variables = Variables::new(options.router.as_deref().or(identity.as_deref()));
    let mut imported = Imported {
        yaml: "prune: true\n".into(),
        ..Imported::default()
    };
    for table in tables {
        let (menu, noted) = (table.menu(), writer.notes.len());
        let rows: Vec<_> = table
            .rows()
            .filter_map(|row| writer.row(table, row))
            .collect();
        if rows.is_empty() {
            continue;
        }
        imported.rows += rows.len();
        let may_lack_rows = writer.notes.len() > noted
            || options.partial.contains(&menu.path)
            || options.from_export && menu.path == USERS;
        let may_prune =
            !(may_lack_rows || menu.is(MenuTrait::Irreplaceable) || menu.is(MenuTrait::Inspected));
        separate(&mut imported.yaml);
        section(menu, rows, may_prune).write_entry(&menu.path, &mut imported.yaml);
    }
    if writer.is_beyond_catalog {
        imported
            .yaml
            .insert_str(0, &format!("{BEYOND_CATALOG}: true\n"));
    }
    if let Some(id) = &options.router {
        // Such an id cannot be written as it is, so a wildcard stands for the sign.
        let pattern = id.replace([',', '$', '!', '*'], "?");
        let mut line = String::new();
        Item::List(vec![Item::Text(pattern)]).write_entry("routers", &mut line);
        imported.yaml.insert_str(0, &line);
    }
    if !writer.variables.is_empty() {
        let advice = "# Secrets come from environment variables. While one is not set, the router keeps what it has.\n";
        imported.yaml.insert_str(0, advice);
    }
    imported.notes = writer.finish();
    imported
}

/// What goes under a menu's key. Unless `prune` is allowed, it says so.
pub fn section(menu: &Menu, mut rows: Vec<Item>, may_prune: bool) -> Item {
    match menu.kind {
        Kind::Settings => rows.pop().unwrap_or(Item::Map(Vec::new())),
        _ if may_prune => Item::List(rows),
        _ => Item::Map(vec![
            ("prune".into(), "false".into()),
            ("rows".into(), Item::List(rows)),
        ]),
    }
}

type Values<'m> = Vec<(&'m Field, Text)>;

/// Turns rows into YAML one at a time, so that a caller can page through a menu.
pub struct Writer<'a> {
    version: Version,
    options: &'a Options,
    variables: Variables,
    /// Fields that the router showed and the catalog does not know.
    unknown: indexmap::IndexSet<(Name, Name)>,
    /// A note for each script or URL that seems to hold a secret. Nothing is missing from its row.
    guesses: Vec<Warning>,
    is_beyond_catalog: bool,
    notes: Vec<Warning>,
}

impl<'a> Writer<'a> {
    pub fn new(version: Version, options: &'a Options) -> Self {
        Self {
            version,
            options,
            variables: Variables::new(None),
            unknown: Default::default(),
            guesses: Vec::new(),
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
            self.notes.push(Warning::new(
                WarningCode::NotImported,
                message,
                "Declare by hand any that you have set.",
            ));
        }
        self.notes.append(&mut self.guesses);
        self.notes
    }

    /// `None` if there is nothing to declare: the row is the router's own, or still as it came.
    pub fn row(&mut self, table: &Table, row: &Row) -> Option<Item> {
        let (menu, fields) = (&**table.menu(), &row.fields);
        if fields.is_routers_own() || fields.is_temporary() {
            return None;
        }
        let mut values = self.values(menu, fields);
        let is_settings = menu.kind == Kind::Settings;
        if let Some(at) = values
            .iter()
            .position(|(field, text)| field.has_dead_link(text))
        {
            // Without the field, the row would mean something else.
            let lost = if is_settings { "it" } else { "the row" };
            let message = format!(
                "`{}` of {} names something that was removed, so {lost} was left out",
                values[at].0.name,
                title(menu, &label(menu, fields))
            );
            self.notes.push(Warning::new(
                WarningCode::NotImported,
                message,
                "Repair or remove it on the router.",
            ));
            values.retain(|(field, text)| is_settings && !field.has_dead_link(text));
            values.first()?;
        }
        let mut entries = Vec::new();
        if fields.is_stock(menu) {
            let stock = stock_of(table, row);
            if stock.is_routers_own()
                || is_untouched(menu, fields, &values, &stock) && !has_twin(table, row)
            {
                return None;
            }
            values = beyond_stock(menu, fields, values, &stock);
            entries = self.identity(menu, fields, &stock)?;
        }
        for (field, text) in &values {
            let known = catalog::menu(&menu.path).and_then(|menu| menu.field(&field.name));
            self.is_beyond_catalog |=
                known.is_none_or(|known| known.read_back(text).is_err_and(|bad| bad.sure));
            entries.push((field.name.clone(), self.item(menu, fields, field, text)));
        }
        for field in field::implied_secrets(menu, fields, self.options) {
            entries.push((
                field.name.clone(),
                self.variables.for_whole(menu, fields, field),
            ));
        }
        entries.extend(
            menu.presets()
                .filter(|(name, _)| !fields.has(name))
                .map(|(name, _)| (name.clone(), Item::Null)),
        );
        // A row of nothing but defaults still has to be written somehow.
        if entries.is_empty() {
            let mut fields = menu
                .fields
                .values()
                .filter(|field| menu.key.is_empty() || menu.key.contains(&field.name));
            let Some((field, default)) =
                fields.find_map(|field| Some((field, field.default.as_deref()?)))
            else {
                let message = format!(
                    "a row of `{}` was left out, since it has no settings",
                    menu.path
                );
                self.notes.push(Warning::new(
                    WarningCode::NotImported,
                    message,
                    "Remove it on the router.",
                ));
                return None;
            };
            entries.push((field.name.clone(), field::spell(field, &default.into())));
        }
        let rank = |name: &str| (name.starts_with('$'), order::field_rank(menu, name));
        entries.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)).then(a.cmp(b)));
        entries.dedup_by(|(a, _), (b, _)| a == b);
        Some(Item::Map(entries))
    }

    /// How a value is written: as it is, or with variables for what is secret in it.
    fn item(&mut self, menu: &Menu, fields: &Fields, field: &Field, text: &Text) -> Item {
        let is_script = menu.is_script(&field.name);
        let marked = with_likely_secrets(menu, &field.name, text);
        let is_private = self.options.hide_private && (is_script || marked.has_secret());
        if !text.is_empty() && (is_hidden(menu, &field.name) || is_private || text == MASK) {
            return self.variables.for_whole(menu, fields, field);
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

    /// The writable values that need saying.
    fn values<'m>(&mut self, menu: &'m Menu, fields: &Fields) -> Values<'m> {
        let mut values = Vec::new();
        for (name, text) in fields.iter() {
            let Some(field) = menu
                .field(name)
                .filter(|field| field.exists_in(self.version))
            else {
                let is_state = menu.state.contains(name)
                    || menu.is_identity(name)
                    || menu.field(name).is_some();
                if !is_state
                    && !name.starts_with('.')
                    && !["", "false"].iter().any(|off| text == off)
                {
                    self.unknown.insert((menu.path.clone(), name.clone()));
                }
                continue;
            };
            let is_superseded = field
                .becomes
                .as_ref()
                .is_some_and(|new| fields.get(new).is_some());
            let is_telling = name == "action" && menu.holds_rules()
                || menu.key.first() == Some(name)
                    && !text.is_empty()
                    && !fields.has("default-name");
            if !is_superseded
                && (is_telling || !field::is_known_default(field, text, fields, self.options))
            {
                values.push((field, text.clone()));
            }
        }
        // Where new rows start disabled, an export does not say so, and `prune` would enable them.
        if let Some(disabled) = menu
            .field("disabled")
            .filter(|_| fields.get("disabled").is_none())
            && disabled.canonical_default() == "true"
        {
            values.push((disabled, "yes".into()));
        }
        values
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
                self.notes.push(Warning::new(
                    WarningCode::NotImported,
                    message,
                    "Keep setting it by hand.",
                ));
                return None;
            }
        })
    }
}

/// What `row` was on a blank router, as far as the catalog knows.
fn stock_of(table: &Table, row: &Row) -> Fields {
    let menu = table.menu();
    let by_first_field = menu.stock.iter().find(|stock| {
        stock.first().is_some_and(|(name, text)| {
            row.fields.canonical(menu, name) == menu.canonical(name, &text.as_str().into())
        })
    });
    let by_position = || {
        let siblings: Vec<_> = table
            .rows()
            .filter(|other| other.fields.is_true("default"))
            .collect();
        menu.stock
            .get(siblings.iter().position(|other| other.id == row.id)?)
            .filter(|_| siblings.len() == menu.stock.len())
    };
    by_first_field
        .or_else(by_position)
        .into_iter()
        .flatten()
        .map(|(name, text)| (name.clone(), text.as_str()))
        .collect()
}

/// Declared alone, a row with a stock row's key would be taken for that one, and its own pruned.
fn has_twin(table: &Table, row: &Row) -> bool {
    let menu = table.menu();
    let same_key = |other: &Row| {
        menu.key
            .iter()
            .all(|name| other.fields.canonical(menu, name) == row.fields.canonical(menu, name))
    };
    !menu.key.is_empty()
        && menu.takes_new_rows()
        && table
            .rows()
            .any(|other| !other.fields.is_stock(menu) && same_key(other))
}

fn is_untouched(menu: &Menu, fields: &Fields, values: &[(&Field, Text)], stock: &Fields) -> bool {
    let is_as_it_came = |name: &str| {
        let is_on_record = stock.get(name).is_some()
            || menu
                .field(name)
                .is_some_and(|field| field.default.is_some());
        is_on_record && stock.canonical(menu, name) == fields.canonical(menu, name)
    };
    let is_own_name = |field: &Field| stock.is_empty() && menu.key.contains(&field.name);
    // Without the policy to read secrets, even an empty one shows as a mask.
    values
        .iter()
        .all(|(field, text)| is_as_it_came(&field.name) || is_own_name(field) || text == MASK)
        && stock
            .iter()
            .all(|(name, _)| fields.get(name).is_none() || is_as_it_came(name))
}

/// A stock row starts from its own values: a default can need saying, and another value may not.
fn beyond_stock<'m>(
    menu: &'m Menu,
    fields: &Fields,
    mut values: Values<'m>,
    stock: &Fields,
) -> Values<'m> {
    for (name, came_with) in stock.iter() {
        let (Some(field), Some(text)) = (menu.field(name), fields.get(name)) else {
            continue;
        };
        let is_reset_by_prune = [Trait::Optional, Trait::Confirmed, Trait::Cosmetic]
            .iter()
            .any(|of| field.is(*of));
        let at = values.iter().position(|(known, _)| known.name == *name);
        match (field.canonical(text) == field.canonical(came_with), at) {
            (false, None) => values.push((field, text.clone())),
            (true, Some(at))
                if !is_reset_by_prune && name != "disabled" && !menu.key.contains(name) =>
            {
                _ = values.remove(at)
            }
            _ => {}
        }
    }
    values
}
