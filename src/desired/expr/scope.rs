//! What the names in an expression stand for.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use minijinja::Value;

use super::compile::undefined;
use super::value::{Record, from_json};
use super::{Tree, fault};
use crate::desired::Subject;
use crate::desired::data::{Data, DataFiles, Format};
use crate::error::{Code, Error, Place, Result};
use crate::text::Printable;

/// The text that expressions may make for one router.
const BUDGET: usize = 256 << 20;
/// How many vars may lie between an expression and its values.
const MAX_VAR_DEPTH: usize = 16;

enum Var<'a> {
    OfRouter(&'a serde_json::Value),
    OfFile(&'a Tree, &'a Path),
}

/// What holds for all the expressions of one router.
pub struct Context<'a> {
    pub files: &'a DataFiles,
    router: Value,
    pub reads_router: Cell<bool>,
    /// Each is evaluated when first used, so that one can use another whatever their order.
    vars: HashMap<&'a str, (Var<'a>, OnceCell<Result<Value>>)>,
    depth: Cell<usize>,
    spent: Cell<usize>,
    read: RefCell<Vec<Arc<Data>>>,
}

impl<'a> Context<'a> {
    /// `vars` come in file order, each with the folder of its file.
    pub fn new(
        router: &'a Subject,
        vars: impl Iterator<Item = (&'a str, &'a Tree, &'a Path)>,
        files: &'a DataFiles,
    ) -> Self {
        let own =
            router.vars.as_object().into_iter().flatten().map(|(name, json)| (name.as_str(), Var::OfRouter(json)));
        let vars = vars.map(|(name, tree, folder)| (name, Var::OfFile(tree, folder))).chain(own);
        let facts = [
            ("id", Value::from(&router.id)),
            ("host", Value::from(&router.host)),
            ("tags", router.tags.iter().map(Value::from).collect::<Vec<_>>().into()),
            ("version", Value::from(&router.ros_version)),
        ];
        Self {
            files,
            router: Record::value(None, facts.map(|(name, value)| (name.into(), value))),
            vars: vars.map(|(name, var)| (name, (var, OnceCell::new()))).collect(),
            reads_router: Cell::new(false),
            depth: Cell::new(0),
            spent: Cell::new(0),
            read: RefCell::default(),
        }
    }

    pub(super) fn var(&self, name: &str, may_lack: bool) -> Result<Value> {
        let Some((var, known)) = self.vars.get(name) else {
            return if may_lack { Ok(Value::UNDEFINED) } else { Err(self.undefined(name)) };
        };
        if let Some(value) = known.get() {
            return value.clone();
        }
        if self.depth.get() == MAX_VAR_DEPTH {
            let message = format!("the var `{}` is defined in terms of itself", Printable(name));
            let remedy = format!("Break the circle. Vars can build on each other {MAX_VAR_DEPTH} deep.");
            return Err(fault(message, remedy));
        }
        self.depth.update(|depth| depth + 1);
        let value = match var {
            Var::OfRouter(json) => Ok(from_json(json)),
            Var::OfFile(tree, folder) => tree.value(&Scope { context: self, folder, item: None }),
        };
        self.depth.update(|depth| depth - 1);
        known.get_or_init(|| value).clone()
    }

    fn undefined(&self, name: &str) -> Error {
        let mut known: Vec<_> = self.vars.keys().chain(&["router", "item"]).map(|name| name.to_string()).collect();
        known.sort_unstable();
        undefined(format!("`{}` is undefined", Printable(name)), Some(name), "vars", &known)
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<()> {
        self.spent.update(|spent| spent.saturating_add(bytes));
        if self.spent.get() <= BUDGET {
            return Ok(());
        }
        let message = format!("expressions yield more than {} MiB of text for one router", BUDGET >> 20);
        Err(Error::new(Code::LimitExceeded, message, "Check the `$each` lists and the values that they repeat."))
    }

    /// Where an item of an `$each` was written, if that is known.
    pub fn place_of(&self, item: &Value) -> Option<Place> {
        match item.downcast_object_ref::<Record>() {
            Some(record) => record.place.clone(),
            None => self.read.borrow().iter().find_map(|data| data.place_of(item)),
        }
    }
}

/// The surroundings of one expression.
#[derive(Clone, Copy)]
pub struct Scope<'a, 'c> {
    pub context: &'a Context<'c>,
    /// That of the file, which the names of other files start from.
    pub folder: &'a Path,
    pub item: Option<&'a Value>,
}

impl Scope<'_, '_> {
    pub(super) fn lookup(&self, name: &str, may_lack: bool) -> Result<Value> {
        match (name, self.item) {
            ("router", _) => {
                self.context.reads_router.set(true);
                Ok(self.context.router.clone())
            }
            ("item", Some(item)) => Ok(item.clone()),
            ("item", None) if !may_lack => Err(fault("`item` is undefined", "It exists only in a row with `$each`.")),
            _ => self.context.var(name, may_lack),
        }
    }

    pub(super) fn read(&self, name: &str, format: Format) -> Result<Value> {
        let data = self.context.files.data(self.folder, name, format)?;
        let mut read = self.context.read.borrow_mut();
        if !read.iter().any(|known| Arc::ptr_eq(known, &data)) {
            read.push(Arc::clone(&data));
        }
        Ok(data.value.clone())
    }
}
