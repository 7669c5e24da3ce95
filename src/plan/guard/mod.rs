//! The guard: a script that the router runs by itself if an apply is not confirmed.
//!
//! This module decides which steps the guard *covers*, and writes the lines that take them back.
//! `apply::guard` puts those on the router. When they are too long for one script they come in *parts*.
//!
//! The lines may run after any number of the steps, after someone else's edit, or twice. So each
//! first checks that its row is as the step left it, logs it if not, and cannot stop the others.
//! This is the guard of an apply that changed the comment of a pool and then added a rule. On the
//! router, each `:do` is one line:
//!
//! ```text
//! /system/scheduler/set [/system/scheduler/find where name="mikromcp-guard"] comment="fired" disabled=yes
//! :do {
//!   :local rows [/ip/firewall/filter/find where chain="input" and action="drop" and protocol="udp"
//!     and !comment and dynamic!=yes];
//!   :if ([:len $rows] = 1) do={ /ip/firewall/filter/remove [:pick $rows 0] }
//!   else={ :log warning "mikromcp: found nothing to revert: /ip/firewall/filter input: drop protocol=udp" }
//! } on-error={ :log warning "mikromcp: failed to revert: /ip/firewall/filter input: drop protocol=udp" }
//! :do {
//!   :local rows [/ip/pool/find where name="lan"];
//!   :if ([:len $rows] = 1) do={
//!     :local row [:pick $rows 0];
//!     :local v0 [:tostr [/ip/pool/get $row comment]];
//!     :if ($v0 = "new") do={ /ip/pool/set $row comment="old" }
//!     else={ :log warning "mikromcp: left what is not as written: /ip/pool lan" }
//!   } else={ :log warning "mikromcp: found nothing to revert: /ip/pool lan" }
//! } on-error={ :log warning "mikromcp: failed to revert: /ip/pool lan" }
//! :do {
//!   /ip/firewall/address-list/remove [/ip/firewall/address-list/find where list="mikromcp-lock" and comment="ID"]
//! } on-error={}
//! :log warning "mikromcp: apply ID was not confirmed, so its guard has run"
//! /system/scheduler/remove [/system/scheduler/find where name="mikromcp-guard"]
//! ```

mod compare;
mod find;
mod order;
mod postpone;
mod script;
pub mod verdict;

use foldhash::HashSet;

use super::reads::needs::{DEVICE_MODE, SCHEDULER};
use super::{GuardMode, Options, Plan, Snapshot, Step, Verb};
use crate::catalog::MenuTrait;
use crate::error::{Code, Error, Hint, Warning, WarningCode};
use crate::lockout::{GROUPS, Impact, USERS};
use crate::model::Fields;
use crate::plan::Role;
use crate::rsc::{LONGEST_SCRIPT, Script};
pub(super) use postpone::postpone;
use script::Unwritable;

/// The name of the scheduler entry.
pub const GUARD_NAME: &str = "mikromcp-guard";

/// The most that is stored on a router, some 3.7 MB. One with less room refuses a part, before any step.
const MOST_PARTS: usize = 128;

/// The most that is stored so as to cover steps that have nothing to do with the way in, unless they are asked for.
const MOST_PARTS_UNASKED: usize = 4;

/// The same for steps that are only near the way in. Small routers have about a megabyte of flash to spare.
const MOST_PARTS_NEARBY: usize = 16;

#[derive(Debug, Clone)]
pub struct GuardScript {
    /// To be run in this order. None is longer than [`LONGEST_SCRIPT`].
    pub(crate) parts: Vec<Script>,
    /// The steps that it takes back.
    pub steps: Vec<usize>,
    /// Without a scheduler it can only run as a background job, which is not counted on.
    pub has_scheduler: bool,
    /// The policies to run it with: those that it could need and our user has.
    pub(crate) policy: Option<String>,
}

/// How much of a plan to cover.
#[derive(Clone, Copy)]
struct Coverage {
    /// Steps of less concern are covered only where others rely on them.
    least: Impact,
    with_dependents: bool,
    most_parts: usize,
}

