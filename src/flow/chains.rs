//! The way of packets through the chains of one table.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::nat::Translations;
use super::outcome::{Cause, ChainEnd, DeadRule, Hook, Step, Why};
use super::packets::{NO_MARK, Ttl};
use super::pass::{Leg, Pass};
use super::set::Set;
use crate::net::rows::{Key, bytes, key};
use crate::net::{Action, End, Mark, Rule, RuleTable, State, Test};

/// No real chain is jumped to from further away.
const DEEPEST: usize = 32;

/// Stands for all the marks that no rule asks about, so that a mark for each subscriber costs nothing.
const SOME_MARK: &[u8] = b"";

/// The packets that earlier rules of a chain have taken.
///
/// One set would be copied for each rule. So they are kept like the digits of a binary counter, in blocks of
/// 1, 2, 4... rules, and each rule's packets are copied only a few times.
///
/// Only rules with the same matchers share a block. Those that name 1,000 hosts and those that name 1,000 pairs of
/// interfaces are small apart, and together as large as their product.
#[derive(Default)]
struct Taken(IndexMap<Key, Vec<(Set, usize)>>);

impl Taken {
    fn add(&mut self, rule: &Rule, mut packets: Set) {
        let names = rule.matchers().iter().map(|matcher| key(&matcher.name));
        let blocks = self.0.entry(names.fold(0, Key::wrapping_add)).or_default();
        let mut rules = 1;
        while let Some((block, _)) = blocks.pop_if(|(_, size)| *size == rules) {
            packets |= &block;
            rules *= 2;
        }
        blocks.push((packets, rules));
    }

    fn blocks(&self) -> impl Iterator<Item = &Set> {
        self.0.values().flatten().map(|(block, _)| block)
    }

    fn plainly_leaves_some(&self, packets: &Set) -> bool {
        packets.plainly_exceeds(self.blocks()) == Some(true)
    }

    fn left_of(&self, packets: &Set) -> Set {
        self.blocks()
            .fold(packets.clone(), |left, block| left - block)
    }
}

/// A rule that took some packets out of its chain.
struct Taker<'a> {
    rule: &'a Rule<'a>,
    /// Those that it would have taken had they all reached it.
    covers: Set,
}

/// What one walk through a table gathers.
struct Walk<'a> {
    table: RuleTable,
    hook: Hook,
    /// The chains that have been jumped from, and the present one.
    stack: Vec<&'a [u8]>,
    dropped: Vec<Set>,
    translations: Translations,
    asked_marks: Option<HashSet<&'a [u8]>>,
}

impl<'a> Pass<'a> {
    /// Takes `packets` through a table's built-in chain at `hook`.
    pub fn run(&mut self, table: RuleTable, hook: Hook, packets: &Set) {
        let chain = match (table, hook) {
            (RuleTable::Nat, Hook::Prerouting) => "dstnat",
            (RuleTable::Nat, Hook::Postrouting) => "srcnat",
            _ => hook.name(),
        };
        self.run_from(table, hook, chain.as_bytes(), packets);
    }

    pub fn run_from(&mut self, table: RuleTable, hook: Hook, chain: &'a [u8], packets: &Set) {
        let packets = packets - &self.offloaded;
        let path = table.menu(self.family);
        if self.router.net.is_unread(path) {
            self.lose_track(
                &packets,
                key((path, hook, self.leg)),
                &format!("{path}, which was not read"),
            );
        }
        let mut walk = Walk {
            table,
            hook,
            stack: Vec::new(),
            dropped: Vec::new(),
            translations: Translations::default(),
            asked_marks: None,
        };
        self.run_chain(&mut walk, chain, &packets);
        if self.leg != Leg::Any {
            self.gone |= &self.space.union(walk.dropped);
            self.translate(translated_end(hook), walk.translations);
        }
    }

