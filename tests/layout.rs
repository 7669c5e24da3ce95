//! The layout of the source: imports point one way, planning stays pure, and no file is left out of the build.
//!
//! These tests read the source as text, and rely on its being formatted by rustfmt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A path from the crate's root, such as `["plan", "diff", "steps"]`.
type RustPath = Vec<String>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn rust_files(folder: &str) -> Vec<PathBuf> {
    WalkDir::new(root().join(folder))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// The names in the `mod name;` lines of a file.
fn declared_modules(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with("//")) {
        if let [.., "mod", name] = line.split(' ').collect::<Vec<_>>()[..] {
            names.extend(name.strip_suffix(';'));
        }
    }
    names
}

/// One file of `src`, without its comments and unit tests.
struct Module {
    /// Apart from the `use` statements.
    code: String,
    uses: Vec<Use>,
}

/// One name that a `use` statement brings in.
struct Use {
    /// As written, such as `["super", "Step"]`.
    path: RustPath,
    name: String,
    is_reexport: bool,
}

impl Module {
    fn parse(text: &str) -> Self {
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut lines = text.lines().map(str::trim);
        let mut code = String::new();
        let mut uses = Vec::new();
        while let Some(line) = lines.next() {
            let is_reexport = line.starts_with("pub");
            let statement = match line.split_once(' ') {
                Some((_visibility, rest)) if is_reexport => rest,
                _ => line,
            };
            if let Some(start) = statement.strip_prefix("use ") {
                let mut tree = start.to_owned();
                while !tree.ends_with(';') {
                    tree += lines.next().unwrap();
                }
                uses.extend(expand(&tree, is_reexport));
            } else if !line.starts_with("//") {
                code += line;
                code += "\n";
            }
        }
        Self { code, uses }
    }
}

/// `a::{self, b as c};` gives `a`, and `a::b` under the name `c`.
fn expand(tree: &str, is_reexport: bool) -> Vec<Use> {
    let mut uses = Vec::new();
    let mut open_groups: Vec<&str> = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (text, end) = piece.trim().split_at(piece.trim().len() - 1);
        if end == "{" {
            open_groups.push(text);
            continue;
        }
        if !text.is_empty() {
            let (leaf, alias) = text.split_once(" as ").unwrap_or((text, ""));
            let path = segments((open_groups.concat() + leaf).trim_end_matches("::self"));
            let name = if alias.is_empty() {
                path.last().unwrap()
            } else {
                alias
            };
            uses.push(Use {
                name: name.to_owned(),
                path,
                is_reexport,
            });
        }
        if end == "}" {
            open_groups.pop();
        }
    }
    uses
}

fn segments(path: &str) -> RustPath {
    path.split("::").map(String::from).collect()
}

/// The modules of the library, apart from its tests.
struct Library(BTreeMap<RustPath, Module>);

impl Library {
    fn read() -> Self {
        let mut modules = BTreeMap::new();
        for file in rust_files("src") {
            let relative = file
                .strip_prefix(root().join("src"))
                .unwrap()
                .with_extension("");
            let mut path: RustPath = relative
                .iter()
                .map(|part| part.display().to_string())
                .collect();
            path.retain(|part| part != "mod" && part != "lib");
            let is_test = path
                .iter()
                .any(|part| part.ends_with("tests") || part == "testing");
            if !is_test && path != ["main"] {
                modules.insert(path, Module::parse(&std::fs::read_to_string(file).unwrap()));
            }
        }
        assert!(modules.len() > 100);
        Self(modules)
    }

    /// The module that defines what `path` names when it is written in `here`. `None` for another crate's.
    fn home(&self, here: &[String], path: &[String]) -> Option<RustPath> {
        let Some((first, rest)) = path.split_first() else {
            return Some(here.to_vec());
        };
        match first.as_str() {
            "crate" => return self.home(&[], rest),
            "super" => return self.home(&here[..here.len() - 1], rest),
            "self" => return self.home(here, rest),
            _ => {}
        }
        let child = [here, std::slice::from_ref(first)].concat();
        // `use doctor::doctor;` gives a function the name of a module. Only a module has a rest.
        let import = self.0[here]
            .uses
            .iter()
            .find(|import| import.name == *first);
        if self.0.contains_key(&child) && (import.is_none() || !rest.is_empty()) {
            return self.home(&child, rest);
        }
        match import {
            Some(import) if import.path == [first.as_str()] => None,
            Some(import) => self.imported(here, &[&import.path, rest].concat()),
            None => Some(here.to_vec()),
        }
    }

    /// As [`Library::home`], for a path that may start with the name of another crate.
    fn imported(&self, here: &[String], path: &[String]) -> Option<RustPath> {
        let first = &path[0];
        let is_ours = ["crate", "super", "self"].contains(&first.as_str())
            || self.0.contains_key(&[here, &path[..1]].concat())
            || self.0[here]
                .uses
                .iter()
                .any(|import| import.name == *first && import.path[0] != *first);
        if is_ours { self.home(here, path) } else { None }
    }

