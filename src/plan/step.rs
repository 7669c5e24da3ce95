//! A plan and its steps, as data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::GuardScript;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, MenuTrait, Trait};
use crate::desired::{Declared, DesiredRow};
use crate::error::{Error, Span, Warning, WarningCode};
use crate::lockout::{Impact, Reachability};
use crate::model::{Fields, Id, MASK, Model, Op, Row, title};

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// In the order in which they would run. A step's id is its index.
    pub steps: Vec<Step>,
    /// Declared rows that are already as declared.
    pub unchanged: usize,
    /// Rows in the declared menus that no file declares and that stay.
    pub unmanaged: usize,
    /// What stops the plan without belonging to one step.
    pub problems: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// What the router runs by itself unless the apply is confirmed.
    pub revert: Option<GuardScript>,
    /// The guard of an earlier, unfinished apply is still armed.
    pub has_pending_guard: bool,
    /// Steps run strictly in order, and a failing one does not fail those behind it in a plan.
    pub is_chained: bool,
    /// The router as rehearsal left it, where there are steps.
    pub(crate) after: Option<Model>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Create,
    Update,
    Move,
    Remove,
}

/// One field of a step. Secrets are already hidden.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub property: Name,
    pub before: Option<Text>,
    pub after: Option<Text>,
}

#[derive(Clone)]
pub struct Step {
    pub menu: Arc<Menu>,
    pub verb: Verb,
    /// The row as an operator would name it; empty for settings. Safe to print.
    pub row: String,
    pub diff: Vec<Difference>,
    /// Where a new or moved rule goes, or why an extra step is there. Safe to print.
    pub note: Option<String>,
    pub depends_on: Vec<usize>,
    pub source: Option<Span>,
    /// Why it would fail.
    pub error: Option<Error>,
    pub irreversible: bool,
    /// `None` when there is nothing to write.
    pub(crate) op: Option<Op>,
    /// Sent in place of `op`, which then only models its effect.
    pub(crate) command: Option<Name>,
    /// The row's id, or a placeholder for a new row.
    pub(crate) id: Id,
    /// The row before and after. Rehearsal replaces the estimates with what the model made.
    pub(crate) old: Option<Arc<Row>>,
    pub(crate) new: Option<Arc<Row>>,
    pub(crate) declared: Vec<Declared>,
    /// Fields that are secret here although the catalog does not say so.
    pub(crate) secrets: Vec<Name>,
    /// The fields that are so in any row of the menu.
    pub(crate) nearby_secrets: Arc<[Name]>,
    /// A removal or a move that waits until the guard is confirmed, since the guard could not take it back.
    pub(super) is_postponed: bool,
    /// It only frees a unique value, for a later step on the same row.
    pub(super) is_parking: bool,
    pub(crate) concern: Impact,
    /// What this step newly does to the way in.
    pub(crate) risk: Option<Reachability>,
    /// In an undo: the id that the journal knows the row by.
    pub(crate) undoes: Id,
    /// Steps of one stage may overlap; stages never do.
    pub(crate) stage: usize,
}

/// Steps by what they do. One that would fail counts only as that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub create: usize,
    pub update: usize,
    #[serde(rename = "move")]
    pub moves: usize,
    pub remove: usize,
    pub would_fail: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub steps: Counts,
    pub unchanged: usize,
    pub unmanaged: usize,
}

impl Counts {
    pub fn count(&mut self, step: &Step) {
        *match step.verb {
            _ if step.error.is_some() => &mut self.would_fail,
            Verb::Create => &mut self.create,
            Verb::Update => &mut self.update,
            Verb::Move => &mut self.moves,
            Verb::Remove => &mut self.remove,
        } += usize::from(step.is_change());
    }
}

impl Plan {
    pub fn has_changes(&self) -> bool {
        self.steps.iter().any(Step::is_change)
    }

