//! Finds a row from inside a script, where ids cannot be trusted to outlast a reboot.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Step, Verb, identity};
use crate::catalog::{Field, Menu, Trait, Type};
use crate::model::{Fields, Row};
use crate::script::quote;
use crate::text::{Name, Text};

/// A `find` that tells one row from every other that the plan knows of, except its exact twins.
pub(super) struct Locator<'a> {
    menu: &'a Menu,
    row: &'a Fields,
    /// The fields that it compares, each with the text of its condition.
    terms: Vec<(&'a Field, String)>,
}

/// Whether the console compares this field as the plain text that it prints.
fn is_plain(field: &Field) -> bool {
    !field.is_multiple()
        && !field.is(Trait::Pair)
        && matches!(
            field.kind,
            Type::String | Type::Ref | Type::Enum | Type::Int | Type::Mac | Type::Ip | Type::Prefix | Type::IpRange
        )
}

/// Whether a `find` can tell two rows apart by this field. It may take an unset boolean for `no`.
fn tells_apart(menu: &Menu, field: &Field, a: &Fields, b: &Fields) -> bool {
    let (a, b) = (a.meaning(menu, &field.name), b.meaning(menu, &field.name));
    a != b && (field.kind != Type::Bool || a == "true" || b == "true")
}

/// Whether a script that anyone on the router can read may compare this field.
fn can_name(step: &Step, field: &Field) -> bool {
    !step.may_be_secret_nearby(&field.name)
        && ![Trait::WriteOnly, Trait::Private, Trait::Ticking].iter().any(|excluded| field.is(*excluded))
}

/// Marks the removals whose row differs from a new one only where a `find` cannot look.
/// Added again, such a row would be taken for the new one, and removed in its place.
pub(super) fn mark_doubles(steps: &mut [Step]) {
    let looks = |step: &Step, row: &Arc<Row>| {
        let is_seen = |(name, text): &(&Name, &Text)| {
            let field = step.menu.field(name).filter(|field| can_name(step, field));
            field.is_some_and(|field| field.kind != Type::Bool || field.meaning(text) == "true")
        };
        let seen: Fields = row.fields.iter().filter(is_seen).map(|(name, text)| (name.clone(), text.clone())).collect();
        (step.menu.path.clone(), identity::of_settings(&step.menu, &seen, |_| true))
    };
    let emptied: HashSet<&Name> =
        steps.iter().filter(|step| step.verb == Verb::Remove).map(|step| &step.menu.path).collect();
    let creates = steps.iter().filter(|step| step.verb == Verb::Create && emptied.contains(&step.menu.path));
    let new: HashSet<_> = creates.filter_map(|step| Some(looks(step, step.new.as_ref()?))).collect();
    for step in steps.iter_mut().filter(|step| !new.is_empty() && step.verb == Verb::Remove) {
        step.has_double = step.old.as_ref().is_some_and(|old| new.contains(&looks(step, old)));
    }
}

impl<'a> Locator<'a> {
    /// `versions` is every form that a row of the step's menu has at any time during the plan.
    pub fn new(step: &'a Step, subject: &'a Row, versions: &[&Arc<Row>]) -> Self {
        let (menu, row) = (&*step.menu, &subject.fields);
        let others = versions.iter().filter(|other| other.id != subject.id).map(|other| &other.fields);
        let mut locator = Self { menu, row, terms: Vec::new() };
        let is_usable = |field: &&Field| can_name(step, field);
        let changes_kind = step.changes_kind();
        let may_be_dropped = |field: &Field| {
            changes_kind
                && !matches!(field.name.as_str(), "name" | "comment")
                && step.changed().all(|name| *name != field.name)
        };
        let basics = menu
            .key
            .iter()
            .map(|name| name.as_str())
            .chain(menu.group.as_deref())
            .chain(["name", "comment"].into_iter().filter(|_| menu.key.len() != 1 || menu.key[0] != "name"));
        for field in basics
            .filter_map(|name| menu.field(name))
            .filter(is_usable)
            .filter(|field| !may_be_dropped(field))
            .filter(|field| is_plain(field) && row.get(&field.name).is_some_and(|text| !field.is_as_absent(text)))
        {
            locator.add(field, None);
        }
        for other in others.filter(|other| !other.is_true("dynamic")) {
            if locator.matches(other) {
                let names = row.iter().chain(other.iter()).map(|(name, _)| name);
                let differing = names
                    .filter_map(|name| menu.field(name))
                    .filter(is_usable)
                    .filter(|field| tells_apart(menu, field, row, other));
                // What the router fills in by itself is not known for a row that does not exist yet.
                let is_known = |field: &&Field| {
                    row.has(&field.name)
                        || field.is(Trait::Optional)
                        || field.default.is_some()
                        || field.name == "comment"
                };
                if let Some(field) =
                    differing.filter(is_known).min_by_key(|field| (!is_plain(field), !row.has(&field.name)))
                {
                    locator.add(field, other.get(&field.name));
                }
            }
        }
        locator
    }

    fn add(&mut self, field: &'a Field, theirs: Option<&Text>) {
        let name = &field.name;
        let ours = self.row.get(name).filter(|text| !field.is_as_absent(text));
        let condition = match (ours, theirs) {
            _ if field.kind == Type::Bool && self.row.meaning(self.menu, name) == "true" => format!("{name}=yes"),
            _ if field.kind == Type::Bool => format!("{name}!=yes"),
            (Some(ours), _) => format!("{name}={}", quote(ours.as_bytes())),
            (None, Some(theirs)) if field.default.is_some() || name == "comment" => {
                format!("{name}!={}", quote(theirs.as_bytes()))
            }
            (None, _) => format!("!{name}"),
        };
        if !self.terms.iter().any(|(_, known)| *known == condition) {
            self.terms.push((field, condition));
        }
    }

    /// Whether the conditions so far are sure to hold for `other` too.
    pub fn matches(&self, other: &Fields) -> bool {
        let mut identity = self.row.iter().filter(|(name, _)| self.menu.is_identity(name) && *name != "default");
        identity.all(|(name, text)| other.get(name) == Some(text))
            && self.terms.iter().all(|(field, condition)| {
                match condition.split_once("!=\"").filter(|(name, _)| *name == field.name) {
                    Some((_, theirs)) => {
                        other.get(&field.name).is_none_or(|text| quote(text.as_bytes())[1..] != *theirs)
                    }
                    None => !tells_apart(self.menu, field, self.row, other),
                }
            })
    }

    /// The static rows among `rows` that it finds, in order.
    pub fn among<'b>(&self, rows: impl Iterator<Item = &'b Arc<Row>>) -> Vec<&'b Arc<Row>> {
        rows.filter(|row| !row.fields.is_true("dynamic") && self.matches(&row.fields)).collect()
    }

    pub fn script(&self) -> String {
        let is_static = self.menu.state.iter().any(|name| name == "dynamic") && !self.row.expires(self.menu);
        let identity = self
            .row
            .iter()
            .filter(|(name, _)| self.menu.is_identity(name) && *name != "default")
            .map(|(name, text)| format!("{name}={}", quote(text.as_bytes())));
        let conditions: Vec<String> = identity
            .chain(self.terms.iter().map(|(_, condition)| condition.clone()))
            .chain(is_static.then(|| "dynamic!=yes".to_owned()))
            .collect();
        if conditions.is_empty() {
            format!("[{}/find]", self.menu.path)
        } else {
            format!("[{}/find where {}]", self.menu.path, conditions.join(" and "))
        }
    }
}
