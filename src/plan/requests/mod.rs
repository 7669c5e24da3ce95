//! Single requests, such as "add this route", as steps. Each sees the effect of those before it.
//!
//! A request has an *identity*, the fields that say which row it means, and an *intent*. Every
//! request gives exactly one step. That step writes nothing where the row is already as wanted.

mod request;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::edit::{Edit, holds};
use super::rehearse::refusals;
use super::report::messages::ambiguous;
use super::{Plan, Sequencing, Snapshot, Step, Verb};
use crate::base::text::{HIDDEN, Name, Text};
use crate::catalog::{Kind, Menu, Trait};
use crate::config::ReadableMenus;
use crate::error::{Code, Error};
use crate::import::with_all_secrets;
use crate::model::{By, Fields, Id, MASK, Model, Row, RowIndex, Table, label};
pub use request::{Intent, Request};

/// The rows of each menu that a request has looked into, by its path.
type Indexes = HashMap<Name, RowIndex<Id>>;

pub(super) fn steps(requests: &[Request], snapshot: &Snapshot) -> Plan {
    let mut model = snapshot.model.clone();
    let mut indexes = Indexes::default();
    let mut plan = Plan {
        sequencing: Sequencing::Chained,
        ..Plan::default()
    };
    for (number, request) in requests.iter().enumerate() {
        let request = fitted(request, &model, &mut indexes);
        let step = resolve(&request, Id::planned(number), &model, &mut indexes);
        if let Some(prepared) = step.tried_on(&model) {
            let readable = ReadableMenus::default();
            let (sure, _) = refusals::of_step(&step, &prepared, &model, snapshot, &readable, false);
            if sure.is_empty() {
                model.commit(&prepared);
                if let (Some(row), Some(index)) = (&prepared.new, indexes.get_mut(&request.menu)) {
                    index.note(&step.menu, row.id, &row.fields);
                }
            }
        }
        if !step.is_change() {
            plan.unchanged += 1;
        }
        plan.steps.push(step);
    }
    plan
}

/// The request in the menu, and with the field names, that this router has.
fn fitted(mut request: &Request, model: &Model, indexes: &mut Indexes) -> Request {
    if let Some(fallback) = &request.fallback
        && rows_meant(request, model, indexes).is_empty()
        && !rows_meant(fallback, model, indexes).is_empty()
    {
        request = fallback;
    }
    let Some(menu) = model.table(&request.menu).map(Table::menu) else {
        return request.clone();
    };
    let lacking = |name: &str| {
        menu.field(name)
            .filter(|field| !field.exists_in(model.version))
    };
    let mut request = request.renamed(|name| lacking(name)?.becomes.clone());
    // A settings menu that later became a list was switched with `enabled`.
    if let Intent::Update(fields) = &mut request.intent
        && lacking("disabled").is_some()
        && menu.field("enabled").is_some()
        && let Some(disabled) = fields.remove("disabled")
    {
        fields.set("enabled", if disabled == "yes" { "no" } else { "yes" });
    }
    request
}

/// The rows that have the request's identity.
fn rows_meant<'a>(request: &Request, model: &'a Model, indexes: &mut Indexes) -> Vec<&'a Arc<Row>> {
    let Some(table) = model.table(&request.menu) else {
        return Vec::new();
    };
    let menu = table.menu();
    if request.identity.is_empty() {
        if matches!(request.intent, Intent::Add { .. }) {
            return Vec::new();
        }
        return Vec::from_iter(
            table
                .rows()
                .find(|row| can_mean(request, menu, &row.fields)),
        );
    }
    let by = By::Fields(
        request
            .identity
            .iter()
            .map(|(name, _)| name.clone())
            .collect(),
    );
    let wanted = request.identity_fields();
    let fingerprint = by.fingerprint(menu, &wanted);
    let index = indexes.entry(menu.path.clone()).or_default();
    let mut seen = HashSet::default();
    let mut rows = Vec::new();
    for id in index.find(
        menu,
        &by,
        &wanted,
        table.rows().map(|row| (row.id, &row.fields)),
    ) {
        // The index still has a row under the values that an earlier request took from it.
        if let Some(row) = table.get(*id)
            && can_mean(request, menu, &row.fields)
            && by.fingerprint(menu, &row.fields) == fingerprint
            && seen.insert(*id)
        {
            rows.push(row);
        }
    }
    rows
}

fn can_mean(request: &Request, menu: &Menu, row: &Fields) -> bool {
    if row.is_temporary() {
        return false;
    }
    request.includes_dynamic
        || !row.is_true("dynamic")
        || (menu.takes_new_rows() && row.is_stock(menu))
}

/// The step for a request. A row that it adds gets `new_id`.
fn resolve(request: &Request, new_id: Id, model: &Model, indexes: &mut Indexes) -> Step {
    let table = model.table(&request.menu);
    let menu = &match table {
        Some(table) => Arc::clone(table.menu()),
        None => Arc::new(Menu::inspected(&request.menu, Kind::List)),
    };
    if let Intent::Invalid(error) = &request.intent {
        return idle(request, menu, None).failing(error.clone());
    }
    if table.is_none() {
        let message = format!(
            "this router (RouterOS {}) has no menu {}",
            model.version, request.menu
        );
        let remedy = "It needs hardware or a package that this router lacks.";
        return idle(request, menu, None).failing(Error::new(Code::UnknownMenu, message, remedy));
    }
    let mut found = rows_meant(request, model, indexes);
    // Among namesakes, such as the records of one DNS name, an add may describe exactly one.
    if let Intent::Add { compared, .. } = &request.intent
        && found.len() > 1
    {
        let mut fitting = found.clone();
        fitting.retain(|row| {
            compared
                .iter()
                .all(|(name, text)| holds(menu, &row.fields, name, text.as_ref()))
        });
        if fitting.len() == 1 {
            found = fitting;
        }
    }
    match found[..] {
        [] => without_row(request, menu, new_id),
        [row] => on_row(request, menu, row),
        _ => {
            let rows: Vec<&Fields> = found.iter().map(|row| &row.fields).collect();
            let remedy = "Give more of the identifying parameters, or use desired state.";
            idle(request, menu, None).failing(ambiguous(menu, "this step", &rows, remedy))
        }
    }
}

