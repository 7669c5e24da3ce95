//! The steps that take back an apply, worked out from the router as it is now.
//!
//! Nothing is assumed to have landed: a row that is already as it was needs no step. So the same
//! code serves a rollback, a failed apply, a killed one, and what a guard has left to do.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, holds};
use super::explain::{label, listed};
use super::identity::{self, Print};
use super::order::longest_run;
use super::renames::Renames;
use super::{Plan, Snapshot, Step, Verb};
use crate::catalog::{Kind, Menu, Trait};
use crate::error::{Code, Error, Warning};
use crate::model::{Fields, Id, MASK, Model, Op, Row, Table};
use crate::text::{Name, Text};

/// The undo record of one step.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub menu: Name,
    /// The row's id, or a placeholder if it was created and no reply told its id.
    pub id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Fields>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Fields>,
    /// For a rule that was moved or removed: the rules that followed it in its chain, nearest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub followers: Option<Vec<Row>>,
    /// Rows that looked the same and were there already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Id>,
    /// Fields that must not be shown or stored in the clear.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<Name>,
    /// Those that are so in other rows of the menu.
    #[serde(default, skip_serializing_if = "<[Name]>::is_empty")]
    pub nearby_secrets: Arc<[Name]>,
    /// Why it cannot be undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub irreversible: Option<String>,
    /// Its secrets are sealed with a key that we do not have.
    #[serde(skip)]
    pub is_locked: bool,
}

impl std::fmt::Debug for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "change to {} {}", self.menu, self.id)
    }
}

impl Change {
    /// One record for each step that writes. `model` is the router before the first.
    pub fn of_plan(plan: &Plan, model: &Model) -> Vec<Option<Self>> {
        let mut lookalikes: HashMap<&Name, HashMap<Print, Vec<Id>>> = HashMap::default();
        let record = |step| Self::of_step(step, model, &mut lookalikes);
        plan.steps.iter().map(record).collect()
    }

    fn of_step<'a>(
        step: &'a Step,
        model: &Model,
        lookalikes: &mut HashMap<&'a Name, HashMap<Print, Vec<Id>>>,
    ) -> Option<Self> {
        /// Enough to find a place again when a few have been removed since.
        const FOLLOWERS: usize = 3;
        step.op.as_ref()?;
        let (menu, table) = (&step.menu, model.table(&step.menu.path)?);
        let writable = |row: &Row| {
            let is_worth_keeping = |name: &Name, text: &Text| {
                menu.field(name).map_or(menu.is_identity(name), |field| {
                    !field.is(Trait::Ticking) && (!field.is_as_absent(text) || name == "disabled")
                })
            };
            row.fields
                .iter()
                .filter(|(name, text)| is_worth_keeping(name, text))
                .map(|(name, text)| (name.clone(), text.clone()))
                .collect::<Fields>()
        };
        let (before, after) = (step.old.as_deref().map(writable), step.new.as_deref().map(writable));
        let subject = before.as_ref().or(after.as_ref())?;
        let followers = (menu.kind == Kind::Ordered && matches!(step.verb, Verb::Move | Verb::Remove)).then(|| {
            let chain = table.after(step.id).filter(|row| {
                !row.fields.is_routers_own() && identity::chain(menu, &row.fields) == identity::chain(menu, subject)
            });
            let without_secrets = |row: &Arc<Row>| Row {
                id: row.id,
                fields: writable(row).into_iter().filter(|(name, _)| !step.may_be_secret_nearby(name)).collect(),
            };
            chain.take(FOLLOWERS).map(without_secrets).collect()
        });
        let mut twins = Vec::new();
        // Where the router refuses an enabled twin, the search is not worth its time.
        if menu.unique.is_empty() || !subject.is_enabled() {
            let index = lookalikes.entry(&menu.path).or_insert_with(|| by_identity(table));
            twins.extend(
                index
                    .get(&identity::of_row(menu, subject))
                    .into_iter()
                    .flatten()
                    .filter(|id| **id != step.id)
                    .take(1000),
            );
        }
        let mut secrets: Vec<Name> = before
            .iter()
            .chain(&after)
            .flat_map(Fields::iter)
            .map(|(name, _)| name)
            .filter(|name| step.is_secret(name))
            .cloned()
            .collect();
        secrets.sort_unstable();
        secrets.dedup();
        let irreversible = step.irreversible.then(|| {
            if step.command.is_some() { "no command takes it back" } else { "the router never showed what it held" }
                .to_owned()
        });
        Some(Self {
            menu: menu.path.clone(),
            id: step.id,
            before,
            after,
            followers,
            twins,
            secrets,
            nearby_secrets: Arc::clone(&step.nearby_secrets),
            irreversible,
            is_locked: false,
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = &Fields> {
        self.before.iter().chain(&self.after)
    }
}

fn by_identity(table: &Table) -> HashMap<Print, Vec<Id>> {
    let mut index: HashMap<Print, Vec<Id>> = HashMap::default();
    table.rows().for_each(|row| index.entry(identity::of_row(table.menu(), &row.fields)).or_default().push(row.id));
    index
}

/// Everything that one apply did to one row, with references under their original names.
struct History<'a> {
    changes: Vec<&'a Change>,
    original: Option<Fields>,
    /// What each step made of it; `None` removed it.
    later: Vec<Option<Fields>>,
    live: Option<Arc<Row>>,
}

impl History<'_> {
    fn versions(&self) -> impl Iterator<Item = &Fields> {
        self.original.iter().chain(self.later.iter().flatten())
    }

    fn followers(&self) -> Option<&Vec<Row>> {
        self.changes.iter().find_map(|change| change.followers.as_ref())
    }
}

