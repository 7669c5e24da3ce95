//! One step as one command of a script.

use crate::catalog::Kind;
use crate::model::{Id, Op};
use crate::plan::edit::{accompany_unsets, arguments};
use crate::plan::{Action, Step};
use crate::rsc::{Command, Expression};

/// `name_row` gives the expression for a row of the step's menu: its own, or the one that it goes before.
///
/// `None` if the step is no plain `add`, `set`, `move` or `remove`, or if a row or a field cannot be named.
pub(super) fn command(
    step: &Step,
    mut name_row: impl FnMut(Id) -> Option<Expression>,
) -> Option<Command> {
    let Action::Row(op) = &step.action else {
        return None;
    };
    let menu = &step.menu;
    match op {
        Op::Add { fields, before } => {
            let mut add = Command::new(&menu.path, "add").with_all(arguments(menu, fields)?);
            if let Some(before) = before {
                add = add.with("place-before", name_row(*before)?);
            }
            Some(add)
        }
        Op::Set { id, fields, unset } => {
            let mut set = Command::new(&menu.path, "set");
            if menu.kind != Kind::Settings {
                set = set.on(name_row(*id)?);
            }
            let mut fields = fields.clone();
            if let Some(old) = &step.row.old {
                accompany_unsets(menu, &mut fields, &old.fields);
            }
            let set = set.with_all(arguments(menu, &fields)?);
            Some(set.without(unset.clone()))
        }
        Op::Move { id, before } => {
            let mut movement = Command::new(&menu.path, "move").on(name_row(*id)?);
            if let Some(before) = before {
                movement = movement.with("destination", name_row(*before)?);
            }
            Some(movement)
        }
        Op::Remove { id } => Some(Command::new(&menu.path, "remove").on(name_row(*id)?)),
    }
}
