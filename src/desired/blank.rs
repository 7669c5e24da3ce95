//! Refuses a *computed* empty value where an empty one opens something up.
//!
//! A filter that matches nothing and a blank cell both give an empty value. As a password it lets anyone in, as a
//! service's `address` or a rule's matcher it means everyone, and in a selector it picks other rows than were meant.
//! What the author has typed is taken at its word: `""`, `null`, and a `none` that the expression itself offers.

use super::expr::Template;
use super::syntax::form::{FieldForm, Given};
use super::syntax::reader::invalid;
use crate::base::text::{Printable, Text};
use crate::catalog::{Menu, Trait};
use crate::error::Result;

/// Nothing, or only what stands around the missing values, as in `"!${{ list }}"` and `"${{ a }},${{ b }}"`.
fn is_blank(text: &Text) -> bool {
    text.as_bytes()
        .iter()
        .all(|byte| byte.is_ascii_whitespace() || b",!".contains(byte))
}

/// `items` are what `given` came out as, where `None` is `null`.
fn is_computed_blank(
    given: &Given,
    items: &[Option<Text>],
    is_blank: impl Fn(&Text) -> bool,
) -> bool {
    match (given, items) {
        _ if !is_computed(given) => false,
        (Given::Text(Template::Whole(expression)), [None]) => !expression.offers_none,
        _ => items.iter().all(|item| item.as_ref().is_none_or(&is_blank)),
    }
}

fn is_computed(given: &Given) -> bool {
    match given {
        Given::Text(Template::Fixed(_)) | Given::Unset | Given::Secret(_) => false,
        Given::Text(_) => true,
        Given::List(items) => items.iter().any(is_computed),
    }
}

/// For a field of a declared row.
pub fn check_field(menu: &Menu, form: &FieldForm, items: &[Option<Text>]) -> Result<()> {
    if !is_computed_blank(&form.given, items, is_blank) {
        return Ok(());
    }
    let restricts = match menu.field(&form.name) {
        Some(field) => field.is(Trait::Restricts),
        // Most of what a release adds to a rule is a matcher.
        None => menu.holds_rules(),
    };
    let is_secret = menu.is_secret(&form.name) || menu.field_is(&form.name, Trait::Credential);
    let is_empty = |text: &Text| text.as_bytes().trim_ascii().is_empty();
    let (harm, remedy) = if restricts {
        (
            "would lift the restriction",
            "Check the expression and its data. Leave the row out with `$if`; or, where empty is meant, end the \
             expression with `or none`.",
        )
    } else if is_secret && is_computed_blank(&form.given, items, is_empty) {
        (
            "would leave no secret",
            "Check the expression and its data. Leave the row out with `$if`; or, where none is meant, give it a row \
             of its own with `\"\"`.",
        )
    } else {
        return Ok(());
    };
    Err(invalid(
        &form.value_place,
        format!("`{}` came out empty, which {harm}", Printable(&form.name)),
        remedy,
    ))
}

/// For a field of `scope`, `ignore`, `$was`, `$before`, `$after` or an `$absent` row.
pub fn check_term(form: &FieldForm, items: &[Option<Text>]) -> Result<()> {
    let is_wrong = match &form.given {
        // With an empty prefix, `"${{ prefix }}*"` picks every row.
        Given::Text(Template::Joined(_)) => items.iter().flatten().any(is_bare_pattern),
        // One blank among the choices is enough to pick every row that lacks the field.
        given => {
            is_computed_blank(given, items, is_blank)
                || (is_computed(given) && items.iter().flatten().any(is_blank))
        }
    };
    if !is_wrong {
        return Ok(());
    }
    let message = format!(
        "`{}` came out empty, so it would not pick the rows that were meant",
        Printable(&form.name)
    );
    let remedy = "Check the expression and its data. To pick rows that lack the field, end the expression with `or none`.";
    Err(invalid(&form.value_place, message, remedy))
}

fn is_bare_pattern(text: &Text) -> bool {
    text.as_bytes()
        .iter()
        .all(|byte| byte.is_ascii_whitespace() || b",!*?".contains(byte))
}
