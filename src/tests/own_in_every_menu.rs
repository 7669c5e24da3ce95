//! After an import, a hand edit in any menu is drift, and an apply takes it back or asks.
//!
//! The edits are random: rows are added, changed, removed and reordered. Whether the router has changed is judged from
//! what the lab shows, with nothing of the planner's. The ignored test tries every menu; `SEEDS=20` makes it try more.

use std::sync::Mutex;

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::every_menu::{chosen_fields, declared_rows, live_rows, seed, written};
use super::rig::{ROUTER, Rig, TRANSPORTS, blank, lines};
use crate::apply::Status;
use crate::catalog::{self, Kind, Menu, Trait};
use crate::error::Code;
use crate::import;
use crate::lab::{self, Lockout};
use crate::model::{Fields, identity};
use crate::plan::GuardMode;

/// The import of one menu, which owns that menu.
async fn import(rig: &Rig, menu: &Menu) -> String {
    let paths = import::with_profiles(std::slice::from_ref(&menu.path));
    let model = rig.engine.read(ROUTER, &paths).await.unwrap();
    let options = import::Options {
        menus: vec![menu.path.clone()],
        owns_all_but: Some(Vec::new()),
        ..import::Options::default()
    };
    let yaml = import::write(&model, &options).yaml;
    yaml.replace("own: all", &format!("own: {}", menu.path))
}

/// What the rows mean, in their order if that counts. An import leaves secrets to the router, so those do not.
fn meanings(rig: &Rig, menu: &Menu, fields: &[&catalog::Field]) -> Vec<String> {
    let mut rows: Vec<Fields> = rig.lab.rows(&menu.path);
    rows.retain(|row| !row.is_routers_own());
    rows.sort_by_key(|row| identity::chain(menu, row).to_vec());
    let mut meanings = Vec::new();
    for row in &rows {
        let mut meaning = String::new();
        for field in fields {
            let is_hidden =
                crate::desired::is_hidden(menu, &field.name) || field.is(Trait::Credential);
            // A script belongs to whoever wrote it last.
            if field.reads_back() && !is_hidden && field.name != "owner" {
                meaning += &format!("{}={} ", field.name, row.canonical(menu, &field.name));
            }
        }
        meanings.push(meaning);
    }
    if menu.kind != Kind::Ordered {
        meanings.sort();
    }
    meanings
}

/// Returns whether it came to a hand edit.
async fn trial(menu: &Menu, number: u64) -> Result<bool, String> {
    let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
    let mut rng = Rng::with_seed(menu.path.bytes().fold(number, mix));
    let fields = chosen_fields(menu, &mut rng);
    if fields.is_empty() {
        return Ok(false);
    }
    // Half of the routers have nothing in the menu yet, so that the import does not mention it.
    let rows = live_rows(menu, &fields, &mut rng);
    let is_blank = number % 2 == 1 && menu.kind != Kind::Fixed;
    let mut at_first = rows.clone();
    if is_blank {
        at_first.clear();
        at_first.extend((menu.kind == Kind::Settings).then(Fields::default));
    }
    let options = lab::Options {
        lockout: Lockout::Never,
        ..blank(&seed(menu, &fields, &at_first))
    };
    let mut rig = Rig::over(TRANSPORTS[rng.usize(..2)], options).await;
    rig.planning.allow_mass_removal = true;
    rig.planning.allow_lockout = true;
    rig.planning.guard = GuardMode::Off;

    let state = import(&rig, menu).await;
    let edited = written(menu, &declared_rows(menu, &fields, &rows, &mut rng));
    let explain = |fault: &str, detail: &str| {
        let path = &menu.path;
        Err(format!(
            "{path} seed {number}: {fault}\n{state}edited to {edited}\n{detail}"
        ))
    };
    let untouched = rig.plan(&state).await.report();
    if untouched.status != Status::NoChange {
        return explain("the import has drift", &lines(&untouched));
    }
    let before = meanings(&rig, menu, &fields);
    // Our own account must stay.
    let edit = json!({"prune": menu.path != "/user", menu.path.as_str(): edited});
    rig.try_apply(&edit.to_string()).await;
    if meanings(&rig, menu, &fields) == before {
        return Ok(false);
    }

    let report = rig.try_apply(&state).await;
    // A seed can hold a row that no router takes, and that therefore cannot be added again.
    let asks = |code: &Code| {
        use Code::{AmbiguousMatch, DependencyFailed, MissingSecret, RowIsFixed, UndeclaredRows};
        [
            UndeclaredRows,
            MissingSecret,
            AmbiguousMatch,
            RowIsFixed,
            DependencyFailed,
        ]
        .contains(code)
            || *code == Code::InvalidValue
    };
    let after = meanings(&rig, menu, &fields);
    match report.status {
        Status::NoChange => explain("the edit is no drift", &format!("{before:?}\n{after:?}")),
        Status::Applied if after == before => Ok(true),
        Status::WouldFail if report.plan.errors().all(|error| asks(&error.code)) => Ok(true),
        _ => explain(
            "the edit was not taken back",
            &format!("{before:?}\n{after:?}\n{}", lines(&report)),
        ),
    }
}

async fn sweep(every: usize, seeds: u64) {
    let (faults, edits) = (Mutex::new(Vec::new()), Mutex::new(0));
    let paths = catalog::configurable_paths().iter().step_by(every);
    let trials: Vec<_> = paths
        .flat_map(|path| (0..seeds).map(move |number| (catalog::menu(path).unwrap(), number)))
        .collect();
    let run = async |(menu, number): &(&std::sync::Arc<Menu>, u64)| match trial(menu, *number).await
    {
        Ok(was_edited) => *edits.lock().unwrap() += usize::from(was_edited),
        Err(fault) => faults.lock().unwrap().push(fault),
    };
    stream::iter(&trials).for_each_concurrent(8, run).await;
    let (faults, edits) = (faults.into_inner().unwrap(), edits.into_inner().unwrap());
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n\n")
    );
    println!("{edits} of {} trials made an edit", trials.len());
    assert!(edits * 2 > trials.len());
}

#[tokio::test]
async fn hand_edits_in_a_sample_of_menus() {
    sweep(11, 2).await;
}

#[tokio::test]
#[ignore = "takes about half a minute"]
async fn hand_edits_in_every_menu() {
    sweep(
        1,
        std::env::var("SEEDS").map_or(4, |count| count.parse().unwrap()),
    )
    .await;
}
