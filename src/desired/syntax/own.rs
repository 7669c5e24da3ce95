//! `own` and `keep`: the menus in which the files have the last word, and the fields in which they have not.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use wildmatch::WildMatch;

use super::menu::menu_path;
use super::reader::{Reader, invalid};
use crate::base::text::{Name, Printable};
use crate::catalog;
use crate::desired::KeptField;
use crate::error::{Code, Error, Result, Span, suggest};
use crate::yaml::{Entry, Node};

/// The globs of one file or of several, as the menus that they match.
#[derive(Default)]
pub struct Own {
    /// Each with the place of its glob.
    taken: Vec<(Name, Span)>,
    /// Those after a `!`. They stay out whichever file takes them, so the order of files does not matter.
    excepted: BTreeSet<Name>,
}

impl Own {
    pub fn takes_any(&self) -> bool {
        !self.taken.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        self.taken.extend_from_slice(&other.taken);
        self.excepted.extend(other.excepted.iter().cloned());
    }

    /// The owned menus, each with the first glob that takes it.
    pub fn menus(&self) -> IndexMap<Name, Span> {
        let mut menus = IndexMap::with_capacity(self.taken.len());
        for (path, place) in &self.taken {
            if !self.excepted.contains(path) {
                menus.entry(path.clone()).or_insert_with(|| place.clone());
            }
        }
        menus
    }
}

impl Reader {
    pub(super) fn own(&mut self, entry: &Entry) -> Own {
        let mut own = Own::default();
        if self.refuse_inline(entry) {
            return own;
        }
        for node in entry.node.one_or_many() {
            let Some(typed) = node.as_str() else {
                let remedy = "Write `own: all`, or a list such as `[\"/ip/*\", \"!/ip/cloud\"]`.";
                let message = format!("`own` takes `all` or globs of menus, not {}", node.kind());
                self.problems.push(invalid(&entry.place, message, remedy));
                continue;
            };
            let exception = typed.strip_prefix('!');
            let outcome = matching_menus(exception.unwrap_or(typed), exception.is_some());
            let outcome = outcome.map_err(|error| error.at(&node.place));
            for path in self.keep(outcome).unwrap_or_default() {
                if exception.is_some() {
                    own.excepted.insert(path);
                } else {
                    own.taken.push((path, node.place.clone()));
                }
            }
        }
        own
    }

    /// The names under `keep` or `$keep`. Whether the menu has them is for the planner to say.
    pub(super) fn kept_fields(&mut self, entry: &Entry) -> Vec<KeptField> {
        let mut kept = Vec::new();
        for node in entry.node.one_or_many() {
            kept.extend(self.keep(kept_field(node, entry)));
        }
        kept
    }
}

fn kept_field(node: &Node, entry: &Entry) -> Result<KeptField> {
    match node.as_str() {
        Some(name) if !name.is_empty() && !name.contains([' ', ',', '$', '*']) => Ok(KeptField {
            name: name.into(),
            place: node.place.clone(),
        }),
        _ => Err(invalid(
            &entry.place,
            format!("`{}` takes the names of fields", entry.key),
            "Write them as in `[disabled, comment]`.",
        )),
    }
}

/// A glob that matches nothing is a slip, which would own less than was meant, or with `!` more.
fn matching_menus(typed: &str, is_exception: bool) -> Result<Vec<Name>> {
    let glob = match typed {
        "all" => "*".into(),
        _ => menu_path(typed),
    };
    let pattern = WildMatch::new(&glob);
    let configurable = catalog::configurable_paths();
    let mut paths = configurable.to_vec();
    paths.retain(|path| pattern.matches(path));
    let is_another_menu = catalog::paths().any(|path| pattern.matches(path));
    if !paths.is_empty() || (is_exception && is_another_menu) {
        return Ok(paths);
    }
    let shown = Printable(typed);
    if is_another_menu {
        let message = format!("`own` cannot take `{shown}`, which `import` does not read");
        let remedy = "Remove it. To manage such a menu, declare it with `prune: true`.";
        return Err(Error::new(Code::UnknownMenu, message, remedy));
    }
    let is_area = configurable
        .iter()
        .any(|path| catalog::is_below(path, &glob));
    let remedy = if is_area {
        format!("For the menus below it, write `{}/*`.", Printable(&glob))
    } else {
        suggest(
            glob.trim_end_matches(['/', '*']),
            configurable.iter().map(Name::as_str),
            "Write `all`, a menu, or a glob such as `/ip/*`. `mikromcp explain` lists the menus.",
        )
    };
    let message = format!("`{shown}` in `own` matches no menu");
    Err(Error::new(Code::UnknownMenu, message, remedy))
}
