//! Which live row each declared row is.
//!
//! A *declared* row comes from the files, and a *live* one from the router. Matching *pairs* them,
//! in passes that go from the surest sign to the weakest. Each pass sees only what the ones before
//! it left:
//!
//! | Pass | Pairs rows that agree in | In |
//! |---|---|---|
//! | factory identity | `default-name`, or `default` | `key` |
//! | key | the menu's key, then its other keys | `key` |
//! | `$was` | what the selector says | here |
//! | content | every declared field | `content` |
//! | comment | a unique comment, if the live row would otherwise be removed | `comment` |
//!
//! A declared row that stays unpaired is created. An unpaired live row is its [`Owner`]'s business.

mod comment;
mod content;
mod key;
mod secret;

use std::sync::Arc;

use indexmap::IndexMap;

use super::ownership::Owner;
use super::renames::Renames;
use super::row_index::RowIndex;
use crate::base::text::Name;
use crate::catalog::{Field, Kind, Menu};
use crate::desired::{DesiredMenu, Selector};
use crate::error::Error;
use crate::model::identity::{self, Fingerprint};
use crate::model::{Fields, Row, Table};
use crate::plan::report::messages::ambiguous;

pub(crate) struct Live {
    /// With its references already renamed.
    pub row: Arc<Row>,
    pub owner: Owner,
    /// It is paired, or held back because it may be a declared row whose match failed.
    pub is_taken: bool,
}

#[derive(Clone)]
pub(crate) enum Match {
    None,
    Live(usize),
    Failed(Error),
}

pub(crate) struct Matching<'a> {
    pub menu: &'a Arc<Menu>,
    pub declared: &'a DesiredMenu,
    /// The declared rows' values.
    pub wanted: Vec<Fields>,
    /// The static rows, in table order.
    pub live: Vec<Live>,
    /// For each declared row.
    pub matches: Vec<Match>,
    shortlist: RowIndex,
}

/// Declared rows and live rows that agree in some fields.
#[derive(Default)]
struct Group {
    declared: Vec<usize>,
    live: Vec<usize>,
}

/// Fields that must agree whichever of two rows has them, such as the matchers of a rule.
type OnEitherSide = Option<fn(&Field) -> bool>;

impl<'a> Matching<'a> {
    pub fn new(table: &'a Table, declared: &'a DesiredMenu, renames: &Renames) -> Self {
        let menu = table.menu();
        let mut live = Vec::with_capacity(table.len());
        for row in table.rows().filter(|row| is_declarable(menu, &row.fields)) {
            let row = renames.twin_view(menu, renames.view(menu, row));
            live.push(Live {
                owner: Owner::of(menu, declared, &row.fields),
                row,
                is_taken: false,
            });
        }
        let mut matching = Self {
            menu,
            declared,
            wanted: declared.rows.iter().map(|row| row.values()).collect(),
            live,
            matches: vec![Match::None; declared.rows.len()],
            shortlist: RowIndex::default(),
        };
        matching.run_passes();
        matching
    }

    fn run_passes(&mut self) {
        if self.menu.kind == Kind::Settings {
            return self.pair_in_order(&self.unpaired());
        }
        self.by_factory_identity();
        self.by_key();
        self.by_was();
        self.refuse_keys_without_fingerprint();
        let identical = self.by_content();
        self.by_comment();
        self.by_declared_content_alone();
        if self.menu.kind == Kind::Ordered {
            self.untangle(identical);
        }
    }

    fn by_was(&mut self) {
        for (declared, row) in self.declared.rows.iter().enumerate() {
            let Some(was) = &row.was else { continue };
            if !self.is_open(declared) {
                continue;
            }
            match self.select(was, "`$was`") {
                Ok(Some(live)) => self.pair(declared, live),
                Ok(None) => {}
                Err(error) => self.matches[declared] = Match::Failed(error),
            }
        }
    }

    /// The one live row that a selector means among those that no declared row is.
    pub fn select(&self, selector: &Selector, what: &str) -> Result<Option<usize>, Error> {
        let mut found = self.candidates(selector);
        found.retain(|position| {
            let live = &self.live[*position];
            !live.is_taken
                && live.owner != Owner::Ignored
                && selector.matches(self.menu, &live.row.fields)
        });
        if found.len() > 1 {
            let remedy = "Name more fields, so that only one row fits.";
            return Err(
                ambiguous(self.menu, what, &self.fields_of(&found), remedy).at(&selector.place)
            );
        }
        Ok(found.first().copied())
    }

    /// The live rows that could fit.
    pub fn candidates(&self, selector: &Selector) -> Vec<usize> {
        self.shortlist.of(
            self.menu,
            selector,
            self.live.iter().map(|live| &live.row.fields),
        )
    }

    fn pair(&mut self, declared: usize, live: usize) {
        self.matches[declared] = Match::Live(live);
        self.live[live].is_taken = true;
    }

