//! Rule order in an undo. Rules that the apply did not displace stay where they are.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::history::History;
use super::record::by_identity;
use crate::model::{Id, Op, Row, Table, identity};
use crate::plan::Action;
use crate::plan::Step;
use crate::plan::diff::longest_run;

/// Puts each rule that was moved or removed back before the one that followed it.
pub(super) fn restore_order(
    table: &Table,
    rows: &IndexMap<Id, History>,
    restored: &HashMap<Id, Id>,
    steps: Vec<Step>,
) -> Vec<Step> {
    let menu = table.menu();
    let now = |id: &Id| {
        restored
            .get(id)
            .copied()
            .or_else(|| Some(rows.get(id)?.live.as_ref()?.id))
    };
    let mut target = table.clone();
    for step in &steps {
        match (step.op(), &step.row.new) {
            (Some(Op::Add { .. }), Some(new)) => target.put(Row {
                id: step.row.id,
                fields: new.fields.clone(),
            }),
            (Some(Op::Remove { id }), _) => _ = target.delete(*id),
            _ => {}
        }
    }
    let lookalikes = by_identity(menu, table.rows());
    let mut pending: IndexMap<Id, Option<Id>> = IndexMap::new();
    for (id, followers) in rows
        .iter()
        .filter_map(|(id, history)| Some((now(id)?, history.followers()?)))
    {
        let find = |row: &Row| {
            now(&row.id)
                .or(table.get(row.id).map(|row| row.id))
                .or_else(|| {
                    lookalikes
                        .get(&identity::of_row(menu, &row.fields))?
                        .first()
                        .copied()
                })
        };
        let follower = followers.iter().find_map(find);
        // The guard cannot tell twins apart, so another may stand where this one stood.
        let is_covered = |row: &Arc<Row>| {
            let twins = lookalikes
                .get(&identity::of_row(menu, &row.fields))
                .into_iter()
                .flatten();
            let is_same = |twin: &&Id| {
                table
                    .get(**twin)
                    .is_some_and(|twin| twin.fields.settings(menu).eq(row.fields.settings(menu)))
            };
            follower.is_some()
                && twins
                    .filter(is_same)
                    .any(|twin| table.after(*twin).next().map(|next| next.id) == follower)
        };
        if !(rows.get(&id).is_none() && table.get(id).is_some_and(is_covered)) {
            pending.insert(id, follower);
        }
    }
    let displaced: HashSet<Id> = pending.keys().copied().collect();
    while let Some(last) = pending.pop() {
        // A follower that is itself out of place goes first.
        let mut stack = vec![last];
        while let Some(follower) = stack
            .last()
            .and_then(|(_, follower)| pending.swap_remove_entry(follower.as_ref()?))
        {
            stack.push(follower);
        }
        stack
            .into_iter()
            .rev()
            .for_each(|(id, follower)| target.place(id, follower));
    }

    // A displaced row stays if it lies between the same undisturbed rows, in order with the others that stay.
    let positions: HashMap<Id, usize> = table
        .rows()
        .enumerate()
        .map(|(at, row)| (row.id, at))
        .collect();
    let mut chains: IndexMap<&[u8], Vec<Id>> = IndexMap::new();
    target
        .rows()
        .filter(|row| !row.fields.is_routers_own())
        .for_each(|row| {
            chains
                .entry(identity::chain(menu, &row.fields))
                .or_default()
                .push(row.id)
        });
    let (creates, mut steps): (Vec<Step>, Vec<Step>) = steps
        .into_iter()
        .partition(|step| matches!(step.op(), Some(Op::Add { .. })));
    let mut creates: HashMap<Id, Step> = creates
        .into_iter()
        .map(|step| (step.row.id, step))
        .collect();
    for chain in chains.values() {
        let mut lower = None;
        for gap in chain.split_inclusive(|id| !displaced.contains(id)) {
            let upper = gap
                .last()
                .filter(|id| !displaced.contains(id))
                .and_then(|id| positions.get(id).copied());
            let usable: Vec<Option<usize>> =
                gap.iter()
                    .map(|id| {
                        positions.get(id).copied().filter(|at| {
                            Some(*at) > lower && upper.is_none_or(|upper| *at <= upper)
                        })
                    })
                    .collect();
            let kept: HashSet<Id> = longest_run(usable.iter().map(Option::as_slice))
                .into_iter()
                .map(|(entry, _)| gap[entry])
                .collect();
            let (mut before, mut placed) = (None, Vec::new());
            for id in gap.iter().rev() {
                if kept.contains(id) {
                    before = Some(*id);
                } else if let Some(mut step) = creates.remove(id) {
                    if let Action::Row(Op::Add { before: anchor, .. }) = &mut step.action {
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
