//! What the names in an expression stand for.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use minijinja::Value;
use minijinja::value::{Enumerator, Object};

use super::budget::{Budget, Limits};
use super::fault::{fault, undefined};
use super::inventory::Inventory;
use super::opaque;
use super::secret::Secrets;
use super::value::{List, Record, check_depth, from_json};
use super::vars::Vars;
use crate::base::text::{Printable, Text};
use crate::desired::Subject;
use crate::desired::load::data::{Data, DataFiles, Format};
use crate::error::{Code, Error, Result, Source, Span};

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
#[derive(Clone)]
pub enum Definition<'a> {
    OfRouter(&'a serde_json::Value),
    /// With the folder of its file.
    OfFile(&'a dyn Evaluate, &'a Path),
    /// What a `use` gives to a parameter.
    Argument(Value),
}

/// The vars that an expression can name: those of a router's files, or those of one use of a module.
pub struct Namespace<'a> {
    vars: Vars<'a, Definition<'a>>,
    /// For a module, its file as this use reaches it.
    module: Option<Arc<Source>>,
}

impl<'a> Namespace<'a> {
    /// Of two definitions with one name, the later wins.
    pub fn new(definitions: Vec<(&'a str, Definition<'a>)>, module: Option<Arc<Source>>) -> Self {
        Self {
            vars: Vars::new(definitions.into_iter()),
            module,
        }
    }

    fn undefined(&self, name: &str) -> Error {
        let mut known: Vec<_> = self
            .vars
            .names()
            .chain(["router", "routers", "item"])
            .map(str::to_owned)
            .collect();
        known.sort_unstable();
        let mut message = format!("`{}` is undefined", Printable(name));
        if self.module.is_some() {
            message += " in this module, which sees only its own `params` and `vars`";
        }
        undefined(message, Some(name), "vars", &known)
    }
}

/// What holds for all the expressions of one router.
pub struct Context<'a> {
    pub files: &'a DataFiles,
    pub budget: Budget,
    pub secrets: Secrets<'a>,
    router: Arc<Router>,
    /// `None` for an inline state, whose caller may not be allowed to know of other routers.
    inventory: Option<&'a Inventory>,
    read: RefCell<Vec<Arc<Data>>>,
    texts_read: Cell<usize>,
}

impl<'a> Context<'a> {
    pub fn is_inline(&self) -> bool {
        self.inventory.is_none()
    }

    pub fn new(
        router: &'a Subject,
        files: &'a DataFiles,
        secrets: Secrets<'a>,
        is_inline: bool,
    ) -> Self {
        let (limits, inventory) = if is_inline {
            (Limits::INLINE, None)
        } else {
            (Limits::OF_FILES, Some(&router.inventory))
        };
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
            inventory,
            read: RefCell::default(),
            texts_read: Cell::new(0),
        }
    }

    /// Whether an expression has used the router's id, host or tags.
    pub fn reads_router(&self) -> bool {
        self.router.was_asked_identity.load(Ordering::Relaxed)
    }

    pub fn reads_version(&self) -> bool {
        self.router.was_asked_version.load(Ordering::Relaxed)
    }

    /// How often `text()` has been called.
    pub fn texts_read(&self) -> usize {
        self.texts_read.get()
    }

    /// Whether `text()` has returned just this.
    pub fn has_read_text(&self, text: &Text) -> bool {
        let read = self.read.borrow();
        read.iter()
            .any(|data| data.value.as_str().is_some_and(|whole| text == whole))
    }

    fn routers(&self) -> Result<Value> {
        match self.inventory {
            Some(inventory) => Ok(inventory.value()),
            None => Err(Error::new(
                Code::ValidationError,
                "an inline state cannot use `routers`",
                "Give the value itself, or keep the state in a file.",
            )),
        }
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
    pub vars: &'a Namespace<'c>,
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
                "It exists only in a row with `$each`, and in the `with` of a `use` that has `each`.",
            )),
            // A var of that name wins, since files could have one before the inventory was offered.
            ("routers", _) if !self.vars.vars.has(name) => self.context.routers(),
            _ => self.var(name, may_lack),
        }
    }

    pub(super) fn var(&self, name: &str, may_lack: bool) -> Result<Value> {
        let compute = |definition: &Definition| self.compute(definition);
        match self.vars.vars.get(name, &compute) {
            Some(outcome) => outcome,
            None if may_lack => Ok(Value::UNDEFINED),
            None => Err(self.vars.undefined(name)),
        }
    }

    fn compute(&self, definition: &Definition) -> Result<Value> {
        match definition {
            Definition::OfRouter(json) => Ok(from_json(json)),
            Definition::OfFile(data, folder) => check_depth(data.evaluate(&Scope {
                folder,
                item: None,
                ..*self
            })?),
            Definition::Argument(value) => check_depth(value.clone()),
        }
    }

    /// `place` as it is reached from here. In a module, it also names the `use` that led there.
    pub fn place(&self, place: &Span) -> Span {
        match &self.vars.module {
            Some(module) => module.reach(place),
            None => place.clone(),
        }
    }

    pub(super) fn read(&self, name: &str, format: Format) -> Result<Value> {
        let data = self.context.files.data(self.folder, name, format)?;
        if format == Format::Text {
            self.context.texts_read.update(|count| count + 1);
        }
        let mut read = self.context.read.borrow_mut();
        if !read.iter().any(|known| Arc::ptr_eq(known, &data)) {
            read.push(Arc::clone(&data));
        }
        Ok(data.value.clone())
    }
}
