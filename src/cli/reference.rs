//! `explain`, `schema` and `completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, Format, Output};
use crate::error::Result;
use crate::render::reference::Topic;

pub(super) fn explain(words: &[String], output: Output) -> Result<Exit> {
    let topic = Topic::find(&words.join(" "), &crate::mcp::step_codes())?;
    if output.format == Format::Json {
        output.json(&topic.json())
    } else {
        output.print(&topic.text())
    }
    .map(|()| Exit::Done)
}

pub(super) fn schema(output: Output) -> Result<Exit> {
    output
        .data(&format!("{}\n", crate::desired::schema::json()))
        .map(|()| Exit::Done)
}

pub(super) fn completions(shell: Shell, output: Output) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mikromcp", &mut script);
    output
        .data(&String::from_utf8_lossy(&script))
        .map(|()| Exit::Done)
}
