//! Desired state against the snapshot, as steps that are not yet ordered.

use std::sync::Arc;

use wildmatch::WildMatch;

use super::edit::{Edit, holds, live_value};
use super::explain::{self, listed};
use super::matching::{Match, Matching};
use super::needs::Needs;
use super::ownership::{self, Owner};
use super::renames::Renames;
use super::{Need, Options, Plan, Snapshot, Step, Verb, order, validate, warn};
use crate::catalog::{Kind, Menu, MenuTrait, Trait};
use crate::desired::{Desired, DesiredMenu, DesiredRow, Wanted};
use crate::error::{Code, Error, Warning};
use crate::model::{Fields, Id, MASK, OWN_PREFIX, Op, Row, Table, label, label_hiding};
use crate::text::{Name, Text, count};

struct Differ<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    needs: Needs<'a>,
    plan: Plan,
    /// For the menu at hand: secrets that cannot be compared, and fields that pruning leaves.
    incomparable: Vec<String>,
    left_alone: Vec<String>,
}

pub(super) fn steps(desired: &Desired, snapshot: &Snapshot, options: &Options) -> Result<Plan, Vec<Need>> {
    let mut differ = Differ {
        snapshot,
        options,
        needs: Needs::new(snapshot),
        plan: Plan::default(),
        incomparable: Vec::new(),
        left_alone: Vec::new(),
    };
    let mut tables: Vec<(&Table, &DesiredMenu)> = Vec::new();
    for declared in desired.menus.values() {
        match validate::table_for(declared, snapshot) {
            Ok(table) => tables.push((table, declared)),
            Err(error) => differ.plan.problems.push(error),
        }
    }
    let match_all = |renames: &Renames| {
        tables.iter().map(|(table, declared)| Matching::new(table, declared, renames)).collect::<Vec<_>>()
    };
    let mut matchings = match_all(&Renames::default());
    let renames = renames_in(&matchings);
    if !renames.is_empty() {
        matchings = match_all(&renames);
    }
    matchings.into_iter().for_each(|matching| differ.menu(matching));
    differ.needs.check()?;
    Ok(differ.plan)
}

fn renames_in(matchings: &[Matching]) -> Renames {
    let mut renames = Renames::default();
    for matching in matchings
        .iter()
        .filter(|matching| matching.menu.kind != Kind::Settings && matching.menu.field("name").is_some())
    {
        for (wanted, found) in matching.wanted.iter().zip(&matching.matches) {
            if let (Some(new), Match::Live(at)) = (wanted.get("name"), found)
                && let Some(old) = matching.live[*at].row.fields.get("name").filter(|old| *old != new)
            {
                renames.insert(matching.menu, old, new);
            }
        }
    }
    renames
}

