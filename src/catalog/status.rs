//! Status menus: those that only report, such as `/log`. They are listed in `status.yaml`. `watched.yaml` says which
//! live state the check `standard` looks at.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::field::Trait;
use super::menu::{Kind, Menu, MenuTrait};
use super::version::Version;
use crate::base::text::Name;

/// One entry of `status.yaml`, which describes the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    kind: Option<Kind>,
    package: Option<Name>,
    since: Option<Version>,
    hardware: bool,
    large: bool,
    shows: Vec<Name>,
    hides: Vec<Name>,
}

static ENTRIES: LazyLock<BTreeMap<&str, Entry>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("status.yaml")).unwrap_or_default());

/// The contents of `watched.yaml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Watched {
    /// Menus whose rows RouterOS marks `invalid`.
    pub can_turn_invalid: Vec<Name>,
    /// Types of interface that stop running by themselves.
    pub come_and_go: Vec<Name>,
}

pub static WATCHED: LazyLock<Watched> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("watched.yaml")).unwrap_or_default());

pub fn is_status(path: &str) -> bool {
    ENTRIES.contains_key(path)
}

pub fn status_paths() -> impl Iterator<Item = &'static str> {
    ENTRIES.keys().copied()
}

/// The status menu at `path`. Its rows may have more fields than it knows of.
pub fn status_menu(path: &str) -> Option<Menu> {
    let entry = ENTRIES.get(path)?;
    let mut menu = Menu::inspected(path, entry.kind.unwrap_or(Kind::Fixed));
    menu.package.clone_from(&entry.package);
    menu.since = entry.since;
    menu.state.clone_from(&entry.shows);
    if entry.hardware {
        menu.traits.push(MenuTrait::Hardware);
    }
    if entry.large {
        menu.traits.push(MenuTrait::Bulky);
    }
    for name in &entry.hides {
        menu.learn_field(name);
        if let Some(field) = menu.fields.get_mut(name) {
            field.traits.push(Trait::Private);
        }
    }
    Some(menu)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_data_parses_and_watches_only_menus_that_have_the_flag() {
        assert!(
            status_menu("/ipv6/firewall/connection")
                .unwrap()
                .is(MenuTrait::Bulky)
        );
        assert!(!WATCHED.can_turn_invalid.is_empty());
        for path in &WATCHED.can_turn_invalid {
            assert!(
                crate::catalog::menu(path).unwrap().knows("invalid"),
                "{path}"
            );
        }
    }
}
