//! Hides what a live row may give away.
//!
//! Conditions are tested on rows that have been through [`conceal`], so no glob can spell out what it hides.

use std::collections::BTreeMap;

use crate::base::text::{Name, Text, sounds_secret};
use crate::catalog::{Menu, scalar};
use crate::desired::{self, menu_or_unknown};
use crate::import::with_likely_secrets;
use crate::model::Fields;
use crate::plan::Goal;
use crate::rsc::scanner;

/// In a menu that the catalog lacks, fields of these names are scripts or files.
fn sounds_private(name: &str) -> bool {
    name.starts_with("on-")
        || name.ends_with("script")
        || matches!(name, "source" | "contents" | "value" | "pin" | "community")
}

/// Whether no value of this field is ever shown. A script counts, since it often holds a password.
pub fn is_hidden(menu: &Menu, name: &str) -> bool {
    if menu.field(name).is_some() {
        return desired::is_hidden(menu, name) || menu.is_script(name);
    }
    sounds_secret(name) || (sounds_private(name) && !menu.knows(name))
}

/// Replaces each secret in `row`, and each part of a text that looks like one, by `(secret)`.
pub fn conceal(menu: &Menu, row: Fields) -> Fields {
    let mut concealed = Vec::with_capacity(row.len());
    for (name, text) in row {
        let text = concealed_value(menu, &name, text);
        concealed.push((name, text));
    }
    concealed.into_iter().collect()
}

fn concealed_value(menu: &Menu, name: &str, text: Text) -> Text {
    let is_setting = menu.field(name).is_some();
    if is_hidden(menu, name) {
        // A read-only flag such as `passthrough` only sounds like a secret.
        let is_flag = !is_setting && scalar::boolean(&text.lossy()).is_some();
        return if is_flag {
            text
        } else {
            text.as_secret().shown()
        };
    }
    if is_setting {
        return with_likely_secrets(menu, name, &text).shown();
    }
    // Most status values are addresses and numbers, which are not worth a scan.
    if text.as_bytes().iter().any(|byte| b"= @".contains(byte)) {
        return text.hiding(scanner::find_in_prose(text.as_bytes())).shown();
    }
    text
}

/// The ordinary fields that a state makes secret, as `comment: {env: NOTE}` does, by menu.
#[derive(Clone, Default)]
pub struct DeclaredSecrets(BTreeMap<Name, Vec<Name>>);

impl DeclaredSecrets {
    pub fn of(goal: &Goal) -> Self {
        let mut secrets = Self::default();
        match goal {
            Goal::State(desired) => {
                for declared in desired.menus.values() {
                    let fields = declared.rows.iter().flat_map(|row| &row.fields);
                    for field in fields.filter(|field| field.secret) {
                        secrets.add(&declared.path, &field.name);
                    }
                }
            }
            Goal::Undo(records) => {
                for record in records {
                    for name in record.secrets.iter().chain(record.nearby_secrets.iter()) {
                        secrets.add(&record.menu, name);
                    }
                }
            }
            Goal::Requests(_) => {}
        }
        secrets
    }

    fn add(&mut self, path: &str, name: &Name) {
        let menu = menu_or_unknown(path);
        for path in menu.answers_to() {
            let names = self.0.entry(path.into()).or_default();
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
    }

    /// Marks those fields in a row of the menu at `path`. They can still be compared, but no message shows them.
    pub fn mark(&self, path: &str, row: &mut Fields) {
        for name in self.0.get(path).into_iter().flatten() {
            if let Some(text) = row.get(name) {
                row.set(name.clone(), text.as_secret());
            }
        }
    }
}
