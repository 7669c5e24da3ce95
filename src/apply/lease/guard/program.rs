//! What the guard runs when it fires: the plan's undo, with the lines that keep its own row up to date.

use super::parts;
use crate::apply::lease::rows::FIRED;
use crate::plan::{GUARD_NAME, GuardScript};
use crate::rsc::{Command, Expression, Script, Statement};

/// Where a kind of timer keeps the guard's row.
pub(super) struct Home {
    pub menu: &'static str,
    /// The field that holds [`GUARD_NAME`].
    pub name_field: &'static str,
    /// The timer would fire again unless the row is disabled.
    pub repeats: bool,
}

pub(super) struct Program {
    pub home: Home,
    /// The journal id of the apply.
    pub token: String,
    pub policy: Option<String>,
    /// Empty if the undo fits in one script.
    pub parts: Vec<Script>,
    /// What takes the steps back, or else runs the parts that do.
    undo: Vec<Statement>,
    afterwards: Statement,
}

impl Program {
    pub fn new(script: &GuardScript, home: Home, token: &str, afterwards: &Statement) -> Self {
        let (undo, parts) = match script.parts.as_slice() {
            [only] => (only.0.clone(), Vec::new()),
            several => (vec![parts::run_all(several.len())], several.to_vec()),
        };
        Self {
            home,
            token: token.to_owned(),
            policy: script.policy.clone(),
            parts,
            undo,
            afterwards: afterwards.clone(),
        }
    }

    fn own_row(&self) -> Command {
        Command::find_by(self.home.menu, &[(self.home.name_field, GUARD_NAME)])
    }

    /// The condition that the guard's row is there and still has this comment.
    pub fn is_armed_as(&self, comment: &str) -> Expression {
        let row = Command::find_by(
            self.home.menu,
            &[(self.home.name_field, GUARD_NAME), ("comment", comment)],
        );
        Expression::from(row).has_length(1)
    }

    /// The lines that take the guard off the router.
    pub fn removal(&self) -> Vec<Statement> {
        let mut lines = Vec::new();
        if !self.parts.is_empty() {
            lines.push(parts::removal(&self.token));
        }
        lines.push(
            Command::new(self.home.menu, "remove")
                .on(self.own_row())
                .into(),
        );
        lines
    }

    /// It marks itself as fired first, so that we never undo beside it, and removes itself last.
    pub fn script(&self) -> Script {
        let mut mark = Command::new(self.home.menu, "set")
            .on(self.own_row())
            .with("comment", Expression::quoted(FIRED));
        if self.home.repeats {
            mark = mark.with("disabled", Expression::word("yes"));
        }
        let message = format!(
            "mikromcp: apply {} was not confirmed, so its guard has run",
            self.token
        );
        let mut lines = vec![mark.into()];
        lines.extend(self.undo.iter().cloned());
        lines.push(Statement::attempt(
            vec![self.afterwards.clone()],
            Vec::new(),
        ));
        lines.push(Statement::log_warning(Expression::quoted(message)));
        lines.extend(self.removal());
        Script(lines)
    }
}