    pub(crate) fn note_pending_guard(&mut self) {
        let message = "another apply has armed the guard and not confirmed it, so some of what this plan saw may be reverted";
        let hint =
            "If that apply is dead, the next one deals with its guard first, and plans again.";
        self.warnings
            .push(Warning::new(WarningCode::GuardPending, message, hint));
        self.has_pending_guard = true;
    }

    /// Everything that stops the plan.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.problems
            .iter()
            .chain(self.steps.iter().filter_map(|step| step.error.as_ref()))
    }

    pub fn would_fail(&self) -> bool {
        self.errors().next().is_some()
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary {
            unchanged: self.unchanged,
            unmanaged: self.unmanaged,
            ..Summary::default()
        };
        self.steps.iter().for_each(|step| summary.steps.count(step));
        summary
    }

    /// Whether both would send the same writes over the same values.
    pub fn writes_the_same_as(&self, other: &Self) -> bool {
        fn writes(
            plan: &Plan,
        ) -> impl Iterator<Item = (&Name, &Option<Op>, Vec<&Difference>, bool)> {
            plan.steps
                .iter()
                .filter(|step| step.is_change())
                .map(|step| {
                    // The clock and a countdown move by themselves; what is written to them is in the op.
                    let is_still =
                        |name: &Name| !step.menu.field(name).is_some_and(Field::is_volatile);
                    let diff = step
                        .diff
                        .iter()
                        .filter(|field| is_still(&field.property))
                        .collect();
                    (&step.menu.path, &step.op, diff, step.error.is_some())
                })
        }
        writes(self).eq(writes(other))
    }
}

impl Step {
    /// A step that writes nothing.
    pub(super) fn idle(menu: &Arc<Menu>, verb: Verb, old: Option<&Arc<Row>>) -> Self {
        Self {
            menu: Arc::clone(menu),
            verb,
            row: String::new(),
            diff: Vec::new(),
            note: None,
            depends_on: Vec::new(),
            source: None,
            error: None,
            irreversible: false,
            op: None,
            command: None,
            id: old.map_or(Id::NONE, |old| old.id),
            old: old.cloned(),
            new: old.cloned(),
            declared: Vec::new(),
            secrets: Vec::new(),
            nearby_secrets: Arc::default(),
            is_postponed: false,
            is_parking: false,
            concern: Impact::None,
            risk: None,
            undoes: old.map_or(Id::NONE, |old| old.id),
            stage: 0,
        }
    }

    pub(super) fn create(menu: &Arc<Menu>, id: Id, fields: Fields) -> Self {
        let new = Some(Arc::new(Row {
            id,
            fields: fields.clone(),
        }));
        Self {
            id,
            new,
            op: Some(Op::Add {
                fields,
                before: None,
            }),
            ..Self::idle(menu, Verb::Create, None)
        }
    }

    pub(super) fn update(
        menu: &Arc<Menu>,
        old: &Arc<Row>,
        fields: Fields,
        unset: Vec<Name>,
    ) -> Self {
        let mut new = Row::clone(old);
        new.fields
            .retain(|name, _| !unset.iter().any(|gone| gone == name));
        fields
            .iter()
            .for_each(|(name, text)| new.fields.set(name.clone(), text.clone()));
        let mut step = Self {
            new: Some(Arc::new(new)),
            ..Self::idle(menu, Verb::Update, Some(old))
        };
        step.irreversible = fields.iter().any(|(name, _)| step.hides(name));
        step.op = Some(Op::Set {
            id: old.id,
            fields,
            unset,
        });
        step
    }

    /// For a new row that must lack a field that the router presets: the update that unsets it.
    pub(super) fn without_presets(&self, is_unwanted: impl Fn(&str) -> bool) -> Option<Self> {
        let row = self
            .new
            .as_ref()
            .filter(|_| matches!(self.op, Some(Op::Add { .. })))?;
        let unset: Vec<Name> = self
            .menu
            .presets()
            .map(|(name, _)| name)
            .filter(|name| is_unwanted(name))
            .cloned()
            .collect();
        let row = || {
            Arc::new(Row {
                id: self.id,
                fields: row.fields.clone(),
            })
        };
        (!unset.is_empty()).then(|| self.side_update(&row(), Fields::default(), unset, None))
    }

