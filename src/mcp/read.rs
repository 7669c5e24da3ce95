//! `read_state`: menus as desired state, filtered and paged.

use std::collections::BTreeSet;
use std::fmt::Write;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::call::Call;
use super::data::RouterData;
use super::describe::unknown_menu;
use super::reply::{PAGE_BYTES, Reply};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::{self, Field, Kind, Menu};
use crate::desired::{self, Selector, Term, menu_path};
use crate::error::{Code, Error, Result, Source, suggest};
use crate::import;
use crate::model::{Id, Row, Table, label};
use crate::yaml::Item;

const MOST_BUILT_IN: usize = 100;

/// The rows of all menus are counted through as one list.
struct Page {
    offset: usize,
    limit: usize,
    total: usize,
    returned: usize,
    bytes: usize,
}

/// What one menu adds to a page.
#[derive(Default)]
struct Part {
    rows: Vec<Item>,
    ids: Vec<String>,
    total: usize,
    hidden: BTreeSet<Name>,
    built_in: Vec<String>,
}

impl Part {
    /// The comments above a menu's rows.
    fn write_heading(&self, path: &str, text: &mut String) {
        let _ = writeln!(
            text,
            "# {path}: {} of {} shown",
            self.rows.len(),
            self.total
        );
        let hidden: Vec<String> = self.hidden.iter().map(Name::to_string).collect();
        for (what, items) in [
            ("ids", &self.ids),
            ("hidden fields", &hidden),
            ("built in and unchanged", &self.built_in),
        ] {
            if !items.is_empty() {
                let _ = writeln!(text, "#   {what}: {}", items.join(", "));
            }
        }
    }
}

impl Page {
    fn fill(&mut self, table: &Table, filter: &Selector, writer: &mut import::Writer) -> Part {
        let menu = table.menu();
        let mut part = Part::default();
        for row in table.rows().filter(|row| filter.matches(menu, &row.fields)) {
            let Some(mut entries) = entries_of(table, row, writer) else {
                let is_built_in = row.fields.is_stock(menu) || row.fields.is_true("builtin");
                if is_built_in {
                    let label = label(menu, &row.fields);
                    if !label.is_empty() {
                        part.built_in.push(label);
                    }
                }
                continue;
            };
            self.total += 1;
            part.total += 1;
            if self.total <= self.offset || self.returned >= self.limit || self.bytes >= PAGE_BYTES
            {
                continue;
            }
            // An import refers to a secret by a variable, which an inline state may not name.
            let is_hidden = |item: &Item| matches!(item, Item::Map(keys) if keys.iter().any(|(key, _)| key == "env"));
            part.hidden.extend(
                entries
                    .extract_if(.., |(_, item)| is_hidden(item))
                    .map(|(name, _)| name),
            );
            let item = Item::Map(entries);
            self.returned += 1;
            self.bytes += json!(item).to_string().len();
            if row.id < Id::NONE {
                part.ids.push(row.id.to_string());
            }
            part.rows.push(item);
        }
        if part.built_in.len() > MOST_BUILT_IN {
            let more = part.built_in.split_off(MOST_BUILT_IN).len();
            part.built_in.push(format!("and {more} more"));
        }
        part
    }
}

/// The row as an import writes it, but always saying whether a service is on.
///
/// An import leaves out what is as it came. Since `www` comes enabled and `www-ssl` disabled, the two would look alike.
fn entries_of(table: &Table, row: &Row, writer: &mut import::Writer) -> Option<Vec<(Name, Item)>> {
    let menu = table.menu();
    let mut entries = match writer.row(table, row) {
        Some(Item::Map(entries)) => Some(entries),
        _ => None,
    };
    let some_come_disabled = menu.stock.iter().any(|row| row.contains_key("disabled"));
    let is_service =
        menu.kind == Kind::Settings || (menu.kind == Kind::Fixed && some_come_disabled);
    if !is_service || row.fields.is_true("dynamic") {
        return entries;
    }
    for switch in ["enabled", "disabled"] {
        if menu.field(switch).is_none() || row.fields.get(switch).is_none() {
            continue;
        }
        let entries = entries.get_or_insert_with(|| {
            let key = menu.key.iter();
            key.map(|name| (name.clone(), row.fields.str(name).into()))
                .collect()
        });
        if !entries.iter().any(|(name, _)| name == switch) {
            let value = match row.fields.str(switch) {
                "true" => "yes",
                "false" => "no",
                other => other,
            };
            entries.push((switch.into(), value.into()));
        }
    }
    entries
}

