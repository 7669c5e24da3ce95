//! The parts of a composite value: `10s,3` is a duration and a count.

use serde::Deserialize;

use super::scalar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Any,
    Duration,
    Mac,
    /// The days of the week, in any order, up to the end of the value.
    Days,
}

const WEEK: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

impl Part {
    /// This part at the start of `value`, the separator after it, and the rest.
    pub(super) fn split_off(self, value: &str) -> (&str, &'static str, &str) {
        let separators: &[&str] = match self {
            Self::Any => &[","],
            Self::Duration => &[",", "..", "-"],
            Self::Mac => &["/"],
            Self::Days => &[],
        };
        let mut first = (value, "", "");
        for separator in separators {
            if let Some((part, rest)) = value.split_once(separator)
                && part.len() < first.0.len()
            {
                first = (part, separator, rest);
            }
        }
        first
    }

    /// As the router shows it. `None` if we do not understand it, which leaves it for the router to judge.
    pub(super) fn spell(self, part: &str) -> Option<String> {
        match self {
            Self::Any => None,
            Self::Duration => scalar::duration(part).map(scalar::show_duration),
            Self::Mac => scalar::mac(part),
            Self::Days => {
                let typed: Vec<&str> = part.split(',').collect();
                if !typed.iter().all(|day| WEEK.contains(day)) {
                    return None;
                }
                let days: Vec<&str> = WEEK.into_iter().filter(|day| typed.contains(day)).collect();
                Some(days.join(","))
            }
        }
    }
}
