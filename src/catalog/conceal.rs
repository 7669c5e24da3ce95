//! Marks what the catalog knows to be secret in a value.

use super::{Field, Menu, Trait};
use crate::base::text::{Text, url};

impl Field {
    /// Whether [`Field::conceal`] can find anything to mark.
    pub fn may_hold_secret(&self) -> bool {
        self.is(Trait::Secret) || self.is(Trait::Credential) || self.is(Trait::Url)
    }

    /// `text` with its secret bytes marked. Marks that it has already stay.
    pub fn conceal(&self, text: &Text) -> Text {
        let is_well_known = || {
            self.well_known
                .as_deref()
                .is_some_and(|known| text == known)
        };
        if self.is(Trait::Secret) || (self.is(Trait::Credential) && !is_well_known()) {
            text.as_secret()
        } else if self.is(Trait::Url) {
            text.hiding(url::secret_ranges(text.as_bytes()))
        } else {
            text.clone()
        }
    }
}

impl Menu {
    /// As [`Field::conceal`]. A field that the catalog lacks is judged by its name.
    pub fn conceal(&self, name: &str, text: &Text) -> Text {
        match self.field(name) {
            Some(field) => field.conceal(text),
            None if self.is_secret(name) => text.as_secret(),
            None => text.clone(),
        }
    }
}
