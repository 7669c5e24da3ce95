//! Saved plans: the JSON plan, plus what it takes to make it again.
//!
//! Applying one plans anew, and refuses unless the new steps *look* like the saved ones. The file holds no more than
//! the plan showed. It has no digest of the writes, since even a hash would let a weak password be guessed.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::fleet::Member;
use crate::apply::journal::unreadable;
use crate::apply::{Device, Report};
use crate::base::text::Printable;
use crate::catalog::Menu;
use crate::error::{Code, Error, Hint, Result};
use crate::files::{input, private};
use crate::plan::{self, Difference, Plan, Prediction, Step, Verb};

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
struct SavedRouter {
    router_id: String,
    steps: Vec<SavedStep>,
}

/// A step without its number and its place in the files, which an edit elsewhere can shift.
#[derive(Deserialize)]
struct SavedStep {
    menu: String,
    op: Verb,
    row: String,
    action: Prediction,
    diff: Vec<SavedDifference>,
    note: Option<String>,
    #[serde(default)]
    irreversible: bool,
}

#[derive(Deserialize)]
struct SavedDifference {
    property: String,
    before: Value,
    after: Value,
}

pub struct SavedPlan {
    pub sources: Sources,
    devices: BTreeMap<String, Device>,
    routers: Vec<SavedRouter>,
}

impl SavedStep {
    fn is_change(&self) -> bool {
        matches!(self.action, Prediction::DryRun | Prediction::WouldFail)
    }

    fn looks_like(&self, step: &Step) -> bool {
        self.menu == step.menu.path.as_str()
            && self.op == step.verb
            && self.row == step.view.label
            && self.action == step.prediction()
            && self.note == step.view.note
            && self.irreversible == step.irreversible
            && self.diff.len() == step.view.diff.len()
            && std::iter::zip(&self.diff, &step.view.diff)
                .all(|(saved, new)| saved.looks_like(new, &step.menu))
    }
}

impl SavedDifference {
    fn looks_like(&self, new: &Difference, menu: &Menu) -> bool {
        self.property == new.property.as_str()
            && self.before == json!(new.before)
            && (self.after == json!(new.after) || self.reads_back_like(new, menu))
    }

    /// Whether the router ends up with the same value. Earlier releases saved `10m` for a `ttl` of `600`.
    fn reads_back_like(&self, new: &Difference, menu: &Menu) -> bool {
        let (Some(field), Some(saved), Some(after)) =
            (menu.field(&new.property), self.after.as_str(), &new.after)
        else {
            return false;
        };
        match (field.read_back(&saved.into()), field.read_back(after)) {
            (Ok(saved), Ok(after)) => saved == after,
            _ => false,
        }
    }
}

/// The menu and the row of the first change that is not in both.
fn first_difference<'a>(saved: &'a [SavedStep], plan: &'a Plan) -> Option<(&'a str, &'a str)> {
    let mut saved = saved.iter().filter(|step| step.is_change());
    for step in plan.steps.iter().filter(|step| step.is_change()) {
        if !saved.next().is_some_and(|saved| saved.looks_like(step)) {
            return Some((&step.menu.path, &step.view.label));
        }
    }
    saved
        .next()
        .map(|step| (step.menu.as_str(), step.row.as_str()))
}

/// The path from one absolute folder to another.
fn relative_path(from: &Path, to: &Path) -> PathBuf {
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
            let working_folder = relative_path(&folder_of(path).canonicalize()?, &here);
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
        let Ok(Head { format_version }) = serde_json::from_slice(text.as_bytes()) else {
            // Read as a state, a damaged plan would give only errors about unknown keys.
            if text.contains("\"formatVersion\":") && text.contains("\"workingFolder\":") {
                let message = format!(
                    "{} is a saved plan that was cut short or edited",
                    path.display()
                );
                return Err(Error::hinted(
                    Code::ValidationError,
                    message,
                    Hint::SavePlanAgain,
                ));
            }
            return Ok(None);
        };
        if has_bad_bytes {
            return Err(input::not_text(path));
        }
        if format_version > FORMAT_VERSION.into() {
            let message = format!("{} has format version {format_version}", path.display());
            return Err(Error::new(
                Code::ValidationError,
                message,
                "Use the release that wrote it.",
            ));
        }
        Self::parse(path, &text).map(Some)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let Ok(Document {
            mut sources,
            working_folder,
            devices,
            routers,
            ..
        }) = serde_json::from_slice(text.as_bytes())
        else {
            let message = format!("{} is not a saved plan", path.display());
            return Err(Error::hinted(
                Code::ValidationError,
                message,
                Hint::SavePlan,
            ));
        };
        // The checkout that we are in comes first: the file may have come from another job.
        if !sources.paths.iter().all(|source| source.exists()) {
            let base = folder_of(path).join(working_folder);
            for source in sources.paths.iter_mut().chain(&mut sources.allowed_paths) {
                *source = base.join(&source);
            }
        }
        Ok(Self {
            sources,
            devices,
            routers,
        })
    }

    pub fn router_ids(&self) -> Vec<String> {
        self.routers
            .iter()
            .map(|router| router.router_id.clone())
            .collect()
    }

    /// Refuses each router that is another device, or whose steps are not the reviewed ones. One that has no changes
    /// left passes.
    pub fn check(&self, members: &mut [Member]) {
        let mut saved_steps = HashMap::new();
        for router in &self.routers {
            saved_steps.insert(router.router_id.as_str(), router.steps.as_slice());
        }
        for member in members {
            let steps = saved_steps.get(member.report.router_id.as_str()).copied();
            if let Err(error) = self.check_router(&member.report, steps.unwrap_or_default()) {
                member.refuse(error);
            }
        }
    }

    fn check_router(&self, report: &Report, saved: &[SavedStep]) -> Result<()> {
        let id = &report.router_id;
        if let (Some(device), Some(found)) = (self.devices.get(id), &report.device) {
            device.check(found, id, "the saved plan")?;
        }
        if !report.plan.has_changes() {
            return Ok(());
        }
        let Some((menu, row)) = first_difference(saved, &report.plan) else {
            return Ok(());
        };
        let message = format!(
            "the steps for {} are no longer the reviewed ones, starting at {}",
            Printable(id),
            Printable(format!("{menu} {row}").trim_end())
        );
        let remedy = "The router or the files have changed. Nothing was written to it. Plan and review again.";
        Err(Error::new(Code::PlanStale, message, remedy))
    }
}
