//! Links each `use` to its module. A module is read once, however many files and routers use it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::candidate::{Candidate, canonical, folder_of};
use super::data::DataFiles;
use super::folder::Kind;
use crate::base::text::Printable;
use crate::desired::syntax::document::{Arguments, Document, Module, Use};
use crate::desired::syntax::reader::invalid;
use crate::error::{Code, Error, Result};

/// Modules that use modules. Loading and evaluating them both recurse.
const MAX_NESTING: usize = 16;

pub struct Linker<'a> {
    data: &'a DataFiles,
    /// By canonical path, with how many levels of modules each has. `None` for one whose problems have been reported.
    loaded: HashMap<PathBuf, Option<(Arc<Module>, usize)>>,
    /// What the run calls the modules that lie among its files. That reads better than `sites/../modules/vlan.yaml`.
    names: HashMap<PathBuf, PathBuf>,
    /// The modules that are being loaded, outermost first, by canonical path and by name.
    open: Vec<(PathBuf, PathBuf)>,
    /// How many levels of modules the innermost open one has been seen to use.
    levels_below: usize,
    data_names: Vec<(PathBuf, String)>,
}

/// What linking has read.
pub struct Linked {
    /// The canonical paths of the modules in use.
    pub modules: HashSet<PathBuf>,
    /// What they give to `data()`, `lines()` and `text()`, each with the folder that it starts from.
    pub data_names: Vec<(PathBuf, String)>,
}

impl<'a> Linker<'a> {
    pub fn new(data: &'a DataFiles) -> Self {
        Self {
            data,
            loaded: HashMap::new(),
            names: HashMap::new(),
            open: Vec::new(),
            levels_below: 0,
            data_names: Vec::new(),
        }
    }

    pub fn note_name(&mut self, real: &Path, name: &Path) {
        self.names.insert(real.to_owned(), name.to_owned());
    }

    pub fn finish(self) -> Linked {
        Linked {
            modules: self.loaded.into_keys().collect(),
            data_names: self.data_names,
        }
    }

    /// Links the uses of one file, and returns their problems with those of the modules that they lead to.
    pub fn link(&mut self, documents: &[Document]) -> Vec<Error> {
        let mut problems = Vec::new();
        for document in documents {
            for one in &document.uses {
                if let Err(mut first) = self.link_one(one, &document.folder) {
                    let others = std::mem::take(&mut first.others);
                    problems.push(first);
                    problems.extend(others);
                }
            }
        }
        problems
    }

    fn link_one(&mut self, one: &Use, folder: &Path) -> Result<()> {
        let path = folder.join(one.path.as_str());
        self.data
            .admit(&path)
            .map_err(|error| error.at(&one.place))?;
        let real = canonical(&path)?;
        self.refuse_cycle(one, &real)?;
        if self.open.len() == MAX_NESTING {
            return Err(too_deep(one));
        }
        if !self.loaded.contains_key(&real) {
            let name = self.names.get(&real).cloned().unwrap_or(path);
            let outcome = self.load(one, name, &real);
            self.loaded.insert(real.clone(), outcome.clone().ok());
            outcome?;
        }
        let Some(Some((module, levels))) = self.loaded.get(&real) else {
            return Ok(());
        };
        if self.open.len() + levels > MAX_NESTING {
            return Err(too_deep(one));
        }
        self.levels_below = self.levels_below.max(*levels);
        if let Arguments::Named(arguments) = &one.arguments {
            let given: Vec<_> = arguments
                .iter()
                .map(|(name, place, _)| (name.as_str(), place))
                .collect();
            module.check_arguments(&given, &one.place)?;
        }
        one.module.get_or_init(|| Arc::clone(module));
        Ok(())
    }

    fn refuse_cycle(&self, one: &Use, real: &Path) -> Result<()> {
        let Some(start) = self.open.iter().position(|(open, _)| open == real) else {
            return Ok(());
        };
        let circle: Vec<String> = self.open[start..]
            .iter()
            .chain([&self.open[start]])
            .map(|(_, name)| name.display().to_string())
            .collect();
        let message = format!(
            "modules use each other in a cycle: {}",
            Printable(&circle.join(" -> "))
        );
        let remedy = "Move what they share into a module of its own.";
        Err(invalid(&one.place, message, remedy))
    }

    /// The module, and how many levels of modules it has with itself.
    fn load(&mut self, one: &Use, name: PathBuf, real: &Path) -> Result<(Arc<Module>, usize)> {
        let mut candidate = Candidate::read(&name, Kind::State)?;
        let mut problems = std::mem::take(&mut candidate.reader.problems);
        if !candidate.documents.is_empty() && !candidate.is_module() {
            let message = format!(
                "{} has no `params`, so it is state and no module",
                Printable(&name.display().to_string())
            );
            let remedy = "Start it with `params: {}` if it takes none.";
            return Err(invalid(&one.place, message, remedy));
        }
        for data_name in std::mem::take(&mut candidate.reader.compiler.data_files) {
            self.data_names
                .push((folder_of(&name).to_owned(), data_name));
        }

        let of_siblings = std::mem::take(&mut self.levels_below);
        self.open.push((real.to_owned(), name));
        problems.extend(self.link(&candidate.documents));
        self.open.pop();
        let levels = std::mem::replace(&mut self.levels_below, of_siblings) + 1;

        for problem in &mut problems {
            problem.place = Some(match &problem.place {
                Some(place) => place.reached_from(&one.place),
                None => one.place.clone(),
            });
        }
        Error::all(problems)?;
        let Some(source) = candidate.source else {
            return Err(Error::internal("a module was read without its text"));
        };
        let documents = candidate.documents;
        Ok((Arc::new(Module { source, documents }), levels))
    }
}

fn too_deep(one: &Use) -> Error {
    let message = format!("modules use each other more than {MAX_NESTING} levels deep");
    Error::new(Code::LimitExceeded, message, "Use fewer levels.").at(&one.place)
}
