//! Desired state against the snapshot, as steps that are not yet ordered.

pub mod fields;
pub mod lookalikes;
pub mod matching;
pub mod ownership;
pub mod relink;
pub mod renames;
pub mod rotation;
pub mod row_index;
pub mod rule_order;

use std::sync::Arc;

use super::check::{against_catalog, lints, unverifiable};
use super::edit::Edit;
use super::report::messages;
use super::{Need, Options, Plan, Snapshot, Step, Verb};
use crate::base::text::Text;
use crate::catalog::{FINGERPRINT, Kind, Menu, MenuTrait, Trait};
use crate::desired::{Desired, DesiredMenu, DesiredRow, Wanted};
use crate::error::{Code, Error};
use crate::model::{Fields, Id, OWN_PREFIX, Row, Table};
use fields::Comparer;
use matching::{Match, Matching};
use ownership::{Owner, Shrinkage};
use renames::Renames;
use rotation::Rotation;

struct Differ<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    comparer: Comparer<'a>,
    plan: Plan,
}

pub(super) fn steps(
    desired: &Desired,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Plan, Vec<Need>> {
    let mut differ = Differ {
        snapshot,
        options,
        comparer: Comparer::new(snapshot, options),
        plan: Plan::default(),
    };
    let mut tables: Vec<(&Table, &DesiredMenu)> = Vec::new();
    for declared in desired.menus.values() {
        match against_catalog::table_for(declared, snapshot) {
            Ok(table) if against_catalog::selects_by_secret(table.menu(), declared) => {
                differ
                    .plan
                    .problems
                    .extend(against_catalog::selector_problems(table.menu(), declared));
            }
            Ok(table) => tables.push((table, declared)),
            Err(error) => differ.plan.problems.push(error),
        }
    }
    for rotation in &options.rotate_secrets {
        differ
            .plan
            .problems
            .extend(Rotation::parse(rotation).check(desired));
    }
    let match_all = |renames: &Renames| {
        tables
            .iter()
            .map(|(table, declared)| Matching::new(table, declared, renames))
            .collect::<Vec<_>>()
    };
    let mut matchings = match_all(&Renames::default());
    let renames = renames_in(&matchings);
    if !renames.is_empty() {
        matchings = match_all(&renames);
    }
    matchings
        .into_iter()
        .for_each(|matching| differ.menu(matching));
    differ.comparer.needs.check()?;
    relink::successors(
        &mut differ.plan.steps,
        &snapshot.model,
        &renames,
        |menu, row| {
            desired
                .menus
                .get(&menu.path)
                .is_some_and(|declared| Owner::of(menu, declared, row).is_in_scope())
        },
    );
    Ok(differ.plan)
}

fn renames_in(matchings: &[Matching]) -> Renames {
    let mut renames = Renames::default();
    for matching in matchings.iter().filter(|matching| {
        matching.menu.kind != Kind::Settings && matching.menu.field("name").is_some()
    }) {
        for (wanted, found) in matching.wanted.iter().zip(&matching.matches) {
            if let (Some(new), Match::Live(at)) = (wanted.get("name"), found)
                && let Some(old) = matching.live[*at]
                    .row
                    .fields
                    .get("name")
                    .filter(|old| *old != new)
            {
                renames.insert(matching.menu, old, new);
            }
        }
    }
    renames
}

impl Differ<'_> {
    fn menu(&mut self, mut matching: Matching) {
        let (menu, declared) = (matching.menu, matching.declared);
        self.plan
            .problems
            .extend(against_catalog::selector_problems(menu, declared));
        let mut is_removed = vec![false; matching.live.len()];
        let mut changes: Vec<Vec<Step>> = Vec::with_capacity(declared.rows.len());
        for (at, row) in declared.rows.iter().enumerate() {
            let mut steps = Vec::new();
            if let Match::Live(position) = matching.matches[at] {
                let live = &matching.live[position];
                let is_pruned = matches!(live.owner, Owner::Pruned(_))
                    || declared.blocks[row.block].prune == Some(true);
                let edit = self.comparer.edit(
                    menu,
                    row,
                    &live.row.fields,
                    is_pruned && menu.kind != Kind::Settings && !menu.is(MenuTrait::Inspected),
                );
                if is_another_ssh_key(menu, &matching.wanted[at], &live.row.fields) {
                    is_removed[position] = true;
                    matching.unpair(at);
                } else if edit.needs_new_row(menu, &live.row.fields) {
                    matching.wanted[at] = edit.applied_to(menu, &live.row.fields);
                    is_removed[position] = true;
                    matching.unpair(at);
                } else if !edit.is_empty() {
                    steps = update(menu, row, &live.row, edit);
                }
            }
            // Steps are large, and a push would make room for four.
            match &matching.matches[at] {
                Match::None => steps = vec![self.create(&matching, at)],
                Match::Failed(error) => {
                    steps = vec![Step::create(menu, Id::NONE, row.values()).failing(error.clone())]
                }
                Match::Live(_) => {}
            }
            self.plan.problems.extend(unverifiable::problems(menu, row));
            self.plan
                .problems
                .extend(steps.first().and_then(|_| makes_dynamic(menu, row)));
            self.plan
                .problems
                .extend(steps.first().and_then(|step| takes_our_name(step, row)));
            changes.push(
                steps
                    .into_iter()
                    .map(|step| step.declared_by(row))
                    .collect(),
            );
        }
        let removals = self.removals(&matching, &mut is_removed);
        lints::outbid_renames(&matching, &mut self.plan.warnings);
        lints::lookalikes(&matching, &is_removed, &mut self.plan.warnings);

        let mut placed = Vec::new();
        if menu.kind == Kind::Ordered {
            for rule_order::Placement {
                declared: at,
                before,
            } in rule_order::arrange(&matching, &is_removed, &mut self.plan.problems)
            {
                let anchor = before.map(|position| matching.live[position].row.id);
                let step = match &matching.matches[at] {
                    Match::Live(position) => Some(
                        Step::moved(menu, &matching.live[*position].row, anchor)
                            .declared_by(&declared.rows[at]),
                    ),
                    Match::None | Match::Failed(_) => changes[at].pop(),
                };
                placed.extend(step.map(|step| (at, step)));
                if let Some((_, step)) = placed
                    .last_mut()
                    .filter(|(_, step)| step.verb == Verb::Create)
                {
                    step.place_before(anchor);
                }
            }
        }
        let mut is_changed: Vec<bool> = changes.iter().map(|steps| !steps.is_empty()).collect();
        placed.iter().for_each(|(at, _)| is_changed[*at] = true);
        for (at, found) in matching
            .matches
            .iter()
            .enumerate()
            .filter(|(at, _)| !is_changed[*at])
        {
            self.plan.unchanged += 1;
            if let (Match::Live(position), true) = (found, self.options.list_unchanged) {
                self.plan.steps.push(
                    Step::idle(menu, Verb::Update, Some(&matching.live[*position].row))
                        .declared_by(&declared.rows[at]),
                );
            }
        }
        self.plan
            .steps
            .reserve(changes.iter().map(Vec::len).sum::<usize>() + placed.len() + removals.len());
        for mut step in changes
            .into_iter()
            .flatten()
            .chain(placed.into_iter().map(|(_, step)| step))
            .chain(removals)
        {
            if step.verb == Verb::Create {
                step.row.id = Id::planned(self.plan.steps.len());
            }
            let unset = step.without_presets(|name| {
                step.declaration
                    .fields
                    .iter()
                    .any(|field| field.name == name && field.value == Wanted::Unset)
            });
            self.plan.steps.extend(std::iter::once(step).chain(unset));
        }
        self.plan.problems.append(&mut self.comparer.problems);
        self.plan
            .warnings
            .extend(self.comparer.warnings_about(menu, declared));
    }

    fn create(&self, matching: &Matching, at: usize) -> Step {
        let (menu, row) = (matching.menu, &matching.declared.rows[at]);
        let mut fields = Edit::for_new_row(menu, matching.wanted[at].iter());
        // A declared row is meant to work, but in some menus a new one starts disabled.
        if fields.canonical(menu, "disabled") == "true" && !fields.has("disabled") {
            fields.set("disabled", "no");
        }
        let step = Step::create(menu, Id::NONE, fields);
        let identity = row
            .fields
            .iter()
            .find(|field| menu.is_identity(&field.name));
        if identity.is_some() || !menu.takes_new_rows() {
            return step.failing(messages::no_such_row(matching, row, identity));
        }
        if let Some(name) = row
            .get("name")
            .filter(|name| menu.key == ["name"] && name.text().is_some_and(Text::is_empty))
        {
            let error = against_catalog::bad_value(
                menu,
                "name",
                name.text(),
                "Give the row a name, or no later plan could find it.",
            );
            return step.failing(error.at(&name.value_place));
        }
        let withheld = row.fields.iter().filter_map(|field| {
            let Wanted::Withheld { variable, .. } = &field.value else {
                return None;
            };
            let message = format!(
                "a new row in {} needs its `{}`, but `{variable}` is not set",
                menu.path, field.name
            );
            Some(
                Error::new(
                    Code::MissingSecret,
                    message,
                    format!("Set `{variable}`, or remove the field."),
                )
                .at(&field.value_place),
            )
        });
        let unknown = row
            .fields
            .iter()
            .filter(|field| field.text().is_none())
            .filter_map(|field| {
                against_catalog::unknown_field(menu, field, Some(self.snapshot.model.version))
            });
        Step {
            error: Error::all(withheld.chain(unknown)).err(),
            ..step
        }
    }

    fn removals(&mut self, matching: &Matching, is_removed: &mut [bool]) -> Vec<Step> {
        let Matching {
            menu,
            declared,
            live,
            ..
        } = matching;
        let replaced: Vec<usize> = (0..live.len()).filter(|at| is_removed[*at]).collect();
        let mut sources = vec![None; live.len()];
        for selector in &declared.absent {
            match matching.select(selector, "`$absent`") {
                Ok(Some(at)) => (is_removed[at], sources[at]) = (true, Some(&selector.place)),
                Ok(None) => {}
                Err(error) => self.plan.problems.push(error),
            }
        }
        for (number, block) in declared.blocks.iter().enumerate() {
            let leftovers = |owner| {
                (0..live.len())
                    .filter(|at| {
                        !live[*at].is_taken && !is_removed[*at] && live[*at].owner == owner
                    })
                    .collect::<Vec<_>>()
            };
            let (undecided, pruned) = (
                leftovers(Owner::Undecided(number)),
                leftovers(Owner::Pruned(number)),
            );
            if !undecided.is_empty() {
                self.plan.problems.push(ownership::undeclared_rows(
                    menu,
                    block,
                    &undecided
                        .iter()
                        .map(|at| &live[*at].row.fields)
                        .collect::<Vec<_>>(),
                ));
            }
            if !pruned.is_empty() && !self.options.allow_mass_removal {
                let before = live
                    .iter()
                    .filter(|live| live.owner == Owner::Pruned(number))
                    .count();
                let is_added = |(wanted, found): &(&Fields, &Match)| {
                    !matches!(found, Match::Live(_)) && ownership::covers(block, menu, wanted)
                };
                let added = matching
                    .wanted
                    .iter()
                    .zip(&matching.matches)
                    .filter(is_added)
                    .count();
                // Their successors are among the added ones.
                let replaced = replaced
                    .iter()
                    .filter(|at| live[**at].owner == Owner::Pruned(number))
                    .count();
                let has_empty_feed = declared.blocks.iter().any(|other| {
                    other.has_empty_feed
                        && pruned
                            .iter()
                            .any(|at| ownership::covers(other, menu, &live[*at].row.fields))
                });
                let (removed, after) = (pruned.len(), before - pruned.len() - replaced + added);
                let shrinkage = Shrinkage {
                    before,
                    removed,
                    after,
                    has_empty_feed,
                };
                self.plan
                    .problems
                    .extend(ownership::mass_removal(menu, block, &shrinkage));
            }
            pruned
                .into_iter()
                .for_each(|at| (is_removed[at], sources[at]) = (true, Some(&block.place)));
        }
        let is_unmanaged =
            |at: &usize| !live[*at].is_taken && !is_removed[*at] && live[*at].owner != Owner::Stock;
        self.plan.unmanaged += (0..live.len()).filter(is_unmanaged).count();
        (0..live.len())
            .filter(|at| is_removed[*at])
            .map(|at| {
                let mut step = Step::remove(menu, &live[at].row);
                step.declaration.source = sources[at].cloned();
                step
            })
            .collect()
    }
}

