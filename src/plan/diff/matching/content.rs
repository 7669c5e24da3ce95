//! Pairs rows by what they hold, where no key says which row is meant.
//!
//! A row's *content* is what decides its effect. Its *looks* are the rest, such as the comment. A
//! *matcher* is a field whose absence says something too: a rule without `src-address` is not the
//! rule that has one.

use foldhash::HashSet;

use super::{Group, Match, Matching};
use crate::base::text::Name;
use crate::catalog::{Field, Kind, Trait};
use crate::plan::diff::longest_run::longest_run;
use crate::plan::diff::ownership::Owner;
use crate::plan::diff::position::{DeclaredIdx, LiveIdx, Per};

const LOOKS: [&str; 4] = ["comment", "disabled", "log", "log-prefix"];

impl Matching<'_> {
    /// Returns the groups of rows that are identical, and so can stand in for each other.
    pub(super) fn by_content(&mut self) -> Vec<Group> {
        if !self.menu.key.is_empty() {
            self.pair_by(&Self::content_in_place_of_key);
            let mut rows = self.unpaired();
            rows.live
                .retain(|live| self.live[*live].owner != Owner::Stock);
            for group in self.divide(
                &rows,
                &Self::fields_of_a_bare_row,
                Some(Field::identifies_rule),
            ) {
                self.pair_alike(&group);
            }
            return Vec::new();
        }
        let mut identical = Vec::new();
        // First the rows that agree in everything, then those where the router has filled in more.
        for group in self.divide(
            &self.unpaired(),
            &Self::looks_and_unknown_fields,
            Some(Field::is_content),
        ) {
            self.pair_alike(&group);
            identical.push(group);
        }
        for group in self.divide(
            &self.unpaired(),
            &Self::looks_and_plain_content,
            Some(Field::identifies_rule),
        ) {
            self.pair_alike(&group);
            identical.push(group);
        }
        // Then the rows that do the same, and only look different.
        for group in self.divide(
            &self.unpaired(),
            &Self::plain_content,
            Some(Field::identifies_rule),
        ) {
            self.pair_alike(&group);
        }
        identical.retain(|group| !self.secret_may_tell_apart(group));
        identical
    }

    /// Outside the firewall, a router may fill in fields that the catalog takes for matchers. A row
    /// that has all the declared content is then better changed than replaced.
    pub(super) fn by_declared_content_alone(&mut self) {
        if !self.menu.key.is_empty() || self.menu.group.is_some() {
            return;
        }
        let mut rows = self.unpaired();
        rows.live
            .retain(|live| self.is_pruned(*live) || self.menu.kind == Kind::Fixed);
        for group in self.divide(&rows, &Self::content, None) {
            self.pair_alike(&group);
        }
    }

    /// The declared fields that are content, sorted. `None` for a row that names a factory row.
    fn content(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        if self.names_factory_row(declared) {
            return None;
        }
        let names = self.wanted[declared].iter().map(|(name, _)| name);
        let mut names: Vec<Name> = names
            .filter(|name| self.menu.field(name).is_none_or(Field::is_content))
            .cloned()
            .collect();
        names.sort_unstable();
        Some(names)
    }

    /// The declared content that is no matcher.
    pub(super) fn plain_content(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let mut names = self.content(declared)?;
        names.retain(|name| !self.menu.field(name).is_some_and(Field::identifies_rule));
        Some(names)
    }

    fn looks_and_plain_content(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let mut names = self.plain_content(declared)?;
        names.extend(LOOKS.map(Name::from));
        Some(names)
    }

    fn looks_and_unknown_fields(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let mut names = self.content(declared)?;
        names.retain(|name| self.menu.field(name).is_none());
        names.extend(LOOKS.map(Name::from));
        Some(names)
    }

    /// A row that leaves part of its key out is the one that has everything it does declare, and
    /// the default in the rest of the key, where that is known.
    fn content_in_place_of_key(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let (menu, row) = (self.menu, &self.wanted[declared]);
        let has_whole_key = menu
            .key
            .iter()
            .all(|name| row.has(name) || row.implies(menu, name));
        let mut names = self.content(declared)?;
        if has_whole_key || names.is_empty() {
            return None;
        }
        names.extend(
            menu.key
                .iter()
                .filter(|name| menu.field_is(name, Trait::Confirmed))
                .cloned(),
        );
        Some(names)
    }

    /// A row with no content, such as `{allow-address: null}` or `{comment: spare}`, is a live row
    /// that has those values and no matcher.
    fn fields_of_a_bare_row(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        if !self.content(declared)?.is_empty() {
            return None;
        }
        let names = self.row(declared).fields.iter().map(|field| &field.name);
        let is_shown = |name: &&Name| {
            self.menu.field(name).is_some_and(Field::reads_back) && !self.menu.is_secret(name)
        };
        // `name: null` leaves the name to the router.
        Some(
            names
                .filter(is_shown)
                .filter(|name| !self.menu.field_is(name, Trait::Generated))
                .cloned()
                .collect(),
        )
    }

    /// Pairs identical rules anew, so that the fewest must move.
    pub(super) fn untangle(&mut self, mut identical: Vec<Group>) {
        const MOST_PAIRS: usize = 2_000_000;
        identical.retain(|group| group.declared.len() + group.live.len() > 2);
        let pairs: usize = identical
            .iter()
            .map(|group| group.declared.len() * group.live.len())
            .sum();
        if identical.is_empty() || pairs > MOST_PAIRS {
            return;
        }
        // For each declared row, the live rows that it could be.
        let mut choices: Per<DeclaredIdx, Vec<LiveIdx>> = self
            .wanted
            .positions()
            .map(|declared| Vec::from_iter(self.partner(declared)))
            .collect();
        let partners = self.partners();
        for group in &mut identical {
            // A later pass may have given one of the copies to a declared row that says less.
            if self.are_copies(&group.live) {
                group
                    .declared
                    .extend(group.live.iter().filter_map(|live| partners[*live]));
                group.declared.sort_unstable();
                group.declared.dedup();
            }
            self.reopen(group);
            for &declared in &group.declared {
                choices[declared].clone_from(&group.live);
            }
        }
        for rows in self.by_chain(self.wanted.positions()) {
            for (index, live) in longest_run(rows.iter().map(|declared| &choices[*declared][..])) {
                if self.is_open(rows[index]) && self.is_available(live) {
                    self.pair(rows[index], live);
                }
            }
        }
        for group in &identical {
            self.pair_in_order(group);
        }
    }

    /// Undoes the pairs within a group, and drops from it the rows that were paired elsewhere.
    fn reopen(&mut self, group: &mut Group) {
        let members: HashSet<LiveIdx> = group.live.iter().copied().collect();
        group
            .declared
            .retain(|declared| match &self.matches[*declared] {
                Match::None => true,
                Match::Live(live) => members.contains(live),
                Match::Failed(_) => false,
            });
        for &declared in &group.declared {
            self.unpair(declared);
        }
        group.live.retain(|live| self.is_available(*live));
    }
}
