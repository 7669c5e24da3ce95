//! Which live row each declared row is.
//!
//! The passes go from the surest sign to the weakest: factory identity, the menu's key, `$was`,
//! equal content, a unique comment. Each sees only what the ones before it left.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::explain::ambiguous;
use super::identity::{self, Print};
use super::order::longest_run;
use super::ownership::Owner;
use super::renames::Renames;
use super::shortlist::Shortlist;
use crate::catalog::{Field, Kind, Menu, Trait};
use crate::desired::{DesiredMenu, Selector};
use crate::error::Error;
use crate::model::{Fields, Row, Table};
use crate::text::Name;

pub(super) struct Live {
    /// With its references already renamed.
    pub row: Arc<Row>,
    pub owner: Owner,
    pub is_taken: bool,
}

#[derive(Clone)]
pub(super) enum Match {
    None,
    Live(usize),
    Failed(Error),
}

pub(super) struct Matching<'a> {
    pub menu: &'a Arc<Menu>,
    pub declared: &'a DesiredMenu,
    /// The declared rows' values.
    pub wanted: Vec<Fields>,
    /// The static rows, in table order.
    pub live: Vec<Live>,
    /// For each declared row.
    pub matches: Vec<Match>,
    shortlist: Shortlist,
}

/// Declared rows and live rows that look alike.
#[derive(Default)]
struct Bucket {
    declared: Vec<usize>,
    live: Vec<usize>,
}

impl<'a> Matching<'a> {
    pub fn new(table: &'a Table, declared: &'a DesiredMenu, renames: &Renames) -> Self {
        let menu = table.menu();
        // A built-in row such as the routing table `main` may be declared, to no effect.
        let is_declarable = |row: &Fields| {
            !row.is_temporary() && (!row.is_routers_own() || menu.takes_new_rows() && row.is_stock(menu))
        };
        let live = table.rows().filter(|row| is_declarable(&row.fields)).map(|row| {
            let row = renames.twin_view(menu, renames.view(menu, row));
            Live { owner: Owner::of(menu, declared, &row.fields), row, is_taken: false }
        });
        let wanted = declared.rows.iter().map(|row| row.values()).collect();
        let mut matching = Self {
            menu,
            declared,
            wanted,
            live: live.collect(),
            matches: vec![Match::None; declared.rows.len()],
            shortlist: Shortlist::default(),
        };
        matching.run();
        matching
    }

    fn run(&mut self) {
        let menu = self.menu;
        if menu.kind == Kind::Settings {
            return (0..self.wanted.len().min(self.live.len())).for_each(|at| self.pair(at, at));
        }
        let factory =
            |row: &Fields| ["default-name", "default"].into_iter().find(|name| row.has(name) && menu.is_identity(name));
        self.by_key(|row| {
            // Several rows of one menu can be `default`.
            let named = factory(row)
                .filter(|name| *name == "default")
                .into_iter()
                .flat_map(|_| &menu.key)
                .filter(|name| row.has(name) && menu.stock.len() > 1);
            Some(std::iter::once(factory(row)?.into()).chain(named.cloned()).collect())
        });
        let is_free = |row: &Fields| factory(row).is_none();
        self.by_key(|row| (is_free(row) && menu.key.iter().any(|name| row.has(name))).then(|| menu.key.clone()));
        for key in &menu.other_keys {
            self.by_key(|row| {
                (is_free(row) && row.has(key.first()?))
                    .then(|| key.iter().filter(|name| row.has(name)).cloned().collect())
            });
        }
        self.by_was();

        let content = |row: &Fields, with_matchers: bool| {
            let is_compared = |name: &&Name| {
                menu.field(name).is_none_or(|field| field.is_content() && (with_matchers || !field.is_matcher()))
            };
            let mut names: Vec<Name> = row.iter().map(|(name, _)| name).filter(is_compared).cloned().collect();
            names.sort_unstable();
            names
        };
        let mut twins = Vec::new();
        if menu.key.is_empty() {
            let looks = ["comment", "disabled", "log", "log-prefix"].map(Name::from);
            let unknown = |row: &Fields| {
                row.iter()
                    .map(|(name, _)| name)
                    .filter(|name| menu.field(name).is_none())
                    .chain(&looks)
                    .cloned()
                    .collect()
            };
            twins = self.buckets(|row| is_free(row).then(|| unknown(row)), Some(Field::is_content));
            twins.iter().for_each(|bucket| self.pair_in_order(bucket));
            let filled_in = self.buckets(
                |row| is_free(row).then(|| [&content(row, false)[..], &looks].concat()),
                Some(Field::is_matcher),
            );
            filled_in.iter().for_each(|bucket| self.pair_in_order(bucket));
            twins.extend(filled_in);
            let alike = self.buckets(|row| is_free(row).then(|| content(row, false)), Some(Field::is_matcher));
            alike.iter().for_each(|bucket| self.pair_in_order(bucket));
        } else {
            // A row that leaves part of its key out is the one that has everything it does declare.
            let implied = || menu.key.iter().filter(|name| menu.field_is(name, Trait::Confirmed)).cloned();
            self.by_key(|row| {
                let names = (is_free(row) && !menu.key.iter().all(|name| row.has(name))).then(|| content(row, true))?;
                (!names.is_empty()).then(|| names.into_iter().chain(implied()).collect())
            });
        }
        if menu.takes_new_rows() {
            self.by_comment(true);
            self.by_comment(false);
        }
        if menu.key.is_empty() && menu.group.is_none() {
            // Outside the firewall, a router may fill in fields that the catalog takes for matchers.
            for mut bucket in self.buckets(|row| is_free(row).then(|| content(row, true)), None) {
                bucket.live.retain(|at| matches!(self.live[*at].owner, Owner::Pruned(_)) || menu.kind == Kind::Fixed);
                self.pair_in_order(&bucket);
            }
        }
        if menu.kind == Kind::Ordered {
            self.untangle(twins);
        }
    }

