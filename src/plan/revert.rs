//! The script that the router runs by itself if an apply is not confirmed, and the verdict on
//! steps that risk the way in.
//!
//! The script may run after any number of the steps, or twice. So each line first checks that the
//! row is as its step left it, and a line that fails does not stop the others.

use std::fmt::Write;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::edit::{Edit, accompany_unsets, arguments};
use super::locator::Locator;
use super::needs::DEVICE_MODE;
use super::{GuardMode, Options, Plan, Snapshot, Step, Verb, identity};
use crate::catalog::{Kind, Trait};
use crate::error::{Code, Error, Warning};
use crate::model::access::{Concern, Verdict};
use crate::model::{Fields, Id, Model, Row};
use crate::text::Name;

/// The name of the scheduler entry.
pub const GUARD_NAME: &str = "mikromcp-guard";

/// RouterOS's editor stops at 30,000 characters; no larger script is known to be stored whole.
const LONGEST_SCRIPT: usize = 29_000;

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

pub(super) fn attach(plan: &mut Plan, snapshot: &Snapshot, options: &Options) {
    let is_wanted = match options.guard {
        GuardMode::Auto => plan.steps.iter().any(|step| step.concern == Concern::Touches),
        GuardMode::Always => !snapshot.is_offline() && !options.differences_only,
        GuardMode::Off => false,
    };
    if is_wanted {
        // When the whole does not fit, what is nearest to the way in matters most.
        let widest = if options.guard == GuardMode::Always { Concern::None } else { Concern::Nearby };
        let attempts = [(widest, true), (Concern::Touches, true), (Concern::Touches, false)];
        plan.revert = attempts.into_iter().find_map(|(least, with_dependents)| {
            revert(&plan.steps, covered(&plan.steps, least, with_dependents), snapshot)
        });
    }
    let no_scheduler = "the router's device-mode has no scheduler for the guard";
    for (at, step) in plan.steps.iter_mut().enumerate().filter(|(_, step)| step.error.is_none()) {
        let unguarded = match &plan.revert {
            _ if options.guard == GuardMode::Off => Some("the guard is off"),
            Some(revert) if revert.steps.contains(&at) || step.risk.is_none() => {
                (!revert.has_scheduler).then_some(no_scheduler)
            }
            _ => Some("the guard cannot take this step back"),
        };
        let (message, is_refused) = match (&step.risk, unguarded) {
            (Some(Verdict::Lost(cause)), _) => {
                (format!("{} would cut off this connection: {cause}", step.title()), true)
            }
            (Some(Verdict::Maybe(cause)), None) => {
                (format!("{} may cut off this connection: {cause}", step.title()), false)
            }
            (Some(Verdict::Maybe(cause)), Some(why)) => {
                (format!("{} may cut off this connection, and {why}: {cause}", step.title()), true)
            }
            _ => continue,
        };
        let rescue = unguarded.map_or("the router reverts by itself unless a new login works".to_owned(), |why| {
            format!("nothing will revert it, since {why}")
        });
        if is_refused && !options.allow_lockout {
            let rename = if step.verb == Verb::Create
                || step.written().any(|(name, _)| step.menu.field(name).is_some_and(|field| !field.refers.is_empty()))
                || step.verb == Verb::Remove && step.menu.group.is_none()
            {
                " If an interface is only being renamed, say so with `$was`."
            } else {
                ""
            };
            let remedy = format!(
                "Keep a way in, or pass `--reconnect` if the router gets a new address.{rename} With `--allow-lockout` it is applied anyway, and {rescue}."
            );
            let mut error = Error::new(Code::Lockout, message, remedy).at(&step.source);
            step.scrub(&mut error);
            step.error = Some(error);
        } else {
            let code = if matches!(step.risk, Some(Verdict::Lost(_))) { "LOCKOUT" } else { "LOCKOUT_POSSIBLE" };
            let mut warning = Error::new(Code::Lockout, message, format!("If it does, {rescue}.")).at(&step.source);
            step.scrub(&mut warning);
            plan.warnings.insert(0, Warning { code: code.into(), ..warning.into() });
        }
    }
}

/// Whether the old row can be written into a script that anyone on the router can read.
fn is_revertible(step: &Step) -> bool {
    let needs_secret = |old: &Arc<Row>| match step.verb {
        Verb::Remove => old.fields.iter().any(|(name, text)| !text.is_empty() && step.is_secret(name)),
        _ => step.changed().any(|name| step.is_secret(name) && old.fields.has(name)),
    };
    let is_clock = step.changed().any(|name| step.menu.field(name).is_some_and(|field| field.is(Trait::Ticking)));
    step.op.is_some() && !step.irreversible && !is_clock && !step.old.as_ref().is_some_and(needs_secret)
}

/// The steps of at least this concern, with the renames and dependents that their undo relies on.
fn covered(steps: &[Step], least: Concern, with_dependents: bool) -> Vec<usize> {
    let is_core = |step: &Step| step.concern >= least && is_revertible(step);
    let end = steps.iter().rposition(is_core).map_or(0, |last| last + 1);
    let mut is_covered = vec![false; end];
    for (at, step) in steps[..end].iter().enumerate() {
        let is_rename = step.verb == Verb::Update && step.names().0.is_some();
        let relies =
            |first: &usize| is_covered[*first] && (steps[*first].anchor().is_none() || step.anchor().is_none());
        is_covered[at] = is_core(step)
            || is_revertible(step) && (is_rename || with_dependents && step.depends_on.iter().any(relies));
    }
    (0..end).filter(|at| is_covered[*at]).collect()
}

