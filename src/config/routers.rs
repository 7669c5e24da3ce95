//! routers.yaml, and choosing a router from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::reader::{self, Item};
use super::{
    Credentials, DeviceType, Environment, Fingerprint, Jump, RouterConfig, SecretSources, Service,
    Tls, Transport, Window, defaults, fingerprint_of, host_of,
};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result, Source, suggest};
use crate::yaml;

const ROUTER_KEYS: &[&str] = &[
    "host",
    "port",
    "jump",
    "transport",
    "tls",
    "credentials",
    "rosVersion",
    "deviceType",
    "tags",
    "vars",
    "maintenanceWindows",
    "sshPort",
    "sshFingerprint",
    "cmdAllow",
    "cmdDeny",
    "x-*",
];

/// What a router gets that says nothing of TLS.
const STRICT_TLS: Tls = Tls {
    reject_unauthorized: true,
    ca: None,
    fingerprint: None,
};

/// The routers of one routers.yaml.
#[derive(Debug, Clone, Default)]
pub struct Routers {
    routers: IndexMap<String, RouterConfig>,
    /// The desired state to use when a command names none.
    pub state: Vec<PathBuf>,
    pub(crate) secrets: Arc<SecretSources>,
}

impl Routers {
    /// The file given with `--config`, which must exist; else the one of the environment, which need not.
    pub fn load(given: Option<&Path>, environment: &Environment) -> Result<Self> {
        let path = given.map_or_else(|| environment.config_path(), Path::to_owned);
        let source = if given.is_some() {
            yaml::read(&path)?
        } else {
            reader::optional_file(&path)?
        };
        Self::parse(&source, path.parent().unwrap_or(&path), environment)
    }

    /// Paths in the file are relative to `folder`.
    pub(crate) fn parse(
        source: &Arc<Source>,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Self> {
        let path = |item: &Item<'_>| Some(folder.join(environment.expand(item.text()?)));
        reader::document(source, |file| {
            let file = file.record(&["routers", "state", "defaults", "secrets", "x-*"])?;
            let mut secrets = file
                .optional("secrets", |all| {
                    SecretSources::read(all, folder, environment)
                })
                .unwrap_or_default();
            let state = file
                .optional("state", |state| state.list(path))
                .unwrap_or_default();
            let defaults = file.optional("defaults", |defaults| {
                defaults.record(ROUTER_KEYS)?;
                Some(defaults.node())
            });
            let routers: IndexMap<_, RouterConfig> = file.required("routers", "{}", |all| {
                all.named(|id, item| match defaults {
                    Some(defaults) => {
                        let filled = defaults::fill_in(item.node(), defaults);
                        router(id, &item.holding(&filled), &path, &secrets)
                    }
                    None => router(id, item, &path, &secrets),
                })
            })?;
            secrets.reserve(
                routers
                    .values()
                    .flat_map(|router| router.credentials.references()),
            );
            Some(Self {
                routers,
                state,
                secrets: Arc::new(secrets),
            })
        })
    }

    /// In the order of the file.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &RouterConfig> {
        self.routers.values()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.routers.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.routers.is_empty()
    }

    /// The router with this id, or an error that lists the others.
    pub fn get(&self, id: &str) -> Result<&RouterConfig> {
        self.routers.get(id).ok_or_else(|| {
            let remedy = suggest(
                id,
                self.routers.keys().map(String::as_str),
                "Add it with `mikromcp init`.",
            );
            let message = format!("routers.yaml has no router `{}`", Printable(id));
            self.listing(Error::new(Code::UnknownRouter, message, remedy).with("routerId", id))
        })
    }

    /// The id asked for, else the default, else that of the only router. It need not exist.
    pub(crate) fn resolve_id<'a>(
        &'a self,
        asked: Option<&'a str>,
        environment: &'a Environment,
    ) -> Result<&'a str> {
        if let Some(id) = asked
            .filter(|id| !id.is_empty())
            .or(environment.default_router())
        {
            return Ok(id);
        }
        let (message, remedy) = match self.routers.first() {
            Some((only, _)) if self.len() == 1 => return Ok(only),
            Some(_) => (
                "no router was chosen",
                "Name one with `--router` or `routerId`, or set `MIKROMCP_DEFAULT_ROUTER`.",
            ),
            None => (
                "no router is configured",
                "Add one with `mikromcp init`, or try a simulated one with `--lab`.",
            ),
        };
        Err(self.listing(Error::new(Code::MissingRouterId, message, remedy)))
    }

    /// The router asked for, else the default, else the only one.
    pub fn resolve(&self, asked: Option<&str>, environment: &Environment) -> Result<&RouterConfig> {
        self.get(self.resolve_id(asked, environment)?)
    }

    fn listing(&self, error: Error) -> Error {
        error.with("availableRouters", self.routers.keys().collect::<Vec<_>>())
    }
}

