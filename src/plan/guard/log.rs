//! What the guard writes to the router's log when a line cannot do its work.

use crate::model::{Fields, label};
use crate::plan::Step;
use crate::rsc::{Expression, Statement};

/// `mikromcp: WHAT: /ip/pool a`, for the router's log.
pub(super) fn log(what: &str, step: &Step, row: &Fields) -> Statement {
    let mut row = row.clone();
    row.retain(|name, _| !step.may_be_secret_nearby(name) && !step.is_kept_from_guard(name));
    let label = label(&step.menu, &row);
    Statement::log_warning(Expression::quoted(
        format!("mikromcp: {what}: {} {label}", step.menu.path).trim_end(),
    ))
}
