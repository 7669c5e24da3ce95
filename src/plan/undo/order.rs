//! Rule order in an undo. Rules that the apply did not displace stay where they are.
//!
//! A rule is *displaced* if the apply moved or removed it. It goes back before its *follower*, the
//! rule that stood behind it. The wanted order is first worked out on a copy of the table, and then
//! reached with as few moves as can be.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::history::History;
use crate::model::{By, Fields, Id, Op, Row, RowIndex, Table, identity};
use crate::plan::Step;
use crate::plan::diff::longest_run;

/// By the id that a displaced rule has now, its follower; `None` is the end of the table.
type Displaced = IndexMap<Id, Option<Id>>;

/// `steps` with moves added, and with a place for each rule that is added again.
/// `added_again` has the new ids of those rules, by the ids in the journal.
pub(super) fn restore_order(
    table: &Table,
    rows: &IndexMap<Id, History>,
    added_again: &HashMap<Id, Id>,
    steps: Vec<Step>,
) -> Vec<Step> {
    let mut live = LiveRules {
        table,
        rows,
        added_again,
        index: RowIndex::default(),
    };
    let followers = live.displaced();
    let displaced: HashSet<Id> = followers.keys().copied().collect();
    let wanted = wanted_order(table, &steps, followers);

    let mut placer = Placer {
        table,
        positions: table.rows().map(|row| row.id).zip(0..).collect(),
        adds: HashMap::default(),
        steps: Vec::new(),
    };
    for step in steps {
        if matches!(step.op(), Some(Op::Add { .. })) {
            placer.adds.insert(step.row.id, step);
        } else {
            placer.steps.push(step);
        }
    }
    for chain in chains(&wanted).values() {
        placer.place_chain(chain, &displaced);
    }
    placer.steps
}

/// Finds the rules of the journal in the live table.
struct LiveRules<'a> {
    table: &'a Table,
    rows: &'a IndexMap<Id, History<'a>>,
    added_again: &'a HashMap<Id, Id>,
    index: RowIndex<Id>,
}

impl LiveRules<'_> {
    fn displaced(&mut self) -> Displaced {
        let mut displaced = Displaced::new();
        for (recorded_id, history) in self.rows {
            let (Some(id), Some(followers)) = (self.id_now(*recorded_id), history.followers())
            else {
                continue;
            };
            let follower = followers.iter().find_map(|row| self.find_follower(row));
            let has_new_id = !self.rows.contains_key(&id);
            if !(has_new_id && self.has_twin_before(id, follower)) {
                displaced.insert(id, follower);
            }
        }
        displaced
    }

    /// The id that a rule which the apply wrote has now, or will have once it is added again.
    fn id_now(&self, recorded: Id) -> Option<Id> {
        match self.added_again.get(&recorded) {
            Some(id) => Some(*id),
            None => Some(self.rows.get(&recorded)?.live.as_ref()?.id),
        }
    }

    fn find_follower(&mut self, recorded: &Row) -> Option<Id> {
        if let Some(id) = self.id_now(recorded.id) {
            return Some(id);
        }
        if self.table.get(recorded.id).is_some() {
            return Some(recorded.id);
        }
        self.lookalikes(&recorded.fields).first().copied()
    }

    fn lookalikes(&mut self, rule: &Fields) -> &[Id] {
        let all_rows = self.table.rows().map(|row| (row.id, &row.fields));
        self.index
            .find(self.table.menu(), &By::Identity, rule, all_rows)
    }

    /// Whether a rule just like `id` stands before `follower`. The guard cannot tell such twins
    /// apart, so it may have put another one where this one stood.
    fn has_twin_before(&mut self, id: Id, follower: Option<Id>) -> bool {
        let table = self.table;
        let (Some(rule), Some(follower)) = (table.get(id), follower) else {
            return false;
        };
        let menu = table.menu();
        let mut lookalikes = self
            .lookalikes(&rule.fields)
            .iter()
            .filter_map(|id| table.get(*id));
        lookalikes.any(|twin| {
            twin.fields.settings(menu).eq(rule.fields.settings(menu))
                && table
                    .after(twin.id)
                    .next()
                    .is_some_and(|next| next.id == follower)
        })
    }
}

/// The table after `steps`, with each displaced rule before its follower.
fn wanted_order(table: &Table, steps: &[Step], mut pending: Displaced) -> Table {
    let mut wanted = table.clone();
    for step in steps {
        match (step.op(), &step.row.new) {
            (Some(Op::Add { .. }), Some(new)) => wanted.put(Row {
                id: step.row.id,
                fields: new.fields.clone(),
            }),
            (Some(Op::Remove { id }), _) => {
                wanted.delete(*id);
            }
            _ => {}
        }
    }
    while let Some(last) = pending.pop() {
        // A follower that is itself out of place goes first.
        let mut stack = vec![last];
        while let Some((_, Some(follower))) = stack.last()
            && let Some(entry) = pending.swap_remove_entry(follower)
        {
            stack.push(entry);
        }
        for (id, follower) in stack.into_iter().rev() {
            wanted.place(id, follower);
        }
    }
    wanted
}

/// The static rules of each chain, in order.
fn chains(table: &Table) -> IndexMap<&[u8], Vec<Id>> {
    let mut chains: IndexMap<&[u8], Vec<Id>> = IndexMap::new();
    for row in table.rows() {
        if !row.fields.is_routers_own() {
            chains
                .entry(identity::chain(table.menu(), &row.fields))
                .or_default()
                .push(row.id);
        }
    }
    chains
}

/// Makes the steps that lead from the live order to the wanted one.
struct Placer<'a> {
    table: &'a Table,
    /// In the live table.
    positions: HashMap<Id, usize>,
    /// The steps that add a rule again, and still lack its place.
    adds: HashMap<Id, Step>,
    steps: Vec<Step>,
}

impl Placer<'_> {
    /// Works gap by gap. A *gap* is a run of displaced rules, with the undisturbed rule that ends it.
    fn place_chain(&mut self, chain: &[Id], displaced: &HashSet<Id>) {
        let mut start = None;
        for gap in chain.split_inclusive(|id| !displaced.contains(id)) {
            let end = match gap.last() {
                Some(last) if !displaced.contains(last) => self.positions.get(last).copied(),
                _ => None,
            };
            let staying = self.staying(gap, start, end);
            self.place_gap(gap, &staying);
            start = end;
        }
    }

    /// The most rules of `gap` that are in order already, behind the position `start` and not behind `end`.
    fn staying(&self, gap: &[Id], start: Option<usize>, end: Option<usize>) -> HashSet<Id> {
        let is_inside = |position: &usize| {
            start.is_none_or(|start| *position > start) && end.is_none_or(|end| *position <= end)
        };
        let positions: Vec<Option<usize>> = gap
            .iter()
            .map(|id| self.positions.get(id).copied().filter(is_inside))
            .collect();
        let run = longest_run(positions.iter().map(Option::as_slice));
        run.into_iter().map(|(entry, _)| gap[entry]).collect()
    }

    /// Puts each of the other rules before the next one that stays.
    fn place_gap(&mut self, gap: &[Id], staying: &HashSet<Id>) {
        let mut before = None;
        let mut placed = Vec::new();
        for id in gap.iter().rev() {
            if staying.contains(id) {
                before = Some(*id);
            } else if let Some(mut step) = self.adds.remove(id) {
                step.place_before(before);
                placed.push(step);
            } else if let Some(row) = self.table.get(*id) {
                placed.push(Step::moved(self.table.menu(), row, before));
            }
        }
        self.steps.extend(placed.into_iter().rev());
    }
}
