//! The same comparison as a plan makes, told the other way round: what the router has that the files do not say.
//!
//! A plan turns each difference into a write to the router. `pull` turns it into an edit of the files.

use std::sync::Arc;

use super::chains::{self, Chain};
use super::fields::Comparer;
use super::matching::{Match, Matching};
use super::menu::{compare, undeclared_fields};
use super::ownership::{Owner, kept_fields};
use super::position::{DeclaredIdx, LiveIdx};
use super::renames::Renames;
use super::undeclared::Undeclared;
use super::{comparable_tables, edited, owned, pair_rows, removals, renames_in};
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, MenuTrait};
use crate::desired::{Desired, is_hidden};
use crate::error::{Code, Error, Span};
use crate::model::{Fields, Id, MASK, Model, Row};
use crate::plan::check::{against_catalog, shape};
use crate::plan::edit::live_value;
use crate::plan::report::secrets;
use crate::plan::{Goal, Options, Snapshot};

/// Each field with what the router has there. `None` is unset.
pub type Values = Vec<(Name, Option<Text>)>;

pub struct Differences {
    /// The state, in the shape that this release has. The numbers of declared rows count in its menus.
    pub desired: Arc<Desired>,
    /// The router, with the secrets that the files declare marked in it.
    pub model: Model,
    /// Only those that differ.
    pub menus: Vec<MenuDifferences>,
    /// What no edit of the files could settle.
    pub problems: Vec<Error>,
    /// Some row has another name on the router, which other rows follow.
    pub has_renames: bool,
}

pub struct MenuDifferences {
    pub menu: Arc<Menu>,
    /// For each declared row, the live one that it is.
    pub partners: Vec<Option<Id>>,
    pub changed: Vec<Changed>,
    /// The declared rows that the router lacks.
    pub missing: Vec<usize>,
    /// The live rows that the files own and do not declare, in table order.
    pub added: Vec<Added>,
    /// The live rows that are declared `$absent`, each with the place that says so.
    pub unwanted: Vec<(Arc<Row>, Span)>,
    /// The stock rows that the router has lost.
    pub lost_stock: Vec<Fields>,
    /// The chains that are out of order.
    pub chains: Vec<Chain>,
}

/// A declared row that has other values on the router.
pub struct Changed {
    pub declared: usize,
    pub live: Arc<Row>,
    pub values: Values,
    /// The fields that differ only because a row that they name was renamed.
    pub renamed: Values,
    /// A field that the files leave out is reset, so leaving it out says that it is unset.
    pub is_pruned: bool,
    /// Its fields that someone else manages.
    pub kept: Vec<Name>,
}

pub struct Added {
    pub row: Arc<Row>,
    /// Its fields that someone else manages.
    pub kept: Vec<Name>,
}

impl MenuDifferences {
    fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.missing.is_empty()
            && self.added.is_empty()
            && self.unwanted.is_empty()
            && self.lost_stock.is_empty()
            && self.chains.is_empty()
    }
}

/// What the caller knows of some live rows.
pub struct Known<'a> {
    /// The next apply gives it back the name that the files have, so other rows must go on using that.
    pub is_reverted: &'a dyn Fn(&Menu, Id) -> bool,
    /// It has only just been put into the files, so it moves rather than its neighbours.
    pub is_fresh: &'a dyn Fn(&Menu, Id) -> bool,
}

