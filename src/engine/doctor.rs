//! Whether a router can be managed, and the RouterOS command for each thing in the way.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::Engine;
use crate::base::text::Text;
use crate::base::words::Number;
use crate::catalog::{GROUPS, USERS, Version};
use crate::config::{RouterConfig, Service};
use crate::error::{Category, Code, Error, Result};
use crate::live::Clock;
use crate::model::Fields;
use crate::plan::{DEVICE_MODE, SCHEDULER, allows_scheduler, policies_lacking};
use crate::router::{Client, Query, fetch};
use crate::{apply, rsc};

/// What is checked, in the order in which each needs the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckName {
    Reach,
    Tls,
    Login,
    Version,
    Policies,
    DeviceMode,
    Clock,
    Guard,
}

impl CheckName {
    const ALL: [Self; 8] = [
        Self::Reach,
        Self::Tls,
        Self::Login,
        Self::Version,
        Self::Policies,
        Self::DeviceMode,
        Self::Clock,
        Self::Guard,
    ];
}

impl std::fmt::Display for CheckName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What a user that we suggest gets.
const POLICIES: [&str; 7] = [
    "read",
    "write",
    "api",
    "rest-api",
    "sensitive",
    "policy",
    "test",
];

const SCRIPTS: &str = "/system/script";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Skipped,
    Ok,
    Warning,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub check: CheckName,
    #[serde(flatten)]
    pub finding: Finding,
}

/// What one check found.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub status: Health,
    pub message: String,
    /// For the router's console.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub router_id: String,
    pub status: Health,
    pub checks: Vec<Check>,
}

fn found(status: Health, message: impl Into<String>, commands: Vec<String>) -> Finding {
    Finding {
        status,
        message: message.into(),
        commands,
        error: None,
    }
}

fn fine(message: impl Into<String>) -> Finding {
    found(Health::Ok, message, Vec::new())
}

fn failed(error: Error, commands: Vec<String>) -> Finding {
    Finding {
        error: Some(error.clone()),
        ..found(Health::Failed, &error.message, commands)
    }
}

/// Turns on the TLS service for `router`'s transport, with a self-signed certificate.
pub fn tls_commands(router: &RouterConfig) -> Vec<String> {
    vec![
        "/certificate add name=mikromcp common-name=mikromcp days-valid=3650 key-usage=digital-signature,key-encipherment,key-cert-sign,tls-server".into(),
        "/certificate sign mikromcp".into(),
        format!("/ip service set {} certificate=mikromcp disabled=no", Service::new(router.transport, true)),
    ]
}

fn tls(router: &RouterConfig) -> Finding {
    match &router.tls {
        None => found(
            Health::Warning,
            "TLS is off, so the password travels in the clear",
            tls_commands(router),
        ),
        Some(tls) if tls.fingerprint.is_some() => fine("the certificate is the pinned one"),
        Some(tls) if tls.reject_unauthorized => {
            fine("the certificate is trusted and names the host")
        }
        Some(_) => {
            let message = "the certificate is not checked; copy its fingerprint to `tls.fingerprint` in routers.yaml";
            found(
                Health::Warning,
                message,
                vec!["/certificate print detail".into()],
            )
        }
    }
}

/// The check that a failed first request speaks against, and what it found.
fn first_failure(router: &RouterConfig, user: &str, mut error: Error) -> (CheckName, Finding) {
    let (name, commands) = match (&error.code, error.category()) {
        (Code::TlsFingerprintMismatch, _) => {
            (CheckName::Tls, vec!["/certificate print detail".into()])
        }
        (Code::TlsError, _) => (CheckName::Tls, tls_commands(router)),
        (Code::PlatformMismatch, _) => {
            let upgrade = vec![
                "/system package update set channel=upgrade".into(),
                "/system package update install".into(),
            ];
            (CheckName::Version, upgrade)
        }
        (Code::ResponseParseError, _)
        | (_, Category::RouterUnreachable | Category::RouterTimeout) => {
            let service = Service::new(router.transport, router.tls.is_some());
            let enable = format!("/ip service set {service} disabled=no port={}", router.port);
            (CheckName::Reach, vec![enable])
        }
        (_, Category::RouterAuthFailed) => {
            error.remedy +=
                " Or add a user for mikromcp, and log in with the password that this prints:";
            (CheckName::Login, new_user(user, &POLICIES))
        }
        _ => (CheckName::Login, Vec::new()),
    };
    (name, failed(error, commands))
}

