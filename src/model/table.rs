//! The rows of one menu, in order, with constant-time moves and look-ups.
//!
//! The rows are a doubly linked list of nodes that are found by id. A table also knows how much of
//! its menu it holds: see [`Completeness`].

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::scope::{Completeness, ReadScope};
use super::{Id, Row, UniqueKey, UniqueKeys};
use crate::base::text::Text;
use crate::catalog::{Menu, Trait};

#[derive(Debug, Clone)]
struct Node {
    row: Arc<Row>,
    previous: Option<Id>,
    next: Option<Id>,
}

/// The rows by name, and by each unique value that they hold.
#[derive(Debug, Clone, Default)]
struct Index {
    names: HashMap<Text, Holders>,
    unique_keys: HashMap<UniqueKey, Holders>,
}

/// Nearly always one row.
type Holders = SmallVec<[Id; 1]>;

impl Index {
    fn insert(&mut self, menu: &Menu, row: &Row) {
        if let Some(name) = row.fields.get("name") {
            self.names.entry(name.clone()).or_default().push(row.id);
        }
        for key in UniqueKeys::for_row(menu, &row.fields).holds {
            self.unique_keys.entry(key).or_default().push(row.id);
        }
    }

    fn remove(&mut self, menu: &Menu, row: &Row) {
        fn forget<K: std::hash::Hash + Eq>(map: &mut HashMap<K, Holders>, key: &K, id: Id) {
            if let Some(ids) = map.get_mut(key) {
                ids.retain(|other| *other != id);
                if ids.is_empty() {
                    map.remove(key);
                }
            }
        }
        if let Some(name) = row.fields.get("name") {
            forget(&mut self.names, name, row.id);
        }
        for key in UniqueKeys::for_row(menu, &row.fields).holds {
            forget(&mut self.unique_keys, &key, row.id);
        }
    }
}

/// By name, the rows with a hard reference to it.
#[derive(Debug, Clone, Default)]
struct Mentions(HashMap<Text, BTreeSet<Id>>);

impl Mentions {
    /// Calls `change` on the rows of each name that `row` has.
    fn update(&mut self, menu: &Menu, row: &Row, change: fn(&mut BTreeSet<Id>, Id) -> bool) {
        for (name, text) in row.fields.iter() {
            let link = menu
                .field(name)
                .filter(|field| !field.refers.is_empty() && !field.is(Trait::Soft));
            for name in link.into_iter().flat_map(|field| field.names(text)) {
                change(self.0.entry(name.into()).or_default(), row.id);
            }
        }
    }

    fn insert(&mut self, menu: &Menu, row: &Row) {
        self.update(menu, row, BTreeSet::insert);
    }

    fn remove(&mut self, menu: &Menu, row: &Row) {
        self.update(menu, row, |ids, id| ids.remove(&id));
    }
}

/// The rows of one menu.
#[derive(Debug, Clone)]
pub struct Table {
    menu: Arc<Menu>,
    /// `None` where the router has only described the menu, and no row has been asked for.
    scope: Option<ReadScope>,
    nodes: HashMap<Id, Node>,
    first: Option<Id>,
    last: Option<Id>,
    /// Built on first use, so that a plan with nothing to do never pays for it.
    index: OnceLock<Index>,
    /// Likewise, and only a removal or a rename uses it.
    mentions: OnceLock<Mentions>,
}

impl Table {
    /// A table with all the rows that the menu has.
    pub fn new(menu: Arc<Menu>, rows: impl IntoIterator<Item = Row>) -> Self {
        let rows = rows.into_iter();
        let mut table = Self {
            menu,
            scope: Some(ReadScope::everything()),
            nodes: HashMap::default(),
            first: None,
            last: None,
            index: OnceLock::new(),
            mentions: OnceLock::new(),
        };
        table.nodes.reserve(rows.size_hint().0);
        for row in rows {
            table.put(row);
        }
        table
    }

    /// Says that the rows are only those in `scope`, or with `None` that none were asked for.
    #[must_use]
    pub fn read_in(self, scope: Option<ReadScope>) -> Self {
        Self { scope, ..self }
    }

    /// What was asked of the router, if anything was.
    pub fn scope(&self) -> Option<&ReadScope> {
        self.scope.as_ref()
    }

