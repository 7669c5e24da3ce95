//! The undo record of a step, as the journal stores it.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, Trait};
use crate::model::identity::{self, Fingerprint};
use crate::model::{Fields, Id, Model, Row};
use crate::plan::{Plan, Step, Verb};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UndoRecord {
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

impl std::fmt::Debug for UndoRecord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "change to {} {}", self.menu, self.id)
    }
}

impl UndoRecord {
    /// One record for each step that writes. `model` is the router before the first.
    pub fn of_plan(plan: &Plan, model: &Model) -> Vec<Option<Self>> {
        let mut twins = Twins {
            plan,
            before: model,
            known: HashMap::default(),
        };
        plan.steps
            .iter()
            .map(|step| Self::of_step(step, model, &mut twins))
            .collect()
    }

    fn of_step<'a>(step: &'a Step, model: &Model, twins: &mut Twins<'a>) -> Option<Self> {
        /// Enough to find a place again when a few have been removed since.
        const FOLLOWERS: usize = 3;
        step.op()?;
        let (menu, table) = (&step.menu, model.table(&step.menu.path)?);
        // A default that an add spelled out is ours too, so a later change to it is a conflict.
        // One that an update replaced is written back, since an unset may leave the field empty instead.
        let is_asked_for = |name: &Name, text: &Text| {
            (step.verb == Verb::Create || !text.is_empty())
                && step.changed().any(|sent| sent == name)
        };
        let writable = |row: &Row| {
            let is_worth_keeping = |name: &Name, text: &Text| {
                menu.field(name).map_or(menu.is_identity(name), |field| {
                    !field.is(Trait::Ticking)
                        && (!field.is_known_default(text) || is_asked_for(name, text))
                })
            };
            row.fields
                .iter()
                .filter(|(name, text)| is_worth_keeping(name, text))
                .map(|(name, text)| (name.clone(), text.clone()))
                .collect::<Fields>()
        };
        let (before, after) = (
            step.row.old.as_deref().map(writable),
            step.row.new.as_deref().map(writable),
        );
        let subject = before.as_ref().or(after.as_ref())?;
        let followers = (menu.kind == Kind::Ordered
            && matches!(step.verb, Verb::Move | Verb::Remove))
        .then(|| {
            let without_secrets = |row: &Arc<Row>| Row {
                id: row.id,
                fields: writable(row)
                    .into_iter()
                    .filter(|(name, text)| !text.has_secret() && !step.may_be_secret_nearby(name))
                    .collect(),
            };
            identity::followers(table, step.row.id, subject)
                .take(FOLLOWERS)
                .map(without_secrets)
                .collect()
        });
        let twins = twins.of(step, subject);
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
            if step.action.is_command() {
                "no command takes it back"
            } else {
                "the router never showed what it held"
            }
            .to_owned()
        });
        // The journal seals the fields in `secrets`, and needs their bytes for that.
        let exposed = |row: Fields| {
            row.into_iter()
                .map(|(name, text)| (name, text.exposed()))
                .collect()
        };
        Some(Self {
            menu: menu.path.clone(),
            id: step.row.id,
            before: before.map(exposed),
            after: after.map(exposed),
            followers,
            twins,
            secrets,
            nearby_secrets: Arc::clone(&step.declaration.nearby_secrets),
            irreversible,
            is_locked: false,
        })
    }

    /// A copy whose secrets are marked again, to plan an undo with.
    pub(crate) fn marked(&self) -> Self {
        let mut change = self.clone();
        for row in change.before.iter_mut().chain(&mut change.after) {
            for name in &self.secrets {
                if let Some(secret) = row.get(name).map(Text::as_secret) {
                    row.set(name.clone(), secret);
                }
            }
        }
        change
    }

    pub fn rows(&self) -> impl Iterator<Item = &Fields> {
        self.before.iter().chain(&self.after)
    }
}

/// The rows that were there before the plan, by what they look like.
struct Twins<'a> {
    plan: &'a Plan,
    before: &'a Model,
    known: HashMap<&'a Name, HashMap<Fingerprint, Vec<Id>>>,
}

impl<'a> Twins<'a> {
    fn of(&mut self, step: &'a Step, subject: &Fields) -> Vec<Id> {
        const MOST: usize = 1000;
        let menu = &step.menu;
        let index = self.known.entry(&menu.path).or_insert_with(|| {
            let Some(table) = self.before.table(&menu.path) else {
                return HashMap::default();
            };
            // A rename gives the rows that name it other looks for a while.
            let in_steps = self
                .plan
                .steps
                .iter()
                .filter(|other| other.menu.path == menu.path)
                .flat_map(|other| &other.row.old);
            let later = in_steps.chain(
                self.plan
                    .after
                    .iter()
                    .flat_map(|after| after.rows(&menu.path)),
            );
            let mut index = by_identity(menu, table.rows());
            for row in later.filter(|row| {
                table
                    .get(row.id)
                    .is_some_and(|old| old.fields != row.fields)
            }) {
                let ids = index
                    .entry(identity::of_row(menu, &row.fields))
                    .or_default();
                ids.extend((ids.len() < MOST && !ids.contains(&row.id)).then_some(row.id));
            }
            index
        });
        let twins = index
            .get(&identity::of_row(menu, subject))
            .into_iter()
            .flatten();
        twins
            .filter(|id| **id != step.row.id)
            .take(MOST)
            .copied()
            .collect()
    }
}

pub(super) fn by_identity(
    menu: &Menu,
    rows: impl Iterator<Item = impl AsRef<Row>>,
) -> HashMap<Fingerprint, Vec<Id>> {
    let mut index: HashMap<Fingerprint, Vec<Id>> = HashMap::default();
    for row in rows {
        let Row { id, fields } = row.as_ref();
        index
            .entry(identity::of_row(menu, fields))
            .or_default()
            .push(*id);
    }
    index
}
