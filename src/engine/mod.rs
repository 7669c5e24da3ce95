//! The one entry that both front ends call. It never prints and never asks.

mod audit;
pub(crate) mod authz;
pub(crate) mod doctor;
pub(crate) mod enroll;
pub(crate) mod fleet;
pub(crate) mod saved;
pub(crate) mod selection;
mod shared_keys;
pub(crate) mod tickets;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use crate::apply::journal::{Journals, Recorded};
pub use crate::apply::{Event, OnFailure, Options as ApplyOptions, Planned};
pub use crate::desired::Files;
pub use crate::plan::{GuardMode, Options as PlanOptions};
pub(crate) use audit::{Audit, is_secret_parameter, without_secrets};

use crate::apply::{self, Device, Report, Status};
use crate::base::mutex::lock;
use crate::base::text::{Name, Printable};
use crate::catalog::{self, Version};
use crate::config::{Environment, Identity, RouterConfig, Routers};
use crate::desired::{Resolved, Subject};
use crate::error::{Code, Error, Result, Warning};
use crate::export::Export;
use crate::lockout::Session;
use crate::model::Model;
use crate::plan::{self, Goal, Need, Plan, ReadScope, Snapshot};
use crate::router::{Client, DEFAULT_TIMEOUT, fetch};

pub struct Engine {
    pub environment: Environment,
    pub routers: Routers,
    pub journals: Journals,
    /// Of one request.
    pub timeout: Duration,
    /// A cap on REST connections to each router, for runs over many.
    pub connections: Option<usize>,
    /// `routers` was made up from the command line, so a state may name others.
    pub has_imagined_routers: bool,
    credential_variables: Arc<HashSet<String>>,
    clients: Mutex<HashMap<String, Client>>,
}

impl Engine {
    pub fn new(environment: Environment, routers: Routers) -> Self {
        let credential_variables = Arc::new(
            routers
                .iter()
                .filter_map(RouterConfig::credential_variables)
                .flatten()
                .collect(),
        );
        let journals = Journals::new(&environment);
        Self {
            environment,
            routers,
            journals,
            timeout: DEFAULT_TIMEOUT,
            connections: None,
            has_imagined_routers: false,
            credential_variables,
            clients: Mutex::default(),
        }
    }

    /// The router's one client, whose connections and breaker last until [`Engine::disconnect`].
    pub fn client(&self, router_id: &str) -> Result<Client> {
        let mut clients = lock(&self.clients);
        if let Some(client) = clients.get(router_id) {
            return Ok(client.clone());
        }
        let config = self.routers.get(router_id)?;
        config.check_platform()?;
        let client = Client::new(config, config.login(&self.environment)?, self.timeout)?;
        let client = self
            .connections
            .map_or_else(|| client.clone(), |most| client.with_connections(most));
        Ok(clients
            .entry(router_id.to_owned())
            .or_insert(client)
            .clone())
    }

    pub fn disconnect(&self, router_id: &str) {
        lock(&self.clients).remove(router_id);
    }

