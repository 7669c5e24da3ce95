//! Saved plans: the JSON plan, plus what it takes to make it again.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fleet::Member;
use crate::apply::journal::unreadable;
use crate::apply::{Device, Report};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result};
use crate::files::{input, private};
use crate::plan;

const FORMAT_VERSION: u32 = 2;

/// What a plan was made from.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sources {
    /// Empty for the `state` of routers.yaml.
    pub paths: Vec<PathBuf>,
    pub allowed_paths: Vec<PathBuf>,
    pub options: plan::Options,
    pub simulated: bool,
    /// What `--tag` gave a simulated router that has no routers.yaml.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lab_tags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<R> {
    format_version: u32,
    sources: Sources,
    /// Where `plan` ran, as seen from the file. The sources are relative to it.
    working_folder: PathBuf,
    /// The device that answered under each router id. Format 1 has none.
    #[serde(default)]
    devices: BTreeMap<String, Device>,
    routers: R,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reviewed {
    router_id: String,
    steps: Vec<ReviewedStep>,
}

/// A step without its number and its place in the files, which an edit elsewhere can shift.
#[derive(Deserialize, PartialEq)]
struct ReviewedStep {
    menu: String,
    op: String,
    row: String,
    action: String,
    diff: Value,
    note: Option<String>,
    #[serde(default)]
    irreversible: bool,
}

pub struct SavedPlan {
    pub sources: Sources,
    devices: BTreeMap<String, Device>,
    routers: Vec<Reviewed>,
}

impl Reviewed {
    fn changes(&self) -> impl Iterator<Item = &ReviewedStep> {
        self.steps
            .iter()
            .filter(|step| matches!(step.action.as_str(), "dry_run" | "would_fail"))
    }
}

/// The way from one absolute folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    from.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(to.components().skip(shared))
        .collect()
}

fn folder_of(file: &Path) -> PathBuf {
    Path::new(".").join(file.parent().unwrap_or(file))
}

impl SavedPlan {
    pub fn write(path: &Path, mut sources: Sources, reports: &[Report]) -> Result<()> {
        let write = || {
            private::create_folder(&folder_of(path))?;
            let here = Path::new(".").canonicalize()?;
            for source in sources.paths.iter_mut().chain(&mut sources.allowed_paths) {
                *source = source
                    .strip_prefix(&here)
                    .map_or_else(|_| source.clone(), |below| Path::new(".").join(below));
            }
            let working_folder = way(&folder_of(path).canonicalize()?, &here);
            let devices = reports
                .iter()
                .filter_map(|report| Some((report.router_id.clone(), report.device.clone()?)))
                .collect();
            let document = Document {
                format_version: FORMAT_VERSION,
                sources,
                working_folder,
                devices,
                routers: reports,
            };
            private::write(path, &serde_json::to_vec_pretty(&document)?, true)
        };
        write().map_err(|cause| Error::unwritable(path, &cause))
    }

    /// `None` if `path` is something else, such as desired state.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Head {
            format_version: u64,
        }
        // A pipe can be read only once, and the loader of states reports what is unreadable.
        if !path.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        private::open_stored(path)
            .and_then(|mut file| file.read_to_end(&mut bytes))
            .map_err(|cause| unreadable(path, &cause))?;
        let input::Decoded {
            text,
            has_bad_bytes,
            ..
        } = input::decode(&bytes);
        let Ok(Head { format_version }) = serde_json::from_str(&text) else {
            // Read as a state, a damaged plan would give only errors about unknown keys.
            if text.contains("\"formatVersion\":") && text.contains("\"workingFolder\":") {
                let message = format!(
                    "{} is a saved plan that was cut short or edited",
                    path.display()
                );
                return Err(Error::new(
                    Code::ValidationError,
                    message,
                    "Remove it, and plan again with `--out`.",
                ));
            }
            return Ok(None);
        };
        if has_bad_bytes {
            return Err(input::not_text(path));
        }
        let unusable = |why: &str, remedy| {
            Error::new(
                Code::ValidationError,
                format!("{} {why}", path.display()),
                remedy,
            )
        };
        if format_version > FORMAT_VERSION.into() {
            return Err(unusable(
                &format!("has format version {format_version}"),
                "Use the release that wrote it.",
            ));
        }
        let Document {
            mut sources,
            working_folder,
            devices,
            routers,
            ..
        } = serde_json::from_str(&text).map_err(|_| {
            unusable(
                "is not a saved plan",
                "Make one with `mikromcp plan --out FILE`.",
            )
        })?;
        // The checkout that we are in comes first: the file may have come from another job.
        if !sources.paths.iter().all(|source| source.exists()) {
            let base = folder_of(path).join(working_folder);
            sources
                .paths
                .iter_mut()
                .chain(&mut sources.allowed_paths)
                .for_each(|source| *source = base.join(&source));
        }
        Ok(Some(Self {
            sources,
            devices,
            routers,
        }))
    }

    pub fn router_ids(&self) -> Vec<String> {
        self.routers
            .iter()
            .map(|router| router.router_id.clone())
            .collect()
    }

    /// Refuses each router that is another device, or whose steps are not the reviewed ones. With none left it passes.
    pub fn check(&self, members: &mut [Member]) -> Result<()> {
        let reviewed: HashMap<_, _> = self
            .routers
            .iter()
            .map(|router| (&router.router_id, router))
            .collect();
        for member in members {
            let id = &member.report.router_id;
            if let (Some(device), Some(found)) = (self.devices.get(id), &member.report.device)
                && let Err(error) = device.check(found, id, "the saved plan")
            {
                member.refuse(error);
                continue;
            }
            if !member.report.plan.has_changes() {
                continue;
            }
            let now: Reviewed = serde_json::to_value(&member.report)
                .and_then(serde_json::from_value)
                .map_err(|cause| Error::internal(cause.to_string()))?;
            let mut then = reviewed
                .get(&now.router_id)
                .into_iter()
                .flat_map(|router| router.changes());
            let differing = now.changes().find(|step| then.next() != Some(step));
            if let Some(step) = differing.or_else(|| then.next()) {
                let message = format!(
                    "the steps for {} are no longer the reviewed ones, starting at {}",
                    Printable(&now.router_id),
                    Printable(format!("{} {}", step.menu, step.row).trim_end())
                );
                let remedy = "The router or the files have changed. Nothing was written to it. Plan and review again.";
                member.refuse(Error::new(Code::PlanStale, message, remedy));
            }
        }
        Ok(())
    }
}
