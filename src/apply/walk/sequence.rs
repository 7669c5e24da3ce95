//! Sends stages with nothing to do between them in as few round trips as their order allows.
//!
//! A stage waits for the one before it, and a step for the rows that it names. Sent as requests, each such wait is a round
//! trip. A script does the waiting on the router, so a *sequence* of stages goes as one where that saves any. A step that
//! cannot be in a script, such as one with a secret, is a request beside it:
//!
//! ```text
//! round 1   add wireguard (secret)   script: add bridge, add vlan, add pool
//! round 2                            script: add peer, add address, add rule, add rule, ...
//! ```
//!
//! Before a login, the router must be given a moment for the last step near the management path to take effect. The *head*
//! of the sequence ends with that step, and what can go into the *tail* is written during the wait.
//!
//! A step that may cut us off is never in a sequence, since a login must follow it.

use foldhash::{HashMap, HashSet};

use super::batch::{self, BULK, Batch, SMALLEST};
use crate::catalog::MenuTrait;
use crate::lockout::Impact;
use crate::plan::{Phase, Plan, Stage, Step, StepId, Verb, may_affect_traffic, sent};
use crate::rsc::LONGEST_SCRIPT;

/// At the 50 ms that a slow router takes for a write, a script ends well within its timeout.
const MOST_STEPS: usize = 250;

/// Fewer steps than this take less time than the further request that they would cost.
const SHORTEST_TAIL: usize = 20;

/// Requests that may overlap, as far as their steps' dependencies allow. Rounds never do.
pub(super) type Round = Vec<Batch>;

/// The steps of one stage that are to be sent, in order.
type Steps = Vec<StepId>;

/// The rounds that send `stages`, where `window` requests can be under way at once.
///
/// With `spares_tail`, the last steps go apart if they are far from the management path. The router then works on them
/// during the wait that comes before a login.
pub(super) fn rounds(
    plan: &Plan,
    stages: &[&Stage],
    window: usize,
    spares_tail: bool,
) -> Vec<Round> {
    let mut head = runnable(plan, stages);
    let mut tail = Vec::new();
    if spares_tail {
        tail = split_off_tail(plan, &mut head);
    }
    if tail.is_empty() {
        return in_rounds(plan, &head, window);
    }
    let mut inert = Steps::new();
    if !plan.is_chained() && tail.iter().all(|stage| may_be_passed(plan, stage)) {
        inert = take_inert(plan, &mut head);
    }
    let mut rounds = in_rounds(plan, &head, window);
    let (aside, waiting) = ready_during(plan, inert, rounds.last());
    tail.insert(0, waiting);
    let mut later = in_rounds(plan, &tail, window).into_iter();
    // The router works on the steps aside while its reply to the head travels, and the tail comes back.
    if let Some(last) = rounds.last_mut()
        && !aside.is_empty()
    {
        let follows = last.len();
        last.push(Batch {
            is_aside: true,
            ..Batch::script(aside)
        });
        for batch in later.next().into_iter().flatten() {
            last.push(Batch { follows, ..batch });
        }
    }
    rounds.extend(later);
    rounds
}

/// Whether `stages` go as plain requests, all at once.
pub(super) fn is_one_trip(plan: &Plan, stages: &[&Stage], window: usize) -> bool {
    let stages = runnable(plan, stages);
    if stages.iter().map(Vec::len).sum::<usize>() > window {
        return false;
    }
    let rounds = in_rounds(plan, &stages, window);
    let is_plain = |batch: &Batch| !batch.is_script && batch.procedure(&plan.steps).is_none();
    rounds.iter().flatten().all(is_plain) && round_trips(plan, &rounds, window) == 1
}

fn runnable(plan: &Plan, stages: &[&Stage]) -> Vec<Steps> {
    let is_runnable = |id: &StepId| plan.steps[*id].writes() && plan.steps[*id].error.is_none();
    stages
        .iter()
        .map(|stage| stage.steps().filter(is_runnable).collect())
        .collect()
}