    pub fn audit(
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
    pub fn subject(&self, router: Option<&RouterConfig>) -> Subject {
        let credential_variables = Arc::clone(&self.credential_variables);
        let Some(router) = router else {
            return Subject {
                credential_variables,
                ..Subject::default()
            };
        };
        Subject {
            id: router.id.clone(),
            host: router.host.clone(),
            tags: router.tags.clone(),
            ros_version: router.ros_version.clone(),
            vars: router.vars.clone().into(),
            credential_variables,
        }
    }

    /// The merged state of one router, with the problems of the files themselves in front.
    pub fn resolve(&self, files: &Files, router: Option<&RouterConfig>) -> Resolved {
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
    }

    /// As [`Engine::resolve`], with the version that the router runs. It is asked only if the state uses it.
    pub async fn resolve_live(&self, files: &Files, router_id: &str) -> Result<Resolved> {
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
    pub fn validate(&self, files: &Files, router: Option<&RouterConfig>) -> Resolved {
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

    /// Reads the router and plans. It never writes.
    pub async fn plan(
        &self,
        router_id: &str,
        goal: Goal,
        options: &plan::Options,
    ) -> Result<Planned> {
        let client = self.client(router_id)?;
        let mut snapshot = self.blank_snapshot(&client, options)?;
        let plan = Arc::new(fetch::plan(&client, &mut snapshot, &goal, options).await?);
        Ok(Planned {
            router_id: router_id.to_owned(),
            plan,
            goal,
            options: options.clone(),
            undoes: None,
            device: None,
            snapshot,
            made: Instant::now(),
        })
    }

    /// Plans desired state. Mistakes in the files and those that only the router shows come back together.
    pub async fn plan_state(
        &self,
        router_id: &str,
        files: &Files,
        options: &plan::Options,
    ) -> Result<Planned> {
        let router = self.routers.get(router_id)?;
        let Resolved {
            desired,
            problems,
            warnings,
            ..
        } = self.resolve_live(files, router_id).await?;
        let desired = Arc::new(desired);
        let offline = |problems: Vec<Error>| {
            problems
                .into_iter()
                .chain(plan::validate(&desired, Version::listed(&router.ros_version)).0)
        };
        // Without a whole file, most of what a plan could say would be wrong.
        if problems
            .iter()
            .any(|problem| problem.code == Code::InvalidSyntax)
        {
            Error::all(offline(problems.clone()))?;
        }
        match self
            .plan(router_id, Goal::State(Arc::clone(&desired)), options)
            .await
        {
            Ok(mut planned) => {
                add_findings(Arc::make_mut(&mut planned.plan), problems, warnings);
                Ok(planned)
            }
            Err(error) => Err(error.and(offline(problems))),
        }
    }

    /// Plans desired state against an export, with no router and no credentials.
    pub fn plan_against(
        &self,
        name: &str,
        export: Export,
        files: &Files,
        router: Option<&RouterConfig>,
        options: &plan::Options,
    ) -> Report {
        let mut subject = self.subject(router);
        if let Some(version) = export.version {
            subject.ros_version = version.to_string();
        }
        let Resolved {
            desired,
            mut problems,
            warnings,
            reads_router,
            reads_version,
            ..
        } = self.resolve_for(files, &subject);
        if router.is_none() && (reads_router || (reads_version && export.version.is_none())) {
            let message =
                "the files use `router`, and it is not known which router the export is of";
            problems.push(Error::new(
                Code::MissingRouterId,
                message,
                "Name it with `--router`.",
            ));
        }
        let snapshot = Snapshot::of_export(export.model, export.unreadable);
        let mut plan = plan::plan_offline(&Goal::State(Arc::new(desired)), snapshot, options);
        add_findings(&mut plan, problems, warnings);
        plan.warnings.extend(export.notes);
        Report::of_plan(name, Arc::new(plan))
    }

    /// Plans the undo of a recorded apply on `router_id`, which must be the router that it was made on.
    pub async fn plan_rollback(
        &self,
        router_id: &str,
        recorded: Recorded,
        options: &plan::Options,
    ) -> Result<Planned> {
        let undoes = recorded
            .entry
            .as_ref()
            .map(|entry| entry.header.journal_id.clone());
        if let Some(entry) = &recorded.entry {
            entry.header.check_router(router_id)?;
        }
        match &recorded.entry {
            Some(entry) if entry.header.simulated != self.journals.simulated => {
                let what = format!("the apply `{}`", entry.header.journal_id);
                return Err(lab_mismatch(&what, entry.header.simulated));
            }
            Some(entry) if entry.status == Status::Running => {
                return Err(Error::new(
                    Code::RouterLocked,
                    format!("the apply `{}` is still running", entry.header.journal_id),
                    "Wait until it has ended.",
                ));
            }
            _ => {}
        }
        // A rollback that was killed can have done all its steps, and left a guard that will take them back.
        let planning = async {
            self.to_apply(
                self.plan(router_id, Goal::Undo(recorded.changes), options)
                    .await?,
            )
            .await
        };
        let Some(device) = recorded.device else {
            return Ok(Planned {
                undoes,
                ..planning.await?
            });
        };
        let (planned, found) = self
            .beside(router_id, planning, self.device(router_id))
            .await?;
        let apply = format!(
            "the apply `{}`",
            Printable(undoes.as_deref().unwrap_or_default())
        );
        device.check(&found, router_id, &apply)?;
        Ok(Planned {
            undoes,
            device: Some(device),
            ..planned
        })
    }

    /// Which device answers as `router_id`.
    async fn device(&self, router_id: &str) -> Result<Device> {
        Device::read(&self.client(router_id)?, self.routers.get(router_id)?).await
    }

    /// Asks a `question` of the router while it is being planned, so that it costs no round trip of its own.
    async fn beside<T>(
        &self,
        router_id: &str,
        planning: impl Future<Output = Result<Planned>>,
        question: impl Future<Output = Result<T>>,
    ) -> Result<(Planned, T)> {
        // A breaker that is half open admits one request.
        if !self
            .client(router_id)
            .is_ok_and(|client| client.is_healthy())
        {
            return Ok((planning.await?, question.await?));
        }
        // If the plan fails, its error says more, and the answer is not waited for.
        let (planned, answer) = tokio::try_join!(biased; planning, async { Ok(question.await) })?;
        Ok((planned, answer?))
    }

    /// Finishes a plan that is about to be applied. It only reads.
    pub async fn to_apply(&self, mut planned: Planned) -> Result<Planned> {
        planned
            .look_for_guard(&self.client(&planned.router_id)?)
            .await
            .map(|()| planned)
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
    pub async fn read(&self, router_id: &str, menus: &[Name]) -> Result<Model> {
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
}

/// Adds what loading found. With rows missing from the state, only the plan's failures still mean anything.
fn add_findings(plan: &mut Plan, problems: Vec<Error>, warnings: Vec<Warning>) {
    if !problems.is_empty() {
        let stands_alone = |error: &Error| {
            !matches!(
                error.code,
                Code::UndeclaredRows
                    | Code::MassRemoval
                    | Code::Lockout
                    | Code::RowInUse
                    | Code::DependencyFailed
            )
        };
        let mut steps = std::mem::take(&mut plan.steps);
        steps.retain(|step| step.error.as_ref().is_some_and(stands_alone));
        steps.iter_mut().for_each(|step| step.depends_on.clear());
        let problems = problems
            .into_iter()
            .chain(plan.problems.drain(..).filter(stands_alone))
            .collect();
        *plan = Plan {
            steps,
            problems,
            ..Plan::default()
        };
    }
    plan.warnings.splice(0..0, warnings);
}

/// What was made on simulated routers never reaches real ones, nor the other way round.
pub fn lab_mismatch(what: &str, was_simulated: bool) -> Error {
    let (kind, remedy) = if was_simulated {
        ("simulated", "Add `--lab`.")
    } else {
        ("real", "Leave out `--lab`.")
    };
    Error::new(
        Code::ValidationError,
        format!("{what} was made on a {kind} router"),
        remedy,
    )
}