    /// A further update of this step's row, which is as secret as this step.
    pub(super) fn side_update(
        &self,
        row: &Arc<Row>,
        fields: Fields,
        unset: Vec<Name>,
        note: Option<&str>,
    ) -> Self {
        Self {
            source: self.source.clone(),
            secrets: self.secrets.clone(),
            nearby_secrets: Arc::clone(&self.nearby_secrets),
            note: note.map(str::to_owned),
            ..Self::update(&self.menu, row, fields, unset)
        }
    }

    pub(super) fn moved(menu: &Arc<Menu>, old: &Arc<Row>, before: Option<Id>) -> Self {
        Self {
            op: Some(Op::Move { id: old.id, before }),
            ..Self::idle(menu, Verb::Move, Some(old))
        }
    }

    pub(super) fn remove(menu: &Arc<Menu>, old: &Arc<Row>) -> Self {
        let mut step = Self {
            new: None,
            op: Some(Op::Remove { id: old.id }),
            ..Self::idle(menu, Verb::Remove, Some(old))
        };
        step.irreversible = menu.is(MenuTrait::Irreplaceable)
            || menu.is(MenuTrait::Inspected)
            || menu.fields.keys().any(|name| step.hides(name));
        step
    }

    #[must_use]
    pub(super) fn failing(mut self, error: Error) -> Self {
        (self.op, self.error) = (None, Some(error));
        self
    }

    #[must_use]
    pub(super) fn declared_by(mut self, row: &DesiredRow) -> Self {
        (self.source, self.declared) = (Some(row.place.clone()), row.fields.clone());
        self.secrets = row
            .fields
            .iter()
            .filter(|field| field.secret)
            .map(|field| field.name.clone())
            .collect();
        self
    }

    /// Whether the router keeps the old value of a secret from us.
    fn hides(&self, name: &str) -> bool {
        let is_masked = || {
            self.old
                .as_ref()
                .is_some_and(|old| old.fields.str(name) == MASK)
        };
        self.menu.field(name).is_some_and(|field| {
            field.is(Trait::Secret) && (field.is(Trait::WriteOnly) || is_masked())
        })
    }

    /// Whether it removes or overwrites a secret that reads as empty, which may only mean hidden.
    pub(super) fn may_lose_unseen_secret(&self) -> bool {
        let is_unseen = |field: &Field| {
            field.is(Trait::Secret)
                && self
                    .old
                    .as_ref()
                    .is_some_and(|old| !old.fields.has(&field.name))
        };
        match self.op {
            Some(Op::Remove { .. }) => self.menu.fields.values().any(is_unseen),
            Some(Op::Set { .. }) => self
                .changed()
                .filter_map(|name| self.menu.field(name))
                .any(is_unseen),
            _ => false,
        }
    }

    /// Whether the field must stay out of the guard, which anyone on the router can read.
    pub(super) fn is_kept_from_guard(&self, name: &str) -> bool {
        self.is_secret(name) || self.menu.is_script(name)
    }

    /// Whether the guard would need a secret or a script to take it back, or could take the wrong row.
    pub(super) fn is_beyond_guard(&self) -> bool {
        let may_lose_any_field = self.verb == Verb::Remove || self.changes_kind();
        let is_lost = |name: &Name| may_lose_any_field || self.lets_go_of(name);
        let mut old = self.old.iter().flat_map(|old| old.fields.iter());
        self.is_postponed
            || old.any(|(name, text)| {
                !text.is_empty() && is_lost(name) && self.is_kept_from_guard(name)
            })
    }

    /// False for a row that is already as wanted.
    pub fn is_change(&self) -> bool {
        self.op.is_some() || self.error.is_some()
    }

