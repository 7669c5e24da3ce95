//! Warnings about plans that would work, but perhaps not as meant.

pub mod placement;

use foldhash::{HashMap, HashSet};

use crate::base::text::Text;
use crate::catalog::{Target, Trait, Type};
use crate::config::ReadableMenus;
use crate::error::{Warning, WarningCode};
use crate::model::Model;
use crate::plan::reads::needs::DEVICE_MODE;
use crate::plan::report::messages::{MOST_OF_A_KIND, may_suggest, suggest_value};
use crate::plan::{Plan, Snapshot, Step, Verb};

/// Adds the warnings to a rehearsed plan. `after` is the router as that leaves it.
pub(crate) fn attach(
    plan: &mut Plan,
    snapshot: &Snapshot,
    after: &Model,
    readable: &ReadableMenus,
) {
    let mut warnings = dangling_names(&plan.steps, after, readable);
    warnings.extend(placement::misplaced(plan, after));
    warnings.extend(forbidden_features(&plan.steps, after));
    if snapshot.is_offline() {
        let message = "planned against an export: lock-outs, secrets, users, certificates, dynamic rows and untouched ports are not known";
        warnings.push(Warning::new(
            WarningCode::Offline,
            message,
            "`apply` plans again against the router.",
        ));
    }
    plan.warnings.append(&mut warnings);
    fold_repeats(plan);
}

/// Keeps the first warnings of each kind, and counts the others.
fn fold_repeats(plan: &mut Plan) {
    let mut counts: indexmap::IndexMap<WarningCode, usize> = indexmap::IndexMap::new();
    plan.warnings.retain(|warning| {
        let count = counts.entry(warning.code.clone()).or_default();
        *count += 1;
        *count <= MOST_OF_A_KIND
    });
    for (code, count) in counts
        .into_iter()
        .filter(|(_, count)| *count > MOST_OF_A_KIND)
    {
        let message = format!("and {} more of this kind", count - MOST_OF_A_KIND);
        plan.warnings.push(Warning {
            code,
            message,
            hint: String::new(),
            place: None,
        });
    }
}

/// Address lists, chains and marks are named as plain text, so RouterOS takes any typo.
fn dangling_names(steps: &[Step], after: &Model, readable: &ReadableMenus) -> Vec<Warning> {
    let mut known: HashMap<&Target, HashSet<Text>> = HashMap::default();
    let mut warnings = Vec::new();
    for step in steps {
        for (name, text) in step.written().filter(|(name, _)| !step.is_secret(name)) {
            let Some(field) = step.menu.field(name) else {
                continue;
            };
            if !field.is(Trait::Soft)
                || field.kind != Type::Ref
                || field.refers.iter().any(|target| !after.knows(&target.menu))
            {
                continue;
            }
            for target in &field.refers {
                known
                    .entry(target)
                    .or_insert_with(|| names_in(after, target));
            }
            let candidates = || field.refers.iter().filter_map(|target| known.get(target));
            for name in field
                .names(text)
                .filter(|name| !candidates().any(|names| names.contains(*name)))
                .take(MOST_OF_A_KIND)
            {
                let name = Text::from(name);
                let message = format!(
                    "{} names `{name}` in `{}`, and nothing static defines it",
                    step.title(),
                    field.name
                );
                // Later ones are only counted.
                let searched = if warnings.len() < MOST_OF_A_KIND && may_suggest(field, readable) {
                    1000
                } else {
                    0
                };
                let mut others: Vec<&Text> = candidates().flatten().take(searched).collect();
                others.sort_unstable();
                let hint = suggest_value(
                    &name,
                    others,
                    "That is fine if the router or a script fills it.",
                );
                let place = step
                    .declaration
                    .fields
                    .iter()
                    .find(|declared| declared.name == field.name)
                    .map(|declared| &declared.value_place);
                warnings.push(Warning::new(WarningCode::UnknownName, message, hint).at(place));
            }
        }
    }
    warnings
}

fn names_in(model: &Model, target: &Target) -> HashSet<Text> {
    let mut names: HashSet<Text> = model
        .rows(&target.menu)
        .filter_map(|row| row.fields.get(&target.field))
        .cloned()
        .collect();
    for table in model.tables() {
        for field in table
            .menu()
            .fields
            .values()
            .filter(|field| field.defines.as_ref() == Some(target))
        {
            for list in table.rows().filter_map(|row| row.fields.get(&field.name)) {
                names.extend(list.items().map(|item| list.derive(item)));
            }
        }
    }
    names
}

/// Some releases refuse such a row, and others take it and leave it inactive.
fn forbidden_features(steps: &[Step], after: &Model) -> Vec<Warning> {
    let Some(mode) = after.rows(DEVICE_MODE).next() else {
        return Vec::new();
    };
    let warning = |step: &Step| {
        let feature = step
            .menu
            .device_mode
            .as_ref()
            .filter(|feature| mode.fields.str(feature) == "false")?;
        let message = format!(
            "{} needs `{feature}`, which the router's device-mode forbids",
            step.title()
        );
        let hint = format!(
            "`/system device-mode update {feature}=yes` allows it, after a button press or a power cut."
        );
        Some(Warning::new(WarningCode::DeviceMode, message, hint).at(step.source()))
    };
    steps
        .iter()
        .filter(|step| step.verb == Verb::Create && step.writes())
        .filter_map(warning)
        .collect()
}
