//! How a later row says which shared row it means, in order to override it or to take it away.

use std::cell::{OnceCell, RefCell};

use super::editor::{Editor, InMenu, OwnList, OwnRow, Position};
use super::selector;
use crate::base::text::Name;
use crate::catalog::Kind;
use crate::desired::show::literal;
use crate::desired::{DesiredRow, Selector, Wanted, key_fields};
use crate::model::{By, Fields, Id, Row, RowIndex, Table, identity};
use crate::yaml::{Item, truth};

pub const OVERRIDE: &str = "$override";
pub const ABSENT: &str = "$absent";

pub fn mark(key: &str) -> (Name, Item) {
    (key.into(), "true".into())
}

/// Gives an own row `$override: true`, unless it has that.
pub fn ensure_mark<'o>(own: OwnRow<'o>, editor: &mut Editor<'o>) {
    if own.map.get(OVERRIDE).and_then(|it| truth(&it.value)) != Some(true) {
        editor.patch(own.file).set(own.map, OVERRIDE, "true".into());
    }
}

/// What a row says of how it is managed. A row that takes its place must say the same.
pub fn directives(row: &DesiredRow) -> Vec<(Name, Item)> {
    let mut entries = Vec::new();
    if !row.keep.is_empty() {
        let names = row.keep.iter().map(|kept| kept.name.as_str().into());
        entries.push(("$keep".into(), Item::List(names.collect())));
    }
    if row.replaces {
        entries.push(mark("$replace"));
    }
    entries
}

/// The declared rows of one menu, by their numbers.
pub struct Overrides<'a> {
    menu: InMenu<'a>,
    /// The router's rows, apart from the dynamic ones.
    live: Vec<&'a Row>,
    rows: &'a [DesiredRow],
    /// Those of `rows`. Most pulls never need them all.
    values: OnceCell<Vec<Fields>>,
    /// How many rows have each key, or where the menu has none, each content.
    identities: OnceCell<foldhash::HashMap<identity::Fingerprint, usize>>,
    declared_index: RefCell<RowIndex<usize>>,
    live_index: RefCell<RowIndex<usize>>,
}

impl<'a> Overrides<'a> {
    pub fn new(menu: InMenu<'a>, table: &'a Table) -> Self {
        let live = table.rows().filter(|row| !row.fields.is_true("dynamic"));
        Self {
            menu,
            live: live.map(|row| &**row).collect(),
            rows: menu.declared.map_or(&[], |declared| &declared.rows),
            values: OnceCell::new(),
            identities: OnceCell::new(),
            declared_index: RefCell::default(),
            live_index: RefCell::default(),
        }
    }

