//! The steps for one menu, once its rows are paired.

use std::borrow::Cow;
use std::sync::Arc;

use super::fields::Comparer;
use super::matching::{Match, Matching};
use super::owned::{self, Reset, Stray};
use super::ownership::{OwnedRows, Owner, is_owned, kept_fields};
use super::position::{DeclaredIdx, LiveIdx, Per};
use super::undeclared::Undeclared;
use super::{certificates, create, lookalikes, removals, rule_order};
use crate::base::text::Name;
use crate::catalog::{FINGERPRINT, Kind, Menu, MenuTrait, Trait};
use crate::desired::{Declared, DesiredRow, Wanted};
use crate::error::{Code, Error};
use crate::model::{Fields, Id, Row, label};
use crate::plan::check::{against_catalog, unverifiable};
use crate::plan::edit::Edit;
use crate::plan::{Options, Plan, Snapshot, Step, Verb};
use crate::traffic::Places;

/// Adds the steps of one menu after another to a plan.
pub struct Differ<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    pub comparer: Comparer<'a>,
    pub plan: Plan,
    pub owned_rows: OwnedRows,
    /// In the menu at hand, the values that `own` cannot reset: each field with the label of its row.
    without_default: Vec<(Name, String)>,
}

impl<'a> Differ<'a> {
    pub fn new(snapshot: &'a Snapshot, options: &'a Options) -> Self {
        Self {
            snapshot,
            options,
            comparer: Comparer::new(snapshot, options),
            plan: Plan::default(),
            owned_rows: OwnedRows::default(),
            without_default: Vec::new(),
        }
    }

    pub fn add_menu(&mut self, mut matching: Matching) {
        let (menu, declared) = (matching.menu, matching.declared);
        self.plan
            .problems
            .extend(against_catalog::selector_problems(menu, declared));

        let mut edits: Per<DeclaredIdx, Vec<Step>> = matching
            .wanted
            .positions()
            .map(|row| self.steps_for_row(&mut matching, row))
            .collect();
        let chains = certificates::chains(&mut matching);
        let removals = removals::steps(&mut matching, self.options, &mut self.plan.problems);
        let is_chosen = self.options.includes_menu(&menu.path);
        removals::count_owned(&matching, is_chosen, &mut self.owned_rows);
        let resets = self.own_the_rest(&matching);
        let unmanaged = matching
            .live
            .values()
            .filter(|live| live.is_left_alone() && live.owner != Owner::Stock);
        self.plan.unmanaged += unmanaged.count();
        self.note_places(&matching);
        lookalikes::warn(&matching, &mut self.plan.warnings);

        let mut is_changed: Per<DeclaredIdx, bool> =
            edits.values().map(|steps| !steps.is_empty()).collect();
        let mut placed = Vec::new();
        if menu.kind == Kind::Ordered {
            for placement in rule_order::arrange(&matching, &mut self.plan.problems) {
                is_changed[placement.declared] = true;
                placed.extend(place(&matching, &placement, &mut edits[placement.declared]));
            }
        }
        for row in is_changed.positions().filter(|row| !is_changed[*row]) {
            self.count_unchanged(&matching, row);
        }

        self.plan
            .steps
            .reserve(edits.values().map(Vec::len).sum::<usize>() + placed.len() + removals.len());
        for step in chains {
            self.push(step);
        }
        for step in edits
            .into_values()
            .flatten()
            .chain(resets)
            .chain(placed)
            .chain(removals)
        {
            self.push(step);
        }
        self.plan.problems.append(&mut self.comparer.problems);
        self.plan
            .warnings
            .extend(self.comparer.warnings_about(menu, declared));
    }

    /// For an owned menu: the steps that take its undeclared stock rows, or its settings, back to how they came.
    fn own_the_rest(&mut self, matching: &Matching) -> Vec<Step> {
        let (menu, declared) = (matching.menu, matching.declared);
        let mut steps = Vec::new();
        if !declared.is_owned {
            return steps;
        }
        let place = declared.blocks.first().map(|block| &block.place);
        for (position, live) in matching.live.iter() {
            if live.owner != Owner::Stock || !live.is_left_alone() {
                continue;
            }
            let mut edit = Edit::default();
            self.reset_strays(matching, None, position, &mut edit);
            if !edit.is_empty() {
                steps.extend(edit.into_steps(menu, &live.row));
            }
        }
        for step in &mut steps {
            step.declaration.source = place.cloned();
        }
        if !self.without_default.is_empty() {
            let values = std::mem::take(&mut self.without_default);
            let problem = owned::no_known_default(menu, &values, place);
            self.plan.problems.push(problem);
        }
        for stock in owned::lost_stock(matching.table, declared) {
            let problem = owned::stock_is_gone(menu, &stock, place);
            self.plan.problems.push(problem);
        }
        steps
    }

