//! In every menu of the catalog, a habit that the catalog does not know does no harm. `SEEDS=20` tries more.
//!
//! The lab respells, completes and hides random fields. An apply is then either undone or kept with
//! its warnings, a second one adds no row, and a rollback leaves the rows as they were shown before.

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::every_menu::{chosen_fields, declared_rows, live_rows, seed, written};
use super::rig::{ROUTER, Rig, TRANSPORTS, at_login, blank, kill_at, lines};
use crate::apply::{Report, Status};
use crate::base::text::{Name, Text};
use crate::catalog::{self, Menu};
use crate::lab::{self, Effect, Lockout};
use crate::plan::GuardMode;

/// What a trial came to.
#[derive(Debug, PartialEq)]
enum Seen {
    /// The plan failed or was empty, or no written field had a habit.
    Nothing,
    Kept,
    Undone,
    /// The apply was killed, and the guard has fired.
    Killed,
}

/// What the static rows show, in any order.
fn shown(rig: &Rig, menu: &Menu) -> Vec<Vec<(Name, Text)>> {
    let mut rows = Vec::new();
    for row in rig.lab.rows(&menu.path) {
        if row.is_temporary() || row.is_routers_own() {
            continue;
        }
        let mut values: Vec<_> = row
            .settings(menu)
            .map(|(name, _)| (name.clone(), row.canonical(menu, name)))
            .collect();
        values.sort();
        rows.push(values);
    }
    rows.sort();
    rows
}

fn has_warning(report: &Report, code: &str) -> bool {
    report
        .all_warnings()
        .any(|warning| warning.code.as_str() == code)
}

/// A router with odd habits and random rows, and a state that changes those.
async fn set_up(menu: &Menu, number: u64) -> Option<(Rig, String)> {
    let bytes = menu.path.bytes();
    let mut rng = Rng::with_seed(bytes.fold(number, |seed, byte| {
        seed.wrapping_mul(37).wrapping_add(byte.into())
    }));
    let fields = chosen_fields(menu, &mut rng);
    if fields.is_empty() || menu.path == "/system/identity" {
        return None;
    }
    // Now and then the menu is empty, so that every row is new.
    let mut live = live_rows(menu, &fields, &mut rng);
    let declared = declared_rows(menu, &fields, &live, &mut rng);
    if menu.takes_new_rows() && rng.bool() {
        live.clear();
    }
    let options = lab::Options {
        lockout: Lockout::Never,
        odd_habits: Some(number),
        ..blank(&seed(menu, &fields, &live))
    };
    let mut rig = Rig::over(TRANSPORTS[rng.usize(..2)], options).await;
    rig.planning.allow_mass_removal = true;
    rig.planning.allow_lockout = true;
    rig.planning.guard = GuardMode::Off;
    let prune = rng.bool() && menu.path != "/user";
    let state = json!({"prune": prune, menu.path.as_str(): written(menu, &declared)}).to_string();
    let plan = rig.plan(&state).await;
    let can_be_undone = plan.plan.steps.iter().all(|step| !step.irreversible);
    (plan.is_ready() && can_be_undone).then_some((rig, state))
}

async fn roll_back(rig: &Rig, journal_id: &str) -> Result<(), String> {
    let report = rig.roll_back(journal_id).await;
    if matches!(report.status, Status::Applied | Status::NoChange) {
        Ok(())
    } else {
        Err(format!("the rollback failed\n{}", lines(&report)))
    }
}

async fn apply_twice_and_roll_back(rig: &Rig, menu: &Menu, state: &str) -> Result<Seen, String> {
    let first = rig.try_apply(state).await;
    if first.status == Status::Failed || has_warning(&first, "NOT_UNDONE") {
        return Err(format!("it was not undone\n{}", lines(&first)));
    }
    if first.status != Status::Applied {
        let is_habit = first
            .failure()
            .is_some_and(|error| error.code.as_str() == "VERIFY_FAILED");
        return Ok(if is_habit {
            Seen::Undone
        } else {
            Seen::Nothing
        });
    }
    let kept = shown(rig, menu);
    let second = rig.try_apply(state).await;
    if shown(rig, menu).len() != kept.len() {
        return Err(format!("a second apply added a row\n{}", lines(&second)));
    }
    let was_warned = has_warning(&first, "READS_BACK_DIFFERENTLY");
    let is_explained = was_warned || has_warning(&second, "READS_BACK_DIFFERENTLY");
    if second.status != Status::NoChange && !is_explained {
        return Err(format!("nothing told of this\n{}", lines(&second)));
    }
    roll_back(rig, first.journal_id.as_deref().unwrap()).await?;
    Ok(if was_warned {
        Seen::Kept
    } else {
        Seen::Nothing
    })
}

