//! The guard's last lines, which put the rules of a chain back in their order once the rows are back.
//!
//! Each rule that was moved or removed goes before its old follower, the last one first. That is right
//! after any number of the steps. The last rule of a chain goes behind the nearest one that stayed, so
//! that a restored `accept` does not land behind a `drop` that someone has appended since.
//! So does an `accept` that let us in, wherever it is in its chain.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::find::{Find, Versions, only_static};
use super::log::log;
use crate::lockout::Impact;
use crate::model::{Id, Row, Table, identity};
use crate::plan::Step;
use crate::plan::undo::inverse::Inverse;
use crate::rsc::{Command, Expression, Function, Operator, Statement};

/// Rows that one search finds together.
struct Twins<'a> {
    find: Find<'a>,
    ids: Vec<Id>,
}

/// Where a row belongs.
#[derive(Clone, Copy)]
enum Anchor<'a> {
    Before(&'a Row),
    After(&'a Row),
    /// No rule above it in its chain stayed in place.
    First,
}

struct Chains<'a> {
    /// As it was before the first step.
    table: &'a Table,
    /// Any step in the menu, for what is secret there.
    step: &'a Step,
    versions: &'a Versions<'a>,
    groups: Vec<Twins<'a>>,
    /// For each row, its group and its place in that.
    places: HashMap<Id, (usize, usize)>,
}

/// `displacing` are the steps that move or remove a row of `table`.
pub(super) fn lines<'a>(
    table: &'a Table,
    displacing: &[&'a Step],
    versions: &'a Versions<'a>,
) -> Vec<Statement> {
    let Some(&step) = displacing.first() else {
        return Vec::new();
    };
    let mut chains = Chains {
        table,
        step,
        versions,
        groups: Vec::new(),
        places: HashMap::default(),
    };
    let moves = chains.moves(displacing);
    chains.lines(&moves)
}

/// One row to put back.
struct Move<'a> {
    row: &'a Row,
    anchor: Anchor<'a>,
    /// The groups of the row and of its anchor, which the script must have found.
    groups: Vec<usize>,
}

fn variable(group: usize) -> String {
    format!("r{group}")
}

