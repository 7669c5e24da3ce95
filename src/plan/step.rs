//! One step of a plan, as data.
//!
//! A step is made by `diff`, `requests` or `undo`, which say what it writes. Rehearsal then gives it its
//! place and judges its effect on our connection, and `report` describes it.

use std::sync::Arc;

use serde::Serialize;

use super::action::Action;
use super::procedure::Procedure;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, GROUPS, Menu, MenuTrait, Trait, USERS};
use crate::config::Service;
use crate::desired::{Declared, DesiredRow};
use crate::error::{Error, Span};
use crate::import::with_all_secrets;
use crate::lockout::{Impact, Reachability};
use crate::model::{Fields, Id, MASK, Model, Op, Prepared, Row, title};

/// What a step is meant to do to its row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    /// Add a row.
    Create,
    /// Set or unset fields of a row, or of a settings menu.
    Update,
    /// Put a rule at another place in its table.
    Move,
    /// Remove a row.
    Remove,
}

/// One field of a step. Secrets are already hidden.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Difference {
    /// The field's name.
    pub property: Name,
    /// `None` if it was not set.
    pub before: Option<Text>,
    /// `None` if it will not be set.
    pub after: Option<Text>,
}

/// One write to one row. Each part is filled in by one stage of planning.
#[derive(Clone)]
pub struct Step {
    /// The menu that the row is in.
    pub(crate) menu: Arc<Menu>,
    /// What the step is meant to do to its row, also when it has nothing to write or would fail.
    pub verb: Verb,
    /// Why it would fail. Any stage can find a reason.
    pub error: Option<Error>,
    /// Whether no undo can take it back.
    pub irreversible: bool,
    /// What is sent to the router. Set when the step is made, as are the next three.
    pub(crate) action: Action,
    pub(crate) row: RowChange,
    pub(crate) declaration: Declaration,
    pub(crate) role: Role,
    /// Steps that it need not wait for to work, but must for a `deny` to hold meanwhile.
    pub(crate) waits_for: Vec<StepKey>,
    /// The steps that must be done first. Set by rehearsal, as is `access`.
    pub depends_on: Vec<usize>,
    pub(crate) access: AccessEffect,
    /// What a reader sees. Set by `report::view`.
    pub view: StepView,
}

/// What names a step from one planning to the next: its menu, its row and its verb.
pub(crate) type StepKey = (Name, Id, Verb);

/// The row that a step writes.
#[derive(Clone)]
pub(crate) struct RowChange {
    /// The row's id, or a placeholder for a new row.
    pub id: Id,
    /// The row before and after. Rehearsal replaces the estimates with what the model made.
    pub old: Option<Arc<Row>>,
    pub new: Option<Arc<Row>>,
    /// In an undo: the id that the journal knows the row by.
    pub undoes: Id,
}

/// What the files say about a step's row.
#[derive(Clone, Default)]
pub(crate) struct Declaration {
    /// The row, selector or block that calls for the step.
    pub source: Option<Span>,
    pub fields: Vec<Declared>,
    /// Fields that are secret here although the catalog does not say so.
    pub secrets: Vec<Name>,
    /// The fields that are so in any row of the menu.
    pub nearby_secrets: Arc<[Name]>,
}

/// Why a step has an unusual place in the schedule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    /// It only frees a unique value, for a later step on the same row.
    Parking,
    /// It waits until the guard is confirmed, since the guard could not take it back.
    Postponed,
    /// It adds a row in the place of one whose removal has no undo, and so runs as late as that.
    Successor,
}

/// What a step does to the connection that manages the router.
#[derive(Clone)]
pub(crate) struct AccessEffect {
    pub impact: Impact,
    /// Set where this step makes the connection less sure than the steps before it left it.
    pub risk: Option<Reachability>,
    /// Shared by the steps of one cut-over, which are neighbours.
    pub cut_over: Option<Arc<CutOver>>,
}

/// Steps that run as one script on the router, since the connection is down between them, or may be.
pub(crate) struct CutOver {
    /// The worst that becomes of the connection on the way.
    pub cut: Reachability,
    /// The connection after the last step. It is never lost.
    pub outcome: Reachability,
}

