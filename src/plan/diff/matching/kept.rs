//! Pairs rows that differ only in fields that someone else manages.
//!
//! With `$keep: [gateway]`, a script may have changed the very field that a route is known by. It is still that route.

use foldhash::{HashMap, HashSet};

use super::{Group, Matching};
use crate::base::text::Name;
use crate::catalog::Field;
use crate::plan::diff::ownership::kept_fields;
use crate::plan::diff::position::{DeclaredIdx, LiveIdx};

impl Matching<'_> {
    /// Comes before the key, which misleads once a script has given one row the gateway or the address of another.
    pub(super) fn by_what_is_not_kept(&mut self) {
        if !self.keeps_any() {
            return;
        }
        let mut groups = self.groups_that_come_out_even();
        let namesakes = self.declared_with_the_key_of();
        // A row that is new in the files, or was edited there, must not take the live row of one that has no other.
        loop {
            let served: HashSet<DeclaredIdx> = groups
                .iter()
                .flat_map(|group| group.declared.clone())
                .collect();
            let count = groups.len();
            groups.retain(|group| {
                let has_comment = self.wanted[group.declared[0]].has("comment");
                let mut losers = group.live.iter().filter_map(|live| namesakes.get(live));
                losers.all(|loser| {
                    served.contains(loser)
                        || (has_comment && self.fields_that_are_not_kept(*loser).is_some())
                })
            });
            if groups.len() == count {
                break;
            }
        }
        for group in groups {
            for &live in &group.live {
                if let Some(&declared) = namesakes.get(&live)
                    && group.declared.binary_search(&declared).is_ok()
                    && self.is_open(declared)
                {
                    self.pair(declared, live);
                }
            }
            self.pair_alike(&group);
        }
    }

    pub(super) fn by_all_but_kept_fields(&mut self) {
        if self.keeps_any() {
            self.pair_by(&Self::fields_that_are_not_kept);
        }
    }

    fn keeps_any(&self) -> bool {
        let declared = self.declared;
        declared.blocks.iter().any(|block| !block.keep.is_empty())
            || declared.rows.iter().any(|row| !row.keep.is_empty())
    }

    /// The rows that agree in all that is not kept, where there are as many on each side. `$was` has the last word.
    fn groups_that_come_out_even(&self) -> Vec<Group> {
        let mut rows = self.unpaired();
        rows.declared
            .retain(|row| self.row(*row).was.is_none() && !self.row(*row).is_new);
        let selectors = self
            .declared
            .rows
            .iter()
            .filter_map(|row| row.was.as_deref());
        let mut claimed: HashSet<LiveIdx> = selectors
            .flat_map(|was| self.live_rows_fitting(was))
            .collect();
        let mut groups = self.divide(&rows, &Self::fields_that_are_not_kept, None);
        groups.retain_mut(|group| {
            group.live.retain(|live| !claimed.contains(live));
            let is_even = group.live.len() == group.declared.len();
            if is_even {
                claimed.extend(&group.live);
            }
            is_even
        });
        groups
    }

    /// For each live row, the declared one that its key would give it to, or in a menu without keys, its content.
    fn declared_with_the_key_of(&self) -> HashMap<LiveIdx, DeclaredIdx> {
        let rows = self.unpaired();
        let groups = if self.menu.key.is_empty() {
            self.divide(&rows, &Self::plain_content, Some(Field::identifies_rule))
        } else {
            self.divide(&rows, &Self::key_fields, None)
        };
        groups
            .into_iter()
            .flat_map(|group| group.live.into_iter().zip(group.declared))
            .collect()
    }

    /// What must agree. The key or the matchers cannot be trusted, so the comment counts too. `None` if the row keeps
    /// none of those, or if nothing else is left to know it by.
    fn fields_that_are_not_kept(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let (menu, wanted) = (self.menu, &self.wanted[declared]);
        let kept = kept_fields(menu, self.declared, Some(self.row(declared)), wanted);
        let is_kept = |name: &Name| kept.iter().any(|field| field.name == *name);
        let is_content = |name: &Name| menu.field(name).is_none_or(Field::is_content);
        let keeps_its_identity = if menu.key.is_empty() {
            kept.iter().any(|field| is_content(&field.name))
        } else {
            menu.key.iter().any(is_kept)
        };
        if !keeps_its_identity || self.names_factory_row(declared) {
            return None;
        }
        let mut names: Vec<Name> = wanted.iter().map(|(name, _)| name.clone()).collect();
        names.retain(|name| (is_content(name) || name == "comment") && !is_kept(name));
        if names.is_empty() {
            return None;
        }
        // What a row leaves out of its key or its matchers says something too.
        let matchers = menu.fields.values().filter(|field| {
            menu.key.contains(&field.name) || (menu.key.is_empty() && field.identifies_rule())
        });
        names.extend(matchers.map(|field| field.name.clone()));
        names.retain(|name| !is_kept(name));
        names.sort_unstable();
        names.dedup();
        Some(names)
    }
}
