//! Adds to a rehearsed plan what it does to traffic, the findings that it brings, and the fate of its expectations.

mod order;
#[cfg(test)]
mod tests;
mod unfollowed;

use std::cell::OnceCell;

use foldhash::HashSet;

pub(super) use order::{Wait, add_waits};

use super::check::lints::placement;
use super::reads::traffic::{affects_traffic, wants_lines, with_expectations};
use super::{Goal, Options, Plan, Snapshot};
use crate::desired::Expectation;
use crate::error::{Code, Error, Hint, Warning, WarningCode};
use crate::flow::{Space, TooLarge};
use crate::model::{Id, Model};
use crate::net::Net;
use crate::traffic::{self, DHCP_MENUS, Finding, Line, Places, View};

/// Lines are worked out for each pair of interfaces. With more than these, that takes seconds.
const MOST_INTERFACES: usize = 250;

/// What becomes of the expectations.
#[derive(Default)]
struct Proofs<'e> {
    failures: Vec<Error>,
    /// In a plan that leaves steps out, those that did not hold before it either.
    postponed: Vec<Warning>,
    /// The denials that hold before the plan and after it, and so must in between.
    lasting: Vec<&'e Expectation>,
}

/// Whether the error leaves the rehearsed router as the files mean it.
fn leaves_model_true(error: &Error) -> bool {
    matches!(error.code, Code::MassRemoval | Code::UndeclaredRows)
}

/// What a plan does to traffic. The fields are those of a [`Plan`].
#[derive(Default)]
pub(super) struct Study<'e> {
    traffic: Option<Vec<Line>>,
    affects_traffic: bool,
    proved: usize,
    dead_rules: Vec<Id>,
    warnings: Vec<Warning>,
    problems: Vec<Error>,
    /// As in [`Proofs::lasting`].
    lasting: Vec<&'e Expectation>,
}

impl Study<'_> {
    /// Returns an order in which no `deny` lapses between two steps, if the plan's own is not one.
    pub fn attach(self, plan: &mut Plan, snapshot: &Snapshot) -> Vec<Wait> {
        plan.traffic = self.traffic;
        plan.affects_traffic = self.affects_traffic;
        plan.proved = self.proved;
        plan.dead_rules = self.dead_rules;
        plan.warnings.extend(self.warnings);
        plan.problems.extend(self.problems);
        if self.lasting.is_empty() || plan.would_fail() {
            return Vec::new();
        }
        order::keep_denials(plan, snapshot, &self.lasting)
    }
}

/// Adds where the files declare the rows that the steps write.
pub(super) fn note_places(plan: &mut Plan) {
    for step in &plan.steps {
        if let (Some(place), Some(_)) = (step.source(), &step.row.new) {
            plan.places.insert(&step.menu, step.row.id, place);
        }
    }
}

/// Compares the router with what it is `after` the rehearsed plan, and proves the goal's expectations.
pub(super) fn study<'e>(
    plan: &Plan,
    goal: &'e Goal,
    snapshot: &Snapshot,
    after: &Model,
    options: &Options,
) -> Study<'e> {
    let mut study = Study::default();
    if options.differences_only || !plan.errors().all(leaves_model_true) {
        return study;
    }
    let expectations = with_expectations(goal, options).map_or(&[][..], |it| &it.expect);
    let is_affected = affects_traffic(&plan.steps, &snapshot.model);
    let nets = [&snapshot.model, after].map(|model| Net::new(model, snapshot.source()));
    let mut compares = false;
    if wants_lines(options) {
        let lines = unfollowed::lines(&plan.steps);
        study.affects_traffic = !lines.is_empty();
        study.traffic = Some(lines);
        let mut written = plan.steps.iter().map(|step| step.menu.path.as_str());
        if is_affected || written.any(|path| DHCP_MENUS.contains(&path)) {
            let found = |net| Ok(traffic::suspicious_addresses(net, &plan.places));
            let new = newly_found(&nets, found).unwrap_or_default();
            study.warnings.extend(new.iter().map(Finding::warning));
        }
        if is_affected && nets.iter().any(has_too_many_interfaces) {
            let cause = format!("the router has more than {MOST_INTERFACES} routed interfaces");
            leave_out_lines(&mut study, &cause);
        } else {
            compares = is_affected;
        }
    }
    if !compares && expectations.is_empty() {
        return study;
    }
    let space = Space::new(&[&nets[0], &nets[1]]);
    let views = Views {
        nets: &nets,
        space: &space,
        made: Default::default(),
    };
    // The proofs come first, so that they stand even if the lines then take the space past its budget.
    let proofs = prove(&views, expectations, is_affected, plan);
    if compares {
        match compare(&views, &plan.places, options) {
            Ok((lines, findings)) => {
                study.affects_traffic = true;
                study.traffic.get_or_insert_default().extend(lines);
                warn_of_findings(&mut study, &findings, after);
            }
            Err(too_large) => leave_out_lines(&mut study, &too_large.to_string()),
        }
    }
    match proofs {
        Ok(proofs) => {
            study.proved = expectations.len() - proofs.failures.len() - proofs.postponed.len();
            study.warnings.extend(proofs.postponed);
            study.problems = proofs.failures;
            study.lasting = proofs.lasting;
        }
        Err(too_large) => {
            let message = format!("the expectations cannot be proved: {too_large}");
            let error = Error::hinted(Code::ExpectationUnsure, message, Hint::SettleExpectation);
            let first = expectations.first().map(|it| &it.place);
            study.problems.push(error.at(first));
        }
    }
    study
}

