//! Reads any menu as it is now: dynamic rows and read-only fields too.
//!
//! RouterOS filters by literal text, while a [`Condition`] goes by meaning. So an ordinary menu is read whole and
//! filtered here. A *large* one, such as the connection table, is counted first, with as many of the conditions as the
//! router can test, and is refused if too many rows remain.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::secrets::{conceal, is_hidden};
use crate::base::text::{Name, Printable, Text};
use crate::base::words::{Number, closest};
use crate::catalog::{self, Menu, MenuTrait, scalar};
use crate::desired::{Condition, menu_or_unknown};
use crate::error::{Code, Error, Result, RouterFault, Warning, suggest};
use crate::model::{Fields, Id, Row};
use crate::router::{Client, Query};

/// Printing more than this of a connection or routing table is never what someone meant by giving no filter.
const MOST_UNFILTERED: usize = 1000;

const MOST_FILTERED: usize = 10_000;

/// What is asked of one menu.
#[derive(Clone)]
pub struct Question {
    pub menu: Arc<Menu>,
    pub conditions: Vec<Condition>,
    /// Empty for all.
    pub fields: Vec<Name>,
    /// The most rows that a large menu is asked to print.
    pub most_rows: usize,
}

/// The rows that meet the conditions, with their secrets hidden.
#[derive(Default)]
pub struct Answer {
    /// Empty if they were only counted.
    pub rows: Vec<Row>,
    pub total: usize,
    /// The fields of all rows that were read, whether or not those met the conditions.
    seen_fields: BTreeSet<Name>,
    /// The whole menu was read, and has no row.
    is_menu_empty: bool,
    /// No row was picked, because a condition has a value that its field cannot have.
    pub slip: Option<Error>,
}

/// The menu at `path`, be it one of settings, one that only reports, or one of which nothing is known.
pub fn menu(path: &str) -> Arc<Menu> {
    match catalog::status_menu(path) {
        Some(menu) => Arc::new(menu),
        None => menu_or_unknown(path),
    }
}

fn is_known(menu: &Menu) -> bool {
    !menu.is(MenuTrait::Inspected) || catalog::is_status(&menu.path)
}

/// The query words for a condition, if the router can test it.
fn query_words(menu: &Menu, condition: &Condition) -> Option<Vec<Text>> {
    let name = &condition.field;
    let literals = condition.literals().filter(|texts| !texts.is_empty())?;
    let mut words = Vec::new();
    for (position, typed) in literals.into_iter().enumerate() {
        let field = menu.field(name);
        let is_no = scalar::boolean(&typed.lossy()) == Some(false);
        if is_no && menu.knows(name) && field.is_none_or(|field| field.is_as_absent(typed)) {
            // A flag that is not set is often left out, and `flag=false` would then miss its row.
            words.extend([format!("{name}=true").into(), "#!".into()]);
        } else if is_no || typed.is_empty() {
            return None;
        } else {
            let shown = match field {
                Some(field) => field.read_back(typed).ok()?,
                None => catalog::loose(typed),
            };
            words.push([name.as_bytes(), shown.as_bytes()].join(&b'=').into());
        }
        if position > 0 {
            words.push("#|".into());
        }
    }
    Some(words)
}

impl Question {
    /// Every field of every row.
    pub fn about(menu: Arc<Menu>) -> Self {
        Self {
            menu,
            conditions: Vec::new(),
            fields: Vec::new(),
            most_rows: MOST_FILTERED,
        }
    }

    /// Refuses a condition on a field that is hidden.
    pub fn check(&self) -> Result<()> {
        for Condition { field, .. } in &self.conditions {
            let is_read_only = self.menu.state.contains(field);
            if is_hidden(&self.menu, field) && !is_read_only {
                let message = format!(
                    "`{}` of {} is hidden, so it cannot pick out rows",
                    Printable(field),
                    Printable(&self.menu.path)
                );
                let remedy = "Pick them out by another field.";
                return Err(Error::new(Code::InvalidValue, message, remedy));
            }
        }
        Ok(())
    }

    pub fn is_large(&self) -> bool {
        self.menu.is(MenuTrait::Bulky)
    }

    /// The query for these `fields`, and whether it has every condition.
    fn query(&self, fields: &[Name]) -> (Query, bool) {
        let mut query = Query::all(self.menu.path.clone());
        let mut is_exact = true;
        for condition in &self.conditions {
            match query_words(&self.menu, condition) {
                Some(words) if self.is_large() => query.filter.extend(words),
                _ => is_exact = false,
            }
        }
        if !fields.is_empty() {
            let tested = self.conditions.iter().map(|condition| &condition.field);
            let names: BTreeSet<&Name> = fields.iter().chain(tested).collect();
            query.fields = names.into_iter().cloned().collect();
        }
        (query, is_exact)
    }

    /// The rows, with the fields that were asked for.
    pub async fn rows(&self, client: &Client) -> Result<Answer> {
        let mut answer = self.read(client, &self.fields).await?;
        if !self.fields.is_empty() {
            for row in &mut answer.rows {
                let wanted = self.fields.iter();
                row.fields = wanted
                    .filter_map(|name| Some((name.clone(), row.fields.get(name)?.clone())))
                    .collect();
            }
        }
        Ok(answer)
    }

