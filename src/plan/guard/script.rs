//! The guard's lines: one that takes back each step, last step first, and then those that restore rule order.

use foldhash::HashMap;

use super::compare::{Comparison, is_boolean, is_spelling_certain};
use super::find::{Find, Versions, can_compare, versions_by_menu};
use super::log::log;
use super::{last_resort, order};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Kind, Menu, Trait, Type};
use crate::lockout::Impact;
use crate::model::{Fields, Id, Model, Row};
use crate::plan::edit::{Edit, accompany_unsets, arguments};
use crate::plan::undo::inverse::Inverse;
use crate::plan::{Step, Verb};
use crate::rsc::{Command, Expression, Function, LONGEST_SCRIPT, Operator, Script, Statement};

/// Why there is no script.
pub(crate) enum Unwritable {
    /// It takes more parts than were allowed.
    TooLarge,
    /// The line for the step with this index cannot be put into any script.
    Step(usize),
}

/// The lines that take back the `covered` steps of a plan for the router `before`, in at most `most_parts` scripts.
pub(super) fn write(
    steps: &[Step],
    covered: &[usize],
    before: &Model,
    most_parts: usize,
) -> Result<Vec<Script>, Unwritable> {
    /// No line is shorter, so more steps than fit at this length need not be tried.
    const SHORTEST_LINE: usize = 150;
    let mut room = most_parts * LONGEST_SCRIPT;
    if covered.len() * SHORTEST_LINE > room {
        return Err(Unwritable::TooLarge);
    }
    let mut measure = |line: Statement, step: usize| {
        let length = line.to_string().len() + 1;
        if length > LONGEST_SCRIPT {
            return Err(Unwritable::Step(step));
        }
        room = room.checked_sub(length).ok_or(Unwritable::TooLarge)?;
        Ok((line, length))
    };

    let versions = versions_by_menu(steps, covered, before);
    let mut writer = Writer {
        steps,
        before,
        versions: &versions,
        model: before.clone(),
        updates: HashMap::default(),
        taken: Vec::new(),
    };
    let mut lines = Vec::new();
    for (index, step) in steps
        .iter()
        .enumerate()
        .take(covered.last().map_or(0, |last| last + 1))
    {
        writer.carry_out(step);
        if step.verb != Verb::Move && covered.binary_search(&index).is_ok() {
            lines.push(measure(
                writer.line(step).ok_or(Unwritable::Step(index))?,
                index,
            )?);
        }
    }
    lines.reverse();

    for table in before
        .tables()
        .filter(|table| table.menu().kind == Kind::Ordered)
    {
        let path = &table.menu().path;
        let mut displacing = covered.to_vec();
        displacing.retain(|index| {
            steps[*index].menu.path == *path
                && matches!(steps[*index].verb, Verb::Move | Verb::Remove)
        });
        let (Some(&first), Some(versions)) = (displacing.first(), versions.get(path)) else {
            continue;
        };
        let displacing: Vec<&Step> = displacing.iter().map(|index| &steps[*index]).collect();
        for line in order::lines(table, &displacing, versions) {
            lines.push(measure(line, first)?);
        }
    }
    Ok(into_parts(lines))
}

fn into_parts(lines: Vec<(Statement, usize)>) -> Vec<Script> {
    let mut parts: Vec<Script> = Vec::new();
    let mut used = 0;
    for (line, length) in lines {
        match parts.last_mut() {
            Some(part) if used + length <= LONGEST_SCRIPT => {
                part.0.push(line);
                used += length;
            }
            _ => {
                parts.push(Script(vec![line]));
                used = length;
            }
        }
    }
    parts
}

/// Goes through the steps in the plan's order.
struct Writer<'a> {
    steps: &'a [Step],
    before: &'a Model,
    versions: &'a HashMap<&'a Name, Versions<'a>>,
    /// The router just after the current step.
    model: Model,
    /// The updates so far, by row.
    updates: HashMap<(&'a Name, Id), Vec<&'a Step>>,
    /// The names that have passed from one row to another so far, each with its new holder.
    taken: Vec<(&'a Text, Find<'a>)>,
}

