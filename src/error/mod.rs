//! The one error type of both phases and both front ends, and its JSON object.
//!
//! An [`Error`] has a [`Code`] for programs, a *message* that says what is wrong, a *remedy* that says what to do,
//! and perhaps a *place* in a file. A remedy that takes a flag or a command is a [`Hint`]. Problems that are found in
//! one run travel together, as the first one and its *others*. A [`Warning`] has the same parts, but stops nothing.

mod code;
mod fault;
mod hint;
mod span;
mod warning;

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use code::{Category, Code};
pub(crate) use fault::RouterFault;
pub(crate) use hint::PlanOption;
pub use hint::{Hint, LockoutKind};
pub(crate) use span::Source;
pub use span::Span;
pub use warning::{Warning, WarningCode};

const MAY_HAVE_LANDED: &str = "Check the router before trying again: the write may have landed. ";

/// A result whose error is ours.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Problem>);

/// The parts of an [`Error`].
#[derive(Debug, Clone)]
pub struct Problem {
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to do about it, in the words of the command line. To show it, use [`Error::advice`].
    pub remedy: String,
    /// What `remedy` stands for, where another front end may need other words.
    pub hint: Option<Hint>,
    /// The place in a file that it is about.
    pub place: Option<Span>,
    /// Facts for programs, such as `routerId`.
    pub details: Map<String, Value>,
    pub(crate) origin: Origin,
    pub(crate) alternative_tools: Vec<String>,
    /// Further problems found in the same run, reported with this one.
    pub others: Vec<Error>,
    retry_after: Option<Duration>,
    fault: Option<RouterFault>,
    /// It is the error of a write that may have landed all the same.
    is_outcome_unknown: bool,
}

