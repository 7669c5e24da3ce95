//! Rows that came with the router. An import declares only how they differ from a blank router's.

use std::sync::Arc;

use super::field::Values;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, MenuTrait, Trait};
use crate::model::{Fields, MASK, Row, Table, identity};

/// What `row` was on a blank router, as far as the catalog knows.
pub fn as_shipped(table: &Table, row: &Row) -> Fields {
    let menu = table.menu();
    let by_first_field = menu.stock.iter().find(|stock| {
        stock.first().is_some_and(|(name, text)| {
            row.fields.canonical(menu, name) == menu.canonical(name, &text.as_str().into())
        })
    });
    by_first_field
        .or_else(|| menu.stock.get(position_among_stock(table, row)?))
        .into_iter()
        .flatten()
        .map(|(name, text)| (name.clone(), text.as_str()))
        .collect()
}

/// Which of the catalog's stock rows `row` is by counting, if the router has just as many.
fn position_among_stock(table: &Table, row: &Row) -> Option<usize> {
    let siblings: Vec<_> = table
        .rows()
        .filter(|other| other.fields.is_true("default"))
        .collect();
    if siblings.len() != table.menu().stock.len() {
        return None;
    }
    siblings.iter().position(|other| other.id == row.id)
}

/// Whether a user's row has the key of this stock row. Declared alone, it would be taken for the stock row, and pruned itself.
pub fn shares_its_key(table: &Table, row: &Row) -> bool {
    let menu = table.menu();
    !menu.key.is_empty()
        && menu.takes_new_rows()
        && table.rows().any(|other| {
            !other.fields.is_stock(menu) && identity::has_same_key(menu, &other.fields, &row.fields)
        })
}

/// Whether the row still has the values of `stock`, and no others that need saying.
pub fn is_untouched(
    menu: &Menu,
    fields: &Fields,
    values: &[(&Field, Text)],
    stock: &Fields,
) -> bool {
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

/// Corrects `values`, which were chosen against the defaults of a new row, for a row that came as `stock`.
/// If it came with `disabled=yes`, then `disabled=no` needs saying, although that is the default.
pub fn beyond_stock<'m>(
    menu: &'m Menu,
    fields: &Fields,
    mut values: Values<'m>,
    stock: &Fields,
    spelled: &[Name],
) -> Values<'m> {
    for (name, came_with) in stock.iter() {
        let (Some(field), Some(text)) = (menu.field(name), fields.get(name)) else {
            continue;
        };
        let is_reset_by_prune = [Trait::Optional, Trait::Confirmed, Trait::Cosmetic]
            .iter()
            .any(|of| field.is(*of));
        let index = values.iter().position(|(known, _)| known.name == *name);
        match (field.canonical(text) == field.canonical(came_with), index) {
            (false, None) => values.push((field, text.clone())),
            (true, Some(index))
                if !is_reset_by_prune
                    && name != "disabled"
                    && !menu.key.contains(name)
                    && !spelled.contains(name) =>
            {
                _ = values.remove(index)
            }
            _ => {}
        }
    }
    values
}

/// The stock rows that someone has removed, in a menu that allows it. A row that was given another key is still there.
pub fn removed_stock(table: &Table) -> Vec<Fields> {
    let menu = table.menu();
    let marked = table.rows().filter(|row| row.fields.is_true("default"));
    if !menu.is(MenuTrait::StockRemovable) || marked.count() >= menu.stock.len() {
        return Vec::new();
    }
    let mut removed = Vec::new();
    for stock in &menu.stock {
        let stock: Fields = stock
            .iter()
            .map(|(name, text)| (name.clone(), text.as_str()))
            .collect();
        let is_there = |row: &Arc<Row>| identity::has_same_key(menu, &row.fields, &stock);
        if !table.rows().any(is_there) {
            removed.push(stock);
        }
    }
    removed
}