/// The dynamic ones do not count, since all clients of one kind are one zone.
fn has_too_many_interfaces(net: &Net) -> bool {
    let routed = net.interfaces().iter().filter(|it| it.is_routed());
    routed
        .filter(|it| !it.row.fields.is_true("dynamic"))
        .count()
        > MOST_INTERFACES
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

/// The router before the plan and after it, each followed when it is first asked for.
struct Views<'v, 'a> {
    nets: &'a [Net<'a>; 2],
    space: &'v Space,
    made: [OnceCell<Result<View<'a>, TooLarge>>; 2],
}

impl<'a> Views<'_, 'a> {
    fn get(&self, side: usize) -> Result<&View<'a>, TooLarge> {
        let view = self.made[side].get_or_init(|| View::with_strays(&self.nets[side], self.space));
        view.as_ref().map_err(|too_large| *too_large)
    }

    fn before(&self) -> Result<&View<'a>, TooLarge> {
        self.get(0)
    }

    fn after(&self) -> Result<&View<'a>, TooLarge> {
        self.get(1)
    }
}

/// `is_affected` says that some step can change what becomes of a packet.
fn prove<'e>(
    views: &Views,
    expectations: &'e [Expectation],
    is_affected: bool,
    plan: &Plan,
) -> Result<Proofs<'e>, TooLarge> {
    let places = &plan.places;
    let mut proofs = Proofs::default();
    for expectation in expectations {
        if let Err(error) = traffic::judge(views.after()?, expectation, places) {
            if plan.left_out > 0 && failed_before(views.before()?, expectation, &error, places) {
                proofs.postponed.push(postponed(error));
            } else {
                proofs.failures.push(error);
            }
        } else if is_affected
            && expectation.forbids()
            && traffic::judge(views.before()?, expectation, places).is_ok()
        {
            proofs.lasting.push(expectation);
        }
    }
    views.space.check()?;
    Ok(proofs)
}

/// Whether the expectation fared no better before the plan than after it, where it fails with `error`.
fn failed_before(before: &View, expectation: &Expectation, error: &Error, places: &Places) -> bool {
    match traffic::judge(before, expectation, places) {
        Ok(()) => false,
        Err(earlier) if earlier.code == Code::ExpectationUnsure => error.code == earlier.code,
        // A name that the plan brings in is no excuse for the packets that it lets through.
        Err(earlier) if earlier.code == Code::MissingReference && expectation.forbids() => {
            error.code == earlier.code
        }
        Err(_) => true,
    }
}

fn postponed(error: Error) -> Warning {
    Warning {
        hint: "This expectation did not hold before the plan either, and may need the steps in other menus.".into(),
        ..error.into()
    }
}

/// The lines of the plan, and the findings that it brings.
fn compare(
    views: &Views,
    places: &Places,
    options: &Options,
) -> Result<(Vec<Line>, Vec<Finding>), TooLarge> {
    let both @ [before, after] = [views.before()?, views.after()?];
    let lines = traffic::changes(before, after, places, !options.no_examples);
    let findings = newly_found(&both, |view| traffic::findings(view, places))?;
    views.space.check()?;
    Ok((lines, findings))
}

/// A plan goes on without its lines, but not without its proofs.
fn leave_out_lines(study: &mut Study, cause: &str) {
    study.traffic = None;
    study.affects_traffic = false;
    let message = format!("what this plan does to traffic is not known: {cause}");
    let hint = "Read its steps with that in mind.";
    study
        .warnings
        .push(Warning::new(WarningCode::TrafficUnknown, message, hint));
}

fn warn_of_findings(study: &mut Study, findings: &[Finding], after: &Model) {
    let mut budget = placement::MOST_HINTS;
    for finding in traffic::folded(findings) {
        let mut warning = finding.warning();
        let (id, _) = finding.subject;
        if finding.code == WarningCode::DeadRule {
            study.dead_rules.push(id);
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
        study.warnings.push(warning);
    }
}
