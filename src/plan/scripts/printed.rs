//! A plan, or its undo, as a script that a person runs on the router.
//!
//! Ids do not outlast a reboot, and an export has none, so each step first finds its row by what the plan saw of it. The
//! whole is one block, which the console runs only once all of it has been pasted, and leaves at the first error:
//!
//! ```text
//! {
//!   # secret1: `password` of /ppp/secret `ann`
//!   :local secret1 ""
//!   :if ([:len $secret1] = 0) do={ :error "secret1 is not filled in" }
//!
//!   # 1. Update /ppp/secret `ann`
//!   {
//!     :local rows [/ppp/secret/find where name="ann"]
//!     :if ([:len $rows] != 1) do={ :error "step 1: the router is not as the plan saw it" }
//!     /ppp/secret/set [:pick $rows 0] password=$secret1
//!   }
//! }
//! ```

use std::fmt::Write;
use std::sync::Arc;

use foldhash::HashSet;

use super::as_planned;
use super::command::command;
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, Trait};
use crate::desired::is_hidden;
use crate::error::{Code, Error};
use crate::import::{is_prose, with_all_secrets};
use crate::model::{Id, Model, Op};
use crate::plan::edit::live_value;
use crate::plan::guard::find::{Find, Versions, versions_by_menu};
use crate::plan::report::secrets::shown_sides;
use crate::plan::undo::inverse::Inverse;
use crate::plan::{Action, Direction, Options, Plan, Snapshot, Step, UndoRecord};
use crate::rsc::{Argument, Expression, Function, Operator, Statement};

/// The script that carries out the rehearsed `steps` on the router `before`.
pub fn write(
    steps: &[Step],
    before: &Model,
    direction: Direction,
    options: &Options,
) -> Result<String, Error> {
    let writing: Vec<usize> = (0..steps.len())
        .filter(|index| steps[*index].writes())
        .collect();
    if writing.is_empty() {
        return Ok("# mikromcp: there is nothing to change.\n".into());
    }
    let (mut steps, mut before) = (steps.to_vec(), before.clone());
    if !options.show_scripts {
        mark_passwords_in_prose(&mut steps, &mut before);
    }
    let versions = versions_by_menu(&steps, &writing, &before);
    let mut writer = Writer {
        options,
        direction,
        model: before.clone(),
        secrets: Vec::new(),
        body: String::new(),
    };
    for (number, index) in (1..).zip(writing) {
        let step = &steps[index];
        versions
            .get(&step.menu.path)
            .and_then(|versions| writer.add_step(number, step, versions))
            .ok_or_else(|| unprintable(step))?;
    }
    Ok(writer.finish())
}

/// People note passwords in comments, and a script ends up in a ticket. Marked, they become variables where they are
/// written, and no row is found by them.
fn mark_passwords_in_prose(steps: &mut [Step], before: &mut Model) {
    let marked = |menu: &Menu, name: &str, text: &Text| {
        is_prose(menu, name).then(|| with_all_secrets(menu, name, text))
    };
    let written: HashSet<Name> = steps.iter().map(|step| step.menu.path.clone()).collect();
    before.mark_values(|menu, _, name, text| {
        written
            .contains(&menu.path)
            .then(|| marked(menu, name, text))?
    });
    for step in steps {
        let rows = step.row.old.iter_mut().chain(&mut step.row.new);
        let mut all = Vec::from_iter(rows.map(|row| &mut Arc::make_mut(row).fields));
        if let Action::Row(Op::Add { fields, .. } | Op::Set { fields, .. }) = &mut step.action {
            all.push(fields);
        }
        for fields in all {
            for (name, text) in fields.clone() {
                if let Some(text) = marked(&step.menu, &name, &text) {
                    fields.set(name, text);
                }
            }
        }
    }
}

fn unprintable(step: &Step) -> Error {
    let message = format!("the change to {} cannot be a script", step.title());
    let remedy = "Leave that row out of the files, and make the change with `apply` or by hand.";
    Error::new(Code::ValidationError, message, remedy).at(step.source())
}

struct Writer<'a> {
    options: &'a Options,
    direction: Direction,
    /// The router just before the current step.
    model: Model,
    /// For each variable, what it stands for.
    secrets: Vec<String>,
    body: String,
}

