//! Runs the steps on the model, which fixes their order and finds those that would fail.
//!
//! A step that would endanger the way in is set aside while any other can go first.

pub mod refusals;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::report::view::describe;
use super::schedule::graph::{Edge, Graph, Phase};
use super::{Options, Plan, Snapshot, Step, Verb};
use crate::base::text::Text;
use crate::catalog::MenuTrait;
use crate::error::{Code, Error, Warning};
use crate::lockout::{Impact, ManagementPath, Reachability};
use crate::model::{Fields, Id, Model, Prepared};

/// Each takes a search of a whole menu, and nobody reads more.
const MOST_SUGGESTIONS: usize = 100;

struct Rehearsal<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    model: Model,
    way_in: Option<ManagementPath>,
    standing: Reachability,
    warnings: Vec<Warning>,
    /// The steps so far that the model has objected to.
    refused: usize,
}

struct Trial {
    prepared: Prepared,
    concern: Impact,
    verdict: Option<Reachability>,
}

/// Puts the plan's steps in order, and returns the router as it would be afterwards.
pub(super) fn run(
    plan: &mut Plan,
    snapshot: &Snapshot,
    way_in: Option<ManagementPath>,
    options: &Options,
) -> Model {
    let mut steps = std::mem::take(&mut plan.steps);
    let mut rehearsal = Rehearsal {
        snapshot,
        options,
        model: snapshot.model.clone(),
        way_in,
        standing: Reachability::Safe,
        warnings: Vec::new(),
        refused: 0,
    };
    let carriers: Vec<Id> = steps
        .iter()
        .filter(|step| rehearsal.removes_our_interface(step))
        .map(|step| step.row.id)
        .collect();
    let graph = if plan.is_chained() {
        Graph::chained(&steps)
    } else {
        let mut staged = Vec::with_capacity(steps.len());
        staged.extend(
            steps
                .into_iter()
                .flat_map(|step| rehearsal.disable_before_removing(step))
                .flatten(),
        );
        steps = staged;
        Graph::build(&mut steps, &snapshot.model)
    };

    let mut waiting: Vec<usize> = (0..steps.len())
        .map(|at| graph.earlier(at).count())
        .collect();
    let entry = |at: usize| Reverse((graph.phases[at], at));
    let mut ready: BinaryHeap<_> = (0..steps.len())
        .filter(|at| waiting[*at] == 0)
        .map(entry)
        .collect();
    let mut set_aside: Vec<(u8, usize)> = Vec::new();
    let mut order = Vec::with_capacity(steps.len());
    loop {
        let has_better = ready
            .peek()
            .is_some_and(|Reverse((phase, _))| *phase < Phase::Last);
        let least_harmful = (0..set_aside.len())
            .filter(|_| !has_better)
            .min_by_key(|index| set_aside[*index].0);
        let is_forced = least_harmful.is_some();
        let next = least_harmful
            .map(|index| set_aside.remove(index).1)
            .or_else(|| ready.pop().map(|Reverse((_, at))| at));
        let Some(at) = next else { break };
        let trial = rehearsal.try_out(&steps[at]);
        let harm = trial
            .as_ref()
            .and_then(|trial| trial.verdict.as_ref())
            .map_or(0, Reachability::severity);
        if harm > rehearsal.standing.severity() && !is_forced {
            set_aside.push((harm, at));
            continue;
        }
        let failed = graph
            .earlier(at)
            .filter(|(first, edge)| **edge != Edge::Order && steps[*first].error.is_some())
            .map(|(first, _)| first)
            .min();
        let blocker = failed.map(|first| steps[first].title());
        rehearsal.carry_out(&mut steps[at], trial, blocker, plan.is_chained());
        if steps[at].access.impact == Impact::Direct {
            ready.extend(set_aside.drain(..).map(|(_, at)| entry(at)));
        }
        order.push(at);
        for later in graph.later(at) {
            waiting[later] -= 1;
            if waiting[later] == 0 {
                ready.push(entry(later));
            }
        }
    }
    // Even where its replacement may take over in time, that is nothing to try without being asked.
    if !steps
        .iter()
        .any(|step| matches!(step.access.risk, Some(Reachability::Lost(_))))
        && steps.iter().any(|step| step.access.risk.is_some())
    {
        for step in steps.iter_mut().filter(|step| {
            step.verb == Verb::Remove
                && step.menu.is(MenuTrait::Interface)
                && carriers.contains(&step.row.id)
        }) {
            step.access.risk = Some(Reachability::Lost(
                "it is the management path, and what replaces it may not be".into(),
            ));
        }
    }
    plan.steps = in_order(steps, &order, &graph, plan.is_chained());
    plan.warnings.append(&mut rehearsal.warnings);
    rehearsal.model
}

