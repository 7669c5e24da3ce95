//! `serve`: the MCP server.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Context, Exit, signals};
use crate::engine::selection::Selection;
use crate::error::Result;
use crate::mcp::{Options, Server};

#[derive(Default, clap::Args)]
#[command(
    after_help = "Over HTTP it listens on MIKROMCP_BIND_HOST (127.0.0.1) and MIKROMCP_PORT (3000)."
)]
pub(super) struct Args {
    /// Serve Streamable HTTP in place of stdio, as MIKROMCP_TRANSPORT=http does
    #[arg(long)]
    http: bool,
    /// Offer no tool that writes
    #[arg(long)]
    read_only: bool,
    /// Also offer each step tool, such as manage_route, on its own
    #[arg(long, conflicts_with = "read_only")]
    step_tools: bool,
    /// Let plan_changes plan the state files under this folder
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Accept this name in the Host header, besides addresses and localhost (repeatable)
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Accept requests from this browser origin, such as https://app.example (repeatable)
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
}

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let stop = signals::watch(
        context.output,
        "stopping, once the applies in flight have ended",
    )?;
    let engine = context.engine(&Selection::default())?;
    let ids: Vec<String> = engine
        .routers
        .iter()
        .map(|router| router.id.clone())
        .collect();
    let engine = Arc::new(context.connect(engine, &ids).await?);
    let options = Options {
        read_only: args.read_only,
        step_tools: args.step_tools,
        state_dir: args.state_dir,
        not_state: context.not_state().into(),
        allowed_hosts: args.allow_host,
        allowed_origins: args.allow_origin,
    };
    let server = Server::new(engine, options, stop)?;
    if args.http || context.environment.serves_http() {
        server.http().await
    } else {
        server.stdio().await
    }?;
    Ok(Exit::Done)
}
