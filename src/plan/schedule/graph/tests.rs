//! Each pass on a few steps, and the whole graph on those that wait for each other.

use super::*;
use crate::plan::reads::needs;
use crate::plan::{Goal, Options, Role, diff, testing};

/// The steps from `seed` to `state` before rehearsal, and the router that they start from.
fn raw_steps(seed: &str, state: &str) -> (Vec<Step>, Model) {
    let goal = testing::state(state);
    let Goal::State(desired) = &goal else {
        unreachable!()
    };
    let mut snapshot = testing::snapshot(testing::model(seed));
    loop {
        let options = Options::default();
        match needs::for_goal(&goal, &snapshot, &options)
            .and_then(|()| diff::steps(desired, &snapshot, &options))
        {
            Ok(plan) => return (plan.steps, snapshot.model),
            Err(needs) => {
                for need in needs {
                    snapshot.assume(need);
                }
            }
        }
    }
}

/// Such as `Create lan`: the verb, and the row's comment or name.
fn name(step: &Step) -> String {
    let row = &step
        .row
        .old
        .as_ref()
        .or(step.row.new.as_ref())
        .unwrap()
        .fields;
    let label = row.get("comment").or(row.get("name")).unwrap();
    format!("{:?} {label}", step.verb)
}

fn edges(graph: &Graph, steps: &[Step]) -> Vec<String> {
    let mut lines: Vec<String> = graph
        .pairs()
        .map(|(first, then)| format!("{} -> {}", name(&steps[first]), name(&steps[then])))
        .collect();
    lines.sort();
    lines
}

fn check_pass(pass: fn(&mut Graph, &[Step]), cases: &[(&str, &str, &[&str])]) {
    for (seed, state, expected) in cases {
        let (steps, _) = raw_steps(seed, state);
        assert!(steps.len() > 1, "{state}");
        let mut graph = Graph::unlinked(steps.len());
        pass(&mut graph, &steps);
        assert_eq!(edges(&graph, &steps), *expected, "{state}");
    }
}

const LAN: &str = "/interface/bridge: [{name: lan}]";
const LAN_WITH_PORT: &str = "/interface/bridge: [{name: lan}]
/interface/bridge/port: [{bridge: lan, interface: ether2, comment: port}]";
const POOLS: &str =
    "/ip/pool: [{name: a, ranges: 10.0.0.1-10.0.0.9}, {name: b, ranges: 10.0.1.1-10.0.1.9}]";

#[test]
fn steps_on_one_row_keep_their_order() {
    let (mut steps, _) = raw_steps(POOLS, "prune: true\n/ip/pool: []");
    let row = steps[0].row.old.clone().unwrap();
    let update = steps[0].side_update(&row, [("comment", "x")].into(), Vec::new(), None);
    steps.insert(0, update);
    let mut graph = Graph::unlinked(steps.len());
    same_row(&mut graph, &steps);
    assert_eq!(graph.pairs().collect::<Vec<_>>(), [(StepId(0), StepId(1))]);
}

#[test]
fn a_referent_is_made_first_and_removed_last() {
    check_pass(
        references::link,
        &[
            ("", LAN_WITH_PORT, &["Create lan -> Create port"]),
            (
                LAN_WITH_PORT,
                "prune: true\n/interface/bridge: []\n/interface/bridge/port: []",
                &["Remove port -> Remove lan"],
            ),
            (
                LAN,
                "/interface/bridge: [{name: lan, vlan-filtering: yes}]
/interface/bridge/port: [{bridge: lan, interface: ether2, comment: port}]",
                &["Create port -> Update lan"],
            ),
            ("", POOLS, &[]),
        ],
    );
}

#[test]
fn a_unique_value_is_freed_before_it_is_taken() {
    check_pass(
        unique::link,
        &[
            (
                LAN,
                "prune: true\n/interface/bridge: []\n/interface/vlan: [{name: lan, interface: ether2, vlan-id: 5}]",
                &["Remove lan -> Create lan"],
            ),
            (
                LAN,
                "prune: true\n/interface/bridge: [{name: other, mtu: 1400}]",
                &[],
            ),
        ],
    );
}

