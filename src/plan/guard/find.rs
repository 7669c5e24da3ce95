//! Finds a row from inside a script, where ids cannot be trusted to outlast a reboot.
//!
//! A *version* is one of the forms that a row has during the plan. Rows that no comparison tells
//! apart are *twins*: a script finds them all, checks their number, and picks one by its place.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::compare::{Comparison, is_boolean, is_spelling_certain};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait};
use crate::model::{Fields, Id, Model, Row, Table};
use crate::plan::Step;
use crate::rsc::{Command, Expression, Function, Operator, Statement};

/// Every version of every row of one menu.
pub struct Versions<'a> {
    pub rows: Vec<&'a Arc<Row>>,
    /// By a field and the meaning of its value, so that a large guard is not quadratic to write.
    by_value: HashMap<(&'a Name, Text), Vec<&'a Arc<Row>>>,
}

/// A reference changes by itself when its row is renamed, so the versions do not have all of its values.
fn is_indexed(field: &Field, text: &Text) -> bool {
    (field.refers.is_empty() || field.is(Trait::Soft)) && !field.is_as_absent(text)
}

impl<'a> Versions<'a> {
    pub fn new(menu: &Menu, rows: Vec<&'a Arc<Row>>) -> Self {
        let mut by_value: HashMap<_, Vec<_>> = HashMap::default();
        for row in &rows {
            for (name, text) in row.fields.iter() {
                if let Some(field) = menu.field(name)
                    && is_indexed(field, text)
                {
                    by_value
                        .entry((name, field.canonical(text)))
                        .or_default()
                        .push(*row);
                }
            }
        }
        Self { rows, by_value }
    }

    /// The versions that may pass `comparison`.
    fn narrowed_by(&self, comparison: &Comparison<'a>) -> &[&'a Arc<Row>] {
        let field = comparison.field;
        match comparison.required_value() {
            Some(text) if is_indexed(field, text) => self
                .by_value
                .get(&(&field.name, field.canonical(text)))
                .map_or(&[], Vec::as_slice),
            _ => &self.rows,
        }
    }
}

/// The versions in the menus of the steps with the indices `covered`. `before` is the router before the first step.
pub fn versions_by_menu<'a>(
    steps: &'a [Step],
    covered: &[usize],
    before: &'a Model,
) -> HashMap<&'a Name, Versions<'a>> {
    let mut versions = HashMap::default();
    for menu in covered.iter().map(|index| &steps[*index].menu) {
        versions.entry(&menu.path).or_insert_with(|| {
            let in_menu = steps.iter().filter(|step| step.menu.path == menu.path);
            let planned = in_menu.flat_map(|step| step.row.old.iter().chain(&step.row.new));
            Versions::new(menu, before.rows(&menu.path).chain(planned).collect())
        });
    }
    versions
}

/// Whether a script that anyone on the router can read may compare this field of `row`.
pub fn can_compare(step: &Step, field: &Field, row: &Fields) -> bool {
    !step.may_be_secret_nearby(&field.name)
        && !step.is_kept_from_guard(&field.name)
        && !row.get(&field.name).is_some_and(Text::has_secret)
        && field.reads_back()
        && row.shows_plainly(&step.menu, field)
        && !field.name.contains('/')
}

/// The condition of a `find` that leaves out dynamic rows, if the menu can have any.
pub(super) fn only_static(menu: &Menu) -> Option<Expression> {
    let has_dynamic_rows = menu.state.iter().any(|name| name == "dynamic");
    has_dynamic_rows
        .then(|| Expression::field("dynamic").binary(Operator::NotEqual, Expression::word("yes")))
}

/// A search that tells one row from every other that the plan knows of, except its twins.
pub struct Find<'a> {
    menu: &'a Menu,
    row: &'a Fields,
    versions: &'a Versions<'a>,
    comparisons: Vec<Comparison<'a>>,
}

impl<'a> Find<'a> {
    /// `subject` is a version of a row in the menu of `step`.
    pub fn new(step: &'a Step, subject: &'a Row, versions: &'a Versions<'a>) -> Self {
        Self::requiring(step, subject, versions, Vec::new())
    }