    /// How much of the menu it holds.
    pub fn completeness(&self) -> Completeness<'_> {
        match &self.scope {
            None => Completeness::Unread,
            Some(scope) if scope.is_whole() => Completeness::Whole,
            Some(scope) => Completeness::Partial(scope),
        }
    }

    pub fn menu(&self) -> &Arc<Menu> {
        &self.menu
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn get(&self, id: Id) -> Option<&Arc<Row>> {
        self.nodes.get(&id).map(|node| &node.row)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Arc<Row>> {
        self.starting_at(self.first)
    }

    /// The rows behind `id`, in order.
    pub fn after(&self, id: Id) -> impl Iterator<Item = &Arc<Row>> {
        self.starting_at(self.nodes.get(&id).and_then(|node| node.next))
    }

    fn starting_at(&self, id: Option<Id>) -> impl Iterator<Item = &Arc<Row>> {
        let node = move |id: Option<Id>| self.nodes.get(&id?);
        std::iter::successors(node(id), move |current| node(current.next)).map(|node| &node.row)
    }

    /// The row called `name`, a static one if there is one.
    pub fn named(&self, name: &[u8]) -> Option<&Arc<Row>> {
        self.all_named(name)
            .min_by_key(|row| row.fields.is_true("dynamic"))
    }

    pub fn all_named<'a>(&'a self, name: &[u8]) -> impl Iterator<Item = &'a Arc<Row>> + use<'a> {
        self.index()
            .names
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|id| self.get(*id))
    }

    /// The rows, oldest first, that have `name` in a hard reference to any menu.
    pub fn mentioning<'a>(&'a self, name: &[u8]) -> impl Iterator<Item = &'a Arc<Row>> + use<'a> {
        let mentions = self.mentions.get_or_init(|| {
            let mut mentions = Mentions::default();
            for row in self.rows() {
                mentions.insert(&self.menu, row);
            }
            mentions
        });
        mentions
            .0
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|id| self.get(*id))
    }

    pub(super) fn holders(&self, key: &UniqueKey) -> impl Iterator<Item = &Arc<Row>> {
        self.index()
            .unique_keys
            .get(key)
            .into_iter()
            .flatten()
            .filter_map(|id| self.get(*id))
    }

    /// Builds what the first write would, for a caller who has a core to spare.
    pub fn prepare_for_writes(&self) {
        self.index();
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for row in self.rows() {
                index.insert(&self.menu, row);
            }
            index
        })
    }

    /// Replaces the row with this id, or appends it. Nothing is checked.
    pub fn put(&mut self, row: impl Into<Arc<Row>>) {
        let row = row.into();
        let old = self.get(row.id).cloned();
        self.reindex(old.as_deref(), Some(&row));
        let id = row.id;
        if let Some(node) = self.nodes.get_mut(&id) {
            node.row = row;
        } else {
            self.nodes.insert(
                id,
                Node {
                    row,
                    previous: None,
                    next: None,
                },
            );
            self.link(id, None);
        }
    }

    pub fn delete(&mut self, id: Id) -> Option<Arc<Row>> {
        self.unlink(id)?;
        let row = self.nodes.remove(&id)?.row;
        self.reindex(Some(&row), None);
        Some(row)
    }

    fn reindex(&mut self, old: Option<&Row>, new: Option<&Row>) {
        if let Some(index) = self.index.get_mut() {
            if let Some(old) = old {
                index.remove(&self.menu, old);
            }
            if let Some(new) = new {
                index.insert(&self.menu, new);
            }
        }
        if let Some(mentions) = self.mentions.get_mut() {
            if let Some(old) = old {
                mentions.remove(&self.menu, old);
            }
            if let Some(new) = new {
                mentions.insert(&self.menu, new);
            }
        }
    }

    /// Like RouterOS, takes an unknown `before` to mean the end.
    pub fn place(&mut self, id: Id, before: Option<Id>) {
        if before != Some(id) && self.unlink(id).is_some() {
            self.link(id, before.filter(|before| self.nodes.contains_key(before)));
        }
    }

    fn link(&mut self, id: Id, before: Option<Id>) {
        let previous = before
            .and_then(|before| self.nodes.get(&before))
            .map_or(self.last, |node| node.previous);
        self.join(previous, Some(id));
        self.join(Some(id), before);
    }

    fn unlink(&mut self, id: Id) -> Option<()> {
        let &Node { previous, next, .. } = self.nodes.get(&id)?;
        self.join(previous, next);
        Some(())
    }

    /// Makes two rows neighbours. `None` is an end of the table.
    fn join(&mut self, left: Option<Id>, right: Option<Id>) {
        match left.and_then(|id| self.nodes.get_mut(&id)) {
            Some(node) => node.next = right,
            None => self.first = right,
        }
        match right.and_then(|id| self.nodes.get_mut(&id)) {
            Some(node) => node.previous = left,
            None => self.last = left,
        }
    }
}
