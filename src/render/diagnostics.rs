//! Errors and warnings: with the line that they point at, or as annotations of GitHub Actions.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;

use super::{BOLD, DIM, grouped, listed, most_named, put};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::base::words::{Number, count};
use crate::error::{Code, Error, Span, Warning};

/// Of one code, unless verbose.
const MOST_ALIKE: usize = 50;

#[derive(Clone)]
pub(super) struct Finding<'a> {
    pub is_error: bool,
    pub code: &'a str,
    pub message: &'a str,
    pub hint: std::borrow::Cow<'a, str>,
    pub place: Option<&'a Span>,
    /// Empty unless the run has several.
    pub routers: Vec<&'a str>,
}

/// Code, message, file and offset.
type Key<'a> = (&'a str, &'a str, Option<(&'a str, usize)>);

/// What a run found, with what several routers share said once.
#[derive(Default)]
pub struct Findings<'a> {
    all: IndexMap<Key<'a>, Finding<'a>>,
    /// Steps that fail only because another does.
    pub(super) dependent: usize,
}

impl<'a> Findings<'a> {
    pub fn of_error(error: &'a Error) -> Self {
        let mut findings = Self::default();
        findings.add_errors(None, [error]);
        findings
    }

    pub fn errors(reports: &'a [Report]) -> Self {
        let mut findings = Self::default();
        for report in reports {
            let errors = report.apply_errors().chain(report.plan.errors());
            findings.add_errors((reports.len() > 1).then_some(&*report.router_id), errors);
        }
        findings
    }

    /// Those that `which` takes from each report.
    pub fn warnings(reports: &'a [Report], which: impl Fn(&'a Report) -> &'a [Warning]) -> Self {
        let mut findings = Self::default();
        for report in reports {
            findings.add_warnings(
                (reports.len() > 1).then_some(&*report.router_id),
                which(report),
            );
        }
        findings
    }

    pub fn add_errors(
        &mut self,
        router: Option<&'a str>,
        errors: impl IntoIterator<Item = &'a Error>,
    ) {
        for error in errors.into_iter().flat_map(Error::each) {
            if error.code == Code::DependencyFailed {
                self.dependent += 1;
            } else {
                self.add(
                    true,
                    router,
                    [error.code.as_str(), &error.message],
                    error.advice(),
                    error.place.as_ref(),
                );
            }
        }
    }

    pub fn add_warnings(
        &mut self,
        router: Option<&'a str>,
        warnings: impl IntoIterator<Item = &'a Warning>,
    ) {
        for warning in warnings {
            self.add(
                false,
                router,
                [warning.code.as_str(), &warning.message],
                warning.hint.as_str().into(),
                warning.place.as_ref(),
            );
        }
    }

    fn add(
        &mut self,
        is_error: bool,
        router: Option<&'a str>,
        [code, message]: [&'a str; 2],
        hint: std::borrow::Cow<'a, str>,
        place: Option<&'a Span>,
    ) {
        let key = (
            code,
            message,
            place.map(|place| (place.file(), place.bytes().start)),
        );
        let finding = self.all.entry(key).or_insert(Finding {
            is_error,
            code,
            message,
            hint,
            place,
            routers: Vec::new(),
        });
        if let Some(router) = router
            && finding.routers.last() != Some(&router)
        {
            finding.routers.push(router);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.all.values()
    }

    pub fn error_count(&self) -> usize {
        self.iter().filter(|finding| finding.is_error).count()
    }

    pub fn text(&self, verbose: bool) -> String {
        let out = &mut String::new();
        let most = if verbose { usize::MAX } else { MOST_ALIKE };
        let mut seen: IndexMap<&str, usize> = IndexMap::new();
        for finding in self.iter() {
            let alike = seen.entry(finding.code).or_default();
            *alike += 1;
            if *alike <= most {
                finding.write(out, verbose);
            }
        }
        for (code, alike) in seen.into_iter().filter(|(_, alike)| *alike > most) {
            put!(
                out,
                "{DIM}... and {} more of {code} (--verbose shows them){DIM:#}\n",
                Number(alike - most)
            );
        }
        if self.dependent > 0 {
            put!(
                out,
                "{} would fail because of the above (DEPENDENCY_FAILED).\n",
                count(self.dependent, "more step")
            );
        }
        std::mem::take(out)
    }

    /// Workflow commands. GitHub shows only the first few of each level.
    pub fn annotations(&self) -> String {
        let data = |text: &str| Printable(text).to_string().replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let out = &mut String::new();
        for finding in grouped(self.iter(), |finding| finding.is_error)
            .values()
            .flat_map(|level| level.iter().take(50))
        {
            let place = finding.place.map_or_else(String::new, |place| {
                let file = property(place.file().trim_start_matches("./"));
                format!("file={file},line={},col={},", place.line(), place.column())
            });
            let routers = if finding.routers.is_empty() {
                String::new()
            } else {
                format!("On {}.", finding.routers(false))
            };
            let used_at = finding.place.and_then(Span::used_at);
            let used_at = used_at.map_or_else(String::new, |place| format!("Used at {place}."));
            let lines = [finding.message, &used_at, &finding.hint, &routers]
                .into_iter()
                .filter(|line| !line.is_empty());
            let level = if finding.is_error { "error" } else { "warning" };
            put!(
                out,
                "::{level} {place}title={}::{}",
                property(finding.code),
                lines.map(data).collect::<Vec<_>>().join("%0A")
            );
        }
        std::mem::take(out)
    }
}

impl Finding<'_> {
    pub fn routers(&self, verbose: bool) -> String {
        listed(self.routers.iter().copied(), most_named(verbose))
    }

    fn write(&self, out: &mut String, verbose: bool) {
        let level = if self.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let mut group = Group::with_title(
            level
                .primary_title(Printable(self.message).to_string())
                .id(self.code),
        );
        if let Some(place) = self.place {
            let file = Printable(place.file()).to_string();
            group = match place.snippet() {
                Some(snippet) => group.element(
                    Snippet::source(snippet.line)
                        .line_start(place.line())
                        .path(file)
                        .annotation(AnnotationKind::Primary.span(snippet.marked)),
                ),
                None => group.element(
                    Origin::path(file)
                        .line(place.line())
                        .char_column(place.column()),
                ),
            };
        }
        put!(out, "{}", Renderer::styled().render(&[group]));
        if let Some(used_at) = self.place.and_then(Span::used_at) {
            let used_at = used_at.to_string();
            put!(out, "  {BOLD}used at:{BOLD:#} {}", Printable(&used_at));
        }
        if !self.routers.is_empty() {
            put!(out, "  {BOLD}on:{BOLD:#} {}", self.routers(verbose));
        }
        if !self.hint.is_empty() {
            put!(out, "  {BOLD}hint:{BOLD:#} {}", Printable(&self.hint));
        }
        put!(out);
    }
}
