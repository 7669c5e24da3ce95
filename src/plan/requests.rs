//! Single requests, such as "add this route", as steps. Each sees the effect of those before it.

use std::sync::Arc;

use foldhash::HashMap;

use super::edit::{Edit, holds};
use super::rehearse::refusals;
use super::report::messages::ambiguous;
use super::{Plan, Snapshot, Step, Verb};
use crate::base::text::{HIDDEN, Name, Text};
use crate::catalog::{Kind, Menu, Trait};
use crate::error::{Code, Error};
use crate::model::identity::{self, Fingerprint};
use crate::model::{Fields, Id, MASK, Model, Row, Table, label};

#[derive(Clone)]
pub struct Request {
    pub menu: Name,
    /// The fields that say which row; `None` must be unset. With none, an add always creates and
    /// anything else means the menu's first row.
    pub identity: Vec<(Name, Option<Text>)>,
    pub intent: Intent,
    /// Whether a dynamic row can be the one meant.
    pub includes_dynamic: bool,
    /// Raised when an add finds the row configured differently.
    pub conflict: Code,
    /// Raised when an update finds no row.
    pub not_found: Code,
    /// The `alternativeTools` of a conflict.
    pub alternatives: Vec<String>,
    /// Takes this request's place on a router that has the row only in that other menu.
    pub fallback: Option<Box<Request>>,
}

#[derive(Clone)]
pub enum Intent {
    Add {
        /// Everything to send, identity included.
        fields: Fields,
        /// What a row that is already there must hold to count as the same; `None` must be unset.
        compared: Vec<(Name, Option<Text>)>,
        before: Option<Id>,
        /// Raised if the row must be created: something that only a new row needs is missing.
        incomplete: Option<Error>,
    },
    /// Only the fields that differ are sent.
    Update(Fields),
    Remove,
    /// A command on the row, unless it already has the `effect`. It cannot be undone.
    Command {
        verb: Name,
        effect: Fields,
    },
    /// Refused before the router was looked at; the plan reports it in its place.
    Invalid(Error),
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "request for {}", self.menu)
    }
}

impl Request {
    pub fn and_fallback(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.fallback.as_deref())
    }

    /// With the field names that `rename` knows replaced.
    #[must_use]
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<Name>) -> Self {
        let new = |name: &Name| rename(name).unwrap_or_else(|| name.clone());
        let mut request = self.clone();
        request
            .identity
            .iter_mut()
            .for_each(|(name, _)| *name = new(name));
        if let Intent::Add { fields, .. } | Intent::Update(fields) = &mut request.intent {
            *fields = fields
                .iter()
                .map(|(name, text)| (new(name), text.clone()))
                .collect();
        }
        if let Intent::Add { compared, .. } = &mut request.intent {
            compared.iter_mut().for_each(|(name, _)| *name = new(name));
        }
        request
    }

    /// In the menu, and with the field names, that this router has.
    fn fitted(&self, model: &Model, finder: &mut Finder) -> Self {
        let mut has_row = |request: &Self| {
            model
                .table(&request.menu)
                .is_some_and(|table| !finder.find(table, request).is_empty())
        };
        let request = self
            .fallback
            .as_deref()
            .filter(|other| !has_row(self) && has_row(other))
            .unwrap_or(self);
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

    pub(super) fn identifies_by(&self, field: &str) -> Option<&Text> {
        self.identity
            .iter()
            .find(|(name, _)| name == field)?
            .1
            .as_ref()
    }

    fn identity_fields(&self) -> Fields {
        self.identity
            .iter()
            .filter_map(|(name, text)| Some((name.clone(), text.clone()?)))
            .collect()
    }
}

/// Rows by identity, for each set of identifying fields in use. It may list rows that no longer fit.
#[derive(Default)]
struct Finder(HashMap<(Name, Vec<Name>), HashMap<Fingerprint, Vec<Id>>>);

