//! Two promises, checked with random rows in every menu of the catalog. `SEEDS=20` tries more.
//!
//! - With `prune: false`, a row is written only if the file names it.
//! - When a plan is empty, the router holds the declared rows, write-only fields included. The one
//!   exception is a secret of which the plan says that it could not be compared.
//!
//! Values come from small pools, so that declared and live rows often share a key, a comment, or all
//! but a secret. The checks look at what the lab stores, and use nothing of the planner's matching.

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};

use super::rig::{Rig, TRANSPORTS, blank, lines};
use crate::apply::{Report, Status};
use crate::catalog::{self, Field, Kind, Menu, Trait, Type, Version};
use crate::lab::{self, Lockout};
use crate::model::Fields;
use crate::plan::GuardMode;

const SSH_KEYS: [&str; 3] = [
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB a@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC b@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMD c@example",
];

/// A seed that takes the `sensitive` policy from our user, so that secrets read as `*****`.
const NOT_SENSITIVE: &str = "
/user/group: [{name: blind, policy: [read, write, policy, test, api, rest-api]}]
/user: [{name: admin, group: blind}]
";

const SAMPLES: [[&str; 3]; 8] = [
    ["value-one", "value-two", "value-three"],
    ["yes", "no", "no"],
    ["11", "12", "13"],
    ["192.0.2.11", "192.0.2.12", "192.0.2.13"],
    ["2001:db8::11", "2001:db8::12", "2001:db8::13"],
    [
        "00:00:5E:00:53:11",
        "00:00:5E:00:53:12",
        "00:00:5E:00:53:13",
    ],
    ["1", "2", "3"],
    ["1100", "1200", "1300"],
];

/// A few values that the field takes.
pub fn pool(field: &Field) -> Vec<String> {
    if field.shown_as == Some(catalog::ShownAs::Fingerprint) {
        return SSH_KEYS.map(String::from).into();
    }
    let candidates = match field.refers.first() {
        Some(target) if target.menu == "/interface" => vec![["ether2", "ether3", "ether4"]],
        Some(_) if field.kind == Type::Ref => vec![SAMPLES[0]],
        _ if field.kind == Type::Enum => {
            return field
                .words
                .iter()
                .take(3)
                .map(ToString::to_string)
                .collect();
        }
        _ => SAMPLES.into(),
    };
    let is_taken = |values: &[&str; 3]| {
        values
            .iter()
            .all(|value| field.read_back(&(*value).into()).is_ok())
    };
    candidates
        .into_iter()
        .find(is_taken)
        .map(|values| values.map(String::from).into())
        .unwrap_or_default()
}

fn is_essential(menu: &Menu, field: &Field) -> bool {
    let is_checked = menu
        .checks
        .iter()
        .any(|check| check.when.is_empty() && check.one_of.first() == Some(&field.name));
    is_checked
        || field.is(Trait::Required)
        || field.is(Trait::Expected)
        || menu.key.contains(&field.name)
        || menu.group.as_ref() == Some(&field.name)
}

/// The fields that the rows of one trial use: the essential ones, the comment, a secret, and two more.
pub fn chosen_fields<'a>(menu: &'a Menu, rng: &mut Rng) -> Vec<&'a Field> {
    let mut usable: Vec<&Field> = menu.fields.values().collect();
    usable.retain(|field| {
        field.exists_in(Version::CATALOG) && !field.is_volatile() && field.becomes.is_none()
    });
    usable.retain(|field| !pool(field).is_empty());
    // With `eui-64`, the sample addresses would all be one. `tests/devices` has such rows.
    usable.retain(|field| {
        let mut others = menu.fields.values();
        !others.any(|other| other.completed_by.contains_key(&field.name))
    });
    rng.shuffle(&mut usable);
    let (mut chosen, others): (Vec<&Field>, Vec<&Field>) = usable
        .into_iter()
        .partition(|field| is_essential(menu, field) || field.name == "comment");
    let (secrets, plain): (Vec<&Field>, Vec<&Field>) = others
        .into_iter()
        .partition(|field| field.is(Trait::Secret));
    chosen.extend(secrets.into_iter().take(1));
    chosen.extend(
        plain
            .into_iter()
            .filter(|field| field.refers.is_empty() && field.shown_as.is_none())
            .take(2),
    );
    chosen
}

fn random_row(menu: &Menu, fields: &[&Field], rng: &mut Rng) -> Fields {
    let mut row = Fields::default();
    for field in fields {
        if is_essential(menu, field) || rng.u8(..4) > 0 || row.is_empty() {
            row.set(field.name.clone(), rng.choice(pool(field)).unwrap());
        }
    }
    row
}

/// The rows of a fixed menu, or the record of a settings menu, exist already and have a fixed identity.
fn with_identity(menu: &Menu, mut row: Fields, number: usize) -> Fields {
    if menu.kind == Kind::Fixed {
        let own = menu.key.iter().filter(|name| menu.is_identity(name));
        for name in own {
            row.set(name.clone(), format!("part{number}"));
        }
    }
    row
}

