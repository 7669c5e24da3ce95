//! The commands that the manual shows, against the parser of the command line.

use std::path::{Path, PathBuf};

use clap::Parser;

use crate::cli::Cli;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let manual = ["docs", "docs/recipes"]
        .into_iter()
        .flat_map(|folder| root().join(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    manual
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)))
        .collect()
}

fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn every_command_in_the_manual_parses() {
    let pages = pages()
        .into_iter()
        .filter(|page| !page.ends_with("commands.md"));
    let text: String = pages
        .flat_map(|page| ["sh", "console", "text"].map(|language| blocks(&page, language).concat()))
        .collect();
    let commands: Vec<&str> = text
        .lines()
        .filter_map(|line| {
            line.trim_start_matches(['$', ' '])
                .strip_prefix("mikromcp ")
        })
        .collect();
    assert!(commands.len() > 10);
    for command in commands {
        let words = command
            .split(['#', '>', '|'])
            .next()
            .unwrap()
            .split_whitespace();
        assert!(
            Cli::try_parse_from(std::iter::once("mikromcp").chain(words)).is_ok(),
            "{command}"
        );
    }
}
