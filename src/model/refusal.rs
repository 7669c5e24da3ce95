//! Why RouterOS would refuse an operation.

use std::sync::Arc;

use super::unique::SLAVES;
use super::{Fields, Id, Model, Row, UniqueKeys};
use crate::base::text::{Name, Text};
use crate::catalog::{Check, Field, INTERFACES, Kind, Menu, MenuTrait, Trait, Type};

#[derive(Debug, Clone)]
pub struct Refusal {
    pub reason: Reason,
    pub field: Option<Name>,
    /// RouterOS's words, or our guess at them where none were recorded.
    pub says: String,
    /// False when no device was seen to refuse this. The planner then only warns.
    pub sure: bool,
}

#[derive(Debug, Clone)]
pub enum Reason {
    NoSuchRow,
    UnknownField,
    BadValue {
        remedy: String,
    },
    MissingField,
    MissingReferent {
        name: Text,
    },
    /// `other`, in `menu`, already holds the same `fields`.
    Duplicate {
        menu: Arc<Menu>,
        other: Arc<Row>,
        fields: Vec<Name>,
    },
    /// A rule over several fields is broken.
    Inconsistent {
        remedy: String,
    },
    /// The row is dynamic, built in or hardware, or the menu takes no new rows.
    Fixed,
    InUse,
}

impl Refusal {
    pub(super) fn new(reason: Reason, says: impl Into<String>) -> Self {
        Self {
            reason,
            field: None,
            says: says.into(),
            sure: true,
        }
    }

    pub(super) fn of_field(mut self, name: &Name, sure: bool) -> Self {
        (self.field, self.sure) = (Some(name.clone()), sure);
        self
    }
}

/// The fields that a new row lacks.
pub(super) fn missing_fields<'a>(
    menu: &'a Menu,
    given: &'a Fields,
    model: &'a Model,
) -> impl Iterator<Item = Refusal> {
    let needed = menu.fields.values().filter(|field| {
        (field.is(Trait::Required) || field.is(Trait::Expected)) && field.exists_in(model.version)
    });
    needed
        .filter(|field| given.get(&field.name).is_none())
        .map(|field| {
            Refusal::new(Reason::MissingField, format!("missing ={}=", field.name))
                .of_field(&field.name, field.is(Trait::Required))
        })
}

pub(super) fn broken_check(menu: &Menu, check: &Check, row: &Fields) -> Option<Refusal> {
    let applies = check
        .when
        .iter()
        .all(|(name, value)| row.canonical(menu, name) == value.as_str());
    let given = check.given.iter().find(|name| row.has(name));
    if !applies || !check.given.is_empty() && given.is_none() {
        return None;
    }
    let list = |names: &[Name], word: &str| {
        names
            .iter()
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(word)
    };
    let remedy = if !check.one_of.is_empty() && !check.one_of.iter().any(|name| row.has(name)) {
        format!("Add {}.", list(&check.one_of, " or "))
    } else if !check.not_both.is_empty() && check.not_both.iter().all(|name| row.has(name)) {
        format!("Keep only one of {}.", list(&check.not_both, " and "))
    } else {
        let (name, values) = check.needs.iter().find(|(name, values)| {
            !values
                .iter()
                .any(|value| row.canonical(menu, name) == value.as_str())
        })?;
        format!("Set `{name}` to one of: {}.", values.join(", "))
    };
    let says = format!(
        "failure: {}",
        check
            .says
            .as_deref()
            .unwrap_or("a required value is missing")
    );
    Some(Refusal {
        field: given.cloned(),
        ..Refusal::new(Reason::Inconsistent { remedy }, says)
    })
}

impl Model {
    /// The hard references in `text` that name nothing. A menu that was not read could hold anything.
    pub(super) fn missing_referent(&self, field: &Field, text: &Text) -> Option<Refusal> {
        if field.is(Trait::Soft) || field.refers.iter().any(|target| !self.knows(&target.menu)) {
            return None;
        }
        for name in field.names(text) {
            let says = match self.referent(field, name) {
                Some((_, row)) if field.is(Trait::NoBuiltin) && row.fields.is_true("builtin") => {
                    return Some(
                        Refusal::new(Reason::Fixed, "failure: cannot add to builtin list")
                            .of_field(&field.name, true),
                    );
                }
                Some(_) => continue,
                None if field
                    .default
                    .as_ref()
                    .is_some_and(|default| default.as_bytes() == name) =>
                {
                    continue;
                }
                None if field.kind == Type::Ip && field.name == "gateway" => {
                    "invalid or unexpected argument base".into()
                }
                None => {
                    let kind = match field.refers.first().map(|target| target.menu.as_str()) {
                        Some(INTERFACES) => "interface",
                        Some("/interface/list") => "interface-list",
                        _ => &field.name,
                    };
                    format!("input does not match any value of {kind}")
                }
            };
            return Some(
                Refusal::new(
                    Reason::MissingReferent {
                        name: text.derive(name),
                    },
                    says,
                )
                .of_field(&field.name, !field.is(Trait::Guessed)),
            );
        }
        None
    }

