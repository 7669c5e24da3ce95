//! identities.yaml: who may call the MCP server, and what each may do.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::Environment;
use super::reader::{self, Item};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result, suggest};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Readonly,
    Operator,
    Admin,
    Superadmin,
}

/// In each list, empty means all.
#[derive(Debug, Clone)]
pub struct Identity {
    pub id: String,
    pub role: Role,
    pub allowed_routers: Vec<String>,
    pub allowed_tool_patterns: Vec<String>,
    pub allowed_menus: Vec<String>,
}

/// The whole name, in any case. Only `*` is special.
fn matches(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern).matches(name)
}

fn permits(patterns: &[String], name: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, name))
}

/// The menus whose rows a message may quote to its reader. By default, all.
#[derive(Debug, Clone, Default)]
pub struct ReadableMenus(Vec<String>);

impl ReadableMenus {
    pub(crate) fn has(&self, menu: &str) -> bool {
        permits(&self.0, menu)
    }

    pub(crate) fn is_limited(&self) -> bool {
        !self.0.is_empty()
    }

    /// `words` about the rows of `menu`, or only where to look if that is not readable.
    pub(crate) fn quote(&self, menu: &str, words: String) -> String {
        if self.has(menu) {
            words
        } else {
            format!("see {menu}, which you may not read")
        }
    }
}

impl Identity {
    pub(crate) fn readable_menus(&self) -> ReadableMenus {
        ReadableMenus(self.allowed_menus.clone())
    }

    /// Whoever started the process, and so has its credentials anyway.
    pub fn builtin() -> Self {
        Self {
            id: "superadmin-builtin".into(),
            role: Role::Superadmin,
            allowed_routers: Vec::new(),
            allowed_tool_patterns: Vec::new(),
            allowed_menus: Vec::new(),
        }
    }

    pub fn skips_confirmation(&self) -> bool {
        self.role >= Role::Admin
    }

    pub fn allows_router(&self, router: &str) -> bool {
        self.allowed_routers.is_empty()
            || self.allowed_routers.iter().any(|allowed| allowed == router)
    }

    pub fn allows_tool(&self, tool: &str) -> bool {
        permits(&self.allowed_tool_patterns, tool)
    }

    /// Whether a pattern other than `*` matches `tool`. Only an identity that names step tools is held to them.
    pub fn names_tool(&self, tool: &str) -> bool {
        self.allowed_tool_patterns
            .iter()
            .any(|pattern| pattern != "*" && matches(pattern, tool))
    }

    pub fn allows_menu(&self, menu: &str) -> bool {
        permits(&self.allowed_menus, menu)
    }

    pub fn check_router(&self, router: &str) -> Result<()> {
        if self.allows_router(router) {
            return Ok(());
        }
        let error = self.unlisted(
            Code::RouterNotAllowed,
            router,
            "allowedRouters",
            &self.allowed_routers,
        );
        Err(error.with("routerId", router))
    }

    pub fn check_tool(&self, tool: &str) -> Result<()> {
        if self.allows_tool(tool) {
            return Ok(());
        }
        let error = self.unlisted(
            Code::ToolNotAllowed,
            tool,
            "allowedToolPatterns",
            &self.allowed_tool_patterns,
        );
        Err(error.with("toolName", tool))
    }

    pub fn check_menu(&self, menu: &str) -> Result<()> {
        if self.allows_menu(menu) {
            return Ok(());
        }
        let error = self.unlisted(
            Code::MenuNotAllowed,
            menu,
            "allowedMenus",
            &self.allowed_menus,
        );
        Err(error.with("menu", menu))
    }

    pub fn check_write(&self) -> Result<()> {
        if self.role != Role::Readonly {
            return Ok(());
        }
        let message = format!(
            "identity `{}` is `readonly`: it may plan, but not write",
            Printable(&self.id)
        );
        let remedy = "Use an identity whose role is `operator` or higher.";
        Err(Error::new(Code::RoleNotAllowed, message, remedy).with("identityId", &self.id))
    }