type Histories<'a> = IndexMap<&'a Name, IndexMap<Id, History<'a>>>;

fn histories<'a>(changes: &'a [Change], snapshot: &Snapshot) -> Histories<'a> {
    let (mut all, mut original_names) = (Histories::default(), Renames::default());
    for change in changes {
        let Some(menu) = snapshot.menu(&change.menu) else { continue };
        let restate = |fields: &Option<Fields>| {
            fields.as_ref().map(|fields| original_names.applied(menu, fields).unwrap_or_else(|| fields.clone()))
        };
        let history = all.entry(&change.menu).or_default().entry(change.id).or_insert_with(|| History {
            changes: Vec::new(),
            original: restate(&change.before),
            later: Vec::new(),
            live: None,
        });
        history.changes.push(change);
        history.later.push(restate(&change.after));
        if let [Some(old), Some(new)] =
            [&change.before, &change.after].map(|row| row.as_ref().and_then(|row| row.get("name")))
            && old != new
        {
            let first = original_names.forget(menu, old).unwrap_or_else(|| old.clone());
            original_names.insert(menu, new, &first);
        }
    }
    all
}

/// Finds each row by its id, or by what it looked like: ids do not outlast a restore or a rollback.
fn locate(table: &Table, rows: &mut IndexMap<Id, History>, renames: &Renames) {
    let menu = table.menu();
    let view = |id: Id| table.get(id).map(|row| renames.view(menu, row));
    let mut taken: HashSet<Id> = HashSet::default();
    for (id, history) in rows.iter_mut() {
        let is_familiar = |row: &Arc<Row>| {
            menu.kind == Kind::Settings
                || history
                    .versions()
                    .any(|version| identity::of_row(menu, version) == identity::of_row(menu, &row.fields))
        };
        history.live = view(*id).filter(is_familiar);
        taken.extend(history.live.as_ref().map(|row| row.id));
    }
    let mut index: Option<HashMap<Print, Vec<Id>>> = None;
    for (id, history) in rows.iter_mut().filter(|(_, history)| history.live.is_none()) {
        let index = index.get_or_insert_with(|| {
            by_identity(&Table::new(Arc::clone(menu), table.rows().map(|row| Row::clone(&renames.view(menu, row)))))
        });
        let is_twin = |id: &Id| history.changes.iter().any(|change| change.twins.contains(id));
        let is_static = |id: &Id| {
            table.get(*id).is_some_and(|row| {
                !row.fields.is_true("dynamic") || history.versions().any(|version| version.has("timeout"))
            })
        };
        let lookalikes = history.versions().filter_map(|version| index.get(&identity::of_row(menu, version))).flatten();
        let found = lookalikes.copied().find(|id| !taken.contains(id) && !is_twin(id) && is_static(id));
        // A row that is there under its id but unrecognisable has been edited, which is a conflict.
        let was_removed = history.later.last().is_some_and(Option::is_none);
        history.live = found.or(Some(*id).filter(|id| !taken.contains(id) && !was_removed)).and_then(view);
        taken.extend(history.live.as_ref().map(|row| row.id));
    }
}