    /// A search by just these comparisons, which may find other rows too.
    pub(super) fn only_by(
        step: &'a Step,
        subject: &'a Row,
        versions: &'a Versions<'a>,
        comparisons: Vec<Comparison<'a>>,
    ) -> Self {
        Self {
            menu: &step.menu,
            row: &subject.fields,
            versions,
            comparisons,
        }
    }

    /// As [`Find::new`], for a row that must also pass `required`.
    pub fn requiring(
        step: &'a Step,
        subject: &'a Row,
        versions: &'a Versions<'a>,
        required: Vec<Comparison<'a>>,
    ) -> Self {
        /// With more candidates than this, a rare value is added before they are looked at one by one.
        const MANY: usize = 64;
        let mut find = Self {
            menu: &step.menu,
            row: &subject.fields,
            versions,
            comparisons: Vec::new(),
        };
        // The search starts with what names the row, and compares each field once.
        for comparison in find.names_of_row(step).into_iter().chain(required) {
            if find
                .comparisons
                .iter()
                .all(|known| known.field.name != comparison.field.name)
            {
                find.comparisons.push(comparison);
            }
        }
        if find.candidates().len() > MANY {
            find.add_rarest_value(step);
        }
        // Each other row that the search still finds adds what differs: beside a rule for `dst-port=80`,
        // the search for one with `dst-port=22` gains that port.
        for other in find.candidates() {
            if other.id != subject.id
                && !other.fields.is_true("dynamic")
                && find.matches(&other.fields)
            {
                find.comparisons
                    .extend(find.telling_apart(step, &other.fields));
            }
        }
        find
    }

