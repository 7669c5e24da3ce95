//! The state files of a run, parsed once for the whole fleet.

pub mod data;
mod folder;
pub mod spreadsheet;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wildmatch::WildMatch;

use super::syntax::document::Document;
use super::syntax::reader::Reader;
use super::syntax::redact_source;
use super::{Resolved, Subject, menu_path, resolve};
use crate::error::{Code, Error, Result, Source};
use crate::{catalog, yaml};
use data::DataFiles;
use folder::Kind;

/// State files, loaded and parsed once for any number of routers.
#[derive(Default)]
pub struct Files {
    paths: Vec<PathBuf>,
    documents: Vec<Document>,
    problems: Vec<Error>,
    data: DataFiles,
}

/// One file that may be state, or may turn out to be another one's data.
#[derive(Default)]
struct Candidate {
    documents: Vec<Document>,
    reader: Reader,
    /// It parses and has keys or items, but neither menus nor vars.
    looks_like_data: bool,
    /// Under the name of a state file, it declares a menu of the catalog.
    has_menus: bool,
}

impl Candidate {
    fn parse(source: &Arc<Source>, folder: &Path, is_inline: bool) -> Self {
        let parsed = yaml::parse(source);
        redact_source::allow(source, &parsed);
        if parsed.documents.is_empty() && parsed.problems.is_empty() {
            // A failed download or a full disk leaves such a file, and pruning would remove all that it had declared.
            let remedy = "Restore what it held, or remove it. If it is meant to declare nothing, write `{}` in it.";
            let problem = Error::new(
                Code::InvalidSyntax,
                format!("{} is empty", source.name()),
                remedy,
            );
            return Self::faulty(problem.at(&source.place(0..0)));
        }
        let entries = parsed
            .documents
            .iter()
            .filter_map(yaml::Node::as_map)
            .flatten();
        let keys: Vec<&str> = entries.map(|entry| entry.key.as_str()).collect();
        let looks_like_data = !parsed.broken
            && !keys
                .iter()
                .any(|key| key.starts_with('/') || *key == "vars");
        let has_menus = keys
            .iter()
            .any(|key| key.starts_with('/') && catalog::menu(&menu_path(key)).is_some());
        let mut reader = Reader {
            problems: parsed.problems,
            ..Reader::default()
        };
        reader.compiler.is_inline = is_inline;
        let documents = reader.documents(&parsed.documents, folder);
        reader
            .problems
            .sort_by_key(|problem| problem.place.as_ref().map(|place| place.bytes().start));
        Self {
            documents,
            reader,
            looks_like_data,
            has_menus,
        }
    }

    fn faulty(problem: Error) -> Self {
        Self {
            reader: Reader {
                problems: vec![problem],
                ..Reader::default()
            },
            ..Self::default()
        }
    }

    fn read(path: &Path, kind: Kind) -> Result<Self> {
        if kind == Kind::Misnamed {
            let message = format!(
                "{} declares menus, but its name does not end in .yaml, .yml or .json",
                path.display()
            );
            let remedy = "Rename it. To put it aside instead, end its name in `.off`.";
            return Ok(Self::faulty(Error::new(
                Code::InvalidSyntax,
                message,
                remedy,
            )));
        }
        match yaml::read(path) {
            Ok(source) => Ok(Self::parse(&source, folder_of(path), false)),
            Err(problem) if problem.code == Code::FileNotFound => Err(problem),
            Err(problem) => Ok(Self::faulty(problem)),
        }
    }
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
        "Name a YAML file, or a folder that holds some.",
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

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn canonical(path: &Path) -> Result<PathBuf> {
    Path::new(".")
        .join(path)
        .canonicalize()
        .map_err(|cause| Error::unreadable(path, &cause))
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

impl Files {
    /// Each path is a file or a folder. States may also read files under `allowed`; `skip` is never state.
    pub fn load(paths: &[PathBuf], allowed: &[PathBuf], skip: &[PathBuf]) -> Result<Self> {
        let skip: Vec<_> = skip
            .iter()
            .filter_map(|path| canonical(path).ok())
            .collect();
        let mut roots = allowed
            .iter()
            .map(|path| canonical(path))
            .collect::<Result<Vec<_>>>()?;
        let (mut seen, mut candidates) = (skip.iter().cloned().collect::<HashSet<_>>(), Vec::new());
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
                    candidates.push((
                        Candidate::read(&file, kind)?,
                        file,
                        real.to_string_lossy().into_owned(),
                    ));
                }
            }
            roots.push(canonical(if path.is_dir() {
                path
            } else {
                folder_of(path)
            })?);
        }
        let named: HashSet<_> = candidates
            .iter()
            .flat_map(|(candidate, file, _)| {
                candidate
                    .reader
                    .compiler
                    .data_files
                    .iter()
                    .map(|name| (folder_of(file), name))
            })
            .collect();
        let patterns: Vec<_> = named
            .into_iter()
            .filter_map(|(folder, name)| data_pattern(folder, name))
            .collect();

