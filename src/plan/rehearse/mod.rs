//! Runs the steps on the model, which fixes their order and finds those that would fail.
//!
//! A *trial* asks the model what a step would do, and changes nothing. A step whose trial would endanger the
//! management path is *set aside* while any other can go first. So a rule that drops everything waits for the one
//! that accepts our connection, wherever the files have them. When only such steps are left, they may be
//! the start of a [`cut_over`].

mod certificates;
mod cut_over;
pub mod policies;
mod precedent;
pub mod refusals;

use std::sync::Arc;

use super::report::view::describe;
use super::schedule::graph::{self, Edge, Graph};
use super::schedule::{Phase, ReadyQueue, Stage, order, waits_for_checks};
use super::step::CutOver;
use super::{Goal, GuardMode, Options, Plan, Sequencing, Snapshot, Step, StepId, Verb};
use crate::catalog::{MenuTrait, USERS};
use crate::error::{Code, Error, Warning};
use crate::lockout::{Impact, ManagementPath, Reachability};
use crate::model::{Id, Model, Prepared};
use cut_over::{Finding, Search};
use precedent::Precedents;

/// Each takes a search of a whole menu, and nobody reads more.
const MOST_SUGGESTIONS: usize = 100;

pub(super) struct Rehearsed {
    /// The router as the steps leave it.
    pub after: Model,
    pub stages: Vec<Stage>,
}

struct Rehearsal<'a> {
    snapshot: &'a Snapshot,
    precedents: Precedents<'a>,
    options: &'a Options,
    sequencing: Sequencing,
    /// The router after the steps so far.
    model: Model,
    /// `None` if no step can concern it, or the plan will never be applied.
    path: Option<ManagementPath>,
    /// Whether the steps so far leave the router reachable.
    reachability: Reachability,
    warnings: Vec<Warning>,
    /// How many steps the model has objected to.
    refused: usize,
}

struct Trial {
    prepared: Prepared,
    impact: Impact,
    /// Judged only for a step that touches the management path.
    reachability: Option<Reachability>,
}

/// A step that waits because it would make the router less reachable, with the severity of that.
struct SetAside {
    id: StepId,
    harm: u8,
}

/// The steps that are still to run, and those that have.
struct Agenda {
    /// It may also hand out a step that has run ahead of its turn, in a cut-over.
    queue: ReadyQueue<StepId, Phase>,
    set_aside: Vec<SetAside>,
    is_done: Vec<bool>,
    order: Vec<StepId>,
}

impl Agenda {
    fn finish(&mut self, id: StepId, impact: Impact) {
        // The path has changed, so what endangered it may be safe now.
        if impact == Impact::Direct {
            for waiting in self.set_aside.drain(..) {
                self.queue.offer(waiting.id);
            }
        }
        self.is_done[id] = true;
        self.order.push(id);
        self.queue.finish(id);
    }
}

/// Puts the plan's steps in order, and fills in what each does and why it would fail.
pub(super) fn run(
    plan: &mut Plan,
    goal: &Goal,
    snapshot: &Snapshot,
    path: Option<ManagementPath>,
    options: &Options,
) -> Rehearsed {
    let mut steps = std::mem::take(&mut plan.steps);
    let mut rehearsal = Rehearsal {
        snapshot,
        precedents: Precedents::new(snapshot, goal),
        options,
        sequencing: plan.sequencing,
        model: snapshot.model.clone(),
        path,
        reachability: Reachability::Safe,
        warnings: Vec::new(),
        refused: 0,
    };
    let our_interfaces: Vec<Id> = steps
        .iter()
        .filter(|step| rehearsal.removes_our_interface(step))
        .map(|step| step.row.id)
        .collect();
    let mut graph = match plan.sequencing {
        Sequencing::Chained => graph::chained(&steps),
        Sequencing::Graph => {
            steps = rehearsal.disable_before_removing(steps);
            graph::build(&mut steps, &snapshot.model)
        }
    };
    if !options.checks.is_empty() {
        for (phase, step) in graph.phases.iter_mut().zip(&steps) {
            if *phase == Phase::Last && waits_for_checks(step) {
                *phase = Phase::AfterChecks;
            }
        }
    }
    let rehearsed = rehearsal.run_all(&mut steps, &graph);
    distrust_replacements(&mut steps, &our_interfaces, goal);
    certificates::refuse(&mut steps, goal, snapshot, &rehearsal.model);
    let (steps, stages) = order::arrange(steps, &rehearsed, &graph, plan.sequencing);
    plan.steps = steps;
    plan.warnings.append(&mut rehearsal.warnings);
    Rehearsed {
        after: rehearsal.model,
        stages,
    }
}

