//! Which of a table's rows an export means by `[ find name=a ]`, `a`, `0` or `*0`.

use std::ops::Range;

use super::instruction::Pick;
use crate::base::text::Text;
use crate::catalog::{INTERFACES, Menu, MenuTrait};
use crate::model::{Fields, Id, Table};

/// The id that RouterOS gives the last of a menu's late stock rows.
const LAST_ID: Id = Id(0xFFFF_FFFE);

pub const NOT_IN_EXPORT: &str = "the row that it names is not in the export";

/// Whether the menu has rows that come with the board: ports and radios.
pub fn has_ports(menu: &Menu) -> bool {
    menu.path == INTERFACES
        || (menu.is(MenuTrait::Interface) && menu.state.iter().any(|name| name == "default-name"))
}

/// The rows that `pick` means, if the table has them. Only `[ find ]` may mean none.
pub fn existing(table: &Table, pick: &Pick) -> Result<Vec<Id>, &'static str> {
    match pick {
        Pick::Find(terms) => {
            let ids = find(table, terms);
            if ids.is_empty() && !terms.is_empty() {
                return Err(NOT_IN_EXPORT);
            }
            Ok(ids)
        }
        Pick::Listed(list) => items(table, list)
            .iter()
            .map(|item| listed(table, item).ok_or(NOT_IN_EXPORT))
            .collect(),
    }
}

fn find(table: &Table, terms: &Fields) -> Vec<Id> {
    let menu = table.menu();
    let wanted: Vec<_> = terms
        .iter()
        .map(|(name, text)| (name, menu.canonical(name, text)))
        .collect();
    table
        .rows()
        .filter(|row| {
            wanted
                .iter()
                .all(|(name, canonical)| has_value(menu, &row.fields, name, canonical))
        })
        .map(|row| row.id)
        .collect()
}

fn has_value(menu: &Menu, row: &Fields, name: &str, canonical: &Text) -> bool {
    match name {
        "default" | "dynamic" => row.is_true(name) == (canonical == "true"),
        // A stock row's factory name is the one that it has in the catalog.
        "default-name" if row.is_true("default") => row.get("name") == Some(canonical),
        _ => row.canonical(menu, name) == *canonical,
    }
}

/// The items of a list. A name may have a comma in it.
pub fn items(table: &Table, list: &Text) -> Vec<Text> {
    if table.named(list.as_bytes()).is_some() {
        vec![list.clone()]
    } else {
        list.items().map(Text::from).collect()
    }
}

/// The row with this id, number, name or key.
pub fn listed(table: &Table, item: &Text) -> Option<Id> {
    if let Some(id) = by_id_or_number(table, item) {
        return Some(id);
    }
    if let Some(row) = table.named(item.as_bytes()) {
        return Some(row.id);
    }
    let key = table.menu().key.first()?;
    table
        .rows()
        .find(|row| row.fields.get(key) == Some(item))
        .map(|row| row.id)
}

fn by_id_or_number(table: &Table, item: &Text) -> Option<Id> {
    let menu = table.menu();
    let late = late_stock_ids(menu);
    // Only the first and the last stock row have the same id on every router.
    match Id::parse(item.as_bytes()) {
        Some(LAST_ID) => return late.last().map(Id),
        Some(Id(0)) => return table.get(Id(0)).map(|row| row.id),
        Some(_) => return None,
        None => {}
    }
    let number: usize = item.as_str()?.parse().ok()?;
    // Hardware rows are known only as far as the export names them, so they cannot be counted.
    if has_ports(menu)
        || (menu.stock.is_empty() && table.rows().any(|row| row.fields.is_stock(menu)))
    {
        return None;
    }
    let early_rows = table.rows().filter(|row| !late.contains(&row.id.0));
    let late_rows = table.rows().filter(|row| late.contains(&row.id.0));
    early_rows.chain(late_rows).nth(number).map(|row| row.id)
}

/// The model's ids for the stock rows that RouterOS numbers after the user's own.
fn late_stock_ids(menu: &Menu) -> Range<u64> {
    menu.stock.len().saturating_sub(menu.late_stock) as u64..menu.stock.len() as u64
}
