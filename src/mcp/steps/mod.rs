//! Step tools: single changes, such as `manage_route`. One table gives both their schemas and their requests.

mod request;
mod table;

use serde_json::{Map, Value};

pub use table::{StepTool, ToolTrait, all, find};

use crate::base::text::Printable;
use crate::error::{Code, Error};
use crate::plan::Request;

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

/// One entry of `steps`, with valid parameters.
#[derive(Clone)]
pub struct Step {
    pub tool: &'static StepTool,
    pub params: Map<String, Value>,
    pub request: Request,
}

impl Step {
    pub fn is_dry_run(&self) -> bool {
        self.params.get("dryRun") == Some(&Value::Bool(true))
    }
}

pub fn is_imperative(name: &str) -> bool {
    let is_read = name.starts_with("list_") || name.starts_with("get_");
    IMPERATIVE.contains(&name) || is_read && super::tools::find(name).is_none()
}

pub fn unsupported(what: &str) -> Error {
    let message = format!(
        "`{}` changes no configuration, so it cannot be planned or undone",
        Printable(what)
    );
    Error::new(
        Code::UnsupportedStep,
        message,
        "Leave this step out. To look at a router, use `read_state`.",
    )
}