impl<'a> Chains<'a> {
    /// The moves, the last row of the table first.
    fn moves(&mut self, displacing: &[&Step]) -> Vec<Move<'a>> {
        let table = self.table;
        let moving = self.rows_to_place(&displacing.iter().map(|step| step.row.id).collect());
        let on_management_path: HashSet<Id> = displacing
            .iter()
            .filter(|step| step.access.impact == Impact::Direct)
            .map(|step| step.row.id)
            .collect();
        let rows: Vec<&Arc<Row>> = table
            .rows()
            .filter(|row| moving.contains(&row.id))
            .collect();
        let mut moves = Vec::new();
        for row in rows.into_iter().rev() {
            let follower = Inverse::new(table.menu(), &row.fields)
                .followers(table, row.id)
                .next();
            let lets_us_in = on_management_path.contains(&row.id)
                && row.fields.canonical(table.menu(), "action") == "accept";
            let mut anchors = Vec::from_iter(follower.map(|follower| Anchor::Before(follower)));
            if follower.is_none() || lets_us_in {
                anchors.push(self.behind_what_stayed(row, &moving));
            }
            for anchor in anchors {
                let mut groups = vec![self.group_of(row)];
                if let Anchor::Before(other) | Anchor::After(other) = anchor {
                    groups.push(self.group_of(other));
                }
                moves.push(Move {
                    row,
                    anchor,
                    groups,
                });
            }
        }
        moves
    }

    /// Twins are known by their places, which moving them changes. So they are found once, and all
    /// their moves share a line. Any other move is a line by itself, so that the lines fit into parts.
    fn lines(&self, moves: &[Move]) -> Vec<Statement> {
        let mut last_use = HashMap::default();
        for (index, one) in moves.iter().enumerate() {
            last_use.extend(one.groups.iter().map(|group| (*group, index)));
        }
        let mut lines = Vec::new();
        let mut line = Vec::new();
        let mut found = HashSet::default();
        let mut line_end = 0;
        for (
            index,
            Move {
                row,
                anchor,
                groups,
            },
        ) in moves.iter().enumerate()
        {
            for &group in groups {
                let twins = &self.groups[group];
                if found.insert(group) {
                    line.extend(twins.find.assign_to(&variable(group)));
                }
                if twins.ids.len() > 1 {
                    line_end = line_end.max(last_use[&group]);
                }
            }
            let move_back = self.move_back(row, *anchor);
            let failure = vec![log("failed to move back", self.step, &row.fields)];
            if index < line_end {
                line.push(Statement::attempt(vec![move_back], failure));
            } else {
                line.push(move_back);
                lines.push(Statement::attempt(std::mem::take(&mut line), failure));
                found.clear();
            }
        }
        lines
    }

    /// The number of the group of twins that `row` is in.
    fn group_of(&mut self, row: &'a Row) -> usize {
        if let Some((group, _)) = self.places.get(&row.id) {
            return *group;
        }
        let (find, group) = (Find::new(self.step, row, self.versions), self.groups.len());
        let ids = find.among(self.table);
        for (place, id) in ids.iter().enumerate() {
            self.places.entry(*id).or_insert((group, place));
        }
        self.groups.push(Twins { find, ids });
        group
    }

    /// The displaced rows, and all that look like one at some time: an earlier line may have taken one for the other.
    fn rows_to_place(&mut self, displaced: &HashSet<Id>) -> HashSet<Id> {
        let (table, versions) = (self.table, &self.versions.rows);
        let looks = |row: &Row| identity::of_row(table.menu(), &row.fields);
        let displaced: HashSet<_> = versions
            .iter()
            .filter(|row| displaced.contains(&row.id))
            .map(|row| looks(row))
            .collect();
        for version in versions
            .iter()
            .filter(|version| displaced.contains(&looks(version)))
        {
            if let Some(row) = table.get(version.id)
                && !row.fields.is_routers_own()
            {
                self.group_of(row);
            }
        }
        self.places.keys().copied().collect()
    }

    fn behind_what_stayed(&self, row: &'a Row, moving: &HashSet<Id>) -> Anchor<'a> {
        let menu = self.table.menu();
        let stayed = self
            .table
            .rows()
            .take_while(|other| other.id != row.id)
            .filter(|other| {
                !moving.contains(&other.id)
                    && !other.fields.is_routers_own()
                    && identity::chain(menu, &other.fields) == identity::chain(menu, &row.fields)
            });
        stayed
            .last()
            .map_or(Anchor::First, |other| Anchor::After(other))
    }

    /// The condition that the row's group was found whole, and the row's id.
    fn found(&self, row: &Row) -> (Expression, Expression) {
        let (group, place) = self.places.get(&row.id).copied().unwrap_or_default();
        let rows = Expression::variable(&variable(group));
        (
            rows.clone().has_length(self.groups[group].ids.len()),
            Function::Pick.call([rows, Expression::word(place)]),
        )
    }

    fn move_back(&self, row: &Row, anchor: Anchor) -> Statement {
        let path = &self.table.menu().path;
        let put = |row: &Expression, before: &Expression| -> Statement {
            Command::new(path, "move")
                .on(row.clone())
                .with("destination", before.clone())
                .into()
        };
        let (mut condition, ours) = self.found(row);
        let moves = match anchor {
            Anchor::Before(follower) => {
                let (is_there, theirs) = self.found(follower);
                condition = condition.binary(Operator::And, is_there);
                vec![put(&ours, &theirs)]
            }
            // `move` only knows "before".
            Anchor::After(stayed) => {
                let (is_there, theirs) = self.found(stayed);
                condition = condition.binary(Operator::And, is_there);
                vec![put(&ours, &theirs), put(&theirs, &ours)]
            }
            Anchor::First => {
                let first = Expression::variable("first");
                let is_another = first.clone().binary(Operator::NotEqual, ours.clone());
                vec![
                    Statement::local(
                        "first",
                        Function::Pick.call([self.chain_of(row).into(), Expression::word(0)]),
                    ),
                    Statement::when(is_another, vec![put(&ours, &first)]),
                ]
            }
        };
        Statement::either(
            condition,
            moves,
            vec![log("found nothing to move back", self.step, &row.fields)],
        )
    }

    /// The static rules in the chain of `row`.
    fn chain_of(&self, row: &Row) -> Command {
        let menu = self.table.menu();
        let mut filter = Vec::new();
        if let Some(group) = &menu.group
            && let Some(chain) = row.fields.get(group)
            && !chain.has_secret()
        {
            filter.push(Expression::field(group).equals(Expression::Quoted(chain.clone())));
        }
        filter.extend(only_static(menu));
        Command::find(&menu.path, filter)
    }
}
