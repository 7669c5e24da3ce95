//! Field by field: what to write to a row, and whether a row holds what was written.

use std::sync::Arc;

use super::Step;
use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Trait, Type};
use crate::model::{Fields, Row};
use crate::rsc::{self, Argument, Expression};

/// The live value of a field, under its later name or the one that reports it if the router uses that.
pub(super) fn live_value<'a>(menu: &Menu, live: &'a Fields, name: &str) -> Option<&'a Text> {
    live.get(name).or_else(|| {
        let field = menu.field(name)?;
        live.reported(field)
            .or_else(|| live.get(field.becomes.as_ref()?))
    })
}

/// Whether `live` means what is `wanted`, where `None` is unset.
pub(super) fn holds(menu: &Menu, live: &Fields, name: &str, wanted: Option<&Text>) -> bool {
    match (wanted, live_value(menu, live, name), menu.field(name)) {
        (Some(wanted), Some(shown), Some(field)) => {
            wanted == shown || live.shows_as(menu, field, wanted, shown)
        }
        (Some(wanted), Some(live), None) => {
            wanted == live || menu.canonical(name, wanted) == menu.canonical(name, live)
        }
        (Some(text), None, Some(field)) | (None, Some(text), Some(field)) => {
            field.is_as_absent(text)
        }
        (Some(text), None, None) | (None, Some(text), None) => text.is_empty(),
        (None, None, _) => true,
    }
}

/// The values to send and the fields to unset.
#[derive(Default)]
pub(crate) struct Edit {
    pub fields: Fields,
    pub unset: Vec<Name>,
}

impl Edit {
    /// Notes that the field is to have this value, or none. The field says how that is sent.
    pub fn want(&mut self, menu: &Menu, name: &Name, wanted: Option<&Text>) {
        match menu
            .field(name)
            .map_or_else(|| wanted.cloned(), |field| field.encode(wanted))
        {
            Some(text) => self.fields.set(name.clone(), text),
            None => self.unset.push(name.clone()),
        }
    }

    /// What to send to add a row with these values.
    pub fn for_new_row<'a>(
        menu: &Menu,
        values: impl Iterator<Item = (&'a Name, &'a Text)>,
    ) -> Fields {
        let mut edit = Self::default();
        for (name, text) in values {
            edit.want(menu, name, Some(text));
        }
        edit.fields
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.unset.is_empty()
    }

    /// Whether it sets or unsets this field.
    pub fn changes(&self, name: &str) -> bool {
        self.fields.get(name).is_some() || self.unset.iter().any(|unset| unset == name)
    }

    /// The first of its fields that has this trait.
    pub fn touches(&self, menu: &Menu, wanted: Trait) -> Option<&Name> {
        self.fields
            .iter()
            .map(|(name, _)| name)
            .chain(&self.unset)
            .find(|name| menu.field_is(name, wanted))
    }

    /// Whether the row must be replaced, since a `set` cannot make this edit. It keeps a part of a
    /// `merged` value, and it would put a rule in force at an arbitrary place of another chain.
    pub fn needs_new_row(&self, menu: &Menu, live: &Fields) -> bool {
        let is_merged = self
            .touches(menu, Trait::Merged)
            .is_some_and(|name| live.has(name) && self.fields.has(name));
        let changes_chain = menu
            .group
            .as_ref()
            .is_some_and(|chain| self.fields.has(chain));
        is_merged || (menu.holds_rules() && changes_chain)
    }

    /// The row that replaces `live`. It keeps the fields that no file declares, or it would match more.
    pub fn applied_to(self, menu: &Menu, live: &Fields) -> Fields {
        let kept = live
            .settings(menu)
            .filter(|(name, _)| !self.unset.contains(name));
        let mut row: Fields = kept
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect();
        for (name, text) in self.fields {
            row.set(name, text);
        }
        row.retain(|name, text| {
            !menu
                .field(name)
                .is_some_and(|field| field.is_known_default(text))
        });
        row
    }

    /// One update, or two for a bridge that is renamed and gets `vlan-filtering=yes`: the switch
    /// must wait for the VLAN rows, which need the new name.
    pub fn into_steps(mut self, menu: &Arc<Menu>, row: &Arc<Row>) -> Vec<Step> {
        let mut switch = None;
        if self.fields.has("name")
            && let Some(name) = self.touches(menu, Trait::Switch).cloned()
            && let Some(text) = self.fields.remove(&name)
        {
            switch = Some(Fields::from([(name, text)]));
        }
        let first = Step::update(menu, row, self.fields, self.unset);
        match (switch, &first.row.new) {
            (Some(fields), Some(renamed)) => {
                let second = Step::update(menu, renamed, fields, Vec::new());
                vec![first, second]
            }
            _ => vec![first],
        }
    }
}

/// A `set` that only unsets may be a syntax error, so it gets an assignment that changes nothing.
pub fn accompany_unsets(menu: &Menu, fields: &mut Fields, row: &Fields) {
    if fields.is_empty() && menu.field("disabled").is_some() {
        fields.set("disabled", if row.is_enabled() { "no" } else { "yes" });
    }
}

/// The fields as arguments of a script's `add` or `set`; `None` if a name cannot be written there.
pub fn arguments(menu: &Menu, fields: &Fields) -> Option<Vec<Argument>> {
    let mut arguments = Vec::with_capacity(fields.len());
    for (name, text) in fields.iter() {
        if !rsc::is_argument_name(name) {
            return None;
        }
        arguments.push(match menu.field(name)?.kind {
            Type::Flag => Argument::Unnamed(Expression::word(name)),
            // The console does not take a quoted word for a boolean.
            Type::Bool | Type::Enum | Type::Any if text == "yes" || text == "no" => {
                Argument::Named(name.clone(), Expression::Word(text.clone()))
            }
            _ => Argument::Named(name.clone(), Expression::Quoted(text.clone())),
        });
    }
    Some(arguments)
}
