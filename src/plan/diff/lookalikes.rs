//! Warnings about new rows that were perhaps meant to be a row that the router has.

use super::matching::{Live, Match, Matching};
use super::position::DeclaredIdx;
use crate::base::text::Name;
use crate::catalog::{Field, Menu, Trait, Type};
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, label, title};
use crate::plan::report::messages::selector_term;

/// Each new row is compared with each undeclared one, so a large feed is passed over.
const MOST_COMPARISONS: usize = 50_000;

pub fn warn(matching: &Matching, warnings: &mut Vec<Warning>) {
    let menu = matching.menu;
    let new_rows: Vec<DeclaredIdx> = matching
        .wanted
        .positions()
        .filter(|row| matches!(matching.matches[*row], Match::None))
        .collect();
    warnings.extend(
        new_rows
            .iter()
            .filter_map(|row| was_fits_a_declared_row(matching, *row)),
    );

    let undeclared: Vec<&Live> = matching
        .live
        .values()
        .filter(|live| may_have_been_meant(menu, live))
        .collect();
    // Two accounts that differ only in name are two people.
    if !menu.holds_accounts() && new_rows.len() * undeclared.len() <= MOST_COMPARISONS {
        warnings.extend(
            new_rows
                .iter()
                .filter_map(|row| resembles_a_live_row(matching, *row, &undeclared)),
        );
    }
}

/// A row that stays unmanaged. Or one that goes, if it has a name: other rows may link to it.
fn may_have_been_meant(menu: &Menu, live: &Live) -> bool {
    !live.is_taken && !live.row.fields.is_stock(menu) && (menu.key == ["name"] || !live.is_removed)
}

fn resembles_a_live_row(
    matching: &Matching,
    declared: DeclaredIdx,
    undeclared: &[&Live],
) -> Option<Warning> {
    let (menu, row, wanted) = (
        matching.menu,
        matching.row(declared),
        &matching.wanted[declared],
    );
    // It is meant to take the place of a row like it.
    if row.replaces || row.issuance.is_some() {
        return None;
    }
    // The message would say which live value equals a secret.
    if row
        .fields
        .iter()
        .any(|field| field.secret && !menu.is_secret(&field.name))
    {
        return None;
    }
    let (live, name) = undeclared
        .iter()
        .find_map(|live| Some((live, only_difference(menu, wanted, &live.row.fields)?)))?;
    // The hint would have to quote a script.
    if menu.field_is(name, Trait::Private) {
        return None;
    }
    let fate = if live.is_removed {
        "is removed"
    } else {
        "stays"
    };
    let message = format!(
        "the new {} `{}` differs only in `{name}` from `{}`, which {fate}",
        menu.path,
        label(menu, wanted),
        label(menu, &live.row.fields)
    );
    let was = selector_term(name, live.row.fields.get(name));
    let hint = format!("To change that row instead, add `$was: {{{was}}}`.");
    Some(Warning::new(WarningCode::SimilarRow, message, hint).at(&row.place))
}

/// The one field in which two rows differ, if they share enough else to be alike.
fn only_difference<'a>(menu: &'a Menu, wanted: &'a Fields, live: &'a Fields) -> Option<&'a Name> {
    let mut compared: Vec<&Name> = wanted.iter().map(|(name, _)| name).collect();
    compared.retain(|name| menu.field(name).is_some_and(Field::is_content));
    if menu.holds_rules() {
        for (name, _) in live.settings(menu) {
            if wanted.get(name).is_none() && menu.field(name).is_some_and(Field::identifies_rule) {
                compared.push(name);
            }
        }
    }
    let (same, different): (Vec<&Name>, Vec<&Name>) = compared
        .into_iter()
        .partition(|name| wanted.canonical(menu, name) == live.canonical(menu, name));
    let &[name] = &different[..] else { return None };
    are_alike(menu, &same, name).then_some(name)
}

fn are_alike(menu: &Menu, same: &[&Name], different: &Name) -> bool {
    let Some(first_key) = menu.key.first() else {
        // Two rules must share their chain, and two more fields.
        let fewest = if menu.group.is_some() { 3 } else { 2 };
        return same.len() >= fewest && menu.group.as_ref() != Some(different);
    };
    // Two ports of one bridge share a reference without being alike. Two routes to one network are alike.
    let shares_identity = same.contains(&first_key)
        && menu
            .field(first_key)
            .is_some_and(|field| field.kind != Type::Ref);
    let is_renamed = menu.key == ["name"] && different == "name" && !same.is_empty();
    shares_identity || is_renamed
}

/// With `[{name: new, $was: {name: old}}, {name: old}]`, the live `old` is the second row, by its key.
/// The first is then created, which whoever wrote `$was` did not expect.
fn was_fits_a_declared_row(matching: &Matching, declared: DeclaredIdx) -> Option<Warning> {
    let (menu, was) = (matching.menu, matching.row(declared).was.as_ref()?);
    let taken = matching
        .live_rows_fitting(was)
        .into_iter()
        .find(|live| matching.live[*live].is_taken)?;
    let taken = title(menu, &label(menu, &matching.live[taken].row.fields));
    let message = format!(
        "`$was` fits {taken}, but the files still declare that row, so this one is created"
    );
    let hint = "To hand a name on, rename in one apply, and use the old name again in the next.";
    Some(Warning::new(WarningCode::SimilarRow, message, hint).at(&was.place))
}
