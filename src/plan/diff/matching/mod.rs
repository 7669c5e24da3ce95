//! Which live row each declared row is.
//!
//! A *declared* row comes from the files, and a *live* one from the router. Matching *pairs* them,
//! in passes that go from the surest sign to the weakest. Each pass sees only what the ones before
//! it left:
//!
//! | Pass | Pairs rows that agree in | In |
//! |---|---|---|
//! | certificate | the fingerprint of what they import | `certificate` |
//! | factory identity | `default-name`, or `default` | `key` |
//! | not kept | the fields that are not under `keep`, where the key or a matcher is and no choice is left | `kept` |
//! | key | the menu's key, then its other keys | `key` |
//! | `$was` | what the selector says | here |
//! | content | every declared field | `content` |
//! | kept fields | all of that, apart from the fields under `keep` | `kept` |
//! | comment | a unique comment, if the live row would otherwise be removed | `comment` |
//!
//! A declared row that stays unpaired is created. An unpaired live row is its [`Owner`]'s business.

mod certificate;
mod comment;
mod content;
mod kept;
mod key;
mod secret;

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;

use super::ownership::Owner;
use super::renames::Renames;
use crate::base::text::Name;
use crate::base::threads;
use crate::catalog::{Field, Kind, Menu};
use crate::desired::{DesiredMenu, DesiredRow, Selector};
use crate::error::Error;
use crate::model::identity::{self, Fingerprint};
use crate::model::{Fields, MASK, Row, RowIndex, Table};
use crate::plan::diff::position::{DeclaredIdx, LiveIdx, Per};
use crate::plan::report::messages::ambiguous;

/// A pass over more rows than this takes longer than a thread takes to start.
const LARGE: usize = 2000;

pub(crate) struct Live {
    /// With its references already renamed.
    pub row: Arc<Row>,
    pub owner: Owner,
    /// It is paired, or held back because it may be a declared row whose match failed.
    pub is_taken: bool,
    /// The plan removes it. Decided after the pairing.
    pub is_removed: bool,
    /// The files own it and say nothing of it, so it is pruned, or the plan asks. Decided with the removals.
    pub is_undeclared: bool,
}

impl Live {
    /// Whether it is neither a declared row nor removed.
    pub fn is_left_alone(&self) -> bool {
        !self.is_taken && !self.is_removed
    }
}

#[derive(Clone)]
pub(crate) enum Match {
    None,
    Live(LiveIdx),
    Failed(Error),
}

pub(crate) struct Matching<'a> {
    pub table: &'a Table,
    pub menu: &'a Arc<Menu>,
    pub declared: &'a DesiredMenu,
    /// The declared rows' values.
    pub wanted: Per<DeclaredIdx, Fields>,
    /// The static rows, in table order.
    pub live: Per<LiveIdx, Live>,
    pub matches: Per<DeclaredIdx, Match>,
    live_index: RefCell<RowIndex<LiveIdx>>,
    /// Whether the menu has a secret field. That is asked for each rule.
    has_secrets: bool,
}

/// Declared rows and live rows that agree in some fields.
#[derive(Default)]
struct Group {
    declared: Vec<DeclaredIdx>,
    live: Vec<LiveIdx>,
}

/// Fields that must agree whichever of two rows has them, such as the matchers of a rule.
type OnEitherSide = Option<fn(&Field) -> bool>;

impl<'a> Matching<'a> {
    pub fn new(table: &'a Table, declared: &'a DesiredMenu, renames: &Renames) -> Self {
        let menu = table.menu();
        let mut live = Vec::with_capacity(table.len());
        for row in table.rows().filter(|row| is_declarable(menu, &row.fields)) {
            let row = renames.in_other_menu(menu, renames.view(menu, row));
            live.push(Live {
                owner: Owner::for_row(menu, declared, &row.fields),
                row,
                is_taken: false,
                is_removed: false,
                is_undeclared: false,
            });
        }
        let mut matching = Self {
            table,
            menu,
            declared,
            wanted: declared.rows.iter().map(|row| row.values()).collect(),
            live: live.into_iter().collect(),
            matches: declared.rows.iter().map(|_| Match::None).collect(),
            live_index: RefCell::default(),
            has_secrets: menu.has_secrets(),
        };
        matching.run_passes();
        matching
    }

