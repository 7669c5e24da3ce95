//! The way of a call: its arguments are checked, it is admitted and audited, and its tool runs.

use rmcp::ErrorData;
use serde_json::Value;

use super::arguments::{self, Violations};
use super::call::Call;
use super::reply::Reply;
use super::steps::{self, StepCall, StepTool};
use super::tools::{self, MainTool, Tool};
use crate::base::text::Printable;
use crate::engine::Audit;
use crate::engine::authz::Risk;
use crate::error::{Code, Error, Result};

/// A step tool and its parameters, or why the step cannot be planned.
type GivenStep<'a> = Result<(&'static StepTool, &'a Value)>;

impl Call {
    /// The outer error is one of the protocol: the arguments break the schema.
    pub async fn run(self) -> Result<Reply, ErrorData> {
        let steps = self.check_arguments()?;
        let routers = self.routers_for_audit();
        let mut audit = self.server.engine.audit(
            &self.identity,
            self.tool.name(),
            routers.as_deref(),
            &self.arguments,
        );
        // Each call is a run of its own, which sees the secrets as they are now.
        self.server.engine.routers.secrets.forget();
        let result = self.dispatch(steps, &mut audit).await;
        let mut reply = result.unwrap_or_else(Reply::from);
        if let Some(error) = &mut reply.failure {
            self.server.engine.forget_refused_logins([&*error]);
            self.access_request().redact_for_caller(error);
        }
        if self.tool.risk() != Risk::Read {
            audit.finish(reply.failure.as_ref());
        }
        Ok(reply)
    }

    async fn dispatch(&self, steps: Result<Vec<StepCall>>, audit: &mut Audit) -> Result<Reply> {
        let admit = |steps: Result<Vec<StepCall>>| -> Result<(String, Vec<StepCall>)> {
            let router_id = self.router_id()?;
            let steps = steps?;
            self.admit_steps(&router_id, &steps)?;
            Ok((router_id, steps))
        };
        let Tool::Main(tool, _) = self.tool else {
            let (router_id, steps) = admit(steps)?;
            return self.step_on_its_own(&router_id, steps, audit).await;
        };
        match tool {
            // These are not about one router, and check the caller's rights themselves.
            MainTool::ListRouters => Ok(self.list_routers()),
            MainTool::DescribeMenu => self.describe_menu(),
            MainTool::ListChanges => self.list_changes().await,
            MainTool::CheckRouterHealth => self.unless_cancelled(self.check_router_health()).await,
            MainTool::ReadStatus => self.read_status().await,
            MainTool::CheckDrift => self.check_drift().await,
            MainTool::CheckTraffic => self.check_traffic().await,
            MainTool::PlanChanges if self.names_fleet() => self.plan_fleet(steps?, audit).await,
            MainTool::ReadState => {
                let (router_id, _) = admit(steps)?;
                self.unless_cancelled(self.read_state(&router_id)).await
            }
            MainTool::ReadLog => self.unless_cancelled(self.read_log(&admit(steps)?.0)).await,
            MainTool::Diagnose => self.diagnose(&admit(steps)?.0).await,
            MainTool::PlanChanges => {
                let (router_id, steps) = admit(steps)?;
                self.plan_changes(&router_id, steps, audit).await
            }
            MainTool::ApplyPlan => {
                let Some(plan_id) = self.text("planId") else {
                    let (router_id, steps) = admit(steps)?;
                    return self.apply_plan(&router_id, &steps, None, audit).await;
                };
                let proposal = self.proposal(plan_id)?;
                let Some(proposed) = &proposal.steps else {
                    return self.apply_fleet(&proposal, audit).await;
                };
                let (router_id, _) = admit(steps)?;
                self.apply_plan(&router_id, proposed, Some(&proposal), audit)
                    .await
            }
            MainTool::RollbackChange => {
                if let Some(run) = self.named_run()? {
                    return self.rollback_run(run, audit).await;
                }
                let (router_id, _) = admit(steps)?;
                self.rollback_change(&router_id, audit).await
            }
        }
    }

    /// Refuses the call unless the caller may use the router, and these steps on it.
    pub fn admit_steps(&self, router_id: &str, steps: &[StepCall]) -> Result<()> {
        let mut step_tools = Vec::new();
        if self.is_held_to_step_tools() {
            step_tools.extend(steps.iter().map(|step| step.tool.name.as_str()));
        }
        self.access_request()
            .admit(&self.server.engine, router_id, &step_tools)?;
        for (index, step) in steps.iter().enumerate() {
            self.check_router_of_step(step, router_id)
                .map_err(|error| error.with("stepIndex", index))?;
            // A step may have a second menu. Which one this router has shows only in the plan, which is checked too.
            let mut requests = step.request.and_fallback();
            if !requests.any(|request| self.identity.allows_menu(&request.menu)) {
                self.identity.check_menu(&step.request.menu)?;
            }
        }
        Ok(())
    }

