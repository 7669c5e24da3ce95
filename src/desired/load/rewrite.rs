//! The state files with one of them rewritten in memory, and the place for a router's own file. `pull` needs both.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::candidate::{Candidate, folder_of};
use super::modules::Linker;
use super::{Files, StateFile};
use crate::desired::Subject;
use crate::yaml;

const NOT_IN_FILE_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// Where a router's file goes unless the files have a habit of their own. The first whose name sorts late enough wins.
const FOLDERS: [&str; 3] = ["routers", "zz-routers", "~routers"];

impl StateFile {
    pub fn is_json(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("json")
    }

    /// How it is written. `None` if that cannot be told.
    pub fn outline(&self) -> Option<&yaml::Outline> {
        let parse = || yaml::Outline::parse(self.source.text());
        self.outline.get_or_init(parse).as_ref()
    }

    /// Line for line, without its secrets.
    pub fn for_review(&self) -> Option<String> {
        Some(self.redaction.for_review(self.outline()?))
    }

    pub fn applies_to(&self, router: &Subject) -> bool {
        self.documents.iter().any(|it| it.applies_to(router))
    }

    /// Whether it is named after the one router that it is for, as in `sites/riga.yaml`.
    fn is_of_one_router(&self) -> bool {
        let ids = self.documents.first().and_then(|it| it.router_patterns());
        matches!(ids.as_deref(), Some([id]) if self.path.file_stem().is_some_and(|it| it == id.as_str()))
    }
}

impl Files {
    /// These files with `text` as the one at `path`. A new file comes last.
    pub(crate) fn with_text(&self, path: &Path, text: String) -> Self {
        let source = yaml::source(path.display().to_string(), text);
        let candidate = Candidate::parse(&source, folder_of(path), false);
        let mut files = self.clone();
        let file = files.admit(path.to_owned(), candidate);
        let unlinked = Linker::new(&self.data).link(&file.documents);
        files.problems.extend(unlinked);
        let is_it = |known: &&mut Arc<StateFile>| known.path.as_os_str() == path.as_os_str();
        match files.files.iter_mut().find(is_it) {
            Some(known) => *known = file,
            None => files.files.push(file),
        }
        files
    }

    /// Whether the last path of the run is a folder, where the next run would find a new file.
    pub(crate) fn ends_in_a_folder(&self) -> bool {
        self.last_folder.is_some()
    }

    /// A free path in that folder that is read after every file that applies to `router`.
    pub(crate) fn new_file_for(&self, router: &Subject) -> Option<PathBuf> {
        let folder = self.last_folder.as_ref()?;
        let name = format!(
            "{}.yaml",
            utf8_percent_encode(&router.id, NOT_IN_FILE_NAMES)
        );
        let inside: Vec<&StateFile> = self
            .state_files()
            .filter(|file| file.path.starts_with(folder))
            .collect();
        let last_to_apply = inside
            .iter()
            .filter(|file| file.applies_to(router))
            .map(|file| &file.path)
            .max();
        let like_the_others = inside.iter().rfind(|file| file.is_of_one_router());
        let mut candidates: Vec<PathBuf> = FOLDERS.map(|it| folder.join(it).join(&name)).into();
        if let Some(sibling) = like_the_others {
            candidates.insert(0, sibling.path.with_file_name(&name));
        }
        candidates.into_iter().find(|path| {
            let is_taken = path.exists() || inside.iter().any(|file| file.path == *path);
            !is_taken && !folder_of(path).is_file() && Some(path) > last_to_apply
        })
    }
}