/// Numbers the steps as rehearsed, and divides them into stages.
fn in_order(steps: Vec<Step>, order: &[usize], graph: &Graph, is_chained: bool) -> Vec<Step> {
    let mut steps: Vec<Option<Step>> = steps.into_iter().map(Some).collect();
    let (changes, idle): (Vec<usize>, Vec<usize>) = order
        .iter()
        .partition(|at| is_chained || steps[**at].as_ref().is_some_and(Step::is_change));
    let mut number = vec![0; steps.len()];
    changes
        .iter()
        .chain(&idle)
        .enumerate()
        .for_each(|(new, old)| number[*old] = new);
    let (mut stage, mut previous): (usize, Option<(Phase, bool)>) = (0, None);
    let (mut last_at_anchor, mut renamed_by) =
        (HashMap::default(), HashMap::<Text, usize>::default());
    let mut ordered = Vec::with_capacity(steps.len());
    for at in changes.into_iter().chain(idle) {
        let Some(mut step) = steps[at].take() else {
            continue;
        };
        // The way in was judged with a touching step running alone.
        let is_alone = step.access.impact == Impact::Direct
            || is_chained && step.menu.is(MenuTrait::SetsClock);
        stage +=
            usize::from(previous.is_some_and(|(phase, was_alone)| {
                phase != graph.phases[at] || was_alone || is_alone
            }));
        (step.stage, previous) = (stage, Some((graph.phases[at], is_alone)));
        step.depends_on = graph.earlier(at).map(|(first, _)| number[first]).collect();
        // Other chains too arrive at a shared anchor in turn, so that the table reads like the file.
        step.depends_on.extend(step.anchor().and_then(|anchor| {
            last_at_anchor.insert((step.menu.path.clone(), anchor), number[at])
        }));
        // The undo record has the old value under the names of this moment, so those must be real by then.
        let old = step
            .row
            .old
            .iter()
            .flat_map(|old| old.fields.iter())
            .filter(|(name, _)| !renamed_by.is_empty() && step.lets_go_of(name));
        let names = old
            .filter_map(|(name, text)| Some(step.menu.field(name)?.names(text)))
            .flatten();
        let renames: Vec<usize> = names
            .filter_map(|name| renamed_by.get(name).copied())
            .collect();
        step.depends_on.extend(renames);
        if let (Some(_), Some(new)) = step.names() {
            renamed_by.insert(new.clone(), number[at]);
        }
        step.depends_on.sort_unstable();
        step.depends_on.dedup();
        ordered.push(step);
    }
    ordered
}

