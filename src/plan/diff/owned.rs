//! `own`: the values that someone has configured, that no file declares, and that must therefore go.
//!
//! `import::Sieve` says what is configured. Whole rows are removed like pruned ones (see `ownership`). That leaves the
//! values of the rows that stay: settings, stock rows, and the fields that a declared row leaves out. Each goes back
//! to its default. Where that is not known for certain, the plan asks.

use super::matching::Matching;
use super::ownership::{Owner, is_owned, kept_fields};
use super::position::{DeclaredIdx, LiveIdx};
use super::undeclared::Pair;
use crate::base::text::{Name, Text};
use crate::base::words::count;
use crate::catalog::{Field, Kind, Menu, Trait, Type, scalar};
use crate::desired::{Desired, DesiredMenu};
use crate::error::{Code, Error, Span};
use crate::import::{self, Configured, Sieve};
use crate::model::{Fields, MASK, Model, Table, identity, label};
use crate::plan::Snapshot;
use crate::plan::edit::holds;
use crate::plan::report::messages::{field_of, listed};

/// A configured value, and how to take it away.
pub struct Stray {
    pub name: Name,
    pub reset: Reset,
}

pub enum Reset {
    /// Write this.
    To(Text),
    /// Unset it, in the field's own way.
    Unset,
    /// Nothing says for certain what it was.
    Unknown,
}

/// A declaration with no rows for each owned menu that has none in the files, and may have rows on the router.
pub fn undeclared_menus(desired: &Desired, snapshot: &Snapshot) -> Vec<DesiredMenu> {
    let mut menus = Vec::new();
    for (path, place) in &desired.owned {
        if let Some(table) = snapshot.model.table(path)
            && !desired.menus.contains_key(path)
            && (!table.is_empty()
                || !table.menu().stock.is_empty()
                || snapshot.unreadable.contains(path))
        {
            let is_settings = table.menu().kind == Kind::Settings;
            menus.push(DesiredMenu::only_owned(
                path.clone(),
                is_settings,
                place.clone(),
            ));
        }
    }
    menus
}

/// The configured values of an owned row that its `declared` partner, if it has one, neither gives nor keeps.
pub fn strays(
    model: &Model,
    matching: &Matching,
    declared: Option<DeclaredIdx>,
    live: LiveIdx,
) -> Vec<Stray> {
    let (menu, table) = (matching.menu, matching.table);
    let (id, live) = (matching.live[live].row.id, &matching.live[live].row.fields);
    if !is_owned(menu, matching.declared, live) {
        return Vec::new();
    }
    let row = declared.map(|declared| matching.row(declared));
    let kept = kept_fields(menu, matching.declared, row, live);
    let spoken_for = |name: &str| {
        kept.iter().any(|field| field.name == name)
            || row.is_some_and(|row| Pair { menu, row, live }.declares(name))
    };
    let options = import::Options::default();
    // Profiles are found under the names that they have now, so this is the row before any rename.
    let configured = table
        .get(id)
        .and_then(|row| Sieve::new(model, &options).row(table, row));
    let Some(configured) = configured else {
        return Vec::new();
    };
    let mut strays = Vec::new();
    for (field, text) in &configured.values {
        if spoken_for(&field.name) || is_routers_doing(menu, &configured, field, text) {
            continue;
        }
        let reset = if is_network(field) {
            let is_kept = kept.iter().any(|field| field.name == "address");
            let declared = row.filter(|_| !is_kept).and_then(|row| row.text("address"));
            declared
                .or(live.get("address"))
                .map_or(Reset::Unknown, network_of)
        } else {
            reset_of(&configured, field)
        };
        let is_reset_already = match &reset {
            Reset::To(text) => holds(menu, live, &field.name, Some(text)),
            // An import spells out a rule's action and a row's key even where they are the default.
            Reset::Unset | Reset::Unknown => {
                field.is_as_absent(text) && !is_override(model, menu, live, field)
            }
        };
        if !is_reset_already {
            strays.push(Stray {
                name: field.name.clone(),
                reset,
            });
        }
    }
    strays
}

/// The ports and other stock rows that get back the name that they came with: each name now, and afterwards.
pub fn factory_names(model: &Model, matching: &Matching) -> Vec<(Text, Text)> {
    let mut renames = Vec::new();
    if !matching.declared.is_owned {
        return renames;
    }
    let partners = matching.partners();
    for (position, live) in matching.live.iter() {
        if live.owner != Owner::Stock {
            continue;
        }
        for stray in strays(model, matching, partners[position], position) {
            if let ("name", Reset::To(new), Some(old)) = (
                stray.name.as_str(),
                stray.reset,
                live.row.fields.get("name"),
            ) {
                renames.push((old.clone(), new));
            }
        }
    }
    renames
}

