//! One entry of routers.yaml.

use std::net::{IpAddr, Ipv6Addr};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Credentials, Environment, Jump, Login, Window};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result};

/// How to reach one router, and what state files may know of it.
#[derive(Debug, Clone, Default)]
pub struct RouterConfig {
    /// Its key in routers.yaml.
    pub id: String,
    /// A name or an address. An IPv6 one has no brackets.
    pub host: String,
    /// Of the service that `transport` and `tls` choose.
    pub port: u16,
    /// The SSH server through which it is reached. `host` is then as that server sees it.
    pub jump: Option<Jump>,
    /// What it runs.
    pub device_type: DeviceType,
    /// How we speak to it.
    pub transport: Transport,
    /// `None` is plain TCP.
    pub tls: Option<Tls>,
    /// Where its login comes from.
    pub credentials: Credentials,
    /// As routers.yaml states it. A plan asks the router.
    pub ros_version: String,
    /// Names by which runs and state files choose it.
    pub tags: Vec<String>,
    /// Empty means always open.
    pub maintenance_windows: Vec<Window>,
    /// Scalars are strings, as they were typed.
    pub vars: Map<String, Value>,
}

/// The operating system of a device.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceType {
    /// A router or switch that we can manage.
    #[default]
    RouterOs,
    /// A switch that may be listed, but not managed.
    SwOs,
}

/// The protocol that we speak to a router.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// JSON over HTTP.
    #[default]
    Rest,
    /// The binary API.
    Api,
}

/// The SHA-256 of a certificate.
pub type Fingerprint = [u8; 32];

/// From 64 hex digits, with colons between them or without.
pub fn fingerprint_of(typed: &str) -> Option<Fingerprint> {
    hex::decode(typed.replace(':', "")).ok()?.try_into().ok()
}

/// The address in `192.0.2.1` or `fe80::1%ether1`. `None` for a name.
pub(crate) fn address_of(target: &str) -> Option<std::net::IpAddr> {
    target.split('%').next()?.parse().ok()
}

/// How a router's certificate is checked.
#[derive(Debug, Clone)]
pub struct Tls {
    /// Whether the chain and the name are checked.
    pub reject_unauthorized: bool,
    /// A PEM file that replaces the system's roots.
    pub ca: Option<PathBuf>,
    /// Checked whatever `reject_unauthorized` says.
    pub fingerprint: Option<Fingerprint>,
}

/// A host name or an address, as [`RouterConfig::host`] holds it.
pub fn host_of(typed: &str) -> Option<String> {
    if let Ok(address) = typed.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Some(address.to_string());
    }
    // Resolvers take `10.0.0.010` for 10.0.0.8 and `192.168.88` for 192.168.0.88, which would get the login.
    let last = typed
        .trim_end_matches('.')
        .rsplit('.')
        .next()?
        .to_ascii_lowercase();
    let is_number = last.starts_with("0x") || last.chars().all(|c| c.is_ascii_digit());
    let is_name = typed
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    if is_name && !is_number {
        Some(typed.into())
    } else {
        None
    }
}

/// What a router can be asked to ping or trace: a host, or an IPv6 address on an interface, as in `fe80::1%ether1`.
pub fn probe_target_of(typed: &str) -> Option<String> {
    let Some((address, interface)) = typed.split_once('%') else {
        return host_of(typed);
    };
    let address: Ipv6Addr = address.parse().ok()?;
    let is_name = !interface.is_empty() && !interface.contains(char::is_control);
    is_name.then(|| format!("{address}%{interface}"))
}

impl RouterConfig {
    /// The variables that hold the user and the password.
    pub fn credential_variables(&self) -> Option<[String; 2]> {
        self.credentials.variables()
    }

    /// Looks up its user and password, which may run the command of a secret source.
    pub fn login(&self, environment: &Environment) -> Result<Login> {
        let login = self.credentials.login(&self.id, environment);
        login.map_err(|error| error.with("routerId", &self.id))
    }

    /// Refuses a device that does not run RouterOS.
    pub(crate) fn check_platform(&self) -> Result<()> {
        if self.device_type == DeviceType::RouterOs {
            return Ok(());
        }
        let message = format!(
            "`{}` is a SwOS switch, not a RouterOS device",
            Printable(&self.id)
        );
        Err(Error::new(
            Code::PlatformMismatch,
            message,
            "Choose a router whose `deviceType` is `routeros`.",
        )
        .with("routerId", &self.id)
        .with("toolPlatform", DeviceType::RouterOs)
        .with("devicePlatform", self.device_type))
    }

    /// Refuses a change outside the maintenance windows, with the wait until the next one.
    pub(crate) fn check_window(&self, now: Timestamp) -> Result<()> {
        let windows = &self.maintenance_windows;
        if windows.is_empty() || windows.iter().any(|window| window.contains(now)) {
            return Ok(());
        }
        let message = format!(
            "router `{}` is outside its maintenance windows",
            Printable(&self.id)
        );
        let error = match windows
            .iter()
            .filter_map(|window| window.next_opening(now))
            .min()
        {
            Some(next) => {
                let remedy = format!(
                    "Try again when the next one opens, on {} UTC.",
                    next.strftime("%a %F at %R")
                );
                Error::new(Code::OutsideMaintenanceWindow, message, remedy)
                    .retry_in(now.duration_until(next).unsigned_abs())
            }
            None => {
                let remedy = "None of them ever opens. Give one some `days`, and an `endTime` other than its start.";
                Error::new(Code::OutsideMaintenanceWindow, message, remedy)
            }
        };
        Err(error
            .with("routerId", &self.id)
            .with("maintenanceWindows", windows))
    }
}