    pub fn row(&self, number: usize) -> &'a DesiredRow {
        &self.rows[number]
    }

    pub fn values(&self) -> &[Fields] {
        self.values
            .get_or_init(|| self.rows.iter().map(DesiredRow::values).collect())
    }

    /// The row's list and its position there, if it is declared once, by the router's own file, and has no anchor.
    pub fn plain_item<'o>(
        &self,
        number: usize,
        editor: &Editor<'o>,
    ) -> Option<(OwnList<'o>, usize)> {
        let row = self.row(number);
        if !row.merged_from.is_empty() || row.before.is_some() || row.after.is_some() {
            return None;
        }
        editor.row_at(&row.place)?.item
    }

    /// What overrides the row must come behind this. The place of a row that is an alias is that of its anchor, so
    /// its block counts too.
    pub fn end_of(&self, number: usize, editor: &Editor) -> Position {
        let row = self.row(number);
        let block = self.menu.declared.and_then(|it| it.blocks.get(row.block));
        let places = [&row.place].into_iter().chain(&row.merged_from);
        let places = places.chain(block.map(|block| &block.place));
        let positions = places.map(|place| editor.position(place));
        positions.max().unwrap_or_default()
    }

    fn identity_of(&self, values: &Fields) -> identity::Fingerprint {
        let menu = self.menu.menu;
        if menu.key.is_empty() {
            identity::of_settings(menu, values, |field| field.reads_back())
        } else {
            identity::of_fields(menu, values, &menu.key)
        }
    }

    /// Whether a declared row other than `except` has the key of these values, or is the same rule.
    pub fn has_namesake(&self, values: &Fields, except: Option<usize>) -> bool {
        if !self.menu.menu.takes_new_rows() || values.is_stock(self.menu.menu) {
            return false;
        }
        let counts = self.identities.get_or_init(|| {
            let mut counts = foldhash::HashMap::default();
            for values in self.values() {
                *counts.entry(self.identity_of(values)).or_default() += 1;
            }
            counts
        });
        let identity = self.identity_of(values);
        let is_excepted = except.is_some_and(|it| self.identity_of(&self.values()[it]) == identity);
        counts.get(&identity).copied().unwrap_or(0) > usize::from(is_excepted)
    }

    /// The fields by which an `$override` finds this row while it changes the `changed` ones. `None` if there are none:
    /// a row is found by its key, and a rule by a comment that no other of its chain has.
    pub fn identity_despite(&self, number: usize, changed: &[&Name]) -> Option<Vec<(Name, Item)>> {
        let (menu, values) = (self.menu.menu, self.row(number).values());
        if menu.kind == Kind::Settings {
            return Some(Vec::new());
        }
        let names = match key_fields(menu, &values) {
            Some(_) if self.has_namesake(&values, Some(number)) => return None,
            Some(names) => names,
            None if self.has_comment_of_its_own(&values) => menu
                .group
                .iter()
                .cloned()
                .chain(["comment".into()])
                .collect(),
            None => return None,
        };
        let mut entries = Vec::new();
        for name in &names {
            let declared = self.row(number).get(name).map(|field| &field.value);
            match declared {
                _ if changed.contains(&name) => return None,
                Some(Wanted::Text(text)) if !text.has_secret() => {
                    entries.push((name.clone(), literal(text)));
                }
                Some(Wanted::Unset) | None => {}
                Some(_) => return None,
            }
        }
        Some(entries)
    }

    fn has_comment_of_its_own(&self, values: &Fields) -> bool {
        let menu = self.menu.menu;
        let by = By::Fields(
            menu.group
                .iter()
                .cloned()
                .chain(["comment".into()])
                .collect(),
        );
        let mut index = self.declared_index.borrow_mut();
        let all_rows = self.values().iter().enumerate();
        values.has("comment") && index.find(menu, &by, values, all_rows).len() == 1
    }

    /// The rows that a selector fits, as they are declared or as the router has them, but for some of each.
    pub fn fitting(
        &self,
        selector: &Selector,
        but_declared: &[Option<usize>],
        but_live: &[Id],
    ) -> Vec<&Fields> {
        let (menu, values) = (self.menu.menu, self.values());
        let mut rows = Vec::new();
        let index = &mut self.declared_index.borrow_mut();
        for number in selector.select(menu, index, || values.iter().enumerate(), |it| &values[it]) {
            if !but_declared.contains(&Some(number)) {
                rows.push(&values[number]);
            }
        }
        let index = &mut self.live_index.borrow_mut();
        let all_live = || self.live.iter().map(|row| &row.fields).enumerate();
        for position in selector.select(menu, index, all_live, |it| &self.live[it].fields) {
            if !but_live.contains(&self.live[position].id) {
                rows.push(&self.live[position].fields);
            }
        }
        rows
    }

    /// The row once more, field by field. That is how a rule with no comment is known.
    pub fn restated(&self, number: usize) -> Option<Vec<(Name, Item)>> {
        let mut entries = Vec::new();
        for field in &self.row(number).fields {
            let item = match &field.value {
                Wanted::Text(text) if !text.has_secret() => literal(text),
                Wanted::Unset => Item::Null,
                _ => return None,
            };
            entries.push((field.name.clone(), item));
        }
        Some(entries)
    }

    /// Takes a shared row away, and with it any `copies`. The selector fits no row of the router, apart from
    /// `returning`, which a later `$override` declares again. Returns whether there is such a selector.
    pub fn declare_absent(
        &self,
        number: usize,
        copies: &[usize],
        returning: Option<Id>,
        editor: &mut Editor,
    ) -> bool {
        let (row, all) = (self.row(number), self.values());
        let gone: Vec<Option<usize>> = copies.iter().copied().chain([number]).map(Some).collect();
        let others = |selector: &Selector| self.fitting(selector, &gone, returning.as_slice());
        let Some(mut entries) = selector::pick(self.menu.menu, &all[number], others, &row.place)
        else {
            return false;
        };
        entries.extend([mark(ABSENT), mark(OVERRIDE)]);
        let after = self.end_of(number, editor);
        editor.append(self.menu, &all[number], Item::Map(entries), after);
        true
    }
}
