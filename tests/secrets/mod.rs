//! Secrets reach the router, and nothing else: through the real binary, on both faces.

mod env;
mod everywhere;
mod files;
mod import;
#[cfg(unix)]
mod recipes;
mod scripts;
#[cfg(unix)]
mod sources;

use std::sync::Arc;

use mikromcp::config::Transport;
use mikromcp::lab::Lab;

use crate::common::{World, blank};

/// With one router, `edge`, that has run `script`.
fn world_with(script: &str) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, blank());
    lab.edit(script).unwrap();
    (world, lab)
}

/// One field of the last row of a menu.
fn on_router(lab: &Lab, menu: &str, field: &str) -> String {
    lab.rows(menu).last().unwrap().str(field).to_owned()
}

fn last_journal(world: &World) -> String {
    world.run("history --format json").expect(0).json()["applies"][0]["journalId"]
        .as_str()
        .unwrap()
        .to_owned()
}