    fn pair(&mut self, declared: usize, live: usize) {
        self.matches[declared] = Match::Live(live);
        self.live[live].is_taken = true;
    }

    pub fn unpair(&mut self, declared: usize) {
        if let Match::Live(live) = std::mem::replace(&mut self.matches[declared], Match::None) {
            self.live[live].is_taken = false;
        }
    }

    fn is_open(&self, declared: usize) -> bool {
        matches!(self.matches[declared], Match::None)
    }

    fn is_available(&self, live: usize) -> bool {
        !self.live[live].is_taken && self.live[live].owner.is_in_scope()
    }

    /// Groups what is still unmatched by the fields that `names` picks for each declared row,
    /// and by all those of a `strict` kind that either side has.
    fn buckets(&self, names: impl Fn(&Fields) -> Option<Vec<Name>>, strict: Option<fn(&Field) -> bool>) -> Vec<Bucket> {
        let available: Vec<usize> = (0..self.live.len()).filter(|at| self.is_available(*at)).collect();
        let mut by_names: IndexMap<Vec<Name>, Vec<usize>, foldhash::fast::FixedState> = IndexMap::default();
        for at in (0..self.wanted.len()).filter(|at| !available.is_empty() && self.is_open(*at)) {
            if let Some(names) = names(&self.wanted[at]) {
                by_names.entry(names).or_default().push(at);
            }
        }
        // The most specific rows choose first.
        by_names.sort_by(|a, _, b, _| b.len().cmp(&a.len()));
        let mut all = Vec::new();
        for (names, declared) in by_names {
            let print = |row: &Fields| {
                let mut print = identity::of_fields(self.menu, row, &names);
                if let Some(counts) = strict {
                    print.extend(identity::of_settings(self.menu, row, counts));
                }
                print
            };
            let mut buckets: IndexMap<Print, Bucket, foldhash::fast::RandomState> = IndexMap::default();
            for at in declared {
                buckets.entry(print(&self.wanted[at])).or_default().declared.push(at);
            }
            for at in &available {
                if let Some(bucket) = buckets.get_mut(&print(&self.live[*at].row.fields)) {
                    bucket.live.push(*at);
                }
            }
            all.extend(buckets.into_values().filter(|bucket| !bucket.live.is_empty()));
        }
        all
    }

    fn pair_in_order(&mut self, bucket: &Bucket) {
        let live: Vec<usize> = bucket.live.iter().copied().filter(|at| self.is_available(*at)).collect();
        let declared: Vec<usize> = bucket.declared.iter().copied().filter(|at| self.is_open(*at)).collect();
        declared.into_iter().zip(live).for_each(|(declared, live)| self.pair(declared, live));
    }

