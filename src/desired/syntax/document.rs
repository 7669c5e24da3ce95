//! One YAML document of a state: whom it applies to, its vars, and its menus.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use wildmatch::WildMatch;

use super::check::CheckForm;
use super::expect::ExpectationForm;
use super::form::{RowForm, SelectorForm};
use super::menu::{is_menu_path, menu_or_unknown, menu_path};
use super::own::Own;
use super::reader::{Reader, flag, invalid, misshapen, unknown_key};
use crate::base::text::{Name, Printable};
use crate::catalog::{self, Kind, Menu};
use crate::desired::expr::Tree;
use crate::desired::{KeptField, MaxRemove, Subject};
use crate::error::{Code, Error, Result, Source, Span, suggest};
use crate::yaml::{Entry, Node, Value};

/// The key by which a file says that it uses what the catalog lacks.
pub const BEYOND_CATALOG: &str = "x-beyond-catalog";
pub const FILE_KEYS: &[&str] = &[
    "routers", "tags", "$if", "vars", "params", "use", "own", "prune", "checks", "expect",
];
pub const BLOCK_KEYS: [&str; 7] = [
    "rows",
    "prune",
    "scope",
    "ignore",
    "keep",
    "max-remove",
    "$if",
];

#[derive(Default)]
pub struct Document {
    pub folder: PathBuf,
    /// Of its first key, in its file.
    pub offset: usize,
    /// It came over MCP, and not from a file.
    pub is_inline: bool,
    routers: Option<Vec<(WildMatch, Span)>>,
    tags: Option<Vec<(Name, Span)>>,
    /// Its `$if`.
    pub condition: Option<Tree>,
    pub vars: Vec<(Name, Tree)>,
    /// With these, its file is a module.
    pub params: Option<Vec<Param>>,
    /// The default for its lists, and for those of the modules that it uses.
    pub prune: Option<bool>,
    pub own: Own,
    pub blocks: Vec<BlockForm>,
    pub uses: Vec<Use>,
    pub checks: Vec<CheckForm>,
    pub expect: Vec<ExpectationForm>,
}

/// One declaration of a menu, as written.
pub struct BlockForm {
    /// With no fields, if the catalog lacks it.
    pub menu: Arc<Menu>,
    pub place: Span,
    pub is_settings: bool,
    pub is_beyond_catalog: bool,
    /// The `$if` of the long form.
    pub condition: Option<Tree>,
    pub prune: Option<bool>,
    pub scope: Option<SelectorForm>,
    pub ignore: Vec<SelectorForm>,
    pub keep: Vec<KeptField>,
    pub max_remove: Option<MaxRemove>,
    pub rows: Vec<RowForm>,
}

/// A file with `params`. Those and its vars hold for all of its documents.
pub struct Module {
    pub source: Arc<Source>,
    pub documents: Vec<Document>,
}

pub struct Param {
    pub name: Name,
    /// `None` for a required one.
    pub default: Option<Tree>,
}

pub struct Use {
    /// As typed. It starts from the folder of the file that has the use.
    pub path: Name,
    /// Of the path.
    pub place: Span,
    /// How many of its document's blocks stand above it, since that decides the order of rules.
    pub blocks_above: usize,
    pub each: Option<(Span, Tree)>,
    pub condition: Option<Tree>,
    pub arguments: Arguments,
    /// Stays empty if the module cannot be loaded, which is a problem of the files.
    pub module: OnceLock<Arc<Module>>,
}

/// What stands under `with`.
pub enum Arguments {
    /// Each with the place of its name.
    Named(Vec<(Name, Span, Tree)>),
    /// One expression that yields a mapping, as in `with: ${{ item }}`.
    Computed(Span, Tree),
}

impl Document {
    /// Whether it says more than whom it is for and what its vars are.
    pub fn declares_anything(&self) -> bool {
        !self.blocks.is_empty()
            || self.own.takes_any()
            || !self.uses.is_empty()
            || !self.checks.is_empty()
            || !self.expect.is_empty()
    }

    pub fn names_routers(&self) -> bool {
        self.routers.is_some() || self.tags.is_some()
    }