    /// A unique value that `row` would newly take from another row.
    pub(super) fn duplicate(
        &self,
        menu: &Menu,
        id: Option<Id>,
        old: Option<&Fields>,
        row: &Fields,
    ) -> Option<Refusal> {
        let held: foldhash::HashSet<_> = old
            .map(|old| UniqueKeys::of(menu, old).needs)
            .unwrap_or_default()
            .into_iter()
            .collect();
        // Claims on a menu's own rules come last, and have the better message.
        UniqueKeys::of(menu, row)
            .needs
            .iter()
            .rev()
            .filter(|claim| !held.contains(claim))
            .find_map(|claim| {
                let shared = [claim.scope.as_str()];
                let paths: &[&str] = if claim.scope == SLAVES {
                    &["/interface/bridge/port", "/interface/bonding"]
                } else {
                    &shared
                };
                let (table, other) =
                    paths
                        .iter()
                        .filter_map(|path| self.table(path))
                        .find_map(|table| {
                            let is_same_row = |other: &Row| {
                                Some(other.id) == id
                                    && menu.answers_to().any(|path| table.menu().path == path)
                            };
                            Some((
                                table,
                                table.holders(claim).find(|other| !is_same_row(other))?,
                            ))
                        })?;
                let unique = table
                    .menu()
                    .unique
                    .get(claim.rule)
                    .filter(|_| claim.scope != SLAVES);
                let slaves = || {
                    menu.fields
                        .values()
                        .filter(|field| field.is(Trait::Enslaves))
                        .map(|field| field.name.clone())
                        .collect()
                };
                let fields: Vec<Name> = unique.map_or_else(slaves, |unique| unique.fields.clone());
                let says = match unique.and_then(|unique| unique.says.as_deref()) {
                    // A numbered text is a router fault, with no prefix.
                    Some(says) if says.ends_with(')') => says.to_owned(),
                    says => {
                        format!(
                            "failure: {}",
                            says.unwrap_or("already have such entry")
                                .replace("{name}", row.str("name"))
                        )
                    }
                };
                let field = fields.first().cloned();
                let reason = Reason::Duplicate {
                    menu: Arc::clone(table.menu()),
                    other: Arc::clone(other),
                    fields,
                };
                Some(Refusal {
                    reason,
                    field,
                    says,
                    sure: unique.is_none_or(|unique| !unique.guessed),
                })
            })
    }

    /// Why `verb` (`change`, `move` or `remove`) cannot be done to `row`.
    pub(super) fn immovable(&self, menu: &Menu, row: &Row, verb: &str) -> Option<Refusal> {
        let fields = &row.fields;
        let is_ours_to_touch = verb == "remove" && menu.is(MenuTrait::DynamicRemovable)
            || menu.fields.values().any(|field| field.is(Trait::Countdown));
        let says = if fields.is_true("builtin") || fields.is_true("dynamic") && menu.holds_rules() {
            format!("failure: cannot {verb} builtin")
        } else if fields.is_true("dynamic") && !is_ours_to_touch {
            if menu.kind == Kind::Fixed {
                "failure: this is configured elsewhere".into()
            } else {
                format!("failure: cannot {verb} dynamic")
            }
        } else if verb != "remove" {
            return None;
        } else if fields.has("default-name") {
            "failure: cannot remove hardware device".into()
        } else if fields.is_stock(menu) && !menu.is(MenuTrait::StockRemovable) {
            "failure: can not remove default rule".into()
        } else {
            return self.still_needed(menu, row);
        };
        Some(Refusal::new(Reason::Fixed, says))
    }

    /// Why RouterOS keeps a row that could otherwise be removed: a group has users, or a user is the last admin.
    fn still_needed(&self, menu: &Menu, row: &Row) -> Option<Refusal> {
        if menu.is(MenuTrait::KeptWhileUsed)
            && let Some(name) = row.fields.get("name")
            && !self.referrers(menu, name).is_empty()
        {
            return Some(Refusal::new(Reason::InUse, "failure: group has some users"));
        }
        let rule = menu.keeps_one.as_ref()?;
        let counts = |row: &Row| {
            row.fields.is_enabled()
                && rule
                    .with
                    .iter()
                    .all(|(name, value)| row.fields.str(name) == value)
        };
        let is_last = counts(row)
            && !self
                .rows(&menu.path)
                .any(|other| other.id != row.id && counts(other));
        is_last.then(|| Refusal::new(Reason::InUse, format!("failure: {}", rule.says)))
    }
}
