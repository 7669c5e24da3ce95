//! Behind the firewall: the service, and our account.

use std::net::IpAddr;

use super::assumptions::{Assumptions, settings_hash};
use super::dependencies::Dependencies;
use super::{Reachability, Session, covers};
use crate::base::text::Text;
use crate::catalog::{CERTIFICATES, GROUPS, USERS};
use crate::model::{Model, Row};
use crate::net::menu::SERVICES;
use crate::net::rows::{bytes, is_setting_off, items, name_of, named, number};

pub const WEB_SERVER: &str = "/ip/service/webserver";

/// From 7.19 the menu also has a dynamic row of the same name for each open connection.
pub fn service<'a>(model: &'a Model, name: &str) -> Option<&'a Row> {
    named(model, SERVICES, name.as_bytes()).filter(|row| !row.fields.is_true("dynamic"))
}

fn admits(prefixes: &str, client: IpAddr) -> bool {
    prefixes.is_empty()
        || prefixes
            .split(',')
            .any(|prefix| covers(prefix, client) == Some(true))
}

/// Why the service is not listening on `port`.
pub fn silence(model: &Model, name: &str, port: u16) -> Option<String> {
    let Some(Row { fields, .. }) = service(model, name) else {
        return Some(format!("there is no service `{name}`"));
    };
    let rest = if name == "www" {
        "rest-plain"
    } else {
        "rest-secure"
    };
    if !fields.is_enabled() {
        Some(format!("service `{name}` is disabled"))
    } else if number(fields, "port") != Some(port) {
        Some(format!("service `{name}` no longer listens on port {port}"))
    } else if name.starts_with("www") && is_setting_off(model, WEB_SERVER, rest) {
        Some(format!("`{rest}` is off in {WEB_SERVER}"))
    } else {
        None
    }
}

/// Why the service turns a new connection from `client` away.
pub fn refusal(model: &Model, name: &str, client: IpAddr) -> Option<String> {
    let fields = &service(model, name)?.fields;
    let allowed = fields.str(if fields.get("available-from").is_some() {
        "available-from"
    } else {
        "address"
    });
    (!admits(allowed, client)).then(|| format!("service `{name}` is not available from {client}"))
}

/// The service's certificate, unless it has none or that was removed.
pub fn certificate<'a>(model: &'a Model, name: &str) -> Option<&'a Text> {
    let certificate = service(model, name)?.fields.get("certificate")?;
    (!matches!(certificate.as_bytes(), b"" | b"none" | [b'*', ..])).then_some(certificate)
}

/// Our account, as it was when we logged in.
#[derive(Clone)]
pub struct Account {
    /// False for a login through RADIUS.
    is_local: bool,
    policies: Vec<&'static str>,
    had_certificate: bool,
}

fn group<'a>(model: &'a Model, session: &Session) -> Option<&'a Row> {
    named(
        model,
        GROUPS,
        bytes(
            &named(model, USERS, session.user.as_bytes())?.fields,
            "group",
        ),
    )
}

fn grants(group: Option<&Row>, policy: &str) -> bool {
    group.is_some_and(|group| {
        items(&group.fields, "policy").any(|granted| granted == policy.as_bytes())
    })
}

impl Account {
    pub fn new(model: &Model, session: &Session) -> Self {
        let used = ["api", "read", "write", "policy"]
            .into_iter()
            .chain(session.is_rest().then_some("rest-api"));
        Self {
            is_local: named(model, USERS, session.user.as_bytes()).is_some(),
            policies: used
                .filter(|policy| grants(group(model, session), policy))
                .collect(),
            had_certificate: certificate(model, session.service.name()).is_some(),
        }
    }

    pub fn judge(&self, model: &Model, session: &Session, client: IpAddr) -> Reachability {
        let (name, service) = (&session.user, session.service.name());
        if self.had_certificate && certificate(model, service).is_none() {
            let cause = format!("service `{service}` is left without a certificate");
            // `api-ssl` goes on with anonymous ciphers, which some clients take.
            return if session.is_rest() {
                Reachability::Lost(cause)
            } else {
                Reachability::Maybe(cause)
            };
        }
        match named(model, USERS, name.as_bytes()).map(|user| &user.fields) {
            None if self.is_local => {
                return Reachability::Lost(format!("our user `{name}` is removed or renamed"));
            }
            Some(user) if !user.is_enabled() => {
                return Reachability::Lost(format!("our user `{name}` is disabled"));
            }
            Some(user) if !admits(user.str("address"), client) => {
                return Reachability::Lost(format!(
                    "our user `{name}` may not log in from {client}"
                ));
            }
            _ => {}
        }
        let lost = self
            .policies
            .iter()
            .filter(|policy| !grants(group(model, session), policy));
        let verdicts = lost.map(|&policy| {
            let cause = format!("our user `{name}` loses the `{policy}` policy");
            if matches!(policy, "write" | "policy") {
                Reachability::Maybe(cause)
            } else {
                Reachability::Lost(cause)
            }
        });
        verdicts.fold(Reachability::Safe, Reachability::and)
    }

    /// Notes what a login depends on in ways that the tables do not show.
    pub fn note(
        &self,
        model: &Model,
        session: &Session,
        dependencies: &mut Dependencies,
        assumptions: &mut Assumptions,
    ) {
        let (name, service_name) = (&session.user, session.service.name());
        dependencies.rows.extend([
            (USERS.into(), name.clone()),
            (SERVICES.into(), service_name.into()),
        ]);
        dependencies
            .rows
            .extend(group(model, session).map(|group| (GROUPS.into(), name_of(group))));
        if let Some(user) = named(model, USERS, name.as_bytes()) {
            let subject = format!("the new password of our user `{name}`");
            assumptions.risk(
                (USERS, user.id, user.fields.get("password")),
                subject,
                "may not be the one that we log in with",
            );
        }
        if let Some((table, row)) = model.table(SERVICES).zip(service(model, service_name)) {
            let vrf = row.fields.get("vrf").filter(|vrf| *vrf != "main");
            // A limit matters only once it is below the connections that we may open.
            let limit = row
                .fields
                .str("max-sessions")
                .parse::<u32>()
                .ok()
                .filter(|limit| *limit < 16);
            let settings = (
                settings_hash(table.menu(), &row.fields, &["tls-version"]),
                // A certificate that is renamed is still the same, and a new one under its name is not.
                certificate(model, service_name).map(|name| {
                    named(model, CERTIFICATES, name.as_bytes())
                        .map(|row| row.id)
                        .ok_or(name)
                }),
                limit,
            );
            let subject = format!(
                "the certificate, TLS version, VRF or session limit of service `{service_name}`"
            );
            assumptions.risk((settings, vrf), subject, "changes, which may turn us away");
        }
        dependencies.rows.extend(
            certificate(model, service_name).map(|name| (CERTIFICATES.into(), name.clone())),
        );
        if !self.is_local {
            dependencies.menus.insert("/radius".into());
        }
    }
}