    fn by_key(&mut self, names: impl Fn(&Fields) -> Option<Vec<Name>>) {
        for bucket in self.buckets(names, None) {
            match (&bucket.declared[..], &bucket.live[..]) {
                (&[declared], &[live]) if self.is_available(live) => self.pair(declared, live),
                _ => self.among_namesakes(bucket),
            }
        }
    }

    /// Keys can repeat. Content decides, then the comment, and then only a choice that changes nothing.
    fn among_namesakes(&mut self, mut bucket: Bucket) {
        let menu = self.menu;
        bucket.live.sort_by_cached_key(|at| {
            let row = &self.live[*at].row.fields;
            (!row.is_enabled(), row.settings(menu).count())
        });
        let is_as_declared = |wanted: &Fields, live: &Fields| {
            wanted
                .iter()
                .all(|(name, text)| menu.is_secret(name) || menu.meaning(name, text) == live.meaning(menu, name))
        };
        for &declared in &bucket.declared {
            let fits = |at: &usize| {
                self.is_available(*at) && is_as_declared(&self.wanted[declared], &self.live[*at].row.fields)
            };
            if let Some(live) = bucket.live.iter().copied().find(fits) {
                self.pair(declared, live);
            }
        }
        for &declared in &bucket.declared {
            let comment = self.wanted[declared].get("comment").filter(|_| self.is_open(declared));
            let alike: Vec<usize> = bucket
                .live
                .iter()
                .copied()
                .filter(|at| {
                    self.is_available(*at) && comment.is_some() && self.live[*at].row.fields.get("comment") == comment
                })
                .collect();
            if let [live] = alike[..] {
                self.pair(declared, live);
            }
        }
        bucket.live.retain(|at| self.is_available(*at));
        let rows: Vec<&Live> = bucket.live.iter().map(|at| &self.live[*at]).collect();
        let are_alike =
            rows.windows(2).all(|pair| pair[0].row.fields.settings(menu).eq(pair[1].row.fields.settings(menu)));
        if are_alike || rows.iter().all(|live| matches!(live.owner, Owner::Pruned(_))) {
            return self.pair_in_order(&bucket);
        }
        let candidates: Vec<&Fields> = rows.iter().map(|live| &live.row.fields).collect();
        let error =
            ambiguous(menu, "this row", &candidates, "Give the one that you mean a comment, on the router and here.");
        bucket.declared.retain(|at| self.is_open(*at));
        for at in &bucket.declared {
            self.matches[*at] = Match::Failed(error.clone().at(&self.declared.rows[*at].place));
        }
        for at in bucket.live.iter().filter(|_| !bucket.declared.is_empty()) {
            self.live[*at].is_taken = true;
        }
    }

    /// The one live row that a selector means among those that no declared row is.
    pub fn select(&self, selector: &Selector, what: &str) -> Result<Option<usize>, Error> {
        let fits = |live: &Live| {
            !live.is_taken && live.owner != Owner::Ignored && selector.matches(self.menu, &live.row.fields)
        };
        let mut found = self.candidates(selector);
        found.retain(|at| fits(&self.live[*at]));
        if found.len() > 1 {
            let rows: Vec<&Fields> = found.iter().map(|at| &self.live[*at].row.fields).collect();
            return Err(
                ambiguous(self.menu, what, &rows, "Name more fields, so that only one row fits.").at(&selector.place)
            );
        }
        Ok(found.first().copied())
    }

    /// The live rows that could fit.
    pub fn candidates(&self, selector: &Selector) -> Vec<usize> {
        self.shortlist.of(self.menu, selector, self.live.iter().map(|live| &live.row.fields))
    }

    fn by_was(&mut self) {
        for (at, row) in self.declared.rows.iter().enumerate() {
            match row.was.as_ref().filter(|_| self.is_open(at)).map(|was| self.select(was, "`$was`")) {
                Some(Ok(Some(live))) => self.pair(at, live),
                Some(Err(error)) => self.matches[at] = Match::Failed(error),
                Some(Ok(None)) | None => {}
            }
        }
    }