    /// Returns the sets of packets that go no further in the table. The others come back to the caller.
    fn run_chain(&mut self, walk: &mut Walk<'a>, chain: &'a [u8], entering: &Set) -> Vec<Set> {
        let mut ended = Vec::new();
        // A chain that jumps to itself would do nothing new.
        if entering.is_empty() || walk.stack.contains(&chain) {
            return ended;
        }
        if walk.stack.len() == DEEPEST {
            self.lose_track(entering, key("depth"), "jumps that are nested too deeply");
            return ended;
        }
        walk.stack.push(chain);
        let net = self.router.net;
        let (mut present, mut taken, mut takers) = (entering.clone(), Taken::default(), Vec::new());
        let mut has_returns = false;
        for rule in net.chain(self.family, walk.table, chain) {
            if self.space.charge(10).is_err() || (present.is_empty() && self.leg != Leg::Any) {
                break;
            }
            let matching = if net.is_invalid(rule) {
                self.space.none()
            } else {
                self.matching(rule)
            };
            // To know that a rule is alive, one packet is enough. If all earlier rules ended their packets' way, as it
            // does, then counting some of those twice changes nothing.
            let wanted = &matching & &present;
            let needs_one = self.leg == Leg::Any
                && !has_returns
                && matches!(rule.action, Action::Accept | Action::Drop);
            let hit = if needs_one && taken.plainly_leaves_some(&wanted) {
                wanted
            } else {
                taken.left_of(&wanted)
            };
            if hit.is_empty() {
                if self.leg == Leg::Any {
                    self.note_miss(rule, &matching, entering, &takers);
                }
                continue;
            }
            self.act(walk, rule, &hit);
            let (covers, took) = match rule.action {
                Action::Jump(target) => {
                    let inner = self.run_chain(walk, target, &hit);
                    let took = self.space.union(inner);
                    (took.clone(), took)
                }
                _ if rule.is_final() || rule.action == Action::Return => (matching, hit),
                _ => continue,
            };
            if rule.action == Action::Return {
                has_returns = true;
            } else {
                ended.push(took.clone());
            }
            // `accept established` takes most replies, and a catch-all takes all. Then the rest need not be looked at.
            if covers.is_all()
                || took == present
                || (net.is_as_it_stands() && present.is_subset(&covers))
                || asks_only_for_state(rule)
            {
                present -= &covers;
            } else {
                taken.add(rule, &covers & &present);
            }
            takers.push(Taker { rule, covers });
        }
        let last = takers.last().filter(|_| present.is_empty());
        self.record.chain_ends.push(ChainEnd {
            menu: walk.table.menu(self.family),
            chain: chain.into(),
            rule: last.map(|taker| taker.rule.at.id()),
        });
        walk.stack.pop();
        ended
    }

    /// Records that `hit` reached and matched a rule, and does what it says, other than steering them.
    fn act(&mut self, walk: &mut Walk<'a>, rule: &'a Rule<'a>, hit: &Set) {
        let packets = hit - &self.gone;
        if !packets.is_empty() {
            let step = Step {
                hook: walk.hook,
                rule: rule.at.clone(),
                packets: packets.clone(),
            };
            self.record.steps.push(step);
            let at = rule.at.clone();
            match rule.action {
                Action::Drop => self.record.dropped.push((Cause::Rule(at), packets)),
                Action::Accept if walk.table == RuleTable::Filter => {
                    self.record.accepted_by.push((at, packets))
                }
                Action::Translate(_) => self.record.translated_by
                    [translated_end(walk.hook) as usize]
                    .push((at, packets)),
                _ => {}
            }
        }
        match rule.action {
            Action::Drop => walk.dropped.push(hit.clone()),
            Action::NoTrack => self
                .packets
                .state
                .overwrite(&self.space, vec![(State::Untracked, hit.clone())]),
            Action::Mark(kind, mark) => self.mark(walk, kind, mark, hit),
            Action::AddToList(end, list) => {
                *self
                    .packets
                    .listed
                    .entry((list, end))
                    .or_insert_with(|| self.space.none()) |= hit;
            }
            Action::ChangeTtl(change) if let Some(change) = TtlChange::parse(change) => {
                self.change_ttl(change, hit)
            }
            Action::Translate(kind) if self.leg != Leg::Any => {
                self.plan_translation(
                    &mut walk.translations,
                    rule,
                    kind,
                    translated_end(walk.hook),
                    hit,
                );
            }
            Action::ChangeTtl(_) | Action::Unknown => {
                let name = format!("the action of rule `{}`", rule.at.label());
                self.lose_track(hit, key((rule.at.menu, rule.at.id(), self.leg)), &name);
            }
            _ => {}
        }
    }

