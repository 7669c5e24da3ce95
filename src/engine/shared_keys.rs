//! Notices when one run gives the same private key to several routers.
//!
//! Such a key is a router's identity. With two holders, peers cannot tell them apart, and whoever steals one router
//! can pose as the other. It is a warning and no error, since a standby router may share its key on purpose.

use indexmap::IndexMap;

use crate::apply::Planned;
use crate::base::text::{Name, Printable, Text};
use crate::base::words::{count, first_of};
use crate::catalog::{self, Field, Trait};
use crate::error::{Span, Warning, WarningCode};
use crate::plan::Goal;

const MOST_NAMED: usize = 20;

/// A private key that a router's state declares.
pub struct DeclaredKey {
    value: Text,
    menu: Name,
    field: Name,
    place: Span,
    /// False if the router has it already.
    is_written: bool,
}

/// A secret that a router would otherwise make up for itself is its own, and not one that is agreed with others.
fn is_private_key(field: &Field, value: &Text) -> bool {
    let is_word = field.words.iter().any(|word| value == word.as_str());
    field.is(Trait::Secret) && field.is(Trait::Generated) && !value.is_empty() && !is_word
}

pub fn declared_in(planned: &Planned) -> Vec<DeclaredKey> {
    let Goal::State(desired) = &planned.goal else {
        return Vec::new();
    };
    let mut keys = Vec::new();
    for (path, declared_menu) in &desired.menus {
        let Some(menu) = catalog::menu(path).filter(|menu| menu.has_secrets()) else {
            continue;
        };
        let mut written = foldhash::HashSet::default();
        for step in planned
            .plan
            .steps
            .iter()
            .filter(|step| step.menu.path == *path)
        {
            let is_changed = |name: &Name| {
                step.view
                    .diff
                    .iter()
                    .any(|difference| difference.property == *name)
            };
            written.extend(
                step.declaration
                    .fields
                    .iter()
                    .filter(|it| is_changed(&it.name))
                    .filter_map(|it| it.text()),
            );
        }
        for declared in declared_menu.rows.iter().flat_map(|row| &row.fields) {
            if let (Some(field), Some(value)) = (menu.field(&declared.name), declared.text())
                && is_private_key(field, value)
            {
                keys.push(DeclaredKey {
                    value: value.as_secret(),
                    menu: path.clone(),
                    field: declared.name.clone(),
                    place: declared.value_place.clone(),
                    is_written: written.contains(value),
                });
            }
        }
    }
    keys
}

/// A warning for each router that is about to get a key that another has or gets, with its position in `routers`.
pub fn warnings(routers: &[(&str, &[DeclaredKey])]) -> Vec<(usize, Warning)> {
    let mut holders_of: IndexMap<&Text, Vec<(usize, &DeclaredKey)>> = IndexMap::new();
    for (position, (_, keys)) in routers.iter().enumerate() {
        for key in *keys {
            let holders = holders_of.entry(&key.value).or_default();
            if holders.last().is_none_or(|(last, _)| *last != position) {
                holders.push((position, key));
            }
        }
    }
    let mut warnings = Vec::new();
    for holders in holders_of.values().filter(|holders| holders.len() > 1) {
        let ids = holders
            .iter()
            .map(|(position, _)| Printable(routers[*position].0));
        let named = first_of(ids, holders.len(), MOST_NAMED);
        for (position, key) in holders.iter().filter(|(_, key)| key.is_written) {
            let message = format!(
                "{} would have the same `{}` in {}: {named}",
                count(holders.len(), "router"),
                key.field,
                key.menu
            );
            let hint = "Give each its own, as in `{env: \"WG_KEY_${{ site }}\"}`, or leave the field out and let the router \
                        make one.";
            warnings.push((
                *position,
                Warning::new(WarningCode::SharedKey, message, hint).at(&key.place),
            ));
        }
    }
    warnings
}