/// Adds a user with a group of its own. Moving `current` to another group could take away its WinBox or SSH, and
/// widening a shared group would widen it for its other users too.
fn new_user(current: &str, policies: &[&str]) -> Vec<String> {
    let name = if current == "mikromcp" {
        "mikromcp2"
    } else {
        "mikromcp"
    };
    vec![
        format!("/user group add name={name} policy={}", policies.join(",")),
        format!(
            "{{ :local word [:rndstr length=24]; /user add name={name} group={name} password=$word; :put $word }}"
        ),
    ]
}

async fn first_row(client: &Client, menu: &str, name: Option<&str>) -> Result<Option<Fields>> {
    let filter = name
        .iter()
        .map(|name| Text::from(format!("name={name}")))
        .collect();
    let rows = client
        .read(&Query {
            filter,
            ..Query::all(menu)
        })
        .await?;
    Ok(rows.into_iter().flatten().next().map(|row| row.fields))
}

async fn policies(client: &Client) -> Result<Finding> {
    let Some(user) = first_row(client, USERS, Some(client.user())).await? else {
        return Ok(found(
            Health::Warning,
            "the user is not a local one, so its policies cannot be read",
            Vec::new(),
        ));
    };
    let name = user.str("group");
    let Some(group) = first_row(client, GROUPS, Some(name)).await? else {
        return Ok(found(
            Health::Warning,
            "the user's group cannot be read, nor its policies",
            Vec::new(),
        ));
    };
    let mut held: Vec<&str> = group
        .str("policy")
        .split(',')
        .filter(|it| !it.is_empty() && !it.starts_with('!'))
        .collect();
    let wanted = [
        ("write", "nothing can be applied"),
        ("sensitive", "secrets cannot be compared"),
        ("policy", "users cannot be managed"),
    ];
    let missing: Vec<_> = wanted
        .into_iter()
        .filter(|(policy, _)| !held.contains(policy))
        .collect();
    let mut effects = Vec::new();
    for (policy, effect) in &missing {
        effects.push(format!("`{policy}`, so {effect}"));
    }
    let (locked_scripts, their_policies) = scripts_beyond(client, &held).await?;
    if locked_scripts > 0 && held.contains(&"write") {
        effects.push(format!(
            "`{}`, so {} of the router's scripts and scheduler entries cannot be changed",
            their_policies.join("`, `"),
            Number(locked_scripts)
        ));
    }
    if effects.is_empty() {
        return Ok(enough_policies(name, &held));
    }
    let status = if held.contains(&"write") {
        Health::Warning
    } else {
        Health::Failed
    };
    for policy in missing
        .iter()
        .map(|(policy, _)| *policy)
        .chain(their_policies.iter().map(String::as_str))
    {
        if !held.contains(&policy) {
            held.push(policy);
        }
    }
    let message = format!("group `{name}` lacks {}", effects.join("; and "));
    Ok(how_to_grant(status, message, name, client.user(), &held))
}

/// A finding with the commands that give `user` the `policies`. The stock groups are shared, and so left as they are.
fn how_to_grant(
    status: Health,
    message: String,
    group: &str,
    user: &str,
    policies: &[&str],
) -> Finding {
    if matches!(group, "read" | "write" | "full") {
        let message = format!(
            "{message}; add a user for mikromcp, and log in with the password that this prints"
        );
        return found(status, message, new_user(user, policies));
    }
    let command = format!(
        "/user group set {} policy={}",
        rsc::quote(group.as_bytes()),
        policies.join(",")
    );
    found(status, message, vec![command])
}

/// How many scripts and scheduler entries have a policy that is not among those `held`, and which policies those are.
async fn scripts_beyond(client: &Client, held: &[&str]) -> Result<(usize, Vec<String>)> {
    let read = async |menu| {
        let query = Query {
            fields: vec!["policy".into()],
            ..Query::all(menu)
        };
        client.read(&query).await
    };
    let (scripts, entries) = tokio::try_join!(read(SCRIPTS), read(SCHEDULER))?;
    let (mut count, mut policies) = (0, std::collections::BTreeSet::new());
    for row in scripts.into_iter().chain(entries).flatten() {
        let lacking = policies_lacking(&row.fields, held);
        count += usize::from(!lacking.is_empty());
        policies.extend(lacking);
    }
    Ok((count, Vec::from_iter(policies)))
}

/// Nothing on the router is out of reach, though a script that `admin` adds, with every policy, might be.
fn enough_policies(group: &str, held: &[&str]) -> Finding {
    let mut lacking = Vec::new();
    if let Some(field) = crate::catalog::menu(SCRIPTS).and_then(|menu| menu.field("policy")) {
        lacking.extend(field.default.iter().flat_map(|usual| usual.split(',')));
    }
    lacking.retain(|policy| !held.contains(policy));
    if lacking.is_empty() {
        return fine(format!("group `{group}` has all that is needed"));
    }
    fine(format!(
        "group `{group}` will do, except for a script or scheduler entry with `{}`, which those that `admin` makes have",
        lacking.join("`, `")
    ))
}