impl<'a> Writer<'a> {
    fn carry_out(&mut self, step: &'a Step) {
        let Some(prepared) = step.tried_on(&self.model) else {
            return;
        };
        self.model.commit(&prepared);
        if step.verb == Verb::Update {
            self.updates
                .entry((&step.menu.path, step.row.id))
                .or_default()
                .push(step);
        }
    }

    fn line(&mut self, step: &'a Step) -> Option<Statement> {
        let row = step.row.new.as_ref().or(step.row.old.as_ref())?;
        let body = match &step.row.old {
            Some(old) if step.menu.kind == Kind::Settings => self.undo_update(step, old)?,
            _ => self.find_and_undo(step, row)?,
        };
        Some(Statement::attempt(
            body,
            vec![log("failed to revert", step, &row.fields)],
        ))
    }

    fn find_and_undo(&mut self, step: &'a Step, row: &'a Row) -> Option<Vec<Statement>> {
        let (path, versions) = (&step.menu.path, self.versions.get(&step.menu.path)?);
        let required = if step.row.old.is_none() {
            checks_of_new_row(step, &row.fields)
        } else {
            Vec::new()
        };
        let find = Find::requiring(step, row, versions, required);
        let twins = find.among(self.model.table(path)?);
        let position = twins.iter().position(|id| *id == step.row.id).unwrap_or(0);
        let ours = Function::Pick.call([Expression::variable("rows"), Expression::word(position)]);
        let undo = self.undo(step, ours)?;

        // A row with a timeout is dynamic, so it is not among the twins.
        let expected = if step.row_expires() { 1 } else { twins.len() };
        let mut lines = find.assign_to("rows");
        let mut conditions = vec![Expression::variable("rows").has_length(expected)];
        let lookalikes = self.lookalikes(step, &find, versions);
        let lookalikes = lookalikes.iter().map(|(find, count)| (find, *count));
        // A name that changed hands meant another row before, so the line must not act unless it has.
        let holders = self
            .taken
            .iter()
            .filter(|(name, _)| mentions(step, name))
            .map(|(_, holder)| (holder, 1));
        for (other, count) in lookalikes.chain(holders) {
            let variable = format!("other{}", conditions.len());
            lines.extend(other.assign_to(&variable));
            conditions.push(Expression::variable(&variable).has_length(count));
        }
        let has_no_rivals = conditions.len() == 1;
        let condition = Expression::joined(Operator::And, conditions)?;
        let mut otherwise = vec![log("found nothing to revert", step, &row.fields)];
        let table = self.model.table(path)?;
        if has_no_rivals
            && let Some(resort) = last_resort::write(step, row, self.steps, table, versions)
        {
            let undo = self.undo(step, resort.ours)?;
            let attempt = Statement::either(resort.condition, undo, otherwise);
            otherwise = [resort.search, vec![attempt]].concat();
        }
        lines.push(Statement::either(condition, undo, otherwise));
        self.note_rename(step, find);
        Some(lines)
    }

    /// What takes the step back, once its row is known to be `ours`.
    fn undo(&self, step: &Step, ours: Expression) -> Option<Vec<Statement>> {
        Some(match &step.row.old {
            None => vec![Command::new(&step.menu.path, "remove").on(ours).into()],
            Some(old) if step.verb == Verb::Remove => vec![self.add_again(&step.menu, old)?],
            Some(old) => [
                vec![Statement::local("row", ours)],
                self.undo_update(step, old)?,
            ]
            .concat(),
        })
    }

