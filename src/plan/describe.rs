//! What a reader sees of a step: its row, its differences and its place.

use super::edit::live_value;
use super::{Difference, Options, Step, Verb, identity};
use crate::catalog::{Trait, Type};
use crate::model::{Model, Op, label_hiding};
use crate::scanner;
use crate::text::{HIDDEN, Name, Text};

/// `model` is the router just before the step.
pub(super) fn describe(step: &mut Step, model: &Model, options: &Options) {
    let menu = &step.menu;
    let subject = if step.verb == Verb::Create {
        step.new.as_ref().or(step.old.as_ref())
    } else {
        step.old.as_ref().or(step.new.as_ref())
    };
    step.row = subject.map(|row| label_hiding(menu, &row.fields, |name| step.is_secret(name))).unwrap_or_default();
    let is_hidden = |name: &Name| {
        // A field that the menu lacks may be a mistyped secret. A script that goes was never in the files.
        step.is_secret(name)
            || !menu.knows(name)
            || menu.is_script(name) && (options.hide_private || step.verb == Verb::Remove)
    };
    let show = |name: &Name, text: Option<&Text>| {
        let (text, field) = (text?, menu.field(name));
        Some(match field.map(|field| field.kind) {
            _ if !text.is_empty() && is_hidden(name) => HIDDEN.into(),
            Some(Type::Bool | Type::Flag) if menu.meaning(name, text) == "true" => "yes".into(),
            Some(Type::Bool | Type::Flag) if menu.meaning(name, text) == "false" => "no".into(),
            Some(Type::Script) => scanner::without_secrets(text.as_bytes()).into(),
            _ => text.clone(),
        })
    };
    let old = step.old.as_ref().map(|old| &old.fields);
    let difference = |name: &Name, after: Option<&Text>| Difference {
        property: name.clone(),
        before: match old.filter(|_| menu.field_is(name, Trait::WriteOnly) && menu.is_secret(name)) {
            Some(_) => Some(HIDDEN.into()),
            None => show(name, old.and_then(|old| live_value(menu, old, name))),
        },
        after: show(name, after),
    };
    step.diff = match &step.op {
        Some(Op::Remove { .. }) => {
            old.into_iter().flat_map(|old| old.settings(menu)).map(|(name, _)| difference(name, None)).collect()
        }
        _ => step
            .changed()
            .map(|name| difference(name, step.written().find(|(written, _)| *written == name).map(|(_, text)| text)))
            .collect(),
    };
    if let Some(anchor) = step.anchor() {
        let next = anchor.and_then(|id| model.table(&menu.path)?.get(id)).filter(|next| {
            subject.is_some_and(|row| identity::chain(menu, &row.fields) == identity::chain(menu, &next.fields))
        });
        step.note = match next {
            Some(next) => {
                Some(format!("before `{}`", label_hiding(menu, &next.fields, |name| step.may_be_secret_nearby(name))))
            }
            None => (step.verb == Verb::Move).then(|| "to the end".to_owned()),
        };
    }
}
