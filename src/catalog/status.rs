//! Status menus: those that only report, such as `/log`. They are listed in `status.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::menu::{Kind, Menu};

static KINDS: LazyLock<BTreeMap<&str, Kind>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("status.yaml")).unwrap_or_default());

pub fn is_status(path: &str) -> bool {
    KINDS.contains_key(path)
}

pub fn status_paths() -> impl Iterator<Item = &'static str> {
    KINDS.keys().copied()
}

/// The status menu at `path`. Its fields are not on record.
pub fn status_menu(path: &str) -> Option<Menu> {
    Some(Menu::inspected(path, *KINDS.get(path)?))
}