pub(super) fn steps(changes: &[Change], snapshot: &Snapshot) -> Plan {
    let mut all = histories(changes, snapshot);
    let mut plan = Plan::default();
    let mut renames = Renames::default();
    for (table, rows) in all
        .iter_mut()
        .filter_map(|(path, rows)| Some((snapshot.model.table(path)?, rows)))
        .filter(|(table, _)| table.menu().field("name").is_some())
    {
        locate(table, rows, &Renames::default());
        for history in rows.values().filter(|history| {
            history
                .versions()
                .any(|version| version.get("name") != history.original.as_ref().and_then(|row| row.get("name")))
        }) {
            if let Some((now, original)) = history
                .live
                .as_ref()
                .and_then(|row| row.fields.get("name"))
                .zip(history.original.as_ref().and_then(|row| row.get("name")))
            {
                renames.insert(table.menu(), now, original);
            }
        }
    }
    for (path, rows) in &mut all {
        let Some(table) = snapshot.model.table(path) else {
            plan.problems.push(Error::new(
                Code::RollbackConflict,
                format!("the router no longer has the menu {path}"),
                "Install its package again.",
            ));
            continue;
        };
        locate(table, rows, &renames);
        let first = plan.steps.len();
        let mut restored = HashMap::default();
        for (id, history) in rows.iter() {
            let new_id = Id::planned(plan.steps.len());
            let mut steps = undo_row(table.menu(), history, new_id, &mut plan.warnings);
            steps.iter_mut().for_each(|step| step.undoes = *id);
            if let Some(Step { op: Some(Op::Add { .. }), .. }) = steps.first() {
                restored.insert(*id, new_id);
            }
            plan.unchanged += usize::from(steps.is_empty());
            plan.steps.extend(steps);
        }
        if table.menu().kind == Kind::Ordered {
            let steps = plan.steps.split_off(first);
            plan.steps.extend(restore_order(table, rows, &restored, steps));
        }
        for change in rows.values().flat_map(|history| &history.changes).take(1) {
            for step in &mut plan.steps[first..] {
                step.nearby_secrets = Arc::clone(&change.nearby_secrets);
                step.secrets.extend(
                    rows.get(&step.undoes)
                        .into_iter()
                        .flat_map(|history| &history.changes)
                        .flat_map(|change| change.secrets.clone()),
                );
            }
        }
    }
    relink(&all, snapshot, &mut plan.steps);
    plan
}