    fn run_passes(&mut self) {
        if self.menu.kind == Kind::Settings {
            return self.pair_in_order(&self.unpaired());
        }
        self.by_certificate();
        self.by_factory_identity();
        self.by_what_is_not_kept();
        self.by_key();
        self.by_was();
        self.refuse_keys_without_fingerprint();
        let identical = self.by_content();
        self.by_all_but_kept_fields();
        self.by_comment();
        self.by_declared_content_alone();
        if self.menu.kind == Kind::Ordered {
            self.untangle(identical);
        }
    }

    fn by_was(&mut self) {
        for declared in self.wanted.positions() {
            let Some(was) = &self.row(declared).was else {
                continue;
            };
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
    fn select(&self, selector: &Selector, what: &str) -> Result<Option<LiveIdx>, Error> {
        let found = self.left_alone_fitting(selector);
        if found.len() > 1 {
            let remedy = "Name more fields, so that only one row fits.";
            return Err(
                ambiguous(self.menu, what, &self.fields_of(&found), remedy).at(&selector.place)
            );
        }
        Ok(found.first().copied())
    }

    /// What an `$absent` removes: one row, or copies of it, which no further field could tell apart.
    pub fn select_absent(&self, selector: &Selector) -> Result<Vec<LiveIdx>, Error> {
        let found = self.left_alone_fitting(selector);
        // Rows whose secrets the router hides may differ in those.
        let is_masked = |row: &&Fields| row.iter().any(|(_, text)| text == MASK);
        if self.are_copies(&found) && !self.fields_of(&found).iter().any(is_masked) {
            return Ok(found);
        }
        self.select(selector, "`$absent`").map(Vec::from_iter)
    }

    fn left_alone_fitting(&self, selector: &Selector) -> Vec<LiveIdx> {
        let mut found = self.live_rows_fitting(selector);
        found.retain(|it| self.live[*it].is_left_alone() && self.live[*it].owner != Owner::Ignored);
        found
    }

    pub fn live_rows_fitting(&self, selector: &Selector) -> Vec<LiveIdx> {
        let all_rows = || {
            self.live
                .iter()
                .map(|(position, live)| (position, &live.row.fields))
        };
        selector.select(
            self.menu,
            &mut self.live_index.borrow_mut(),
            all_rows,
            |live| &self.live[live].row.fields,
        )
    }

    pub fn is_large(&self) -> bool {
        self.table.len() > LARGE
    }

    /// Whether some declared row is not on the router.
    pub fn has_new_rows(&self) -> bool {
        self.wanted.positions().any(|row| self.is_open(row))
    }

    /// The declared row as the files have it.
    pub fn row(&self, declared: DeclaredIdx) -> &'a DesiredRow {
        &self.declared.rows[declared.0]
    }

    /// The live row that a declared one is paired with.
    pub fn partner(&self, declared: DeclaredIdx) -> Option<LiveIdx> {
        match self.matches[declared] {
            Match::Live(live) => Some(live),
            Match::None | Match::Failed(_) => None,
        }
    }

    /// For each live row, the declared one that it is paired with.
    pub fn partners(&self) -> Per<LiveIdx, Option<DeclaredIdx>> {
        let mut partners = self.live.each_with(None);
        for declared in self.wanted.positions() {
            if let Some(live) = self.partner(declared) {
                partners[live] = Some(declared);
            }
        }
        partners
    }

    /// The chain of a declared rule. One that is paired by `$was` need not say it.
    pub fn chain_of(&self, declared: DeclaredIdx) -> &[u8] {
        let chain = identity::chain(self.menu, &self.wanted[declared]);
        match self.partner(declared) {
            Some(live) if chain.is_empty() => {
                identity::chain(self.menu, &self.live[live].row.fields)
            }
            _ => chain,
        }
    }

    /// Divides declared rules by chain, keeping their order.
    pub fn by_chain(&self, rules: impl IntoIterator<Item = DeclaredIdx>) -> Vec<Vec<DeclaredIdx>> {
        let mut chains: IndexMap<&[u8], Vec<DeclaredIdx>> = IndexMap::new();
        for declared in rules {
            chains
                .entry(self.chain_of(declared))
                .or_default()
                .push(declared);
        }
        chains.into_values().collect()
    }

    /// Dissolves a pair, so that the live row is removed and the declared one created.
    pub fn replace(&mut self, declared: DeclaredIdx, live: LiveIdx) {
        self.unpair(declared);
        self.live[live].is_removed = true;
    }

    fn pair(&mut self, declared: DeclaredIdx, live: LiveIdx) {
        self.matches[declared] = Match::Live(live);
        self.live[live].is_taken = true;
    }

    fn unpair(&mut self, declared: DeclaredIdx) {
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
            self.matches[declared] = Match::Failed(error.clone().at(&self.row(declared).place));
        }
        if !group.declared.is_empty() {
            for &live in &group.live {
                self.live[live].is_taken = true;
            }
        }
    }