    /// A step's own `routerId` gives way to the call's. A tag or a default must not take the step to another router.
    fn check_router_of_step(&self, step: &StepCall, router_id: &str) -> Result<()> {
        let is_overridden = !self.names_fleet() && self.given("routerId").is_some();
        let own = step.params.get("routerId").and_then(Value::as_str);
        let own = own.unwrap_or_default();
        if is_overridden || own.is_empty() || own == router_id {
            return Ok(());
        }
        let message = format!(
            "a step has the `routerId` `{}`, but the call would run it on {}",
            Printable(own),
            Printable(router_id)
        );
        let remedy = "Every step runs on every router of the call. Take `routerId` out of the step, and name its router in a call of its own.";
        Err(Error::new(Code::ValidationError, message, remedy))
    }

    /// The call's steps, if it has any. A step that is well formed but out of scope is no protocol error.
    fn check_arguments(&self) -> Result<Result<Vec<StepCall>>, ErrorData> {
        let mut violations = Violations::default();
        let given = match self.tool {
            Tool::Step(tool) => {
                violations.check_step(tool, true, &self.arguments, "");
                vec![Ok((tool, &self.arguments))]
            }
            Tool::Main(_, main) => {
                violations.check(&main.input, &self.arguments, "");
                violations.check_choice(&main.one_of, &main.input, &self.arguments);
                check_steps(&self.arguments["steps"], &mut violations)?
            }
        };
        violations.finish()?;
        match build_steps(given) {
            Err(error) if error.code == Code::InvalidParameter => {
                Err(arguments::unbuildable(&error))
            }
            steps => Ok(steps),
        }
    }

    /// The router of a call that is about one. A `planId` brings its router with it, and so does a `journalId`.
    fn router_id(&self) -> Result<String> {
        if let Some(plan_id) = self.text("planId") {
            let ids: Vec<String> = self.proposal(plan_id)?.goals.keys().cloned().collect();
            return Ok(ids.join(","));
        }
        let named = self.named_or_default_router();
        let (None, Some(journal_id)) = (self.given("routerId"), self.text("journalId")) else {
            return named;
        };
        match self.server.engine.journals.router_of(journal_id) {
            Ok(Some(id)) => Ok(id),
            Ok(None) => named,
            // With a default router, what the caller may do there is checked first.
            Err(unknown) => named.or(Err(unknown)),
        }
    }

    /// The routers of the call, with commas between them.
    fn routers_for_audit(&self) -> Option<String> {
        if self.tool.risk() == Risk::Read {
            None
        } else if self.names_fleet() {
            self.chosen_routers().ok().map(|ids| ids.join(","))
        } else if let Ok(Some(run)) = self.named_run() {
            let ids = run.applies.into_iter().map(|entry| entry.header.router_id);
            Some(ids.collect::<Vec<_>>().join(","))
        } else {
            self.router_id().ok()
        }
    }
}

/// Checks each step against the schema of its tool. Those that the call's own schema has refused are passed over.
fn check_steps<'a>(
    steps: &'a Value,
    violations: &mut Violations,
) -> Result<Vec<GivenStep<'a>>, ErrorData> {
    let mut given = Vec::new();
    for (index, step) in steps.as_array().into_iter().flatten().enumerate() {
        let Some(name) = step["tool"].as_str().filter(|name| !name.is_empty()) else {
            continue;
        };
        let params = &step["params"];
        match steps::find(name) {
            Some(tool) if params.is_object() => {
                violations.check_step(tool, false, params, &format!("steps[{index}].params"));
                given.push(Ok((tool, params)));
            }
            Some(_) => {}
            None if tools::is_imperative(name) => given.push(Err(steps::unsupported(name))),
            None => {
                let known = steps::all().map(|tool| tool.name.as_str());
                return Err(arguments::unknown_tool(name, known));
            }
        }
    }
    Ok(given)
}

fn build_steps(given: Vec<GivenStep<'_>>) -> Result<Vec<StepCall>> {
    let mut steps = Vec::new();
    for (index, given) in given.into_iter().enumerate() {
        let step = given
            .and_then(|(tool, params)| tool.step(params.as_object().cloned().unwrap_or_default()));
        steps.push(step.map_err(|error| error.with("stepIndex", index))?);
    }
    Ok(steps)
}
