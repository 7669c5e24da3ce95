//! What makes two rows the same row. The planner, the merging of files and undo all ask here.
//!
//! A row is known by its *factory identity* if it came with the router, else by its menu's *key*.
//! A rule has no key, and is known by its *chain* and its matchers. A [`Fingerprint`] is any of
//! these as bytes, so that rows can be looked up by it.

use std::sync::Arc;

use super::{Fields, Id, Row, Table};
use crate::base::text::Name;
use crate::catalog::{Field, Menu};

/// Equal for rows that agree in the fields that it was taken of.
pub type Fingerprint = Vec<u8>;

/// The field by which `row` says that it came with the router: `default-name` or `default`.
pub fn factory_field(menu: &Menu, row: &Fields) -> Option<&'static str> {
    if row.has("default-name") && menu.is_identity("default-name") {
        Some("default-name")
    } else if row.has("default")
        && menu.is_identity("default")
        && row.canonical(menu, "default") == "true"
    {
        Some("default")
    } else {
        None
    }
}

/// Whether two rows agree in their menu's key. In a menu without one, all do.
pub fn has_same_key(menu: &Menu, one: &Fields, other: &Fields) -> bool {
    menu.key
        .iter()
        .all(|name| one.canonical(menu, name) == other.canonical(menu, name))
}

/// The meanings of the named fields.
pub fn of_fields(menu: &Menu, fields: &Fields, names: &[Name]) -> Fingerprint {
    let mut fingerprint = Vec::with_capacity(48);
    for name in names {
        fingerprint.extend_from_slice(fields.canonical(menu, name).as_bytes());
        fingerprint.push(0);
    }
    fingerprint
}

/// The fields of some kind that a row has, with their meanings.
pub fn of_settings(menu: &Menu, fields: &Fields, counts: fn(&Field) -> bool) -> Fingerprint {
    let mut settings = Vec::new();
    for (name, text) in fields.iter() {
        let Some(field) = menu.field(name).filter(|field| counts(field)) else {
            continue;
        };
        let meaning = field.canonical(text);
        if !meaning.is_empty() && meaning != field.canonical_default() {
            settings.push((name, meaning));
        }
    }
    settings.sort_unstable_by_key(|(name, _)| *name);
    let mut fingerprint = Vec::with_capacity(96);
    for (name, meaning) in settings {
        fingerprint.extend_from_slice(name.as_bytes());
        fingerprint.push(b'=');
        fingerprint.extend_from_slice(meaning.as_bytes());
        fingerprint.push(0);
    }
    fingerprint
}

/// The key, or for a row without one its chain and matchers.
pub fn of_row(menu: &Menu, fields: &Fields) -> Fingerprint {
    if menu.key.is_empty() {
        [
            of_fields(menu, fields, menu.group.as_slice()),
            of_settings(menu, fields, Field::identifies_rule),
        ]
        .concat()
    } else {
        of_fields(menu, fields, &menu.key)
    }
}

/// The chain that a rule is in; empty where the whole menu is one.
pub fn chain<'a>(menu: &Menu, fields: &'a Fields) -> &'a [u8] {
    menu.group
        .as_ref()
        .and_then(|group| fields.get(group))
        .map_or(&[], |chain| chain.as_bytes())
}

/// The rules after the row `id` in its chain, nearest first, without the router's own.
pub fn followers<'a>(
    table: &'a Table,
    id: Id,
    row: &'a Fields,
) -> impl Iterator<Item = &'a Arc<Row>> {
    let menu = table.menu();
    table.after(id).filter(move |next| {
        !next.fields.is_routers_own() && chain(menu, &next.fields) == chain(menu, row)
    })
}