    fn is_open(&self, declared: DeclaredIdx) -> bool {
        matches!(self.matches[declared], Match::None)
    }

    fn is_available(&self, live: LiveIdx) -> bool {
        !self.live[live].is_taken && self.live[live].owner.is_in_scope()
    }

    /// Whether the row is removed unless it is paired.
    pub fn is_pruned(&self, live: LiveIdx) -> bool {
        matches!(self.live[live].owner, Owner::Pruned(_))
    }

    /// Whether the files want those fields of a pair reset that the declared row leaves out.
    pub fn prunes_fields(&self, declared: DeclaredIdx, live: LiveIdx) -> bool {
        self.is_pruned(live) || self.declared.blocks[self.row(declared).block].prune == Some(true)
    }

    fn names_factory_row(&self, declared: DeclaredIdx) -> bool {
        identity::factory_field(self.menu, &self.wanted[declared]).is_some()
    }

    pub fn fields_of(&self, live: &[LiveIdx]) -> Vec<&Fields> {
        live.iter()
            .map(|position| &self.live[*position].row.fields)
            .collect()
    }

    /// Whether the live rows have all the same settings.
    fn are_copies(&self, live: &[LiveIdx]) -> bool {
        self.fields_of(live)
            .windows(2)
            .all(|pair| pair[0].settings(self.menu).eq(pair[1].settings(self.menu)))
    }

    fn unpaired(&self) -> Group {
        Group {
            declared: self
                .wanted
                .positions()
                .filter(|declared| self.is_open(*declared))
                .collect(),
            live: self
                .live
                .positions()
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
        compared: &dyn Fn(&Self, DeclaredIdx) -> Option<Vec<Name>>,
        on_either_side: OnEitherSide,
    ) -> Vec<Group> {
        if rows.live.is_empty() {
            return Vec::new();
        }
        let mut by_names: IndexMap<Vec<Name>, Vec<DeclaredIdx>, foldhash::fast::FixedState> =
            IndexMap::default();
        for &declared in &rows.declared {
            if let Some(names) = compared(self, declared) {
                by_names.entry(names).or_default().push(declared);
            }
        }
        by_names.sort_by(|a, _, b, _| b.len().cmp(&a.len()));

        let mut all = Vec::new();
        for (names, declared) in by_names {
            let (menu, all_live) = (self.menu, &self.live);
            let of_row = |row: &Fields| fingerprint(menu, row, &names, on_either_side);
            let group_declared = || {
                let mut groups: IndexMap<Fingerprint, Group, foldhash::fast::RandomState> =
                    IndexMap::default();
                for &declared in &declared {
                    let group = groups.entry(of_row(&self.wanted[declared]));
                    group.or_default().declared.push(declared);
                }
                groups
            };
            let of_live = |live: &LiveIdx| of_row(&all_live[*live].row.fields);
            let (mut groups, fingerprints) = threads::both(
                declared.len().min(rows.live.len()) > LARGE,
                group_declared,
                || Vec::from_iter(rows.live.iter().map(of_live)),
            );
            for (&live, fingerprint) in rows.live.iter().zip(fingerprints) {
                if let Some(group) = groups.get_mut(&fingerprint) {
                    group.live.push(live);
                }
            }
            all.extend(groups.into_values().filter(|group| !group.live.is_empty()));
        }
        all
    }
}

fn fingerprint(
    menu: &Menu,
    row: &Fields,
    names: &[Name],
    on_either_side: OnEitherSide,
) -> Fingerprint {
    let mut fingerprint = identity::of_fields(menu, row, names);
    if let Some(counts) = on_either_side {
        fingerprint.extend(identity::of_settings(menu, row, counts));
    }
    fingerprint
}

/// A built-in row such as the routing table `main` may be declared, to no effect. A dynamic one cannot.
fn is_declarable(menu: &Menu, row: &Fields) -> bool {
    let is_built_in = menu.takes_new_rows() && row.is_stock(menu);
    !row.is_temporary() && (is_built_in || !row.is_routers_own())
}
