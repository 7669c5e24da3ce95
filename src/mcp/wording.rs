//! Hints in words for the caller of a tool, who can pass no flag.

use std::borrow::Cow;

use serde_json::Value;

use crate::error::{Error, Hint};

/// The remedy of an error. Most are as on the command line, since the caller can pass them on to a person.
pub fn advice(error: &Error) -> Cow<'_, str> {
    match error.hint {
        Some(Hint::AllowLockout { .. } | Hint::AllowMassRemoval) => {
            "Change the plan. Only a person can override this, on the command line.".into()
        }
        Some(Hint::MendExpectation) => {
            "Change the rule, or ask the user whether the expectation is out of date.".into()
        }
        Some(Hint::SettleExpectation) => {
            "Narrow the expectation, or decide these packets by an earlier rule.".into()
        }
        Some(Hint::CheckFailed { .. }) => {
            "Find the cause with `read_status` and `diagnose`, and change the plan. Only a person can skip checks, on the command line.".into()
        }
        Some(Hint::ShortenWithin) => "Shorten `within`.".into(),
        _ => error.advice(),
    }
}

/// The message and the remedy in one line, for a result that lists the errors of several routers.
pub fn explained(error: &Error) -> String {
    format!("{error}. {}", advice(error))
}

/// The error object, with its remedies as [`advice`] words them.
pub fn error_json(error: &Error) -> Value {
    error.to_json_in(advice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    #[test]
    fn a_caller_is_offered_no_override_even_among_other_errors() {
        let removal = Error::hinted(Code::MassRemoval, "too much", Hint::AllowMassRemoval);
        let error = Error::new(Code::InvalidValue, "wrong", "Mend it.").and([removal]);
        assert!(error.to_json().to_string().contains("--allow-mass-removal"));
        let worded = error_json(&error).to_string();
        assert!(worded.contains("Mend it.") && worded.contains("Only a person can override"));
        assert!(!worded.contains("--allow"));
    }
}