fn is_override(model: &Model, menu: &Menu, live: &Fields, field: &Field) -> bool {
    model.inherited(menu, live).get(&field.name).is_some()
}

/// Whether an import writes this value only to be safe. On a row that an apply has just added, the router makes up a
/// MAC address or a key, and those are no drift.
fn is_routers_doing(menu: &Menu, row: &Configured, field: &Field, text: &Text) -> bool {
    // Without the policy to read secrets, even an empty one shows as a mask.
    if text == MASK {
        return true;
    }
    match &row.stock {
        Some(stock) => menu.key.contains(&field.name) && stock.get(&field.name).is_none(),
        None => field.is(Trait::Generated) && !is_network(field),
    }
}

/// The router does not make this one up, but works it out from the address. Any other value was chosen.
fn is_network(field: &Field) -> bool {
    field.name == "network" && field.is(Trait::Generated)
}

fn network_of(address: &Text) -> Reset {
    match scalar::prefix(&address.lossy()) {
        Some(prefix) => Reset::To(address.derive(prefix.network().to_string())),
        None => Reset::Unknown,
    }
}

fn reset_of(row: &Configured, field: &Field) -> Reset {
    let as_it_came = match (field.name.as_str(), &row.stock) {
        ("disabled", None) => return Reset::To("no".into()),
        (name, Some(stock)) if stock.get(name).is_some() => stock.get(name),
        ("name", Some(_)) => row.fields.get("default-name"),
        ("mac-address", Some(_)) => row.fields.get("orig-mac-address"),
        _ => None,
    };
    if let Some(text) = as_it_came {
        return Reset::To(text.clone());
    }
    if let Some(preset) = &field.preset {
        return Reset::To(preset.as_str().into());
    }
    // A secret may be all that keeps an account closed, and no file could bring it back.
    let cannot_be_reset = [Trait::CreateOnly, Trait::Secret, Trait::Generated]
        .iter()
        .any(|of| field.is(*of));
    let has_known_default = field.is(Trait::Confirmed)
        || field.is(Trait::Optional)
        || field.kind == Type::Flag
        || field.clear.is_some()
        || field.default.as_deref() == Some("")
        || matches!(field.name.as_str(), "comment" | "disabled");
    if has_known_default && !cannot_be_reset {
        Reset::Unset
    } else {
        Reset::Unknown
    }
}

/// The refusal for the values of one menu that cannot be reset, each as a field and the label of its row.
pub fn no_known_default(menu: &Menu, values: &[(Name, String)], place: Option<&Span>) -> Error {
    let named: Vec<String> = values
        .iter()
        .take(100)
        .map(|(name, row)| field_of(name, row))
        .collect();
    let message = format!(
        "{} has {} that no file declares, and whose default is not known: {}",
        menu.path,
        count(values.len(), "value"),
        listed(&named, values.len())
    );
    let remedy = "Declare the value that it should have, or leave the field to the router with `keep` or `$keep`.";
    Error::new(Code::UndeclaredRows, message, remedy)
        .at(place)
        .with("menu", &menu.path)
        .with("rows", named)
}

/// The stock rows that the router has lost, where the files own them and say nothing of them.
pub fn lost_stock(table: &Table, declared: &DesiredMenu) -> Vec<Fields> {
    let menu = table.menu();
    let mut lost = import::removed_stock(table);
    lost.retain(|stock| {
        let is_absent = declared.absent.iter().any(|it| it.matches(menu, stock));
        let is_declared = declared.rows.iter().any(|row| {
            identity::has_same_key(menu, &row.values(), stock)
                || row.was.as_ref().is_some_and(|was| was.matches(menu, stock))
        });
        is_owned(menu, declared, stock) && !is_absent && !is_declared
    });
    lost
}

/// A row that is added in its place would not be a stock row, and so the next plan would remove it again.
pub fn stock_is_gone(menu: &Menu, stock: &Fields, place: Option<&Span>) -> Error {
    let row = label(menu, stock);
    let message = format!(
        "{} has lost its built-in row `{row}`, and no file says so",
        menu.path
    );
    let remedy = "Declare the row to have it back, or with `$absent: true` to do without it.";
    Error::new(Code::UndeclaredRows, message, remedy)
        .at(place)
        .with("menu", &menu.path)
        .with("rows", [row])
}