#[test]
fn rules_of_one_chain_arrive_in_order() {
    check_pass(
        anchors::link,
        &[(
            "",
            "/ip/firewall/filter:
  - {chain: input, action: accept, comment: a}
  - {chain: forward, action: accept, comment: other}
  - {chain: input, action: drop, comment: b}",
            &["Create a -> Create b"],
        )],
    );
}

#[test]
fn a_step_has_its_own_phase_unless_an_earlier_one_waits_for_it() {
    const RULE: &str = "/ip/firewall/filter: [{chain: input, action: drop, comment: rule}]";
    let cases: &[(&str, &str, &[Phase])] = &[
        ("", LAN, &[Phase::Make]),
        ("", RULE, &[Phase::MakeRules]),
        (
            RULE,
            "prune: true\n/ip/firewall/filter: []",
            &[Phase::BreakRules],
        ),
        (LAN, "prune: true\n/interface/bridge: []", &[Phase::Break]),
        (
            LAN,
            "/interface/bridge: [{name: lan, disabled: yes}]",
            &[Phase::Break],
        ),
        (
            LAN,
            "/interface/bridge: [{name: lan, vlan-filtering: yes}]",
            &[Phase::SwitchOn],
        ),
        (
            "/interface/bridge: [{name: lan, vlan-filtering: yes}]",
            "/interface/bridge: [{name: lan, vlan-filtering: no}]",
            &[Phase::SwitchOff],
        ),
        (
            "",
            "/system/clock: {time-zone-name: Europe/Riga}",
            &[Phase::Last],
        ),
        (
            LAN,
            "prune: true\n/interface/bridge: []\n/interface/vlan: [{name: lan, interface: ether2, vlan-id: 5}]",
            &[Phase::Make, Phase::Make],
        ),
    ];
    for (seed, state, expected) in cases {
        let (mut steps, model) = raw_steps(seed, state);
        assert_eq!(build(&mut steps, &model).phases, *expected, "{state}");
    }
}

#[test]
fn a_swap_goes_through_a_spare_value_that_no_row_holds() {
    let swap = "/interface/ethernet: [{default-name: ether2, name: ether3}, {default-name: ether3, name: ether2}]";
    let left_parked = "/interface/bridge: [{name: swap-2}]";
    for (seed, spare) in [("", "swap-2"), (left_parked, "swap-3")] {
        let plan = testing::plan(seed, swap);
        assert!(!plan.would_fail(), "{:?}", testing::lines(&plan));
        let names: Vec<String> = plan
            .steps
            .iter()
            .map(|step| step.names().1.unwrap().to_string())
            .collect();
        assert_eq!(names, [spare, "ether2", "ether3"]);
        assert_eq!(plan.steps[0].role, Role::Parking);
    }
}

#[test]
fn a_cycle_with_no_way_around_fails_its_steps() {
    let state = "/interface/vlan: [{name: a, interface: b, vlan-id: 1}, {name: b, interface: a, vlan-id: 2}]";
    assert_eq!(
        testing::lines(&testing::plan("", state)),
        ["DEPENDENCY_CYCLE"; 2]
    );
}

#[test]
fn a_row_listed_above_one_that_it_needs_arrives_later_and_goes_before_it() {
    let state = "/queue/simple:
  - {name: child, target: 10.0.0.1/32, parent: top}
  - {name: top, target: 10.0.0.0/24}";
    let (mut steps, model) = raw_steps("", state);
    let graph = build(&mut steps, &model);
    assert_eq!(graph.sorted().unwrap(), [StepId(1), StepId(0)]);
    assert_eq!(steps[0].anchor(), Some(Some(steps[1].row.id)));
}
