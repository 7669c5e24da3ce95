//! Where a router's login comes from: the `credentials` of its entry in routers.yaml.

use std::fmt;

use super::environment::Environment;
use super::reader::{Item, Record};
use super::secrets::{SecretRef, SecretSources};
use crate::base::text::{HIDDEN, Printable};
use crate::error::{Code, Error, Result};

/// The name of the source that `source: vault` asks.
const VAULT: &str = "vault";

/// Where a router's login comes from.
#[derive(Debug, Clone)]
pub enum Credentials {
    /// The variables `PREFIX_USER` and `PREFIX_PASS`.
    Env {
        /// The `envPrefix` of routers.yaml.
        prefix: Option<String>,
    },
    /// The secret sources of routers.yaml.
    Secret {
        /// The user.
        user: User,
        /// Its password.
        password: SecretRef,
    },
    /// `source: vault` where no secret source has that name. It loads, and is refused on use.
    Vault,
}

/// The user of a login whose password a secret source has.
#[derive(Debug, Clone)]
pub enum User {
    /// As routers.yaml names it.
    Named(String),
    /// The source has that too.
    Secret(SecretRef),
}

impl Default for Credentials {
    fn default() -> Self {
        Self::Env { prefix: None }
    }
}

/// A RouterOS account. `Debug` hides the password.
#[derive(Clone)]
pub struct Login {
    /// Its name in `/user`.
    pub user: String,
    /// In the clear.
    pub password: String,
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login")
            .field("user", &self.user)
            .field("password", &HIDDEN)
            .finish()
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Env,
    Secret,
    Vault,
}

/// Reads the references of one router. In them, `{id}` stands for its id, so that `defaults` can serve a fleet.
struct References<'a> {
    router_id: &'a str,
    sources: &'a SecretSources,
}

fn noted(item: &Item<'_>, reference: Result<SecretRef>) -> Option<SecretRef> {
    reference.map_or_else(
        |error| item.fault(&error.message, error.remedy.clone()),
        Some,
    )
}

impl References<'_> {
    fn text(&self, item: &Item<'_>) -> Option<String> {
        Some(item.text()?.replace("{id}", self.router_id))
    }

    fn password(&self, item: &Item<'_>) -> Option<SecretRef> {
        noted(item, self.sources.reference(&self.text(item)?))
    }

    /// No RouterOS user has a colon in its name.
    fn user(&self, item: &Item<'_>) -> Option<User> {
        let text = self.text(item)?;
        if text.contains(':') {
            noted(item, self.sources.reference(&text)).map(User::Secret)
        } else {
            Some(User::Named(text))
        }
    }

    fn named_secrets(&self, keys: &Record<'_>) -> Option<Credentials> {
        let user = keys.required("user", "automation", |item| self.user(item));
        let password = keys.required("password", "\"sops:edge-01.password\"", |item| {
            self.password(item)
        });
        Some(Credentials::Secret {
            user: user?,
            password: password?,
        })
    }

    /// The members `username` and `password` of the entry at `vaultPath`, unless `user` or `password` say otherwise.
    fn vault_entry(&self, keys: &Record<'_>) -> Option<Credentials> {
        let member = |name: &str| {
            keys.required("vaultPath", "secret/routers/edge-01", |item| {
                noted(item, self.sources.member(VAULT, &self.text(item)?, name))
            })
        };
        let user = keys.optional("user", |item| self.user(item));
        let user = user.or_else(|| member("username").map(User::Secret));
        let password = keys.optional("password", |item| self.password(item));
        let password = password.or_else(|| member("password"));
        Some(Credentials::Secret {
            user: user?,
            password: password?,
        })
    }
}

