//! Which configuration a command looks at: a router as it is, as state files would leave it, or an export.

use std::path::PathBuf;
use std::sync::Arc;

use super::Context;
use super::flags::{Choice, State};
use super::planning::read_export;
use crate::desired::Files;
use crate::engine::Engine;
use crate::engine::fleet::Fleet;
use crate::engine::view::RouterView;
use crate::error::{Code, Error, Hint, Result};

#[derive(clap::Args)]
pub(super) struct Target {
    /// Look at the router as these files or folders would leave it. Without any, as it is
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Let the state read files under this folder too (repeatable)
    #[arg(long, value_name = "FOLDER")]
    allow_path: Vec<PathBuf>,
    /// Look at the output of `/export`, with no router and no credentials
    #[arg(long, value_name = "EXPORT.rsc")]
    against: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

/// The routers of a [`Target`], ready to be looked at.
pub(super) enum Chosen {
    Export(String, Box<RouterView>),
    Live {
        fleet: Fleet,
        ids: Vec<String>,
        files: Option<Arc<Files>>,
    },
}

impl Target {
    pub async fn choose(&self, context: &mut Context) -> Result<Chosen> {
        let state = State {
            paths: self.paths.clone(),
            allow_path: self.allow_path.clone(),
        };
        if let Some(path) = &self.against {
            let (engine, files, id) = if self.paths.is_empty() {
                (
                    context.engine_of(context.environment.clone(), Default::default()),
                    None,
                    None,
                )
            } else {
                let (engine, files, id) = for_export(context, &state, &self.choice)?;
                (engine, Some(files), id)
            };
            let router = id.as_ref().map(|id| engine.routers.get(id)).transpose()?;
            let view = engine.view_export(read_export(path)?, files.as_ref(), router)?;
            return Ok(Chosen::Export(
                id.unwrap_or_else(|| path.display().to_string()),
                Box::new(view),
            ));
        }
        if !self.paths.is_empty() {
            let job = context.prepare(&state, &self.choice).await?;
            return Ok(Chosen::Live {
                fleet: job.fleet,
                ids: job.ids,
                files: Some(job.files),
            });
        }
        let selection = self.choice.selection();
        let engine = context.engine(&selection)?;
        let ids = engine.select(&selection, None)?;
        let fleet = context.fleet(engine, &ids, self.choice.parallel()).await?;
        Ok(Chosen::Live {
            fleet,
            ids,
            files: None,
        })
    }
}

impl Chosen {
    pub fn count(&self) -> usize {
        match self {
            Self::Export(..) => 1,
            Self::Live { ids, .. } => ids.len(),
        }
    }

    /// Reads each router, and returns what `work` makes of it, with the router's id.
    pub async fn each<T: Send + 'static>(
        self,
        work: impl Fn(RouterView) -> Result<T> + Clone + Send + Sync + 'static,
    ) -> Vec<(String, Result<T>)> {
        let (fleet, ids, files) = match self {
            Self::Export(name, view) => return vec![(name, work(*view))],
            Self::Live { fleet, ids, files } => (fleet, ids, files),
        };
        let results = fleet.each(&ids, |engine, id| {
            let (files, work) = (files.clone(), work.clone());
            async move {
                let view = engine.view_state(&id, files.as_deref()).await?;
                work(view)
            }
        });
        results.await
    }
}

/// The state to hold against an export, and the id of the router that the export is of.
///
/// A router of routers.yaml lends its id, tags and vars if it is asked for, or if the files name routers.
pub(super) fn for_export(
    context: &Context,
    state: &State,
    choice: &Choice,
) -> Result<(Engine, Files, Option<String>)> {
    let selection = choice.selection();
    let engine = context.offline_engine(&selection)?;
    let files = context.load(&engine, state)?;
    let engine = context.with_the_files_router(engine, &selection, &files);
    let ids = match engine.select(&selection, Some(&files)) {
        Err(_) if !selection.names_routers() && !files.names_routers() => Vec::new(),
        Ok(ids) if ids.len() == 1 => ids,
        Err(error) if selection.names_routers() => return Err(error),
        _ => {
            let message = "an export is of one router, and it is not clear which";
            return Err(Error::hinted(
                Code::MissingRouterId,
                message,
                Hint::NameRouter,
            ));
        }
    };
    context.check_whole(&engine, state, &files, &ids)?;
    Ok((engine, files, ids.into_iter().next()))
}
