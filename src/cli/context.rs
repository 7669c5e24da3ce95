//! What a command starts from: the configuration, and the simulated routers of `--lab`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::flags::{Choice, State};
use super::{Global, Output};
use crate::base::text::Printable;
use crate::base::words::{count, single_quoted};
use crate::catalog::Version;
use crate::config::{Environment, RouterConfig, Routers, Transport};
use crate::desired::Files;
use crate::engine::deep::LabClock;
use crate::engine::fleet::Fleet;
use crate::engine::selection::Selection;
use crate::engine::{Engine, Settings};
use crate::error::{Error, Result};
use crate::lab::{self, Lab, Preset, Service};

/// The id of the simulated router, unless it is given another.
const LAB_ID: &str = "lab";

const NOT_IN_FILE_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub(super) struct Context {
    pub global: Global,
    pub environment: Environment,
    pub output: Output,
    labs: Vec<Lab>,
}

/// Desired state, and the routers that it is for.
pub(super) struct Job {
    pub fleet: Fleet,
    pub ids: Vec<String>,
    pub files: Arc<Files>,
}

impl Context {
    pub fn new(global: Global, environment: Environment, output: Output) -> Self {
        Self {
            global,
            environment,
            output,
            labs: Vec::new(),
        }
    }

    pub fn config_path(&self) -> PathBuf {
        self.global
            .config
            .clone()
            .unwrap_or_else(|| self.environment.config_path())
    }

    /// An engine for choosing routers and for offline work. To talk to them, pass it to [`Context::connect`].
    ///
    /// `--lab` without `--config` has whichever routers `selection` names.
    pub fn engine(&self, selection: &Selection) -> Result<Engine> {
        if self.global.lab && self.global.config.is_none() {
            return Ok(self.synthetic_engine(selection));
        }
        Ok(self.engine_of(
            self.environment.clone(),
            Routers::load(self.global.config.as_deref(), &self.environment)?,
        ))
    }

    /// As [`Context::engine`], but where no router is configured, `--router` and `--tag` describe one.
    pub fn offline_engine(&self, selection: &Selection) -> Result<Engine> {
        let engine = self.engine(selection)?;
        Ok(if engine.routers.is_empty() && !selection.ids.is_empty() {
            self.synthetic_engine(selection)
        } else {
            engine
        })
    }

    /// Where no router is configured or chosen, files that name just one are taken to be for that one.
    pub fn with_the_files_router(
        &self,
        engine: Engine,
        selection: &Selection,
        files: &Files,
    ) -> Engine {
        let is_open = (engine.routers.is_empty() || engine.has_synthetic_routers())
            && !selection.names_routers();
        match files.sole_router() {
            Some(id) if is_open => self.synthetic_engine(&Selection::only(&[id])),
            _ => engine,
        }
    }

    fn synthetic_engine(&self, selection: &Selection) -> Engine {
        let ids = if selection.ids.is_empty() {
            &[LAB_ID.to_owned()][..]
        } else {
            &selection.ids
        };
        let router = |id: &String| RouterConfig {
            id: id.clone(),
            host: "127.0.0.1".into(),
            tags: selection.tags.clone(),
            ros_version: Version::CATALOG.to_string(),
            ..RouterConfig::default()
        };
        let environment = self.environment.clone().with("MIKROMCP_DEFAULT_ROUTER", "");
        let settings = Settings {
            has_synthetic_routers: true,
            ..self.settings()
        };
        Engine::with_settings(environment, ids.iter().map(router).collect(), settings)
    }

    /// The flags that a later command must repeat to reach the same routers.
    pub fn flags(&self) -> String {
        let mut flags = String::new();
        if let Some(path) = &self.global.config {
            flags += &format!(" --config {}", shell_word(path));
        }
        if self.global.lab {
            flags += " --lab";
        }
        flags
    }

    pub fn engine_of(&self, environment: Environment, routers: Routers) -> Engine {
        Engine::with_settings(environment, routers, self.settings())
    }

    fn settings(&self) -> Settings {
        Settings {
            timeout: self.global.timeout,
            is_lab: self.global.lab,
            has_synthetic_routers: false,
        }
    }

    /// With `--lab`, starts a simulated router for each of `ids`, and returns an engine that knows no other.
    pub async fn connect(&mut self, engine: Engine, ids: &[String]) -> Result<Engine> {
        if !self.global.lab {
            return Ok(engine);
        }
        let folder = self.environment.data_dir().join("lab");
        let mut environment = engine.environment.clone();
        let mut routers = Vec::new();
        let mut in_order = ids.to_vec();
        // Two runs must take the state files in the same order, or each could wait for the other.
        in_order.sort_unstable();
        for id in &in_order {
            let real = engine.routers.get(id)?;
            let lab = Lab::start(lab_options(real, &folder)).await?;
            let router = RouterConfig {
                tags: real.tags.clone(),
                vars: real.vars.clone(),
                ..lab.config(id, real.transport)
            };
            if let Some([user, password]) = router.credential_variables() {
                environment = environment
                    .with(user, lab.login().user)
                    .with(password, lab.login().password);
            }
            routers.push(router);
            self.labs.push(lab);
        }
        let which = match ids {
            [id] => format!("`{}` is a simulated router", Printable(id)),
            _ => format!("these are {}", count(ids.len(), "simulated router")),
        };
        self.output
            .note(&format!("{which}, kept in {}", folder.display()));
        let mut routers: Routers = routers.into_iter().collect();
        routers.state = engine.routers.state;
        routers.secrets = engine.routers.secrets;
        let mut simulated = self.engine_of(environment, routers);
        simulated.inventory = engine.inventory;
        Ok(simulated)
    }