    /// The ids and globs under `routers`, or `None` if the document has `tags`.
    pub fn router_patterns(&self) -> Option<Vec<String>> {
        self.tags.is_none().then(|| {
            self.routers
                .iter()
                .flatten()
                .map(|(pattern, _)| pattern.to_string())
                .collect()
        })
    }

    pub fn applies_to(&self, router: &Subject) -> bool {
        self.picks(&router.id, &router.tags)
    }

    /// Whether it applies to `router`, and to no other of routers.yaml.
    pub fn is_only_for(&self, router: &Subject) -> bool {
        let mut others = router
            .inventory
            .members()
            .filter(|(id, _)| *id != router.id);
        self.applies_to(router) && !others.any(|(id, tags)| self.picks(id, tags))
    }

    fn picks(&self, id: &str, tags: &[String]) -> bool {
        let mut patterns = self.routers.iter().flatten();
        let mut wanted = self.tags.iter().flatten();
        !self.names_routers()
            || patterns.any(|(pattern, _)| pattern.matches(id))
            || wanted.any(|(tag, _)| tags.iter().any(|own| own == tag))
    }

    /// A mistyped name would take the file from its router, and another file's `prune` would then remove its rows.
    pub fn unmatched_names(&self, routers: &[Subject]) -> Vec<Error> {
        let remedy = "Correct it or remove it. If the file is for other routers, leave it out of this run's paths.";
        let mut problems = Vec::new();
        for (pattern, place) in self.routers.iter().flatten() {
            if !routers.iter().any(|router| pattern.matches(&router.id)) {
                let message = format!(
                    "no router in routers.yaml matches `{}`",
                    Printable(&pattern.to_string())
                );
                problems.push(Error::new(Code::UnknownRouter, message, remedy).at(place));
            }
        }
        let known_tags = || {
            routers
                .iter()
                .flat_map(|router| &router.tags)
                .map(String::as_str)
        };
        for (tag, place) in self.tags.iter().flatten() {
            if !known_tags().any(|known| known == tag) {
                let message = format!("no router in routers.yaml has the tag `{}`", Printable(tag));
                problems.push(
                    Error::new(
                        Code::UnknownRouter,
                        message,
                        suggest(tag, known_tags(), remedy),
                    )
                    .at(place),
                );
            }
        }
        problems
    }
}

/// Whether a top-level key shows that a file is meant as state. Data may well have `tags` or `routers`.
pub fn is_state_key(key: &str) -> bool {
    key.starts_with('/')
        || (FILE_KEYS.contains(&key) && !["routers", "tags", "prune"].contains(&key))
}

impl Reader {
    pub fn documents(&mut self, nodes: &[Node], folder: &Path) -> Vec<Document> {
        let documents: Vec<_> = nodes
            .iter()
            .map(|node| self.document(node, folder.to_owned()))
            .collect();
        for (node, [this, next]) in nodes.iter().zip(documents.array_windows()) {
            // Written as front matter, they would leave the menus to every router.
            if this.names_routers()
                && !this.declares_anything()
                && this.vars.is_empty()
                && !next.names_routers()
            {
                let message = "`routers` and `tags` do not reach past the `---` that follows";
                self.problems.push(invalid(
                    &node.place,
                    message,
                    "Remove that line, or name the routers again below it.",
                ));
            } else if this.condition.is_some() && !this.declares_anything() && this.vars.is_empty()
            {
                self.problems.push(invalid(
                    &node.place,
                    "`$if` does not reach past the `---` that follows",
                    "Remove that line, or put the `$if` below it.",
                ));
            }
        }
        documents
    }

