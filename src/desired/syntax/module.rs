//! Reads the `params` of a module, and the `use` of a file.
//!
//! A *module* is a file with `params`. A *use* is one item under a file's `use`: it names a module, and gives it
//! *arguments* under `with`. `load::modules` then *links* each use to the module that it names.

use std::sync::OnceLock;

use super::document::{Arguments, Module, Param, Use};
use super::reader::{Reader, invalid, misshapen, unknown_key};
use crate::base::text::{Name, Printable};
use crate::desired::expr::{OPEN, Tree};
use crate::error::{Error, Result, Span, suggest};
use crate::yaml::{Entry, Node, Value};

pub const USE_KEYS: [&str; 4] = ["module", "each", "with", "$if"];

impl Module {
    pub fn params(&self) -> impl Iterator<Item = &Param> {
        let declared = self.documents.iter().flat_map(|document| &document.params);
        declared.flatten()
    }

    /// Refuses arguments that it has no parameter for, and the lack of a required one.
    pub fn check_arguments(&self, given: &[(&str, &Span)], use_place: &Span) -> Result<()> {
        let file = Printable(self.source.name());
        let names: Vec<&str> = self.params().map(|param| param.name.as_str()).collect();
        let mut problems = Vec::new();
        for (name, place) in given {
            if names.contains(name) {
                continue;
            }
            let otherwise = if names.is_empty() {
                "It takes none.".to_owned()
            } else {
                format!("It takes `{}`.", names.join("`, `"))
            };
            problems.push(invalid(
                place,
                format!("the module {file} has no parameter `{}`", Printable(name)),
                suggest(name, names.iter().copied(), otherwise),
            ));
        }
        for param in self.params() {
            let is_given = given.iter().any(|(name, _)| param.name == *name);
            if param.default.is_none() && !is_given {
                let name = Printable(&param.name);
                problems.push(invalid(
                    use_place,
                    format!("the module {file} needs the parameter `{name}`"),
                    format!("Give it under `with`, as in `with: {{{name}: ...}}`."),
                ));
            }
        }
        Error::all(problems)
    }
}

impl Reader {
    pub(super) fn params(&mut self, entry: &Entry) -> Vec<Param> {
        self.refuse_inline(entry);
        let mut params = Vec::new();
        for (name, tree) in self.vars(entry) {
            let typed = entry.node.get(&name).map(|node| &node.value);
            let is_required = matches!(typed, Some(Value::Null));
            params.push(Param {
                name,
                default: if is_required { None } else { Some(tree) },
            });
        }
        params
    }

    pub(super) fn uses(&mut self, entry: &Entry, blocks_above: usize) -> Vec<Use> {
        if self.refuse_inline(entry) {
            return Vec::new();
        }
        let Some(items) = entry.node.as_list() else {
            let remedy = "Start each with `- module: FILE`.";
            self.problems
                .push(misshapen(entry, "a list of modules", remedy));
            return Vec::new();
        };
        let mut uses = Vec::new();
        for item in items {
            uses.extend(self.one_use(item, blocks_above));
        }
        uses
    }

    fn one_use(&mut self, node: &Node, blocks_above: usize) -> Option<Use> {
        let known_problems = self.problems.len();
        let (mut each, mut condition) = (None, None);
        let mut arguments = Arguments::Named(Vec::new());
        for entry in node.as_map().unwrap_or_default() {
            match entry.key.as_str() {
                "module" => {}
                "each" => each = Some((entry.node.place.clone(), self.computed(entry)?)),
                "$if" => condition = self.computed(entry),
                "with" => arguments = self.with(entry)?,
                _ => self.problems.push(unknown_key(entry, &USE_KEYS)),
            }
        }
        let (path, place) = self.keep(module_path(node))?;
        if self.problems.len() > known_problems {
            return None;
        }
        Some(Use {
            path,
            place,
            blocks_above,
            each,
            condition,
            arguments,
            module: OnceLock::new(),
        })
    }

    fn with(&mut self, entry: &Entry) -> Option<Arguments> {
        self.keep(entry.node.check_filled())?;
        match &entry.node.value {
            Value::Map(entries) => {
                let mut named = Vec::new();
                for Entry { key, place, node } in entries {
                    let tree = Tree::parse(node, &mut self.compiler);
                    named.push((key.clone(), place.clone(), self.keep(tree)?));
                }
                Some(Arguments::Named(named))
            }
            Value::Scalar(_) => {
                let tree = self.computed(entry)?;
                Some(Arguments::Computed(entry.node.place.clone(), tree))
            }
            _ => {
                let remedy = "Write it as in `{name: guest, id: 20}`.";
                self.keep(Err(misshapen(entry, "a mapping of parameters", remedy)))
            }
        }
    }
}

fn module_path(item: &Node) -> Result<(Name, Span)> {
    let named = item.get("module");
    match named.and_then(|node| Some((node.as_str()?, &node.place))) {
        Some((path, place)) if path.contains(OPEN) => Err(invalid(
            place,
            "the path of a module cannot be computed",
            "List each module, and choose between them with `$if`.",
        )),
        Some((path, place)) => Ok((path.into(), place.clone())),
        None => Err(invalid(
            &item.place,
            "this item of `use` names no module",
            "Write it as in `- module: modules/vlan.yaml`.",
        )),
    }
}