    /// Uniqueness counts matched rows too: a comment that many rows share identifies none.
    fn by_comment(&mut self, per_chain: bool) {
        let menu = self.menu;
        if !per_chain && !menu.holds_rules() || !(0..self.wanted.len()).any(|at| self.is_open(at)) {
            return;
        }
        let mut buckets: HashMap<(&[u8], &[u8]), Bucket> = HashMap::default();
        let sides = self
            .wanted
            .iter()
            .enumerate()
            .map(|(at, row)| (true, at, row))
            .chain(self.live.iter().enumerate().map(|(at, live)| (false, at, &live.row.fields)));
        for (is_declared, at, row) in sides {
            if let Some(comment) = row.get("comment").filter(|comment| !comment.is_empty()) {
                let bucket = buckets
                    .entry((if per_chain { identity::chain(menu, row) } else { &[] }, comment.as_bytes()))
                    .or_default();
                if is_declared { bucket.declared.push(at) } else { bucket.live.push(at) }
            }
        }
        let unique = buckets.into_values().filter_map(|bucket| match (&bucket.declared[..], &bucket.live[..]) {
            (&[declared], &[live]) => Some((declared, live)),
            _ => None,
        });
        let is_factory_row = |declared: usize, live: usize| {
            self.wanted[declared].has("default-name") || self.live[live].owner == Owner::Stock
        };
        let pairs: Vec<_> = unique
            .filter(|&(declared, live)| {
                self.is_open(declared)
                    && self.is_available(live)
                    && !is_factory_row(declared, live)
                    && self.could_be(declared, live)
            })
            .collect();
        pairs.into_iter().for_each(|(declared, live)| self.pair(declared, live));
    }

    /// Whether a comment is enough to say that a row with another key, or in another chain, is this one, edited.
    fn could_be(&self, declared: usize, live: usize) -> bool {
        let (menu, wanted, Live { row, owner, .. }) = (self.menu, &self.wanted[declared], &self.live[live]);
        let is_pruned = matches!(owner, Owner::Pruned(_));
        let Some(first) = menu.key.first() else {
            return is_pruned || identity::chain(menu, wanted) == identity::chain(menu, &row.fields);
        };
        let differs = |name: &Name| wanted.meaning(menu, name) != row.fields.meaning(menu, name);
        // A port must leave its bridge before its bond can be made.
        if menu.holds_accounts() || menu.field_is(first, Trait::Enslaves) {
            return false;
        }
        // A row that would be removed otherwise loses nothing by a wrong guess, unless it passes a secret on.
        let content = wanted.iter().map(|(name, _)| name).filter(|name| menu.field(name).is_none_or(Field::is_content));
        is_pruned && (!menu.has_secrets() || !differs(first)) || content.filter(|name| differs(name)).count() == 1
    }

    /// Identical rules can stand in for each other. Pairs them so that the fewest must move.
    fn untangle(&mut self, mut twins: Vec<Bucket>) {
        const MOST_PAIRS: usize = 2_000_000;
        twins.retain(|bucket| bucket.declared.len() + bucket.live.len() > 2);
        if twins.is_empty()
            || twins.iter().map(|bucket| bucket.declared.len() * bucket.live.len()).sum::<usize>() > MOST_PAIRS
        {
            return;
        }
        let mut choices: Vec<Vec<usize>> =
            self.matches.iter().map(|found| if let Match::Live(at) = found { vec![*at] } else { Vec::new() }).collect();
        for bucket in &mut twins {
            let members: HashSet<usize> = bucket.live.iter().copied().collect();
            bucket.declared.retain(|at| {
                self.is_open(*at) || matches!(self.matches[*at], Match::Live(live) if members.contains(&live))
            });
            bucket.declared.iter().for_each(|at| self.unpair(*at));
            bucket.live.retain(|at| self.is_available(*at));
            bucket.declared.iter().for_each(|at| choices[*at].clone_from(&bucket.live));
        }
        let mut chains: IndexMap<&[u8], Vec<usize>> = IndexMap::new();
        self.wanted
            .iter()
            .enumerate()
            .for_each(|(at, row)| chains.entry(identity::chain(self.menu, row)).or_default().push(at));
        let kept = chains.into_values().flat_map(|rows| {
            let run = longest_run(rows.iter().map(|at| &choices[*at][..]));
            run.into_iter().map(move |(index, live)| (rows[index], live))
        });
        for (declared, live) in kept.collect::<Vec<_>>() {
            if self.is_open(declared) && self.is_available(live) {
                self.pair(declared, live);
            }
        }
        twins.iter().for_each(|bucket| self.pair_in_order(bucket));
    }
}
