//! Which routers, and which files, a run is about.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::Engine;
use crate::base::text::Printable;
use crate::base::words::count;
use crate::config::RouterConfig;
use crate::desired::{Desired, Files};
use crate::error::{Code, Error, Hint, Result, Span, suggest};

/// What was asked for. Ids and tags add up.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub ids: Vec<String>,
    pub tags: Vec<String>,
    pub all: bool,
    pub shard: Option<Shard>,
}

/// Part `index` of `count`, from 1.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = || {
            let (index, count) = text.split_once('/')?;
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        parsed()
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, as in `2/4`")
    }
}

impl Shard {
    /// By the id alone, so that adding a router moves no other.
    fn holds(self, id: &str) -> bool {
        let hash = Sha256::digest(id)
            .iter()
            .take(8)
            .fold(0, |hash, byte| hash << 8 | u64::from(*byte));
        hash % self.count == self.index - 1
    }
}

impl Selection {
    /// Just these routers.
    pub fn only(ids: &[String]) -> Self {
        Self {
            ids: ids.to_vec(),
            ..Self::default()
        }
    }

    pub fn names_routers(&self) -> bool {
        self.all || !self.ids.is_empty() || !self.tags.is_empty()
    }

    fn picks(&self, router: &RouterConfig) -> bool {
        let in_bulk = self.all || router.tags.iter().any(|tag| self.tags.contains(tag));
        self.ids.contains(&router.id) || (in_bulk && router.check_platform().is_ok())
    }

    fn in_shard(&self, id: &str) -> bool {
        self.shard.is_none_or(|shard| shard.holds(id))
    }
}

impl Engine {
    /// The ids of the chosen routers, in the order of routers.yaml. Only a shard can come out empty.
    ///
    /// When nothing is asked for, they are the routers that `files` name, or else the default one.
    pub(crate) fn select(
        &self,
        selection: &Selection,
        files: Option<&Files>,
    ) -> Result<Vec<String>> {
        let files = files.filter(|files| files.names_routers());
        let asks_nothing =
            !selection.names_routers() && files.is_none() && selection.shard.is_none();
        if asks_nothing || self.routers.is_empty() {
            let asked = selection.ids.first().map(String::as_str);
            return Ok(vec![
                self.routers.resolve(asked, &self.environment)?.id.clone(),
            ]);
        }
        self.check_names(selection)?;
        let mut chosen = Vec::new();
        let mut named_without_state = None;
        for router in self.routers.iter() {
            if !self.is_chosen(router, selection, files) {
                continue;
            }
            if files.is_none_or(|files| files.applies_to(&self.subject(Some(router)))) {
                chosen.push(router);
            } else if selection.ids.contains(&router.id) {
                named_without_state.get_or_insert(router);
            }
        }
        check_tags_are_used(&selection.tags, &chosen)?;
        if let Some(router) = named_without_state {
            return Err(no_state_for(&format!("router `{}`", Printable(&router.id))));
        }
        if chosen.is_empty() && self.is_lab() {
            let message = "no state file applies to the simulated router";
            return Err(Error::hinted(
                Code::MissingRouterId,
                message,
                Hint::NameSimulatedRouter,
            ));
        }
        if chosen.is_empty() {
            return Err(no_state_for("any of the chosen routers"));
        }
        chosen.retain(|router| selection.in_shard(&router.id));
        Ok(chosen.iter().map(|router| router.id.clone()).collect())
    }

    /// Begins to log in where the files can choose no other router than one, so that they are read meanwhile. Whatever goes
    /// wrong comes up again with the first request.
    pub(crate) fn log_in_ahead(&self, selection: &Selection) {
        let is_candidate =
            |router: &&RouterConfig| !selection.names_routers() || selection.picks(router);
        let mut candidates = self.routers.iter().filter(is_candidate);
        // A secret source may ask for a passphrase, which files with a mistake are not worth.
        if let (Some(router), None) = (candidates.next(), candidates.next())
            && selection.shard.is_none()
            && router.credential_variables().is_some()
            && let Ok(client) = self.client(&router.id)
        {
            client.log_in_ahead();
        }
    }

    fn is_chosen(
        &self,
        router: &RouterConfig,
        selection: &Selection,
        files: Option<&Files>,
    ) -> bool {
        if selection.names_routers() {
            return selection.picks(router);
        }
        router.check_platform().is_ok()
            && files.is_none_or(|files| files.names(&self.subject(Some(router))))
    }