fn undo_row(menu: &Arc<Menu>, history: &History, new_id: Id, warnings: &mut Vec<Warning>) -> Vec<Step> {
    let secrets = || history.changes.iter().flat_map(|change| &change.secrets);
    let title = |row: &Fields| {
        format!(
            "{} `{}`",
            menu.path,
            super::explain::label_hiding(menu, row, |name| secrets().any(|secret| secret == name))
        )
    };
    let conflict =
        |message: String, remedy: &str| Error::new(Code::RollbackConflict, message, remedy).with("menu", &menu.path);
    let edited = |row: &Fields, names: Vec<String>| {
        conflict(
            format!("{} has been changed since, in {}", title(row), listed(&names, names.len())),
            "Take back that later change first, or make the change that you want as desired state.",
        )
    };
    let locked = |row: &Fields| {
        conflict(
            format!("{} needs a secret that is sealed with another key", title(row)),
            "Set `MIKROMCP_JOURNAL_KEY` to the key of the machine that made the apply.",
        )
    };
    let is_locked = history.changes.iter().any(|change| change.is_locked);
    let irreversible = history.changes.iter().find_map(|change| change.irreversible.as_ref());
    let mut beyond_undo = |row: &Fields, why: &String| {
        warnings.push(Warning::new(
            "IRREVERSIBLE",
            format!("{} is not fully restored: {why}", title(row)),
            "Put it back by hand.",
        ))
    };
    let is_readable = |live: &Fields, name: &str| {
        menu.field(name).is_some_and(|field| !field.is(Trait::WriteOnly) && !field.is(Trait::Ticking))
            && live.str(name) != MASK
            && !(name == "timeout" && live.is_true("dynamic"))
    };
    // A value is ours if some step wrote it. An odd spelling gets the benefit of the doubt.
    let is_ours = |live: &Fields, name: &str| {
        let is_odd = menu.field(name).is_some_and(|field| {
            field.has_unknown_spellings() && field.kind != crate::catalog::Type::Enum
                || field.is(Trait::Secret) && (is_locked || !live.has(name))
        });
        is_odd
            || history.versions().any(|version| {
                holds(menu, live, name, version.get(name)) || menu.is_secret(name) && version.str(name) == "auto"
            })
    };

    match (&history.original, &history.live) {
        (None, None) => Vec::new(),
        (None, Some(live)) => {
            let was_written = |name: &str| history.versions().any(|version| version.get(name).is_some());
            let is_telling = |name: &str| {
                was_written(name)
                    || matches!(name, "comment" | "disabled")
                    || menu.holds_rules() && menu.group.is_some() && menu.field(name).is_some_and(identity::is_matcher)
            };
            let names: indexmap::IndexSet<&Name> =
                live.fields.iter().chain(history.versions().flat_map(Fields::iter)).map(|(name, _)| name).collect();
            let is_sealed = |name: &Name| is_locked && secrets().any(|secret| secret == name);
            let foreign: Vec<String> = names
                .into_iter()
                .filter(|name| {
                    is_telling(name)
                        && !is_sealed(name)
                        && is_readable(&live.fields, name)
                        && !is_ours(&live.fields, name)
                })
                .map(Name::to_string)
                .collect();
            // Removing our own row loses nothing that was there before.
            let step = Step { irreversible: false, ..Step::remove(menu, live) };
            vec![if foreign.is_empty() { step } else { step.failing(edited(&live.fields, foreign)) }]
        }
        (Some(original), None) => {
            let step = Step::create(
                menu,
                new_id,
                Edit::for_new_row(menu, original.iter().filter(|(name, _)| menu.field(name).is_some())),
            );
            match irreversible {
                _ if history.later.last().is_some_and(Option::is_some) => vec![step.failing(conflict(
                    format!("{} has been removed since", title(original)),
                    "Take back that later change first.",
                ))],
                Some(why) => {
                    beyond_undo(original, why);
                    Vec::new()
                }
                None if is_locked => vec![step.failing(locked(original))],
                None => {
                    let unset = step.without_presets(|name| original.get(name).is_none());
                    std::iter::once(step).chain(unset).collect()
                }
            }
        }
        (Some(original), Some(live)) => {
            irreversible
                .filter(|_| history.later.last().is_some_and(Option::is_some))
                .inspect(|why| beyond_undo(original, why));
            let names: indexmap::IndexSet<&Name> =
                history.versions().flat_map(Fields::iter).map(|(name, _)| name).collect();
            let was_changed = |name: &Name| {
                history.later.iter().flatten().any(|version| !holds(menu, version, name, original.get(name)))
            };
            let is_due = |name: &&Name| {
                was_changed(name)
                    && original.str(name) != MASK
                    && menu.field(name).is_some_and(|field| !field.is(Trait::WriteOnly))
                    && !holds(menu, &live.fields, name, original.get(name))
            };
            let (due, foreign): (Vec<&Name>, Vec<&Name>) = names
                .into_iter()
                .filter(is_due)
                .partition(|name| !is_readable(&live.fields, name) || is_ours(&live.fields, name));
            let mut edit = Edit::default();
            due.into_iter().for_each(|name| edit.want(menu, name, original.get(name)));
            let idle = Step::idle(menu, Verb::Update, Some(live));
            match () {
                () if !foreign.is_empty() => {
                    vec![idle.failing(edited(&live.fields, foreign.into_iter().map(Name::to_string).collect()))]
                }
                () if is_locked => vec![idle.failing(locked(original))],
                () if edit.is_empty() => Vec::new(),
                () => edit.into_steps(menu, live),
            }
        }
    }
}

