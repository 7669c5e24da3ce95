//! What to import, and what kind of source the rows come from.

use crate::base::text::Name;
use crate::catalog::{self, Menu, MenuTrait};
use crate::export::{Export, Spelled};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Empty for every menu that the model has.
    pub menus: Vec<Name>,
    /// The id of the router, if it is known. The file then applies to no other.
    pub router: Option<String>,
    /// The model is all of a live router, so the file can own it, apart from these menus that could not be read.
    pub owns_all_but: Option<Vec<Name>>,
    /// Treats scripts as secrets, and a value with a secret part as a whole one.
    pub hide_private: bool,
    /// An export leaves out defaults and secrets, where a live router shows them.
    pub from_export: bool,
    /// The router may have rows in these that the model lacks, so they must not be pruned.
    pub partial: Vec<Name>,
    /// The fields that a script or a compact export gives. They are kept even where they are defaults.
    pub spelled: Spelled,
    /// The router has said which fields of these menus are settings, so any other is only state.
    pub described: Vec<Name>,
}

impl Options {
    pub fn for_export(export: &Export) -> Self {
        Self {
            from_export: true,
            partial: export.partial.clone(),
            spelled: export.spelled.clone(),
            ..Self::default()
        }
    }

    pub(super) fn wants(&self, menu: &Menu) -> bool {
        if !self.menus.is_empty() {
            return self.menus.contains(&menu.path);
        }
        // An export has each setting once, under whichever menu it was made in.
        !menu.is(MenuTrait::View) || (self.from_export && menu.path != catalog::INTERFACES)
    }
}