impl Finder {
    fn find<'a>(&mut self, table: &'a Table, request: &Request) -> Vec<&'a Arc<Row>> {
        let menu = table.menu();
        let is_eligible = |row: &&Arc<Row>| {
            !row.fields.is_temporary()
                && (request.includes_dynamic
                    || !row.fields.is_true("dynamic")
                    || menu.takes_new_rows() && row.fields.is_stock(menu))
        };
        let names: Vec<Name> = request
            .identity
            .iter()
            .map(|(name, _)| name.clone())
            .collect();
        if names.is_empty() {
            return table
                .rows()
                .filter(is_eligible)
                .take(usize::from(!matches!(request.intent, Intent::Add { .. })))
                .collect();
        }
        let print = |fields: &Fields| identity::of_fields(menu, fields, &names);
        let index = self
            .0
            .entry((menu.path.clone(), names.clone()))
            .or_insert_with(|| {
                let mut index: HashMap<Fingerprint, Vec<Id>> = HashMap::default();
                table
                    .rows()
                    .for_each(|row| index.entry(print(&row.fields)).or_default().push(row.id));
                index
            });
        let wanted = print(&request.identity_fields());
        let rows = index
            .get(&wanted)
            .into_iter()
            .flatten()
            .filter_map(|id| table.get(*id));
        rows.filter(is_eligible)
            .filter(|row| print(&row.fields) == wanted)
            .collect()
    }

    fn note(&mut self, menu: &Menu, row: &Row) {
        for ((_, names), index) in self
            .0
            .iter_mut()
            .filter(|((path, _), _)| *path == menu.path)
        {
            let ids = index
                .entry(identity::of_fields(menu, &row.fields, names))
                .or_default();
            if !ids.contains(&row.id) {
                ids.push(row.id);
            }
        }
    }
}

pub(super) fn steps(requests: &[Request], snapshot: &Snapshot) -> Plan {
    let (mut model, mut finder) = (snapshot.model.clone(), Finder::default());
    let mut plan = Plan {
        sequencing: super::Sequencing::Chained,
        ..Plan::default()
    };
    for (at, request) in requests.iter().enumerate() {
        let request = &request.fitted(&model, &mut finder);
        let step = resolve(request, Id::planned(at), &model, &mut finder);
        if let (Some(table), Some(op)) = (model.table(&request.menu), step.op()) {
            let prepared = model.prepare(table, op, step.row.id);
            if refusals::of_step(&step, &prepared, &model, snapshot, false)
                .0
                .is_empty()
            {
                model.commit(&prepared);
                prepared.new.inspect(|row| finder.note(&step.menu, row));
            }
        }
        plan.unchanged += usize::from(!step.is_change());
        plan.steps.push(step);
    }
    plan
}

