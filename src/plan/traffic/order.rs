//! Keeps a `deny` true between the steps of a plan, if it holds before the first and after the last.
//!
//! Say that a plan puts the guests on the list `LAN`, and adds a rule that keeps them from `mgmt`. The usual order is
//! lists before rules, and would let them in for a moment. So the steps are played through on a model. One that breaks
//! a denial is put off until it no longer does, and the planner is asked for that order.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::text::Printable;
use crate::desired::Expectation;
use crate::error::{Warning, WarningCode};
use crate::flow::Space;
use crate::model::Model;
use crate::net::Net;
use crate::plan::reads::traffic::may_affect_traffic;
use crate::plan::step::StepKey;
use crate::plan::{Plan, Snapshot, Step, Verb};
use crate::traffic::{self, View};

/// Each takes about as long as an audit.
const MOST_TRIALS: usize = 300;

/// A longer run of entries that are added to address lists, or removed, is tried only as a whole.
const LONGEST_RUN: usize = 20;

/// A step, and one that it must wait for.
pub(crate) type Wait = [StepKey; 2];

/// Has the steps of a new planning wait as `waits` say.
pub(crate) fn add_waits(steps: &mut [Step], waits: &[Wait]) {
    if waits.is_empty() {
        return;
    }
    let waits: HashMap<&StepKey, &StepKey> = waits.iter().map(|[it, first]| (it, first)).collect();
    for step in steps {
        let first = waits.get(&step.key());
        step.waits_for.extend(first.map(|first| (*first).clone()));
    }
}

/// A rule that only drops can be added at any time, and one that only accepts can go.
fn can_open(step: &Step) -> bool {
    let is_filter = step.menu.path.ends_with("/firewall/filter");
    let row = step.row.new.as_ref().or(step.row.old.as_ref());
    let action = row.map_or("", |row| row.fields.str("action"));
    let only_closes = match step.verb {
        Verb::Create => matches!(action, "drop" | "reject"),
        Verb::Remove => matches!(action, "accept" | ""),
        Verb::Update | Verb::Move => false,
    };
    may_affect_traffic(step) && !(is_filter && only_closes)
}

/// For each step, whether the denials are tried after it.
fn checkpoints(steps: &[Step]) -> Vec<bool> {
    let alike = |one: &Step, next: &Step| {
        one.menu.list_field().is_some() && one.menu.path == next.menu.path && one.verb == next.verb
    };
    let mut checkpoints = Vec::new();
    for run in steps.chunk_by(alike) {
        for (position, step) in run.iter().enumerate() {
            let is_apart = run.len() <= LONGEST_RUN || position + 1 == run.len();
            checkpoints.push(is_apart && can_open(step));
        }
    }
    checkpoints
}

fn carried_out(model: &Model, step: &Step) -> Model {
    let mut model = model.clone();
    carry_out(&mut model, step);
    model
}

fn carry_out(model: &mut Model, step: &Step) {
    if let Some(prepared) = step.tried_on(model) {
        model.commit(&prepared);
    }
}

/// Too many steps, or too large a router.
struct Untried;

struct Playthrough<'p> {
    steps: &'p [Step],
    snapshot: &'p Snapshot,
    denials: &'p [&'p Expectation],
    trials: usize,
    /// The first step that broke a denial in the plan's own order, and that denial.
    first_lapse: Option<(usize, &'p Expectation)>,
}

