//! Small helpers for reading rows.

use std::hash::{BuildHasher, Hash};

use crate::base::text::Text;
use crate::model::{Fields, Model, Row};

/// The rows of a menu that are not disabled.
pub fn enabled<'a>(model: &'a Model, path: &str) -> impl Iterator<Item = &'a Row> + use<'a> {
    model
        .rows(path)
        .map(|row| &**row)
        .filter(|row| row.fields.is_enabled())
}

/// The row of a menu that has this name.
pub fn named<'a>(model: &'a Model, path: &str, name: &[u8]) -> Option<&'a Row> {
    model.table(path)?.named(name).map(|row| &**row)
}

/// A field of the row that has this name, or else of its profiles. An empty one is not set, and so overrides no profile.
pub fn own_or_inherited(model: &Model, path: &str, name: &[u8], field: &str) -> Option<Text> {
    let table = model.table(path)?;
    let own = &table.named(name)?.fields;
    if !own.has(field)
        && let Some(inherited) = model.inherited(table.menu(), own).get(field)
    {
        return Some(inherited.clone());
    }
    own.get(field).cloned()
}

/// A field that holds a name, which need not be UTF-8.
pub fn bytes<'a>(fields: &'a Fields, name: &str) -> &'a [u8] {
    fields.get(name).map_or(&[], Text::as_bytes)
}

/// The items of a field that holds a list.
pub fn items<'a>(fields: &'a Fields, name: &str) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    fields.get(name).into_iter().flat_map(Text::items)
}

pub fn name_of(row: &Row) -> Text {
    row.fields.get("name").cloned().unwrap_or_default()
}

pub fn number(fields: &Fields, name: &str) -> Option<u16> {
    fields.str(name).parse().ok()
}

/// Whether a field that is on by default has been turned off.
pub fn is_off(fields: &Fields, name: &str) -> bool {
    matches!(fields.str(name), "no" | "false")
}

/// A field of a settings menu; empty if it is at its default, or was not read.
pub fn setting<'a>(model: &'a Model, path: &str, name: &str) -> &'a str {
    let record = model.rows(path).next();
    record.map_or("", |record| record.fields.str(name))
}

pub fn is_setting_on(model: &Model, path: &str, name: &str) -> bool {
    matches!(setting(model, path, name), "yes" | "true")
}

pub fn is_setting_off(model: &Model, path: &str, name: &str) -> bool {
    matches!(setting(model, path, name), "no" | "false")
}

/// Stands for a value that is only ever compared, and may hold a secret.
pub type Key = u64;

pub fn key(value: impl Hash) -> Key {
    foldhash::quality::FixedState::default().hash_one(value)
}
