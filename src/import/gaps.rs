//! The warnings for whole menus of a live router that an import lacks.

use crate::base::text::{Name, Printable, Text};
use crate::base::words::{count, first_of};
use crate::catalog::CERTIFICATES;
use crate::error::{Error, Warning, WarningCode};
use crate::model::Model;

pub fn unread_menu(path: &Name, cause: &Error) -> Warning {
    let message = format!(
        "{} could not be read, so the file leaves it alone: {}",
        Printable(path),
        cause.message
    );
    let hint = "Import it later with `--menu`. If it is slow, give a longer `--timeout`.";
    Warning::new(WarningCode::NotImported, message, hint)
}

/// `found` is the outcome of asking the router for the menus that the catalog lacks.
pub fn beyond_catalog(found: Result<Vec<Name>, Error>) -> Option<Warning> {
    let message = match found {
        Ok(paths) if paths.is_empty() => return None,
        Ok(paths) => format!(
            "the catalog lacks these menus of the router, so they were left out: {}",
            Printable(&paths.join(", "))
        ),
        Err(cause) => format!(
            "the router did not list its menus, so any that the catalog lacks were left out: {}",
            cause.message
        ),
    };
    let hint = "Name one with `--menu` to import all of its settings.";
    Some(Warning::new(WarningCode::NotImported, message, hint))
}

/// Whoever takes the secrets off a router means to rebuild it, and must not find out then that its keys are gone.
pub fn certificates_left_behind(read: Result<Model, Error>) -> Option<Warning> {
    let model = match read {
        Ok(model) => model,
        Err(cause) => return Some(unread_menu(&CERTIFICATES.into(), &cause)),
    };
    let rows = model.table(CERTIFICATES)?.rows();
    let names: Vec<&Text> = rows.filter_map(|row| row.fields.get("name")).collect();
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "a rebuild would lack {}, since neither certificates nor their keys are imported: {}",
        count(names.len(), "certificate"),
        first_of(names.iter(), names.len(), 10)
    );
    let hint = "Declare each with `$import` or `$sign`. `/certificate export-certificate` on the router gives the files.";
    Some(Warning::new(WarningCode::NotImported, message, hint))
}
