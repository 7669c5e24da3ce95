//! What an undo must know of signed certificates: a name does not tell which one it is, and fields do not bring it back.

use std::sync::Arc;

use super::history::History;
use crate::catalog::{CERTIFICATES, Menu, SETTABLE_WHEN_SIGNED};
use crate::model::{Fields, Id};
use crate::plan::Step;
use crate::plan::edit::Edit;
use crate::plan::procedure::{Procedure, Upload};

pub(super) fn is_signed(menu: &Menu, row: &Fields) -> bool {
    menu.path == CERTIFICATES && row.has("fingerprint")
}

/// Whether `live` has the name of the row of `history`, but is a certificate that has come since.
pub(super) fn is_another(history: &History, live: &Fields) -> bool {
    let is_certificate = history
        .records
        .iter()
        .any(|record| record.menu == CERTIFICATES);
    let recorded = history
        .versions()
        .find_map(|version| version.get("fingerprint"));
    is_certificate && recorded.is_some() && recorded != live.get("fingerprint")
}

/// The step that imports what the apply exported before it removed the row. `None` if it exported nothing.
pub(super) fn import_again(
    menu: &Arc<Menu>,
    history: &History,
    original: &Fields,
    new_id: Id,
) -> Option<Step> {
    let mut befores = history
        .records
        .iter()
        .filter_map(|record| record.before.as_ref());
    let upload = befores.find_map(Upload::stored_in)?;
    let settable = original
        .iter()
        .filter(|(name, _)| SETTABLE_WHEN_SIGNED.contains(&name.as_str()));
    let mut step = Step::create(menu, new_id, Edit::for_new_row(menu, settable));
    step.carry_out_by(Procedure::Import(upload));
    Some(step.with_note("imported from the journal"))
}