impl<'p> Playthrough<'p> {
    fn broken_in(&mut self, model: &Model) -> Result<Option<&'p Expectation>, Untried> {
        self.trials += 1;
        if self.trials > MOST_TRIALS {
            return Err(Untried);
        }
        let net = Net::new(model, self.snapshot.source());
        let space = Space::new(&[&net]);
        let view = View::new(&net, &space).map_err(|_| Untried)?;
        let mut denials = self.denials.iter().copied();
        let broken = denials.find(|denial| traffic::is_breached(&view, denial));
        space.check().map_err(|_| Untried)?;
        Ok(broken)
    }

    /// The steps in an order that breaks no denial. `None` if none is found.
    fn run(&mut self) -> Result<Option<Vec<usize>>, Untried> {
        let checkpoints = checkpoints(self.steps);
        let last = self.steps.iter().rposition(may_affect_traffic);
        let mut model = self.snapshot.model.clone();
        let mut order = Vec::new();
        let mut put_off: BTreeSet<usize> = BTreeSet::new();
        for (number, step) in self.steps.iter().enumerate() {
            if step.depends_on.iter().any(|it| put_off.contains(it)) {
                put_off.insert(number);
                continue;
            }
            // The router after the last step has been judged already.
            let is_end = put_off.is_empty() && Some(number) == last;
            if checkpoints[number]
                && !is_end
                && let Some(denial) = self.broken_in(&carried_out(&model, step))?
            {
                self.first_lapse.get_or_insert((number, denial));
                put_off.insert(number);
                continue;
            }
            carry_out(&mut model, step);
            order.push(number);
        }
        while !put_off.is_empty() {
            let Some(next) = self.next_safe(&model, &put_off)? else {
                return Ok(None);
            };
            put_off.remove(&next);
            carry_out(&mut model, &self.steps[next]);
            order.push(next);
        }
        Ok(Some(order))
    }

    fn next_safe(
        &mut self,
        model: &Model,
        put_off: &BTreeSet<usize>,
    ) -> Result<Option<usize>, Untried> {
        for &number in put_off {
            let step = &self.steps[number];
            let is_ready = !step.depends_on.iter().any(|it| put_off.contains(it));
            if is_ready && (!can_open(step) || self.broken_in(&carried_out(model, step))?.is_none())
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}

/// Warns if one of `denials` may lapse between two steps, and returns the waits that would prevent it.
pub(super) fn keep_denials(
    plan: &mut Plan,
    snapshot: &Snapshot,
    denials: &[&Expectation],
) -> Vec<Wait> {
    let relevant = |steps: &[Step]| -> Vec<usize> {
        let numbers = 0..steps.len();
        numbers
            .filter(|it| may_affect_traffic(&steps[*it]))
            .collect()
    };
    let Some(first) = denials.first().filter(|_| relevant(&plan.steps).len() > 1) else {
        return Vec::new();
    };
    let mut playthrough = Playthrough {
        steps: &plan.steps,
        snapshot,
        denials,
        trials: 0,
        first_lapse: None,
    };
    let outcome = playthrough.run();
    let hint = "To be sure, make the change in two applies: first what closes, then what opens.";
    let Some((number, denial)) = playthrough.first_lapse else {
        if outcome.is_err() {
            let message =
                "this plan is too large to check that each `deny` holds between its steps";
            let warning = Warning::new(WarningCode::ExpectationLapses, message, hint);
            plan.warnings.push(warning.at(&first.place));
        } else {
            run_in_turn(&mut plan.steps);
        }
        return Vec::new();
    };
    let message = format!(
        "for a moment after {}, `{}` is not kept from `{}`",
        plan.steps[number].title(),
        Printable(denial.from.first().map_or("", |end| &end.label)),
        Printable(denial.to.first().map_or("", |end| &end.label)),
    );
    let warning = Warning::new(WarningCode::ExpectationLapses, message, hint);
    plan.warnings.push(warning.at(&denial.place));
    let mut order = outcome.ok().flatten().unwrap_or_default();
    order.retain(|number| may_affect_traffic(&plan.steps[*number]));
    let waits = order.array_windows().map(|[first, later]| [later, first]);
    waits
        .map(|pair| pair.map(|it| plan.steps[*it].key()))
        .collect()
}

/// The order was tried step by step, so the steps that matter must not overtake each other.
fn run_in_turn(steps: &mut [Step]) {
    let checkpoints = checkpoints(steps);
    let mut earlier: Vec<usize> = Vec::new();
    let mut barrier = None;
    for (number, step) in steps.iter_mut().enumerate() {
        if !may_affect_traffic(step) {
            continue;
        }
        step.depends_on.extend(barrier);
        if checkpoints[number] || !can_open(step) {
            step.depends_on.append(&mut earlier);
            barrier = Some(number);
        } else {
            earlier.push(number);
        }
        step.depends_on.sort_unstable();
        step.depends_on.dedup();
    }
}
