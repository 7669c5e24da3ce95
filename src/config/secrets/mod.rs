//! The `secrets:` of routers.yaml: commands that print secrets, such as `sops` or `pass`.
//!
//! A *source* is one such command, with a name. A *reference* is `source:key`. Only routers.yaml defines sources: a
//! state file chooses a key, and never a command. A command is run when a secret is first asked of it, and what it
//! printed is kept in memory for the rest of the run.

mod printed;
mod source;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::environment::Environment;
use super::reader::Item;
use crate::base::text::{Printable, Text};
use crate::error::{Code, Error, Result, suggest};
use source::{Origin, Source};

/// The sources of one routers.yaml. Clones share what the commands have printed.
#[derive(Debug, Clone, Default)]
pub struct SecretSources {
    by_name: IndexMap<String, Arc<Source>>,
    /// Where the routers' own logins come from.
    logins: HashSet<Origin>,
}

/// One secret of one source.
#[derive(Debug, Clone)]
pub struct SecretRef {
    source: Arc<Source>,
    key: String,
}

impl SecretSources {
    /// Commands run in `folder`, which is that of routers.yaml.
    pub(super) fn read(item: &Item<'_>, folder: &Path, environment: &Environment) -> Option<Self> {
        let environment = Arc::new(environment.clone());
        let by_name =
            item.named(|name, item| Source::read(name, item, folder, &environment).map(Arc::new))?;
        Some(Self {
            by_name,
            logins: HashSet::new(),
        })
    }

    /// Keeps these from every state, which could otherwise copy a router's password into a comment.
    pub(super) fn reserve<'a>(&mut self, logins: impl IntoIterator<Item = &'a SecretRef>) {
        self.logins
            .extend(logins.into_iter().map(SecretRef::origin));
    }

    /// What `source:key` stands for. Until its source is known, no message repeats it: it may be a pasted password.
    pub(super) fn reference(&self, typed: &str) -> Result<SecretRef> {
        let invalid =
            |message: &str, remedy: String| Error::new(Code::ValidationError, message, remedy);
        let Some((name, key)) = typed.split_once(':') else {
            let remedy =
                "Write the name of a source, a colon and a key, as in `sops:edge-01.pppoe`.";
            return Err(invalid("is not `source:key`", remedy.into()));
        };
        let Some(source) = self.by_name.get(name) else {
            let names: Vec<&str> = self.by_name.keys().map(String::as_str).collect();
            let otherwise = if names.is_empty() {
                "Add one under `secrets:` in routers.yaml.".to_owned()
            } else {
                format!("The sources are `{}`.", names.join("`, `"))
            };
            let remedy = suggest(name, names, otherwise);
            return Err(invalid("names no source that routers.yaml has", remedy));
        };
        source
            .check_key(key)
            .map_err(|remedy| invalid("has a key that its source cannot take", remedy.into()))?;
        Ok(SecretRef {
            source: Arc::clone(source),
            key: key.to_owned(),
        })
    }

    pub(super) fn has(&self, source: &str) -> bool {
        self.by_name.contains_key(source)
    }

    /// The secret `member` of the entry `path`, such as the password of a `vaultPath`.
    pub(super) fn member(&self, source: &str, path: &str, member: &str) -> Result<SecretRef> {
        let joint = self
            .by_name
            .get(source)
            .map_or('/', |source| source.joint());
        self.reference(&format!("{source}:{path}{joint}{member}"))
    }

    /// A secret for a state. One that the source does not have is `None` if it `is_optional`, and otherwise an error.
    pub(crate) fn for_state(&self, typed: &str, is_optional: bool) -> Result<Option<Text>> {
        let reference = self.reference(typed).map_err(|mut error| {
            error.message = format!("the reference to a secret {}", error.message);
            error
        })?;
        if self.logins.contains(&reference.origin()) {
            return Err(Error::new(
                Code::ValidationError,
                format!("`{reference}` is a part of a router's credentials"),
                "A state cannot read those. Keep this secret under another key.",
            ));
        }
        match reference.look_up()? {
            None if !is_optional => Err(reference.absence()),
            found => Ok(found),
        }
    }

    /// Starts a new run: each command is asked again.
    pub(crate) fn forget(&self) {
        for source in self.by_name.values() {
            source.forget();
        }
    }
}

impl SecretRef {
    fn origin(&self) -> Origin {
        self.source.origin(&self.key)
    }

    fn error(&self, what: &str, remedy: &str) -> Error {
        let message = format!(
            "the secret source `{}` gave nothing for the key `{}`: {what}",
            self.source.name,
            Printable(&self.key)
        );
        Error::new(Code::MissingSecret, message, remedy)
            .with("secretSource", &self.source.name)
            .with("secretKey", &self.key)
    }

    fn absence(&self) -> Error {
        self.error(self.source.absence(), "Store it there, or correct the key.")
    }

    /// `None` if the source works, but has no such secret or an empty one.
    fn look_up(&self) -> Result<Option<Text>> {
        self.source
            .look_up(&self.key)
            .map_err(|fault| self.error(&fault.what, &fault.remedy))
    }

    /// The secret, which must be there.
    pub(super) fn value(&self) -> Result<Text> {
        self.look_up()?.ok_or_else(|| self.absence())
    }
}

impl fmt::Display for SecretRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, Printable(&self.key))
    }
}
