//! What RouterOS checks before it takes a write. Each check gives the refusal, in RouterOS's words.

use std::sync::Arc;

use foldhash::HashSet;

use super::refusal::{Reason, Refusal};
use super::row::{Fields, Id, Row};
use super::store::Model;
use super::table::Table;
use super::unique::{SLAVES, UniqueKey, UniqueKeys};
use crate::base::text::{Name, Text};
use crate::catalog::{Check, Field, INTERFACES, Kind, Menu, MenuTrait, Trait, Type};

/// What a write does to a row that exists.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touch {
    Change,
    Move,
    Remove,
}

impl Touch {
    fn verb(self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Move => "move",
            Self::Remove => "remove",
        }
    }
}

/// The refusal for a rule over several fields, such as "a port needs a protocol".
pub(super) fn broken_check(menu: &Menu, check: &Check, row: &Fields) -> Option<Refusal> {
    let has_values = check
        .when
        .iter()
        .all(|(name, value)| row.canonical(menu, name) == value.as_str());
    let given = check.given.iter().find(|name| row.has(name));
    let has_field = check.given.is_empty() || given.is_some();
    if !has_values || !has_field {
        return None;
    }
    let remedy = remedy_for(menu, check, row)?;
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

/// What `row` must do to pass a check that applies to it; `None` if it passes.
fn remedy_for(menu: &Menu, check: &Check, row: &Fields) -> Option<String> {
    if !check.one_of.is_empty() && !check.one_of.iter().any(|name| row.has(name)) {
        return Some(format!("Add `{}`.", check.one_of.join("` or `")));
    }
    if !check.not_both.is_empty() && check.not_both.iter().all(|name| row.has(name)) {
        return Some(format!(
            "Keep only one of `{}`.",
            check.not_both.join("` and `")
        ));
    }
    for (name, values) in &check.needs {
        let held = row.canonical(menu, name);
        if !values.iter().any(|value| held == value.as_str()) {
            return Some(format!("Set `{name}` to one of: {}.", values.join(", ")));
        }
    }
    None
}

impl Model {
    /// The fields that a new row lacks.
    pub(super) fn missing_fields(&self, menu: &Menu, given: &Fields, refusals: &mut Vec<Refusal>) {
        for field in menu.fields.values() {
            let is_needed = field.is(Trait::Required) || field.is(Trait::Expected);
            if is_needed && field.exists_in(self.version) && given.get(&field.name).is_none() {
                let refusal =
                    Refusal::new(Reason::MissingField, format!("missing ={}=", field.name));
                refusals.push(
                    refusal
                        .about(&field.name)
                        .sure_if(field.is(Trait::Required)),
                );
            }
        }
    }

    /// The first hard reference in `text` that names nothing. A menu that was not read could hold anything.
    pub(super) fn missing_referent(&self, field: &Field, text: &Text) -> Option<Refusal> {
        if field.is(Trait::Soft) || field.refers.iter().any(|target| !self.knows(&target.menu)) {
            return None;
        }
        for name in field.names(text) {
            if let Some((_, row)) = self.referent(field, name) {
                if field.is(Trait::NoBuiltin) && row.fields.is_true("builtin") {
                    return Some(
                        Refusal::new(Reason::Fixed, "failure: cannot add to builtin list")
                            .about(&field.name),
                    );
                }
            } else if field
                .default
                .as_ref()
                .is_none_or(|default| default.as_bytes() != name)
            {
                let refusal = Refusal::new(
                    Reason::MissingReferent {
                        name: text.derive(name),
                    },
                    says_of_unknown_name(field),
                );
                return Some(
                    refusal
                        .about(&field.name)
                        .sure_if(!field.is(Trait::Guessed) && !field.may_take_keyword(name)),
                );
            }
        }
        None
    }

    /// The refusal for a unique value that `row` would newly take from another row.
    pub(super) fn duplicate(
        &self,
        menu: &Menu,
        old: Option<&Row>,
        row: &Fields,
    ) -> Option<Refusal> {
        let already_needed: HashSet<UniqueKey> = old
            .into_iter()
            .flat_map(|old| UniqueKeys::for_row(menu, &old.fields).needs)
            .collect();
        // The keys of a menu's own rules come last, and have the better message.
        for key in UniqueKeys::for_row(menu, row).needs.iter().rev() {
            if !already_needed.contains(key)
                && let Some((table, other)) = self.other_holder(menu, old.map(|old| old.id), key)
            {
                return Some(duplicate_refusal(menu, row, key, table, other));
            }
        }
        None
    }

    /// A row that holds `key`, other than the row `id` of `menu`.
    fn other_holder(
        &self,
        menu: &Menu,
        id: Option<Id>,
        key: &UniqueKey,
    ) -> Option<(&Table, &Arc<Row>)> {
        let scope = [key.scope.as_str()];
        let paths: &[&str] = if key.scope == SLAVES {
            &["/interface/bridge/port", "/interface/bonding"]
        } else {
            &scope
        };
        for table in paths.iter().filter_map(|path| self.table(path)) {
            let is_own_table = table.menu().path == menu.path
                || (table.menu().path == INTERFACES && menu.is(MenuTrait::Interface));
            if let Some(other) = table
                .holders(key)
                .find(|other| !is_own_table || Some(other.id) != id)
            {
                return Some((table, other));
            }
        }
        None
    }

    /// Why the router does not let this be done to `row`.
    pub(super) fn untouchable(&self, menu: &Menu, row: &Row, touch: Touch) -> Option<Refusal> {
        let (fields, verb) = (&row.fields, touch.verb());
        let is_dynamic = fields.is_true("dynamic");
        // An address-list entry with a timeout is dynamic, and yet it is the user's.
        let dynamic_can_be_touched = (touch == Touch::Remove
            && menu.is(MenuTrait::DynamicRemovable))
            || menu.fields.values().any(|field| field.is(Trait::Countdown));
        let says = if fields.is_true("builtin") || (is_dynamic && menu.holds_rules()) {
            format!("failure: cannot {verb} builtin")
        } else if is_dynamic && !dynamic_can_be_touched && menu.kind == Kind::Fixed {
            "failure: this is configured elsewhere".into()
        } else if is_dynamic && !dynamic_can_be_touched {
            format!("failure: cannot {verb} dynamic")
        } else if touch != Touch::Remove {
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

fn says_of_unknown_name(field: &Field) -> String {
    if field.kind == Type::Ip && field.name == "gateway" {
        return "invalid or unexpected argument base".into();
    }
    let kind = match field.refers.first().map(|target| target.menu.as_str()) {
        Some(INTERFACES) => "interface",
        Some("/interface/list") => "interface-list",
        _ => &field.name,
    };
    format!("input does not match any value of {kind}")
}

/// `other`, in `table`, holds the `key` that `row` needs.
fn duplicate_refusal(
    menu: &Menu,
    row: &Fields,
    key: &UniqueKey,
    table: &Table,
    other: &Arc<Row>,
) -> Refusal {
    let rule = if key.scope == SLAVES {
        None
    } else {
        table.menu().unique.get(key.rule)
    };
    let fields: Vec<Name> = match rule {
        Some(rule) => rule.fields.clone(),
        None => menu
            .fields
            .values()
            .filter(|field| field.is(Trait::Enslaves))
            .map(|field| field.name.clone())
            .collect(),
    };
    let words = rule
        .and_then(|rule| rule.says.as_deref())
        .unwrap_or("already have such entry");
    // A text that ends in a number, as in `(6)`, comes with no prefix.
    let says = if words.ends_with(')') {
        words.to_owned()
    } else {
        format!("failure: {}", words.replace("{name}", row.str("name")))
    };
    Refusal {
        field: fields.first().cloned(),
        reason: Reason::Duplicate {
            menu: Arc::clone(table.menu()),
            other: Arc::clone(other),
            fields,
        },
        says,
        sure: rule.is_none_or(|rule| !rule.guessed),
    }
}