    /// Adds to `edit` what `own` takes away from a row that stays.
    fn reset_strays(
        &mut self,
        matching: &Matching,
        declared: Option<DeclaredIdx>,
        live: LiveIdx,
        edit: &mut Edit,
    ) {
        let menu = matching.menu;
        for Stray { name, reset } in owned::strays(&self.snapshot.model, matching, declared, live) {
            match reset {
                Reset::To(text) => {
                    // Pruning would write the default of a new row, which a stock row need not have had.
                    edit.unset.retain(|unset| *unset != name);
                    edit.want(menu, &name, Some(&text));
                }
                _ if edit.changes(&name) => {}
                Reset::Unset => edit.want(menu, &name, None),
                Reset::Unknown => {
                    let row = label(menu, &matching.live[live].row.fields);
                    self.without_default.push((name, row));
                }
            }
        }
    }

    /// What makes one declared row true, apart from its place in the order. Mostly one step, or none.
    fn steps_for_row(&mut self, matching: &mut Matching, declared: DeclaredIdx) -> Vec<Step> {
        let (menu, row) = (matching.menu, matching.row(declared));
        let updates = match matching.partner(declared) {
            Some(live) => self.update_or_replace(matching, declared, live),
            None => Vec::new(),
        };
        let steps = match &matching.matches[declared] {
            Match::Live(_) => updates,
            Match::None => {
                let create = create::step(matching, declared, self.snapshot.model.version);
                vec![certificates::issue(create, row)]
            }
            Match::Failed(error) => {
                vec![Step::create(menu, Id::NONE, row.values()).failing(error.clone())]
            }
        };
        self.plan.problems.extend(unverifiable::problems(menu, row));
        if let Some(step) = steps.first() {
            self.plan.problems.extend(would_be_dynamic(menu, row));
            self.plan.problems.extend(would_take_our_name(step, row));
        }
        steps
            .into_iter()
            .map(|step| step.declared_by(row))
            .collect()
    }

    /// The updates of a paired row. If `set` cannot do the job there are none, and the pair is dissolved.
    fn update_or_replace(
        &mut self,
        matching: &mut Matching,
        declared: DeclaredIdx,
        live: LiveIdx,
    ) -> Vec<Step> {
        let (menu, row) = (matching.menu, matching.row(declared));
        let live_row = Arc::clone(&matching.live[live].row);
        let mut edit = compare(&mut self.comparer, matching, declared, live);
        self.reset_strays(matching, Some(declared), live, &mut edit);
        let is_renewed = match certificates::needs_new_row(matching, declared, live, &edit) {
            Ok(is_renewed) => is_renewed,
            Err(error) => {
                return vec![Step::update(menu, &live_row, edit.fields, edit.unset).failing(error)];
            }
        };
        if is_renewed || is_another_ssh_key(menu, &matching.wanted[declared], &live_row.fields) {
            matching.replace(declared, live);
        } else if row.replaces && edit.touches(menu, Trait::CreateOnly).is_some() {
            if let Some(error) = certificates::would_lose_signature(menu, row, &live_row.fields) {
                return vec![Step::update(menu, &live_row, edit.fields, edit.unset).failing(error)];
            }
            // The new row keeps what no file declares. What the router never shows comes from the files.
            let mut wanted = edit.applied_to(menu, &live_row.fields);
            for (name, text) in row.values() {
                wanted.set(name, text);
            }
            matching.wanted[declared] = wanted;
            matching.replace(declared, live);
        } else if edit.needs_new_row(menu, &live_row.fields) {
            matching.wanted[declared] = edit.applied_to(menu, &live_row.fields);
            matching.replace(declared, live);
        } else {
            let mut steps = if edit.is_empty() {
                Vec::new()
            } else {
                update(menu, row, &live_row, edit)
            };
            let updated = steps.last().and_then(|step| step.row.new.clone());
            steps.extend(certificates::missing_key(
                matching,
                row,
                &updated.unwrap_or(live_row),
            ));
            return steps;
        }
        Vec::new()
    }

    /// Traffic lines and findings point to the declaration of a row, even one that does not change.
    fn note_places(&mut self, matching: &Matching) {
        if !Places::are_kept_for(matching.menu) {
            return;
        }
        for declared in matching.wanted.positions() {
            if let Some(live) = matching.partner(declared) {
                let (id, place) = (matching.live[live].row.id, &matching.row(declared).place);
                self.plan.places.insert(matching.menu, id, place);
            }
        }
    }

    fn count_unchanged(&mut self, matching: &Matching, declared: DeclaredIdx) {
        self.plan.unchanged += 1;
        if self.options.list_unchanged
            && let Some(live) = matching.partner(declared)
        {
            let step = Step::idle(matching.menu, Verb::Update, Some(&matching.live[live].row));
            self.plan
                .steps
                .push(step.declared_by(matching.row(declared)));
        }
    }

    /// Gives a new row its placeholder id. A new tunnel with `keepalive: null` also gets a second
    /// step, since `add` cannot leave out a field that the router presets.
    fn push(&mut self, mut step: Step) {
        if step.verb == Verb::Create {
            step.row.id = Id::planned(self.plan.steps.len());
        }
        let declared = &step.declaration.fields;
        let unset = step.without_presets(|name| {
            declared
                .iter()
                .any(|field| field.name == name && field.value == Wanted::Unset)
        });
        self.plan.steps.push(step);
        self.plan.steps.extend(unset);
    }
}