impl Differ<'_> {
    fn menu(&mut self, mut matching: Matching) {
        let (menu, declared) = (matching.menu, matching.declared);
        self.plan.problems.extend(validate::selector_problems(menu, declared));
        let mut is_removed = vec![false; matching.live.len()];
        let mut changes: Vec<Vec<Step>> = Vec::with_capacity(declared.rows.len());
        for (at, row) in declared.rows.iter().enumerate() {
            let mut steps = Vec::new();
            if let Match::Live(position) = matching.matches[at] {
                let live = &matching.live[position];
                let is_pruned =
                    matches!(live.owner, Owner::Pruned(_)) || declared.blocks[row.block].prune == Some(true);
                let edit = self.edit(
                    menu,
                    row,
                    &live.row.fields,
                    is_pruned && menu.kind != Kind::Settings && !menu.is(MenuTrait::Inspected),
                );
                if edit.needs_new_row(menu, &live.row.fields) {
                    matching.wanted[at] = edit.applied_to(menu, &live.row.fields);
                    is_removed[position] = true;
                    matching.unpair(at);
                } else if !edit.is_empty() {
                    steps = update(menu, row, &live.row, edit);
                }
            }
            // Steps are large, and a push would make room for four.
            match &matching.matches[at] {
                Match::None => steps = vec![self.create(&matching, at)],
                Match::Failed(error) => steps = vec![Step::create(menu, Id::NONE, row.values()).failing(error.clone())],
                Match::Live(_) => {}
            }
            self.plan.problems.extend(steps.first().and_then(|_| makes_dynamic(menu, row)));
            changes.push(steps.into_iter().map(|step| step.declared_by(row)).collect());
        }
        let removals = self.removals(&matching, &mut is_removed);
        warn::lookalikes(&matching, &is_removed, &mut self.plan.warnings);

        let mut placed = Vec::new();
        if menu.kind == Kind::Ordered {
            for order::Placement { declared: at, before } in
                order::arrange(&matching, &is_removed, &mut self.plan.problems)
            {
                let anchor = before.map(|position| matching.live[position].row.id);
                let step = match &matching.matches[at] {
                    Match::Live(position) => {
                        Some(Step::moved(menu, &matching.live[*position].row, anchor).declared_by(&declared.rows[at]))
                    }
                    Match::None | Match::Failed(_) => changes[at].pop(),
                };
                placed.extend(step.map(|step| (at, step)));
                if let Some((_, Step { op: Some(Op::Add { before, .. }), .. })) = placed.last_mut() {
                    *before = anchor;
                }
            }
        }
        let mut is_changed: Vec<bool> = changes.iter().map(|steps| !steps.is_empty()).collect();
        placed.iter().for_each(|(at, _)| is_changed[*at] = true);
        for (at, found) in matching.matches.iter().enumerate().filter(|(at, _)| !is_changed[*at]) {
            self.plan.unchanged += 1;
            if let (Match::Live(position), true) = (found, self.options.list_unchanged) {
                self.plan.steps.push(
                    Step::idle(menu, Verb::Update, Some(&matching.live[*position].row)).declared_by(&declared.rows[at]),
                );
            }
        }
        self.plan.steps.reserve(changes.iter().map(Vec::len).sum::<usize>() + placed.len() + removals.len());
        for mut step in changes.into_iter().flatten().chain(placed.into_iter().map(|(_, step)| step)).chain(removals) {
            if step.verb == Verb::Create {
                step.id = Id::planned(self.plan.steps.len());
            }
            let unset = step.without_presets(|name| {
                step.declared.iter().any(|field| field.name == name && field.value == Wanted::Unset)
            });
            self.plan.steps.extend(std::iter::once(step).chain(unset));
        }
        self.fold_notes(menu, declared);
    }

    fn create(&self, matching: &Matching, at: usize) -> Step {
        let (menu, row) = (matching.menu, &matching.declared.rows[at]);
        let step = Step::create(menu, Id::NONE, Edit::for_new_row(menu, matching.wanted[at].iter()));
        let identity = row.fields.iter().find(|field| menu.is_identity(&field.name));
        if identity.is_some() || !menu.takes_new_rows() {
            return step.failing(explain::no_such_row(matching, row, identity));
        }
        if let Some(name) =
            row.get("name").filter(|name| menu.key == ["name"] && name.text().is_some_and(Text::is_empty))
        {
            let error =
                validate::bad_value(menu, "name", name.text(), "Give the row a name, or no later plan could find it.");
            return step.failing(error.at(&name.value_place));
        }
        if matching.wanted[at].is_temporary() {
            let message =
                format!("names that start with `{OWN_PREFIX}` are kept for the lock and the guard in {}", menu.path);
            return step.failing(Error::new(Code::InvalidValue, message, "Choose another name.").at(&row.place));
        }
        let withheld = row.fields.iter().filter_map(|field| {
            let Wanted::Withheld { variable } = &field.value else { return None };
            let message = format!("a new row in {} needs its `{}`, but `{variable}` is not set", menu.path, field.name);
            Some(
                Error::new(Code::MissingSecret, message, format!("Set `{variable}`, or remove the field."))
                    .at(&field.value_place),
            )
        });
        let unknown = row
            .fields
            .iter()
            .filter(|field| field.text().is_none())
            .filter_map(|field| validate::unknown_field(menu, field, Some(self.snapshot.model.version)));
        Step { error: Error::all(withheld.chain(unknown)).err(), ..step }
    }

    /// What must be written so that `live` is as declared.
    fn edit(&mut self, menu: &Menu, row: &DesiredRow, live: &Fields, is_pruned: bool) -> Edit {
        let mut edit = Edit::default();
        for declared in row.fields.iter().filter(|field| !menu.is_identity(&field.name)) {
            let (name, wanted) = (&declared.name, declared.text());
            let Some(field) = menu.field(name).filter(|field| field.exists_in(self.snapshot.model.version)) else {
                // Rehearsal refuses it, even where the router shows the same value.
                edit.want(menu, name, wanted);
                continue;
            };
            let shown = live_value(menu, live, name).filter(|text| !text.is_empty());
            // With nothing given the router makes up a value, so the one that it shows will do.
            let is_left_to_router = field.is(Trait::Generated)
                && !field.is(Trait::Optional)
                && field.default.as_ref().is_none_or(String::is_empty)
                && !field.words.iter().any(|word| word == "none")
                && wanted.is_none_or(Text::is_empty);
            if is_left_to_router || matches!(declared.value, Wanted::Withheld { .. }) {
                continue;
            } else if field.is(Trait::Ticking) {
                let message = format!("`{name}` in {} changes by itself, so it is left alone", menu.path);
                self.plan.warnings.push(
                    Warning::new("NOT_COMPARABLE", message, "Remove it, and use /system/ntp/client.")
                        .at(&declared.name_place),
                );
            } else if field.is(Trait::Secret)
                && (field.is(Trait::WriteOnly)
                    || shown.map_or_else(
                        || wanted.is_some_and(|text| !text.is_empty()) && !self.sees_secrets(),
                        |text| text == MASK,
                    ))
            {
                if self.rotates(menu, live) {
                    edit.want(menu, name, wanted);
                } else {
                    self.incomparable.push(explain::field_of(name, &label_without_secrets(menu, row, live)));
                }
            } else if field.is(Trait::WriteOnly)
                || field.is(Trait::Secret)
                    && shown.is_some()
                    && wanted.is_some_and(|text| text == "auto" || text == MASK)
            {
                continue;
            } else if !holds(menu, live, name, wanted) {
                edit.want(menu, name, wanted);
            }
        }
        self.undeclared_fields(menu, row, live, is_pruned, &mut edit);
        edit
    }

    fn undeclared_fields(&mut self, menu: &Menu, row: &DesiredRow, live: &Fields, is_pruned: bool, edit: &mut Edit) {
        let is_declared = |name: &Name| {
            row.fields.iter().any(|field| {
                field.name == *name || menu.field(&field.name).is_some_and(|field| field.becomes.as_ref() == Some(name))
            })
        };
        for (name, preset) in menu
            .fields
            .values()
            .filter(|_| is_pruned)
            .filter_map(|field| Some((&field.name, Text::from(field.preset.as_deref()?))))
        {
            if !is_declared(name) && !holds(menu, live, name, Some(&preset)) {
                edit.want(menu, name, Some(&preset));
            }
        }
        let mut drift = Vec::new();
        for (name, text) in live.iter().filter(|(name, _)| menu.kind != Kind::Settings && !is_declared(name)) {
            let Some(field) = menu
                .field(name)
                .filter(|field| field.exists_in(self.snapshot.model.version) && !field.is_as_absent(text))
            else {
                continue;
            };
            if [Trait::Generated, Trait::Secret, Trait::WriteOnly, Trait::CreateOnly].iter().any(|left| field.is(*left))
                || field.preset.is_some()
                || is_as_shipped(menu, live, name)
            {
                continue;
            }
            // A row shows what it inherits from a profile or a template as if it were its own.
            let may_be_inherited = ["configuration", "templates"]
                .into_iter()
                .chain(name.split_once('.').map(|(profile, _)| profile))
                .any(|source| row.get(source).is_some());
            let is_resettable = name == "disabled"
                || name == "comment"
                || (field.is(Trait::Optional) || field.is(Trait::Confirmed)) && !may_be_inherited;
            if is_pruned && is_resettable {
                edit.want(menu, name, None);
            } else if is_pruned
                && !may_be_inherited
                && (field.default.is_some() || field.clear.is_some() || field.is_multiple() && field.words.is_empty())
            {
                self.left_alone.push(explain::field_of(name, &label_without_secrets(menu, row, live)));
            } else if name == "disabled" && menu.takes_new_rows() || menu.holds_rules() && field.is_matcher() {
                drift.push(format!("`{name}={}`", field.encode(Some(text)).unwrap_or_default()));
            }
        }
        if !drift.is_empty() {
            let message = format!(
                "{} `{}` also has {} on the router, which the file does not declare",
                menu.path,
                label_without_secrets(menu, row, live),
                drift.join(" and ")
            );
            let hint = "Declare it, set it to `null`, or use `prune: true` to have it reset.";
            self.plan.warnings.push(Warning::new("UNDECLARED_FIELD", message, hint).at(&row.place));
        }
    }

    /// Whether an empty secret really is empty. Without the `sensitive` policy it may only be hidden.
    fn sees_secrets(&mut self) -> bool {
        if !self.snapshot.is_offline() {
            ["/user", "/user/group"].iter().for_each(|path| self.needs.menu(path));
        }
        self.snapshot.policies().is_some_and(|policies| policies.contains(&"sensitive"))
    }

    fn rotates(&self, menu: &Menu, live: &Fields) -> bool {
        self.options.rotate_secrets.iter().any(|choice| {
            let (path, rows) = choice.split_once(':').unwrap_or((choice, "*"));
            (path.is_empty() || path.split(['/', ' ']).filter(|word| !word.is_empty()).eq(menu.path.split('/').skip(1)))
                && WildMatch::new(rows).matches(&label(menu, live))
        })
    }

    fn removals(&mut self, matching: &Matching, is_removed: &mut [bool]) -> Vec<Step> {
        let Matching { menu, declared, live, .. } = matching;
        let mut sources = vec![None; live.len()];
        for selector in &declared.absent {
            match matching.select(selector, "`$absent`") {
                Ok(Some(at)) => (is_removed[at], sources[at]) = (true, Some(&selector.place)),
                Ok(None) => {}
                Err(error) => self.plan.problems.push(error),
            }
        }
        for (number, block) in declared.blocks.iter().enumerate() {
            let leftovers = |owner| {
                (0..live.len())
                    .filter(|at| !live[*at].is_taken && !is_removed[*at] && live[*at].owner == owner)
                    .collect::<Vec<_>>()
            };
            let (undecided, pruned) = (leftovers(Owner::Undecided(number)), leftovers(Owner::Pruned(number)));
            if !undecided.is_empty() {
                self.plan.problems.push(ownership::undeclared_rows(
                    menu,
                    block,
                    &undecided.iter().map(|at| &live[*at].row.fields).collect::<Vec<_>>(),
                ));
            }
            if !pruned.is_empty() && !self.options.allow_mass_removal {
                let before = live.iter().filter(|live| live.owner == Owner::Pruned(number)).count();
                let is_added = |(wanted, found): &(&Fields, &Match)| {
                    !matches!(found, Match::Live(_)) && ownership::covers(block, menu, wanted)
                };
                let added = matching.wanted.iter().zip(&matching.matches).filter(is_added).count();
                self.plan.problems.extend(ownership::mass_removal(
                    menu,
                    block,
                    before,
                    pruned.len(),
                    before - pruned.len() + added,
                ));
            }
            pruned.into_iter().for_each(|at| (is_removed[at], sources[at]) = (true, Some(&block.place)));
        }
        let is_unmanaged = |at: &usize| !live[*at].is_taken && !is_removed[*at] && live[*at].owner != Owner::Stock;
        self.plan.unmanaged += (0..live.len()).filter(is_unmanaged).count();
        (0..live.len())
            .filter(|at| is_removed[*at])
            .map(|at| Step { source: sources[at].cloned(), ..Step::remove(menu, &live[at].row) })
            .collect()
    }

    /// One warning for each menu, however many rows it is about.
    fn fold_notes(&mut self, menu: &Menu, declared: &DesiredMenu) {
        let place = declared.blocks.first().map(|block| &block.place);
        let (secrets, fields) = (std::mem::take(&mut self.incomparable), std::mem::take(&mut self.left_alone));
        if !secrets.is_empty() {
            let why = if self.snapshot.is_offline() {
                "the export does not show"
            } else {
                "the router does not show this user"
            };
            let message = format!(
                "{} in {} cannot be compared, because {why} the value: {}",
                count(secrets.len(), "secret"),
                menu.path,
                listed(&secrets, secrets.len())
            );
            let hint = format!("It is left as it is. To write it anyway, pass `--rotate-secrets {}`.", menu.path);
            self.plan.warnings.push(Warning::new("NOT_COMPARABLE", message, hint).at(place));
        }
        if !fields.is_empty() {
            let message = format!(
                "{} in {} left unmanaged, since no default is known for certain: {}",
                count(fields.len(), "field"),
                menu.path,
                listed(&fields, fields.len())
            );
            self.plan.warnings.push(Warning::new("UNMANAGED_FIELD", message, "Declare it to manage it.").at(place));
        }
    }
}