impl Writer<'_> {
    fn add_step(&mut self, number: usize, step: &Step, versions: &Versions) -> Option<()> {
        let has_changed = format!("step {number}: the router is not as the plan saw it");
        let mut lines = self.check_of_settings(step, &has_changed);
        let with_dropped = self.with_dropped_fields(step);
        let sent = with_dropped.as_ref().unwrap_or(step);
        let mut command = command(sent, |id| {
            let variable = if id == step.row.id { "rows" } else { "next" };
            let (search, count, position) = self.search(step, id, versions, variable)?;
            lines.extend(search);
            let found = Function::Len.call([Expression::variable(variable)]);
            lines.push(stop_if(
                found.binary(Operator::NotEqual, Expression::word(count)),
                &has_changed,
            ));
            Some(Function::Pick.call([Expression::variable(variable), Expression::word(position)]))
        })?;
        for argument in &mut command.arguments {
            if let Argument::Named(name, value) = argument
                && let Some((_, text)) = sent.written().find(|(written, _)| *written == name)
                && let Some(withheld) = self.withhold_secrets(sent, name, text)
            {
                *value = withheld;
            }
        }

        let title = comment(&format!("{number}. {:?} {}", step.verb, step.title()));
        let _ = writeln!(self.body, "\n  {title}");
        if lines.is_empty() {
            let _ = writeln!(self.body, "  {command}");
        } else {
            self.body += "  {\n";
            for line in lines {
                let _ = writeln!(self.body, "    {line}");
            }
            let _ = writeln!(self.body, "    {command}\n  }}");
        }

        let prepared = step.tried_on(&self.model)?;
        self.model.commit(&prepared);
        Some(())
    }

    /// For the undo of a change of kind, the step that also brings back what the router dropped with the old kind, such
    /// as the `address` of a DNS record. The model has kept those fields, so the undo's plan does not miss them.
    fn with_dropped_fields(&self, step: &Step) -> Option<Step> {
        if self.direction != Direction::Undo || !step.changes_kind() {
            return None;
        }
        let restored = &step.row.new.as_ref()?.fields;
        let inverse = Inverse::new(&step.menu, restored);
        let mut names = Vec::new();
        for field in inverse.droppable_fields() {
            let is_set = restored
                .get(&field.name)
                .is_some_and(|it| !field.is_as_absent(it));
            if is_set && field.exists_in(self.model.version) {
                names.push(&field.name);
            }
        }
        let mut sent = step.clone();
        if let Action::Row(Op::Set { fields, .. }) = &mut sent.action {
            for (name, text) in inverse.restore(names).fields {
                fields.set(name, text);
            }
        }
        Some(sent)
    }

    /// The lines that stop with `message` unless the settings that `step` overwrites are as the plan saw them.
    fn check_of_settings(&self, step: &Step, message: &str) -> Vec<Statement> {
        let mut lines = Vec::new();
        let (Kind::Settings, Some(old)) = (step.menu.kind, &step.row.old) else {
            return lines;
        };
        for comparison in as_planned::comparisons(step, old, self.model.version) {
            if let Some(holds) = comparison.after_reading(&step.menu, &mut lines) {
                lines.push(stop_if(holds.negated(), message));
            }
        }
        lines
    }

    /// The lines that put the row `id` and its twins into `variable`, their number, and its place among them.
    fn search(
        &self,
        step: &Step,
        id: Id,
        versions: &Versions,
        variable: &str,
    ) -> Option<(Vec<Statement>, usize, usize)> {
        let table = self.model.table(&step.menu.path)?;
        let row = table.get(id)?;
        let as_planned = as_planned::comparisons(step, row, self.model.version);
        let find = Find::requiring(step, row, versions, as_planned);
        // A row with a timeout is dynamic, so it is not among the twins.
        if row.fields.expires(&step.menu) {
            return Some((find.assign_to(variable), 1, 0));
        }
        let twins = find.among(table);
        let position = twins.iter().position(|twin| *twin == id)?;
        Some((find.assign_to(variable), twins.len(), position))
    }

    /// The value with a new variable for each part that a plan would not show. `None` if it shows all of it.
    fn withhold_secrets(&mut self, step: &Step, name: &str, text: &Text) -> Option<Expression> {
        let marked = with_secrets_marked(step, name, text, self.options);
        let ranges = marked.secret_ranges();
        let mut parts = Vec::new();
        let mut copied = 0;
        for (number, range) in (1..).zip(ranges) {
            if range.start > copied {
                parts.push(Expression::Quoted(marked.slice(copied..range.start)));
            }
            let part = if marked.is_all_secret() {
                String::new()
            } else {
                format!("hidden part {number} of ")
            };
            self.secrets
                .push(format!("{part}`{name}` of {}", step.title()));
            parts.push(Expression::variable(&secret_variable(self.secrets.len())));
            copied = range.end;
        }
        let length = marked.as_bytes().len();
        if !ranges.is_empty() && copied < length {
            parts.push(Expression::Quoted(marked.slice(copied..length)));
        }
        Expression::joined(Operator::Concatenate, parts)
    }

    fn finish(self) -> String {
        let mut script = String::from(match self.direction {
            Direction::Forward => {
                "# mikromcp: a plan. Run it once, on the router that it was made for.\n"
            }
            Direction::Undo => {
                "# mikromcp: the undo of a plan. Run it once, after all of that plan has run.\n"
            }
        });
        script += "# It stops at the first error. No guard reverts it if it cuts you off.\n{";
        for (number, meaning) in (1..).zip(&self.secrets) {
            let name = secret_variable(number);
            let _ = writeln!(script, "\n  {}", comment(&format!("{name}: {meaning}")));
            let _ = writeln!(
                script,
                "  {}",
                Statement::local(&name, Expression::quoted(""))
            );
            let is_empty = Expression::variable(&name).has_length(0);
            let check = stop_if(is_empty, &format!("{name} is not filled in"));
            let _ = writeln!(script, "  {check}");
        }
        script + &self.body + "}\n"
    }
}