/// Best is a router exactly as it was. When that is too large, what is nearest to the way in matters most.
const AUTOMATIC: [Coverage; 4] = [
    Coverage {
        least: Impact::None,
        with_dependents: true,
        most_parts: MOST_PARTS_UNASKED,
    },
    Coverage {
        least: Impact::Indirect,
        with_dependents: true,
        most_parts: MOST_PARTS_NEARBY,
    },
    Coverage {
        least: Impact::Unmodelled,
        with_dependents: true,
        most_parts: MOST_PARTS_NEARBY,
    },
    Coverage {
        least: Impact::Unmodelled,
        with_dependents: false,
        most_parts: MOST_PARTS,
    },
];

const EVERYTHING: [Coverage; 1] = [Coverage {
    least: Impact::None,
    with_dependents: true,
    most_parts: MOST_PARTS,
}];

/// Gives a rehearsed plan its guard, if it needs one. If that cannot be written, the plan fails.
pub(super) fn attach(plan: &mut Plan, snapshot: &Snapshot, options: &Options) {
    if snapshot.is_offline() || options.differences_only || options.guard == GuardMode::Off {
        return;
    }
    match write(&plan.steps, snapshot, options.guard) {
        Ok(revert) => plan.revert = revert,
        Err(why) => {
            return plan
                .problems
                .push(unwritable(&why, &plan.steps, options.guard));
        }
    }
    let unguarded = match &plan.revert {
        Some(revert) => &plan.steps[..revert.steps.last().copied().unwrap_or(0)],
        None if options.guard == GuardMode::Always => &plan.steps[..],
        None => &[],
    };
    let mut unguarded = unguarded
        .iter()
        .filter(|step| step.writes() && !is_revertible(step));
    if let Some(step) =
        unguarded.find(|step| plan.revert.is_none() || !step.menu.is(MenuTrait::SetsClock))
    {
        let message = format!("the guard cannot take back the change to {}", step.title());
        let hint = if plan.revert.is_some() {
            "It runs before the confirmation, and stays if the guard fires. To avoid that, apply it by itself."
        } else {
            "The same goes for every step of this plan, so no guard is armed."
        };
        plan.warnings
            .push(Warning::new(WarningCode::Unguarded, message, hint).at(step.source()));
    }
}

fn write(
    steps: &[Step],
    snapshot: &Snapshot,
    mode: GuardMode,
) -> Result<Option<GuardScript>, Unwritable> {
    let (least, attempts) = if mode == GuardMode::Always {
        (Some(Impact::None), &EVERYTHING[..])
    } else if steps
        .iter()
        .any(|step| step.access.impact >= Impact::Unmodelled)
    {
        (Some(Impact::Indirect), &AUTOMATIC[..])
    } else {
        (None, &AUTOMATIC[..])
    };
    // If we died with a row parked on a spare value, no later plan could know it for what it was.
    let parked: HashSet<_> = steps
        .iter()
        .filter(|step| step.role == Role::Parking)
        .map(|step| (&step.menu.path, step.row.id))
        .collect();
    let is_parked = |step: &Step| parked.contains(&(&step.menu.path, step.row.id));
    let is_wanted =
        |step: &Step| is_parked(step) || least.is_some_and(|least| step.access.impact >= least);
    let Some(last) = steps
        .iter()
        .rposition(|step| is_wanted(step) && is_revertible(step))
    else {
        return Ok(None);
    };

    let mut failure = Unwritable::TooLarge;
    for coverage in attempts {
        let is_needed = |step: &Step| is_parked(step) || step.access.impact >= coverage.least;
        let covered = covered(&steps[..=last], is_needed, coverage.with_dependents);
        if covered.is_empty() {
            return Ok(None);
        }
        match script::write(steps, &covered, &snapshot.model, coverage.most_parts) {
            Ok(parts) => {
                let has_scheduler = snapshot
                    .model
                    .rows(DEVICE_MODE)
                    .all(|mode| allows_scheduler(&mode.fields));
                let policy = policy(snapshot, covered.iter().map(|index| &steps[*index]));
                return Ok(Some(GuardScript {
                    parts,
                    steps: covered,
                    has_scheduler,
                    policy,
                }));
            }
            Err(why) => failure = why,
        }
    }
    Err(failure)
}