impl Credentials {
    pub(super) fn read(item: &Item<'_>, router_id: &str, sources: &SecretSources) -> Option<Self> {
        let keys = item.record(&["source", "envPrefix", "user", "password", "vaultPath"])?;
        let prefix = keys.optional("envPrefix", Item::string);
        keys.optional("vaultPath", Item::text);
        let kinds = [
            ("env", Kind::Env),
            ("secret", Kind::Secret),
            (VAULT, Kind::Vault),
        ];
        let references = References { router_id, sources };
        match keys.required("source", "env", |source| source.choice(&kinds))? {
            Kind::Env => {
                for key in ["user", "password"] {
                    let remedy = "With `source: env`, the login is in the variables of `envPrefix`. No password goes into this file.";
                    keys.optional(key, |item| {
                        item.fault::<()>("needs `source: secret`", remedy)
                    });
                }
                Some(Self::Env { prefix })
            }
            Kind::Secret => references.named_secrets(&keys),
            Kind::Vault if sources.has(VAULT) => references.vault_entry(&keys),
            Kind::Vault => Some(Self::Vault),
        }
    }

    /// The variables that hold the user and the password.
    pub(super) fn variables(&self) -> Option<[String; 2]> {
        match self {
            Self::Env {
                prefix: Some(prefix),
            } => Some([format!("{prefix}_USER"), format!("{prefix}_PASS")]),
            _ => None,
        }
    }

    pub(super) fn references(&self) -> Vec<&SecretRef> {
        match self {
            Self::Secret {
                user: User::Secret(user),
                password,
            } => vec![user, password],
            Self::Secret { password, .. } => vec![password],
            Self::Env { .. } | Self::Vault => Vec::new(),
        }
    }

    pub(super) fn login(&self, router_id: &str, environment: &Environment) -> Result<Login> {
        let id = Printable(router_id);
        match (self, self.variables()) {
            (_, Some(variables)) => from_variables(variables, id, environment),
            (Self::Secret { user, password }, _) => {
                from_secrets(user, password).map_err(|mut error| {
                    error.code = Code::MissingCredentials;
                    error.message = format!(
                        "the credentials of router `{id}` are not known: {}",
                        error.message
                    );
                    error
                })
            }
            (Self::Env { .. }, None) => Err(Error::new(
                Code::MissingEnvPrefix,
                format!("the credentials of router `{id}` have no `envPrefix`"),
                "Add `envPrefix: NAME` to them in routers.yaml, and set `NAME_USER` and `NAME_PASS`.",
            )),
            (Self::Vault, _) => Err(Error::new(
                Code::VaultNotSupported,
                format!(
                    "router `{id}` takes its credentials from Vault, but routers.yaml has no secret source `vault`"
                ),
                "Add `secrets: {vault: {command: [vault, kv, get, -format=json, -field=data, \"{key}\"], format: json}}`.",
            )),
        }
    }
}

fn from_secrets(user: &User, password: &SecretRef) -> Result<Login> {
    let user = match user {
        User::Named(name) => name.clone(),
        User::Secret(reference) => reference.value()?.lossy().into_owned(),
    };
    let password = password.value()?.lossy().into_owned();
    Ok(Login { user, password })
}

fn from_variables(
    [user_variable, password_variable]: [String; 2],
    id: Printable<'_>,
    environment: &Environment,
) -> Result<Login> {
    let user = environment.nonempty(&user_variable);
    // A router comes from the factory with an empty password.
    let password = environment.var(&password_variable);
    if let (Some(user), Some(password)) = (user, password) {
        return Ok(Login {
            user: user.into(),
            password: password.into(),
        });
    }
    let mut missing = Vec::new();
    if user.is_none() {
        missing.push(user_variable);
    }
    if password.is_none() {
        missing.push(password_variable);
    }
    let names = missing.join("` and `");
    let remedy = format!(
        "Set `{}` in the environment or in `~/.mikromcp/.env`.",
        Printable(&names)
    );
    let message = format!("the credentials of router `{id}` are not set");
    Err(Error::new(Code::MissingCredentials, message, remedy).with("missing", missing))
}
