//! What the user wants of one router, after files are merged and expressions evaluated.
//!
//! Its shape is right. Whether menus, fields and values exist is for the planner to say, since
//! the router has the last word on those.

use std::sync::Arc;

use indexmap::IndexMap;

use super::certificate::{Import, Issuance};
use super::{Check, Expectation, Gapped, Selector};
use crate::base::text::{Name, Text};
use crate::catalog::Menu;
use crate::error::Span;
use crate::model::Fields;

#[derive(Debug, Clone, Default)]
pub struct Desired {
    /// By path, in the order of first mention.
    pub menus: IndexMap<Name, DesiredMenu>,
    /// The menus that `own` takes, declared or not, each with the place of its glob.
    pub owned: IndexMap<Name, Span>,
    /// What must work after an apply, in file order.
    pub checks: Vec<Check>,
    /// What must be true of traffic after a plan.
    pub expect: Vec<Expectation>,
    /// The variables and the keys of secret sources that were read. One may be listed many times.
    pub references: Vec<Reference>,
}

/// Where a secret came from, so that a pull can name it again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    /// `env` or `secret`.
    pub function: &'static str,
    pub name: Name,
    pub is_optional: bool,
    /// `None` if it is optional and not set.
    pub value: Option<Text>,
}

#[derive(Debug, Clone)]
pub struct DesiredMenu {
    pub path: Name,
    /// Written as a mapping of settings. It then has one row and one block.
    pub is_settings: bool,
    /// The files have rows for it, but none for this router, which therefore need not have the menu.
    pub is_switched_off: bool,
    /// `own` takes it.
    pub is_owned: bool,
    /// One for each place where the menu is declared; never empty.
    pub blocks: Vec<Block>,
    /// In file order.
    pub rows: Vec<DesiredRow>,
    /// The rows marked `$absent`.
    pub absent: Vec<Selector>,
}

/// One declaration of a menu, and the rows on the router that it owns.
#[derive(Debug, Clone)]
pub struct Block {
    /// The menu's key in the file.
    pub place: Span,
    /// `None` when neither the block nor its file chose.
    pub prune: Option<bool>,
    pub scope: Option<Selector>,
    pub ignore: Vec<Selector>,
    pub keep: Vec<KeptField>,
    pub max_remove: Option<MaxRemove>,
    /// One of its `$each` lists gave no rows.
    pub has_empty_feed: bool,
    /// Its file says `x-beyond-catalog: true`.
    pub is_beyond_catalog: bool,
}

/// A field that someone else manages. It is set on create if it is declared, and otherwise left alone.
#[derive(Debug, Clone)]
pub struct KeptField {
    pub name: Name,
    pub place: Span,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MaxRemove {
    Rows(usize),
    Percent(f64),
}

#[derive(Debug, Clone)]
pub struct DesiredRow {
    pub place: Span,
    /// The later declarations that were merged into it.
    pub merged_from: Vec<Span>,
    /// The fields that more than one of its declarations give.
    pub restated: Vec<Name>,
    /// Index into [`DesiredMenu::blocks`].
    pub block: usize,
    pub fields: Vec<Declared>,
    pub keep: Vec<KeptField>,
    pub was: Option<Box<Selector>>,
    /// It says `$was: null`, so a live row that merely looks like it is another row.
    pub is_new: bool,
    pub before: Option<Box<Selector>>,
    pub after: Option<Box<Selector>>,
    /// It says `$replace: true`, so where it cannot be edited, it is removed and added again.
    pub replaces: bool,
    /// Its `$import` or `$sign`.
    pub issuance: Option<Arc<Issuance>>,
}

#[derive(Clone)]
pub struct Declared {
    pub name: Name,
    pub value: Wanted,
    /// Some or all of it came from a variable, a secret file or a secret source, and so is secret whatever the field.
    pub secret: bool,
    /// It came from `text()`, so it lies in the clear among the files, and a plan may show it.
    pub is_from_text: bool,
    pub name_place: Span,
    pub value_place: Span,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Wanted {
    /// As typed; a YAML list is joined with commas.
    Text(Text),
    /// `null`.
    Unset,
    /// An optional secret whose variable is not set: the router keeps what it has.
    /// `around` is the rest of the text, where the secret is only a part of it.
    Withheld {
        variable: Name,
        around: Option<Arc<Gapped>>,
    },
}

impl std::fmt::Debug for Declared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} at {}", self.name, self.name_place)
    }
}

impl Declared {
    pub fn text(&self) -> Option<&Text> {
        match &self.value {
            Wanted::Text(text) => Some(text),
            Wanted::Unset | Wanted::Withheld { .. } => None,
        }
    }
}

impl Block {
    /// Whether the row is in its `scope`.
    pub fn covers(&self, menu: &Menu, row: &Fields) -> bool {
        let scope = self.scope.as_ref();
        scope.is_none_or(|scope| scope.matches(menu, row))
    }
}

impl DesiredMenu {
    /// What `own` at `place` says of a menu that no file declares: it has no rows.
    pub fn only_owned(path: Name, is_settings: bool, place: Span) -> Self {
        let block = Block {
            place,
            prune: None,
            scope: None,
            ignore: Vec::new(),
            keep: Vec::new(),
            max_remove: None,
            has_empty_feed: false,
            is_beyond_catalog: false,
        };
        Self {
            path,
            is_settings,
            is_switched_off: false,
            is_owned: true,
            blocks: vec![block],
            rows: Vec::new(),
            absent: Vec::new(),
        }
    }

    /// Whether the file of this row says that it uses what the catalog lacks.
    pub fn is_beyond_catalog(&self, row: &DesiredRow) -> bool {
        self.blocks
            .get(row.block)
            .is_some_and(|block| block.is_beyond_catalog)
    }

    /// Those of its blocks and its rows.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        let of_blocks = self
            .blocks
            .iter()
            .flat_map(|block| block.scope.iter().chain(&block.ignore));
        let of_rows = self
            .rows
            .iter()
            .flat_map(|row| [&row.was, &row.before, &row.after])
            .filter_map(Option::as_deref);
        of_blocks.chain(of_rows).chain(&self.absent)
    }
}

impl DesiredRow {
    pub fn import(&self) -> Option<&Import> {
        match self.issuance.as_deref()? {
            Issuance::Import(import) => Some(import),
            Issuance::Sign { .. } => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Declared> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn text(&self, name: &str) -> Option<&Text> {
        self.get(name)?.text()
    }

    /// The fields that have a value.
    pub fn values(&self) -> Fields {
        self.fields
            .iter()
            .filter_map(|field| Some((field.name.clone(), field.text()?.clone())))
            .collect()
    }
}