    fn document(&mut self, node: &Node, folder: PathBuf) -> Document {
        let mut document = Document {
            folder,
            offset: node.place.bytes().start,
            is_inline: self.compiler.is_inline,
            ..Document::default()
        };
        let Some(entries) = node.as_map() else {
            let message = format!("a state is a mapping of menus, not {}", node.kind());
            let remedy =
                "Start with a menu, as in `/ip/address:`. `mikromcp import` converts an export.";
            self.problems.push(invalid(&node.place, message, remedy));
            return document;
        };
        let prune = entries
            .iter()
            .find(|entry| entry.key == "prune")
            .and_then(|entry| self.prune(entry));
        let prune = prune.or(self.compiler.is_inline.then_some(false));
        document.prune = prune;
        for entry in entries {
            match entry.key.as_str() {
                "routers" => {
                    let names = self.names(entry).into_iter();
                    document.routers = Some(
                        names
                            .map(|(id, place)| (WildMatch::new(&id), place))
                            .collect(),
                    );
                }
                "tags" => document.tags = Some(self.names(entry)),
                "vars" => document.vars = self.vars(entry),
                "$if" => document.condition = self.computed(entry),
                "own" => document.own = self.own(entry),
                "params" => document.params = Some(self.params(entry)),
                "use" => document.uses = self.uses(entry, document.blocks.len()),
                "expect" => document.expect = self.expectations(entry),
                "checks" => document.checks = self.checks(entry),
                "prune" | "$schema" => {}
                // A place for anchors.
                key if key.starts_with("x-") => {}
                key if key.starts_with('/') => document.blocks.extend(self.block(entry, prune)),
                _ => self.problems.push(unknown_file_key(entry)),
            }
        }
        let is_beyond_catalog = entries
            .iter()
            .any(|entry| entry.key == BEYOND_CATALOG && flag(entry).unwrap_or(false));
        for block in &mut document.blocks {
            block.is_beyond_catalog = is_beyond_catalog;
        }
        document
    }

    fn prune(&mut self, entry: &Entry) -> Option<bool> {
        let prune = self.keep(flag(entry))?;
        let allowed = if prune {
            self.compiler.allow_outside("prune: true")
        } else {
            Ok(())
        };
        let explain = |error: Error| {
            invalid(
                &entry.place,
                &error.message,
                "Mark each row to remove with `$absent: true`.",
            )
        };
        Some(self.keep(allowed.map_err(explain)).is_some() && prune)
    }

    fn names(&mut self, entry: &Entry) -> Vec<(Name, Span)> {
        let name = |node: &Node| match node.as_str() {
            Some(name) if !name.contains([',', '$']) && !name.starts_with('!') => {
                Ok((name.into(), node.place.clone()))
            }
            Some(_) => Err(invalid(
                &node.place,
                "this is not one plain name",
                "Write a list of names, as in `[a, b]`.",
            )),
            None => Err(misshapen(
                entry,
                "a list of names",
                "Write it as in `[a, b]`.",
            )),
        };
        entry
            .node
            .one_or_many()
            .iter()
            .filter_map(|node| self.keep(name(node)))
            .collect()
    }

    pub(super) fn vars(&mut self, entry: &Entry) -> Vec<(Name, Tree)> {
        let vars = entry
            .node
            .as_map()
            .ok_or_else(|| misshapen(entry, "a mapping", "Write it as in `{lan: 10.0.0}`."));
        let vars = self.keep(vars).unwrap_or_default().iter();
        vars.filter_map(|var| {
            let tree = match var.node.value {
                _ if ["router", "item", "vars"].contains(&var.key.as_str()) => Err(invalid(
                    &var.place,
                    format!("the name `{}` is taken", var.key),
                    "Choose another.",
                )),
                Value::Bare => Err(invalid(
                    &var.place,
                    "this var has nothing after it",
                    "Give it a value, or `null`.",
                )),
                _ => Tree::parse(&var.node, &mut self.compiler),
            };
            Some((var.key.clone(), self.keep(tree)?))
        })
        .collect()
    }

