//! Pairs rows by factory identity and by key.
//!
//! Keys can repeat, as with two routes to one network through one gateway. Rows with the same key
//! are called *namesakes*.

use foldhash::HashMap;

use super::secret::cannot_tell;
use super::{Group, Match, Matching};
use crate::base::text::{Name, Text};
use crate::catalog::{FINGERPRINT, Trait};
use crate::desired::Wanted;
use crate::model::{Fields, identity};
use crate::plan::diff::position::{DeclaredIdx, LiveIdx};
use crate::plan::report::messages::ambiguous;

impl Matching<'_> {
    pub(super) fn by_factory_identity(&mut self) {
        self.pair_by(&Self::factory_fields);
    }

    fn factory_fields(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let row = &self.wanted[declared];
        let field = identity::factory_field(self.menu, row)?;
        let mut names = vec![Name::from(field)];
        // Several rows of one menu can be `default`, such as the PPP profiles.
        if field == "default" && self.menu.stock.len() > 1 {
            names.extend(self.menu.key.iter().filter(|name| row.has(name)).cloned());
        }
        Some(names)
    }

    pub(super) fn by_key(&mut self) {
        self.pair_by(&Self::key_fields);
        self.by_key_as_shown();
        for key in &self.menu.other_keys {
            self.pair_by(&|matching, declared| matching.other_key_fields(declared, key));
        }
    }

    /// A file may give an address just as the router shows it, without the `from-pool` that completes it.
    fn by_key_as_shown(&mut self) {
        let menu = self.menu;
        let mut key = menu.key.iter().filter_map(|name| menu.field(name));
        if key.all(|field| field.completed_by.is_empty()) {
            return;
        }
        let as_shown = |row: &Fields| -> Vec<Text> {
            let value = |name: &Name| menu.canonical_or_default(name, row.get(name));
            menu.key.iter().map(value).collect()
        };
        let rows = self.unpaired();
        let mut by_key = HashMap::default();
        for live in rows.live {
            by_key.insert(as_shown(&self.live[live].row.fields), live);
        }
        for declared in rows.declared {
            if let Some(live) = by_key.remove(&as_shown(&self.wanted[declared])) {
                self.pair(declared, live);
            }
        }
    }

    pub(super) fn key_fields(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let has_key = self
            .menu
            .key
            .iter()
            .any(|name| self.wanted[declared].has(name));
        (has_key && !self.names_factory_row(declared)).then(|| self.menu.key.clone())
    }

    /// The first field of another key must be declared. The others count if they are.
    fn other_key_fields(&self, declared: DeclaredIdx, key: &[Name]) -> Option<Vec<Name>> {
        let row = &self.wanted[declared];
        if self.names_factory_row(declared) || !row.has(key.first()?) {
            return None;
        }
        Some(key.iter().filter(|name| row.has(name)).cloned().collect())
    }

    /// Pairs the rows that agree in the `compared` fields, as if those were the key.
    pub(super) fn pair_by(&mut self, compared: &dyn Fn(&Self, DeclaredIdx) -> Option<Vec<Name>>) {
        for group in self.divide(&self.unpaired(), compared, None) {
            match (&group.declared[..], &group.live[..]) {
                (&[declared], &[live]) if self.is_available(live) => self.pair(declared, live),
                _ => self.among_namesakes(group),
            }
        }
    }

    /// Content decides, then the comment, and then only a choice that makes no difference.
    fn among_namesakes(&mut self, mut group: Group) {
        // Where several fit, the enabled row with the fewest other settings is the likeliest.
        group.live.sort_by_cached_key(|live| {
            let row = &self.live[*live].row.fields;
            (!row.is_enabled(), row.settings(self.menu).count())
        });
        for &declared in &group.declared {
            let fits =
                |live: &LiveIdx| self.is_available(*live) && self.is_as_declared(declared, *live);
            let mut fitting = group.live.iter().copied().filter(fits);
            let Some(live) = fitting.next() else { continue };
            // Of two communities whose names are not given, pruning could remove the wrong one.
            let is_a_guess =
                group.live.len() > group.declared.len() && self.withholds_a_value(declared);
            if !is_a_guess || fitting.next().is_none() {
                self.pair(declared, live);
            }
        }
        for declared in self.what_is_left_of(&group).declared {
            if let Some(live) = self.only_one_with_its_comment(declared, &group.live) {
                self.pair(declared, live);
            }
        }

        let mut rest = self.what_is_left_of(&group);
        if rest.live.iter().all(|live| self.is_pruned(*live)) {
            return self.pair_alike(&rest);
        }
        // A row that says `$was: null` is none of those that would stay.
        rest.declared.retain(|declared| !self.row(*declared).is_new);
        if self.are_copies(&rest.live) {
            return self.pair_alike(&rest);
        }
        let remedy = "Give the one that you mean a comment, on the router and here.";
        let error = ambiguous(self.menu, "this row", &self.fields_of(&rest.live), remedy);
        self.refuse(&rest, &error);
    }

    /// Whether the live row is seen to hold every declared value.
    fn is_as_declared(&self, declared: DeclaredIdx, live: LiveIdx) -> bool {
        let (menu, live) = (self.menu, &self.live[live].row.fields);
        let wanted = &self.wanted[declared];
        let mut compared = wanted
            .iter()
            .filter(|(name, _)| !menu.field_is(name, Trait::WriteOnly));
        compared.all(|(name, _)| wanted.canonical(menu, name) == live.canonical(menu, name))
    }

    /// Whether it has an optional secret whose variable is not set.
    fn withholds_a_value(&self, declared: DeclaredIdx) -> bool {
        self.row(declared)
            .fields
            .iter()
            .any(|field| matches!(field.value, Wanted::Withheld { .. }))
    }

    fn only_one_with_its_comment(
        &self,
        declared: DeclaredIdx,
        namesakes: &[LiveIdx],
    ) -> Option<LiveIdx> {
        let comment = self.wanted[declared].get("comment")?;
        let has_it = |live: &LiveIdx| self.live[*live].row.fields.get("comment") == Some(comment);
        let mut found = namesakes
            .iter()
            .copied()
            .filter(|live| self.is_available(*live))
            .filter(has_it);
        let first = found.next()?;
        found.next().is_none().then_some(first)
    }

    /// An older release shows no fingerprint, so a declared SSH key may be any key of its user, or none.
    pub(super) fn refuse_keys_without_fingerprint(&mut self) {
        let menu = self.menu;
        if menu.ssh_key().is_none() {
            return;
        }
        let fingerprint = |row: &Fields| row.canonical(menu, FINGERPRINT);
        // Not even `$was` can vouch for a key: it would go on fitting after the key in the file has changed.
        for declared in self.wanted.positions() {
            if let Match::Live(live) = self.matches[declared]
                && fingerprint(&self.live[live].row.fields).is_empty()
                && !fingerprint(&self.wanted[declared]).is_empty()
            {
                self.unpair(declared);
            }
        }
        let mut unknown = self.unpaired();
        unknown
            .live
            .retain(|live| fingerprint(&self.live[*live].row.fields).is_empty());
        unknown
            .declared
            .retain(|declared| !self.row(*declared).is_new);
        let owner: Vec<Name> = menu
            .key
            .iter()
            .filter(|name| *name != FINGERPRINT)
            .cloned()
            .collect();
        for group in self.divide(&unknown, &|_, _| Some(owner.clone()), None) {
            for &declared in &group.declared {
                let remedy = format!(
                    "This router shows no fingerprints. Put `{}` into the key's comment, here and on the router.",
                    fingerprint(&self.wanted[declared])
                );
                let error = cannot_tell(menu, &self.fields_of(&group.live), &remedy);
                self.refuse(
                    &Group {
                        declared: vec![declared],
                        live: group.live.clone(),
                    },
                    &error,
                );
            }
        }
    }
}
