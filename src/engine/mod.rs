//! The one entry that both front ends call. It never prints and never asks.
//!
//! An [`Engine`] holds the configured routers, one client for each, and the journals. For one router it
//! previews, plans and applies (`planning`). `fleet` does the planning for many, and `rollout` applies to
//! them by canary and batches.
//!
//! A *preview* is only shown. A *plan* may be applied, and so takes one more look at the router if it
//! has no changes: the guard of a dead apply may be about to revert what it saw.
//!
//! Around these stand the choice of routers and files (`selection`), saved plans (`saved`), who may do what
//! (`authz`, `tickets`, `audit`), and the setting up of a router (`enroll`, `doctor`, `deep`).
//! `survey` reads a router for an import, and `status`, `health` and `checks` look at one as it is now.
//! `pull` reads one for the way back, and saves the edited files.

mod audit;
pub(crate) mod authz;
mod certificates;
pub(crate) mod checks;
pub(crate) mod deep;
pub(crate) mod doctor;
pub(crate) mod enroll;
pub(crate) mod fleet;
mod health;
mod planning;
pub(crate) mod pull;
pub(crate) mod rollout;
pub(crate) mod saved;
pub(crate) mod selection;
mod shared_keys;
pub(crate) mod status;
pub(crate) mod survey;
pub(crate) mod tickets;
mod undo;
pub(crate) mod view;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use crate::apply::journal::{
    Entry as JournalEntry, Header as JournalHeader, Journals, Recorded, Run,
};
pub use crate::apply::{Event, OnFailure, Options as ApplyOptions, Planned};
pub use crate::desired::Files;
pub use crate::plan::{Checks, Direction, GuardMode, Options as PlanOptions};
pub(crate) use audit::{Audit, is_secret_parameter, without_secrets};
pub(crate) use planning::lab_mismatch;

use crate::apply::{self, Report, Status};
use crate::base::mutex::lock;
use crate::base::text::Name;
use crate::catalog::{self, Version};
use crate::config::{Credentials, Environment, Identity, RouterConfig, Routers};
use crate::desired::{Inventory, Resolved, Subject};
use crate::error::{Code, Error, Result, RouterFault};
use crate::lockout::Session;
use crate::model::{Fields, Model, ReadScope};
use crate::plan::{self, Need, Snapshot};
use crate::router::{Bastions, Client, DEFAULT_TIMEOUT, Query, fetch};

/// Plans and applies, for the routers of one routers.yaml.
pub struct Engine {
    /// The variables and folders of this run.
    pub environment: Environment,
    /// The routers that it may talk to.
    pub routers: Routers,
    /// The records of past applies.
    pub journals: Journals,
    timeout: Duration,
    has_synthetic_routers: bool,
    /// A cap on REST connections to each router, for runs over many.
    connections: Option<usize>,
    credential_variables: Arc<HashSet<String>>,
    /// What state files see as `routers`. With `--lab` it is still that of the real ones.
    pub(crate) inventory: Inventory,
    clients: Mutex<HashMap<String, Client>>,
    bastions: Bastions,
}

/// What is fixed when an engine is made.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// How long one request may take.
    pub timeout: Duration,
    /// The routers are simulated. What is saved or journalled then never reaches real ones.
    pub is_lab: bool,
    /// The routers were made up from the command line, so a state may name others.
    pub has_synthetic_routers: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: DEFAULT_TIMEOUT,
            is_lab: false,
            has_synthetic_routers: false,
        }
    }
}

/// How a router answered one request.
pub(crate) struct Probe {
    pub latency: Duration,
    /// Its `/system/resource`, or why it did not give that.
    pub resources: Result<Fields>,
}

impl Engine {
    /// An engine for real routers, with the default timeout.
    pub fn new(environment: Environment, routers: Routers) -> Self {
        Self::with_settings(environment, routers, Settings::default())
    }