    fn block(&mut self, entry: &Entry, prune: Option<bool>) -> Option<BlockForm> {
        let path = menu_path(&entry.key);
        if !is_menu_path(&path) {
            let remedy = suggest(
                &path,
                catalog::paths(),
                "Write it as in `/ip/firewall/filter`.",
            );
            let message = format!("`{}` is not a menu path", Printable(&entry.key));
            return self.keep(Err(
                Error::new(Code::UnknownMenu, message, remedy).at(&entry.place)
            ));
        }
        let has_rows = entry.node.as_list().is_some() || entry.node.get("rows").is_some();
        let is_settings = match catalog::menu(&path) {
            Some(menu) if menu.as_settings().is_none() => menu.kind == Kind::Settings,
            // Only the router can say which shape is right.
            _ => !has_rows,
        };
        let mut block = BlockForm {
            menu: menu_or_unknown(&path),
            place: entry.place.clone(),
            is_settings,
            is_beyond_catalog: false,
            condition: None,
            prune: if is_settings { None } else { prune },
            scope: None,
            ignore: Vec::new(),
            keep: Vec::new(),
            max_remove: None,
            rows: Vec::new(),
        };
        let problem = match &entry.node.value {
            Value::Map(_) if is_settings && !has_rows => {
                block.rows.push(self.row(&entry.node, &block.menu, true)?);
                return Some(block);
            }
            Value::Map(entries) if has_rows && !is_settings => {
                return self.long_form(block, entries);
            }
            Value::List(rows) if !is_settings => {
                block.rows = self.rows(rows, &block.menu);
                return Some(block);
            }
            Value::Bare => {
                let remedy = "Remove the line to leave the menu alone, or write `[]` for a list with no rows.";
                invalid(
                    &entry.place,
                    format!("`{path}` has nothing after it"),
                    remedy,
                )
            }
            _ if is_settings => {
                let remedy = "Write its fields straight under it, with no `-` and no `rows`.";
                invalid(
                    &entry.place,
                    format!("`{path}` is a mapping of settings"),
                    remedy,
                )
            }
            _ => {
                let remedy = "Start each row with `- `. Next to `prune`, `scope` or `ignore`, they go under `rows:`.";
                invalid(&entry.place, format!("`{path}` is a list of rows"), remedy)
            }
        };
        self.keep(Err(problem))
    }

    fn rows(&mut self, rows: &[Node], menu: &Menu) -> Vec<RowForm> {
        rows.iter()
            .filter_map(|row| self.row(row, menu, false))
            .collect()
    }

    fn long_form(&mut self, mut block: BlockForm, entries: &[Entry]) -> Option<BlockForm> {
        for entry in entries {
            match entry.key.as_str() {
                "prune" => block.prune = self.prune(entry),
                "scope" => block.scope = self.selector(&entry.node, entry, &block.menu),
                "ignore" => {
                    let selectors = entry.node.one_or_many().iter();
                    block.ignore = selectors
                        .filter_map(|node| self.selector(node, entry, &block.menu))
                        .collect();
                }
                "$if" => block.condition = self.computed(entry),
                "keep" => block.keep = self.kept_fields(entry),
                "max-remove" => block.max_remove = self.keep(max_remove(entry)),
                "rows" => {
                    let rows = entry
                        .node
                        .as_list()
                        .ok_or_else(|| misshapen(entry, "a list", "Write `[]` for no rows."));
                    block.rows = self
                        .keep(rows)
                        .map(|rows| self.rows(rows, &block.menu))
                        .unwrap_or_default();
                }
                _ => self.problems.push(unknown_key(entry, &BLOCK_KEYS)),
            }
        }
        Some(block)
    }
}

fn unknown_file_key(entry: &Entry) -> Error {
    let mut problem = unknown_key(entry, FILE_KEYS);
    if crate::base::words::closest(&entry.key, FILE_KEYS.iter().copied()).is_none() {
        let otherwise = format!(
            "Besides `{}`, keys are menus and start with `/`.",
            FILE_KEYS.join("`, `")
        );
        problem.remedy = suggest(&menu_path(&entry.key), catalog::paths(), otherwise);
    }
    problem
}

fn max_remove(entry: &Entry) -> Result<MaxRemove> {
    let text = entry.node.as_str().unwrap_or_default();
    let limit = match text.strip_suffix('%') {
        Some(percent) => percent
            .trim()
            .parse()
            .ok()
            .filter(|p| (0.0..=100.0).contains(p))
            .map(MaxRemove::Percent),
        None => text.parse().ok().map(MaxRemove::Rows),
    };
    limit.ok_or_else(|| {
        invalid(
            &entry.node.place,
            "`max-remove` is not a count or a percentage",
            "Write `20` or `50%`.",
        )
    })
}