/// The layer that an error came from.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Engine,
    /// The router answered. A trap of the binary API gets the status that REST gives it.
    Http {
        status: u16,
        body: Option<Value>,
    },
    Network(NetworkStage),
    Parsing {
        reason: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NetworkStage {
    Timeout,
    Connect,
    Request,
    Body,
    Decode,
    Other,
}

impl Error {
    /// An error whose remedy suits every front end.
    pub fn new(code: Code, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(Box::new(Problem {
            code,
            message: message.into(),
            remedy: remedy.into(),
            hint: None,
            place: None,
            details: Map::new(),
            origin: Origin::Engine,
            alternative_tools: Vec::new(),
            others: Vec::new(),
            retry_after: None,
            fault: None,
            is_outcome_unknown: false,
        }))
    }

    /// An error whose remedy each front end words for itself.
    pub fn hinted(code: Code, message: impl Into<String>, hint: Hint) -> Self {
        let mut error = Self::new(code, message, hint.to_string());
        error.hint = Some(hint);
        error
    }

    /// A state that our own code should have ruled out.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(
            Code::InternalError,
            message,
            "This is a bug in mikromcp. Please report it.",
        )
    }

    pub(crate) fn unreadable(path: &std::path::Path, cause: &std::io::Error) -> Self {
        let path = path.display().to_string();
        Self::new(
            Code::FileNotFound,
            format!("cannot read {path}: {cause}"),
            "Check the path and its permissions.",
        )
        .with("path", path)
    }

    pub(crate) fn unwritable(path: &std::path::Path, cause: &std::io::Error) -> Self {
        let message = format!("cannot write {}: {cause}", path.display());
        Self::new(
            Code::FileNotWritten,
            message,
            "Check the path, its permissions and the free space.",
        )
    }

    /// Fails with the first of `problems`, carrying the rest in `others`.
    pub fn all(problems: impl IntoIterator<Item = Error>) -> Result<()> {
        let mut problems = problems.into_iter();
        match problems.next() {
            Some(first) => Err(first.and(problems)),
            None => Ok(()),
        }
    }

    /// This problem, with more to report behind it.
    #[must_use]
    pub fn and(mut self, problems: impl IntoIterator<Item = Error>) -> Self {
        for mut problem in problems {
            let others = std::mem::take(&mut problem.others);
            self.others.push(problem);
            self.others.extend(others);
        }
        self
    }

    /// This problem and those reported with it.
    pub fn each(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.others)
    }

    #[must_use]
    pub(crate) fn at<'a>(mut self, place: impl Into<Option<&'a Span>>) -> Self {
        self.place = place.into().cloned();
        self
    }

    /// Adds a key to `details`.
    #[must_use]
    pub(crate) fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(
            key.to_owned(),
            serde_json::to_value(value).unwrap_or_default(),
        );
        self
    }

    #[must_use]
    pub(crate) fn with_origin(mut self, origin: Origin) -> Self {
        self.origin = origin;
        self
    }

    #[must_use]
    pub(crate) fn retry_in(mut self, wait: Duration) -> Self {
        self.retry_after = Some(wait);
        self
    }

    #[must_use]
    pub(crate) fn with_fault(mut self, fault: RouterFault) -> Self {
        self.fault = Some(fault);
        self
    }

    /// What went wrong with a request; `None` if the error is our own.
    pub(crate) fn fault(&self) -> Option<RouterFault> {
        self.fault
    }

    /// Marks a write that may have landed.
    #[must_use]
    pub(crate) fn outcome_unknown(mut self) -> Self {
        self.is_outcome_unknown = true;
        self
    }

    /// Takes that mark off again, once a read has settled it.
    #[must_use]
    pub(crate) fn outcome_known(mut self) -> Self {
        self.is_outcome_unknown = false;
        self
    }

    /// Whether it is the error of a write that may have landed all the same.
    pub fn is_outcome_unknown(&self) -> bool {
        self.is_outcome_unknown
    }

    /// The remedy as the command line shows it. After a write that may have landed, a look at the router comes first.
    pub fn advice(&self) -> Cow<'_, str> {
        if self.is_outcome_unknown {
            format!("{MAY_HAVE_LANDED}{}", self.remedy).into()
        } else {
            Cow::Borrowed(&self.remedy)
        }
    }

    /// The family of its code.
    pub fn category(&self) -> Category {
        self.code.category()
    }

    /// The HTTP status that the router answered with.
    pub fn status(&self) -> Option<u16> {
        match self.origin {
            Origin::Http { status, .. } => Some(status),
            _ => None,
        }
    }

    /// How long to wait before the same call could succeed; `None` if it never would.
    pub fn retry_after(&self) -> Option<Duration> {
        let usual = match (&self.code, self.category()) {
            (Code::CircuitProbeInFlight, _) => Some(1000),
            (Code::ConfirmationExpired | Code::ConfirmationMismatch, _) => Some(0),
            (_, Category::RouterUnreachable | Category::RouterBusy) => Some(5000),
            (_, Category::RouterTimeout) => Some(3000),
            (_, Category::RouterError) if self.status().is_some_and(|status| status >= 500) => {
                Some(2000)
            }
            _ => None,
        };
        self.retry_after.or(usual.map(Duration::from_millis))
    }

    /// The error object of JSON output and MCP results.
    pub fn to_json(&self) -> Value {
        self.to_json_in(Self::advice)
    }

    /// As [`Error::to_json`], with each remedy in the words of `advice`.
    pub(crate) fn to_json_in(&self, advice: fn(&Error) -> Cow<'_, str>) -> Value {
        let mut details = self.details.clone();
        if self.is_outcome_unknown {
            details.insert("outcomeUnknown".into(), true.into());
        }
        if let Some(place) = &self.place {
            details.insert("source".into(), json!(place));
        }
        if !self.others.is_empty() {
            let others = self.others.iter().map(|other| other.to_json_in(advice));
            details.insert("otherErrors".into(), others.collect());
        }
        let retry_after = self.retry_after();
        let mut recoverability = json!({"retryable": retry_after.is_some()});
        if let Some(wait) = retry_after {
            recoverability["retryAfterMs"] =
                json!(u64::try_from(wait.as_millis()).unwrap_or(u64::MAX));
        }
        recoverability["suggestedAction"] = json!(advice(self));
        if !self.alternative_tools.is_empty() {
            recoverability["alternativeTools"] = json!(self.alternative_tools);
        }
        let mut tagged = match &self.origin {
            Origin::Engine => json!({"type": "engine-error"}),
            Origin::Http { status, body: None } => json!({"type": "http-error", "status": status}),
            Origin::Http {
                status,
                body: Some(body),
            } => {
                json!({"type": "http-error", "status": status, "details": body})
            }
            Origin::Network(stage) => json!({"type": "network-error", "category": stage}),
            Origin::Parsing { reason } => {
                json!({"type": "response-parsing-error", "reason": reason})
            }
        };
        tagged["code"] = json!(self.code.as_str());
        tagged["message"] = json!(self.message);

        let mut object = json!({"name": "MikroMCPError", "category": self.category(), "code": self.code.as_str(), "message": self.message});
        if !details.is_empty() {
            object["details"] = details.into();
        }
        object["recoverability"] = recoverability;
        object["errorClass"] = json!(self.code.class());
        if let Some(status) = self.status() {
            object["statusCode"] = json!(status);
        }
        object["retryable"] = json!(retry_after.is_some());
        object["error"] = tagged;
        object
    }
}

impl Deref for Error {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Problem {
        &mut self.0
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// `Did you mean ..?` when one of `candidates` is close to `typed`, else `otherwise`.
pub(crate) fn suggest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: impl Into<String>,
) -> String {
    match crate::base::words::closest(typed, candidates) {
        Some(word) => format!("Did you mean `{word}`?"),
        None => otherwise.into(),
    }
}