fn update(menu: &Arc<Menu>, row: &DesiredRow, live: &Arc<Row>, edit: Edit) -> Vec<Step> {
    let Some(name) = edit.touches(menu, Trait::CreateOnly).cloned() else { return edit.into_steps(menu, live) };
    let message = format!("`{name}` in {} can be set only when the row is created", menu.path);
    let error = Error::new(Code::RowIsFixed, message, "Declare a new row under another name, and remove this one.")
        .at(row.get(&name).map(|field| &field.value_place));
    vec![Step::update(menu, live, edit.fields, edit.unset).failing(error)]
}

/// A dynamic row is never read, so one that a file made so could be neither verified nor removed.
fn makes_dynamic(menu: &Menu, row: &DesiredRow) -> Option<Error> {
    let field = row.fields.iter().find(|field| {
        let Some(text) = field.text() else { return false };
        menu.field_is(&field.name, Trait::Countdown)
            || field.name == "dynamic" && menu.list_field().is_some() && menu.meaning("dynamic", text) != "false"
    })?;
    let message = format!("an entry with `{}` is dynamic and does not last, so it cannot be desired state", field.name);
    Some(Error::new(Code::InvalidValue, message, format!("Remove `{}`.", field.name)).at(&field.name_place))
}

/// A stock row's own value, which need not be the default for new rows.
fn is_as_shipped(menu: &Menu, live: &Fields, name: &str) -> bool {
    let has = |name: &str, value: &String| live.meaning(menu, name) == menu.meaning(name, &value.as_str().into());
    menu.stock.iter().any(|stock| {
        stock.first().is_some_and(|(name, value)| has(name, value))
            && stock.get(name).is_some_and(|value| has(name, value))
    })
}

fn label_without_secrets(menu: &Menu, row: &DesiredRow, live: &Fields) -> String {
    label_hiding(menu, live, |name| row.get(name).is_some_and(|field| field.secret))
}