impl FromIterator<RouterConfig> for Routers {
    fn from_iter<I: IntoIterator<Item = RouterConfig>>(routers: I) -> Self {
        Self {
            routers: routers
                .into_iter()
                .map(|router| (router.id.clone(), router))
                .collect(),
            ..Self::default()
        }
    }
}

/// Defaults stand in for faulty values, so that every key is read. A fault fails the whole file anyway.
fn router(
    id: &str,
    item: &Item<'_>,
    path: &impl Fn(&Item<'_>) -> Option<PathBuf>,
    secrets: &SecretSources,
) -> Option<RouterConfig> {
    let keys = item.record(ROUTER_KEYS)?;
    let kinds = [
        ("routeros", DeviceType::RouterOs),
        ("swos", DeviceType::SwOs),
        ("swos-lite", DeviceType::SwOs),
    ];
    let device_type = keys
        .optional("deviceType", |kind| kind.choice(&kinds))
        .unwrap_or_default();
    let read_tls = |item: &Item<'_>| tls(item, device_type, path);
    let (usual_tls, usual_version) = match device_type {
        DeviceType::RouterOs => (Some(STRICT_TLS), "7"),
        DeviceType::SwOs => (None, "swos"),
    };
    let tls = keys.optional("tls", read_tls).unwrap_or(usual_tls);
    // MikroMCP's settings for SSH, accepted so that its files work unchanged.
    keys.optional("sshPort", port);
    keys.optional("sshFingerprint", Item::text);
    keys.optional("cmdAllow", Item::strings);
    keys.optional("cmdDeny", Item::strings);
    let transports = [("rest", Transport::Rest), ("api", Transport::Api)];
    let transport = keys
        .optional("transport", |transport| transport.choice(&transports))
        .unwrap_or_default();
    let usual_port = Service::new(transport, tls.is_some()).usual_port();
    Some(RouterConfig {
        id: id.into(),
        host: keys
            .required("host", "192.168.88.1", host)
            .unwrap_or_default(),
        port: keys.optional("port", port).unwrap_or(usual_port),
        jump: keys.optional("jump", Jump::read).flatten(),
        device_type,
        transport,
        tls,
        credentials: keys
            .required("credentials", "{source: env, envPrefix: ROUTER}", |item| {
                Credentials::read(item, id, secrets)
            })
            .unwrap_or_default(),
        ros_version: keys
            .optional("rosVersion", Item::string)
            .unwrap_or_else(|| usual_version.into()),
        tags: keys.optional("tags", Item::strings).unwrap_or_default(),
        maintenance_windows: keys
            .optional("maintenanceWindows", |all| all.list(Window::read))
            .unwrap_or_default(),
        vars: keys
            .optional("vars", |vars| vars.named(|_, item| item.json()))
            .unwrap_or_default(),
    })
}

fn host(item: &Item<'_>) -> Option<String> {
    let remedy = "Give the host alone, with no scheme, port, path or prefix, and an address without leading zeros.";
    item.parsed("a host name or an address", remedy, host_of)
}

fn port(item: &Item<'_>) -> Option<u16> {
    item.parsed("a port", "Write a number from 1 to 65535.", |port| {
        port.parse().ok().filter(|port| *port > 0)
    })
}

/// The inner `None` is plain TCP.
fn tls(
    item: &Item<'_>,
    device: DeviceType,
    path: &impl Fn(&Item<'_>) -> Option<PathBuf>,
) -> Option<Option<Tls>> {
    let keys = item.record(&["enabled", "rejectUnauthorized", "ca", "fingerprint"])?;
    let enabled = keys.optional("enabled", |item| {
        let is_enabled = item.truth()?;
        if is_enabled && device == DeviceType::SwOs {
            return item.fault("is true, but SwOS has no TLS", "Write `false`.");
        }
        Some(is_enabled)
    });
    let ca = keys.optional("ca", path);
    let fingerprint = keys.optional("fingerprint", fingerprint);
    // A pin with no CA beside it is for a self-signed certificate, which no chain could vouch for.
    let is_only_pinned = fingerprint.is_some() && ca.is_none();
    let tls = Tls {
        reject_unauthorized: keys
            .optional("rejectUnauthorized", Item::truth)
            .unwrap_or(!is_only_pinned),
        ca,
        fingerprint,
    };
    let is_enabled = enabled.unwrap_or(device == DeviceType::RouterOs);
    Some(is_enabled.then_some(tls))
}

fn fingerprint(item: &Item<'_>) -> Option<Fingerprint> {
    let remedy = "Write the 64 hex digits that `/certificate print detail` shows.";
    item.parsed("a SHA-256 fingerprint", remedy, fingerprint_of)
}