/// A step as it is shown. All of it is safe to print.
#[derive(Debug, Clone, Default)]
pub struct StepView {
    /// The row as an operator would name it; empty for settings.
    pub label: String,
    /// The fields that change.
    pub diff: Vec<Difference>,
    /// Where a new or moved rule goes, or why an extra step is there.
    pub note: Option<String>,
}

impl Step {
    /// The menu that the row is in, such as `/ip/address`.
    pub fn menu_path(&self) -> &str {
        &self.menu.path
    }

    /// Whether it runs as part of a cut-over: in one script on the router, while the connection pauses.
    pub fn is_cut_over(&self) -> bool {
        self.access.cut_over.is_some() && self.writes()
    }

    /// Whether both steps belong to one cut-over.
    pub(crate) fn shares_cut_over_with(&self, other: &Self) -> bool {
        match (&self.access.cut_over, &other.access.cut_over) {
            (Some(ours), Some(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// A step that writes nothing.
    pub(super) fn idle(menu: &Arc<Menu>, verb: Verb, old: Option<&Arc<Row>>) -> Self {
        let id = old.map_or(Id::NONE, |old| old.id);
        Self {
            menu: Arc::clone(menu),
            verb,
            error: None,
            irreversible: false,
            action: Action::Nothing,
            row: RowChange {
                id,
                old: old.cloned(),
                new: old.cloned(),
                undoes: id,
            },
            declaration: Declaration::default(),
            role: Role::Ordinary,
            waits_for: Vec::new(),
            depends_on: Vec::new(),
            access: AccessEffect {
                impact: Impact::None,
                risk: None,
                cut_over: None,
            },
            view: StepView::default(),
        }
    }

    pub(super) fn create(menu: &Arc<Menu>, id: Id, fields: Fields) -> Self {
        let mut step = Self::idle(menu, Verb::Create, None);
        step.row.id = id;
        step.row.new = Some(Arc::new(Row {
            id,
            fields: fields.clone(),
        }));
        step.action = Action::Row(Op::Add {
            fields,
            before: None,
        });
        step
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
        for (name, text) in fields.iter() {
            new.fields.set(name.clone(), text.clone());
        }
        let mut step = Self::idle(menu, Verb::Update, Some(old));
        step.row.new = Some(Arc::new(new));
        step.irreversible = fields.iter().any(|(name, _)| step.hides(name));
        step.action = Action::Row(Op::Set {
            id: old.id,
            fields,
            unset,
        });
        step
    }

    /// A command on a row, such as `make-static`, after which the row has the fields of `effect`.
    pub(super) fn command(menu: &Arc<Menu>, old: &Arc<Row>, verb: Name, effect: Fields) -> Self {
        let mut step = Self::update(menu, old, effect.clone(), Vec::new());
        step.action = Action::Command {
            verb,
            effect: Op::Set {
                id: old.id,
                fields: effect,
                unset: Vec::new(),
            },
        };
        step.irreversible = true;
        step
    }

    /// For a new row that must lack a field that the router presets: the update that unsets it.
    pub(super) fn without_presets(&self, is_unwanted: impl Fn(&str) -> bool) -> Option<Self> {
        if !matches!(self.op(), Some(Op::Add { .. })) {
            return None;
        }
        let new = self.row.new.as_ref()?;
        let unset: Vec<Name> = self
            .menu
            .presets()
            .map(|(name, _)| name)
            .filter(|name| is_unwanted(name))
            .cloned()
            .collect();
        if unset.is_empty() {
            return None;
        }
        let row = Arc::new(Row {
            id: self.row.id,
            fields: new.fields.clone(),
        });
        Some(self.side_update(&row, Fields::default(), unset, None))
    }

    /// A further update of this step's row, which is as secret as this step.
    pub(super) fn side_update(
        &self,
        row: &Arc<Row>,
        fields: Fields,
        unset: Vec<Name>,
        note: Option<&str>,
    ) -> Self {
        let mut step = Self::update(&self.menu, row, fields, unset);
        step.declaration = Declaration {
            fields: Vec::new(),
            ..self.declaration.clone()
        };
        step.view.note = note.map(str::to_owned);
        step
    }

    pub(super) fn moved(menu: &Arc<Menu>, old: &Arc<Row>, before: Option<Id>) -> Self {
        let mut step = Self::idle(menu, Verb::Move, Some(old));
        step.action = Action::Row(Op::Move { id: old.id, before });
        step
    }

    pub(super) fn remove(menu: &Arc<Menu>, old: &Arc<Row>) -> Self {
        let mut step = Self::idle(menu, Verb::Remove, Some(old));
        step.row.new = None;
        step.action = Action::Row(Op::Remove { id: old.id });
        step.irreversible = menu.is(MenuTrait::Irreplaceable)
            || menu.is(MenuTrait::Inspected)
            || menu.fields.keys().any(|name| step.hides(name));
        step
    }

    #[must_use]
    pub(super) fn failing(mut self, error: Error) -> Self {
        self.action = Action::Nothing;
        self.error = Some(error);
        self
    }

    #[must_use]
    pub(super) fn declared_by(mut self, row: &DesiredRow) -> Self {
        let secrets = row.fields.iter().filter(|field| field.secret);
        self.declaration.secrets = secrets.map(|field| field.name.clone()).collect();
        self.declaration.source = Some(row.place.clone());
        self.declaration.fields = row.fields.clone();
        self
    }

    #[must_use]
    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.view.note = Some(note.into());
        self
    }

    /// Has `procedure` bring about what the step was to write.
    pub(super) fn carry_out_by(&mut self, procedure: Procedure) {
        if let Some(effect) = self.op().cloned() {
            let procedure = Arc::new(procedure);
            self.action = Action::Procedure { procedure, effect };
        }
    }

    pub(crate) fn procedure(&self) -> Option<&Procedure> {
        match &self.action {
            Action::Procedure { procedure, .. } => Some(procedure),
            _ => None,
        }
    }

    /// The name of the certificate that the step gives to `service`.
    pub(crate) fn binds_service(&self, service: Service) -> Option<&Text> {
        let is_its_row = self.menu.path == "/ip/service"
            && self.row.old.as_ref()?.fields.str("name") == service.name();
        let (_, name) = self.written().find(|(field, _)| *field == "certificate")?;
        (is_its_row && service.is_tls()).then_some(name)
    }

    pub(crate) fn key(&self) -> StepKey {
        (self.menu.path.clone(), self.row.id, self.verb)
    }

    /// The place in the files that calls for this step.
    pub(crate) fn source(&self) -> Option<&Span> {
        self.declaration.source.as_ref()
    }

    /// What the step does to its row; `None` if it sends nothing.
    pub(crate) fn op(&self) -> Option<&Op> {
        self.action.effect()
    }

    /// What the step would do to `model`, which it leaves as it is. `None` if it sends nothing, or its menu is not there.
    pub(super) fn tried_on(&self, model: &Model) -> Option<Prepared> {
        Some(model.prepare(model.table(&self.menu.path)?, self.op()?, self.row.id))
    }

    /// Whether it sends anything to the router.
    pub(crate) fn writes(&self) -> bool {
        !matches!(self.action, Action::Nothing)
    }

    /// Makes a new or moved rule go before another row, or to the end.
    pub(super) fn place_before(&mut self, anchor: Option<Id>) {
        if let Action::Row(Op::Add { before, .. } | Op::Move { before, .. }) = &mut self.action {
            *before = anchor;
        }
    }

    /// Whether the router keeps the old value of a secret from us.
    fn hides(&self, name: &str) -> bool {
        let is_masked = || {
            self.row
                .old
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
                    .row
                    .old
                    .as_ref()
                    .is_some_and(|old| !old.fields.has(&field.name))
        };
        match self.op() {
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
        matches!(self.role, Role::Postponed | Role::Successor)
            || (self.verb == Verb::Remove && self.procedure().is_some())
            || self.old_fields().any(|(name, text)| {
                !text.is_empty() && is_lost(name) && self.is_kept_from_guard(name)
            })
    }

    /// Whether it leaves its row with a timeout, after which the router removes that.
    pub(crate) fn row_expires(&self) -> bool {
        let new = self.row.new.as_ref();
        new.is_some_and(|new| new.fields.expires(&self.menu))
    }

    /// Whether it changes the user or the group that we log in with.
    pub(crate) fn changes_our_account(&self) -> bool {
        self.access.impact == Impact::Direct && matches!(self.menu.path.as_str(), USERS | GROUPS)
    }

    /// False for a row that is already as wanted.
    pub(crate) fn is_change(&self) -> bool {
        self.writes() || self.error.is_some()
    }

    /// What a plan says of this step.
    pub(crate) fn prediction(&self) -> Prediction {
        if self.error.is_some() {
            return Prediction::WouldFail;
        }
        if self.writes() {
            return Prediction::DryRun;
        }
        match self.verb {
            Verb::Create => Prediction::AlreadyExists,
            Verb::Remove => Prediction::AlreadyRemoved,
            Verb::Update | Verb::Move => Prediction::NoChange,
        }
    }

    /// Whether the field must stay out of scripts and be sealed in the journal, before the step or after it.
    pub(crate) fn is_secret(&self, name: &str) -> bool {
        let mut values = self
            .row
            .old
            .iter()
            .chain(&self.row.new)
            .filter_map(|row| row.fields.get(name));
        crate::desired::is_hidden(&self.menu, name)
            || self.declaration.secrets.iter().any(|secret| secret == name)
            || values.any(Text::has_secret)
    }

    /// For what is said of other rows of the menu, whose own secrets the step does not know.
    pub(super) fn may_be_secret_nearby(&self, name: &str) -> bool {
        self.is_secret(name)
            || self
                .declaration
                .nearby_secrets
                .iter()
                .any(|secret| secret == name)
    }

    /// The live row that the step is about, with its id and without secrets or script bodies.
    pub(crate) fn record(&self) -> Option<Fields> {
        let old = self.row.old.as_ref()?;
        let mut record = Fields::default();
        if old.id < Id::NONE {
            record.set(".id", Text::from(old.id));
        }
        for (name, text) in old.fields.iter() {
            if crate::desired::is_hidden(&self.menu, name) || self.menu.is_script(name) {
                record.set(name.clone(), text.as_secret().shown());
            } else {
                record.set(
                    name.clone(),
                    with_all_secrets(&self.menu, name, text).shown(),
                );
            }
        }
        Some(record)
    }

    /// The fields of the row before the step; none for a new row.
    pub(super) fn old_fields(&self) -> impl Iterator<Item = (&Name, &Text)> {
        self.row.old.iter().flat_map(|old| old.fields.iter())
    }

    pub(super) fn has_same_row_as(&self, other: &Self) -> bool {
        self.row.id == other.row.id && self.menu.path == other.menu.path
    }

    /// The fields that the step sends a value for.
    pub(crate) fn written(&self) -> impl Iterator<Item = (&Name, &Text)> {
        let fields = match self.op() {
            Some(Op::Add { fields, .. } | Op::Set { fields, .. }) => Some(fields),
            _ => None,
        };
        fields.into_iter().flat_map(Fields::iter)
    }

    /// Every field that the step sets or unsets.
    pub(crate) fn changed(&self) -> impl Iterator<Item = &Name> {
        let unset = if let Some(Op::Set { unset, .. }) = self.op() {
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
        match self.op() {
            Some(Op::Add { before, .. } | Op::Move { before, .. })
                if self.menu.kind == crate::catalog::Kind::Ordered =>
            {
                Some(*before)
            }
            _ => None,
        }
    }

    /// The name that the step takes away and the one that it brings, if they differ.
    pub(crate) fn names(&self) -> (Option<&Text>, Option<&Text>) {
        let [old, new] = [&self.row.old, &self.row.new]
            .map(|row| row.as_ref().and_then(|row| row.fields.get("name")));
        if old == new || !self.writes() {
            (None, None)
        } else {
            (old, new)
        }
    }

    /// `/ip/address 192.0.2.1/24 on lan`.
    pub(crate) fn title(&self) -> String {
        title(&self.menu, &self.view.label)
    }
}

impl std::fmt::Debug for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} {}", self.verb, self.title())
    }
}

/// The `action` of a step in a plan's JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prediction {
    /// It would be written.
    DryRun,
    /// It cannot be written.
    WouldFail,
    /// The row to create is there.
    AlreadyExists,
    /// The row to remove is not there.
    AlreadyRemoved,
    /// The row is already as wanted.
    NoChange,
}

impl Prediction {
    /// As JSON spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::DryRun => "dry_run",
            Self::WouldFail => "would_fail",
            Self::AlreadyExists => "already_exists",
            Self::AlreadyRemoved => "already_removed",
            Self::NoChange => "no_change",
        }
    }
}
