//! The two streams: data on stdout; errors, notes and questions on stderr.

use std::borrow::Cow;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;

use super::{Format, Global};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::error::{Error, Result};
use crate::render::diagnostics::Findings;
use crate::render::markdown::{self, Page};
use crate::render::{BOLD, Document, graph, text};

#[derive(Clone, Copy, Default)]
pub(super) struct Output {
    /// Of a Markdown page.
    pub title: &'static str,
    pub format: Format,
    pub verbose: bool,
    pub simulated: bool,
    /// Under GitHub Actions, which reads its commands from stderr too.
    pub annotates: bool,
}

/// A reader that has seen enough is no failure.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::unwritable(Path::new("the output"), &cause))
        }
        _ => Ok(()),
    }
}

/// In one write, where the stream would make one for each run between colour codes.
fn paint(mut stream: impl Write, choice: anstream::ColorChoice, text: &str) -> io::Result<()> {
    match choice {
        anstream::ColorChoice::Never => {
            stream.write_all(anstream::adapter::strip_str(text).to_string().as_bytes())
        }
        _ => stream.write_all(text.as_bytes()),
    }?;
    stream.flush()
}

impl Output {
    pub fn new(global: &Global, title: &'static str) -> Self {
        let annotates = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        Self {
            title,
            format: global.format,
            verbose: global.verbose,
            simulated: global.lab,
            annotates,
        }
    }

    /// The runner of GitHub Actions obeys its older commands anywhere in a line, such as in a row's comment.
    fn inert(self, text: &str) -> Cow<'_, str> {
        if self.annotates {
            text.replace("##[", "##\\[").into()
        } else {
            text.into()
        }
    }

    /// Text that may have colours, on stdout.
    pub fn print(self, text: &str) -> Result<()> {
        written(paint(
            anstream::stdout().lock(),
            anstream::AutoStream::choice(&io::stdout()),
            &self.inert(text),
        ))
    }

    /// A document, byte for byte, on stdout.
    pub fn data(self, text: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        written(
            stdout
                .write_all(text.as_bytes())
                .and_then(|()| stdout.flush()),
        )
    }

    pub fn json(self, value: &impl Serialize) -> Result<()> {
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let result = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
        written(
            result
                .and_then(|()| stdout.write_all(b"\n"))
                .and_then(|()| stdout.flush()),
        )
    }

    pub fn routers<R: Serialize>(self, routers: &[R]) -> Result<()> {
        self.json(&Document::new(routers, self.simulated, None))
    }

    pub fn page(self) -> Page {
        Page::new(self.title, self.simulated)
    }

    /// Text that may have colours, on stderr.
    pub fn tell(self, text: &str) {
        let _ = paint(
            anstream::stderr().lock(),
            anstream::AutoStream::choice(&io::stderr()),
            &self.inert(text),
        );
    }

    pub fn note(self, note: &str) {
        self.tell(&format!("{BOLD}note:{BOLD:#} {}\n", Printable(note)));
    }

    /// On stderr, unless the JSON has them.
    pub fn findings(self, findings: &Findings<'_>) {
        if self.format != Format::Json {
            self.tell(&findings.text(self.verbose));
        }
        self.annotate(findings);
    }

    /// Under GitHub Actions, marks their lines in the files.
    pub fn annotate(self, findings: &Findings<'_>) {
        if self.annotates {
            self.tell(&findings.annotations());
        }
    }

    /// A Markdown page of findings alone.
    pub fn verdict(self, verdict: &str, findings: &Findings<'_>) -> Result<()> {
        let mut page = self.page();
        page.push(&format!("**{verdict}**"));
        page.findings(findings);
        self.data(&page.finish())
    }

    /// The failure of a whole run.
    pub fn failure(self, error: &Error) {
        let findings = Findings::of_error(error);
        let reported = match self.format {
            Format::Json => self.json(&Document::<()>::new(&[], self.simulated, Some(error))),
            Format::Markdown => self.verdict("Failed.", &findings),
            _ => Ok(()),
        };
        // If the document could not be written, stderr must have the error.
        let format = if reported.is_ok() {
            self.format
        } else {
            Format::Text
        };
        Self { format, ..self }.findings(&findings);
    }

    /// Plans, in the chosen format.
    pub fn plans(self, reports: &[Report]) -> Result<()> {
        self.remaining_plans(reports, &[])
    }

    /// As [`Output::plans`], where the steps of the routers in `shown` have been printed as text already.
    pub fn remaining_plans(self, reports: &[Report], shown: &[String]) -> Result<()> {
        let errors = Findings::errors(reports);
        let warnings = Findings::warnings(reports, |report| &report.plan.warnings);
        self.annotate(&warnings);
        match self.format {
            Format::Json | Format::Markdown => self.outcomes(reports, None)?,
            Format::Dot => self.data(&graph::dot(reports))?,
            Format::Mermaid => self.data(&graph::mermaid(reports))?,
            Format::Rsc | Format::RscUndo => {
                for script in reports.iter().filter_map(|it| it.plan.script.as_ref()) {
                    self.data(script)?;
                }
                self.tell(&warnings.text(self.verbose));
            }
            Format::Text | Format::Csv => {
                let rest: Vec<_> = reports
                    .iter()
                    .filter(|report| !shown.contains(&report.router_id))
                    .cloned()
                    .collect();
                self.print(&(text::steps(&rest, self.verbose) + &warnings.text(self.verbose)))?;
            }
        }
        self.findings(&errors);
        match self.format {
            Format::Text => self.print(&text::summary(reports, self.verbose)),
            _ => Ok(()),
        }
    }

    /// Reports as one document. Text has none: it is told as the run goes.
    pub fn outcomes(self, reports: &[Report], error: Option<&Error>) -> Result<()> {
        match self.format {
            Format::Json => self.json(&Document::of_reports(reports, self.simulated, error)),
            Format::Markdown => self.data(&markdown::reports(
                self.page(),
                reports,
                error,
                self.verbose,
            )),
            _ => Ok(()),
        }
    }

    /// Plans for someone who is about to be asked, when stdout is not what they are looking at.
    pub fn plans_aside(self, reports: &[Report]) {
        let warnings = Findings::warnings(reports, |report| &report.plan.warnings);
        let findings = [warnings, Findings::errors(reports)]
            .map(|findings| findings.text(self.verbose))
            .concat();
        self.tell(
            &[
                text::steps(reports, self.verbose),
                findings,
                text::summary(reports, self.verbose),
            ]
            .concat(),
        );
    }

    /// Whether there is someone to ask.
    pub fn is_attended(self) -> bool {
        io::stdin().is_terminal()
    }

    /// One line, without its ending. Empty at the end of the input.
    pub async fn ask(self, question: &str) -> String {
        self.tell(&format!("{BOLD}{question}{BOLD:#} "));
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await;
        answer
            .ok()
            .flatten()
            .and_then(Result::ok)
            .unwrap_or_default()
    }

    pub async fn confirm(self, question: &str) -> bool {
        matches!(
            self.ask(&format!("{question} [y/N]"))
                .await
                .trim()
                .to_lowercase()
                .as_str(),
            "y" | "yes"
        )
    }
}