fn in_rounds(plan: &Plan, stages: &[Steps], window: usize) -> Vec<Round> {
    let mut rounds = Vec::new();
    // A bulk keeps the router busy with several requests at a time, which one script after another would not.
    for group in stages.chunk_by(|a, b| a.len() < BULK && b.len() < BULK) {
        rounds.extend(fewest_trips(plan, group, window));
    }
    rounds.retain(|round| !round.is_empty());
    rounds
}

fn fewest_trips(plan: &Plan, stages: &[Steps], window: usize) -> Vec<Round> {
    let plain: Vec<Round> = stages.iter().map(|it| batch::divide(plan, it)).collect();
    let steps: usize = stages.iter().map(Vec::len).sum();
    let is_bulk = stages.iter().any(|stage| stage.len() >= BULK);
    if steps < SMALLEST || is_bulk || !plan.can_read_script_output() {
        return plain;
    }
    let scripted = with_scripts(plan, stages);
    if round_trips(plan, &scripted, window) < round_trips(plan, &plain, window) {
        scripted
    } else {
        plain
    }
}

fn round_trips(plan: &Plan, rounds: &[Round], window: usize) -> usize {
    let mut trips = 0;
    for round in rounds {
        let mut queue = batch::queue(plan, round);
        loop {
            let together: Vec<usize> = std::iter::from_fn(|| queue.take()).take(window).collect();
            if together.is_empty() {
                break;
            }
            for number in together {
                queue.finish(number);
            }
            trips += 1;
        }
    }
    trips
}

/// Takes the steps behind the last one that is near the management path out of `stages`, if they are worth it.
/// Those of its own stage count too, unless a near step waits for them.
fn split_off_tail(plan: &Plan, stages: &mut Vec<Steps>) -> Vec<Steps> {
    let is_near = |id: &StepId| plan.steps[*id].access.impact > Impact::None;
    let Some(last) = stages.iter().rposition(|stage| stage.iter().any(is_near)) else {
        return Vec::new();
    };
    let mut awaited: HashSet<usize> = HashSet::default();
    let (mut head, mut far) = (Steps::new(), Steps::new());
    for id in stages[last].iter().rev() {
        let keeps_its_turn = plan.is_chained() && !head.is_empty();
        if is_near(id) || awaited.contains(&id.0) || keeps_its_turn {
            awaited.extend(&plan.steps[*id].depends_on);
            head.push(*id);
        } else {
            far.push(*id);
        }
    }
    let later: usize = stages[last + 1..].iter().map(Vec::len).sum();
    if far.len() + later < SHORTEST_TAIL {
        return Vec::new();
    }
    head.reverse();
    far.reverse();
    let mut tail = vec![far];
    tail.extend(stages.drain(last + 1..));
    stages[last] = head;
    tail
}

/// Takes the *inert* steps out of `stages`: new rows that no packet meets and that no other step there waits for, such as
/// DNS names.
fn take_inert(plan: &Plan, stages: &mut [Steps]) -> Steps {
    let mut inert = Steps::new();
    let mut awaited: HashSet<usize> = HashSet::default();
    for stage in stages.iter_mut().rev() {
        let mut staying = Steps::new();
        for &id in stage.iter().rev() {
            let step = &plan.steps[id];
            let is_inert = step.verb == Verb::Create
                && step.access.impact == Impact::None
                && !may_affect_traffic(step)
                && !step.menu.holds_rules()
                && length_in_script(step).is_some();
            if is_inert && !awaited.contains(&id.0) {
                inert.push(id);
            } else {
                awaited.extend(&step.depends_on);
                staying.push(id);
            }
        }
        staying.reverse();
        *stage = staying;
        if !may_be_passed(plan, stage) {
            break;
        }
    }
    inert.reverse();
    inert
}

/// Whether inert steps of an earlier stage may run after this one. Not if it takes away what they may replace, nor if it
/// has rules that may name them in plain text, as a routing filter names a list of communities.
fn may_be_passed(plan: &Plan, stage: &Steps) -> bool {
    stage.iter().map(|id| &plan.steps[*id]).all(|step| {
        if step.menu.holds_rules() {
            may_affect_traffic(step)
        } else {
            Phase::of_step(step) == Phase::Make
        }
    })
}

