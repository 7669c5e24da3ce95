//! Imports point one way, and planning stays pure.

use std::path::Path;

use walkdir::WalkDir;

/// Each source file of a module, without its unit tests.
fn sources(module: &str) -> impl Iterator<Item = (String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(module);
    let files = [root.with_extension("rs"), root]
        .into_iter()
        .flat_map(WalkDir::new)
        .flatten()
        .map(walkdir::DirEntry::into_path);
    files
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "rs")
                && !path.ends_with("tests.rs")
                && !path.ends_with("testing.rs")
        })
        .map(|path| {
            let text = std::fs::read_to_string(&path).unwrap();
            (
                path.display().to_string(),
                text.split("#[cfg(test)]\nmod tests {")
                    .next()
                    .unwrap()
                    .to_owned(),
            )
        })
}

/// The module that each `crate::a::b` or `crate::{a, b}` names.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    text.split("crate::").skip(1).flat_map(|path| {
        let paths = path
            .strip_prefix('{')
            .and_then(|group| group.split("};").next());
        let paths = paths.map_or_else(|| vec![path], |paths| paths.split(',').collect());
        paths.into_iter().filter_map(|path| {
            path.trim_start()
                .split(|c: char| !c.is_ascii_alphabetic())
                .next()
        })
    })
}

#[test]
fn a_module_imports_only_those_before_it() {
    let modules: Vec<&str> = include_str!("../src/lib.rs")
        .lines()
        .filter_map(|line| {
            line.trim_start_matches("pub ")
                .strip_prefix("mod ")?
                .strip_suffix(';')
        })
        .collect();
    assert!(modules.len() > 10);
    for (at, module) in modules.iter().enumerate() {
        for (path, text) in sources(module) {
            let later = modules[at + 1..]
                .iter()
                .find(|later| imports(&text).any(|import| import == **later));
            assert_eq!(later, None, "{path}");
        }
    }
}

#[test]
fn planning_has_no_io_and_no_clock() {
    for (path, text) in ["catalog", "model", "lockout", "plan"]
        .into_iter()
        .flat_map(sources)
    {
        let impure = [
            "std::fs", "std::env", "std::io", "tokio::", "::now()", "println!",
        ]
        .into_iter()
        .find(|word| text.contains(word));
        assert_eq!(impure, None, "{path}");
    }
}
