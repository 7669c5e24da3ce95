//! Marks the router's copies of declared secrets.
//!
//! `comment: {env: NOTE}` makes an ordinary field secret, and the router then holds that value, or the one that
//! `NOTE` had before. So in a field that is secret in any row of its menu, every live value is marked, unless the
//! files also have it in the clear. A marked name stays marked in the rows that refer to it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::repeats::{Repeats, SHORTEST_SOUGHT};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Menu};
use crate::desired::{Desired, is_hidden};
use crate::model::{Fields, Model};
use crate::plan::{Goal, Snapshot, UndoRecord};

/// The values that a goal has for one field of one menu, by meaning.
#[derive(Default)]
struct Values {
    secret: HashSet<Text>,
    plain: HashSet<Text>,
}

/// The ordinary fields that a goal makes secret, by menu.
#[derive(Default)]
pub struct Known {
    menus: BTreeMap<Name, BTreeMap<Name, Values>>,
    repeats: Repeats,
}

impl Known {
    pub fn from_goal(goal: &Goal, snapshot: &Snapshot) -> Self {
        let mut known = Self::default();
        match goal {
            Goal::State(desired) => known.add_declared(desired, snapshot),
            Goal::Undo(records) => known.add_recorded(records, snapshot),
            Goal::Requests(_) => {}
        }
        known
    }

    fn add_declared(&mut self, desired: &Desired, snapshot: &Snapshot) {
        self.repeats = Repeats::new(desired);
        for declared in desired.menus.values() {
            let Some(menu) = snapshot.menu(&declared.path) else {
                continue;
            };
            let fields = || declared.rows.iter().flat_map(|row| &row.fields);
            for field in fields().filter(|field| field.secret) {
                self.add_field(menu, &field.name);
            }
            for term in declared.selectors().flat_map(|selector| &selector.terms) {
                for pattern in term
                    .any_of
                    .iter()
                    .flatten()
                    .filter(|pattern| pattern.text.has_secret())
                {
                    self.add_field(menu, &term.name);
                    self.add_value(menu, &term.name, &pattern.text);
                }
            }
            if self.menus.contains_key(&menu.path) {
                for field in fields() {
                    if let Some(text) = field.text() {
                        self.add_value(menu, &field.name, text);
                    }
                }
            }
        }
    }

    fn add_recorded(&mut self, records: &[UndoRecord], snapshot: &Snapshot) {
        let with_menus = || {
            records
                .iter()
                .filter_map(|record| Some((record, snapshot.menu(&record.menu)?)))
        };
        for (record, menu) in with_menus() {
            for name in record.secrets.iter().chain(record.nearby_secrets.iter()) {
                self.add_field(menu, name);
            }
        }
        for (record, menu) in with_menus() {
            for (name, text) in record.rows().flat_map(Fields::iter) {
                self.add_value(menu, name, text);
            }
        }
    }

    fn add_field(&mut self, menu: &Menu, name: &Name) {
        if !is_hidden(menu, name) {
            self.menus
                .entry(menu.path.clone())
                .or_default()
                .entry(name.clone())
                .or_default();
        }
    }

    fn add_value(&mut self, menu: &Menu, name: &Name, text: &Text) {
        if let Some(values) = self
            .menus
            .get_mut(&menu.path)
            .and_then(|fields| fields.get_mut(name))
        {
            // The meaning of a script is marked as a whole, and its parts are sought one by one.
            let meaning = if menu.is_script(name) {
                text.clone()
            } else {
                menu.canonical(name, text)
            };
            let set = if text.has_secret() {
                &mut values.secret
            } else {
                &mut values.plain
            };
            set.insert(meaning);
        }
    }

    pub fn fields_of(&self, path: &str) -> Arc<[Name]> {
        self.menus
            .get(path)
            .into_iter()
            .flat_map(BTreeMap::keys)
            .cloned()
            .collect()
    }

    /// `snapshot` with the marks. For a goal without secrets, nothing is copied.
    pub fn mark<'a>(&self, snapshot: &'a Snapshot) -> Cow<'a, Snapshot> {
        let mut marked = Cow::Borrowed(snapshot);
        if !self.menus.is_empty() {
            self.mark_fields(&mut marked.to_mut().model);
        }
        if !self.repeats.is_empty() {
            let model = &mut marked.to_mut().model;
            model.mark_values(|menu, _, name, text| self.repeats.mark(menu, name, text));
        }
        marked
    }

    fn mark_fields(&self, model: &mut Model) {
        let all_secrets = || {
            self.menus
                .values()
                .flat_map(BTreeMap::values)
                .flat_map(|values| &values.secret)
        };
        let mut hidden: HashSet<Text> = all_secrets().map(Text::as_secret).collect();
        model.mark_values(|menu, row, name, text| {
            let values = self.menus.get(&menu.path)?.get(name)?;
            let text = values.mark(menu, row, name, text)?;
            hidden.insert(text.clone());
            Some(text)
        });
        let sought: HashSet<&[u8]> = all_secrets()
            .flat_map(Text::secret_parts)
            .filter(|part| part.len() >= SHORTEST_SOUGHT)
            .collect();
        model.mark_values(|menu, _, name, text| {
            if menu.is_script(name) {
                Some(text.hiding_each(sought.iter().copied()))
            } else {
                repeats_one_of(&hidden, menu, name, text).then(|| text.as_secret())
            }
        });
    }
}

impl Values {
    /// A live value with its marks; `None` if it needs none.
    fn mark(&self, menu: &Menu, row: &Fields, name: &str, text: &Text) -> Option<Text> {
        // What an old script shows depends on the one that replaces it.
        if menu.is_script(name) {
            return None;
        }
        let meaning = menu.canonical(name, text);
        if let Some(secret) = self.secret.get(&meaning) {
            return Some(secret.derive(text.clone()));
        }
        // A connected route has an interface as its gateway, which nobody has declared there.
        let is_derived = row.is_true("connect") && name == "gateway";
        let came_with_router = is_derived
            || row.get("default-name") == Some(text)
            || menu
                .field(name)
                .is_some_and(|field| field.is_as_absent(text));
        if came_with_router || self.plain.contains(&meaning) {
            None
        } else {
            Some(text.as_secret())
        }
    }
}

/// Whether a field has one of the `hidden` values because it is about the same row. Elsewhere an equal value is chance.
fn repeats_one_of(hidden: &HashSet<Text>, menu: &Menu, name: &str, text: &Text) -> bool {
    // An interface is one row under two menus.
    let is_shared =
        matches!(name, "name" | "comment") && menu.answers_to().any(|path| path == INTERFACES);
    match menu.field(name) {
        Some(field) if !is_shared && field.defines.is_none() => {
            field.names(text).any(|name| hidden.contains(name))
        }
        _ => hidden.contains(text),
    }
}
