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
//! A step that may cut us off is never in a sequence, since a login must follow it.

use foldhash::{HashMap, HashSet};

use super::batch::{self, BULK, Batch, SMALLEST};
use crate::catalog::{GROUPS, MenuTrait, USERS};
use crate::lockout::Impact;
use crate::plan::{Plan, Stage, Step, StepId, sent};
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
    let is_runnable = |id: &StepId| plan.steps[*id].writes() && plan.steps[*id].error.is_none();
    let mut stages: Vec<Steps> = stages
        .iter()
        .map(|stage| stage.steps().filter(is_runnable).collect())
        .collect();
    let tail = if spares_tail {
        split_off_tail(plan, &mut stages)
    } else {
        Vec::new()
    };
    let mut rounds = Vec::new();
    for part in [stages, tail] {
        // A bulk keeps the router busy with several requests at a time, which one script after another would not.
        for group in part.chunk_by(|a, b| a.len() < BULK && b.len() < BULK) {
            rounds.extend(fewest_trips(plan, group, window));
        }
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

/// The bytes that the step takes in a script; `None` if it goes as a request of its own.
fn length_in_script(step: &Step) -> Option<usize> {
    // A script runs with our account's rights. And how the console spells the values of an unknown menu is not known.
    let is_our_account =
        step.access.impact == Impact::Direct && matches!(step.menu.path.as_str(), USERS | GROUPS);
    if is_our_account || step.menu.is(MenuTrait::Inspected) {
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
        if draft.script.len() < MOST_STEPS && draft.length + length <= LONGEST_SCRIPT {
            draft.script.push(id);
            draft.length += length;
            return round;
        }
        round += 1;
    }
}

impl Draft {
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

    /// Rounds apart by `|`, and in each a script as `[steps]` and any other request as its number of steps.
    fn shape(plan: &Plan, spares_tail: bool) -> String {
        let mut stages = Vec::new();
        for task in &plan.schedule.tasks {
            if let Task::Stage(stage) = task {
                stages.push(stage);
            }
        }
        let mut words = Vec::new();
        for round in rounds(plan, &stages, 64, spares_tail) {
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
        assert_eq!(shape(&plan, true), "[10] | [20] |");
    }
}
