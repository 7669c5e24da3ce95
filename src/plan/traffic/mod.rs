//! Adds to a rehearsed plan what it does to traffic, the findings that it brings, and the fate of its expectations.

mod order;
#[cfg(test)]
mod tests;

use foldhash::HashSet;

pub(super) use order::{Wait, add_waits};

use super::check::lints::placement;
use super::reads::traffic::{affects_traffic, wants_lines, with_expectations};
use super::{Goal, Options, Plan, Snapshot};
use crate::desired::Expectation;
use crate::error::{Code, Error, Hint, Warning, WarningCode};
use crate::flow::{Space, TooLarge};
use crate::model::Model;
use crate::net::Net;
use crate::traffic::{self, DHCP_MENUS, Finding, Line, Places, View};

/// All that was found in one space, which counts only if that has stayed within its budget.
#[derive(Default)]
struct Verdicts<'e> {
    lines: Vec<Line>,
    findings: Vec<Finding>,
    failures: Vec<Error>,
    /// The denials that hold before the plan and after it, and so must in between.
    lasting: Vec<&'e Expectation>,
}

/// Whether the error leaves the rehearsed router as the files mean it.
fn leaves_model_true(error: &Error) -> bool {
    matches!(
        error.code,
        Code::Lockout | Code::MassRemoval | Code::UndeclaredRows | Code::GuardFailed
    )
}

/// Returns an order in which no `deny` lapses between two steps, if the plan's own is not one.
pub(super) fn attach(
    plan: &mut Plan,
    goal: &Goal,
    snapshot: &Snapshot,
    after: &Model,
    options: &Options,
) -> Vec<Wait> {
    for step in &plan.steps {
        if let (Some(place), Some(_)) = (step.source(), &step.row.new) {
            plan.places.insert(&step.menu, step.row.id, place);
        }
    }
    if options.differences_only || !plan.errors().all(leaves_model_true) {
        return Vec::new();
    }
    let expectations = with_expectations(goal, options).map_or(&[][..], |it| &it.expect);
    let is_affected = affects_traffic(&plan.steps, &snapshot.model);
    let nets = [&snapshot.model, after].map(|model| Net::new(model, snapshot.source()));
    if wants_lines(options) {
        plan.traffic = Some(Vec::new());
        let mut written = plan.steps.iter().map(|step| step.menu.path.as_str());
        if is_affected || written.any(|path| DHCP_MENUS.contains(&path)) {
            let found = |net| Ok(traffic::suspicious_addresses(net, &plan.places));
            let new = newly_found(&nets, found).unwrap_or_default();
            plan.warnings.extend(new.iter().map(Finding::warning));
        }
    }
    let compares = is_affected && wants_lines(options);
    if !compares && expectations.is_empty() {
        return Vec::new();
    }
    let question = Question {
        expectations,
        is_affected,
        compares,
        places: &plan.places,
    };
    let verdicts = match question.answer(&nets) {
        Ok(verdicts) => verdicts,
        Err(too_large) => {
            give_up(plan, expectations, &too_large);
            return Vec::new();
        }
    };
    if compares {
        plan.affects_traffic = true;
        plan.traffic = Some(verdicts.lines);
        warn_of_findings(plan, &verdicts.findings, after);
    }
    plan.proved = expectations.len() - verdicts.failures.len();
    plan.problems.extend(verdicts.failures);
    if plan.would_fail() {
        return Vec::new();
    }
    order::keep_denials(plan, snapshot, &verdicts.lasting)
}

/// What `find` finds in the second of `both` and not in the first, which is looked at only if need be.
fn newly_found<'b, T>(
    [before, after]: &'b [T; 2],
    find: impl Fn(&'b T) -> Result<Vec<Finding>, TooLarge>,
) -> Result<Vec<Finding>, TooLarge> {
    let mut findings = find(after)?;
    if !findings.is_empty() {
        let old: HashSet<_> = find(before)?.iter().map(Finding::key).collect();
        findings.retain(|finding| !old.contains(&finding.key()));
    }
    Ok(findings)
}

struct Question<'q, 'e> {
    expectations: &'e [Expectation],
    /// Some step can change what becomes of a packet.
    is_affected: bool,
    /// The lines and the findings are wanted.
    compares: bool,
    places: &'q Places,
}

impl<'e> Question<'_, 'e> {
    fn answer<'a>(&self, [before, after]: &'a [Net<'a>; 2]) -> Result<Verdicts<'e>, TooLarge> {
        let space = Space::new(&[before, after]);
        let after = View::new(after, &space)?;
        let mut verdicts = Verdicts::default();
        for expectation in self.expectations {
            match traffic::judge(&after, expectation, self.places) {
                Ok(()) if expectation.forbids() => verdicts.lasting.push(expectation),
                Ok(()) => {}
                Err(error) => verdicts.failures.push(error),
            }
        }
        if self.compares || (self.is_affected && !verdicts.lasting.is_empty()) {
            let views = [View::new(before, &space)?, after];
            let [before, after] = &views;
            let held = |it: &&Expectation| traffic::judge(before, it, self.places).is_ok();
            verdicts.lasting.retain(held);
            if self.compares {
                verdicts.lines = traffic::changes(before, after, self.places);
                let find = |view| traffic::findings(view, self.places);
                verdicts.findings = newly_found(&views, find)?;
            }
        } else {
            verdicts.lasting.clear();
        }
        space.check()?;
        Ok(verdicts)
    }
}

/// A plan goes on without its lines, but not without its proofs.
fn give_up(plan: &mut Plan, expectations: &[Expectation], cause: &TooLarge) {
    plan.traffic = None;
    let Some(first) = expectations.first() else {
        let message = format!("what this plan does to traffic is not known: {cause}");
        let hint = "Read its steps with that in mind.";
        plan.warnings
            .push(Warning::new(WarningCode::TrafficUnknown, message, hint));
        return;
    };
    let message = format!("the expectations cannot be proved: {cause}");
    let error = Error::hinted(Code::ExpectationUnsure, message, Hint::SettleExpectation);
    plan.problems.push(error.at(&first.place));
}

fn warn_of_findings(plan: &mut Plan, findings: &[Finding], after: &Model) {
    let mut budget = placement::MOST_HINTS;
    for finding in findings {
        let mut warning = finding.warning();
        let (id, _) = finding.subject;
        if finding.code == WarningCode::DeadRule {
            plan.dead_rules.push(id);
        }
        // A rule that is new has not been given a place, so the remedy is to give it one.
        if let (Some(rule), Some(table)) = (&finding.shadowed_by, after.table(&finding.menu))
            && id.is_planned()
            && rule.menu == finding.menu
            && budget > 0
        {
            budget -= 1;
            warning.hint = placement::hint(table, &rule.row.fields);
        }
        plan.warnings.push(warning);
    }
}