/// `snapshot` must hold all that a plan of `desired` reads to make its steps.
pub fn differences(desired: Desired, snapshot: &Snapshot, known: &Known) -> Differences {
    let goal = Goal::State(Arc::new(desired));
    let goal = shape::fit_goal(&goal, snapshot.model.version);
    let goal = secrets::prepare(&goal, snapshot);
    let snapshot = &*secrets::Known::from_goal(&goal, snapshot).mark(snapshot);
    let desired = match &*goal {
        Goal::State(desired) => Arc::clone(desired),
        _ => Arc::default(),
    };
    let mut problems = Vec::new();
    let only_owned = owned::undeclared_menus(&desired, snapshot);
    let declared = desired.menus.values().chain(&only_owned);
    let mut tables = comparable_tables(declared, snapshot, &mut problems);
    // A file, a key or a certificate cannot be read back into the files.
    tables.retain(|(table, _)| !table.menu().is(MenuTrait::NotImported));

    let mut matchings = pair_rows(&tables, &Renames::default());
    let mut reverted = renames_in(&matchings, &snapshot.model);
    let has_renames = !reverted.is_empty();
    if has_renames {
        matchings = pair_rows(&tables, &reverted);
        for (table, _) in &tables {
            for row in table.rows() {
                if let Some(name) = row.fields.get("name")
                    && !(known.is_reverted)(table.menu(), row.id)
                {
                    reverted.forget(table.menu(), name);
                }
            }
        }
    }
    let options = Options {
        allow_mass_removal: true,
        ..Options::default()
    };
    let mut finder = Finder {
        snapshot,
        options: &options,
        comparer: Comparer::new(snapshot, &options),
        reverted,
        known,
        problems,
    };
    let mut menus: Vec<_> = matchings.into_iter().map(|it| finder.menu(it)).collect();
    menus.retain(|menu| !menu.is_empty());
    Differences {
        model: snapshot.model.clone(),
        menus,
        problems: finder.problems,
        has_renames,
        desired: Arc::clone(&desired),
    }
}

struct Finder<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    comparer: Comparer<'a>,
    /// The renames that the next apply takes back.
    reverted: Renames,
    known: &'a Known<'a>,
    problems: Vec<Error>,
}