/// Live rows that the router could hold: none shares a unique value with another.
pub fn live_rows(menu: &Menu, fields: &[&Field], rng: &mut Rng) -> Vec<Fields> {
    let (mut rows, mut held) = (Vec::new(), Vec::new());
    for number in 0..if menu.kind == Kind::Settings { 1 } else { 3 } {
        let row = with_identity(menu, random_row(menu, fields, rng), number);
        let claims = crate::model::UniqueKeys::for_row(menu, &row);
        if !claims.needs.iter().any(|claim| held.contains(claim)) {
            held.extend(claims.holds);
            rows.push(row);
        }
    }
    rows
}

/// Mostly live rows, as they are or with one field changed; now and then a new one.
pub fn declared_rows(
    menu: &Menu,
    fields: &[&Field],
    live: &[Fields],
    rng: &mut Rng,
) -> Vec<Fields> {
    let mut rows: Vec<Fields> = Vec::new();
    for old in live {
        let mut row = old.clone();
        match rng.u8(..6) {
            0 if menu.kind != Kind::Settings => continue,
            1 if menu.takes_new_rows() => row = random_row(menu, fields, rng),
            2 | 3 => {
                let field = rng.choice(fields).unwrap();
                row.set(field.name.clone(), rng.choice(pool(field)).unwrap());
            }
            _ => {}
        }
        let has_namesake =
            !menu.key.is_empty() && rows.iter().any(|other| agree(menu, &row, other, &menu.key));
        if !has_namesake {
            rows.push(row);
        }
    }
    rng.shuffle(&mut rows);
    rows
}

pub fn written(menu: &Menu, rows: &[Fields]) -> Value {
    let mut objects = Vec::new();
    for row in rows {
        objects.push(Value::Object(
            row.iter()
                .map(|(name, text)| (name.to_string(), json!(text.lossy())))
                .collect(),
        ));
    }
    if menu.kind == Kind::Settings {
        objects.remove(0)
    } else {
        objects.into()
    }
}

/// The live rows, and the rows of other menus that they name.
pub fn seed(menu: &Menu, fields: &[&Field], live: &[Fields]) -> String {
    let mut seed = Map::new();
    for target in fields.iter().filter_map(|field| field.refers.first()) {
        if target.menu != "/interface" && catalog::menu(&target.menu).is_some() {
            let rows = SAMPLES[0].map(|value| json!({target.field.as_str(): value}));
            seed.insert(target.menu.to_string(), json!(rows));
        }
    }
    seed.insert(menu.path.to_string(), written(menu, live));
    Value::Object(seed).to_string()
}

/// The static rows as the lab stores them, which includes what it never shows.
pub fn stored(rig: &Rig, menu: &Menu) -> Vec<Fields> {
    match rig.lab.dump().remove(&menu.path) {
        Some(rows) => rows.into_iter().map(Fields::from_iter).collect(),
        None => rig
            .lab
            .rows(&menu.path)
            .into_iter()
            .filter(|row| !row.is_routers_own())
            .collect(),
    }
}

fn agree(menu: &Menu, one: &Fields, other: &Fields, names: &[impl AsRef<str>]) -> bool {
    names
        .iter()
        .all(|name| one.canonical(menu, name.as_ref()) == other.canonical(menu, name.as_ref()))
}

/// Whether `declared` names `live`: by a key, or by everything that decides what the row does.
fn names(menu: &Menu, declared: &Fields, live: &Fields) -> bool {
    let by_key = !menu.key.is_empty() && agree(menu, declared, live, &menu.key);
    let by_other_key = menu
        .other_keys
        .iter()
        .any(|key| declared.has(&key[0]) && agree(menu, declared, live, &key[..1]));
    let is_content = |name: &&str| {
        menu.field(name)
            .is_none_or(|field| field.is_content() || field.is(Trait::Distinguishing))
    };
    let content: Vec<&str> = declared
        .iter()
        .map(|(name, _)| name.as_str())
        .filter(is_content)
        .collect();
    menu.kind == Kind::Settings || by_key || by_other_key || agree(menu, declared, live, &content)
}

/// Whether each declared row has a live row of its own that holds its values.
fn each_has_its_own(menu: &Menu, declared: &[Fields], live: &[Fields], with_secrets: bool) -> bool {
    let Some((row, rest)) = declared.split_first() else {
        return true;
    };
    let names = row.iter().map(|(name, _)| name.as_str());
    let compared: Vec<&str> = names
        .filter(|name| with_secrets || !menu.is_secret(name))
        .collect();
    (0..live.len()).any(|position| {
        let others = [&live[..position], &live[position + 1..]].concat();
        // What the row hides has no effect, and no plan can see it.
        let is_shown = |name: &&str| {
            menu.field(name)
                .is_none_or(|field| live[position].hider_of(menu, field).is_none())
        };
        let compared: Vec<&str> = compared.iter().copied().filter(is_shown).collect();
        agree(menu, row, &live[position], &compared)
            && each_has_its_own(menu, rest, &others, with_secrets)
    })
}

