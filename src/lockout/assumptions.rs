//! What a connection relies on in ways that cannot be worked out.
//!
//! We got in with things as they were, so each such thing is assumed to be harmless while it stays.
//! A *risk* must not appear, a *need* must not disappear, and a *fixture* must do neither. Each is
//! known by a hash of what matters about it, so that a change is one going and another coming.

use std::hash::Hash;

use indexmap::IndexMap;

use super::Reachability;
use crate::catalog::{Field, INTERFACES, Kind, Menu, Trait};
use crate::model::{Fields, label};
use crate::net::RuleRef;
use crate::net::rows::{Key, key};

/// What the `fields` of a row say, or all of them if there are none. Renaming an interface does not change it.
pub fn settings_hash(menu: &Menu, row: &Fields, fields: &[&str]) -> Key {
    hash_where(menu, row, |field| {
        fields.is_empty() || fields.contains(&field.name.as_str())
    })
}

/// The same for the settings of an interface that can stop its frames in ways that are not followed.
pub fn delicate_hash(menu: &Menu, row: &Fields) -> Key {
    hash_where(menu, row, |field| field.is(Trait::Delicate))
}

fn hash_where(menu: &Menu, row: &Fields, counts: impl Fn(&Field) -> bool) -> Key {
    let mut settings = Vec::new();
    for (name, text) in row.settings(menu) {
        let Some(field) = menu.field(name) else {
            continue;
        };
        let names_interface = field
            .refers
            .iter()
            .any(|to| to.menu.starts_with(INTERFACES));
        if counts(field) && name != "name" && !field.is(Trait::Cosmetic) && !names_interface {
            settings.push((name, field.canonical(text)));
        }
    }
    settings.sort_unstable();
    key((&menu.path, settings))
}

/// A row as a message names it.
pub fn describe(menu: &Menu, row: &Fields) -> String {
    match menu.kind {
        Kind::Settings => menu.path.to_string(),
        _ => format!(
            "{} `{}` in {}",
            if menu.holds_rules() { "rule" } else { "row" },
            label(menu, row),
            menu.path
        ),
    }
}

pub fn describe_rule(rule: &RuleRef) -> String {
    format!("rule `{}` in {}", rule.label(), rule.menu)
}

/// Something that bears on the connection in a way that we cannot work out.
#[derive(Clone)]
struct Note {
    subject: String,
    /// What it may do, if it can do harm by being new.
    harm: Option<&'static str>,
    /// Whether we may be lost without it.
    is_needed: bool,
}

#[derive(Clone, Default)]
pub struct Assumptions(IndexMap<Key, Note>);

impl Assumptions {
    fn add(
        &mut self,
        identity: impl Hash,
        subject: String,
        harm: Option<&'static str>,
        is_needed: bool,
    ) {
        self.0.entry(key(identity)).or_insert(Note {
            subject,
            harm,
            is_needed,
        });
    }

    /// Something that may do `harm` if it is new, such as a rule that may drop our replies.
    pub fn risk(&mut self, identity: impl Hash, subject: String, harm: &'static str) {
        self.add(identity, subject, Some(harm), false);
    }

    /// Something that we may be lost without, such as an `accept` in front of that rule.
    pub fn need(&mut self, identity: impl Hash, subject: String) {
        self.add(identity, subject, None, true);
    }

    /// Something that must neither come nor go.
    pub fn fixture(&mut self, identity: impl Hash, subject: String, harm: &'static str) {
        self.add(identity, subject, Some(harm), true);
    }

    /// A doubt about the first risk that was not there `before`.
    pub fn added_since(&self, before: &Self) -> Reachability {
        let mut new = self
            .0
            .iter()
            .filter(|(key, _)| !before.0.contains_key(*key));
        new.find_map(|(_, note)| Some(format!("{} {}", note.subject, note.harm?)))
            .map_or(Reachability::Safe, Reachability::Maybe)
    }

    /// A doubt about the first need that is no longer met.
    pub fn gone_since(&self, before: &Self) -> Reachability {
        let gone = before
            .0
            .iter()
            .find(|(key, note)| note.is_needed && !self.0.contains_key(*key));
        let cause = gone
            .map(|(_, note)| format!("our connection may depend on {} as it was", note.subject));
        cause.map_or(Reachability::Safe, Reachability::Maybe)
    }
}
