//! `history`: the past applies in the journal.

use serde_json::json;

use super::{Context, Exit, Format};
use crate::apply::journal::Journals;
use crate::engine::selection::Selection;
use crate::error::Result;
use crate::render;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only the applies to this router (repeatable)
    #[arg(long, short, value_name = "ID")]
    router: Vec<String>,
    /// Only the newest N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let output = context.output;
    let mut entries = Journals::new(&context.environment).history();
    for id in &args.router {
        // A router that has left routers.yaml still has its history, and a new one has none yet.
        if !entries.iter().any(|entry| entry.header.router_id == *id) {
            let engine = context.engine(&Selection::only(std::slice::from_ref(id)))?;
            engine.routers.get(id)?;
        }
    }
    entries.retain(|entry| args.router.is_empty() || args.router.contains(&entry.header.router_id));
    entries.retain(|entry| entry.header.simulated || !context.global.lab);
    entries.truncate(args.limit.unwrap_or(usize::MAX));
    match output.format {
        Format::Json => {
            output.json(&json!({"formatVersion": render::FORMAT_VERSION, "applies": entries}))
        }
        _ if entries.is_empty() => output.print("No applies are recorded.\n"),
        Format::Markdown => {
            let mut page = output.page();
            page.table(&render::history::rows(&entries), usize::MAX);
            output.data(&page.finish())
        }
        _ => output.print(&render::table(&render::history::rows(&entries))),
    }?;
    Ok(Exit::Done)
}
