//! Step tools: single changes, such as `manage_route`. One table gives both their schemas and their requests.

mod request;
mod table;

pub use request::{StepCall, unsupported};
pub use table::{StepTool, ToolTrait, all, codes, find};
