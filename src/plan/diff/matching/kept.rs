//! Pairs rows that differ only in fields that someone else manages.
//!
//! With `$keep: [gateway]`, a script may have changed the very field that a route is known by. It is still that route.

use super::Matching;
use crate::base::text::Name;
use crate::catalog::Field;
use crate::plan::diff::ownership::kept_fields;
use crate::plan::diff::position::DeclaredIdx;

impl Matching<'_> {
    pub(super) fn by_all_but_kept_fields(&mut self) {
        let declared = self.declared;
        let keeps_any = declared.blocks.iter().any(|block| !block.keep.is_empty())
            || declared.rows.iter().any(|row| !row.keep.is_empty());
        if keeps_any {
            self.pair_by(Self::fields_that_are_not_kept);
        }
    }

    /// What must agree. The key or the matchers have let us down, so the comment counts too. `None` if the row keeps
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