fn secret_variable(number: usize) -> String {
    format!("secret{number}")
}

fn stop_if(condition: Expression, message: &str) -> Statement {
    let error = Function::Error.call([Expression::quoted(message)]);
    Statement::when(condition, vec![Statement::Run(error)])
}

/// A comment cannot be quoted. A line break would end it, a backslash might continue it, and a terminal takes other
/// bytes for keys.
fn comment(text: &str) -> String {
    let mut comment = String::from("# ");
    for character in text.chars() {
        let is_plain = (' '..='~').contains(&character) && !"\\?".contains(character);
        comment.push(if is_plain { character } else { '_' });
    }
    comment
}

/// The value that `step` writes to the field, with the marks that it has in the plan's diff.
fn with_secrets_marked(step: &Step, name: &str, text: &Text, options: &Options) -> Text {
    let menu = &step.menu;
    let is_shown_file = options.show_scripts && menu.field_is(name, Trait::FileContents);
    if menu.is_script(name) || is_shown_file {
        let old = step.row.old.as_ref();
        let old = old.and_then(|old| live_value(menu, &old.fields, name));
        let [_, new] = shown_sides(step, name, [old, Some(text)], options);
        new.unwrap_or_else(|| text.as_secret())
    } else if is_hidden(menu, name) {
        text.as_secret()
    } else {
        menu.conceal(name, text)
    }
}

/// What an apply of `plan` would leave behind: its journal, and the router.
pub fn as_applied(plan: &Plan, before: &Snapshot) -> (Vec<UndoRecord>, Snapshot) {
    let mut after = before.clone();
    for step in &plan.steps {
        let (Some(table), Some(op)) = (after.model.table(&step.menu.path), step.op()) else {
            continue;
        };
        let mut op = op.clone();
        if let Op::Set { id, .. } | Op::Move { id, .. } | Op::Remove { id } = &mut op {
            *id = made_up_id(*id);
        }
        if let Op::Add { before, .. } | Op::Move { before, .. } = &mut op {
            *before = before.map(made_up_id);
        }
        let prepared = after.model.prepare(table, &op, made_up_id(step.row.id));
        after.model.commit(&prepared);
    }
    let mut records = Vec::new();
    for mut record in UndoRecord::of_plan(plan, &before.model)
        .into_iter()
        .flatten()
    {
        record.id = made_up_id(record.id);
        records.push(record);
    }
    (records, after)
}

/// The undo has placeholders of its own for the rows that it adds, so those of the plan become ids that no router uses.
fn made_up_id(id: Id) -> Id {
    const FIRST: u64 = 0xE000_0000;
    if id.is_planned() {
        Id(FIRST + (id.0 - Id::NONE.0))
    } else {
        id
    }
}