    /// The comparison with a value that the row has, if there is evidence for it.
    fn own_value(&self, step: &Step, name: &str) -> Option<Comparison<'a>> {
        let (field, text) = (self.menu.field(name)?, self.row.get(name)?);
        // When a row changes its kind, the router drops the fields of the old kind, and we do not know which.
        let may_be_dropped = step.changes_kind()
            && !matches!(name, "name" | "comment")
            && step.changed().all(|changed| changed != name);
        if may_be_dropped || field.is_as_absent(text) || !can_compare(step, field, self.row) {
            return None;
        }
        Some(Comparison::with_value(self.menu, field, text))
            .filter(|comparison| !comparison.is_guess())
    }

    /// What an operator knows the row by: its key, its chain, its name and its comment.
    fn names_of_row(&self, step: &Step) -> Vec<Comparison<'a>> {
        let mut names: Vec<&str> = self
            .menu
            .key
            .iter()
            .chain(&self.menu.group)
            .map(Name::as_str)
            .collect();
        if self.menu.key != ["name"] {
            names.push("name");
        }
        // A row with a key is still itself after someone has given it another comment.
        if self.menu.key.is_empty() {
            names.push("comment");
        }
        let mut comparisons: Vec<_> = names
            .into_iter()
            .filter_map(|name| self.own_value(step, name))
            .collect();
        if self.menu.key.is_empty()
            && !comparisons
                .iter()
                .any(|it| matches!(&*it.field.name, "name" | "comment"))
        {
            comparisons.extend(self.content(step));
        }
        comparisons
    }

    /// What a rule without a comment does, so that one which someone adds to its chain is not taken for it.
    /// References and switches are left out, since other steps change them: a rename, or a row disabled first.
    fn content(&self, step: &Step) -> Vec<Comparison<'a>> {
        let mut comparisons = Vec::new();
        for (name, text) in self.row.iter() {
            let Some(field) = self.menu.field(name) else {
                continue;
            };
            if !field.refers.is_empty() || is_boolean(field) || !is_spelling_certain(field, text) {
                continue;
            }
            // `action=accept` is the default, and shown all the same.
            if name == "action" && can_compare(step, field, self.row) {
                comparisons.push(Comparison::with_value(self.menu, field, text));
            } else if field.identifies_rule() {
                comparisons.extend(self.own_value(step, name));
            }
        }
        comparisons.retain(|comparison| comparison.as_filter().is_some());
        comparisons
    }

    fn add_rarest_value(&mut self, step: &Step) {
        let values = self
            .row
            .iter()
            .filter_map(|(name, _)| self.own_value(step, name));
        let rarest = values.min_by_key(|comparison| self.versions.narrowed_by(comparison).len());
        if let Some(rarest) = rarest
            && self.versions.narrowed_by(&rarest).len() < self.candidates().len()
        {
            self.comparisons.push(rarest);
        }
    }

    /// A comparison that our row passes and `other` does not. One that fits into a filter is best.
    fn telling_apart(&self, step: &Step, other: &Fields) -> Option<Comparison<'a>> {
        let mut found = Vec::new();
        for (name, _) in self.row.iter().chain(other.iter()) {
            let Some(field) = self.menu.field(name) else {
                continue;
            };
            // What the router fills in by itself is not known for a row that does not exist yet.
            let is_known = self.row.get(name).is_some()
                || field.is(Trait::Optional)
                || field.default.is_some()
                || name == "comment";
            if !is_known || !can_compare(step, field, self.row) {
                continue;
            }
            found.extend(Comparison::with_row(self.menu, field, self.row));
            if can_compare(step, field, other) {
                found
                    .extend(Comparison::with_row(self.menu, field, other).map(Comparison::negated));
            }
        }
        found.retain(|it| {
            !it.is_guess() && it.holds_for(self.menu, self.row) && !it.holds_for(self.menu, other)
        });
        found
            .into_iter()
            .min_by_key(|it| (it.as_filter().is_none(), it.required_value().is_none()))
    }

    /// The read-only fields that say which row it is, such as `default-name`.
    fn identity(&self) -> impl Iterator<Item = (&Name, &Text)> {
        self.row
            .iter()
            .filter(|(name, _)| self.menu.is_identity(name) && *name != "default")
    }

    /// The versions that it may match, and usually some more.
    pub fn candidates(&self) -> &'a [&'a Arc<Row>] {
        let narrowed = self
            .comparisons
            .iter()
            .map(|comparison| self.versions.narrowed_by(comparison));
        narrowed
            .min_by_key(|rows| rows.len())
            .unwrap_or(&self.versions.rows)
    }

    pub fn matches(&self, other: &Fields) -> bool {
        self.identity()
            .all(|(name, text)| other.get(name) == Some(text))
            && self
                .comparisons
                .iter()
                .all(|comparison| comparison.holds_for(self.menu, other))
    }

    /// The static rows of `table` that it finds, in order.
    pub fn among(&self, table: &Table) -> Vec<Id> {
        let rows = self
            .candidates()
            .iter()
            .filter_map(|version| table.get(version.id));
        let found: HashSet<Id> = rows
            .filter(|row| !row.fields.is_true("dynamic") && self.matches(&row.fields))
            .map(|row| row.id)
            .collect();
        if found.len() < 2 {
            return found.into_iter().collect();
        }
        table
            .rows()
            .map(|row| row.id)
            .filter(|id| found.contains(id))
            .collect()
    }

    /// The lines that declare `variable`, and put the ids of the rows into it.
    pub fn assign_to(&self, variable: &str) -> Vec<Statement> {
        let mut filter = Vec::new();
        for (name, text) in self.identity() {
            filter.push(Expression::field(name).equals(Expression::Quoted(text.clone())));
        }
        let (mut each_row, mut conditions) = (Vec::new(), Vec::new());
        for comparison in &self.comparisons {
            match comparison.as_filter() {
                Some(condition) => filter.push(condition),
                None => conditions.extend(comparison.after_reading(self.menu, &mut each_row)),
            }
        }
        if !self.row.expires(self.menu) {
            filter.extend(only_static(self.menu));
        }
        let find = Command::find(&self.menu.path, filter);
        let Some(condition) = Expression::joined(Operator::And, conditions) else {
            return vec![Statement::local(variable, find)];
        };
        let with_row =
            Expression::variable(variable).binary(Operator::Append, Expression::variable("row"));
        each_row.push(Statement::when(
            condition,
            vec![Statement::Set(variable.into(), Some(with_row))],
        ));
        vec![
            // The language has no literal for an empty array.
            Statement::local(variable, Function::ToArray.call([Expression::quoted("")])),
            Statement::ForEach {
                variable: "row".into(),
                items: find.into(),
                body: each_row.into(),
            },
        ]
    }
}