    fn note_rename(&mut self, step: &'a Step, find: Find<'a>) {
        let (Some(old), Some(new)) = step.names() else {
            return;
        };
        self.taken.retain(|(name, _)| *name != old);
        let mut tables = step
            .menu
            .answers_to()
            .filter_map(|path| self.before.table(path));
        if tables.any(|table| table.named(new.as_bytes()).is_some()) {
            self.taken.push((new, find));
        }
    }

    /// Until an earlier update has run, its row can pass for the row of `step`, or hide that it is gone.
    /// Each of these searches finds its number of rows only once such an update has run.
    fn lookalikes(
        &self,
        step: &'a Step,
        find: &Find<'a>,
        versions: &'a Versions<'a>,
    ) -> Vec<(Find<'_>, usize)> {
        let mut found = Vec::new();
        let Some(table) = self.model.table(&step.menu.path) else {
            return found;
        };
        let mut others: Vec<Id> = find
            .candidates()
            .iter()
            .map(|row| row.id)
            .filter(|id| *id != step.row.id)
            .collect();
        others.sort_unstable();
        others.dedup();
        for update in others
            .into_iter()
            .filter_map(|id| self.updates.get(&(&step.menu.path, id)))
            .flatten()
        {
            let (Some(old), Some(now)) = (&update.row.old, table.get(update.row.id)) else {
                continue;
            };
            let unlike = match (find.matches(&old.fields), find.matches(&now.fields)) {
                (true, false) => now,
                (false, true) => old,
                _ => continue,
            };
            let other = Find::new(update, unlike, versions);
            let count = other.among(table).len();
            found.push((other, count));
        }
        found
    }

    /// A row shows fields that its release no longer takes, such as the `mtu` of a VRRP interface.
    fn is_writable(&self, field: &Field) -> bool {
        field.exists_in(self.model.version) && !field.is(Trait::Ticking)
    }

    fn add_again(&self, menu: &Menu, old: &Row) -> Option<Statement> {
        let Edit { fields, unset } = Inverse::new(menu, &old.fields)
            .add_again(|field, text| self.is_writable(field) && !field.is_known_default(text));
        let add = Command::new(&menu.path, "add").with_all(arguments(menu, &fields)?);
        if unset.is_empty() {
            return Some(add.into());
        }
        set(
            menu,
            Some(add.into()),
            Edit {
                unset,
                ..Edit::default()
            },
            old,
        )
    }

    /// Gives `$row` its old values back, except in the fields that someone has changed since.
    fn undo_update(&self, step: &Step, old: &Row) -> Option<Vec<Statement>> {
        let (menu, new) = (&*step.menu, step.row.new.as_ref()?);
        let inverse = Inverse::new(menu, &old.fields);
        let restore = |names: &[&Name]| {
            let row = (menu.kind != Kind::Settings).then(|| Expression::variable("row"));
            set(menu, row, inverse.restore(names.iter().copied()), old)
        };
        let mut names: Vec<&Name> = step.changed().collect();
        let drops_fields = inverse.drops_fields(step.changed());
        if drops_fields {
            for field in inverse.droppable_fields() {
                if self.is_writable(field) && !names.contains(&&field.name) {
                    names.push(&field.name);
                }
            }
        }

        let mut lines = Vec::new();
        let mut conditions = Vec::new();
        let mut one_by_one = Vec::new();
        for name in step.changed() {
            let check = check_of_update(step, name, &new.fields, &self.model);
            match check.and_then(|check| check.after_reading(menu, &mut lines)) {
                Some(condition) => {
                    one_by_one.push(Statement::when(condition.clone(), vec![restore(&[name])?]));
                    conditions.push(condition);
                }
                None => one_by_one.push(restore(&[name])?),
            }
        }
        let Some(is_as_written) = Expression::joined(Operator::And, conditions) else {
            return Some(vec![restore(&names)?]);
        };
        let mut otherwise = vec![log("left what is not as written", step, &new.fields)];
        // The fields of a row's kind make sense only together.
        if one_by_one.len() > 1 && !drops_fields {
            otherwise.extend(one_by_one);
        }
        lines.push(Statement::either(
            is_as_written,
            vec![restore(&names)?],
            otherwise,
        ));
        Some(lines)
    }
}