/// With globs, a selector could spell out a secret letter by letter.
pub fn check_selectable(menu: &Menu, term: &Term) -> Result<()> {
    let name = &term.name;
    let may_hold_secret = menu.field(name).is_some_and(Field::may_hold_secret);
    if desired::is_hidden(menu, name)
        || menu.is_script(name)
        || (may_hold_secret && term.has_glob())
    {
        let message = format!(
            "`{}` of {} is hidden, so it cannot pick out rows",
            Printable(name),
            menu.path
        );
        return Err(Error::new(
            Code::InvalidValue,
            message,
            "Pick them out by another field.",
        ));
    }
    Ok(())
}

impl Call {
    fn filter(&self, menu: &Menu) -> Result<Selector> {
        let place = Source::new("where", "").place(0..0);
        let term = |(name, value): (&String, &Value)| {
            if !menu.knows(name) {
                let remedy = suggest(
                    name,
                    menu.fields.keys().map(Name::as_str),
                    "`describe_menu` lists its fields.",
                );
                let message = format!("{} has no field `{}`", menu.path, Printable(name));
                return Err(Error::new(Code::UnknownField, message, remedy));
            }
            let text = Text::from(
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned),
            );
            let term = Term::new(menu, name.into(), place.clone(), [Some(text)]).of_caller();
            check_selectable(menu, &term).map(|()| term)
        };
        let terms = self.arguments["where"]
            .as_object()
            .into_iter()
            .flatten()
            .map(term)
            .collect::<Result<_>>()?;
        Ok(Selector { place, terms })
    }

    pub async fn read_state(&self, router_id: &str) -> Result<Reply> {
        let paths: IndexSet<Name> = self.texts("menus").into_iter().map(menu_path).collect();
        let paths = Vec::from_iter(paths);
        let mut filters = Vec::new();
        for path in &paths {
            self.identity.check_menu(path)?;
            filters.push(self.filter(catalog::menu(path).ok_or_else(|| unknown_menu(path))?)?);
        }
        let model = self
            .server
            .engine
            .read(router_id, &import::with_profiles(&paths))
            .await?;
        let options = import::Options {
            hide_private: true,
            ..import::Options::default()
        };
        let mut writer = import::Writer::new(&model, &options);
        let (offset, limit) = self.page();
        let mut page = Page {
            offset,
            limit,
            total: 0,
            returned: 0,
            bytes: 0,
        };
        let mut text = String::new();
        let mut state = json!({});
        let mut menus = Vec::new();
        for (path, filter) in paths.iter().zip(&filters) {
            let Some(table) = model.table(path) else {
                let _ = writeln!(text, "# {path}: this router has no such menu");
                menus.push(json!({"menu": path, "present": false}));
                continue;
            };
            let part = page.fill(table, filter, &mut writer);
            part.write_heading(path, &mut text);
            menus.push(json!({
                "menu": path, "present": true, "total": part.total, "ids": part.ids, "hidden": part.hidden,
                "unchangedBuiltIn": part.built_in,
            }));
            if !part.rows.is_empty() {
                let section = import::section(table.menu(), part.rows, true);
                section.write_entry(path, &mut text);
                state[path.as_str()] = json!(section);
            }
        }
        let mut warnings = writer.finish();
        warnings.truncate(super::reply::MOST_FINDINGS);
        for warning in &warnings {
            let _ = writeln!(text, "# {}", warning.message);
        }
        let data = json!({
            "routerId": router_id, "rosVersion": model.version, "state": state, "menus": menus, "warnings": warnings,
        });
        let mut lines = RouterData::default();
        for line in text.lines() {
            lines.line(line);
        }
        let reply = lines.append_to(Reply::new("As desired state:", data));
        Ok(reply.paged(offset, page.returned, page.total))
    }
}
