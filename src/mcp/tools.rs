//! The tools that the server offers, from `tools.yaml` and the table of step tools.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Options;
use super::arguments::Schema;
use super::steps::{self, StepTool, ToolTrait};
use crate::engine::authz::Risk;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    error: Value,
    step_output: Value,
    tools: IndexMap<String, Main>,
}

/// One of the tools that are not step tools.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Main {
    risk: Risk,
    description: String,
    /// Exactly one of these must be given. Many clients refuse `oneOf` at the top of a schema.
    #[serde(default)]
    pub one_of: Vec<String>,
    pub input: Schema,
    output: Value,
}

static FILE: LazyLock<File> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("tools.yaml"))
        .expect("the file is built in, and tests call every tool")
});

#[derive(Clone, Copy)]
pub enum Tool {
    Main(&'static str, &'static Main),
    Step(&'static StepTool),
}

pub fn find(name: &str) -> Option<&'static Main> {
    FILE.tools.get(name)
}

pub fn offered(options: &Options) -> impl Iterator<Item = Tool> {
    let main = FILE.tools.iter().map(|(name, main)| Tool::Main(name, main));
    let steps = options
        .step_tools
        .then(steps::all)
        .into_iter()
        .flatten()
        .map(Tool::Step);
    main.chain(steps)
        .filter(|tool| !options.read_only || tool.risk() < Risk::Write)
}

fn object(schema: &Value) -> Arc<JsonObject> {
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Main(name, _) => name,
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

    pub fn input(self) -> &'static Schema {
        match self {
            Self::Main(_, main) => &main.input,
            Self::Step(tool) => tool.schema(true),
        }
    }

    /// Its entry in `tools/list`.
    pub fn listing(self) -> rmcp::model::Tool {
        let (description, success, is_idempotent) = match self {
            Self::Main("plan_changes", main) => {
                let signatures: Vec<String> = steps::all().map(StepTool::signature).collect();
                (
                    format!("{}\n{}", main.description, signatures.join("\n")),
                    &main.output,
                    true,
                )
            }
            Self::Main(_, main) => (
                main.description.clone(),
                &main.output,
                main.risk < Risk::Write,
            ),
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
            .read_only(self.risk() == Risk::Read)
            .destructive(self.risk() == Risk::Destructive)
            .idempotent(is_idempotent)
            .open_world(false);
        rmcp::model::Tool::new(self.name(), description, object(&self.input().json))
            .with_raw_output_schema(object(
                &json!({"type": "object", "anyOf": [success, FILE.error]}),
            ))
            .with_annotations(annotations)
    }
}
