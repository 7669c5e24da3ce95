//! The edits that give the rules of a chain the order that the router has.
//!
//! The longest run of rules that is in order stays. Every other rule is *loose*, and is put right behind the rule above
//! it on the router, or else right before the one below. Within one list of the router's own, its lines move there.
//! Otherwise it gets `$after` or `$before`, by an override if it is shared.

use foldhash::HashMap;

use super::change::{Key, Progress};
use super::editor::{Editor, InMenu, OwnList};
use super::overrides::{self, OVERRIDE, Overrides};
use super::selector;
use crate::base::text::Name;
use crate::desired::Selector;
use crate::model::{Fields, Id, identity};
use crate::plan::{Chain, Differences, Link, Rule};
use crate::yaml::{Form, Item, Part};

const BEFORE: &str = "$before";
const AFTER: &str = "$after";

pub fn edit<'o>(differences: &Differences, editor: &mut Editor<'o>, progress: &mut Progress) {
    for found in &differences.menus {
        let Some(table) = differences.model.table(&found.menu.path) else {
            continue;
        };
        let menu = InMenu {
            menu: &found.menu,
            declared: differences.desired.menus.get(&found.menu.path),
        };
        let overrides = Overrides::new(menu, table);
        for chain in &found.chains {
            let (rules, is_loose) = loose_rules(menu, chain, progress);
            let mut order = Order {
                menu,
                overrides: &overrides,
                rules,
                editor,
            };
            for stuck in order.place_all(is_loose) {
                let why = "no rule beside it can be told from the others";
                let hint = "Give those rules comments of their own.";
                progress.leave(menu.menu, &stuck.live.fields, why, hint, None);
            }
        }
    }
}

/// The rules that count, and for each whether it must be placed.
fn loose_rules<'c>(
    menu: InMenu,
    chain: &'c Chain,
    progress: &Progress,
) -> (Vec<&'c Rule>, Vec<bool>) {
    let mut rules: Vec<&Rule> = chain.rules.iter().collect();
    // The next apply takes the order back, but the rules that this pull has added or cut loose still need a place.
    if progress.declines(&Key::chain(menu.menu, chain)) {
        rules.retain(|rule| {
            let id = rule.live.id;
            let is_cut_loose = rule.link == Link::Broken && !progress.was_broken(menu.menu, id);
            rule.is_in_place || is_cut_loose || progress.is_fresh(menu.menu, id)
        });
    }
    let mut is_loose: Vec<bool> = rules.iter().map(|rule| !rule.is_in_place).collect();
    let positions: HashMap<Id, usize> = rules.iter().map(|rule| rule.live.id).zip(0..).collect();
    let position_of = |id: Id| positions.get(&id).copied();
    let anchors: Vec<Option<usize>> = rules
        .iter()
        .map(|rule| rule.link.anchor().and_then(position_of))
        .collect();
    // A rule moves with its anchor, and may be in the way of another that comes behind its anchor.
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for (position, anchor) in anchors.iter().enumerate() {
            let Some(anchor) = *anchor else { continue };
            let is_after = matches!(rules[position].link, Link::After(_));
            let is_disturbed =
                is_loose[anchor] || (is_after && is_loose.get(anchor + 1) == Some(&true));
            if is_disturbed && !is_loose[position] {
                is_loose[position] = true;
                is_settled = false;
            }
        }
    }
    (rules, is_loose)
}

/// A place in an own list: the position of the old item that a rule goes before.
type Slot<'o> = (OwnList<'o>, usize);

struct Order<'a, 'o> {
    menu: InMenu<'a>,
    overrides: &'a Overrides<'a>,
    /// In the router's order.
    rules: Vec<&'a Rule>,
    editor: &'a mut Editor<'o>,
}

