//! Menus as a file names them.

use std::sync::Arc;

use crate::base::text::Name;
use crate::catalog::{self, Kind, Menu};

/// `/ip firewall filter/` as `/ip/firewall/filter`.
pub fn menu_path(typed: &str) -> Name {
    let words = typed
        .split(|c: char| c == '/' || c.is_whitespace())
        .filter(|word| !word.is_empty());
    words
        .flat_map(|word| ["/", word])
        .collect::<String>()
        .to_lowercase()
        .into()
}

/// Whether a result of [`menu_path`] is spelled as a menu can be.
pub fn is_menu_path(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-".contains(&byte);
    !path.is_empty() && path.bytes().all(is_plain)
}

/// The catalog's menu, or else one of which nothing is known.
pub fn menu_or_unknown(path: &str) -> Arc<Menu> {
    catalog::menu(path)
        .cloned()
        .unwrap_or_else(|| Arc::new(Menu::inspected(path, Kind::List)))
}