impl Rehearsal<'_> {
    /// The guard cannot bring back every row, such as one with a secret. It can enable one.
    fn disable_before_removing(&self, mut step: Step) -> [Option<Step>; 2] {
        let is_needed = |old: &Fields| {
            let touches = |way_in: &ManagementPath| {
                way_in.concern(&self.model, &step.menu, Some(old), None) >= Impact::Unmodelled
            };
            (step.irreversible || step.is_beyond_guard())
                && old.is_enabled()
                && step.menu.field("disabled").is_some()
                && self.way_in.as_ref().is_some_and(touches)
        };
        let Some(old) = step
            .row
            .old
            .clone()
            .filter(|old| step.verb == Verb::Remove && is_needed(&old.fields))
        else {
            return [Some(step), None];
        };
        let disable = step.side_update(
            &old,
            [("disabled", "yes")].into(),
            Vec::new(),
            Some("until the apply is confirmed"),
        );
        step.row.old.clone_from(&disable.row.new);
        [Some(disable), Some(step)]
    }

    fn removes_our_interface(&self, step: &Step) -> bool {
        let is_candidate = step.verb == Verb::Remove
            && step.menu.is(MenuTrait::Interface)
            && self.options.reconnect.is_none();
        is_candidate
            && self
                .try_out(step)
                .is_some_and(|trial| matches!(trial.verdict, Some(Reachability::Lost(_))))
    }

    fn try_out(&self, step: &Step) -> Option<Trial> {
        let prepared =
            self.model
                .prepare(self.model.table(&step.menu.path)?, step.op()?, step.row.id);
        let [old, new] =
            [&prepared.old, &prepared.new].map(|row| row.as_ref().map(|row| &row.fields));
        // What a refused step would do to the way in is beside the point.
        let way_in = self
            .way_in
            .as_ref()
            .filter(|_| !prepared.refusals.iter().any(|refusal| refusal.sure));
        let concern = way_in.map_or(Impact::None, |way_in| {
            way_in.concern(&self.model, &step.menu, old, new)
        });
        let verdict = way_in.filter(|_| concern == Impact::Direct).map(|way_in| {
            let mut after = self.model.clone();
            after.commit(&prepared);
            way_in.judge(&after)
        });
        Some(Trial {
            prepared,
            concern,
            verdict,
        })
    }

    fn carry_out(
        &mut self,
        step: &mut Step,
        trial: Option<Trial>,
        blocker: Option<String>,
        is_chained: bool,
    ) {
        let Some(Trial {
            prepared,
            concern,
            verdict,
        }) = trial
        else {
            return describe(step, &self.model, self.options);
        };
        (step.row.old, step.row.new, step.access.impact) =
            (prepared.old.clone(), prepared.new.clone(), concern);
        describe(step, &self.model, self.options);
        self.refused += usize::from(!prepared.refusals.is_empty());
        let (sure, doubtful) = refusals::of_step(
            step,
            &prepared,
            &self.model,
            self.snapshot,
            self.refused <= MOST_SUGGESTIONS,
        );
        // Steps of a cycle run here in an order that cannot work, so what the model says of them means nothing.
        let is_in_cycle = step
            .error
            .as_ref()
            .is_some_and(|error| error.code == Code::DependencyCycle);
        let (sure, doubtful) = if is_in_cycle {
            Default::default()
        } else {
            (sure, doubtful)
        };
        self.warnings
            .extend(doubtful.into_iter().map(Warning::from));
        step.error = Error::all(step.error.take().into_iter().chain(sure))
            .err()
            .or_else(|| {
                let message = format!("{} waits for {}, which would fail", step.title(), blocker?);
                Some(
                    Error::new(Code::DependencyFailed, message, "Fix that step.").at(step.source()),
                )
            });
        // Elsewhere a failing step is carried out too, so that one mistake is reported once.
        if is_chained && step.error.is_some() {
            return;
        }
        self.model.commit(&prepared);
        if let (Some(verdict), Some(way_in)) = (verdict, &mut self.way_in) {
            way_in.advance(&self.model);
            let is_news = verdict.severity() > self.standing.severity()
                || matches!((&verdict, &self.standing), (Reachability::Maybe(new), Reachability::Maybe(old)) if new != old);
            step.access.risk = is_news.then(|| verdict.clone());
            self.standing = verdict;
        }
    }
}