    /// How many rows there are. The router counts those of a large menu itself, where it can test every condition.
    pub async fn count(&self, client: &Client) -> Result<Answer> {
        let (query, is_exact) = self.query(&[]);
        if self.is_large() && is_exact {
            let total = client.count_rows(&query).await?;
            return Ok(Answer {
                total: total.ok_or_else(|| self.missing(client))?,
                ..Answer::default()
            });
        }
        let mut answer = self.read(client, &[".id".into()]).await?;
        answer.rows.clear();
        Ok(answer)
    }

    async fn read(&self, client: &Client, fields: &[Name]) -> Result<Answer> {
        self.check()?;
        let (query, _) = self.query(fields);
        if self.is_large() || !is_known(&self.menu) {
            self.check_size(client, &query).await?;
        }
        let rows = client
            .read(&query)
            .await?
            .ok_or_else(|| self.missing(client))?;
        let mut answer = Answer {
            is_menu_empty: rows.is_empty() && query.filter.is_empty(),
            ..Answer::default()
        };
        let mut passed_over = Vec::new();
        for Row { id, fields } in rows {
            for (name, _) in fields.iter() {
                if !answer.seen_fields.contains(name) {
                    answer.seen_fields.insert(name.clone());
                }
            }
            let own_id = (id < Id::NONE).then(|| (Name::from(".id"), Text::from(id)));
            let fields: Fields = own_id
                .into_iter()
                .chain(conceal(&self.menu, fields))
                .collect();
            let mut conditions = self.conditions.iter();
            if conditions.all(|condition| condition.holds(&self.menu, &fields)) {
                answer.rows.push(Row { id, fields });
            } else if answer.rows.is_empty() {
                passed_over.push(Row { id, fields });
            }
        }
        answer.total = answer.rows.len();
        if answer.rows.is_empty() {
            answer.slip = self.slip(&passed_over);
        }
        Ok(answer)
    }

    /// "No rows" for `established=flase` would pass for an answer.
    fn slip(&self, rows: &[Row]) -> Option<Error> {
        for condition in &self.conditions {
            if let Some(text) = condition.slip(&self.menu, rows) {
                let message = format!("`{}` is never `{text}`", Printable(&condition.field));
                let remedy = "Write a value that it can have.";
                return Some(Error::new(Code::InvalidValue, message, remedy));
            }
        }
        None
    }

    /// For an unknown path, the count also shows that it is a menu. REST would take `/ppp/secret/anna` for a row.
    async fn check_size(&self, client: &Client, query: &Query) -> Result<()> {
        let total = match client.count_rows(query).await {
            Ok(total) => total.ok_or_else(|| self.missing(client))?,
            // A record of settings cannot be counted.
            Err(error) if !self.is_large() && error.fault() == Some(RouterFault::Refused) => 1,
            Err(error) => return Err(error),
        };
        let is_routers_own = self.is_large() && self.menu.list_field().is_none();
        let most = if is_routers_own && query.filter.is_empty() {
            MOST_UNFILTERED
        } else {
            self.most_rows
        };
        if total <= most {
            return Ok(());
        }
        let message = format!(
            "{} on {} would print {} rows, and more than {} are not asked of a router",
            Printable(&self.menu.path),
            Printable(client.id()),
            Number(total),
            Number(most)
        );
        let remedy = "Narrow it by the exact value of a field, which the router can test by itself, as it cannot a \
                      glob or a comparison. Or only count the rows.";
        Err(Error::new(Code::LimitExceeded, message, remedy)
            .with("menu", &self.menu.path)
            .with("total", total))
    }

    fn missing(&self, client: &Client) -> Error {
        let path = &self.menu.path;
        let remedy = match &self.menu.package {
            Some(package) => format!("It needs the package `{package}`."),
            None if is_known(&self.menu) => "It needs another release, or other hardware.".into(),
            None => suggest(
                path,
                catalog::paths().chain(catalog::status_paths()),
                "Write a menu that `print` works in, as in `/ip/dhcp-server/lease`.",
            ),
        };
        let message = format!("{} has no menu {}", Printable(client.id()), Printable(path));
        Error::new(Code::UnknownMenu, message, remedy).with("menu", path)
    }
}

impl Answer {
    /// Whether the menu is known to have this field, or some row has shown it.
    pub fn has_field(&self, menu: &Menu, name: &str) -> bool {
        name == ".id" || menu.knows(name) || self.seen_fields.contains(name)
    }

    /// An error for a field that the menu surely lacks, and a warning for one that merely no row has shown.
    pub fn doubt(&self, menu: &Menu, name: &str) -> Result<Option<Warning>> {
        if self.has_field(menu, name) {
            return Ok(None);
        }
        let message = format!("no row of {} has a field `{}`", menu.path, Printable(name));
        let error = |remedy: String| Error::new(Code::UnknownField, &message, remedy);
        match self.closest_field(menu, name) {
            Some(meant) => Err(error(format!("Did you mean `{}`?", Printable(meant)))),
            None if !menu.is(MenuTrait::Inspected) => Err(error(
                "Read the menu with all its fields to see them.".into(),
            )),
            None if self.is_menu_empty => Ok(None),
            None => Ok(Some(error(String::new()).into())),
        }
    }

    /// The field that `name` is probably a slip for.
    fn closest_field<'a>(&'a self, menu: &'a Menu, name: &str) -> Option<&'a str> {
        let known = menu.fields.keys().chain(&menu.state);
        closest(name, known.chain(&self.seen_fields).map(Name::as_str))
    }
}