    /// An engine for the lab, or with another timeout.
    pub fn with_settings(environment: Environment, routers: Routers, settings: Settings) -> Self {
        let variables = routers
            .iter()
            .filter_map(RouterConfig::credential_variables);
        let credential_variables = Arc::new(variables.flatten().collect());
        let mut journals = Journals::new(&environment);
        journals.simulated = settings.is_lab;
        Self {
            environment,
            inventory: Inventory::new(&routers),
            routers,
            journals,
            timeout: settings.timeout,
            has_synthetic_routers: settings.has_synthetic_routers,
            connections: None,
            credential_variables,
            clients: Mutex::default(),
            bastions: Bastions::default(),
        }
    }

    /// Whether the routers are simulated.
    pub fn is_lab(&self) -> bool {
        self.journals.simulated
    }

    pub(crate) fn has_synthetic_routers(&self) -> bool {
        self.has_synthetic_routers
    }

    /// The router's one client, whose connections and breaker last until [`Engine::disconnect`].
    pub fn client(&self, router_id: &str) -> Result<Client> {
        if let Some(client) = lock(&self.clients).get(router_id) {
            return Ok(client.clone());
        }
        let config = self.routers.get(router_id)?;
        config.check_platform()?;
        // This may wait for a secret source, so other routers must not be locked out meanwhile.
        let login = config.login(&self.environment)?;
        let tunnel = self.bastions.tunnel_to(config, &self.environment)?;
        let mut client = Client::through(tunnel, config, login, self.timeout)?;
        if let Some(most) = self.connections {
            client = client.with_connections(most);
        }
        let mut clients = lock(&self.clients);
        Ok(clients
            .entry(router_id.to_owned())
            .or_insert(client)
            .clone())
    }

    /// Closes the router's connections, and forgets its failures.
    pub fn disconnect(&self, router_id: &str) {
        lock(&self.clients).remove(router_id);
    }

    /// Closes the connections of a router that is done with. One whose breaker is open stays known as failing.
    fn release(&self, router_id: &str) {
        let mut clients = lock(&self.clients);
        if clients.get(router_id).is_some_and(Client::is_healthy) {
            clients.remove(router_id);
        }
    }

