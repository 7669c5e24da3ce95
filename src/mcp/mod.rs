//! The MCP server: a thin face over the engine. See `docs/mcp.md`.
//!
//! A call comes in (`stdio` or `http`, then `handler`), is checked against its schema (`arguments`), admitted and audited
//! (`dispatch`), carried out (a file for each kind of tool) and put into words (`reply`, `outcome`, `wording`).
//! A write may first need confirming (`consent`, `asking`). `library` has the prompts and the resources.
//!
//! The *main tools*, such as `plan_changes`, are in `tools.yaml`. A *step tool*, such as `manage_route`, makes one change
//! (`steps`). A *proposal* is a plan that was shown, and waits under its `planId` to be applied.

mod arguments;
mod asking;
mod bearer;
mod call;
mod consent;
mod data;
mod describe;
mod diagnose;
mod dispatch;
mod drift;
mod fleet;
mod handler;
mod health;
mod http;
mod library;
mod listener;
mod lists;
mod metrics;
mod outcome;
mod peers;
mod plan;
mod read;
mod reply;
mod routers;
mod schema;
mod server;
mod status;
mod stdio;
mod steps;
mod tools;
mod traffic;
mod wording;
mod write;

pub use server::{Options, Server};
pub use steps::codes as step_codes;
