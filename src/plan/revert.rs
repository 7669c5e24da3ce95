//! The script that the router runs by itself if an apply is not confirmed.
//!
//! The script may run after any number of the steps, or twice. So each line first checks that the
//! row is as its step left it, and a line that fails does not stop the others.

use std::fmt::Write;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::edit::{Edit, accompany_unsets, arguments};
use super::locator::Locator;
use super::needs::DEVICE_MODE;
use super::{GuardMode, Options, Snapshot, Step, Verb, identity};
use crate::catalog::{Kind, MenuTrait};
use crate::model::access::{Concern, GROUPS, USERS};
use crate::model::{Fields, Id, Model, Row, Table};
use crate::script::LONGEST_SCRIPT;
use crate::text::{Name, Text};

/// The name of the scheduler entry.
pub const GUARD_NAME: &str = "mikromcp-guard";

#[derive(Debug, Clone)]
pub struct Revert {
    pub(crate) script: String,
    /// The steps that it takes back.
    pub steps: Vec<usize>,
    /// Without a scheduler it can only run as a background job, which is not counted on.
    pub has_scheduler: bool,
    /// The policies to run it with: those that it could need and our user has.
    pub(crate) policy: Option<String>,
}

/// The guard for a rehearsed plan, if it is wanted and can be written.
pub(super) fn of(steps: &[Step], snapshot: &Snapshot, options: &Options) -> Option<Revert> {
    let widest = match options.guard {
        _ if snapshot.is_offline() || options.differences_only => return None,
        GuardMode::Auto => steps.iter().any(|step| step.concern == Concern::Touches).then_some(Concern::Nearby),
        GuardMode::Always => Some(Concern::None),
        GuardMode::Off => return None,
    };
    // If we died with a row parked on a spare value, no later plan could know it for what it was.
    let parked: HashSet<_> =
        steps.iter().filter(|step| step.is_parking).map(|step| (&step.menu.path, step.id)).collect();
    let is_wanted = |step: &Step| {
        widest.is_some_and(|widest| step.concern >= widest) || parked.contains(&(&step.menu.path, step.id))
    };
    // Best is a router exactly as it was. When that does not fit, what is nearest to the way in matters most.
    let end = steps.iter().rposition(|step| is_wanted(step) && is_revertible(step))? + 1;
    let attempts =
        [(Concern::None, true), (Concern::Nearby, true), (Concern::Touches, true), (Concern::Touches, false)];
    attempts
        .into_iter()
        .find_map(|(least, with_dependents)| revert(steps, covered(&steps[..end], least, with_dependents), snapshot))
}

/// Whether the old row can be written into a script that anyone on the router can read.
fn is_revertible(step: &Step) -> bool {
    let is_clock = step.menu.is(MenuTrait::SetsClock);
    // The script runs with our account's rights, so it cannot be trusted to give them back.
    let is_our_account = step.concern == Concern::Touches && matches!(step.menu.path.as_str(), USERS | GROUPS);
    step.op.is_some() && !is_our_account && !step.irreversible && !is_clock && !step.is_beyond_guard()
}

/// The steps of at least this concern, with the renames and dependents that their undo relies on.
fn covered(steps: &[Step], least: Concern, with_dependents: bool) -> Vec<usize> {
    let is_core = |step: &Step| step.concern >= least && is_revertible(step);
    // The timer cannot be trusted across a change of the clock.
    let is_clock = |step: &Step| step.op.is_some() && step.menu.is(MenuTrait::SetsClock);
    let first = steps.iter().position(|step| step.concern > Concern::None).unwrap_or(0);
    let clock = steps.iter().skip(first).position(is_clock);
    let end =
        steps[..clock.map_or(steps.len(), |clock| first + clock)].iter().rposition(is_core).map_or(0, |last| last + 1);
    let start = steps[..first].iter().rposition(is_clock).map_or(0, |clock| clock + 1);
    let mut is_covered = vec![false; end];
    for (at, step) in steps[..end].iter().enumerate() {
        let is_rename = step.verb == Verb::Update && step.names().0.is_some();
        let relies =
            |first: &usize| is_covered[*first] && (steps[*first].anchor().is_none() || step.anchor().is_none());
        is_covered[at] = is_core(step) && at >= start
            || is_revertible(step) && (is_rename || with_dependents && step.depends_on.iter().any(relies));
    }
    // What stays must keep the rows that it has come to name, unless they are themselves a danger.
    let mut is_kept: Vec<bool> = steps[..end].iter().map(|step| step.op.is_some() && !is_revertible(step)).collect();
    for at in (0..end).rev() {
        for first in steps[at].depends_on.iter().filter(|_| is_kept[at]).copied().collect::<Vec<_>>() {
            if steps[first].verb == Verb::Create && steps[first].concern < Concern::Touches {
                (is_kept[first], is_covered[first]) = (true, false);
            }
        }
    }
    (0..end).filter(|at| is_covered[*at]).collect()
}

