//! For `pull`: the live row that a declared one has probably been edited into.
//!
//! After someone changes the port of a rule that has no comment, a plan sees one row to add and one to remove. In the
//! files that is better told as one changed value, which leaves the other lines and their comments alone. A wrong guess
//! is harmless here, since the files end up saying what the router has either way.

use bstr::ByteSlice;

use super::matching::{Match, Matching};
use super::ownership::Owner;
use super::position::{DeclaredIdx, LiveIdx};
use crate::base::text::Name;
use crate::catalog::{Menu, Trait};
use crate::desired::{DesiredRow, Selector, is_hidden};
use crate::model::{Fields, identity};

/// Each missing row is compared with each undeclared one, so a large feed is passed over.
const MOST_COMPARISONS: usize = 100_000;

/// Pairs the rows that are most alike first, and returns the declared rows that it has paired.
pub fn pair(matching: &mut Matching) -> Vec<DeclaredIdx> {
    let menu = matching.menu;
    let mut missing: Vec<DeclaredIdx> = matching.wanted.positions().collect();
    missing.retain(|row| matching.partner(*row).is_none() && !matching.row(*row).is_new);
    if missing.is_empty() {
        return missing;
    }
    let partners = matching.partners();
    let mut undeclared: Vec<LiveIdx> = matching.live.positions().collect();
    undeclared.retain(|position| {
        let live = &matching.live[*position];
        let is_absent = |it: &Selector| it.matches(menu, &live.row.fields);
        partners[*position].is_none()
            && live.owner.is_in_scope()
            && live.owner != Owner::Stock
            && !matching.declared.absent.iter().any(is_absent)
    });
    if missing.len() * undeclared.len() > MOST_COMPARISONS {
        return Vec::new();
    }

    let mut candidates = Vec::new();
    let live_meanings: Vec<Fields> = undeclared
        .iter()
        .map(|live| meanings(menu, &matching.live[*live].row.fields))
        .collect();
    for &declared in &missing {
        let wanted = meanings(menu, &matching.wanted[declared]);
        for (&live, meanings) in undeclared.iter().zip(&live_meanings) {
            let distance = distance(menu, &wanted, meanings);
            let has_its_secret = has_its_secret(
                menu,
                matching.row(declared),
                &matching.live[live].row.fields,
            );
            // Two accounts that differ only in name are two people, unless the password is the same too.
            if has_its_secret || (distance.is_some() && !menu.holds_accounts()) {
                candidates.push((
                    (!has_its_secret, distance.unwrap_or(usize::MAX)),
                    declared,
                    live,
                ));
            }
        }
    }
    candidates.sort_unstable();
    let (mut paired, mut taken) = (Vec::new(), Vec::new());
    for (_, declared, live) in candidates {
        if !paired.contains(&declared) && !taken.contains(&live) {
            matching.matches[declared] = Match::Live(live);
            matching.live[live].is_taken = true;
            paired.push(declared);
            taken.push(live);
        }
    }
    paired
}

/// Whether the live row holds a password or a token that the declared one has a reference for. Paired, it keeps that.
fn has_its_secret(menu: &Menu, row: &DesiredRow, live: &Fields) -> bool {
    row.fields.iter().filter(|field| field.secret).any(|field| {
        let (Some(declared), Some(shown)) = (field.text(), live.get(&field.name)) else {
            return false;
        };
        if menu.is_script(&field.name) {
            declared
                .secret_parts()
                .all(|part| shown.as_bytes().contains_str(part))
        } else {
            is_hidden(menu, &field.name) && declared == shown
        }
    })
}

/// The fields of a live row that a declared one must give in order to be that row.
pub fn telling_fields<'a>(menu: &'a Menu, row: &'a Fields) -> impl Iterator<Item = &'a Name> {
    let names = row.settings(menu).map(|(name, _)| name);
    names.filter(|name| is_telling(menu, name))
}

fn is_telling(menu: &Menu, name: &Name) -> bool {
    if menu.key.is_empty() {
        menu.field(name)
            .is_some_and(|field| field.identifies_rule())
    } else {
        menu.key.contains(name)
    }
}

/// The values that say more than their absence would, by meaning.
fn meanings(menu: &Menu, row: &Fields) -> Fields {
    let mut meanings = Fields::default();
    for (name, _) in row.settings(menu) {
        if !menu.field_is(name, Trait::WriteOnly) && !menu.is_secret(name) {
            meanings.set(name.clone(), row.canonical(menu, name));
        }
    }
    meanings
}

/// In how many fields two rows differ. `None` if that is more than they agree in, or they are in different chains.
fn distance(menu: &Menu, declared: &Fields, live: &Fields) -> Option<usize> {
    if identity::chain(menu, declared) != identity::chain(menu, live) {
        return None;
    }
    let (mut same, mut different) = (0, 0);
    for (name, text) in declared.iter() {
        if live.get(name) != Some(text) {
            different += 1;
        } else if menu.group.as_ref() != Some(name) {
            same += 1;
        }
    }
    for (name, _) in live.iter() {
        if declared.get(name).is_none() && is_telling(menu, name) {
            different += 1;
        }
    }
    (same > 0 && same >= different).then_some(different)
}
