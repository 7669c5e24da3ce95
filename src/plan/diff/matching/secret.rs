//! Pairs rows that are alike in everything but, perhaps, a secret.
//!
//! Two Wi-Fi passphrases of one group can differ in nothing else. If the router shows them, they
//! are compared. If it does not, pairing by position could revoke the wrong one, so the plan asks.

use super::{Group, Matching};
use crate::base::text::Name;
use crate::catalog::{Menu, Trait};
use crate::error::{Code, Error};
use crate::model::{Fields, MASK, label};
use crate::plan::diff::position::DeclaredIdx;
use crate::plan::report::messages::listed;

impl Matching<'_> {
    /// Pairs the rows of a group that agree in all that was compared.
    pub(super) fn pair_alike(&mut self, group: &Group) {
        let group = self.what_is_left_of(group);
        if !self.secret_may_tell_apart(&group) {
            return self.pair_in_order(&group);
        }
        for same_secrets in self.divide(&group, &Self::given_secrets, None) {
            self.pair_in_order(&same_secrets);
        }
        // With another comment, and no secret to show that it is the same row, it is another row.
        let by_comment = |_: &Self, _| Some(vec![Name::from("comment")]);
        for same_comment in self.divide(&self.what_is_left_of(&group), &by_comment, None) {
            self.pair_without_seeing_secrets(same_comment);
        }
    }

    /// A lone RADIUS server is the same server with a new secret. A lone passphrase is not.
    pub(super) fn secret_may_tell_apart(&self, group: &Group) -> bool {
        let menu = self.menu;
        if !self.has_secrets {
            return false;
        }
        if group.declared.len() == 1 && group.live.len() == 1 {
            return menu
                .fields
                .values()
                .any(|field| field.is(Trait::Distinguishing));
        }
        let declares_one = |declared: &DeclaredIdx| {
            self.row(*declared)
                .fields
                .iter()
                .any(|field| menu.field_is(&field.name, Trait::Secret))
        };
        let holds_one = |row: &&Fields| {
            row.iter()
                .any(|(name, _)| menu.field_is(name, Trait::Secret) && row.has(name))
        };
        group.declared.iter().any(declares_one) || self.fields_of(&group.live).iter().any(holds_one)
    }

    /// The secret fields to which a declared row gives a value; `None` if there is none.
    fn given_secrets(&self, declared: DeclaredIdx) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        for (name, text) in self.wanted[declared].iter() {
            if self.menu.field_is(name, Trait::Secret) && !text.is_empty() {
                names.push(name.clone());
            }
        }
        (!names.is_empty()).then_some(names)
    }

    fn pair_without_seeing_secrets(&mut self, mut group: Group) {
        let mut given: Vec<Name> = group
            .declared
            .iter()
            .filter_map(|declared| self.given_secrets(*declared))
            .flatten()
            .collect();
        given.sort_unstable();
        given.dedup();
        if !given.is_empty() {
            // A row whose secrets can be read has been compared, and is another one.
            let is_hidden = |row: &Fields| {
                given
                    .iter()
                    .any(|name| !row.has(name) || row.str(name) == MASK)
            };
            group
                .live
                .retain(|live| is_hidden(&self.live[*live].row.fields));
        }
        let Some(&first) = group.live.first() else {
            return;
        };
        let is_named_by_comment = group.declared.len() == 1
            && group.live.len() == 1
            && self.live[first].row.fields.has("comment");
        let one_would_go = group.live.len() > group.declared.len() && self.is_pruned(first);
        if is_named_by_comment || (given.is_empty() && !one_would_go) {
            return self.pair_in_order(&group);
        }
        group
            .declared
            .retain(|declared| !self.row(*declared).is_new);
        let remedy = "Only a secret could tell them apart. Give each row a comment of its own, here and on the router.";
        let error = cannot_tell(self.menu, &self.fields_of(&group.live), remedy);
        self.refuse(&group, &error);
    }
}

/// The refusal for a declared row that may be one of `rows`, or none of them.
pub(super) fn cannot_tell(menu: &Menu, rows: &[&Fields], remedy: &str) -> Error {
    let labels: Vec<String> = rows.iter().take(20).map(|row| label(menu, row)).collect();
    let message = format!(
        "nothing shows whether this row is already in {}, as {}",
        menu.path,
        listed(&labels, rows.len())
    );
    Error::new(Code::AmbiguousMatch, message, remedy)
        .with("menu", &menu.path)
        .with("rows", labels)
}
