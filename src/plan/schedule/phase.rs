//! The order that is wise where no dependency dictates one: make before break.

use crate::catalog::{MenuTrait, Trait};
use crate::plan::{Step, Verb};

/// In the order in which they run. A *switch* is a field that puts other rows in force, such as `vlan-filtering`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    SwitchOff,
    Make,
    /// After the address lists and marks that rules name as plain text.
    MakeRules,
    Move,
    BreakRules,
    Break,
    SwitchOn,
    /// What the guard cannot take back, and what would upset its timer.
    Last,
    /// What is held back from `Last` until the checks have passed, in a plan that has some.
    AfterChecks,
    /// After everything that could still fail and be undone.
    Irreversible,
}

impl Phase {
    /// The phase that the step would have if no other waited for it.
    pub fn of_step(step: &Step) -> Self {
        if step.irreversible {
            return Self::Irreversible;
        }
        if step.is_beyond_guard() || step.menu.is(MenuTrait::SetsClock) {
            return Self::Last;
        }
        let breaks = match step.verb {
            Verb::Create => false,
            Verb::Remove => true,
            Verb::Move => return Self::Move,
            Verb::Update => {
                let switch = step
                    .written()
                    .find(|(name, _)| step.menu.field_is(name, Trait::Switch));
                match switch {
                    Some((_, text)) if text == "no" => return Self::SwitchOff,
                    Some(_) => return Self::SwitchOn,
                    None => step
                        .written()
                        .any(|(name, text)| name == "disabled" && text == "yes"),
                }
            }
        };
        match (breaks, step.menu.holds_rules()) {
            (false, false) => Self::Make,
            (false, true) => Self::MakeRules,
            (true, true) => Self::BreakRules,
            (true, false) => Self::Break,
        }
    }
}
