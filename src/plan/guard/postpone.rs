//! Keeps what the guard cannot take back until after the confirmation.
//!
//! The guard holds no secret and no script, so it cannot add again a row that has one. The removal
//! of such a row is *postponed*: it runs last. If another row needs its name before that, the graph
//! parks it on a spare name, which the guard can take back. See `schedule::graph::parking`.

use foldhash::{HashMap, HashSet};

use super::compare::{Comparison, is_boolean};
use super::find::can_compare;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, MenuTrait, Target, Trait};
use crate::model::{Fields, Id, Model, Op, Row, identity};
use crate::plan::{Action, Role};
use crate::plan::{Step, Verb};

/// For a plan that may be guarded. The steps of a chained plan are the caller's, and keep their number and order.
pub(crate) fn postpone(steps: &mut Vec<Step>, model: &Model, is_chained: bool) {
    postpone_doubles(steps, model);
    if is_chained {
        return;
    }
    if steps
        .iter()
        .any(|step| step.verb == Verb::Update && step.is_beyond_guard())
    {
        let awaited = awaited_renames(steps);
        *steps = std::mem::take(steps)
            .into_iter()
            .zip(awaited)
            .flat_map(split_update)
            .collect();
    }
    for step in steps.iter_mut() {
        if is_removal(step) && (step.irreversible || step.is_beyond_guard()) {
            step.role = Role::Postponed;
        }
    }
    postpone_referents(steps);
}

fn is_removal(step: &Step) -> bool {
    matches!(step.op(), Some(Op::Remove { .. }))
}

/// Whether a new row may get a value here that the plan does not know.
fn may_be_filled_in(menu: &Menu, field: &Field) -> bool {
    let is_always_given = menu.key.contains(&field.name)
        || menu.group.as_ref() == Some(&field.name)
        || field.is(Trait::Required)
        || field.is(Trait::Expected);
    let is_known_when_absent = field.is(Trait::Optional)
        || field.default.is_some()
        || is_boolean(field)
        || field.name == "comment";
    !is_always_given && (field.is(Trait::Generated) || !is_known_when_absent)
}

/// What a script can see of a row: each item of each value, in no particular order.
pub(super) fn looks(step: &Step, row: &Row) -> Vec<(Name, Text)> {
    let mut seen = Vec::new();
    for (name, text) in row.fields.settings(&step.menu) {
        let Some(field) = step.menu.field(name) else {
            continue;
        };
        let is_like_unset = is_boolean(field) && field.canonical(text) != "true";
        if is_like_unset
            || may_be_filled_in(&step.menu, field)
            || !can_compare(step, field, &row.fields)
        {
            continue;
        }
        if !Comparison::with_value(&step.menu, field, text).is_guess() {
            seen.extend(
                field
                    .canonical(text)
                    .items()
                    .map(|item| (name.clone(), Text::from(item))),
            );
        }
    }
    seen.sort_unstable();
    seen
}

/// One of the rows that look the same to a script.
struct Lookalike {
    id: Id,
    /// A fingerprint of all its settings, seen or not.
    contents: Vec<u8>,
    /// It looks so only once a step has written it.
    is_planned: bool,
}

/// Doubles are rows that differ only where a script cannot look, such as in `limit` or in a secret.
///
/// The guard knows them by their order alone. A removal or a move changes that order, after which it
/// would take one for the other, and might remove the old row in place of the new one.
fn postpone_doubles(steps: &mut [Step], model: &Model) {
    let mut menus: HashMap<&Name, &Step> = HashMap::default();
    for step in steps.iter().filter(|step| displaces(step)) {
        menus.insert(&step.menu.path, step);
    }
    let doubles: Vec<usize> = menus
        .values()
        .flat_map(|any_step| displacing_doubles(steps, any_step, model))
        .collect();
    for index in doubles {
        steps[index].role = Role::Postponed;
    }
}

pub(super) fn displaces(step: &Step) -> bool {
    matches!(step.op(), Some(Op::Remove { .. } | Op::Move { .. }))
}

fn contents(menu: &Menu, row: &Row) -> identity::Fingerprint {
    identity::of_settings(menu, &row.fields, |_| true)
}

/// The live and the planned rows in the menu of `any_step`, by what a script can see of them.
fn lookalikes(
    steps: &[Step],
    any_step: &Step,
    model: &Model,
) -> HashMap<Vec<(Name, Text)>, Vec<Lookalike>> {
    let menu = &any_step.menu;
    let mut alike: HashMap<_, Vec<Lookalike>> = HashMap::default();
    let mut add = |id: Id, row: &Row, is_planned: bool| {
        let lookalike = Lookalike {
            id,
            contents: contents(menu, row),
            is_planned,
        };
        alike
            .entry(looks(any_step, row))
            .or_default()
            .push(lookalike);
    };
    // The entries of an address list are many, and their key is plain to see.
    if menu.list_field().is_none() {
        for row in model
            .rows(&menu.path)
            .filter(|row| !row.fields.is_routers_own())
        {
            add(row.id, row, false);
        }
    }
    for step in steps {
        if step.menu.path == menu.path
            && step.writes()
            && !displaces(step)
            && let Some(new) = &step.row.new
        {
            add(step.row.id, new, true);
        }
    }
    alike
}