fn revert(steps: &[Step], covered: Vec<usize>, snapshot: &Snapshot) -> Option<Revert> {
    /// No line is shorter, so more steps than fit at this length need not be tried.
    const SHORTEST_LINE: usize = 50;
    if covered.len() * SHORTEST_LINE > LONGEST_SCRIPT {
        return None;
    }
    let mut versions: HashMap<&Name, Vec<&Arc<Row>>> = HashMap::default();
    for step in covered.iter().map(|at| &steps[*at]) {
        versions.entry(&step.menu.path).or_insert_with(|| {
            let planned = steps
                .iter()
                .filter(|other| other.menu.path == step.menu.path)
                .flat_map(|other| other.old.iter().chain(&other.new));
            snapshot.model.rows(&step.menu.path).chain(planned).collect()
        });
    }
    let (mut model, mut lines, mut room) = (snapshot.model.clone(), Vec::new(), LONGEST_SCRIPT);
    let mut handed_over: Vec<(&Text, String)> = Vec::new();
    let mut pending = covered.iter().peekable();
    for (at, step) in steps.iter().enumerate().take(covered.last()? + 1) {
        if let (Some(table), Some(op)) = (model.table(&step.menu.path), &step.op) {
            let prepared = model.prepare(table, op, step.id);
            model.commit(&prepared);
        }
        if pending.next_if_eq(&&at).is_some()
            && let Some(row) = step.new.as_ref().or(step.old.as_ref()).filter(|_| step.verb != Verb::Move)
        {
            let locator = Locator::new(step, row, versions.get(&step.menu.path)?);
            let mut line = undo_line(step, &locator, &model)?;
            for condition in lookalike_conditions(&steps[..at], step, &locator, versions.get(&step.menu.path)?, &model)
            {
                line = format!(":if ({condition}) do={{ {line} }}");
            }
            // A name that changed hands meant another row before, so the line must not act unless it has.
            for (_, find) in handed_over.iter().filter(|(name, _)| mentions(step, name)) {
                line = format!(":if ([:len {find}] = 1) do={{ {line} }}");
            }
            if let (Some(old), Some(new)) = step.names() {
                handed_over.retain(|(name, _)| *name != old);
                let was_taken = step
                    .menu
                    .answers_to()
                    .filter_map(|path| snapshot.model.table(path))
                    .any(|table| table.named(new.as_bytes()).is_some());
                handed_over.extend(was_taken.then(|| (new, locator.script())));
            }
            let line = attempt(&line);
            room = room.checked_sub(line.len())?;
            lines.push(line);
        }
    }
    lines.reverse();
    for table in snapshot.model.tables().filter(|table| table.menu().kind == Kind::Ordered) {
        let path = &table.menu().path;
        let displaced: Vec<&Step> = covered
            .iter()
            .map(|at| &steps[*at])
            .filter(|step| step.menu.path == *path && matches!(step.verb, Verb::Move | Verb::Remove))
            .collect();
        if !displaced.is_empty() {
            let line = attempt(&order_lines(table, &displaced, versions.get(path)?, room)?);
            room = room.checked_sub(line.len())?;
            lines.push(line);
        }
    }

    let mode = snapshot.model.rows(DEVICE_MODE).next().map(|row| &row.fields);
    let policy = snapshot.policies().map(|held| {
        ["read", "write", "policy", "test"].into_iter().filter(|word| held.contains(word)).collect::<Vec<_>>().join(",")
    });
    Some(Revert { script: lines.concat(), steps: covered, has_scheduler: mode.is_none_or(allows_scheduler), policy })
}

/// Whether this row of `/system/device-mode` lets the guard be armed.
pub fn allows_scheduler(mode: &Fields) -> bool {
    !mode.is_true("flagged")
        && if mode.has("scheduler") { mode.is_true("scheduler") } else { mode.str("mode") != "home" }
}

/// Until an earlier update has run, its row can pass for the row of `step`, or hide that it is gone.
/// These hold only once such updates have run. `model` is the router just after `step`.
fn lookalike_conditions(
    earlier: &[Step],
    step: &Step,
    locator: &Locator,
    versions: &[&Arc<Row>],
    model: &Model,
) -> Vec<String> {
    let updates = earlier
        .iter()
        .filter(|other| other.verb == Verb::Update && other.id != step.id && other.menu.path == step.menu.path);
    let condition = |update: &Step| {
        let (old, now) = (update.old.as_ref()?, model.table(&step.menu.path)?.get(update.id)?);
        let unlike = match (locator.matches(&old.fields), locator.matches(&now.fields)) {
            (true, false) => now,
            (false, true) => old,
            _ => return None,
        };
        let other = Locator::new(update, unlike, versions);
        Some(format!("[:len {}] = {}", other.script(), other.among(model.rows(&step.menu.path)).len()))
    };
    updates.filter_map(condition).collect()
}

fn mentions(step: &Step, name: &Text) -> bool {
    let mut values = step.old.iter().chain(&step.new).flat_map(|row| row.fields.iter());
    values.any(|(field, text)| {
        step.menu.field(field).is_some_and(|field| field.names(text).any(|item| item == name.as_bytes()))
    })
}

