//! What fails a step in rehearsal: the model's refusals that rest on evidence, and two of our own.

use crate::base::words::closest;
use crate::catalog::{INTERFACES, Kind, MenuTrait, Trait};
use crate::error::{Code, Error, Hint};
use crate::lockout::{GROUPS, USERS};
use crate::model::{Model, Prepared, Reason, Refusal, label};
use crate::plan::report::messages::{self, field_of, listed};
use crate::plan::{Snapshot, Step, Verb};

/// Why the model refuses a step: the certain reasons, and the doubtful ones.
pub(crate) fn of_step(
    step: &Step,
    prepared: &Prepared,
    model: &Model,
    snapshot: &Snapshot,
    suggests: bool,
) -> (Vec<Error>, Vec<Error>) {
    let unknown = || {
        step.written()
            .map(|(name, _)| name.as_str())
            .filter(|name| step.menu.field(name).is_none())
    };
    let is_only_mistyped = |refusal: &Refusal| matches!((&refusal.reason, &refusal.field), (Reason::MissingField, Some(name)) if closest(name, unknown()).is_some());
    let refusals = prepared
        .refusals
        .iter()
        .filter(|refusal| !step.action.is_command() && !is_only_mistyped(refusal));
    let (sure, doubtful): (Vec<_>, Vec<_>) =
        refusals.partition(|refusal| is_sure(step, refusal, snapshot));
    let explained = |refusal: &Refusal| {
        messages::renamed_referent(step, refusal, &snapshot.model, model)
            .unwrap_or_else(|| messages::refusal(step, refusal, model, suggests))
    };
    let [mut sure, doubtful] =
        [sure, doubtful].map(|refusals| refusals.into_iter().map(explained).collect::<Vec<_>>());
    if sure.is_empty() {
        sure.extend(still_in_use(step, model).or_else(|| missing_policy(step, snapshot)));
    }
    (sure, doubtful)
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

/// Only for a user that can write at all: one that cannot is there to plan for another.
fn missing_policy(step: &Step, snapshot: &Snapshot) -> Option<Error> {
    let held = [USERS, GROUPS]
        .contains(&step.menu.path.as_str())
        .then(|| snapshot.policies())
        .flatten()?;
    (held.contains(&"write") && !held.contains(&"policy")).then(|| {
        let message = format!(
            "{} takes the `policy` policy, which our user lacks",
            step.title()
        );
        Error::hinted(Code::MissingPolicy, message, Hint::GrantPolicy).at(step.source())
    })
}

/// The refusal to remove a row that another one still names. RouterOS would leave a dead link.
fn still_in_use(step: &Step, model: &Model) -> Option<Error> {
    let name = step.names().0.filter(|_| step.verb == Verb::Remove)?;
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
    let users = model.referrers(&step.menu, name);
    let users = users
        .iter()
        .filter(|(_, row, field)| !row.fields.is_true("dynamic") && !field.is(Trait::Incidental));
    let users: Vec<String> = users
        .map(|(table, row, field)| {
            format!(
                "{} in {}",
                field_of(&field.name, &label(table.menu(), &row.fields)),
                table.menu().path
            )
        })
        .collect();
    (!users.is_empty()).then(|| {
        let message = format!("{} is still named by {}", step.title(), listed(&users, users.len()));
        Error::new(
            Code::RowInUse,
            message,
            "Remove those rows too, or declare them with a name that stays. To rename this one, declare it under its new name with `$was`.",
        )
        .at(step.source())
        .with("usedBy", users)
    })
}