fn revert(steps: &[Step], covered: Vec<usize>, snapshot: &Snapshot) -> Option<Revert> {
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
    let others = |step: &Step, id: Id| {
        versions.get(&step.menu.path).into_iter().flatten().filter(move |row| row.id != id).map(|row| &row.fields)
    };

    let (mut model, mut lines, mut length) = (snapshot.model.clone(), Vec::new(), 0);
    let mut push = |lines: &mut Vec<String>, line: String| {
        length += line.len() + 24;
        lines.push(format!(":do {{ {line} }} on-error={{}}\n"));
        (length <= LONGEST_SCRIPT).then_some(())
    };
    let mut pending = covered.iter().peekable();
    for (at, step) in steps.iter().enumerate().take(covered.last()? + 1) {
        if let (Some(table), Some(op)) = (model.table(&step.menu.path), &step.op) {
            let prepared = model.prepare(table, op, step.id);
            model.commit(&prepared);
        }
        if pending.next_if_eq(&&at).is_some()
            && let Some(row) = step.new.as_ref().or(step.old.as_ref()).filter(|_| step.verb != Verb::Move)
        {
            push(&mut lines, undo_line(step, &Locator::new(step, &row.fields, others(step, row.id)), &model)?)?;
        }
    }
    lines.reverse();

    // With the rows back, each goes before its old follower, last first. That holds after any prefix of the steps.
    let displaced = covered
        .iter()
        .map(|at| &steps[*at])
        .filter(|step| step.menu.kind == Kind::Ordered && matches!(step.verb, Verb::Move | Verb::Remove));
    let displaced: HashMap<(&Name, Id), &Step> = displaced.map(|step| ((&step.menu.path, step.id), step)).collect();
    let menus: HashSet<&Name> = displaced.keys().map(|(path, _)| *path).collect();
    for table in snapshot.model.tables().filter(|table| menus.contains(&table.menu().path)) {
        let (menu, rows) = (table.menu(), table.rows().collect::<Vec<_>>());
        for (row, step) in rows.into_iter().rev().filter_map(|row| Some((row, *displaced.get(&(&menu.path, row.id))?)))
        {
            let pick = |variable: &str, row: &Row| {
                let locator = Locator::new(step, &row.fields, others(step, row.id));
                let twins = locator.among(table.rows());
                // A rule that was added again is the last of its twins.
                let index = twins
                    .iter()
                    .position(|twin| twin.id == row.id)
                    .filter(|_| step.verb == Verb::Move || row.id != step.id)
                    .unwrap_or(twins.len().saturating_sub(1));
                (
                    format!(":local {variable} {}; ", locator.script()),
                    format!("[:len ${variable}] = {}", twins.len()),
                    format!("[:pick ${variable} {index}]"),
                )
            };
            let (find, check, ours) = pick("rows", row);
            let follower = table.after(row.id).find(|next| {
                !next.fields.is_routers_own()
                    && identity::chain(menu, &next.fields) == identity::chain(menu, &row.fields)
            });
            let line = match follower.map(|next| pick("next", next)) {
                Some((find_next, check_next, next)) => format!(
                    "{find}{find_next}:if (({check}) and ({check_next})) do={{ {}/move {ours} destination={next} }}",
                    menu.path
                ),
                None => format!("{find}:if ({check}) do={{ {}/move {ours} }}", menu.path),
            };
            push(&mut lines, line)?;
        }
    }

    let mode = snapshot.model.rows(DEVICE_MODE).next().map(|row| &row.fields);
    let forbids = |mode: &Fields| {
        mode.is_true("flagged")
            || mode.get("scheduler").map_or(mode.str("mode") == "home", |_| !mode.is_true("scheduler"))
    };
    let policy = snapshot.policies().map(|held| {
        ["read", "write", "policy", "test"].into_iter().filter(|word| held.contains(word)).collect::<Vec<_>>().join(",")
    });
    Some(Revert { script: lines.concat(), steps: covered, has_scheduler: !mode.is_some_and(forbids), policy })
}

/// `model` is the router just after the step.
fn undo_line(step: &Step, locator: &Locator, model: &Model) -> Option<String> {
    let (menu, path) = (&step.menu, &step.menu.path);
    let twins = locator.among(model.rows(path));
    let ours = format!("[:pick $rows {}]", twins.iter().position(|twin| twin.id == step.id).unwrap_or(0));
    let action = match (&step.old, step.verb) {
        (None, _) => format!("{path}/remove {ours}"),
        (Some(old), Verb::Remove) => {
            let kept = old.fields.iter().filter(|(name, text)| {
                menu.field(name).is_some_and(|field| !field.is_as_absent(text) || *name == "disabled")
            });
            format!("{path}/add{}", arguments(menu, &Edit::for_new_row(menu, kept))?)
        }
        (Some(old), _) => {
            let mut edit = Edit::default();
            step.changed().for_each(|name| edit.want(menu, name, super::edit::live_value(menu, &old.fields, name)));
            accompany_unsets(menu, &mut edit.fields, &old.fields);
            let mut assignments = arguments(menu, &edit.fields)?;
            edit.unset.iter().for_each(|name| _ = write!(assignments, " !{name}"));
            if menu.kind == Kind::Settings {
                return Some(format!("{path}/set{assignments}"));
            }
            format!("{path}/set {ours}{assignments}")
        }
    };
    let count = if step.new.as_ref().is_some_and(|new| new.fields.has("timeout")) && menu.group.is_some() {
        1
    } else {
        twins.len()
    };
    Some(format!(":local rows {}; :if ([:len $rows] = {count}) do={{ {action} }}", locator.script()))
}
