//! Which steps the guard takes back.
//!
//! A step is *revertible* if a script can take it back, and *covered* if the guard does. The guard
//! ends with the last step that bears on the way in. If the script for all the steps up to there is
//! too large, a narrower [`Coverage`] is tried.

use std::ops::Range;

use foldhash::HashSet;

use super::postpone::{displaces, looks};
use crate::base::text::Name;
use crate::catalog::MenuTrait;
use crate::lockout::Impact;
use crate::model::Id;
use crate::plan::{GuardMode, Options, Role, Step, Verb};

/// The most that is stored on a router, some 3.7 MB. One with less room refuses a part, before any step.
pub(super) const MOST_PARTS: usize = 128;

/// The most that is stored so as to cover steps that have nothing to do with the way in, unless they are asked for.
const MOST_PARTS_UNASKED: usize = 4;

/// The same for steps that are only near the way in. Small routers have about a megabyte of flash to spare.
const MOST_PARTS_NEARBY: usize = 16;

/// How much of a plan to cover.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    /// Steps of less impact are covered only where others rely on them.
    least: Impact,
    /// Also the steps that depend on a covered one.
    with_dependents: bool,
    pub most_parts: usize,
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

/// Any step can fail a check. But a list of 50,000 addresses must not fill the router's flash for that.
const FOR_CHECKS: [Coverage; 4] = [
    Coverage {
        most_parts: MOST_PARTS_NEARBY,
        ..AUTOMATIC[0]
    },
    AUTOMATIC[1],
    AUTOMATIC[2],
    AUTOMATIC[3],
];

const EVERYTHING: [Coverage; 1] = [Coverage {
    least: Impact::None,
    with_dependents: true,
    most_parts: MOST_PARTS,
}];

/// The steps of a plan up to the last one that calls for a guard.
pub(super) struct Guarded<'a> {
    steps: &'a [Step],
    /// The rows that are parked on a spare value for a while. If we died then, no later plan could
    /// know such a row for what it was, so their steps are always covered.
    parked: HashSet<(&'a Name, Id)>,
    /// What to try, widest first.
    pub coverages: &'static [Coverage],
}

impl<'a> Guarded<'a> {
    /// `None` if the plan needs no guard.
    pub fn find(steps: &'a [Step], options: &Options) -> Option<Self> {
        let is_forced = options.guards_every_step();
        let coverages: &[Coverage] = match options.guard {
            GuardMode::Always => &EVERYTHING,
            _ if is_forced => &FOR_CHECKS,
            _ => &AUTOMATIC,
        };
        let parking = steps.iter().filter(|step| step.role == Role::Parking);
        let mut guarded = Self {
            steps,
            parked: parking.map(|step| (&step.menu.path, step.row.id)).collect(),
            coverages,
        };
        let is_risky = steps
            .iter()
            .any(|step| step.access.impact >= Impact::Unmodelled);
        // A cut-over changes how the router is reached, so whenever we die, all of it is in place or none.
        let goes_to_the_end = is_forced || steps.iter().any(Step::is_cut_over);
        let last = steps.iter().rposition(|step| {
            let bears_on_way_in = is_risky && step.access.impact >= Impact::Indirect;
            (goes_to_the_end || bears_on_way_in || guarded.is_parked(step)) && is_revertible(step)
        })?;
        guarded.steps = &steps[..=last];
        Some(guarded)
    }

    fn is_parked(&self, step: &Step) -> bool {
        self.parked.contains(&(&step.menu.path, step.row.id))
    }

    /// The steps that `coverage` asks for, with the renames and dependents that their undo relies on.
    pub fn covered(&self, coverage: &Coverage) -> Vec<usize> {
        let is_asked_for = |step: &Step| {
            let is_always_covered = self.is_parked(step) || step.is_cut_over();
            (is_always_covered || step.access.impact >= coverage.least) && is_revertible(step)
        };
        let window = between_clock_changes(self.steps);
        let Some(last) = self.steps[..window.end].iter().rposition(is_asked_for) else {
            return Vec::new();
        };
        let steps = &self.steps[..=last];
        let mut is_covered = vec![false; steps.len()];
        for (index, step) in steps.iter().enumerate() {
            let is_rename = step.verb == Verb::Update && step.names().0.is_some();
            // Two rules that only arrive at one place in turn do not need each other.
            let relies_on_covered = step.depends_on.iter().any(|earlier| {
                is_covered[*earlier]
                    && (steps[*earlier].anchor().is_none() || step.anchor().is_none())
            });
            let is_relied_on = is_rename || (coverage.with_dependents && relies_on_covered);
            is_covered[index] = (is_asked_for(step) && index >= window.start)
                || (is_revertible(step) && is_relied_on);
        }
        spare_what_is_referred_to(steps, &mut is_covered);
        spare_reordered_doubles(steps, &mut is_covered);
        (0..steps.len())
            .filter(|index| is_covered[*index])
            .collect()
    }
}

/// The guard's timer cannot be trusted across a change of the clock, so the guard lies between the
/// two such changes around the first step that bears on the way in.
fn between_clock_changes(steps: &[Step]) -> Range<usize> {
    let first = steps
        .iter()
        .position(|step| step.access.impact > Impact::None)
        .unwrap_or(0);
    let start = steps[..first]
        .iter()
        .rposition(sets_clock)
        .map_or(0, |clock| clock + 1);
    let end = steps[first..]
        .iter()
        .position(sets_clock)
        .map_or(steps.len(), |clock| first + clock);
    start..end
}

/// A step that the guard cannot take back may have pointed its row at a new one, say a PPPoE client
/// at a new VLAN. Removing the VLAN would leave a dead link, so it stays too, unless it is itself a danger.
fn spare_what_is_referred_to(steps: &[Step], is_covered: &mut [bool]) {
    let mut stays: Vec<bool> = steps
        .iter()
        .map(|step| step.writes() && !is_revertible(step))
        .collect();
    for (index, step) in steps.iter().enumerate().rev() {
        if !stays[index] {
            continue;
        }
        for &earlier in &step.depends_on {
            if steps[earlier].verb == Verb::Create
                && steps[earlier].access.impact < Impact::Unmodelled
                && !steps[earlier].is_cut_over()
            {
                stays[earlier] = true;
                is_covered[earlier] = false;
            }
        }
    }
}

/// A script knows doubles by their order alone, so their moves and removals are postponed. One that another
/// step needs runs under the guard all the same. The guard may fire before or after it, so it could not tell
/// which double an earlier step wrote, and leaves that step to the undo, which has the ids.
fn spare_reordered_doubles(steps: &[Step], is_covered: &mut [bool]) {
    let mut displaced_later = HashSet::default();
    for (index, step) in steps.iter().enumerate().rev() {
        if displaces(step) {
            if step.role == Role::Postponed
                && let Some(old) = &step.row.old
            {
                displaced_later.insert((&step.menu.path, looks(step, old)));
            }
        } else if !displaced_later.is_empty()
            && let Some(new) = &step.row.new
            && displaced_later.contains(&(&step.menu.path, looks(step, new)))
        {
            is_covered[index] = false;
        }
    }
}

/// Whether a script that anyone on the router can read is able to take the step back.
pub(super) fn is_revertible(step: &Step) -> bool {
    // The script runs with our account's rights, so it cannot be trusted to give them back.
    step.writes()
        && !step.changes_our_account()
        && !step.irreversible
        && !sets_clock(step)
        && !step.is_beyond_guard()
}

fn sets_clock(step: &Step) -> bool {
    step.writes() && step.menu.is(MenuTrait::SetsClock)
}
