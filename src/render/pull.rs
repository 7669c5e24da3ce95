//! What a pull does to the files, as a diff with the secrets starred out.

use serde::Serialize;
use similar::{DiffTag, group_diff_ops};

use super::{BOLD, CYAN, GREEN, RED, put};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::base::words::count;
use crate::desired::StateFile;
use crate::error::{Error, Warning};
use crate::pull::{Change, Revision};

const CONTEXT_LINES: usize = 2;

/// What became of one router.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub router_id: String,
    pub status: Status,
    /// Those that the files have taken.
    pub changes: Vec<Change>,
    pub declined: usize,
    pub files: Vec<FileDiff>,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    NoChange,
    /// It differs, and no file was written for it.
    Changes,
    Pulled,
    Error,
}

#[derive(Serialize)]
pub struct FileDiff {
    pub path: String,
    /// Unified, with no colours.
    pub diff: String,
}

impl Outcome {
    pub fn new(router_id: &str, status: Status) -> Self {
        Self {
            router_id: router_id.to_owned(),
            status,
            changes: Vec::new(),
            declined: 0,
            files: Vec::new(),
            warnings: Vec::new(),
            error: None,
        }
    }
}

impl FileDiff {
    pub fn new(revision: &Revision) -> Self {
        let path = Printable(&revision.new.path.display().to_string()).to_string();
        let files = [revision.old, Some(revision.new)];
        let written = files.map(|file| with_line_feeds(file.map_or("", |it| it.source.text())));
        let shown = files
            .map(|file| with_line_feeds(&file.and_then(StateFile::for_review).unwrap_or_default()));
        let [old_lines, new_lines] = written
            .each_ref()
            .map(|text| Vec::from_iter(text.lines().map(str::as_bytes)));
        let [old_shown, new_shown] = shown
            .each_ref()
            .map(|text| text.lines().collect::<Vec<_>>());

        let mut diff = String::new();
        let before = if revision.old.is_some() {
            &path
        } else {
            "/dev/null"
        };
        put!(&mut diff, "--- {before}\n+++ {path}");
        let operations = super::fields::edits(&old_lines, &new_lines);
        for hunk in group_diff_ops(operations, CONTEXT_LINES) {
            put!(
                &mut diff,
                "{}",
                similar::udiff::UnifiedHunkHeader::new(&hunk)
            );
            for (tag, olds, news) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
                let (olds, news) = (old_shown.get(olds), new_shown.get(news));
                if tag == DiffTag::Equal {
                    add_lines(&mut diff, ' ', news);
                } else {
                    add_lines(&mut diff, '-', olds);
                    add_lines(&mut diff, '+', news);
                }
            }
        }
        Self { path, diff }
    }

    pub fn coloured(&self) -> String {
        let mut text = String::new();
        for (number, line) in self.diff.lines().enumerate() {
            let style = match line.chars().next() {
                _ if number < 2 => BOLD,
                Some('@') => CYAN,
                Some('-') => RED,
                Some('+') => GREEN,
                _ => anstyle::Style::new(),
            };
            put!(&mut text, "{style}{line}{style:#}");
        }
        text
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn add_lines(diff: &mut String, sign: char, lines: Option<&[&str]>) {
    for line in lines.unwrap_or_default() {
        put!(diff, "{sign}{}", Printable(&line.replace('\t', "    ")));
    }
}

/// The diffs of one router, under its name.
pub fn text(outcome: &Outcome) -> String {
    let mut text = String::new();
    if outcome.files.is_empty() {
        return text;
    }
    let (id, changes) = (Printable(&outcome.router_id), outcome.changes.len());
    put!(
        &mut text,
        "{BOLD}{id}{BOLD:#}: {}",
        count(changes, "change")
    );
    for file in &outcome.files {
        text += &file.coloured();
    }
    text + "\n"
}

/// `reports` are the plans that the outcomes came from. `files` is how many were written, or would be.
pub fn headline(
    outcomes: &[Outcome],
    reports: &[Report],
    files: usize,
    is_dry_run: bool,
) -> String {
    let total = |of: fn(&Outcome) -> usize| outcomes.iter().map(of).sum::<usize>();
    let changes = count(total(|outcome| outcome.changes.len()), "change");
    let routers = total(|outcome| usize::from(!outcome.files.is_empty()));
    let what = format!(
        "{changes} from {} into {}",
        count(routers, "router"),
        count(files, "file")
    );
    let mut line = match (files, is_dry_run) {
        (0, _) if outcomes.iter().all(|it| it.status == Status::NoChange) => {
            format!("Nothing to pull. {}", super::as_declared(reports))
        }
        (0, _) => "Nothing was pulled.".to_owned(),
        (_, true) => format!("Would pull {what}."),
        (_, false) => format!("Pulled {what}."),
    };
    let left = total(|outcome| outcome.declined + outcome.warnings.len());
    if left > 0 {
        line += &format!(
            " Left as drift, for `apply` to take back: {}.",
            count(left, "change")
        );
    }
    let failed = total(|outcome| usize::from(outcome.error.is_some()));
    if failed > 0 {
        line += &format!(" {} failed.", count(failed, "router"));
    }
    line
}