    /// The other modules whose definitions `here` uses. A re-export alone is no use, nor is naming a module.
    fn dependencies(&self, here: &RustPath) -> BTreeSet<RustPath> {
        let module = &self.0[here];
        let is_in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
        let words = module.code.split(|c| !is_in_path(c));
        let written: BTreeSet<&str> = words.map(|word| word.trim_matches(':')).collect();
        let mut paths: Vec<RustPath> = written
            .iter()
            .filter(|word| word.contains("::"))
            .map(|word| segments(word))
            .collect();
        for import in &module.uses {
            if !import.is_reexport || written.contains(import.name.as_str()) {
                paths.push(import.path.clone());
            }
        }
        let mut homes = BTreeSet::new();
        for path in paths {
            if let Some(home) = self.imported(here, &path)
                && home != *here
                && home.last() != path.last()
            {
                homes.insert(home);
            }
        }
        homes
    }
}

#[test]
fn a_module_imports_only_those_before_it() {
    let order = declared_modules(include_str!("../src/lib.rs"));
    let rank = |path: &RustPath| order.iter().position(|name| *name == path[0]).unwrap();
    let library = Library::read();
    for (path, module) in library.0.iter().filter(|(path, _)| !path.is_empty()) {
        let mut used = library.dependencies(path);
        // The module that an import goes through counts too, wherever the name is defined.
        for import in module
            .uses
            .iter()
            .filter(|import| import.path[0] == "crate")
        {
            used.insert(import.path[1..].to_vec());
        }
        for other in used {
            assert!(
                rank(&other) <= rank(path),
                "{} imports {}",
                path.join("::"),
                other.join("::")
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let library = Library::read();
    let mut graph = petgraph::Graph::<String, ()>::new();
    let mut nodes = BTreeMap::new();
    for path in library.0.keys() {
        nodes.insert(path, graph.add_node(path.join("::")));
    }
    for path in library.0.keys() {
        for other in library.dependencies(path) {
            graph.add_edge(nodes[path], nodes[&other], ());
        }
    }
    assert!(graph.edge_count() > graph.node_count());
    let mut circles = Vec::new();
    for group in petgraph::algo::tarjan_scc(&graph) {
        if group.len() > 1 {
            circles.push(
                group
                    .iter()
                    .map(|node| graph[*node].as_str())
                    .collect::<Vec<_>>()
                    .join(", "),
            );
        }
    }
    assert!(
        circles.is_empty(),
        "Move what these share into a file of its own:\n{}",
        circles.join("\n")
    );
}

#[test]
fn planning_has_no_io_and_no_clock() {
    const PURE: [&str; 10] = [
        "rsc", "catalog", "model", "net", "flow", "lockout", "export", "import", "plan", "pull",
    ];
    const IMPURE: [&str; 7] = [
        "std::fs",
        "std::env",
        "std::io",
        "std::process",
        "tokio::",
        "::now()",
        "println!",
    ];
    let library = Library::read();
    for layer in PURE {
        assert!(library.0.contains_key(&segments(layer)), "{layer}");
        for (path, module) in library
            .0
            .iter()
            .filter(|(path, _)| path.starts_with(&segments(layer)))
        {
            let mut text = module.code.clone();
            for import in &module.uses {
                text += &format!("{}\n", import.path.join("::"));
            }
            for word in IMPURE {
                assert!(!text.contains(word), "{} uses {word}", path.join("::"));
            }
        }
    }
}

/// Cargo passes over a file that no `mod` line names, so its tests would never run.
/// A remedy that needs a flag is a `Hint`, so that the MCP server can word it for callers who have none.
#[test]
fn the_engine_names_no_flag() {
    for file in ["src/plan", "src/apply", "src/engine"]
        .into_iter()
        .flat_map(rust_files)
    {
        if file.ends_with("tests.rs") {
            continue;
        }
        let text = std::fs::read_to_string(&file).unwrap();
        for line in text.lines().take_while(|line| *line != "mod tests {") {
            let is_comment = line.trim_start().starts_with("//");
            assert!(
                is_comment || !line.contains("`--"),
                "{}: {line}",
                file.display()
            );
        }
    }
}

#[test]
fn no_file_is_left_out() {
    for file in ["src", "tests", "benches"].into_iter().flat_map(rust_files) {
        if file.ends_with("main.rs") || file.ends_with("lib.rs") {
            continue;
        }
        let module = if file.ends_with("mod.rs") {
            file.parent().unwrap().to_owned()
        } else {
            file.with_extension("")
        };
        let name = module.file_name().unwrap().to_str().unwrap();
        let folder = module.parent().unwrap();
        let parents = [
            folder.join("mod.rs"),
            folder.join("lib.rs"),
            folder.join("main.rs"),
            folder.with_extension("rs"),
        ];
        let text: String = parents
            .iter()
            .filter_map(|parent| std::fs::read_to_string(parent).ok())
            .collect();
        assert!(
            declared_modules(&text).contains(&name),
            "no `mod {name};` brings in {}",
            file.display()
        );
    }
}
