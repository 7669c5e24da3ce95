//! One tool call: its arguments, its admission and its audit trail.

use std::sync::Arc;

use rmcp::ErrorData;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Server;
use super::arguments::{self, Violations};
use super::reply::Reply;
use super::steps::{self, Step};
use super::tools::Tool;
use crate::config::Identity;
use crate::engine::Audit;
use crate::engine::authz::{AccessRequest, Risk};
use crate::error::{Code, Error, Result};

#[derive(Clone, Default)]
pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
}

pub struct Call {
    pub server: Arc<Server>,
    pub identity: Arc<Identity>,
    pub tool: Tool,
    pub arguments: Value,
    pub cancel: CancellationToken,
    pub progress: watch::Sender<Progress>,
}

impl Call {
    pub async fn run(self) -> Result<Reply, ErrorData> {
        let steps = self.check_arguments()?;
        let router_id = self.router_id();
        let (engine, name) = (&self.server.engine, self.tool.name());
        let mut audit = engine.audit(
            &self.identity,
            name,
            router_id.as_deref().ok(),
            &self.arguments,
        );
        let mut reply = self
            .dispatch(router_id, steps, &mut audit)
            .await
            .unwrap_or_else(Reply::from);
        if let Some(error) = &mut reply.failure {
            self.attempt().redact_for_caller(error);
        }
        if self.tool.risk() != Risk::Read {
            audit.finish(reply.failure.as_ref());
        }
        Ok(reply)
    }

    async fn dispatch(
        &self,
        router_id: Result<String>,
        steps: Result<Vec<Step>>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        match self.tool.name() {
            "list_routers" => return Ok(self.list_routers()),
            "describe_menu" => return self.describe_menu(),
            "list_changes" => return self.list_changes().await,
            _ => {}
        }
        let (router_id, steps) = (&router_id?, steps?);
        let named = steps
            .iter()
            .map(|step| step.tool.name.as_str())
            .filter(|_| self.is_held_to_step_tools());
        self.attempt()
            .admit(&self.server.engine, router_id, &named.collect::<Vec<_>>())?;
        // Which of a step's menus this router has shows only in the plan, which is checked too.
        let is_allowed = |step: &&Step| {
            step.request
                .and_fallback()
                .any(|it| self.identity.allows_menu(&it.menu))
        };
        steps
            .iter()
            .filter(|step| !is_allowed(step))
            .try_for_each(|step| self.identity.check_menu(&step.request.menu))?;
        match self.tool.name() {
            "check_router_health" => {
                self.unless_cancelled(self.check_router_health(router_id))
                    .await
            }
            "read_state" => self.unless_cancelled(self.read_state(router_id)).await,
            "plan_changes" => self.plan_changes(router_id, steps, audit).await,
            "apply_plan" => self.apply_plan(router_id, steps, audit).await,
            "rollback_change" => self.rollback_change(router_id, audit).await,
            _ => self.step_on_its_own(router_id, steps, audit).await,
        }
    }

    /// The call's steps, if it has any. A step that is well formed but out of scope is no protocol error.
    fn check_arguments(&self) -> Result<Result<Vec<Step>>, ErrorData> {
        let (mut violations, mut given) = (Violations::default(), Vec::new());
        match self.tool {
            Tool::Step(tool) => {
                violations.check_step(tool, true, &self.arguments, "");
                given.push(Ok((tool, &self.arguments)));
            }
            Tool::Main(_, main) => {
                violations.check(&main.input, &self.arguments, "");
                violations.check_choice(&main.one_of, &main.input, &self.arguments);
                for (at, step) in self.arguments["steps"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                {
                    let Some(name) = step["tool"].as_str().filter(|name| !name.is_empty()) else {
                        continue;
                    };
                    match steps::find(name) {
                        Some(tool) if step["params"].is_object() => {
                            violations.check_step(
                                tool,
                                false,
                                &step["params"],
                                &format!("steps[{at}].params"),
                            );
                            given.push(Ok((tool, &step["params"])));
                        }
                        Some(_) => {}
                        None if steps::is_imperative(name) => {
                            given.push(Err(steps::unsupported(name)))
                        }
                        None => {
                            return Err(arguments::unknown_tool(
                                name,
                                steps::all().map(|tool| tool.name.as_str()),
                            ));
                        }
                    }
                }
            }
        }
        violations.finish()?;
        let built = given.into_iter().enumerate().map(|(at, given)| {
            let step = given.and_then(|(tool, params)| {
                tool.step(params.as_object().cloned().unwrap_or_default())
            });
            step.map_err(|error| error.with("stepIndex", at))
        });
        match built.collect() {
            Err::<_, Error>(error) if error.code == Code::InvalidParameter => {
                Err(arguments::unbuildable(&error))
            }
            steps => Ok(steps),
        }
    }

    /// A `planId` brings its router with it.
    fn router_id(&self) -> Result<String> {
        let engine = &self.server.engine;
        match self.text("planId") {
            Some(plan_id) => Ok(self.proposal(plan_id)?.router_id.clone()),
            None => engine
                .routers
                .resolve_id(self.text("routerId"), &engine.environment)
                .map(str::to_owned),
        }
    }

    pub fn attempt(&self) -> AccessRequest<'_> {
        AccessRequest {
            identity: &self.identity,
            tool: self.tool.name(),
            risk: self.tool.risk(),
            is_dry_run: self.is_dry_run(),
        }
    }

    pub fn is_held_to_step_tools(&self) -> bool {
        steps::all().any(|tool| self.identity.names_tool(&tool.name))
    }

    /// Refuses to change a menu outside `allowedMenus`, or one that none of the identity's step tools writes.
    pub fn check_menus<'a>(&self, menus: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let allowed = || steps::all().filter(|tool| self.identity.allows_tool(&tool.name));
        let of_tools: Option<Vec<String>> = self.is_held_to_step_tools().then(|| {
            allowed()
                .flat_map(steps::StepTool::menus)
                .map(String::from)
                .collect()
        });
        let of_tools = of_tools.map(|allowed_menus| Identity {
            allowed_menus,
            ..Identity::clone(&self.identity)
        });
        menus
            .into_iter()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .try_for_each(|menu| {
                self.identity.check_menu(menu)?;
                of_tools
                    .iter()
                    .try_for_each(|limited| limited.check_menu(menu))
                    .map_err(|mut error| {
                        error.remedy =
                            "Keep to the menus of the step tools in its `allowedToolPatterns`."
                                .into();
                        error
                    })
            })
    }

    /// For work that may be dropped at any point: anything but writing.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let cancelled = || {
            Err(Error::new(
                Code::Interrupted,
                "the call was cancelled",
                "Nothing was written.",
            ))
        };
        self.cancel
            .run_until_cancelled(work)
            .await
            .unwrap_or_else(cancelled)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.arguments[name].as_str()
    }

    pub fn is_dry_run(&self) -> bool {
        self.arguments["dryRun"] == true
    }

    /// `offset` and `limit`, or their defaults in the schema.
    pub fn page(&self) -> (usize, usize) {
        let number = |name: &str| {
            let given = self
                .arguments
                .get(name)
                .unwrap_or(&self.tool.input().json["properties"][name]["default"]);
            given.as_f64().unwrap_or_default() as usize
        };
        (number("offset"), number("limit"))
    }
}