fn update(menu: &Arc<Menu>, row: &DesiredRow, live: &Arc<Row>, edit: Edit) -> Vec<Step> {
    let Some(name) = edit.touches(menu, Trait::CreateOnly).cloned() else {
        return edit.into_steps(menu, live);
    };
    let message = format!(
        "`{name}` in {} can be set only when the row is created",
        menu.path
    );
    let error = Error::new(
        Code::RowIsFixed,
        message,
        "Declare a new row under another name, and remove this one.",
    )
    .at(row.get(&name).map(|field| &field.value_place));
    vec![Step::update(menu, live, edit.fields, edit.unset).failing(error)]
}

/// `$was` can pair a key with its predecessor. A key cannot be edited, so the row is replaced.
fn is_another_ssh_key(menu: &Menu, wanted: &Fields, live: &Fields) -> bool {
    wanted.implies(menu, FINGERPRINT)
        && wanted.canonical(menu, FINGERPRINT) != live.canonical(menu, FINGERPRINT)
}

/// No later plan would see the row.
fn takes_our_name(step: &Step, row: &DesiredRow) -> Option<Error> {
    step.row
        .new
        .as_ref()
        .filter(|new| new.fields.is_temporary())
        .map(|_| {
            let message = format!(
                "names that start with `{OWN_PREFIX}` are kept for the lock and the guard in {}",
                step.menu.path
            );
            Error::new(Code::InvalidValue, message, "Choose another name.").at(&row.place)
        })
}

/// A dynamic row is never read, so one that a file made so could be neither verified nor removed.
fn makes_dynamic(menu: &Menu, row: &DesiredRow) -> Option<Error> {
    let field = row.fields.iter().find(|field| {
        let Some(text) = field.text() else {
            return false;
        };
        menu.field_is(&field.name, Trait::Countdown)
            || field.name == "dynamic"
                && menu.list_field().is_some()
                && menu.canonical("dynamic", text) != "false"
    })?;
    let message = format!(
        "an entry with `{}` is dynamic and does not last, so it cannot be desired state",
        field.name
    );
    Some(
        Error::new(
            Code::InvalidValue,
            message,
            format!("Remove `{}`.", field.name),
        )
        .at(&field.name_place),
    )
}
