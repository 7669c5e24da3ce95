//! One file, parsed before it is known whether it is state, a module or data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Kind;
use crate::desired::syntax::document::{Document, is_state_key};
use crate::desired::syntax::menu::menu_path;
use crate::desired::syntax::reader::Reader;
use crate::desired::syntax::redact_source::{self, Redaction};
use crate::error::{Code, Error, Result, Source};
use crate::{catalog, yaml};

/// One file that may be state, or may turn out to be another one's data.
#[derive(Default)]
pub struct Candidate {
    /// `None` if it could not be read.
    pub source: Option<Arc<Source>>,
    pub documents: Vec<Document>,
    pub reader: Reader,
    pub redaction: Redaction,
    /// It parses and has keys or items, but none that only state has.
    pub looks_like_data: bool,
    /// Under the name of a state file, it declares a menu of the catalog, or uses a module.
    pub has_menus: bool,
}

impl Candidate {
    pub fn parse(source: &Arc<Source>, folder: &Path, is_inline: bool) -> Self {
        let parsed = yaml::parse(source);
        let redaction = redact_source::allow(source, &parsed);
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
        let looks_like_data = !parsed.broken && !keys.iter().any(|key| is_state_key(key));
        let has_menus = keys
            .iter()
            .any(|key| key.starts_with('/') && catalog::menu(&menu_path(key)).is_some());
        let mut reader = Reader {
            problems: parsed.problems,
            ..Reader::default()
        };
        reader.compiler.is_inline = is_inline;
        let documents = reader.documents(&parsed.documents, folder);
        let uses_modules = documents.iter().any(|document| !document.uses.is_empty());
        reader
            .problems
            .sort_by_cached_key(|problem| problem.place.as_ref().map(|place| place.bytes().start));
        Self {
            source: Some(Arc::clone(source)),
            documents,
            reader,
            redaction,
            looks_like_data,
            has_menus: has_menus || uses_modules,
        }
    }

    pub fn is_module(&self) -> bool {
        self.documents
            .iter()
            .any(|document| document.params.is_some())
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

    pub fn read(path: &Path, kind: Kind) -> Result<Self> {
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

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub fn canonical(path: &Path) -> Result<PathBuf> {
    Path::new(".")
        .join(path)
        .canonicalize()
        .map_err(|cause| Error::unreadable(path, &cause))
}