fn login(client: &Client) -> Finding {
    let message = format!("logged in as `{}`", client.user());
    if !client.has_empty_password() {
        return fine(message);
    }
    let message = format!("{message} with an empty password, as anyone else can");
    found(Health::Warning, message, vec!["/password".into()])
}

async fn guard(client: &Client) -> Result<Finding> {
    if !apply::has_pending_guard(client).await? {
        return Ok(fine("none is pending"));
    }
    let message = "an apply has armed the guard and not confirmed it; if that apply is dead, the router will revert its steps, or the next apply deals with the guard first";
    Ok(found(Health::Warning, message, Vec::new()))
}

async fn device_mode(client: &Client) -> Result<Finding> {
    let mode = first_row(client, DEVICE_MODE, None)
        .await?
        .unwrap_or_default();
    if allows_scheduler(&mode) {
        return Ok(fine(
            "the scheduler is allowed, so the guard can revert a lock-out",
        ));
    }
    let (why, change) = if mode.is_true("flagged") {
        ("the router is flagged", "flagged=no")
    } else {
        ("the scheduler is off", "scheduler=yes")
    };
    let message = format!(
        "{why}, so nothing is sure to revert a lock-out; the fix needs a button press or a power cut"
    );
    Ok(found(
        Health::Warning,
        message,
        vec![format!("/system device-mode update {change}")],
    ))
}

async fn clock(client: &Client) -> Result<Finding> {
    let clock = first_row(client, "/system/clock", None)
        .await?
        .unwrap_or_default();
    let Some(fault) = Clock::fault(&clock, Timestamp::now()) else {
        return Ok(fine("it agrees with this machine's"));
    };
    let message = format!("it {fault}; a clock that jumps during an apply moves the guard's timer");
    Ok(found(
        Health::Warning,
        message,
        vec!["/system ntp client set enabled=yes servers=pool.ntp.org".into()],
    ))
}

fn version(router: &RouterConfig, version: Version) -> Finding {
    match Version::listed(&router.ros_version).filter(|listed| listed.series() != version.series())
    {
        Some(listed) => {
            let message = format!(
                "RouterOS {version}, but `validate` goes by the `rosVersion` in routers.yaml, which is {listed}"
            );
            found(Health::Warning, message, Vec::new())
        }
        None => fine(format!("RouterOS {version}")),
    }
}

/// The findings of the checks that could be made.
async fn examine(router: &RouterConfig, client: &Client) -> BTreeMap<CheckName, Finding> {
    let address = format!(
        "{} answers on {}, port {}",
        client.service(),
        router.host,
        router.port
    );
    // These three hold if the first request succeeds.
    let mut findings = BTreeMap::from([
        (CheckName::Reach, fine(address)),
        (CheckName::Tls, tls(router)),
        (CheckName::Login, login(client)),
    ]);
    let running = match fetch::version(client).await {
        Ok(running) => running,
        Err(error) => {
            let (culprit, finding) = first_failure(router, client.user(), error);
            findings.retain(|name, _| *name < culprit);
            findings.insert(culprit, finding);
            return findings;
        }
    };
    findings.insert(CheckName::Version, version(router, running));
    let (policies, mode, clock, guard) = tokio::join!(
        policies(client),
        device_mode(client),
        clock(client),
        guard(client)
    );
    for (name, result) in [
        (CheckName::Policies, policies),
        (CheckName::DeviceMode, mode),
        (CheckName::Clock, clock),
        (CheckName::Guard, guard),
    ] {
        findings.insert(
            name,
            result.unwrap_or_else(|error| failed(error, Vec::new())),
        );
    }
    findings
}

impl Engine {
    /// Makes every check on one router. It only reads.
    pub(crate) async fn diagnose(&self, router: &RouterConfig) -> Diagnosis {
        let mut findings = match self.client(&router.id) {
            Ok(client) => examine(router, &client).await,
            Err(error) => BTreeMap::from([(CheckName::Login, failed(error, Vec::new()))]),
        };
        let mut status = Health::Skipped;
        let mut checks = Vec::new();
        for check in CheckName::ALL {
            let finding = findings
                .remove(&check)
                .unwrap_or_else(|| found(Health::Skipped, "not checked", Vec::new()));
            status = status.max(finding.status);
            checks.push(Check { check, finding });
        }
        Diagnosis {
            router_id: router.id.clone(),
            status,
            checks,
        }
    }
}