/// A step that writes nothing. Without a row, it is labelled by the request's identity.
fn idle(request: &Request, menu: &Arc<Menu>, row: Option<&Arc<Row>>) -> Step {
    let verb = match request.intent {
        Intent::Add { .. } => Verb::Create,
        Intent::Remove => Verb::Remove,
        _ => Verb::Update,
    };
    let mut step = Step::idle(menu, verb, row);
    if row.is_none() {
        step.row.new = Some(Arc::new(Row {
            id: Id::NONE,
            fields: request.identity_fields(),
        }));
    }
    step
}

/// The step where no row has the request's identity.
fn without_row(request: &Request, menu: &Arc<Menu>, new_id: Id) -> Step {
    match &request.intent {
        Intent::Add {
            incomplete: Some(error),
            ..
        }
        | Intent::Invalid(error) => idle(request, menu, None).failing(error.clone()),
        Intent::Add { fields, before, .. } => {
            let mut step = Step::create(menu, new_id, Edit::for_new_row(menu, fields.iter()));
            step.place_before(*before);
            step
        }
        Intent::Remove => idle(request, menu, None),
        Intent::Update(_) | Intent::Command { .. } => {
            let message = format!(
                "{} has no row `{}`",
                menu.path,
                label(menu, &request.identity_fields())
            );
            let remedy = "Check the name against `read_state`, or add the row first.";
            idle(request, menu, None).failing(Error::new(
                request.not_found.clone(),
                message,
                remedy,
            ))
        }
    }
}

/// The step where exactly one row has it.
fn on_row(request: &Request, menu: &Arc<Menu>, row: &Arc<Row>) -> Step {
    let unchanged = idle(request, menu, Some(row));
    match &request.intent {
        Intent::Invalid(error) => unchanged.failing(error.clone()),
        Intent::Add { compared, .. } => {
            match conflict(request, &unchanged, compared, &row.fields) {
                Some(error) => unchanged.failing(error),
                None => unchanged,
            }
        }
        Intent::Remove => Step::remove(menu, row),
        Intent::Update(fields) => {
            let mut edit = Edit::default();
            for (name, text) in fields.iter() {
                if !holds(menu, &row.fields, name, Some(text))
                    || is_unreadable(menu, &row.fields, name)
                {
                    edit.want(menu, name, Some(text));
                }
            }
            if edit.is_empty() {
                unchanged
            } else {
                Step::update(menu, row, edit.fields, edit.unset)
            }
        }
        Intent::Command { verb, effect } if has_effect(&row.fields, verb, effect) => unchanged,
        Intent::Command { verb, effect } => Step::command(menu, row, verb.clone(), effect.clone()),
    }
}

/// A package keeps its state until the reboot, and shows meanwhile what is `scheduled`.
fn has_effect(live: &Fields, verb: &str, effect: &Fields) -> bool {
    match live.str("scheduled") {
        "" => effect
            .iter()
            .all(|(name, text)| live.is_true(name) == (text == "true" || text == "yes")),
        scheduled => scheduled.ends_with(verb),
    }
}

fn is_unreadable(menu: &Menu, live: &Fields, name: &str) -> bool {
    menu.field_is(name, Trait::WriteOnly)
        || live.hides(menu, name)
        || (menu.field_is(name, Trait::Secret) && live.str(name) == MASK)
}

/// The error of an add whose row is there already, if that row has other values.
fn conflict(
    request: &Request,
    step: &Step,
    compared: &[(Name, Option<Text>)],
    live: &Fields,
) -> Option<Error> {
    let menu = &step.menu;
    let mut existing = Vec::new();
    let mut requested = Vec::new();
    for (name, text) in compared {
        if menu.is_secret(name)
            || is_unreadable(menu, live, name)
            || holds(menu, live, name, text.as_ref())
        {
            continue;
        }
        if step.is_secret(name) || menu.is_script(name) {
            existing.push((name.clone(), Text::from(HIDDEN)));
            requested.push((name.clone(), Text::from(HIDDEN)));
        } else {
            let has = live.get(name).cloned().unwrap_or_default();
            existing.push((name.clone(), with_all_secrets(menu, name, &has)));
            requested.push((name.clone(), text.clone().unwrap_or_default()));
        }
    }
    if existing.is_empty() {
        return None;
    }
    let shown = |text: &Text| {
        if text.is_empty() {
            "unset".to_owned()
        } else {
            format!("`{text}`")
        }
    };
    let mut differences = Vec::new();
    for ((name, has), (_, wanted)) in existing.iter().zip(&requested) {
        differences.push(if has == HIDDEN {
            format!("`{name}` differs")
        } else {
            format!("`{name}` is {}, not {}", shown(has), shown(wanted))
        });
    }
    let message = format!(
        "{} `{}` already exists, but {}",
        menu.path,
        label(menu, live),
        differences.join(", and ")
    );
    let remedy = "Update it, remove it first, or declare it as desired state.";
    let mut error = Error::new(request.conflict.clone(), message, remedy);
    error.alternative_tools.clone_from(&request.alternatives);
    Some(
        error
            .with("existing", Fields::from_iter(existing))
            .with("requested", Fields::from_iter(requested)),
    )
}
