//! The result of planning: the steps, and what was found about them as a whole.

use serde::{Deserialize, Serialize};

use super::guard::GuardScript;
use super::schedule::Schedule;
use super::step::{Difference, Step, Verb};
use crate::base::text::Name;
use crate::catalog::Field;
use crate::desired::Check;
use crate::error::{Error, Warning, WarningCode};
use crate::model::{Id, Model, Op};
use crate::traffic::{Line, Places};

/// The steps that would bring one router to a goal, rehearsed and in order.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// In the order in which they would run. A step's id is its index.
    pub steps: Vec<Step>,
    /// Declared rows that are already as declared.
    pub unchanged: usize,
    /// Rows in the declared menus that no file declares and that stay.
    pub unmanaged: usize,
    /// Steps that are not in the plan, since they lie outside the chosen menus.
    pub left_out: usize,
    /// For drift: the menus that `own` could take, and that the files neither own nor declare.
    pub menus_not_checked: usize,
    /// What stops the plan without belonging to one step.
    pub problems: Vec<Error>,
    /// What does not stop the plan, but should be read.
    pub warnings: Vec<Warning>,
    /// What the router runs by itself unless the apply is confirmed.
    pub guard_script: Option<GuardScript>,
    /// What must work afterwards, or else the apply is undone.
    pub(crate) checks: Vec<Check>,
    /// The guard of an earlier, unfinished apply is still armed.
    pub has_pending_guard: bool,
    /// What the plan does to new connections. `None` if that was not worked out.
    pub traffic: Option<Vec<Line>>,
    /// Some step can change what becomes of a packet, so no lines in `traffic` is worth saying.
    pub(crate) affects_traffic: bool,
    /// How many expectations hold after the plan.
    pub proved: usize,
    /// Where the files declare the rules and the addresses.
    pub(crate) places: Places,
    /// The rules that the plan would leave without a packet.
    pub(crate) dead_rules: Vec<Id>,
    /// The release that the router runs. `None` if it could not be planned.
    pub(crate) version: Option<crate::catalog::Version>,
    /// The plan or its undo as a RouterOS script, if the options ask for one and nothing would fail.
    pub script: Option<String>,
    /// Who chose the order of the steps.
    pub(crate) sequencing: Sequencing,
    /// What an apply of this plan does, in order.
    pub(crate) schedule: Schedule,
    /// The router as rehearsal left it, where there are steps.
    pub(crate) after: Option<Model>,
}

/// Who decides the order of a plan's steps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sequencing {
    /// The planner does, by what each step needs. Independent steps may overlap.
    #[default]
    Graph,
    /// The caller does, as over MCP. The steps keep their numbers and run strictly in turn, and one that
    /// would fail does not fail those behind it in a plan.
    Chained,
}

/// Steps by what they do. One that would fail counts only as that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Rows to add.
    pub create: usize,
    /// Rows to change.
    pub update: usize,
    /// Rules to move.
    #[serde(rename = "move")]
    pub moves: usize,
    /// Rows to remove.
    pub remove: usize,
    /// Steps of any kind that would fail.
    pub would_fail: usize,
}

/// A plan in numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// The steps that change something, or would fail.
    #[serde(flatten)]
    pub steps: Counts,
    /// As in [`Plan::unchanged`].
    pub unchanged: usize,
    /// As in [`Plan::unmanaged`].
    pub unmanaged: usize,
    /// As in [`Plan::left_out`].
    #[serde(default, rename = "leftOut", skip_serializing_if = "is_zero")]
    pub left_out: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Counts {
    /// Adds one step to the count for its kind.
    pub(crate) fn count(&mut self, step: &Step) {
        if step.error.is_some() {
            self.would_fail += 1;
        } else if step.writes() {
            match step.verb {
                Verb::Create => self.create += 1,
                Verb::Update => self.update += 1,
                Verb::Move => self.moves += 1,
                Verb::Remove => self.remove += 1,
            }
        }
    }
}

impl Plan {
    /// Whether the caller chose the order of the steps.
    pub(crate) fn is_chained(&self) -> bool {
        self.sequencing == Sequencing::Chained
    }

    /// Whether the router's release can tell us what a script printed.
    pub(crate) fn can_read_script_output(&self) -> bool {
        self.after
            .as_ref()
            .is_some_and(|after| after.version >= crate::catalog::Version::SCRIPT_OUTPUT)
    }

    /// Whether any step writes, or would fail.
    pub fn has_changes(&self) -> bool {
        self.steps.iter().any(Step::is_change)
    }

    /// Whether an apply has anything to do. A guard left by a dead apply must be dealt with too.
    pub(crate) fn needs_apply(&self) -> bool {
        self.has_changes() || self.has_pending_guard
    }

    pub(crate) fn note_pending_guard(&mut self) {
        let message = "another apply has armed the guard and not confirmed it, so some of what this plan saw may be reverted";
        let hint =
            "If that apply is dead, the next one deals with its guard first, and plans again.";
        self.warnings
            .push(Warning::new(WarningCode::GuardPending, message, hint));
        self.has_pending_guard = true;
    }

    /// How badly the worst step endangers our connection.
    pub(crate) fn risk(&self) -> u8 {
        let risks = self.steps.iter().filter_map(|it| it.access.risk.as_ref());
        risks.map(|risk| risk.severity()).max().unwrap_or(0)
    }

    /// Everything that stops the plan.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.problems
            .iter()
            .chain(self.steps.iter().filter_map(|step| step.error.as_ref()))
    }

    /// Whether anything stops the plan.
    pub fn would_fail(&self) -> bool {
        self.errors().next().is_some()
    }

    /// The plan in numbers.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary {
            unchanged: self.unchanged,
            unmanaged: self.unmanaged,
            left_out: self.left_out,
            ..Summary::default()
        };
        for step in &self.steps {
            summary.steps.count(step);
        }
        summary
    }
}

/// The writes of a plan, and the values that they replace.
///
/// It holds the secrets that are written, so it can be neither printed nor stored. Even a hash of it
/// would let a weak password be guessed. A saved plan is therefore compared by what it shows.
#[derive(PartialEq)]
pub struct PlanDigest(Vec<StepDigest>);

#[derive(PartialEq)]
struct StepDigest {
    menu: Name,
    op: Option<Op>,
    diff: Vec<Difference>,
    would_fail: bool,
}

impl Plan {
    /// Equal for two plans that would send the same writes over the same values.
    pub(crate) fn digest(&self) -> PlanDigest {
        let changes = self.steps.iter().filter(|step| step.is_change());
        PlanDigest(changes.map(StepDigest::new).collect())
    }
}

impl StepDigest {
    fn new(step: &Step) -> Self {
        // The clock and a countdown move by themselves. What is written to them is in the op.
        let mut diff = step.view.diff.clone();
        diff.retain(|field| {
            !step
                .menu
                .field(&field.property)
                .is_some_and(Field::is_volatile)
        });
        Self {
            menu: step.menu.path.clone(),
            op: step.op().cloned(),
            diff,
            would_fail: step.error.is_some(),
        }
    }
}
