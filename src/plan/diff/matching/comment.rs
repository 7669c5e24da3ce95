//! Pairs rows by a comment that is unique on both sides.
//!
//! A comment is weak evidence: two port forwards may both say `nas`. So it pairs only a live row that
//! pruning would remove otherwise, where a wrong guess loses nothing. For a row that would stay, the
//! plan asks which is meant.

use foldhash::HashMap;

use super::{Group, Matching};
use crate::base::text::Name;
use crate::catalog::{Field, Trait};
use crate::error::{Code, Error};
use crate::model::{Fields, identity, label};
use crate::plan::diff::ownership::Owner;
use crate::plan::diff::position::{DeclaredIdx, LiveIdx};
use crate::plan::report::messages::selector_term;

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Chain,
    Menu,
}

impl Matching<'_> {
    pub(super) fn by_comment(&mut self) {
        if !self.menu.takes_new_rows() {
            return;
        }
        self.by_comment_within(Within::Chain);
        if self.menu.holds_rules() {
            self.by_comment_within(Within::Menu);
        }
    }

    fn by_comment_within(&mut self, within: Within) {
        if !self
            .wanted
            .positions()
            .any(|declared| self.is_open(declared))
        {
            return;
        }
        for (declared, live) in self.sole_holders_of_a_comment(within) {
            let is_factory_row =
                self.wanted[declared].has("default-name") || self.live[live].owner == Owner::Stock;
            if !self.is_open(declared) || !self.is_available(live) || is_factory_row {
                continue;
            }
            if !self.could_be_an_edit(declared, live) {
                continue;
            }
            if self.is_pruned(live) {
                self.pair(declared, live);
            } else if !self.row(declared).is_new && !self.is_declared_absent(live) {
                let error = self.shared_comment(live);
                self.refuse(
                    &Group {
                        declared: vec![declared],
                        live: vec![live],
                    },
                    &error,
                );
            }
        }
    }

    /// Rows that are paired already count too: a comment that many rows share identifies none.
    fn sole_holders_of_a_comment(&self, within: Within) -> Vec<(DeclaredIdx, LiveIdx)> {
        let mut groups: HashMap<(&[u8], &[u8]), Group> = HashMap::default();
        for (declared, row) in self.wanted.iter() {
            if let Some(key) = self.chain_and_comment(row, within) {
                groups.entry(key).or_default().declared.push(declared);
            }
        }
        for (live, row) in self.live.iter() {
            if let Some(group) = self
                .chain_and_comment(&row.row.fields, within)
                .and_then(|key| groups.get_mut(&key))
            {
                group.live.push(live);
            }
        }
        let mut pairs = Vec::new();
        for group in groups.into_values() {
            if let (&[declared], &[live]) = (&group.declared[..], &group.live[..]) {
                pairs.push((declared, live));
            }
        }
        pairs
    }

    fn chain_and_comment<'r>(
        &self,
        row: &'r Fields,
        within: Within,
    ) -> Option<(&'r [u8], &'r [u8])> {
        let comment = row.get("comment").filter(|comment| !comment.is_empty())?;
        let chain = if within == Within::Chain {
            identity::chain(self.menu, row)
        } else {
            &[]
        };
        Some((chain, comment.as_bytes()))
    }

    /// Whether the declared row could be the live one with another key, or other content.
    fn could_be_an_edit(&self, declared: DeclaredIdx, live: LiveIdx) -> bool {
        let (menu, wanted, row) = (
            self.menu,
            &self.wanted[declared],
            &self.live[live].row.fields,
        );
        let Some(first_key) = menu.key.first() else {
            return self.is_pruned(live)
                || identity::chain(menu, wanted) == identity::chain(menu, row);
        };
        // Another name is another person, another SSH key is a new row, and a port must leave its
        // bridge before its bond can be made.
        if menu.holds_accounts()
            || menu.ssh_key().is_some()
            || menu.field_is(first_key, Trait::Enslaves)
        {
            return false;
        }
        let differs = |name: &Name| wanted.canonical(menu, name) != row.canonical(menu, name);
        let passes_secrets_on = menu.has_secrets() && differs(first_key);
        if self.is_pruned(live) && !passes_secrets_on {
            return true;
        }
        let content = wanted
            .iter()
            .filter(|(name, _)| menu.field(name).is_none_or(Field::is_content));
        content.filter(|(name, _)| differs(name)).count() == 1
    }

    fn is_declared_absent(&self, live: LiveIdx) -> bool {
        self.declared
            .absent
            .iter()
            .any(|selector| selector.matches(self.menu, &self.live[live].row.fields))
    }

    fn shared_comment(&self, live: LiveIdx) -> Error {
        let (menu, row) = (self.menu, &self.live[live].row.fields);
        let other = label(menu, row);
        let message = format!(
            "this row has the comment of `{other}` in {}, but is not the same row",
            menu.path
        );
        let mut selector = selector_term("comment", row.get("comment"));
        let namesakes = self
            .live
            .values()
            .filter(|other| other.row.fields.get("comment") == row.get("comment"));
        if let Some(group) = &menu.group
            && namesakes.take(2).count() > 1
        {
            selector = format!("{}, {selector}", selector_term(group, row.get(group)));
        }
        let remedy = format!(
            "To change that row, add `$was: {{{selector}}}`. To add this one beside it, add `$was: null`."
        );
        Error::new(Code::AmbiguousMatch, message, remedy)
            .with("menu", &menu.path)
            .with("rows", [other])
    }
}
