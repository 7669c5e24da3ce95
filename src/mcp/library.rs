//! Prompts and resources. Their text is the manual's, built in as it stands, and the files of the state folder.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, ReadResourceResult,
    Resource, ResourceContents, Role,
};

use super::server::Server;
use crate::base::text::Printable;
use crate::config::Identity;
use crate::desired::{self, Files};

/// Each section of this page is one prompt.
const TASKS: &str = include_str!("../../docs/assistant-tasks.md");

macro_rules! pages {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../docs/", $name)))),*]
    };
}

/// The pages of the manual that help to write a change, by their paths under `docs`.
const PAGES: &[(&str, &str)] = pages![
    "desired-state.md",
    "modules.md",
    "traffic.md",
    "checks.md",
    "live-state.md",
    "recipes/blocklist.md",
    "recipes/certificates.md",
    "recipes/checks.md",
    "recipes/fleet.md",
    "recipes/from-ansible.md",
    "recipes/from-terraform.md",
    "recipes/hand-edits.md",
    "recipes/port-forward.md",
    "recipes/secrets.md",
    "recipes/vlans.md",
    "recipes/wireguard.md",
];

const PAGE_URI: &str = "mikromcp://docs/";
const STATE_URI: &str = "mikromcp://state/";

const NOT_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A section of the page of tasks: its heading, its first paragraph, and the rest.
struct Task {
    name: &'static str,
    about: &'static str,
    steps: &'static str,
}

/// Those that end in an apply are only for a caller who may write.
fn tasks(may_write: bool) -> Vec<Task> {
    let mut tasks = Vec::new();
    for section in TASKS.split("\n## ").skip(1) {
        if let [name, about, steps] = section.splitn(3, "\n\n").collect::<Vec<_>>()[..]
            && (may_write || !steps.contains("`apply_plan`"))
        {
            tasks.push(Task { name, about, steps });
        }
    }
    tasks
}

pub fn prompts(may_write: bool) -> Vec<Prompt> {
    let arguments = vec![
        PromptArgument::new("routerId").with_description("Omit it for the default router."),
        PromptArgument::new("details").with_description("What else you know, or want."),
    ];
    let prompt = |task: Task| Prompt::new(task.name, Some(task.about), Some(arguments.clone()));
    tasks(may_write).into_iter().map(prompt).collect()
}

pub fn prompt(
    name: &str,
    arguments: &JsonObject,
    may_write: bool,
) -> Result<GetPromptResult, ErrorData> {
    let Some(task) = tasks(may_write).into_iter().find(|task| task.name == name) else {
        let message = format!(
            "there is no prompt `{}`; `prompts/list` has them",
            Printable(name)
        );
        return Err(ErrorData::invalid_params(message, None));
    };
    let mut text = format!("{}\n\n{}\n", task.about, task.steps.trim_end());
    for (name, lead) in [("routerId", "The router"), ("details", "Details")] {
        if let Some(given) = arguments.get(name).and_then(|value| value.as_str()) {
            text += &format!("\n{lead}: {given}\n");
        }
    }
    let message = PromptMessage::new_text(Role::User, text);
    Ok(GetPromptResult::new(vec![message]).with_description(task.about))
}

impl Server {
    /// The state files, by their paths from the state folder. Data files and those that hold secrets are not among them.
    ///
    /// A file can be for any router and any menu, so an identity that is limited to some sees none.
    fn state_file_names(&self, identity: &Identity) -> Vec<String> {
        let sees_all = identity.allowed_routers.is_empty()
            && identity.allowed_menus.is_empty()
            && identity.allows_tool("read_state");
        let Some(root) = self.options.state_dir.as_ref().filter(|_| sees_all) else {
            return Vec::new();
        };
        let files = Files::load(std::slice::from_ref(root), &[], &self.options.not_state);
        let mut names = Vec::new();
        for path in files.iter().flat_map(Files::paths) {
            // A link may lead out of the folder.
            let is_inside = path.canonicalize().is_ok_and(|real| real.starts_with(root));
            if let (true, Ok(name)) = (is_inside, path.strip_prefix(root)) {
                names.push(name.to_string_lossy().replace('\\', "/"));
            }
        }
        names
    }

    pub(super) fn resources(&self, identity: &Identity) -> Vec<Resource> {
        let mut resources = Vec::new();
        for (name, text) in PAGES {
            let title = text.lines().next().unwrap_or_default();
            let resource = Resource::new(format!("{PAGE_URI}{name}"), *name)
                .with_title(title.trim_start_matches("# "))
                .with_mime_type("text/markdown");
            resources.push(resource);
        }
        for name in self.state_file_names(identity) {
            let uri = format!("{STATE_URI}{}", utf8_percent_encode(&name, NOT_IN_URIS));
            let resource = Resource::new(uri, name)
                .with_description("A state file, without its secrets, scripts and vars.")
                .with_mime_type("application/yaml");
            resources.push(resource);
        }
        resources
    }

    pub(super) fn resource(
        &self,
        uri: &str,
        identity: &Identity,
    ) -> Result<ReadResourceResult, ErrorData> {
        let found = |text: &str, mime_type: &str| {
            let contents = ResourceContents::text(text, uri).with_mime_type(mime_type);
            Ok(ReadResourceResult::new(vec![contents]))
        };
        for (name, text) in PAGES {
            if uri.strip_prefix(PAGE_URI) == Some(name) {
                return found(text, "text/markdown");
            }
        }
        if let (Some(root), Some(name)) = (&self.options.state_dir, uri.strip_prefix(STATE_URI)) {
            let name = percent_decode_str(name).decode_utf8_lossy().into_owned();
            if self.state_file_names(identity).contains(&name) {
                return match desired::quotable_text(&root.join(Path::new(&name))) {
                    Ok(text) => found(&text, "application/yaml"),
                    Err(error) => Err(ErrorData::invalid_params(
                        super::reply::located(&error),
                        Some(error.to_json()),
                    )),
                };
            }
        }
        let message = format!(
            "there is no resource `{}`; `resources/list` has them",
            Printable(uri)
        );
        Err(ErrorData::resource_not_found(message, None))
    }
}