/// A plan may remove the interface that we come in on, and make another that only perhaps takes over. That is
/// nothing to try without being asked, so the removal counts as a sure lock-out.
fn distrust_replacements(steps: &mut [Step], our_interfaces: &[Id], goal: &Goal) {
    let risks = steps.iter().filter_map(|step| match &step.access.cut_over {
        Some(cut_over) => Some(&cut_over.outcome),
        None => step.access.risk.as_ref(),
    });
    let worst = risks.max_by_key(|risk| risk.severity());
    if !matches!(worst, Some(Reachability::Maybe(_))) {
        return;
    }
    for step in steps {
        // What takes over when a cut-over is rolled back is no guess: we came in that way before.
        let is_way_back = matches!(goal, Goal::Undo(_)) && step.is_cut_over();
        if removes_interface(step) && our_interfaces.contains(&step.row.id) && !is_way_back {
            let cause = "it is the management path, and what replaces it may not be";
            step.access.risk = Some(Reachability::Lost(cause.into()));
        }
    }
}

fn removes_interface(step: &Step) -> bool {
    step.verb == Verb::Remove && step.menu.is(MenuTrait::Interface)
}

/// Takes the least harmful of the steps that were set aside, once nothing is left that could make it safe.
/// What is ready in the last phases does not count: it must come after the confirmation.
fn take_unavoidable(
    set_aside: &mut Vec<SetAside>,
    queue: &ReadyQueue<StepId, Phase>,
) -> Option<StepId> {
    if queue.next_rank().is_some_and(|phase| phase < Phase::Last) {
        return None;
    }
    let least_harmful = (0..set_aside.len()).min_by_key(|index| set_aside[*index].harm)?;
    Some(set_aside.remove(least_harmful).id)
}

/// The title of the first step that `id` needs and that would fail.
fn failed_dependency(steps: &[Step], graph: &Graph, id: StepId) -> Option<String> {
    let failed = graph
        .earlier(id)
        .filter(|(first, edge)| **edge != Edge::Order && steps[*first].error.is_some())
        .map(|(first, _)| first)
        .min()?;
    Some(steps[failed].title())
}