        let mut files = Self {
            data: DataFiles::new(roots, skip),
            ..Self::default()
        };
        for (candidate, file, real) in candidates {
            // A computed name must not hide a state file: under `prune` its rows would be removed.
            let names_it = |pattern: &WildMatch| {
                (candidate.looks_like_data || !pattern.pattern_chars().contains(&'*'))
                    && pattern.matches(&real)
            };
            if !patterns.iter().any(names_it) {
                files.paths.push(file);
                files.add(candidate);
            } else if candidate.has_menus {
                files.problems.push(both_state_and_data(&file));
            }
        }
        if files.paths.is_empty() {
            return Err(no_state_in(paths));
        }
        Ok(files)
    }

    /// A state from a caller who has no say over this machine: it cannot prune, nor read files or variables.
    pub(crate) fn inline(name: &str, yaml: &str) -> Self {
        let mut files = Self::default();
        files.add(Candidate::parse(
            &yaml::source(name, yaml),
            Path::new(""),
            true,
        ));
        files
    }

    fn add(&mut self, candidate: Candidate) {
        self.documents.extend(candidate.documents);
        self.problems.extend(candidate.reader.problems);
    }

    /// Those of syntax and shape, which hold for every router.
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// Whether some file has `routers` or `tags`.
    pub(crate) fn names_routers(&self) -> bool {
        self.documents.iter().any(Document::names_routers)
    }

    /// An error for each name under `routers` or `tags` that picks none of `routers`.
    pub(crate) fn unmatched_names(&self, routers: &[Subject]) -> Vec<Error> {
        self.documents
            .iter()
            .flat_map(|document| document.unmatched_names(routers))
            .collect()
    }

    /// Whether the `routers` or `tags` of some file pick `router`.
    pub(crate) fn names(&self, router: &Subject) -> bool {
        self.documents
            .iter()
            .any(|document| document.names_routers() && document.applies_to(router))
    }

    /// Whether a file that applies to `router` declares a menu, or none names routers at all.
    pub(crate) fn applies_to(&self, router: &Subject) -> bool {
        !self.names_routers()
            || self
                .documents
                .iter()
                .any(|document| document.applies_to(router) && !document.blocks.is_empty())
    }

    /// The id of the one router that the files name, as an import does. `None` for several, a glob or a tag.
    pub(crate) fn sole_router(&self) -> Option<String> {
        let mut ids = std::collections::BTreeSet::new();
        for document in &self.documents {
            ids.extend(document.router_patterns()?);
        }
        ids.pop_first()
            .filter(|id| ids.is_empty() && !id.contains(['*', '?']))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    pub(crate) fn resolve(
        &self,
        router: &Subject,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Resolved {
        let documents: Vec<_> = self
            .documents
            .iter()
            .filter(|document| document.applies_to(router))
            .collect();
        resolve::resolve(&documents, router, &self.data, env)
    }
}
