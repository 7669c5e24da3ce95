//! A router's configuration as a state file that plans empty against it.
//!
//! The file says as little as it can: what is `configured`. It leaves out the router's own rows, values that are known defaults or are
//! inherited from a profile, and *stock* rows (those that came with the router) that nobody has changed. What a
//! script or a compact export *spells out* is always kept. Secrets become environment variables.

mod configured;
pub mod env_file;
mod field;
pub mod gaps;
mod options;
mod order;
mod secrets;
mod stock;
#[cfg(test)]
pub(crate) mod tests;
mod writer;

use crate::catalog::{Kind, Menu, MenuTrait, USERS};
use crate::desired::schema::BEYOND_CATALOG;
use crate::desired::show::literal;
use crate::error::Warning;
use crate::model::{Fields, Model};
use crate::yaml::{Item, separate};
use secrets::Variables;

pub use configured::{Configured, Sieve};
pub use options::Options;
pub use order::{menu_rank, menus, with_profiles};
pub use secrets::{LeftOut, WORD_ENDS, is_prose, with_all_secrets, with_likely_secrets};
pub use stock::removed_stock;
pub use writer::Writer;

const IDENTITY: &str = "/system/identity";

#[derive(Debug, Default)]
pub struct Imported {
    pub yaml: String,
    pub notes: Vec<Warning>,
    pub rows: usize,
    pub secrets: Vec<LeftOut>,
}

pub fn write(model: &Model, options: &Options) -> Imported {
    let mut tables: Vec<_> = model
        .tables()
        .filter(|table| options.wants(table.menu()))
        .collect();
    tables.sort_by_cached_key(|table| order::menu_rank(&table.menu().path));

    let mut writer = Writer::new(model, options);
    // An export has no id, but the name that its router goes by keeps its variables apart as well.
    let router = options.router.clone().or_else(|| chosen_name(model));
    writer.variables = Variables::new(router.as_deref());
    let mut yaml = String::from("prune: true\n");
    let mut undecided = String::new();
    let mut row_count = 0;
    for table in tables {
        let menu = table.menu();
        let earlier_notes = writer.sieve.notes.len();
        let mut rows: Vec<_> = table
            .rows()
            .filter_map(|row| writer.row(table, row))
            .collect();
        if options.owns_all_but.is_some() {
            rows.extend(removed_stock(table).iter().map(absent_row));
        }
        if rows.is_empty() {
            continue;
        }
        row_count += rows.len();
        // Most exports leave out the users.
        let may_lack_rows = writer.sieve.notes.len() > earlier_notes
            || options.partial.contains(&menu.path)
            || (options.from_export && menu.path == USERS);
        let may_prune =
            !(may_lack_rows || menu.is(MenuTrait::Irreplaceable) || menu.is(MenuTrait::Inspected));
        // `prune: false` would hide a row that is added later, and `own` is careful enough by itself.
        if options.owns_all_but.is_some() && !may_prune && menu.takes_new_rows() {
            separate(&mut undecided);
            Item::List(rows).write_entry(&menu.path, &mut undecided);
        } else {
            separate(&mut yaml);
            section(menu, rows, may_prune).write_entry(&menu.path, &mut yaml);
        }
    }
    if !undecided.is_empty() {
        yaml += "---\n# No `prune` here: a row stays if it could not be imported, or if removing it would lose data.\n";
        yaml += &file_keys(&writer, options);
        yaml += "\n";
        yaml += &undecided;
    }
    yaml.insert_str(0, &header(&writer, options));
    Imported {
        yaml,
        secrets: std::mem::take(&mut writer.variables.left_out),
        notes: writer.finish(),
        rows: row_count,
    }
}

/// The router's identity in lower case, unless it is still the factory's.
fn chosen_name(model: &Model) -> Option<String> {
    let name = model
        .rows(IDENTITY)
        .next()?
        .fields
        .str("name")
        .to_lowercase();
    (!name.is_empty() && name != "mikrotik").then_some(name)
}

/// The first lines of the file, which depend on what its rows turned out to need.
fn header(writer: &Writer, options: &Options) -> String {
    let mut header = String::new();
    if !writer.variables.is_empty() {
        header += "# Secrets come from environment variables. While one is not set, the router keeps what it has.\n";
    }
    header += &file_keys(writer, options);
    match options.owns_all_but.as_deref() {
        None => {}
        Some([]) => header += "own: all\n",
        Some(unread) => {
            let mut globs = vec![Item::from("all")];
            globs.extend(unread.iter().map(|path| Item::Text(format!("!{path}"))));
            Item::List(globs).write_entry("own", &mut header);
        }
    }
    header
}

/// The keys that each document of the file needs.
fn file_keys(writer: &Writer, options: &Options) -> String {
    let mut keys = String::new();
    if let Some(id) = &options.router {
        only_router(id).write_entry("routers", &mut keys);
    }
    if writer.is_beyond_catalog {
        keys += &format!("{BEYOND_CATALOG}: true\n");
    }
    keys
}

/// What goes under `routers` in a file for one router.
pub fn only_router(id: &str) -> Item {
    // Such an id cannot be written as it is, so a wildcard stands for the sign.
    Item::List(vec![Item::Text(id.replace([',', '$', '!', '*'], "?"))])
}

/// The row that says that there is none with these values.
pub fn absent_row(values: &Fields) -> Item {
    let mut entries: Vec<_> = values
        .iter()
        .map(|(name, text)| (name.clone(), literal(text)))
        .collect();
    entries.push(("$absent".into(), "true".into()));
    Item::Map(entries)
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