    pub fn unpair(&mut self, declared: usize) {
        if let Match::Live(live) = std::mem::replace(&mut self.matches[declared], Match::None) {
            self.live[live].is_taken = false;
        }
    }

    /// Pairs first with first, second with second. Only right for rows that can stand in for each other.
    fn pair_in_order(&mut self, group: &Group) {
        let group = self.what_is_left_of(group);
        for (declared, live) in group.declared.into_iter().zip(group.live) {
            self.pair(declared, live);
        }
    }

    /// Fails the declared rows of a group, and keeps its live rows from being pruned on their account.
    fn refuse(&mut self, group: &Group, error: &Error) {
        for &declared in &group.declared {
            self.matches[declared] =
                Match::Failed(error.clone().at(&self.declared.rows[declared].place));
        }
        if !group.declared.is_empty() {
            for &live in &group.live {
                self.live[live].is_taken = true;
            }
        }
    }

    fn is_open(&self, declared: usize) -> bool {
        matches!(self.matches[declared], Match::None)
    }

    fn is_available(&self, live: usize) -> bool {
        !self.live[live].is_taken && self.live[live].owner.is_in_scope()
    }

    /// Whether the row is removed unless it is paired.
    fn is_pruned(&self, live: usize) -> bool {
        matches!(self.live[live].owner, Owner::Pruned(_))
    }

    fn names_factory_row(&self, declared: usize) -> bool {
        identity::factory_field(self.menu, &self.wanted[declared]).is_some()
    }

    fn fields_of(&self, live: &[usize]) -> Vec<&Fields> {
        live.iter()
            .map(|position| &self.live[*position].row.fields)
            .collect()
    }

    /// Whether the live rows have all the same settings.
    fn are_copies(&self, live: &[usize]) -> bool {
        self.fields_of(live)
            .windows(2)
            .all(|pair| pair[0].settings(self.menu).eq(pair[1].settings(self.menu)))
    }

    fn unpaired(&self) -> Group {
        Group {
            declared: (0..self.wanted.len())
                .filter(|declared| self.is_open(*declared))
                .collect(),
            live: (0..self.live.len())
                .filter(|live| self.is_available(*live))
                .collect(),
        }
    }

    fn what_is_left_of(&self, group: &Group) -> Group {
        Group {
            declared: group
                .declared
                .iter()
                .copied()
                .filter(|declared| self.is_open(*declared))
                .collect(),
            live: group
                .live
                .iter()
                .copied()
                .filter(|live| self.is_available(*live))
                .collect(),
        }
    }

    /// Divides `rows` into groups that have rows of both sides.
    ///
    /// `compared` names the fields in which a live row must agree with a declared one, or gives `None`
    /// to leave that declared row out. A live row can be in several groups; the one with the most
    /// fields comes first.
    fn divide(
        &self,
        rows: &Group,
        compared: impl Fn(&Self, usize) -> Option<Vec<Name>>,
        on_either_side: OnEitherSide,
    ) -> Vec<Group> {
        if rows.live.is_empty() {
            return Vec::new();
        }
        let mut by_names: IndexMap<Vec<Name>, Vec<usize>, foldhash::fast::FixedState> =
            IndexMap::default();
        for &declared in &rows.declared {
            if let Some(names) = compared(self, declared) {
                by_names.entry(names).or_default().push(declared);
            }
        }
        by_names.sort_by(|a, _, b, _| b.len().cmp(&a.len()));

        let mut all = Vec::new();
        for (names, declared) in by_names {
            let mut groups: IndexMap<Fingerprint, Group, foldhash::fast::RandomState> =
                IndexMap::default();
            for declared in declared {
                let fingerprint = self.fingerprint(&self.wanted[declared], &names, on_either_side);
                groups
                    .entry(fingerprint)
                    .or_default()
                    .declared
                    .push(declared);
            }
            for &live in &rows.live {
                let fingerprint =
                    self.fingerprint(&self.live[live].row.fields, &names, on_either_side);
                if let Some(group) = groups.get_mut(&fingerprint) {
                    group.live.push(live);
                }
            }
            all.extend(groups.into_values().filter(|group| !group.live.is_empty()));
        }
        all
    }

    fn fingerprint(
        &self,
        row: &Fields,
        names: &[Name],
        on_either_side: OnEitherSide,
    ) -> Fingerprint {
        let mut fingerprint = identity::of_fields(self.menu, row, names);
        if let Some(counts) = on_either_side {
            fingerprint.extend(identity::of_settings(self.menu, row, counts));
        }
        fingerprint
    }
}

/// A built-in row such as the routing table `main` may be declared, to no effect. A dynamic one cannot.
fn is_declarable(menu: &Menu, row: &Fields) -> bool {
    let is_built_in = menu.takes_new_rows() && row.is_stock(menu);
    !row.is_temporary() && (is_built_in || !row.is_routers_own())
}