fn check_empty_plan(
    rig: &Rig,
    menu: &Menu,
    declared: &[Fields],
    report: &Report,
    prune: bool,
) -> Result<(), String> {
    let live = stored(rig, menu);
    let with_secrets = !report
        .all_warnings()
        .any(|warning| warning.code.as_str() == "NOT_COMPARABLE");
    if !each_has_its_own(menu, declared, &live, with_secrets) {
        return Err(format!("the plan is empty, but the router holds {live:?}"));
    }
    let added = live.iter().filter(|row| !row.is_stock(menu)).count();
    if prune && added > declared.len() {
        return Err(format!("the plan is empty, but pruning has left {live:?}"));
    }
    Ok(())
}

/// Returns whether it came to an empty plan.
async fn trial(menu: &Menu, number: u64) -> Result<bool, String> {
    let mut rng = Rng::with_seed(
        menu.path
            .bytes()
            .fold(number, |seed, byte| seed.wrapping_mul(31) + u64::from(byte)),
    );
    let fields = chosen_fields(menu, &mut rng);
    if fields.is_empty() {
        return Ok(false);
    }
    let live = live_rows(menu, &fields, &mut rng);
    let declared = declared_rows(menu, &fields, &live, &mut rng);
    let prune = number % 2 == 1;
    let options = lab::Options {
        lockout: Lockout::Never,
        ..blank(&seed(menu, &fields, &live))
    };
    let mut rig = Rig::over(TRANSPORTS[rng.usize(..2)], options).await;
    if rng.bool() && !menu.path.starts_with("/user") {
        rig.lab.seed(NOT_SENSITIVE).unwrap();
    }
    rig.planning.allow_mass_removal = true;
    rig.planning.allow_lockout = true;
    rig.planning.guard = GuardMode::Off;
    // Our own account must stay.
    let prune = prune && menu.path != "/user";
    let state = json!({"prune": prune, menu.path.as_str(): written(menu, &declared)}).to_string();
    let explain = |fault: String| {
        format!(
            "{} seed {number}: {fault}\n  live {}\n  {state}",
            menu.path,
            written(menu, &live)
        )
    };

    let before = stored(&rig, menu);
    let mut report = rig.try_apply(&state).await;
    let was_applied = report.status == Status::Applied;
    let after = stored(&rig, menu);
    for old in before
        .iter()
        .filter(|old| !prune && !after.contains(old) && !old.is_stock(menu))
    {
        if !declared.iter().any(|row| names(menu, row, old)) {
            return Err(explain(format!(
                "{old:?} was written, and no declared row names it\n{}",
                lines(&report)
            )));
        }
    }
    if was_applied {
        report = rig.plan(&state).await.report();
        if report.status == Status::Changes {
            return Err(explain(format!(
                "a second plan is not empty\n{}",
                lines(&report)
            )));
        }
    }
    if report.status == Status::NoChange {
        check_empty_plan(&rig, menu, &declared, &report, prune).map_err(explain)?;
    }
    Ok(report.status == Status::NoChange)
}

#[tokio::test]
async fn only_named_rows_are_written_and_an_empty_plan_is_true() {
    let seeds: u64 = std::env::var("SEEDS").map_or(2, |count| count.parse().unwrap());
    let (faults, reached) = (Mutex::new(Vec::new()), Mutex::new(BTreeSet::new()));
    let trials = catalog::menus().flat_map(|menu| (0..seeds).map(move |number| (menu, number)));
    // Trials that once failed stay.
    let trials = trials.chain([(
        catalog::menu("/interface/ethernet/switch/ingress-vlan-translation").unwrap(),
        11,
    )]);
    let run = async |(menu, number): (&std::sync::Arc<Menu>, u64)| match trial(menu, number).await {
        Ok(true) => drop(reached.lock().unwrap().insert(menu.path.clone())),
        Ok(false) => {}
        Err(fault) => faults.lock().unwrap().push(fault),
    };
    stream::iter(trials).for_each_concurrent(8, run).await;
    let (faults, reached) = (faults.into_inner().unwrap(), reached.into_inner().unwrap());
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n\n")
    );
    // A trial whose plan fails proves little, so nearly every menu must have come to an empty plan.
    let missed: Vec<&str> = catalog::paths()
        .filter(|path| !reached.contains(*path))
        .collect();
    println!(
        "{} menus came to an empty plan; these did not: {missed:?}",
        reached.len()
    );
    assert!(missed.len() * 10 < reached.len(), "{missed:?}");
}
