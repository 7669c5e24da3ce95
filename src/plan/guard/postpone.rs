//! Keeps what the guard cannot take back until after the confirmation.
//!
//! The guard holds no secret and no script, so it cannot add again a row that has one. The removal
//! of such a row is *postponed*: it runs last. If another row needs its name before that, the graph
//! parks it on a spare name, which the guard can take back. See `Graph::park_postponed`.

use foldhash::{HashMap, HashSet};

use super::compare::{Comparison, is_boolean};
use super::find::can_compare;
use crate::catalog::{MenuTrait, Target};
use crate::model::{Fields, Op, Row};
use crate::plan::{Step, Verb};
use crate::text::{Name, Text};

/// For a plan that may be guarded. The steps of a chained plan are the caller's, and keep their number and order.
pub(in crate::plan) fn postpone(steps: &mut Vec<Step>, is_chained: bool) {
    postpone_doubles(steps);
    if is_chained {
        return;
    }
    if steps.iter().any(|step| step.verb == Verb::Update && step.is_beyond_guard()) {
        let awaited = awaited_renames(steps);
        *steps = std::mem::take(steps).into_iter().zip(awaited).flat_map(split_update).collect();
    }
    for step in steps.iter_mut() {
        if is_removal(step) && (step.irreversible || step.is_beyond_guard()) {
            step.is_postponed = true;
        }
    }
    postpone_referents(steps);
}

fn is_removal(step: &Step) -> bool {
    matches!(step.op, Some(Op::Remove { .. }))
}

/// What a script can see of a row: by field, the items of its value.
fn looks(step: &Step, row: &Row) -> (Name, Vec<(Name, Vec<Vec<u8>>)>) {
    let mut seen = Vec::new();
    for (name, text) in row.fields.settings(&step.menu) {
        let Some(field) = step.menu.field(name) else { continue };
        let is_like_unset = is_boolean(field) && field.meaning(text) != "true";
        if is_like_unset || !can_compare(step, field, &row.fields) {
            continue;
        }
        if !Comparison::with_value(&step.menu, field, text).is_guess() {
            let mut items: Vec<Vec<u8>> = field.meaning(text).items().map(<[u8]>::to_vec).collect();
            items.sort_unstable();
            seen.push((name.clone(), items));
        }
    }
    seen.sort_unstable();
    (step.menu.path.clone(), seen)
}

/// A row that differs from a new one only where a script cannot look would, once added again,
/// be taken for the new one and removed in its place.
fn postpone_doubles(steps: &mut [Step]) {
    let menus: HashSet<&Name> = steps.iter().filter(|step| is_removal(step)).map(|step| &step.menu.path).collect();
    let creates = steps.iter().filter(|step| step.verb == Verb::Create && menus.contains(&step.menu.path));
    let new_rows: HashSet<_> = creates.filter_map(|step| Some(looks(step, step.new.as_ref()?))).collect();
    if new_rows.is_empty() {
        return;
    }
    for step in steps.iter_mut().filter(|step| is_removal(step)) {
        step.is_postponed = step.old.as_ref().is_some_and(|old| new_rows.contains(&looks(step, old)));
    }
}

/// A row is removed after those that name it. So the VLAN under a PPPoE client waits with the client,
/// or it would take the client and its password along, before the confirmation.
fn postpone_referents(steps: &mut [Step]) {
    let mut removals: HashMap<(&str, &[u8]), usize> = HashMap::default();
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| is_removal(step)) {
        if let Some(name) = step.names().0 {
            removals.extend(step.menu.answers_to().map(|path| ((path, name.as_bytes()), index)));
        }
    }
    if removals.is_empty() {
        return;
    }
    let is_late = |step: &Step| step.op.is_some() && (step.irreversible || step.is_beyond_guard());
    let mut pending: Vec<usize> = (0..steps.len()).filter(|index| is_late(&steps[*index])).collect();
    let mut referents = HashSet::default();
    while let Some(index) = pending.pop() {
        let step = &steps[index];
        for (name, text) in step.old.iter().flat_map(|old| old.fields.iter()) {
            let Some(field) = step.menu.field(name) else { continue };
            for item in field.names(text) {
                let referent = field.refers.iter().flat_map(Target::paths).find_map(|path| removals.get(&(path, item)));
                if let Some(&referent) = referent
                    && referents.insert(referent)
                {
                    pending.push(referent);
                }
            }
        }
    }
    for index in referents {
        steps[index].is_postponed = true;
    }
}

/// For each step, whether it is a rename that another waits for: to refer to the new name, or to take the old one.
fn awaited_renames(steps: &[Step]) -> Vec<bool> {
    let taken: HashSet<&Text> = steps.iter().filter_map(|step| step.names().1).collect();
    let mut referred_to: HashSet<&[u8]> = HashSet::default();
    for step in steps {
        for (name, text) in step.written() {
            referred_to.extend(step.menu.field(name).into_iter().flat_map(|field| field.names(text)));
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
    let (Some(Op::Set { id, fields, unset }), Some(old)) = (&step.op, &step.old) else { return vec![step] };
    if step.error.is_some() || step.command.is_some() || step.changes_kind() || !step.is_beyond_guard() {
        return vec![step];
    }
    let only_scripts_wait = !step.menu.is(MenuTrait::Harmless) && !step.changed().any(|name| step.is_secret(name));
    let goes_first =
        |name: &str| !step.is_kept_from_guard(name) && ((name == "name" && is_awaited_rename) || only_scripts_wait);
    let (early, late): (Vec<_>, Vec<_>) = fields.clone().into_iter().partition(|(name, _)| goes_first(name));
    let (early_unset, late_unset): (Vec<_>, Vec<_>) = unset.iter().cloned().partition(|name| goes_first(name));
    if early.is_empty() && early_unset.is_empty() {
        return vec![step];
    }
    let first = step.side_update(old, Fields::from_iter(early), early_unset, None);
    let first = Step { declared: step.declared.clone(), undoes: step.undoes, ..first };
    let op = Some(Op::Set { id: *id, fields: Fields::from_iter(late), unset: late_unset });
    let second = Step { op, old: first.new.clone(), ..step };
    vec![first, second]
}
