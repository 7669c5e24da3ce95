//! What the names in an expression stand for.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use minijinja::Value;
use minijinja::value::{Enumerator, Object};

use super::budget::{Budget, Limits};
use super::fault::{fault, undefined};
use super::opaque;
use super::secret::Secrets;
use super::value::{List, Record, check_depth, from_json};
use super::vars::Vars;
use crate::base::text::Printable;
use crate::desired::Subject;
use crate::desired::load::data::{Data, DataFiles, Format};
use crate::error::{Error, Result, Span};

/// `router`. It notes what was asked of it, since the version is worth a request to the router only if it is used.
#[derive(Debug)]
struct Router {
    id: Value,
    host: Value,
    tags: Value,
    version: Value,
    was_asked_version: AtomicBool,
    was_asked_identity: AtomicBool,
}

impl Object for Router {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (value, was_asked) = match key.as_str()? {
            "id" => (&self.id, &self.was_asked_identity),
            "host" => (&self.host, &self.was_asked_identity),
            "tags" => (&self.tags, &self.was_asked_identity),
            "version" => (&self.version, &self.was_asked_version),
            _ => return None,
        };
        was_asked.store(true, Ordering::Relaxed);
        Some(value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(&["id", "host", "tags", "version"])
    }
}

/// Something that has a value in a scope, such as the data that a file gives to a var.
pub trait Evaluate {
    fn evaluate(&self, scope: &Scope) -> Result<Value>;
}

/// Where a var comes from.
enum Definition<'a> {
    OfRouter(&'a serde_json::Value),
    /// With the folder of its file.
    OfFile(&'a dyn Evaluate, &'a Path),
}

/// What holds for all the expressions of one router.
pub struct Context<'a> {
    pub files: &'a DataFiles,
    pub budget: Budget,
    pub(super) secrets: Secrets<'a>,
    router: Arc<Router>,
    vars: Vars<'a, Definition<'a>>,
    read: RefCell<Vec<Arc<Data>>>,
}

impl<'a> Context<'a> {
    /// `vars` come in file order, each with the folder of its file.
    pub fn new(
        router: &'a Subject,
        vars: impl Iterator<Item = (&'a str, &'a dyn Evaluate, &'a Path)>,
        files: &'a DataFiles,
        secrets: Secrets<'a>,
        limits: Limits,
    ) -> Self {
        let of_files = vars.map(|(name, tree, folder)| (name, Definition::OfFile(tree, folder)));
        let own = router.vars.as_object().into_iter().flatten();
        let own = own.map(|(name, json)| (name.as_str(), Definition::OfRouter(json)));
        Self {
            files,
            budget: Budget::new(limits),
            secrets,
            router: Arc::new(Router {
                id: Value::from(&router.id),
                host: Value::from(&router.host),
                tags: List::value(router.tags.iter().map(Value::from).collect()),
                version: opaque::version(&router.ros_version),
                was_asked_version: AtomicBool::new(false),
                was_asked_identity: AtomicBool::new(false),
            }),
            vars: Vars::new(of_files.chain(own)),
            read: RefCell::default(),
        }
    }

    /// Whether an expression has used the router's id, host or tags.
    pub fn reads_router(&self) -> bool {
        self.router.was_asked_identity.load(Ordering::Relaxed)
    }

    pub fn reads_version(&self) -> bool {
        self.router.was_asked_version.load(Ordering::Relaxed)
    }

    pub(super) fn var(&self, name: &str, may_lack: bool) -> Result<Value> {
        match self.vars.get(name, &|definition| self.compute(definition)) {
            Some(outcome) => outcome,
            None if may_lack => Ok(Value::UNDEFINED),
            None => Err(self.undefined(name)),
        }
    }

    fn compute(&self, definition: &Definition) -> Result<Value> {
        match definition {
            Definition::OfRouter(json) => Ok(from_json(json)),
            Definition::OfFile(data, folder) => check_depth(data.evaluate(&Scope {
                context: self,
                folder,
                item: None,
            })?),
        }
    }

    fn undefined(&self, name: &str) -> Error {
        let mut known: Vec<_> = self
            .vars
            .names()
            .chain(["router", "item"])
            .map(str::to_owned)
            .collect();
        known.sort_unstable();
        undefined(
            format!("`{}` is undefined", Printable(name)),
            Some(name),
            "vars",
            &known,
        )
    }

    /// Where an item of an `$each` was written, if that is known.
    pub fn place_of(&self, item: &Value) -> Option<Span> {
        match item.downcast_object_ref::<Record>() {
            Some(record) => record.place.clone(),
            None => self
                .read
                .borrow()
                .iter()
                .find_map(|data| data.place_of(item)),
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
    pub fn budget(&self) -> &Budget {
        &self.context.budget
    }

    pub(super) fn lookup(&self, name: &str, may_lack: bool) -> Result<Value> {
        match (name, self.item) {
            ("router", _) => Ok(Value::from_dyn_object(Arc::clone(&self.context.router))),
            ("item", Some(item)) => Ok(item.clone()),
            ("item", None) if !may_lack => Err(fault(
                "`item` is undefined",
                "It exists only in a row with `$each`.",
            )),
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
