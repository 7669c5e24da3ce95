//! Desired state against the snapshot, as steps that are not yet scheduled.
//!
//! For each declared menu:
//!
//! 1. `matching` pairs the *declared* rows, from the files, with the *live* rows on the router.
//! 2. `fields` compares each pair, and `create` makes the rows that have no partner.
//! 3. `removals` takes the live rows that the files own but do not declare; see `ownership`.
//! 4. `rule_order` places new rules and moves as few others as it can.
//!
//! `menu` runs the last three, and `owned` adds what `own` takes away from the rows that stay. `renames` and `relink` deal with RouterOS linking rows by id.
//! `differences` makes the same comparison for a pull, with the help of `edited` and `chains`.

mod anchors;
mod certificates;
mod chains;
mod create;
mod differences;
mod edited;
mod fields;
mod hidden;
mod longest_run;
mod lookalikes;
mod matching;
mod menu;
mod owned;
mod ownership;
mod position;
pub(super) mod relink;
mod removals;
pub(super) mod renames;
mod rotation;
mod rule_order;
#[cfg(test)]
mod tests;
mod undeclared;

pub(crate) use anchors::Link;
pub(crate) use certificates::RENEWAL_TIME;
pub(crate) use chains::{Chain, Rule};
pub(crate) use differences::{Changed, Differences, Known, MenuDifferences, differences};
pub(super) use longest_run::longest_run;

use super::check::against_catalog;
use super::{Need, Options, Plan, Snapshot};
use crate::base::text::Name;
use crate::base::threads;
use crate::catalog::{self, Kind, Menu};
use crate::desired::{Desired, DesiredMenu};
use crate::error::Error;
use crate::model::{Fields, Model, Table};
use matching::Matching;
use menu::Differ;
use ownership::Owner;
use renames::Renames;
use rotation::Rotation;

pub(super) fn steps(
    desired: &Desired,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Plan, Vec<Need>> {
    let mut differ = Differ::new(snapshot, options);
    let only_owned = owned::undeclared_menus(desired, snapshot);
    let declared = desired.menus.values().chain(&only_owned);
    let tables = comparable_tables(declared, snapshot, &mut differ.plan.problems);
    for rotation in &options.rotate_secrets {
        differ
            .plan
            .problems
            .extend(Rotation::parse(rotation).check(desired));
    }

    // If `ether2` becomes `lan`, the address on `ether2` is the one that the files declare on `lan`.
    // So once the renames are known, the rows are paired again as they will read afterwards.
    let mut matchings = pair_rows(&tables, &Renames::default());
    let renames = renames_in(&matchings, &snapshot.model);
    if !renames.is_empty() {
        matchings = pair_rows(&tables, &renames);
    }
    for matching in matchings {
        let is_chosen = options.includes_menu(&matching.menu.path);
        let plan = &differ.plan;
        let (unchanged, unmanaged, warnings) =
            (plan.unchanged, plan.unmanaged, plan.warnings.len());
        let table = matching.table;
        let gains_rows =
            matching.is_large() && matching.has_new_rows() && !options.differences_only;
        if gains_rows {
            threads::both(
                true,
                || differ.add_menu(matching),
                || table.prepare_for_writes(),
            );
        } else {
            differ.add_menu(matching);
        }
        // Of a menu that was not chosen, only steps and problems may matter.
        if !is_chosen {
            differ.plan.unchanged = unchanged;
            differ.plan.unmanaged = unmanaged;
            differ.plan.warnings.truncate(warnings);
        }
    }

    differ.comparer.needs.check()?;
    let mut plan = differ.plan;
    if let Some((_, place)) = desired.owned.first()
        && !options.allow_mass_removal
    {
        plan.problems.extend(differ.owned_rows.mass_removal(place));
    }
    if options.differences_only {
        let is_unread = |path: &&Name| {
            options.includes_menu(path)
                && !desired.menus.contains_key(*path)
                && !desired.owned.contains_key(*path)
        };
        plan.menus_not_checked = catalog::configurable_paths()
            .iter()
            .filter(is_unread)
            .count();
    }
    relink::successors(&mut plan.steps, &snapshot.model, &renames, |menu, row| {
        is_in_scope(desired, menu, row)
    });
    Ok(plan)
}

/// Each declared menu with its live table, apart from those that cannot be planned at all.
fn comparable_tables<'a>(
    menus: impl Iterator<Item = &'a DesiredMenu>,
    snapshot: &'a Snapshot,
    problems: &mut Vec<Error>,
) -> Vec<(&'a Table, &'a DesiredMenu)> {
    let mut tables = Vec::new();
    for declared in menus {
        let is_lacking = snapshot.model.table(&declared.path).is_none();
        if declared.is_switched_off && is_lacking && !catalog::is_mistyped_menu(&declared.path) {
            continue;
        }
        match against_catalog::table_for(declared, snapshot) {
            Ok(table) if against_catalog::selects_by_secret(table.menu(), declared) => {
                problems.extend(against_catalog::selector_problems(table.menu(), declared));
            }
            Ok(table) => tables.push((table, declared)),
            Err(error) => problems.push(error),
        }
    }
    tables
}

fn pair_rows<'a>(tables: &[(&'a Table, &'a DesiredMenu)], renames: &Renames) -> Vec<Matching<'a>> {
    tables
        .iter()
        .map(|(table, declared)| Matching::new(table, declared, renames))
        .collect()
}

fn renames_in(matchings: &[Matching], model: &Model) -> Renames {
    let mut renames = Renames::default();
    for matching in matchings {
        if matching.menu.kind == Kind::Settings || matching.menu.field("name").is_none() {
            continue;
        }
        for (declared, wanted) in matching.wanted.iter() {
            if let Some(live) = matching.partner(declared)
                && let Some(old) = matching.live[live].row.fields.get("name")
                && let Some(new) = wanted.get("name")
                && old != new
            {
                renames.insert(matching.menu, old, new);
            }
        }
        for (old, new) in owned::factory_names(model, matching) {
            renames.insert(matching.menu, &old, &new);
        }
    }
    renames
}

/// Whether the files declare or own this row's menu, and neither a `scope` nor an `ignore` leaves the row out.
fn is_in_scope(desired: &Desired, menu: &Menu, row: &Fields) -> bool {
    match desired.menus.get(&menu.path) {
        Some(declared) => Owner::for_row(menu, declared, row).is_in_scope(),
        None => desired.owned.contains_key(&menu.path),
    }
}
