//! Menu paths as the console reads them: relative to the current menu, and with words cut short.

use crate::base::text::Name;
use crate::catalog;

/// No menu lies deeper.
const MOST_PATH_WORDS: usize = 16;

/// Whether the catalog has this menu, or some below it.
pub fn is_known(path: &str) -> bool {
    catalog::menu(path).is_some() || catalog::paths().any(|known| catalog::is_below(known, path))
}

/// The whole path that `typed` means in the menu `current`.
pub fn resolve(current: &Name, typed: &str) -> Name {
    if typed.is_empty() {
        return current.clone();
    }
    let (start, words) = match typed.strip_prefix('/') {
        Some(words) => ("", words),
        None => (current.as_str(), typed),
    };
    if let Some(menu) = catalog::menu(&format!("{start}/{words}")) {
        return menu.path.clone();
    }
    let mut path = start.to_owned();
    for word in words.split_terminator('/').take(MOST_PATH_WORDS) {
        descend(&mut path, word);
    }
    path.into()
}

/// The console takes any unambiguous start of a word: `/ip addr` is `/ip/address`.
fn descend(path: &mut String, word: &str) {
    if word == ".." {
        return path.truncate(path.rfind('/').unwrap_or(0));
    }
    path.extend(["/", word]);
    if is_known(path) {
        return;
    }
    let mut endings =
        catalog::paths().filter_map(|known| known.strip_prefix(path.as_str())?.split('/').next());
    if let Some(ending) = endings.next()
        && endings.all(|other| other == ending)
    {
        path.push_str(ending);
    }
}
