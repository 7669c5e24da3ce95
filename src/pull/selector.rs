//! Writes a selector that picks one row and no other, for `$absent`, `$before` and `$after`.

use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Trait};
use crate::desired::show::literal;
use crate::desired::{Selector, Term, is_hidden};
use crate::error::Span;
use crate::model::Fields;
use crate::yaml::Item;

/// The terms of a selector that fits `target` alone, as few as read well. `None` if another row is just like it.
/// `others` gives the other rows that a selector fits. `place` is only what a [`Term`] is made with.
pub fn pick<'a>(
    menu: &Menu,
    target: &Fields,
    others: impl FnOnce(&Selector) -> Vec<&'a Fields>,
    place: &Span,
) -> Option<Vec<(Name, Item)>> {
    let term = |name: &Name, text: Option<&Text>| {
        Term::new(menu, name.clone(), place.clone(), [text.cloned()])
    };
    let usable: Vec<Term> = target
        .iter()
        .filter(|(name, text)| can_select(menu, name, text))
        .map(|(name, text)| term(name, Some(text)))
        .collect();
    let mut terms = usable.clone();
    // A comment such as `*** WAN ***` reads as a glob. By itself it would also pick rows that are added later.
    let is_exact = |names: &Vec<Name>| {
        let mut named = usable.iter().filter(|term| names.contains(&term.name));
        named.all(|term| term.literals().is_some())
    };
    if let Some(names) = usual_names(menu, &usable).filter(is_exact) {
        terms.retain(|term| names.contains(&term.name));
    }
    if terms.is_empty() {
        return None;
    }
    let first_try = Selector {
        place: place.clone(),
        terms: terms.clone(),
    };
    for other in others(&first_try) {
        if !terms.iter().all(|term| term.matches(menu, other)) {
            continue;
        }
        let with_another_value = usable.iter().find(|term| !term.matches(menu, other));
        let only_in_other = || {
            let mut names = other.settings(menu);
            let (name, _) = names
                .find(|(name, text)| can_select(menu, name, text) && target.get(name).is_none())?;
            Some(term(name, None))
        };
        terms.push(with_another_value.cloned().or_else(only_in_other)?);
    }
    Some(terms.iter().map(entry).collect())
}

/// What a person would name the row by: a key, or else its comment. `None` if it takes the whole row.
fn usual_names(menu: &Menu, terms: &[Term]) -> Option<Vec<Name>> {
    let has = |name: &str| terms.iter().any(|term| term.name == name);
    if has("default-name") {
        Some(vec!["default-name".into()])
    } else if menu.key.iter().any(|name| has(name)) {
        Some(menu.key.clone())
    } else if has("comment") {
        Some(vec!["comment".into()])
    } else {
        None
    }
}

/// Which rows a secret picks would give it away, and a script is too long to repeat.
fn can_select(menu: &Menu, name: &str, text: &Text) -> bool {
    !text.has_secret()
        && !text.is_empty()
        && !is_hidden(menu, name)
        && !menu.is_script(name)
        && !menu.field_is(name, Trait::WriteOnly)
}

fn entry(term: &Term) -> (Name, Item) {
    let items = term
        .any_of
        .iter()
        .map(|pattern| pattern.as_ref().map_or(Item::Null, |it| literal(&it.text)))
        .collect();
    (term.name.clone(), Item::one_or_many(items))
}

/// A selector of the files, written once more. `None` if that would spell out a secret.
pub fn written(selector: &Selector) -> Option<Item> {
    let mut patterns = selector
        .terms
        .iter()
        .flat_map(|term| &term.any_of)
        .flatten();
    if patterns.any(|pattern| pattern.text.has_secret()) {
        return None;
    }
    Some(Item::Map(selector.terms.iter().map(entry).collect()))
}