/// The steps in the menu of `any_step` that must wait, since they remove or move a double.
fn displacing_doubles(steps: &[Step], any_step: &Step, model: &Model) -> Vec<usize> {
    let alike = lookalikes(steps, any_step, model);
    let mut doubles = Vec::new();
    if alike.is_empty() {
        return doubles;
    }
    let mut moves = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if step.menu.path != any_step.menu.path || !displaces(step) {
            continue;
        }
        if step.verb == Verb::Move {
            moves.push(index);
        }
        let Some(old) = &step.row.old else { continue };
        let Some(rows) = alike.get(&looks(any_step, old)) else {
            continue;
        };
        let ours = contents(&any_step.menu, old);
        // Where one of several identical rules moves, it does not matter which.
        let is_double = |other: &Lookalike| {
            other.id != step.row.id
                && (other.contents != ours || (other.is_planned && is_removal(step)))
        };
        if rows.iter().any(is_double) {
            doubles.push(index);
        }
    }
    // Moves wait for each other, so one that stayed early would pull the double along.
    if doubles.iter().any(|index| steps[*index].verb == Verb::Move) {
        doubles.extend(moves);
    }
    doubles
}

/// A row is removed after those that name it. So the VLAN under a PPPoE client waits with the client,
/// or it would take the client and its password along, before the confirmation.
fn postpone_referents(steps: &mut [Step]) {
    let mut removals: HashMap<(&str, &[u8]), usize> = HashMap::default();
    for (index, step) in steps
        .iter()
        .enumerate()
        .filter(|(_, step)| is_removal(step))
    {
        if let Some(name) = step.names().0 {
            removals.extend(
                step.menu
                    .answers_to()
                    .map(|path| ((path, name.as_bytes()), index)),
            );
        }
    }
    if removals.is_empty() {
        return;
    }
    let is_late = |step: &Step| step.writes() && (step.irreversible || step.is_beyond_guard());
    let mut pending: Vec<usize> = (0..steps.len())
        .filter(|index| is_late(&steps[*index]))
        .collect();
    let mut referents = HashSet::default();
    while let Some(index) = pending.pop() {
        let step = &steps[index];
        for (name, text) in step.row.old.iter().flat_map(|old| old.fields.iter()) {
            let Some(field) = step.menu.field(name) else {
                continue;
            };
            for item in field.names(text) {
                let referent = field
                    .refers
                    .iter()
                    .flat_map(Target::paths)
                    .find_map(|path| removals.get(&(path, item)));
                if let Some(&referent) = referent
                    && referents.insert(referent)
                {
                    pending.push(referent);
                }
            }
        }
    }
    for index in referents {
        steps[index].role = Role::Postponed;
    }
}

/// For each step, whether it is a rename that another waits for: to refer to the new name, or to take the old one.
fn awaited_renames(steps: &[Step]) -> Vec<bool> {
    let taken: HashSet<&Text> = steps.iter().filter_map(|step| step.names().1).collect();
    let mut referred_to: HashSet<&[u8]> = HashSet::default();
    for step in steps {
        for (name, text) in step.written() {
            referred_to.extend(
                step.menu
                    .field(name)
                    .into_iter()
                    .flat_map(|field| field.names(text)),
            );
        }
    }
    let is_awaited = |step: &Step| match step.names() {
        (Some(old), Some(new)) => taken.contains(old) || referred_to.contains(new.as_bytes()),
        _ => false,
    };
    steps.iter().map(is_awaited).collect()
}

/// Divides an update that the guard cannot take back whole, so that it covers the part that cannot wait.
///
/// Other steps may need a new name. A script is independent of the other fields of its row, which
/// may concern the way in. A secret is not: a new kind of authentication needs its new password.
fn split_update((step, is_awaited_rename): (Step, bool)) -> Vec<Step> {
    let (Some(Op::Set { id, fields, unset }), Some(old)) = (step.op(), &step.row.old) else {
        return vec![step];
    };
    if step.error.is_some()
        || step.action.is_command()
        || step.changes_kind()
        || !step.is_beyond_guard()
    {
        return vec![step];
    }
    let only_scripts_wait =
        !step.menu.is(MenuTrait::Harmless) && !step.changed().any(|name| step.is_secret(name));
    let goes_first = |name: &str| {
        !step.is_kept_from_guard(name)
            && ((name == "name" && is_awaited_rename) || only_scripts_wait)
    };
    let (early, late): (Vec<_>, Vec<_>) = fields
        .clone()
        .into_iter()
        .partition(|(name, _)| goes_first(name));
    let (early_unset, late_unset): (Vec<_>, Vec<_>) =
        unset.iter().cloned().partition(|name| goes_first(name));
    if early.is_empty() && early_unset.is_empty() {
        return vec![step];
    }
    let mut first = step.side_update(old, Fields::from_iter(early), early_unset, None);
    first
        .declaration
        .fields
        .clone_from(&step.declaration.fields);
    first.row.undoes = step.row.undoes;
    let action = Action::Row(Op::Set {
        id: *id,
        fields: Fields::from_iter(late),
        unset: late_unset,
    });
    let mut second = Step { action, ..step };
    second.row.old.clone_from(&first.row.new);
    vec![first, second]
}
