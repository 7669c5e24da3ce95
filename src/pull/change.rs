//! The differences as a person decides on them, and what a pull remembers from pass to pass.

use foldhash::HashSet;
use serde::Serialize;

use crate::base::text::{Name, Text};
use crate::catalog::Menu;
use crate::error::{Span, Warning, WarningCode};
use crate::model::{Fields, Id, identity, label, title};
use crate::plan::{Chain, Differences, Link, MenuDifferences, Options};

/// One thing that was done to the router.
#[derive(Clone, Serialize)]
pub struct Change {
    pub menu: Name,
    #[serde(rename = "change")]
    pub kind: Kind,
    /// The label of its row, or the name of its chain. Empty for settings.
    pub row: String,
    #[serde(skip)]
    pub(super) title: String,
    #[serde(skip)]
    pub(super) key: Key,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Changed,
    Removed,
    Reordered,
}

/// What a change is about, in terms that editing the files does not alter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    menu: Name,
    about: About,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum About {
    Live(Id),
    /// A row that the router lacks, by its values.
    Missing(Text),
    Chain(Text),
}

impl Key {
    fn new(menu: &Menu, about: About) -> Self {
        let menu = menu.path.clone();
        Self { menu, about }
    }

    pub fn live(menu: &Menu, id: Id) -> Self {
        Self::new(menu, About::Live(id))
    }

    pub fn missing(menu: &Menu, values: &Fields) -> Self {
        let mut names: Vec<Name> = values.iter().map(|(name, _)| name.clone()).collect();
        names.sort_unstable();
        let meaning = identity::of_fields(menu, values, &names);
        Self::new(menu, About::Missing(meaning.into()))
    }

    pub fn chain(menu: &Menu, chain: &Chain) -> Self {
        Self::new(menu, About::Chain(chain.name.clone()))
    }
}

impl Change {
    fn new(menu: &Menu, kind: Kind, row: String, key: Key) -> Self {
        Self {
            menu: menu.path.clone(),
            kind,
            title: title(menu, &row),
            row,
            key,
        }
    }

    /// As in `/ip/pool guest was removed`.
    pub fn sentence(&self) -> String {
        let verb = match self.kind {
            Kind::Added => "added",
            Kind::Changed => "changed",
            Kind::Removed => "removed",
            Kind::Reordered => "reordered",
        };
        format!("{} was {verb}", self.title)
    }
}

pub fn list(differences: &Differences) -> Vec<Change> {
    let mut changes = Vec::new();
    for found in &differences.menus {
        let menu = &*found.menu;
        let of_live = |kind, id, fields: &Fields| {
            Change::new(menu, kind, label(menu, fields), Key::live(menu, id))
        };
        let removed = |values: &Fields| {
            let key = Key::missing(menu, values);
            Change::new(menu, Kind::Removed, label(menu, values), key)
        };
        for changed in found.changed.iter().filter(|it| !it.values.is_empty()) {
            changes.push(of_live(
                Kind::Changed,
                changed.live.id,
                &changed.live.fields,
            ));
        }
        for &row in &found.missing {
            changes.push(removed(&declared_values(differences, found, row)));
        }
        changes.extend(found.lost_stock.iter().map(removed));
        let unwanted = found.unwanted.iter().map(|(row, _)| row);
        for row in unwanted.chain(found.added.iter().map(|added| &added.row)) {
            let is_stock = row.fields.is_stock(menu);
            let kind = if is_stock { Kind::Changed } else { Kind::Added };
            changes.push(of_live(kind, row.id, &row.fields));
        }
        for chain in &found.chains {
            let key = Key::chain(menu, chain);
            changes.push(Change::new(
                menu,
                Kind::Reordered,
                chain.name.to_string(),
                key,
            ));
        }
    }
    changes
}

fn declared_values(differences: &Differences, found: &MenuDifferences, row: usize) -> Fields {
    differences.desired.menus[&found.menu.path].rows[row].values()
}

/// What holds from one pass to the next.
pub struct Progress<'a> {
    options: &'a Options,
    declined: HashSet<Key>,
    /// The live rows that this pull has written into the files.
    fresh: HashSet<Key>,
    /// The rules whose anchor was missing before the pull began.
    broken_at_first: HashSet<Key>,
    /// What the pass at hand could not pull.
    pub left: Vec<Warning>,
}

impl<'a> Progress<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            declined: HashSet::default(),
            fresh: HashSet::default(),
            broken_at_first: HashSet::default(),
            left: Vec::new(),
        }
    }

    pub fn decline(&mut self, changes: &[&Change], first: &Differences) {
        self.declined = changes.iter().map(|change| change.key.clone()).collect();
        for found in &first.menus {
            let rules = found.chains.iter().flat_map(|chain| &chain.rules);
            for rule in rules.filter(|rule| rule.link == Link::Broken) {
                self.broken_at_first
                    .insert(Key::live(&found.menu, rule.live.id));
            }
        }
    }

    /// Whether this stays drift: it was declined, or lies outside the chosen menus.
    pub fn declines(&self, key: &Key) -> bool {
        self.declined.contains(key) || !self.options.includes_menu(&key.menu)
    }

    pub fn note_fresh(&mut self, menu: &Menu, id: Id) {
        self.fresh.insert(Key::live(menu, id));
    }

    pub fn is_fresh(&self, menu: &Menu, id: Id) -> bool {
        !self.fresh.is_empty() && self.fresh.contains(&Key::live(menu, id))
    }

    pub fn was_broken(&self, menu: &Menu, id: Id) -> bool {
        self.broken_at_first.contains(&Key::live(menu, id))
    }

    /// Notes a difference that no edit can settle. `why` follows the row's name in the message.
    pub fn leave(
        &mut self,
        menu: &Menu,
        row: &Fields,
        why: &str,
        hint: &str,
        place: Option<&Span>,
    ) {
        let message = format!(
            "{} stays as drift, since {why}",
            title(menu, &label(menu, row))
        );
        self.left
            .push(Warning::new(WarningCode::NotPulled, message, hint).at(place));
    }
}
