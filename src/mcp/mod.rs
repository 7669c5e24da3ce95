//! The MCP server: a thin face over the engine. See `docs/mcp.md`.
//!
//! A call comes in (`stdio` or `http`, then `handler`), is checked against its schema (`arguments`), admitted and audited
//! (`dispatch`), carried out (`look`, `describe`, `read`, `plan`, `write`) and put into words (`reply`, `outcome`, `wording`).
//!
//! The *main tools*, such as `plan_changes`, are in `tools.yaml`. A *step tool*, such as `manage_route`, makes one change
//! (`steps`). A *proposal* is a plan that was shown, and waits under its `planId` to be applied.

mod arguments;
mod bearer;
mod call;
mod describe;
mod dispatch;
mod handler;
mod http;
mod listener;
mod look;
mod metrics;
mod outcome;
mod peers;
mod plan;
mod read;
mod reply;
mod schema;
mod server;
mod stdio;
mod steps;
mod tools;
mod wording;
mod write;

pub use server::{Options, Server};
