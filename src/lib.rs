//! Plans and applies desired state on MikroTik RouterOS 7.
//!
//! State files say which rows a router's menus should hold. The [`Engine`](engine::Engine) reads the router and makes
//! a *plan*: the steps that would close the gap, in an order that works. An *apply* carries the plan out. It keeps a
//! *journal* for a later rollback, and before a risky step it arms a *guard*: a script with which the router takes the
//! change back by itself if we are locked out.
//!
//! # A plan and an apply
//!
//! This runs against a simulated router from [`lab`]. For real ones, use [`Environment::load`](config::Environment::load)
//! and [`Routers::load`](config::Routers::load).
//!
//! ```
//! use mikromcp::config::{Environment, Routers, Transport};
//! use mikromcp::engine::{ApplyOptions, Engine, Files, PlanOptions};
//! use mikromcp::lab::{self, Lab};
//! use mikromcp::report::{Status, Verb};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let state = folder.path().join("state.yaml");
//! std::fs::write(&state, "/ip/pool: [{name: guests, ranges: 192.0.2.10-192.0.2.99}]")?;
//! let files = Files::load(&[state], &[], &[])?;
//!
//! let lab = Lab::start(lab::Options::default()).await?;
//! let routers = Routers::from_iter([lab.config("edge", Transport::Api)]);
//! let environment = Environment::default()
//!     .with("MIKROMCP_DATA_DIR", folder.path().to_string_lossy())
//!     .with("LAB_USER", lab.login().user)
//!     .with("LAB_PASS", lab.login().password);
//! let engine = Engine::new(environment, routers);
//!
//! // Planning only reads.
//! let planned = engine.plan_state("edge", &files, &PlanOptions::default()).await?;
//! assert_eq!(planned.plan.steps[0].verb, Verb::Create);
//! assert!(lab.rows("/ip/pool").is_empty());
//!
//! let report = engine.apply(&planned, &ApplyOptions::default()).await;
//! assert_eq!(report.status, Status::Applied);
//! assert_eq!(lab.rows("/ip/pool")[0].str("name"), "guests");
//! # Ok(())
//! # }
//! ```
//!
//! # The source, from the bottom up
//!
//! Each module imports only those above it in this table. The linked ones are public.
//! `docs/architecture.md` follows one run through them.
//!
//! | Module | Job |
//! |---|---|
//! | `base` | router text with its secret parts, and other small tools |
//! | `rsc` | RouterOS scripts as a tree, with a parser and a printer |
//! | [`error`] | the one error type, with a code, a place and a remedy |
//! | `files` | reading users' files, and writing private ones |
//! | `yaml` | YAML as a tree that keeps each value as typed, with its place |
//! | [`config`] | the environment, routers.yaml and identities.yaml |
//! | `catalog` | what is known of each menu and field, as data |
//! | `model` | a router's rows in memory, which refuse a write as the router would |
//! | `net` | a model as a network: interfaces, routes and rules, typed |
//! | `flow` | what becomes of sets of packets in that network |
//! | `lockout` | whether our own connection gets through a model |
//! | `desired` | from state files to the rows that one router should have |
//! | `traffic` | what a model does with connections, in the operator's names: proofs, changes and findings |
//! | `export` | from the text of `/export` to a model |
//! | `import` | from a model to a state file |
//! | `plan` | from desired and live rows to ordered, rehearsed steps, with no I/O |
//! | `pull` | from what a router has to edits of the state files, in memory |
//! | [`router`] | the client for REST and the binary API |
//! | `live` | what a router is doing now: status, the log, probes and checks |
//! | `apply` | carrying out a plan: lock, guard, writes, journal and recovery |
//! | [`report`] | the types in which plans and outcomes are handed out |
//! | [`engine`] | the one entry that the command line and MCP both call |
//! | `render` | reports as text, Markdown and graphs |
//! | [`lab`] | simulated routers on loopback |
//! | `mcp` | the MCP server |
//! | [`cli`] | the command line |

mod base;

pub mod error;

mod files;

mod rsc;

mod yaml;

pub mod config;

mod catalog;

mod model;

mod net;

mod flow;

mod lockout;

mod desired;

mod traffic;

mod export;

mod import;

mod plan;

mod pull;

pub mod router;

mod live;

mod apply;

pub mod report;

pub mod engine;

mod render;

pub mod lab;

mod mcp;

pub mod cli;

#[cfg(test)]
mod tests;