    /// The `action` of this step in a plan.
    pub fn action(&self) -> &'static str {
        match self.verb {
            _ if self.error.is_some() => "would_fail",
            _ if self.op.is_some() => "dry_run",
            Verb::Create => "already_exists",
            Verb::Remove => "already_removed",
            Verb::Update | Verb::Move => "no_change",
        }
    }

    /// Whether the field must stay out of scripts and be sealed in the journal, before the step or after it.
    pub fn is_secret(&self, name: &str) -> bool {
        let mut values = self
            .old
            .iter()
            .chain(&self.new)
            .filter_map(|row| row.fields.get(name));
        crate::desired::is_hidden(&self.menu, name)
            || self.secrets.iter().any(|secret| secret == name)
            || values.any(Text::has_secret)
    }

    /// For what is said of other rows of the menu, whose own secrets the step does not know.
    pub(super) fn may_be_secret_nearby(&self, name: &str) -> bool {
        self.is_secret(name) || self.nearby_secrets.iter().any(|secret| secret == name)
    }

    /// The live row that the step is about, with its id and without secrets or script bodies.
    pub fn record(&self) -> Option<Fields> {
        let old = self.old.as_ref()?;
        let id = (old.id < Id::NONE).then(|| (Name::from(".id"), Text::from(old.id)));
        let shown = |(name, text): (&Name, &Text)| {
            let is_hidden =
                crate::desired::is_hidden(&self.menu, name) || self.menu.is_script(name);
            (
                name.clone(),
                if is_hidden {
                    text.as_secret().shown()
                } else {
                    text.shown()
                },
            )
        };
        Some(id.into_iter().chain(old.fields.iter().map(shown)).collect())
    }

    /// The fields that the step sends a value for.
    pub(crate) fn written(&self) -> impl Iterator<Item = (&Name, &Text)> {
        let fields = match &self.op {
            Some(Op::Add { fields, .. } | Op::Set { fields, .. }) => Some(fields),
            _ => None,
        };
        fields.into_iter().flat_map(Fields::iter)
    }

    /// Every field that the step sets or unsets.
    pub(crate) fn changed(&self) -> impl Iterator<Item = &Name> {
        let unset = if let Some(Op::Set { unset, .. }) = &self.op {
            &unset[..]
        } else {
            &[]
        };
        self.written().map(|(name, _)| name).chain(unset)
    }

    /// Whether the router may drop fields of the row that the step does not name.
    pub(super) fn changes_kind(&self) -> bool {
        self.verb == Verb::Update
            && self
                .changed()
                .any(|name| self.menu.field_is(name, Trait::Decisive))
    }

    /// Whether the row no longer has its old value in this field afterwards.
    pub(super) fn lets_go_of(&self, name: &Name) -> bool {
        self.verb == Verb::Remove || self.changed().any(|changed| changed == name)
    }

    /// The row that a new or moved row of an ordered menu is put before; `Some(None)` for the end.
    pub(crate) fn anchor(&self) -> Option<Option<Id>> {
        match &self.op {
            Some(Op::Add { before, .. } | Op::Move { before, .. })
                if self.menu.kind == crate::catalog::Kind::Ordered =>
            {
                Some(*before)
            }
            _ => None,
        }
    }

    /// The name that the step takes away and the one that it brings, if they differ.
    pub(super) fn names(&self) -> (Option<&Text>, Option<&Text>) {
        let [old, new] =
            [&self.old, &self.new].map(|row| row.as_ref().and_then(|row| row.fields.get("name")));
        if old == new || self.op.is_none() {
            (None, None)
        } else {
            (old, new)
        }
    }

    /// `/ip/address 192.0.2.1/24 on lan`.
    pub fn title(&self) -> String {
        title(&self.menu, &self.row)
    }
}

impl std::fmt::Debug for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} {}", self.verb, self.title())
    }
}
