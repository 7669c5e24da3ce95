//! Finds the steps that must run as one script, since the connection is down between them.
//!
//! Moving the address that we connect to from a bridge to a VLAN takes two steps, and either of them alone cuts us
//! off. Such steps are a *cut-over*. Rehearsal looks for one when only harmful steps are left:
//!
//! 1. It *looks ahead*: it runs the remaining steps on a copy of the router, until the connection is safe again.
//! 2. It leaves out each of those steps that the mending does not need. They run afterwards, as usual.
//!
//! The connection may never be safe again, but only in doubt, as when we do not know which bridge port is ours. Any
//! step that touches the management path may then be the one that mends it, so all of them are in the cut-over.

use foldhash::HashSet;

use crate::catalog::{INTERFACES, MenuTrait};
use crate::lockout::{self, Impact, ManagementPath, Reachability};
use crate::model::Model;
use crate::plan::schedule::graph::Graph;
use crate::plan::schedule::{Phase, ReadyQueue};
use crate::plan::scripts::sent;
use crate::plan::{Step, StepId};
use crate::rsc::LONGEST_SCRIPT;

/// Each try at leaving a step out runs all the others, so larger cut-overs are only trimmed roughly.
const MOST_TRIED: usize = 64;

pub(super) enum Finding {
    /// The steps of the cut-over, in order.
    Steps(Vec<StepId>),
    /// Later steps would mend the connection, but cannot be in one script. The text is a clause that says why.
    Obstacle(String),
    Nothing,
}

/// The router just before the step that harms the connection.
pub(super) struct Search<'a> {
    pub steps: &'a [Step],
    pub graph: &'a Graph,
    pub model: &'a Model,
    pub path: &'a ManagementPath,
}

/// The steps that were run on the copy, and how they left the connection.
struct Lookahead {
    steps: Vec<(StepId, Impact)>,
    outcome: Reachability,
    was_lost: bool,
}

/// Whether the step changes where our frames go, as opposed to what a rule or a service makes of them.
fn moves_the_path(step: &Step) -> bool {
    step.menu.path.starts_with(INTERFACES)
        || (lockout::can_readdress(&step.menu) && !step.menu.holds_rules())
}

impl Search<'_> {
    /// `first` is the harmful step, and `queue` has the others that are not `done`.
    pub fn run(&self, first: StepId, queue: ReadyQueue<StepId, Phase>, done: &[bool]) -> Finding {
        let ahead = self.look_ahead(first, queue, done);
        let is_mended = match ahead.outcome {
            Reachability::Safe => true,
            // Two doubtful rules are two doubts, and neither mends the other.
            Reachability::Maybe(_) => {
                ahead.was_lost
                    || ahead.steps.iter().any(|(id, impact)| {
                        *impact == Impact::Direct && moves_the_path(&self.steps[*id])
                    })
            }
            Reachability::Lost(_) => false,
        };
        if !is_mended || ahead.steps.len() < 2 {
            return Finding::Nothing;
        }
        let members = self.fewest(&ahead);
        match self.obstacle(&members) {
            Some(why) => Finding::Obstacle(why),
            None => Finding::Steps(members),
        }
    }

    fn look_ahead(
        &self,
        first: StepId,
        mut queue: ReadyQueue<StepId, Phase>,
        done: &[bool],
    ) -> Lookahead {
        let (mut model, mut path) = (self.model.clone(), self.path.clone());
        let mut ahead = Lookahead {
            steps: Vec::new(),
            outcome: Reachability::Safe,
            was_lost: false,
        };
        let mut last_direct = 0;
        let mut next = Some(first);
        while let Some(id) = next {
            let step = &self.steps[id];
            if !done[id] {
                let impact = match step.tried_on(&model) {
                    Some(prepared) => {
                        let old = prepared.old.as_ref().map(|row| &row.fields);
                        let new = prepared.new.as_ref().map(|row| &row.fields);
                        let impact = path.impact(&model, &step.menu, old, new);
                        model.commit(&prepared);
                        impact
                    }
                    None => Impact::None,
                };
                ahead.steps.push((id, impact));
                if impact == Impact::Direct {
                    last_direct = ahead.steps.len();
                    ahead.outcome = path.judge(&model);
                    ahead.was_lost |= matches!(ahead.outcome, Reachability::Lost(_));
                    if ahead.outcome == Reachability::Safe {
                        break;
                    }
                    path.advance(&model);
                }
                queue.finish(id);
            }
            // The last phases come after the confirmation, which needs the connection.
            next = match queue.next_rank() {
                Some(phase) if phase < Phase::Last => queue.take(),
                _ => None,
            };
        }
        ahead.steps.truncate(last_direct);
        ahead
    }

    /// The steps of the lookahead without those that can wait. The first one stays.
    fn fewest(&self, ahead: &Lookahead) -> Vec<StepId> {
        let is_safe = ahead.outcome == Reachability::Safe;
        let mut members: Vec<StepId> = ahead.steps.iter().map(|(id, _)| *id).collect();
        // Two doubts that read the same may differ for our own port, so a doubt keeps all that is near the path.
        let thresholds = if is_safe {
            &[Impact::Direct, Impact::Indirect][..]
        } else {
            &[Impact::Indirect]
        };
        for least in thresholds {
            let near = self.with_what_they_need(ahead, *least);
            if near.len() == members.len() || self.outcome_of(&near) == ahead.outcome {
                members = near;
                break;
            }
        }
        if !is_safe || members.len() > MOST_TRIED {
            return members;
        }
        for index in (1..members.len()).rev() {
            let mut others = members.clone();
            let id = others.remove(index);
            let is_needed = self.graph.later(id).any(|later| others.contains(&later));
            if !is_needed && self.outcome_of(&others) == Reachability::Safe {
                members = others;
            }
        }
        members
    }

    /// The steps with at least this impact, and those that they wait for.
    fn with_what_they_need(&self, ahead: &Lookahead, least: Impact) -> Vec<StepId> {
        let mut awaited: HashSet<StepId> = HashSet::default();
        let mut kept = Vec::new();
        for &(id, impact) in ahead.steps.iter().rev() {
            if impact >= least || awaited.contains(&id) {
                awaited.extend(self.graph.earlier(id).map(|(earlier, _)| earlier));
                kept.push(id);
            }
        }
        kept.reverse();
        kept
    }

    fn outcome_of(&self, members: &[StepId]) -> Reachability {
        let mut model = self.model.clone();
        for id in members {
            if let Some(prepared) = self.steps[*id].tried_on(&model) {
                model.commit(&prepared);
            }
        }
        self.path.judge(&model)
    }

    fn obstacle(&self, members: &[StepId]) -> Option<String> {
        /// What the apply adds to each step, to count those that are done.
        const COUNTING: usize = 16;
        let mut length = 0;
        for step in members.iter().map(|id| &self.steps[*id]) {
            let menu = &step.menu.path;
            if !step.writes() {
                continue;
            }
            if step.written().any(|(name, _)| step.is_secret(name)) {
                return Some(format!("one of them writes a secret to {menu}"));
            }
            match sent::length(step) {
                Some(own) if !step.menu.is(MenuTrait::SetsClock) => length += own + COUNTING,
                _ => return Some(format!("the one in {menu} cannot be in a script")),
            }
        }
        (length > LONGEST_SCRIPT).then(|| "they are too many for one script".to_owned())
    }
}