/// Divides `inert` into one script that can run beside `round`, and the steps that must wait for that round.
fn ready_during(plan: &Plan, inert: Steps, round: Option<&Round>) -> (Steps, Steps) {
    let Some(round) = round.filter(|_| plan.can_read_script_output()) else {
        return (Steps::new(), inert);
    };
    let steps = round.iter().flat_map(|batch| &batch.steps);
    let mut unfinished: HashSet<usize> = steps.map(|id| id.0).collect();
    let (mut aside, mut waiting) = (Draft::default(), Steps::new());
    for id in inert {
        let step = &plan.steps[id];
        let is_ready = !step.depends_on.iter().any(|it| unfinished.contains(it));
        if !is_ready || !length_in_script(step).is_some_and(|length| aside.take(id, length)) {
            unfinished.insert(id.0);
            waiting.push(id);
        }
    }
    (aside.script, waiting)
}

/// The bytes that the step takes in a script; `None` if it goes as a request of its own.
fn length_in_script(step: &Step) -> Option<usize> {
    // A script runs with our account's rights. And how the console spells the values of an unknown menu is not known.
    if step.changes_our_account() || step.menu.is(MenuTrait::Inspected) {
        return None;
    }
    sent::length(step).filter(|length| *length <= LONGEST_SCRIPT)
}

/// A round while it is being filled.
#[derive(Default)]
struct Draft {
    script: Steps,
    length: usize,
    requests: Steps,
}

/// Where a step has been put.
#[derive(Clone, Copy)]
struct Place {
    round: usize,
    is_in_script: bool,
}

/// Puts each step into the earliest round in which all that it waits for is done, or earlier in the same script.
fn with_scripts(plan: &Plan, stages: &[Steps]) -> Vec<Round> {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut places: HashMap<usize, Place> = HashMap::default();
    let mut previous: Option<usize> = None;
    for stage in stages {
        // A stage waits for all of the last round, and only a script can go on where another has ended.
        let next_round = drafts.len();
        let can_go_on = drafts.last().is_some_and(|last| last.requests.is_empty());
        for &id in stage {
            let step = &plan.steps[id];
            let length = length_in_script(step);
            let is_in_script = length.is_some();
            let mut round = if is_in_script && can_go_on {
                next_round - 1
            } else {
                next_round
            };
            let in_turn = previous.filter(|_| plan.is_chained());
            for earlier in step.depends_on.iter().chain(&in_turn) {
                match places.get(earlier) {
                    Some(place) if place.is_in_script && is_in_script => {
                        round = round.max(place.round)
                    }
                    Some(place) => round = round.max(place.round + 1),
                    None => {}
                }
            }
            let round = put(&mut drafts, round, id, length);
            places.insert(
                id.0,
                Place {
                    round,
                    is_in_script,
                },
            );
            previous = Some(id.0);
        }
    }
    drafts.into_iter().map(Draft::into_round).collect()
}

/// Adds the step to the first round from `round` on that has room for it, and returns that round.
fn put(drafts: &mut Vec<Draft>, mut round: usize, id: StepId, length: Option<usize>) -> usize {
    loop {
        if round == drafts.len() {
            drafts.push(Draft::default());
        }
        let draft = &mut drafts[round];
        let Some(length) = length else {
            draft.requests.push(id);
            return round;
        };
        if draft.take(id, length) {
            return round;
        }
        round += 1;
    }
}

impl Draft {
    /// Adds the step to the script, if that has room for it.
    fn take(&mut self, id: StepId, length: usize) -> bool {
        let has_room = self.script.len() < MOST_STEPS && self.length + length <= LONGEST_SCRIPT;
        if has_room {
            self.script.push(id);
            self.length += length;
        }
        has_room
    }

