//! The tools that the server offers, from `tools.yaml` and the table of step tools.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use super::server::Options;
use super::steps::{self, StepTool, ToolTrait};
use crate::engine::authz::Risk;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    error: Value,
    step_output: Value,
    tools: IndexMap<MainTool, Definition>,
}

/// The tools that are not step tools.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MainTool {
    ListRouters,
    CheckRouterHealth,
    DescribeMenu,
    ReadState,
    ReadStatus,
    ReadLog,
    Diagnose,
    CheckDrift,
    CheckTraffic,
    PlanChanges,
    ApplyPlan,
    RollbackChange,
    ListChanges,
}

impl MainTool {
    fn name(self) -> &'static str {
        match self {
            Self::ListRouters => "list_routers",
            Self::CheckRouterHealth => "check_router_health",
            Self::DescribeMenu => "describe_menu",
            Self::ReadState => "read_state",
            Self::ReadStatus => "read_status",
            Self::ReadLog => "read_log",
            Self::Diagnose => "diagnose",
            Self::CheckDrift => "check_drift",
            Self::CheckTraffic => "check_traffic",
            Self::PlanChanges => "plan_changes",
            Self::ApplyPlan => "apply_plan",
            Self::RollbackChange => "rollback_change",
            Self::ListChanges => "list_changes",
        }
    }
}

/// What `tools.yaml` says of a main tool.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    risk: Risk,
    description: String,
    /// The end of the description, for a caller who may write.
    then: Option<String>,
    /// Exactly one of these must be given. Many clients refuse `oneOf` at the top of a schema.
    #[serde(default)]
    pub one_of: Vec<String>,
    pub input: Value,
    output: Value,
}

static FILE: LazyLock<File> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("tools.yaml"))
        .expect("the file is built in, and tests call every tool")
});

#[derive(Clone, Copy)]
pub enum Tool {
    Main(MainTool, &'static Definition),
    Step(&'static StepTool),
}

/// Tools of the TypeScript MikroMCP that do something rather than configure something.
const IMPERATIVE: [&str; 14] = [
    "reboot",
    "run_command",
    "run_script",
    "manage_upgrade",
    "create_backup",
    "export_config",
    "upload_file",
    "delete_file",
    "fetch_url",
    "write_swos_blob",
    "ping",
    "traceroute",
    "torch",
    "bandwidth_test",
];

/// Whether the TypeScript MikroMCP has a tool of this name that changes no configuration, and we do not.
pub fn is_imperative(name: &str) -> bool {
    let is_read = name.starts_with("list_") || name.starts_with("get_");
    let is_ours = FILE.tools.keys().any(|tool| tool.name() == name);
    IMPERATIVE.contains(&name) || (is_read && !is_ours)
}

pub fn offered(options: &Options) -> impl Iterator<Item = Tool> {
    let main = FILE
        .tools
        .iter()
        .map(|(tool, definition)| Tool::Main(*tool, definition));
    main.chain(steps::all().map(Tool::Step))
        .filter(|tool| tool.is_offered(options))
}

fn object(schema: &Value) -> Arc<JsonObject> {
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}

impl Tool {
    fn is_offered(self, options: &Options) -> bool {
        if options.read_only && self.risk() >= Risk::Write {
            return false;
        }
        options.step_tools || matches!(self, Self::Main(..))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Main(tool, _) => tool.name(),
            Self::Step(tool) => &tool.name,
        }
    }

    pub fn risk(self) -> Risk {
        match self {
            Self::Main(_, main) => main.risk,
            Self::Step(tool) if tool.is(ToolTrait::Destructive) => Risk::Destructive,
            Self::Step(_) => Risk::Write,
        }
    }

    pub fn input(self) -> &'static Value {
        match self {
            Self::Main(_, main) => &main.input,
            Self::Step(tool) => tool.schema(true),
        }
    }

    /// Its entry in `tools/list`.
    pub fn listing(self, may_write: bool) -> rmcp::model::Tool {
        let (description, success, is_idempotent) = match self {
            Self::Main(_, main) => {
                let description = match &main.then {
                    Some(then) if may_write => format!("{}\n{then}", main.description),
                    _ => main.description.clone(),
                };
                (description, &main.output, main.risk < Risk::Write)
            }
            Self::Step(tool) => {
                let description = format!(
                    "{} Writes {}; `dryRun` previews.",
                    tool.about,
                    tool.menus().join(" or ")
                );
                (
                    description,
                    &FILE.step_output,
                    !tool.is(ToolTrait::NotIdempotent),
                )
            }
        };
        let annotations = ToolAnnotations::new()
            .read_only(self.risk() < Risk::Write)
            .destructive(self.risk() == Risk::Destructive)
            .idempotent(is_idempotent)
            .open_world(false);
        rmcp::model::Tool::new(self.name(), description, object(self.input()))
            .with_raw_output_schema(object(
                &json!({"type": "object", "anyOf": [success, FILE.error]}),
            ))
            .with_annotations(annotations)
    }
}