fn set(menu: &Menu, row: Option<Expression>, mut edit: Edit, old: &Row) -> Option<Statement> {
    accompany_unsets(menu, &mut edit.fields, &old.fields);
    let mut command = Command::new(&menu.path, "set");
    if let Some(row) = row {
        command = command.on(row);
    }
    Some(
        command
            .with_all(arguments(menu, &edit.fields)?)
            .without(edit.unset)
            .into(),
    )
}

fn mentions(step: &Step, name: &Text) -> bool {
    let mut values = step
        .row
        .old
        .iter()
        .chain(&step.row.new)
        .flat_map(|row| row.fields.iter());
    values.any(|(field, text)| {
        step.menu
            .field(field)
            .is_some_and(|field| field.names(text).any(|item| item == name.as_bytes()))
    })
}

/// A check that is wrong keeps a step in force. Near the way in, that is worse than overwriting a hand edit.
fn may_rely_on(step: &Step, check: &Comparison, text: &Text) -> bool {
    step.access.impact <= Impact::Indirect
        || (!check.is_guess() && is_spelling_certain(check.field, text))
}

/// The checks that a new row still has the values that it was added with.
fn checks_of_new_row<'a>(step: &'a Step, new: &Fields) -> Vec<Comparison<'a>> {
    let mut checks = Vec::new();
    for (name, _) in step.written() {
        let (Some(field), Some(text)) = (step.menu.field(name), new.get(name)) else {
            continue;
        };
        // A row need not show a default, nor a switch that its action does not use.
        let may_be_left_out = is_boolean(field) || (field.is_as_absent(text) && name != "action");
        if may_be_left_out || field.is(Trait::Generated) || !can_compare(step, field, new) {
            continue;
        }
        let check = Comparison::with_value(&step.menu, field, text);
        if may_rely_on(step, &check, text) {
            checks.push(check);
        }
    }
    // Whoever has given it a comment has made it theirs.
    if let Some(comment) = step.menu.field("comment")
        && !new.has("comment")
        && step.written().all(|(name, _)| name != "comment")
    {
        checks.push(Comparison::unset(comment));
    }
    checks
}

/// The check that a field is still as an update left it, if one can be relied on.
fn check_of_update<'a>(
    step: &'a Step,
    name: &str,
    new: &Fields,
    model: &Model,
) -> Option<Comparison<'a>> {
    let menu = &step.menu;
    let written = menu.field(name)?;
    // Where a field has two names, reads use the new one.
    let renamed = written.becomes.as_ref().and_then(|name| menu.field(name));
    let field = renamed
        .filter(|field| field.exists_in(model.version))
        .unwrap_or(written);
    let text = new.get(&field.name).cloned().unwrap_or_default();
    let is_made_up = field.is(Trait::Generated) && (text.is_empty() || text == "auto");
    // Whoever has changed a boolean since has given it its old value, so it needs no check.
    if is_boolean(field) || is_made_up || !can_compare(step, field, new) {
        return None;
    }
    // The router may keep the value in a form that we cannot foresee, and a wrong check would leave us cut off.
    if step.access.risk.is_some() && field.kind != Type::Ref && name != "comment" {
        return None;
    }
    let check = Comparison::with_value(menu, field, &text);
    if !text.is_empty() && !field.is_as_absent(&text) {
        return may_rely_on(step, &check, &text).then_some(check);
    }
    // Outside rules, a field that is unset may show a value that it inherits.
    let stays_empty = name == "comment" || (menu.holds_rules() && field.default.is_none());
    let is_certain = if text.is_empty() {
        stays_empty
    } else {
        may_rely_on(step, &check, &text)
    };
    (is_certain || step.access.impact <= Impact::Indirect).then(|| Comparison::with_absence(field))
}
