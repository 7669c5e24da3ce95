//! Field by field: what to write to a row, and whether a row holds what was written.

use std::sync::Arc;

use super::Step;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait, Type};
use crate::model::{Fields, MASK, Row};
use crate::rsc::{self, Argument, Expression};

/// The live value of a field, under its later name if the router uses that.
pub(super) fn live_value<'a>(menu: &Menu, live: &'a Fields, name: &str) -> Option<&'a Text> {
    live.get(name)
        .or_else(|| live.get(menu.field(name)?.becomes.as_ref()?))
}

/// Whether `live` means what is `wanted`, where `None` is unset.
pub(super) fn holds(menu: &Menu, live: &Fields, name: &str, wanted: Option<&Text>) -> bool {
    match (wanted, live_value(menu, live, name), menu.field(name)) {
        (Some(wanted), Some(live), _) => {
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
pub(super) struct Edit {
    pub fields: Fields,
    pub unset: Vec<Name>,
}

impl Edit {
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
        values.for_each(|(name, text)| edit.want(menu, name, Some(text)));
        edit.fields
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.unset.is_empty()
    }

    pub fn touches(&self, menu: &Menu, wanted: Trait) -> Option<&Name> {
        self.fields
            .iter()
            .map(|(name, _)| name)
            .chain(&self.unset)
            .find(|name| menu.field_is(name, wanted))
    }

    /// `set` keeps a part of some values, and would put a rule in force at an arbitrary place of another chain.
    pub fn needs_new_row(&self, menu: &Menu, live: &Fields) -> bool {
        let is_merged = self
            .touches(menu, Trait::Merged)
            .is_some_and(|name| live.has(name) && self.fields.has(name));
        is_merged
            || menu.holds_rules()
                && menu
                    .group
                    .as_ref()
                    .is_some_and(|chain| self.fields.has(chain))
    }

    /// The row that replaces `live`. It keeps the fields that no file declares, or it would match more.
    pub fn applied_to(self, menu: &Menu, live: &Fields) -> Fields {
        let kept = live
            .settings(menu)
            .filter(|(name, _)| !self.unset.contains(name));
        let mut row: Fields = kept
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect();
        self.fields
            .into_iter()
            .for_each(|(name, text)| row.set(name, text));
        row.retain(|name, text| {
            !menu
                .field(name)
                .is_some_and(|field| field.is_known_default(text))
        });
        row
    }

    /// One update, or two where a switch must wait for rows that need the new name.
    pub fn into_steps(mut self, menu: &Arc<Menu>, row: &Arc<Row>) -> Vec<Step> {
        let switch = self
            .touches(menu, Trait::Switch)
            .filter(|_| self.fields.has("name"))
            .cloned();
        let later = switch
            .and_then(|name| Some(Fields::from([(name.clone(), self.fields.remove(&name)?)])));
        let first = Step::update(menu, row, self.fields, self.unset);
        let second = later
            .zip(first.row.new.clone())
            .map(|(fields, row)| Step::update(menu, &row, fields, Vec::new()));
        std::iter::once(first).chain(second).collect()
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

/// A field that does not read back as it was written.
pub struct Mismatch {
    pub field: Name,
    /// False if it may be only a spelling that we do not know, or a value that cannot be read.
    pub is_certain: bool,
}

/// How `live` differs from what `step` wrote. Fields that cannot be read back are passed over.
pub fn mismatches(step: &Step, live: &Fields) -> Vec<Mismatch> {
    let differs = |name: &Name| {
        let wanted = step
            .written()
            .find(|(written, _)| *written == name)
            .map(|(_, text)| text);
        let field = step.menu.field(name);
        let is = |wanted: Trait| field.is_some_and(|field| field.is(wanted));
        let is_generated = wanted.is_some_and(|text| text == "auto" || text.is_empty())
            && (is(Trait::Secret) || is(Trait::Generated));
        let is_hidden = is(Trait::Secret) && matches!(live.str(name), "" | MASK);
        let is_unreadable = !field.is_none_or(Field::reads_back);
        if is_generated || is_hidden || is_unreadable || holds(&step.menu, live, name, wanted) {
            return None;
        }
        // Outside rules, an unset field may come back with a default or an inherited value.
        let may_be_filled_in = wanted.is_none() && step.menu.group.is_none();
        let is_certain = !may_be_filled_in
            && !is(Trait::Secret)
            && !is(Trait::CreateOnly)
            && !field.is_none_or(Field::has_unknown_spellings);
        Some(Mismatch {
            field: name.clone(),
            is_certain,
        })
    };
    step.changed().filter_map(differs).collect()
}