/// Puts each rule that was moved or removed back before the one that followed it.
fn restore_order(
    table: &Table,
    rows: &IndexMap<Id, History>,
    restored: &HashMap<Id, Id>,
    steps: Vec<Step>,
) -> Vec<Step> {
    let menu = table.menu();
    let now = |id: &Id| restored.get(id).copied().or_else(|| Some(rows.get(id)?.live.as_ref()?.id));
    let mut target = table.clone();
    for step in &steps {
        match (&step.op, &step.new) {
            (Some(Op::Add { .. }), Some(new)) => target.put(Row { id: step.id, fields: new.fields.clone() }),
            (Some(Op::Remove { id }), _) => _ = target.delete(*id),
            _ => {}
        }
    }
    let lookalikes = by_identity(table);
    let mut pending: IndexMap<Id, Option<Id>> = IndexMap::new();
    for (id, followers) in rows.iter().filter_map(|(id, history)| Some((now(id)?, history.followers()?))) {
        let find = |row: &Row| {
            now(&row.id)
                .or(table.get(row.id).map(|row| row.id))
                .or_else(|| lookalikes.get(&identity::of_row(menu, &row.fields))?.first().copied())
        };
        pending.insert(id, followers.iter().find_map(find));
    }
    let displaced: HashSet<Id> = pending.keys().copied().collect();
    while let Some(last) = pending.pop() {
        // A follower that is itself out of place goes first.
        let mut stack = vec![last];
        while let Some(follower) = stack.last().and_then(|(_, follower)| pending.swap_remove_entry(follower.as_ref()?))
        {
            stack.push(follower);
        }
        stack.into_iter().rev().for_each(|(id, follower)| target.place(id, follower));
    }

    // A displaced row stays if it lies between the same undisturbed rows, in order with the others that stay.
    let positions: HashMap<Id, usize> = table.rows().enumerate().map(|(at, row)| (row.id, at)).collect();
    let mut chains: IndexMap<&[u8], Vec<Id>> = IndexMap::new();
    target
        .rows()
        .filter(|row| !row.fields.is_routers_own())
        .for_each(|row| chains.entry(identity::chain(menu, &row.fields)).or_default().push(row.id));
    let (mut creates, mut steps): (Vec<Step>, Vec<Step>) =
        steps.into_iter().partition(|step| matches!(step.op, Some(Op::Add { .. })));
    let mut creates: HashMap<Id, Step> = creates.drain(..).map(|step| (step.id, step)).collect();
    for chain in chains.values() {
        let mut lower = None;
        for gap in chain.split_inclusive(|id| !displaced.contains(id)) {
            let upper = gap.last().filter(|id| !displaced.contains(id)).and_then(|id| positions.get(id).copied());
            let usable: Vec<Option<usize>> = gap
                .iter()
                .map(|id| {
                    positions.get(id).copied().filter(|at| Some(*at) > lower && upper.is_none_or(|upper| *at <= upper))
                })
                .collect();
            let kept: HashSet<Id> =
                longest_run(usable.iter().map(Option::as_slice)).into_iter().map(|(entry, _)| gap[entry]).collect();
            let (mut before, mut placed) = (None, Vec::new());
            for id in gap.iter().rev() {
                if kept.contains(id) {
                    before = Some(*id);
                } else if let Some(mut step) = creates.remove(id) {
                    if let Some(Op::Add { before: anchor, .. }) = &mut step.op {
                        *anchor = before;
                    }
                    placed.push(step);
                } else {
                    placed.extend(table.get(*id).map(|row| Step::moved(menu, row, before)));
                }
            }
            steps.extend(placed.into_iter().rev());
            lower = upper;
        }
    }
    steps
}

/// A row that comes back has a new id, so whatever still shows the old one must be pointed at it.
fn relink(all: &Histories, snapshot: &Snapshot, steps: &mut Vec<Step>) {
    let mut links = Renames::default();
    for (menu, rows) in all.iter().filter_map(|(path, rows)| Some((snapshot.menu(path)?, rows))) {
        for (id, history) in rows.iter().filter(|(_, history)| {
            history.live.is_none() && history.changes.iter().all(|change| change.irreversible.is_none())
        }) {
            history
                .original
                .as_ref()
                .and_then(|row| row.get("name"))
                .inspect(|name| links.insert(menu, &Text::from(*id), name));
        }
    }
    for table in snapshot.model.tables().filter(|_| !links.is_empty()) {
        for (row, linked) in table
            .rows()
            .filter(|row| !row.fields.is_routers_own())
            .filter_map(|row| Some((row, links.applied(table.menu(), &row.fields)?)))
        {
            let fields = linked.into_iter().filter(|(name, text)| row.fields.get(name) != Some(text)).collect();
            let note = Some(format!("relinks `{}`", label(table.menu(), &row.fields)));
            steps.push(Step { note, ..Step::update(table.menu(), row, fields, Vec::new()) });
        }
    }
}
