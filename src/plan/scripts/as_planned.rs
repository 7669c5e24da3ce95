//! What a printed script tests of a row before it uses it.
//!
//! The guard runs within minutes, so it need only tell a row from the others that the plan saw. A printed script may run
//! days later, beside rows that nobody foresaw. A test that is wrong only stops it, so it takes guesses too.

use crate::base::text::Text;
use crate::catalog::{Field, Kind, Trait, Version};
use crate::desired::is_hidden;
use crate::model::Row;
use crate::plan::guard::compare::{Comparison, is_boolean};
use crate::plan::guard::find::can_compare;
use crate::plan::{Step, Verb};

/// The comparisons that hold while `row` is as the plan saw it. It is the row of `step`, or the one that it goes before.
pub(super) fn comparisons<'a>(step: &'a Step, row: &Row, version: Version) -> Vec<Comparison<'a>> {
    let menu = &*step.menu;
    let is_own = row.id == step.row.id;
    let is_rewritten = is_own && step.verb != Verb::Move;
    let is_named = menu.kind == Kind::Settings || !menu.key.is_empty();
    // All of a row counts if it is about to go, or if nothing but its content says which one it is.
    let is_whole = (is_own && step.verb == Verb::Remove)
        || (!is_named && (is_rewritten || row.fields.str("comment").is_empty()));
    let mut shown = Vec::new();
    let mut unset = Vec::new();
    for field in menu.fields.values() {
        let is_changed = is_rewritten && step.changed().any(|name| *name == field.name);
        if !(is_whole || is_changed) || !field.exists_in(version) || !can_test(step, field, row) {
            continue;
        }
        let is_matcher = field.is(Trait::Restricts);
        // When a row changes its kind, the router drops the fields of the old kind, and we do not know which.
        if step.changes_kind() && !is_changed && !is_matcher && field.name != "comment" {
            continue;
        }
        match row.fields.get(&field.name) {
            Some(text) if !field.is_as_absent(text) || field.name == "action" => {
                shown.push(Comparison::with_value(menu, field, text));
            }
            // A rule with one more matcher is another rule, and whoever has given a row a comment has made it theirs.
            _ if field.name == "comment" || (is_matcher && field.default.is_none()) => {
                unset.push(Comparison::unset(field));
            }
            Some(text) if is_changed && is_boolean(field) => {
                shown.push(Comparison::with_value(menu, field, text));
            }
            Some(_) if is_changed => shown.push(Comparison::with_absence(field)),
            _ => {}
        }
    }
    shown.append(&mut unset);
    shown
}

/// Whether the script may spell the value out, and the router is sure to keep it.
fn can_test(step: &Step, field: &Field, row: &Row) -> bool {
    let (menu, name) = (&step.menu, &field.name);
    let text = row.fields.get(name);
    let is_private = is_hidden(menu, name)
        || menu.is_script(name)
        || text.is_some_and(|text| menu.conceal(name, text).has_secret());
    // A link to a row that is gone shows an id, and ids do not last.
    let is_dead_link = |text: &Text| !field.refers.is_empty() && text.as_bytes().contains(&b'*');
    let is_unsteady =
        field.is(Trait::Generated) || field.is(Trait::Incidental) || text.is_some_and(is_dead_link);
    !is_private && !is_unsteady && can_compare(step, field, &row.fields)
}
