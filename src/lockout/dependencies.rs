//! What following a connection comes across: the things it consulted, and those whose effect is not modelled.

use std::hash::{BuildHasher, Hash};
use std::net::IpAddr;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::Reachability;
use super::packet::Connection;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Kind, Menu, Trait};
use crate::model::{Fields, label};

/// Stands for a value that is only ever compared, and may hold a secret.
pub type Key = u64;

pub fn key(value: impl Hash) -> Key {
    foldhash::quality::FixedState::default().hash_one(value)
}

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
    settings.sort();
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

/// Something that bears on the connection in a way that we cannot work out.
///
/// We got in with things as they were, so only its coming or going is a reason for doubt.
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
    fn add(&mut self, identity: impl Hash, note: Note) {
        self.0.entry(key(identity)).or_insert(note);
    }

    pub fn risk(&mut self, identity: impl Hash, subject: String, harm: &'static str) {
        self.add(
            identity,
            Note {
                subject,
                harm: Some(harm),
                is_needed: false,
            },
        );
    }

    pub fn need(&mut self, identity: impl Hash, subject: String) {
        self.add(
            identity,
            Note {
                subject,
                harm: None,
                is_needed: true,
            },
        );
    }

    /// Something that must neither come nor go.
    pub fn fixture(&mut self, identity: impl Hash, subject: String, harm: &'static str) {
        self.add(
            identity,
            Note {
                subject,
                harm: Some(harm),
                is_needed: true,
            },
        );
    }

    pub fn added_since(&self, before: &Self) -> Reachability {
        let mut new = self
            .0
            .iter()
            .filter(|(key, _)| !before.0.contains_key(*key));
        new.find_map(|(_, note)| Some(format!("{} {}", note.subject, note.harm?)))
            .map_or(Reachability::Safe, Reachability::Maybe)
    }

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

/// What was consulted. A change to anything else cannot alter the outcome.
#[derive(Clone, Default)]
pub struct Dependencies {
    pub connections: Vec<Connection>,
    /// By menu, the chains that a connection can enter, and those that its replies can.
    pub chains: HashSet<(Name, Text, bool)>,
    /// The address lists that the rules in those chains ask about.
    pub address_lists: HashSet<Text>,
    /// Both ends, and the gateways between them.
    pub addresses: HashSet<IpAddr>,
    /// The interfaces that frames cross, and the lists that hold them.
    pub links: HashSet<Text>,
    /// The interfaces that routes were tried through.
    pub exits: HashSet<Text>,
    pub vlans: HashSet<u16>,
    /// Other rows that are relied on, by menu and name.
    pub rows: HashSet<(Name, Text)>,
    /// Menus that are relied on as a whole.
    pub menus: HashSet<Name>,
    /// The tunnels that the connection runs through.
    pub tunnels: HashSet<Text>,
    pub uses_default_route: bool,
    pub uses_policy_routing: bool,
    /// The replies leave by another interface than the one that we come in through.
    pub is_asymmetric: bool,
    /// NAT may pass the connection to another port.
    pub is_translated: bool,
}

impl Dependencies {
    /// Whether an item of `field` names an interface that we cross, or a list that holds one.
    pub fn is_crossed(&self, row: &Fields, field: &str) -> bool {
        super::items(row, field).any(|name| self.links.contains(name))
    }

    pub fn clients(&self) -> impl Iterator<Item = IpAddr> {
        self.connections
            .iter()
            .filter_map(|connection| connection.client.address)
    }
}
