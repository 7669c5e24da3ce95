//! The stages and the schedule, from steps that a letter each describes.

use super::{Schedule, Task, graph, order};
use crate::catalog;
use crate::lockout::{Impact, Reachability};
use crate::model::{Fields, Id};
use crate::plan::{GuardMode, GuardScript, Sequencing, Step, StepId, testing};

/// `.` is far from the management path, `d` touches it, `r` endangers it, `s` is a switch on it, and `c` sets
/// the clock.
fn step(letter: char) -> Step {
    let (path, fields) = match letter {
        'c' => ("/system/clock", Fields::default()),
        's' => ("/interface/bridge", [("vlan-filtering", "yes")].into()),
        _ => ("/ip/pool", Fields::default()),
    };
    let mut step = Step::create(catalog::menu(path).unwrap(), Id::NONE, fields);
    if matches!(letter, 'd' | 'r' | 's') {
        step.access.impact = Impact::Direct;
    }
    if letter == 'r' {
        step.access.risk = Some(Reachability::Maybe("a doubt".into()));
    }
    step
}

fn guard(covered: &[usize], has_scheduler: bool) -> GuardScript {
    GuardScript {
        has_script_output: true,
        parts: Vec::new(),
        steps: covered.to_vec(),
        has_scheduler,
        policy: None,
    }
}

fn schedule(letters: &str, guard: Option<&GuardScript>, mode: GuardMode) -> Schedule {
    let steps: Vec<Step> = letters.chars().map(step).collect();
    let ids: Vec<StepId> = (0..steps.len()).map(StepId).collect();
    let graph = graph::chained(&steps);
    let (steps, stages) = order::arrange(steps, &ids, &graph, Sequencing::Chained);
    let options = crate::plan::Options {
        guard: mode,
        ..Default::default()
    };
    Schedule::new(&steps, &stages, guard, &options)
}

#[test]
fn the_guard_is_armed_and_confirmed_around_the_steps_that_it_covers() {
    let cases: &[(&str, &[usize], &str)] = &[
        ("", &[], ""),
        ("...", &[], "..."),
        ("..r..", &[2], "Arm .. r CheckAccess Confirm .."),
        ("s.", &[0], "Arm s CheckAccess Confirm ."),
        // A stage is cut where the guard's part ends.
        ("d...", &[0, 1], "Arm d CheckAccessIfMoving . Confirm .."),
        (".c.r", &[3], ". c Arm . r CheckAccess Confirm"),
        (
            "r.r",
            &[0],
            "Arm r CheckAccess Confirm . r CheckAccess Confirm",
        ),
        // With no guard, a login must still work.
        (".d.", &[], ". d CheckAccessIfMoving Confirm ."),
    ];
    for (letters, covered, expected) in cases {
        let guard = (!covered.is_empty()).then(|| guard(covered, true));
        let mut words = Vec::new();
        for task in schedule(letters, guard.as_ref(), GuardMode::Auto).tasks {
            words.push(match task {
                Task::Stage(stage) => letters[stage.0].to_owned(),
                other => format!("{other:?}"),
            });
        }
        assert_eq!(words.join(" "), *expected, "{letters}");
    }
}

#[test]
fn only_a_background_job_that_nothing_relies_on_may_be_refused() {
    for (letters, has_scheduler, mode, expected) in [
        ("d", true, GuardMode::Auto, true),
        ("d", false, GuardMode::Always, true),
        ("r", false, GuardMode::Auto, true),
        ("d", false, GuardMode::Auto, false),
    ] {
        let schedule = schedule(letters, Some(&guard(&[0], has_scheduler)), mode);
        assert_eq!(schedule.needs_guard, expected, "{letters} {mode:?}");
    }
}

#[test]
fn each_phase_is_a_stage_and_dependencies_go_by_final_numbers() {
    let plan = testing::plan(
        "/ip/pool: [{name: old, ranges: 10.0.0.1}]",
        "prune: true
/ip/pool: []
/ip/firewall/filter: [{chain: input, action: accept}, {chain: forward, action: accept}]
/interface/bridge/port: [{bridge: lan, interface: ether2}]
/interface/bridge: [{name: lan}]",
    );
    let stages = [0..2, 2..4, 4..5].map(|steps| Task::Stage(super::Stage(steps)));
    assert_eq!(plan.schedule.tasks, stages);
    let dependencies: Vec<&[usize]> = plan.steps.iter().map(|step| &step.depends_on[..]).collect();
    assert_eq!(dependencies, [&[][..], &[0], &[], &[2], &[]]);
}
