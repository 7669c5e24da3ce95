//! Adds a router to routers.yaml and its login to `.env`, leaving the rest of both as it was typed.

use std::path::{Path, PathBuf};

use crate::base::text::Printable;
use crate::config::{DotEnv, Environment, Login, RouterConfig, Routers};
use crate::error::{Code, Error, Hint, Result, Source};
use crate::files::{input, private};
use crate::yaml;

/// A routers.yaml that is about to gain a router.
pub struct RoutersFile {
    path: PathBuf,
    text: String,
    routers: Routers,
}

/// Empty if the file is not there. It is written back as UTF-8, however it was saved.
fn read(path: &Path) -> Result<String> {
    match path.try_exists() {
        Ok(false) => Ok(String::new()),
        _ => input::read_text(path),
    }
}

fn with_final_newline(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') {
        text.to_owned()
    } else {
        format!("{text}\n")
    }
}

/// `text` with the lines of `entry` after its last router.
fn inserted(text: &str, entry: &str) -> String {
    let parsed = yaml::parse(&Source::new("", text));
    let keys = parsed
        .documents
        .first()
        .and_then(yaml::Node::as_map)
        .unwrap_or_default();
    let mut from_routers = keys.iter().skip_while(|entry| entry.key != "routers");
    let (routers, next) = (from_routers.next(), from_routers.next());
    let first = routers.and_then(|routers| routers.node.as_map()?.first());
    let indent = " ".repeat(first.map_or(2, |first| first.place.column() - 1));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let entry: String = entry
        .lines()
        .map(|line| format!("{indent}{line}{newline}"))
        .collect();
    let Some(routers) = routers else {
        return format!("{}routers:{newline}{entry}", with_final_newline(text));
    };

    let (head, tail) = text.split_at(next.map_or(text.len(), |next| next.place.bytes().start));
    // Comments at the margin belong to what follows them.
    let trailing = head
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.starts_with('#') || line.trim().is_empty());
    let (head, comments) = head.split_at(head.len() - trailing.map(str::len).sum::<usize>());
    let (before, block) = head.split_at(routers.place.bytes().start.min(head.len()));
    let block = if first.is_none() {
        block.replacen(" {}", "", 1)
    } else {
        block.to_owned()
    };
    format!(
        "{before}{}{entry}{comments}{tail}",
        with_final_newline(&block)
    )
}

impl RoutersFile {
    pub fn open(path: &Path, environment: &Environment) -> Result<Self> {
        let text = read(path)?;
        let is_blank = text
            .lines()
            .all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let routers = if is_blank {
            Routers::default()
        } else {
            Routers::load(Some(path), environment)?
        };
        Ok(Self {
            path: path.into(),
            text,
            routers,
        })
    }

    pub fn check_free(&self, id: &str) -> Result<()> {
        if self.routers.get(id).is_err() {
            return Ok(());
        }
        let message = format!(
            "{} already has a router `{}`",
            self.path.display(),
            Printable(id)
        );
        Err(Error::hinted(
            Code::DuplicateRow,
            message,
            Hint::ChooseOtherId,
        ))
    }

    /// Writes both files, or neither if the result would not load.
    pub fn add(
        &self,
        router: &RouterConfig,

        login: &Login,
        environment: &Environment,
    ) -> Result<()> {
        let entry = serde_yaml::to_string(&serde_json::json!({&router.id: router.entry()}))
            .map_err(|cause| Error::internal(cause.to_string()))?;
        let text = inserted(&self.text, &entry);
        let loaded = Routers::parse(&Source::new("", &*text), Path::new(""), environment);
        let ids = self.routers.iter().chain([router]).map(|router| &router.id);
        if !loaded.is_ok_and(|loaded| loaded.iter().map(|router| &router.id).eq(ids)) {
            let message = format!(
                "{} is not laid out as a block that a router can be added to",
                self.path.display()
            );
            return Err(Error::hinted(
                Code::FileNotWritten,
                message,
                Hint::ChooseOtherConfig,
            ));
        }
        store_login(router, login, environment)?;
        let unwritable = |cause| Error::unwritable(&self.path, &cause);
        let permissions = self.path.metadata().map(|file| file.permissions());
        private::rewrite(&self.path, &text).map_err(unwritable)?;
        if let Ok(permissions) = permissions {
            std::fs::set_permissions(&self.path, permissions).map_err(unwritable)?;
        }
        Ok(())
    }
}

/// Variables that are already set, in the environment or the file, are not stored again.
fn store_login(router: &RouterConfig, login: &Login, environment: &Environment) -> Result<()> {
    let path = environment.dotenv_path();
    let mut file = DotEnv::read(&path)?;
    let mut is_changed = false;
    let names = router.credential_variables().into_iter().flatten();
    for (name, value) in names.zip([&login.user, &login.password]) {
        match environment.nonempty(&name) {
            Some(set) if set == value => {}
            Some(_) => {
                let message = format!("`{name}` is already set to something else");
                return Err(Error::hinted(
                    Code::InvalidConfig,
                    message,
                    Hint::ChooseOtherEnvPrefix,
                ));
            }
            None => {
                file.set(&name, value);
                is_changed = true;
            }
        }
    }
    if is_changed {
        private::rewrite(&path, file.text()).map_err(|cause| Error::unwritable(&path, &cause))?;
    }
    Ok(())
}
