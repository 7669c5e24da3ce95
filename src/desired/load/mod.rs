//! The state files of a run, parsed once for the whole fleet.

mod candidate;
pub mod data;
mod folder;
mod modules;
mod rewrite;
pub mod spreadsheet;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use wildmatch::WildMatch;

use super::syntax::document::Document;
use super::syntax::redact_source::Redaction;
use super::{Resolved, Subject, resolve};
use crate::error::{Code, Error, Result, Source};
use crate::yaml;
use candidate::{Candidate, canonical, folder_of};
use data::DataFiles;
use modules::Linker;

/// State files, loaded and parsed once for any number of routers.
#[derive(Clone, Default)]
pub struct Files {
    /// In the order in which they are merged.
    files: Vec<Arc<StateFile>>,
    problems: Vec<Error>,
    data: Arc<DataFiles>,
    /// The last path of the run, if that is a folder.
    last_folder: Option<PathBuf>,
}

/// One file that is state.
pub struct StateFile {
    pub path: PathBuf,
    pub source: Arc<Source>,
    pub documents: Vec<Document>,
    redaction: Redaction,
    /// Only a pull needs it.
    outline: OnceLock<Option<yaml::Outline>>,
}

fn no_state_in(paths: &[PathBuf]) -> Error {
    let paths: Vec<_> = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    let message = format!("there is no state file in {}", paths.join(", "));
    Error::new(
        Code::FileNotFound,
        message,
        "Name a YAML file, or a folder that holds some. A file with `params` is a module, and no state by itself.",
    )
}

fn both_state_and_data(file: &Path) -> Error {
    let message = format!(
        "{} declares menus, but is also read by `data()` or `lines()`",
        file.display()
    );
    let remedy = "Share values through `vars` or a file of their own. If it is only data, move it to a hidden folder \
                  such as `.data`.";
    Error::new(Code::InvalidSyntax, message, remedy)
}

/// `name` as seen from `folder`, with `.` and `..` resolved and its wildcards kept.
fn data_pattern(folder: &Path, name: &str) -> Option<WildMatch> {
    let fixed = name.split('*').next()?.rfind('/').map_or(0, |at| at + 1);
    let pattern = canonical(&folder.join(&name[..fixed]))
        .ok()?
        .join(&name[fixed..]);
    Some(WildMatch::new(
        &canonical(&pattern).unwrap_or(pattern).to_string_lossy(),
    ))
}

/// A file below the paths of a run.
struct Found {
    candidate: Candidate,
    file: PathBuf,
    /// Its canonical path.
    real: PathBuf,
}

/// Every file below `paths` that may be state, once.
fn find_all(paths: &[PathBuf], skip: &[PathBuf]) -> Result<Vec<Found>> {
    let mut seen: HashSet<PathBuf> = skip.iter().cloned().collect();
    let mut all = Vec::new();
    for path in paths {
        let found = folder::find(path)?;
        // Such as a volume that is not mounted, or a submodule that was not checked out.
        if found.is_empty() && folder::is_empty(path) {
            return Err(no_state_in(std::slice::from_ref(path)));
        }
        for (file, kind) in found {
            // A pipe has no canonical path.
            let real = canonical(&file).unwrap_or_else(|_| file.clone());
            if seen.insert(real.clone()) {
                all.push(Found {
                    candidate: Candidate::read(&file, kind)?,
                    file,
                    real,
                });
            }
        }
    }
    Ok(all)
}

/// The folders whose files a state may read.
fn roots(paths: &[PathBuf], allowed: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::new();
    for path in allowed {
        roots.push(canonical(path)?);
    }
    for path in paths {
        let folder = if path.is_dir() { path } else { folder_of(path) };
        roots.push(canonical(folder)?);
    }
    Ok(roots)
}

impl Files {
    /// Each path is a file or a folder. States may also read files under `allowed`; `skip` is never state.
    pub fn load(paths: &[PathBuf], allowed: &[PathBuf], skip: &[PathBuf]) -> Result<Self> {
        let skip: Vec<_> = skip
            .iter()
            .filter_map(|path| canonical(path).ok())
            .collect();
        let mut found = find_all(paths, &skip)?;
        let mut files = Self {
            data: Arc::new(DataFiles::new(roots(paths, allowed)?, skip)),
            last_folder: paths.last().filter(|path| path.is_dir()).cloned(),
            ..Self::default()
        };

        let mut linker = Linker::new(&files.data);
        let mut data_names = HashSet::new();
        for Found {
            candidate,
            file,
            real,
        } in &found
        {
            for name in &candidate.reader.compiler.data_files {
                data_names.insert((folder_of(file).to_owned(), name.clone()));
            }
            if candidate.is_module() {
                linker.note_name(real, file);
            }
        }
        for Found { candidate, .. } in &mut found {
            if !candidate.is_module() {
                let problems = linker.link(&candidate.documents);
                candidate.reader.problems.extend(problems);
            }
        }
        let linked = linker.finish();
        data_names.extend(linked.data_names);
        let patterns: Vec<_> = data_names
            .iter()
            .filter_map(|(folder, name)| data_pattern(folder, name))
            .collect();

        for one in found {
            files.sort_in(one, &patterns, &linked.modules);
        }
        if files.files.is_empty() {
            return Err(no_state_in(paths));
        }
        Ok(files)
    }