    /// As [`Context::connect`], to work on `parallel` routers at a time.
    pub async fn fleet(
        &mut self,
        engine: Engine,
        ids: &[String],
        parallel: usize,
    ) -> Result<Fleet> {
        Ok(Fleet::new(
            self.connect(engine, ids).await?,
            ids.len(),
            parallel,
        ))
    }

    /// The clock of the simulated router, where `--lab` has started one.
    pub fn lab_clock(&self) -> Option<LabClock> {
        self.labs.first().map(Lab::clock)
    }

    pub async fn stop_labs(&mut self) -> Result<()> {
        for lab in self.labs.drain(..) {
            lab.stop().await?;
        }
        Ok(())
    }

    /// Files that are never desired state, wherever they lie.
    pub fn not_state(&self) -> [PathBuf; 2] {
        [self.config_path(), self.environment.identities_path()]
    }

    pub fn load(&self, engine: &Engine, state: &State) -> Result<Files> {
        engine.load_state(&state.paths, &state.allow_path, &self.not_state())
    }

    /// Loads the state, chooses the routers and gets ready to talk to them.
    pub async fn prepare(&mut self, state: &State, choice: &Choice) -> Result<Job> {
        let selection = choice.selection();
        let engine = self.engine(&selection)?;
        if !self.global.lab {
            engine.log_in_ahead(&selection);
        }
        let files = self.load(&engine, state)?;
        let engine = if self.global.lab {
            self.with_the_files_router(engine, &selection, &files)
        } else {
            engine
        };
        let ids = engine
            .select(&selection, Some(&files))
            .map_err(|error| after_problems(&files, error))?;
        if files.names_routers() && !selection.names_routers() && selection.shard.is_none() {
            let everyone = engine.select(
                &Selection {
                    all: true,
                    ..selection
                },
                Some(&files),
            )?;
            if everyone.len() > ids.len() {
                let others = count(everyone.len() - ids.len(), "router");
                self.output.note(&format!(
                    "leaving out {others} that no file names; `--all` takes in every router"
                ));
            }
        }
        self.prepare_for(engine, state, files, ids, choice).await
    }

    pub async fn prepare_for(
        &mut self,
        engine: Engine,
        state: &State,
        files: Files,
        ids: Vec<String>,
        choice: &Choice,
    ) -> Result<Job> {
        self.check_whole(&engine, state, &files, &ids)?;
        let fleet = self.fleet(engine, &ids, choice.parallel()).await?;
        Ok(Job {
            fleet,
            ids,
            files: Arc::new(files),
        })
    }

    pub fn check_whole(
        &self,
        engine: &Engine,
        state: &State,
        files: &Files,
        ids: &[String],
    ) -> Result<()> {
        if state.paths.is_empty() {
            Ok(())
        } else {
            engine.check_whole(files, ids, &self.not_state())
        }
    }
}

/// `path` for a command that the user is to copy.
pub(super) fn shell_word(path: &Path) -> String {
    let text = Printable(&path.to_string_lossy()).to_string();
    let is_plain =
        |c: char| c.is_alphanumeric() || std::path::is_separator(c) || "._-+:@".contains(c);
    if text.chars().all(is_plain) {
        text
    } else {
        single_quoted(&text)
    }
}

/// A file that cannot be read names no routers, so its own faults come before a failure to choose any.
pub(super) fn after_problems(files: &Files, error: Error) -> Error {
    match Error::all(files.problems().iter().cloned()) {
        Ok(()) => error,
        Err(problems) => problems.and([error]),
    }
}

/// A simulated router with the version and the transport of a real one, kept in `folder`.
fn lab_options(real: &RouterConfig, folder: &Path) -> lab::Options {
    let service = if real.transport == Transport::Rest {
        Service::Www
    } else {
        Service::Api
    };
    let file_name = format!("{}.json", utf8_percent_encode(&real.id, NOT_IN_FILE_NAMES));
    lab::Options {
        preset: Preset::Factory,
        version: Version::listed(&real.ros_version).unwrap_or(Version::CATALOG),
        has_every_menu: true,
        listen: vec![(service, 0)],
        state_file: Some(folder.join(file_name)),
        ..lab::Options::default()
    }
}