    fn into_round(self) -> Round {
        let mut round = Round::new();
        for id in self.requests {
            round.push(Batch::command(vec![id]));
        }
        match self.script.len() {
            0 => {}
            1 => round.push(Batch::command(self.script)),
            _ => round.push(Batch::script(self.script)),
        }
        round
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::{Task, testing};

    fn stages(plan: &Plan) -> Vec<&Stage> {
        let mut stages = Vec::new();
        for task in &plan.schedule.tasks {
            if let Task::Stage(stage) = task {
                stages.push(stage);
            }
        }
        stages
    }

    /// Rounds apart by `|`, and in each a script as `[steps]` and any other request as its number of steps.
    fn shape(plan: &Plan, spares_tail: bool) -> String {
        let mut words = Vec::new();
        for round in rounds(plan, &stages(plan), 64, spares_tail) {
            for batch in round {
                let steps = batch.steps.len();
                words.push(if batch.is_script {
                    format!("[{steps}]")
                } else {
                    steps.to_string()
                });
            }
            words.push("|".into());
        }
        words.join(" ")
    }

    fn rows(menu: &str, count: usize, row: impl Fn(usize) -> String) -> String {
        let rows: Vec<String> = (1..=count).map(|n| format!("{{{}}}", row(n))).collect();
        format!("{menu}: [{}]\n", rows.join(", "))
    }

    fn pools(count: usize) -> String {
        rows("/ip/pool", count, |n| {
            format!("name: p{n}, ranges: 10.0.{}.{}", n / 200, n % 200)
        })
    }

    fn rules(menu: &str, chain: &str, count: usize) -> String {
        rows(menu, count, |n| {
            format!("chain: {chain}, protocol: tcp, dst-port: {n}")
        })
    }

    #[test]
    fn stages_become_scripts_only_where_that_saves_round_trips() {
        let filter = |count| rules("/ip/firewall/filter", "forward", count);
        let tunnel = "/interface/wireguard: [{name: wg, private-key: a2V5}]
/ip/address: [{address: 10.9.0.1/24, interface: wg}]\n";
        let cases = [
            // Too few to be worth it, and many that can go side by side.
            (pools(2) + &filter(2), "1 1 | 1 1 |"),
            (pools(8), "1 1 1 1 1 1 1 1 |"),
            (pools(4) + &filter(4), "[8] |"),
            (pools(200) + &filter(100), "[250] | [50] |"),
            // The key is a request of its own, and the address waits for it.
            (pools(4) + tunnel + &filter(4), "1 [4] | [5] |"),
            (
                pools(500) + &filter(8),
                "[100] [100] [100] [100] [100] | [8] |",
            ),
        ];
        for (state, expected) in cases {
            assert_eq!(
                shape(&testing::plan("", &state), false),
                expected,
                "{state}"
            );
        }
    }

    #[test]
    fn steps_far_from_the_management_path_go_last_if_a_login_follows() {
        let state = pools(8)
            + &rules("/ip/firewall/filter", "forward", 20)
            + &rules("/ip/firewall/raw", "prerouting", 2);
        let mut plan = testing::plan("", &state);
        plan.steps.last_mut().unwrap().access.impact = Impact::Indirect;
        assert_eq!(shape(&plan, false), "[30] |");
        // The pools are inert, so they run beside the two rules of the head. The tail waits for those alone.
        assert_eq!(shape(&plan, true), "1 1 [8] [20] |");
        let [round] = &rounds(&plan, &stages(&plan), 64, true)[..] else {
            panic!("one round");
        };
        assert_eq!(
            Vec::from_iter(round.iter().map(|it| it.follows)),
            [0, 0, 0, 2]
        );
    }

    #[test]
    fn a_step_is_not_inert_if_packets_or_later_rules_may_meet_it() {
        let firewall = rules("/ip/firewall/filter", "forward", 20)
            + &rules("/ip/firewall/raw", "prerouting", 8);
        let entries = rows("/ip/firewall/address-list", 8, |n| {
            format!("list: a, address: 192.0.2.{n}")
        });
        let routing = "/routing/filter/rule: [{chain: in, rule: accept}]\n";
        for (state, expected) in [
            (pools(8) + &firewall, "[8] [8] [20] |"),
            (entries + &firewall, "[16] | [20] |"),
            (pools(8) + routing + &firewall, "[16] | 1 [20] |"),
        ] {
            let mut plan = testing::plan("", &state);
            for step in &mut plan.steps {
                if step.menu.path == "/ip/firewall/raw" {
                    step.access.impact = Impact::Indirect;
                }
            }
            assert_eq!(shape(&plan, true), expected, "{state}");
        }
    }
}