    fn unlisted(&self, code: Code, name: &str, key: &str, allowed: &[String]) -> Error {
        let message = format!(
            "identity `{}` may not use `{}`",
            Printable(&self.id),
            Printable(name)
        );
        Error::new(
            code,
            message,
            format!("Keep to its `{key}`, or have them widened in identities.yaml."),
        )
        .with("identityId", &self.id)
        .with(key, allowed)
    }
}

#[derive(Clone, Default)]
pub struct Identities {
    /// With the bcrypt hash of each one's token.
    identities: IndexMap<String, (Identity, String)>,
}

impl Identities {
    pub fn load(environment: &Environment) -> Result<Self> {
        let source = reader::optional_file(&environment.identities_path())?;
        reader::document(&source, |file| {
            let file = file.record(&["identities"])?;
            let identities = file.required("identities", "{}", |all| all.named(identity))?;
            Some(Self { identities })
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Identity> {
        self.identities.values().map(|(identity, _)| identity)
    }

    pub fn is_empty(&self) -> bool {
        self.identities.is_empty()
    }

    /// Whose token this is. It blocks for one bcrypt hash per identity.
    pub fn authenticate(&self, token: &str) -> Option<&Identity> {
        let found = self
            .identities
            .values()
            .find(|(_, hash)| bcrypt::verify(token, hash).unwrap_or(false));
        found.map(|(identity, _)| identity)
    }

    /// Those whose hash is cut short or a placeholder. That is no fault in one that is used over stdio alone.
    pub fn without_token(&self) -> impl Iterator<Item = &Identity> {
        let unusable = self
            .identities
            .values()
            .filter(|(_, hash)| hash.parse::<bcrypt::HashParts>().is_err());
        unusable.map(|(identity, _)| identity)
    }

    /// Whom the server acts as over stdio, where there is no token.
    pub fn stdio(&self, environment: &Environment) -> Result<Identity> {
        let Some(id) = environment.stdio_identity() else {
            return Ok(Identity::builtin());
        };
        self.identities
            .get(id)
            .map(|(identity, _)| identity.clone())
            .ok_or_else(|| {
                let message = format!(
                    "`MIKROMCP_STDIO_IDENTITY` is `{}`, which is not an identity",
                    Printable(id)
                );
                let remedy = suggest(
                    id,
                    self.identities.keys().map(String::as_str),
                    "Add it to identities.yaml.",
                );
                Error::new(Code::StdioIdentityNotFound, message, remedy)
                    .with("stdioIdentityName", id)
            })
    }
}

/// Without the hashes.
impl fmt::Debug for Identities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

fn identity(id: &str, item: &Item<'_>) -> Option<(Identity, String)> {
    let keys = item.record(&[
        "token",
        "role",
        "allowedRouters",
        "allowedToolPatterns",
        "allowedMenus",
    ])?;
    let hash = keys.required("token", "\"$2b$12$...\"", |token| {
        let remedy = "Store the token's hash, not the token: the part after the colon from `htpasswd -nBC 12 x`.";
        token.parsed("a bcrypt hash", remedy, |hash| hash.starts_with("$2").then(|| hash.to_owned()))
    });
    let roles = [
        ("readonly", Role::Readonly),
        ("operator", Role::Operator),
        ("admin", Role::Admin),
        ("superadmin", Role::Superadmin),
    ];
    let role = keys.required("role", "operator", |role| role.choice(&roles));
    let identity = Identity {
        id: id.into(),
        allowed_routers: keys
            .optional("allowedRouters", Item::strings)
            .unwrap_or_default(),
        allowed_tool_patterns: keys
            .optional("allowedToolPatterns", Item::strings)
            .unwrap_or_default(),
        allowed_menus: keys
            .optional("allowedMenus", |menus| menus.list(menu_pattern))
            .unwrap_or_default(),
        role: role?,
    };
    Some((identity, hash?))
}

fn menu_pattern(item: &Item<'_>) -> Option<String> {
    item.parsed(
        "a menu",
        "Write a path, such as `/ip/dns/static` or `/ip/firewall/*`.",
        |menu| {
            menu.starts_with(['/', '*'])
                .then(|| menu.trim_end_matches('/').replace(' ', "/"))
        },
    )
}
