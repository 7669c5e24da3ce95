//! In every menu of the catalog, the guard of a random change compiles and takes it back. `SEEDS=20` tries more.

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::every_menu::{chosen_fields, declared_rows, live_rows, seed, stored, written};
use super::rig::{ROUTER, Rig, TRANSPORTS, at_login, blank, kill_at, lines};
use crate::base::text::{Name, Text};
use crate::catalog::{self, Menu};
use crate::lab::{self, Effect, Lockout};
use crate::plan::GuardMode;

/// What the rows say, in any order.
fn settings(rig: &Rig, menu: &Menu) -> Vec<Vec<(Name, Text)>> {
    let mut rows = Vec::new();
    for row in stored(rig, menu).iter().filter(|row| !row.is_temporary()) {
        let mut values: Vec<_> = row
            .settings(menu)
            .filter(|(name, _)| row.hider_of(menu, &menu.fields[*name]).is_none())
            .map(|(name, text)| (name.clone(), menu.canonical(name, text)))
            .collect();
        values.sort();
        rows.push(values);
    }
    rows.sort();
    rows
}

/// Each menu and trial has its own random numbers.
fn rng_for(menu: &Menu, number: u64) -> Rng {
    Rng::with_seed(
        menu.path
            .bytes()
            .fold(number, |seed, byte| seed.wrapping_mul(33) + u64::from(byte)),
    )
}

/// Returns whether the guard had something to take back.
async fn trial(menu: &Menu, number: u64) -> Result<bool, String> {
    let mut rng = rng_for(menu, number);
    let fields = chosen_fields(menu, &mut rng);
    // The kill comes at the confirmation, which is known by its read of the identity.
    if fields.is_empty() || menu.path == "/system/identity" {
        return Ok(false);
    }
    let live = live_rows(menu, &fields, &mut rng);
    let declared = declared_rows(menu, &fields, &live, &mut rng);
    let options = lab::Options {
        lockout: Lockout::Never,
        ..blank(&seed(menu, &fields, &live))
    };
    let mut rig = Rig::over(TRANSPORTS[1], options).await;
    rig.planning.allow_mass_removal = true;
    rig.planning.allow_lockout = true;
    rig.planning.guard = GuardMode::Always;
    let state =
        json!({"prune": menu.path != "/user", menu.path.as_str(): written(menu, &declared)})
            .to_string();
    let Ok(planned) = rig
        .engine
        .plan_state(ROUTER, &rig.files(&state), &rig.planning)
        .await
    else {
        return Ok(false);
    };
    let is_partial = planned
        .plan
        .warnings
        .iter()
        .any(|warning| warning.code.as_str() == "UNGUARDED");
    if !planned.is_ready() || planned.plan.guard_script.is_none() || is_partial {
        return Ok(false);
    }

    let before = settings(&rig, menu);
    let confirmation = at_login(&rig, Effect::Stall);
    let report = kill_at(
        &rig,
        confirmation,
        rig.engine.apply(&planned, &rig.applying),
    )
    .await;
    let explain = |fault: String| {
        format!(
            "{} seed {number}: {fault}\n{}",
            menu.path,
            lines(&planned.report())
        )
    };
    if let Some(error) = report.as_ref().and_then(|report| report.failure()) {
        // A random row may be one that the router refuses.
        return if error.message.contains("guard") {
            Err(explain(error.message.clone()))
        } else {
            Ok(false)
        };
    }
    rig.lab.advance(rig.applying.guard_timeout);
    let after = settings(&rig, menu);
    // A step that waits for the confirmation has not run, so the router must be as it was.
    if after != before {
        return Err(explain(format!(
            "{before:?}\n became {after:?}\n{:?}",
            rig.column("/log", "message")
        )));
    }
    Ok(true)
}

#[tokio::test]
async fn the_guard_compiles_and_reverts() {
    let seeds: u64 = std::env::var("SEEDS").map_or(1, |count| count.parse().unwrap());
    let trials =
        catalog::menus().flat_map(|menu| (0..seeds).map(move |number| trial(menu, number)));
    // Trials that once failed stay.
    let failed = [
        ("/interface/ethernet/switch/protocol-based-vlan", 1),
        ("/system/scheduler", 1),
        ("/system/scheduler", 3),
        ("/zerotier/controller/member", 2),
    ];
    let trials =
        trials.chain(failed.map(|(path, number)| trial(catalog::menu(path).unwrap(), number)));
    let outcomes: Vec<Result<bool, String>> =
        stream::iter(trials).buffer_unordered(16).collect().await;
    let faults: Vec<&str> = outcomes
        .iter()
        .filter_map(|outcome| outcome.as_ref().err())
        .map(String::as_str)
        .collect();
    let reverted = outcomes
        .iter()
        .filter(|outcome| **outcome == Ok(true))
        .count();
    println!("{reverted} of {} trials were reverted", outcomes.len());
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n\n")
    );
    assert!(reverted * 3 > outcomes.len());
}