    /// Those of `ids` that `selection` leaves, which is all of them if it asks for nothing.
    pub(crate) fn narrow(
        &self,
        mut ids: Vec<String>,
        selection: &Selection,
    ) -> Result<Vec<String>> {
        self.check_names(selection)?;
        if let Some(stranger) = selection.ids.iter().find(|id| !ids.contains(id)) {
            let message = format!(
                "the saved plan does not cover router `{}`",
                Printable(stranger)
            );
            return Err(Error::new(
                Code::ValidationError,
                message,
                "Plan that router, or leave it out.",
            ));
        }
        for tag in &selection.tags {
            if !ids.iter().any(|id| {
                self.routers
                    .get(id)
                    .is_ok_and(|router| router.tags.contains(tag))
            }) {
                let message = format!(
                    "the saved plan covers no router with the tag `{}`",
                    Printable(tag)
                );
                return Err(Error::new(
                    Code::ValidationError,
                    message,
                    "Plan those routers, or leave the tag out.",
                ));
            }
        }
        let is_picked = |id: &str| {
            self.routers
                .get(id)
                .map_or(selection.all, |router| selection.picks(router))
        };
        ids.retain(|id| selection.in_shard(id) && (!selection.names_routers() || is_picked(id)));
        Ok(ids)
    }

    /// A mistyped name must not quietly choose fewer routers.
    fn check_names(&self, selection: &Selection) -> Result<()> {
        let known = || {
            self.routers
                .iter()
                .flat_map(|router| &router.tags)
                .map(String::as_str)
        };
        let unknown_tags = selection
            .tags
            .iter()
            .filter(|tag| !known().any(|known| known == *tag))
            .map(|tag| {
                let remedy = suggest(tag, known(), "Check `tags` in routers.yaml.");
                Error::new(
                    Code::UnknownRouter,
                    format!("no router has the tag `{}`", Printable(tag)),
                    remedy,
                )
            });
        Error::all(
            selection
                .ids
                .iter()
                .filter_map(|id| self.routers.get(id).err())
                .chain(unknown_tags),
        )
    }

    /// Loads `paths`, or else the `state` of routers.yaml.
    pub(crate) fn load_state(
        &self,
        paths: &[PathBuf],
        allowed: &[PathBuf],
        skip: &[PathBuf],
    ) -> Result<Files> {
        let paths = if paths.is_empty() {
            &self.routers.state
        } else {
            paths
        };
        if paths.is_empty() {
            let remedy = "Name a YAML file or a folder, or set `state` in routers.yaml.";
            return Err(Error::new(
                Code::ValidationError,
                "no desired state was given",
                remedy,
            ));
        }
        let files = Files::load(paths, allowed, skip)?;
        if !self.has_synthetic_routers && !self.routers.is_empty() {
            let routers: Vec<_> = self
                .routers
                .iter()
                .map(|router| self.subject(Some(router)))
                .collect();
            let unmatched = files.unmatched_names(&routers);
            if !unmatched.is_empty() {
                Error::all(files.problems().iter().cloned().chain(unmatched))?;
            }
        }
        Ok(files)
    }

    /// Refuses `files` if they are a part of `state` and prune: that would remove what the rest declares.
    pub(crate) fn check_whole(
        &self,
        files: &Files,
        ids: &[String],
        skip: &[PathBuf],
    ) -> Result<()> {
        if self.routers.state.is_empty() {
            return Ok(());
        }
        let given = real_paths(files);
        let whole = real_paths(&Files::load(&self.routers.state, &[], skip)?);
        if given.is_disjoint(&whole) || given.is_superset(&whole) {
            return Ok(());
        }
        for router in ids.iter().filter_map(|id| self.routers.get(id).ok()) {
            let desired = self.resolve(files, Some(router)).desired;
            if let Some((what, place)) = first_to_prune(&desired) {
                let message = format!(
                    "{what}, but this run leaves out {} of the `state` in routers.yaml",
                    count(whole.difference(&given).count(), "file")
                );
                let error = Error::hinted(Code::ValidationError, message, Hint::NarrowByRouter);
                return Err(error.at(place));
            }
        }
        Ok(())
    }
}

/// What would remove undeclared rows, in words and as a place.
fn first_to_prune(desired: &Desired) -> Option<(String, &Span)> {
    for menu in desired.menus.values().filter(|menu| !menu.is_settings) {
        if let Some(block) = menu.blocks.iter().find(|block| block.prune == Some(true)) {
            return Some((format!("{} is pruned", menu.path), &block.place));
        }
    }
    let (_, place) = desired.owned.first()?;
    Some(("`own` takes away what no file declares".into(), place))
}

fn real_paths(files: &Files) -> HashSet<PathBuf> {
    files
        .paths()
        .filter_map(|path| path.canonicalize().ok())
        .collect()
}

/// A tag that adds no router to the others is probably a mistake.
fn check_tags_are_used(tags: &[String], chosen: &[&RouterConfig]) -> Result<()> {
    for tag in tags {
        if !chosen.is_empty() && !chosen.iter().any(|router| router.tags.contains(tag)) {
            let message = format!(
                "there is nothing to do for any router with the tag `{}`",
                Printable(tag)
            );
            let remedy =
                "No state file applies to them, or they do not run RouterOS. Leave the tag out.";
            return Err(Error::new(Code::MissingRouterId, message, remedy));
        }
    }
    Ok(())
}

pub(crate) fn no_state_for(whom: &str) -> Error {
    let remedy = "Check `routers` and `tags` in the files against routers.yaml.";
    Error::new(
        Code::MissingRouterId,
        format!("no state file applies to {whom}"),
        remedy,
    )
}