impl Finder<'_> {
    fn menu(&mut self, mut matching: Matching) -> MenuDifferences {
        let (menu, declared) = (matching.menu, matching.declared);
        self.problems
            .extend(against_catalog::selector_problems(menu, declared));
        let guessed = edited::pair(&mut matching);
        let mut found = MenuDifferences {
            menu: Arc::clone(menu),
            partners: Vec::new(),
            changed: Vec::new(),
            missing: Vec::new(),
            added: Vec::new(),
            unwanted: Vec::new(),
            lost_stock: owned::lost_stock(matching.table, declared),
            chains: Vec::new(),
        };
        for (row, outcome) in matching.matches.iter() {
            let partner = matching.partner(row);
            found
                .partners
                .push(partner.map(|live| matching.live[live].row.id));
            match outcome {
                Match::Live(live) => {
                    let is_guess = guessed.contains(&row);
                    found
                        .changed
                        .extend(self.changed(&matching, row, *live, is_guess));
                }
                Match::None => found.missing.push(row.0),
                Match::Failed(error) => self.problems.push(error.clone()),
            }
        }
        // That rows are undeclared is no problem here, but the very thing that is looked for.
        let mut problems = Vec::new();
        removals::steps(&mut matching, self.options, &mut problems);
        problems.retain(|problem| problem.code != Code::UndeclaredRows);
        self.problems.extend(problems);
        self.undeclared(&matching, &mut found);
        if menu.kind == Kind::Ordered {
            let is_fresh = |id| (self.known.is_fresh)(menu, id);
            found.chains = chains::out_of_order(&matching, &is_fresh);
            for rule in found.chains.iter_mut().flat_map(|chain| &mut chain.rules) {
                rule.live = self.seen(&matching, rule.live.id);
            }
        }
        found
    }

    /// A live row, with the names that the files will have for the rows that it refers to.
    fn seen(&self, matching: &Matching, id: Id) -> Arc<Row> {
        match matching.table.get(id) {
            Some(row) => self.reverted.view(matching.menu, row),
            None => Arc::new(Row {
                id,
                fields: Fields::default(),
            }),
        }
    }

    fn undeclared(&self, matching: &Matching, found: &mut MenuDifferences) {
        let (menu, declared) = (matching.menu, matching.declared);
        for (position, live) in matching.live.iter().filter(|(_, live)| !live.is_taken) {
            let fields = &live.row.fields;
            let is_changed_stock = live.owner == Owner::Stock
                && !owned::strays(&self.snapshot.model, matching, None, position).is_empty();
            if live.is_undeclared || (is_changed_stock && !live.is_removed) {
                let kept = kept_fields(menu, declared, None, fields);
                found.added.push(Added {
                    row: self.seen(matching, live.row.id),
                    kept: kept.iter().map(|field| field.name.clone()).collect(),
                });
            } else if live.is_removed
                && let Some(absent) = declared.absent.iter().find(|it| it.matches(menu, fields))
            {
                let row = self.seen(matching, live.row.id);
                found.unwanted.push((row, absent.place.clone()));
            }
        }
    }

    /// `is_guess` says that only `edited` has paired the two, so that every difference must be written down.
    fn changed(
        &mut self,
        matching: &Matching,
        declared: DeclaredIdx,
        live: LiveIdx,
        is_guess: bool,
    ) -> Option<Changed> {
        let (menu, row) = (matching.menu, matching.row(declared));
        let compared = &matching.live[live].row;
        let edit = compare(&mut self.comparer, matching, declared, live);
        let mut names: Vec<Name> = edit.fields.into_iter().map(|(name, _)| name).collect();
        names.extend(edit.unset);
        // The text around an optional secret has changed so much that the secret cannot be found.
        for problem in std::mem::take(&mut self.comparer.problems) {
            let place = problem.place.as_ref().map(Span::bytes);
            let mut fields = row.fields.iter();
            let field = fields.find(|field| Some(field.value_place.bytes()) == place);
            names.extend(field.map(|field| field.name.clone()));
        }
        let strays = owned::strays(&self.snapshot.model, matching, Some(declared), live);
        names.extend(strays.into_iter().map(|stray| stray.name));
        if is_guess {
            let undeclared = edited::telling_fields(menu, &compared.fields);
            names.extend(undeclared.filter(|name| row.get(name).is_none()).cloned());
        }

        let seen = self.seen(matching, compared.id);
        if names.is_empty() && Arc::ptr_eq(&seen, compared) {
            return None;
        }
        let mut values = Values::new();
        for name in names {
            if let (Some(field), None) = (row.get(&name), menu.field(&name)) {
                let problem = against_catalog::unknown_field(menu, field, None);
                self.problems.extend(problem);
            } else if !values.iter().any(|(known, _)| *known == name) {
                values.extend(visible_value(menu, &seen.fields, name));
            }
        }
        let mut renamed = Values::new();
        for field in &row.fields {
            let name = &field.name;
            let is_listed = values.iter().any(|(known, _)| known == name);
            if seen.fields.get(name) != compared.fields.get(name) && !is_listed {
                renamed.extend(visible_value(menu, &seen.fields, name.clone()));
            }
        }
        let differs = !values.is_empty() || !renamed.is_empty();
        let kept = kept_fields(menu, matching.declared, Some(row), &compared.fields);
        differs.then(|| Changed {
            kept: kept.iter().map(|field| field.name.clone()).collect(),
            declared: declared.0,
            is_pruned: undeclared_fields(matching, declared, live) != Undeclared::Left,
            live: seen,
            values,
            renamed,
        })
    }
}

/// What the router has in a field, as a file would give it. `None` if the router does not show it.
fn visible_value(menu: &Menu, live: &Fields, name: Name) -> Option<(Name, Option<Text>)> {
    let as_declared = live.as_declared(menu);
    let text = live_value(menu, &as_declared, &name);
    let field = menu.field(&name)?;
    let is_unseen = live.hides(menu, &name)
        || !field.reads_back()
        || (is_hidden(menu, &name) && text.is_some_and(|text| text == MASK));
    let text = text.filter(|text| !field.names_nothing(text)).cloned();
    (!is_unseen).then_some((name, text))
}