fn attempt(commands: &str) -> String {
    format!(":do {{ {commands} }} on-error={{}}\n")
}

/// With the rows back, each displaced one goes before its old follower, last first. That is right
/// after any prefix of the steps. Twins cannot be told apart, so they are all found first and all placed.
fn order_lines(table: &Table, displaced: &[&Step], versions: &[&Arc<Row>], room: usize) -> Option<String> {
    let (menu, step) = (table.menu(), displaced.first()?);
    let (mut finds, mut moves) = (String::new(), String::new());
    let mut known: HashMap<Id, (String, String)> = HashMap::default();
    let mut find = |row: &Arc<Row>, known: &mut HashMap<Id, (String, String)>| {
        if !known.contains_key(&row.id) {
            let (locator, variable) = (Locator::new(step, row, versions), format!("r{}", known.len()));
            let twins = locator.among(table.rows());
            let _ = writeln!(finds, ":local {variable} {}", locator.script());
            for (index, twin) in twins.iter().enumerate() {
                known.insert(
                    twin.id,
                    (format!("([:len ${variable}] = {})", twins.len()), format!("[:pick ${variable} {index}]")),
                );
            }
        }
        (finds.len() < room).then_some(())
    };
    // A row that is a twin only for a while may have been mistaken for the other by an earlier line.
    let ids: HashSet<Id> = displaced.iter().map(|step| step.id).collect();
    let looks = |row: &Arc<Row>| identity::of_row(menu, &row.fields);
    let displaced_looks: HashSet<_> =
        versions.iter().filter(|row| ids.contains(&row.id)).map(|row| looks(row)).collect();
    for row in versions
        .iter()
        .filter(|row| displaced_looks.contains(&looks(row)))
        .filter_map(|row| table.get(row.id))
        .filter(|row| !row.fields.is_routers_own())
    {
        find(row, &mut known)?;
    }
    let rows: Vec<&Arc<Row>> = table.rows().filter(|row| known.contains_key(&row.id)).collect();
    for row in rows.into_iter().rev() {
        let follower = identity::followers(table, row.id, &row.fields).next();
        follower.map_or(Some(()), |next| find(next, &mut known))?;
        let (is_there, ours) = known.get(&row.id)?;
        let (condition, destination) = match follower.and_then(|next| known.get(&next.id)) {
            Some((is_next_there, next)) => {
                (format!("({is_there} and {is_next_there})"), format!(" destination={next}"))
            }
            None => (is_there.clone(), String::new()),
        };
        moves += &attempt(&format!(":if {condition} do={{ {}/move {ours}{destination} }}", menu.path));
    }
    Some(format!("\n{finds}{moves}"))
}

/// `model` is the router just after the step.
fn undo_line(step: &Step, locator: &Locator, model: &Model) -> Option<String> {
    let (menu, path) = (&step.menu, &step.menu.path);
    let twins = locator.among(model.rows(path));
    let ours = format!("[:pick $rows {}]", twins.iter().position(|twin| twin.id == step.id).unwrap_or(0));
    let assignments = |mut edit: Edit, old: &Row| {
        accompany_unsets(menu, &mut edit.fields, &old.fields);
        let mut text = arguments(menu, &edit.fields)?;
        edit.unset.iter().for_each(|name| _ = write!(text, " !{name}"));
        Some(text)
    };
    let action = match (&step.old, step.verb) {
        (None, _) => format!("{path}/remove {ours}"),
        (Some(old), Verb::Remove) => {
            let kept = old
                .fields
                .iter()
                .filter(|(name, text)| menu.field(name).is_some_and(|field| !field.goes_without_saying(text)));
            let add = format!("{path}/add{}", arguments(menu, &Edit::for_new_row(menu, kept))?);
            let unset: Vec<Name> =
                menu.presets().map(|(name, _)| name).filter(|name| old.fields.get(name).is_none()).cloned().collect();
            if unset.is_empty() {
                add
            } else {
                format!("{path}/set [{add}]{}", assignments(Edit { unset, ..Edit::default() }, old)?)
            }
        }
        (Some(old), _) => {
            let mut edit = Edit::default();
            let changes_kind = step.changes_kind();
            let dropped =
                old.fields.settings(menu).map(|(name, _)| name).filter(|name| changes_kind && !step.is_secret(name));
            step.changed()
                .chain(dropped)
                .for_each(|name| edit.want(menu, name, super::edit::live_value(menu, &old.fields, name)));
            let assignments = assignments(edit, old)?;
            if menu.kind == Kind::Settings {
                return Some(format!("{path}/set{assignments}"));
            }
            format!("{path}/set {ours}{assignments}")
        }
    };
    let count = if step.new.as_ref().is_some_and(|new| new.fields.expires(menu)) { 1 } else { twins.len() };
    Some(format!(":local rows {}; :if ([:len $rows] = {count}) do={{ {action} }}", locator.script()))
}