impl Rehearsal<'_> {
    /// Carries out every step, and returns the order in which it did.
    fn run_all(&mut self, steps: &mut [Step], graph: &Graph) -> Vec<StepId> {
        let mut agenda = Agenda {
            queue: ReadyQueue::new(graph.phases.clone(), graph.pairs()),
            set_aside: Vec::new(),
            is_done: vec![false; steps.len()],
            order: Vec::with_capacity(steps.len()),
        };
        loop {
            if let Some(id) = take_unavoidable(&mut agenda.set_aside, &agenda.queue) {
                self.run_harmful(id, steps, graph, &mut agenda);
                continue;
            }
            let Some(id) = agenda.queue.take() else {
                return agenda.order;
            };
            if agenda.is_done[id] {
                continue;
            }
            let trial = self.try_out(&steps[id]);
            let verdict = trial.as_ref().and_then(|trial| trial.reachability.as_ref());
            let harm = verdict.map_or(0, Reachability::severity);
            if harm > self.reachability.severity() {
                agenda.set_aside.push(SetAside { id, harm });
            } else {
                self.run_step(id, trial, steps, graph, &mut agenda);
            }
        }
    }

    fn run_step(
        &mut self,
        id: StepId,
        trial: Option<Trial>,
        steps: &mut [Step],
        graph: &Graph,
        agenda: &mut Agenda,
    ) {
        if let Some(trial) = trial {
            let failed_dependency = failed_dependency(steps, graph, id);
            self.carry_out(&mut steps[id], trial, failed_dependency);
        } else {
            describe(&mut steps[id], &self.model, self.options);
        }
        agenda.finish(id, steps[id].access.impact);
    }

    /// Runs a step that harms the connection: in a cut-over if later steps mend that, and otherwise alone.
    fn run_harmful(&mut self, id: StepId, steps: &mut [Step], graph: &Graph, agenda: &mut Agenda) {
        let finding = self.find_cut_over(id, steps, graph, agenda);
        if let Finding::Steps(members) = &finding {
            return self.run_cut_over(members, steps, graph, agenda);
        }
        self.run_step(id, self.try_out(&steps[id]), steps, graph, agenda);
        if let Finding::Obstacle(why) = finding
            && let Some(Reachability::Lost(cause) | Reachability::Maybe(cause)) =
                &mut steps[id].access.risk
        {
            *cause += &format!("; later steps mend that, but are no cut-over, since {why}");
        }
    }

    /// A caller who chooses the order of the steps can choose one that avoids the cut, and gets no cut-over.
    fn find_cut_over(
        &self,
        first: StepId,
        steps: &[Step],
        graph: &Graph,
        agenda: &Agenda,
    ) -> Finding {
        let (Some(path), Sequencing::Graph) = (&self.path, self.sequencing) else {
            return Finding::Nothing;
        };
        if graph.phases[first] >= Phase::Last {
            return Finding::Nothing;
        }
        let mut queue = agenda.queue.clone();
        for waiting in &agenda.set_aside {
            queue.offer(waiting.id);
        }
        let search = Search {
            steps,
            graph,
            model: &self.model,
            path,
        };
        search.run(first, queue, &agenda.is_done)
    }

    fn run_cut_over(
        &mut self,
        members: &[StepId],
        steps: &mut [Step],
        graph: &Graph,
        agenda: &mut Agenda,
    ) {
        let mut cut = Reachability::Safe;
        for &id in members {
            self.run_step(id, self.try_out(&steps[id]), steps, graph, agenda);
            if self.reachability.severity() > cut.severity() {
                cut = self.reachability.clone();
            }
        }
        if let Some(path) = &mut self.path {
            self.reachability = path.judge(&self.model);
            path.advance(&self.model);
        }
        let (Reachability::Lost(cause) | Reachability::Maybe(cause)) = &cut else {
            return;
        };
        if matches!(self.reachability, Reachability::Lost(_)) {
            return;
        }
        // If the script stops halfway, any of its steps may be what keeps us out, and the guard must find its row.
        let doubt = Reachability::Maybe(cause.clone());
        let outcome = self.reachability.clone();
        let cut_over = Arc::new(CutOver { cut, outcome });
        for &id in members {
            let access = &mut steps[id].access;
            access.risk = (access.impact == Impact::Direct).then(|| doubt.clone());
            access.cut_over = Some(Arc::clone(&cut_over));
        }
    }

    /// The guard cannot bring back every row, such as one with a secret, but it can enable one. So where the
    /// management path may rest on such a row, it is disabled under the guard, and removed after the confirmation.
    fn disable_before_removing(&self, steps: Vec<Step>) -> Vec<Step> {
        let mut all = Vec::with_capacity(steps.len());
        for mut step in steps {
            if let Some(disable) = self.disabling_step(&step) {
                step.row.old.clone_from(&disable.row.new);
                all.push(disable);
            }
            all.push(step);
        }
        all
    }

    fn disabling_step(&self, removal: &Step) -> Option<Step> {
        let path = self.path.as_ref()?;
        let old = removal.row.old.as_ref()?;
        // The checks, too, must see the router without the row while the guard can still bring it back.
        let may_fail_checks = !self.options.checks.is_empty()
            && self.options.guard != GuardMode::Off
            && !removal.menu.is(MenuTrait::Harmless)
            && !removal.menu.path.starts_with(USERS);
        let is_needed = removal.verb == Verb::Remove
            && (removal.irreversible || removal.is_beyond_guard())
            && old.fields.is_enabled()
            && removal.menu.field("disabled").is_some()
            && (may_fail_checks
                || path.impact(&self.model, &removal.menu, Some(&old.fields), None)
                    >= Impact::Unmodelled);
        if !is_needed {
            return None;
        }
        let note = Some("until the apply is confirmed");
        Some(removal.side_update(old, [("disabled", "yes")].into(), Vec::new(), note))
    }

    fn removes_our_interface(&self, step: &Step) -> bool {
        removes_interface(step)
            && self.options.reconnect.is_none()
            && self
                .try_out(step)
                .is_some_and(|trial| matches!(trial.reachability, Some(Reachability::Lost(_))))
    }

    /// `None` for a step that writes nothing.
    fn try_out(&self, step: &Step) -> Option<Trial> {
        let mut prepared = step.tried_on(&self.model)?;
        prepared
            .refusals
            .retain(|refusal| !self.precedents.overrule(step, refusal));
        let mut impact = Impact::None;
        let mut reachability = None;
        // What a refused step would do to the management path is beside the point.
        if let Some(path) = &self.path
            && !prepared.refusals.iter().any(|refusal| refusal.sure)
        {
            impact = path.impact_of(&self.model, &step.menu, &prepared);
            if impact == Impact::Direct {
                let mut after = self.model.clone();
                after.commit(&prepared);
                reachability = Some(path.judge(&after));
            }
        }
        Some(Trial {
            prepared,
            impact,
            reachability,
        })
    }

    fn carry_out(&mut self, step: &mut Step, trial: Trial, failed_dependency: Option<String>) {
        step.row.old.clone_from(&trial.prepared.old);
        step.row.new.clone_from(&trial.prepared.new);
        step.access.impact = trial.impact;
        describe(step, &self.model, self.options);
        self.note_refusals(step, &trial.prepared);
        if step.error.is_none()
            && let Some(dependency) = failed_dependency
        {
            let message = format!("{} waits for {dependency}, which would fail", step.title());
            step.error = Some(
                Error::new(Code::DependencyFailed, message, "Fix that step.").at(step.source()),
            );
        }
        // In a graph, a failing step is carried out too, so that one mistake is reported once.
        if self.sequencing == Sequencing::Chained && step.error.is_some() {
            return;
        }
        self.model.commit(&trial.prepared);
        if let Some(now) = trial.reachability
            && let Some(path) = &mut self.path
        {
            path.advance(&self.model);
            step.access.risk = is_new_risk(&now, &self.reachability).then(|| now.clone());
            self.reachability = now;
        }
    }

    /// A sure refusal fails the step, and a doubtful one is a warning.
    fn note_refusals(&mut self, step: &mut Step, prepared: &Prepared) {
        if !prepared.refusals.is_empty() {
            self.refused += 1;
        }
        // Steps of a cycle run here in an order that cannot work, so what the model says of them means nothing.
        if step
            .error
            .as_ref()
            .is_some_and(|error| error.code == Code::DependencyCycle)
        {
            return;
        }
        let suggests = self.refused <= MOST_SUGGESTIONS;
        let (mut sure, doubtful) = refusals::of_step(
            step,
            prepared,
            &self.model,
            self.snapshot,
            &self.options.readable,
            suggests,
        );
        // A field whose secret is not set has been reported, and with its cause.
        let lacks_secret = |error: &Error| error.each().any(|it| it.code == Code::MissingSecret);
        if step.error.as_ref().is_some_and(lacks_secret) {
            sure.retain(|error| error.code != Code::MissingField);
        }
        self.warnings.extend(doubtful);
        step.error = Error::all(step.error.take().into_iter().chain(sure)).err();
    }
}

/// Whether things are worse than before, or in doubt for another reason.
fn is_new_risk(now: &Reachability, before: &Reachability) -> bool {
    match (now, before) {
        (Reachability::Maybe(new), Reachability::Maybe(old)) => new != old,
        _ => now.severity() > before.severity(),
    }
}