/// The move of a live rule. For a new one, its create is taken out of `edits` and given its place.
fn place(
    matching: &Matching,
    placement: &rule_order::Placement,
    edits: &mut Vec<Step>,
) -> Option<Step> {
    let anchor = placement.before.map(|live| matching.live[live].row.id);
    if let Some(live) = matching.partner(placement.declared) {
        let step = Step::moved(matching.menu, &matching.live[live].row, anchor);
        return Some(step.declared_by(matching.row(placement.declared)));
    }
    let mut create = edits.pop()?;
    create.place_before(anchor);
    Some(create)
}

/// What must be written so that a live row is as declared, apart from what only `own` asks for.
pub fn compare(
    comparer: &mut Comparer,
    matching: &Matching,
    declared: DeclaredIdx,
    live: LiveIdx,
) -> Edit {
    let (menu, fields) = (matching.menu, &matching.live[live].row.fields);
    let mut row = Cow::Borrowed(matching.row(declared));
    // A kept field is treated like an optional secret that is not given: the router keeps what it has.
    for kept in kept_fields(
        menu,
        matching.declared,
        Some(matching.row(declared)),
        fields,
    ) {
        let fields = &mut row.to_mut().fields;
        fields.retain(|field| field.name != kept.name);
        fields.push(Declared {
            name: kept.name.clone(),
            value: Wanted::Withheld {
                variable: kept.name.clone(),
                around: None,
            },
            secret: false,
            is_from_text: false,
            name_place: kept.place.clone(),
            value_place: kept.place.clone(),
        });
    }
    comparer.edit(
        menu,
        &row,
        fields,
        undeclared_fields(matching, declared, live),
    )
}

pub fn undeclared_fields(matching: &Matching, declared: DeclaredIdx, live: LiveIdx) -> Undeclared {
    let is_pruned = matching.prunes_fields(declared, live);
    // Settings are never pruned, and in a menu that the catalog lacks no default is known.
    // What a certificate shows comes from its file or its signing.
    let can_be_reset = matching.menu.kind != Kind::Settings
        && !matching.menu.is(MenuTrait::Inspected)
        && matching.row(declared).issuance.is_none();
    let fields = &matching.live[live].row.fields;
    if can_be_reset && is_owned(matching.menu, matching.declared, fields) {
        Undeclared::Owned
    } else if is_pruned && can_be_reset {
        Undeclared::Reset
    } else {
        Undeclared::Left
    }
}

fn update(menu: &Arc<Menu>, row: &DesiredRow, live: &Arc<Row>, edit: Edit) -> Vec<Step> {
    let Some(name) = edit.touches(menu, Trait::CreateOnly).cloned() else {
        return edit.into_steps(menu, live);
    };
    let message = format!(
        "`{name}` in {} can be set only when the row is created",
        menu.path
    );
    let remedy = "Add `$replace: true` to have the row removed and added again, or declare a new one under another name.";
    let error = Error::new(Code::RowIsFixed, message, remedy)
        .at(row.get(&name).map(|field| &field.value_place));
    vec![Step::update(menu, live, edit.fields, edit.unset).failing(error)]
}

/// `$was` can pair a key with its predecessor. A key cannot be edited, so the row is replaced.
fn is_another_ssh_key(menu: &Menu, wanted: &Fields, live: &Fields) -> bool {
    wanted.implies(menu, FINGERPRINT)
        && wanted.canonical(menu, FINGERPRINT) != live.canonical(menu, FINGERPRINT)
}

/// Plans pass over rows that are named like our lock and guard, so no later one would see this row.
fn would_take_our_name(step: &Step, row: &DesiredRow) -> Option<Error> {
    if !step.row.new.as_ref()?.fields.is_temporary() {
        return None;
    }
    let message = format!(
        "this name is kept for the lock and the guard in {}",
        step.menu.path
    );
    Some(Error::new(Code::InvalidValue, message, "Choose another name.").at(&row.place))
}

/// An address-list entry with a `timeout` is dynamic. Dynamic rows are never read, so it could be
/// neither verified nor removed.
fn would_be_dynamic(menu: &Menu, row: &DesiredRow) -> Option<Error> {
    for field in &row.fields {
        let (name, Some(text)) = (&field.name, field.text()) else {
            continue;
        };
        let says_dynamic = name == "dynamic"
            && menu.list_field().is_some()
            && menu.canonical(name, text) != "false";
        if says_dynamic || menu.field_is(name, Trait::Countdown) {
            let message = format!(
                "an entry with `{name}` is dynamic and does not last, so it cannot be desired state"
            );
            return Some(
                Error::new(Code::InvalidValue, message, format!("Remove `{name}`."))
                    .at(&field.name_place),
            );
        }
    }
    None
}
