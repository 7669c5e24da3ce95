//! The warnings for whole menus of a live router that an import lacks.

use crate::base::text::{Name, Printable};
use crate::error::{Error, Warning, WarningCode};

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
