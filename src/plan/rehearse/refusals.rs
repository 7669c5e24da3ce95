//! What fails a step in rehearsal: the model's refusals that rest on evidence, and two of our own.

use super::policies;
use crate::base::words::closest;
use crate::catalog::{INTERFACES, Kind, MenuTrait, Trait, USERS};
use crate::config::ReadableMenus;
use crate::error::{Code, Error, Warning};
use crate::model::{Model, Prepared, Reason, Refusal, label};
use crate::plan::check::against_catalog::{no_such_field, only_doubted};
use crate::plan::report::messages::{self, field_of, listed};
use crate::plan::{Snapshot, Step, Verb};

/// Why the model refuses a step: the certain reasons, and the doubtful ones.
pub(crate) fn of_step(
    step: &Step,
    prepared: &Prepared,
    model: &Model,
    snapshot: &Snapshot,
    readable: &ReadableMenus,
    suggests: bool,
) -> (Vec<Error>, Vec<Warning>) {
    let mut sure = Vec::new();
    let mut doubtful = Vec::new();
    for refusal in &prepared.refusals {
        // The model has only seen a command's effect, which is not what is sent.
        if step.action.is_command()
            || is_only_mistyped(step, refusal)
            || is_named_in_export(step, refusal, snapshot)
        {
            continue;
        }
        let field = refusal.field.as_ref().and_then(|it| step.menu.field(it));
        let suggests = suggests && field.is_none_or(|field| messages::may_suggest(field, readable));
        let error = messages::renamed_referent(step, refusal, &snapshot.model, model)
            .unwrap_or_else(|| messages::refusal(step, refusal, model, suggests));
        if is_sure(step, refusal, snapshot) {
            sure.push(error);
        } else if matches!(
            refusal.reason,
            Reason::BadValue { .. } | Reason::UnknownField
        ) {
            doubtful.push(only_doubted(error));
        } else {
            doubtful.push(error.into());
        }
    }
    doubtful.extend(
        unconfirmed_names(step, snapshot)
            .into_iter()
            .map(only_doubted),
    );
    if sure.is_empty() {
        sure.extend(
            still_in_use(step, model, readable).or_else(|| policies::refusal(step, snapshot)),
        );
    }
    (sure, doubtful)
}

/// The fields of a step, or else its whole menu, that neither the catalog nor the router has vouched for.
fn unconfirmed_names(step: &Step, snapshot: &Snapshot) -> Vec<Error> {
    let path = &step.menu.path;
    let mut errors = Vec::new();
    for (name, _) in step.written() {
        if snapshot.is_unconfirmed(path, name) {
            let Some(menu) = crate::catalog::menu(path) else {
                return vec![
                    crate::catalog::unknown_menu(path, "mikromcp explain").at(step.source()),
                ];
            };
            errors.push(no_such_field(menu, name, None).at(step.source()));
        }
    }
    errors
}

/// With `adress` written, the unknown field is the mistake to report, and not that `address` is missing.
fn is_only_mistyped(step: &Step, refusal: &Refusal) -> bool {
    let (Reason::MissingField, Some(missing)) = (&refusal.reason, &refusal.field) else {
        return false;
    };
    let unknown = step
        .written()
        .map(|(name, _)| name.as_str())
        .filter(|name| step.menu.field(name).is_none());
    closest(missing, unknown).is_some()
}

/// Whether an export could lack this referent although the router has it.
fn is_unexported(step: &Step, refusal: &Refusal) -> bool {
    let Reason::MissingReferent { name } = &refusal.reason else {
        return false;
    };
    let targets = refusal
        .field
        .as_ref()
        .and_then(|field| step.menu.field(field))
        .map_or(&[][..], |field| &field.refers);
    targets
        .iter()
        .any(|target| match crate::catalog::menu(&target.menu) {
            _ if target.menu == INTERFACES => crate::catalog::is_factory_name(&name.lossy()),
            menu => menu.is_none_or(|menu| {
                menu.kind == Kind::Fixed || menu.is(MenuTrait::Irreplaceable) || menu.path == USERS
            }),
        })
}

/// An export leaves out a port that was never changed. Another of its rows that names the port proves it to be there.
fn is_named_in_export(step: &Step, refusal: &Refusal, snapshot: &Snapshot) -> bool {
    let (Reason::MissingReferent { name }, Some(field)) = (&refusal.reason, &refusal.field) else {
        return false;
    };
    let Some(field) = step.menu.field(field) else {
        return false;
    };
    let model = &snapshot.model;
    let mut homes = field
        .refers
        .iter()
        .filter_map(|target| crate::catalog::menu(&target.menu));
    // One that the export has as a row is missing because the plan removes or renames it.
    snapshot.is_offline()
        && is_unexported(step, refusal)
        && model.referent(field, name.as_bytes()).is_none()
        && homes.any(|home| !model.referrers(home, name).is_empty())
}

fn is_sure(step: &Step, refusal: &Refusal, snapshot: &Snapshot) -> bool {
    // Offline, only the catalog's history speaks against a field, and that starts late for some.
    let is_doubted_field = matches!(refusal.reason, Reason::UnknownField)
        && snapshot.model.version < crate::catalog::Version::OLDEST_COMPARED
        && refusal
            .field
            .as_ref()
            .is_some_and(|name| step.menu.field(name).is_some());
    refusal.sure && !(snapshot.is_offline() && (is_unexported(step, refusal) || is_doubted_field))
}

/// The refusal to remove a row that another one still names. RouterOS would leave a dead link.
fn still_in_use(step: &Step, model: &Model, readable: &ReadableMenus) -> Option<Error> {
    if step.verb != Verb::Remove {
        return None;
    }
    let name = step.names().0?;
    // Where names can repeat, the other row of that name serves.
    if step.menu.unique.is_empty()
        && !step.menu.is(MenuTrait::Interface)
        && model
            .table(&step.menu.path)?
            .all_named(name.as_bytes())
            .nth(1)
            .is_some()
    {
        return None;
    }
    let mut users = Vec::new();
    for (table, row, field) in model.referrers(&step.menu, name) {
        if row.fields.is_true("dynamic") || field.is(Trait::Incidental) {
            continue;
        }
        let path = &table.menu().path;
        if readable.has(path) {
            let user = field_of(&field.name, &label(table.menu(), &row.fields));
            users.push(format!("{user} in {path}"));
        } else {
            let unnamed = format!("something in {path}");
            if !users.contains(&unnamed) {
                users.push(unnamed);
            }
        }
    }
    if users.is_empty() {
        return None;
    }
    let message = format!(
        "{} is still named by {}",
        step.title(),
        listed(&users, users.len())
    );
    let remedy = "Remove those rows too, or declare them with a name that stays. To rename this one, declare it under its new name with `$was`.";
    Some(
        Error::new(Code::RowInUse, message, remedy)
            .at(step.source())
            .with("usedBy", users),
    )
}
