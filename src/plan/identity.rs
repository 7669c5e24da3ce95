//! What makes two rows the same row, as bytes that can be hashed.

use std::sync::Arc;

use crate::catalog::{Field, Menu};
use crate::model::{Fields, Id, Row, Table};
use crate::text::Name;

pub(super) type Print = Vec<u8>;

/// The meanings of the named fields.
pub(super) fn of_fields(menu: &Menu, fields: &Fields, names: &[Name]) -> Print {
    let mut print = Vec::with_capacity(48);
    for name in names {
        print.extend_from_slice(fields.meaning(menu, name).as_bytes());
        print.push(0);
    }
    print
}

/// The fields of some kind that a row has, with their meanings.
pub(super) fn of_settings(menu: &Menu, fields: &Fields, counts: fn(&Field) -> bool) -> Print {
    let mut settings: Vec<_> = fields
        .iter()
        .filter_map(|(name, text)| {
            menu.field(name).filter(|field| counts(field)).map(|field| (field, field.meaning(text)))
        })
        .filter(|(field, meaning)| !meaning.is_empty() && *meaning != field.meaning_of_absence())
        .collect();
    settings.sort_unstable_by_key(|(field, _)| &field.name);
    let mut print = Vec::with_capacity(96);
    for (field, meaning) in settings {
        print.extend_from_slice(field.name.as_bytes());
        print.push(b'=');
        print.extend_from_slice(meaning.as_bytes());
        print.push(0);
    }
    print
}

/// The key, or for a row without one its chain and matchers.
pub(super) fn of_row(menu: &Menu, fields: &Fields) -> Print {
    if menu.key.is_empty() {
        [of_fields(menu, fields, menu.group.as_slice()), of_settings(menu, fields, Field::is_matcher)].concat()
    } else {
        of_fields(menu, fields, &menu.key)
    }
}

/// The chain that a rule is in; empty where the whole menu is one.
pub fn chain<'a>(menu: &Menu, fields: &'a Fields) -> &'a [u8] {
    menu.group.as_ref().and_then(|group| fields.get(group)).map_or(&[], |chain| chain.as_bytes())
}

/// The rules after the row `id` in its chain, nearest first, without the router's own.
pub(super) fn followers<'a>(table: &'a Table, id: Id, row: &'a Fields) -> impl Iterator<Item = &'a Arc<Row>> {
    let menu = table.menu();
    table.after(id).filter(move |next| !next.fields.is_routers_own() && chain(menu, &next.fields) == chain(menu, row))
}
