//! Keeps secret values out of what a plan says.
//!
//! Nothing is struck from a message afterwards. Values are marked before planning starts, and a marked
//! [`Text`](crate::base::text::Text) does not print. The catalog's secrets are marked when they are read. What is left:
//!
//! - `live` marks the router's copies of the values that only the files or the journal call secret;
//! - `repeats` marks their passwords and tokens in the router's scripts and comments;
//! - `scripts` decides how much of a script's diff is shown;
//! - `gaps` keeps the router's part of a text whose optional secret is not set.

mod gaps;
mod live;
mod repeats;
mod scripts;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use gaps::fill;
pub(crate) use live::Known;
pub(crate) use scripts::shown_sides;

use crate::base::text::Name;
use crate::plan::{Goal, Snapshot, Step, UndoRecord};

/// The goal as the planner needs it. A journal names its secret fields but holds their values unmarked, and a
/// declared key may lack a part that only the router has.
pub(crate) fn prepare<'a>(goal: &'a Goal, snapshot: &Snapshot) -> Cow<'a, Goal> {
    let prepared = match goal {
        Goal::Undo(records) => Some(Goal::Undo(records.iter().map(UndoRecord::marked).collect())),
        Goal::State(desired) => {
            gaps::with_keys_filled(desired, snapshot).map(|filled| Goal::State(Arc::new(filled)))
        }
        Goal::Requests(_) => None,
    };
    prepared.map_or(Cow::Borrowed(goal), Cow::Owned)
}

/// Tells each step which fields are secret in other rows of its menu. The journal keeps that for the undo.
pub(crate) fn note_nearby(steps: &mut [Step], known: &Known) {
    let mut by_menu: foldhash::HashMap<Name, Arc<[Name]>> = foldhash::HashMap::default();
    for step in steps {
        let path = &step.menu.path;
        step.declaration.nearby_secrets = Arc::clone(
            by_menu
                .entry(path.clone())
                .or_insert_with(|| known.fields_of(path)),
        );
    }
}

/// Without the `sensitive` policy an empty secret may be a hidden one, and an undo would leave an account open.
pub(crate) fn mark_unseen(steps: &mut [Step], goal: &Goal, snapshot: &Snapshot) {
    // An undo takes away only what the apply wrote.
    if !matches!(goal, Goal::Undo(_)) && snapshot.sees_secrets() == Some(false) {
        for step in steps {
            step.irreversible |= step.may_lose_unseen_secret();
        }
    }
}