fn unwritable(why: &Unwritable, steps: &[Step], mode: GuardMode) -> Error {
    let guard_is_forced = mode == GuardMode::Always;
    match why {
        Unwritable::TooLarge => {
            let message = format!(
                "the guard would take more than {} kB on the router",
                MOST_PARTS * LONGEST_SCRIPT / 1000
            );
            Error::hinted(
                Code::GuardFailed,
                message,
                Hint::SplitApply { guard_is_forced },
            )
        }
        Unwritable::Step(index) => {
            let step = &steps[*index];
            let message = format!(
                "what takes back the change to {} does not fit into a script",
                step.title()
            );
            Error::hinted(
                Code::GuardFailed,
                message,
                Hint::ApplyRestFirst { guard_is_forced },
            )
            .at(step.source())
        }
    }
}

fn policy<'a>(snapshot: &Snapshot, covered: impl Iterator<Item = &'a Step>) -> Option<String> {
    let held = snapshot.policies()?;
    let mut wanted = vec!["read", "write", "policy", "test"];
    // A script or a scheduler entry can be written only with every policy that it has, and a file only with `ftp`.
    for step in covered {
        match step.menu.path.as_str() {
            SCHEDULER | "/system/script" => {
                let rows = step.row.old.iter().chain(&step.row.new);
                wanted.extend(rows.flat_map(|row| row.fields.str("policy").split(',')));
            }
            "/file" => wanted.push("ftp"),
            _ => {}
        }
    }
    let mut seen = HashSet::default();
    wanted.retain(|word| held.contains(word) && seen.insert(*word));
    Some(wanted.join(","))
}

/// Whether a script that anyone on the router can read is able to take the step back.
fn is_revertible(step: &Step) -> bool {
    // The script runs with our account's rights, so it cannot be trusted to give them back.
    let is_our_account =
        step.access.impact == Impact::Direct && matches!(step.menu.path.as_str(), USERS | GROUPS);
    step.writes()
        && !is_our_account
        && !step.irreversible
        && !sets_clock(step)
        && !step.is_beyond_guard()
}

fn sets_clock(step: &Step) -> bool {
    step.writes() && step.menu.is(MenuTrait::SetsClock)
}

/// The needed steps, with the renames and dependents that their undo relies on.
fn covered(steps: &[Step], is_needed: impl Fn(&Step) -> bool, with_dependents: bool) -> Vec<usize> {
    let is_core = |step: &Step| is_needed(step) && is_revertible(step);
    // The timer cannot be trusted across a change of the clock, so the guard lies between two such changes.
    let first = steps
        .iter()
        .position(|step| step.access.impact > Impact::None)
        .unwrap_or(0);
    let start = steps[..first]
        .iter()
        .rposition(sets_clock)
        .map_or(0, |clock| clock + 1);
    let next_clock = steps[first..]
        .iter()
        .position(sets_clock)
        .map_or(steps.len(), |clock| first + clock);
    let end = steps[..next_clock]
        .iter()
        .rposition(is_core)
        .map_or(0, |last| last + 1);

    let mut is_covered = vec![false; end];
    for (index, step) in steps[..end].iter().enumerate() {
        let is_rename = step.verb == Verb::Update && step.names().0.is_some();
        // Two rules that only arrive at one place in turn do not need each other.
        let relies_on_covered = step.depends_on.iter().any(|earlier| {
            is_covered[*earlier] && (steps[*earlier].anchor().is_none() || step.anchor().is_none())
        });
        let is_relied_on = is_rename || (with_dependents && relies_on_covered);
        is_covered[index] =
            (is_core(step) && index >= start) || (is_revertible(step) && is_relied_on);
    }
    // A step that stays may have pointed its row at a new one, say a PPPoE client at a new VLAN.
    // Removing that would leave a dead link, so it stays too, unless it is itself a danger.
    let mut stays: Vec<bool> = steps[..end]
        .iter()
        .map(|step| step.writes() && !is_revertible(step))
        .collect();
    for index in (0..end).rev() {
        if !stays[index] {
            continue;
        }
        for &earlier in &steps[index].depends_on {
            if steps[earlier].verb == Verb::Create
                && steps[earlier].access.impact < Impact::Unmodelled
            {
                (stays[earlier], is_covered[earlier]) = (true, false);
            }
        }
    }
    (0..end).filter(|index| is_covered[*index]).collect()
}

/// Whether this row of `/system/device-mode` lets the guard be armed.
pub fn allows_scheduler(mode: &Fields) -> bool {
    !mode.is_true("flagged")
        && if mode.has("scheduler") {
            mode.is_true("scheduler")
        } else {
            mode.str("mode") != "home"
        }
}