async fn kill_and_roll_back(rig: &mut Rig, state: &str) -> Result<Seen, String> {
    rig.planning.guard = GuardMode::Always;
    let confirmation = at_login(rig, Effect::Stall);
    let files = rig.files(state);
    let planned = rig.engine.plan_state(ROUTER, &files, &rig.planning).await;
    let planned = planned.unwrap();
    let apply = rig.engine.apply(&planned, &rig.applying);
    let ended = kill_at(rig, confirmation, apply).await;
    rig.lab.advance(rig.applying.guard_timeout);
    rig.planning.guard = GuardMode::Off;
    // A plan that has no guard is never confirmed, and runs to its end.
    if ended
        .as_ref()
        .is_some_and(|it| it.status != Status::Applied)
    {
        return Ok(Seen::Nothing);
    }
    roll_back(rig, &rig.last_journal_id()).await?;
    Ok(if ended.is_none() {
        Seen::Killed
    } else {
        Seen::Nothing
    })
}

async fn trial(menu: &Menu, number: u64, is_killed: bool) -> Result<Seen, String> {
    let Some((mut rig, state)) = set_up(menu, number).await else {
        return Ok(Seen::Nothing);
    };
    let before = shown(&rig, menu);
    let explain = |fault| {
        format!(
            "{} seed {number}: {fault}\n  {state}\n  on {before:?}",
            menu.path
        )
    };
    let seen = if is_killed {
        kill_and_roll_back(&mut rig, &state).await
    } else {
        apply_twice_and_roll_back(&rig, menu, &state).await
    };
    let seen = seen.map_err(explain)?;
    let after = shown(&rig, menu);
    if after != before {
        let requests = rig.lab.requests();
        let writes: Vec<_> = requests.iter().filter(|it| it.is_write()).collect();
        return Err(explain(format!(
            "{seen:?}, and left as {after:?} by {writes:?}"
        )));
    }
    Ok(seen)
}

/// Fails unless every trial passes, and at least `fewest` come to each of the `expected` ends.
async fn in_every_menu(is_killed: bool, expected: &[Seen], fewest: usize) {
    let seeds: u64 = std::env::var("SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut trials = Vec::new();
    for (position, menu) in (0..).zip(catalog::menus()) {
        // A kill is slow, so each seed tries it in every fourth menu.
        let numbers = (0..seeds).filter(|number| !is_killed || (position + number) % 4 == 0);
        trials.extend(numbers.map(|number| trial(menu, number, is_killed)));
    }
    let outcomes: Vec<_> = stream::iter(trials).buffer_unordered(16).collect().await;
    let faults: Vec<&str> = outcomes
        .iter()
        .filter_map(|outcome| outcome.as_ref().err())
        .map(String::as_str)
        .collect();
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n\n")
    );
    for end in expected {
        let count = outcomes
            .iter()
            .flatten()
            .filter(|seen| *seen == end)
            .count();
        println!("{count} of {} trials: {end:?}", outcomes.len());
        assert!(count >= fewest, "{end:?}: {count}");
    }
}

#[tokio::test]
async fn a_row_that_reads_back_differently_is_undone_or_kept_once() {
    in_every_menu(false, &[Seen::Kept, Seen::Undone], 15).await;
}

#[tokio::test]
async fn the_guard_and_a_rollback_take_back_what_a_killed_apply_never_read() {
    in_every_menu(true, &[Seen::Killed], 50).await;
}

#[tokio::test]
async fn trials_that_once_failed_pass() {
    for (path, number, is_killed) in [
        ("/ip/address", 1, false),
        ("/container/mounts", 0, false),
        ("/ip/socks/access", 0, true),
        ("/interface/wifi/access-list", 3, true),
    ] {
        let outcome = trial(catalog::menu(path).unwrap(), number, is_killed).await;
        assert!(outcome.is_ok(), "{}", outcome.unwrap_err());
    }
}