    /// A password from a secret source may have been rotated since it was read, so the next call asks for it again.
    pub(crate) fn forget_refused_logins<'a>(&self, errors: impl IntoIterator<Item = &'a Error>) {
        for error in errors.into_iter().flat_map(Error::each) {
            if error.fault() == Some(RouterFault::LoginRefused)
                && let Some(id) = error.details.get("routerId").and_then(Value::as_str)
                && let Ok(router) = self.routers.get(id)
                && matches!(router.credentials, Credentials::Secret { .. })
            {
                self.disconnect(id);
            }
        }
    }

    /// Opens the audit trail of one call.
    pub(crate) fn audit(
        &self,
        identity: &Identity,
        tool: &str,
        router_id: Option<&str>,
        params: &Value,
    ) -> Audit {
        Audit::new(
            self.environment.audit_log_path(),
            identity,
            tool,
            router_id,
            params,
        )
    }

    /// A router as state files see it. Without one, files that name routers do not apply.
    pub(crate) fn subject(&self, router: Option<&RouterConfig>) -> Subject {
        let no_router = Subject {
            inventory: self.inventory.clone(),
            credential_variables: Arc::clone(&self.credential_variables),
            secrets: Arc::clone(&self.routers.secrets),
            ..Subject::default()
        };
        let Some(router) = router else {
            return no_router;
        };
        Subject {
            id: router.id.clone(),
            host: router.host.clone(),
            tags: router.tags.clone(),
            ros_version: router.ros_version.clone(),
            vars: router.vars.clone().into(),
            ..no_router
        }
    }

    /// The merged state of one router, with the problems of the files themselves in front.
    pub(crate) fn resolve(&self, files: &Files, router: Option<&RouterConfig>) -> Resolved {
        self.resolve_for(files, &self.subject(router))
    }

    fn resolve_for(&self, files: &Files, subject: &Subject) -> Resolved {
        let mut resolved = files.resolve(subject, &|name| {
            self.environment.var(name).map(str::to_owned)
        });
        resolved
            .problems
            .splice(0..0, files.problems().iter().cloned());
        resolved
            .warnings
            .extend(certificates::expiring_files(&resolved.desired));
        resolved
    }

    /// As [`Engine::resolve`], with the version that the router runs. It is asked only if the state uses it.
    pub(crate) async fn resolve_live(&self, files: &Files, router_id: &str) -> Result<Resolved> {
        let mut subject = self.subject(Some(self.routers.get(router_id)?));
        let as_listed = self.resolve_for(files, &subject);
        if !as_listed.reads_version {
            return Ok(as_listed);
        }
        let asked = async { fetch::version(&self.client(router_id)?).await };
        let running = asked
            .await
            .map_err(|error| error.and(files.problems().iter().cloned()))?
            .to_string();
        if running == subject.ros_version {
            return Ok(as_listed);
        }
        subject.ros_version = running;
        Ok(self.resolve_for(files, &subject))
    }

    /// As [`Engine::resolve`], with everything else that can be found wrong offline.
    pub(crate) fn validate(&self, files: &Files, router: Option<&RouterConfig>) -> Resolved {
        let mut resolved = self.resolve(files, router);
        let (errors, warnings) = plan::validate(
            &resolved.desired,
            router.and_then(|router| Version::listed(&router.ros_version)),
        );
        resolved.problems.extend(errors);
        resolved.warnings.extend(warnings);
        resolved
    }

    fn blank_snapshot(&self, client: &Client, options: &plan::Options) -> Result<Snapshot> {
        let config = self.routers.get(client.id())?;
        let reconnect = options
            .reconnect
            .as_ref()
            .map(|(host, port)| (host.parse().ok(), *port));
        Ok(Snapshot::live(Session {
            user: client.user().into(),
            service: client.service(),
            host: config.host.parse().ok(),
            port: config.port,
            reconnect,
        }))
    }

    /// Carries out a plan, unless it would fail or the router is outside its maintenance windows.
    /// The future must be polled to its end: stop it with [`apply::Options::cancel`].
    pub async fn apply(&self, planned: &Planned, options: &apply::Options) -> Report {
        let id = &planned.router_id;
        let admitted = self.routers.get(id).and_then(|router| {
            if planned.is_ready() {
                router.check_window(jiff::Timestamp::now())?;
            }
            Ok((router, self.client(id)?))
        });
        match admitted {
            Ok((router, client)) => {
                apply::run(&client, router, planned, &self.journals, options).await
            }
            Err(error) => planned.report().skipped().failed(Status::Error, error),
        }
    }

    /// The static rows of some catalog menus, for `import` and `read_state`. Menus that the router lacks are left out.
    pub(crate) async fn read(&self, router_id: &str, menus: &[Name]) -> Result<Model> {
        let client = self.client(router_id)?;
        let mut snapshot = self.blank_snapshot(&client, &plan::Options::default())?;
        snapshot.model.version = fetch::version(&client).await?;
        let needs = menus
            .iter()
            .filter_map(|path| catalog::menu(path))
            .map(|menu| Need::Rows(Arc::clone(menu), ReadScope::default()));
        fetch::read(&client, &mut snapshot, needs.collect()).await?;
        Ok(snapshot.model)
    }

    /// Asks the router for its resources. It fails only if our own set-up is at fault.
    pub(crate) async fn probe(&self, router_id: &str) -> Result<Probe> {
        let client = self.client(router_id)?;
        let started = Instant::now();
        let resources = read_resources(&client).await;
        Ok(Probe {
            latency: started.elapsed(),
            resources,
        })
    }
}

async fn read_resources(client: &Client) -> Result<Fields> {
    let rows = client
        .probing()
        .read(&Query::all("/system/resource"))
        .await?;
    match rows
        .into_iter()
        .flatten()
        .find(|row| row.fields.has("version"))
    {
        Some(row) => Ok(row.fields),
        None => Err(Error::new(
            Code::ResponseParseError,
            format!("{} did not say which RouterOS it runs", client.id()),
            "Check that the host and port are the router's.",
        )),
    }
}