impl<'a, 'o> Order<'a, 'o> {
    /// Returns the rules that could not be placed.
    fn place_all(&mut self, mut is_loose: Vec<bool>) -> Vec<&'a Rule> {
        let mut stuck = Vec::new();
        // Something must stay, for the others to go by.
        if !is_loose.is_empty() && !is_loose.contains(&false) {
            let unanchored = self.rules.iter().position(|rule| rule.link == Link::None);
            if unanchored.is_none() && !self.drop_anchor(0) {
                return self.rules.clone();
            }
            is_loose[unanchored.unwrap_or(0)] = false;
        }
        let mut start = 0;
        for run in is_loose.chunk_by(|a, b| a == b) {
            if run[0] {
                stuck.extend(self.place_run(start, start + run.len()));
            }
            start += run.len();
        }
        stuck
    }

    /// Places the loose rules from `start` to before `end`: downwards as far as that goes, and the rest upwards.
    fn place_run(&mut self, start: usize, end: usize) -> Option<&'a Rule> {
        let above = start
            .checked_sub(1)
            .and_then(|above| self.plain_item(above));
        let mut slot = above.map(|(list, position)| (list, position + 1));
        let mut next = start;
        while next < end {
            if slot.is_none_or(|(list, _)| !self.can_move(next, list)) {
                slot = self.slot_above(end, next);
            }
            match (slot, self.plain_item(next)) {
                (Some((list, position)), Some((_, from))) => {
                    self.editor
                        .patch(list.file)
                        .move_item(list.part, from, position);
                }
                _ if next > 0 && self.anchor(next, AFTER, next - 1) => slot = None,
                _ => break,
            }
            next += 1;
        }
        (next..end)
            .rev()
            .find(|position| !self.anchor(*position, BEFORE, position + 1))
            .map(|position| self.rules[position])
    }

    fn plain_item(&self, position: usize) -> Option<Slot<'o>> {
        let number = self.rules.get(position)?.declared?;
        self.overrides.plain_item(number, self.editor)
    }

    /// An alias must stay below its anchor, so nothing with either moves in a list that has anchors.
    fn can_move(&self, position: usize, list: OwnList) -> bool {
        self.plain_item(position).is_some_and(|(its_list, item)| {
            its_list.is(list)
                && !(has_anchor_or_alias(&list.part.members[item].value)
                    && list.part.defines_anchors())
        })
    }

    /// The place right above the rule at `below`, if all the rules from `first` on can move there.
    fn slot_above(&self, below: usize, first: usize) -> Option<Slot<'o>> {
        let (list, position) = self.plain_item(below)?;
        let id = self.rules[below].live.id;
        let is_in_the_way = |rule: &&Rule| rule.link == Link::Before(Some(id));
        let is_free = !self.rules.iter().any(is_in_the_way)
            && (first..below).all(|rule| self.can_move(rule, list));
        is_free.then_some((list, position))
    }

    /// Gives the rule at `position` the key `side`, which points at the rule at `neighbour`. Returns whether it could.
    fn anchor(&mut self, position: usize, side: &str, neighbour: usize) -> bool {
        let (Some(number), Some(other)) =
            (self.rules[position].declared, self.rules.get(neighbour))
        else {
            return false;
        };
        let link = match side {
            BEFORE => Link::Before(Some(other.live.id)),
            _ => Link::After(Some(other.live.id)),
        };
        if self.rules[position].link == link {
            return true;
        }
        let Some(terms) = self.selector_for(other, self.rules[position]) else {
            return false;
        };
        let (row, selector) = (self.overrides.row(number), Item::Map(terms));
        let last = row.merged_from.last().unwrap_or(&row.place);
        if let Some(own) = self.editor.row_at(last)
            && own.map.get("<<").is_none()
            && !own.map.defines_anchors()
        {
            let old = own
                .map
                .members
                .iter()
                .find(|it| it.key == BEFORE || it.key == AFTER);
            let patch = self.editor.patch(own.file);
            if let Some(old) = old.filter(|old| old.key != side) {
                patch.rename(old, side);
            }
            patch.set(own.map, old.map_or(side, |old| &old.key), selector);
            if !row.merged_from.is_empty() {
                overrides::ensure_mark(own, self.editor);
            }
            return true;
        }
        let identity = self.overrides.identity_despite(number, &[]);
        let Some(mut entries) = identity.or_else(|| self.overrides.restated(number)) else {
            return false;
        };
        entries.extend([(side.into(), selector), overrides::mark(OVERRIDE)]);
        self.append(number, entries);
        true
    }

    fn append(&mut self, number: usize, entries: Vec<(Name, Item)>) {
        let after = self.overrides.end_of(number, self.editor);
        let values = &self.overrides.values()[number];
        self.editor
            .append(self.menu, values, Item::Map(entries), after);
    }

    /// A selector that fits `target` and no other rule of its chain but `own`, as they are declared or on the router.
    fn selector_for(&self, target: &Rule, own: &Rule) -> Option<Vec<(Name, Item)>> {
        let (menu, declared) = (self.menu.menu, self.overrides.values());
        let settings = target.live.fields.settings(menu);
        let of_live: Fields = settings
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect();
        let values = target.declared.map_or(&of_live, |number| &declared[number]);
        let chain = identity::chain(menu, &target.live.fields);
        let others = |selector: &Selector| {
            let (numbers, ids) = (
                [target.declared, own.declared],
                [target.live.id, own.live.id],
            );
            let mut others = self.overrides.fitting(selector, &numbers, &ids);
            others.retain(|other| identity::chain(menu, other) == chain);
            others
        };
        selector::pick(
            menu,
            values,
            others,
            &self.overrides.row(own.declared?).place,
        )
    }

    /// Leaves the rule at `position` with no anchor. Returns whether it could.
    fn drop_anchor(&mut self, position: usize) -> bool {
        let rule = self.rules[position];
        let Some(number) = rule.declared else {
            return false;
        };
        let row = self.overrides.row(number);
        if row.merged_from.is_empty()
            && let Some(own) = self.editor.row_at(&row.place)
            && let Some(key) = own.map.position_of(BEFORE).or(own.map.position_of(AFTER))
            && self.editor.patch(own.file).can_remove(own.map, key)
        {
            self.editor.patch(own.file).remove(own.map, key);
            return true;
        }
        // An override cannot take an anchor away, so the rule is taken away and declared again.
        let Some(mut entries) = self.overrides.restated(number) else {
            return false;
        };
        if !self
            .overrides
            .declare_absent(number, &[], Some(rule.live.id), self.editor)
        {
            return false;
        }
        entries.extend(overrides::directives(row));
        entries.push(overrides::mark(OVERRIDE));
        self.append(number, entries);
        true
    }
}

fn has_anchor_or_alias(part: &Part) -> bool {
    part.is_anchored
        || part.form == Form::Alias
        || part.members.iter().any(|it| has_anchor_or_alias(&it.value))
}
