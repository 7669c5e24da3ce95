//! Finds a row from inside a script, where ids cannot be trusted to outlast a reboot.

use std::sync::Arc;

use super::Step;
use crate::catalog::{Field, Menu, Trait, Type};
use crate::model::{Fields, Row};
use crate::script::quote;
use crate::text::Text;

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

impl<'a> Locator<'a> {
    /// `versions` is every form that a row of the step's menu has at any time during the plan.
    pub fn new(step: &'a Step, subject: &'a Row, versions: &[&Arc<Row>]) -> Self {
        let (menu, row) = (&*step.menu, &subject.fields);
        let others = versions.iter().filter(|other| other.id != subject.id).map(|other| &other.fields);
        let mut locator = Self { menu, row, terms: Vec::new() };
        let is_usable = |field: &&Field| {
            !step.may_be_secret_nearby(&field.name)
                && ![Trait::WriteOnly, Trait::Private, Trait::Ticking].iter().any(|excluded| field.is(*excluded))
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
