//! New rows that were perhaps meant to be a row that the router has.

use super::matching::{Match, Matching};
use crate::base::text::Name;
use crate::catalog::{Field, Trait, Type};
use crate::error::{Warning, WarningCode};
use crate::model::{Fields, label, title};
use crate::plan::check::lints::selector_term;

/// New rows that differ in one field from a row that stays unmanaged, or only in name from one that goes.
pub fn lookalikes(matching: &Matching, is_removed: &[bool], warnings: &mut Vec<Warning>) {
    const MOST_COMPARISONS: usize = 50_000;
    let menu = matching.menu;
    let new: Vec<usize> = (0..matching.wanted.len())
        .filter(|at| matches!(matching.matches[*at], Match::None))
        .collect();
    let is_named = menu.key == ["name"];
    let is_left = |at: &usize| {
        !matching.live[*at].is_taken
            && !matching.live[*at].row.fields.is_stock(menu)
            && (is_named || !is_removed[*at])
    };
    let left: Vec<usize> = (0..matching.live.len()).filter(is_left).collect();
    if menu.holds_accounts() || new.len() * left.len() > MOST_COMPARISONS {
        return;
    }
    for at in new {
        let (row, wanted) = (&matching.declared.rows[at], &matching.wanted[at]);
        let difference = |live: &Fields| {
            let content = |name: &&Name| menu.field(name).is_some_and(Field::is_content);
            let extra = live.settings(menu).map(|(name, _)| name).filter(|name| {
                menu.holds_rules()
                    && wanted.get(name).is_none()
                    && menu.field(name).is_some_and(Field::is_matcher)
            });
            let (same, other): (Vec<&Name>, Vec<&Name>) = wanted
                .iter()
                .map(|(name, _)| name)
                .filter(content)
                .chain(extra)
                .partition(|name| wanted.canonical(menu, name) == live.canonical(menu, name));
            let &[name] = &other[..] else { return None };
            // Two entries of one list, or two ports of one bridge, share a field without being alike.
            let shares_identity = menu.key.first().is_some_and(|first| same.contains(&first))
                && menu.key.first().is_some_and(|first| {
                    menu.field(first)
                        .is_some_and(|field| field.kind != Type::Ref)
                });
            let is_alike = if menu.key.is_empty() {
                same.len() >= 2 + usize::from(menu.group.is_some())
                    && Some(name) != menu.group.as_ref()
            } else {
                shares_identity || is_named && name == "name" && !same.is_empty()
            };
            is_alike.then(|| name.clone())
        };
        let Some((old, name)) = left
            .iter()
            .find_map(|at| Some((*at, difference(&matching.live[*at].row.fields)?)))
            .filter(|_| {
                !row.fields
                    .iter()
                    .any(|field| field.secret && !menu.is_secret(&field.name))
            })
        else {
            continue;
        };
        let live = &matching.live[old].row.fields;
        // The hint would have to quote it.
        if menu.field_is(&name, Trait::Private) {
            continue;
        }
        let fate = if is_removed[old] {
            "is removed"
        } else {
            "stays"
        };
        let message = format!(
            "the new {} `{}` differs only in `{name}` from `{}`, which {fate}",
            menu.path,
            label(menu, wanted),
            label(menu, live)
        );
        let was = selector_term(&name, live.get(&name));
        warnings.push(
            Warning::new(
                WarningCode::SimilarRow,
                message,
                format!("To change that row instead, add `$was: {{{was}}}`."),
            )
            .at(&row.place),
        );
    }
}

/// New rows whose `$was` fits a row that another declared row is, by its key.
pub fn outbid_renames(matching: &Matching, warnings: &mut Vec<Warning>) {
    let rows = matching
        .declared
        .rows
        .iter()
        .zip(&matching.matches)
        .filter(|(_, found)| matches!(found, Match::None));
    for was in rows.filter_map(|(row, _)| row.was.as_ref()) {
        let mut candidates = matching
            .candidates(was)
            .into_iter()
            .map(|at| &matching.live[at]);
        if let Some(live) =
            candidates.find(|live| live.is_taken && was.matches(matching.menu, &live.row.fields))
        {
            let taken = title(matching.menu, &label(matching.menu, &live.row.fields));
            let message = format!(
                "`$was` fits {taken}, but the files still declare that row, so this one is created"
            );
            let hint =
                "To hand a name on, rename in one apply, and use the old name again in the next.";
            warnings.push(Warning::new(WarningCode::SimilarRow, message, hint).at(&was.place));
        }
    }
}
