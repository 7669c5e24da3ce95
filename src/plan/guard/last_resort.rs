//! Finds the row of a step that may cut us off, when a search by its values has found nothing.
//!
//! A router may keep a value otherwise than it was written, and nobody can read that back before the
//! connection is gone. So the row is then known by its *outline*, which is what no router respells: its
//! chain, its action, its comment and the rows that it names. Several rows may share that. Ours is taken
//! only if they are as many as the plan expects, and the one in our place has an id that fits.

use super::compare::Comparison;
use super::find::{Find, Versions, can_compare};
use crate::catalog::{Trait, Type};
use crate::model::{Id, Row, Table};
use crate::plan::{Step, Verb};
use crate::rsc::{Expression, Function, Operator, Statement};

/// Each costs some eight bytes of script.
const MOST_LOOKALIKES: usize = 200;

/// The lines that put the rows with our outline into `$alike`, and the condition under which `ours` is our row.
pub(super) struct LastResort {
    pub search: Vec<Statement>,
    pub condition: Expression,
    pub ours: Expression,
}

fn outline<'a>(step: &'a Step, row: &Row) -> Vec<Comparison<'a>> {
    let menu = &step.menu;
    let mut comparisons = Vec::new();
    for field in menu.fields.values() {
        let is_link = field.kind == Type::Ref && field.is(Trait::Required);
        let is_outline = is_link
            || matches!(field.name.as_str(), "action" | "comment")
            || (menu.holds_chains() && menu.group.as_ref() == Some(&field.name));
        if !is_outline || !can_compare(step, field, &row.fields) {
            continue;
        }
        match row.fields.get(&field.name) {
            Some(text) => comparisons.push(Comparison::with_value(menu, field, text)),
            None if field.name == "comment" => comparisons.push(Comparison::unset(field)),
            None => {}
        }
    }
    comparisons.retain(|comparison| comparison.as_filter().is_some());
    comparisons
}

/// `row` is the row as `step` leaves it, and `table` its menu at that time. `None` if it cannot be found safely.
pub(super) fn write<'a>(
    step: &'a Step,
    row: &'a Row,
    steps: &[Step],
    table: &Table,
    versions: &'a Versions<'a>,
) -> Option<LastResort> {
    if step.access.risk.is_none() || step.verb == Verb::Remove {
        return None;
    }
    let find = Find::only_by(step, row, versions, outline(step, row));
    let alike = find.among(table);
    let position = alike.iter().position(|id| *id == row.id)?;
    let ours = Function::Pick.call([Expression::variable("alike"), Expression::word(position)]);
    let id = Function::ToStr.call([ours.clone()]);
    let has_our_id = if row.id.is_planned() {
        // A row that the guard adds again has a new id too, and could be taken for ours.
        let mut removed = steps
            .iter()
            .filter(|other| other.verb == Verb::Remove && other.menu.path == step.menu.path)
            .flat_map(|other| &other.row.old);
        if alike.len() > MOST_LOOKALIKES || removed.any(|old| find.matches(&old.fields)) {
            return None;
        }
        let old_rows = find.candidates().iter().map(|version| version.id);
        is_none_of(id, old_rows.filter(|id| !id.is_planned()).collect())?
    } else {
        id.equals(Expression::quoted(row.id))
    };
    Some(LastResort {
        search: find.assign_to("alike"),
        condition: Expression::variable("alike")
            .has_length(alike.len())
            .binary(Operator::And, has_our_id),
        ours,
    })
}

/// That `id` is not in a list such as `*1,*1A,`.
fn is_none_of(id: Expression, mut ids: Vec<Id>) -> Option<Expression> {
    ids.sort_unstable();
    ids.dedup();
    if ids.len() > MOST_LOOKALIKES {
        return None;
    }
    let list: String = ids.iter().map(|id| format!("{id},")).collect();
    let entry = id.binary(Operator::Concatenate, Expression::quoted(","));
    let place = Function::Find.call([Expression::quoted(list), entry]);
    Some(
        Function::TypeOf
            .call([place])
            .binary(Operator::NotEqual, Expression::quoted("num")),
    )
}
