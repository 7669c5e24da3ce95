//! The guard: a script that the router runs by itself if an apply is not confirmed.
//!
//! This module decides which steps the guard *covers*, and writes the lines that take them back.
//! `apply::lease` puts those on the router. When they are too long for one script they come in *parts*.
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

pub(super) mod compare;
mod coverage;
mod entry;
pub(super) mod find;
mod last_resort;
mod log;
mod order;
mod postpone;
mod script;
pub mod verdict;

use foldhash::HashSet;

use super::reads::needs::{DEVICE_MODE, SCHEDULER};
use super::{GuardMode, Options, Plan, Snapshot, Step};
use crate::catalog::MenuTrait;
use crate::error::{Code, Error, Hint, Warning, WarningCode};
use crate::rsc::LONGEST_SCRIPT;
use coverage::{Guarded, MOST_PARTS, is_revertible};
pub use entry::{GUARD_NAME, GuardScript, allows_scheduler};
pub(super) use postpone::postpone;
use script::Unwritable;

/// A guard if the steps need one, or why there cannot be any. `None` where none is wanted.
type Written = Option<Result<Option<GuardScript>, Unwritable>>;

/// The guard for rehearsed steps.
pub(super) fn write(steps: &[Step], snapshot: &Snapshot, options: &Options) -> Written {
    let is_unwanted =
        snapshot.is_offline() || options.differences_only || options.guard == GuardMode::Off;
    (!is_unwanted).then(|| widest(steps, snapshot, options))
}

/// Gives a plan the guard that [`write`] has made for it. If that could not be written, the plan fails.
pub(super) fn attach(plan: &mut Plan, written: Written, options: &Options) {
    match written {
        None => {}
        Some(Ok(guard)) => {
            plan.warnings
                .extend(unguarded_step(&plan.steps, guard.as_ref(), options.guard));
            plan.guard_script = guard;
        }
        Some(Err(why)) => plan
            .problems
            .push(unwritable(&why, &plan.steps, options.guard)),
    }
}

/// Warns of the first step that one would expect the guard to take back, and that it cannot.
fn unguarded_step(steps: &[Step], guard: Option<&GuardScript>, mode: GuardMode) -> Option<Warning> {
    let stays = |step: &&Step| step.writes() && !is_revertible(step);
    let (step, hint) = match guard {
        Some(guard) => {
            let mut before_confirmation = steps[..*guard.steps.last()?].iter().filter(stays);
            let step = before_confirmation.find(|step| !step.menu.is(MenuTrait::SetsClock))?;
            (
                step,
                "It runs before the confirmation, and stays if the guard fires. To avoid that, apply it by itself.",
            )
        }
        None if mode == GuardMode::Always => (
            steps.iter().find(stays)?,
            "The same goes for every step of this plan, so no guard is armed.",
        ),
        None => return None,
    };
    let message = format!("the guard cannot take back the change to {}", step.title());
    Some(Warning::new(WarningCode::Unguarded, message, hint).at(step.source()))
}

/// The guard with the widest coverage that fits onto a router.
fn widest(
    steps: &[Step],
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Option<GuardScript>, Unwritable> {
    let Some(guarded) = Guarded::find(steps, options) else {
        return Ok(None);
    };
    let mut failure = Unwritable::TooLarge;
    for coverage in guarded.coverages {
        let covered = guarded.covered(coverage);
        if covered.is_empty() {
            return Ok(None);
        }
        match script::write(steps, &covered, &snapshot.model, coverage.most_parts) {
            Ok(parts) => {
                let mut device_mode = snapshot.model.rows(DEVICE_MODE);
                return Ok(Some(GuardScript {
                    parts,
                    has_scheduler: device_mode.all(|mode| allows_scheduler(&mode.fields)),
                    has_script_output: snapshot.model.version
                        >= crate::catalog::Version::SCRIPT_OUTPUT,
                    policy: policy(snapshot, covered.iter().map(|index| &steps[*index])),
                    steps: covered,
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

/// The policies to run the guard with; `None` if ours are not known.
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
