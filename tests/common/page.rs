//! A page of the manual, followed as a reader would follow it.
//!
//! | A block of | Is |
//! |---|---|
//! | `yaml` or `text`, whose first line is `# name.ext` | written to that file |
//! | `diff`, whose first line is `--- name.ext` | an edit to that file |
//! | `sh` | run, and must succeed |
//! | `console` | run, and each command must print the lines below it. `...` stands for lines that are left out |
//!
//! A command in a `console` block must succeed too, unless its comment says `exits with N`.

use std::path::{Path, PathBuf};

use super::World;

/// Programs that build, install or belong to others. A line that starts with one of them is not run.
const NOT_RUN: [&str; 5] = ["cargo ", "docker ", "pip ", "claude ", "tofu "];

const END_BACKGROUND_JOB: &str = "trap '[ -z \"$!\" ] || kill $! 2> /dev/null || true' EXIT\n";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Page {
    /// From the root of the repository, as in `docs/recipes/vlans.md`.
    pub name: String,
    pub text: String,
}

impl Page {
    pub fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(root().join(name)).unwrap();
        Self {
            name: name.into(),
            text: text.replace("\r\n", "\n"),
        }
    }

    pub fn all() -> Vec<Self> {
        let mut pages = vec![Self::read("README.md"), Self::read("CONTRIBUTING.md")];
        for path in files_below("docs") {
            pages.push(Self::read(path.to_str().unwrap()));
        }
        pages
    }

    /// Each fenced block, with its language.
    fn fenced(&self) -> impl Iterator<Item = (&str, &str)> {
        let blocks = self.text.split("\n```").skip(1).step_by(2);
        blocks.filter_map(|block| block.split_once('\n'))
    }

    pub fn blocks(&self, language: &str) -> Vec<String> {
        let wanted = self.fenced().filter(|(its, _)| *its == language);
        wanted.map(|(_, text)| format!("{text}\n")).collect()
    }

    /// Writes the page's files and runs nothing, for a test that runs the commands in its own way.
    pub fn write_files(&self, world: &World) {
        for (_, text) in self.fenced() {
            write_if_named(world, text);
        }
    }

    /// Does all that the page says, in its order.
    pub fn follow(&self, world: &World) {
        // Each command has a shell of its own, so the variables that earlier ones have exported are set again.
        let mut exports = String::new();
        for (language, text) in self.fenced() {
            match language {
                "yaml" | "text" => write_if_named(world, text),
                "diff" => self.edit(world, text),
                "sh" => {
                    world.shell(&[END_BACKGROUND_JOB, &exports, &runnable(text)].concat());
                }
                "console" => {
                    for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                        self.exchange(world, &exports, exchange);
                    }
                }
                _ => {}
            }
            for line in text.lines().map(|line| line.trim_start_matches("$ ")) {
                if line.starts_with("export ") {
                    exports += &format!("{line}\n");
                }
            }
        }
    }

    fn edit(&self, world: &World, diff: &str) {
        let named = diff.strip_prefix("--- ").and_then(|it| it.split_once('\n'));
        let Some((file, lines)) = named else {
            return;
        };
        let side = |other_sign: char| -> String {
            let own = lines.lines().filter(|line| !line.starts_with(other_sign));
            own.map(|line| format!("{}\n", line.get(1..).unwrap_or_default()))
                .collect()
        };
        let (before, text) = (side('+'), world.read(file));
        let found = text.matches(&before).count();
        assert_eq!(found, 1, "{}: {before}\nin {file}:\n{text}", self.name);
        world.write(file, text.replace(&before, &side('-')));
    }

    fn exchange(&self, world: &World, exports: &str, exchange: &str) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let code = command
            .split_once("exits with ")
            .map_or("0", |(_, rest)| &rest[..1]);
        let script = format!(
            "{exports}exec 2>&1; set +e\n{}echo exit $?",
            runnable(command)
        );
        let printed = world.shell(&script);
        assert!(
            printed.ends_with(&format!("exit {code}\n")) && shows(&printed, shown),
            "{}: $ {command}\n{printed}\nThe page shows:\n{shown}",
            self.name
        );
    }
}

/// The paths from the root of the repository.
pub fn files_below(folder: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root().join(folder)) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            files.push(path.strip_prefix(root()).unwrap().to_owned());
        }
    }
    files
}

fn write_if_named(world: &World, block: &str) {
    let first = block.lines().next().unwrap_or_default();
    if let Some(name) = first.strip_prefix("# ")
        && name.contains('.')
        && !name.contains(' ')
    {
        world.write(name, format!("{block}\n"));
    }
}

fn runnable(commands: &str) -> String {
    let mut script = String::new();
    for line in commands.replace("\\\n", " ").lines() {
        if let Some(arguments) = line.strip_prefix("cargo run --release -- ") {
            script += &format!("mikromcp {arguments}\n");
        } else if !NOT_RUN.iter().any(|program| line.starts_with(program)) {
            script += &format!("{line}\n");
        }
    }
    script
}

/// Whether the parts of `shown` between its lines of `...` are whole lines of `printed`, in that order.
fn shows(printed: &str, shown: &str) -> bool {
    let printed = format!("\n{}", timeless(printed));
    let mut rest = printed.as_str();
    for part in format!("\n{}\n", timeless(shown)).split("\n...\n") {
        let part = part.trim_matches('\n');
        if part.is_empty() {
            continue;
        }
        match rest.find(&format!("\n{part}\n")) {
            Some(at) => rest = &rest[at + 1 + part.len()..],
            None => return false,
        }
    }
    true
}

/// Masks the words that differ from run to run: a journal's or a run's id, a date and a time of day.
fn timeless(text: &str) -> String {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-:".contains(c);
    let mut masked = String::new();
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let shape = word.replace(|c: char| c.is_ascii_digit(), "0");
        let differs = ["00000000-000000-", "0000-00-00", "00:00:00"];
        if differs.iter().any(|start| shape.contains(start)) {
            masked += "[TIME]";
            masked += &piece[word.len()..];
        } else {
            masked += piece;
        }
    }
    masked
}