    /// Takes a file for state, unless it is data or a module.
    fn sort_in(&mut self, found: Found, data: &[WildMatch], used_modules: &HashSet<PathBuf>) {
        let Found {
            candidate,
            file,
            real,
        } = found;
        // A computed name must not hide a state file: under `prune` its rows would be removed.
        let names_it = |pattern: &WildMatch| {
            (candidate.looks_like_data || !pattern.pattern_chars().contains(&'*'))
                && pattern.matches(&real.to_string_lossy())
        };
        if data.iter().any(names_it) {
            if candidate.has_menus {
                self.problems.push(both_state_and_data(&file));
            }
        } else if !candidate.is_module() {
            self.add(file, candidate);
        } else if !used_modules.contains(&real) {
            // The problems of a module that is used have been reported with its `use`.
            self.problems.extend(candidate.reader.problems);
        }
    }

    /// A state from a caller who has no say over this machine: it cannot prune, nor read files or variables.
    pub(crate) fn inline(name: &str, yaml: &str) -> Self {
        let mut files = Self::default();
        let candidate = Candidate::parse(&yaml::source(name, yaml), Path::new(""), true);
        files.add(name.into(), candidate);
        files
    }

    fn add(&mut self, path: PathBuf, candidate: Candidate) {
        let file = self.admit(path, candidate);
        self.files.push(file);
    }

    /// Notes the problems of a file, which may be that it could not be read.
    fn admit(&mut self, path: PathBuf, candidate: Candidate) -> Arc<StateFile> {
        self.problems.extend(candidate.reader.problems);
        let unread = || Source::new(path.display().to_string(), "");
        Arc::new(StateFile {
            source: candidate.source.unwrap_or_else(unread),
            documents: candidate.documents,
            redaction: candidate.redaction,
            outline: OnceLock::new(),
            path,
        })
    }

    pub(crate) fn state_files(&self) -> impl DoubleEndedIterator<Item = &StateFile> {
        self.files.iter().map(Arc::as_ref)
    }

    fn documents(&self) -> impl Iterator<Item = &Document> {
        self.files.iter().flat_map(|file| &file.documents)
    }

    /// Those of syntax and shape, which hold for every router.
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// Whether some file has `routers` or `tags`.
    pub(crate) fn names_routers(&self) -> bool {
        self.documents().any(Document::names_routers)
    }

    /// An error for each name under `routers` or `tags` that picks none of `routers`.
    pub(crate) fn unmatched_names(&self, routers: &[Subject]) -> Vec<Error> {
        self.documents()
            .flat_map(|document| document.unmatched_names(routers))
            .collect()
    }

    /// Whether the `routers` or `tags` of some file pick `router`.
    pub(crate) fn names(&self, router: &Subject) -> bool {
        self.documents()
            .any(|document| document.names_routers() && document.applies_to(router))
    }

    /// Whether a file that applies to `router` declares a menu, or none names routers at all.
    pub(crate) fn applies_to(&self, router: &Subject) -> bool {
        !self.names_routers()
            || self
                .documents()
                .any(|document| document.applies_to(router) && document.declares_anything())
    }

    /// The id of the one router that the files name, as an import does. `None` for several, a glob or a tag.
    pub(crate) fn sole_router(&self) -> Option<String> {
        let mut ids = std::collections::BTreeSet::new();
        for document in self.documents() {
            ids.extend(document.router_patterns()?);
        }
        ids.pop_first()
            .filter(|id| ids.is_empty() && !id.contains(['*', '?']))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.state_files().map(|file| file.path.as_path())
    }

    pub(crate) fn resolve(
        &self,
        router: &Subject,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Resolved {
        let documents: Vec<_> = self
            .documents()
            .filter(|document| document.applies_to(router))
            .collect();
        resolve::resolve(&documents, router, &self.data, env)
    }
}