fn resolve(request: &Request, new_id: Id, model: &Model, finder: &mut Finder) -> Step {
    let verb = match request.intent {
        Intent::Add { .. } => Verb::Create,
        Intent::Remove => Verb::Remove,
        _ => Verb::Update,
    };
    let table = model.table(&request.menu);
    let menu = &table.map_or_else(
        || Arc::new(Menu::inspected(&request.menu, Kind::List)),
        |table| Arc::clone(table.menu()),
    );
    let idle = |row: Option<&Arc<Row>>| {
        let mut step = Step::idle(menu, verb, row);
        step.row.new.get_or_insert_with(|| {
            Arc::new(Row {
                id: Id::NONE,
                fields: request.identity_fields(),
            })
        });
        step
    };
    let mut found = table
        .map(|table| finder.find(table, request))
        .unwrap_or_default();
    // Among namesakes, such as the records of one DNS name, an add may describe exactly one.
    if let (Intent::Add { compared, .. }, [_, _, ..]) = (&request.intent, &found[..]) {
        let fits = |row: &&Arc<Row>| {
            compared
                .iter()
                .all(|(name, text)| holds(menu, &row.fields, name, text.as_ref()))
        };
        if let [only] = found.iter().copied().filter(fits).collect::<Vec<_>>()[..] {
            found = vec![only];
        }
    }
    match (&request.intent, &found[..]) {
        (Intent::Invalid(error), _) => idle(None).failing(error.clone()),
        _ if table.is_none() => {
            let message = format!(
                "this router (RouterOS {}) has no menu {}",
                model.version, request.menu
            );
            idle(None).failing(Error::new(
                Code::UnknownMenu,
                message,
                "It needs hardware or a package that this router lacks.",
            ))
        }
        (_, [_, _, ..]) => {
            let rows: Vec<&Fields> = found.iter().map(|row| &row.fields).collect();
            idle(None).failing(ambiguous(
                menu,
                "this step",
                &rows,
                "Give more of the identifying parameters, or use desired state.",
            ))
        }
        (
            Intent::Add {
                incomplete: Some(error),
                ..
            },
            [],
        ) => idle(None).failing(error.clone()),
        (Intent::Add { fields, before, .. }, []) => {
            let fields = Edit::for_new_row(menu, fields.iter());
            let mut step = Step::create(menu, new_id, fields);
            step.place_before(*before);
            step
        }
        (Intent::Add { compared, .. }, [row]) => {
            conflict(request, &idle(Some(row)), compared, &row.fields)
                .map_or_else(|| idle(Some(row)), |error| idle(Some(row)).failing(error))
        }
        (Intent::Remove, []) => idle(None),
        (Intent::Remove, [row]) => Step::remove(menu, row),
        (_, []) => {
            let message = format!(
                "{} has no row `{}`",
                menu.path,
                label(menu, &request.identity_fields())
            );
            idle(None).failing(Error::new(
                request.not_found.clone(),
                message,
                "Check the name against `read_state`, or add the row first.",
            ))
        }
        (Intent::Update(fields), [row]) => {
            let mut edit = Edit::default();
            fields
                .iter()
                .filter(|(name, text)| {
                    !holds(menu, &row.fields, name, Some(text))
                        || is_unreadable(menu, &row.fields, name)
                })
                .for_each(|(name, text)| edit.want(menu, name, Some(text)));
            if edit.is_empty() {
                idle(Some(row))
            } else {
                Step::update(menu, row, edit.fields, edit.unset)
            }
        }
        (Intent::Command { verb, effect }, [row]) if has_effect(&row.fields, verb, effect) => {
            idle(Some(row))
        }
        (Intent::Command { verb, effect }, [row]) => {
            Step::command(menu, row, verb.clone(), effect.clone())
        }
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
    menu.field(name).is_some_and(|field| {
        field.is(Trait::WriteOnly) || field.is(Trait::Secret) && live.str(name) == MASK
    })
}

fn conflict(
    request: &Request,
    step: &Step,
    compared: &[(Name, Option<Text>)],
    live: &Fields,
) -> Option<Error> {
    let menu = &step.menu;
    let differing = compared.iter().filter(|(name, text)| {
        !menu.is_secret(name)
            && !is_unreadable(menu, live, name)
            && !holds(menu, live, name, text.as_ref())
    });
    let show = |name: &Name, text: Option<&Text>| {
        (
            name.clone(),
            if step.is_secret(name) || menu.is_script(name) {
                HIDDEN.into()
            } else {
                text.cloned().unwrap_or_default()
            },
        )
    };
    let (existing, requested): (Vec<_>, Vec<_>) = differing
        .map(|(name, text)| (show(name, live.get(name)), show(name, text.as_ref())))
        .unzip();
    let names = existing
        .iter()
        .map(|(name, _)| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ");
    (!existing.is_empty()).then(|| {
        let message = format!(
            "{} `{}` already exists, with another {names}",
            menu.path,
            label(menu, live)
        );
        let mut error = Error::new(
            request.conflict.clone(),
            message,
            "Update it, remove it first, or declare it as desired state.",
        );
        error.alternative_tools.clone_from(&request.alternatives);
        error
            .with("existing", Fields::from_iter(existing))
            .with("requested", Fields::from_iter(requested))
    })
}
