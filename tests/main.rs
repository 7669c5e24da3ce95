//! Tests that use mikromcp as its users do: through the binary, or through the crate's public names.
//! They form one program, so that they link once. Tests that need more lie in `src`, beside their subject.
//!
//! | Folder | Tests |
//! |---|---|
//! | `cli` | the command line |
//! | `mcp` | the MCP server |
//! | `engine` | planning and applying, against a lab router |
//! | `devices` | what real routers are known to take and to show |
//! | `secrets` | that no output of either face shows a secret |
//! | `lab` | the simulated router itself |
//! | `pipeline` | the examples for fleets and CI |
//! | `layout.rs` | the layout of the source code |
//!
//! `common` runs the binary, `fixtures` holds input files, and `snapshots` holds expected output.

mod cli;
mod common;
mod devices;
mod engine;
mod lab;
mod layout;
mod mcp;
mod pipeline;
mod secrets;
