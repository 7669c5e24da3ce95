//! What a reader sees of a step: its row, its differences and its place.

use super::secrets;
use crate::base::text::{HIDDEN, Name, Text};
use crate::catalog::{Trait, Type};
use crate::desired::is_hidden;
use crate::import::{is_prose, with_all_secrets};
use crate::model::{Model, Op, identity, label};
use crate::plan::edit::live_value;
use crate::plan::{Difference, Options, Procedure, Step, Verb};

/// `model` is the router just before the step.
pub(crate) fn describe(step: &mut Step, model: &Model, options: &Options) {
    let menu = &step.menu;
    let subject = if step.verb == Verb::Create {
        step.row.new.as_ref().or(step.row.old.as_ref())
    } else {
        step.row.old.as_ref().or(step.row.new.as_ref())
    };
    step.view.label = subject
        .map(|row| label(menu, &row.fields))
        .unwrap_or_default();
    let mut diff = Vec::new();
    if let (Some(Op::Remove { .. }), Some(old)) = (step.op(), &step.row.old) {
        for (name, _) in old.fields.settings(menu) {
            diff.push(difference(step, name, None, options));
        }
    }
    for name in step.changed() {
        let after = step
            .written()
            .find(|(written, _)| *written == name)
            .map(|(_, text)| text);
        diff.push(difference(step, name, after, options));
    }
    for (property, text) in step.procedure().map(Procedure::shown).unwrap_or_default() {
        diff.push(Difference {
            property,
            before: None,
            after: Some(text),
        });
    }
    step.view.diff = diff;
    if let Some(anchor) = step.anchor() {
        let next = anchor
            .and_then(|id| model.table(&menu.path)?.get(id))
            .filter(|next| {
                subject.is_some_and(|row| {
                    identity::chain(menu, &row.fields) == identity::chain(menu, &next.fields)
                })
            });
        step.view.note = match next {
            Some(next) => Some(format!("before `{}`", label(menu, &next.fields))),
            None => (step.verb == Verb::Move).then(|| "to the end".to_owned()),
        };
    }
}

fn difference(step: &Step, name: &Name, after: Option<&Text>, options: &Options) -> Difference {
    let menu = &step.menu;
    let sides = [
        step.row
            .old
            .as_ref()
            .and_then(|old| live_value(menu, &old.fields, name)),
        after,
    ];
    let mut declared = step.declaration.fields.iter();
    let is_from_text = declared.any(|field| field.name == *name && field.is_from_text);
    let is_shown_file =
        (options.show_scripts || is_from_text) && menu.field_is(name, Trait::FileContents);
    let [mut before, after] = if menu.is_script(name) || is_shown_file {
        secrets::shown_sides(step, name, sides, options).map(|side| side.map(|text| text.shown()))
    } else {
        sides.map(|side| side.map(|text| shown(step, name, text, options)))
    };
    // The router has one, although it does not show it.
    if step.row.old.is_some() && menu.field_is(name, Trait::WriteOnly) && menu.is_secret(name) {
        before = Some(HIDDEN.into());
    }
    Difference {
        property: name.clone(),
        before,
        after,
    }
}

fn shown(step: &Step, name: &str, text: &Text, options: &Options) -> Text {
    let menu = &step.menu;
    // A field that the menu lacks may be a mistyped secret.
    if is_hidden(menu, name) || !menu.knows(name) {
        return text.as_secret().shown();
    }
    let mut text = menu.conceal(name, text);
    // People note passwords in comments, and a plan ends up in pull requests and CI logs.
    if !options.show_scripts && is_prose(menu, name) {
        text = with_all_secrets(menu, name, &text);
    }
    match menu.field(name).map(|field| field.kind) {
        Some(Type::Bool | Type::Flag) if menu.canonical(name, &text) == "true" => {
            text.derive("yes").shown()
        }
        Some(Type::Bool | Type::Flag) if menu.canonical(name, &text) == "false" => {
            text.derive("no").shown()
        }
        _ => text.shown(),
    }
}