    fn mark(&mut self, walk: &mut Walk<'a>, kind: Mark, mark: &'a [u8], hit: &Set) {
        let asked = walk.asked_marks.get_or_insert_with(|| {
            let net = self.router.net;
            let mut asked = HashSet::from_iter([NO_MARK]);
            for rule in RuleTable::ALL
                .iter()
                .flat_map(|table| net.rules(self.family, *table))
            {
                for field in ["connection-mark", "packet-mark"] {
                    let value = bytes(rule.fields(), field);
                    asked.insert(value.strip_prefix(b"!").unwrap_or(value));
                }
            }
            asked
        });
        let mark = if kind == Mark::Routing || asked.contains(mark) {
            mark
        } else {
            SOME_MARK
        };
        self.packets.marks[kind as usize].overwrite(&self.space, vec![(mark, hit.clone())]);
    }

    pub fn change_ttl(&mut self, change: TtlChange, packets: &Set) {
        let mut changed = Vec::new();
        for (ttl, set) in self.packets.ttl.iter() {
            let ttl = match (change, *ttl) {
                (TtlChange::Set(to), _) => Ttl::Fixed(to),
                (TtlChange::Add(more), Ttl::Fixed(now)) => Ttl::Fixed(now + more),
                (TtlChange::Add(more), Ttl::Changed(by)) => Ttl::Changed(by + more),
            };
            changed.push((ttl, set & packets));
        }
        self.packets.ttl.overwrite(&self.space, changed);
    }

    /// Records why no packet of this visit to its chain reached and matched a rule.
    fn note_miss(&mut self, rule: &Rule, matching: &Set, entering: &Set, takers: &[Taker]) {
        let wanted = matching & entering;
        let why = if self.router.net.is_invalid(rule) {
            Why::Invalid
        } else if matching.is_empty() {
            Why::MatchesNothing
        } else if wanted.is_empty() {
            Why::NotInChain
        } else if let Some(alone) = takers
            .iter()
            .rev()
            .find(|taker| wanted.is_subset(&taker.covers))
        {
            Why::Shadowed(vec![alone.rule.at.clone()])
        } else {
            let (mut rest, mut together) = (wanted, Vec::new());
            for taker in takers {
                if rest.intersects(&taker.covers) {
                    rest -= &taker.covers;
                    together.push(taker.rule.at.clone());
                }
            }
            Why::Shadowed(together)
        };
        self.record.misses.push(DeadRule {
            rule: rule.at.clone(),
            why,
        });
    }
}

#[derive(Clone, Copy)]
pub enum TtlChange {
    Set(i32),
    Add(i32),
}

impl TtlChange {
    /// Reads `set:64` or `increment:1`.
    fn parse(text: &str) -> Option<Self> {
        let (kind, amount) = text.split_once(':')?;
        let amount = i32::from(amount.parse::<u8>().ok()?);
        match kind {
            "set" => Some(Self::Set(amount)),
            "increment" => Some(Self::Add(amount)),
            "decrement" => Some(Self::Add(-amount)),
            _ => None,
        }
    }
}

fn translated_end(hook: Hook) -> End {
    match hook {
        Hook::Prerouting | Hook::Output => End::Dst,
        _ => End::Src,
    }
}

fn asks_only_for_state(rule: &Rule) -> bool {
    !matches!(rule.action, Action::Jump(_))
        && rule
            .matchers()
            .iter()
            .all(|matcher| matches!(matcher.test, Test::States(_)))
}
