//! A list of one row, declared for a release in which its menu was still a record of settings.
//!
//! Up to 7.16 a router has one OpenVPN server, with `enabled`. Later it has a list of them, with `name` and
//! `disabled`. A file in the later shape serves both, so that one file fits a fleet in the middle of an upgrade.

use std::borrow::Cow;
use std::sync::Arc;

use crate::catalog::{self, Version, scalar};
use crate::desired::{DesiredMenu, Wanted};
use crate::plan::Goal;

/// The goal, with each declared menu in the shape that this release has.
pub(crate) fn fit_goal(goal: &Goal, version: Version) -> Cow<'_, Goal> {
    let Goal::State(desired) = goal else {
        return Cow::Borrowed(goal);
    };
    let mut fitted = Arc::clone(desired);
    for declared in desired.menus.values() {
        if let Some(settings) = as_settings(declared, version) {
            let menus = &mut Arc::make_mut(&mut fitted).menus;
            menus.insert(settings.path.clone(), settings);
        }
    }
    Cow::Owned(Goal::State(fitted))
}

/// `None` if the menu has the right shape already, or if it says more than one record can hold.
pub(super) fn as_settings(declared: &DesiredMenu, version: Version) -> Option<DesiredMenu> {
    let menu = catalog::menu(&declared.path)?;
    let form = menu.as_settings()?;
    let is_one_row =
        !declared.is_settings && declared.rows.len() == 1 && declared.absent.is_empty();
    if version.series() > form.until || !is_one_row {
        return None;
    }
    let mut settings = declared.clone();
    settings.is_settings = true;
    settings.blocks = vec![declared.blocks.get(declared.rows[0].block)?.clone()];
    let (block, row) = (&mut settings.blocks[0], &mut settings.rows[0]);
    (block.prune, block.scope, block.ignore) = (None, None, Vec::new());
    (row.block, row.was) = (0, None);
    row.fields.retain(|field| !menu.key.contains(&field.name));
    for field in &mut row.fields {
        if let Some(opposite) = form.opposites.get(&field.name)
            && declared.rows[0].get(opposite).is_none()
            && let Some(truth) = field
                .text()
                .and_then(|text| scalar::boolean(text.as_str()?))
        {
            field.name = opposite.clone();
            field.value = Wanted::Text(if truth { "no" } else { "yes" }.into());
        }
    }
    Some(settings)
}
